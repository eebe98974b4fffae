"""What users pass to a model, brought to its raw matrix."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.arrays import Floats
from descentlab.data.dataset import as_numbers
from descentlab.data.series import timeline
from descentlab.data.table import Table
from descentlab.data.variables import Variable, encode
from descentlab.errors import DataError
from descentlab.model.past import Past


def raw_inputs(inputs: Sequence[Variable], past: Past | None, given: Any) -> Floats:
    if isinstance(given, Table):
        columns = {column.name: column.values for column in given.columns}
        if past and not all(variable.name in columns for variable in inputs):
            return _with_lags(inputs, past, given)
        return _by_name(inputs, columns)
    if isinstance(given, Mapping):
        return _by_name(inputs, given)
    if hasattr(given, "columns") and not _numbered(inputs):
        return _by_name(inputs, {str(name): given[name] for name in given.columns})
    cells = np.atleast_1d(given) if np.isscalar(given) else given
    as_cells = any(variable.kind != "number" for variable in inputs)
    if as_cells and (cells := _as_cells(given)).dtype != object:
        as_cells = False
        if numbered := [v for v in inputs if any(category.isdigit() for category in v.categories)]:
            raise DataError(
                f"The categories of {_listed(numbered)} are numbers, so a number could mean a category or its "
                "position. Give them as text, or give the columns by name."
            )
    array = cells if as_cells else as_numbers(cells, "X")
    if array.ndim < 2:
        array = array.reshape((-1, 1) if len(inputs) == 1 else (1, -1))
    if array.shape[1:] != (len(inputs),):
        raise DataError(f"The model takes {len(inputs)} inputs ({_listed(inputs)}), but X has {array.shape[1]}.")
    return np.column_stack(list(map(_encoded, inputs, array.T))) if as_cells else array


def _as_cells(given: Any) -> NDArray[Any]:
    """Numbers if that is all there is; otherwise each value as it was given."""
    try:
        array = np.atleast_1d(given)
    except ValueError as error:
        raise DataError(f"X must be rectangular: {error}.") from error
    return array if array.dtype.kind in "fiubM" else np.atleast_1d(np.asarray(given, dtype=object))


def _numbered(inputs: Sequence[Variable]) -> bool:
    """Whether the model came from a bare array, so that only the order of columns can match."""
    return all(variable.name in ("x", f"x{i}") for i, variable in enumerate(inputs, start=1))


def _listed(inputs: Sequence[Variable]) -> str:
    return ", ".join(f"“{variable.name}”" for variable in inputs[:8]) + (", …" if len(inputs) > 8 else "")


def _by_name(inputs: Sequence[Variable], columns: Mapping[str, Any]) -> Floats:
    loose = {name.strip().casefold(): values for name, values in columns.items()}
    found = [columns.get(v.name, loose.get(v.name.strip().casefold())) for v in inputs]
    if absent := [variable for variable, values in zip(inputs, found, strict=True) if values is None]:
        raise DataError(f"The model needs columns that are not there: {_listed(absent)}.")
    raw = list(map(_encoded, inputs, found))
    if len({len(values) for values in raw}) > 1:
        raise DataError("The columns have different lengths.")
    return np.column_stack(raw)


def _encoded(variable: Variable, given: Any) -> Floats:
    values = np.atleast_1d(given)
    try:
        if variable.kind == "category":
            return encode(np.array([_label(value) for value in values.tolist()], dtype=object), variable.categories)
        if variable.kind == "time" and values.dtype.kind not in "fiuM":
            values = values.astype("datetime64[ms]")
        if values.dtype.kind == "M" and variable.kind != "time":
            raise ValueError("it holds times")
        if values.dtype.kind in "OU":
            values = np.where(values == "", "nan", values)
        return encode(values)
    except (TypeError, ValueError) as error:
        wanted = "times such as 2024-03-31" if variable.kind == "time" else "numbers"
        raise DataError(f"“{variable.name}” must hold {wanted}: {error}.") from error


def _label(value: object) -> str:
    """A category's text, also when a file in which all of them look like numbers was read as numbers."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.15g}"
    return "" if value is None else str(value)


def _with_lags(inputs: Sequence[Variable], past: Past, table: Table) -> Floats:
    """Inputs for each row of a table that holds the series itself; NaN where its window is not whole."""
    sources = {variable.column: variable._replace(lag=0) for variable in inputs}
    raw = _by_name([*sources.values()], {column.name: column.values for column in table.columns})
    times = [column for column in table.columns if column.name in past.time_columns]
    line = timeline(times if len(times) == len(past.time_columns) else [], table.n_rows)
    columns = dict(zip(sources, raw[line.order].T, strict=True))
    lagged = np.full((table.n_rows, len(inputs)), np.nan)
    for i, variable in enumerate(inputs):
        earlier = np.searchsorted(line.slots, line.slots - variable.lag)
        there = line.slots[earlier] == line.slots - variable.lag
        lagged[line.order[there], i] = columns[variable.column][earlier[there]]
    return lagged
