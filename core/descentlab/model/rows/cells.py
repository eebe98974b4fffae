"""One column of given values, read as the input that the model knows it to be."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain, repeat

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.data.variables import Variable, encode
from descentlab.model.rows.spellings import Spellings
from descentlab.model.series_end import SeriesEnd
from descentlab.reading.calendar import TIME_OF_DAY
from descentlab.reading.notes import Notes, listed
from descentlab.reading.options import numbers_among
from descentlab.reading.table import Column
from descentlab.reading.typed import SECONDS, as_text, column_of
from descentlab.reading.values.bounds import keeps_its_limits
from descentlab.reading.values.dates import dates_in_numbers
from descentlab.reading.values.digits import times_as_learnt
from descentlab.reading.values.known_kinds import (
    Writing,
    means_missing,
    read_numbers,
    read_time_part,
    read_times,
    without_dittos,
)
from descentlab.reading.values.own_marks import MOST_LEVELS

# Stands in a raw matrix for a cell that is there but cannot be read, until the rows are complete.
UNREADABLE = np.inf
_DAYS_FROM_1900_TO_1970 = 25_569  # Spreadsheets count days from the end of 1899.
# Six digits are a month such as 202401, and eight a date. No count of days is that large.
_LEAST_DATE_IN_DIGITS = 100_001
_FARTHEST_DURATION = 10  # In times the longest of training, or else in days.
_ROWS_NAMED = 30


def raw_column(variable: Variable, column: Column, writing: Writing, notes: Notes) -> Floats:
    if variable.categories:
        return _category_codes(variable, _cells(column, notes), writing)
    if variable.kind == "time":
        return _days(variable, column, writing, notes)
    return _numbers(variable, column, writing, notes)


def time_parts(series_end: SeriesEnd, columns: Sequence[Column], writing: Writing, notes: Notes) -> list[Column]:
    """The given columns that hold a series' time, in the order of its own."""
    forms = zip(columns, chain(series_end.time_digits, repeat("")), strict=False)
    return [_time_part(column, digits, writing, notes) for column, digits in forms]


def _time_part(column: Column, digits: str, writing: Writing, notes: Notes) -> Column:
    if column.kind == "text":
        return read_time_part(column.name, as_text(column.values), digits, writing, notes)
    return (times_as_learnt(column, digits) if column.kind == "number" else None) or column


def rows_of_the_data(rows: Sequence[int]) -> str:
    """Given rows for a sentence, counted from 1. Their lines are not known."""
    return f"row{'s' * (len(rows) > 1)} {listed([row + 1 for row in rows], _ROWS_NAMED)} of the data"


def _cells(column: Column, notes: Notes) -> list[str]:
    return without_dittos(column.name, as_text(column.values), notes)


def _numbers(variable: Variable, column: Column, writing: Writing, notes: Notes) -> Floats:
    unit = variable.known_unit
    if column.unit and unit and column.unit != unit:
        raise DataError(f"The model takes “{variable.column}” in {unit}, but these values are in {column.unit}.")
    if column.label_type == "boolean":
        return np.where(column.missing, np.nan, column.values == "True")
    if column.values.dtype.kind == "m" and unit == SECONDS:
        return column_of(column.name, column.values).values
    if column.values.dtype.kind == "O" and unit == SECONDS:  # One row of a frame holds its durations as objects.
        seconds = [each.total_seconds() if isinstance(each, timedelta) else each for each in column.values]
        column = replace(column, values=np.array(seconds, object))
    if column.values.dtype.kind in "fiub":
        values = column.values.astype(float)
        return np.where(np.isinf(values), UNREADABLE, values)
    cells = _cells(column, notes)
    if unit and unit in "".join(cells):
        # The model's own unit may be one that the reader would not know for a unit, such as "cu in".
        cells = [cell.strip().removesuffix(unit) or cell for cell in cells]
    levels = _levels(variable, writing)
    keeps_limits = keeps_its_limits(variable.low, variable.high)
    values, unreadable = read_numbers(variable.column, cells, unit, writing, notes, levels, keeps_limits=keeps_limits)
    return np.where(unreadable, UNREADABLE, values)


def _levels(variable: Variable, writing: Writing) -> list[float]:
    """The codes for every column that are among this input's few values, as 0 is in a column of 0 and 1."""
    if variable.low % 1 or variable.high % 1 or variable.high - variable.low >= MOST_LEVELS:
        return []
    marks = writing.options.marks
    general = numbers_among(marks[""] - marks.get(variable.column, frozenset()))
    return [code for code in general if variable.low <= code <= variable.high]


def _days(variable: Variable, column: Column, writing: Writing, notes: Notes) -> Floats:
    if column.values.dtype.kind in "fiu":
        return _days_from_numbers(variable, column.values.astype(float))
    if column.values.dtype.kind == "M":
        days = encode(column.values)
        return np.where(np.isnan(days), days, UNREADABLE) if _is_other_sort(variable, column) else days
    cells = _cells(column, notes)
    times = read_times(variable.column, cells, writing, notes)
    days = np.full(len(cells), np.nan) if _is_other_sort(variable, times) else encode(times.values)
    rest = [row for row in np.flatnonzero(np.isnan(days)) if not means_missing(variable.column, cells[row], writing)]
    if rest:
        numbers = read_numbers(variable.column, [cells[row] for row in rest], "", writing, notes).values
        days[rest] = np.where(np.isnan(numbers), UNREADABLE, _days_from_numbers(variable, numbers))
    return days


def _is_other_sort(variable: Variable, times: Column) -> bool:
    """Whether these are times of day where dates are wanted, or the reverse."""
    return times.kind == "time" and (times.unit == TIME_OF_DAY) != variable.is_clock


def _days_from_numbers(variable: Variable, numbers: Floats) -> Floats:
    """Dates such as 20240131, or counts of days: from 1970 as in the exports, or from 1900 as in a spreadsheet."""
    if times := times_as_learnt(Column(variable.column, "number", numbers), variable.digits):
        return np.where(times.missing & ~np.isnan(numbers), UNREADABLE, encode(times.values))
    if variable.is_clock:
        # A number such as 1330 is no count of days, and training did not show what else it may be.
        return np.where(numbers > _FARTHEST_DURATION * max(variable.high, 1), UNREADABLE, numbers)
    # The two counts lie seventy years apart, so the training range tells which is meant.
    middle = (variable.low + variable.high) / 2
    days = np.where(numbers > middle + _DAYS_FROM_1900_TO_1970 / 2, numbers - _DAYS_FROM_1900_TO_1970, numbers)
    in_digits = numbers >= _LEAST_DATE_IN_DIGITS
    if in_digits.any():
        dates = dates_in_numbers(Column("Date", "number", numbers[in_digits]))
        days[in_digits] = encode(dates.values) if dates else UNREADABLE
    return days


def _category_codes(variable: Variable, cells: list[str], writing: Writing) -> Floats:
    spellings = Spellings.of(variable.categories)
    marks = writing.options.marks
    # A mark for every column does not take a category that the model knows.
    own_marks = marks[""] - set(map(str.lower, variable.categories)) | marks.get(variable.column, frozenset())
    codes = {cell: np.nan if cell.strip().lower() in own_marks else spellings.as_read(cell) for cell in set(cells)}
    return np.fromiter(map(codes.__getitem__, cells), float, len(cells))
