"""A table in time order, and the windows of earlier values that become a network's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.time_axis import TimeStep, time_axis
from descentlab.data.variables import Variable
from descentlab.reading.table import Column


class Timeline(NamedTuple):
    """The rows that have a time, earliest first. Consecutive samples have consecutive `slots`."""

    name: str
    order: Indices
    slots: Indices
    times: NDArray[Any]
    step: TimeStep


def timeline(time_columns: Sequence[Column], rows: int, measured: Mask | None = None) -> Timeline:
    """With no time column, the rows are taken to be evenly spaced and in order.

    `measured` says which rows have the target. If it is given, a few rows off the grid are left out, and not refused.
    """
    if time_columns:
        axis = time_axis(time_columns, measured)
    else:
        axis = time_axis([Column("Row", "number", np.arange(1.0, rows + 1))])
    order = np.flatnonzero(axis.slots >= 0)
    order = order[axis.slots[order].argsort(kind="stable")]
    return Timeline(axis.name, order, axis.slots[order], axis.values[order], axis.step)


def unbroken(slots: Indices, reach: int) -> Mask:
    """The rows that follow `reach` others without a gap."""
    whole = np.zeros(len(slots), bool)
    whole[reach:] = slots[reach:] - slots[: max(len(slots) - reach, 0)] == reach
    return whole


def any_lag(flags: Mask, lags: range) -> Mask:
    """The rows for which `flags` is set at one of these distances back."""
    # A flag lies within the lags if the running count of flags differs between their two ends.
    running_count = np.concatenate([np.zeros(lags.stop, int), np.cumsum(flags)])
    up_to_nearest = running_count[len(lags) :][: len(flags)]
    before_farthest = running_count[: len(flags)]
    found: Mask = up_to_nearest > before_farthest
    return found


def gather(inputs: Sequence[Variable], columns: dict[str, Floats], rows: Indices) -> Floats:
    """The raw inputs of some rows, from raw columns in time order."""
    return np.stack([columns[variable.column][rows - variable.lag] for variable in inputs], axis=-1)


@dataclass(frozen=True, eq=False)
class Series:
    """What a data set keeps of its series, for plots and forecasts."""

    time_columns: tuple[str, ...]
    timeline: Timeline
    columns: dict[str, Floats]  # In raw form and time order.
    rows: Indices  # Where each of the data set's rows lies on the timeline.

    @property
    def times(self) -> NDArray[Any]:
        """The time of each of the data set's rows."""
        return self.timeline.times[self.rows]
