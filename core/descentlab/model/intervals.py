"""Prediction intervals from errors on rows that training never saw (split conformal prediction).

They are measured on the scale on which the target is learnt, so those of a logarithm are ratios. Beyond the familiar
inputs they widen, until they span as much as the target itself does. They also widen for an input that was guessed.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.coding import Coding
from descentlab.data.dataset import Dataset
from descentlab.data.keys import Keys, labels_of

# The errors' size is measured at a few predicted values, the knots. Each needs many rows, or its size is mostly noise.
_ROWS_PER_KNOT = 60
_MAX_KNOTS = 6
# A knot's size is a blend of its own and the overall size, so that a lucky group does not get a band of no width.
_OWN_SHARE = 0.9
_OVERALL_SHARE = 0.1
# The scores are saved with the model. This many give the levels in steps of a thousandth.
_MAX_SCORES = 999
# The tail of a few errors is a matter of luck. With this many, it counts for as much as Student's t of their size.
_ROWS_THAT_SHOW_A_TAIL = 80
_SMOOTHED_SCORES = 199
# The rows also chose the model, or when its training stopped. That hides about this many rows' worth of squared error.
_HIDDEN_BY_CHOOSING = 3

# At a remoteness r above 1, an interval is r times as wide, and gains this much of the target's deviation for each
# step of (r - 1)² / r.
DOUBT_PER_STEP = 0.5
MOST_REMOTE = 1e6
_NONE = np.empty(0)


class Spread(NamedTuple):
    """One output's errors: their usual size at each predicted value, and their distribution relative to it."""

    knots: Floats
    sizes: Floats
    scores: Floats  # Sorted |error| / size.
    deviation: float = 0.0  # Of the target itself.
    blanks: Floats = _NONE  # For each input, the deviation that guessing it adds. See `blanks`.

    @classmethod
    def measured(cls, predicted: Floats, actual: Floats, keys: Keys, deviation: float) -> "Spread":
        errors = np.abs(actual - predicted)
        independent = _independent_rows(actual - predicted, keys)
        knot_count = int(min(max(independent // _ROWS_PER_KNOT, 1), _MAX_KNOTS))
        groups = np.array_split(predicted.argsort(), knot_count)
        knots = np.array([predicted[group].mean() for group in groups])
        own_sizes = np.array([errors[group].mean() for group in groups])
        sizes = _OWN_SHARE * own_sizes + _OVERALL_SHARE * errors.mean()
        sizes[sizes == 0] = 1.0  # A perfect fit has no error to divide by.
        scores = np.sort(errors / np.interp(predicted, knots, sizes))
        count = _MAX_SCORES if len(scores) > _SMOOTHED_SCORES else _SMOOTHED_SCORES
        levels = np.arange(1, count + 1) / (count + 1)
        # The k-th of n scores is above a new one with probability k / (n + 1).
        seen = np.quantile(scores, levels, method="weibull")
        expected = np.sqrt(np.square(scores).mean()) * absolute_t(levels, independent)
        trust = independent**2 / (independent**2 + _ROWS_THAT_SHOW_A_TAIL**2)
        allowance = (1 + _HIDDEN_BY_CHOOSING / independent) ** 0.5
        return cls(knots, sizes, allowance * (trust * seen + (1 - trust) * expected), deviation)

    def size(self, predicted: Floats) -> Floats:
        size: Floats = np.interp(predicted, self.knots, self.sizes)
        return size

    def score(self, level: float) -> float:
        """How many sizes an interval must reach to either side to hold `level` of new values."""
        levels = np.arange(len(self.scores) + 1) / (len(self.scores) + 1)
        score = float(np.interp(level, levels, [0.0, *self.scores]))
        # Beyond the last score, the tail is extended as a normal one.
        return score * max(deviations_for(level) / deviations_for(levels[-1]), 1.0)

    def half_width(self, predicted: Floats, level: float, remoteness: Floats | float = 1.0) -> Floats:
        far = np.clip(remoteness, 1, MOST_REMOTE)
        doubt = DOUBT_PER_STEP * deviations_for(level) * self.deviation * np.square(far - 1) / far
        half_width: Floats = self.score(level) * self.size(predicted) * far + doubt
        return half_width

    @property
    def most_doubt_of_guesses(self) -> float:
        return max(self.deviation, float(self.blanks.max(initial=0.0)))

    def doubt_of_guesses(self, guessed: Mask) -> Floats:
        """For (rows, inputs). Related inputs err together, so their deviations add up, and not their variances."""
        doubt: Floats = np.minimum(guessed @ self.blanks, self.most_doubt_of_guesses)
        return doubt


def deviations_for(level: float) -> float:
    """How many deviations to either side hold this share of normal values."""
    return NormalDist().inv_cdf((1 + level) / 2)


def measure_spreads(dataset: Dataset, coding: Coding, rows: Indices, predicted: Floats) -> tuple[Spread, ...]:
    """A spread for each target, from predictions of (rows, targets). There is none unless each has a value there."""
    if dataset.classes:
        return ()
    spreads = []
    for target, values in enumerate(dataset.y.T):
        link = coding.link_of(target)
        known = ~np.isnan(values[rows])
        if not known.any():
            return ()
        deviation = float(np.nanstd(link.apply(values[dataset.split.training])))
        actual = link.apply(values[rows[known]])
        spreads.append(
            Spread.measured(link.apply(predicted[known, target]), actual, dataset.keys[rows[known]], deviation)
        )
    return tuple(spreads)


def _independent_rows(errors: Floats, keys: Keys) -> float:
    """Repeats that err alike count as one row, and those that do not as several (the design effect of Kish, 1965)."""
    sums = np.bincount(labels_of(keys), errors)
    if len(sums) == len(errors) or not 0 < sums.dot(sums) < np.inf:
        return len(sums)
    return float(np.clip(len(errors) * errors.dot(errors) / sums.dot(sums), len(sums), len(errors)))


def absolute_t(levels: Floats, freedom: float) -> Floats:
    """Quantiles of |t|. With t = √ν tan θ, the density of θ is a power of its cosine, which is summed here."""
    edges = np.linspace(0, min(np.pi / 2, 8 / freedom**0.5), 4001)
    shares = np.r_[0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))]
    quantiles: Floats = freedom**0.5 * np.tan(np.interp(levels, shares / shares[-1], edges))
    return quantiles
