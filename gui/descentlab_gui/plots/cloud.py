"""Thins a cloud of points to those that can be told apart, so that no outlier is lost."""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab_gui.plots.axes import Range, placed
from descentlab_gui.plots.marks import Axis, Mark, Picture, Points

MOST_UNTHINNED = 3000
# Cells along each axis. On a plot of the usual size a cell is about as wide as a dot.
_CELLS = 90
# An even sample as well keeps the cloud darker where it is denser.
_SAMPLE = 1500
_AT_ONCE = 32_768  # Points. So few stay in the processor's cache.


def worth_drawing(mark: Points, x_axis: Axis, y_axis: Axis, window: tuple[Range, Range] | None) -> Indices:
    if window is None and mark.overview is not None:
        return mark.overview
    if mark.x is None or len(mark.y) <= MOST_UNTHINNED:
        return np.arange(len(mark.y))
    return positions(placed(mark.x, x_axis), placed(mark.y, y_axis), window)


def thinned_ahead(picture: Picture) -> Picture:
    """For a job that makes a picture of very many points, which the window would pause to thin."""

    def thinned(mark: Mark) -> Mark:
        if not isinstance(mark, Points):
            return mark
        return replace(mark, overview=worth_drawing(mark, picture.x, picture.y, None))

    return picture._replace(marks=list(map(thinned, picture.marks)))


def positions(x: Floats, y: Floats, window: tuple[Range, Range] | None) -> Indices:
    """The rising positions of one point in every occupied cell, and of the extremes. `window` is what can be seen."""
    seen = np.isfinite(x + y)
    for values, (low, high) in zip((x, y), window or (), strict=False):
        seen &= (values >= low) & (values <= high)
    rows = np.flatnonzero(seen)
    if len(rows) <= MOST_UNTHINNED:
        return rows
    if len(rows) < len(x):
        x = x[rows]
        y = y[rows]
    owners = np.zeros(_CELLS * _CELLS, np.intp)
    extremes = [x.argmin(), x.argmax(), y.argmin(), y.argmax()]
    x_range = x[extremes[:2]]
    y_range = y[extremes[2:]]
    for start in range(0, len(rows), _AT_ONCE):
        part = np.s_[start : start + _AT_ONCE]
        cells = _cell(x[part], *x_range) * _CELLS + _cell(y[part], *y_range)
        owners[cells] = np.arange(start, start + len(cells))
    sample = np.arange(0, len(rows), len(rows) // _SAMPLE)
    chosen: Indices = np.unique(np.concatenate([owners, extremes, sample]))
    return rows[chosen]


def _cell(values: Floats, low: float, high: float) -> Indices:
    cells: Indices = ((values - low) * ((_CELLS - 1) / (high - low or 1.0))).astype(np.intp)
    return cells
