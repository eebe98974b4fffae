"""A table's cells as text: for the screen, and for the clipboard."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.common.cancelling import Checkpoint
from descentlab.common.files import inert
from descentlab.model.table_files import as_written
from descentlab.reading.calendar import TIME_OF_DAY
from descentlab.reading.table import Column
from descentlab_gui.widgets.wording import without_exponent

# The clipboard has this format beside the text while it holds cells from one of our own grids.
OWN_CELLS = "application/x-descentlab-cells"
_CHUNK = 2000  # Rows that are written at a time, between which the window gets its turn.


def heading(column: Column) -> str:
    return f"{column.name} ({column.unit})" if column.unit else column.name


def is_missing(value: Any) -> bool:
    return bool(value is None or value != value or (isinstance(value, str) and not value))


def cell_text(column: Column, value: Any, digits: int = 10) -> str:
    if column.kind == "time":
        text = str(np.datetime_as_string(value, column.time_unit)).replace("T", " ")  # type: ignore[call-overload]
        return text[11:] if column.unit == TIME_OF_DAY and len(text) > 11 else text
    return without_exponent(f"{value:.{digits}g}") if column.kind == "number" else as_written(value)


def tab_separated(columns: Sequence[Column], rows: Indices, with_headings: bool, checkpoint: Checkpoint) -> str:
    """Numbers have all their digits, a missing value is empty, and no text can become a spreadsheet's formula."""
    lines = ["\t".join(_as_text(heading(column)) for column in columns)] if with_headings else []
    for start in range(0, len(rows), _CHUNK):
        checkpoint()
        cells = [_cells(column, rows[start : start + _CHUNK]) for column in columns]
        lines.append("\n".join(map("\t".join, zip(*cells, strict=True))))
    return "\n".join(lines) + "\n"


def _cells(column: Column, rows: Indices) -> list[str]:
    values = column.values[rows]
    if column.kind == "time":
        return ["" if is_missing(value) else cell_text(column, value) for value in values]
    if column.kind == "number":
        return ["" if value != value else as_written(value) for value in values.tolist()]
    return ["" if is_missing(value) else _as_text(as_written(value)) for value in values.tolist()]


def _as_text(text: str) -> str:
    text = inert(text)
    needs_quotes = any(character in text for character in '\t\r\n"')
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text
