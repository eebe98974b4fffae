"""Finds an input that is the target itself in other units, as a load in newtons is beside a stress."""

from collections.abc import Sequence

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.decision import Decision, is_it_known_in_time
from descentlab.reading.notes import listed
from descentlab.reading.table import Column

_ROWS_EXAMINED = 2000
_FEWEST_VALUES = 8  # Fewer lie on a line by design, as the levels of a dose and its code do.
_MOST_DECIMALS = 9
_DIGITS_KEPT = 1e-5  # Of the largest value. Many programs write six significant digits.
_COARSEST = 0.05  # Rounding beyond this share of the target's range could hide a real measurement's noise.


def about_other_units(inputs: Sequence[Column], target: Column, rows: Indices) -> list[Decision]:
    """A question on such inputs. If there are no others, a conversion is what was asked for."""
    rows = rows[:: len(rows) // _ROWS_EXAMINED + 1]
    numbers = [column for column in inputs if column.kind == "number"]
    names = tuple(column.name for column in numbers if _is_on_a_line(column.values[rows], target.values[rows]))
    if not 0 < len(names) < len(inputs):
        return []
    which = listed([f"“{name}”" for name in names]) + (" is" if len(names) == 1 else " are")
    sign = f"{which} “{target.name}” in other units: a straight line joins them, with nothing left but rounding."
    return [is_it_known_in_time(sign, names)]


def _is_on_a_line(x: Floats, y: Floats) -> bool:
    known = ~(np.isnan(x) | np.isnan(y))
    x = x[known]
    y = y[known]
    if min(len(np.unique(x)), len(np.unique(y))) < _FEWEST_VALUES:
        return False
    across = (x - x.mean()) / np.ptp(x)
    up = (y - y.mean()) / np.ptp(y)
    slope = across.dot(up) / across.dot(across)
    largest_miss = np.abs(up - slope * across).max()
    return bool(largest_miss < _COARSEST and largest_miss <= _rounding(y) + abs(slope) * _rounding(x))


def _rounding(values: Floats) -> float:
    """The step of their last digit, as a share of their range."""
    steps = (10.0**-decimals for decimals in range(_MOST_DECIMALS) if (values.round(decimals) == values).all())
    return float(max(next(steps, 0.0), _DIGITS_KEPT * np.abs(values).max()) / np.ptp(values))
