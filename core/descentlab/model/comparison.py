"""Any model on the open table: alone, or beside others on the same rows."""

from collections.abc import Sequence
from math import hypot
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
from descentlab.data.variables import UNKNOWN_CATEGORY
from descentlab.model.cross_validation import CrossValidation, standard_error
from descentlab.model.diagnostics import (
    COMMONEST,
    CROSS_VALIDATED,
    LINEAR,
    NETWORK,
    OPEN_TABLE,
    Assessment,
    class_shares,
    outputs_of,
)
from descentlab.model.linear import linear_model, linear_predictions
from descentlab.model.model import Model
from descentlab.model.rows.given import find, named_columns
from descentlab.model.rows.labels import count_labels, read_labels
from descentlab.model.rows.nameless import matched
from descentlab.model.rows.reading import read_rows
from descentlab.reading.notes import Notes
from descentlab.reading.options import ReadOptions
from descentlab.reading.table import Column, Table
from descentlab.reading.values.known_kinds import Writing

_LINEAR_FOLDS = 5
_FEWEST_ROWS = 2
_BY_FOLDS = "Cross-validation"
# Other folds and starting weights move a cross-validated score, which no resampling of its rows shows. With this share
# of the score's standard error, one pair of like fits in twenty differs by two standard errors, on ten real tables.
_LUCK_OF_FOLDS = 0.5


class OnTable(NamedTuple):
    """One model's prediction of one target, for each row of a table."""

    actual: Floats  # For classes, positions among the model's own.
    predicted: Floats  # For classes, (rows, classes) of probabilities.
    metric: Metric
    is_unseen: Mask  # Whether the prediction comes from a model that had not learnt the row.
    how: str

    @property
    def has_classes(self) -> bool:
        return self.predicted.ndim == 2

    @property
    def is_predicted(self) -> Mask:
        return np.isfinite(self.predicted[:, 0] if self.has_classes else self.predicted)

    @property
    def has_unknown_class(self) -> Mask:
        unknown: Mask = (self.actual == UNKNOWN_CATEGORY) & self.has_classes
        return unknown

    def without_classes_of(self, rows: Mask) -> "OnTable":
        """With the probabilities that it gives the other classes, once these are ruled out."""
        ruled_out = np.unique(self.actual[rows & (self.actual >= 0)]).astype(np.intp)
        if not len(ruled_out):
            return self
        kept = np.maximum(self.predicted, np.finfo(float).tiny)
        kept[:, ruled_out] = 0.0
        return self._replace(predicted=kept / np.maximum(kept.sum(axis=1, keepdims=True), np.finfo(float).tiny))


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
    usable = ~(left_out | np.isnan(predicted).any(axis=1) | np.isnan(y).all(axis=1))
    has_unknown_class = usable & (y[:, 0] == UNKNOWN_CATEGORY) & bool(model.classes)
    rows = np.flatnonzero(usable & ~has_unknown_class)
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
    if model.classes:
        predictions[COMMONEST] = class_shares(dataset, everyone)
    linear = linear_model(dataset, everyone, checkpoint)
    unknown_classes = labels_in(model, table, has_unknown_class)
    return Assessment(dataset, model, linear, predictions, {OPEN_TABLE: everyone}, unknown_classes=unknown_classes)


def on_table(
    model: Model, own: Assessment | None, table: Table, output: int, checkpoint: Checkpoint = never_cancel
) -> OnTable:
    """A row that the model was fitted to gets its cross-validated or test prediction, wherever it now stands."""
    raw, y = _rows_for(model, table)
    outputs = outputs_of(model, raw, checkpoint)

    def entrant(is_unseen: Mask, how: str) -> OnTable:
        return OnTable(y[:, output], model.coding.of_target(outputs, output), model.coding.metric, is_unseen, how)

    if own is None:
        return entrant(np.zeros(len(y), bool), "Unknown: it may have learnt these rows")
    dataset = own.dataset
    honest = np.full_like(own.predictions[NETWORK], np.nan)
    honest[dataset.split.test] = own.predictions[NETWORK][dataset.split.test]
    how = "Test rows"
    if CROSS_VALIDATED in own.parts:
        rows = own.parts[CROSS_VALIDATED]
        honest[rows] = own.predicted(NETWORK, CROSS_VALIDATED)[rows]
        how = _BY_FOLDS
    own_keys = content_keys([*dataset.raw.T, dataset.y[:, output]], len(dataset.y))
    places, is_own = _places_among(own_keys, content_keys([*raw.T, y[:, output]], len(y)))
    is_held_out = ~np.isnan(honest[:, output])
    if is_own.any() and not is_held_out.any():
        return entrant(np.zeros(len(y), bool), "It learnt from these rows")
    is_replaced = is_own & is_held_out[places]
    outputs[is_replaced] = honest[places[is_replaced]]
    return entrant(is_replaced | ~is_own, how if is_own.any() else "New rows")


def unshared_rows(entrants: Sequence[OnTable]) -> Mask:
    """Those whose class is unknown to one of the entrants."""
    unshared: Mask = np.logical_or.reduce([entrant.has_unknown_class for entrant in entrants])
    return unshared


def standings(entrants: Sequence[OnTable], left_out: Mask, keys: Keys) -> tuple[int, list[Standing]]:
    """Scores on the rows that every entrant predicts without having learnt them, and how many rows those are.

    The entrants all predict numbers, or all classes. Then each chooses only among the classes that all of them know,
    or the one that knows fewest would have the easiest task.
    """
    unshared = unshared_rows(entrants)
    entrants = [entrant.without_classes_of(unshared) for entrant in entrants]
    usable = ~(left_out | unshared)
    for entrant in entrants:
        usable &= ~np.isnan(entrant.actual) & entrant.is_predicted & (entrant.is_unseen | ~entrant.is_unseen.any())
    rows = np.flatnonzero(usable)
    if len(rows) < _FEWEST_ROWS:
        raise DataError("These models have no rows in common that none of them learnt from.")
    if unshared.any() and len(np.unique(entrants[0].actual[~unshared & ~np.isnan(entrants[0].actual)])) < 2:
        raise DataError("These models have only one of the table's classes in common, so there is nothing to compare.")

    def error(entrant: OnTable, some: Indices) -> float:
        return entrant.metric.overall(entrant.predicted[rows[some]], entrant.actual[rows[some]])

    everyone = np.arange(len(rows))
    fair = [entrant for entrant in entrants if entrant.is_unseen.any()] or entrants
    best = min(fair, key=lambda entrant: error(entrant, everyone))

    def standing(entrant: OnTable) -> Standing:
        uncertainty = standard_error(lambda some: error(entrant, some), keys[rows])
        by_rows = standard_error(lambda some: error(entrant, some) - error(best, some), keys[rows])
        has_luck = entrant is not best and _BY_FOLDS in (entrant.how, best.how)
        return Standing(
            entrant.metric.scores(entrant.predicted[rows], entrant.actual[rows]),
            uncertainty,
            error(entrant, everyone) - error(best, everyone),
            hypot(by_rows, has_luck * _LUCK_OF_FOLDS * uncertainty),
            any(entrant is each for each in fair),
            entrant.how,
        )

    return len(rows), list(map(standing, entrants))


def labels_in(model: Model, table: Table, rows: Mask) -> dict[str, int]:
    """How many of these rows have each label in the column of a classifier's target."""
    return count_labels(_target_columns(model, table)[0], rows)


def _target_columns(model: Model, table: Table) -> list[Column]:
    columns = named_columns(table) or []
    return find(
        model.targets, matched(model, columns, Writing(), Notes(ReadOptions())) if table.nameless_width else columns
    )


def _rows_for(model: Model, table: Table) -> tuple[Floats, Floats]:
    """The raw inputs and the targets."""
    columns = _target_columns(model, table)
    if model.classes:
        return read_rows(model, table).raw, read_labels(model.targets[0], columns[0])[:, None]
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
