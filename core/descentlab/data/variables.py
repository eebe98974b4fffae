"""Inputs and targets as users know them, and their way to the numbers that a network takes.

A *raw* matrix has one column for each variable: a number as it is, a time as days since 1970, a category as
its position among the variable's categories (-1 if it is none of them), and NaN where a value is missing.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.arrays import Floats

_EPOCH = np.datetime64("1970-01-01")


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

    @property
    def name(self) -> str:
        return f"{self.column} [t-{self.lag}]" if self.lag else self.column

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def features(self) -> list[str]:
        """The names of the network inputs that this variable becomes."""
        return [f"{self.name} = {category}" for category in self.categories] or [self.name]

    def show(self, value: float) -> str:
        """A raw value as the user would write it."""
        if self.kind == "category":
            return self.categories[int(value)]
        if self.kind == "time":
            return str(np.datetime_as_string(_EPOCH + np.timedelta64(round(value * 86400), "s"), "auto"))
        return f"{value:.6g}"


def encode(values: NDArray[Any], categories: Sequence[str] = ()) -> Floats:
    """A column's values in raw form."""
    if categories:
        codes = {category: float(i) for i, category in enumerate(categories)} | {"": np.nan}
        return np.fromiter(map(codes.get, values, repeat(-1.0)), float, len(values))
    if values.dtype.kind == "M":
        days: Floats = (values - _EPOCH) / np.timedelta64(1, "D")
        return days
    return values.astype(float, copy=False)


def expand(variables: Sequence[Variable], raw: Floats) -> Floats:
    """Fill in missing values, draw in long tails, and turn each category into indicators."""
    if all(variable.fill is None and not (variable.categories or variable.knee) for variable in variables):
        return raw
    parts = []
    for variable, values in zip(variables, raw.T[:, :, None], strict=True):
        if variable.fill is not None:
            values = np.where(np.isnan(values), variable.fill, values)
        if variable.knee:
            values = np.arcsinh((values - variable.low) / variable.knee)
        if variable.categories:
            values = np.where(np.isnan(values), np.nan, values == np.arange(len(variable.categories)))
        parts.append(values)
    return np.hstack(parts)
