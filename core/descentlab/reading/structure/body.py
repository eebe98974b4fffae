"""Walks through the table's rows, and sets aside those that are not data."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np

from descentlab.common.wording import counted
from descentlab.reading.grid import Batch, Grid, Row
from descentlab.reading.notes import Notes, line_list, line_range, quoted
from descentlab.reading.options import AmbiguousData
from descentlab.reading.structure.dittos import Dittos
from descentlab.reading.structure.layout import Layout
from descentlab.reading.structure.profile import is_empty, summary_label
from descentlab.reading.structure.several_tables import FEWEST_ROWS, ask_which_table, holds_a_table
from descentlab.reading.text.lines import DELIMITERS
from descentlab.reading.values.cells import is_mark

_VALUE_START = r" *[-+$€£]?[.,]?\d"
_STARTS_AS_VALUE = re.compile(_VALUE_START).match
_OTHER_STARTS = re.compile(rf"\0(?!{_VALUE_START})").finditer
# Another table has at least two names, and an empty line at most this far above them, which leaves room for a title.
_FEWEST_NAMES = 2
_LINES_UP_TO_GAP = 3
# A second table up to this share of the first is taken for an appendix. Of a larger one, the user is asked.
_LARGEST_APPENDIX = 0.25
_MOST_SHORT_ROWS = 0.2  # As a share of the lines.
_LINES_THAT_SHOW_A_TABLE = FEWEST_ROWS + 4  # With room for a title, the names and units.


class Unaligned(Exception):
    """A row that is split at spaces or by position does not match the columns."""

    def __init__(self, question: AmbiguousData) -> None:
        self.question = question


class Body:
    """One pass over the rows. Afterwards, `last` is the last line read and `report` says what was odd."""

    def __init__(self, grid: Grid, layout: Layout, width: int, notes: Notes) -> None:
        self._grid = grid
        self._layout = layout
        self._profile = layout.profile
        self._width = width
        # The first column of values, by which most rows are known to be data at a glance.
        self._probe = min(layout.profile.looks, default=0)
        self._notes = notes
        self._options = notes.options
        self._delimiter = DELIMITERS.get(grid.separator or "", " ")
        self._names = [cell.strip() for cell in layout.header.names.cells] if layout.header else []
        units = layout.header.units if layout.header else None
        self._units = [cell.strip() for cell in units.cells] if units else None
        self._has_looked_for_tables = False
        self._empty: set[int] = set()
        self.remarks: list[int] = []
        self._totals: list[int] = []
        self._uneven: list[int] = []
        self._rejoined: list[int] = []
        self._run_on: list[int] = []
        self._dittos = Dittos(notes)
        self.last = layout.last

    def batches(self) -> Iterator[Batch]:
        for first, last in self._grid.stretches(self._layout.first, self.last):
            if first > self.last:
                break
            batch = self._grid.split_evenly(first, last, self._width) or self._evened(first, last)
            batch = self._screened(batch)
            if batch.lines:
                yield self._dittos.resolved(batch, may_hold_marks=self._grid.may_hold_quotes(first, last))

    def _evened(self, first: int, last: int) -> Batch:
        """The rows of a stretch in which some are too long or too short, each mended or left out."""
        rows = []
        for row in self._grid.split(first, last):
            if row.line > self.last:
                break
            if len(row.cells) == self._width or (self._is_data(row.line, row.cells) and self._mend(row)):
                rows.append(row)
                if row.end > row.line and self._may_hide_rows(row):
                    self._run_on.append(row.line)
        columns = [list(column) for column in zip(*(row.cells for row in rows), strict=True)]
        return Batch([row.line for row in rows], columns)

    def _may_hide_rows(self, row: Row) -> bool:
        """Whether a quoted cell of several lines has separators enough to be rows between two stray quotes."""
        return any("\n" in cell and cell.count(self._delimiter) >= self._profile.width - 1 for cell in row.cells)

    def _screened(self, batch: Batch) -> Batch:
        """Look closely only at the rows whose first value does not start as a value does."""
        if not batch.lines:
            return batch
        are_numbers = self._profile.looks.get(self._probe) == "number"
        if are_numbers and batch.lines[-1] <= self.last and not np.isnan(batch.numbers(self._probe)).any():
            return batch
        probe = "\0" + "\0".join(batch.columns[self._probe])
        keep = [True] * len(batch.lines)
        at = 0
        position = 0
        for found in _OTHER_STARTS(probe):
            at += probe.count("\0", position, found.start())
            position = found.start()
            line = batch.lines[at]
            keep[at] = line <= self.last and self._is_data(line, [column[at] for column in batch.columns])
        if batch.lines[-1] > self.last:
            keep = [kept and line <= self.last for kept, line in zip(keep, batch.lines, strict=True)]
        if all(keep):
            return batch
        return Batch(list(compress(batch.lines, keep)), [list(compress(c, keep)) for c in batch.columns])

    def _is_data(self, line: int, cells: list[str]) -> bool:
        profile = self._profile
        whole = len(cells) == self._width
        # The common case, a row with a gap in it, is settled without looking at every cell.
        is_gap = whole and (not cells[self._probe] or is_mark(cells[self._probe]))
        if is_gap and any(map(_STARTS_AS_VALUE, cells)):
            return True
        if is_empty(cells):
            if self._layout.blank_lines_are_rows:
                return True
            if not self._grid.names:  # Where records were gathered from several lines, the rest are empty.
                self._empty.add(line)
            return False
        if line in (self._layout.first, self._options.last_line):
            return True
        if profile.starts_with_values and cells[0].strip() and summary_label(cells):
            self._totals.append(line)
            return False
        repeats_names = [cell.strip() for cell in cells] in (self._names, self._units)
        if not repeats_names and not profile.is_comment(cells):
            if profile.may_be_data(cells):
                return True
            if self._ends_table(line, cells):
                return False
            self._ask_if_a_table_follows(line)
            fit = profile.fit(cells)
            # A row such as "Ann, absent" is a record, and so is one with a value among its words.
            if whole and (fit.values or not profile.starts_with_values or self._width == 1):
                return True
        self.remarks.append(line)
        return False

    def _ask_if_a_table_follows(self, line: int) -> None:
        if self._has_looked_for_tables or self._options.last_line or not self._profile.looks:
            return
        if holds_a_table(self._grid.rows(line, min(line + _LINES_THAT_SHOW_A_TABLE, self.last))):
            self._has_looked_for_tables = True
            header = self._layout.header
            ask_which_table(self._grid, header.names.line if header else self._layout.first, self.last, self._notes)

    def _ends_table(self, line: int, cells: list[str]) -> bool:
        """Whether a row of new names after an empty line starts another table."""
        names = {cell.strip() for cell in cells} - {""}
        fewest = _FEWEST_NAMES
        if self._grid.separator in ("spaces", "position"):
            # Between spaces, any short remark has several words.
            fewest = max(fewest, self._profile.width)
        if self._options.last_line or len(names) < fewest or self._profile.fit(cells).values:
            return False
        below = self._grid.rows(line, min(line + _LINES_UP_TO_GAP, self.last))
        if any([cell.strip() for cell in row.cells] == self._names for row in below):
            return False  # This is only the title of a further part.
        just_above = range(max(line - _LINES_UP_TO_GAP, self._layout.first), line)
        if not any(map(self._is_empty_line, just_above)):
            return False
        if self.last - line > _LARGEST_APPENDIX * (line - self._layout.first):
            raise self._notes.question(
                f"Another table seems to start on line {line}: {quoted(self._grid.text(line))}. "
                "Choose which to read, by its first and last line.",
                {
                    "The first table": {"last_line": self._line_above(line)},
                    "The next table": {"header_line": line, "first_line": None},
                    "Both as one": {"last_line": self.last},
                },
            )
        self._ask_if_a_table_follows(line)
        text = f"Skipped {line_range(line, self.last)}, where another table starts."
        self._notes.add(text, "Read that table", header_line=line, first_line=None)
        self.last = self._line_above(line)
        return True

    def _is_empty_line(self, line: int) -> bool:
        return is_empty(self._grid.split(line, line)[0].cells)

    def _line_above(self, line: int) -> int:
        """The last line before the empty one that sets `line` apart."""
        return next(filter(self._is_empty_line, range(line - 1, 0, -1))) - 1

    def _mend(self, row: Row) -> bool:
        """Bring a row of data to the table's width, or say that it is to be left out."""
        cells = row.cells
        choice = self._options.uneven_rows
        too_long = any(cell.strip() for cell in cells[self._width :])
        too_short = len(cells) < self._profile.width
        is_spaced = self._grid.separator == "spaces"
        if too_long and choice is None and (rejoined := self._profile.rejoined(cells, self._delimiter)):
            self._rejoined.append(row.line)
            cells[:] = rejoined
        elif cells and (too_long or too_short or is_spaced):
            if choice is None and is_spaced:
                raise Unaligned(self._about_length(row))
            if choice is None and too_long:
                raise self._about_length(row)
            self._uneven.append(row.line)
            if choice == "skip":
                return False
        cells[:] = (cells + [""] * self._width)[: self._width]
        return True

    def _about_length(self, row: Row) -> AmbiguousData:
        return self._notes.question(
            f"Line {row.line} has {counted(len(row.cells), 'value')} for {counted(self._width, 'column')}, "
            f"so it is unclear where each belongs: {quoted(self._grid.text(row.line))}. "
            "Correct the line, or choose what to do with rows of the wrong length.",
            {"Leave such rows out": {"uneven_rows": "skip"}, "Fill from the left": {"uneven_rows": "fill"}},
        )

    def _ask_if_ragged(self) -> None:
        """Names show that a short row lacks its last values. Without them, many short rows may be no table at all."""
        are_many = len(self._uneven) >= max(FEWEST_ROWS, _MOST_SHORT_ROWS * self._layout.n_lines)
        if are_many and self._layout.header is None and self._options.uneven_rows is None:
            raise self._about_length(next(self._grid.rows(self._uneven[0], self.last)))

    def report(self) -> None:
        self._ask_if_ragged()
        notes = self._notes
        if remarks := sorted(line for line in self.remarks if line <= self.last):
            first = quoted(self._grid.text(remarks[0]))
            notes.add(f"Skipped {line_list(remarks)} within the table, with words and no data: {first}.")
        if self._totals:
            notes.add(f"Skipped the totals on {line_list(sorted(self._totals))}.")
        if empty := sorted(line for line in self._empty if line <= self.last):
            notes.add(f"Skipped {counted(len(empty), 'empty row')} within the table, on {line_list(empty)}.")
        self._dittos.report()
        if self._run_on:
            notes.add(f"Read several lines between quotes as one cell, starting on {line_list(self._run_on)}.")
        if self._rejoined:
            text = f"Read words with a separator among them as one cell, on {line_list(self._rejoined)}."
            notes.add(text, "Leave out", uneven_rows="skip")
        if self._uneven:
            which = f"{counted(len(self._uneven), 'row')} of the wrong length, on {line_list(self._uneven)}"
            if self._options.uneven_rows == "skip":
                notes.add(f"Left out {which}.", "Keep them", uneven_rows="fill")
            else:
                notes.add(f"Filled the columns from the left in {which}.", "Leave out", uneven_rows="skip")
