"""A model that the Model view can show, and the base of its pages."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from descentlab.autofit.retraining import cross_validate
from descentlab.common.cancelling import Checkpoint
from descentlab.data.dataset import Dataset
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.diagnostics import Assessment, assess
from descentlab.model.model import Model
from descentlab.model.table_files import FORMATS, save_table
from descentlab.problems.network_fit import fit_of
from descentlab.project.project import Entry, ModelFile, SearchEntry
from descentlab.project.setup import Source
from descentlab.reading.table import Table
from descentlab.training.run import Run
from descentlab_gui.state.jobs import Job
from descentlab_gui.widgets.controls import Notice
from descentlab_gui.widgets.theme import Colour
from descentlab_gui.window import dialogs

NO_DATA = "This model was opened from a file, without the data that it was fitted to."
USUAL_LEVEL = 0.95  # The share of values that an interval holds, unless another is chosen.


class OfferedModel(NamedTuple):
    """An item in the list of models: a run, a result of Auto-fit, or a model file."""

    name: str
    run_or_model: Run | Model
    owner: Entry | SearchEntry | ModelFile  # What holds it in the project.
    dataset: Dataset | None = None
    colour: Colour = 0
    epoch: int = 0  # A paused run that has moved on counts as another model.
    validation: CrossValidation | None = None  # Auto-fit's.

    @property
    def source(self) -> Source | None:
        return None if isinstance(self.owner, ModelFile) else self.owner.source

    def model(self) -> Model:
        """For a run this measures its intervals, so it is for a worker thread."""
        return self.run_or_model.model if isinstance(self.run_or_model, Run) else self.run_or_model

    def assess(self, checkpoint: Checkpoint) -> Assessment | None:
        if self.dataset is None:
            return None
        if not isinstance(run := self.run_or_model, Run):
            return assess(self.dataset, run, checkpoint, validation=self.validation)
        robust = fit_of(run).architecture.loss.is_robust
        return assess(self.dataset, run.model, checkpoint, robust, cross_validate(run, checkpoint))


class ShownModel(NamedTuple):
    """All that a page needs of a model. `output` is the position of the target that is shown."""

    model: Model
    assessment: Assessment | None
    output: int
    colour: Colour


class ModelPage(QWidget):
    """Draws a model once, when the page is in sight. `tell` puts a sentence in the status bar."""

    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__()
        self.shown: ShownModel | None = None
        self.job = Job(self)
        self.saving = Job(self)
        self._tell = tell

    def show_model(self, shown: ShownModel) -> None:
        if self.shown is not shown:
            self.job.cancel()
            self.shown = shown
            self.draw(shown)

    def draw(self, shown: ShownModel) -> None:
        raise NotImplementedError

    def save_table(
        self, table: Table, name: str, problem: Notice, decimal: str = "point", inputs: Sequence[Path] = ()
    ) -> None:
        if path := dialogs.save_path(self, "Save", name, FORMATS, inputs):
            self._tell(f"Saving {path.name}…")

            def failed(error: Exception) -> None:
                self._tell("")
                problem.say(dialogs.not_saved(path, error))

            self.saving.finish()
            self.saving.start(
                lambda _: save_table(table, path, decimal), lambda _: self._tell(f"Saved {path.name}."), failed
            )
