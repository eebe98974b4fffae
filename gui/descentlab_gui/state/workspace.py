"""The open project and what is selected in it: the window's only mutable state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, Signal

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.common.error_measures import VALUE, ErrorMeasure
from descentlab.common.errors import InputError
from descentlab.data.dataset import Dataset
from descentlab.data.log_loss import LogLoss
from descentlab.data.metric import SQUARED_ERROR, Metric
from descentlab.data.patterns import Pattern
from descentlab.optimise.catalogue import describe
from descentlab.problems.network_fit import fit_of
from descentlab.project.naming import checked_name
from descentlab.project.project import Entry, Project
from descentlab.project.setup import Setup, Source
from descentlab.training.continuing import can_continue, further_limits
from descentlab.training.experiment import Experiment
from descentlab.training.measuring import Gauge
from descentlab.training.replay import Replay
from descentlab.training.run import Run
from descentlab_gui.state.following import Follower
from descentlab_gui.state.kinds import Kind, kind_of
from descentlab_gui.state.picked_rows import PickedRows
from descentlab_gui.state.player import Player
from descentlab_gui.state.preparation import Preparation
from descentlab_gui.state.replaying import Replaying
from descentlab_gui.state.runner import Runner
from descentlab_gui.state.undo import UndoHistory

# A run of two weights goes to the bottom of its valley, and stops once the gradient is this small.
_FLAT_GRADIENT = 1e-6


def predict_alike(one: Run, other: Run) -> bool:
    """Whether they have the same targets, and take them alike for classes or for numbers."""
    if one.problem is other.problem:
        return True
    first, second = ([(t.name, bool(t.categories)) for t in fit_of(run).dataset.targets] for run in (one, other))
    return first == second


def _starting(setup: Setup) -> tuple[object, ...]:
    return setup.architecture, setup.seed, setup.start, setup.equation


class Workspace(QObject):
    """Every edit makes a new Project, so undo is a list of earlier ones. Panels redraw on `changed`."""

    changed = Signal()
    frame = Signal()  # Runs have moved on, or the inspected epoch has.
    view_wanted = Signal(str)
    help_wanted = Signal(str)
    equation_wanted = Signal()  # Its field is to get the keyboard.

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.epoch: int | None = None  # The selected run's inspected epoch; None is its result.
        # While the surface is set to train two weights: the run that it shows, and those weights.
        self.chosen_pair: tuple[Run, tuple[int, ...]] | None = None
        self.message = ""
        self.picked = PickedRows(project.setup.source.table, self)
        self.excluded: Mask  # For each row of the table, whether the recipe excludes it.
        self.excluded_rows: Indices
        self._selected: Run | None = None
        self._named: tuple[Entry, ...] = ()  # The entries for which `_names` was worked out.
        self._names: dict[Entry, str] = {}
        self._history = UndoHistory()
        self._preparation = Preparation(self)
        self._replaying = Replaying(self, self.frame.emit)
        self.runner = Runner(self)
        self.follower = Follower(self)
        self.runner.frame.connect(self.frame)
        self.runner.state_changed.connect(self.changed)
        self.runner.failed.connect(self._withdraw)
        self.player = Player(self)
        self._note_rows()
        self._preparation.prepare()

    @property
    def setup(self) -> Setup:
        return self.project.setup

    @property
    def kind(self) -> Kind:
        return kind_of(self.setup, self.focus.problem if self.focus else None)

    @property
    def selected(self) -> Entry | None:
        return next((entry for entry in self.project.entries if entry.run is self._selected), None)

    @property
    def focus(self) -> Run | None:
        """The run that plots are about: the selected one, or else the one that Train would start."""
        return self._selected or self.preview

    @property
    def metric(self) -> Metric:
        """What a model of the open data is scored by."""
        if self.focus and (judging := self.focus.problem.judging):
            return judging.metric
        return LogLoss() if self.setup.recipe.classes else SQUARED_ERROR

    @property
    def measure(self) -> ErrorMeasure:
        """What the goal, and the errors of the runs in sight, are given in."""
        if self.focus:
            return self.gauge_of(self.focus).measure
        if self.setup.source.function:
            return VALUE
        return self.project.error_measure.suited(self.setup.recipe.classes)

    def gauge_of(self, run: Run) -> Gauge:
        return Gauge.of(run.problem, self.project.error_measure)

    @property
    def shown(self) -> list[Entry]:
        """The runs to plot: those that predict the same thing as the focus, the selected one last."""
        if not self.focus:
            return []
        alike = [
            entry
            for entry in self.project.entries
            if entry.visible and entry.source is self.setup.source and predict_alike(entry.run, self.focus)
        ]
        return sorted(alike, key=lambda entry: entry.run is self._selected)

    @property
    def dataset(self) -> Dataset | None:
        return self._preparation.dataset

    @property
    def preview(self) -> Run | None:
        return self._preparation.preview

    @property
    def problems(self) -> dict[str, str]:
        return self._preparation.problems

    @property
    def preparing(self) -> bool:
        return self._preparation.preparing

    @property
    def nearly_ready(self) -> bool:
        return self._preparation.nearly_ready

    def label_of(self, entry: Entry) -> str:
        if self.project.hide_labels:
            return "Which method?"
        if self._named is not self.project.entries:
            self._named = self.project.entries
            self._names = self.project.run_names()
        return self._names.get(entry) or entry.name or entry.label

    def name_of(self, entry: Entry) -> str:
        return f"Run {entry.number}" if self.project.hide_labels else f"Run {entry.number}: {self.label_of(entry)}"

    def rename(self, entry: Entry, text: str) -> None:
        """An empty name gives the run its automatic one again."""
        try:
            name = checked_name(text)
        except InputError as error:
            self.tell(str(error))
            return
        # The entry may have been replaced while its name was being typed.
        for present in self.project.entries:
            if present.run is entry.run and name not in (present.name, self.label_of(present)):
                self.amend(present, name=name, from_example=False, is_dragged_example=False)

    def weights_of(self, run: Run) -> tuple[int, Floats]:
        """The epoch of a run that plots show, and all its weights. While scrubbing, the nearest at hand."""
        if self.epoch is None:
            epoch, weights = run.record.kept or run.record.trail.latest
        elif (exact := self._replaying.exact) and exact.run is run and exact.epoch == self.epoch:
            return exact.epoch, exact.weights
        else:
            epoch, weights = run.record.trail.near(self.epoch)
        return epoch, run.whole(weights)

    def edit(self, merge: str = "", message: str = "", **changes: Any) -> None:
        """Change the project, undoably. Consecutive edits with the same `merge` are undone together."""
        self.change_to(replace(self.project, **changes), merge, message)

    def change_to(self, project: Project, merge: str = "", message: str = "") -> None:
        if project != self.project:
            self._history.note_edit(self.project, merge)
            self._replace_project(project, message=message)

    def configure(self, **changes: Any) -> None:
        setup = replace(self.setup, **changes)
        self.edit(setup=setup if "architecture" in changes else setup.with_decay_following(self.setup))

    def use_pattern(self, pattern: Pattern, removed_row: int | None = None, message: str = "") -> None:
        """Change the points of the open generated set, and keep every setting."""
        try:
            self.edit(setup=self.setup.with_pattern(pattern, removed_row), message=message)
        except InputError as error:
            self.tell(str(error))

    def open(self, project: Project, message: str = "") -> None:
        self._history = UndoHistory()
        self._preparation.forget_wish()
        runs = [entry.run for entry in project.entries if entry.source is project.setup.source]
        self._replace_project(project, runs[-1] if runs else None, message)

    @property
    def can_undo(self) -> bool:
        return bool(self._history.past)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.future)

    def undo(self) -> None:
        self._return_to(self._history.undo(self.project))

    def take_back(self, merge: str) -> bool:
        """Undo the latest edit for good, if it was made with this `merge`."""
        if is_latest := merge == self._history.last_edit:
            self._return_to(self._history.take_back(self.project))
        return is_latest

    def redo(self) -> None:
        self._return_to(self._history.redo(self.project))

    def select(self, entry: Entry | None) -> None:
        """A run of other data brings that data back."""
        if entry and entry.source is not self.setup.source:
            self.use_settings_of(entry)
        self._selected = entry.run if entry else None
        self.epoch = None
        self.message = ""
        self.changed.emit()

    def use_settings_of(self, entry: Entry) -> None:
        self.edit(setup=Setup.of(entry.run.experiment, entry.source))

    def inspect(self, epoch: int | None) -> None:
        """Make every plot show the runs at this epoch, and the rest faintly. The selected one may be replayed."""
        run = self._selected
        self.epoch = epoch
        self._replaying.cancel()
        if run and epoch is not None:
            nearest_kept, _ = run.record.trail.near(epoch)
            if nearest_kept != epoch:
                self._replaying.find(run, epoch)
        self.frame.emit()

    def replay_of(self, run: Run) -> Replay:
        return self._replaying.replay_of(run)

    def tell(self, message: str) -> None:
        self.message = message
        self.changed.emit()

    def when_ready(self, action: Callable[[], object]) -> None:
        """Do this now or, if the data is still being prepared, as soon as it is."""
        self._preparation.when_ready(action)

    def train(self, single_step: bool = False) -> None:
        def start() -> None:
            assert self.preview is not None
            experiment = self.two_weights() or self.preview.experiment
            label = describe(self.setup.optimiser) + (", two weights" if experiment.free else "")
            self.launch({label: experiment}, single_step)

        self.when_ready(start)

    def two_weights(self) -> Experiment | None:
        """What Train does while the surface is set to train two weights: Setup's optimiser, from the start in sight."""
        if (run := self.focus) is None:
            return None
        shown, pair = self.chosen_pair or (None, ())
        if shown is not run:
            pair = run.experiment.free  # The surface will turn to these when it is next seen.
        if len(pair) != 2:
            return None
        start = run.start if set(pair) == set(run.experiment.free) else self.weights_of(run)[1]
        limits = self.setup.stopping
        limits = replace(limits, goal=None, patience=None, min_gradient=max(limits.min_gradient or 0, _FLAT_GRADIENT))
        return replace(run.experiment, optimiser=self.setup.optimiser, stopping=limits, start=start, free=pair)

    def launch(
        self,
        experiments: Mapping[str, Experiment],
        single_step: bool = False,
        from_example: bool = False,
        merge: str = "",
    ) -> None:
        """Add these runs, by label, and train them side by side."""
        try:
            runs = {label: Run(experiment) for label, experiment in experiments.items()}
        except InputError as error:
            self.tell(str(error))
            return
        with QSignalBlocker(self):  # The runner's start redraws everything, and once is enough.
            self.adopt(runs, self.setup.source, from_example=from_example, merge=merge)
        self.runner.start(list(runs.values()), single_step)

    def adopt(
        self,
        runs: Mapping[str, Run],
        source: Source,
        colour: int | None = None,
        from_example: bool = False,
        merge: str = "",
    ) -> None:
        """Add those of the runs that the project lacks, by label, and select the last."""
        project = self.project
        for label, run in runs.items():
            if all(entry.run is not run for entry in project.entries):
                project = project.with_run(run, label, source, colour, from_example)
        self.edit(merge, entries=project.entries)
        self.select(next(entry for entry in project.entries if entry.run is run))

    @property
    def can_continue(self) -> bool:
        if self.runner.runs or not self._selected:
            return self.runner.paused
        return can_continue(self._selected)

    def continue_training(self, single_step: bool = False) -> None:
        """Resume the paused runs, or give the selected one more epochs."""
        self.epoch = None
        self.message = ""
        if self.runner.paused:
            self.runner.start(self.runner.runs, single_step)
        elif self.can_continue and (entry := self.selected):
            successor = entry.run.resumed(further_limits(entry.run, self.setup.stopping))
            entries = tuple(e.as_own(run=successor) if e is entry else e for e in self.project.entries)
            self._selected = successor
            carried = self.project.with_threshold(successor, self.project.threshold_of(entry.run))
            self.edit(entries=entries, thresholds=carried.thresholds)
            self.runner.start([successor], single_step)

    def remove(self, entries: Sequence[Entry]) -> None:
        self.edit(entries=tuple(entry for entry in self.project.entries if entry not in entries))

    def amend(self, entry: Entry, **changes: Any) -> None:
        self.edit(entries=tuple(replace(e, **changes) if e is entry else e for e in self.project.entries))

    def _withdraw(self, runs: Sequence[Run], problem: str) -> None:
        self.remove([entry for entry in self.project.entries if entry.run in runs and not entry.run.history.length])
        self.tell(problem)

    def _return_to(self, project: Project | None) -> None:
        if project:
            # A drag puts new runs in the places of the old, and the selection stays with the place.
            number = self.selected.number if self.selected and project.entries != self.project.entries else None
            self._replace_project(project, next((e.run for e in project.entries if e.number == number), None))

    def _replace_project(self, project: Project, select: Run | None = None, message: str = "") -> None:
        old = self.setup
        new = project.setup
        listed = [entry.run for entry in project.entries if entry.source is new.source]
        if any(run not in listed for run in self.runner.all_runs):
            self.runner.stop()  # It may make the panels redraw, so nothing has been changed yet.
        self.project = project
        self.message = message
        other_data = (old.source, old.recipe) != (new.source, new.recipe)
        # A change that alters the starting network shows that network, unless a run is being watched.
        other_start = _starting(old) != _starting(new) and not self.runner.runs
        if select or other_data or other_start or self._selected not in listed:
            self._selected = select if select in listed else None
            self.epoch = None
        if other_data:
            self._note_rows()
            self._preparation.prepare()
        elif old != new:
            self._preparation.make_preview()
        self.picked.follow(new.source.table)
        self.changed.emit()

    def _note_rows(self) -> None:
        excluded = np.zeros(self.setup.source.table.n_rows, bool)
        rows = np.array(self.setup.recipe.excluded, np.intp)
        self.excluded_rows = rows[rows < len(excluded)]  # Preparing the data reports any others.
        excluded[self.excluded_rows] = True
        self.excluded = excluded
