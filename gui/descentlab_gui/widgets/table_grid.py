"""A grid that shows a Table, sorts it, and copies from it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QMimeData, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from descentlab.common.arrays import Indices, Mask
from descentlab.common.cancelling import never_cancel
from descentlab.reading.table import Table
from descentlab_gui.state.jobs import Job
from descentlab_gui.widgets.cell_text import OWN_CELLS, tab_separated
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.row_order import sorted_rows
from descentlab_gui.widgets.table_model import TableModel
from descentlab_gui.widgets.theme import scaled
from descentlab_gui.widgets.whole_numbers import WholeNumberCells

# Only this corner of a table is measured to fit the columns' widths, since a table may be huge.
_MEASURED_COLUMNS = 60
_MEASURED_ROWS = 12
_WIDEST_COLUMN = 220
_COLUMN_PADDING = 34  # It leaves room for the arrow of a sorted column.
_QUICK_CELLS = 20_000  # More than this are sorted or copied off the GUI thread.
_UNSORTED = -1


@guarded
class TableGrid(QTableView):
    reordered = Signal()

    def __init__(self, name: str, digits: int = 10) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.rows = TableModel(self)
        self.rows.digits = digits
        self._sorting = Job(self)
        self._copying = Job(self)
        self.setModel(self.rows)
        self.setItemDelegate(WholeNumberCells(self))
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._set_up_headings()
        self.menu = QMenu(self)
        self._copy = self.menu.addAction("&Copy\tCtrl+C", partial(self.copy, with_headings=False))
        self._copy_headed = self.menu.addAction("Copy with &headings", partial(self.copy, with_headings=True))
        self.menu.addAction("Select all\tCtrl+A", self.selectAll)
        self._unsort = self.menu.addAction("Back to the original &order", self._forget_sorting)

    def _set_up_headings(self) -> None:
        across = self.horizontalHeader()
        down = self.verticalHeader()
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.retheme()
        across.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Long names often differ only at the end.
        # A heading that knew of the selection would ask about each of a million cells whenever it was painted.
        for header in (across, down):
            header.setSelectionModel(QItemSelectionModel(self.rows, self))
        across.setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)
        across.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        across.sortIndicatorChanged.connect(self._sort)

    def show_table(self, table: Table | None) -> None:
        if table is self.rows.table:
            return
        self._sorting.cancel()
        position = self._sorted_column_in(table)
        order = self.horizontalHeader().sortIndicatorOrder()
        self.rows.show_table(table)
        self._forget_sorting()
        if position != _UNSORTED:
            self.horizontalHeader().setSortIndicator(position, order)
        self.fit_columns()

    def retheme(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.fit_columns()

    def fit_columns(self) -> None:
        table = self.rows.table
        for i in range(min(self.rows.columnCount(), _MEASURED_COLUMNS)):
            self.setColumnWidth(i, min(self.width_needed(i), scaled(_WIDEST_COLUMN)))
        if table:
            # Qt measures only the first and last headings, which after sorting need not be the longest.
            last = table.n_rows if table.lines is None else table.lines.max()
            self.verticalHeader().setMinimumWidth(self.fontMetrics().horizontalAdvance(str(last)) + 20)

    def width_needed(self, position: int, other_text: str = "") -> int:
        """For a column's heading, its first cells and that text."""
        cells = [self.rows.index(row, position).data() for row in range(min(self.rows.rowCount(), _MEASURED_ROWS))]
        texts = [self.rows.headerData(position, Qt.Orientation.Horizontal), *cells, other_text]
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + _COLUMN_PADDING

    def selected_positions(self) -> Mask:
        """For each position, whether any of its cells is selected. Qt's own list of cells could be millions long."""
        selected = np.zeros(self.rows.rowCount(), bool)
        for block in self.selectionModel().selection().toList():
            selected[block.top() : block.bottom() + 1] = True
        return selected

    def copy(self, with_headings: bool) -> None:
        rows, positions = self._to_copy()
        if self.rows.table is None or not len(rows):
            return
        write = partial(tab_separated, [self.rows.table.columns[i] for i in positions], rows, with_headings)
        self._copying.cancel()
        if len(rows) * len(positions) > _QUICK_CELLS:
            self._copying.start(write, _put_on_clipboard)
        else:
            _put_on_clipboard(write(never_cancel))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(with_headings=False)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        rows, _ = self._to_copy()
        for action in (self._copy, self._copy_headed):
            action.setEnabled(len(rows) > 0)
        self._unsort.setEnabled(self.horizontalHeader().sortIndicatorSection() != _UNSORTED)
        self.menu.popup(event.globalPos())

    def _to_copy(self) -> tuple[Indices, list[int]]:
        """The rows and the columns that have a selected cell or, if none has, the whole rows that are tinted."""
        blocks = self.selectionModel().selection().toList()
        if not blocks and self.rows.picked is not None:
            return self.rows.order[self.rows.picked[self.rows.order]], list(range(self.rows.columnCount()))
        columns = {i for block in blocks for i in range(block.left(), block.right() + 1)}
        return self.rows.order[self.selected_positions()], sorted(columns)

    def _sorted_column_in(self, table: Table | None) -> int:
        """Where the column that sorts the grid is in a new version of its table."""
        shown = self.rows.table
        position = self.horizontalHeader().sortIndicatorSection()
        if shown is None or table is None or table.name != shown.name or not 0 <= position < len(shown.columns):
            return _UNSORTED
        names = [column.name for column in table.columns]
        name = shown.columns[position].name
        return names.index(name) if name in names else _UNSORTED

    def _forget_sorting(self) -> None:
        self.horizontalHeader().setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        self._sorting.cancel()
        table = self.rows.table
        if table is None or not 0 <= position < len(table.columns):
            self._show_in_order(np.arange(self.rows.rowCount()))
            return
        work = partial(sorted_rows, table.columns[position], order == Qt.SortOrder.DescendingOrder)
        if table.n_rows > _QUICK_CELLS:
            self._sorting.start(work, self._show_in_order)
        else:
            self._show_in_order(work(never_cancel))

    def _show_in_order(self, order: Indices) -> None:
        self.rows.order = order
        self.selectionModel().reset()  # Its cells now hold other rows. This tells nobody, so tinted rows stay.
        self.scrollToTop()
        self.viewport().update()
        self.verticalHeader().viewport().update()
        self.reordered.emit()


def _put_on_clipboard(text: str) -> None:
    content = QMimeData()
    content.setText(text)
    content.setData(OWN_CELLS, b"1")
    QGuiApplication.clipboard().setMimeData(content)
