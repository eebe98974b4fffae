"""The end of a series, which a model keeps so that it can forecast without the data."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.baseline.clock import calendar_periods
from descentlab.data.series import Series
from descentlab.data.time_axis import TimeStep
from descentlab.data.variables import Variable
from descentlab.model.habits import Habit

_CYCLES_THAT_SHOW_CLOSING = 3
_CHANCE_OF_CLOSING = 0.01  # That gaps which fall at random leave some time without a value.


class SeriesEnd(NamedTuple):
    time_columns: tuple[str, ...]
    time_name: str
    step: TimeStep
    last_time: Any  # When a target was last known: a float or a datetime64.
    # Raw columns on the regular grid, from the last whole window on; NaN where nothing was recorded.
    columns: dict[str, Floats]
    known: int  # The values up to `last_time`. Any after those are inputs that were given in advance.
    habits: Mapping[str, Habit] = {}  # Of the other inputs, with step 0 at `last_time`. Without one, an input is held.
    closed: tuple[bool, ...] = (False,)  # A cycle from step 0, which is true where the series never has a value.
    time_digits: tuple[str, ...] = ()  # The `Column.digits` of each time column.

    @classmethod
    def of(
        cls, series: Series, inputs: Sequence[Variable], targets: Sequence[Variable], windows: int = 1
    ) -> "SeriesEnd":
        line = series.timeline
        reach = max(variable.lag for variable in inputs)
        last = last_known(series, targets)
        slots = np.arange(line.slots[series.rows[-1]] - windows * reach, line.slots[-1] + 1)
        columns = {name: series.at(name, slots) for name in series.columns}
        for target in targets:  # The first window is whole, as it was in training. Later gaps are forecast.
            columns[target.column][:reach] = series.latest_at(target.column, slots[:reach])
        known = int(line.slots[last] - slots[0]) + 1
        end = cls(series.time_columns, line.name, line.step, line.times[last], columns, known)
        return end._replace(time_digits=series.time_digits)


def last_known(series: Series, targets: Sequence[Variable]) -> int:
    """The last row of the timeline that has some target."""
    return int(_rows_with_a_target(series, targets)[-1])


def _rows_with_a_target(series: Series, targets: Sequence[Variable]) -> Indices:
    return np.flatnonzero(~np.all([np.isnan(series.columns[target.column]) for target in targets], axis=0))


def closed_times(series: Series, targets: Sequence[Variable], last: int) -> tuple[bool, ...]:
    """Such as the Sundays of a shop. Step 0 is the slot `last`."""
    steps = series.timeline.slots[_rows_with_a_target(series, targets)] - last
    for period in reversed(calendar_periods(series.timeline.step)):
        cycles = (1 - steps[0]) // period
        if float(period).is_integer() and cycles >= _CYCLES_THAT_SHOW_CLOSING:
            is_closed = np.bincount(steps % int(period), minlength=int(period)) == 0
            gaps = max(1 - len(steps) / ((1 - steps[0]) * (1 - is_closed.mean())), 0.0)
            if is_closed.any() and period * gaps**cycles < _CHANCE_OF_CLOSING:
                return tuple(is_closed.tolist())
    return (False,)


def padded(values: Floats, length: int) -> Floats:
    """The values cut to this length, or extended to it with NaN."""
    padding = np.full(max(length - len(values), 0), np.nan)
    return np.concatenate([values, padding])[:length]
