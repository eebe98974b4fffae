"""Cross-validation of one network design, without the test rows, and a count of the work that it takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from descentlab.autofit.one_descent import Effort, effort_for_numbers
from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint
from descentlab.common.threads import in_parallel
from descentlab.data.coding import Coding
from descentlab.data.dataset import Dataset
from descentlab.data.keys import Keys, count_distinct, shared_out, stirred
from descentlab.data.metric import SQUARED_ERROR
from descentlab.data.variables import within_bounds
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.familiar import Familiar, familiar_inputs
from descentlab.model.model import Member
from descentlab.network.cost import block_slices
from descentlab.network.costs import cost_type
from descentlab.network.layout import Network
from descentlab.network.losses import Loss, Squared
from descentlab.network.missing_targets import SkippingMissing
from descentlab.network.sweep import Block


class _Plan(NamedTuple):
    most_rows: float
    parts: int  # The rows are cut into this many,
    judged: int  # and this many of those each judge a network.


# With more rows one part alone gives a steady score, and each network costs more.
_PLANS = (_Plan(2500, 5, 5), _Plan(8000, 6, 2), _Plan(np.inf, 7, 1))
# More rows than these hardly change which design is best, or the weights that it ends with.
_MOST_SEARCH_ROWS = 30_000
_MOST_FINAL_ROWS = 100_000
_HEAVY = 600_000  # Rows times weights. Below this, threads were measured to lose up to a third.

# Starting weights are normal. Each unit's sum then has about this deviation, which keeps it from saturating.
_SUM_SPREAD = 0.9
_BIAS_SPREAD = 0.6  # This spreads the units' bends over the data.
_OUTPUT_SHRINK = 0.3  # So that the first predictions lie near the mean.
# Decay can drive a unit's weights to zero, where its gradient is zero too. A nudge of this size lets it return.
_NUDGE = 0.05
# An input's emphasis is the root of its share of the largest input's weights. This floor lets a dropped one come back.
_LEAST_RELEVANCE = 1e-3
_NOISE_PER_MEDIAN_SQUARE = 2.2


class Shape(NamedTuple):
    hidden: tuple[int, ...]
    activation: str


class Design(NamedTuple):
    shape: Shape
    decay: float


class Fit(NamedTuple):
    """A network that sees each input multiplied by its `emphasis`. Less emphasis is more decay on its weights."""

    weights: Floats
    emphasis: Floats
    damping: float = 0.0  # At which its training ended.


@dataclass(frozen=True, eq=False)
class Candidate:
    design: Design
    network: Network
    fits: tuple[Fit, ...]  # One a fold.
    predicted: Floats  # For each judged row, by the network that did not train on it.
    score: float  # The mean squared error of those predictions, on coded targets.

    def member(self, fit: Fit) -> Member:
        """The same function as an ordinary network, with the emphasis in its first weights."""
        weights = fit.weights.copy()
        self.network.layers(weights)[0][:, 1:] *= fit.emphasis
        return Member(self.network, weights)

    def trained_on_all(self, folds: "Folds", fit: Fit, epochs: int, seed: int) -> Fit:
        """One of its fits, trained further on every row. Any thread may call it."""
        return folds.train(self.design, fit, folds.final_rows, epochs, seed)[0]


def amplified(member: Member, factor: float) -> Member:
    """The network whose outputs are so many times this one's."""
    weights = member.weights.copy()
    weights[member.network.spans[-1]] *= factor
    return Member(member.network, weights)


class Folds:
    """A series is cut into blocks of time, and a table at random, with each set of repeats in one fold.

    Inputs and targets are as the network sees them. A target that is NaN is predicted, but neither learnt nor scored.
    """

    temperings: tuple[float, ...] = (1.0,)  # Factors on a network's outputs that may make up for its overconfidence.

    def __init__(self, dataset: Dataset, seed: int, checkpoint: Checkpoint) -> None:
        self.dataset = dataset
        self.x, self.y, self.weights = dataset.for_network(dataset.split.training, dataset.coding)
        if self.weights is not None:  # The decays that are tried suit rows that count once on average.
            self.weights = self.weights / self.weights.mean()
        self.work = 0.0  # Done so far.
        self._random = np.random.default_rng(seed)
        self.checkpoint = checkpoint
        count = len(self.y)
        plan = next(plan for plan in _PLANS if self._telling_rows <= plan.most_rows)
        keys = dataset.keys[dataset.split.training]
        if dataset.recipe.shuffle and not dataset.series:
            keys = self._dealt(keys, seed)
        parts = min(plan.parts, count_distinct(keys))
        self.held = shared_out(keys, [count / parts] * parts)[-plan.judged :]
        self.learnt = np.flatnonzero(~np.isnan(self.y).all(axis=1))
        self.kept = [np.setdiff1d(self.learnt, held, assume_unique=True) for held in self.held]
        if count > _MOST_SEARCH_ROWS:
            trained = _MOST_SEARCH_ROWS * (plan.parts - 1) // plan.parts
            self.kept = [np.sort(self._random.permutation(kept)[:trained]) for kept in self.kept]
            self.held = [held[:: max(self._telling_rows // _MOST_SEARCH_ROWS, 1)] for held in self.held]
        self.judged = np.concatenate(self.held)
        self.actual = self.y[self.judged]
        self._judged_weights = self._weights_of(self.judged)

    @property
    def _telling_rows(self) -> int:
        """How many rows a score is as steady as."""
        return len(self.y)

    def _dealt(self, keys: Keys, seed: int) -> Keys:
        return stirred(keys, seed)

    @cached_property
    def loss(self) -> Loss:
        return SkippingMissing(loss=Squared()) if np.isnan(self.y[self.learnt]).any() else Squared()

    @cached_property
    def offsets(self) -> Floats:
        """What the `loss` adds to each output."""
        return np.zeros(self.y.shape[1])

    @cached_property
    def final_rows(self) -> Indices:
        return np.sort(np.random.default_rng(0).permutation(self.learnt)[:_MOST_FINAL_ROWS])

    @cached_property
    def familiar(self) -> Familiar | None:
        return familiar_inputs(self.dataset)

    @cached_property
    def _judged_coding(self) -> Coding:
        return self.dataset.coding.for_rows(self.dataset.raw[self.dataset.split.training[self.judged]])[1]

    def network(self, design: Design) -> Network:
        return Network((self.x.shape[1], *design.shape.hidden, self.y.shape[1]), design.shape.activation)

    def fresh(self, design: Design, like: Candidate | None = None) -> list[Fit]:
        """Random starts. If `like` is given, each input is emphasised as that candidate found it to matter."""
        network = self.network(design)
        fits = []
        for fold in range(len(self.held)):
            emphasis = like.fits[fold].emphasis if like else np.ones(self.x.shape[1])
            fits.append(Fit(self.random_weights(network), emphasis))
        return fits

    def random_weights(self, network: Network) -> Floats:
        weights = self._random.normal(size=network.n_weights)
        for layer in network.layers(weights):
            layer[:, 1:] *= _SUM_SPREAD / np.sqrt(layer.shape[1] - 1)
            layer[:, 0] *= _BIAS_SPREAD
        network.layers(weights)[-1][:] *= _OUTPUT_SHRINK
        return weights

    def new_seed(self) -> int:
        """For work in another thread, which must not draw from the folds' own numbers."""
        return int(self._random.integers(2**62))

    def refocused(self, candidate: Candidate) -> list[Fit]:
        """The same functions, with more emphasis on the inputs that have the larger weights."""
        fits = []
        for fit in candidate.fits:
            weights = candidate.member(fit).weights
            first = candidate.network.layers(weights)[0][:, 1:]
            sizes = np.sqrt(np.square(first).sum(axis=0)) + 1e-12
            emphasis = np.maximum(sizes / sizes.max(), _LEAST_RELEVANCE) ** 0.5
            emphasis /= np.sqrt(np.square(emphasis).mean())
            first /= emphasis
            fits.append(fit._replace(weights=weights, emphasis=emphasis))
        return fits

    def judge(self, design: Design, starts: Sequence[Fit], epochs: int) -> Candidate:
        network = self.network(design)
        jobs = [(design, start, kept, epochs, self.new_seed()) for start, kept in zip(starts, self.kept, strict=True)]
        fits, works = zip(*in_parallel(lambda job: self.train(*job), jobs, self.is_heavy(network)), strict=True)
        self.work += sum(works)
        by_fold = [
            network.predict(fit.weights, self.x[held] * fit.emphasis) for fit, held in zip(fits, self.held, strict=True)
        ]
        predicted = np.vstack(by_fold)
        return Candidate(design, network, tuple(fits), predicted, self.score(predicted))

    def score(self, predicted: Floats) -> float:
        """What candidates are ranked by: the mean squared error on the judged rows, with the targets coded."""
        return _mean_square(predicted, self.actual, self._judged_weights)

    def noise(self, predicted: Floats) -> float:
        """The score if all rows were like the usual one."""
        return _NOISE_PER_MEDIAN_SQUARE * float(np.nanmedian(np.square(predicted - self.actual)))

    def calibration(self, predicted: Floats) -> float:
        """The factor for a model's outputs that makes such predictions honest. Numbers have intervals instead."""
        return 1.0

    def training_score(self, member: Member) -> float:
        return _mean_square(member.network.predict(member.weights, self.x), self.y, self.weights)

    def error(self, predicted: Floats) -> float:
        """What people are shown: the metric in the target's units or, for several targets, in their deviations."""
        coding = self.dataset.coding
        if len(self.dataset.targets) > 1:
            return coding.metric.overall(predicted, self.actual, self._judged_weights)
        return coding.metric.overall(
            self.in_units(predicted), self._judged_coding.decode(self.actual), self._judged_weights
        )

    def merit(self, predicted: Floats) -> float:
        """The error by which networks must beat the linear model."""
        return self.error(predicted)

    def in_units(self, predicted: Floats) -> Floats:
        return within_bounds(self.dataset.targets, self._judged_coding.decode(predicted))

    def cross_validation(self, predicted: Floats) -> CrossValidation:
        held = [self.dataset.split.training[rows] for rows in self.held]
        return CrossValidation.of(len(self.dataset.y), held, self.in_units(predicted))

    def blocks(self, network: Network, rows: Indices, emphasis: Floats | float = 1.0) -> list[Block]:
        parts = [rows[part] for part in block_slices(network, len(rows))]
        return [Block.of(self.x[part] * emphasis, self.y[part], self._weights_of(part)) for part in parts]

    def is_heavy(self, network: Network) -> bool:
        """Whether its training is mostly in numpy, so that threads gain more than they lose in waiting for Python."""
        return len(self.kept[0]) * network.n_weights >= _HEAVY

    def price(self, design: Design, epochs: int) -> float:
        """The work of training on every fold."""
        return sum(self._effort(design, len(kept), epochs).work for kept in self.kept)

    def train(self, design: Design, start: Fit, rows: Indices, epochs: int, seed: int) -> tuple[Fit, float]:
        """The fit, and the work that it took. Any thread may call it."""
        network = self.network(design)
        shift = np.zeros(network.n_weights)  # Outside training, the offsets are part of the output biases.
        network.layers(shift)[-1][:, 0] = self.offsets
        blocks = self.blocks(network, rows, start.emphasis)
        cost = cost_type(self.loss)(network, blocks, self.loss, design.decay, self.checkpoint)
        nudge = _NUDGE * np.random.default_rng(seed).normal(size=network.n_weights) * min(1.0, design.decay**0.5)
        end = self._effort(design, len(rows), epochs).descend(cost, start.weights - shift + nudge, start.damping)
        return Fit(end.weights + shift, start.emphasis, end.damping), end.work

    def _effort(self, design: Design, rows: int, epochs: int) -> Effort:
        return effort_for_numbers(self.network(design), self.loss, design.decay, rows, epochs)

    def _weights_of(self, rows: Indices) -> Floats | None:
        return None if self.weights is None else self.weights[rows]


def _mean_square(predicted: Floats, actual: Floats, weights: Floats | None) -> float:
    return SQUARED_ERROR.overall(predicted, actual, weights) ** 2
