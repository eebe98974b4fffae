"""From the settings in Setup to the data set and the next run, or to the reasons why there can be none."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from descentlab.common.errors import InputError
from descentlab.data.dataset import Dataset
from descentlab.data.lags import USUAL_LAGS
from descentlab.data.prepare import prepare
from descentlab.optimise.driver import Record
from descentlab.optimise.history import Trail
from descentlab.training.experiment import Experiment
from descentlab.training.run import Run
from descentlab_gui.state.equation_preview import EquationPreview
from descentlab_gui.state.jobs import Job

if TYPE_CHECKING:
    from descentlab_gui.state.workspace import Workspace

# A table with more rows or values than this takes longer than a frame to prepare, so another thread does that.
_QUICK_ROWS = 100
_QUICK_VALUES = 5000
# A shorter wait for the data goes unmentioned, since a message that came and went so soon would be a flicker.
_UNNOTICED_WAIT_MS = 500


class Preparation(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.dataset: Dataset | None = None
        self.problems: dict[str, str] = {}  # By the section of the Setup panel that causes them.
        self.preview: Run | None = None  # The next run, at its starting weights.
        self._when_ready: Callable[[], object] | None = None
        self._preparing = Job(self)
        self._equation = EquationPreview(self, self._equation_arrived)
        self._short_wait = QTimer(self, interval=_UNNOTICED_WAIT_MS, singleShot=True)
        self._short_wait.timeout.connect(self._workspace.changed)

    @property
    def preparing(self) -> bool:
        lacks_rows = self.dataset is None and "data" not in self.problems and not self._workspace.setup.source.function
        return lacks_rows or self._equation.is_pending

    @property
    def nearly_ready(self) -> bool:
        """Whether the data has been under preparation so briefly that the screen had better stay as it is."""
        return self.preparing and self._short_wait.isActive()

    def when_ready(self, action: Callable[[], object]) -> None:
        if self.preparing:
            self._when_ready = action
        elif self.preview:
            action()
        else:
            self._workspace.tell(next(iter(self.problems.values()), ""))

    def forget_wish(self) -> None:
        self._when_ready = None

    def prepare(self) -> None:
        table = self._workspace.setup.source.table
        recipe = self._workspace.setup.recipe
        self._preparing.cancel()
        self.dataset = None
        self.preview = None
        self.problems = {}
        self._equation.follow(self._workspace.project)
        if self._workspace.setup.source.function:
            self._short_wait.stop()
            self._when_ready = None
            self.make_preview()
            return
        if known := self._workspace.project.dataset_of(table, recipe):
            self._prepared(known, quietly=True)
            return
        values = table.n_rows * len(table.columns) * ((recipe.lags or USUAL_LAGS) if recipe.series else 1)
        is_tiny = table.n_rows <= _QUICK_ROWS and values <= _QUICK_VALUES
        if not (is_tiny or self._workspace.setup.source.built_in):
            self._short_wait.start()
            self._preparing.start(lambda _: prepare(table, recipe).with_scalings(), self._prepared, self._prepared)
            return
        try:
            self._prepared(prepare(table, recipe), quietly=True)
        except InputError as error:
            self._prepared(error, quietly=True)

    def _prepared(self, outcome: Dataset | Exception, quietly: bool = False) -> None:
        self._short_wait.stop()
        if isinstance(outcome, Dataset):
            self.dataset = outcome
        else:
            self.problems = {"data": str(outcome)}
        self.make_preview()
        self._carry_on(quietly)

    def _equation_arrived(self) -> None:
        self.make_preview()
        self._carry_on()

    def _carry_on(self, quietly: bool = False) -> None:
        action = self._when_ready
        self._when_ready = None
        if not quietly:
            self._workspace.changed.emit()
            if action:
                self.when_ready(action)

    def make_preview(self) -> None:
        self._equation.follow(self._workspace.project)
        self.preview = None
        self.problems = {section: text for section, text in self.problems.items() if section == "data"}
        if self._workspace.setup.source.function:
            self._preview_function()
        elif self._workspace.setup.equation:
            self._preview_equation()
        elif self.dataset:
            section = "network"
            try:
                experiment = self._workspace.setup.experiment(self.dataset)
                section = "optimiser"
                self.preview = Run(experiment)
            except InputError as error:
                self.problems = {section: str(error)}

    def _preview_equation(self) -> None:
        """It has rows of its own, so it can be fitted to a table that is too small or too odd for a network."""
        setup = self._workspace.setup
        if (outcome := self._equation.outcome) is None:
            self._short_wait.start()
        elif isinstance(outcome, Exception):
            self.problems = {"equation": str(outcome)} | self.problems
        else:
            try:
                self.preview = Run(Experiment(outcome, setup.optimiser, setup.stopping, setup.seed))
            except InputError as error:
                self.problems = {"optimiser" if outcome.size else "equation": str(error)} | self.problems

    def _preview_function(self) -> None:
        """It is drawn even if Setup's optimiser or start will not do, since a click can choose others."""
        experiment = self._workspace.setup.experiment(None)
        start = experiment.starting_weights()
        self.preview = Run(experiment, Record(Trail(start)))
        self.problems = {}
        section = "function"
        try:
            experiment.problem.check_start(start)
            section = "optimiser"
            experiment.check_trainable()
        except InputError as error:
            self.problems = {section: str(error)}
