"""A model in the list of models, and how it is judged: on its own data, or on the open table."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from descentlab.autofit.retraining import cross_validate
from descentlab.common.arrays import Mask
from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.dataset import Dataset
from descentlab.data.keys import Keys, content_keys, made_distinct
from descentlab.data.log_loss import Threshold
from descentlab.data.recipe import Recipe
from descentlab.model.comparison import assess_on_table
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.diagnostics import Assessment, assess
from descentlab.model.model import Model
from descentlab.model.verdict import is_plain_linear
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.network_fit import fit_of
from descentlab.project.project import Entry, ModelFile, SearchEntry
from descentlab.project.setup import Setup, Source
from descentlab.reading.table import Table
from descentlab.training.run import Run
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model.page import NO_DATA, ShownModel
from descentlab_gui.widgets.theme import Colour


class OpenData(NamedTuple):
    """The open table as it stands, for a worker thread."""

    table: Table
    recipe: Recipe
    dataset: Dataset | None

    @classmethod
    def of(cls, workspace: Workspace) -> "OpenData":
        return cls(workspace.setup.source.table, workspace.setup.recipe, workspace.dataset)

    def left_out(self, targets: list[str]) -> Mask:
        """The rows that were excluded, and those in which one of these targets is wild."""
        left_out = np.isin(np.arange(self.table.n_rows), self.recipe.excluded)
        if self.dataset:
            left_out[self.dataset.wild_rows(targets)] = True
        return left_out

    def keys(self) -> Keys:
        """For each row of the table. Every page takes its standard errors by these, so that they agree."""
        inputs = [each for each, role in zip(self.table.columns, self.recipe.roles, strict=True) if role == "input"]
        keys = made_distinct(np.zeros(self.table.n_rows, np.uint64))
        if self.dataset:
            keys[self.dataset.table_rows] = self.dataset.keys
        elif inputs:
            keys = content_keys([each.values for each in inputs], self.table.n_rows)
        return keys


class OfferedModel(NamedTuple):
    """An item in the list of models: a run, a result of Auto-fit, or a model file."""

    name: str
    run_or_model: Run | Model
    owner: Entry | SearchEntry | ModelFile  # What holds it in the project.
    dataset: Dataset | None = None
    colour: Colour = 0
    epoch: int = 0  # A paused run that has moved on counts as another model.
    validation: CrossValidation | None = None  # Auto-fit's.
    threshold: Threshold | None = None  # If one was chosen for it.

    @property
    def source(self) -> Source | None:
        return None if isinstance(self.owner, ModelFile) else self.owner.source

    def model(self) -> Model:
        """As it was made, whatever its `threshold`. For a run this measures intervals, so it is for a worker thread."""
        return self.run_or_model.model if isinstance(self.run_or_model, Run) else self.run_or_model

    def as_chosen(self) -> Model:
        return self.model() if self.threshold is None else self.model().with_cut(self.threshold)

    @property
    def short_name(self) -> str:
        """Without its target, for where all the models have the same."""
        return (
            self.name.replace(f": {', '.join(self.target_names)}", "", 1)
            if isinstance(self.owner, SearchEntry)
            else self.name
        )

    @property
    def brief_name(self) -> str:
        """For a sentence or an axis."""
        return self.name.partition(":")[0]

    @property
    def version(self) -> object:
        """A model is assessed again only when this changes, and not when it gets another name."""
        return self.run_or_model, self.epoch

    @property
    def _described(self) -> Dataset | Model:
        return fit_of(self.run_or_model).dataset if isinstance(self.run_or_model, Run) else self.run_or_model

    @property
    def target_names(self) -> list[str]:
        return [target.name for target in self._described.targets]

    @property
    def has_classes(self) -> bool:
        return bool(self._described.classes)

    def may_be_scored_on(self, table: Table) -> bool:
        """Built-in and generated sets have columns such as x and y, which mean something else in any other table."""
        own = self.source.table if self.source else None
        return own is None or not own.textbook or (table.textbook and table.name == own.name)

    def shown(self, opened: OpenData, checkpoint: Checkpoint) -> ShownModel:
        return self.shown_as_made(opened, checkpoint).with_threshold(self.threshold)

    def shown_as_made(self, opened: OpenData, checkpoint: Checkpoint) -> ShownModel:
        model = self.model()
        if self.dataset:
            is_run = isinstance(self.run_or_model, Run)
            return ShownModel(model, self.assess(checkpoint), 0, self.colour, is_run=is_run, why_linear=self.why_linear)
        left_out = opened.left_out(self.target_names)
        try:
            assessment = assess_on_table(model, opened.table, opened.recipe, left_out, opened.keys(), checkpoint)
        except DataError as error:
            reason = f"{NO_DATA} It cannot be scored on {opened.table.name}. {error}"
            return ShownModel(model, None, 0, self.colour, is_own_data=False, why_no_data=reason)
        return ShownModel(model, assessment, 0, self.colour, is_own_data=False)

    @property
    def why_linear(self) -> str:
        """A sentence, if it is linear and a finished search found nothing better."""
        search = self.owner.search if isinstance(self.owner, SearchEntry) else None
        best = search.best if search and search.finished else None
        if best is None or best.model is not self.run_or_model or not is_plain_linear(best.model):
            return ""
        kind = "plain logistic regression" if self.has_classes else "a linear model"
        return f"Auto-fit chose {kind}, since no network did clearly better."

    def assess(self, checkpoint: Checkpoint) -> Assessment | None:
        if self.dataset is None:
            return None
        if not isinstance(run := self.run_or_model, Run):
            return assess(self.dataset, run, checkpoint, validation=self.validation)
        robust = fit_of(run).chosen_loss.is_robust
        return assess(self.dataset, run.model, checkpoint, robust, _cross_validation(run, checkpoint))


_validations: WeakKeyDictionary[Run, tuple[int, CrossValidation | None]] = WeakKeyDictionary()


def _cross_validation(run: Run, checkpoint: Checkpoint) -> CrossValidation | None:
    """It takes several trainings, and the pages, the list of models and the report all want it."""
    epochs = run.epochs
    if run not in _validations or _validations[run][0] != epochs:
        _validations[run] = epochs, cross_validate(run, checkpoint)
    return _validations[run][1]


def change_since(offered: OfferedModel, setup: Setup) -> str:
    """What has happened to a model's data since, in a sentence; or "" if nothing has, or other data is open."""
    table = setup.source.table
    fitted_to = offered.dataset
    if fitted_to is None or fitted_to.table.name != table.name or table.textbook:
        return ""
    if not fitted_to.table.has_the_rows_of(table):
        return "This model was fitted to the table as it was read before."
    problem = offered.run_or_model.problem if isinstance(offered.run_or_model, Run) else None
    recipe = problem.asked if isinstance(problem, EquationFit) else fitted_to.recipe
    if more := len(set(setup.recipe.excluded) - set(recipe.excluded)):
        return f"This model was fitted before you excluded {counted(more, 'row')}."
    return "" if recipe == setup.recipe else "This model was fitted with other rows, columns or settings of the data."
