"""The parts of the profiler: each input's traces with its name, value and lock, and the scale beside them."""

from collections.abc import Callable, Sequence
from math import isnan

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from descentlab.data.variables import Variable
from descentlab.model.example_rows import to_digits
from descentlab_gui.plots.marks import Axis, Picture
from descentlab_gui.plots.sketch import paint_sketch, paint_x_labels, paint_y_labels, y_labels_width
from descentlab_gui.widgets import theme as themes
from descentlab_gui.widgets.controls import Choice, IconButton
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import boxed, row
from descentlab_gui.widgets.looks import named, styled
from descentlab_gui.widgets.shortening import shortened_alike
from descentlab_gui.widgets.theme import Theme
from descentlab_gui.widgets.whole_numbers import NumberField
from descentlab_gui.widgets.wording import without_exponent

USUAL_SCALES = 3.4  # Their width in lines of text, unless their labels need more.
_BETWEEN_PANES = 6
_LINES_BELOW = 2  # The ticks, and the input's name.
_DIGITS_OF_A_DRAG = 3  # Of the range. A pixel is no finer, and round values are easier to read.
_DIGITS_SHOWN = 6
_STEPS_BY_KEY = 50
_KEYS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageDown: -5,
    Qt.Key.Key_PageUp: 5,
    Qt.Key.Key_Home: -np.inf,
    Qt.Key.Key_End: np.inf,
}
_ABOUT_TRACES = "Drag here, or use the arrow keys, to set {}. The other traces follow."
_ABOUT_LOCK = "Hold {} at this value when the best inputs are sought."


def value_in_words(variable: Variable, value: float) -> str:
    """For a field. It is empty if the value is missing."""
    if isnan(value):
        return ""
    text = variable.show(to_digits(variable, float(value), _DIGITS_SHOWN) + 0.0)
    return without_exponent(text) if variable.kind == "number" else text


def about_range(variable: Variable) -> str:
    return f"{variable.label} was trained from {variable.show(variable.low)} to {variable.show(variable.high)}."


def rounded_for_a_drag(variable: Variable, value: float, is_whole: bool) -> float:
    """A round value within the training range."""
    if variable.low < value < variable.high:
        value = round(value) if is_whole or variable.categories else to_digits(variable, value, _DIGITS_OF_A_DRAG)
    return float(min(max(value, variable.low), variable.high))


def pane_boxes(rect: QRectF, count: int, line: int) -> list[QRectF]:
    """One above another, over the room for the ticks and the name."""
    height = (rect.height() - _LINES_BELOW * line - 4 - _BETWEEN_PANES * (count - 1)) / max(count, 1)
    tops = [rect.top() + 2 + i * (height + _BETWEEN_PANES) for i in range(count)]
    return [QRectF(rect.left() + 1, round(top), rect.width() - 3, round(height)) for top in tops]


def paint_traces(
    painter: QPainter, rect: QRectF, pictures: Sequence[Picture], theme: Theme, names: Sequence[str], value: str = ""
) -> None:
    """`names` are those of all the inputs in sight."""
    line = painter.fontMetrics().height()
    boxes = pane_boxes(rect, len(pictures), line)
    for box, picture in zip(boxes, pictures, strict=True):
        paint_sketch(painter, box, picture, theme)
    if pictures:
        axis = pictures[0].x
        paint_x_labels(painter, boxes[-1], axis, theme)
        ending = f" = {value}" if value else ""
        room = int(rect.width()) - painter.fontMetrics().horizontalAdvance(ending)
        name = shortened_alike(axis.label, names, painter.fontMetrics(), room) + ending
        painter.setPen(theme.colour("ink"))
        painter.drawText(
            QRectF(rect.left(), rect.bottom() - line, rect.width(), line), Qt.AlignmentFlag.AlignCenter, name
        )


def scales_width(metrics: QFontMetrics, height: float, axes: Sequence[Axis]) -> int:
    boxes = pane_boxes(QRectF(0, 0, 0, height), len(axes), metrics.height())
    # The last 3 pixels are those that `pane_boxes` keeps free.
    needed = [y_labels_width(metrics, box, axis) + 3 for box, axis in zip(boxes, axes, strict=True)]
    return max([round(USUAL_SCALES * metrics.height()), *needed])


def paint_scales(painter: QPainter, rect: QRectF, axes: Sequence[Axis], theme: Theme) -> None:
    for box, axis in zip(pane_boxes(rect, len(axes), painter.fontMetrics().height()), axes, strict=True):
        paint_y_labels(painter, box, axis, theme)


@guarded
class Scales(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.axes: list[Axis] = []

    def show_axes(self, axes: list[Axis]) -> None:
        if axes != self.axes:
            self.axes = axes
            self._make_room()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """It only grows, or the traces would shift to and fro as their scale changed."""
        self.setMinimumWidth(max(self.minimumWidth(), scales_width(self.fontMetrics(), self.height(), self.axes)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_scales(painter, QRectF(self.rect()), self.axes, themes.current())


@guarded
class Traces(QWidget):
    """It only says which value is wanted. The line moves when it is given pictures with the line there."""

    dragged = Signal(float)
    released = Signal()
    stepped = Signal(float)

    def __init__(self, variable: Variable) -> None:
        super().__init__()
        named(self, f"Traces of {variable.label}", _ABOUT_TRACES.format(variable.label))
        self.pictures: list[Picture] = []
        self.names: list[str] = []
        self.value = np.nan
        self.is_whole = False
        self._variable = variable
        self._is_held = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = themes.current()
        with QPainter(self) as painter:
            paint_traces(painter, QRectF(self.rect()), self.pictures, theme, self.names)
            if self.hasFocus():
                painter.setPen(QPen(theme.colour("accent"), 1))
                painter.drawRects(self.boxes)

    @property
    def boxes(self) -> list[QRectF]:
        return pane_boxes(QRectF(self.rect()), len(self.pictures), self.fontMetrics().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.pictures:
            self._is_held = True
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_held and (limits := self.pictures[0].x.limits):
            box = self.boxes[0]
            value = self._round(float(np.interp(event.position().x(), (box.left(), box.right()), limits)))
            if value != self.value:
                self.dragged.emit(value)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_held and event.button() == Qt.MouseButton.LeftButton:
            self._is_held = False
            self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (steps := _KEYS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        variable = self._variable
        step = 1.0 if variable.categories else (variable.high - variable.low) / _STEPS_BY_KEY or 1.0
        start = variable.low if isnan(self.value) else self.value
        self.stepped.emit(self._round(start + steps * (max(step, 1.0) if self.is_whole else step)))

    def _round(self, value: float) -> float:
        return rounded_for_a_drag(self._variable, value, self.is_whole)


class Cell:
    """The widgets of one input. `typed` gets text, or a category's name."""

    def __init__(self, variable: Variable, typed: Callable[[str], object], locked: Callable[[bool], object]) -> None:
        self.variable = variable
        self.traces = Traces(variable)
        self.field: NumberField | Choice
        if variable.categories:
            categories = {name: name for name in variable.categories}
            self.field = Choice(variable.label, f"The category of {variable.label}.", categories, typed, width=1)
        else:
            self.field = line = named(NumberField(), variable.label, about_range(variable))
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line.setPlaceholderText("missing")
            line.editingFinished.connect(lambda: typed(line.text()) if line.isModified() else None)
        self.field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.lock = named(IconButton("unlocked", ""), f"Hold {variable.label}", _ABOUT_LOCK.format(variable.label))
        self.lock.setCheckable(True)
        self.lock.toggled.connect(locked)
        self.controls = boxed(row((self.field, 1), self.lock, gap=1))

    def show_value(self, value: float) -> None:
        self.traces.value = value
        text = value_in_words(self.variable, value)
        if isinstance(self.field, Choice):
            self.field.choose(text)
        else:
            styled(self.field, "").show_value(text, value if self.variable.kind == "number" else None)

    def show_lock(self, is_locked: bool) -> None:
        if is_locked != self.lock.isChecked():
            with QSignalBlocker(self.lock):
                self.lock.setChecked(is_locked)
        self.lock.show_icon("locked" if is_locked else "unlocked")
