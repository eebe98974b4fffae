"""Cross-validation for classes: stratified folds, a score that distrusts certainty, and calibration."""

from functools import cached_property

import numpy as np

from descentlab.autofit.folds import Design, Folds
from descentlab.autofit.one_descent import Effort
from descentlab.autofit.work import LBFGS_STEPS_PER_EPOCH, lbfgs_work
from descentlab.common.arrays import Floats
from descentlab.data.keys import Keys, stirred
from descentlab.data.strata import stratified
from descentlab.model.diagnostics import class_shares
from descentlab.model.model import Member
from descentlab.network.cross_entropy import CrossEntropy
from descentlab.optimise.methods.auto import Auto
from descentlab.optimise.stopping import Stopping

_STEPS_PER_EPOCH = 4  # These are steered, and get as far as twice as many of plain L-BFGS.
_FLAT_GRADIENT = 1e-2  # Further steps change no probability that anyone would see.
_NOISE_PER_MEDIAN_LOSS = 2.0
# The factors on the log-odds among which calibration chooses (temperature scaling: Guo and others, 2017).
_LOG_FACTORS = np.linspace(-1, 1, 41)
_FACTOR_PRECISION = 30.0  # The factor's logarithm is expected near 0, so that a few rows cannot move it far.
_MOST_CALIBRATING_VALUES = 100_000
_ROWS_PER_RARE_ROW = 8


class ClassFolds(Folds):
    """Targets are as the cross-entropy takes them, and predictions are log-odds."""

    temperings = (1.0, 0.7, 0.5, 0.35)

    @property
    def _telling_rows(self) -> int:
        """Of a rare class, one part would hold too few."""
        return min(len(self.y), round(_ROWS_PER_RARE_ROW * (1 - self._shares.max()) * len(self.y)))

    def _dealt(self, keys: Keys, seed: int) -> Keys:
        return stratified(stirred(keys, seed), self.dataset.y[self.dataset.split.training])

    @cached_property
    def _shares(self) -> Floats:
        shares: Floats = class_shares(self.dataset, self.dataset.split.training)[0]
        return shares

    @cached_property
    def offsets(self) -> Floats:
        """A large decay then leaves the classes' shares, and not even odds."""
        logs = np.log(self._shares)
        offsets: Floats = np.diff(logs) if len(logs) == 2 else logs - logs.mean()
        return offsets

    @cached_property
    def loss(self) -> CrossEntropy:
        return CrossEntropy(offsets=tuple(self.offsets.tolist()))

    def score(self, predicted: Floats) -> float:
        """The log loss, as if one more row had been judged whose class was a surprise (after Platt, 1999).

        A small table may happen to have no such row, and the most overconfident network would then win.
        """
        return self._score(predicted, slice(None))

    def noise(self, predicted: Floats) -> float:
        return _NOISE_PER_MEDIAN_LOSS * float(np.median(CrossEntropy().values(predicted.T, self.actual.T)))

    def calibration(self, predicted: Floats) -> float:
        rows = slice(None, None, predicted.size // _MOST_CALIBRATING_VALUES + 1)
        losses = np.array([self._score(np.exp(each) * predicted[rows], rows) for each in _LOG_FACTORS])
        penalties = _FACTOR_PRECISION / len(predicted) * np.square(_LOG_FACTORS) / 2
        return float(np.exp(_LOG_FACTORS[(losses + penalties).argmin()]))

    def training_score(self, member: Member) -> float:
        losses = CrossEntropy().values(member.network.predict(member.weights, self.x).T, self.y.T)
        return float(np.average(losses[0], weights=self.weights))

    def error(self, predicted: Floats) -> float:
        actual = self.dataset.y[self.dataset.split.training[self.judged]]
        return self.dataset.coding.metric.overall(self.in_units(predicted), actual, self._judged_weights)

    def merit(self, predicted: Floats) -> float:
        return self.score(predicted)

    def _score(self, predicted: Floats, rows: slice) -> float:
        probabilities = self.dataset.coding.decode(predicted)
        actual = self.dataset.y[self.dataset.split.training[self.judged[rows]]]
        weights = None if self._judged_weights is None else self._judged_weights[rows]
        seen = self.dataset.coding.metric.overall(probabilities, actual, weights)
        surprises = (self._shares + 1 / len(self._shares)) / 2
        unseen = -float(np.log(np.maximum(probabilities, 1e-300)).mean(axis=0) @ surprises)
        return seen + (unseen - seen) / len(self.judged)

    def _effort(self, design: Design, rows: int, epochs: int) -> Effort:
        stopping = Stopping(max_epochs=epochs * _STEPS_PER_EPOCH, min_gradient=_FLAT_GRADIENT)
        work = lbfgs_work(self.network(design), rows, epochs) * _STEPS_PER_EPOCH / LBFGS_STEPS_PER_EPOCH
        return Effort(Auto(), stopping, work)
