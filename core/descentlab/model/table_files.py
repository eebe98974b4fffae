"""Writes a table as CSV or as a workbook. A cell that came from a file looks as it did there, and text stays text."""

import io
import re
import sys
import traceback
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError, OptionError
from descentlab.common.files import inert, write_atomically
from descentlab.reading.table import Column, Table
from descentlab.reading.text.lines import DELIMITERS
from descentlab.reading.values.known_kinds import Writing

FORMATS = {".csv": "CSV table", ".xlsx": "Excel workbook"}
_CELLS_AT_ONCE = 10_000  # So few texts stay in the processor's cache.
_FEWEST_ROWS_AT_ONCE = 200
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_LONGEST_SHEET_TEXT = 32_767
_SHEET_DIGITS = 15  # A spreadsheet rounds away any more.
_GENERAL_WIDTH = 11  # The characters that a cell with no format shows.
_FIRST_SHEET_YEAR = 1900
_PLAIN_NUMBER = {
    "point": re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?").fullmatch,
    "comma": re.compile(r"-?(?:0|[1-9][0-9]*)(?:,([0-9]+))?").fullmatch,
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?", re.ASCII).fullmatch
_MAY_BE_FORMULA = re.compile(r"\0(?:[\s=@+]|-(?![\d.]+(?:e[-+]?\d+)?\0))").search
_DATE_AND_TIME = "yyyy-mm-dd hh:mm:ss"


class Dialect(NamedTuple):
    """How a CSV file is written, so that what is added to a file's cells matches them."""

    separator: str = ","
    decimal: str = "point"
    decimal_in_text: str = "point"  # The mark in the table's cells of text, by which a workbook gets them as numbers.

    @classmethod
    def of(cls, writing: Writing) -> "Dialect":
        # Semicolons are for places with a decimal comma, though a file of whole numbers does not show it.
        decimal = (
            writing.options.decimal or writing.decimal or ("comma" if writing.separator == "semicolon" else "point")
        )
        if writing.separator is None:  # The numbers of a workbook or an array have no mark of their own.
            return cls(decimal_in_text=decimal)
        return cls(DELIMITERS.get(writing.separator, ";" if decimal == "comma" else ","), decimal, decimal)


PLAIN = Dialect()


def save_table(table: Table, path: Path, dialect: Dialect = PLAIN) -> None:
    check_table_name(path)
    with write_atomically(path) as file:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(table, file, dialect.decimal_in_text)
        else:
            # The byte-order mark tells Excel that this is UTF-8.
            text = io.TextIOWrapper(file, "utf-8-sig", newline="")
            write_csv(table, text, dialect)
            text.detach()


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OptionError(f"Tables are saved as .csv or .xlsx, not as “{path.suffix}”.")


def print_table(table: Table, dialect: Dialect = PLAIN) -> None:
    """As CSV, on the standard output."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Cells leave as they came, which no code page could promise.
    write_csv(table, sys.stdout, dialect, line_end="\n")
    sys.stdout.flush()


def write_csv(table: Table, file: IO[str], dialect: Dialect = PLAIN, line_end: str = "\r\n") -> None:
    # The csv module looks at every character of every cell, which takes longer than reading and predicting.
    separator = dialect.separator
    file.write(separator.join(_as_csv([column.name for column in table.columns], separator)) + line_end)
    are_whole = [column.kind == "number" and _is_whole(column) for column in table.columns]
    for rows in _slices(table):
        texts = [
            _in_dialect(_as_numbers(column.values[rows], is_whole), dialect)
            if column.kind == "number"
            else _as_csv(_texts(column, rows), separator)
            for column, is_whole in zip(table.columns, are_whole, strict=True)
        ]
        file.write(line_end.join(map(separator.join, zip(*texts, strict=True))) + line_end)


def as_written(value: object) -> str:
    """A workbook's cell as a spreadsheet shows it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if value < timedelta() else clock
    return "" if value is None else str(value)


def _is_whole(column: Column) -> bool:
    return bool(((column.values.round() == column.values) | column.missing).all())


def _as_numbers(numbers: Floats, is_whole: bool) -> list[str]:
    """A column of whole numbers, such as years, has no decimals."""
    texts = list(map(repr, numbers.tolist()))
    for row in np.flatnonzero(np.isnan(numbers)).tolist():
        texts[row] = ""
    return [text.removesuffix(".0") for text in texts] if is_whole else texts


def _in_dialect(numbers: list[str], dialect: Dialect) -> list[str]:
    if dialect.decimal == "point":
        return numbers
    return _quoted([number.replace(".", ",") for number in numbers], dialect.separator)


def _texts(column: Column, rows: slice) -> list[str]:
    cells = _values(column, rows)
    is_text = column.values.dtype.kind == "T" or set(map(type, cells)) == {str}
    return cells if is_text else list(map(as_written, cells))


def _as_csv(texts: list[str], separator: str) -> list[str]:
    """One search of all the cells together spares a close look at each of millions of plain ones."""
    together = "\0" + "\0".join(texts) + "\0"
    if _MAY_BE_FORMULA(together):
        texts = list(map(inert, texts))
    return _quoted(texts, separator)


def _quoted(texts: list[str], separator: str) -> list[str]:
    special = f'{separator}"\r\n'
    together = "".join(texts)
    if not any(character in together for character in special):
        return texts
    needs_quotes = re.compile(f"[{special}]").search
    return ['"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts]


def _slices(table: Table) -> list[slice]:
    count = max(_CELLS_AT_ONCE // len(table.columns), _FEWEST_ROWS_AT_ONCE)
    return [slice(start, start + count) for start in range(0, table.n_rows, count)]


def _chunks(table: Table) -> Iterator[list[list[Any]]]:
    """The columns of a few rows at a time, as Python values, with None where a number or a time is missing."""
    for rows in _slices(table):
        yield [_values(column, rows) for column in table.columns]


def _values(column: Column, rows: slice) -> list[Any]:
    part = Column(column.name, column.kind, column.values[rows])
    values = part.values.astype(f"M8[{column.time_unit}]") if column.kind == "time" else part.values
    if column.kind == "number":
        values = values.astype(object)
        values[part.missing] = None
    cells: list[Any] = values.tolist()
    return cells


def _write_workbook(table: Table, file: IO[bytes], decimal: str) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if table.n_rows > _SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise DataError(f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. Save this table as CSV.")
    # The archive is made in memory, where it cannot be left half open by a full disk.
    content = io.BytesIO()
    book = Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True})
    sheet = _Sheet(book, decimal, [column.name for column in table.columns])
    is_text = [column.values.dtype.kind == "T" for column in table.columns]
    rows = (cells for columns in _chunks(table) for cells in zip(*columns, strict=True))
    for row, cells in enumerate(rows, start=1):
        for position, cell in enumerate(cells):
            if is_text[position]:
                sheet.write_typed(row, position, cell)
            else:
                sheet.write(row, position, cell)
    try:
        book.close()
    except FileCreateError as error:  # It wraps the OSError of a temporary file.
        cause = error.args[0]
        traceback.clear_frames(cause.__traceback__)  # Closes the archive now, while its buffer is open.
        raise cause from None
    file.write(content.getbuffer())


class _Sheet:
    def __init__(self, book: Any, decimal: str, headings: list[str]) -> None:
        self._book = book
        self._plain_number = _PLAIN_NUMBER[decimal]
        self._formats: dict[str, Any] = {}
        self._sheet = book.add_worksheet("Predictions")
        self._sheet.set_column(0, len(headings) - 1, 19)
        self._sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for position, heading in enumerate(headings):
            self._sheet.write_string(0, position, heading, bold)

    def write_typed(self, row: int, position: int, text: str) -> None:
        """A cell of a text file becomes a number or a date only if it then shows exactly as it was written."""
        if (number := self._plain_number(text)) and len(text.lstrip("-")) - bool(number[1]) <= _SHEET_DIGITS:
            # Without a format, a spreadsheet would drop a last zero, and shorten a long number.
            decimals = number[1] or ""
            is_plain = len(text) <= _GENERAL_WIDTH and not decimals.endswith("0")
            look = None if is_plain else self._format(f"0.{'0' * len(decimals)}".rstrip("."))
            self._sheet.write_number(row, position, float(text.replace(",", ".")), look)
        elif _ISO_DATE(text) and (moment := _moment(text)):
            self._sheet.write_datetime(row, position, moment, self._format(_DATE_AND_TIME[: len(text)]))
        else:
            self.write(row, position, text)

    def write(self, row: int, position: int, value: object) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(row, position, value)
        elif isinstance(value, float | int):
            self._sheet.write_number(row, position, value)
        elif isinstance(value, time | timedelta):
            self._sheet.write_datetime(row, position, value, self._format("[h]:mm:ss"))
        elif isinstance(value, date) and value.year >= _FIRST_SHEET_YEAR:
            shown = _DATE_AND_TIME if isinstance(value, datetime) else "yyyy-mm-dd"
            self._sheet.write_datetime(row, position, value, self._format(shown))
        elif text := as_written(value):
            if len(text) > _LONGEST_SHEET_TEXT:
                raise DataError(f"Row {row:,} has a text that is too long for a sheet. Save this table as CSV.")
            self._sheet.write_string(row, position, text)

    def _format(self, pattern: str) -> Any:
        if pattern not in self._formats:
            self._formats[pattern] = self._book.add_format({"num_format": pattern})
        return self._formats[pattern]


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.year >= _FIRST_SHEET_YEAR else None
