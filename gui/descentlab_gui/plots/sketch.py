"""Paints a small picture directly, with no canvas. Dozens of these can be redrawn in every frame of a drag.

Both axes must have limits. Lines, points, bands, guides and regions are drawn, and nothing can be zoomed.
"""

from itertools import pairwise
from math import ceil

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from descentlab.common.arrays import Floats, Mask
from descentlab_gui.plots.axes import framing, placed, ticks
from descentlab_gui.plots.fields import polygon_of
from descentlab_gui.plots.items import pen_for
from descentlab_gui.plots.marks import Axis, Band, Guide, Line, Mark, Picture, Points, Region
from descentlab_gui.widgets.shortening import shortened
from descentlab_gui.widgets.theme import Theme

_FAR = 20.0  # Sides of the box. Qt is slow to clip lines that run further than this.
_BAND = 0.2
_FADED_BAND = 0.06
_REGION = 0.14
_LINES_PER_TICK = 2.4  # Of text, between the labels of a y axis.
_LETTERS_PER_TICK = 5
_GAP = 4
_CENTRED = Qt.AlignmentFlag.AlignCenter


def shares_of(values: Floats | float, axis: Axis) -> Floats:
    """Where values lie along an axis, from 0 to 1."""
    low, high = framing(None, axis, stepped=False, horizontal=False)
    shares: Floats = np.atleast_1d((placed(values, axis) - low) / (high - low)).clip(-_FAR, _FAR)
    return shares


def _ticks(axis: Axis, room: float) -> list[tuple[float, str]]:
    """Each label with its share of the way along."""
    low, high = framing(None, axis, stepped=False, horizontal=False)
    found = ticks(axis, low, high, max(int(room), 3))
    return [((place - low) / (high - low), text) for place, text in found if low <= place <= high]


def _y_ticks(metrics: QFontMetrics, box: QRectF, axis: Axis) -> list[tuple[float, str]]:
    found = _ticks(axis, box.height() / (_LINES_PER_TICK * metrics.height()) + 2)
    return [(box.bottom() - share * box.height(), text) for share, text in found]


def paint_sketch(painter: QPainter, box: QRectF, picture: Picture, theme: Theme) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(theme.colour("grid"))
    painter.drawLines(
        [QLineF(box.left(), y, box.right(), y) for y, _ in _y_ticks(painter.fontMetrics(), box, picture.y)]
    )
    painter.setPen(theme.colour("edge"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
    painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in picture.marks:
        _paint_mark(painter, box, picture, mark, theme)
    painter.restore()


def _paint_mark(painter: QPainter, box: QRectF, picture: Picture, mark: Mark, theme: Theme) -> None:
    def pixels(x: Floats | float, y: Floats | float) -> Floats:
        across = box.left() + shares_of(x, picture.x) * box.width()
        return np.column_stack([across, box.bottom() - shares_of(y, picture.y) * box.height()])

    if isinstance(mark, Band):
        lows = pixels(mark.x, mark.low)
        highs = pixels(mark.x, mark.high)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(mark.colour, _FADED_BAND if mark.faded else _BAND))
        for run in _runs(np.isfinite(lows[:, 1] + highs[:, 1])):
            painter.drawPolygon(polygon_of(np.vstack([lows[run], highs[run][::-1]])))
    elif isinstance(mark, Line):
        points = pixels(mark.places(), mark.y)
        is_there = np.isfinite(points[:, 1])
        pen = pen_for(mark, theme, painter.device().devicePixelRatio())
        painter.setPen(pen)
        for run in _runs(is_there):
            painter.drawPolyline(polygon_of(points[run]))
        if mark.dots:
            painter.setPen(QPen(pen.color(), mark.width + 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polygon_of(points[is_there]))
    elif isinstance(mark, Points):
        points = pixels(mark.places(), mark.y)
        painter.setPen(QPen(theme.colour("card"), 1.5))
        painter.setBrush(theme.colour(mark.colour))
        for x, y in points[np.isfinite(points).all(axis=1)].tolist():
            painter.drawEllipse(QPointF(x, y), mark.size / 2, mark.size / 2)
    elif isinstance(mark, Guide) and np.isfinite(mark.value):
        ((x, y),) = pixels(mark.value, mark.value).round() + 0.5
        painter.setPen(pen_for(mark, theme, painter.device().devicePixelRatio()))
        painter.drawLine(
            QLineF(x, box.top(), x, box.bottom()) if mark.upright else QLineF(box.left(), y, box.right(), y)
        )
    elif isinstance(mark, Region):
        left, right = box.left() + shares_of(np.array([mark.start, mark.end]), picture.x) * box.width()
        painter.fillRect(QRectF(left, box.top(), right - left, box.height()), theme.colour(mark.colour, _REGION))


def _runs(is_there: Mask) -> list[slice]:
    """The stretches between gaps that have at least two points."""
    gaps = [-1, *np.flatnonzero(~is_there).tolist(), len(is_there)]
    return [slice(before + 1, after) for before, after in pairwise(gaps) if after - before > 2]


def paint_x_labels(painter: QPainter, box: QRectF, axis: Axis, theme: Theme) -> None:
    """In one line under the box. Those that would run into each other are left out."""
    metrics = painter.fontMetrics()
    found = _ticks(axis, box.width() / (_LETTERS_PER_TICK * metrics.averageCharWidth()) + 1)
    if not found:
        return
    pitch = (found[1][0] - found[0][0] if len(found) > 1 else 1.0) * box.width()
    widest = max(metrics.horizontalAdvance(text) for _, text in found)
    if axis.names:
        widest = min(widest, _LETTERS_PER_TICK * metrics.averageCharWidth())
    every = ceil((widest + _GAP) / max(pitch, 1.0))
    painter.setPen(theme.colour("muted"))
    end = -np.inf
    for share, text in found[::every]:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, ceil(every * pitch) - _GAP + 1)
        width = metrics.horizontalAdvance(text) + 1
        left = min(max(box.left() + share * box.width() - width / 2, box.left()), box.right() - width)
        if left >= end:
            painter.drawText(QRectF(left, box.bottom() + 1, width, metrics.height()), _CENTRED, text)
            end = left + width + (0 if axis.names else _GAP)


def y_labels_width(metrics: QFontMetrics, box: QRectF, axis: Axis) -> int:
    """The room that the labels and the caption need, beside a sketch as high as `box`."""
    widest = max((metrics.horizontalAdvance(text) for _, text in _y_ticks(metrics, box, axis)), default=0)
    return metrics.height() + _GAP + widest


def paint_y_labels(painter: QPainter, box: QRectF, axis: Axis, theme: Theme) -> None:
    """`box` is the room for them, to the left of a sketch and as high as that. The caption runs up its left side."""
    line = painter.fontMetrics().height()
    painter.setPen(theme.colour("muted"))
    for y, text in _y_ticks(painter.fontMetrics(), box, axis):
        top = min(max(y - line / 2, box.top() - 2), box.bottom() + 2 - line)
        place = QRectF(box.left(), top, box.width() - 1, line)
        painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    caption = shortened(axis.label, painter.fontMetrics(), int(box.height()))
    painter.drawText(QRectF(0, 0, box.height(), line), _CENTRED, caption)
    painter.restore()
