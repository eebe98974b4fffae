"""Auto-fit's search, as it goes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QProgressBar, QWidget

from descentlab.autofit.search import Search
from descentlab.autofit.trials import Trial
from descentlab.common.wording import counted, number
from descentlab.data.metric import Metric
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Axis, Line, Mark, Picture, Points
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import ElidedLabel, Notice, button
from descentlab_gui.widgets.layout import card, column, row
from descentlab_gui.widgets.tables import ResultTable, Row

_COLUMNS = {
    "Trial": "",
    "Stage": "",
    "Network": "Inputs, hidden units and outputs.",
    "Activation": "",
    "Decay": "Weight decay, on the scaled data.",
}
_ABOUT_THE_ERROR = "On rows that each network did not train on. Test rows play no part."
_TEXT_COLUMNS = (1, 2, 3)  # Stage, Network and Activation.
_BASELINE = "Baseline"  # The stage that has no network.
_ABOUT_A_SERIES = (
    "These errors are of single predictions. A network is kept only if it also forecasts many steps ahead better "
    "than the baseline does alone, so the lowest trial need not win."
)


class SearchPage(QWidget):
    def __init__(self, workspace: Workspace, long_tasks: LongTasks) -> None:
        super().__init__()
        self._workspace = workspace
        self._long_tasks = long_tasks
        self._search: Search | None = None
        self.start = button(
            "Auto-fit", "Search for the best model of the data in Setup.", long_tasks.autofit, "primary"
        )
        self.stop = button("Stop", "End the search, and keep the best model so far.", long_tasks.searching.cancel)
        self._progress = QProgressBar(textVisible=False)
        self.status = ElidedLabel("muted")
        self.plot = Plot("Search", "Each trial's error in cross-validation. Test rows play no part.")
        self.table = ResultTable("Trials", _COLUMNS, _TEXT_COLUMNS)
        self.about = Notice("notice")
        top = row(self.start, self.stop, (self.status, 2), (self._progress, 1))
        self.setLayout(column(top, self.about, (row((self.plot, 5), (card("Trials", (self.table, 1)), 4)), 1)))

    def show_search(self, search: Search | None) -> None:
        trials = search.trials.copy() if search else []  # The worker thread adds to the original.
        self._show_progress(search, len(trials))
        self.about.say(_ABOUT_A_SERIES if any(trial.stage == _BASELINE for trial in trials) else "")
        metric = self._metric(search)
        self.table.name_columns(_COLUMNS | {metric.name: _ABOUT_THE_ERROR}, _TEXT_COLUMNS)
        if search is not self._search:
            self._search = search
            self.table.clear()
        elif trials and len(trials) == self.table.topLevelItemCount():
            return
        self._list_new(trials)
        message = "" if search else "Auto-fit tries sizes, activations and decays, and averages the networks that help."
        x = Axis("Trial", whole=True)
        y = Axis(metric.name, log=True)
        self.plot.show_picture(Picture(_marks_of(trials), x, y, message, zoom_key=search))

    def _metric(self, search: Search | None) -> Metric:
        return search.dataset.coding.metric if search else self._workspace.metric

    def _show_progress(self, search: Search | None, trials: int) -> None:
        busy = self._long_tasks.searching.busy
        self.start.setEnabled(not busy)
        self.stop.setEnabled(busy)
        self._progress.setVisible(busy)
        self._progress.setValue(round(100 * search.share) if search else 0)
        self.status.say(_status(search, trials, busy) if search else "")

    def _list_new(self, trials: Sequence[Trial]) -> None:
        listed = self.table.topLevelItemCount()
        if len(trials) <= listed:
            return
        for i, trial in enumerate(trials[listed:], start=listed + 1):
            decay = "–" if trial.stage == _BASELINE else number(trial.decay, 2), trial.decay
            rmse = number(trial.rmse), trial.rmse
            item = Row().fill([(str(i), i), trial.stage, trial.network, trial.activation, decay, rmse])
            self.table.addTopLevelItem(item)
        self.table.fit_columns(150)
        self.table.scrollToBottom()


def _status(search: Search, trials: int, busy: bool) -> str:
    if busy:
        state = "Searching"
    elif search.finished:
        state = "Finished"
    else:
        state = "Stopped"
    best = f" Best: {search.best.model.summary}." if search.best else ""
    return f"{state}: {counted(trials, 'trial')}.{best}"


def _marks_of(trials: Sequence[Trial]) -> list[Mark]:
    if not trials:
        return []
    order = np.arange(1.0, len(trials) + 1)
    errors = np.array([trial.rmse for trial in trials])
    marks: list[Mark] = [Line("best so far", "muted", order, np.minimum.accumulate(errors), width=1.0, legend="print")]
    for colour, stage in enumerate(dict.fromkeys(trial.stage for trial in trials)):
        rows = np.array([trial.stage == stage for trial in trials])
        marks.append(Points(stage, colour, order[rows], errors[rows], size=8))
    return marks
