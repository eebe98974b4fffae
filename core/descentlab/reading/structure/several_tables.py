"""Finds every table of numbers in a grid, so as to ask which is meant."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from descentlab.common.wording import counted
from descentlab.reading.grid import Grid, Row
from descentlab.reading.notes import Notes, listed, quoted
from descentlab.reading.structure.profile import is_empty
from descentlab.reading.values.cells import look_of

# A shorter table holds settings or results, and is skipped with a note.
FEWEST_ROWS = 10
# So does one that has less than this share of the rows of the table that was found.
_LEAST_SHARE_OF_ROWS = 0.02
_MOST_OFFERED = 5
_NAMES_SHOWN = 4
# Units and codes may stand between the names and the data.
_MOST_HEADER_ROWS = 3
_STARTS_AS_VALUE = re.compile(r"\s*[-+]?[.,]?\d").match


@dataclass
class _Found:
    names: Row | None
    first: int
    last: int
    width: int
    rows: int = 1

    @property
    def titles(self) -> list[str]:
        return [cell.strip() for cell in self.names.cells if cell.strip("#% \t")] if self.names else []


def holds_a_table(rows: Iterable[Row], rival_lines: int = 0) -> bool:
    """Whether the rows hold a table that may be the one meant, beside another of so many lines."""
    fewest = max(FEWEST_ROWS, _LEAST_SHARE_OF_ROWS * rival_lines)
    return any(run.rows >= fewest and run.names for run in _runs(rows))


def ask_which_table(grid: Grid, first: int, last: int, notes: Notes) -> None:
    """Raises AmbiguousData if these lines hold several tables that have different names."""
    tables: list[_Found] = []
    for run in _runs(grid.rows(first, last)):
        if tables and (not run.names or run.titles == tables[-1].titles):
            if run.width == tables[-1].width:
                tables[-1].last = run.last
                tables[-1].rows += run.rows
        elif run.rows >= FEWEST_ROWS:
            tables.append(run)
    if len(tables) <= 1:
        return
    choices = {}
    places = []
    for number, table in enumerate(tables[:_MOST_OFFERED], 1):
        names = ", ".join(table.titles[:_NAMES_SHOWN]) + ", ..." * (len(table.titles) > _NAMES_SHOWN)
        start = table.names.line if table.names else table.first
        places.append(f"{quoted(names) if names else 'one without names'} on lines {start} to {table.last}")
        choices[f"Table {number} ({counted(table.rows, 'row')})"] = {
            "header_line": table.names.line if table.names else 0,
            "first_line": None if table.names else table.first,
            # The last table may yet grow.
            "last_line": None if table is tables[-1] else table.last,
        }
    raise notes.question(
        f"It holds {len(tables)} tables: {listed(places, _MOST_OFFERED)}. "
        "Choose which to read, by its line of names and its last line.",
        choices,
    )


def _runs(rows: Iterable[Row]) -> Iterator[_Found]:
    """Each stretch of rows that start with a value and are mostly values, with the names above it."""
    run = None
    above: list[Row] = []
    for row in rows:
        filled = [cell for cell in row.cells if cell.strip()]
        starts_right = len(filled) > 1 and _STARTS_AS_VALUE(filled[0])
        if run and starts_right and len(row.cells) == run.width:
            run.last = row.end
            run.rows += 1
        elif not is_empty(row.cells):
            if run:
                yield run
                run = None
            if starts_right and not _are_words(filled):
                run = _Found(_names_among(above, row.cells), row.line, row.end, len(row.cells))
                above = []
            else:
                above = [*above[1 - _MOST_HEADER_ROWS :], row]
    if run:
        yield run


def _names_among(above: list[Row], values: list[str]) -> Row | None:
    """The first of the rows of words that stand together over these values."""
    places = [at for at, cell in enumerate(values) if cell.strip()]
    count = len(places)
    names = None
    for row in reversed(above):
        filled = [cell for cell in row.cells if cell.strip("#% \t")]
        if len(row.cells) <= places[-1] or not _are_words(filled):
            break
        stands_over_them = all(row.cells[at].strip() for at in places[1:])
        if stands_over_them and count <= len(filled) <= count + 1:
            names = row
    return names


def _are_words(cells: list[str]) -> bool:
    return sum(look_of(cell) == "words" for cell in cells) > len(cells) / 2
