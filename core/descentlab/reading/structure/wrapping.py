"""Recognises one signal that runs on from line to line, and would pass for a table."""

from collections.abc import Sequence

import numpy as np

from descentlab.reading.notes import Notes
from descentlab.reading.table import Column

# Fewer columns may be alike by chance, and fewer rows do not show it.
_FEWEST_COLUMNS = 4
_FEWEST_ROWS = 20
# Such files are wrapped for people to read, so their lines are short.
_MOST_COLUMNS = 32
_ROWS_LOOKED_AT = 2000
# Neighbours in a signal differ by less than this share of what values a whole line apart do.
_CLOSER = 0.75


def ask_if_wrapped(columns: Sequence[Column], notes: Notes) -> None:
    """Raises AmbiguousData if each value is closer to the next one in reading order than to the one below it."""
    if not _FEWEST_COLUMNS <= len(columns) <= _MOST_COLUMNS or any(column.kind != "number" for column in columns):
        return
    # The last line may be short.
    values = np.column_stack([column.values[:_ROWS_LOOKED_AT] for column in columns])[:-1]
    if len(values) < _FEWEST_ROWS or not np.isfinite(values).all():
        return
    # Scaled, so that no sum of differences overflows.
    values = values / 2 / len(values)
    following = np.column_stack([values[:-1, 1:], values[1:, 0]])
    along = np.abs(following - values[:-1]).sum(axis=0)
    down = np.abs(np.diff(values, axis=0)).sum(axis=0)
    if along.max() < _CLOSER * down.min():
        raise notes.question(
            f"The numbers seem to be one signal that runs on from line to line, {len(columns)} values at a time. "
            "Export it with one value on each line, or say that these are columns without names.",
            {"Read them as columns": {"header_line": 0}},
        )
