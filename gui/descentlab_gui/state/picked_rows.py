"""The rows of the open table that are selected. They are no part of the project, and so none of undo."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from descentlab.common.arrays import Indices, Mask
from descentlab.reading.table import Table


class PickedRows(QObject):
    """Every plot and grid that shows rows of `table` is linked to this one object."""

    changed = Signal()
    wanted_in_table = Signal()

    def __init__(self, table: Table, parent: QObject) -> None:
        super().__init__(parent)
        self.table = table
        self.rows: Indices = np.empty(0, np.intp)  # Rising.
        self.mask: Mask = np.zeros(table.n_rows, bool)  # The same, for each row of the table.
        self.commands: list[QAction] = []  # For the menus of plots and grids. The window fills it in.
        self.boxing = QAction("&Drag to select rows", self, checkable=True)

    def pick(self, rows: Indices | Sequence[int]) -> None:
        """Select these rows and no others."""
        mask = np.zeros(self.table.n_rows, bool)
        mask[np.asarray(rows, np.intp)] = True
        if not np.array_equal(mask, self.mask):
            self._hold(mask)

    def follow(self, table: Table) -> None:
        """In another table the same positions would be other rows."""
        if table is not self.table:
            self.table = table
            self._hold(np.zeros(table.n_rows, bool))

    def _hold(self, mask: Mask) -> None:
        self.mask = mask
        self.rows = np.flatnonzero(mask)
        self.changed.emit()
