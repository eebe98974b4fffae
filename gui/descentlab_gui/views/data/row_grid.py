"""The grid of the open table, whose selection is the one that the plots share."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QGuiApplication

from descentlab.common.arrays import Indices
from descentlab.data.dataset import Dataset
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.table_grid import TableGrid

# Qt searches its list of selected blocks for every cell that it paints. More rows than this are only tinted.
_MOST_MIRRORED_ROWS = 300


class RowGrid(TableGrid):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("The table")
        self._workspace = workspace
        self._picked = workspace.picked
        self._is_syncing = False  # While one of the two selections is being made to follow the other.
        self._only_tinted: Indices = np.empty(0, np.intp)
        first = self.menu.actions()[0]
        self.menu.insertActions(first, self._picked.commands)
        self.menu.insertSeparator(first)
        self.selectionModel().selectionChanged.connect(self._pick_selected)
        self.reordered.connect(self._select_picked)
        self._picked.changed.connect(self._follow_picked)

    def refresh(self) -> None:
        if self.rows.table is not self._picked.table:
            self.show_table(self._picked.table)
            self._select_picked()
        self.rows.excluded = self._workspace.excluded
        dataset = self._workspace.dataset
        self.rows.wild = _wild_cells(dataset) if dataset else {}
        self.viewport().update()

    def scroll_to_picked(self) -> None:
        """Bring the first selected row into sight, unless one is there already."""
        if self.rows.picked is None:
            return
        positions = np.flatnonzero(self.rows.picked[self.rows.order])
        top = self.verticalScrollBar().value()
        in_sight = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        if len(positions) and not ((top <= positions) & (positions < top + in_sight)).any():
            self.verticalScrollBar().setValue(int(positions[0]) - in_sight // 2)

    def _follow_picked(self) -> None:
        if not self._is_syncing:
            self._select_picked()
            self.scroll_to_picked()

    def _pick_selected(self) -> None:
        if self._is_syncing or self.rows.table is not self._picked.table:
            return
        if not QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            self._only_tinted = np.empty(0, np.intp)
        self._is_syncing = True
        try:
            self._picked.pick(np.concatenate([self._only_tinted, self.rows.order[self.selected_positions()]]))
        finally:
            self._is_syncing = False
        self._tint()

    def _select_picked(self) -> None:
        if self.rows.table is not self._picked.table:
            return
        selection = QItemSelection()
        self._only_tinted = self._picked.rows
        if len(self._picked.rows) <= _MOST_MIRRORED_ROWS:
            self._only_tinted = np.empty(0, np.intp)
            last = self.rows.columnCount() - 1
            for position in np.flatnonzero(self._picked.mask[self.rows.order]).tolist():
                selection.select(self.rows.index(position, 0), self.rows.index(position, last))
        self._is_syncing = True
        try:
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        finally:
            self._is_syncing = False
        self._tint()

    def _tint(self) -> None:
        self.rows.picked = self._picked.mask
        self.viewport().update()


def _wild_cells(dataset: Dataset) -> dict[int, list[str]]:
    cells: dict[int, list[str]] = {}
    for target in dataset.targets:
        for row in dataset.wild_rows([target.name]).tolist():
            cells.setdefault(row, []).append(target.column)
    return cells
