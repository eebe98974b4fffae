"""The grid of a forecast's values, which keeps the time, the value and its band in sight."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.table_grid import TableGrid
from descentlab_gui.widgets.theme import scaled

_LEADING_COLUMNS = 4
_PADDING = 16


@guarded
class ForecastGrid(TableGrid):
    def __init__(self) -> None:
        super().__init__("Forecast values", digits=5)
        self.verticalHeader().hide()  # The times name the rows, and the room is needed.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def fit_columns(self) -> None:
        super().fit_columns()
        leading = range(min(_LEADING_COLUMNS, self.rows.columnCount()))
        room = self.viewport().width()
        if sum(map(self.columnWidth, leading)) <= room or not self.rows.rowCount():
            return
        times = self.rows.index(self.rows.rowCount() - 1, 0).data()
        self.setColumnWidth(0, self.fontMetrics().horizontalAdvance(times) + scaled(_PADDING))
        share_width(self, leading[1:], room - self.columnWidth(0))


def share_width(grid: QTableView, columns: range, room: int) -> None:
    """Narrow the widest of these columns until all fit, so that a long heading is shortened and a number is not."""
    for done, column in enumerate(sorted(columns, key=grid.columnWidth)):
        grid.setColumnWidth(column, min(grid.columnWidth(column), room // (len(columns) - done)))
        room -= grid.columnWidth(column)
