"""Makes runs again while their start, a setting or their function is dragged.

The new runs take the places of the old in the table, and a whole drag is undone at once.
"""

from collections.abc import Callable
from itertools import count
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QSignalBlocker

from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import InputError
from descentlab.project.project import Project
from descentlab.training.run import Run
from descentlab_gui.state.jobs import Job

if TYPE_CHECKING:
    from descentlab_gui.state.workspace import Workspace

# From the project as it was when the drag began, to one whose changed runs have not been trained.
Change = Callable[[Project], Project]

# The runs of one frame get this long between them. Any that need more are trained in full once the hand lets go.
_FRAME_SECONDS = 0.15
# During a drag the paths follow in every frame. Tables and the other plots, which take longer, follow this often.
_PANEL_SECONDS = 0.5


class _Request(NamedTuple):
    base: Project
    change: Change
    merge: str


class Follower(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.job = Job(self)
        self.job.idle.connect(self._go_on)
        self._drags = count()
        self._held: tuple[Project, str] | None = None  # The project when the drag began, and its name for undo.
        self._expected = workspace.project  # If the project is another, someone else has edited it.
        self._waiting: _Request | None = None
        self._unfinished: _Request | None = None  # The last to be shown, if its runs were cut short.
        self._panels_at = 0.0
        self.is_moving = False  # Whether the project is one that a drag has passed through.

    def grab(self) -> None:
        self._held = self._workspace.project, f"drag {next(self._drags)}"
        self._go_on_from_here()
        self._panels_at = perf_counter()

    def release(self) -> None:
        self._held = None
        self._go_on()

    def ask(self, change: Change, name: str) -> None:
        """Outside a drag, as from the keyboard, consecutive changes with the same `name` are undone together."""
        if self._held is None:
            self._go_on_from_here()
        base, merge = self._held or (self._workspace.project, name)
        self._waiting = _Request(base, change, merge)
        self._go_on()

    def _go_on_from_here(self) -> None:
        """What was asked of a project that has since been edited is dropped, or it would undo that edit."""
        if self._workspace.project is not self._expected:
            self._waiting = None
            self._unfinished = None
            self._expected = self._workspace.project
            self.job.cancel()

    def _go_on(self) -> None:
        """Work that is under way is finished, or a quick hand would never see a frame. Only the latest wish waits."""
        if self.job.busy:
            return
        request = self._waiting
        self._waiting = None
        if request and (project := self._changed(request)):
            runs = _untrained(project, request.base)
            self.job.start(lambda checkpoint: _train(runs, checkpoint), lambda done: self._show(project, request, done))
        elif self._held is None:
            self._finish()

    def _changed(self, request: _Request) -> Project | None:
        if self._workspace.project is not self._expected:
            return None
        try:
            return request.change(request.base)
        except InputError as error:
            self._workspace.tell(str(error))
            return None

    def _show(self, project: Project, request: _Request, is_whole: bool) -> None:
        workspace = self._workspace
        if workspace.project is not self._expected:
            return
        self._unfinished = None if is_whole else request
        self.is_moving = self._held is not None
        self._put(project, request.merge)
        if not self.is_moving or perf_counter() > self._panels_at + _PANEL_SECONDS:
            self._panels_at = perf_counter()
            workspace.changed.emit()
        else:
            workspace.frame.emit()

    def _put(self, project: Project, merge: str) -> None:
        workspace = self._workspace
        number = workspace.selected.number if workspace.selected else None
        with QSignalBlocker(workspace):
            workspace.edit(merge, setup=project.setup, starters=project.starters, entries=project.entries)
            shown = [entry for entry in project.entries if entry.source is project.setup.source]
            workspace.select(next((entry for entry in shown if entry.number == number), None))
        self._expected = workspace.project

    def _finish(self) -> None:
        request = self._unfinished
        was_moving = self.is_moving
        self._unfinished = None
        self.is_moving = False
        if request and (project := self._changed(request)):
            self._put(project, request.merge)
            self._workspace.runner.start(_untrained(project, request.base))
        if request or was_moving:
            self._workspace.changed.emit()


def _untrained(project: Project, base: Project) -> list[Run]:
    return [entry.run for entry in project.entries if entry not in base.entries]


def _train(runs: list[Run], checkpoint: Checkpoint) -> bool:
    """Whether all of them came to their ends in the time."""
    is_whole = True
    for run in runs:
        deadline = perf_counter() + _FRAME_SECONDS / len(runs)
        if not run.advance(lambda deadline=deadline: perf_counter() > deadline, checkpoint):  # type: ignore[misc]
            run.stop()
            is_whole = False
        run.release()
    return is_whole
