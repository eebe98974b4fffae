"""The list of a table's columns, where each gets its role."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QTreeWidget

from descentlab.common.cancelling import Checkpoint
from descentlab.data.recipe import ROLES
from descentlab.data.retargeting import after_new_roles
from descentlab.reading.table import Table
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.data.summaries import HistogramDelegate, Summary
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.tables import ResultTable, Row
from descentlab_gui.widgets.turns import Turns

_KINDS = {"number": "Number", "category": "Category", "time": "Time", "text": "Text"}
_COLUMNS = {
    "Column": "Select several and right-click to give them all one role.",
    "Role": "Targets are predicted from inputs. Time orders a series. A split column says train, validation or test. "
    "Rows that share the value of a group column, such as measurements of one specimen, are held out together. "
    "A weight says how much its row counts: 2 is as if the row stood twice.",
    "Read as": "Each value of a category becomes an input of its own.",
    "Range": "",
    "Missing": "",
    "Histogram": "Of words, the commonest are shown, in alphabetical order.",
}
# Positions among the columns.
_ROLE_COLUMN = 1
_KIND_COLUMN = 2
_MISSING_COLUMN = 4
_HISTOGRAM_COLUMN = 5
_TEXT_COLUMNS = (0, 1, 2, 3, 5)  # All but Missing.
# Summaries are delivered after about this many cells, so that the list of a wide table fills in as they are made.
_CELLS_PER_BATCH = 500_000


@guarded
class ColumnList(ResultTable):
    """Drop-down lists are made as their rows come into sight: a table may have thousands of columns."""

    def __init__(self, workspace: Workspace, change_kind: Callable[[str, str], object]) -> None:
        super().__init__("Columns", _COLUMNS, _TEXT_COLUMNS)
        self._workspace = workspace
        self._change_kind = change_kind
        self._job = Job(self)
        self._adding = Turns(self)
        self._table: Table | None = None
        self.summaries: dict[int, Summary] = {}
        self.role_lists: dict[int, Choice] = {}
        self.kind_lists: dict[int, Choice] = {}
        self._histograms = HistogramDelegate(lambda row: self.summaries[row].bars if row in self.summaries else None)
        self.setItemDelegateForColumn(_HISTOGRAM_COLUMN, self._histograms)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._menu = QMenu(self)
        for role, name in ROLES.items():
            self._menu.addAction(f"Role: {name}", partial(self._give_selected, role))
        self.verticalScrollBar().valueChanged.connect(self._add_drop_downs)

    def refresh(self) -> None:
        setup = self._workspace.setup
        if (table := setup.source.table) is not self._table:
            self._table = table
            self.summaries = {}
            self.role_lists = {}
            self.kind_lists = {}
            self.clear()
            self.addTopLevelItems([Row(i).fill([column.name]) for i, column in enumerate(table.columns)])
            self._add_drop_downs()
            self._job.start(partial(_summaries, table), self._summarised)
        for i, choice in self.role_lists.items():
            choice.choose(setup.recipe.roles[i])
            self.kind_lists[i].choose(table.columns[i].kind)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        letter = self.fontMetrics().averageCharWidth()
        widths = [11 * letter + 18, 12 * letter + 18, 37 * letter, self.header().sectionSizeHint(_MISSING_COLUMN), 90]
        for i, width in enumerate([max(self.viewport().width() - sum(widths) - 4, 90), *widths]):
            self.setColumnWidth(i, min(width, 320))
        self._add_drop_downs()

    def _add_drop_downs(self) -> None:
        first = self.verticalScrollBar().value()
        in_sight = self.viewport().height() // 20 + 4  # Rather too many rows than too few.
        self._adding.start(partial(self._add_drop_downs_to, i) for i in range(first, first + in_sight))

    def _add_drop_downs_to(self, i: int) -> None:
        setup = self._workspace.setup
        item = self.topLevelItem(i)
        if item is None or i in self.role_lists or setup.source.table is not self._table:
            return
        column = setup.source.table.columns[i]
        role = Choice(f"Role of {column.name}", _COLUMNS["Role"], ROLES, partial(self._give, [i]), width=3)
        change_kind = partial(self._change_kind, column.name)
        kind = Choice(f"Kind of {column.name}", _COLUMNS["Read as"], _KINDS, change_kind, width=3)
        self.role_lists[i] = role
        self.kind_lists[i] = kind
        role.choose(setup.recipe.roles[i])
        kind.choose(column.kind)
        kind.setEnabled(setup.source.reading is not None and not (setup.source.reshaping or column.formula))
        self.setItemWidget(item, _ROLE_COLUMN, role)
        self.setItemWidget(item, _KIND_COLUMN, kind)

    def _summarised(self, found: dict[int, Summary]) -> None:
        assert self._table is not None
        self.summaries |= found
        rows = self.rows
        for i, summary in found.items():
            rows[i].fill([self._table.columns[i].name, "", "", summary.span, (f"{summary.missing:,}", summary.missing)])
        self.viewport().update()

    def _give_selected(self, role: str) -> None:
        self._give([item.stands_for for item in self.selected_rows], role)

    def _give(self, columns: list[int], role: Any) -> None:
        recipe = self._workspace.setup.recipe
        roles = tuple(role if i in columns else held for i, held in enumerate(recipe.roles))
        table = self._workspace.setup.source.table
        self._workspace.configure(recipe=after_new_roles(table, replace(recipe, roles=roles), recipe))


def _summaries(table: Table, checkpoint: Checkpoint) -> Iterator[dict[int, Summary]]:
    batch = max(1, _CELLS_PER_BATCH // table.n_rows)
    for start in range(0, len(table.columns), batch):
        checkpoint()
        yield {i: Summary.of(column) for i, column in enumerate(table.columns[start : start + batch], start)}
