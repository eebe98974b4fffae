"""Splits text into lines and cells."""

import csv
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice

import numpy as np

from descentlab.reading.grid import Batch, Grid, Row
from descentlab.reading.text.quotes import MOST_QUOTED_LINES, QuotedLines

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
# Small enough that a block's cells stay in the processor's cache.
_BLOCK_CHARACTERS = 1 << 17
# Each column of each block costs a call, so wide tables take larger blocks, to hold about this many lines.
_LINES_IN_A_WIDE_BLOCK = 200
_MOST_BLOCK_CHARACTERS = 8 * _BLOCK_CHARACTERS
# A quote that opens a cell follows one of these.
_BEFORE_A_CELL = "".join(DELIMITERS.values()) + " \r\n"
# Enough lines to outvote a preamble on the table's width.
_LINES_THAT_SHOW_WIDTH = 500
_LINE_END = re.compile(r"(?<!\r)(?:\r{0,2}\n|\r)")
# Stands for the end of a row among cells. Blocks are cleared of it.
_ROW_END = "\0"
# Text does not hold this control character, so splitting at it leaves a line whole.
_NO_DELIMITER = "\x1f"


class Lines:
    """A text in blocks of whole lines, with one kind of line end."""

    def __init__(self, text: str, tick: Callable[[], None]) -> None:
        self.tick = tick
        self._blocks = []
        counts = []
        start = 0
        size = _BLOCK_CHARACTERS
        while start < len(text):
            end, following = _block_end(text, start, size)
            block = text[start:end]
            if "\r" in block:
                block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            # DOS's end-of-file mark, and byte-order marks left where files were joined.
            for stray in (_ROW_END, "\x1a", "\ufeff"):
                if stray in block:
                    block = block.replace(stray, "")
            self._blocks.append(block)
            counts.append(_count_lines(block))
            start = following
            wanted = _LINES_IN_A_WIDE_BLOCK * len(block) // counts[-1]
            size = min(max(wanted, _BLOCK_CHARACTERS), _MOST_BLOCK_CHARACTERS)
            tick()
        # Spreadsheets leave up to a million rows of bare separators at the end.
        while self._blocks:
            block = self._blocks.pop()
            counts.pop()
            if filled := len(block.replace('""', "  ").rstrip(" \t\n,;|")):
                self._blocks.append(block[:filled] + block[filled:].partition("\n")[0])
                counts.append(_count_lines(self._blocks[-1]))
                break
        self._starts = list(accumulate(counts, initial=1))
        self.count = self._starts[-1] - 1

    def stretches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        while first <= min(last, self.count):
            self.tick()
            following = self._starts[bisect_right(self._starts, first)]
            yield first, min(last, following - 1)
            first = following

    def text(self, first: int, last: int) -> str:
        """The lines of one stretch."""
        index = bisect_right(self._starts, first) - 1
        start, following = self._starts[index : index + 2]
        if (first, last) == (start, following - 1):
            return self._blocks[index]
        stop = last - start + 1
        return "\n".join(self._blocks[index].split("\n", stop)[first - start : stop])


def _count_lines(block: str) -> int:
    # Three times quicker than str.count.
    return int(np.count_nonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n"))) + 1


def _block_end(text: str, start: int, size: int) -> tuple[int, int]:
    """Where the block that begins at `start` ends, outside quotes, and where the next begins."""
    ends = []
    after_even_quotes = []
    quotes = 0
    may_be_open = False
    for found in islice(_LINE_END.finditer(text, start + size), MOST_QUOTED_LINES):
        passed = text[start : found.start()]
        if '"' in passed:
            passed = passed.replace('""', "")
            quotes += passed.count('"')
            before, quote, _ = passed.rpartition('"')
            if quote:
                may_be_open = before[-1:] in _BEFORE_A_CELL
        if not may_be_open:
            return found.span()
        ends.append(found.span())
        # Ditto and inch marks upset the count of quotes, so it is only the last resort.
        if quotes % 2 == 0:
            after_even_quotes.append(found.span())
        start = found.start()
    if len(ends) < MOST_QUOTED_LINES:
        return len(text), len(text)
    return (after_even_quotes or ends)[0]


class TextGrid(Grid):
    """Lines split at a separator or, for "position", at `spans` of characters."""

    separator: str

    def __init__(self, lines: Lines, separator: str, spans: Sequence[slice] = ()) -> None:
        self.lines = lines
        self.n_lines = lines.count
        self.separator = separator
        self.spans = spans
        self._delimiter = DELIMITERS.get(separator, " " if separator == "spaces" else _NO_DELIMITER)
        self._quoted = QuotedLines(self._delimiter, self._opening())

    def stretches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        return self.lines.stretches(first, last)

    def text(self, line: int) -> str:
        return self.lines.text(line, line)

    def split(self, first: int, last: int) -> list[Row]:
        text = self.lines.text(first, last)
        if self.spans:
            cells = [[_unquoted(line[span]) for span in self.spans] for line in text.expandtabs().split("\n")]
        elif '"' in text:
            return list(self._quoted.rows(first, self._for_csv(text)))
        else:
            cells = [self._split_plain(line) for line in text.split("\n")]
        return [Row(line, line, row) for line, row in enumerate(cells, first)]

    def may_hold_quotes(self, first: int, last: int) -> bool:
        return '"' in self.lines.text(first, last)

    def split_evenly(self, first: int, last: int, width: int) -> Batch | None:
        if self.spans:
            return None
        lines = range(first, last + 1)
        columns = self._columns(self.lines.text(first, last), len(lines), width)
        return None if columns is None else Batch(lines, columns)

    def _columns(self, text: str, count: int, width: int) -> list[list[str]] | None:
        """Split `count` lines into one flat list of cells, and slice the columns from it if the rows are even."""
        if '"' in text:
            cells: list[str] = []
            try:
                for row in self._quoted.reader(self._for_csv(text)):
                    cells += row
                    cells.append(_ROW_END)
            except csv.Error:
                return None
            del cells[-1:]
        else:
            cells = self._split_plain(text.replace("\n", self._delimiter + _ROW_END + self._delimiter))
        stride = width + 1
        is_even = len(cells) == count * stride - 1 and cells[width::stride].count(_ROW_END) == count - 1
        return [cells[index::stride] for index in range(width)] if is_even else None

    def _split_plain(self, text: str) -> list[str]:
        return text.split(None if self.separator == "spaces" else self._delimiter)

    def _for_csv(self, text: str) -> list[str]:
        if self.separator == "spaces":
            return [line.strip() + "\n" for line in text.replace("\t", " ").split("\n")]
        return [line + "\n" for line in text.split("\n")]

    def _opening(self) -> list[str]:
        stretch = next(self.stretches(1, _LINES_THAT_SHOW_WIDTH), None)
        return self._for_csv(self.lines.text(*stretch)) if stretch else []


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell.strip('"') if len(cell) > 1 and cell.startswith('"') else cell
