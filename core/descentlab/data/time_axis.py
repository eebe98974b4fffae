"""A time axis from dates or calendar columns, and each row's place on its regular grid."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices, Mask
from descentlab.common.errors import DataError
from descentlab.data.strays import DRIFT_IN_DAYS, JITTER, SHORTEST_MONTH_IN_DAYS, day_of_month, ways_to_thin
from descentlab.reading.calendar import TIME_OF_DAY, calendar_days, month_named
from descentlab.reading.notes import Notes
from descentlab.reading.options import ReadOptions
from descentlab.reading.table import Column
from descentlab.reading.values.digits import with_times


class _Part(NamedTuple):
    """A part of the calendar: a pattern for what its column may be called, and the range of its values."""

    names: str
    lowest: int
    highest: int


_PARTS = {
    "year": _Part(r"years?|yr|yyyy|yy|jahr|année|año", 0, 9999),
    "quarter": _Part(r"quarter|qtr", 1, 4),
    "month": _Part(r"month|mnth|mon?|mm|monat|mois|mes", 1, 12),
    "day": _Part(r"day|dd|dy|doy|j(ul(ian)?)?[ _]?day|day[ _]?of[ _]?(year|month)|tag|jour|día", 1, 366),
    "hour": _Part(r"hour|hr|hh|stunde|heure|hora", 0, 24),
    "minute": _Part(r"minute|min|mn|mm", 0, 59),
    "second": _Part(r"second|sec|ss", 0, 60),
}
_USUAL_ORDER = ["year", "month", "day", "hour", "minute", "second"]
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_SECONDS_IN = {"day": 86_400} | _SECONDS
# This many rows show whether a column holds whole numbers.
_OPENING_ROWS = 1000
# A clock that falls back by most of a day has passed midnight.
_FALL_AT_MIDNIGHT = np.timedelta64(-18, "h")
# Two-digit years below this are in the 2000s, and the others in the 1900s.
_CENTURY_PIVOT = 40
# A typical year, such as a weather file's, has no number, so it is given one of these.
_LEAP_YEAR = 2000
_COMMON_YEAR = 2001

# A daily reading may come some hours early. Shorter steps than this are not steps of the calendar.
_SHORTEST_DAY = np.timedelta64(20, "h")
# From Friday to Monday is this many days.
_DAYS_OVER_A_WEEKEND = 3

# Where most steps are gaps, they must be multiples of the shortest to within this share of it.
_SLACK_AMONG_GAPS = 0.02
# A step is believed if it occurs this often, and if nearly all the others are multiples of it.
_LEAST_SHARE_OF_SINGLE_STEPS = 0.2
_LEAST_SHARE_ON_GRID = 0.9
# Floating point cannot be trusted with more digits than this, either in a step or in the number of steps in a gap.
_TRUSTED_DIGITS = 12
# A step above 1 with more decimals than this, such as 1/0.017, is not a round one.
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class TimeStep:
    """The way from one sample to the next: `size` times a "number", "second", "business day" or "month".

    Steps of months land on `day` of the month, or on its last day where the month is shorter.
    """

    unit: str = "number"
    size: float = 1.0
    day: int = 1

    def __str__(self) -> str:
        if self.unit == "number":
            return f"{self.size:g}"
        size = self.size
        unit = self.unit
        if unit == "second":
            unit = next((name for name, seconds in _SECONDS_IN.items() if size % seconds == 0), unit)
            size /= _SECONDS_IN[unit]
        return f"{size:g} {unit}{'' if size == 1 else 's'}"

    @property
    def length(self) -> float:
        """Its usual length, in seconds if it is a time."""
        days = {"business day": 1.0, "month": 365.25 / 12}
        if self.unit not in days:
            return self.size
        return self.size * days[self.unit] * _SECONDS_IN["day"]

    def after(self, last: Any, count: int) -> NDArray[Any]:
        """The next `count` times past `last`."""
        ahead = self.size * np.arange(1, count + 1)
        if self.unit == "number":
            return float(last) + ahead
        start = np.datetime64(last) + np.timedelta64(0, "s")
        times: NDArray[Any]
        if self.unit == "second":
            whole = float(self.size).is_integer()
            times = start + (ahead.astype("m8[s]") if whole else np.round(ahead * 1e6).astype("m8[us]"))
            return np.asarray(times)
        day = start.astype("M8[D]")
        if self.unit == "business day":
            times = np.busday_offset(day, ahead.astype(np.int64), roll="backward")
        else:
            months = start.astype("M8[M]") + ahead.astype("m8[M]")
            last_days = (months + np.timedelta64(1, "M")) - np.timedelta64(1, "D")
            times = np.minimum(months + np.timedelta64(self.day - 1, "D"), last_days)
        return np.asarray(times + (start - day))


@dataclass(frozen=True, eq=False)
class TimeAxis:
    """Consecutive samples have `slots` that differ by 1, and a row whose time is missing or odd has -1."""

    name: str
    values: NDArray[Any]
    slots: NDArray[np.int64]
    step: TimeStep


def time_axis(columns: Sequence[Column], measured: Mask | None = None) -> TimeAxis:
    """The axis that the columns with the time role make together.

    `measured` says which rows have the target. If it is given, a few rows may lie off the grid, and get no slot.
    """
    name, values = joined_times(columns)
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 2:
        raise DataError(f'"{name}" has fewer than two times.')
    if not (values[known[1:]] > values[known[:-1]]).all():
        known = known[np.argsort(values[known], kind="stable")]
    for kept in () if measured is None else ways_to_thin(values[known], measured[known]):
        with suppress(DataError):
            return _axis_through(known[kept], name, values)
    return _axis_through(known, name, values)


def odd_rows(columns: Sequence[Column], on_grid: Indices) -> Indices:
    """The rows that have a time, but are not among those `on_grid`."""
    if not columns or len(on_grid) == len(columns[0].values):
        return np.arange(0)
    is_odd = ~np.isnan(joined_times(columns)[1])
    is_odd[on_grid] = False
    return np.flatnonzero(is_odd)


def _axis_through(known: Indices, name: str, values: NDArray[Any]) -> TimeAxis:
    """The axis on which all these rows lie. They are in the order of their times."""
    times = values[known]
    if (repeats := times[1:][times[1:] == times[:-1]]).size:
        raise DataError(
            f'The time {_shown(repeats[0])} occurs more than once in "{name}". A series needs one row for '
            "each time: give the time role to the column that tells such rows apart, or remove them."
        )
    step, leaps = _calendar_grid(times) or _even_grid(times, name)
    slots = np.full(len(values), -1, dtype=np.int64)
    slots[known] = np.concatenate(([0], np.cumsum(leaps)))
    return TimeAxis(name, values, slots, step)


def calendar_part(column: Column, taken: Sequence[str] = (), *, by_range: bool = False) -> str | None:
    """The part of the calendar that a column holds, by its name or else as the next after those `taken`."""
    if column.kind == "time":
        return "clock" if column.unit == TIME_OF_DAY else "date"
    name = column.name.strip("# ").lower()
    fitting = [part for part in _PARTS if part not in taken and re.fullmatch(_PARTS[part].names, name)]
    if not fitting and by_range:
        fitting = _parts_after(taken)
    if not fitting:
        return None
    values = _part_values(column)
    low = np.fmin.reduce(values)
    high = np.fmax.reduce(values)
    has_fractions = (values[:_OPENING_ROWS] % 1 > 0).any()
    if has_fractions and fitting != ["second"]:
        return None
    return next((part for part in fitting if _PARTS[part].lowest <= low <= high <= _PARTS[part].highest), None)


def _parts_after(taken: Sequence[str]) -> list[str]:
    """The parts that a column with no telling name may hold, when it follows those `taken`."""
    known = {*taken, "day"} if "date" in taken else set(taken)
    following = max((at + 1 for at, part in enumerate(_USUAL_ORDER) if part in known), default=0)
    parts = _USUAL_ORDER[following : following + 1]
    # After a year may come the day of the year.
    return ["month", "day"] if parts == ["month"] else parts


def _part_values(column: Column) -> NDArray[np.float64]:
    if column.kind == "number":
        return column.values
    months = {word: month_named(word) or np.nan for word in set(column.values)}
    return np.fromiter(map(months.__getitem__, column.values), np.float64)


def joined_times(columns: Sequence[Column]) -> tuple[str, NDArray[Any]]:
    """The name and the values of the time that the columns give together."""
    if not columns:
        raise DataError("No column has the time role.")
    if len(columns) == 1:
        return columns[0].name, _alone(columns[0])
    # Rows to predict come as they were written, and may be too few to show by themselves that their digits are times.
    columns = with_times(columns, Notes(ReadOptions()), are_times=True)
    parts: dict[str, Column] = {}
    # Dates and named columns first, so that the others are judged by what is left.
    for column in sorted(columns, key=lambda column: (column.kind != "time", not calendar_part(column))):
        part = calendar_part(column, list(parts), by_range=True)
        clashes_with_date = "date" in parts and part not in ("clock", *_SECONDS)
        if part is None or part in parts or clashes_with_date:
            raise DataError(
                f'"{column.name}" does not combine with the other time columns. Use one column, a date with '
                "a time of day, or whole numbers for year, month, day, hour, minute and second."
            )
        parts[part] = column
    numbers = {part: _part_values(column) for part, column in parts.items() if column.kind != "time"}
    dates = parts["date"].values if "date" in parts else _dates(numbers, len(columns[0].values))
    finest_type = np.result_type("M8[s]", *(column.values.dtype for column in columns if column.kind == "time"))
    times = dates.astype(finest_type)
    if "clock" in parts:
        times = times + (parts["clock"].values - np.datetime64(0, "s"))
    seconds = sum((numbers[part] * _SECONDS[part] for part in _SECONDS if part in numbers), np.zeros(1))
    whole = not (seconds % 1 > 0).any()
    times = times + (seconds.astype("m8[s]") if whole else np.round(seconds * 1e6).astype("m8[us]"))
    name = parts["date"].name if "date" in parts else "Date"
    return name, times


def _alone(column: Column) -> NDArray[Any]:
    if column.kind not in ("number", "time"):
        raise DataError(f'"{column.name}" holds words, so it cannot be the time. Choose dates or numbers.')
    values = column.values
    if column.unit == TIME_OF_DAY:
        midnights = np.cumsum(np.diff(values, prepend=values[:1]) < _FALL_AT_MIDNIGHT)
        values = values + midnights.astype("m8[D]")
    return values + np.timedelta64(0, "s") if column.kind == "time" else values


def _dates(numbers: dict[str, NDArray[np.float64]], count: int) -> NDArray[np.datetime64]:
    ones = np.ones(count)
    month = numbers.get("month", 3 * numbers["quarter"] - 2 if "quarter" in numbers else ones)
    day = numbers.get("day", ones)
    has_leap_day = ((month == 2) & (day == 29)).any()
    year = numbers.get("year", ones * (_LEAP_YEAR if has_leap_day else _COMMON_YEAR))
    century = np.where(year < _CENTURY_PIVOT, 2000, 1900)
    year = np.where(year < 100, century + year, year)
    if "month" in numbers:
        return calendar_days(year, month, day)
    return np.asarray(calendar_days(year, month, ones) + (day - 1).astype("m8[D]"))


def _calendar_grid(times: NDArray[Any]) -> tuple[TimeStep, NDArray[np.int64]] | None:
    """Steps of months or business days, which differ in length."""
    if times.dtype.kind != "M" or np.diff(times).min() < _SHORTEST_DAY:
        return None
    days = times.astype("M8[D]")
    apart = np.diff(days).astype(np.int64)
    if apart.min() >= SHORTEST_MONTH_IN_DAYS:
        months = days.astype("M8[M]")
        leaps = np.diff(months).astype(np.int64)
        day = day_of_month(days)
        # Equal steps that drift through the month, as steps of four weeks do, are not months.
        by_weeks = len(apart) > 2 and np.ptp(apart) == 0 and np.ptp(day) > 0
        if leaps.min() > 0 and np.ptp(day) <= DRIFT_IN_DAYS and not by_weeks:
            size = int(np.gcd.reduce(leaps))
            return TimeStep("month", size, int(np.bincount(day).argmax())), leaps // size
    elif apart.min() == 1 and apart.max() >= _DAYS_OVER_A_WEEKEND and np.is_busday(days).all():
        return TimeStep("business day"), np.busday_count(days[:-1], days[1:]).astype(np.int64)
    return None


def _even_grid(times: NDArray[Any], name: str) -> tuple[TimeStep, NDArray[np.int64]]:
    """A step of fixed length, and the number of such steps from each time to the next."""
    are_dates = times.dtype.kind == "M"
    apart = np.diff(times) / np.timedelta64(1, "s") if are_dates else np.diff(times)
    for guess, slack in ((np.median(apart), JITTER), (apart.min(), _SLACK_AMONG_GAPS)):
        single = apart[np.abs(apart - guess) < guess / 2]
        is_countable = apart.max() / 10**_TRUSTED_DIGITS < guess
        if len(single) < _LEAST_SHARE_OF_SINGLE_STEPS * len(apart) or not is_countable:
            continue
        size = _simplest(single.mean(), np.ptp(single) / np.sqrt(len(single)))
        leaps = np.round(apart / size)
        on_grid = np.abs(apart / size - leaps) <= slack
        if leaps.min() >= 1 and on_grid.mean() >= _LEAST_SHARE_ON_GRID:
            return TimeStep("second" if are_dates else "number", size), leaps.astype(np.int64)
    at = int(apart.argmin())
    raise DataError(
        f'The times in "{name}" lie on no regular grid: the closest two are {_shown(times[at])} and '
        f"{_shown(times[at + 1])}, and other steps are not multiples of one step. Resample the series, or "
        "take the time role away to use the rows in their order."
    )


def _simplest(size: float, doubt: float) -> float:
    """The roundest step within `doubt` of a measured one: 60 for 59.98, and a twelfth for 0.08334."""
    doubt = max(doubt, 10**-_TRUSTED_DIGITS * size)
    for digits in range(1, _TRUSTED_DIGITS):
        for candidate in (float(f"{size:.{digits}g}"), 1 / float(f"{1 / size:.{digits}g}")):
            is_round = size < 1 or candidate == round(candidate, _MOST_DECIMALS)
            if is_round and abs(candidate - size) <= doubt:
                return candidate
    return float(size)


def _shown(time: Any) -> str:
    if isinstance(time, np.datetime64):
        return str(np.datetime_as_string(time, unit="auto")).replace("T", " ")
    return f"{time:.12g}"
