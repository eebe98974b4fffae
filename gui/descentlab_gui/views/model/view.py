"""The Model view: choose a model, judge it, use it and take it away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from descentlab.data.log_loss import Threshold
from descentlab.export import TARGETS, export, export_single
from descentlab.export.single import Single
from descentlab.export.written import has_formula
from descentlab.project.files.model_file import SUFFIX
from descentlab.project.project import Entry, SearchEntry
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model.accuracy import AccuracyPage
from descentlab_gui.views.model.choice import ModelChoice
from descentlab_gui.views.model.class_accuracy import ClassAccuracyPage
from descentlab_gui.views.model.class_predict import ClassPredictPage
from descentlab_gui.views.model.equation_page import EquationPage
from descentlab_gui.views.model.forecasting import ForecastPage, plan_of
from descentlab_gui.views.model.formula_page import FormulaPage
from descentlab_gui.views.model.inputs import InputsPage
from descentlab_gui.views.model.offered import OfferedModel, OpenData, change_since
from descentlab_gui.views.model.page import ModelPage, ShownModel
from descentlab_gui.views.model.predict import PredictPage
from descentlab_gui.views.model.searching import SearchPage
from descentlab_gui.views.model.side_by_side import ModelsPage
from descentlab_gui.views.view import View
from descentlab_gui.widgets.controls import Choice, IconButton, Notice, button
from descentlab_gui.widgets.folding_bar import FoldingBar
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import column, row
from descentlab_gui.widgets.looks import label
from descentlab_gui.window import dialogs

_MODEL_PAGES: dict[str, type[ModelPage]] = {
    "Equation": EquationPage,
    "Accuracy": AccuracyPage,
    "Inputs": InputsPage,
    "Predict": PredictPage,
    "Formula": FormulaPage,
}
_CLASS_PAGES = "Accuracy", "Predict"  # These have another form for classes.
PAGES = (*_MODEL_PAGES, "Forecast", "Models", "Auto-fit")
_EXPORT_NAMES = {suffix: name for suffix, (name, _) in TARGETS.items()}
_NO_MODEL = "There is no model of this data yet. Press Train (F5) or Auto-fit (F9)."


class ModelView(View):
    def __init__(self, workspace: Workspace, long_tasks: LongTasks, save_report: Callable[[], object]) -> None:
        super().__init__(workspace)
        self._long_tasks = long_tasks
        self._job = Job(self)
        self.saving = Job(self)
        self._choice = ModelChoice(workspace, long_tasks)
        self._offered: OfferedModel | None = None
        self._assessed: object = None  # What the shown model was assessed for.
        self._searching = False
        self._made: dict[tuple[str, bool], QWidget] = {}  # By name, and by whether it is the page for classes.
        self._as_made: ShownModel | None = None  # Before any threshold was chosen for it.
        self.shown: ShownModel | None = None
        self.chooser = Choice(
            "Model", "A run, a result of Auto-fit, or a model file that was opened.", {}, self._choose, width=14
        )
        self.remove = IconButton("close", "Remove this model from the project", self._remove)
        self.output = Choice("Output", "The target that is shown.", {}, lambda _: self.refresh(), width=8)
        self.save = button(
            "Save model…", "A file that Descent Lab, Python and the command line can load.", partial(self._save, SUFFIX)
        )
        self.report = button("Report…", "This model's data, decisions, error, effects and valid range.", save_report)
        self.export = button("Export   ", "A formula or program that needs nothing of Descent Lab.", None)
        self.formats = QMenu(self)
        for suffix, name in _EXPORT_NAMES.items():
            self.formats.addAction(f"{name} ({suffix})…", partial(self._save, suffix))
        self.formats.addAction("C in single precision, for a microcontroller (.c)…", self._save_single)
        self.export.setMenu(self.formats)
        self._empty = label(look="muted", wrap=True)
        self.problem = Notice()
        self.exported = Notice("notice")
        self.outdated = Notice("notice")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self._pages = QStackedWidget()
        self.tabs.setAccessibleName("Pages of the model")
        for name in PAGES:
            self.tabs.addTab(name)
        self._pages.addWidget(self._empty)
        self.tabs.setTabVisible(PAGES.index("Forecast"), False)
        self.tabs.setTabVisible(PAGES.index("Formula"), False)
        self.tabs.setTabVisible(PAGES.index("Equation"), False)
        self._open_page("Accuracy")
        self.tabs.currentChanged.connect(self.refresh_if_seen)
        choices = row((self.chooser, 9), self.remove, self.output, self.tabs, None, gap=6)
        top = FoldingBar(choices, row(self.report, self.save, self.export, gap=6))
        self.setLayout(column(top, self.problem, self.exported, self.outdated, (self._pages, 1)))
        long_tasks.progressed.connect(self.refresh_if_seen)

    def current_model(self) -> OfferedModel | None:
        """The model that was chosen or, since then, made, selected or opened."""
        return self._choice.current()

    @property
    def models(self) -> list[OfferedModel]:
        return list(self._choice.on_offer.values())

    def refresh(self) -> None:
        self._choice.holds_still = self._page_name != "Auto-fit"
        offered = self.current_model()
        self._follow_search(offered)
        names = {key: each.name for key, each in reversed(self._choice.on_offer.items())}
        self.chooser.offer(names if offered else {None: "No model of this data yet"} | names)
        self.chooser.choose(offered.run_or_model if offered else None)
        self._offered = offered
        opened = OpenData.of(self.workspace)
        # A model from a file is judged on the open table, and so again whenever that changes.
        wanted = offered and (offered.version, offered.why_linear, None if offered.dataset else opened)
        if wanted != self._assessed and not (offered and not offered.dataset and self.workspace.nearly_ready):
            self._assessed = wanted
            self.shown = None
            self._as_made = None
            self._job.cancel()
            if offered:
                self._job.start(partial(offered.shown_as_made, opened), self._arrived)
        self._follow_threshold()
        for control in (self.report, self.save, self.export):
            control.setEnabled(self.shown is not None)
        self.chooser.setEnabled(bool(names))
        self.remove.setEnabled(offered is not None)
        self.output.setVisible(bool(self.shown and len(self.shown.model.targets) > 1))
        self._say_if_outdated(offered)
        self._show_page(offered)

    def _follow_threshold(self) -> None:
        if self._offered and self._as_made:
            wanted = self._as_made.with_threshold(self._offered.threshold)
            if self.shown is None or self.shown.model.cut != wanted.model.cut:
                self.shown = wanted

    def _choose_threshold(self, threshold: Threshold, gesture: int) -> None:
        if self._offered and self.shown and threshold != self.shown.model.cut:
            self._choice.set_threshold(self._offered, threshold, gesture)

    def _say_if_outdated(self, offered: OfferedModel | None) -> None:
        setup = self.workspace.setup
        change = change_since(offered, setup) if offered else ""
        if offered is None or self._searching or not change:
            self.outdated.say("")
        elif isinstance(offered.owner, SearchEntry):
            self.outdated.say(change, [("Auto-fit again", self._long_tasks.autofit)])
        else:
            self.outdated.say(change, [("Train again", self.workspace.train)])

    def _follow_search(self, offered: OfferedModel | None) -> None:
        """Open the Auto-fit page when a search begins, and leave it for the result when the search ends."""
        searching = self._long_tasks.searching.busy
        if searching == self._searching:
            return
        self._searching = searching
        if searching:
            self._open_page("Auto-fit")
        elif offered and self._page_name == "Auto-fit":
            is_series = bool(offered.dataset and offered.dataset.series)
            self._offer_forecast(is_series)
            self._open_page("Forecast" if is_series else "Accuracy")

    def _offer_forecast(self, is_series: bool) -> None:
        self._offer_page("Forecast", is_series)

    def _offer_page(self, name: str, applies: bool) -> None:
        if not applies and self._page_name == name:
            self._open_page("Accuracy")
        if self.tabs.isTabVisible(PAGES.index(name)) == applies:
            return  # Qt would forget to lay out any other tab that has just changed.
        self.tabs.setTabVisible(PAGES.index(name), applies)
        self.tabs.updateGeometry()  # Qt does not widen the bar for a tab that it shows again.

    @property
    def _page_name(self) -> str:
        return PAGES[self.tabs.currentIndex()]

    def _open_page(self, name: str) -> None:
        self.tabs.setCurrentIndex(PAGES.index(name))

    def page(self, name: str) -> Any:
        """Pages are made when they are first wanted: all at once would stall the window."""
        return self.page_for(name, has_classes=self._offered is not None and self._offered.has_classes)

    def page_for(self, name: str, has_classes: bool) -> QWidget:
        is_for_classes = has_classes and name in _CLASS_PAGES
        key = name, is_for_classes
        if key not in self._made:
            self._made[key] = self._new_class_page(name) if is_for_classes else self._new_page(name)
            self._pages.addWidget(self._made[key])
        return self._made[key]

    def _new_class_page(self, name: str) -> QWidget:
        if name == "Accuracy":
            return ClassAccuracyPage(self.workspace, self._choose_threshold)
        return ClassPredictPage(self.workspace)

    def _new_page(self, name: str) -> QWidget:
        if name == "Auto-fit":
            return SearchPage(self.workspace, self._long_tasks)
        if name == "Forecast":
            return ForecastPage(self.workspace, self._long_tasks.autofit)
        return ModelsPage(self._choose, self._go_back) if name == "Models" else _MODEL_PAGES[name](self.workspace)

    def _show_page(self, offered: OfferedModel | None) -> None:
        name = self._page_name
        if name == "Auto-fit":
            entry = self._choice.search(offered)
            self.page(name).show_search(entry.search if entry else None)
        elif name == "Models" and offered:
            if not self.workspace.nearly_ready:
                target = offered.target_names[min(self.output.value or 0, len(offered.target_names) - 1)]
                self.page(name).show_models(self.models, offered, target, OpenData.of(self.workspace))
        elif self.shown:
            if self.shown.output != self.output.value:
                self.shown = self.shown._replace(output=self.output.value)
            self.page(name).show_model(self.shown)
        else:
            waiting = self.workspace.runner.running or self._searching
            words = "The model will be here when training ends." if waiting else in_local_keys(_NO_MODEL)
            self._empty.setText("Working…" if offered else words)
            self._pages.setCurrentWidget(self._empty)
            return
        self._pages.setCurrentWidget(self.page(name))

    def _arrived(self, shown: ShownModel) -> None:
        self._as_made = shown
        self._follow_threshold()
        self.output.offer({i: target.name for i, target in enumerate(shown.model.targets)})
        is_series = shown.model.series_end is not None
        self._offer_page("Formula", has_formula(shown.model) and not is_series)
        self._offer_forecast(is_series)
        self.exported.say("")
        is_first_equation = shown.model.equation and not self.tabs.isTabVisible(PAGES.index("Equation"))
        self._offer_page("Equation", shown.model.equation is not None)
        if is_first_equation and self._page_name == "Accuracy":
            self._open_page("Equation")
        if shown.assessment is None and self._page_name == "Accuracy":
            self._open_page("Forecast" if is_series else "Predict")
        self.refresh_if_seen()

    def _choose(self, run_or_model: Any) -> None:
        self._choice.wanted = run_or_model
        self.refresh()

    def _go_back(self) -> None:
        """To the table and the settings of the current model, which stays the current one."""
        offered = self._offered
        if offered is None or offered.source is None or offered.dataset is None:
            return
        if isinstance(offered.owner, Entry):
            self.workspace.use_settings_of(offered.owner)
        else:
            self.workspace.configure(source=offered.source, recipe=offered.dataset.recipe, start=(), equation=None)
        self.current_model()  # Other data makes the choice start afresh, and that must come first.
        self._choose(offered.run_or_model)

    def _remove(self) -> None:
        if self._offered:
            self._choice.remove(self._offered.owner)
            self.workspace.tell(in_local_keys("Removed. Undo (Ctrl+Z) brings it back."))

    def _save(self, suffix: str) -> None:
        if not self.shown:
            return
        model = self.shown.to_keep()
        kind = _EXPORT_NAMES.get(suffix, "Descent Lab model")
        if path := dialogs.save_path(self, f"Save as {kind}", self._file_name(suffix), {suffix: kind}):
            self.problem.say("")
            self.saving.finish()
            plan = plan_of(self.workspace.project.forecast, model)
            self.saving.start(
                lambda _: model.save(path, force=True) if suffix == SUFFIX else export(model, path, plan=plan),
                lambda _: self.workspace.tell(f"Saved {path.name}."),
                partial(self._not_saved, path),
            )

    def _save_single(self) -> None:
        if not self.shown:
            return
        model = self.shown.to_keep()
        if path := dialogs.save_path(self, "Save as C in single precision", self._file_name(".c"), {".c": "C"}):

            def saved(single: Single) -> None:
                words = [f"Saved {path.name}.", single.error_words, *single.origin_words]
                self.exported.say(" ".join(words), [("Close", self.exported.hide)])

            self.problem.say("")
            self.exported.say("")
            self.saving.finish()
            self.saving.start(lambda _: export_single(model, path), saved, partial(self._not_saved, path))

    def _file_name(self, suffix: str) -> str:
        """A workbook is named after its data. Code keeps a short name, since other code has to call it by that."""
        offered = self._offered
        if suffix != ".xlsx" or offered is None:
            return "model"
        if offered.source is None:
            return Path(offered.name).stem
        return f"{Path(offered.source.table.name).stem}-model"

    def _not_saved(self, path: Path, error: Exception) -> None:
        self.problem.say(dialogs.not_saved(path, error), [("Close", self.problem.hide)])
