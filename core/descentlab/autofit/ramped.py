"""The candidate that is fed ramps. Its networks learn from batches, and stop at the step that is best for them all."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from descentlab.autofit.averaged_adam import DECAY, AveragedAdam
from descentlab.autofit.folds import Candidate, Design, Fit, Folds, Shape, amplified
from descentlab.autofit.ramps import Ramps
from descentlab.common.arrays import Floats, Indices
from descentlab.common.threads import in_parallel
from descentlab.model.model import Member
from descentlab.network.layout import Network

_HIDDEN = 48, 32
_MOST_INPUTS = 100  # The first layer grows with the square of them.
_FEWEST_ROWS = 60  # Fewer cannot show where an input bends.
_FEWEST_NETWORKS = 4  # Where fewer folds are judged, each has several.
_FEWEST_WEIGHTS_FOR_THREADS = 9500  # With fewer, a step is mostly Python's work, for which threads only queue.
_FIRST_STEPS = 32
_GROWTH = 1.4  # Of the steps, from one judging to the next.
_PATIENCE = 3  # Judgings in a row that do not bring the score below the next share of the best.
_WORTHWHILE = 0.99
# The most steps, for so many rows. They grow with the root of the rows, up to the last number.
_MOST_STEPS = 800
_USUAL_ROWS = 700
_MOST_STEPS_EVER = 4000
_LAST_SHARE = 0.4  # At the end each takes this share of its steps again, on every row.


class _Features:
    """The folds' rows as the networks are fed them."""

    def __init__(self, folds: Folds) -> None:
        self.ramps = Ramps.of(folds.x)
        self.x = self.ramps.block(folds.x)
        self.y = folds.y.astype(np.float32)
        self.weights = None if folds.weights is None else folds.weights.astype(np.float32)
        self.network = Network((self.ramps.width, *_HIDDEN, folds.y.shape[1]), "relu")


@dataclass(frozen=True, eq=False)
class Ramped(Candidate):
    """Its `fits` are of the network that is fed the features, and have no offsets."""

    features: _Features
    offsets: Floats
    factor: float  # On its outputs.
    steps: int

    def member(self, fit: Fit) -> Member:
        weights = fit.weights.astype(float)
        self.features.network.layers(weights)[-1][:, 0] += self.offsets
        return amplified(self.features.ramps.joined_to(Member(self.features.network, weights)), self.factor)

    def trained_on_all(self, folds: Folds, fit: Fit, epochs: int, seed: int) -> Fit:
        features = self.features
        adam = AveragedAdam(features.network, folds.loss, fit.weights, seed, folds.checkpoint)
        adam.train(features.x, features.y, features.weights, folds.learnt, round(_LAST_SHARE * self.steps))
        return fit._replace(weights=adam.mean)


def suits_ramps(folds: Folds) -> bool:
    """A forecast feeds on itself, and must be able to leave the range that it has seen."""
    has_spread = bool(np.ptp(folds.x, axis=0).any())
    return has_spread and not folds.dataset.series and len(folds.y) >= _FEWEST_ROWS and folds.x.shape[1] <= _MOST_INPUTS


def ramped_candidate(folds: Folds) -> Ramped:
    best = None
    failures = 0
    for latest in _ever_longer_trained(folds):
        failures = 0 if best is None or latest.score < _WORTHWHILE * best.score else failures + 1
        if best is None or latest.score < best.score:
            best = latest
        if failures == _PATIENCE:
            break
    assert best is not None
    return best


def _ever_longer_trained(folds: Folds) -> Iterator[Ramped]:
    features = _Features(folds)
    network = features.network
    repeats = -(-_FEWEST_NETWORKS // len(folds.held))
    learners = [
        (AveragedAdam(network, folds.loss, folds.random_weights(network), folds.new_seed(), folds.checkpoint), *rows)
        for rows in [*zip(folds.kept, folds.held, strict=True)] * repeats
    ]
    most = min(_MOST_STEPS * (len(folds.y) / _USUAL_ROWS) ** 0.5, _MOST_STEPS_EVER)
    steps = _FIRST_STEPS

    def advanced(learner: tuple[AveragedAdam, Indices, Indices]) -> Floats:
        adam, kept, held = learner
        adam.train(features.x, features.y, features.weights, kept, steps - adam.steps)
        return network.predict(adam.mean, features.x[held, 1:]) + folds.offsets

    while True:
        by_learner = in_parallel(advanced, learners, network.n_weights >= _FEWEST_WEIGHTS_FOR_THREADS)
        predicted = np.mean(np.split(np.vstack(by_learner), repeats), axis=0)
        score, factor = min((folds.score(factor * predicted), factor) for factor in folds.temperings)
        yield Ramped(
            design=Design(Shape(_HIDDEN, "relu"), DECAY),
            network=features.ramps.whole_network(network),
            fits=tuple(Fit(adam.mean.copy(), np.ones(network.sizes[0])) for adam, *_ in learners),
            predicted=factor * predicted,
            score=score,
            features=features,
            offsets=folds.offsets,
            factor=factor,
            steps=steps,
        )
        if steps >= most:
            return
        steps = int(min(_GROWTH * steps, most + 1))
