"""The part of a plane that a picture shows, with a unit as long on one axis as on the other."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QSize

from descentlab.common.arrays import Floats
from descentlab.training.surface import Extent
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.card import Plot

# Half the height is at least this share of the largest coordinate, so that a surface shows more than rounding error.
_LEAST_HALF_HEIGHT_SHARE = 1e-6
_FARTHEST = 1e100  # A plot cannot be moved much further than this.
_USUAL_AXES = QSize(68, 48)  # What the axes and margins take of a canvas.
_MOST_SHAPES = 5


def extent_around(points: Floats, aspect: float, margin: float, least_half_height: float = 0.0) -> Extent:
    """The extent, of this width to height, that is `margin` times as large as `points`, (points, 2)."""
    points = points.clip(-_FARTHEST, _FARTHEST)
    low = points.min(axis=0)
    high = points.max(axis=0)
    across, up = (high - low) / 2 * margin
    half_height = max(up, across / aspect, _LEAST_HALF_HEIGHT_SHARE * np.abs(points).max(), least_half_height)
    half_height = max(half_height, 1 / _FARTHEST)
    half_width = half_height * aspect
    a, b = (low + high) / 2
    return float(a - half_width), float(a + half_width), float(b - half_height), float(b + half_height)


def extent_in_units(points: Floats, units: Floats, margin: float, least: float) -> Extent:
    """For axes that have nothing in common. Each reaches at least `least` of its own unit to either side."""
    left, right, _, _ = extent_around(points[:, [0, 0]], 1.0, margin, least * units[0])
    bottom, top, _, _ = extent_around(points[:, [1, 1]], 1.0, margin, least * units[1])
    return left, right, bottom, top


def contains(extent: Extent, points: Floats) -> bool:
    left, right, bottom, top = extent
    return bool(((points >= (left, bottom)) & (points <= (right, top))).all())


def aspect_of(canvas: Canvas) -> float:
    """The plot's width over its height, to a tenth, so that a slight resizing needs no new surface.

    The axes' true widths follow from the extent. To go by them could make two extents take turns for ever.
    """
    box = canvas.size() - _USUAL_AXES * canvas.theme.scale
    aspect: float = max(box.width(), 1) / max(box.height(), 1)
    return round(aspect, 1) or 0.1


class SteadyAspect:
    """The shape for which a plot's surface is made.

    A surface brings a legend and a caption, which take room from the canvas, so two surfaces could call for each other
    for ever. The shape therefore changes only a few times, until the plot is resized or shows something else.
    """

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._occasion: object = None
        self._shapes: list[float] = []

    def for_picture_of(self, subject: Hashable) -> float:
        canvas = self._plot.canvas
        aspect = aspect_of(canvas)
        occasion = hash(subject), self._plot.size(), canvas.theme.scale  # Its hash keeps no table alive.
        if occasion != self._occasion:
            self._occasion = occasion
            self._shapes = [aspect]
        elif aspect != self._shapes[-1] and len(self._shapes) < _MOST_SHAPES:
            self._shapes.append(aspect)
        return self._shapes[-1]


def users_extent(canvas: Canvas) -> Extent | None:
    """That to which the plot has been dragged or zoomed, if it has."""
    if not canvas.moved_by_user:
        return None
    (left, right), (bottom, top) = canvas.ranges
    return left, right, bottom, top
