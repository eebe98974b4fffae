"""A second look at the targets, with a network in cross-validation. It has the last word on scales and wild values.

The first look, in `data`, is too crude to see a slip that lies within the target's range, or to know whether the
logarithm really predicts better.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from descentlab.autofit.decays import (
    FRESH_EPOCHS,
    WARM_EPOCHS,
    first_design,
    follow_decay,
    judged_linear,
    try_sharp,
)
from descentlab.autofit.folds import Candidate, Folds
from descentlab.autofit.long_tails import with_long_tails_compressed
from descentlab.common.arrays import Floats, Mask
from descentlab.common.cancelling import Checkpoint
from descentlab.data.care import Care, finds_wild, links_to_try, standardised_inputs
from descentlab.data.coding import Linked, Standardised, linked
from descentlab.data.dataset import Dataset
from descentlab.data.first_look import typical_miss
from descentlab.data.links import PLAIN, Link
from descentlab.data.wild import Misses, suspects_among, wild_among

# No miss below this share of the target's usual spread makes a row wild, however exact the other rows are.
_LEAST_MISS = 0.15
# Each round leaves the suspects out, so the network gets closer to the rest, and smaller slips show.
_MOST_ROUNDS = 3
_SETTLED = 0.8  # Another round is needless once leaving the suspects out keeps the score above this share.
_MOST_WORK = 0.6  # For each look.
_STILL_HELPING = 0.97  # Smaller gains along the path of decays change no decision.
# A link must bring the typical miss below this share. It may raise the mean error in the target's own units, which a
# few large values decide, only by this factor or by so many standard errors.
_WORTHWHILE = 0.85
_TOLERATED_FACTOR = 1.1
_TOLERATED_ERRORS = 1.5
# If it brings the typical miss below this share, the plain scale is useless for all but the largest values.
_DECISIVE = 0.3


class _Look(NamedTuple):
    """A network's predictions of the training rows, none from a network that had learnt much from that row."""

    dataset: Dataset  # With or without its long tails compressed.
    links: tuple[Link, ...]
    ignored: Mask
    candidate: Candidate
    predicted: Floats  # Linked.
    doubt: Floats  # How much the folds' networks differ.
    wild: Mask


def care_at_second_sight(whole: Dataset, first: Care, seed: int, checkpoint: Checkpoint) -> Care:
    looker = _Looker(whole, seed, checkpoint)
    ignored = first.wild[whole.split.training]
    look = looker.with_best_links(ignored)
    wild = np.zeros_like(first.wild)
    wild[whole.split.training] = look.wild
    return Care(tuple(looker.refitted(look, target) for target in range(len(look.links))), wild)


class _Looker:
    def __init__(self, whole: Dataset, seed: int, checkpoint: Checkpoint) -> None:
        self._whole = whole
        self._compressed = with_long_tails_compressed(whole)
        self._y = whole.y[whole.split.training]
        self._x = standardised_inputs(whole)[whole.split.training]
        self._seed = seed
        self._checkpoint = checkpoint

    def with_best_links(self, ignored: Mask) -> _Look:
        """One look tries the first link of every target, another the second, and so on."""
        tried = [self._links_to_try(target, ignored) for target in range(self._y.shape[1])]
        rounds = range(max(map(len, tried)))
        looks = [self._whole_look(tuple(own[min(turn, len(own) - 1)] for own in tried), ignored) for turn in rounds]
        links = tuple(self._best_link(looks, target) for target in range(len(tried)))
        return next((look for look in looks if look.links == links), None) or self._whole_look(links, ignored)

    def refitted(self, look: _Look, target: int) -> Link:
        """A link's ends may have been moved for the sake of a wild 0."""
        link = look.links[target]
        return next((other for other in self._links_to_try(target, look.wild) if other.kind == link.kind), link)

    def _links_to_try(self, target: int, wild: Mask) -> list[Link]:
        values = self._y[~wild[:, target], target]
        return links_to_try(self._whole, target, values[~np.isnan(values)])

    def _whole_look(self, links: tuple[Link, ...], ignored: Mask) -> _Look:
        look = self._fresh_look(links, ignored)
        if not finds_wild(self._whole):
            return look
        look = self._without_suspects(look)
        for target, (known, misses) in enumerate(self._misses(look)):
            look.wild[known, target] = wild_among(misses, _LEAST_MISS, look.doubt[known, target])
        return look

    def _without_suspects(self, look: _Look) -> _Look:
        for _ in range(_MOST_ROUNDS):
            suspects = np.zeros_like(look.ignored)
            for target, (known, misses) in enumerate(self._misses(look)):
                suspects[known, target] = suspects_among(misses, _LEAST_MISS)
            if not (suspects & ~look.ignored).any():
                break
            folds = self._folds(look.dataset, look.links, suspects)
            before = look.candidate
            start = folds.judge(before.design, before.fits, WARM_EPOCHS)
            is_settled = start.score > _SETTLED * before.score
            candidate = start if is_settled else _along_the_path(folds, start)
            look = _look_of(look.dataset, look.links, suspects, folds, candidate)
            if is_settled:
                break
        return look

    def _misses(self, look: _Look) -> list[tuple[Mask, Misses]]:
        """For each target: which rows have it, and how they are missed."""
        actual = linked(look.links, self._y)
        return [
            (known, Misses(self._x[known], actual[known, i], look.predicted[known, i]))
            for i, known in enumerate(~np.isnan(actual.T))
        ]

    def _best_link(self, looks: list[_Look], target: int) -> Link:
        usable = ~np.any([np.isnan(self._y), *(look.wild for look in looks)], axis=0)[:, target]
        values = self._y[usable, target]
        links = [look.links[target] for look in looks]
        typical = []
        squares = []
        for link, look in zip(links, looks, strict=True):
            predicted = look.predicted[usable, target]
            typical.append(typical_miss(Misses(self._x[usable], link.apply(values), predicted), link, values))
            squares.append(np.square(link.undo(predicted).clip(0) - values))
        for best in sorted(range(len(links)), key=typical.__getitem__):
            rises = squares[best] - squares[0]
            is_slight = squares[best].mean() < _TOLERATED_FACTOR**2 * squares[0].mean()
            is_chance = rises.mean() < _TOLERATED_ERRORS * rises.std() / len(rises) ** 0.5
            is_decisive = typical[best] < _DECISIVE * typical[0]
            if typical[best] < _WORTHWHILE * typical[0] and (is_slight or is_chance or is_decisive):
                return links[best]
        return links[0]

    def _fresh_look(self, links: tuple[Link, ...], ignored: Mask) -> _Look:
        """Long tails of inputs go with those of a logarithm. A plain target may need them as they are."""
        datasets = [self._compressed or self._whole]
        if self._compressed and PLAIN in links:
            datasets.append(self._whole)
        tried = [self._folds(dataset, links, ignored) for dataset in datasets]
        starts = [_first_network(folds) for folds in tried]
        dataset, folds, start = min(zip(datasets, tried, starts, strict=True), key=lambda each: each[-1].score)
        smooth = _along_the_path(folds, start)
        candidate, *_ = try_sharp(folds, smooth, folds.judge, partial(_work_left, folds)) or [smooth]
        return _look_of(dataset, links, ignored, folds, candidate)

    def _folds(self, whole: Dataset, links: tuple[Link, ...], ignored: Mask) -> Folds:
        y = whole.y.copy()
        y[whole.split.training] = np.where(ignored, np.nan, self._y)
        return Folds(replace(whole, y=y, links=links if set(links) != {PLAIN} else ()), self._seed, self._checkpoint)


def _first_network(folds: Folds) -> Candidate:
    design = first_design(folds, judged_linear(folds))
    return folds.judge(design, folds.fresh(design), FRESH_EPOCHS)


def _work_left(folds: Folds) -> float:
    return _MOST_WORK - folds.work


def _along_the_path(folds: Folds, start: Candidate) -> Candidate:
    best, *_ = follow_decay(folds, start, folds.judge, partial(_work_left, folds), _STILL_HELPING)
    return best


def _look_of(whole: Dataset, links: tuple[Link, ...], ignored: Mask, folds: Folds, candidate: Candidate) -> _Look:
    by_fold = np.array([candidate.network.predict(fit.weights, folds.x * fit.emphasis) for fit in candidate.fits])
    # Where rows are so many that only some are judged, no one of the others has moved a network much.
    predicted = by_fold.mean(axis=0)
    predicted[folds.judged] = np.where(ignored[folds.judged], predicted[folds.judged], candidate.predicted)
    assert isinstance(folds.dataset.coding, Standardised | Linked)
    scaling = folds.dataset.coding.scaling
    doubt = by_fold.std(axis=0) * scaling.scale
    return _Look(whole, links, ignored, candidate, scaling.undo(predicted), doubt, np.zeros_like(ignored))
