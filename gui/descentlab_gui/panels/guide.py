"""The Guide tab: the guide's text, with a box and a hidden answer under each question."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMenu, QToolButton, QWidget

from descentlab.project.examples import guide_of
from descentlab.project.guides import Guide, Section
from descentlab.project.worksheet import STRAYS
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets import mathematics, prose
from descentlab_gui.widgets.controls import IconButton, button, link
from descentlab_gui.widgets.growing_text import Passage, TextBox
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import GAP, boxed, column, row, side_page
from descentlab_gui.widgets.looks import label, named

_SHOW = "Show the answer"
_HIDE = "Hide the answer"
_LAYOUT_MS = 30  # An answer's height is known only after a few turns of the event loop.


class _SectionView(QWidget):
    opened = Signal()

    def __init__(self, number: int) -> None:
        super().__init__()
        self.section = Section("", None)
        self.is_open = False
        self.text = Passage()
        self.box = TextBox(f"Your answer {number}", "It is saved, and goes into the report.", "Your answer", 2)
        self.toggle = link(_SHOW, "Compare yours with the guide's answer.", self._toggle)
        self.answer = Passage()
        self._frame = boxed(column(self.answer, margin=6), "notice")
        self.setLayout(column(self.text, self.box, row(self.toggle, None), self._frame, gap=4))

    def show_section(self, section: Section) -> None:
        self.section = section
        self.text.say(section.text)
        self.box.setVisible(section.answer is not None)
        self.toggle.setVisible(bool(section.answer))
        self.toggle.setText(_HIDE if self.is_open else _SHOW)
        self.toggle.setAccessibleName(self.toggle.text())
        self.answer.say((section.answer or "") if self.is_open else "")
        self._frame.setVisible(self.is_open and bool(section.answer))

    def _toggle(self) -> None:
        self.is_open = not self.is_open
        self.show_section(self.section)
        if self.is_open:
            QTimer.singleShot(_LAYOUT_MS, self, self.opened.emit)


class GuidePage(QWidget):
    def __init__(self, workspace: Workspace, long_tasks: LongTasks, open_report: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName("Guide")
        self._workspace = workspace
        self._long_tasks = long_tasks
        self._markdown: str | None = None
        self._guide = Guide.of("")
        self._typesetting = Job(self)
        self.sections: list[_SectionView] = []
        self._column = column(gap=8)
        self._to_report = link("Your name and figures…", "Open the Report tab.", open_report)
        self.strays = label(look="muted", wrap=True)
        self.strays.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._area = side_page(self._column, self.strays, row(self._to_report, None))
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that the arrow keys can scroll it.
        self.run = button("Run example", "Run the example with its own settings.", long_tasks.run_example)
        self.hide_labels = named(
            QCheckBox("Hide labels"), "Hide labels", "Hide which method made which run, and guess."
        )
        self.hide_labels.clicked.connect(lambda hidden: workspace.edit(hide_labels=hidden))
        self._menu = QMenu(self)
        more = IconButton("more", "Edit this guide, or hand it out")
        more.setMenu(self._menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(column((self._area, 1), row(self.run, self.hide_labels, None, more, margin=8), gap=0))

    def offer(self, commands: Sequence[QAction]) -> None:
        self._menu.addActions(commands)

    def start_afresh(self) -> None:
        for view in self.sections:
            view.is_open = False
        self._markdown = None
        self._area.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        project = self._workspace.project
        example = self._long_tasks.example
        self.run.setVisible(self._long_tasks.can_run_example)
        self.hide_labels.setChecked(project.hide_labels)
        self.hide_labels.setVisible(example is not None and example.kind == "paths")
        if (markdown := guide_of(project)) != self._markdown:
            self._markdown = markdown
            self._guide = Guide.of(markdown)
            is_ours = project.worksheet.guide is None  # In a person's own guide, F5 may be a cell of a sheet.
            self._show_guide(Guide.of(in_local_keys(markdown)) if is_ours else self._guide)
        sheet = project.worksheet.following(self._guide)
        for number, view in enumerate(self.sections):
            view.box.say(sheet.answer(number))
        strays = [f"{question}\n{answer}" for question, answer in sheet.strays(self._guide)]
        self.strays.setText("\n\n".join([f"{STRAYS}:", *strays]))
        self.strays.setVisible(bool(strays))

    def _show_guide(self, guide: Guide) -> None:
        while len(self.sections) < len(guide.sections):
            self._add_section()
        blanks = [Section("", None)] * (len(self.sections) - len(guide.sections))
        for view, section in zip(self.sections, [*guide.sections, *blanks], strict=True):
            view.show_section(section)
            view.setVisible(section != ("", None))
        self._to_report.setVisible(bool(guide.questions))
        formulas = [latex for section in guide.sections for text in section for latex in prose.formulas_in(text or "")]
        if not all(map(mathematics.known, formulas)):
            self._typesetting.start(partial(mathematics.work_out, formulas), lambda _: self._show_formulas())

    def _show_formulas(self) -> None:
        for view in self.sections:
            view.show_section(view.section)

    def _add_section(self) -> None:
        question = len(self.sections)
        view = _SectionView(question + 1)
        view.box.edited.connect(partial(self._answer, question))
        view.opened.connect(partial(self._scroll_to_answer, view))
        self._column.addWidget(view)
        # Qt would put a new widget last in the window's order for the Tab key.
        before = self.sections[-1].toggle if self.sections else self._area
        self.setTabOrder(before, view.box)
        self.setTabOrder(view.box, view.toggle)
        self.setTabOrder(view.toggle, self._to_report)
        self.sections.append(view)

    def _scroll_to_answer(self, view: _SectionView) -> None:
        """Of one that is too long for the page, the beginning is shown."""
        page = self._area.widget()
        assert page is not None
        for end in (view.geometry().bottom(), view.toggle.mapTo(page, QPoint()).y()):
            self._area.ensureVisible(0, end, 0, GAP)

    def _answer(self, question: int, text: str) -> None:
        workspace = self._workspace
        sheet = workspace.project.worksheet.following(self._guide)
        workspace.edit(f"answer {question}", worksheet=sheet.with_answer(question, text))
