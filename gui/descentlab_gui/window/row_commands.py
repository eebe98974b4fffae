"""What can be done with the selected rows. The same actions serve the Edit menu, the row bar, plots and the grid."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence

from descentlab.common.arrays import Indices
from descentlab.common.wording import counted
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.wording import tip


class RowCommands(QObject):
    refreshed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._picked = workspace.picked
        self.sentence = ""  # Which rows are selected or, if none is, excluded.
        self.exclude = self._add("E&xclude", "Leave the selected rows out of the next fit.", self._exclude, "Ctrl+E")
        self.include = self._add("&Include again", "Use the selected rows again.", self._include, "Ctrl+Shift+E")
        self.show_in_table = self._add("Show in &table", "Find the selected rows in the Data view.", self._show)
        self.clear = self._add("C&lear selection", "Select no rows.", lambda: self._picked.pick([]))
        self.select_excluded = self._add(
            "&Select excluded rows", "Select every excluded row.", lambda: self._picked.pick(workspace.excluded_rows)
        )
        self.include_all = self._add("Include &all again", "Use every excluded row again.", self._include_all)
        self.clear.setIconText("Clear")
        self.select_excluded.setIconText("Select")
        self._picked.changed.connect(self._refresh)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def _add(self, text: str, explanation: str, run: Callable[[], object], keys: str = "") -> QAction:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        action.setToolTip(tip(f"{explanation} ({keys})" if keys else explanation))
        action.triggered.connect(lambda: run())
        self._picked.commands.append(action)
        return action

    def _refresh(self) -> None:
        selected = self._picked.rows
        excluded = self._workspace.excluded_rows
        both = int(self._workspace.excluded[selected].sum())
        self.exclude.setEnabled(both < len(selected))
        self.include.setEnabled(both > 0)
        for action in (self.show_in_table, self.clear):
            action.setEnabled(len(selected) > 0)
        for action in (self.select_excluded, self.include_all):
            action.setEnabled(len(excluded) > 0)
        if not len(selected):
            self.sentence = self._said_of(excluded, "excluded") if len(excluded) else ""
        elif both == len(selected):
            self.sentence = self._said_of(selected, "selected and excluded")
        else:
            self.sentence = self._said_of(selected, "selected") + (f", {both:,} excluded" if both else "")
        self.refreshed.emit()

    def _said_of(self, rows: Indices, state: str) -> str:
        if len(rows) == 1:
            return f"{self._picked.table.row_name(int(rows[0]))} is {state}"
        return f"{counted(len(rows), 'row')} are {state}"

    def _exclude(self) -> None:
        self._leave_out(np.flatnonzero(self._workspace.excluded | self._picked.mask))

    def _include(self) -> None:
        self._leave_out(np.flatnonzero(self._workspace.excluded & ~self._picked.mask))

    def _include_all(self) -> None:
        self._leave_out(np.empty(0, np.intp))

    def _leave_out(self, rows: Indices) -> None:
        workspace = self._workspace
        more = len(rows) - len(workspace.excluded_rows)
        workspace.configure(recipe=replace(workspace.setup.recipe, excluded=tuple(rows.tolist())))
        done = f"Excluded {counted(more, 'row')}" if more > 0 else f"Included {counted(-more, 'row')} again"
        workspace.tell(in_local_keys(f"{done}. Train or Auto-fit to see the effect, or press Ctrl+Z to undo."))

    def _show(self) -> None:
        self._workspace.view_wanted.emit("Data")
        self._picked.wanted_in_table.emit()
