"""Times at which an input, such as "Open", says that a series is 0.

A rule can only take a fixed amount off for a closure, and give it back afterwards. That is too little at a busy time
and too much at a quiet one. So a forecast runs through a closure as if there were none, and then shows 0 for it.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.model.habits import Habit
from descentlab.model.rolling import longest_lag

if TYPE_CHECKING:
    from descentlab.model.model import Model


def windows_to_keep(habits: Mapping[str, Habit]) -> int:
    """Of lags, before a forecast. A closure in the last window is bridged from the one before it."""
    return 2 if any(habit.closing for habit in habits.values()) else 1


def bridge_closures(model: "Model", columns: dict[str, Floats], habits: Mapping[str, Habit], steps: Indices) -> Mask:
    """Replace each unusual closure after the first window by a gap in the targets, and say where any closure is.

    The `columns` are (paths, time), and so are the `steps`, which count as the habits do.
    """
    is_closed = np.zeros(steps.shape, bool)
    for name, habit in habits.items():
        if not habit.closing:
            continue
        closes = np.isin(columns[name], habit.closing)
        is_closed |= closes
        usual = habit.usual(steps)
        # One that comes in every cycle is part of the seasons.
        bridged = closes & ~np.isin(usual, habit.closing)
        bridged[:, : longest_lag(model)] = False
        columns[name] = np.where(bridged, usual, columns[name])
        for target in model.targets:
            columns[target.column] = np.where(bridged, np.nan, columns[target.column])
    return is_closed
