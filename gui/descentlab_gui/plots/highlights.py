"""The marks that show which points are selected. They are no part of a picture, and so are never printed."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from descentlab.common.arrays import Mask
from descentlab.reading.table import Table
from descentlab_gui.plots.marks import NO_ROW, FrameCache, Mark, Picture, Points, Series

_GROWTH = 4  # Pixels by which a selected point is wider than the others.
_SIZE_ON_A_LINE = 8


class Highlights:
    def __init__(self) -> None:
        self._table: Table | None = None
        self._selected: Mask = np.zeros(0, bool)
        self._made: FrameCache[Points] = FrameCache()

    def select(self, table: Table, selected: Mask) -> None:
        self._table = table if selected.any() else None
        self._selected = selected
        self._made = FrameCache()

    def over(self, picture: Picture) -> Sequence[Mark]:
        self._made.next_picture()
        if picture.table is None or picture.table is not self._table:
            return ()
        made = [self._made.get(mark, partial(self._highlight, mark)) for mark in picture.marks_with_rows]
        return [mark for mark in made if len(mark.y)]

    def _highlight(self, mark: Series) -> Points:
        assert mark.rows is not None
        points = np.flatnonzero(self._selected[mark.rows] & (mark.rows != NO_ROW))
        size, symbol = (mark.size + _GROWTH, mark.symbol) if isinstance(mark, Points) else (_SIZE_ON_A_LINE, "o")
        key = "selected", type(mark).__name__, mark.name, mark.key
        return Points("", "picked", mark.places(points), mark.heights(points), size, symbol, key=key)
