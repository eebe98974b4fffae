"""Centring and scaling of columns. A row of weight 2 counts as that row twice."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Mask

# For normal values, the standard deviation is this many times the median distance from the median.
_DEVIATIONS_PER_MEDIAN_DISTANCE = 1.4826


class Scaling(NamedTuple):
    centre: Floats
    scale: Floats

    @classmethod
    def none(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def standard(cls, values: Floats, weights: Floats | None = None, indicators: Mask | None = None) -> "Scaling":
        """To mean 0 and deviation 1. Indicators are only centred, or a rare category would dwarf the rest."""
        columns = values.T.copy()
        low = columns.min(axis=1)
        high = columns.max(axis=1)
        # Working within the range keeps squares from overflowing, and a large offset from eating digits.
        width = np.where(high > low, high - low, 1.0)
        columns -= low[:, None]
        columns /= width[:, None]
        mean = columns.mean(axis=1) if weights is None else np.average(columns, axis=1, weights=weights)
        columns -= mean[:, None]
        if weights is None:
            variance = np.vecdot(columns, columns) / len(values)
        else:
            variance = np.average(np.square(columns), axis=1, weights=weights)
        scale_of_constant = np.where(low == 0, 1.0, np.abs(low))
        scale = np.where(high > low, width * np.sqrt(variance), scale_of_constant)
        return cls(low + width * mean, scale if indicators is None else np.where(indicators, 1.0, scale))

    @classmethod
    def robust(cls, values: Floats, weights: Floats | None = None) -> "Scaling":
        """To median 0 and a usual spread of 1, which a few wild values cannot move."""
        centre = np.array([median(column, weights) for column in values.T])
        return cls(centre, np.array([_usual_spread(distances, weights) for distances in np.abs(values - centre).T]))

    @classmethod
    def of_known(
        cls, fit: Callable[[Floats, Floats | None], "Scaling"], values: Floats, weights: Floats | None
    ) -> "Scaling":
        """Fit each column by itself, to the values that are not NaN."""
        parts = []
        for column in values.T:
            known = ~np.isnan(column)
            parts.append(fit(column[known, None], None if weights is None else weights[known]))
        return cls(np.concatenate([part.centre for part in parts]), np.concatenate([part.scale for part in parts]))

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale

    def undo(self, values: Floats) -> Floats:
        return values * self.scale + self.centre


def median(values: Floats, weights: Floats | None = None) -> float:
    if weights is None:
        return float(np.quantile(values, 0.5))
    lower, upper = (sign * np.quantile(sign * values, 0.5, method="inverted_cdf", weights=weights) for sign in (1, -1))
    return float(lower + upper) / 2


def _usual_spread(distances: Floats, weights: Floats | None) -> float:
    """From the distances to the median. Where most are 0, as with rare counts, it is the spread of the others."""
    if not (moved := distances > 0).any():
        return 1.0
    usual = median(distances, weights) or median(distances[moved], None if weights is None else weights[moved])
    return _DEVIATIONS_PER_MEDIAN_DISTANCE * usual
