"""The order of a table's rows when it is sorted by one column."""

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint
from descentlab.data.variables import encode
from descentlab.model.table_files import as_written
from descentlab.reading.table import Column

_CHUNK = 10_000  # Texts that are prepared at a time, between which the window gets its turn.


def sorted_rows(column: Column, falling: bool, checkpoint: Checkpoint) -> Indices:
    """Missing values come last either way, and equal ones keep the file's order."""
    sign = -1 if falling else 1
    if column.kind in ("number", "time"):
        return np.argsort(sign * encode(column.values), kind="stable")
    # A file of rows to predict is shown as it was written, so its numbers are texts. They come before the words.
    texts = []
    numbers = []
    for start in range(0, len(column.values), _CHUNK):
        checkpoint()
        cells = [as_written(value).strip().casefold() for value in column.values[start : start + _CHUNK].tolist()]
        texts.append(np.array(cells, np.dtypes.StringDType()))
        numbers.append(_as_numbers(cells))
    words = np.concatenate(texts)
    return np.lexsort((sign * _ranks(words), sign * np.concatenate(numbers), words == ""))


def _ranks(words: np.ndarray) -> Indices:
    order = words.argsort(kind="stable")
    in_order = words[order]
    ranks = np.zeros(len(words), np.intp)
    ranks[order[1:]] = np.cumsum(in_order[1:] != in_order[:-1])
    return ranks


def _as_numbers(cells: list[str]) -> Floats:
    numbers = {cell: _as_number(cell) for cell in set(cells)}
    return np.array([numbers[cell] for cell in cells])


def _as_number(cell: str) -> float:
    try:
        return float(cell.replace(",", "" if "." in cell else "."))
    except ValueError:
        return np.nan
