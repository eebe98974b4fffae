"""Time an epoch and peak memory from 20,000 to 2,000,000 rows, each in a fresh process."""

import resource
import subprocess
import sys
from time import perf_counter

import numpy as np

import descentlab as dl


def measure(rows, optimiser):
    random = np.random.default_rng(0)
    X = random.uniform(size=(rows, 8))
    y = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2] + 0.1 * random.normal(size=rows)
    dl.train(X[:99], y[:99], max_epochs=1)
    epochs, began = 4 if optimiser == "lm" else 12, perf_counter()
    run = dl.train(X, y, hidden=30, optimiser=optimiser, max_epochs=epochs)
    seconds = (perf_counter() - began) / run.epochs
    peak, data = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, (X.nbytes + y.nbytes) / 1e6
    print(
        f"{optimiser}, {rows:,} rows: {1e9 * seconds / rows:.0f} ns a row and epoch, peak {peak:.0f} MB of "
        f"{3 * data + 300:.0f} allowed"
    )


def main():
    if sys.argv[1:]:
        return measure(int(sys.argv[1]), sys.argv[2])
    for optimiser in ("auto", "lm", "bfgs"):
        for rows in (20_000, 200_000, 2_000_000):
            subprocess.run([sys.executable, __file__, str(rows), optimiser], check=True)
    return None


if __name__ == "__main__":
    main()
