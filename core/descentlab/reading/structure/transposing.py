"""A table whose samples lie in columns: the offer to transpose it, and the grid that results."""

from collections.abc import Iterator, Sequence

from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.grid import Grid, Row
from descentlab.reading.limits import MAX_COLUMNS, check_cells
from descentlab.reading.notes import Notes, line_list, line_range
from descentlab.reading.structure.profile import is_empty
from descentlab.reading.table import Column

# These count the rows and columns as they lie, so they do not outlast a turn.
_AFRESH = {"header_line": None, "first_line": None, "last_line": None, "kinds": (), "keep_codes": (), "drop_codes": ()}
_REMEDY = "If each column is one sample, transpose the table."
# Samples may lie in columns if there are at least this many, and this many for each row.
_FEWEST_SAMPLES = 6
_SAMPLES_PER_ROW = 1.5
# This many cells take a few milliseconds, after which the reading may be cancelled.
_CELLS_AT_ONCE = 10_000


class Transposed(Grid):
    """Each line is a column of the table in another grid. Titles and footers are not turned with it."""

    def __init__(self, grid: Grid, notes: Notes) -> None:
        if grid.n_lines > MAX_COLUMNS:
            raise DataError(f"Transposed, the table has {grid.n_lines:,} columns, and the limit is {MAX_COLUMNS:,}.")
        rows = [row for row in grid.rows(1, grid.n_lines) if not is_empty(row.cells)]
        if not rows:
            raise DataError("There is no table here: every line is empty.")
        counts = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
        half = max(counts) / 2
        full = [index for index, count in enumerate(counts) if count > half]
        self._source = grid
        self._rows = [row.cells for row in rows[full[0] : full[-1] + 1]]
        self.n_lines = max(map(len, self._rows))
        check_cells(self.n_lines, len(self._rows))
        # The cells are split already, so the rules for names between spaces do not apply.
        self.separator = "tab" if grid.separator == "spaces" else grid.separator
        where = line_range(rows[full[0]].line, rows[full[-1]].end)
        text = f"Transposed {where}. From here on, a line's number stands for a column of the file."
        notes.add(text, "Turn it back", transpose=False, **_AFRESH)
        if others := [row.line for row in (*rows[: full[0]], *rows[full[-1] + 1 :])]:
            notes.add(f"Skipped the file's {line_list(others)}, outside the table.")

    def stretches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        step = _CELLS_AT_ONCE // len(self._rows) + 1
        last = min(last, self.n_lines)
        for start in range(first, last + 1, step):
            next(self._source.stretches(1, 1))  # This is where the source lets the reading be cancelled.
            yield start, min(start + step - 1, last)

    def split(self, first: int, last: int) -> list[Row]:
        return [
            Row(line, line, [cells[line - 1] if line <= len(cells) else "" for cells in self._rows])
            for line in range(first, last + 1)
        ]


def as_asked(grid: Grid, notes: Notes) -> Grid:
    """The grid, transposed if the options say so."""
    if notes.options.transpose:
        return Transposed(grid, notes)
    if grid.n_lines <= MAX_COLUMNS and (width := len(grid.split(grid.n_lines, grid.n_lines)[0].cells)) > MAX_COLUMNS:
        raise notes.question(
            f"The table has {width:,} columns, and the limit is {MAX_COLUMNS:,}. {_REMEDY}",
            {"Transpose": {"transpose": True, **_AFRESH}},
        )
    return grid


def offer_transposing(columns: Sequence[Column], notes: Notes, *, has_names: bool) -> None:
    """Where a few long rows of numbers have no names above them, or have names in front of them."""
    rows = len(columns[0].values)
    samples = sum(column.kind == "number" for column in columns)
    is_wide = samples >= max(_FEWEST_SAMPLES, _SAMPLES_PER_ROW * rows) and samples >= len(columns) - 1
    if is_wide and not notes.options.transpose and (not has_names or columns[0].kind == "text"):
        text = f"The table has {counted(len(columns), 'column')} and only {counted(rows, 'row')}. {_REMEDY}"
        notes.add(text, "Transpose", transpose=True, **_AFRESH)
