"""The graphics items that draw each kind of mark."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from descentlab.common.arrays import Floats, Indices
from descentlab_gui.plots import cloud
from descentlab_gui.plots.axes import LARGEST_POWER, Range, placed
from descentlab_gui.plots.clipping import CurveItem, ScatterItem
from descentlab_gui.plots.envelope import Envelope
from descentlab_gui.plots.fields import heat_brushes
from descentlab_gui.plots.marks import Axis, Band, Bars, Contours, Guide, Line, Mark, Points, Region, Series, Sheet
from descentlab_gui.plots.sheets import SheetItem
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.theme import Theme

# A long curve is thinned to two points in each of this many stretches, which is about one point a pixel.
_STRETCHES = 300
_MOST_DOTS = 250  # More dots on a line would merge.
_MOST_GAPS = 1000  # A thinned line keeps about this many of its breaks.
# A wide antialiased path through more ragged points than this is slow to stroke; separate segments are not.
_MOST_JOINED_POINTS = 150
_MOST_OPAQUE_POINTS = 150  # More points than this are translucent, so that a crowd looks darker.
_LARGEST_RIMLESS = 7  # A larger point gets a rim, which sets it off from the line under it.
_HEAT_RIM = "#10141a"  # The colours of heat are the same in both themes, and this one shows on them all.
_TOP_SHARE = 0.12  # Of a mark's height, which is about a line of text in a small plot.
_NEW_OUTLINE = 1  # The path code with which contourpy begins an outline.
_DASHES: dict[str, list[float]] = {"dash": [5, 4], "dot": [1.5, 3]}


def pen_for(mark: Mark, theme: Theme, density: float) -> QPen:
    """The pen ignores the plot's scale, and so the screen's too: `density` is its device pixels to a point."""
    width, dashes = (mark.width, mark.dashes) if isinstance(mark, Line) else (1.0, "dash")
    pen = QPen(theme.colour(mark.colour, 0.22 if mark.faded else 1.0), width * density * theme.scale)
    pen.setCosmetic(True)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin if width > 1 else Qt.PenJoinStyle.BevelJoin)
    if dashes:
        pen.setDashPattern(_DASHES[dashes])
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


class DrawnMark:
    """One mark on a canvas. `x` and `y` are where its points lie, and `kept` says which points those are."""

    def __init__(self, view: Any, theme: Theme, axes: tuple[Axis, Axis], cached: bool, density: float) -> None:
        self._view = view
        self._theme = theme
        self._x_axis, self._y_axis = axes
        self._cached = cached
        self._density = density
        self.mark: Mark | None = None
        self.items: list[Any] = []
        self.x: Floats = np.empty(0)
        self.y: Floats = np.empty(0)
        self.kept: Indices = np.empty(0, np.intp)
        self.bounds: tuple[Range | None, Range | None] = None, None
        self._envelope = Envelope(_STRETCHES)
        self._look: object = None
        self._depth = 0
        self._window: tuple[Range, Range] | None = None
        self.moving = False  # If so it has no items, and the live layer paints it.

    def show(self, mark: Mark, depth: int, window: tuple[Range, Range] | None, live: bool) -> bool:
        """Whether its items have changed. `window` is the part of the plane that the user has zoomed to."""
        before = self.mark
        was_moving = self.moving
        self.mark = mark
        # The live layer paints points plainly, so those whose shapes and colours matter keep their items.
        can_move = isinstance(mark, Line | Sheet) or (isinstance(mark, Points) and not mark.on_sheet)
        is_replaced = before is not None and before is not mark
        self.moving = live and can_move and (was_moving or is_replaced)
        is_long = isinstance(mark, Line | Points) and len(mark.y) > 2 * _STRETCHES
        must_thin_again = is_long and window != self._window
        if (mark, self.moving, depth) == (before, was_moving, self._depth) and not must_thin_again:
            return False
        self._window = window
        self._depth = depth
        if isinstance(mark, Series):
            self._place(mark, self._worth_drawing(mark, window))
        if self.moving:
            self.remove()
            return not was_moving
        self._make_items(mark)
        for item in self.items:
            item.setZValue(depth)
        return True

    def remove(self) -> None:
        for item in self.items:
            self._view.removeItem(item)
        self.items = []
        self._look = None

    def _add(self, item: Any) -> Any:
        self._view.addItem(item, ignoreBounds=True)
        self.items.append(item)
        return item

    def _place(self, mark: Series, kept: Indices) -> None:
        self.kept = kept
        self.x = placed(kept if mark.x is None else mark.x[kept], self._x_axis)
        self.y = placed(mark.heights(kept), self._y_axis)
        self.bounds = _span(self.x), _span(self.y)

    def _worth_drawing(self, mark: Series, window: tuple[Range, Range] | None) -> Indices:
        if isinstance(mark, Line):
            x_range, _ = window or (None, None)
            return self._thinned(mark, x_range)
        if isinstance(mark, Points):
            return cloud.worth_drawing(mark, self._x_axis, self._y_axis, window)
        return np.arange(len(mark.y))

    def _thinned(self, mark: Line, window: Range | None) -> Indices:
        count = len(mark.y)
        if count <= 2 * _STRETCHES or mark.dots:
            return np.arange(count)
        if window is None and mark.x is None:
            return self._envelope.positions(mark.y)
        if window is None:
            gaps = np.flatnonzero(np.isnan(mark.y))
            return np.union1d(Envelope(2 * _STRETCHES).positions(mark.y), gaps[:: len(gaps) // _MOST_GAPS + 1])
        ends = np.power(10.0, np.clip(window, -LARGEST_POWER, LARGEST_POWER)) if self._x_axis.log else np.array(window)
        first, last = (ends if mark.x is None else np.searchsorted(mark.x, ends)).clip(0, count)
        # One more point at each end carries the line to the edges of the plot.
        first = max(int(first) - 1, 0)
        last = int(last) + 2
        return first + Envelope(2 * _STRETCHES).positions(mark.y[first:last])

    def _make_items(self, mark: Mark) -> None:
        """Lines and points keep their items if they can, since they change most often. The rest are made afresh."""
        if isinstance(mark, Line):
            self._line(mark)
        elif isinstance(mark, Points):
            self._points(mark)
        else:
            self.remove()
            if isinstance(mark, Bars):
                self._bars(mark)
            elif isinstance(mark, Band):
                self._band(mark)
            elif isinstance(mark, Guide):
                self._guide(mark)
            elif isinstance(mark, Region):
                self._region(mark)
            elif isinstance(mark, Contours):
                self._add_cached(_ContourItem(mark, self._theme))
            elif isinstance(mark, Sheet):
                self._add_cached(SheetItem(mark, self._view, self._theme))

    def _line(self, mark: Line) -> None:
        count = len(self.x)
        segmented = count > _MOST_JOINED_POINTS and self._cached and not (mark.dashes or mark.faded)
        dotted = count == 1 or (mark.dots and count <= _MOST_DOTS)
        look = mark.colour, mark.width, mark.dashes, mark.faded, segmented, dotted
        if look != self._look:
            self.remove()
            self._look = look
            pen = pen_for(mark, self._theme, self._density)
            curve = self._add(CurveItem(self._view, pen=pen, antialias=True, connect="finite"))
            curve.setSegmentedLineMode("on" if segmented else "off")
            if dotted:
                self._add(
                    ScatterItem(
                        self._view,
                        size=(mark.width + 3) * self._theme.scale,
                        pen=None,
                        brush=pen.color(),
                        antialias=True,
                    )
                )
        self.items[0].setData(self.x, self.y)
        if dotted:
            self._scatter(self.items[1])

    def _points(self, mark: Points) -> None:
        is_crowd = len(mark.y) > _MOST_OPAQUE_POINTS
        look = mark.colour, mark.size, mark.symbol, mark.hollow, mark.faded, mark.on_sheet, is_crowd
        had_labels = len(self.items) > 1
        if look != self._look or mark.labels or had_labels:
            self.remove()
            self._look = look
            self._add(_scatter_item(self._view, mark, self._theme, is_crowd))
            for x, y, text in zip(self.x, self.y, mark.labels, strict=False):
                if text and np.isfinite(x + y):
                    self._write(text, x, y)
        self._scatter(self.items[0])

    def _write(self, text: str, x: float, y: float) -> None:
        """Above the point or, where the top of the plot might cut it, below."""
        low, high = self.bounds[1] or (y, y)
        is_near_top = high > low and y > high - _TOP_SHARE * (high - low)
        label = self._add(pg.TextItem(text, self._theme.ink, anchor=(0.5, -0.1 if is_near_top else 1.1)))
        label.setFont(self._theme.font())
        label.setPos(x, y)

    def _scatter(self, item: Any) -> None:
        there = np.isfinite(self.x + self.y)
        looks = {}
        if isinstance(self.mark, Points) and self.mark.warmths is not None:
            looks["brush"] = heat_brushes(self.mark.warmths[self.kept][there], self._theme)
        item.setData(self.x[there], self.y[there], **looks)

    def _band(self, mark: Band) -> None:
        x = placed(np.r_[mark.x, mark.x[::-1]], self._x_axis)
        y = placed(np.r_[mark.low, mark.high[::-1]], self._y_axis)
        there = np.isfinite(x + y)
        area = self._add(QGraphicsPathItem(pg.arrayToQPath(x[there], y[there])))
        area.setPen(Qt.PenStyle.NoPen)
        area.setBrush(self._theme.colour(mark.colour, 0.04 if mark.faded else 0.16))
        self.bounds = _span(x), _span(y)

    def _guide(self, mark: Guide) -> None:
        place = float(placed(mark.value, self._x_axis if mark.upright else self._y_axis))
        if np.isfinite(place):
            angle = 90 if mark.upright else 0
            self._add(pg.InfiniteLine(place, angle, pen_for(mark, self._theme, self._density)))
            self.bounds = (None, None) if mark.upright else (None, (place, place))

    def _region(self, mark: Region) -> None:
        shade = self._theme.colour(mark.colour, 0.09)
        edge = pg.mkPen(self._theme.edge)
        region = self._add(pg.LinearRegionItem((mark.start, mark.end), brush=shade, pen=edge, movable=False))
        text = mark.name.replace("{", "{{").replace("}", "}}")  # pyqtgraph takes it for a format string.
        label = pg.InfLineLabel(region.lines[0], text, position=1, color=self._theme.muted, anchors=[(0, 0), (0, 0)])
        label.setFont(self._theme.font())

    def _bars(self, mark: Bars) -> None:
        lengths, places = (self.x, self.y) if mark.sideways else (self.y, self.x)
        reach = 0 if mark.errors is None else mark.errors
        along = _span(np.r_[0, lengths - reach, lengths + reach])
        across = _span(np.r_[places - 0.6 * mark.width, places + 0.6 * mark.width])
        self.bounds = (along, across) if mark.sideways else (across, along)
        shape = {"x0": 0, "width": lengths, "y": places, "height": mark.width}
        if not mark.sideways:
            shape = {"x": places, "width": mark.width, "y0": 0, "height": lengths}
        self._add(pg.BarGraphItem(pen=pg.mkPen(None), brush=self._theme.colour(mark.colour, 0.8), **shape))
        if mark.errors is not None:
            size = {"width" if mark.sideways else "height": 2 * mark.errors}
            self._add(pg.ErrorBarItem(x=self.x, y=self.y, pen=self._theme.ink, beam=mark.width / 3, **size))

    def _add_cached(self, item: Any) -> None:
        self._add(item)
        if self._cached:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)


@guarded
class _ContourItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, mark: Contours, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._rect = QRectF(QPointF(mark.a[0], mark.b[0]), QPointF(mark.a[-1], mark.b[-1]))
        self._paths = [
            pg.arrayToQPath(*points.T, connect=np.roll(codes != _NEW_OUTLINE, -1)) if len(points) else QPainterPath()
            for points, codes in mark.outlines
        ]

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *details: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(self._theme.colour("ink", 0.14), 0))
        for i, path in enumerate(self._paths):
            painter.setBrush(self._theme.shade(i / (len(self._paths) - 1)))
            painter.drawPath(path)


def _scatter_item(view: Any, mark: Points, theme: Theme, is_crowd: bool) -> Any:
    if mark.faded:
        opacity = 0.25
    elif is_crowd and not mark.on_sheet:
        opacity = 0.55
    else:
        opacity = 1.0
    colour = theme.colour(mark.colour, opacity)
    ground = theme.colour("card")
    if mark.hollow:
        rim = pg.mkPen(colour, width=1.5 * theme.scale)
    elif mark.warmths is not None:
        rim = pg.mkPen(_HEAT_RIM)
    elif mark.size > _LARGEST_RIMLESS or mark.on_sheet:
        rim = pg.mkPen(ground)
    else:
        rim = None
    brush = ground if mark.hollow else colour
    return ScatterItem(view, size=mark.size * theme.scale, symbol=mark.symbol, pen=rim, brush=brush, antialias=True)


def _span(values: Floats) -> Range | None:
    if not len(values):
        return None
    low = float(np.fmin.reduce(values))
    high = float(np.fmax.reduce(values))
    return (low, high) if low <= high else None
