"""Reads cells whose kind is known already, by the same rules as the cells of a file."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.reading.grid import Batch
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.options import ReadOptions
from descentlab.reading.structure.dittos import Dittos
from descentlab.reading.table import Column
from descentlab.reading.values.cells import CURRENCIES, is_mark, look_of, number_or_limit
from descentlab.reading.values.dates import DateColumn
from descentlab.reading.values.digits import times_as_learnt, with_times
from descentlab.reading.values.elapsed import MINUTES, minutes_of
from descentlab.reading.values.numbers import NumberColumn, Style, choose_styles, decimal_votes

# About as many cells as the reader samples of a file, to tell how they are written.
_SAMPLE = 400
_STOPWATCH = re.compile(r"\s*\d+:\d\d:\d\d([.,]\d+)?\s*")


@dataclass(frozen=True)
class Writing:
    """What is known about how cells are written: the user's corrections, and what the rest of their file shows."""

    options: ReadOptions = field(default_factory=ReadOptions)
    separator: str | None = None
    decimal: str | None = None


class Numbers(NamedTuple):
    values: Floats
    unreadable: Mask


def read_numbers(
    name: str,
    cells: list[str],
    unit: str,
    writing: Writing,
    notes: Notes,
    real: Container[float] = (),
    *,
    keeps_limits: bool | None = None,
) -> Numbers:
    """A cell may carry `unit`, but no other. The `real` numbers are no codes for a missing value in this column.

    `keeps_limits` says whether <0.2 is read as 0.2, and not as half of that. Without it, as
    for a time, a bound has no value.
    Raises AmbiguousData if 1,500 could be either of two numbers.
    """
    sample = cells[:: len(cells) // _SAMPLE + 1]
    if unit == MINUTES and sample and all(_STOPWATCH.fullmatch(cell) for cell in sample):
        minutes = minutes_of(read_times(name, cells, writing, notes))
        return Numbers(minutes, np.isnan(minutes))
    numbers = [number for number in map(number_or_limit, sample) if number]
    # Money is written with its sign or without, as the cell's format has it.
    unit = unit or next((number.unit for number in numbers if number.unit in CURRENCIES), "")
    decimal = None if decimal_votes(numbers) else writing.decimal
    settled = Notes(replace(writing.options, decimal=writing.options.decimal or decimal))
    styles, _ = choose_styles({name: sample}, writing.separator, settled)
    guessed = styles[name]
    notes.assumptions += settled.assumptions
    either_mark = writing.options.decimal is None or writing.separator is None
    missing = writing.options.missing_words(name)
    if keeps_limits is None:
        missing |= {"<", ">"}
    column = NumberColumn(Style(guessed.decimal, unit, guessed.plain), len(cells), missing, either_mark=either_mark)
    column.add(Batch(range(1, len(cells) + 1), [cells]), 0)
    column.settle_bounds(name, notes, keeps_limits)
    values = column.values()
    values[np.isin(values, [code for code in writing.options.missing_codes(name) if code not in real])] = np.nan
    unreadable = np.zeros(len(cells), bool)
    if column.unreadable:
        for row in np.flatnonzero(np.isnan(values)):
            unreadable[row] = cells[row].strip() in column.unreadable
    return Numbers(values, unreadable)


def read_times(name: str, cells: list[str], writing: Writing, notes: Notes) -> Column:
    """NaT where a cell is no date or time of day. Raises AmbiguousData if the day and the month could be either."""
    gatherer = DateColumn(writing.options.missing_words(name))
    gatherer.add(Batch(range(1, len(cells) + 1), [cells]), 0)
    own = Notes(writing.options)
    column = gatherer.column(name, own, None, forced=True, is_log=gatherer.tells_the_time())
    assert column is not None, "a column that is forced to be dates is never refused"
    notes.assumptions += [note for note in own.assumptions if note.undo_label != "Read as text"]
    return column


def without_dittos(name: str, cells: list[str], notes: Notes) -> list[str]:
    """The cells, with the value above in place of each ditto mark."""
    batch = Batch(range(len(cells)), [cells])
    (resolved,) = Dittos(notes).resolved(batch, may_hold_marks=True).columns
    if resolved is not cells and resolved != cells:
        notes.add(f"Read the ditto marks in {quoted(name)} as the value above.")
    return resolved


def means_missing(name: str, cell: str, writing: Writing) -> bool:
    cell = cell.strip()
    return not cell or is_mark(cell) or cell.lower() in writing.options.missing_words(name)


def read_time_part(name: str, cells: list[str], digits: str, writing: Writing, notes: Notes) -> Column:
    """A column that gives a series' time, or a part of it: dates, numbers, or the names of months."""
    looks = {look_of(cell) for cell in cells[:: len(cells) // _SAMPLE + 1]}
    if "date" in looks:
        return read_times(name, cells, writing, notes)
    if "number" not in looks:
        return Column(name, "category", np.array([cell.strip() for cell in cells], object))
    column = Column(name, "number", read_numbers(name, cells, "", writing, notes).values)
    return times_as_learnt(column, digits) or with_times([column], Notes(writing.options), are_times=True)[0]
