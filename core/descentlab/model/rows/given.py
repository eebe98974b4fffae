"""Finds a model's columns in whatever holds named values: a table, a data frame, a dict, a record or a file."""

import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.frames import check_same_rows, is_frame, is_of, is_series, name_of
from descentlab.data.variables import Variable
from descentlab.reading.frames import NO_ZONES, columns_in, index_columns, series_column
from descentlab.reading.table import Column, Table

_NAMES_LISTED = 8


def named_columns(given: Any, zones: Mapping[str, str] = NO_ZONES) -> list[Column] | None:
    """None if `given` has no names. A column whose kind is not known is called text. `zones` are as in `columns_in`."""
    if isinstance(given, Table):
        empty = [Column(name, "number", np.full(given.n_rows, np.nan)) for name in given.empty]
        return [*given.columns, *empty]
    if is_frame(given) and not is_series(given):
        return [*columns_in(given, zones), *index_columns(given, zones)]
    if hasattr(given, "columns"):  # Another library's data frame.
        names = list(given.columns)
        if repeated := {name for name in names if names.count(name) > 1}:
            # Those that are not needed do no harm, and `find` refuses the rest.
            return [_column(name, [] if name in repeated else given[name]) for name in names]
        return [_column(name, given[name]) for name in names]
    if isinstance(given, np.ndarray | np.void) and given.dtype.names:
        return [_column(name, given[name]) for name in given.dtype.names]
    if hasattr(given, "_asdict"):  # A named tuple, as from a data frame's itertuples.
        given = given._asdict()
    if hasattr(given, "items"):  # A dict, or a row of a data frame.
        items = list(given.items()) if isinstance(given, Mapping) or _has_words_for_labels(given) else []
        check_same_rows({f"X[{name!r}]": values for name, values in items})
        return [_column(name, values, zones.get(name, "")) for name, values in items] or None
    if isinstance(given, list | tuple) and given and all(isinstance(record, Mapping) for record in given):
        keys = dict.fromkeys(key for record in given for key in record)
        return [_column(key, [record.get(key) for record in given]) for key in keys]
    return None


def _has_words_for_labels(series: Any) -> bool:
    return bool(series.index.dtype.kind == "O") and not is_of("pandas", series.index, "PeriodIndex")


def _column(name: object, values: Any, zone: str = "") -> Column:
    if is_series(values):
        return series_column(name_of(name), values, zone)
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    try:
        array = np.atleast_1d(values)
    except ValueError as error:
        raise DataError(f"“{name}” must be one column of values: {error}.") from error
    if array.dtype.kind in "US":
        # numpy would turn the numbers among texts into texts, and NaN into "nan".
        array = np.atleast_1d(np.asarray(values, dtype=object))
    return Column(name_of(name), "text", array[:, 0] if array.shape[1:] == (1,) else array)


def loosely(name: str) -> str:
    """A name as it is compared: without regard to letter case, spacing or the form of its accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def has_all(variables: Sequence[Variable], names: Sequence[str]) -> bool:
    loose = set(map(loosely, names))
    return all(loose & _spellings(variable) for variable in variables)


def find(variables: Sequence[Variable], columns: Sequence[Column]) -> list[Column]:
    """Each variable's column. An exact name wins over one that differs in case or spacing."""
    by_name: dict[str, list[Column]] = {}
    for column in columns:
        by_name.setdefault(loosely(column.name), []).append(column)
    exact_names = {variable.name for variable in variables}
    found = []
    absent = []
    for variable in variables:
        alike = [column for spelling in _spellings(variable) for column in by_name.get(spelling, ())]
        exact = [column for column in alike if column.name == variable.name]
        matches = exact or [column for column in alike if column.name not in exact_names]
        if len(matches) > 1:
            raise DataError(f"More than one column could be “{variable.name}”. Rename or remove the others.")
        found += matches
        absent += [] if matches else [variable]
    if absent:
        spare = [column for column in columns if column not in found]
        raise DataError(f"The model needs columns that are not there: {listed(absent)}.{_hint(absent, spare)}")
    if any(column.values.ndim != 1 for column in found) or len({len(column.values) for column in found}) > 1:
        raise DataError("The columns have different lengths, or are not single columns.")
    return found


def listed(variables: Sequence[Variable]) -> str:
    names = ", ".join(f"“{variable.name}”" for variable in variables[:_NAMES_LISTED])
    return names + (", …" if len(variables) > _NAMES_LISTED else "")


def _spellings(variable: Variable) -> set[str]:
    return {loosely(variable.name), loosely(variable.label)}


def _hint(absent: Sequence[Variable], columns: Sequence[Column]) -> str:
    near = get_close_matches(absent[0].name, [column.name for column in columns], 1)
    return f" The nearest to “{absent[0].name}” is “{near[0]}”." if near else ""
