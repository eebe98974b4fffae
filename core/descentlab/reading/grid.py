"""Rows of text cells, whether they come from a text file or a sheet."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.reading.notes import Notes

# A sample is taken in runs of adjoining lines, since each jump to another part of a file has its cost.
_SAMPLE_RUNS = 12
_LINES_IN_A_RUN = 30
# A run of very wide rows is cut short once it has this many cells for each line asked for, but keeps a few rows.
_CELLS_PER_LINE = 400
_FEWEST_ROWS_IN_A_RUN = 5


class Row(NamedTuple):
    """The cells on lines `line` to `end`, which differ where a quoted cell holds a line break."""

    line: int
    end: int
    cells: list[str]


class Batch:
    """Rows of equal length, held by column."""

    def __init__(self, lines: Sequence[int], columns: list[list[str]]) -> None:
        self.lines = lines
        self.columns = columns
        self._numbers: dict[int, NDArray[np.float64]] = {}

    def numbers(self, index: int) -> NDArray[np.float64]:
        """One column as `plain_numbers`, parsed once for all who ask."""
        if index not in self._numbers:
            self._numbers[index] = plain_numbers(self.columns[index])
        return self._numbers[index]


def plain_numbers(cells: list[str]) -> NDArray[np.float64]:
    """The cells that are numbers as a program writes them, and NaN for the rest."""
    if sys.version_info >= (3, 15):  # fastnumbers is five times as fast, but has no wheels there.
        return np.fromiter(map(_plain_number, cells), float, len(cells))
    from fastnumbers import try_array

    numbers = np.empty(len(cells))
    try_array(cells, numbers, on_fail=np.nan)
    return numbers


def _plain_number(cell: str) -> float:
    try:
        return np.nan if "_" in cell else float(cell)  # To Python, the label 1_2 is twelve.
    except ValueError:
        return np.nan


class Grid:
    """Numbered lines that are visited a few milliseconds' worth at a time."""

    n_lines: int
    separator: str | None = None
    names: Sequence[str] = ()  # Those of the columns, where they are known and stand on no line of their own.

    def stretches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Ranges of lines that together cover `first` to `last`."""
        raise NotImplementedError

    def split(self, first: int, last: int) -> list[Row]:
        """The rows of one stretch."""
        raise NotImplementedError

    def split_evenly(self, first: int, last: int, width: int) -> Batch | None:
        """A quicker `split`, where there is one, for a stretch in which every row has `width` cells."""
        return None

    def may_hold_quotes(self, first: int, last: int) -> bool:
        """False where it is quick to tell that no cell of a stretch has a quote in it."""
        return True

    def text(self, line: int) -> str:
        """One line, to show in a message."""
        return " ".join(self.split(line, line)[0].cells)

    def settle_table(self, below: int, first: int, last: int, notes: Notes) -> None:
        """Lets a sheet deal with its merged and hidden cells, once the data are known to be on lines `first` to `last`.

        The header ends on line `below`, which is 0 if there is none.
        """

    def rows(self, first: int, last: int) -> Iterator[Row]:
        for stretch in self.stretches(first, last):
            yield from self.split(*stretch)

    def sample(self, first: int, last: int) -> list[Row]:
        """A few hundred rows from all over a range, its two ends included. Fewer where rows are long."""
        length = _LINES_IN_A_RUN
        if last - first < _SAMPLE_RUNS * length:
            # A short range is taken whole, as one run.
            length *= _SAMPLE_RUNS
            starts = [first] if first <= last else []
        else:
            room = last - first + 1 - length
            starts = [first + room * run // (_SAMPLE_RUNS - 1) for run in range(_SAMPLE_RUNS)]
        rows: list[Row] = []
        for start in starts:
            budget = _CELLS_PER_LINE * length
            for taken, row in enumerate(self.rows(start, min(start + length - 1, last))):
                if budget < 0 and taken >= _FEWEST_ROWS_IN_A_RUN:
                    break
                rows.append(row)
                budget -= len(row.cells)
        return rows
