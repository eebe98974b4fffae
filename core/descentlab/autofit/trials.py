"""Tries designs for a search. It keeps their log, and holds the work that they take against a budget."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from descentlab.autofit.decays import (
    FRESH_EPOCHS,
    follow_decay,
)
from descentlab.autofit.folds import Candidate, Design, Fit, Folds
from descentlab.autofit.repertoire import repertoire_for
from descentlab.common.cancelling import Checkpoint
from descentlab.data.dataset import Dataset

# The budget, in seconds of work: a base, and so much for each row up to a limit.
_BASE_WORK = 1.0
_WORK_PER_ROW = 0.003
_MOST_PAID_ROWS = 10_000
_ROUGH_WORK_PER_ROW = 0.0003
_NEARLY_EXACT = 1e-6  # A score this low may be the work of the decay alone, which a network would then outdo.
_SEARCH_SHARE = 0.83  # The rest is kept for the last training, on every row.
_MOST_PROGRESS_SHOWN = 0.97  # The work is only an estimate, so the bar must not be full before the end.


class Trial(NamedTuple):
    stage: str
    network: str
    activation: str
    decay: float
    # In cross-validation: in the target's units or, with several targets, in their deviations. For classes, log loss.
    rmse: float


class Trials:
    def __init__(self, dataset: Dataset, seed: int) -> None:
        self.repertoire = repertoire_for(dataset)
        self.log: list[Trial] = []
        self.share = 0.0  # Of the work that is done.
        self._seed = seed
        self._paid_rows = min(len(dataset.y), _MOST_PAID_ROWS)
        self.allow_full_work()

    def allow_full_work(self) -> None:
        self.budget = _BASE_WORK + _WORK_PER_ROW * self._paid_rows

    def allow_less_work(self) -> None:
        self.budget = self.repertoire.rough_work + _ROUGH_WORK_PER_ROW * self._paid_rows

    def folds(self, dataset: Dataset, checkpoint: Checkpoint) -> Folds:
        return self.repertoire.folds(dataset, self._seed, checkpoint)

    def linear(self, folds: Folds) -> Candidate:
        """Logistic regression depends much on its decay. Least squares does only where a plane is all but exact."""
        linear = self.judge(folds, "Linear", self.repertoire.linear, epochs=self.repertoire.linear_epochs)
        depends_on_decay = folds.dataset.classes or linear.score < _NEARLY_EXACT
        return self.follow_decay(folds, "Linear", linear)[0] if depends_on_decay else linear

    def follow_decay(self, folds: Folds, stage: str, start: Candidate) -> list[Candidate]:
        return follow_decay(folds, start, partial(self.judge, folds, stage), lambda: self.work_left(folds))

    def work_left(self, folds: Folds) -> float:
        return self.budget * _SEARCH_SHARE - folds.work

    def judge(
        self, folds: Folds, stage: str, design: Design, starts: Sequence[Fit] = (), epochs: int = FRESH_EPOCHS
    ) -> Candidate:
        return self.noted(folds, stage, folds.judge(design, starts or folds.fresh(design), epochs))

    def noted(self, folds: Folds, stage: str, candidate: Candidate) -> Candidate:
        design = candidate.design
        activation = design.shape.activation if design.shape.hidden else ""
        error = folds.error(candidate.predicted)
        self.log.append(Trial(stage, str(candidate.network), activation, design.decay, error))
        self.share = max(self.share, min(folds.work / self.budget, _MOST_PROGRESS_SHOWN))
        return candidate
