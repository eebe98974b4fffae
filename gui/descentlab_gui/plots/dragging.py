"""Lets a point of a plot be dragged, along one of its lines or freely."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.marks import Series
from descentlab_gui.plots.viewport_watch import LEAST_DRAG
from descentlab_gui.widgets.guard import guarded

_REACH = 12  # Pixels within which a press takes hold of the point.


@guarded
class _Dragger(QObject):
    """Sees a canvas's mouse events first. Each handler says whether it has used the event up."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        canvas.widget.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseMove:
            return self._move(event.position())
        return event.button() == Qt.MouseButton.LeftButton and self._press_or_release(event)

    def _move(self, position: QPointF) -> bool:
        raise NotImplementedError

    def _press_or_release(self, event: QMouseEvent) -> bool:
        raise NotImplementedError

    def _show_hand(self, is_on_point: bool) -> None:
        shape = Qt.CursorShape.OpenHandCursor if is_on_point else Qt.CursorShape.ArrowCursor
        self._canvas.widget.viewport().setCursor(shape)


class PointDragger(_Dragger):
    """It only says where the point is wanted. The point moves when the canvas gets a picture with it there."""

    grabbed = Signal()
    dragged = Signal(object, int)  # The line, and the position in it that is nearest to the mouse.

    def __init__(self, canvas: Canvas, point: Hashable, line: Hashable) -> None:
        """`point` and `line` are the keys of two marks. The axes must be plain."""
        super().__init__(canvas)
        self._point = point
        self._line = line
        self._is_held = False

    def _press_or_release(self, event: QMouseEvent) -> bool:
        was_held = self._is_held
        self._is_held = event.type() == QEvent.Type.MouseButtonPress and self._is_on_point(event.position())
        if self._is_held:
            self._canvas.point_at(None)
            self.grabbed.emit()
        return was_held or self._is_held

    def _move(self, position: QPointF) -> bool:
        if not self._is_held:
            self._show_hand(self._is_on_point(position))
        elif line := _mark(self._canvas, self._line):
            nearest, _ = _nearest(self._canvas, line, position)
            self.dragged.emit(line, nearest)
        return self._is_held

    def _is_on_point(self, position: QPointF) -> bool:
        if (point := _mark(self._canvas, self._point)) is None:
            return False
        _, distance = _nearest(self._canvas, point, position)
        return distance <= _REACH


class FreeDragger(_Dragger):
    """Lets any point of one mark be dragged anywhere in the plot. It too only says where the point is wanted."""

    grabbed = Signal(int)  # The point's position in its mark.
    dragged = Signal(float, float)
    released = Signal()
    tapped = Signal(int)  # It was pressed and let go without a move.

    def __init__(self, canvas: Canvas, key: Hashable) -> None:
        super().__init__(canvas)
        self.is_enabled = True
        self._key = key
        self._pressed_at: QPointF | None = None  # Not the point itself, which may be gone before the mouse moves.
        self._is_dragging = False

    def _press_or_release(self, event: QMouseEvent) -> bool:
        pressed_at = self._pressed_at
        was_dragging = self._is_dragging
        self._pressed_at = None
        self._is_dragging = False
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if was_dragging:
            self.released.emit()
        elif is_release and pressed_at is not None and (point := self._point_at(pressed_at)) is not None:
            self.tapped.emit(point)
        if event.type() == QEvent.Type.MouseButtonPress and self._point_at(event.position()) is not None:
            self._pressed_at = event.position()
            self._canvas.point_at(None)
        return pressed_at is not None or self._pressed_at is not None

    def _move(self, position: QPointF) -> bool:
        if self._pressed_at is None:
            self._show_hand(self._point_at(position) is not None)
            return False
        begins = not self._is_dragging and (position - self._pressed_at).manhattanLength() >= LEAST_DRAG
        if begins and (point := self._point_at(self._pressed_at)) is not None:
            self._is_dragging = True
            self.grabbed.emit(point)
        if self._is_dragging:
            low, high = np.transpose(self._canvas.ranges)
            self.dragged.emit(*np.clip(self._canvas.value_at(position.toPoint()), low, high).tolist())
        return True

    def _point_at(self, position: QPointF) -> int | None:
        if not (self.is_enabled and (mark := _mark(self._canvas, self._key))):
            return None
        point, distance = _nearest(self._canvas, mark, position)
        return point if distance <= _REACH else None


def _mark(canvas: Canvas, key: Hashable) -> Series | None:
    return next((mark for mark in canvas.picture.marks if isinstance(mark, Series) and mark.key == key), None)


def _nearest(canvas: Canvas, mark: Series, position: QPointF) -> tuple[int, float]:
    """The position of the mark's nearest point, and its distance in pixels."""
    place = canvas.view.mapSceneToView(position)
    across, up = canvas.view.viewPixelSize()
    with np.errstate(all="ignore"):
        distances = np.hypot((mark.places() - place.x()) / across, (mark.heights() - place.y()) / up)
    distances = np.nan_to_num(distances, nan=np.inf)
    return int(distances.argmin()), float(distances.min())
