"""Spreads a long table, with a row for each time and series, into a wide one with a column for each series."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Indices, Mask
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.long_layout import find_layout, may_be_input
from descentlab.data.long_rows import (
    NO_ROW,
    codes_of,
    first_known,
    gathered,
    is_same_along,
    joint_codes,
    row_for_each,
    row_grid,
)
from descentlab.data.selection import rows_named
from descentlab.data.spread_table import JOINT, LongLayout, SpreadTable, number_label, series_name
from descentlab.data.time_axis import joined_times
from descentlab.reading.limits import check_cells
from descentlab.reading.notes import listed
from descentlab.reading.table import Column, Table

# Every series brings its own lags and its own output, so more would make the network too large.
MAX_SERIES = 200
# With fewer values, there is no change to learn from.
_FEWEST_VALUES = 3
# A series has ended if it stops before the others by more than this many times, and by this share of all the times.
_TIMES_LATE = 3
_SHARE_LATE = 0.05
_TOTAL = re.compile(r"(grand |sub ?)?totals?( .*)?|sum|overall|all")
_NAMES_LISTED = 8

Names = str | Sequence[str] | None


class _Series(NamedTuple):
    codes: Indices  # For each row, its series, or -1 if that is unknown or was left out.
    labels: list[str]
    notes: list[str]


def spread_series(table: Table, *, target: Names = None, time: Names = None, by: Names = None) -> Table | None:
    """Turn a long table of several series, such as (Date, Store, Sales), into one with a column for each series.

    Another column stays one column if it is the same for all series at each time. If it differs, it becomes a column
    for each series. If it is constant within each series, it is left out. So is a series that ended early, has
    fewer than three values, or is a total. Raises DataError for two values of one series at one time, and for more
    than 200 series.

    Args:
        table: What `read_table` gave, or a data frame. It is not changed.
        target: The column, or columns, to forecast. Like the next two, it is guessed if it is None.
        time: The column, or columns, that give the time.
        by: The column, or columns, that say which series a row belongs to.

    Returns:
        A table in time order with columns such as "Date", "Sales, A" and "Sales, B", whose last notes say what was
        done. None if the table does not have this form.

    >>> table = dl.read_table("plant.csv")
    >>> table = dl.spread_series(table) or table
    """
    if not isinstance(table, Table):
        from descentlab.reading.frames import as_table

        table = as_table(table, "spread_series")
    named = LongLayout(as_names(target), as_names(time), as_names(by))
    check_names(table, named)
    layout = named if all(named) else find_layout(table, named.target, named.time, named.by)
    return spread(table, layout) if layout else None


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def check_names(table: Table, layout: LongLayout) -> None:
    own = [column.name for column in table.columns]
    for name, count in Counter([*layout.target, *layout.time, *layout.by]).items():
        if name not in own:
            raise DataError(f"There is no column “{name}”. The table has {in_words(own)}.")
        if count > 1:
            raise DataError(f"The column “{name}” was given two roles.")


def spread(table: Table, layout: LongLayout) -> SpreadTable:
    check_names(table, layout)
    if words := [name for name in layout.target if table[name].kind != "number"]:
        raise DataError(f"“{words[0]}” does not hold numbers, so it cannot be forecast.")
    times = joined_times([table[name] for name in layout.time])[1]
    measured = np.asarray(np.any([~table[name].missing for name in layout.target], axis=0))
    series = _usable_series(table, layout, codes_of(times), measured)
    grid = row_grid(times, series.codes, measured, partial(rows_named, table))
    columns, notes_on_columns = _wide_columns(table, layout, grid, series.labels)
    if twice := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise DataError(f"Spreading the series would make two columns called “{twice[0]}”. Rename one of them.")
    opening = (
        f"Spread {in_words(layout.target)} into {len(series.labels):,} series, one for each {in_words(layout.by)}."
    )
    notes = (*table.notes, opening, *series.notes, *_on_repeats(table, series.codes, grid), *notes_on_columns)
    return SpreadTable(tuple(columns), table.name, notes, layout=layout, labels=tuple(series.labels))


def in_words(names: Sequence[str], most: int = _NAMES_LISTED) -> str:
    return listed([f"“{name}”" for name in names], most)


def _usable_series(table: Table, layout: LongLayout, moments: Indices, measured: Mask) -> _Series:
    keys = [table[name] for name in layout.by]
    codes = joint_codes([codes_of(key.values) for key in keys])
    examples = row_for_each(codes)
    notes = []
    if unplaced := np.flatnonzero((codes < 0) | (moments < 0)).tolist():
        where = rows_named(table, unplaced)
        notes.append(f"Left out {counted(len(unplaced), 'row')} where the time or the series is missing: {where}.")
    counts = (codes >= 0) & (moments >= 0) & measured
    usable = np.ones(len(examples), bool)

    def leave_out(unusable: Mask, reason: str) -> None:
        rows = examples[usable & unusable].tolist()
        usable[unusable] = False
        if rows:
            notes.append(f"Left out the series {in_words([_label(keys, row) for row in rows])}, {reason}.")

    leave_out(_are_totals(keys, examples), "as a total of the others")
    leave_out(np.bincount(codes[counts], minlength=len(examples)) < _FEWEST_VALUES, "for having under three values")
    if not usable.any():
        raise DataError(f"No {in_words(layout.by)} has three values or more, so there is no series to forecast.")
    ends = np.zeros(len(examples), np.intp)
    np.maximum.at(ends, codes[counts], moments[counts])
    leave_out(_ended_early(ends, usable), "for ending well before the others")
    if (count := int(usable.sum())) > MAX_SERIES:
        raise DataError(
            f"The table has {count:,} series, one for each {in_words(layout.by)}, and the limit is {MAX_SERIES}. "
            "Split it into several files."
        )
    renumbered = np.where(usable, np.cumsum(usable) - 1, -1)
    kept = np.where((codes >= 0) & (moments >= 0), renumbered[codes], -1)
    return _Series(kept, [_label(keys, row) for row in examples[usable].tolist()], notes)


def _label(keys: Sequence[Column], row: int) -> str:
    parts = [number_label(key.name, key.values[row]) if key.kind == "number" else str(key.values[row]) for key in keys]
    return JOINT.join(parts)


def _are_totals(keys: Sequence[Column], examples: Indices) -> Mask:
    totals = np.zeros(len(examples), bool)
    for key in keys:
        if key.values.dtype == object:
            all_of_them = f"all {key.name.lower()}s"
            words = [word.lower() for word in key.values[examples]]
            totals |= np.array([word == all_of_them or bool(_TOTAL.fullmatch(word)) for word in words], bool)
    # A total is of two series or more. Beside fewer, the word is just a name.
    return totals if (~totals).sum() > 1 else np.zeros_like(totals)


def _ended_early(ends: Indices, usable: Mask) -> Mask:
    latest = np.sort(ends[usable])
    # Among several series, one with a mistyped date must not end all the others.
    end = int(latest[-2] if len(latest) > 2 else latest[-1])
    return end - ends > max(_TIMES_LATE, _SHARE_LATE * end)


def _on_repeats(table: Table, series: Indices, grid: Indices) -> list[str]:
    is_left_over = series >= 0
    is_left_over[grid[grid != NO_ROW]] = False
    if not (rows := np.flatnonzero(is_left_over).tolist()):
        return []
    return [f"Left out {counted(len(rows), 'row')} where the time of a series repeats: {rows_named(table, rows)}."]


def _wide_columns(table: Table, layout: LongLayout, grid: Indices, labels: list[str]) -> tuple[list[Column], list[str]]:
    shared = []
    own = []
    constant = []
    useless = []
    for column in table.columns:
        if column.name in (*layout.target, *layout.time, *layout.by):
            continue
        known = ~column.missing
        if is_same_along(grid.T, column.values, known) and not _marks_some_times(column, grid):
            constant.append(column.name)
        elif column.formula or not may_be_input(column):
            useless.append(column.name)
        elif is_same_along(grid, column.values, known) and _is_shared(grid, known):
            shared.append(replace(column, values=gathered(column.values, first_known(grid, known))))
        else:
            own.append(column)
    spread_out = [*(table[name] for name in layout.target), *own]
    check_cells(len(grid), len(layout.time) + len(shared) + len(labels) * len(spread_out))
    columns = [replace(table[name], values=table[name].values[grid.max(axis=1)]) for name in layout.time]
    for column in spread_out:
        for label, rows in zip(labels, grid.T, strict=True):
            name = series_name(column.name, label)
            columns.append(replace(column, name=name, values=gathered(column.values, rows), formula=""))
    remarks = {
        "Made a column for each series of {}.": [column.name for column in own],
        "Left out what is constant within each series: {}.": constant,
        "Left out what cannot be an input of a series: {}.": useless,
    }
    notes = [remark.format(in_words(names, len(names))) for remark, names in remarks.items() if names]
    return [*columns, *shared], notes


def _marks_some_times(column: Column, grid: Indices) -> bool:
    """A column that says "Holiday" on some days and is blank on the rest is not constant, although it has one word."""
    if column.kind != "category":
        return False
    is_there = grid != NO_ROW
    return bool((is_there & column.missing[grid]).sum() > is_there.sum() / 2)


def _is_shared(grid: Indices, known: Mask) -> bool:
    """Values that never meet at one time agree by default, but each belongs to its own series."""
    return grid.shape[1] == 1 or bool((((grid != NO_ROW) & known[grid]).sum(axis=1) > 1).any())
