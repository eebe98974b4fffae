"""Many small maps of one stretch of the plane, side by side in a card. They need no axes, so no canvas."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from descentlab.common.wording import number
from descentlab_gui.plots.axes import shown
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.colour_bar import ColourBar
from descentlab_gui.plots.fields import heat_image
from descentlab_gui.plots.marks import Picture, Tiles
from descentlab_gui.widgets import theme as themes
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.theme import Theme
from descentlab_gui.widgets.wording import tip

_GAP = 4
_LINES_FOR_A_NAME = 2.2  # Maps that would be smaller than this many lines of text go without their names.


def tile_places(count: int, rect: QRectF, above: int = 0) -> list[QRectF]:
    """Squares in rows, as large as fit, in the middle of `rect`. Each has so many pixels free `above` it."""

    def pitch_of(across: int) -> float:
        return min((rect.width() + _GAP) / across, (rect.height() + _GAP) / ceil(count / across) - above)

    across = max(range(1, count + 1), key=pitch_of)
    pitch = int(pitch_of(across))
    down = pitch + above
    left = round(rect.center().x() - (across * pitch - _GAP) / 2)
    top = round(rect.center().y() - (ceil(count / across) * down - _GAP) / 2) + above
    side = max(pitch - _GAP, 1)
    return [QRectF(left + i % across * pitch, top + i // across * down, side, side) for i in range(count)]


def room_for_names(names: Sequence[str], rect: QRectF, metrics: QFontMetrics) -> int:
    """The height of a line above each map, or 0 if the maps would be too small beside their names."""
    side = tile_places(len(names), rect, metrics.height())[0].width()
    fits = side >= max(_LINES_FOR_A_NAME * metrics.height(), *map(metrics.horizontalAdvance, names))
    return metrics.height() if fits else 0


@guarded
class TileBoard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture()
        self.setMouseTracking(True)
        self.setMinimumSize(120, 90)

    @property
    def tiles(self) -> Tiles | None:
        return next((mark for mark in self.picture.marks if isinstance(mark, Tiles)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, QRectF(self.rect()), themes.current())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        QToolTip.showText(event.globalPosition().toPoint(), tip(self.describe(event.position())), self)

    def paint(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        if not (tiles := self.tiles):
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(theme.colour("ink"))
        above = room_for_names(tiles.names, rect, painter.fontMetrics())
        places = tile_places(len(tiles.names), rect, above)
        for name, values, place in zip(tiles.names, tiles.values, places, strict=True):
            painter.drawImage(place, heat_image(values.T[::-1], tiles.limits, theme))
            if above:
                tag = QRectF(place.left(), place.top() - above, place.width(), above)
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)

    def describe(self, position: QPointF) -> str:
        if not (tiles := self.tiles):
            return ""
        rect = QRectF(self.rect())
        places = tile_places(len(tiles.names), rect, room_for_names(tiles.names, rect, self.fontMetrics()))
        for name, values, place in zip(tiles.names, tiles.values, places, strict=True):
            if place.contains(position):
                i = round((position.x() - place.left()) / place.width() * (len(tiles.x) - 1))
                j = round((place.bottom() - position.y()) / place.height() * (len(tiles.y) - 1))
                sides = (self.picture.x, tiles.x[i]), (self.picture.y, tiles.y[j])
                where = [f"{axis.label}: {shown(value, axis)}" for axis, value in sides]
                return "\n".join([f"{name}: {number(values[i, j])}", *where])
        return ""


class TileCard(Card):
    def __init__(self, title: str, explanation: str) -> None:
        self.board = TileBoard()
        super().__init__(title, explanation, self.board)
        self._bar = ColourBar()
        self.body.addWidget(self._bar)

    def show_picture(self, picture: Picture) -> None:
        super().show_picture(picture)
        self._bar.show_picture(picture)
        self.board.picture = picture
        self.board.update()

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        self.board.paint(painter, rect, themes.LIGHT)
