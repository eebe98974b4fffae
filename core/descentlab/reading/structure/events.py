"""Finds the rows in which an instrument marks an event, such as the end of a segment, by a negative time."""

import numpy as np

from descentlab.common.arrays import Mask
from descentlab.reading.table import Column

_MOST_EVENTS = 0.02  # As a share of the rows.
# The other cells of such a row hold no readings, so one leaps by this many of its column's longest steps.
_LEAP = 10


@np.errstate(all="ignore")
def event_rows(columns: list[Column]) -> Mask:
    """Rows whose negative whole number breaks a rising first column, and which are out of line in another too."""
    first, *others = columns
    none = np.zeros(len(first.values), bool)
    if first.kind != "number" or not first.values[0] >= 0:
        return none
    marked: Mask = first.values < 0
    if not 0 < marked.mean() <= _MOST_EVENTS or (first.values[marked] % 1).any():
        return none
    if not (np.diff(first.values[~marked]) > 0).all():
        return none
    rows = np.flatnonzero(marked)
    earlier = np.flatnonzero(~marked)[rows - np.arange(len(rows)) - 1]
    leaps = np.zeros(len(rows), bool)
    for values in (column.values for column in others if column.kind == "number"):
        longest = np.fmax.reduce(np.abs(np.diff(values[~marked])))
        leaps |= np.abs(values[rows] - values[earlier]) > _LEAP * longest
    return marked if leaps.all() else none
