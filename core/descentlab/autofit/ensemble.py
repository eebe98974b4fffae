"""Chooses the candidates that predict best together, and makes a model of their networks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from descentlab.autofit.folds import Candidate, Fit, Folds, amplified
from descentlab.common.arrays import Floats
from descentlab.common.threads import in_parallel
from descentlab.data.dataset import Dataset
from descentlab.model.blanks import with_doubt_of_blanks
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.intervals import measure_spreads
from descentlab.model.model import Member, Model

_VOTES = 10  # A candidate's share of the model is a whole number of these.
_MOST_MEMBERS = 20  # More networks gain next to nothing, and make every export longer.
# Scores are noisy and averaging is nearly always safe. So even shares are preferred, the more the fewer the rows are.
_EVENNESS = 0.7


class Found(NamedTuple):
    """A model, with the rows that it learnt from and its predictions of them in cross-validation."""

    dataset: Dataset
    model: Model
    validation: CrossValidation | None  # Format 1 of a project did not keep it.
    by_fold: tuple[tuple[Member, ...], ...] = ()  # For a series, the networks that made those. They are not stored.


def mean_prediction(candidates: Sequence[Candidate]) -> Floats:
    mean: Floats = np.mean([candidate.predicted for candidate in candidates], axis=0)
    return mean


def best_together(folds: Folds, pool: Sequence[Candidate]) -> list[Candidate]:
    """Forward selection (Caruana and others, 2004). A candidate is listed once for each vote that it has won."""
    chosen: list[Candidate] = []
    total = np.zeros_like(pool[0].predicted)
    caution = _EVENNESS / sqrt(len(total))

    def badness(candidate: Candidate) -> float:
        votes = len(chosen) + 1
        unevenness = (2 * chosen.count(candidate) + 1) / votes**2
        return folds.score((total + candidate.predicted) / votes) * (1 + caution * unevenness)

    for _ in range(_VOTES):
        chosen.append(min(pool, key=badness))
        total += chosen[-1].predicted
    return chosen


def averaged(folds: Folds, chosen: Sequence[Candidate], further_epochs: int = 0) -> Found:
    """The mean of the candidates' networks, each first trained for some `further_epochs` on every row."""
    jobs: list[tuple[Candidate, Fit, int]] = []
    shares = []
    for candidate, votes in Counter(chosen).items():
        count = min(_MOST_MEMBERS * votes // len(chosen), len(candidate.fits))
        shares += [votes / len(chosen) / count] * count
        # Where not all folds fit, the candidates take different ones.
        for place in range(len(jobs), len(jobs) + count):
            seed = folds.new_seed() if further_epochs else 0  # A model that is only shown must change no later one.
            jobs.append((candidate, candidate.fits[place % len(candidate.fits)], seed))

    def finished(job: tuple[Candidate, Fit, int]) -> Member:
        candidate, fit, seed = job
        return candidate.member(candidate.trained_on_all(folds, fit, further_epochs, seed) if further_epochs else fit)

    members = in_parallel(finished, jobs, further_epochs > 0 and folds.is_heavy(chosen[0].network))
    # A model is the plain mean of its members, so each one's share goes into its last layer.
    weighted = [amplified(member, share * len(members)) for member, share in zip(members, shares, strict=True)]
    return found_of(folds, weighted, chosen)


def found_of(folds: Folds, members: Sequence[Member], chosen: Sequence[Candidate]) -> Found:
    """Its intervals, or its calibration, come from the candidates' predictions of rows that they had not seen."""
    dataset = folds.dataset
    factor = folds.calibration(mean_prediction(chosen))
    validation = folds.cross_validation(factor * mean_prediction(chosen))
    rehearsed = range(len(folds.held) if dataset.series else 0)
    by_fold = tuple(tuple(each.member(each.fits[fold]) for each in chosen) for fold in rehearsed)
    spreads = measure_spreads(dataset, dataset.coding, validation.rows, validation.predicted[validation.rows])
    model = Model.of(dataset, dataset.coding, tuple(amplified(member, factor) for member in members))
    model = replace(model, spreads=spreads, familiar=folds.familiar)
    return Found(dataset, with_doubt_of_blanks(model, dataset), validation, by_fold)
