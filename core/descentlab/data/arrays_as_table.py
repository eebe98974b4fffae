"""X and y as a table: so that arrays get the same care as a file, and so that frames keep what no array can hold."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from descentlab.common.calling import warn_caller
from descentlab.common.errors import DataError
from descentlab.common.frames import is_frame, is_series, names_in
from descentlab.data.dataset import Dataset, check_finite
from descentlab.data.describe import describe
from descentlab.data.from_arrays import are_names, as_numbers, check_shapes, column_names, row_weights
from descentlab.data.labels import FROM_ARRAYS, labels_in
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role
from descentlab.data.selection import select_rows
from descentlab.reading.frames import columns_in, table_from, with_distinct_names, with_kind
from descentlab.reading.notes import listed, quoted
from descentlab.reading.table import Column, Table


class _Targets(NamedTuple):
    columns: list[Column]
    flat: bool  # Whether they came as a vector.
    are_classes: bool


def through_a_table(
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    group: ArrayLike | None = None,
    classes: bool | None = None,
    **settings: Any,
) -> Dataset:
    """`settings` are those of a `Recipe`. Unless they hold rows out, all rows are for training."""
    inputs = _frame_inputs(X) if is_frame(X) else _number_columns(X, "X")
    targets = _frame_targets(y, classes) if is_frame(y) else _array_targets(y, classes)
    rows = len(inputs[0].values)
    check_shapes((rows, len(inputs)), (len(targets.columns[0].values), len(targets.columns)))
    columns: list[tuple[Column, Role]] = [(column, "input") for column in inputs]
    columns += [(column, "target") for column in targets.columns]
    if sample_weight is not None:
        columns.append((Column("sample_weight", "number", row_weights(sample_weight, rows)), "weight"))
    if group is not None:
        columns.append((_group_column(group, rows), "group"))
    table = Table(tuple(with_distinct_names([column for column, _ in columns])), FROM_ARRAYS)
    usual: dict[str, Any] = {"validation": 0, "test": 0, "missing_inputs": "fill" if is_frame(X) else "drop"}
    recipe = Recipe(roles=tuple(role for _, role in columns), classes=targets.are_classes, **usual | settings)
    dataset = describe(table, recipe, select_rows(table, recipe))
    is_named = names_in(X) is not None if is_frame(X) else are_names(names_in(X))
    return replace(dataset, flat=targets.flat, named=is_named)


def _number_columns(given: ArrayLike, letter: str) -> list[Column]:
    # A copy, since a run reads its rows long after the call, when the caller may have changed them.
    values = as_numbers(given, letter).copy(order="K")
    matrix = values[:, None] if values.ndim == 1 else values
    check_shapes(matrix.shape, matrix.shape)
    check_finite(matrix, letter)
    names = column_names(matrix.shape[1], letter, names_in(given))
    return [Column(name, "number", column) for name, column in zip(names, matrix.T, strict=True)]


def _frame_inputs(X: Any) -> list[Column]:
    given = [replace(column, name=column.name or "x") for column in columns_in(X)]
    columns = table_from(given, keeps_categories=True).columns
    if free := [quoted(column.name) for column in columns if column.kind == "text"]:
        why = "its words hardly repeat" if len(free) == 1 else "their words hardly repeat"
        text = f"Nothing can be learnt from {listed(free)}, since {why}."
        if len(free) == len(columns):
            raise DataError(text)
        warn_caller(f"{text} The model does without.")
    return [column for column in columns if column.kind != "text"]


def _array_targets(y: ArrayLike, classes: bool | None) -> _Targets:
    if labels := labels_in(y, classes):
        column = replace(labels.column, label_type="boolean" if labels.are_booleans else "text")
        return _Targets([column], flat=True, are_classes=True)
    return _Targets(_number_columns(y, "y"), flat=np.ndim(y) == 1, are_classes=False)


def _frame_targets(y: Any, classes: bool | None) -> _Targets:
    """A programmer's labels stay as they were given, and a row that has none is left out."""
    columns = [replace(with_kind(column), name=column.name or "y") for column in columns_in(y)]
    if not columns:
        raise DataError("X and y each need a column.")
    if len(columns) == 1 and (classes or (classes is None and columns[0].kind in ("category", "text"))):
        (column,) = columns
        return _Targets([replace(column, kind="category") if column.kind == "text" else column], True, True)
    if classes:
        raise DataError(f"y must be one column of classes, but it has {len(columns):,}.")
    return _Targets(list(map(_as_quantity, columns)), flat=is_series(y), are_classes=False)


def _as_quantity(column: Column) -> Column:
    if column.kind == "number":
        return column
    values = column.values
    if column.kind != "time":
        values = np.where(column.missing, np.nan, values == "True" if column.label_type == "boolean" else values)
    return Column(column.name, "number", as_numbers(values, "y"))


def _group_column(given: ArrayLike, rows: int) -> Column:
    if is_series(given) and len(labelled := with_kind(columns_in(given)[0]).values) == rows:
        given = labelled  # It has one mark for whatever is missing.
    labels = np.asarray(given)
    if labels.shape != (rows,):
        raise DataError(f"group must have one label for each of the {rows:,} rows, not shape {labels.shape}.")
    if labels.dtype.kind == "f":
        return Column("group", "number", labels)
    return Column("group", "category", labels.astype(str).astype(object))
