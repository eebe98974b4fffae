"""Passes the mouse's doings on to a canvas."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QMouseEvent

from descentlab_gui.widgets.guard import guarded

if TYPE_CHECKING:
    from descentlab_gui.plots.canvas import Canvas

LEAST_DRAG = 4  # Pixels that the mouse must move for a press to be a drag and not a click.
_NOWHERE = QPoint(-99, -99)  # No release is near this, so none counts as a click.


@guarded
class ViewportWatch(QObject):
    """Tells a click from a drag, and passes hovering on, without taking anything from pyqtgraph."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._pressed = QPoint()
        canvas.widget.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Paint:
            self._canvas.widget.scene().prepareForPaint()  # All that pyqtgraph's own paintEvent adds.
        elif kind == QEvent.Type.Leave:
            self._canvas.point_at(None)
        elif isinstance(event, QMouseEvent):
            position = event.position().toPoint()
            if kind == QEvent.Type.MouseMove:
                self._canvas.point_at(None if event.buttons() else position)
            elif event.button() != Qt.MouseButton.LeftButton:
                return True  # The right button is for the menu.
            elif kind == QEvent.Type.MouseButtonPress:
                self._pressed = position
                self._canvas.pressed.emit(False)
            elif kind == QEvent.Type.MouseButtonDblClick:
                self._pressed = _NOWHERE
                self._canvas.pressed.emit(True)
                self._canvas.double_click()
            elif (position - self._pressed).manhattanLength() < LEAST_DRAG:
                self._canvas.click_at(position)
        return False
