"""Selects rows of a table in a plot: by a click on a point, or by a box around several."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from descentlab.common.arrays import Indices
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.viewport_watch import LEAST_DRAG
from descentlab_gui.widgets.controls import IconButton
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.looks import named, styled

if TYPE_CHECKING:
    from descentlab_gui.state.picked_rows import PickedRows

_Key = Qt.KeyboardModifier


@guarded
class RowPicker(QObject):
    """It sees the mouse before the canvas does, and keeps from it only the drags that draw a box."""

    def __init__(self, canvas: Canvas, picked: "PickedRows") -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._picked = picked
        self._pressed: QPoint | None = None
        self._is_boxing = False
        self._is_second_click = False
        self.tool: Callable[[QPoint], object] | None = None  # If set, it gets the clicks that would select a row.
        self._cleared: Indices | None = None  # What the last click took from the selection, if it met no point.
        self._box = styled(QFrame(canvas), "box")
        self._box.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._box.hide()
        canvas.widget.viewport().installEventFilter(self)
        picked.changed.connect(self._highlight)
        picked.boxing.toggled.connect(self.show_cursor)
        self._highlight()

    @property
    def can_pick(self) -> bool:
        """The rows of any other table have other positions."""
        picture = self._canvas.picture
        return picture.table is self._picked.table and bool(picture.marks_with_rows)

    def show_cursor(self) -> None:
        is_aiming = self.can_pick and (self._picked.boxing.isChecked() or self.tool is not None)
        shape = Qt.CursorShape.CrossCursor if is_aiming else Qt.CursorShape.ArrowCursor
        viewport = self._canvas.widget.viewport()
        if viewport.cursor().shape() != shape:
            viewport.setCursor(shape)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        position = event.position().toPoint()
        if event.type() == QEvent.Type.MouseMove:
            return self._drag_to(position)
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if event.type() == QEvent.Type.MouseButtonPress:
            return self._press(position, bool(event.modifiers() & _Key.ShiftModifier))
        if event.type() == QEvent.Type.MouseButtonRelease:
            return self._release(position, bool(event.modifiers() & _Key.ControlModifier))
        if self.tool:
            # Two quick clicks use the tool twice, and do not reset the view.
            self._press(position, with_shift=False)
            self._is_second_click = self._pressed is not None
            return self._is_second_click
        if self._cleared is not None and self.can_pick:
            self._picked.pick(self._cleared)  # A double click resets the view, and should lose no selection.
        return False

    def _highlight(self) -> None:
        self._cleared = None
        self._canvas.highlight(self._picked.table, self._picked.mask)

    def _press(self, position: QPoint, with_shift: bool) -> bool:
        self._pressed = position if self.can_pick and self._canvas.is_in_plot(position) else None
        self._is_boxing = self._pressed is not None and (with_shift or self._picked.boxing.isChecked())
        self._cleared = None
        return self._is_boxing

    def _drag_to(self, position: QPoint) -> bool:
        if self._is_boxing and self._pressed is not None:
            self._canvas.point_at(None)
            self._box.setGeometry(QRect.span(self._pressed, position))
            self._box.show()
            self._box.raise_()
        return self._is_boxing

    def _release(self, position: QPoint, adding: bool) -> bool:
        pressed = self._pressed
        was_boxing = self._is_boxing
        kept_press = was_boxing or self._is_second_click
        self._is_second_click = False
        self._pressed = None
        self._is_boxing = False
        self._box.hide()
        if pressed is None or not self.can_pick:
            return kept_press
        if (position - pressed).manhattanLength() < LEAST_DRAG:
            self._click(position, adding)
        elif was_boxing:
            inside = self._canvas.rows_in(QRect.span(pressed, position))
            self._picked.pick(np.concatenate([self._picked.rows, inside]) if adding else inside)
        return kept_press

    def _click(self, position: QPoint, toggling: bool) -> None:
        if self.tool and not toggling:
            self.tool(position)
            return
        before = self._picked.rows
        row = self._canvas.row_at(position)
        if row is not None:
            self._picked.pick(np.setxor1d(before, [row], assume_unique=True) if toggling else [row])
        elif not toggling:
            self._picked.pick([])
            self._cleared = before


class BoxToggle(IconButton):
    """While it is down, a drag in any plot draws a box, and no key is needed."""

    def __init__(self, picked: "PickedRows") -> None:
        super().__init__("select", "Select rows")
        explanation = (
            "Select rows by dragging a box, as Shift+drag always does. A click selects one row, and Ctrl adds more."
        )
        named(self, "Select rows", explanation)
        self.setCheckable(True)
        self.setChecked(picked.boxing.isChecked())
        self.toggled.connect(picked.boxing.setChecked)
        picked.boxing.toggled.connect(self.setChecked)
