"""A data set from arrays or data frames of numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.common.frames import names_in
from descentlab.data.classes import about_alike_classes, as_positions, class_positions, described_classes
from descentlab.data.dataset import LARGEST_VALUE, Dataset, as_counts, check_finite, check_row_weights, take
from descentlab.data.keys import Keys, content_keys
from descentlab.data.labels import Labels, labels_in
from descentlab.data.repeats import find_repeats
from descentlab.data.splits import Split, split_by_shares, split_keys
from descentlab.data.strata import stratified
from descentlab.data.variables import Variable, encode
from descentlab.reading.table import Column

# numpy reduces a few long rows far faster than many short ones, so beyond some rows this many are laid end to end.
_FOLD = 64
_FOLDED_FROM = 512


def from_arrays(
    X: ArrayLike,
    y: ArrayLike,
    *,
    classes: bool | None = None,
    sample_weight: ArrayLike | None = None,
    scaling: bool = True,
    validation: float = 0.0,
    test: float = 0.0,
    split_seed: int = 0,
) -> Dataset:
    """Split at random. Rows of weight 0 are left out, as if they had not been given."""
    labels = labels_in(y, classes)
    raw, targets, flat = matrices_of(X, as_positions(labels.column).values if labels else y)
    weights = None if sample_weight is None else row_weights(sample_weight, len(raw))
    if weights is not None and not weights.all():
        raw = raw[weights > 0]
        targets = targets[weights > 0]
        labels = labels and labels._replace(column=replace(labels.column, values=labels.column.values[weights > 0]))
        weights = weights[weights > 0]
    keys = _split_keys(raw, targets, split_seed, labels is not None) if validation or test else None
    split = Split(np.arange(len(raw))) if keys is None else split_by_shares(keys, validation, test)
    inputs = _variables(raw, split, "X", names_in(X))
    if labels:
        outputs: tuple[Variable, ...] = (_class_variable(labels, split, weights),)
        targets = class_positions(outputs[0], labels.column.values)[:, None]
    else:
        outputs = _variables(targets, split, "y", names_in(y))
    named = are_names(names_in(X))
    counts = None if weights is None else as_counts(weights)
    notes = tuple(about_alike_classes(outputs[0]))
    return Dataset(
        inputs, outputs, raw, targets, split, scaling, flat, notes, weights=counts, named=named, given_keys=keys
    )


def matrices_of(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, bool]:
    """The inputs, the targets, and whether those came as a vector."""
    # Copies, since a run reads its rows long after the call, when the caller may have changed them.
    raw = as_numbers(X, "X").copy(order="K")
    targets = as_numbers(y, "y").copy(order="K")
    flat = targets.ndim == 1
    raw = raw[:, None] if raw.ndim == 1 else raw
    targets = targets[:, None] if flat else targets
    check_shapes(raw.shape, targets.shape)
    return raw, targets, flat


def check_shapes(of_inputs: tuple[int, ...], of_targets: tuple[int, ...]) -> None:
    rows = of_inputs[0]
    if rows != of_targets[0]:
        raise DataError(f"X has {rows:,} rows but y has {of_targets[0]:,}.")
    if 0 in (*of_inputs, *of_targets):
        raise DataError("X and y each need a column." if rows else "There are no rows to train on.")


def _split_keys(raw: Floats, targets: Floats, seed: int, classes: bool) -> Keys:
    inputs, outputs = ([Column("", "number", values) for values in matrix.T] for matrix in (raw, targets))
    keys = split_keys(content_keys(raw.T, len(raw)), find_repeats(inputs, outputs, None, True, classes).sets, seed)
    return stratified(keys, targets) if classes else keys


def _class_variable(labels: Labels, split: Split, weights: Floats | None) -> Variable:
    trained_weights = None if weights is None else weights[split.training]
    return labels.typed(described_classes(labels.column.name, labels.column.values, split.training, trained_weights))


def row_weights(given: ArrayLike, rows: int) -> Floats:
    weights = as_numbers(given, "sample_weight").copy()
    if weights.shape != (rows,):
        raise DataError(f"sample_weight must have one number for each of the {rows:,} rows, not shape {weights.shape}.")
    check_row_weights(weights, "sample_weight")
    return weights


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """A float64 vector or matrix; times become days since 1970."""
    try:
        array: NDArray[Any] = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("complex numbers cannot be used")
        array = encode(array)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{name} must be a rectangular array of numbers: {error}.") from error
    if array.ndim not in (1, 2):
        raise DataError(f"{name} must have one or two dimensions, not {array.ndim}.")
    # Plain arrays are asked first, since numpy loads its masked ones only when they are named.
    if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array


def _variables(values: Floats, split: Split, name: str, given_names: Any) -> tuple[Variable, ...]:
    lows, highs = _ranges(take(values, split.training))
    if len(split.training) < len(values) or not sum(map(abs, lows + highs)) < LARGEST_VALUE:
        check_finite(values, name)
    return tuple(map(Variable, column_names(len(lows), name, given_names), lows, highs))


def column_names(count: int, letter: str, given: Any) -> list[str]:
    if are_names(given):
        return list(map(str, given))
    return [f"{letter.lower()}{i + 1}" for i in range(count)] if count > 1 else [letter.lower()]


def are_names(columns: Any) -> bool:
    """Whether a data frame's columns can be told apart by their labels."""
    return columns is not None and len(set(map(str, columns))) == len(columns)


def _ranges(values: Floats) -> tuple[list[float], list[float]]:
    rows, columns = values.shape
    low = high = values
    if rows > _FOLDED_FROM and values.flags.c_contiguous:
        whole = rows - rows % _FOLD
        folded = values[:whole].reshape(-1, _FOLD * columns)
        low = np.vstack([folded.min(axis=0).reshape(_FOLD, columns), values[whole:]])
        high = np.vstack([folded.max(axis=0).reshape(_FOLD, columns), values[whole:]])
    return np.minimum.reduce(low).tolist(), np.maximum.reduce(high).tolist()
