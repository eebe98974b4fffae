"""Gives each row of a long table its place in the wide one: a time and a series.

Values are compared by *codes*: numbers from 0 that are equal where the values are, and -1 where one is missing.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices, Mask
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.limits import check_cells

NO_ROW = -1
# Clocks go back once a year, so more repeated times than this share have another cause.
_MOST_REPEATED_TIMES = 0.1
_HOUR = np.timedelta64(1, "h")


def codes_of(values: NDArray[Any]) -> Indices:
    """Numbers and times are coded in rising order, and words in the order of the alphabet."""
    if values.dtype == object:
        words = {word: code for code, word in enumerate(sorted(set(values) - {""}))} | {"": -1}
        return np.fromiter(map(words.__getitem__, values), np.intp, len(values))
    codes = np.full(len(values), -1, np.intp)
    known = ~np.isnan(values)
    codes[known] = np.unique(values[known], return_inverse=True)[1]
    return codes


def joint_codes(parts: Sequence[Indices]) -> Indices:
    """Codes for the combinations of several columns' codes."""
    joint = parts[0]
    for part in parts[1:]:
        joint = codes_of(np.where((joint < 0) | (part < 0), np.nan, joint * (part.max() + 1.0) + part))
    return joint


def row_for_each(codes: Indices) -> Indices:
    """For each code, a row that has it."""
    rows = np.full(codes.max(initial=-1) + 1, NO_ROW)
    known = np.flatnonzero(codes >= 0)
    rows[codes[known]] = known
    return rows


def row_grid(times: NDArray[Any], series: Indices, measured: Mask, name_rows: Callable[[list[int]], str]) -> Indices:
    """As (times, series), the row that belongs in each cell, or NO_ROW. Rows without a time or a series have none.

    Of two rows for one cell, the one that is `measured` is taken. If both are, that is an error.
    """
    moments = np.full(len(times), -1)
    moments[series >= 0] = codes_of(times[series >= 0])
    shape = (int(moments.max()) + 1, int(series.max()) + 1)
    check_cells(*shape)
    rows = np.flatnonzero(moments >= 0)
    cells = moments * shape[1] + series
    rows = rows[np.lexsort((~measured[rows], cells[rows]))]
    is_repeat = np.diff(cells[rows], prepend=-1) == 0
    grid = np.full(shape, NO_ROW)
    grid.flat[cells[rows[~is_repeat]]] = rows[~is_repeat]
    clashes = rows[is_repeat & measured[rows]]
    if len(clashes) and not _is_clock_change(moments[clashes], grid, times[row_for_each(moments)]):
        twins = np.flatnonzero((cells == cells[clashes.min()]) & (moments >= 0) & measured).tolist()
        more = len(clashes) - len(twins) + 1
        others = f" The same goes for {counted(more, 'more row')}." if more else ""
        raise DataError(
            f"One series has more than one value for the same time, in {name_rows(twins)}.{others} "
            "Keep one row for each series and time, or add such rows up."
        )
    return grid


def _is_clock_change(repeated: Indices, grid: Indices, times: NDArray[Any]) -> bool:
    """When summer time ends, every series has the times of one hour twice."""
    if times.dtype.kind != "M" or len(times) < 2 or np.median(np.diff(times) / _HOUR) > 1:
        return False
    moments, counts = np.unique(repeated, return_counts=True)
    is_in_every_series = (counts == (grid[moments] != NO_ROW).sum(axis=1)).all()
    return bool(is_in_every_series) and len(moments) <= _MOST_REPEATED_TIMES * len(times)


def gathered(values: NDArray[Any], rows: Indices) -> NDArray[Any]:
    """The values in these rows, with a missing one for NO_ROW."""
    taken = values[rows].astype(float) if values.dtype.kind in "iub" else values[rows]
    blanks = {"f": np.nan, "M": "NaT", "m": "NaT"}
    taken[rows == NO_ROW] = blanks.get(taken.dtype.kind, "")
    return taken


def first_known(grid: Indices, known: Mask) -> Indices:
    """For each line of a grid, its first row that is `known`, or NO_ROW."""
    has_value = (grid != NO_ROW) & known[grid]
    return np.where(has_value.any(axis=1), grid[np.arange(len(grid)), has_value.argmax(axis=1)], NO_ROW)


def is_same_along(grid: Indices, values: NDArray[Any], known: Mask) -> bool:
    """Whether the known values agree within each line of a grid."""
    firsts = np.broadcast_to(first_known(grid, known)[:, None], grid.shape)
    has_value = (grid != NO_ROW) & known[grid]
    return bool((values[grid[has_value]] == values[firsts[has_value]]).all())
