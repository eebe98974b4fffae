"""The columns that record a target of numbers over again, and so must not explain it."""

import re

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.months import is_unnamed
from descentlab.data.series_signs import correlation, sampled
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column

# A number or a last letter tells channels apart.
_CHANNEL = re.compile(r"\d+|\b[a-z]$")
_WELL_OF_A_PLATE = re.compile(r"[a-h]\d\d?")
_UNIT_IN_NAME = re.compile(r"\[.*\]| \(.*\)")  # With no space, round brackets name a node, as in "V(out)".
_DERIVED = re.compile(
    r"abs(olute)?|magnitude|resultant|av[eg]|average|mean|min|max|rms|normali[sz]ed|smoothed|filtered|corrected|raw"
    r"|deriv(ative)?|integral|accumulated|cumulative"
)
# An instrument sums in finer steps than it writes, so its integral is known by correlation and not by rounding.
_AS_ITS_INTEGRAL = 0.99999
_FEWEST_VALUES = 8  # Fewer lie on a line by design, as the levels of a dose and its code do.
_MOST_DECIMALS = 9
_FEWEST_DIGITS = 4  # With fewer, they were more likely rounded to a decimal place.
_MOST_DIGITS = 6  # Many programs write no more significant digits.
_COARSEST = 0.05  # Rounding beyond this share of the target's range could hide a real measurement's noise.


def is_a_copy(column: Column, target: Column, along: Column) -> bool:
    """Whether it is another channel of the target, or was worked out from it."""
    if column.kind != "number":
        return False
    own = set(words_of(column.name).split())
    shared = own & set(words_of(target.name).split())
    # Unless their names share a word, a column that follows the target may be a close cause.
    if shared and (_are_all_derived(own - shared) or _is_multiple_or_integral(column, target, along)):
        return True
    return are_channels(column, target)


def are_channels(first: Column, second: Column) -> bool:
    """Whether two names differ only as CH1 and CH2, "Force x" and "Force y", or the wells A1 and B2 do."""
    names = [words_of(column.name) for column in (first, second)]
    if names.count("i") == 1 and _unit(first) != _unit(second):
        return False  # A current beside a voltage, such as U.
    stems = {_CHANNEL.sub("", name) for name in names}
    return (len(stems) == 1 and not is_unnamed(first)) or all(map(_WELL_OF_A_PLATE.fullmatch, names))


def _unit(column: Column) -> str:
    in_name = _UNIT_IN_NAME.search(column.name)
    return column.unit or (in_name[0] if in_name else "")


def _are_all_derived(words: set[str]) -> bool:
    return bool(words) and all(map(_DERIVED.fullmatch, words))


def _is_multiple_or_integral(column: Column, target: Column, along: Column) -> bool:
    rows = np.stack([sampled(each).values for each in (column, target, along)])
    values, heights, places = rows[:, ~np.isnan(rows[1:]).any(axis=0)]
    areas = np.diff(places) * (heights[1:] + heights[:-1]) / 2
    return is_on_a_line(values, heights) or abs(correlation(values[1:], np.cumsum(areas))) > _AS_ITS_INTEGRAL


def is_on_a_line(x: Floats, y: Floats) -> bool:
    """Whether one is the other in other units, with nothing left but rounding."""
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
    return float(max(next(steps, 0.0), _significant_step(values)) / np.ptp(values))


def _significant_step(values: Floats) -> float:
    """What the last significant digit of the largest value is worth."""
    sizes = np.abs(values[values != 0])
    powers = 10 ** np.floor(np.log10(sizes))
    leading = sizes / powers
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        if np.allclose(leading.round(digits - 1), leading, rtol=0):
            return float(powers.max() / 10 ** (digits - 1))
    return float(sizes.max() / 10 ** (_MOST_DIGITS - 1))
