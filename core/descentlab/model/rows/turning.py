"""A file to predict may have its samples in columns. It is turned where its names or its values clearly show that."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.model.flags import Flag
from descentlab.model.rows.given import has_all
from descentlab.reading.options import ReadOptions
from descentlab.reading.verbatim import Cells, Wanted

if TYPE_CHECKING:
    from descentlab.model.model import Model

# Values lie the wrong way if this share is outside the inputs' ranges, and this many times fewer are when turned.
_LEAST_MISFIT = 0.2
_CLEAR_GAIN = 3


def either_way_round(
    model: "Model",
    read: Callable[[ReadOptions], Cells],
    options: ReadOptions,
    wanted: Wanted,
    raw_of: Callable[[Cells], Floats],
) -> Cells:
    """The file as it lies, unless it is clearly better turned. Whoever has said how it lies is believed."""
    if options.transpose or options.header_line is not None or options.first_line or options.last_line:
        return read(options)

    def turned() -> Cells | None:
        with suppress(DataError):
            return read(replace(options, transpose=True))
        return None

    def has_the_names(cells: Cells) -> bool:
        return cells.has_names and wanted([column.name for column in cells.table.columns])

    def misfit(cells: Cells) -> float:
        with suppress(DataError):
            return float(np.mean(model.input_flags(raw_of(cells)) == Flag.OUTSIDE))
        return 1.0

    try:
        cells = read(options)
    except DataError:
        if (other := turned()) and has_the_names(other):
            return other
        raise
    if _may_be_sideways_matrix(model, cells):
        as_it_lies = misfit(cells)
        if as_it_lies >= _LEAST_MISFIT and (other := turned()) and _CLEAR_GAIN * misfit(other) < as_it_lies:
            return other
    elif not has_the_names(cells) and (other := turned()):
        # If some names are lacking either way, the refusal should list only those.
        return other if has_the_names(other) or _inputs_named(model, other) > _inputs_named(model, cells) else cells
    return cells


def _inputs_named(model: "Model", cells: Cells) -> int:
    names = [column.name for column in cells.table.columns] if cells.has_names else []
    return sum(has_all([variable], names) for variable in model.inputs)


def _may_be_sideways_matrix(model: "Model", cells: Cells) -> bool:
    """Whether it is bare numbers, with about a row for each input. A series leaves its range, so that tells nothing."""
    is_array = all(column.values.dtype.kind in "fiub" for column in cells.table.columns)
    most = max(model.table_width, len(model.inputs) + len(model.dropped) + len(model.targets))
    is_bare = is_array or not cells.has_names
    return is_bare and not model.series_end and len(model.inputs) <= cells.table.n_rows <= most
