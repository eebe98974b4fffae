"""How far a target can go by its nature, and how far beyond its training range an input is still usual."""

import re
from collections.abc import Sequence
from math import ceil

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.decision import Decision
from descentlab.data.variables import Variable
from descentlab.reading.notes import listed

# These can be negative, though many a table has no negative one.
_SIGNED = re.compile(
    r"°|\b(temp|deg|celsius|fahrenheit|change|diff|delta|profit|balance|margin|error|offset|potential|volt|gain|"
    r"angle|anomal|(log|ln|db|dbm|net)\b)"
)
_SHARE = re.compile(r"%|percent|\b(pct|fraction|share|proportion|probability|purity|conversion|efficiency|humidity)\b")
_WHOLES = 1.0, 100.0
# Values press against a bound if this share of them, and at least so many, lie within the last part of the way to it.
_PRESSING_SHARE = 0.08
_FEWEST_PRESSING = 3
_LAST_PART = 0.05
# A few values may come near 0 and stay above it by chance, while one new value in twenty is below.
_FEWEST_SETS_NEAR_ZERO = 40
_NEAR_ZERO = 0.2  # As a share of the largest value.

# Of n rows, a new one is beyond an end with a chance of 1 / n. With a margin as wide as the stretch of the last k
# rows, that is about 1 / (k n). The margins are such that no more than this share of new rows are beyond any.
_SHARE_BEYOND = 0.015
_MOST_ROWS_IN_A_MARGIN = 0.3  # As a share of the rows.
# As shares of the range. A lone input is mostly set by hand, as a calibration's standards are, and not drawn by chance.
_WIDEST_MARGIN = 0.3
_WIDEST_MARGIN_ALONE = 0.05


def with_natural_bounds(target: Variable, known: Floats, sets: float = np.inf, is_series: bool = False) -> Variable:
    """From its known values, which come from so many sets of repeats."""
    if known.min() < 0:
        return target
    presses = _press_against(0.0, known, known.max())
    if sets < _FEWEST_SETS_NEAR_ZERO and known.min() < _NEAR_ZERO * known.max() and not presses:
        return target
    name = f"{target.column} {target.unit}".lower().replace("_", " ")
    is_signed = _SIGNED.search(name) and not presses
    whole = next((whole for whole in _WHOLES if known.max() <= whole), None)
    # Per cents that are all below 1 are small shares of 100, and not large shares of 1.
    is_named = _SHARE.search(name) and not (whole == 1 and "%" in name)
    # A rising series may well be about to pass 100.
    is_share = whole and not is_signed and (is_named or (not is_series and _press_against(whole, known, whole)))
    return target._replace(floor=None if is_signed else 0.0, ceiling=whole if is_share else None)


def about_bounds(targets: Sequence[Variable]) -> list[Decision]:
    decisions = []
    for ceiling in dict.fromkeys(target.ceiling for target in targets if target.floor is not None):
        names = listed([f"“{t.name}”" for t in targets if t.floor is not None and t.ceiling == ceiling])
        where = "at or above 0" if ceiling is None else f"between 0 and {ceiling:g}"
        text = f"Predictions and intervals of {names} stay {where}, as the data do."
        decisions.append(Decision(text, "Lift the bounds", {"bounded": False}))
    return decisions


def _press_against(bound: float, known: Floats, way: float) -> bool:
    near = known[np.abs(known - bound) <= _LAST_PART * way]
    are_several = len(np.unique(near)) >= _FEWEST_PRESSING or (near == bound).sum() > 1  # Copies are not.
    return bool(are_several and len(near) >= _PRESSING_SHARE * len(known))


def with_margins(inputs: tuple[Variable, ...], raw: Floats, rows: Indices) -> tuple[Variable, ...]:
    """`rows` has one training row of each set of repeats."""
    ends = 2 * sum(not variable.categories for variable in inputs)
    last = min(ceil(ends / (_SHARE_BEYOND * len(rows))), ceil(_MOST_ROWS_IN_A_MARGIN * len(rows)))
    if last <= 1:
        return inputs
    share = _WIDEST_MARGIN if ends > 2 else _WIDEST_MARGIN_ALONE
    return tuple(_with_margins(v, values, last, share) for v, values in zip(inputs, raw[rows].T, strict=True))


def _with_margins(variable: Variable, values: Floats, last: int, widest_share: float) -> Variable:
    known = np.sort(values[~np.isnan(values)])
    if variable.categories or len(known) < 2 * last:
        return variable
    widest = widest_share * (variable.high - variable.low)
    below = min(float(known[last - 1]) - variable.low, widest)
    above = min(variable.high - float(known[-last]), widest)
    # A negative value is never usual for an input that had none.
    return variable._replace(margin_below=min(below, variable.low) if variable.low >= 0 else below, margin_above=above)
