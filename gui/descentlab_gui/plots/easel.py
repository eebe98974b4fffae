"""Prints a picture, on a canvas that is not on the screen."""

from typing import ClassVar

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from descentlab_gui.plots.axes import Range
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.marks import Picture


class Easel:
    """Making a canvas is half the work of printing a picture, so the frames of an animation share one."""

    in_use: ClassVar["Easel | None"] = None

    def __init__(self) -> None:
        self._canvas: Canvas | None = None

    def __enter__(self) -> None:
        Easel.in_use = self

    def __exit__(self, *details: object) -> None:
        Easel.in_use = None

    def canvas(self, density: float, size: QSize) -> Canvas:
        if self._canvas is None:
            self._canvas = Canvas(density)
            self._canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._canvas.resize(size)
        self._canvas.show()
        return self._canvas

    def clear(self) -> None:
        if self._canvas:
            self._canvas.close()
            self._canvas.deleteLater()
        self._canvas = None


def paint_picture(picture: Picture, ranges: tuple[Range, Range] | None, painter: QPainter, rect: QRectF) -> None:
    """Draw a picture afresh, in the light theme and at the size of `rect`."""
    easel = Easel.in_use or Easel()
    copy = easel.canvas(painter.device().devicePixelRatio(), rect.size().toSize())
    x_axis, y_axis = (axis._replace(captioned=True) for axis in (picture.x, picture.y))
    copy.show_picture(picture._replace(x=x_axis, y=y_axis, live=False))
    if ranges:
        copy.zoom_to(ranges)
    copy.view.childGroup.hide()  # The marks play no part in the layout, and would be painted twice for nothing.
    for _ in range(2):  # The axes' widths and their ticks depend on each other.
        copy.widget.grid.activate()
        copy.widget.grab()
    copy.view.childGroup.show()
    for item in copy.widget.scene().items():
        if isinstance(item, pg.ScatterPlotItem):
            item.setExportMode(True, {"antialias": True, "resolutionScale": 1.0})
    copy.widget.scene().render(painter, rect, QRectF(copy.widget.viewport().rect()))
    copy.hide()
    if easel is not Easel.in_use:
        easel.clear()


def paint_canvas(canvas: Canvas, painter: QPainter, rect: QRectF) -> None:
    paint_picture(canvas.picture, canvas.ranges if canvas.moved_by_user else None, painter, rect)
