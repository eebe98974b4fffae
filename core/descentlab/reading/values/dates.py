"""Reads a column of dates or times of day, and settles whether the day or the month comes first."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.wording import counted
from descentlab.reading.calendar import TIME_OF_DAY, calendar_days, month_named, seconds_in_digits
from descentlab.reading.column_names import names_a_date, order_spelled_in
from descentlab.reading.grid import Batch
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.table import Column
from descentlab.reading.values.cells import is_mark
from descentlab.reading.values.date_forms import date_form, shape_of

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# Two-digit years are taken to end no later than this.
_LATEST_YEAR = 2039
# A column stays one of dates if it has this many for each unreadable cell. One such cell is always allowed.
_DATES_PER_FAULT = 4
_DAY = np.timedelta64(1, "D")
# Monthly steps run from 28 to 31 days.
_DAYS_OF_UNEVENNESS = 3
# A spreadsheet counts days from its epoch. These counts are the years 1927 to 2119.
_SHEET_EPOCH = np.datetime64("1899-12-30")
_FIRST_SHEET_DAY = 10_000
_END_OF_SHEET_DAYS = 80_000
# Dates as digits run from the year 1000 to 2100, but start in 1800 or later where no name says that they are dates.
_FIRST_YYYYMM = 1000_01
_LAST_YYYYMM = 2100_12
_FIRST_YYYYMMDD = 1000_01_01
_FIRST_UNNAMED_YYYYMMDD = 1800_01_01
_LAST_YYYYMMDD = 2100_12_31
# The hour, the minute and the second may follow, with two digits each.
_SCALES_OF_STAMPS = (100, 100**2, 100**3)
_LATE_HOUR = 20  # A log that goes on into the next day has passed it.
# A few ids may be valid dates by chance. More distinct ones than this, among the opening rows, hardly are.
_MOST_DATES_BY_CHANCE = 10
_OPENING_ROWS = 1000
# A cell's form: no date, a date of known order, one such as 01/02/03 whose order is open, or a time of day.
_UNREAD, _PLAIN, _OPEN_ORDER, _CLOCK = range(4)
# In dates of an open order, `day` and `month` hold the first and the second number as written.
_PARTS = np.dtype(
    [
        ("form", "i1"),
        ("short_year", "?"),
        ("year", "i2"),
        ("month", "i1"),
        ("day", "i1"),
        ("zone_minutes", "i2"),
        ("microseconds", "i8"),
    ]
)


class DateColumn:
    """Gathers the parts of dates batch by batch. `order` is set once the cells or the user have told it."""

    def __init__(self, missing: frozenset[str]) -> None:
        self.marks: Counter[str] = Counter()
        self.order: str | None = None
        self._missing = missing
        self._parts: list[NDArray[Any]] = []
        self._unreadable = 0
        self._first_unreadable = ""
        self._open_example = ""
        self._dotted = False

    def add(self, batch: Batch, index: int) -> None:
        cells = batch.columns[index]
        lines = batch.lines
        parts = np.zeros(len(cells), _PARTS)
        shapes = shape_of("\0".join(cells)).split("\0")
        groups: defaultdict[str, list[int]] = defaultdict(list)
        if shapes.count(shapes[0]) == len(shapes):
            groups[shapes[0]] = list(range(len(shapes)))
        else:
            for at, shape in enumerate(shapes):
                groups[shape].append(at)
        for shape, rows in groups.items():
            alike = cells if len(groups) == 1 else [cells[at] for at in rows]
            if form := date_form(shape):
                parts[slice(None) if len(groups) == 1 else rows] = _parts_of(alike, form)
                if "lead" in form.re.groupindex and not self._open_example:
                    self._open_example = f"{quoted(alike[0])} on line {lines[rows[0]]}"
                    self._dotted = form["mark"] == "."
            elif shape.strip():
                for at, cell in zip(rows, alike, strict=True):
                    self._count_other(cell.strip(), lines[at])
        self._parts.append(parts)

    def _count_other(self, cell: str, line: int) -> None:
        if is_mark(cell) or cell.lower() in self._missing:
            self.marks[cell] += 1
        else:
            self._unreadable += 1
            self._first_unreadable = self._first_unreadable or f", such as {quoted(cell)} on line {line}"

    def tells_the_time(self) -> bool:
        """Whether its cells have many different times of day, as a log's have."""
        return any(len(np.unique(parts["microseconds"])) > _MOST_DATES_BY_CHANCE for parts in self._parts[:1])

    def column(
        self, name: str, notes: Notes, order_elsewhere: str | None, *, forced: bool, is_log: bool
    ) -> Column | None:
        """The column, or None if too few of its cells turn out to be dates."""
        parts = np.concatenate(self._parts)
        self._read_dotted_clock(parts)
        is_open = parts["form"] == _OPEN_ORDER
        if is_open.any():
            chosen = notes.options.date_order
            self.order = chosen or self._settle(
                parts[is_open], name, notes, order_elsewhere, forced=forced, is_log=is_log
            )
        times = _times(parts, self.order or "dmy")
        read = ~np.isnat(times)
        unreadable = self._unreadable + np.count_nonzero(parts["form"]) - np.count_nonzero(read)
        if not forced and unreadable > max(np.count_nonzero(read) / _DATES_PER_FAULT, 1):
            return None
        if unreadable:
            text = f"Counted as missing {counted(int(unreadable), 'cell')} of {quoted(name)} with no valid date"
            notes.add_about_kind(f"{text}{self._first_unreadable}.", "Read as text", name, "text")
        if (short := times[parts["short_year"] & read]).size:
            first, last = (str(time.astype("M8[Y]")) for time in (short.min(), short.max()))
            notes.add(f"Took the two-digit years of {quoted(name)} to run from {first} to {last}.")
        zones = parts["zone_minutes"]
        if read.any() and np.ptp(zones[read]):
            times -= zones.astype("m8[m]")
            notes.add(f"Converted {quoted(name)} to UTC, because its time zone changes.")
        unit = _finest_unit(parts["microseconds"])
        clock = (parts["form"][read] == _CLOCK).all()
        return Column(name, "time", times.astype(f"M8[{unit}]"), TIME_OF_DAY if clock else "")

    def _read_dotted_clock(self, parts: NDArray[Any]) -> None:
        """18.00.00 has the shape of a date, but no month is 0."""
        is_open = parts["form"] == _OPEN_ORDER
        if not self._dotted or not parts["short_year"][is_open].all():
            return
        hour, minute, second = (parts[field][is_open].astype(np.int64) for field in ("day", "month", "year"))
        fits_clock = (hour <= 24) & (minute < 60) & (second < 60)
        is_no_date = (minute == 0) | (minute > 12) | (hour == 0)
        if fits_clock.all() and is_no_date.any():
            clock = np.zeros(len(hour), _PARTS)
            clock["form"] = _CLOCK
            clock["microseconds"] = ((hour * 60 + minute) * 60 + second) * 1_000_000
            parts[is_open] = clock

    def _settle(
        self, parts: NDArray[Any], name: str, notes: Notes, elsewhere: str | None, *, forced: bool, is_log: bool
    ) -> str:
        """The order of dates such as 01/02/03. Raises AmbiguousData if nothing tells it."""
        # Of a long log, the rows at which the date changes say all there is to know.
        parts["microseconds"] = 0
        n_rows = len(parts)
        parts = parts[np.append(True, parts[1:] != parts[:-1])]
        is_log = is_log and n_rows > _MOST_DATES_BY_CHANCE * len(parts)
        orders = list(_ORDERS) if parts["short_year"].all() else ["dmy", "mdy"]
        readings = {order: _times(parts, order) for order in orders}
        valid = {order: ~np.isnat(times) for order, times in readings.items()}
        most = max(np.count_nonzero(mask) for mask in valid.values())
        best = [order for order in orders if np.count_nonzero(valid[order]) == most]
        mixed = (valid["dmy"] & ~valid["mdy"]).any() and (valid["mdy"] & ~valid["dmy"]).any()
        if mixed and "ymd" not in best:
            problem = f"Some dates in {quoted(name)} have the day first and others the month."
        else:
            if all(np.array_equal(readings[order], readings[best[0]], equal_nan=True) for order in best):
                return best[0]
            if (spelled := order_spelled_in(name)) in best:
                return spelled
            # Past midnight, a log goes on with the next day, and not with the next month.
            daily = [
                order
                for order in best
                if is_log and len(parts) > 1 and (np.abs(np.diff(readings[order])) == _DAY).all()
            ]
            steady = daily or [order for order in best if _is_steady(readings[order])]
            likely = steady if len(steady) == 1 else [order for order in best if order != "ymd"]
            if len(likely) > 1:
                # Those who write 31.01.2024 put the day first.
                hinted = "dmy" if self._dotted else elsewhere
                likely = [order for order in likely if order == hinted]
            # A date that never changes, such as an edition's, is not worth stopping for, unless it was asked for.
            if not likely and len(parts) == 1 and not forced:
                likely = best
            if likely:
                other = next(order for order in best if order != likely[0])
                text = f"Read the dates of {quoted(name)} with the {_ORDERS[likely[0]]}."
                notes.add(text, _ORDERS[other].capitalize(), date_order=other)
                return likely[0]
            problem = f"The dates in {quoted(name)}, such as {self._open_example}, may have the day or the month first."
        raise notes.question(
            f"{problem} Choose how dates are written.",
            {_ORDERS[order].capitalize(): {"date_order": order} for order in orders},
        )


def _finest_unit(microseconds: NDArray[np.int64]) -> str:
    fractions = microseconds % 1_000_000
    if (fractions % 1000).any():
        return "us"
    return "ms" if fractions.any() else "s"


def _parts_of(cells: list[str], form: re.Match[str]) -> NDArray[Any]:
    """The parts of cells that all have the shape that `form` matched."""
    characters = np.frombuffer("".join(cells).encode("utf-32-le"), np.uint32).reshape(len(cells), -1)
    found = {name: text for name, text in form.groupdict().items() if text}

    def number(*names: str, default: int = 0) -> Any:
        for name in names:
            if name in found:
                digits = characters[:, slice(*form.span(name))].astype(np.int64) - ord("0")
                return digits @ 10 ** np.arange(digits.shape[1])[::-1]
        return default

    parts = np.zeros(len(cells), _PARTS)
    parts["short_year"] = len(found.get("year", "")) == 2
    parts["year"] = number("year")
    parts["month"] = month_named(found.get("name", "")) or number("month", "middle", default=1)
    if "quarter" in found:
        parts["month"] = 3 * number("quarter") - 2
    parts["day"] = number("day", "lead", default=1)
    hour = number("hour")
    minute = number("minute")
    second = number("second")
    if "half" in found:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    fraction = number("fraction") * 10 ** (6 - len(found.get("fraction", "")))
    parts["microseconds"] = ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction
    zone = 60 * number("zone_hour") + number("zone_minute")
    parts["zone_minutes"] = -zone if found.get("zone") == "-" else zone
    if "lead" in found:
        parts["form"] = _OPEN_ORDER
    else:
        parts["form"] = _PLAIN if "year" in found else _CLOCK
    # A 60th second is a leap second, and hours with no date may be a duration beyond a day.
    is_impossible = (minute > 59) | (second > 60) | ((hour > 24) & ("year" in found))
    parts["microseconds"][is_impossible] = -1
    return parts


def _times(parts: NDArray[Any], order: str) -> NDArray[np.datetime64]:
    year, month, day = (parts[field].astype(np.int64) for field in ("year", "month", "day"))
    is_open = parts["form"] == _OPEN_ORDER
    short = parts["short_year"]
    if order == "mdy":
        month, day = np.where(is_open, day, month), np.where(is_open, month, day)
    elif order == "ymd":
        year, day = np.where(is_open & short, day, year), np.where(is_open & short, year, day)
    if short.any():
        year[short] = full_years(year[short])
    days = calendar_days(year, month, day)
    days[parts["form"] == _CLOCK] = np.datetime64(0, "D")
    days[(parts["form"] == _UNREAD) | (parts["microseconds"] < 0)] = np.datetime64("NaT", "D")
    times: NDArray[np.datetime64] = days + parts["microseconds"].astype("m8[us]")
    return times


def full_years(years: NDArray[np.int64]) -> NDArray[np.int64]:
    """Two-digit years, in the centuries that keep them closest together."""
    seen = np.flatnonzero(np.bincount(years))
    last = int(seen[np.diff(seen, append=seen[0] + 100).argmax()])
    return _LATEST_YEAR - (_LATEST_YEAR - last) % 100 - (last - years) % 100


def _is_steady(times: NDArray[np.datetime64]) -> bool:
    """Whether dates advance by days, weeks or months without leaps."""
    steps = np.abs(np.diff(times[~np.isnat(times)]) / np.timedelta64(1, "D"))
    return len(steps) > 1 and bool(steps.max() <= steps.min() + _DAYS_OF_UNEVENNESS)


def dates_in_numbers(column: Column, *, is_date: bool = False) -> Column | None:
    """Dates that were written as 20240131 or 202401311330, as 202401 or as a spreadsheet's count of days.

    `is_date` says that they are dates whatever their name, if they are written in full.
    """
    values = column.values
    for scale in _SCALES_OF_STAMPS:
        if _FIRST_UNNAMED_YYYYMMDD <= values[0] // scale <= _LAST_YYYYMMDD:
            return _stamps(column, scale)
    named = names_a_date(column.name)
    if not named and not _FIRST_UNNAMED_YYYYMMDD <= values[0] <= _LAST_YYYYMMDD:
        return None
    known = ~np.isnan(values)
    if not known.any():
        return None
    low = values[known].min()
    high = values[known].max()
    if named and low >= _FIRST_SHEET_DAY and high < _END_OF_SHEET_DAYS:
        times = _SHEET_EPOCH + np.round(values * 86_400).astype("m8[s]")
        return Column(column.name, "time", times)
    if named and low >= _FIRST_YYYYMM and high <= _LAST_YYYYMM:
        values = values * 100 + 1
    elif low < _FIRST_YYYYMMDD or high > _LAST_YYYYMMDD:
        return None
    if not (named or is_date) and len(np.unique(values[:_OPENING_ROWS])) <= _MOST_DATES_BY_CHANCE:
        return None
    days = calendar_days(values // 10_000, values // 100 % 100, values % 100)
    return None if np.isnat(days[known]).any() else Column(column.name, "time", days.astype("M8[s]"))


def _stamps(column: Column, scale: int) -> Column | None:
    """Dates with a time of day in their last digits, which count up to `scale`."""
    dates, digits = np.divmod(column.values, scale)
    # An id may start with its date and go on with a count. Seconds since 1970 soon reach an hour that does not exist.
    is_named = names_a_date(column.name) or "stamp" in column.name.lower()
    is_unlike_a_count = len(np.unique(digits[:_OPENING_ROWS])) > _MOST_DATES_BY_CHANCE and np.nanmax(dates) > dates[0]
    if not (is_named or (is_unlike_a_count and np.nanmax(digits) * 100 // scale >= _LATE_HOUR)):
        return None
    seconds = seconds_in_digits(digits * (_SCALES_OF_STAMPS[-1] // scale))
    times = calendar_days(dates // 10_000, dates // 100 % 100, dates % 100) + seconds.astype("m8[s]")
    return None if np.isnat(times[~column.missing]).any() else Column(column.name, "time", times)
