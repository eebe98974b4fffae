"""Paints the marks that move in every frame over a snapshot of those that do not.

A repaint by pyqtgraph makes dozens of calls into Python, and each takes the interpreter from the training thread.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from descentlab_gui.plots.clipping import FAR, is_far, paint_segments
from descentlab_gui.plots.fields import polygon_of
from descentlab_gui.plots.items import DrawnMark, pen_for
from descentlab_gui.plots.legend import paint_point
from descentlab_gui.plots.marks import Line, Points, Sheet
from descentlab_gui.plots.plot_widget import PlotWidget
from descentlab_gui.plots.sheets import paint_sheet
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.guard import guarded

_SMOOTH_POINTS = 160  # A mark with more points than this is drawn thin and plain, which is much quicker.


@guarded
class LiveLayer(QWidget):
    def __init__(self, parent: QWidget, plot: PlotWidget, moving: Callable[[], Sequence[DrawnMark]]) -> None:
        super().__init__(parent)
        self._plot = plot
        self._moving = moving
        self._backdrop: QPixmap | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def redraw(self, backdrop_too: bool) -> None:
        # Grabbing a hidden widget resizes it first, which would call this again.
        wanted = bool(self._moving()) and self._plot.isVisible()
        if wanted and (backdrop_too or self.isHidden()):
            self.setGeometry(self._plot.geometry())
            self._plot.grid.activate()
            self._backdrop = self._snapshot()
            view = self._plot.view
            self._box = view.sceneBoundingRect()
            (left, right), (bottom, top) = view.viewRange()
            self._origin = np.array([left, top])
            self._scale = np.array([self._box.width(), -self._box.height()]) / [right - left, top - bottom]
            self.update()
        elif wanted:
            self.update(self._box.toRect())
        if wanted == self.isHidden():
            self.setVisible(wanted)

    def _sheets(self) -> list[Sheet]:
        return [drawn.mark for drawn in self._moving() if isinstance(drawn.mark, Sheet)]

    def _snapshot(self) -> QPixmap:
        """A moving sheet lies under all the rest, which is then taken without its background."""
        if not self._sheets():
            opaque: QPixmap = self._plot.grab()
            return opaque
        snapshot = QPixmap(self.size() * self.devicePixelRatio())
        snapshot.setDevicePixelRatio(self.devicePixelRatio())
        snapshot.fill(Qt.GlobalColor.transparent)
        self._plot.scene().prepareForPaint()
        with QPainter(snapshot) as painter:
            painter.setFont(self._plot.font())
            self._plot.scene().render(painter, QRectF(self.rect()), QRectF(self.rect()))
        return snapshot

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._backdrop is None:
            return
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.current().colour("card"))
            painter.setClipRect(self._box.toRect())
            (left, top), (across, down) = self._origin, self._scale
            placing = QTransform(across, 0, 0, down, self._box.left() - left * across, self._box.top() - top * down)
            for sheet in self._sheets():
                paint_sheet(painter, sheet, placing, self._box, theme.current())
            painter.setClipping(False)
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setClipRect(self._box.toRect())
            painter.translate(self._box.topLeft())
            for drawn in self._moving():
                self._paint(painter, drawn)

    def _paint(self, painter: QPainter, drawn: DrawnMark) -> None:
        mark = drawn.mark
        colours = theme.current()
        points = (np.array([drawn.x, drawn.y]).T - self._origin) * self._scale
        gaps = np.isnan(points[:, 0] + points[:, 1])
        ends = [-1, *np.flatnonzero(gaps).tolist(), len(points)]
        few = len(points) <= _SMOOTH_POINTS
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(mark, Line) and mark.dots and not few:
            # A path keeps its width. Separate segments are stroked far sooner than one ragged line.
            painter.setPen(pen_for(mark, colours, self.devicePixelRatio()))
            paint_segments(painter, points)
        elif isinstance(mark, Line):
            pen = pen_for(mark, colours, self.devicePixelRatio())
            # Stroking a wide line costs tens of times what a thin one does.
            pen.setWidthF(pen.widthF() if few else 1.0)
            painter.setPen(pen)
            if is_far(points):
                paint_segments(painter, points)
            else:
                for before, end in pairwise(ends):
                    if end - before > 2:
                        painter.drawPolyline(polygon_of(points[before + 1 : end]))
        points = points.clip(-FAR, FAR)
        if isinstance(mark, Points) and mark.symbol != "o" and few:
            for x, y in points[~gaps].tolist():
                paint_point(painter, mark, QPointF(x, y), colours)
        elif isinstance(mark, Points) or (isinstance(mark, Line) and mark.dots and few):
            size = (mark.size if isinstance(mark, Points) else mark.width + 3) * colours.scale
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
            cap = Qt.PenCapStyle.RoundCap if few else Qt.PenCapStyle.SquareCap
            painter.setPen(QPen(colours.colour(mark.colour), size if few else 3, c=cap))
            painter.drawPoints(polygon_of(points[~gaps]))
