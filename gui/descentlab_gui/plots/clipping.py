"""Lines and points that reach far outside a plot, such as the path of a run that has diverged.

Qt leaves out an item whose box overflows a whole number of pixels, and is slow to clip a very long line.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QTransform

from descentlab.common.arrays import Floats
from descentlab_gui.widgets.guard import guarded

FAR = 3e4  # Pixels, which is beyond any screen or print.


def is_far(pixels: Floats) -> bool:
    return bool((np.abs(pixels) > FAR).any())


def near_pieces(pixels: Floats) -> Floats:
    """The parts of a line's segments that are not far, as (segments, 2 ends, 2). Each keeps its direction."""
    pieces: Floats = np.stack([pixels[:-1], pixels[1:]], axis=1)
    pieces = pieces[np.isfinite(pieces).all(axis=(1, 2))]
    for axis, side in ((0, 1), (0, -1), (1, 1), (1, -1)):
        pieces = pieces[(side * pieces[:, :, axis] <= FAR).any(axis=1)]
        rows, ends = np.nonzero(side * pieces[:, :, axis] > FAR)
        inner = pieces[rows, 1 - ends]
        step = pieces[rows, ends] - inner
        shares = (side * FAR - inner[:, axis]) / step[:, axis]
        pieces[rows, ends] = inner + shares[:, None] * step
        pieces[rows, ends, axis] = side * FAR
    return pieces


def paint_segments(painter: QPainter, pixels: Floats) -> None:
    painter.drawLines([QLineF(*ends) for ends in near_pieces(pixels).reshape(-1, 4).tolist()])


@guarded
class CurveItem(pg.PlotCurveItem):  # type: ignore[misc]
    def __init__(self, view: Any, **looks: object) -> None:
        self._view = view
        super().__init__(**looks)

    def boundingRect(self) -> QRectF:
        return QRectF(self._view.viewRect())

    def paint(self, painter: QPainter, *details: object) -> None:
        placing = painter.transform()
        pixels = np.column_stack(self.getData()) * [placing.m11(), placing.m22()] + [placing.dx(), placing.dy()]
        if not is_far(pixels):
            super().paint(painter, *details)
            return
        painter.setTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self.opts["pen"])
        paint_segments(painter, pixels)
        painter.setTransform(placing)


@guarded
class ScatterItem(pg.ScatterPlotItem):  # type: ignore[misc]
    def __init__(self, view: Any, **looks: object) -> None:
        self._view = view
        super().__init__(**looks)

    def boundingRect(self) -> QRectF:
        return QRectF(self._view.viewRect())
