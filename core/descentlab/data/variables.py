"""Inputs and targets as users know them, and their way to the numbers that a network takes.

A *raw* matrix has one column for each variable: a number as it is, a time as days since 1970, a category as
its position among the variable's categories (-1 if it is none of them), and NaN where a value is missing.
"""

import re
from collections.abc import Callable, Sequence
from itertools import repeat
from math import log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Mask
from descentlab.reading.calendar import TIME_OF_DAY

UNKNOWN_CATEGORY = -1.0
LABEL_TYPES: dict[str, Callable[[str], Any]] = {
    "text": str,
    "integer": int,
    "float": float,
    "boolean": lambda label: label == "True",
}
_EPOCH = np.datetime64("1970-01-01")
_SECONDS_IN_A_DAY = 86_400
_UNIT_IN_NAME = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")


class Variable(NamedTuple):
    column: str
    low: float  # The range in the training rows.
    high: float
    kind: str = "number"
    unit: str = ""
    categories: tuple[str, ...] = ()
    fill: float | None = None  # Stands in for a missing value.
    lag: int = 0
    # If not 0, the network sees asinh((value - low) / knee), which draws in a long tail of large values.
    knee: float = 0.0
    # Each category's share of the training rows. An unknown category sets the indicators to these.
    shares: tuple[float, ...] = ()
    codes: tuple[float, ...] = ()  # Numbers, such as -999, that mean a missing value.
    formula: str = ""  # If its column was worked out from others, which new rows may give in its place.
    # New rows often lie just beyond the range of a few training rows. Within these distances of it, that is usual.
    margin_below: float = 0.0
    margin_above: float = 0.0
    # A target's natural bounds, which no prediction passes.
    floor: float | None = None
    ceiling: float | None = None
    gives_season: bool = False  # If so, it is the time of a series. Only the baseline uses it, and no network sees it.
    label_type: str = "text"  # For a target of classes, what its `categories` stand for: a key of `LABEL_TYPES`.
    digits: str = ""  # For a time, its `Column.digits`, so that new rows are read as those of training were.

    @property
    def name(self) -> str:
        return f"{self.column} [t-{self.lag}]" if self.lag else self.column

    @property
    def short_name(self) -> str:
        """Without any remark or unit in round brackets, for a sentence that names several."""
        column = self.column.partition("(")[0].strip() or self.column
        return self._replace(column=column).name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def known_unit(self) -> str:
        """Its unit, which may stand in its name, as in "Mass (kg)"."""
        in_name = _UNIT_IN_NAME.search(self.column)
        return self.unit or (in_name[1].strip() if in_name else "")

    @property
    def classes(self) -> tuple[Any, ...]:
        """A target's categories as the values that they were given as."""
        return tuple(map(LABEL_TYPES[self.label_type], self.categories))

    @property
    def features(self) -> list[str]:
        """The names of the network inputs that this variable becomes."""
        if self.gives_season:
            return []
        return [f"{self.name} = {category}" for category in self.categories] or [self.name]

    @property
    def usual_range(self) -> tuple[float, float]:
        """A value outside it is flagged."""
        return self.low - self.margin_below, self.high + self.margin_above

    def bounded(self, values: Floats) -> Floats:
        low = -np.inf if self.floor is None else self.floor
        high = np.inf if self.ceiling is None else self.ceiling
        return values.clip(low, high)

    @property
    def is_clock(self) -> bool:
        """Whether it holds times of day or durations, whose raw form is a count of days from 0:00."""
        return self.kind == "time" and self.unit == TIME_OF_DAY

    def show(self, value: float) -> str:
        """A raw value as the user would write it."""
        if self.kind == "category":
            return self.categories[int(value)]
        if self.kind != "time":
            return f"{value:.{self._digits}g}"
        seconds = round(value * _SECONDS_IN_A_DAY)
        if self.is_clock:
            return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return str(np.datetime_as_string(_EPOCH + np.timedelta64(seconds, "s"), "auto"))

    @property
    def _digits(self) -> int:
        """Six, or enough to tell values apart where the range is narrow beside their size."""
        width = self.high - self.low
        return min(max(6, 4 + round(log10(max(-self.low, self.high) / width))), 15) if width > 0 else 15

    def missing(self, raw: Floats) -> Mask:
        """Which of its raw values are NaN, or a code for a missing value."""
        absent: Mask = np.isnan(raw)
        for code in self.codes:
            absent |= raw == code
        return absent

    def unknown(self, raw: Floats) -> Mask:
        """Which raw values of a category are there, but are not the position of one that training saw."""
        known = (raw >= 0) & (raw < len(self.categories)) & (raw == np.floor(raw))
        unknown: Mask = ~known & ~np.isnan(raw)
        return unknown


def encode(values: NDArray[Any], categories: Sequence[str] = ()) -> Floats:
    """A column's values in raw form."""
    if categories:
        codes = {category: float(i) for i, category in enumerate(categories)} | {"": np.nan}
        return np.fromiter(map(codes.get, values, repeat(UNKNOWN_CATEGORY)), float, len(values))
    if values.dtype.kind == "M":
        days: Floats = (values - _EPOCH) / np.timedelta64(1, "D")
        return days
    return values.astype(float, copy=False)


def expand(variables: Sequence[Variable], raw: Floats) -> Floats:
    """Fill in missing values, draw in long tails, and turn each category into indicators."""
    if variables and variables[-1].gives_season:
        return expand(variables[:-1], raw[:, :-1])
    if all(v.fill is None and not (v.categories or v.knee or v.codes) for v in variables):
        return raw
    if not any(v.categories or v.knee or v.codes for v in variables):  # All at once is far quicker on a wide table.
        return np.where(np.isnan(raw), [np.nan if v.fill is None else v.fill for v in variables], raw)
    parts = []
    for variable, values in zip(variables, raw.T[:, :, None], strict=True):
        values = np.where(variable.missing(values), np.nan if variable.fill is None else variable.fill, values)
        if variable.knee:
            values = np.arcsinh((values - variable.low) / variable.knee)
        if variable.categories:
            indicators = np.where(np.isnan(values), np.nan, values == np.arange(len(variable.categories)))
            values = np.where(variable.unknown(values), variable.shares, indicators)
        parts.append(values)
    return np.hstack(parts)


def within_bounds(targets: Sequence[Variable], values: Floats) -> Floats:
    """Values of (rows, targets), each within its target's natural bounds."""
    if all(target.floor is None and target.ceiling is None for target in targets):
        return values
    return np.column_stack([target.bounded(own) for target, own in zip(targets, values.T, strict=True)])
