"""The one way in for rows to predict. Whatever holds them, they are matched and read in the light of the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataError
from descentlab.common.frames import collected, is_frame, is_series
from descentlab.common.wording import counted
from descentlab.data.from_arrays import as_numbers
from descentlab.data.months import stack_months
from descentlab.data.series import Timeline, timeline
from descentlab.data.time_axis import joined_times, odd_rows
from descentlab.data.variables import Variable, encode
from descentlab.model.flags import NOT_AS_A_SERIES
from descentlab.model.rows.cells import UNREADABLE, raw_column, rows_of_the_data, time_parts
from descentlab.model.rows.following import fill_from_end
from descentlab.model.rows.given import find, has_all, listed, loosely, named_columns
from descentlab.model.rows.long import may_be_long, widened
from descentlab.model.rows.nameless import matched
from descentlab.model.rows.one_series import series_columns
from descentlab.model.rows.turning import either_way_round
from descentlab.model.rows.worked_out import completed, to_read, with_given_unit
from descentlab.model.series_end import SeriesEnd
from descentlab.reading.frames import series_column, with_distinct_names
from descentlab.reading.notes import Notes
from descentlab.reading.options import AmbiguousData, ReadOptions
from descentlab.reading.reader import read
from descentlab.reading.table import Column, Table
from descentlab.reading.typed import as_text, without_choices
from descentlab.reading.values.known_kinds import Writing
from descentlab.reading.verbatim import Cells, read_cells

if TYPE_CHECKING:
    from descentlab.model.model import Model

# Months and business days differ in length by less than this share.
_STEP_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows as the model takes them. `raw` has NaN where a cell is missing or `unreadable`."""

    raw: Floats
    unreadable: Mask
    faults: tuple[str, ...] = ()  # For each column with unreadable cells, a sentence that quotes the first.
    notes: tuple[str, ...] = ()


def read_rows(model: "Model", given: Any) -> Rows:
    """`given` is an array, anything with named columns, the path of a file, or what `open_rows` gave."""
    if isinstance(given, PathLike):
        given = open_rows(model, Path(given), ReadOptions())
    if isinstance(given, Cells):
        return _by_name(model, _headed(model, given.table.columns, given.headings), given.writing, given.has_names)
    given = collected(given)
    zones = {variable.column: variable.unit for variable in model.inputs if variable.kind == "time"}
    columns = series_columns(model, given, zones) if is_series(given) else named_columns(given, zones)
    if columns and is_frame(given):
        columns = _with_headings(model, columns)
    try:
        if columns is not None and (is_series(given) or _goes_by_name(model, given, columns)):
            return _by_name(model, columns, Writing(), not (isinstance(given, Table) and given.nameless_width))
        return _by_position(model.inputs, _without_dropped(model, given))
    except AmbiguousData as question:
        raise without_choices(question) from None


def raw_rows(model: "Model", given: Any) -> Floats:
    """For calls from Python, where a cell that cannot be read is an error, and advice may name an argument."""
    try:
        rows = read_rows(model, given)
    except DataError as error:
        if model.series_end and not isinstance(error, AmbiguousData):
            raise DataError(f"{error} This is a model of a series. {NOT_AS_A_SERIES}") from None
        raise
    if rows.faults:
        raise DataError(rows.faults[0])
    return rows.raw


def _with_headings(model: "Model", columns: list[Column]) -> list[Column]:
    """A frame's repeated names are told apart as a file's are."""
    return _headed(model, with_distinct_names(columns), [column.name for column in columns])


def read_values(variable: Variable, given: Any) -> Floats:
    """One input's values, or one value, in raw form."""
    given = series_column(variable.column, given, variable.unit).values if is_series(given) else given
    if isinstance(given, np.ndarray) and given.dtype.kind in "Mm" and given.ndim == 1:
        # As objects, the finest times would turn into whole numbers.
        return _by_columns([variable], [Column(variable.column, "text", given)]).raw[:, 0]
    values = np.atleast_1d(np.asarray(given, dtype=object))
    if values.ndim != 1:
        raise DataError(f"“{variable.column}” takes one value, or a list with one for each step.")
    if not len(values):
        return np.empty(0)
    try:
        rows = _by_position([variable], values[:, None])
    except AmbiguousData as question:
        raise without_choices(question) from None
    if rows.faults:
        raise DataError(rows.faults[0])
    return rows.raw[:, 0].astype(float)


def open_rows(
    model: "Model", path: Path, options: ReadOptions, progress: Callable[[float], None] | None = None
) -> Cells | Table:
    """A file's cells as they came or, for a series with a column for each month, that series.

    Long rows of several series come back spread, so that there is one row for each prediction.
    """

    def wanted(names: Sequence[str]) -> bool:
        return _can_make(model.inputs, names) or (bool(model.series_end) and _can_make(_sources(model.inputs), names))

    in_order = [] if model.series_end else [variable.name for variable in model.inputs]

    def is_usable(names: Sequence[str]) -> bool:
        return wanted(names) or may_be_long(model, names)

    def read_with(asked: ReadOptions) -> Cells:
        return read_cells(path, is_usable, asked, progress, in_order)

    cells = either_way_round(model, read_with, options, is_usable, lambda cells: read_rows(model, cells).raw)
    found = [column.name for column in cells.table.columns]
    if may_be_long(model, found) and not wanted(found):
        notes = Notes(cells.writing.options)
        columns = _spread(model, cells.table.columns, cells.writing, notes)
        table = Table(tuple(columns), cells.table.name, (*cells.table.notes, *(n.text for n in notes.assumptions)))
        return Cells(table, tuple(column.name for column in columns), cells.writing)
    if model.series_end and not wanted(found):
        return stack_months(read(path, options, progress=progress).table) or cells
    return cells


def _spread(model: "Model", columns: Sequence[Column], writing: Writing, notes: Notes) -> list[Column]:
    needed = to_read(_sources(model.inputs), [column.name for column in columns])
    return widened(model, [variable.column for variable in needed], columns, writing, notes)


def _can_make(variables: Sequence[Variable], names: Sequence[str]) -> bool:
    try:
        return has_all(to_read(variables, names), names)
    except DataError:
        return False  # A formula cannot be read. That is reported once the line of names has been found.


def _headed(model: "Model", columns: Sequence[Column], headings: Sequence[str]) -> list[Column]:
    """A file's columns. A repeated heading stays repeated, to be refused, unless the training file repeated it too."""
    known = {variable.column for variable in (*model.inputs, *model.targets)}
    return [
        column if column.name in known else replace(column, name=heading or column.name)
        for column, heading in zip(columns, headings, strict=True)
    ]


def _goes_by_name(model: "Model", given: Any, columns: list[Column]) -> bool:
    if _can_make(model.inputs, [column.name for column in columns]):
        return True
    return isinstance(given, Table | Mapping | list) or model.named


def _sources(inputs: Sequence[Variable]) -> list[Variable]:
    """The columns from which the lags of a series are taken."""
    return list({variable.column: variable._replace(lag=0) for variable in inputs if variable.features}.values())


def _by_name(model: "Model", columns: Sequence[Column], writing: Writing, has_names: bool) -> Rows:
    notes = Notes(writing.options)
    if not has_names:
        columns = matched(model, columns, writing, notes)
    names = [column.name for column in columns]
    makes_lags = model.series_end is not None and not _can_make(model.inputs, names)
    if makes_lags and may_be_long(model, names):
        columns = _spread(model, columns, writing, notes)
        names = [column.name for column in columns]
    variables = _sources(model.inputs) if makes_lags else model.inputs
    given = to_read(variables, names)
    found = find(given, columns)
    known = set(variables)
    given = [v if v in known else with_given_unit(v, column, notes) for v, column in zip(given, found, strict=True)]
    raw, faults = _read_columns(given, found, writing, notes)
    raw = completed(variables, given, raw)
    if makes_lags and model.series_end:
        sources = dict(zip((v.column for v in variables), raw.T, strict=True))
        measured = np.any([np.isfinite(sources[target.column]) for target in model.targets], axis=0)
        line = _timeline(model.series_end, columns, np.asarray(measured), writing, notes)
        if model.inputs[-1].gives_season:
            _check_times(model.series_end, columns, notes)
        raw = _lagged(model.inputs, sources, line)
        if _has_times(model.series_end, columns):
            fill_from_end(raw, model.inputs, line, model.series_end, notes)
    return _rows(raw, faults, notes)


def _without_dropped(model: "Model", given: Any) -> Any:
    """A flat list is one row, as it was before pruning, even if only one input is left."""
    if not model.dropped:
        return given
    array = np.atleast_2d(_as_array(given))
    used = len(model.inputs)
    whole = used + len(model.dropped)
    if array.shape[1] not in (used, whole):
        raise DataError(
            f"The model takes all {whole} columns of training, or only the {used} that it uses "
            f"({listed(model.inputs)}), with one sample a row. But X has {array.shape[1]}."
        )
    return array[:, model.places] if array.shape[1] == whole else array


def _by_position(inputs: Sequence[Variable], given: Any) -> Rows:
    array = _as_array(given)
    if array.ndim < 2:
        array = array.reshape((-1, 1) if len(inputs) == 1 else (1, -1))
    if array.shape[1:] != (len(inputs),):
        raise DataError(f"The model takes {len(inputs)} inputs ({listed(inputs)}), but X has {array.shape[1]}.")
    if array.dtype == object:
        columns = [Column(variable.name, "text", values) for variable, values in zip(inputs, array.T, strict=True)]
        return _by_columns(inputs, columns)
    if numbered := [v for v in inputs if any(category.isdigit() for category in v.categories)]:
        raise DataError(
            f"The categories of {listed(numbered)} are numbers, so a number could mean a category or its "
            "position. Give them as text, or give the columns by name."
        )
    return Rows(array, np.broadcast_to(False, array.shape))


def _by_columns(inputs: Sequence[Variable], columns: Sequence[Column]) -> Rows:
    notes = Notes(ReadOptions())
    return _rows(*_read_columns(inputs, columns, Writing(), notes), notes)


def _as_array(given: Any) -> NDArray[Any]:
    """Numbers if that is all there is; otherwise each value as it was given."""
    try:
        array = np.atleast_1d(given)
    except ValueError as error:
        raise DataError(f"X must be rectangular: {error}.") from error
    if array.dtype.kind in "fiubMc":
        return as_numbers(array, "X")
    if array.ndim > 2:
        raise DataError(f"X must have one or two dimensions, not {array.ndim}.")
    return np.atleast_1d(np.asarray(given, dtype=object))


def _read_columns(
    variables: Sequence[Variable], columns: Sequence[Column], writing: Writing, notes: Notes
) -> tuple[Floats, list[str]]:
    """The raw matrix, and a sentence on each column with unreadable cells. A column with only those is refused."""
    raw = np.empty((len(columns[0].values), len(variables)))
    faults = []
    for variable, column, values in zip(variables, columns, raw.T, strict=True):
        values[:] = raw_column(variable, column, writing, notes) if len(values) else ()
        if len(unreadable := np.flatnonzero(values == UNREADABLE)):
            row = int(unreadable[0])
            faults.append(_fault(variable, as_text(column.values[row : row + 1])[0], row if len(raw) > 1 else None))
            if not np.isfinite(values).any():
                raise DataError(faults[-1])
    return raw, faults


def _fault(variable: Variable, cell: str, row: int | None) -> str:
    if variable.kind == "time":
        wanted = "times of day such as 14:30" if variable.is_clock else "dates such as 2024-03-31"
    else:
        wanted = f"numbers in {unit}" if (unit := variable.known_unit) else "plain numbers"
    where = "" if row is None else f" (row {row + 1:,} of the data)"
    return f"“{variable.column}” must hold {wanted}, not “{cell.strip()[:50]}”{where}."


def _rows(raw: Floats, faults: list[str], notes: Notes) -> Rows:
    unreadable = raw == UNREADABLE
    raw[unreadable] = np.nan
    return Rows(raw, unreadable, tuple(faults), tuple(dict.fromkeys(note.text for note in notes.assumptions)))


def _timeline(
    series_end: SeriesEnd, columns: Sequence[Column], measured: Mask, writing: Writing, notes: Notes
) -> Timeline:
    """The order of the rows of a series, which must have the step that the model was trained on."""
    by_name = {loosely(column.name): column for column in columns}
    given = [by_name[loosely(name)] for name in series_end.time_columns if loosely(name) in by_name]
    if len(given) < len(series_end.time_columns):
        notes.add(f"There is no “{series_end.time_name}”, so the rows were taken to be in order and without gaps.")
    if not given or len(given) < len(series_end.time_columns):
        return timeline([], len(measured))
    times = time_parts(series_end, given, writing, notes)
    if len(measured) == 1:  # One row shows no step.
        name, values = joined_times(times)
        return Timeline(name, np.arange(1), np.arange(1), values, series_end.step)
    line = timeline(times, len(measured), measured)
    if odd := odd_rows(times, line.order).tolist():
        notes.add(
            f"Left out {counted(len(odd), 'row')} where the time repeats or lies between the regular ones: "
            f"{rows_of_the_data(odd)}."
        )
    if not abs(line.step.length / series_end.step.length - 1) < _STEP_TOLERANCE:
        raise DataError(
            f"The model was trained on a series with steps of {series_end.step}, but these are {line.step}."
        )
    return line


def _has_times(series_end: SeriesEnd, columns: Sequence[Column]) -> bool:
    names = {loosely(column.name) for column in columns}
    return bool(series_end.time_columns) and names.issuperset(map(loosely, series_end.time_columns))


def _check_times(series_end: SeriesEnd, columns: Sequence[Column], notes: Notes) -> None:
    """A model with seasons must know where in them each row lies."""
    if not series_end.time_columns:
        notes.add("The seasons are counted from the first row, which must lie where the training series began in them.")
    elif not _has_times(series_end, columns):
        raise DataError(f"The model has seasons, so it needs the column “{series_end.time_name}”.")


def _lagged(inputs: Sequence[Variable], columns: dict[str, Floats], line: Timeline) -> Floats:
    """Inputs for each row of a table that holds the series itself; NaN where its window is not whole."""
    lagged = np.full((len(columns[inputs[0].column]), len(inputs)), np.nan)
    for position, variable in enumerate(inputs):
        if variable.gives_season:
            lagged[line.order, position] = encode(line.times)
            continue
        earlier = np.searchsorted(line.slots, line.slots - variable.lag)
        there = line.slots[earlier] == line.slots - variable.lag
        lagged[line.order[there], position] = columns[variable.column][line.order[earlier[there]]]
    return lagged
