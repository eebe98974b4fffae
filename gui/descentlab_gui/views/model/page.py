"""A model that the Model view can show, and the base of its pages."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from descentlab.data.log_loss import Threshold
from descentlab.model.diagnostics import Assessment
from descentlab.model.model import Model
from descentlab.model.score_notes import at_threshold
from descentlab.model.table_files import FORMATS, PLAIN, Dialect, save_table
from descentlab.reading.table import Table
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import Notice
from descentlab_gui.widgets.theme import Colour
from descentlab_gui.widgets.turns import Turns
from descentlab_gui.window import dialogs

NO_DATA = "This model was opened from a file, without the data that it was fitted to."
USUAL_LEVEL = 0.95  # The share of values that an interval holds, unless another is chosen.


class ShownModel(NamedTuple):
    """All that a page needs of a model. `output` is the position of the target that is shown."""

    model: Model
    assessment: Assessment | None
    output: int
    colour: Colour
    is_own_data: bool = True  # False if it came from a file, and is assessed on the open table.
    why_no_data: str = NO_DATA
    is_run: bool = False  # True if it came from Train.
    why_linear: str = ""  # A sentence, if Auto-fit chose it over every network.

    def with_threshold(self, threshold: Threshold | None) -> "ShownModel":
        """None leaves the model's own."""
        if threshold is None:
            return self
        model = self.model.with_cut(threshold)
        return self._replace(model=model, assessment=self.assessment and self.assessment._replace(model=model))

    def to_keep(self) -> Model:
        """For a file or an export: the model, with notes that give its scores at its threshold."""
        if self.model.cut and self.assessment and self.is_own_data:
            return at_threshold(self.assessment, self.model).model
        return self.model

    def differs_only_in_threshold(self, other: "ShownModel") -> bool:
        predictions = [each.assessment and each.assessment.predictions for each in (self, other)]
        has_same_predictions = self.model.members is other.model.members and predictions[0] is predictions[1]
        return has_same_predictions and self.why_no_data == other.why_no_data and self.model.threshold is not None


class ModelPage(QWidget):
    """Draws a model once, when the page is in sight."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.shown: ShownModel | None = None
        self.job = Job(self)
        self.saving = Job(self)
        self.drawing = Turns(self)
        self.workspace = workspace

    def show_model(self, shown: ShownModel) -> None:
        before = self.shown
        if before is shown:
            self.follow_project()
            return
        self.shown = shown
        if before and before.differs_only_in_threshold(shown):
            self.follow_threshold(shown)
            self.follow_project()
        else:
            self.job.cancel()
            self.drawing.cancel()
            self.draw(shown)

    def draw(self, shown: ShownModel) -> None:
        raise NotImplementedError

    def follow_threshold(self, shown: ShownModel) -> None:
        """Redraw what depends on the threshold, and keep what the person has set on the page."""
        raise NotImplementedError

    def follow_project(self) -> None:
        """The model is the same, but what the project holds for this page may have changed."""

    def save_table(
        self, table: Table, name: str, problem: Notice, dialect: Dialect = PLAIN, inputs: Sequence[Path] = ()
    ) -> None:
        if path := dialogs.save_path(self, "Save", name, FORMATS, inputs):
            self.workspace.tell(f"Saving {path.name}…")

            def failed(error: Exception) -> None:
                self.workspace.tell("")
                problem.say(dialogs.not_saved(path, error))

            self.saving.finish()
            self.saving.start(
                lambda _: save_table(table, path, dialect), lambda _: self.workspace.tell(f"Saved {path.name}."), failed
            )
