"""A table in time order, and the windows of earlier values that become a network's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.time_axis import TimeStep, time_axis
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


def known_within(slots: Indices, is_known: Mask, lags: range) -> Indices:
    """For each row, how many of the steps at these distances back have a known value."""
    known_slots = slots[is_known]
    return np.searchsorted(known_slots, slots - lags[0], "right") - np.searchsorted(known_slots, slots - lags[-1])


@dataclass(frozen=True, eq=False)
class Series:
    """What a data set keeps of its series, for plots and forecasts."""

    time_columns: tuple[str, ...]
    timeline: Timeline
    columns: dict[str, Floats]  # In raw form and time order.
    rows: Indices  # Where each of the data set's rows lies on the timeline.
    time_digits: tuple[str, ...] = ()  # The `Column.digits` of each time column.

    def rows_at(self, slots: Indices) -> tuple[Indices, Mask]:
        """The timeline's last row at or before each slot, or else its first; and whether that row is at the slot."""
        rows = (np.searchsorted(self.timeline.slots, slots, "right") - 1).clip(0)
        return rows, self.timeline.slots[rows] == slots

    def at(self, column: str, slots: Indices) -> Floats:
        """A column's values, with NaN in a gap."""
        rows, is_there = self.rows_at(slots)
        return np.where(is_there, self.columns[column][rows], np.nan)

    def latest_at(self, column: str, slots: Indices) -> Floats:
        """A column's values, with a gap given the last value before it, or else the first one."""
        known = np.flatnonzero(~np.isnan(self.columns[column]))
        if not len(known):
            return np.full(slots.shape, np.nan)
        places = (np.searchsorted(self.timeline.slots[known], slots, "right") - 1).clip(0)
        latest: Floats = self.columns[column][known[places]]
        return latest

    @property
    def times(self) -> NDArray[Any]:
        """The time of each of the data set's rows."""
        return self.timeline.times[self.rows]
