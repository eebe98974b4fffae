"""The side panel's tabs: Setup, the guide, the chosen method's help, the project's notes, and the report."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTabWidget, QWidget

from descentlab.optimise.direction import DirectionMethod
from descentlab.project.examples import guide_of
from descentlab_gui.panels.guide import GuidePage
from descentlab_gui.panels.report_parts import ReportPage
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import boxed, column
from descentlab_gui.widgets.looks import named, styled
from descentlab_gui.widgets.theme import scaled
from descentlab_gui.widgets.typeset import MarkdownPage
from descentlab_resources import help_page

_NO_PAGE = "This method was added by a script, and has no page."
_TABS = ("Setup", "Guide", "Help", "Notes", "Report")
_LEAST_WIDTH = 276


@guarded
class HelpPanel(QFrame):
    def __init__(
        self, workspace: Workspace, long_tasks: LongTasks, setup: QWidget, save_report: Callable[[], object]
    ) -> None:
        """Only the tab of `setup` shows at first. The others come when they are opened."""
        super().__init__()
        styled(self, "side")
        self._workspace = workspace
        self._topic = ""
        self._optimiser = ""
        self.help = MarkdownPage("Help")
        self.guide = GuidePage(workspace, long_tasks, lambda: self.open_tab("Report"))
        self.report = ReportPage(workspace, save_report)
        self.help.anchorClicked.connect(lambda url: self.show_help(url.path()))
        self.notes = named(QPlainTextEdit(), "Notes")
        self.notes.setPlaceholderText("Notes for your students, or for yourself. They are saved with the project.")
        self.notes.setTabChangesFocus(True)
        self.notes.textChanged.connect(lambda: workspace.edit("notes", notes=self.notes.toPlainText()))
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Side panel")
        self.tabs.addTab(setup, "Setup")
        self.tabs.addTab(self.guide, "Guide")
        self.tabs.addTab(self.help, "Help")
        self.tabs.addTab(boxed(column(self.notes, margin=8)), "Notes")
        self.tabs.addTab(self.report, "Report")
        for name in _TABS[1:]:
            self.tabs.setTabVisible(_TABS.index(name), False)
        self.tabs.currentChanged.connect(self.refresh)
        self.setLayout(column(self.tabs, margin=0))
        workspace.changed.connect(self.refresh)
        self.retheme()

    def retheme(self) -> None:
        self.setMinimumWidth(scaled(_LEAST_WIDTH))

    def show_help(self, topic: str) -> None:
        """The page of this key or, given none, of the optimiser in Setup."""
        self._topic = topic
        self._optimiser = self._workspace.setup.optimiser.key
        self.open_tab("Help")

    def open_tab(self, name: str) -> None:
        self.tabs.setTabVisible(_TABS.index(name), True)
        self.tabs.setCurrentIndex(_TABS.index(name))
        self.show()
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        project = self._workspace.project
        has_guide = bool(guide_of(project)) or project.worksheet.guide is not None or bool(project.worksheet.answers)
        self.tabs.setTabVisible(_TABS.index("Guide"), has_guide)
        if project.worksheet.figures or project.worksheet.name:
            self.tabs.setTabVisible(_TABS.index("Report"), True)
        if project.notes:
            self.tabs.setTabVisible(_TABS.index("Notes"), True)
        if project.notes != self.notes.toPlainText():
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(project.notes)
        if self.tabs.currentWidget() is self.help:
            self.help.show_page(self._help_text())
        elif self.tabs.currentWidget() is self.guide:
            self.guide.refresh()
        elif self.tabs.currentWidget() is self.report:
            self.report.refresh()

    def _help_text(self) -> str:
        optimiser = self._workspace.setup.optimiser
        if optimiser.key != self._optimiser:
            self._topic = ""
            self._optimiser = optimiser.key
        if self._topic:
            return f"{help_page(self._topic)}\n\n[Back to {optimiser.title}](help:)"
        page = help_page(optimiser.key) or _NO_PAGE
        pages = [page, f"In MATLAB this is *{optimiser.matlab}*." if optimiser.matlab else ""]
        if isinstance(optimiser, DirectionMethod):
            pages.append(help_page(optimiser.line_search.key))
        return "\n\n".join([*pages, "[How to choose, and what the symbols mean](help:choosing)"])
