"""The main window: it puts the panels and views together, and wires them to the workspace."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QMainWindow, QTabWidget, QWidget

from descentlab.project.examples import guide_of
from descentlab.project.project import Project
from descentlab_gui.files.animations import Animator
from descentlab_gui.files.documents import Documents, fresh_project, saved_at
from descentlab_gui.files.handouts import Handouts
from descentlab_gui.files.loading import Loader
from descentlab_gui.panels.guide_editor import GuideEditor
from descentlab_gui.panels.help_panel import HelpPanel
from descentlab_gui.panels.runs import RunsPanel
from descentlab_gui.panels.setup import SetupPanel
from descentlab_gui.panels.status import StatusBar
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.enlarging import Enlarger
from descentlab_gui.plots.export import Figure
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.training.view import TrainingView
from descentlab_gui.widgets.controls import Notice, Remedy
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import GAP, boxed, column, overflowing, split
from descentlab_gui.widgets.theme import current, scaled
from descentlab_gui.window.commands import VIEWS, Commands
from descentlab_gui.window.row_bar import RowBar
from descentlab_gui.window.row_commands import RowCommands

_SIDE_WIDTH = 296
_LEAST_RUNS_HEIGHT = 86
_USUAL_SIZE = QSize(1366, 768)
_FRAME = QSize(16, 48)  # What the system draws around a window, which is not known until the window is shown.


def _view_of_work(project: Project) -> str:
    """The view that has results for the open data or, failing that, for other data. Empty if there are none."""
    results = [("Training", entry.source) for entry in project.entries]
    results += [("Model", entry.source) for entry in project.searches]
    results += [("Compare", entry.source) for entry in project.races]
    views = [view for view, source in results if source is project.setup.source] or [view for view, _ in results]
    return views[0] if views else ""


@guarded
class MainWindow(QMainWindow):
    def __init__(self, project: Project | None = None) -> None:
        super().__init__()
        workspace = Workspace(project or fresh_project(), self)
        self.workspace = workspace
        workspace.changed.connect(self._offer_views)  # First, so that no view is asked to draw what it cannot.
        self.row_commands = RowCommands(workspace)
        self.row_bar = RowBar(self.row_commands)
        self.long_tasks = LongTasks(workspace, self.when_settled)
        self.loader = Loader(workspace, self)
        self.documents = Documents(workspace, self.loader, self)
        self.handouts = Handouts(workspace, self.view, self.documents, self)
        self.setup = SetupPanel(workspace, self.loader)
        self.help_panel = HelpPanel(workspace, self.long_tasks, self.setup, lambda: self.commands.report.trigger())
        self.guide_editor = GuideEditor(workspace, self.handouts.save_handout)
        self.animator = Animator(workspace, self)
        self.runs = RunsPanel(workspace)
        self.training = TrainingView(workspace)
        self.alert = Notice()
        self.offer = Notice("notice")
        self.file_news = Notice("notice")
        self._views: dict[str, QWidget] = {}
        self._slots: dict[str, QLayout] = {}  # Where each view goes, once it has been made.
        self._lay_out()
        self.enlarger = Enlarger(self, self.tabs)
        self.commands = Commands(self)
        self.status = StatusBar(workspace, self.long_tasks, self.loader, self.animator)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self._connect()
        self._restore_layout()
        self._offer_views()
        self.retheme()
        self._show_current_view()
        self._update_title()
        self.tabs.setFocus()

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views")
        self.tabs.setCornerWidget(self.row_bar)
        self.row_bar.refresh()
        for name in VIEWS:
            self._slots[name] = column()
            page = boxed(self._slots[name])
            page.setContentsMargins(0, GAP, 0, 0)
            self.tabs.addTab(overflowing(page), name)
        self._stack = split((self.tabs, 540), (self.runs, 105), vertical=True)
        self._stack.setStretchFactor(0, 1)
        middle = column(self.alert, self.offer, self.file_news, (self._stack, 1), gap=4)
        middle.setContentsMargins(GAP - 2, 4, GAP, GAP)
        self._sides = split(
            (self.help_panel, _SIDE_WIDTH), (self.guide_editor, 0), (boxed(middle), 1080), vertical=False
        )
        self._sides.setStretchFactor(2, 1)
        self._sides.setHandleWidth(2)
        self.setCentralWidget(self._sides)

    def view(self, name: str) -> Any:
        """Views are made when they are first wanted, so that the window opens quickly."""
        if name not in self._views:
            self._views[name] = self._make_view(name)
            self._slots[name].addWidget(self._views[name])
            if name in ("Training", "Step", "Compare"):
                self.animator.offer_in(self._views[name], is_race=name == "Compare")
        return self._views[name]

    def show_view(self, name: str, unless: Sequence[str] = ()) -> None:
        if name in self.workspace.kind.views and VIEWS[self.tabs.currentIndex()] not in unless:
            self.tabs.setCurrentIndex(VIEWS.index(name))

    def show_help(self, topic: str) -> None:
        self.help_panel.show_help(topic)

    def edit_guide(self) -> None:
        self.guide_editor.open()
        self.help_panel.open_tab("Guide")

    def add_to_report(self, figure: Figure) -> None:
        self.help_panel.report.add(figure)

    def commit_fields(self) -> bool:
        """Take what is being typed. False, with the reason shown, if a field in Setup or in sight cannot be used."""
        focused = self.focusWidget()
        field = focused.lineEdit() if isinstance(focused, QComboBox) else focused
        if isinstance(field, QLineEdit):
            field.editingFinished.emit()
        in_sight = [form.problem for form in self.findChildren(OptionsForm) if form.isVisible()]
        if problem := next(filter(None, [self.setup.problem, *in_sight]), ""):
            self.workspace.tell(problem)
        if self.setup.problem:
            self.help_panel.open_tab("Setup")
        return not problem

    def when_settled(self, action: Callable[[], object]) -> None:
        """Act once whatever is being typed or read has been taken, unless it could not be."""
        if self.commit_fields():
            self.loader.when_read(action)

    def data_files(self) -> list[Path]:
        """The files from which the open project took its tables. Nothing is ever saved over them."""
        return [Path(source.path) for source in self.workspace.project.sources() if source.path]

    def warn(self, text: str, remedies: Sequence[Remedy] = ()) -> None:
        self.alert.say(text, [*remedies, ("Close", self.alert.hide)])

    def _ask(self, text: str, answers: Sequence[Remedy]) -> None:
        self.alert.ask(text, [*answers, ("Close", self.alert.hide)])

    def show_failure(self, text: str, details: str) -> None:
        self.warn(text, [("Copy details", lambda: QGuiApplication.clipboard().setText(details))])

    def offer_unsaved_work(self) -> None:
        if not (kept := self.documents.autosave.left_behind()):
            self.offer.hide()
            return
        remedies: list[Remedy] = [
            ("Restore", lambda: self.documents.restore(kept[0])),
            ("Discard", lambda: self.offer_unsaved_work() if self.documents.discard_kept(kept[0]) else None),
            ("Later", self.offer.hide),
        ]
        self.offer.say(f"Unsaved work from {saved_at(kept[0])} was kept for you.", remedies)

    def retheme(self) -> None:
        self.commands.retheme()
        self.runs.setMinimumHeight(scaled(_LEAST_RUNS_HEIGHT))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped = event.mimeData()
        if any(url.isLocalFile() for url in dropped.urls()) or (dropped.hasText() and not dropped.hasUrls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(files) > 1:
            self.warn("Drop one file at a time.")
        elif files:
            self.documents.open(files[0])
        else:
            self.loader.paste(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.commit_fields()
        self.animator.cancel()
        self.workspace.player.pause()
        self.workspace.runner.stop()
        self.long_tasks.stop()
        for job in (self.workspace.runner.job, self.long_tasks.racing, self.long_tasks.searching):
            job.finish()
        if not self.documents.close():
            event.ignore()
            return
        for job in self.findChildren(Job):
            job.close()
        self.enlarger.go_back()
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        self._save_layout()

    def _connect(self) -> None:
        workspace = self.workspace
        self.tabs.currentChanged.connect(self._show_current_view)
        workspace.view_wanted.connect(self.show_view)
        workspace.help_wanted.connect(self.show_help)
        workspace.changed.connect(self._update_title)
        self.enlarger.changed.connect(self._show_current_view)
        self.animator.problem.connect(self.warn)
        workspace.player.is_drawn = self._is_drawn
        self.long_tasks.surface_wanted.connect(self.training.surface.reset_view)
        self.loader.refused.connect(self.warn)
        self.loader.asked.connect(self._ask)
        self.loader.loaded.connect(self.alert.hide)
        self.loader.left_example.connect(self._left_example)
        self.loader.watch.news.connect(self._offer_reload)
        self.documents.problem.connect(self.warn)
        self.handouts.problem.connect(self.warn)
        self.documents.opened.connect(self._opened)
        self.documents.example_opened.connect(lambda: self.long_tasks.run_example(at_once=True))

    def _offer_reload(self, name: str) -> None:
        remedies: list[Remedy] = [("Reload it", self.loader.reload), ("Not now", self.loader.watch.accept)]
        self.file_news.say(name and f"{name} has changed since it was read.", remedies)

    def _make_view(self, name: str) -> QWidget:
        if name == "Compare":
            from descentlab_gui.views.compare.view import CompareView

            return CompareView(self.workspace, self.long_tasks)
        if name == "Step":
            from descentlab_gui.views.step.view import StepView

            return StepView(self.workspace)
        if name == "Model":
            from descentlab_gui.views.model.view import ModelView

            return ModelView(self.workspace, self.long_tasks, lambda: self.handouts.save_report(only_model=True))
        if name == "Data":
            from descentlab_gui.views.data.view import DataView

            return DataView(self.workspace, self.loader, self.commands.autofit)
        return self.training

    def _offer_views(self) -> None:
        offered = self.workspace.kind.views
        if VIEWS[self.tabs.currentIndex()] not in offered:
            self.show_view("Training")
        for index, name in enumerate(VIEWS):
            if self.tabs.isTabVisible(index) != (name in offered):
                self.tabs.setTabVisible(index, name in offered)

    def _show_current_view(self) -> None:
        name = VIEWS[self.tabs.currentIndex()]
        self.view(name)
        self.runs.setVisible(name in ("Training", "Step") and self.enlarger.figure is None)

    def _is_drawn(self) -> bool:
        """Whether the view in sight has worked out what it shows. A plot with work of its own follows as it can."""
        view = self.view(VIEWS[self.tabs.currentIndex()])
        return not any(job.busy for job in view.findChildren(Job, options=Qt.FindChildOption.FindDirectChildrenOnly))

    def _opened(self) -> None:
        self.alert.hide()
        self.offer.hide()
        example = self.long_tasks.example if self.long_tasks.can_run_example else None
        project = self.workspace.project
        self.enlarger.go_back()
        if own_view := _view_of_work(project.without_example_results()):
            self.show_view(own_view)
        elif example:
            self.show_view("Compare" if example.kind == "race" else "Training")
            self._enlarge("Cost surface" if example.kind == "paths" else example.settings.get("enlarged", ""))
        else:
            self.show_view("Training")
        self.guide_editor.hide()
        self.help_panel.guide.start_afresh()
        is_guided = guide_of(project) if example else project.worksheet.guide
        self.help_panel.open_tab("Guide" if is_guided else "Notes" if project.notes else "Setup")
        self._update_title()

    def _left_example(self) -> None:
        self.enlarger.go_back()
        self.help_panel.open_tab("Setup")

    def _enlarge(self, title: str) -> None:
        for card in self.training.findChildren(Card):
            if card.accessibleName() == title:
                card.enlarge.setChecked(True)

    def _update_title(self) -> None:
        path = self.documents.path
        example = self.long_tasks.example
        if path:
            name = path.stem
        elif example:
            name = example.title
        else:
            name = self.workspace.setup.source.table.name
        # Qt puts its mark of unsaved work at [*], and shows a doubled one as it stands.
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Descent Lab")
        self.setWindowModified(bool(path) and self.documents.unsaved)

    def _save_layout(self) -> None:
        side_width = round(self.help_panel.width() / current().scale)
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("stack", self._stack.saveState())
        settings.setValue("setup_width", side_width)

    def _restore_layout(self) -> None:
        settings = QSettings()
        room = self.screen().availableSize() - _FRAME
        self.resize(_USUAL_SIZE.expandedTo(room * 0.8).boundedTo(room))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(state := settings.value("stack"), QByteArray):
            self._stack.restoreState(state)
        width = settings.value("setup_width", _SIDE_WIDTH, int)
        assert isinstance(width, int)
        self._sides.setSizes([width, 0, self.width() - width])
