"""Finds the columns that give a table's time. Names are matched as lower-case words with single spaces."""

import re

import numpy as np

from descentlab.common.arrays import Mask
from descentlab.common.errors import DataError
from descentlab.data.months import are_years, is_unnamed
from descentlab.data.time_axis import TimeAxis, calendar_part, time_axis
from descentlab.reading.column_names import TRAILING_WORDS, subject_of, words_of
from descentlab.reading.table import Column, Table

_TIME = re.compile(
    rf"(.* )?(time ?(stamp|step|point)?|date|datetime|year){TRAILING_WORDS}|(time|date|year) ([a-z]+ed|decimal)"
    r"|time ?(stamp)? (epoch|unix)|t ?stamp"
)
# These name the time only when they stand alone: "Hours of sun" are a measurement.
_TIME_STEP = re.compile(r"t( m?s)?|ds|yr|(day|week|month|hour|second|minute|period|step|epoch)s?")
# Columns that are not the time mostly repeat their values within this many rows.
_OPENING_ROWS = 200
_LEAST_SHARE_OF_NEW_TIMES = 0.6
# Seconds since 1970, from 2001 to 2039. A sweep of frequency over such numbers takes longer steps than a logger does.
_UNIX_TIMES = (1e9, 2.2e9)
_LONGEST_LOGGED_STEP = 3600


def is_named_as_time(column: Column) -> bool:
    return bool(_TIME.fullmatch(subject_of(column.name)) or _TIME_STEP.fullmatch(words_of(column.name)))


def find_time(table: Table, usable: list[Column]) -> tuple[list[Column], TimeAxis | None]:
    """The fewest columns that make a regular axis."""
    for columns in time_candidates(table, usable):
        if not _starts_with_repeats(columns):
            try:
                return list(columns), time_axis(columns, _full_rows(table, usable))
            except DataError:
                continue
    return [], None


def _full_rows(table: Table, usable: list[Column]) -> Mask:
    """Until the target is known, the rows that have as many numbers as most do stand for those that have it."""
    gaps = np.zeros(table.n_rows, np.intp)
    for column in usable:
        if column.kind == "number":
            gaps += column.missing
    return gaps <= np.median(gaps)


def time_candidates(table: Table, usable: list[Column]) -> list[tuple[Column, ...]]:
    """The columns, alone or together, that may give the time."""
    parts = _calendar_columns(table)
    candidates = []
    for order in (("date", "clock"), ("date",), ("year", "month", "day", "clock"), ("year", "quarter")):
        chain = [parts[part] for part in (*order, "hour", "minute", "second") if part in parts]
        # A weather file for a typical year has days with their months or their hours, but no year.
        is_typical_year = "day" in order and "day" in parts and bool(parts.keys() & {"month", "hour", "clock"})
        if order[0] in parts or is_typical_year:
            candidates += [chain[:length] for length in range(1, len(chain) + 1)]
    for column in usable:
        is_named = column.kind == "number" and is_named_as_time(column)
        leads_unnamed = column is table.columns[0] and is_unnamed(column)
        if column.kind == "time" or is_named or (leads_unnamed and (are_years(column) or _are_unix_times(column))):
            candidates.append([column])
    return list(dict.fromkeys(map(tuple, candidates)))


def _are_unix_times(column: Column) -> bool:
    if column.kind != "number":
        return False
    values = column.values[:_OPENING_ROWS]
    steps = np.diff(values)
    return bool(_UNIX_TIMES[0] < values[0] < _UNIX_TIMES[1] and ((steps > 0) & (steps <= _LONGEST_LOGGED_STEP)).all())


def _calendar_columns(table: Table) -> dict[str, Column]:
    """The first column that holds each part of the calendar, such as "date", "year" or "hour"."""
    parts: dict[str, Column] = {}
    for column in table.columns:
        part = calendar_part(column, list(parts)) if column.kind != "text" else None
        if part and part not in parts:
            parts[part] = column
    # A file without names may start with year, month and day, which only their ranges show, or with its station.
    start = next((at for at, column in enumerate(table.columns[:2]) if is_unnamed(column) and are_years(column)), None)
    if start is not None and parts.keys() <= {"clock"} and (start == 0 or _is_constant(table.columns[0])):
        for column in table.columns[start:-1]:
            part = calendar_part(column, list(parts), by_range=True) if column.kind == "number" else None
            if part is None:
                break
            parts[part] = column
    return parts


def _is_constant(column: Column) -> bool:
    return bool((column.values == column.values[0]).all())


def _starts_with_repeats(columns: tuple[Column, ...]) -> bool:
    """A quick way to rule columns out as the time, without sorting a million rows."""
    known = np.flatnonzero(~columns[0].missing[:_OPENING_ROWS])
    times = set(zip(*(column.values[known].tolist() for column in columns), strict=True))
    return len(times) < _LEAST_SHARE_OF_NEW_TIMES * len(known)
