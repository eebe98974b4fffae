"""Opens xlsx, xls and ods workbooks and picks the sheet that holds the data."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any

from descentlab.common.cancelling import Cancelled
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.grid import Grid, Row
from descentlab.reading.limits import MAX_CELLS, check_cells
from descentlab.reading.notes import Notes, line_list, listed, quoted
from descentlab.reading.unpacking import ZIP, open_zip
from descentlab.reading.workbook.ods import check_span
from descentlab.reading.workbook.xlsx import Hidden, Oversize, XlsxSheets

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_OLE = b"\xd0\xcf\x11\xe0"
# This many cells take a few milliseconds, after which the reading may be cancelled.
_CELLS_AT_ONCE = 10_000
_MOST_SHEETS_LISTED = 12
# A sheet is judged by its opening rows, of which a cover sheet or a summary has few with numbers.
_OPENING_ROWS = 200
_ROWS_OF_A_DATA_SHEET = 15


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _OLE))


class SheetGrid(Grid):
    """A sheet's cells, written out as text so that one set of rules serves every source."""

    def __init__(self, sheet: "CalamineSheet", tick: Callable[[], None], hidden: Hidden | None = None) -> None:
        top, left = sheet.start or (0, 0)
        check_cells(top + sheet.height, sheet.width)
        self._left = left
        self._hidden = hidden or Hidden()
        self._merged = _merged_ranges(sheet)
        self.name = sheet.name
        self._tick = tick
        self._step = max(1, _CELLS_AT_ONCE // max(1, sheet.width))
        self._rows: list[tuple[Any, ...]] = []
        rows = map(tuple, sheet.iter_rows() if sheet.height else ())
        while some := list(islice(rows, self._step)):
            self._rows += some
            tick()
        self.n_lines = len(self._rows)

    def stretches(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        last = min(last, self.n_lines)
        for start in range(first, last + 1, self._step):
            self._tick()
            yield start, min(start + self._step - 1, last)

    def split(self, first: int, last: int) -> list[Row]:
        rows = enumerate(self._rows[first - 1 : last], first)
        return [Row(line, line, [written(value) for value in row]) for line, row in rows]

    def values(self, line: int) -> tuple[Any, ...]:
        """One row's cells as the sheet holds them: numbers, dates, booleans or text."""
        return self._rows[line - 1]

    def settle_table(self, below: int, first: int, last: int, notes: Notes) -> None:
        if filled := self._fill_merged(below, first, last):
            notes.add(f"Repeated the value of cells that are merged down a column, on {line_list(filled)}.")
        if lines := [line for line in self._hidden.lines if first <= line <= last and any(self._filled(line))]:
            rows = counted(len(lines), "row")
            notes.add(f"Read {rows} that the sheet hides or filters out, on {line_list(lines)}.")
        if letters := self._hidden_columns(first, last):
            notes.add(f"Read {counted(len(letters), 'column')} that the sheet hides: {listed(letters)}.")

    def _fill_merged(self, below: int, first: int, last: int) -> list[int]:
        """Repeat merged values downwards, and give the lines that changed. Titles and names are left alone."""
        changed = set()
        for (top, left), (bottom, _) in self._merged:
            index = left - self._left
            if not below <= top < last or not 0 <= index < len(self._rows[top]):
                continue
            value = self._rows[top][index]
            # Merged ranges count rows from 0 and lines count from 1, so the line under the top one is top + 2.
            for line in range(max(top + 2, first), min(bottom + 1, last) + 1):
                row = self.values(line)
                # Where a whole record is two lines high, its second line is no record.
                if value != "" and row[index] == "" and any(self._filled(line)):
                    self._rows[line - 1] = (*row[:index], value, *row[index + 1 :])
                    changed.add(line)
        return sorted(changed)

    def _filled(self, line: int) -> Iterator[bool]:
        return (value != "" for value in self.values(line))

    def _hidden_columns(self, first: int, last: int) -> list[str]:
        """The letters of the hidden columns that hold data."""
        from xlsxwriter.utility import xl_col_to_name

        return [
            xl_col_to_name(self._left + index)
            for index in range(len(self.values(first)))
            if any(self._left + index + 1 in columns for columns in self._hidden.columns)
            and any(row[index] != "" for row in islice(self._rows, first - 1, last))
        ]


def _merged_ranges(sheet: "CalamineSheet") -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The first and last (row, column) of each merged range, counted from 0."""
    from python_calamine import MergedCellsNotLoaded, MergedCellsNotSupported

    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        return sheet.merged_cell_ranges
    return []


def written(value: object) -> str:
    """A cell as text that reads back as the same value."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A fourth decimal keeps 1.234 from ever being taken for a thousand and more.
        has_three_decimals = text[-4:-3] == "." and "e" not in text
        return text + "0" if has_three_decimals else text
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(value).replace("\0", "")


def open_sheet(content: bytes, notes: Notes, tick: Callable[[], None]) -> tuple[SheetGrid, tuple[str, ...]]:
    """The sheet that the options name, or else the first with data; and the names of all sheets."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _explained():
        archive = open_zip(content) if content.startswith(ZIP) else None
        xml = XlsxSheets(archive, tick)
        if archive:
            check_span(archive, tick)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        wanted = notes.options.sheet
        if wanted is not None and wanted not in names:
            raise DataError(f"The workbook has no sheet {quoted(wanted)}. It has {listed(names, _MOST_SHEETS_LISTED)}.")
        name, sheet = _first_with_data(book, xml, names if wanted is None else (wanted,))
        if isinstance(sheet, Oversize):
            raise _too_large(name, sheet, names)
        if wanted is None and sheet.start is None:
            raise DataError("Every sheet of the workbook is empty.")
        if wanted is None and len(names) > 1:
            notes.add(f"Read the sheet {quoted(name)}, one of {len(names)} in the workbook.")
        return SheetGrid(sheet, tick, xml.hidden(name)), names


def _first_with_data(
    book: "CalamineWorkbook", xml: XlsxSheets, names: tuple[str, ...]
) -> tuple[str, "CalamineSheet | Oversize"]:
    from python_calamine import SheetVisibleEnum

    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    best = None
    most = 0
    visible = [name for name in names if name not in hidden]
    for name in visible or names:
        xml.check_size(name)
        sheet = xml.oversize(name, _OPENING_ROWS) or _load(book, name, with_merges=xml.may_have_merges(name))
        with_numbers = _rows_with_numbers(sheet)
        if best is None or with_numbers > most:
            best = (name, sheet)
            most = with_numbers
        if with_numbers >= _ROWS_OF_A_DATA_SHEET:
            break
    if best is None:
        raise DataError("The workbook has no sheet of cells.")
    return best


def _load(book: "CalamineWorkbook", name: str, *, with_merges: bool) -> "CalamineSheet":
    """Loading the merged ranges takes a second pass over the sheet."""
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(name, load_merged_cells=with_merges)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows_with_numbers(sheet: "CalamineSheet | Oversize") -> int:
    """How many of the opening rows hold a number. An empty sheet ranks below all others, with -1."""
    if isinstance(sheet, Oversize):
        return sheet.rows_with_numbers
    if sheet.start is None:
        return -1
    rows = sheet.to_python(nrows=_OPENING_ROWS)
    return sum(any(type(value) in (int, float) for value in row) for row in rows)


def _too_large(name: str, size: Oversize, names: tuple[str, ...]) -> DataError:
    others = [quoted(other) for other in names if other != name]
    return DataError(
        f"The values of the sheet {quoted(name)} span at least {size.lines:,} rows of {size.columns:,} columns, "
        f"and the limit is {MAX_CELLS:,} cells. Delete any stray values far from the table"
        + (f", or choose another sheet: {listed(others)}." if others else ".")
    )


@contextmanager
def _explained() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (DataError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise DataError("The workbook is protected by a password. Save a copy without one.") from None
    # A damaged file can make the Rust reader panic, and a panic is not an Exception.
    except BaseException as error:
        raise DataError(f"The workbook is damaged, or is not a spreadsheet ({error}).") from error
