"""Pictures of a target against one other column. They come from the table itself, so no row is hidden."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.common.errors import DataError
from descentlab.data.describe import MAX_CATEGORIES
from descentlab.data.recipe import Recipe
from descentlab.data.series import timeline
from descentlab.data.variables import encode
from descentlab.reading.table import Column, Table
from descentlab_gui.plots.marks import Axis, Line, Mark, Picture, Points
from descentlab_gui.views.pictures.fit import padded
from descentlab_gui.views.pictures.wild import wild_points
from descentlab_gui.widgets.cell_text import heading

_STRIP_WIDTH = 0.5  # Of the distance between two categories.
_MOST_LARGE_DOTS = 300  # More points than this are drawn smaller, or they would merge in a small plot.
_SPREADING_STEP = (5**0.5 - 1) / 2  # Its multiples fill a strip evenly, and the same way every time.


class _Side(NamedTuple):
    axis: Axis
    places: Floats  # For each row of the table.
    order: Indices | None = None  # For a time, the rows that have one, earliest first.


class Scatters:
    """One picture for each input and, before those, one against time if the table is a series."""

    def __init__(self, table: Table, recipe: Recipe, target: Column, excluded: Mask, wild: Indices) -> None:
        self._table = table
        self._target = target
        self._excluded = excluded
        self._wild = wild
        given = list(zip(table.columns, recipe.roles, strict=True))
        self._times = [column for column, role in given if role == "time"]
        inputs = [column for column, role in given if role == "input"]
        self.against: list[Column | None] = [None, *inputs] if recipe.series else [*inputs]  # None is the time.

    def picture(self, column: Column | None) -> Picture:
        try:
            x = _side(column, _SPREADING_STEP) if column else self._time()
            y = self._heights
        except DataError as error:
            return Picture(message=str(error))
        size = 5 if self._table.n_rows <= _MOST_LARGE_DOTS else 3.5
        used = np.flatnonzero(~self._excluded)
        marks: list[Mark] = []
        if x.order is not None:
            heights = np.where(self._excluded, np.nan, y.places)[x.order]
            marks.append(Line("", "faint", x.places[x.order], heights, width=1.0))
        usual = np.setdiff1d(used, self._wild, assume_unique=True)
        marks.append(Points("included", 0, x.places[usual], y.places[usual], size, rows=usual))
        if len(self._wild):
            marks.append(wild_points(x.places[self._wild], y.places[self._wild], self._wild))
        if len(left_out := np.flatnonzero(self._excluded)):
            marks.append(Points("excluded", "faint", x.places[left_out], y.places[left_out], 9, "x", rows=left_out))
        y_axis = _without_far_ones(y, used)._replace(captioned=False)
        return Picture(marks, _without_far_ones(x, used), y_axis, zoom_key=self._table, table=self._table)

    @cached_property
    def _heights(self) -> _Side:
        return _side(self._target, 2**0.5)  # With the same step on both axes, each cell would be a diagonal line.

    def _time(self) -> _Side:
        line = timeline(self._times, self._table.n_rows, ~self._target.missing)
        places = np.full(self._table.n_rows, np.nan)
        places[line.order] = encode(line.times)
        return _Side(Axis(line.name, time=line.times.dtype.kind == "M"), places, line.order)


def _without_far_ones(side: _Side, used: Indices) -> Axis:
    """An excluded value that is further from the rest than they are wide must not squash them."""
    places = side.places[used]
    if side.axis.limits or len(used) == len(side.places) or np.isnan(places).all():
        return side.axis
    low, high = padded(places, 1.0)
    is_far = (side.places < low) | (side.places > high)
    return side.axis._replace(limits=padded(side.places[~is_far])) if is_far.any() else side.axis


def _side(column: Column, spreading_step: float) -> _Side:
    if column.kind in ("number", "time"):
        return _Side(Axis(heading(column), time=column.kind == "time"), encode(column.values))
    names = set(column.values) - {""}
    if not 0 < len(names) <= MAX_CATEGORIES:
        raise DataError(f"“{column.name}” has {len(names):,} different texts, which cannot be plotted.")
    axis = Axis(heading(column), names=tuple(sorted(names)), limits=(-0.5, len(names) - 0.5))
    spread = _STRIP_WIDTH * (np.arange(len(column.values)) * spreading_step % 1 - 0.5)
    return _Side(axis, encode(column.values, axis.names) + spread)
