"""Reads a file of rows to predict. Nothing is guessed about its cells: each stays as it came.

The ordinary reader must work out what a file holds, and a short file gives it little to go on. Here the caller
knows which columns it wants. So the line of names is the one that has them, and every full row below it is data.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.errors import DataError
from descentlab.reading.encodings import ASSUMED, ENCODINGS, title_of
from descentlab.reading.grid import Grid, Row
from descentlab.reading.limits import check_cells
from descentlab.reading.notes import Notes, line_range, listed, quoted
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import Progress, column_names, open_filled_sheet, read_text, rows_within
from descentlab.reading.source import Content, Typed, UnknownEncoding, Wrapping, open_source
from descentlab.reading.structure.body import Body
from descentlab.reading.structure.dittos import DITTO, Dittos
from descentlab.reading.structure.header import Header
from descentlab.reading.structure.layout import Layout, find_layout
from descentlab.reading.structure.profile import is_empty, summary_label
from descentlab.reading.structure.transposing import as_asked
from descentlab.reading.table import Column, Table
from descentlab.reading.text.lines import DELIMITERS, Lines, TextGrid
from descentlab.reading.values.cells import is_comment, is_rule, look_of, written_number
from descentlab.reading.values.known_kinds import Writing
from descentlab.reading.values.numbers import decimal_votes
from descentlab.reading.workbook.sheets import SheetGrid

# The line of names is looked for this far down, which leaves room for a long preamble.
_LINES_SEARCHED = 300

# Whether these names of columns include all that are wanted.
Wanted = Callable[[Sequence[str]], bool]


@dataclass(frozen=True, eq=False)
class Cells:
    """Every column of `table` is text, but the cells of a workbook, and typed columns, keep their types."""

    table: Table
    headings: tuple[str, ...]  # As in the file, where they may be blank or repeated.
    writing: Writing
    has_names: bool = True
    sample: bytes = b""  # If the file is not Unicode, some words that show whether its encoding is right.


def read_cells(
    path: Path,
    wanted: Wanted,
    options: ReadOptions,
    progress: Callable[[float], None] | None = None,
    in_order: Sequence[str] = (),
) -> Cells:
    """`in_order` names the columns that a matrix stands for, if it has as many."""
    done = Progress(progress)
    notes = Notes(options)
    content, wrapping = _opened(path, wanted, notes, done, len(in_order))
    if isinstance(content, Lines):
        cells = read_text(content, Notes(_text_options(content, wanted, options)), done, _collect)
    elif isinstance(content, Typed):
        columns = rows_within(content, options).columns
        is_matrix = content.sheet is not None and not wanted([column.name for column in columns])
        table = Table(tuple(_named_in_order(columns, in_order, notes) if is_matrix else columns))
        headings = tuple(column.name for column in table.columns)
        cells = Cells(table, headings, Writing(options), has_names=not table.nameless_width)
    else:
        sheet, sheet_notes = _sheet_with_names(content, wanted, options, done)
        grid = as_asked(sheet, sheet_notes)
        cells = _collect(grid, find_layout(grid, sheet_notes), sheet_notes, done)
    done.reach(1)
    sentences = (*(note.text for note in notes.assumptions), *cells.table.notes)
    is_unicode = (wrapping.encoding or "utf").startswith("utf")
    table = replace(cells.table, name=path.name, notes=sentences)
    return replace(cells, table=table, sample=b"" if is_unicode else wrapping.sample)


def _opened(path: Path, wanted: Wanted, notes: Notes, done: Progress, width: int) -> tuple[Content, Wrapping]:
    """Where a file is not Unicode, the names that are wanted may show its encoding."""

    def with_encoding(doubt: bytes) -> tuple[Content, Wrapping] | None:
        if notes.options.encoding or not (encoding := _encoding_with_names(doubt, wanted, notes.options, done)):
            return None
        settled = Notes(replace(notes.options, encoding=encoding))
        opened = open_source(path, settled, done.reach, width)
        notes.assumptions[:] = settled.assumptions
        notes.add(f"Read the file as {title_of(encoding)}, in which it has the model's columns.")
        return opened

    try:
        content, wrapping = open_source(path, notes, done.reach, width)
    except UnknownEncoding as question:
        if opened := with_encoding(question.opening):
            return opened
        raise
    return with_encoding(wrapping.doubt) or (content, wrapping)


def _encoding_with_names(opening: bytes, wanted: Wanted, options: ReadOptions, done: Progress) -> str | None:
    """None if the names are there in the assumed encoding too, or in none."""
    for encoding in (ASSUMED, *ENCODINGS) if opening else ():
        lines = Lines(opening.decode(encoding, "replace"), done.tick)
        if lines.count and _text_options(lines, wanted, options) is not options:
            return None if encoding == ASSUMED else encoding
    return None


def _named_in_order(columns: list[Column], names: Sequence[str], notes: Notes) -> list[Column]:
    """A matrix has no names of its own for its columns. They are called "Xtest 1", "Xtest 2" and so on."""
    widths = Counter(stem for stem, _, place in (c.name.rpartition(" ") for c in columns) if place.isdecimal())
    stems = [stem for stem, width in widths.items() if width == len(names)]
    if len(stems) != 1:
        return columns
    renamed = {f"{stems[0]} {place}": name for place, name in enumerate(names, 1)}
    notes.add(f"The matrix has no names, so its columns were taken in order for {listed(list(map(quoted, names)))}.")
    return [replace(column, name=renamed.get(column.name, column.name)) for column in columns]


def _line_of_names(grid: Grid, wanted: Wanted, options: ReadOptions) -> Row | None:
    if options.header_line == 0 or options.transpose:
        return None
    last = options.header_line or min(options.first_line or _LINES_SEARCHED, _LINES_SEARCHED)
    found = [row for row in grid.rows(options.header_line or 1, last) if wanted(row.cells)]
    # Above the table, a key with its value may repeat a column's name.
    return min(found, key=lambda row: sum(look_of(cell) == "number" for cell in row.cells), default=None)


def _text_options(lines: Lines, wanted: Wanted, options: ReadOptions) -> ReadOptions:
    """The options with the separator and the line that show the wanted names, if any do."""
    for separator in [options.separator] if options.separator else [*DELIMITERS, "none"]:
        names = _line_of_names(TextGrid(lines, separator), wanted, options)
        if names and (len(names.cells) > 1 or separator not in DELIMITERS):
            return replace(options, separator=separator, header_line=names.line)
    return options


def _sheet_with_names(workbook: bytes, wanted: Wanted, options: ReadOptions, done: Progress) -> tuple[Grid, Notes]:
    """The sheet that would usually be read, unless only another has the wanted names."""
    notes = Notes(options)
    usual, sheets = open_filled_sheet(workbook, notes, done)
    if names := _line_of_names(usual, wanted, options):
        notes.options = replace(options, header_line=names.line)
        return usual, notes
    if options.sheet:
        return usual, notes
    for name in sheets:
        if name == usual.name:
            continue
        other_notes = Notes(replace(options, sheet=name))
        try:
            sheet, _ = open_filled_sheet(workbook, other_notes, done)
        except DataError:
            continue
        if names := _line_of_names(sheet, wanted, options):
            other_notes.options = replace(other_notes.options, header_line=names.line)
            other_notes.add(f"Read the sheet {quoted(name)}, which has the model's columns.")
            return sheet, other_notes
    return usual, notes


class _FullRows(Body):
    """Takes every row that has the table's width, whatever its cells look like."""

    def __init__(self, grid: Grid, layout: Layout, width: int, notes: Notes) -> None:
        super().__init__(grid, layout, width, notes)
        self._dittos = Dittos(Notes(ReadOptions(missing=DITTO)))  # So that these marks too stay as they came.

    def _is_data(self, line: int, cells: list[str]) -> bool:
        if self._width == 1 and not cells:
            return True
        if len(cells) != self._width or is_rule(cells) or [cell.strip() for cell in cells] == self._names:
            return super()._is_data(line, cells)
        is_remark = summary_label(cells[:1]) or (is_comment(cells[0]) and not self._profile.fit(cells).values)
        if is_remark and self._profile.starts_with_values:
            return super()._is_data(line, cells)
        return True


def _collect(grid: Grid, guessed: Layout, notes: Notes, done: Progress) -> Cells:
    titles, names = column_names(guessed)
    # What was assumed about the table's edges no longer holds.
    notes.assumptions[:] = [note for note in notes.assumptions if note.undo_label != "It is data"]
    layout = _widened(grid, guessed, len(names), notes)
    check_cells(layout.n_lines, len(names))
    body = _FullRows(grid, layout, len(names), notes)
    # A row takes a line at least, so there is room for all. To join batches would need twice the memory.
    kind = object if isinstance(grid, SheetGrid) else np.dtypes.StringDType()
    stores: list[NDArray[Any]] = [np.empty(layout.n_lines, kind) for _ in names]
    count = 0
    for batch in body.batches():
        columns = _sheet_columns(grid, batch.lines, len(names)) if isinstance(grid, SheetGrid) else batch.columns
        for store, cells in zip(stores, columns, strict=True):
            store[count : count + len(cells)] = cells
        count += len(batch.lines)
        done.rows((batch.lines[-1] - layout.first) / layout.n_lines)
    if not count:
        raise DataError("There is no table here: no line holds data.")
    body.report()
    header = layout.header
    found = [
        Column(name, "text", store[:count], header.unit(index) if header else "")
        for index, (name, store) in enumerate(zip(names, stores, strict=True))
    ]
    headings = [*titles, *[""] * len(names)] if header else names
    kept = [index for index, column in enumerate(found) if headings[index] or not column.missing.all()]
    table = Table(tuple(found[index] for index in kept), notes=tuple(note.text for note in notes.assumptions))
    writing = Writing(notes.options, grid.separator, _usual_decimal(grid, layout))
    return Cells(table, tuple(headings[index] for index in kept), writing, has_names=header is not None)


def _sheet_columns(sheet: SheetGrid, lines: Sequence[int], width: int) -> list[list[Any]]:
    rows = [(*sheet.values(line), *[""] * width)[:width] for line in lines]
    return [list(column) for column in zip(*rows, strict=True)]


def _widened(grid: Grid, layout: Layout, width: int, notes: Notes) -> Layout:
    """The layout, with the full rows that the guess took for a part of the header or for a footer."""

    def is_full(row: Row) -> bool:
        return len(row.cells) == width or (width == 1 and not row.cells)

    options = notes.options
    header = layout.header
    first = layout.first
    if header and not (options.first_line or header.is_listed):
        if header.units and not _are_surely_units(header.units):
            header = Header(header.names, None, header.groups)
        above = grid.rows(header.last_row.end + 1, first - 1)
        first = next((row.line for row in above if is_full(row)), first)
    below = [] if options.last_line else list(grid.rows(layout.last + 1, grid.n_lines))
    last = max((row.end for row in below if is_full(row) and not is_empty(row.cells)), default=layout.last)
    if header and header.units:
        notes.add(f"Took line {header.units.line} for units: {quoted(grid.text(header.units.line))}.")
    if footer := [row for row in below if row.line > last and not is_empty(row.cells)]:
        where = line_range(footer[0].line, footer[-1].end)
        notes.add(f"Skipped {where} below the table, starting {quoted(grid.text(footer[0].line))}.")
    return replace(layout, header=header, first=first, last=last)


def _are_surely_units(row: Row) -> bool:
    """A first row such as "A, 1" or "-, B" could be units, but is far likelier to be data."""
    looks = {look_of(cell) for cell in row.cells}
    return "words" in looks and not looks & {"number", "amount", "date"}


def _usual_decimal(grid: Grid, layout: Layout) -> str | None:
    """The decimal mark that the file's numbers show, in whichever column."""
    cells = {cell for row in grid.sample(layout.first, layout.last) for cell in row.cells}
    votes: Counter[str] = decimal_votes([number for number in map(written_number, cells) if number])
    return votes.most_common(1)[0][0] if votes else None
