"""Whether a target follows its own past, so that its table is a series."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices
from descentlab.data.baseline.clock import calendar_periods
from descentlab.data.months import are_years
from descentlab.data.time_axis import TimeAxis, TimeStep
from descentlab.reading.table import Column

# A long column is judged by about this many rows, so that guessing stays quick.
SAMPLE = 20_000
# A series with fewer rows is better fitted as a curve over time.
SHORTEST_SERIES = 30
# A target is smooth if it is correlated this much with its previous value.
_SMOOTH = 0.7
# It is seasonal if it is correlated this much with its value a season before, and by this many standard errors.
_SEASONAL = 0.5
_CLEAR_OF_CHANCE = 3.5
# Where no column is the time, more evidence is needed: a long record of a few inputs, all of them smoother still.
_SHORTEST_UNTIMED_SERIES = 100
_MOST_UNTIMED_INPUTS = 3
_SMOOTH_WITHOUT_TIME = 0.8
# The target must then follow an input closely within a few steps, and clearly better than it does at once.
_LONGEST_DELAY = 8
_CLOSE_RESPONSE = 0.8
_GAIN_FROM_DELAY = 0.2
# Any two points lie on a line.
_FEWEST_PAIRS = 3
# Shuffled times rise and fall about equally often, and by about 0.3 of their span. A newest-first file only falls,
# and a few rows out of place leave most steps short.
_LEAST_SHARE_EACH_WAY = 0.25
_LEAST_LEAP = 0.1


def is_series(
    target: Column, inputs: list[Column], timing: list[Column], axis: TimeAxis | None, labels: list[Column]
) -> bool:
    if target.kind != "number":
        return False
    values = target.values
    if not inputs:
        has_curve = any(column.kind == "number" for column in timing + labels)
        return len(values) >= SHORTEST_SERIES or not has_curve or any(map(are_years, timing))
    if len(values) < SHORTEST_SERIES:
        return False
    if axis is not None:
        order = in_time_order(axis)
        return follows_its_past(values[order], axis.slots[order], axis.step)
    return responds_after_a_delay(target, inputs)


def responds_after_a_delay(target: Column, inputs: list[Column]) -> bool:
    """Without a time, only a smooth target that answers a smooth input after a delay shows a series."""
    if not 0 < len(inputs) <= _MOST_UNTIMED_INPUTS or len(target.values) < _SHORTEST_UNTIMED_SERIES:
        return False
    if any(column.kind != "number" for column in inputs):
        return False
    if any(_smoothness(column.values) < _SMOOTH_WITHOUT_TIME for column in (target, *inputs)):
        return False
    sources = [column.values[:SAMPLE] for column in inputs]
    values = target.values[:SAMPLE]
    # An input that only rises or only falls is the x of a curve.
    if any(map(_moves_one_way, sources)):
        return False
    now = max(abs(correlation(values, source)) for source in sources)
    lags = range(1, _LONGEST_DELAY + 1)
    delayed = max(abs(correlation(values[lag:], source[:-lag])) for source in sources for lag in lags)
    return delayed > max(_CLOSE_RESPONSE, now + _GAIN_FROM_DELAY)


def _moves_one_way(values: Floats) -> bool:
    directions = np.sign(np.diff(values[~np.isnan(values)]))
    return len(np.unique(directions)) <= 1


def _smoothness(values: Floats) -> float:
    return correlation(values[1:], values[:-1])


def is_shuffled(times: NDArray[Any]) -> bool:
    """Whether rows with these times, none of them missing, stand in no order of time."""
    if len(times) < SHORTEST_SERIES:
        return False
    places = np.unique(times[:SAMPLE], return_inverse=True)[1]
    steps = np.diff(places)
    goes_both_ways = min(np.mean(steps > 0), np.mean(steps < 0)) > _LEAST_SHARE_EACH_WAY
    return bool(goes_both_ways and np.median(np.abs(steps)) > _LEAST_LEAP * places.max())


def in_time_order(axis: TimeAxis) -> Indices:
    order = np.argsort(axis.slots, kind="stable")
    return order[axis.slots[order] >= 0]


def is_smooth(column: Column, axis: TimeAxis) -> bool:
    return column.kind == "number" and _smoothness(column.values[in_time_order(axis)]) > _SMOOTH


def follows_its_past(values: Floats, slots: Indices, step: TimeStep) -> bool:
    """Whether values in time order are like those of a step before, or of a day, a week or a year before."""
    known = ~np.isnan(values)
    values, slots = values[known], slots[known]
    if _smoothness(values) > _SMOOTH:
        return True
    return any(_recurs(values, slots, round(period)) for period in calendar_periods(step))


def _recurs(values: Floats, slots: Indices, lag: int) -> bool:
    earlier = np.searchsorted(slots, slots - lag)
    paired = slots[earlier] == slots - lag
    pairs = int(paired.sum())
    if pairs < lag:  # A season shows only in two cycles or more.
        return False
    return bool(correlation(values[paired], values[earlier[paired]]) > max(_SEASONAL, _CLEAR_OF_CHANCE / pairs**0.5))


def sampled(column: Column) -> Column:
    # A stride that is odd, or one more than a multiple of six, does not keep step with hours or months.
    stride = len(column.values) // SAMPLE
    stride = 6 * stride + 1 if stride > 6 else stride | 1
    return Column(column.name, column.kind, column.values[::stride])


def correlation(first: Floats, second: Floats) -> float:
    stride = (len(first) // SAMPLE) | 1  # It is odd, so as not to keep step with a cycle.
    pairs = np.stack([first[::stride], second[::stride]])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    if pairs.shape[1] < _FEWEST_PAIRS:
        return 0.0
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.asarray(np.corrcoef(pairs))[0, 1]))
