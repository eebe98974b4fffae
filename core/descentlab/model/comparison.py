"""Any model on the open table: alone, or beside others on the same rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import DataError
from descentlab.data.dataset import Dataset
from descentlab.data.keys import Keys, content_keys, shared_out
from descentlab.data.metric import Metric
from descentlab.data.recipe import Recipe
from descentlab.data.selection import Selection
from descentlab.data.splits import Split
from descentlab.model.cross_validation import CrossValidation, standard_error
from descentlab.model.diagnostics import CROSS_VALIDATED, LINEAR, NETWORK, OPEN_TABLE, Assessment, outputs_of
from descentlab.model.linear import linear_model, linear_predictions
from descentlab.model.model import Model
from descentlab.model.rows.given import find, named_columns
from descentlab.model.rows.reading import read_rows
from descentlab.reading.table import Table

_LINEAR_FOLDS = 5
_FEWEST_ROWS = 2


class OnTable(NamedTuple):
    """One model's prediction of one target, for each row of a table."""

    actual: Floats
    predicted: Floats
    is_unseen: Mask  # Whether the prediction comes from a model that had not learnt the row.
    how: str


class Standing(NamedTuple):
    scores: tuple[float, ...]
    uncertainty: float  # The standard error of the first score.
    behind: float  # How far the first score is above the best of those that were judged on unseen rows.
    behind_uncertainty: float
    is_ranked: bool  # False if it may have learnt the rows, and others did not.
    how: str


def assess_on_table(
    model: Model, table: Table, recipe: Recipe, left_out: Mask, table_keys: Keys, checkpoint: Checkpoint = never_cancel
) -> Assessment:
    """For a model that came without its data. Raises DataError if the table lacks its inputs or its targets."""
    raw, y = _rows_for(model, table)
    predicted = outputs_of(model, raw, checkpoint)
    rows = np.flatnonzero(~(left_out | np.isnan(predicted).any(axis=1) | np.isnan(y).all(axis=1)))
    if (~np.isnan(y[rows])).sum(axis=0).min() < _FEWEST_ROWS:
        raise DataError("Too few of its rows have both the inputs and the target.")
    everyone = np.arange(len(rows))
    keys = table_keys[rows]
    selection = Selection(np.arange(table.n_rows), rows, Split(everyone), keys=keys)
    dataset = Dataset(
        model.inputs,
        model.targets,
        raw[rows],
        y[rows],
        selection.split,
        scaled=True,
        origin=(table, recipe),
        selection=selection,
        given_keys=keys,
    )
    # The linear model is fitted to this very table, so it is cross-validated.
    held = [part for part in shared_out(keys, [len(rows) / _LINEAR_FOLDS] * _LINEAR_FOLDS) if len(part)]
    folds = CrossValidation.of(len(rows), held, dataset.y).folds
    predictions = {NETWORK: predicted[rows], LINEAR: linear_predictions(dataset, folds, checkpoint)}
    return Assessment(dataset, model, linear_model(dataset, everyone, checkpoint), predictions, {OPEN_TABLE: everyone})


def on_table(
    model: Model, own: Assessment | None, table: Table, output: int, checkpoint: Checkpoint = never_cancel
) -> OnTable:
    """A row that the model was fitted to gets its cross-validated or test prediction, wherever it now stands."""
    raw, y = _rows_for(model, table)
    predicted = outputs_of(model, raw, checkpoint)[:, output]
    if own is None:
        return OnTable(y[:, output], predicted, np.zeros(len(y), bool), "Unknown: it may have learnt these rows")
    dataset = own.dataset
    honest = np.full(len(dataset.y), np.nan)
    honest[dataset.split.test] = own.predictions[NETWORK][dataset.split.test, output]
    how = "Test rows"
    if CROSS_VALIDATED in own.parts:
        rows = own.parts[CROSS_VALIDATED]
        honest[rows] = own.predicted(NETWORK, CROSS_VALIDATED)[rows, output]
        how = "Cross-validation"
    own_keys = content_keys([*dataset.raw.T, dataset.y[:, output]], len(dataset.y))
    places, is_own = _places_among(own_keys, content_keys([*raw.T, y[:, output]], len(y)))
    is_unseen = ~is_own | ~np.isnan(honest[places])
    if np.isnan(honest).all() and is_own.any():
        return OnTable(y[:, output], predicted, np.zeros(len(y), bool), "It learnt from these rows")
    predicted = np.where(is_own & is_unseen, honest[places], predicted)
    return OnTable(y[:, output], predicted, is_unseen, how if is_own.any() else "New rows")


def standings(entrants: Sequence[OnTable], left_out: Mask, keys: Keys, metric: Metric) -> tuple[int, list[Standing]]:
    """Scores on the rows that every entrant predicts without having learnt them, and how many rows those are."""
    actual = entrants[0].actual
    usable = ~(left_out | np.isnan(actual))
    for entrant in entrants:
        usable &= np.isfinite(entrant.predicted) & (entrant.is_unseen | ~entrant.is_unseen.any())
    rows = np.flatnonzero(usable)
    if len(rows) < _FEWEST_ROWS:
        raise DataError("These models have no rows in common that none of them learnt from.")

    def error(entrant: OnTable, some: Indices) -> float:
        return metric.overall(entrant.predicted[rows[some]], actual[rows[some]])

    everyone = np.arange(len(rows))
    fair = [entrant for entrant in entrants if entrant.is_unseen.any()] or entrants
    best = min(fair, key=lambda entrant: error(entrant, everyone))

    def standing(entrant: OnTable) -> Standing:
        return Standing(
            metric.scores(entrant.predicted[rows], actual[rows]),
            standard_error(lambda some: error(entrant, some), keys[rows]),
            error(entrant, everyone) - error(best, everyone),
            standard_error(lambda some: error(entrant, some) - error(best, some), keys[rows]),
            any(entrant is each for each in fair),
            entrant.how,
        )

    return len(rows), list(map(standing, entrants))


def _rows_for(model: Model, table: Table) -> tuple[Floats, Floats]:
    """The raw inputs and the targets."""
    columns = find(model.targets, named_columns(table) or [])
    for target, column in zip(model.targets, columns, strict=True):
        if column.kind != "number":
            raise DataError(f"“{column.name}” does not hold numbers.")
        if column.unit and target.unit and column.unit != target.unit:
            raise DataError(f"“{column.name}” is in {column.unit}, but the model's is in {target.unit}.")
    return read_rows(model, table).raw, np.column_stack([column.values for column in columns])


def _places_among(known: Keys, keys: Keys) -> tuple[Indices, Mask]:
    order = known.argsort()
    places = order[np.searchsorted(known[order], keys).clip(None, len(known) - 1)]
    return places, known[places] == keys
