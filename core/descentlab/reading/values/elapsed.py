"""Tells a stopwatch, which starts at 0:00:00, from the time of day."""

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.reading.calendar import TIME_OF_DAY
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.table import Column

MINUTES = "min"
_FEWEST_ROWS = 10
_MINUTES_IN_A_DAY = 24 * 60


def minutes_of(clock: Column) -> Floats:
    minutes: Floats = (clock.values - np.datetime64(0, "s")) / np.timedelta64(1, "m")
    return minutes


def with_elapsed_time(columns: list[Column], notes: Notes) -> list[Column]:
    """The columns, with minutes in place of a stopwatch that is their only time, so that it can be an input."""
    times = [column for column in columns if column.kind == "time"]
    if len(times) != 1:
        return columns
    (clock,) = times
    if clock.unit != TIME_OF_DAY or clock.name in dict(notes.options.kinds) or len(clock.values) < _FEWEST_ROWS:
        return columns
    minutes = minutes_of(clock)
    steps = np.diff(minutes)
    # A log of one whole day starts at midnight too, and ends one step before the next.
    fills_a_day = minutes[-1] < _MINUTES_IN_A_DAY <= minutes[-1] + steps[-1]
    if not (steps > 0).all() or minutes[0] > steps[0] or fills_a_day:
        return columns
    text = f"Read {quoted(clock.name)} as the minutes since the start."
    notes.add_about_kind(text, "It is the time of day", clock.name, "time")
    return [Column(clock.name, "number", minutes, MINUTES) if column is clock else column for column in columns]
