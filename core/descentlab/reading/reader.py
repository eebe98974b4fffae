"""From a file to a table: the steps in their order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.grid import Grid, Row
from descentlab.reading.notes import Notes, listed, quoted
from descentlab.reading.options import AmbiguousData, Reading, ReadOptions
from descentlab.reading.source import Typed, open_source
from descentlab.reading.structure.body import Unaligned
from descentlab.reading.structure.header import Header, distinct_names
from descentlab.reading.structure.headings import heading_columns
from descentlab.reading.structure.layout import Layout, find_layout, search_range
from descentlab.reading.structure.profile import Profile
from descentlab.reading.structure.transposing import as_asked, offer_transposing
from descentlab.reading.structure.wrapping import ask_if_wrapped
from descentlab.reading.table import Kind, Table
from descentlab.reading.text.aligned import data_lines, find_spans, join_words, joins_numbers, names_over
from descentlab.reading.text.lines import Lines, TextGrid
from descentlab.reading.text.packed import unpacked
from descentlab.reading.text.separators import guess_separator
from descentlab.reading.typed import table_of
from descentlab.reading.values.columns import gather
from descentlab.reading.workbook.sheets import SheetGrid, open_sheet

SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".prn", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arff", ".mat", ".npy", ".npz", ".gz", ".zip"),
)
_GUESS_ALL = ReadOptions()
# The progress that is shown before the first row is read, and the share that the rows then take.
_SHARE_BEFORE_ROWS = 0.05
_SHARE_OF_ROWS = 0.9
# Gaps hardly come in every second row for so long.
_ALTERNATING_LINES = 40
T = TypeVar("T")


class Progress:
    """Passes on a share that never falls, though some files are gone through twice."""

    def __init__(self, report: Callable[[float], None] | None) -> None:
        self._report = report
        self._share = 0.0

    def reach(self, share: float) -> None:
        self._share = max(self._share, share)
        if self._report:
            self._report(self._share)

    def tick(self) -> None:
        """Report the same share again, which gives the caller a chance to cancel."""
        self.reach(0)

    def rows(self, share: float) -> None:
        self.reach(_SHARE_BEFORE_ROWS + _SHARE_OF_ROWS * share)


def read_table(
    path: str | Path,
    *,
    member: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    first_line: int | None = None,
    last_line: int | None = None,
    date_order: str | None = None,
    uneven_rows: str | None = None,
    missing: str | Mapping[str, object] | None = None,
    transpose: bool = False,
    keep_codes: Sequence[str] = (),
    drop_codes: Sequence[str] = (),
    kinds: Mapping[str, Kind] | None = None,
) -> Table:
    """Read the table in a text file, a workbook, or an ARFF, MATLAB or NumPy file.

    The reader works out how the file is written, and `table.notes` says what it skipped or assumed. Each keyword
    corrects one of its guesses. Lines count from 1, as in an editor or a spreadsheet.

    Args:
        path: A delimited or space-aligned text file; an xlsx, xlsb, xls or ods workbook; an ARFF, .mat, .npy or
            .npz file; or any of these in gzip or zip.
        member: The file in a zip archive that holds the table.
        sheet: The name of the sheet that holds the table, or the variables of a .mat or .npz file, such as "X, y".
        encoding: That of a text file which is not Unicode, such as "cp1251", "gbk" or "shift_jis".
        separator: "comma", "semicolon", "tab", "bar", "spaces", "position" (fixed width) or "none" (one column).
        decimal: The decimal mark, "point" or "comma".
        header_line: The line that names the columns, or 0 if none does.
        first_line: The first line of data.
        last_line: The last line of data.
        date_order: The order of the parts in a date such as 01/02/03: "dmy", "mdy" or "ymd".
        uneven_rows: What to do with a row of the wrong length: "fill" the columns from the left, or "skip" it.
        missing: More codes or words for a missing value in any column, with semicolons between them. For one
            column alone, write "Glucose=0" or {"Glucose": 0}.
        transpose: Whether each column of the file is one sample. Numbers of lines then count the file's columns.
        keep_codes: The columns in which a suspected code for a missing value, such as -999, is a real number.
        drop_codes: The columns in which a doubtful code, which would be kept, does mean missing.
        kinds: The kind of some columns, by name: "number", "category", "time" or "text".

    Raises:
        DataError: The file cannot be read, or can be read in several ways. The message names the cause.
        OptionError: A keyword has a value that is not allowed.

    >>> table = dl.read_table("plant.csv", missing="-7 void", kinds={"Catalyst": "category"})
    >>> table["Catalyst"].kind
    'category'
    """
    if isinstance(missing, Mapping):
        missing = "; ".join(
            f"{name}={mark}" for name, marks in missing.items() for mark in np.ravel(np.array(marks, object))
        )
    options = ReadOptions(
        member=member,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header_line=header_line,
        first_line=first_line,
        last_line=last_line,
        date_order=date_order,
        uneven_rows=uneven_rows,
        missing=missing,
        transpose=transpose,
        keep_codes=(keep_codes,) if isinstance(keep_codes, str) else tuple(keep_codes),
        drop_codes=(drop_codes,) if isinstance(drop_codes, str) else tuple(drop_codes),
        kinds=tuple(dict(kinds or {}).items()),
    )
    try:
        return read(path, options).table
    except AmbiguousData as question:
        for label, keywords in question.answers().items():
            question.add_note(f"{label}: {', '.join(f'{name}={value!r}' for name, value in keywords.items())}")
        raise


def read(
    source: str | Path | bytes,
    options: ReadOptions = _GUESS_ALL,
    *,
    name: str = "",
    progress: Callable[[float], None] | None = None,
) -> Reading:
    """Read a file, or pasted bytes. `progress` is often given the share done, and may raise Cancelled."""
    done = Progress(progress)
    notes = Notes(options)
    content, wrapping = open_source(source, notes, done.reach)
    if isinstance(content, Lines):
        reading = read_text(content, notes, done, _read_grid)
    elif isinstance(content, Typed):
        reading = _read_typed(rows_within(content, options), notes, done)
    else:
        sheet, sheets = open_filled_sheet(content, notes, done)
        grid = as_asked(sheet, notes)
        reading = _read_grid(grid, find_layout(grid, notes), notes, done)
        reading = replace(reading, sheets=sheets, used=replace(reading.used, sheet=sheet.name))
    done.reach(1)
    if not name and not isinstance(source, bytes):
        name = Path(source).name
    used = replace(reading.used, member=wrapping.member, encoding=wrapping.encoding)
    table = replace(reading.table, name=name)
    return replace(reading, table=table, used=used, members=wrapping.members, sample=wrapping.sample)


def rows_within(typed: Typed, options: ReadOptions) -> Typed:
    """Those from the first line to the last that were asked for."""
    first = np.searchsorted(typed.lines, options.first_line or 1)
    end = None if options.last_line is None else np.searchsorted(typed.lines, options.last_line, "right")
    columns = [replace(column, values=column.values[first:end]) for column in typed.columns]
    return replace(typed, columns=columns, lines=typed.lines[first:end])


def _read_typed(typed: Typed, notes: Notes, done: Progress) -> Reading:
    table = table_of(typed.columns, notes, typed.lines, done.tick)
    table = replace(table, has_only_rows=typed.sheet is not None)
    used = replace(notes.options, sheet=typed.sheet, separator=None, header_line=None)
    used = replace(used, first_line=int(typed.lines[0]), last_line=int(typed.lines[-1]))
    return Reading(table, typed.sheets, used, tuple(notes.assumptions))


def open_filled_sheet(workbook: bytes, notes: Notes, done: Progress) -> tuple[SheetGrid, tuple[str, ...]]:
    sheet, sheets = open_sheet(workbook, notes, done.tick)
    if not sheet.n_lines:
        raise DataError(f"The sheet {quoted(sheet.name)} is empty.")
    return sheet, sheets


def read_text(lines: Lines, notes: Notes, done: Progress, collect: Callable[[Grid, Layout, Notes, Progress], T]) -> T:
    """Find how a text is split into cells, and `collect` its table."""
    options = notes.options
    searched = (1, lines.count) if options.transpose else search_range(lines.count, notes)
    grid = None if options.separator else unpacked(lines, *searched, notes)
    separator = grid.separator if grid else options.separator or guess_separator(lines, *searched, notes)
    grid = grid or TextGrid(lines, "spaces" if separator == "position" else separator)
    if (turned := as_asked(grid, notes)) is not grid:
        return collect(turned, find_layout(turned, notes), notes, done)
    layout = find_layout(grid, notes)
    if separator == "position":
        aligned = _by_position(grid, layout)
        if aligned is None:
            raise DataError("The columns do not line up, so they cannot be split by position.")
        return collect(*aligned, notes, done)
    so_far = len(notes.assumptions)
    try:
        return collect(grid, layout, notes, done)
    except Unaligned as unaligned:
        aligned = _by_position(grid, layout)
        if aligned is None:
            raise unaligned.question from None
    del notes.assumptions[so_far:]
    text = "Told the columns apart by their position on the line, because rows differ in their count of values."
    notes.add(text, "Split at spaces", separator="spaces", uneven_rows="fill")
    return collect(*aligned, notes, done)


def _by_position(spaced: TextGrid, layout: Layout) -> tuple[Grid, Layout] | None:
    """The same table cut at fixed positions, if its columns line up."""
    lines = spaced.lines
    first = layout.first
    last = layout.last
    if _alternate(spaced.split(first, min(last, first + _ALTERNATING_LINES))):
        return None
    spans = find_spans(data_lines(lines, first, last))
    if not spans:
        return None
    spans = join_words(spans, [spaced.text(row.line).expandtabs() for row in spaced.sample(first, last)])
    # The first span starts at the margin, where a comment has its mark.
    grid = TextGrid(lines, "position", [slice(0, spans[0].stop), *spans[1:]])
    profile = Profile.of(grid.sample(first, last))
    if len(profile.looks) < len(layout.profile.looks):
        return None
    for stretch in grid.stretches(first, last):
        if any(" " in cell and joins_numbers(cell) for row in grid.split(*stretch) for cell in row.cells):
            return None

    def recut(row: Row) -> Row:
        return row._replace(cells=names_over(spaced.text(row.line).expandtabs(), spans))

    header = layout.header
    if header and len(header.names.cells) != len(spans):
        units = recut(header.units) if header.units else None
        header = Header(recut(header.names), units)
    return grid, replace(layout, profile=profile, header=header)


def _alternate(rows: list[Row]) -> bool:
    """Whether long and short lines take turns, as they do where each record takes two."""
    widths = [len(row.cells) for row in rows]
    return len(widths) > _ALTERNATING_LINES and widths[2:] == widths[:-2] and 0 != widths[0] != widths[1] != 0


def column_names(layout: Layout) -> tuple[list[str], list[str]]:
    """The titles that the file gives its columns, and a distinct name for every column."""
    titles = layout.header.titles() if layout.header else []
    while titles and not titles[-1]:
        titles.pop()
    return titles, distinct_names(titles, max(layout.profile.width, len(titles)))


def _read_grid(grid: Grid, layout: Layout, notes: Notes, done: Progress) -> Reading:
    header = layout.header
    titles, names = column_names(layout)
    gathered = gather(grid, layout, names, notes, done.rows)

    columns = []
    empty = []
    unnamed = 0
    for index, column in enumerate(gathered.columns):
        if not column.missing.all():
            unit_in_header = header.unit(index) if header else ""
            columns.append(replace(column, unit=column.unit or unit_in_header))
            if index >= len(titles):
                unnamed += 1
        elif index < len(titles) and titles[index]:
            empty.append(column.name)
    if not columns:
        raise DataError("There is no table here: every value is missing.")
    if empty:
        notes.add(
            f"Left out {counted(len(empty), 'column')} with no values: {listed([quoted(name) for name in empty])}."
        )
    if header is None and notes.options.header_line is None:
        ask_if_wrapped(columns, notes)
    columns[1:1] = heading_columns(grid, gathered.remarks, gathered.lines, names, notes)
    offer_transposing(columns, notes, has_names=header is not None)
    if header and unnamed:
        notes.add(f"Line {header.names.line} has no name for the last {counted(unnamed, 'column')}.")
    used = replace(
        notes.options,
        separator=grid.separator,
        decimal=gathered.decimal,
        header_line=header.names.line if header else 0,
        first_line=layout.first,
        last_line=gathered.last_line,
        date_order=gathered.date_order or notes.options.date_order,
    )
    sentences = tuple(assumption.text for assumption in notes.assumptions)
    table = Table(tuple(columns), notes=sentences, empty=tuple(empty), lines=gathered.lines)
    return Reading(table, (), used, tuple(notes.assumptions))
