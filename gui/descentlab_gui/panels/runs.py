"""The table of runs."""

from collections.abc import Sequence
from math import isnan
from time import perf_counter

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QMenu

from descentlab.common.error_measures import VALUE, ErrorMeasure
from descentlab.common.wording import number
from descentlab.optimise.catalogue import describe
from descentlab.problems.equation.fit import EquationFit
from descentlab.project.project import Entry
from descentlab.project.setup import Source
from descentlab.training.measuring import Gauge
from descentlab.training.run import Run
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.history import held_out_name
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.controls import IconButton, local_key
from descentlab_gui.widgets.layout import column, row
from descentlab_gui.widgets.looks import styled
from descentlab_gui.widgets.renaming import Renamer
from descentlab_gui.widgets.tables import Cell, ResultTable, Row
from descentlab_gui.widgets.wording import EVALUATIONS, duration, tip

_LIVE_INTERVAL = 0.25  # Seconds between updates of a moving run's figures. Nobody could read them any faster.
# Positions among the columns.
_RUN_COLUMN = 0
_NAME_COLUMN = 1
_TEXT_COLUMNS = (0, 1, 2, 8)
_FIGURE_COLUMNS = range(3, 8)
HELD_OUT_COLUMN = 5
_ENDING_COLUMN = 8
_WIDEST_NAME = 380
_ENDING_WIDTH = 180
_LEAST_WIDTHS = {2: 110, _NAME_COLUMN: 200}  # Of the columns that give way to it, in turn.


def columns(gauges: Sequence[Gauge], entries: Sequence[Entry] = ()) -> dict[str, str]:
    """Each heading with its explanation. If the runs have several measures, each cell names its own."""
    measure = _shared_measure(gauges)
    meaning = measure.meaning if measure else "error"
    part = held_out_name(gauges) or "held-out"
    is_function = measure is VALUE
    has_equations = any(isinstance(entry.run.problem, EquationFit) for entry in entries)
    return {
        "Run": "Untick a run to hide it from the plots. Right-click for more.",
        "Name": "The method, with whatever sets the run apart from the others. Double-click to rename it.",
        "Function" if is_function else "Model" if has_equations else "Network": (
            "What was minimised."
            if is_function or has_equations
            else "Inputs, hidden units and outputs, and any loss but the usual one."
        ),
        "Epochs": "Steps taken.",
        measure.name if measure else "Error": f"The {meaning}{'' if is_function else ' on the training rows'}.",
        f"{part.capitalize()} {measure.name_in_text if measure else 'error'}": f"The {meaning} on the {part} rows.",
        "Evaluations": EVALUATIONS,
        "Time": "Computing time, without drawing or waiting.",
        "Why it ended": "The status bar has the whole sentence for the selected run.",
    }


def cells(workspace: Workspace, entry: Entry, naming_measure: bool = False) -> list[Cell]:
    run = entry.run
    gauge = workspace.gauge_of(run)
    seconds = _total(run, "seconds")
    name = gauge.measure.name_in_text if naming_measure else ""
    under_way = "Paused" if workspace.runner.paused else "Training…"
    return [
        str(entry.number),
        workspace.label_of(entry) + _elsewhere(entry.source, workspace.setup.source),
        run.problem.summary,
        _figure(run.epochs),
        _figure(gauge.training(run), name),
        _figure(gauge.held_out(run), name),
        _figure(_total(run, "evaluations")),
        (duration(seconds), seconds),
        run.record.ending.in_brief if run.record.ending else under_way,
    ]


def _figure(value: float, name: str = "") -> Cell:
    return f"{name} {number(value)}" if name and not isnan(value) else number(value), value


def _elsewhere(own: Source, opened: Source) -> str:
    if own is opened:
        return ""
    return " on other points" if own.pattern and own.built_in == opened.built_in else f" on {own.table.name}"


def _shared_measure(gauges: Sequence[Gauge]) -> ErrorMeasure | None:
    """None if the runs differ in theirs."""
    measures = {gauge.measure for gauge in gauges}
    return measures.pop() if len(measures) == 1 else None


def _total(run: Run, column: str) -> float:
    """The last value of a running total, which is zero for a run that has not begun."""
    values = run.history[column]
    return float(values[-1]) if len(values) else 0.0


class RunsPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace = workspace
        self._filled_at = 0.0
        self._naming_measures = False
        self.table = ResultTable("Runs", {}, _TEXT_COLUMNS)
        self.table.when_empty = "Each run gets a row here, and stays on the plots until you remove it."
        # The table must not be rebuilt inside its own signals.
        self._edit_timer = QTimer(self, singleShot=True, interval=0)
        self._edit_timer.timeout.connect(self._take_edits)
        self.table.itemSelectionChanged.connect(self._edit_timer.start)
        self.table.itemChanged.connect(lambda: self._edit_timer.start())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._pop_up)
        local_key(self.table, QKeySequence.StandardKey.Delete, self.remove_selected)
        self.renamer = Renamer(self.table, _NAME_COLUMN, self._name_to_edit, workspace.rename)
        self.menu = QMenu(self)
        self.menu.addAction(self.renamer.action)
        self._for_one = [
            self.menu.addAction("Look inside its steps", lambda: workspace.view_wanted.emit("Step")),
            self.menu.addAction("Put its settings in Setup", self._use_settings),
            self.menu.addAction("Remove", self.remove_selected),
        ]
        self.menu.addAction("Remove all runs", lambda: workspace.remove(workspace.project.entries))
        self.remove = IconButton("close", "Remove the selected run (Delete)", self.remove_selected)
        self.more = IconButton(
            "more", "More for runs", lambda: self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
        )
        self.setLayout(row((self.table, 1), column(self.more, self.remove, None, gap=2), margin=5, gap=2))
        workspace.changed.connect(self.refresh)
        workspace.frame.connect(self._follow)
        self.refresh()

    def refresh(self) -> None:
        workspace = self._workspace
        entries = self._workspace.project.entries
        gauges = [workspace.gauge_of(entry.run) for entry in entries] or [Gauge(workspace.measure)]
        self._naming_measures = _shared_measure(gauges) is None
        with QSignalBlocker(self.table):
            self.table.name_columns(columns(gauges, self._workspace.project.entries), _TEXT_COLUMNS)
            self.table.setColumnHidden(HELD_OUT_COLUMN, not held_out_name(gauges))
            if [item.stands_for.run for item in self.table.rows] != [entry.run for entry in entries]:
                self.table.clear()
                self.table.addTopLevelItems([Row(entry) for entry in entries])
            self.table.clearSelection()
            for item, entry in zip(self.table.rows, entries, strict=True):
                self._fill_row(item, entry)
        self._fit_columns()
        self.remove.setEnabled(workspace.selected is not None)
        for action in self._for_one:
            action.setEnabled(workspace.selected is not None)
        self.renamer.action.setEnabled(workspace.selected is not None and not workspace.project.hide_labels)

    def _name_to_edit(self, entry: Entry) -> str | None:
        return None if self._workspace.project.hide_labels else self._workspace.label_of(entry)

    def _fill_row(self, item: Row, entry: Entry) -> None:
        workspace = self._workspace
        item.stands_for = entry
        item.fill(cells(workspace, entry, self._naming_measures))
        item.setToolTip(_ENDING_COLUMN, tip(entry.run.stop_reason))
        if not workspace.project.hide_labels:
            item.setToolTip(
                _NAME_COLUMN, tip(f"{workspace.name_of(entry)}\n{describe(entry.run.experiment.optimiser)}")
            )
        item.setIcon(_RUN_COLUMN, theme.chip(entry.colour))
        item.setCheckState(_RUN_COLUMN, Qt.CheckState.Checked if entry.visible else Qt.CheckState.Unchecked)
        is_of_open_data = entry.source is workspace.setup.source
        colour = theme.current().colour("ink" if is_of_open_data else "faint")
        for i in range(self.table.columnCount()):
            item.setForeground(i, colour)
        if entry is workspace.selected:
            self.table.setCurrentItem(item)
            item.setSelected(True)

    def _fit_columns(self) -> None:
        self.table.fit_columns(_WIDEST_NAME)
        self._make_room_for_endings()
        if self._workspace.runner.running:
            # Figures grow while a run moves, and refitting them all the time would make the table jitter.
            least = self.fontMetrics().horizontalAdvance("0.0001234") + 14
            for i in _FIGURE_COLUMNS:
                if not self.table.isColumnHidden(i):
                    self.table.setColumnWidth(i, max(self.table.columnWidth(i), least))

    def _make_room_for_endings(self) -> None:
        """A long formula or name gives way."""
        table = self.table
        wanted = min(table.sizeHintForColumn(_ENDING_COLUMN), theme.scaled(_ENDING_WIDTH))
        for i, least in _LEAST_WIDTHS.items():
            lacking = sum(map(table.columnWidth, range(_ENDING_COLUMN))) + wanted - table.viewport().width()
            spare = table.columnWidth(i) - theme.scaled(least)
            table.setColumnWidth(i, table.columnWidth(i) - max(min(lacking, spare), 0))

    def retheme(self) -> None:
        self.refresh()

    def remove_selected(self) -> None:
        workspace = self._workspace
        if entry := workspace.selected:
            workspace.remove([entry])
            workspace.select(next((e for e in workspace.project.entries[::-1] if e.source is entry.source), None))

    def _follow(self) -> None:
        if self._workspace.runner.running and perf_counter() > self._filled_at + _LIVE_INTERVAL:
            self._filled_at = perf_counter()
            with QSignalBlocker(self.table):
                for item in self.table.rows:
                    if item.stands_for.run in self._workspace.runner.runs:
                        item.fill(cells(self._workspace, item.stands_for, self._naming_measures))

    def _take_edits(self) -> None:
        workspace = self._workspace
        entries = self._workspace.project.entries
        chosen = next(iter(self.table.selected_rows), None)
        wanted = chosen.stands_for.run if chosen else None
        for item in self.table.rows:
            visible = item.checkState(_RUN_COLUMN) == Qt.CheckState.Checked
            if item.stands_for in entries and visible != item.stands_for.visible:
                workspace.amend(item.stands_for, visible=visible)
                break
        entry = next((entry for entry in workspace.project.entries if entry.run is wanted), None)
        if entry is not workspace.selected:
            workspace.select(entry)

    def _use_settings(self) -> None:
        if entry := self._workspace.selected:
            self._workspace.use_settings_of(entry)

    def _pop_up(self, position: QPoint) -> None:
        self.menu.popup(self.table.viewport().mapToGlobal(position))
