"""The grid of a file's predictions, in which they and their warnings can be read without scrolling sideways."""

from dataclasses import replace

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QResizeEvent

from descentlab.model.model import Model
from descentlab.model.predictions import Predictions
from descentlab.reading.table import Table
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.table_grid import TableGrid
from descentlab_gui.widgets.theme import scaled

_NARROWEST_WARNING = 170
_CRAMPED_WARNING = 90  # In less room than this its words would be cut, so the grid scrolls instead.
_WIDEST_NUMBERS = 190  # A long heading is shortened, so that it cannot push the interval out of sight.
_SEARCHED_ROWS = 20_000  # For the longest text of a column.
_TEXT_MARGINS = 14


@guarded
class PredictionGrid(TableGrid):
    """Warnings wrap in the room that is left. Only the rows in sight are fitted to them, as there may be millions."""

    _added = 0  # The columns that the model gave, which come first.
    _leading = 0  # The first of those: a prediction, and its interval if it has one.
    _unwrapped_width = 0

    def __init__(self) -> None:
        super().__init__("Predictions", digits=7)
        self.setWordWrap(True)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self._refitting = QTimer(self, interval=0, singleShot=True)  # Once, however many columns were resized.
        self._refitting.timeout.connect(self._fit_rows)
        self.horizontalHeader().sectionResized.connect(lambda: self._refitting.start())
        self.reordered.connect(self._fit_rows)

    @property
    def _warning(self) -> int:
        """The position of that column, which is the last that the model gave."""
        return self._added - 1

    def show_predictions(self, predictions: Predictions | None, model: Model) -> None:
        self._added = predictions.added if predictions else 0
        if predictions is None:
            self.show_table(None)
            return
        columns = predictions.table.columns
        added = columns[-self._added :]
        self.rows.answers = 0 if model.classes else self._warning
        self._leading = 1 if model.classes else self._warning // len(model.targets)
        if len(model.targets) == 1:
            whose = f"{model.targets[0].name}, "
            added = tuple(replace(column, name=column.name.removeprefix(whose)) for column in added)
        self.show_table(Table(added + columns[: -self._added]))

    def fit_columns(self) -> None:
        super().fit_columns()
        if table := self.rows.table:
            for position, column in enumerate(table.columns[: self._added]):
                longest = max(column.values[:_SEARCHED_ROWS], key=len, default="") if column.kind == "text" else ""
                width = self.width_needed(position, longest)
                is_capped = column.kind == "number" and position < self._leading
                self.setColumnWidth(position, min(width, scaled(_WIDEST_NUMBERS)) if is_capped else width)
            self._unwrapped_width = self.columnWidth(self._warning)
            self._fit_warnings()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.rows.table:
            self._fit_warnings()

    def _fit_warnings(self) -> None:
        """With too little room after all the predictions, they follow the first one and its interval."""
        width = self.viewport().width()
        room = width - sum(map(self.columnWidth, range(self._warning)))
        is_cramped = room < min(self._unwrapped_width, scaled(_NARROWEST_WARNING))
        header = self.horizontalHeader()
        place = self._leading if is_cramped else self._warning
        header.moveSection(header.visualIndex(self._warning), place)
        room = max(width - sum(map(self.columnWidth, range(place))), scaled(_CRAMPED_WARNING))
        self.setColumnWidth(self._warning, min(self._unwrapped_width, room))
        self._refitting.start()

    def _fit_rows(self) -> None:
        metrics = self.fontMetrics()
        one_line = self.verticalHeader().defaultSectionSize()
        cell = QRect(0, 0, self.columnWidth(self._warning) - _TEXT_MARGINS, 0)
        in_sight = self.viewport().height() // one_line + 1
        top = max(self.rowAt(0), 0)
        positions = range(self.rows.rowCount())
        # The last rows' heights decide where a scroll to the end stops.
        for position in {*positions[top : top + in_sight], *positions[-in_sight:]}:
            text = self.rows.index(position, self._warning).data()
            height = metrics.boundingRect(cell, Qt.TextFlag.TextWordWrap, text).height()
            self.setRowHeight(position, one_line + max(height - metrics.height(), 0))
