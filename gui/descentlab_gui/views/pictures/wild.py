"""How rows that were left out as wild look in any plot."""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab_gui.plots.marks import Points
from descentlab_gui.views.pictures.fit import padded

_SIZE = 10


def wild_points(x: Floats, y: Floats, rows: Indices) -> Points:
    return Points("wild", "alarm", x, y, _SIZE, "d", rows=rows)


def wild_points_beside(others: Floats, x: Floats, y: Floats, rows: Indices, log: bool) -> list[Points]:
    """One that is further from the `others` than they are wide would flatten them, so it is an arrow at that height."""
    low, high = np.exp(padded(np.log(others), 1.0)).tolist() if log else padded(others, 1.0)
    is_above = y > high
    is_below = y < low
    is_near = ~(is_above | is_below)
    marks = [wild_points(x[is_near], y[is_near], rows[is_near])]
    for symbol, own in (("t1", is_above), ("t", is_below)):
        points = wild_points(x[own], y[own], rows[own])
        arrows = replace(points, name="off scale", symbol=symbol, key=symbol, drawn_within=(low, high))
        marks.append(arrows)
    return [mark for mark in marks if len(mark.y)]
