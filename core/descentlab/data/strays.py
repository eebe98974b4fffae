"""Finds the few rows that lie off a series' grid: a logger's events, odd readings, and times that occur twice.

Each function takes times in rising order, and `measured`, which says whether each of those rows has the target.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices, Mask

# With more odd readings than this share of the rows, the times are irregular.
_MOST_ODD_READINGS = 0.1
# A short series may still have this many.
_ODD_READINGS_IN_ANY_SERIES = 2
# Rows without a reading cost nothing to leave out, so with them the share may be larger.
_MOST_ODD_ROWS = 0.3
# Fewer rows than this do not show which of them are the regular ones.
_FEWEST_REGULAR_ROWS = 6

# The usual step may be jittered by this share of itself.
JITTER = 0.3
# A row is on the grid within this many times the series' usual jitter, and always within this share of a step.
_JITTERS_ALLOWED = 5
_LEAST_TOLERANCE = 0.02
# A row shows where the grid lies if others are found at two of these numbers of steps from it. One may be chance.
_NEIGHBOURS = (-3, -2, -1, 1, 2, 3)
_FEWEST_NEIGHBOURS = 2

# The first, the middle or the last working day of a month moves by a few days, which may also shorten a step.
DRIFT_IN_DAYS = 5
SHORTEST_MONTH_IN_DAYS = 25
_A_DAY = np.timedelta64(1, "D")
# A series is one of business days if it has a row on at most this share of the Saturdays and Sundays that it spans.
_MOST_WEEKEND_DAYS = 0.2
_HOUR = np.timedelta64(1, "h")
_DAY = np.timedelta64(1, "D")


def ways_to_thin(times: NDArray[Any], measured: Mask) -> Iterator[Indices]:
    """Sets of rows that may be regular, the likeliest first. Each leaves out some rows, but only a few."""
    distinct = np.unique(times[measured])
    if len(distinct) < _FEWEST_REGULAR_ROWS:
        return
    for find in (_on_months, _on_even_steps, _once_each):
        kept = find(times, measured, distinct)
        if kept is not None and _leaves_out_a_few(times, measured, kept):
            yield kept


def day_of_month(days: NDArray[np.datetime64]) -> NDArray[np.int64]:
    """The last day of any month counts as the 31st."""
    months = days.astype("M8[M]")
    is_month_end = (days + _A_DAY).astype("M8[M]") > months
    return np.where(is_month_end, 31, (days - months).astype(np.int64) + 1)


def _leaves_out_a_few(times: NDArray[Any], measured: Mask, kept: Indices) -> bool:
    odd = np.ones(len(times), bool)
    odd[kept] = False
    if len(kept) < _FEWEST_REGULAR_ROWS or not 0 < odd.sum() <= _MOST_ODD_ROWS * len(times):
        return False
    readings = times[odd & measured]
    if len(readings) <= max(_ODD_READINGS_IN_ANY_SERIES, _MOST_ODD_READINGS * len(times)):
        return True
    # The hour that repeats when summer time ends is one mishap, however many readings it holds.
    return times.dtype.kind == "M" and bool(np.ptp(readings) < _HOUR < np.ptp(times))


def _once_each(times: NDArray[Any], measured: Mask, _: NDArray[Any]) -> Indices:
    return _best_of_each(times, measured, np.zeros(len(times)))


def _best_of_each(places: NDArray[Any], measured: Mask, misfits: NDArray[Any]) -> Indices:
    """For each place on the grid, the row that has the target, then the one that fits best, then the first."""
    order = np.lexsort((misfits, ~measured, places))
    is_best = np.ones(len(order), bool)
    is_best[1:] = places[order[1:]] != places[order[:-1]]
    return order[is_best]


def _on_months(times: NDArray[Any], measured: Mask, distinct: NDArray[Any]) -> Indices | None:
    if times.dtype.kind != "M" or np.median(np.diff(distinct) / _DAY) < SHORTEST_MONTH_IN_DAYS:
        return None
    day = day_of_month(times.astype("M8[D]"))
    misfits = np.abs(day - _commonest(day[measured]))
    fits = misfits <= DRIFT_IN_DAYS
    months: NDArray[np.int64] = times.astype("M8[M]").astype(np.int64)
    leaps: NDArray[Any] = np.diff(np.unique(months[fits & measured]))
    if not len(leaps):
        return None
    phases = months % _commonest(leaps)
    rows = np.flatnonzero(fits & (phases == _commonest(phases[measured])))
    return rows[_best_of_each(months[rows], measured[rows], misfits[rows])]


def _on_even_steps(times: NDArray[Any], measured: Mask, distinct: NDArray[Any]) -> Indices | None:
    apart = np.diff(distinct)
    # Odd rows cut steps short, so of two middle steps the longer is the likelier.
    step = np.sort(apart)[len(apart) // 2]
    positions = (times - times[0]) / step
    leaps = np.diff(positions)
    rows: Indices = np.arange(len(times))
    if leaps.min() < 1 - JITTER or _off_whole(leaps).max() > JITTER:
        jitter = float(np.median(_off_whole(apart / step)))
        tolerance = float(np.clip(_JITTERS_ALLOWED * jitter, _LEAST_TOLERANCE, JITTER))
        rows = _on_whole_positions(positions, measured, tolerance)
    if len(rows) and times.dtype.kind == "M" and abs(step / _DAY - 1) < JITTER:
        return rows[_without_odd_weekends(times[rows])]
    return rows


def _on_whole_positions(positions: Floats, measured: Mask, tolerance: float) -> Indices:
    """The rows that lie whole steps from their neighbours. Only those count, as a restart may shift the grid."""
    misses = np.array([_distance_to_nearest(positions + steps, positions[measured]) for steps in _NEIGHBOURS])
    anchors = positions[(misses <= tolerance).sum(axis=0) >= _FEWEST_NEIGHBOURS]
    if not len(anchors):
        return np.arange(0)
    before, after = _either_side(positions, anchors)
    rows = np.flatnonzero(np.minimum(_off_whole(positions - before), _off_whole(positions - after)) <= tolerance)
    places = np.cumsum(np.diff(positions[rows], prepend=-np.inf) > 0.5)
    misfits = np.minimum(misses, tolerance).sum(axis=0)
    return rows[_best_of_each(places, measured[rows], misfits[rows])]


def _without_odd_weekends(times: NDArray[Any]) -> Mask:
    days = times.astype("M8[D]")
    is_weekday = np.is_busday(days)
    weekend_days = np.busday_count(days[0], days[-1] + _A_DAY, weekmask="Sat Sun")
    # Long gaps would make any daily series look as if it lacked its weekends.
    weekdays = np.busday_count(days[0], days[-1] + _A_DAY)
    is_of_business_days = (~is_weekday).sum() * weekdays <= _MOST_WEEKEND_DAYS * weekend_days * is_weekday.sum()
    return is_weekday if is_of_business_days else np.ones(len(days), bool)


def _either_side(values: Floats, among: Floats) -> tuple[Floats, Floats]:
    following = np.searchsorted(among, values)
    return among[np.maximum(following - 1, 0)], among[np.minimum(following, len(among) - 1)]


def _distance_to_nearest(values: Floats, among: Floats) -> Floats:
    before, after = _either_side(values, among)
    return np.minimum(np.abs(values - before), np.abs(values - after))


def _off_whole(values: Floats) -> Floats:
    return np.abs(values - np.round(values))


def _commonest(values: NDArray[np.int64]) -> int:
    return int(np.bincount(values).argmax())
