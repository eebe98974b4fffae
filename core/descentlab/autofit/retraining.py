"""Cross-validation of a run: its settings are trained again, with each part of the rows held out in turn."""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.common.cancelling import Cancelled, Checkpoint, never_cancel
from descentlab.common.errors import InputError
from descentlab.data.dataset import Dataset
from descentlab.data.keys import shared_out
from descentlab.data.splits import Split, split_by_shares
from descentlab.model.cross_validation import CrossValidation
from descentlab.problems.network_fit import fit_of
from descentlab.training.run import Run

_ENOUGH_TEST_ROWS = 500  # These give a steady score by themselves.
_LONGEST_SECONDS = 1.5  # Nobody would wait for a slower run to be repeated so often.
_USUAL_FOLDS = 7
_MOST_FOLDS = 10


def cross_validate(run: Run, checkpoint: Checkpoint = never_cancel) -> CrossValidation | None:
    """None where the run's own test rows are to judge it, or where it cannot be repeated."""
    fit = fit_of(run)
    dataset = fit.dataset
    if not _is_worth_it(run, dataset):
        return None
    share = dataset.recipe.test
    count = int(np.clip(round(1 / share), 2, _MOST_FOLDS)) if share else _USUAL_FOLDS
    held = [rows for rows in shared_out(dataset.keys, [len(dataset.y) / count] * count) if len(rows)]
    stopping = run.experiment.stopping
    if not run.record.ending or run.record.ending.cause == "stopped":
        stopping = replace(stopping, max_epochs=run.epochs)
    predicted = []
    try:
        for rows in held:
            part = replace(dataset, split=_split_without(dataset, rows), given_scaling=dataset.x_scaling)
            again = Run(replace(run.experiment, problem=replace(fit, dataset=part), stopping=stopping))
            ending = again.advance(checkpoint=checkpoint)
            if ending and ending.cause == "stopped":
                raise Cancelled
            with np.errstate(all="ignore"):
                predicted.append(fit.predictions(again.flat_weights, dataset.raw[rows]))
    except InputError:
        return None
    return CrossValidation.of(len(dataset.y), held, np.vstack(predicted))


def _is_worth_it(run: Run, dataset: Dataset) -> bool:
    if dataset.origin is None or dataset.table.textbook or dataset.series or "split" in dataset.recipe.roles:
        return False
    has_diverged = run.record.ending is not None and run.record.ending.cause == "diverged"
    # Given weights may have been trained on any of the rows.
    is_repeatable = run.experiment.start is None and not has_diverged and run.seconds < _LONGEST_SECONDS
    return is_repeatable and len(dataset.split.test) < _ENOUGH_TEST_ROWS


def _split_without(dataset: Dataset, held: Indices) -> Split:
    rest = np.delete(np.arange(len(dataset.y)), held)
    validation = len(dataset.split.validation) / len(dataset.split.pooled().training)
    inner = split_by_shares(dataset.keys[rest], validation, 0.0)
    return Split(rest[inner.training], rest[inner.validation])
