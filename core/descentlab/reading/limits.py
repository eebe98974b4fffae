"""Sizes that the reader refuses, well above what people bring and below what exhausts a laptop."""

from descentlab.common.errors import DataError

MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000
# Holds for a file, and for what it unpacks to.
MAX_BYTES = 1_000_000_000


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{what} takes {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB.")


def check_unpacked(size_so_far: int, lines_so_far: int) -> None:
    if size_so_far > MAX_BYTES:
        raise DataError(f"Unpacked, the file takes more than the limit of {MAX_BYTES / 1e6:,.0f} MB.")
    if lines_so_far > MAX_CELLS:
        raise DataError(f"Unpacked, the file has more lines than the limit of {MAX_CELLS:,} cells allows.")


def exceeds_cells(rows: int, columns: int) -> bool:
    return rows * columns > MAX_CELLS


def check_cells(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if exceeds_cells(rows, columns):
        raise DataError(f"The table has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells.")
