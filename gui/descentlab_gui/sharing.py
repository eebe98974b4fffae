"""Ways to take work elsewhere: a Python script, and a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from descentlab_gui import dialogs
from descentlab_gui.jobs import Job
from descentlab_gui.workspace import Workspace


class Sharing(QObject):
    problem = Signal(str, object)

    def __init__(self, workspace: Workspace, view: Callable[[str], Any], window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._view, self._window = workspace, view, window
        self.job = Job(self)

    def copy_python(self) -> None:
        from descentlab.study.script import script

        workspace, entry = self._workspace, self._workspace.selected
        if workspace.focus is None:
            return workspace.tell(next(iter(workspace.problems.values()), "The data is not ready yet."))
        QGuiApplication.clipboard().setText(script(workspace.focus, workspace.setup.source))
        return workspace.tell(f"Copied a script that repeats {f'run {entry.number}' if entry else 'this set-up'}.")

    def save_report(self) -> None:
        from descentlab_gui.report import FORMATS, write_report

        workspace = self._workspace
        path = dialogs.save_path(self._window, "Save report", Path(workspace.setup.source.table.name).stem, FORMATS)
        if path is None:
            return
        subject = self._view("Model").subject()

        def write(assessment: Any) -> None:
            try:
                write_report(path, workspace, self._view, assessment)
                workspace.tell(f"Saved {path.name}.")
            except OSError as error:
                self.problem.emit(dialogs.not_saved(path, error), [])

        self.job.start(lambda checkpoint: subject and subject.assess(checkpoint), write)
