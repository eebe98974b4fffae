"""Prunes the small model, and scores it honestly.

Each fold's network is pruned by its own training rows alone, just as the final one is by all of them. So the score and
the intervals are those of the whole procedure, with its mistakes, and the folds need not drop the same inputs.
"""

from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from descentlab.autofit.ensemble import Found, found_of
from descentlab.autofit.folds import Candidate, Folds, amplified
from descentlab.autofit.surgeon import Surgeon
from descentlab.common.arrays import Indices
from descentlab.data.dataset import Dataset
from descentlab.data.scaling import Scaling
from descentlab.model.blanks import with_doubt_of_blanks
from descentlab.model.dropped import Dropped
from descentlab.model.familiar import familiar_inputs
from descentlab.model.flags import nothing_known
from descentlab.model.intervals import measure_spreads
from descentlab.model.model import Member, Model
from descentlab.network.costs import cost_type
from descentlab.network.cross_entropy import CrossEntropy
from descentlab.network.layout import Network
from descentlab.reading.notes import listed

_MOST_WEIGHTS = 520  # With more, the search itself forms no matrix, and pruning would take longer than it did.
_ALLOWANCE = 1.05  # Pruning is given up if it raises an RMSE or a log loss by this factor.
_ROUNDING = 1e-12  # Scores that differ by less are those of exact fits.
_MOST_NAMED = 40


def pruned(folds: Folds, chosen: Candidate, last: Member) -> Found:
    """`last` is the chosen design, trained on every row."""
    dataset = folds.dataset
    if dataset.series or last.network.n_weights > _MOST_WEIGHTS:
        return found_of(folds, [last], [chosen])
    decay = chosen.design.decay
    by_fold = []
    for fit, kept, held in zip(chosen.fits, folds.kept, folds.held, strict=True):
        cut = _pruned_on(folds, kept, chosen.member(fit), decay)
        by_fold.append(cut.network.predict(cut.weights, folds.x[held]))
    predicted = np.vstack(by_fold)
    factor = folds.calibration(predicted)
    before = folds.score(folds.calibration(chosen.predicted) * chosen.predicted)
    allowance = _ALLOWANCE if dataset.classes else _ALLOWANCE**2
    if not folds.score(factor * predicted) <= allowance * before + _ROUNDING:
        return found_of(folds, [last], [chosen])
    validation = folds.cross_validation(factor * predicted)
    spreads = measure_spreads(dataset, dataset.coding, validation.rows, validation.predicted[validation.rows])
    member = amplified(_pruned_on(folds, folds.final_rows, last, decay), factor)
    narrow, model = _without_idle_inputs(dataset, member)
    model = replace(model, spreads=spreads, familiar=familiar_inputs(narrow))
    return Found(narrow, with_doubt_of_blanks(model, narrow), validation)


def _pruned_on(folds: Folds, rows: Indices, member: Member, decay: float) -> Member:
    blocks = folds.blocks(member.network, rows)
    loss = CrossEntropy() if folds.dataset.classes else folds.loss  # A member's biases include the loss's offsets.
    fit = cost_type(loss)(member.network, blocks, loss, 0.0, folds.checkpoint)
    return Surgeon(fit, decay, _features_of(folds.dataset)).pruned(member.weights)


def _features_of(dataset: Dataset) -> list[Indices]:
    starts = [0, *accumulate(len(variable.features) for variable in dataset.inputs)]
    return [np.arange(start, stop) for start, stop in pairwise(starts)]


def _without_idle_inputs(dataset: Dataset, member: Member) -> tuple[Dataset, Model]:
    """The same rows, folds and scalings, with only the columns that the network uses."""
    first, *others = member.network.layers(member.weights)
    features = _features_of(dataset)
    kept = [i for i, own in enumerate(features) if first[:, own + 1].any()] or [0]
    dropped = tuple(Dropped(i, variable.name) for i, variable in enumerate(dataset.inputs) if i not in kept)
    if dropped:
        columns = np.concatenate([features[i] for i in kept])
        network = Network((len(columns), *member.network.sizes[1:]), member.network.activation)
        member = Member(network, np.concatenate([first[:, np.r_[0, columns + 1]], *others], axis=None))
        inputs = tuple(dataset.inputs[i] for i in kept)
        raw = dataset.raw[:, kept]
        # The network learnt such rows with their gaps filled in, and is scored on them so.
        raw[nothing_known(inputs, raw)] = [variable.fill for variable in inputs]
        dataset = replace(
            dataset,
            inputs=inputs,
            raw=raw,
            given_scaling=Scaling(dataset.x_scaling.centre[columns], dataset.x_scaling.scale[columns]),
            given_coding=dataset.coding,
            notes=(*dataset.notes, _about(dropped)),
        )
    return dataset, replace(Model.of(dataset, dataset.coding, (member,)), dropped=dropped)


def _about(dropped: tuple[Dropped, ...]) -> str:
    names = listed([f"“{each.name}”" for each in dropped], _MOST_NAMED)
    them = "them" if len(dropped) > 1 else "it"
    return (
        f"The small model does without {names}, as it fits about as well from the other inputs. "
        f"You need not give {them} to predict. An input may matter, and still be dropped if others stand in for it."
    )
