"""A grid in which the future values of a series' other inputs are typed or pasted."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt, Signal
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QTableView

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab.data.variables import Variable
from descentlab.model.forecast import MAX_STEPS
from descentlab.model.model import Model
from descentlab.model.rolling import other_inputs
from descentlab.project.forecast_request import Typed
from descentlab.reading.table import Column
from descentlab_gui.views.model.forecast_grid import share_width
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.cell_text import cell_text
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.table_model import Index, Role
from descentlab_gui.widgets.wording import tip

_MOST_STRETCHED_COLUMNS = 3
_CLEARING_KEYS = Qt.Key.Key_Delete, Qt.Key.Key_Backspace
_COLUMN_WIDTHS = 64, 130  # The least, and the most that a heading is given.
_WIDEST_STRETCHED = 320  # A lone column across the whole page would put its values far from their dates.
_PADDING = 18
_TELLING_LETTERS = 5  # If headings differ within so many, they lose their ends and not their middles.

Slips = Mapping[tuple[str, int], str]  # Why a text cannot be used, by its column and step.


def given_of(typed: Typed, end: str, inputs: list[Variable], reach: int) -> dict[str, list[str]]:
    given = {}
    for variable in inputs:
        texts = typed.get((end, variable.column), {})
        if steps := [step for step in texts if step < reach]:
            given[variable.column] = [texts.get(step, "") for step in range(max(steps) + 1)]
    return given


@guarded
class FutureCells(QAbstractTableModel):
    """A row for each step and a column for each input. What was typed stays as text, whether or not it can be read."""

    edited = Signal(object)  # All that is typed, which `show_typed` is to bring back.

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.inputs: list[Variable] = []
        self._times: Column | None = None
        self._assumed: Mapping[str, Floats] = {}
        self._slips: Slips = {}
        self._end = ""
        self._typed: Typed = {}

    def show_future(self, model: Model, steps: int) -> None:
        series_end = model.series_end
        assert series_end is not None
        inputs = other_inputs(model)
        times = series_end.step.after(series_end.last_time, steps if inputs else 1)
        # A reset would lose the current cell, and with it the place of someone who is typing down a column.
        if (inputs, str(series_end.last_time), len(times)) == (self.inputs, self._end, self.rowCount()):
            return
        self.beginResetModel()
        self.inputs = inputs
        self._end = str(series_end.last_time)
        self._times = Column(series_end.time_name, "time" if times.dtype.kind == "M" else "number", times)
        self.show_assumed({}, {})
        self.endResetModel()

    def show_assumed(self, assumed: Mapping[str, Floats], slips: Slips) -> None:
        """They are drawn faintly in the empty cells. No signal is sent, as it would wipe a cell that is being typed."""
        self._assumed = assumed
        self._slips = slips

    def show_typed(self, typed: Typed) -> None:
        if typed != self._typed:
            self._typed = typed
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def texts(self, position: int) -> Mapping[int, str]:
        return self._typed.get((self._end, self.inputs[position].column), {})

    def given(self) -> dict[str, list[str]]:
        """As `forecast` takes them."""
        return given_of(self._typed, self._end, self.inputs, self.rowCount())

    @property
    def last_typed_step(self) -> int:
        """Counted from 1. It is 0 if nothing is typed."""
        return max((step + 1 for position in range(len(self.inputs)) for step in self.texts(position)), default=0)

    def write(self, cells: Mapping[tuple[int, int], str]) -> None:
        """By step and position. An empty text clears its cell."""
        typed = {key: dict(texts) for key, texts in self._typed.items()}
        for (step, position), text in cells.items():
            texts = typed.setdefault((self._end, self.inputs[position].column), {})
            if text.strip():
                texts[step] = text.strip()
            else:
                texts.pop(step, None)
        self.edited.emit({key: texts for key, texts in typed.items() if texts})

    def typed_cells(self) -> list[tuple[int, int]]:
        return [(step, position) for position in range(len(self.inputs)) for step in self.texts(position)]

    def clear(self) -> None:
        self.write(dict.fromkeys(self.typed_cells(), ""))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._times.values) if self._times else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.inputs)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if self._times and role == Role.DisplayRole and section < self.rowCount():
                return cell_text(self._times, self._times.values[section], 10)
            return None
        if section >= len(self.inputs):
            return None
        name = self.inputs[section].label
        return {Role.DisplayRole: name, Role.ToolTipRole: tip(name)}.get(Role(role))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = self.texts(index.column()).get(index.row(), "")
        if role == Role.EditRole:
            return text
        if role == Role.DisplayRole:
            return text or self._assumption(index.row(), self.inputs[index.column()])
        if text and (slip := self._slips.get((self.inputs[index.column()].column, index.row()))):
            colour = theme.current().colour
            marks = {Role.ForegroundRole: colour("alarm"), Role.BackgroundRole: colour("alarm_ground")}
            if mark := (marks | {Role.ToolTipRole: tip(slip)}).get(Role(role)):
                return mark
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ForegroundRole and not text:
            return theme.current().colour("muted")
        if role == Role.FontRole:
            font = QFont()
            font.setItalic(not text)
            return font
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if str(value).strip() != self.data(index, Role.EditRole):
            self.write({(index.row(), index.column()): str(value)})
        return True

    def _assumption(self, step: int, variable: Variable) -> str:
        values = self._assumed.get(variable.column)
        if values is None or step >= len(values):
            return ""
        value = float(values[step])
        if variable.kind == "number":
            return number(value)
        return variable.show(value) if value >= 0 else ""


@guarded
class FutureGrid(QTableView):
    pasted = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Future inputs")
        self.cells = FutureCells(self)
        self.setModel(self.cells)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)  # A bold heading would no longer fit.
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.cells.modelReset.connect(self._fit_columns)
        self.itemDelegate().closeEditor.connect(self._move_on)

    def paste(self) -> None:
        """From the current cell on, as a spreadsheet would. A first line that names the column is skipped."""
        top = max(self.currentIndex().row(), 0)
        left = max(self.currentIndex().column(), 0)
        lines = [line.split("\t") for line in QGuiApplication.clipboard().text().rstrip("\r\n").splitlines()]
        variable = self.cells.inputs[left]
        if lines and lines[0][0].strip() in (variable.column, variable.label):
            del lines[0]
        width = max(map(len, lines), default=0)
        room = len(self.cells.inputs) - left
        if width > room:
            self.refused.emit(f"Nothing was pasted: {width:,} columns were copied, but there is room for {room:,}.")
        elif top + len(lines) > MAX_STEPS:
            self.refused.emit(f"Nothing was pasted: a forecast has at most {MAX_STEPS:,} steps.")
        elif lines:
            self.cells.write({(top + i, left + j): text for i, line in enumerate(lines) for j, text in enumerate(line)})
            self.pasted.emit()

    def event(self, event: QEvent) -> bool:
        # Elsewhere in the window, these keys open the copied table as data, or remove something.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _is_an_edit(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in _CLEARING_KEYS:
            selection = self.selectionModel()
            chosen = [cell for cell in self.cells.typed_cells() if selection.isSelected(self.cells.index(*cell))]
            self.cells.write(dict.fromkeys(chosen, ""))
        else:
            super().keyPressEvent(event)

    def _move_on(self, editor: object, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes down a row."""
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _fit_columns(self) -> None:
        are_few = len(self.cells.inputs) <= _MOST_STRETCHED_COLUMNS
        starts = {variable.label[:_TELLING_LETTERS] for variable in self.cells.inputs}
        cut = Qt.TextElideMode.ElideRight if len(starts) == len(self.cells.inputs) else Qt.TextElideMode.ElideMiddle
        self.horizontalHeader().setTextElideMode(cut)
        least, most = map(theme.scaled, _COLUMN_WIDTHS)
        if are_few:
            for position in range(len(self.cells.inputs)):
                share = self.viewport().width() // len(self.cells.inputs)
                self.setColumnWidth(position, min(share, theme.scaled(_WIDEST_STRETCHED)))
            return
        for position, variable in enumerate(self.cells.inputs):
            widest = max(map(self.fontMetrics().horizontalAdvance, (variable.label, *variable.categories)))
            self.setColumnWidth(position, max(least, min(widest + _PADDING, most)))
        if self.viewport().width() >= least * len(self.cells.inputs):
            share_width(self, range(len(self.cells.inputs)), self.viewport().width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()


def _is_an_edit(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Paste) or event.key() in _CLEARING_KEYS
