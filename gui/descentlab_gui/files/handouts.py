"""Ways to take work elsewhere: a Python script, a report, and a hand-out for students."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import InputError
from descentlab.project.examples import guide_of
from descentlab.project.guides import Guide
from descentlab.project.script import TABLE_UNKNOWN
from descentlab.project.worksheet import Worksheet
from descentlab_gui.files.documents import PROJECT, Documents
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.window import dialogs

_HANDOUTS = {PROJECT: "Project for students", ".pdf": "Printable PDF document", ".html": "Printable web page"}


class Handouts(QObject):
    problem = Signal(str, object)

    def __init__(self, workspace: Workspace, view: Callable[[str], Any], documents: Documents, window: QWidget) -> None:
        super().__init__(window)
        self._documents = documents
        self._workspace = workspace
        self._view = view
        self._window = window
        self.job = Job(self)
        self.handing_out = Job(self)

    def copy_python(self) -> None:
        from descentlab.project.script import script

        workspace = self._workspace
        entry = self._workspace.selected
        if workspace.focus is None:
            workspace.tell(next(iter(workspace.problems.values()), "The data is not ready yet."))
            return
        text = script(workspace.focus, workspace.setup.source)
        QGuiApplication.clipboard().setText(text)
        what = f"run {entry.number}" if entry else "this set-up"
        condition = ", once you put the data in its line “table = ...”" if TABLE_UNKNOWN in text.splitlines() else ""
        workspace.tell(f"Copied a script that repeats {what}{condition}.")

    def save_handout(self) -> None:
        from descentlab.project.files.project_file import save_project
        from descentlab_gui.files import worksheet_pages
        from descentlab_gui.files.report_page import write_page

        workspace = self._workspace
        if not (markdown := guide_of(workspace.project)):
            workspace.tell("A hand-out needs a guide. Choose Edit > Write a guide.")
            return
        try:
            project = replace(workspace.project, worksheet=Worksheet.blank(markdown))
        except InputError as error:
            self.problem.emit(f"No hand-out was saved, since it might show an answer. {error}", [])
            return
        guide = Guide.of(guide_of(project))
        title = worksheet_pages.title_of(guide)
        # The teacher's own project may be the only place that has the answers.
        own = filter(None, [self._documents.path])
        if not (path := dialogs.save_path(self._window, "Save hand-out", f"{title[:50]} hand-out", _HANDOUTS, own)):
            return
        is_project = path.suffix.lower() == PROJECT

        def work(checkpoint: Checkpoint) -> None:
            if is_project:
                save_project(project, path)
            else:
                worksheet_pages.typeset(guide, checkpoint)

        def fail(error: Exception) -> None:
            self.problem.emit(dialogs.not_saved(path, error), [])

        def finish(_: None) -> None:
            try:
                if not is_project:
                    write_page(path, title, worksheet_pages.blank_pieces(guide))
            except OSError as error:
                fail(error)
                return
            workspace.tell(f"Saved {path.name}, without the answers.")

        self.handing_out.finish()
        self.handing_out.start(work, finish, fail)

    def save_report(self, only_model: bool = False) -> None:
        from descentlab_gui.files.model_report import ModelFindings
        from descentlab_gui.files.report import Contents, write_report
        from descentlab_gui.files.report_page import FORMATS
        from descentlab_gui.files.worksheet_pages import filled_pieces, typeset
        from descentlab_gui.views.model.offered import OpenData

        workspace = self._workspace
        sheet = Worksheet() if only_model else workspace.project.worksheet
        guide = Guide.of(guide_of(workspace.project) if sheet.answers else "")
        with_results = sheet.with_results or not sheet.has_work
        offered = self._view("Model").current_model() if "Model" in workspace.kind.views and with_results else None
        models = self._view("Model").models
        request = self._workspace.project.forecast
        opened = OpenData.of(workspace)
        with_runs = with_results and not only_model
        entries = [entry for entry in workspace.shown if entry.run.history.length] if with_runs else []
        race_view = self._race_view() if with_runs else None
        has_results = entries or race_view or sheet.has_work
        if not (offered or has_results):
            workspace.tell("There is nothing to report yet. Train a network, run a race or press Auto-fit.")
            return
        path = dialogs.save_path(self._window, "Save report", workspace.setup.source.stem, FORMATS)
        if path is None:
            return
        project = workspace.project

        def study(checkpoint: Checkpoint) -> ModelFindings | None:
            typeset(guide, checkpoint)
            return ModelFindings.of(offered, models, opened, request, checkpoint) if offered else None

        def write(model: ModelFindings | None) -> None:
            if workspace.project is not project:
                self.problem.emit(f"{path.name} was not saved, as the work changed while it was being made.", [])
                return
            if not (model or has_results):
                self.problem.emit(f"{path.name} was not saved, as the open table cannot score this model.", [])
                return
            try:
                contents = Contents(workspace, entries, self._view("Training").ground, race_view, model)
                write_report(path, contents, list(filled_pieces(guide, sheet)))
            except OSError as error:
                self.problem.emit(dialogs.not_saved(path, error), [])
                return
            workspace.tell(f"Saved {path.name}.")

        workspace.tell(f"Making {path.name}…")
        self.job.start(study, write, lambda error: self.problem.emit(dialogs.not_saved(path, error), []))

    def _race_view(self) -> Any:
        """The Compare view, if the race that it shows is on the open data."""
        if not self._workspace.project.races:
            return None
        compare = self._view("Compare")
        compare.refresh()
        return compare if compare.entry.source is self._workspace.setup.source else None
