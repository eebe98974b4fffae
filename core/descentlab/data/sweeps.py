"""Finds the inputs, such as an age or a load, along which each specimen was measured while the others stood still."""

from collections.abc import Sequence
from math import prod

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.keys import content_keys, count_distinct, labels_of, stirred
from descentlab.data.variables import encode
from descentlab.reading.table import Column

_FIRST_ROWS = 5000
_MOST_INPUTS = 100
_MOST_SWEPT = 2
_LEAST_POINTS = 1.5  # On the average curve.
_FEWEST_CURVES = 6
# The properties of specimens change together. In a grid, more than this share of all combinations occur.
_GRID_SHARE = 0.5
_UNEVEN_STEPS = 1.5  # The usual factor between one step and the next. For random values it is 3.
_CURVE_DEGREE = 3
# Holding whole curves out leaves fewer to learn from. It pays if they differ by this many times what chance gives.
_PLAIN_VARIANCE_RATIO = 7.0


def swept_inputs(inputs: Sequence[Column]) -> list[Column]:
    """Without them, the rows fall into far fewer settings. None are swept in a grid, where every input is alike."""
    if len(inputs) > _MOST_INPUTS:
        return []
    rows = min(len(inputs[0].values), _FIRST_ROWS)
    # These are summed, so that one input's keys can be taken off again.
    fixed = {column: stirred(content_keys([column.values[:rows]], rows), place) for place, column in enumerate(inputs)}
    levels = {column: count_distinct(keys) for column, keys in fixed.items()}
    swept: list[Column] = []
    while len(fixed) > 1 and len(swept) < _MOST_SWEPT:
        together = np.sum(list(fixed.values()), axis=0)
        curves = {column: count_distinct(together - keys) for column, keys in fixed.items()}
        possible = [
            column
            for column, count in curves.items()
            if column.kind != "category"
            and _FEWEST_CURVES <= count <= count_distinct(together) / _LEAST_POINTS
            and _are_specimens({other: levels[other] for other in fixed if other is not column}, count)
        ]
        if not possible:
            break
        swept.append(min(possible, key=curves.__getitem__))
        del fixed[swept[-1]]
    return swept


def differ_plainly(curves: Indices, settings: Indices, along: Floats, others: Floats, outcomes: Floats) -> bool:
    """Whether the curves have heights of their own, which a model could learn by heart.

    This is an analysis of variance of what is left by one common curve and a plane in the `others`.
    """
    rows = np.sort(np.unique(settings, return_index=True)[1])[:_FIRST_ROWS]
    curves = labels_of(curves[rows])
    sizes = np.bincount(curves)
    ranks = [labels_of(values[rows]) for values in along.T]
    powers = [np.vander(own / max(own.max(), 1), _CURVE_DEGREE + 1) for own in ranks]
    terms = np.hstack([*powers, others[rows]])
    misses = outcomes[rows] - terms @ np.linalg.lstsq(terms, outcomes[rows])[0]
    for own in misses.T:
        heights = np.bincount(curves, own) / sizes
        between = sizes @ np.square(heights) / max(len(sizes) - others.shape[1] - 1, 1)
        within = np.square(own - heights[curves]).sum() / max(len(rows) - len(sizes), 1)
        if between > _PLAIN_VARIANCE_RATIO * within:
            return True
    return False


def _are_specimens(levels: dict[Column, int], settings: int) -> bool:
    varying = [column for column, count in levels.items() if count > 1]
    numbers = [column for column in varying if column.kind != "category"]
    if len(varying) > 1:
        return bool(numbers) and settings <= _GRID_SHARE * prod(levels.values())
    return bool(numbers) and _is_irregular(numbers[0])


def _is_irregular(column: Column) -> bool:
    """Whether its values look measured, and not laid out in even steps or even ratios."""
    values = np.unique(encode(column.values[:_FIRST_ROWS][~column.missing[:_FIRST_ROWS]]))
    steps = np.diff(values)
    growth = steps[1:] / steps[:-1]
    return bool(np.median(np.abs(np.log(growth))) > np.log(_UNEVEN_STEPS))
