"""A Table as Qt's views want it. A *row* is one of the table's, and its *position* is where the grid shows it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont

from descentlab.common.arrays import Indices, Mask
from descentlab.common.wording import number
from descentlab.reading.table import Column, Table
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.cell_text import cell_text, heading, is_missing
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.wording import ANSWER_DIGITS, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_CELL_ROLES = (
    Role.DisplayRole,
    Role.TextAlignmentRole,
    Role.ForegroundRole,
    Role.BackgroundRole,
    Role.FontRole,
    Role.ToolTipRole,
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_WHY_WILD = "This value of “{}” is wild: it is far from what the other rows suggest, so fits leave it out."


@guarded
class TableModel(QAbstractTableModel):
    """Cells are formatted as they come into sight, so a million rows cost no more than ten."""

    table: Table | None = None
    digits = 10
    answers = 0  # So many of the first columns are a model's answers, and read as those do everywhere else.
    order: Indices = np.empty(0, np.intp)  # The row at each position.
    excluded: Mask | None = None
    picked: Mask | None = None
    wild: Mapping[int, Sequence[str]] = MappingProxyType({})  # By row, the columns whose values are wild.

    def show_table(self, table: Table | None) -> None:
        self.beginResetModel()
        self.table = table
        self.order = np.arange(table.n_rows if table else 0)
        self.excluded = None
        self.picked = None
        self.wild = {}
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns) if self.table else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if not self.table:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self._row_heading(self.table, section, role) if section < len(self.order) else None
        if section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        name = heading(column)
        if role == Role.TextAlignmentRole:
            return _alignment(column) if len(name) < 24 else _LEFT
        if role == Role.ToolTipRole:
            return tip(f"{name}\nClick to sort. A third click brings back the original order.")
        return name if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not self.table or role not in _CELL_ROLES:
            return None
        column = self.table.columns[index.column()]
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        row = self.order[index.row()]
        is_wild = column.name in self.wild.get(row, ())
        if role == Role.ToolTipRole:
            return tip(_WHY_WILD.format(column.name)) if is_wild else None
        if role == Role.BackgroundRole:
            if self.picked is not None and self.picked[row]:
                return theme.current().colour("selection", 0.6)
            return theme.current().colour("alarm_ground") if row in self.wild else None
        if role == Role.FontRole:
            return _struck_through() if self._is_excluded(row) else None
        value = column.values[row]
        if role == Role.ForegroundRole:
            if is_wild:
                return theme.current().colour("alarm")
            return theme.current().colour("faint") if is_missing(value) or self._is_excluded(row) else None
        if index.column() < self.answers:
            return number(value, ANSWER_DIGITS)
        return "–" if is_missing(value) else cell_text(column, value, self.digits)

    def _row_heading(self, table: Table, position: int, role: int) -> Any:
        row = int(self.order[position])
        if role == Role.DisplayRole:
            return str(row + 1 if table.lines is None else table.lines[row])
        if role == Role.ToolTipRole:
            name = table.row_name(row) + (", excluded" if self._is_excluded(row) else "")
            reasons = [_WHY_WILD.format(column) for column in self.wild.get(row, ())]
            return tip("\n".join([name, *reasons]))
        return _RIGHT if role == Role.TextAlignmentRole else None

    def _is_excluded(self, row: int) -> bool:
        return self.excluded is not None and bool(self.excluded[row])


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return _RIGHT if column.kind == "number" else _LEFT


def _struck_through() -> QFont:
    font = QFont()
    font.setStrikeOut(True)
    return font
