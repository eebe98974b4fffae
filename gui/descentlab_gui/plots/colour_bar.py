"""The bar that tells what a picture's colours stand for, painted the same way on screen and in print."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from descentlab.common.wording import number
from descentlab_gui.plots.axes import ticks
from descentlab_gui.plots.marks import Axis, Contours, Heat, Picture, Tiles
from descentlab_gui.widgets import theme as themes
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.theme import Theme
from descentlab_gui.widgets.wording import tip

BAR_WIDTH = 66
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_HEAT_BANDS = 28
_MOST_HEAT_GAPS = 8
_DIGITS = 6  # More would not fit beside the bar. A round level has few.
_NARROW = 1e-3  # Levels within this share of each other are given as heights above the lowest.
_LABEL_LINES = 1.5  # Labels stand at least this many lines of text apart.
_TICK = 4  # Pixels. It lies within the bar, since beside a number it would pass for a minus sign.


class Scale(NamedTuple):
    title: str
    levels: tuple[float, ...]  # The edges of the bands, rising.
    shade: Callable[[Theme, float], QColor]
    is_even: bool  # If not, the levels are themselves round numbers.

    def labels(self, room: int) -> list[tuple[float, str]]:
        """At most `room` gaps between round values, each with its share of the way up the bar."""
        low = self.levels[0]
        high = self.levels[-1]
        bands = len(self.levels) - 1
        if not self.is_even:
            chosen = range(0, bands + 1, ceil(bands / room))
            if high - low < _NARROW * abs(low):
                return [(i / bands, f"+{number(self.levels[i] - low, 2)}" if i else number(low)) for i in chosen]
            return [(i / bands, number(self.levels[i], _DIGITS)) for i in chosen]
        if high <= low:
            return [(0.5, number(low))]
        found = ticks(Axis(), low, high, min(room, _MOST_HEAT_GAPS))
        return [((value - low) / (high - low), text) for value, text in found]


def scale_in(picture: Picture) -> Scale | None:
    for mark in picture.marks:
        if isinstance(mark, Contours):
            return Scale(mark.name, tuple(mark.levels.tolist()), Theme.shade, is_even=False)
        if isinstance(mark, Heat | Tiles):
            levels = np.linspace(*mark.limits, _HEAT_BANDS + 1)
            return Scale(mark.quantity, tuple(levels.tolist()), Theme.warmth, is_even=True)
    return None


def paint_colour_bar(painter: QPainter, scale: Scale, rect: QRectF, theme: Theme) -> None:
    line = painter.fontMetrics().height()
    bar = QRectF(rect.left() + 2, rect.top() + 1.7 * line, 10, max(rect.height() - 1.7 * line - 38, 20))
    bands = len(scale.levels) - 1
    for i in range(bands):
        top = bar.bottom() - (i + 1) * bar.height() / bands
        band = QRectF(bar.left(), top, bar.width(), bar.height() / bands + 0.5)
        painter.fillRect(band, scale.shade(theme, i / (bands - 1)))
    painter.setPen(theme.colour("edge"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(bar)
    painter.setPen(theme.colour("muted"))
    title = painter.fontMetrics().elidedText(scale.title, Qt.TextElideMode.ElideRight, int(rect.width()) - 2)
    painter.drawText(QRectF(rect.left() + 2, rect.top(), rect.width(), line), _LEFT, title)
    for share, text in scale.labels(max(int(bar.height() / (_LABEL_LINES * line)), 1)):
        y = bar.bottom() - share * bar.height()
        painter.drawLine(QLineF(bar.right() - _TICK, y, bar.right(), y))
        painter.drawText(QRectF(bar.right() + 4, y - line / 2, rect.width(), line), _LEFT, text)


@guarded
class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.retheme()

    def retheme(self) -> None:
        self.setFixedWidth(themes.scaled(BAR_WIDTH))

    def sizeHint(self) -> QSize:
        return QSize(BAR_WIDTH, 80)

    def show_picture(self, picture: Picture) -> None:
        if (scale := scale_in(picture)) != self.scale:
            self.scale = scale
            self.setToolTip(tip(scale.title if scale else ""))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale:
            with QPainter(self) as painter:
                paint_colour_bar(painter, self.scale, QRectF(self.rect()), themes.current())
