"""Dates and times of day that a logger writes as bare digits, such as 240131 and 1330.

Many other numbers would pass for these, so a name or the way in which they run on must bear the reading out.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats
from descentlab.reading.calendar import SECONDS_IN_A_DAY, TIME_OF_DAY, calendar_days, seconds_in_digits
from descentlab.reading.column_names import names_a_date, order_spelled_in, words_of
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.table import Column
from descentlab.reading.values.dates import dates_in_numbers, full_years
from descentlab.reading.values.elapsed import with_elapsed_time

# A clock may be named after its zone alone, as in "MST".
_CLOCK = re.compile(r"(.* )?(time|hour|hr|(uhr)?zeit|heure|hora|utc|gmt)( .*)?|([acemp]|ak|ae|nz)[sd]t|[bhij]st|ces?t")
_NAMELESS = re.compile(r"Column \d+")
_SPELLED_CLOCK = re.compile(r"hh_?mm(?P<seconds>_?ss)?\b|\bhr_?mn\b", re.IGNORECASE)
_DURATION = re.compile(r"\b(m?s|secs?|seconds|min(ute)?s?|h|hours|elapsed)\b", re.IGNORECASE)
_CLOCK_SCALES = {"hm": 100, "hms": 1}  # What makes each form HHMMSS.
_DATE_ORDERS = ("ymd", "dmy", "mdy")
_LAST_HHMM = 24_00
_LEAST_OF_SIX_DIGITS = 10_00_00
_LAST_SIX_DIGIT_DATE = 99_12_31
_LAST_DAY_OF_A_YEAR = 366
_OPENING_ROWS = 5000
_DECIMALS = 3  # Steps are compared to the millisecond.
# A logger may miss some of its steps.
_LEAST_SHARE_OF_EVEN_STEPS = 0.8
# So many different numbers hardly all end in 00 to 59 by chance.
_MOST_MINUTES_BY_CHANCE = 12
# Counts of days are far commoner than DDMMYY, which must therefore make the steps this many times shorter.
_GAIN_OVER_DAY_COUNTS = 2


def with_times(columns: Sequence[Column], notes: Notes, *, are_times: bool = False) -> list[Column]:
    """The columns, with dates and times in place of the numbers that stand for them.

    `are_times` says that the columns are known to give the time together.
    """
    found = list(columns)
    kinds = dict(notes.options.kinds)
    free = [at for at, column in enumerate(columns) if column.kind == "number" and column.name not in kinds]
    clocks = {at: clock for at in free if (clock := _clock(columns[at], is_sure=are_times and at > 0))}
    for at in free:
        column = columns[at]
        # Without a name, a sweep that starts again after 2400 would pass for a clock.
        may_be_clock = are_times or not _NAMELESS.fullmatch(column.name) or (at > 0 and _holds_days(found[at - 1]))
        times = clocks.get(at) if may_be_clock else None
        has_clock = at + 1 in clocks or any(after.unit == TIME_OF_DAY for after in columns[at + 1 : at + 2])
        if times := times or _dates(column, notes, has_clock=has_clock):
            found[at] = _noted(column, times, notes)
    return found if clocks or are_times else with_elapsed_time(found, notes)


def digits_from(stored: object) -> str:
    """A `Column.digits` that was stored in a file."""
    if stored not in ("", *_CLOCK_SCALES, *_DATE_ORDERS):
        raise ValueError(f"times are not written as {stored!r}")
    return str(stored)


def times_in_digits(column: Column, form: str) -> Column:
    """The times that numbers of a known form stand for, and NaT where there is no such time."""
    if form in _DATE_ORDERS:
        return Column(column.name, "time", _days_in_order(column.values, form).astype("M8[s]"), digits=form)
    seconds = seconds_in_digits(column.values * _CLOCK_SCALES[form])
    unit, ticks = ("ms", 1000) if (seconds % 1 > 0).any() else ("s", 1)
    return Column(column.name, "time", np.round(seconds * ticks).astype(f"M8[{unit}]"), TIME_OF_DAY, digits=form)


def times_as_learnt(column: Column, form: str) -> Column | None:
    """Numbers read in the form of a training file, since a few cannot show it. None if they are written otherwise."""
    are_parts_of_a_day = column.values[~column.missing] < 1
    if not form or (are_parts_of_a_day.all() and np.nanmax(column.values, initial=0) > 0):
        return None
    times = times_in_digits(column, form)
    return times if 2 * (~times.missing).sum() >= (~column.missing).sum() else None


def _noted(column: Column, times: Column, notes: Notes) -> Column:
    at = int(column.missing.argmin())
    day, _, time = str(times.values[at]).partition("T")
    what, example = ("times of day", time) if times.unit == TIME_OF_DAY else ("dates", day)
    text = f"Read the numbers of {quoted(column.name)} as {what}: {column.values[at]:.14g} is {example}."
    notes.add_about_kind(text, "Keep numbers", column.name, "number")
    return times


def _holds_days(column: Column) -> bool:
    if column.kind != "number":
        return column.kind == "time" and column.unit != TIME_OF_DAY
    days = column.values[:_OPENING_ROWS]
    are_days = ((days >= 1) & (days <= _LAST_DAY_OF_A_YEAR) & (days % 1 == 0)).all()
    return bool(are_days and (np.diff(days) == 0).sum() >= _LEAST_SHARE_OF_EVEN_STEPS * (len(days) - 1))


def _clock(column: Column, *, is_sure: bool) -> Column | None:
    """The times of day that are written as HHMM or HHMMSS."""
    spelled = _SPELLED_CLOCK.search(f"{column.name} {column.unit}")
    is_named = _CLOCK.fullmatch(words_of(column.name)) and not _DURATION.search(f"{column.name} {column.unit}")
    if not (spelled or is_named or _NAMELESS.fullmatch(column.name)):
        return None
    opening = column.values[:_OPENING_ROWS]
    opening = opening[~np.isnan(opening)]
    if np.isnan(seconds_in_digits(opening)).any() or not (highest := np.fmax.reduce(column.values)) >= 0:
        return None
    has_seconds = highest > _LAST_HHMM or bool(spelled and spelled["seconds"])
    if not has_seconds and (opening % 1).any():
        return None
    form = "hms" if has_seconds else "hm"
    # Numbers of two digits are hours or minutes.
    if not (spelled or (highest >= 100 and (is_sure or _runs_as_a_clock(opening * _CLOCK_SCALES[form])))):
        return None
    times = times_in_digits(column, form)
    return None if (times.missing & ~column.missing).any() else times


def _runs_as_a_clock(digits: Floats) -> bool:
    """Whether it steps evenly across an hour or midnight, where the bare number leaps, or else shuns minute 60."""
    seconds = seconds_in_digits(digits)
    steps = np.round(np.diff(seconds) % SECONDS_IN_A_DAY, _DECIMALS)
    if len(np.unique(digits)) <= _MOST_MINUTES_BY_CHANCE or np.isnan(steps).any():
        return False
    is_even = steps == np.median(steps)
    if is_even.mean() >= _LEAST_SHARE_OF_EVEN_STEPS:
        return len(np.unique(np.round(np.diff(digits)[is_even], _DECIMALS))) > 1
    runs_on = (steps < SECONDS_IN_A_DAY / 2).mean() >= _LEAST_SHARE_OF_EVEN_STEPS
    hours, minutes = np.divmod(digits // 100, 100)
    return bool(runs_on and np.ptp(hours) and len(np.unique(minutes[hours > 0])) > _MOST_MINUTES_BY_CHANCE)


def _dates(column: Column, notes: Notes, *, has_clock: bool) -> Column | None:
    """Six digits may also be a year and a month, and five a spreadsheet's count of days, but not before a clock."""
    order = order_spelled_in(column.name)
    is_named = names_a_date(column.name)
    if order or (has_clock and (is_named or _NAMELESS.fullmatch(column.name))):
        dates = _six_digit_dates(column, notes.options.date_order or order)
        return dates or dates_in_numbers(column, is_date=has_clock)
    dates = dates_in_numbers(column)
    in_digits = _six_digit_dates(column, notes.options.date_order) if is_named else None
    if dates and in_digits and np.nanmax(column.values) < _LEAST_OF_SIX_DIGITS:
        # The first days of a month lose their 0, so that 010124 looks like a count of days.
        return in_digits if _GAIN_OVER_DAY_COUNTS * _travel(in_digits) < _travel(dates) else dates
    return dates or in_digits


def _travel(dates: Column) -> np.timedelta64:
    """The sum of the steps from row to row."""
    total: np.timedelta64 = np.abs(np.diff(dates.values[~dates.missing])).sum()
    return total


def _six_digit_dates(column: Column, order: str | None) -> Column | None:
    """With no `order` given, it is the one in which the dates lie closest together, and year first among equals."""
    written = np.unique(column.values[~column.missing])
    if not (len(written) and written[0] > _LAST_DAY_OF_A_YEAR):
        return None
    readings = {each: _days_in_order(written, each) for each in ([order] if order else _DATE_ORDERS)}
    spans = {each: np.ptp(days) for each, days in readings.items() if not np.isnat(days).any()}
    return times_in_digits(column, min(spans, key=spans.__getitem__)) if spans else None


def _days_in_order(written: Floats, order: str) -> NDArray[np.datetime64]:
    may_be_date = (written > 0) & (written <= _LAST_SIX_DIGIT_DATE) & (written == np.floor(written))
    digits = np.where(may_be_date, written, 0).astype(np.int64)
    parts = dict(zip(order, (digits // 10_000, digits // 100 % 100, digits % 100), strict=True))
    return calendar_days(full_years(parts["y"]), parts["m"], parts["d"])
