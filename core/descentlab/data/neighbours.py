"""Each row's nearest neighbours. They are exact in a table of 2,000 rows, and nearly so in a larger one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.keys import Keys

# To work out no more than about this many distances, a large table is halved again and again, as in a k-d tree.
_DISTANCES = 5_000_000
_SMALLEST_CELL = 128
_DISTANCES_AT_ONCE = 250_000  # They stay in the processor's cache.
_ROWS_THAT_SHOW_WIDTH = 64
_CUTS_TRIED = 200


class Neighbours(NamedTuple):
    """Both are (wanted rows, count), nearest first. Where there are too few neighbours, the distance is infinite."""

    rows: Indices
    distances: Floats


def nearest(points: Floats, wanted: Indices, count: int, twins: Keys | None = None) -> Neighbours:
    """`wanted` rises. A row is not its own neighbour, nor that of a row with the same key among the `twins`."""
    found = Neighbours(np.tile(wanted[:, None], count), np.full((len(wanted), count), np.inf))
    is_wanted = np.zeros(len(points), bool)
    is_wanted[wanted] = True
    identities = np.arange(len(points)) if twins is None else twins
    largest = max(_DISTANCES // max(len(wanted), 1), _SMALLEST_CELL, 4 * count)
    for cell in _cells(points, np.arange(len(points)), is_wanted, largest):
        near = points[cell]
        near -= near[0].copy()
        lengths = np.vecdot(near, near)
        asking = np.flatnonzero(is_wanted[cell])
        taken = min(count, len(cell))
        step = _DISTANCES_AT_ONCE // len(cell) + 1
        for some in np.split(asking, range(step, len(asking), step)):
            squares = (-2 * near[some]) @ near.T
            squares += lengths
            squares[identities[cell[some], None] == identities[cell]] = np.inf
            closest = squares.argpartition(taken - 1, axis=1)[:, :taken]
            closest = np.take_along_axis(closest, np.take_along_axis(squares, closest, 1).argsort(axis=1), 1)
            places = np.searchsorted(wanted, cell[some])
            found.rows[places, :taken] = cell[closest]
            found.distances[places, :taken] = np.take_along_axis(squares, closest, 1) + lengths[some, None]
    return found._replace(distances=np.sqrt(found.distances.clip(0)))


def _cells(points: Floats, rows: Indices, is_wanted: Mask, largest: int) -> Iterator[Indices]:
    """Those of the cells that hold a wanted row."""
    if not is_wanted[rows].any():
        return
    if len(rows) <= largest:
        yield rows
        return
    widest = points[rows[:: len(rows) // _ROWS_THAT_SHOW_WIDTH]].std(axis=0).argmax()
    places = points[rows, widest]
    # The cut goes through the widest gap near the middle, so that it seldom parts close neighbours.
    room = min(_CUTS_TRIED, len(rows) // 8)
    middle = slice(len(rows) // 2 - room, len(rows) // 2 + room)
    order = places.argpartition([middle.start, middle.stop])
    order[middle] = order[middle][places[order[middle]].argsort()]
    half = middle.start + 1 + int(np.diff(places[order[middle]]).argmax())
    ranked = rows[order]
    yield from _cells(points, ranked[:half], is_wanted, largest)
    yield from _cells(points, ranked[half:], is_wanted, largest)
