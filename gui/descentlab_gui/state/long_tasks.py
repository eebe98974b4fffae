"""Starts the longer pieces of work (races, Auto-fit and examples) and says when they have moved on."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from descentlab.common.errors import InputError
from descentlab.common.wording import counted
from descentlab.project.examples import Example, example
from descentlab.training.race import Race
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace

if TYPE_CHECKING:
    from descentlab.autofit.search import Search

_PROGRESS_MS = 200
_SEARCH_PROGRESS_MS = 100  # Its first model is shown at the next of these.


class LongTasks(QObject):
    progressed = Signal()
    surface_wanted = Signal()

    def __init__(self, workspace: Workspace, when_settled: Callable[[Callable[[], object]], None]) -> None:
        super().__init__(workspace)
        self._when_settled = when_settled
        self._workspace = workspace
        self.racing = Job(self)
        self.searching = Job(self)
        self._work_of: dict[Job, Race | Search] = {}
        self._example_count = count()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.progressed)
        self.racing.idle.connect(self._job_ended)
        self.searching.idle.connect(self._job_ended)
        workspace.changed.connect(self._cancel_unwanted_work)

    @property
    def busy(self) -> bool:
        return self.racing.busy or self.searching.busy

    @property
    def example(self) -> Example | None:
        name = self._workspace.project.example
        return example(name) if name else None

    @property
    def can_run_example(self) -> bool:
        """Not once the problem is another, which running the example would replace."""
        return bool(self.example and self.example.is_about(self._workspace.setup.source))

    @property
    def example_is_next(self) -> bool:
        """F5 runs the open example until its settings are changed."""
        return bool(self.example and self.example.setup == self._workspace.setup)

    def is_running(self, work: "Race | Search") -> bool:
        return any(job.busy and its_work is work for job, its_work in self._work_of.items())

    def stop(self) -> None:
        self.racing.cancel()
        self.searching.cancel()

    def race(self) -> None:
        self._when_settled(lambda: self._workspace.when_ready(self._race))

    def autofit(self) -> None:
        self._when_settled(lambda: self._workspace.when_ready(self._autofit))

    def run_example(self, at_once: bool = False) -> None:
        """`at_once` ignores the pace."""
        workspace = self._workspace
        opened = self.example
        if opened is None:
            return
        fresh = opened.project()
        plan = fresh.plan if opened.kind == "race" and not self.example_is_next else workspace.project.plan
        others = workspace.project.without_example_results()
        entries = tuple(entry for entry in others.entries if not entry.is_dragged_example)
        step = f"example {next(self._example_count)}"  # One Undo takes the new runs away and brings back the old.
        workspace.edit(step, setup=fresh.setup, plan=plan, starters=fresh.starters, entries=entries, races=others.races)
        if opened.kind == "race":
            self.race()
            return
        workspace.view_wanted.emit("Training")
        workspace.when_ready(lambda: self._launch(opened, at_once, step))

    def _launch(self, opened: Example, at_once: bool, step: str) -> None:
        workspace = self._workspace
        workspace.launch(opened.experiments(workspace.dataset), from_example=True, merge=step)
        if at_once:
            workspace.runner.hurry()
        if opened.kind == "paths" or workspace.setup.source.function:
            self.surface_wanted.emit()

    def _race(self) -> None:
        workspace = self._workspace
        setup = workspace.setup
        plan = workspace.project.plan
        workspace.view_wanted.emit("Compare")
        assert workspace.preview is not None
        seeds = range(setup.seed, setup.seed + plan.seeds)
        try:
            # Each seed draws a start of its own, also for a function.
            race = Race(replace(workspace.preview.experiment, start=None), plan.entrants(setup), seeds)
        except InputError as error:
            workspace.tell(str(error))
            return
        self._work_of[self.racing] = race
        from_example = bool(self.example_is_next and self.example and self.example.project().plan == plan)
        workspace.edit(races=workspace.project.with_race(race, setup.source, from_example).races)
        self.racing.start(
            lambda checkpoint: race.run(None, checkpoint), lambda _: workspace.tell("The race is over."), self._failed
        )
        self._job_began()

    def _autofit(self) -> None:
        from descentlab.autofit.search import Search

        workspace = self._workspace
        if workspace.dataset is None:
            workspace.tell("Auto-fit needs a table. Choose one in Setup.")
            return
        try:
            search = Search(workspace.dataset, workspace.setup.seed)
            search.check()
        except InputError as error:
            workspace.tell(str(error))
            return
        self._work_of[self.searching] = search
        workspace.edit(searches=workspace.project.with_search(search, workspace.setup.source).searches)
        self.searching.start(
            search.run,
            lambda _: workspace.tell(f"Auto-fit finished after {counted(len(search.trials), 'trial')}."),
            self._failed,
        )
        workspace.view_wanted.emit("Model")
        self._job_began()

    def _failed(self, error: Exception) -> None:
        self._workspace.tell(str(error))

    def _job_began(self) -> None:
        self._timer.start(_PROGRESS_MS if self.racing.busy else _SEARCH_PROGRESS_MS)
        self._workspace.tell("")

    def _job_ended(self) -> None:
        if not self.busy:
            self._timer.stop()
            self._work_of.clear()
        self._workspace.changed.emit()

    def _cancel_unwanted_work(self) -> None:
        """Work whose result was undone, or whose project was closed, has nowhere to go."""
        project = self._workspace.project
        kept = [*(entry.race for entry in project.races), *(entry.search for entry in project.searches)]
        for job, work in self._work_of.items():
            if work not in kept:
                job.cancel()
