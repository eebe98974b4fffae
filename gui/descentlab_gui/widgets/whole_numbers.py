"""A number that is cut reads as another number, so these show one whole, rounded, or not at all."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.table_model import Index
from descentlab_gui.widgets.wording import abbreviated

_NUMBER = re.compile(r"[-+.,]*\d[-+.,\deE ]*")  # By its look, since the cells of a predicted file are kept as text.
_CELL_MARGIN = 4
_FIELD_MARGINS = 18  # Its frame, its padding and the cursor.
_ROUNDINGS = 5, 4, 3, 2  # The digits to try, in turn.


@guarded
class WholeNumberCells(QStyledItemDelegate):
    """A number that the grid's edge would cut is shown as an ellipsis, until it is scrolled into sight."""

    def __init__(self, grid: QTableView) -> None:
        super().__init__(grid)
        self._grid = grid
        # Qt would only shift the pixels that it has already drawn.
        grid.horizontalScrollBar().valueChanged.connect(self._repaint)

    def _repaint(self) -> None:
        self._grid.viewport().update()

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        cell = option.rect
        edge = self._grid.viewport().width()
        if (cell.left() >= 0 and cell.right() <= edge) or not _NUMBER.fullmatch(option.text):
            return
        width = option.fontMetrics.horizontalAdvance(option.text)
        is_on_right = option.displayAlignment & Qt.AlignmentFlag.AlignRight
        start = cell.right() - _CELL_MARGIN - width if is_on_right else cell.left() + _CELL_MARGIN
        if start < 0 or start + width > edge:
            in_sight = Qt.AlignmentFlag.AlignRight if start < 0 else Qt.AlignmentFlag.AlignLeft
            option.displayAlignment = in_sight | Qt.AlignmentFlag.AlignVCenter
            option.text = "…"


@guarded
class NumberField(QLineEdit):
    """It rounds a value that is too long for it, as in 535M, except while it has the focus."""

    _whole_text = ""
    _value: float | None = None

    def show_value(self, text: str, value: float | None) -> None:
        """`value` is None if the text is no plain number, and so can only be shortened by an ellipsis."""
        self._whole_text = text
        self._value = value
        self.setModified(False)
        self._fit()

    def _fit(self) -> None:
        text = self._whole_text if self.hasFocus() else self._fitting_text()
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def _fitting_text(self) -> str:
        metrics = self.fontMetrics()
        room = self.width() - _FIELD_MARGINS
        rounded = [] if self._value is None else [abbreviated(self._value, digits) for digits in _ROUNDINGS]
        fitting = (text for text in (self._whole_text, *rounded) if metrics.horizontalAdvance(text) <= room)
        return next(fitting, metrics.elidedText(self._whole_text, Qt.TextElideMode.ElideRight, room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._fit()
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._fit()
