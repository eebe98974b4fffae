"""How many cells an ods workbook spans. A few bytes can repeat a cell millions of times, and all sheets are loaded."""

import re
from collections.abc import Callable
from zipfile import ZipFile

from descentlab.common.errors import DataError
from descentlab.reading.limits import MAX_CELLS, exceeds_cells
from descentlab.reading.workbook.xlsx import cut_between_rows

_CONTENT = "content.xml"
_BEFORE_A_SHEET_OR_ROW = re.compile(rb"(?=<table:table(?:-row)?[\s/>])")
_SHEET = re.compile(rb"<table:table[\s/>]")
_ROW = re.compile(rb"""<table:table-row(?:[^>]*?rows-repeated\s*=\s*["'](\d{1,18}))?""")
_REPEATED_COLUMNS = re.compile(rb"""-cell\b[^>]*?columns-repeated\s*=\s*["'](\d{1,18})""")


def check_span(archive: ZipFile, tick: Callable[[], None]) -> None:
    """Empty cells beyond the last value of a sheet take no room, and do not count."""
    if _CONTENT not in archive.namelist():
        return
    in_earlier_sheets = 0
    line = 0
    column = 0
    height = 0
    width = 0
    for piece in cut_between_rows(archive, _CONTENT, tick):
        for part in _BEFORE_A_SHEET_OR_ROW.split(piece):
            if _SHEET.match(part):
                in_earlier_sheets += height * width
                line = height = width = 0
            elif row := _ROW.match(part):
                line += int(row[1] or 1)
                column = 0
            if line and (last_value := max(part.rfind(b"office:value"), part.rfind(b"table:formula"))) >= 0:
                height = line
                width = max(width, column + _columns_in(part[: part.find(b">", last_value)]))
            if not part.rstrip().endswith(b"row>"):  # A very long row goes on in the next piece.
                column += _columns_in(part)
        if exceeds_cells(in_earlier_sheets + height * width, 1):
            raise DataError(
                f"The values of the workbook's sheets span more than the limit of {MAX_CELLS:,} cells. "
                "Delete any stray values far from the table."
            )


def _columns_in(xml: bytes) -> int:
    cells = xml.count(b"<table:table-cell") + xml.count(b"<table:covered-table-cell")
    return cells + sum(int(count) - 1 for count in _REPEATED_COLUMNS.findall(xml))
