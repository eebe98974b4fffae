"""Finds values that lie far from all others of their column, as one that has lost its decimal point does.

One such row would bend the model, and would pass the whole gap before it off as within the training range.
"""

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask

_FEWEST_VALUES = 15  # Different ones. A few doses in even ratios also end with a long step.
# But where so many of them each have so many rows, one that has a single row is no dose.
_FEWEST_LEVELS = 5
_FEWEST_REPLICATES = 3
_VALUES_COUNTED = 10_000
_MOST_LONE = 3  # At each end.
_MOST_LONE_SHARE = 0.04
_GAP = 2.0  # In ranges of the other values.
# In a long tail the last steps are always long. The others have one if they reach over this many interquartile ranges.
_LONG_TAIL = 5.0


def lone_values(values: Floats, learnt: Indices) -> Mask:
    """The `learnt` rows show where values are expected."""
    known = values[learnt]
    known = known[np.isfinite(known)]
    counted = known[:: len(known) // _VALUES_COUNTED + 1]
    repeats = np.unique(counted, return_counts=True)[1]
    has_few_levels = len(repeats) < _FEWEST_VALUES
    if has_few_levels and (len(repeats) < _FEWEST_LEVELS or np.median(repeats) < _FEWEST_REPLICATES):
        return np.zeros(len(values), bool)
    ends = 1 if has_few_levels else int(np.clip(_MOST_LONE_SHARE * len(known), 1, _MOST_LONE))
    first, third = np.quantile(counted, [0.25, 0.75])
    low, high = np.partition(known, [ends, -ends - 1])[[ends, -ends - 1]]
    with np.errstate(over="ignore"):
        reach = _GAP * (high - low) if high - low < _LONG_TAIL * (third - first) else np.inf
        lone: Mask = (values < low - reach) | (values > high + reach)
    return lone
