"""Times a million rows of ten columns: from each format of file, and from pandas and polars frames."""

import gzip
import io
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy.io import savemat

import descentlab as dl
from descentlab.reading.frames import as_table
from descentlab.reading.reader import read

ROWS = 1_000_000


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def saved(save, *arguments, **settings):
    content = io.BytesIO()
    save(content, *arguments, **settings)
    return content.getvalue()


def files(numbers):
    text = pl.DataFrame(numbers).write_csv(include_header=False)
    attributes = "".join(f"@attribute c{place} real\n" for place in range(numbers.shape[1]))
    yield "csv", text.encode()
    yield "csv.gz", gzip.compress(text.encode(), 1)
    yield "arff", f"@relation r\n{attributes}@data\n{text}".encode()
    yield "mat", saved(savemat, {"data": numbers}, do_compression=True)
    yield "npy", saved(np.save, numbers)


def frames(numbers, random):
    """Six columns of numbers, one with gaps, and then words, categories, booleans and dates."""
    columns = {name: values.copy() for name, values in zip("abcdey", numbers.T, strict=False)}
    columns["a"][::50] = np.nan
    columns["word"] = random.choice(["iron", "zinc", "tin"], ROWS)
    columns["grade"] = random.choice(["1", "2", "3"], ROWS)
    columns["wet"] = random.random(ROWS) < 0.5
    columns["day"] = np.datetime64("2020-01-01", "ms") + random.integers(0, 1000, ROWS).astype("m8[D]")
    yield "pandas", pd.DataFrame(columns).astype({"grade": "category"})
    yield "polars", pl.DataFrame(columns).cast({"grade": pl.Categorical})


def main():
    warnings.simplefilter("ignore", dl.DataWarning)
    random = np.random.default_rng(0)
    numbers = random.normal(size=(ROWS, 10)).round(4)
    for name, content in files(numbers):
        print(f"{name:8} read {seconds(partial(read, content)):5.2f} s", flush=True)
    for name, frame in frames(numbers, random):
        model = dl.train(dl.prepare(frame[:2000], target="y"), max_epochs=2).model
        steps = {
            "table": partial(as_table, frame, ""),
            "prepare": partial(dl.prepare, frame, target="y"),
            "predict": partial(model.predict, frame),
        }
        print(f"{name:8}", *(f"{step} {seconds(work):5.2f} s " for step, work in steps.items()), flush=True)


if __name__ == "__main__":
    main()
