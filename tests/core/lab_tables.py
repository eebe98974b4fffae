"""Made-up laboratory tables whose truth is known. Each function gives a table's columns, and truly new rows."""

from typing import NamedTuple

import numpy as np

NEW_ROWS = 3000


class Case(NamedTuple):
    columns: dict  # The target is "y".
    new: dict


def named(X, y, **more):
    return more | {f"x{i + 1}": values for i, values in enumerate(X.T)} | {"y": y}


def independent(random, rows, inputs, measure):
    X, new = (random.uniform(size=(count, inputs)) for count in (rows, NEW_ROWS))
    return Case(named(X, measure(X)), named(new, measure(new)))


def friedman(X):
    return 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]


def copies(random, size):
    case = independent(random, 25 * size, 3, lambda X: 10 * X[:, 0] + 2 * random.normal(size=len(X)))
    order = random.permutation(np.arange(25 * size).repeat(random.integers(2, 6, 25 * size)))
    return case._replace(columns={name: values[order] for name, values in case.columns.items()})


def specimens(random, size, with_id=True):
    count, repeats = 20 * size, random.integers(3, 7)
    X, new = random.normal(size=(count, 4)), random.normal(size=(NEW_ROWS, 4))
    y, actual = (50 + 3 * each[:, 0] + 6 * random.normal(size=len(each)) for each in (X, new))
    X = X.repeat(repeats, axis=0) + 0.02 * random.normal(size=(count * repeats, 4))
    y = y.repeat(repeats) + 0.1 * random.normal(size=len(X))
    ids = {"Sample_ID": np.arange(count).repeat(repeats)} if with_id else {}
    return Case(named(X, y, **ids), named(new, actual))


def specimens_without_ids(random, size):
    return specimens(random, size, with_id=False)


def curves(random, size):
    """Each mix is tested at several ages, and nothing names the mixes."""
    ages = np.array([1.0, 2, 3, 5, 7, 14, 21, 28])[: random.integers(5, 9)]

    def measured(count):
        mixes = random.uniform(size=(count, 2)).round(3)
        heights = 30 + 10 * mixes[:, 0] + 4 * random.normal(size=count)
        X = np.column_stack([mixes.repeat(len(ages), axis=0), np.tile(ages, count)])
        return named(X, heights.repeat(len(ages)) + 5 * np.log(X[:, 2]) + 0.3 * random.normal(size=len(X)))

    return Case(measured(20 * size), measured(NEW_ROWS // 2))


def calibration(random, size):
    """A few standards, each measured several times. New rows lie between them."""
    X = np.array([1.0, 2, 5, 10, 20, 50]).repeat(3 * size)[:, None]
    new = random.uniform(1, 50, (NEW_ROWS, 1))
    return Case(*(named(each, 10 + 2 * each[:, 0] + 0.3 * random.normal(size=len(each))) for each in (X, new)))


def factorial(random, size):
    levels = [(2, 2), (3, 3), (2, 2, 2), (3, 4), (3, 3, 2), (5,)][random.integers(6)]
    settings = np.array(list(np.ndindex(*levels)), float)
    X, new = (settings.repeat(-(-rows // len(settings)), axis=0) for rows in (36 * size, NEW_ROWS))

    def measure(X):
        return 20 + 4 * X[:, 0] - 3 * X[:, 0] * X[:, -1] + 2 * (X[:, -1] - 1) ** 2 + 0.5 * random.normal(size=len(X))

    return Case(named(X, measure(X)), named(new, measure(new)))


def decades(random, size):
    def measure(X):
        return 1e7 * np.exp(-8000 / (300 + 300 * X[:, 0]) + 0.05 * random.normal(size=len(X)))

    return independent(random, 50 * size, 1, measure)


def amounts(random, size):
    return independent(random, 80 * size, 2, lambda X: np.exp(5 * X[:, 0] + X[:, 1] + 0.3 * random.normal(size=len(X))))


def counts(random, size):
    return independent(random, 80 * size, 2, lambda X: random.poisson(np.exp(5 * X[:, 0] - X[:, 1] - 1)) * 1.0)


def percentages(random, size):
    def measure(X):
        return 100 / (1 + np.exp(6 - 10 * X[:, 0] - 2 * X[:, 1] + 0.4 * random.normal(size=len(X))))

    return independent(random, 60 * size, 2, measure)


def wave(random, size):
    return independent(random, 50 * size, 1, lambda X: 20 + 5 * np.sin(10 * X[:, 0]) + 0.4 * random.normal(size=len(X)))


def five_inputs(random, size):
    return independent(random, 150 * size, 5, lambda X: friedman(X) + 0.5 * random.normal(size=len(X)))


def peak(random, size):
    def measure(X):
        return 2 + X[:, 0] + 30 * np.exp(-(((X[:, 0] - 0.6) / 0.025) ** 2)) + 0.2 * random.normal(size=len(X))

    return independent(random, 100 * size, 1, measure)


def peak_in_one_of_five(random, size):
    def measure(X):
        return 5 + X.sum(axis=1) + 20 * np.exp(-(((X[:, 2] - 0.3) / 0.025) ** 2)) + 0.2 * random.normal(size=len(X))

    return independent(random, 200 * size, 5, measure)


def bump(random, size):
    def measure(X):
        return 3 + 15 * np.exp(-np.square((X[:, :2] - 0.6) / 0.08).sum(axis=1)) + 0.2 * random.normal(size=len(X))

    return independent(random, 200 * size, 3, measure)


def slipped(random, y):
    """The targets with 2% of them wrong, in one of the ways that people and sensors have, and those rows."""
    rows = random.choice(len(y), max(1, round(0.02 * len(y))), replace=False)
    ways = (
        y[rows] * 10.0 ** random.integers(1, 3, len(rows)),
        y[rows] * 10.0 ** random.choice([-1, 1], len(rows)),
        y[rows] + random.choice([-1, 1], len(rows)) * random.uniform(3, 10, len(rows)) * y.std(),
        np.zeros(len(rows)),
    )
    y = y.copy()
    y[rows] = ways[random.integers(len(ways))]
    return y, rows


CLEAN = (
    copies,
    specimens,
    specimens_without_ids,
    curves,
    factorial,
    calibration,
    decades,
    amounts,
    counts,
    percentages,
)
PEAKS = (peak, peak_in_one_of_five, bump)
TO_SPOIL = (wave, five_inputs, amounts, decades, peak)
