"""A pyqtgraph plot that shows a Picture, and tells what is under the mouse."""

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from descentlab.common.arrays import Indices, Mask
from descentlab.reading.table import Table
from descentlab_gui.plots import pointing
from descentlab_gui.plots.axes import LARGEST_POWER, Range, framing
from descentlab_gui.plots.highlights import Highlights
from descentlab_gui.plots.items import DrawnMark
from descentlab_gui.plots.live_layer import LiveLayer
from descentlab_gui.plots.marks import Axis, Picture
from descentlab_gui.plots.plot_widget import PlotWidget
from descentlab_gui.plots.sheets import sheet_in
from descentlab_gui.plots.viewport_watch import ViewportWatch
from descentlab_gui.widgets import theme as themes
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import column
from descentlab_gui.widgets.looks import label
from descentlab_gui.widgets.theme import Theme

_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
# A live picture keeps its range until that is this many times too wide. It is just over one doubling.
_MOST_SLACK = 2.1


@guarded
class Canvas(QWidget):
    """Drag or use the arrow keys to pan, scroll or use + and - to zoom, and press Home to see all again."""

    hovered = Signal(object)  # The x under the mouse, or None.
    clicked = Signal(float, float, object)  # x, y, and the mark there or None.
    reframed = Signal()
    pressed = Signal(bool)  # The left button has gone down. True if that makes a double click.
    double_clicked = Signal()  # Only when it shows everything. Otherwise a double click makes it do so.

    def __init__(self, printing: float = 0.0) -> None:
        """`printing` is the pixel density of the page, for a canvas that is not meant for the screen."""
        super().__init__()
        self._printing = printing
        self.widget = PlotWidget()
        self._x_axis = self.widget.axes["bottom"]
        self._y_axis = self.widget.axes["left"]
        self.view = self.widget.view
        self.view.disableAutoRange()
        self.view.setLimits(xMin=-1e151, xMax=1e151, yMin=-1e151, yMax=1e151)
        self.view.sigRangeChangedManually.connect(self._keep_users_view)
        self._cursor = pg.InfiniteLine(angle=90)
        self._cursor.hide()
        self.view.addItem(self._cursor, ignoreBounds=True)
        self.setLayout(column(self.widget))
        self.picture = Picture()
        self.moved_by_user = False
        self.drawn: dict[object, DrawnMark] = {}
        self._highlights = Highlights()
        self._ranges: tuple[Range, Range] | None = None
        self.layer = LiveLayer(self, self.widget, lambda: [drawn for drawn in self.drawn.values() if drawn.moving])
        self._message = label(look="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.readout = label(look="readout")
        self._pointer = QPoint()  # Where the readout is about.
        for overlay in (self._message, self.readout):
            overlay.setParent(self)
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        self._watch = ViewportWatch(self)
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.retheme()

    @property
    def theme(self) -> Theme:
        return themes.LIGHT if self._printing else themes.current()

    @property
    def _density(self) -> float:
        return self._printing or self.devicePixelRatio()

    @property
    def ranges(self) -> tuple[Range, Range]:
        (left, right), (bottom, top) = self.view.viewRange()
        return (left, right), (bottom, top)

    def retheme(self) -> None:
        self.setMinimumSize(QSize(120, 90) * self.theme.scale)
        self.widget.setBackground(self.theme.card)
        self._cursor.setPen(self.theme.muted, width=self.devicePixelRatio())
        self._wipe()
        self.show_picture(self.picture)

    def show_picture(self, picture: Picture) -> None:
        before = self.picture
        self.picture = picture
        if (before.x.log, before.y.log) != (picture.x.log, picture.y.log):
            self._wipe()
        if _what_is_plotted(before) != _what_is_plotted(picture):
            self.readout.hide()
            self.moved_by_user = False
            self._ranges = None
        if before.same_scale != picture.same_scale:
            self.view.setAspectLocked(picture.same_scale)
            self._ranges = None
        if (before.message, bool(before.marks)) != (picture.message, bool(picture.marks)):
            self._message.setText(picture.message)
            self._message.setVisible(bool(picture.message))
        changed = (before.x, before.y) != (picture.x, picture.y) or not self.drawn
        if changed:
            self._x_axis.describe(picture.x, self.theme, self._density)
            self._y_axis.describe(picture.y, self.theme, self._density)
        for axis in (self._x_axis, self._y_axis):
            axis.show_grid(sheet_in(picture) is None)
        changed |= self._draw_marks(picture)
        follows_marks = picture.x.limits is None or picture.y.limits is None
        if not self.moved_by_user and (changed or follows_marks or self._ranges is None):
            changed |= self._frame((self._framing(0, picture.x), self._framing(1, picture.y)))
        self.layer.redraw(changed)
        if self.readout.isVisible():
            self._read_out(self._pointer)

    def _draw_marks(self, picture: Picture) -> bool:
        """Whether any item has changed. A mark takes over the items of the last picture's mark with the same key."""
        unclaimed = self.drawn
        self.drawn = {}
        changed = False
        window = self.ranges if self.moved_by_user else None
        for depth, mark in enumerate([*picture.marks, *self._highlights.over(picture)]):
            key = type(mark), mark.name if mark.key is None else mark.key
            drawn = unclaimed.pop(key, None)
            if drawn is None:
                axes = picture.x, picture.y
                drawn = DrawnMark(self.view, self.theme, axes, cached=not self._printing, density=self._density)
            changed |= drawn.show(mark, depth, window, picture.live)
            self.drawn[key] = drawn
        for drawn in unclaimed.values():
            drawn.remove()
        return changed or bool(unclaimed)

    def highlight(self, table: Table, selected: Mask) -> None:
        """Mark the points of these rows, in this picture and in any later one of that table."""
        self._highlights.select(table, selected)
        self.layer.redraw(self._draw_marks(self.picture))

    def row_at(self, position: QPoint) -> int | None:
        hit = pointing.nearest(self, position, pointing.REACH, self.picture.marks_with_rows)
        return hit.row if hit else None

    def rows_in(self, box: QRect) -> Indices:
        """The rows of all the points in a box, whether they were drawn or thinned away."""
        return pointing.rows_in(self, box)

    def reset_view(self) -> None:
        self.moved_by_user = False
        self._ranges = None
        self._wipe()
        self.show_picture(self.picture)
        self.reframed.emit()

    def zoom_to(self, ranges: tuple[Range, Range]) -> None:
        self._frame(ranges)
        self._keep_users_view()

    def show_cursor(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None)
        if x is not None:
            self._cursor.setValue(x)
        self.layer.redraw(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.readout.hide()
        self._message.setGeometry(self.rect().adjusted(60, 0, -16, -36))
        self.layer.redraw(True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The viewport has dealt with it, so it must not go on to the card."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        (left, right), (bottom, top) = self.ranges
        if key in _PANS:
            across, up = _PANS[key]
            self.view.translateBy(x=across * (right - left) / 10, y=up * (top - bottom) / 10)
            self._keep_users_view()
        elif key in _ZOOMS:
            self.view.scaleBy((_ZOOMS[key], _ZOOMS[key]))
            self._keep_users_view()
        elif key == Qt.Key.Key_Home:
            self.reset_view()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clicked.emit((left + right) / 2, (bottom + top) / 2, None)
        else:
            super().keyPressEvent(event)

    def point_at(self, position: QPoint | None) -> None:
        """Show the values under the mouse."""
        if position is None or not self.is_in_plot(position):
            self.readout.hide()
            self.hovered.emit(None)
            return
        self._read_out(position)
        x, _ = self.value_at(position)
        self.hovered.emit(x)

    def _read_out(self, position: QPoint) -> None:
        self._pointer = position
        text = pointing.describe(self, position)
        self.readout.setText(text)
        pointing.move_readout(self, position)
        self.readout.setVisible(bool(text))

    def click_at(self, position: QPoint) -> None:
        if self.is_in_plot(position):
            hit = pointing.nearest(self, position, pointing.REACH, self.picture.marks)
            x, y = self.value_at(position)
            self.clicked.emit(x, y, hit.mark if hit else None)

    def double_click(self) -> None:
        if self.moved_by_user:
            self.reset_view()
        else:
            self.double_clicked.emit()

    def share_left_edge(self, width: int) -> None:
        """Make the y axis this wide at least, as that of a plot above or below is."""
        self._y_axis.least_width = width
        self._y_axis.make_room()

    def is_in_plot(self, position: QPoint) -> bool:
        return bool(self.view.sceneBoundingRect().contains(QPointF(position)))

    def value_at(self, position: QPoint) -> tuple[float, float]:
        point = self.view.mapSceneToView(QPointF(position))
        return _value_of(point.x(), self.picture.x), _value_of(point.y(), self.picture.y)

    def _framing(self, side: int, axis: Axis) -> Range:
        """The range that suits the marks. `side` is 0 for the x axis and 1 for the y axis."""
        spans = [span for drawn in self.drawn.values() if (span := drawn.bounds[side])]
        bounds = (min(low for low, _ in spans), max(high for _, high in spans)) if spans else None
        wanted = framing(bounds, axis, stepped=self.picture.live, horizontal=side == 0)
        may_stay = self.picture.live and not axis.limits
        if may_stay and self._ranges and bounds and _still_suits(self._ranges[side], bounds, wanted):
            return self._ranges[side]
        return wanted

    def _frame(self, ranges: tuple[Range, Range]) -> bool:
        """Whether that moved the view."""
        if ranges == self._ranges:
            return False
        self._ranges = ranges
        self.view.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        for axis in (self._x_axis, self._y_axis):
            axis.make_room()
        return True

    def _keep_users_view(self, *details: object) -> None:
        self.moved_by_user = True
        self._ranges = None
        self._y_axis.make_room()
        self.show_picture(self.picture)
        self.layer.redraw(True)
        self.reframed.emit()

    def _wipe(self) -> None:
        for drawn in self.drawn.values():
            drawn.remove()
        self.drawn = {}


def _what_is_plotted(picture: Picture) -> object:
    """The user's dragging and zooming last for as long as this stays the same."""
    return picture.zoom_key, [(axis.label, axis.log, axis.time) for axis in (picture.x, picture.y)]


def _still_suits(present: Range, bounds: Range, wanted: Range) -> bool:
    low, high = present
    least, greatest = bounds
    wanted_low, wanted_high = wanted
    return low <= least and greatest <= high and high - low < _MOST_SLACK * (wanted_high - wanted_low)


def _value_of(place: float, axis: Axis) -> float:
    return 10 ** min(place, LARGEST_POWER) if axis.log else place
