"""Long rows, with one for each time and series, that are given to a model of several series.

A model does not keep the long table's layout. Its columns' names show it: "Sales, A" is the "Sales" of the rows in
which some column says "A".
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Indices, Mask
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.long_rows import NO_ROW, codes_of, first_known, gathered, joint_codes, row_for_each, row_grid
from descentlab.data.spread_table import JOINT, number_label
from descentlab.data.time_axis import joined_times
from descentlab.model.rows.cells import rows_of_the_data, time_parts
from descentlab.model.rows.given import loosely
from descentlab.reading.notes import Notes, listed
from descentlab.reading.table import Column
from descentlab.reading.typed import as_text
from descentlab.reading.values.known_kinds import Writing, means_missing

if TYPE_CHECKING:
    from descentlab.model.model import Model


def may_be_long(model: "Model", names: Sequence[str]) -> bool:
    """Whether these columns have the time, and for each target the column from which it would be spread."""
    if not (model.series_end and model.series_end.time_columns):
        return False
    loose = set(map(loosely, names))
    has_time = loose.issuperset(map(loosely, model.series_end.time_columns))
    targets = [target.column for target in model.targets]
    return has_time and all(loosely(target) not in loose and _origin(target, names) for target in targets)


def widened(
    model: "Model", wanted: Sequence[str], columns: Sequence[Column], writing: Writing, notes: Notes
) -> list[Column]:
    """The time, and those of the `wanted` columns that can be made, with a row for each time. No cell is altered."""
    assert model.series_end is not None
    by_name = {loosely(column.name): column for column in columns}
    timing = [by_name[loosely(name)] for name in model.series_end.time_columns]
    names = [column.name for column in columns]
    origins = {name: origin for name in wanted if loosely(name) not in by_name and (origin := _origin(name, names))}
    sources = {name: by_name[loosely(origin)] for name, origin in origins.items()}
    shared = [by_name[loosely(name)] for name in wanted if loosely(name) in by_name]
    used = [*timing, *sources.values(), *shared]
    count = len(timing[0].values)
    if any(column.values.shape != (count,) for column in used):
        raise DataError("The columns have different lengths, or are not single columns.")
    label_of = {name: name[len(origin + JOINT) :] for name, origin in origins.items()}
    labels = list(dict.fromkeys(label_of.values()))
    series = _series_of_rows([c for c in columns if c not in used and c.values.shape == (count,)], labels)
    times = joined_times(time_parts(model.series_end, timing, writing, notes))[1]
    targets = {sources[target.column] for target in model.targets}
    measured = np.asarray(np.any([_filled(column, writing) for column in targets], axis=0))
    grid = row_grid(times, series, measured, rows_of_the_data)
    notes.add(f"Spread the rows into {len(labels):,} series, with one row for each time.")
    if left_out := np.setdiff1d(np.arange(count), grid[grid != NO_ROW]).tolist():
        notes.add(
            f"Left out {counted(len(left_out), 'row')} where the series is not one of the model's, or the time is "
            f"missing or repeats: {rows_of_the_data(left_out)}."
        )
    wide = [_taken(column, column.name, grid.max(axis=1)) for column in timing]
    wide += [_taken(column, name, grid[:, labels.index(label_of[name])]) for name, column in sources.items()]
    return wide + [_taken(column, column.name, first_known(grid, _filled(column, writing))) for column in shared]


def _origin(wide_name: str, names: Sequence[str]) -> str:
    """The longest start of a name, up to a comma, that is one of the `names`. It is "" if there is none."""
    loose = set(map(loosely, names))
    start = wide_name.rpartition(JOINT)[0]
    while start and loosely(start) not in loose:
        start = start.rpartition(JOINT)[0]
    return start


def _taken(column: Column, name: str, rows: Indices) -> Column:
    return replace(column, name=name, values=gathered(column.values, rows))


def _filled(column: Column, writing: Writing) -> Mask:
    if column.values.dtype.kind in "fiub":
        return np.asarray(~np.isnan(column.values))
    cells = as_text(column.values)
    blanks = {cell for cell in set(cells) if means_missing(column.name, cell, writing)}
    return np.array([cell not in blanks for cell in cells], bool)


def _series_of_rows(candidates: Sequence[Column], labels: list[str]) -> Indices:
    """Each row's position among the labels, or -1, by whichever columns spell the most of them."""
    parts = {loosely(part) for label in labels for part in label.split(JOINT)}
    words = [spelling for column in candidates if (spelling := _label_parts(column, parts)) is not None]
    # Two labels may differ only in case, so an exact spelling comes first.
    positions = {loosely(label): at for at, label in enumerate(labels)} | {label: at for at, label in enumerate(labels)}
    best = np.arange(0)
    absent = labels
    for size in range(1, min(len(words), labels[0].count(JOINT) + 1) + 1):
        for keys in permutations(words, size):
            codes = joint_codes([codes_of(key.values) for key in keys])
            spelt = [JOINT.join(key.values[row] for key in keys) for row in row_for_each(codes)]
            found = [positions.get(label, positions.get(loosely(label), -1)) for label in spelt]
            lacking = [label for at, label in enumerate(labels) if at not in found]
            if len(lacking) < len(absent):
                best = np.array([*found, -1])[codes]
                absent = lacking
    if absent:
        names = listed([f"“{label}”" for label in absent])
        raise DataError(f"The model needs rows of each of its series, but no column names {names}.")
    return best


def _label_parts(column: Column, parts: set[str]) -> Column | None:
    """A column's cells as they would stand in a label. None if none of them stands in one."""
    cells = as_text(column.values)
    spellings = {cell: _spelling(column.name, cell.strip(), parts) for cell in set(cells)}
    if not any(loosely(spelling.split(JOINT)[0]) in parts for spelling in spellings.values()):
        return None
    return Column(column.name, "category", np.array([spellings[cell] for cell in cells], object))


def _spelling(name: str, cell: str, parts: set[str]) -> str:
    try:
        as_id = number_label(name, float(cell))
    except ValueError:
        return cell
    return as_id if loosely(as_id) in parts else cell
