"""Auto-fit's test error, time and intervals, against a grid-searched scikit-learn network and three yardsticks."""

import argparse
import warnings
from statistics import geometric_mean
from time import perf_counter

import numpy as np
import quality_tables
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import descentlab as dl
from descentlab.model.diagnostics import LINEAR, NETWORK, assess

SPLITS = 3


def peer(X, y):
    net = MLPRegressor(solver="lbfgs", activation="tanh", max_iter=500, random_state=0)
    search = GridSearchCV(net, {"hidden_layer_sizes": [(5,), (10,), (20,)], "alpha": [0.01, 0.1, 1]}, cv=3)
    return TransformedTargetRegressor(make_pipeline(StandardScaler(), search), transformer=StandardScaler()).fit(X, y)


FITS = {
    "Auto-fit": dl.autofit,
    "Peer": peer,
    "Boosting": lambda X, y: HistGradientBoostingRegressor(random_state=0).fit(X, y),
    "Extra trees": lambda X, y: ExtraTreesRegressor(random_state=0).fit(X, y),
    "Linear": lambda X, y: LinearRegression().fit(X, y),
}


def judge(X, y):
    """Mean RMSE and seconds of each fit, and whether each test row was inside Auto-fit's 95% interval."""
    results, inside = np.zeros((len(FITS), 2)), []
    for split in range(SPLITS):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=split)
        for i, (name, fit) in enumerate(FITS.items()):
            began = perf_counter()
            model = fit(X_train, y_train)
            seconds = perf_counter() - began
            results[i] += np.sqrt(np.mean((model.predict(X_test) - y_test) ** 2)) / SPLITS, seconds / SPLITS
            if name == "Auto-fit":
                low, high = model.predict_interval(X_test, 0.95)
                inside += list((low <= y_test) & (y_test <= high))
    return results, inside


def sunspots():
    table = dl.built_in_table("sunspots")
    data = dl.prepare(table, target="Sunspots", inputs=[], time="Year", split="Period", lags=12)
    assessments = [assess(data, dl.autofit(data, seed=seed)) for seed in range(10)]
    for part, _ in data.split.tests:
        ours, linear = (
            [a.score(who, part, 0).rmse ** 2 / table["Sunspots"].values.var() for a in assessments]
            for who in (NETWORK, LINEAR)
        )
        print(
            f"{part}: NMSE {np.median(ours):.3f} (ten seeds: {min(ours):.3f} to {max(ours):.3f}), linear "
            f"{linear[0]:.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", help=f"a folder that holds {', '.join(file for file, _ in quality_tables.FILES.values())}"
    )
    folder = parser.parse_args().data
    warnings.simplefilter("ignore")
    threadpool_limits(1)  # On these sizes the peer is faster with one thread.
    print(f"| Table | {' | '.join(FITS)} | RMSE ÷ peer's | Time ÷ peer's | Covered |")
    ratios, pooled = [], []
    for name, X, y in (*quality_tables.tuned(folder), *quality_tables.unseen()):
        results, inside = judge(X, y)
        error, time = results[0] / results[1]
        ratios.append(error)
        pooled += inside
        cells = " | ".join(f"{rmse:,.0f}" if rmse > 1000 else f"{rmse:.3g}" for rmse in results[:, 0])
        print(f"| {name} | {cells} | {error:.2f} | {time:.2f} | {np.mean(inside):.1%} |", flush=True)
    print(
        f"geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}; pooled coverage {np.mean(pooled):.1%}"
    )
    sunspots()


if __name__ == "__main__":
    main()
