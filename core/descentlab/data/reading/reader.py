"""From a file to a table."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from descentlab.data.reading.choices import Reading, ReadOptions
from descentlab.data.table import Column, Table
from descentlab.errors import DataError

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".prn", ".xlsx", ".xlsm", ".xls", ".ods")
GUESS = ReadOptions()


def read(
    source: str | Path | bytes,
    options: ReadOptions = GUESS,
    *,
    name: str = "",
    progress: Callable[[float], None] | None = None,
) -> Reading:
    """Read comma-separated numbers under a header."""
    try:
        lines = (source if isinstance(source, bytes) else Path(source).read_bytes()).decode().splitlines()
        values = np.loadtxt(lines[1:], delimiter=",", ndmin=2)
    except (OSError, ValueError) as error:
        raise DataError(str(error)) from error
    names = [cell.strip('" ') for cell in lines[0].split(",")]
    columns = tuple(Column(title, "number", v) for title, v in zip(names, values.T, strict=True))
    return Reading(Table(columns, name), (), options, ())


def read_table(path: str | Path, **options: Any) -> Table:
    """The table in a file. Keywords are the fields of `ReadOptions`."""
    return read(path, ReadOptions.from_dict(options)).table
