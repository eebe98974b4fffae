"""The columns of a pandas or polars frame, and the table that they make."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.calling import warn_caller
from descentlab.common.errors import DataError
from descentlab.common.frames import collected, is_frame, is_of, is_series, name_of, names_in
from descentlab.reading.notes import Notes
from descentlab.reading.options import AmbiguousData, ReadOptions
from descentlab.reading.structure.header import distinct_names
from descentlab.reading.table import UTC, Column, Table
from descentlab.reading.typed import categories_of, column_of, table_of, without_choices

_FROM_A_FRAME = "Data frame"  # The name of its table.
_UNNAMED_TIME = "Time"
_UNNAMED_SERIES = "y"
_ZONE = re.compile(rf"{UTC}(?:(?P<sign>[+-])(?P<hours>\d\d):(?P<minutes>\d\d))?")
NO_ZONES: Mapping[str, str] = MappingProxyType({})


def columns_in(frame: Any, zones: Mapping[str, str] = NO_ZONES) -> list[Column]:
    """Names may repeat. Only categories and times have their kinds: the rest are called text, and keep their types.

    `zones` has, by name, the unit of any column of times that must be given in a certain zone.
    """
    frame = collected(frame)
    if is_series(frame):
        parts = [frame]
    else:
        parts = [series for _, series in frame.items()] if is_of("pandas", frame, "DataFrame") else frame.get_columns()
    names = names_in(frame) or [""] * len(parts)
    return [series_column(name, series, zones.get(name, "")) for name, series in zip(names, parts, strict=True)]


def index_columns(frame: Any, zones: Mapping[str, str] = NO_ZONES) -> list[Column]:
    """Those levels of a pandas index that hold times, or have a name which no column has."""
    if not is_of("pandas", frame, "DataFrame", "Series"):
        return []
    taken = names_in(frame) or []
    columns = []
    for place in range(frame.index.nlevels):
        level = frame.index.get_level_values(place)
        is_time = is_of("pandas", level, "DatetimeIndex", "PeriodIndex", "TimedeltaIndex")
        name = name_of(level.name) or (_UNNAMED_TIME if is_time else "")
        if name and name not in taken:
            columns.append(series_column(name, level, zones.get(name, "")))
    return columns


def series_column(name: str, series: Any, zone: str = "") -> Column:
    return (_from_polars if is_of("polars", series, "Series") else _from_pandas)(name, series, zone)


def is_plain(given: Any) -> bool:
    """Whether it can be taken for an array. A frame can if it holds only numbers, and none is missing."""
    return not is_frame(given) or all(
        column.values.dtype.kind in "fiu" and not np.isnan(column.values).any() for column in columns_in(given)
    )


def with_kind(column: Column) -> Column:
    """One of `columns_in`, as `column_of` would give it."""
    if column.kind == "category":
        return column
    typed = column_of(column.name, column.values)
    return replace(typed, unit=typed.unit or column.unit)


def with_distinct_names(columns: Sequence[Column]) -> list[Column]:
    names = distinct_names([column.name for column in columns], len(columns))
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def as_table(given: Any, taker: str) -> Table:
    """A table as it is, or that of a frame with its index. `taker` names the function that was given it."""
    if isinstance(given, Table):
        return given
    if not is_frame(given):
        raise DataError(f"{taker} takes what read_table gives, or a data frame, not a {type(given).__name__}.")
    columns = columns_in(given)
    if is_series(given):
        columns = [replace(column, name=column.name or _UNNAMED_SERIES) for column in columns]
    index = index_columns(given)
    table = table_from([*index, *columns])
    numbering = {column.name for column in index if _numbers_rows(column)}
    # Beside a target alone, the index is all that there is to predict from.
    if sum(column.kind != "text" and column.name not in numbering for column in table.columns) < 2:
        return table
    return replace(table, columns=tuple(replace(c, is_index=c.name in numbering) for c in table.columns))


def _numbers_rows(level: Column) -> bool:
    values = level.values
    return (
        values.dtype.kind in "fiu" and np.array_equal(values, values.round()) and len(np.unique(values)) == len(values)
    )


def table_from(columns: Sequence[Column], *, keeps_categories: bool = False) -> Table:
    """By the rules for a file. Nobody sees a frame's table, so a DataWarning tells of what was assumed."""
    typed = with_distinct_names(list(map(with_kind, columns)))
    kept = tuple((column.name, column.kind) for column in typed if keeps_categories and column.kind == "category")
    try:
        table = table_of(typed, Notes(ReadOptions(kinds=kept)))
    except AmbiguousData as question:
        raise without_choices(question) from None
    if table.notes:
        warn_caller(" ".join(table.notes))
    return replace(table, name=_FROM_A_FRAME)


def _from_pandas(name: str, series: Any, zone: str) -> Column:
    pandas = sys.modules["pandas"]
    dtype = series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        if dtype.categories.dtype.kind in "Mm":
            return _from_pandas(name, series.astype(dtype.categories.dtype), zone)
        return categories_of(name, list(dtype.categories), series.array.codes)
    if isinstance(dtype, pandas.PeriodDtype):
        return Column(name, "time", pandas.PeriodIndex(series).to_timestamp().to_numpy())
    if dtype.kind == "M":
        times = pandas.DatetimeIndex(series)
        if times.tz is None:
            return Column(name, "time", times.to_numpy())
        return _zoned(name, times.tz_localize(None).to_numpy(), times.tz_convert(None).to_numpy(), zone)
    if dtype.kind == "m":
        return Column(name, "text", pandas.TimedeltaIndex(series).to_numpy())
    if dtype.kind == "b":
        return _booleans(name, series.to_numpy(float, na_value=np.nan))
    if dtype.kind in "fiu" and not isinstance(dtype, np.dtype):
        return Column(name, "text", series.to_numpy(float, na_value=np.nan))
    return Column(name, "text", series.to_numpy())


def _from_polars(name: str, series: Any, zone: str) -> Column:
    polars = sys.modules["polars"]
    dtype = series.dtype
    if dtype in (polars.Categorical, polars.Enum):
        words = series.cast(polars.String)
        levels = words.drop_nulls().unique().to_list()
        codes = words.cast(polars.Enum(levels)).to_physical().cast(int).fill_null(-1)
        return categories_of(name, levels, codes.to_numpy())
    if dtype == polars.Datetime and dtype.time_zone:
        local = series.dt.replace_time_zone(None).to_numpy()
        return _zoned(name, local, series.dt.convert_time_zone(UTC).dt.replace_time_zone(None).to_numpy(), zone)
    if dtype in (polars.Datetime, polars.Date):
        return Column(name, "time", series.to_numpy())
    if dtype == polars.Boolean:
        return _booleans(name, series.cast(float).to_numpy())
    if dtype.is_numeric() and dtype != polars.Int64:
        return Column(name, "text", series.cast(float).to_numpy())
    if dtype.is_nested():
        return Column(name, "text", np.fromiter(series.to_list(), object, len(series)))
    return Column(name, "text", series.to_numpy())


def _booleans(name: str, numbers: NDArray[Any]) -> Column:
    return categories_of(name, [False, True], np.nan_to_num(numbers, nan=-1).astype(int))


def _zoned(name: str, local: NDArray[Any], universal: NDArray[Any], zone: str) -> Column:
    """As in a file, times stay as they are unless their zone changes, and are then given in UTC.

    The column's unit names the zone, so that new rows can be brought to it.
    """
    if found := _ZONE.fullmatch(zone):
        minutes = 60 * int(found["hours"] or 0) + int(found["minutes"] or 0)
        return Column(name, "time", universal + np.timedelta64(-minutes if found["sign"] == "-" else minutes, "m"))
    known = ~np.isnat(local)
    offsets = (local - universal)[known] // np.timedelta64(1, "m")
    # Midnights stand for dates, which UTC would put on the evening before.
    if len(offsets) and np.ptp(offsets) and (local.astype("M8[D]") == local)[known].all():
        return Column(name, "time", local)
    if not len(offsets) or np.ptp(offsets) or not offsets[0]:
        return Column(name, "time", universal, UTC)
    hours, minutes = divmod(abs(int(offsets[0])), 60)
    return Column(name, "time", local, f"{UTC}{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}")
