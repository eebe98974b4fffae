"""Decides, from what was asked for, whether a table is spread into its series before it is prepared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.long_layout import find_layout, is_for_forecasting
from descentlab.data.recipe import Recipe
from descentlab.data.selection import excluded_rows, rows_named
from descentlab.data.spread_table import LongLayout, SpreadTable
from descentlab.data.spreading import check_names, in_words, spread
from descentlab.reading.table import Table

NOTHING_NAMED = LongLayout((), (), ())


def spread_if_meant(
    table: Table, named: LongLayout = NOTHING_NAMED, excluded: Sequence[int] = (), *, is_series: bool = False
) -> Table:
    """The spread table, or else the given one. `excluded` rows of the long table are missing from the spread one.

    If it `is_series`, a long table is spread or refused. Otherwise that is a guess, which fails with only a note.
    """
    if isinstance(table, SpreadTable) or table.textbook or not _are_columns(table, named):
        return table
    layout = find_layout(table, named.target, named.time, named.by)
    if layout is None or not (is_series or is_for_forecasting(table, layout)):
        return table
    kept = _without_rows(table, excluded)
    try:
        return spread(kept, layout)
    except DataError as error:
        if is_series:
            raise
        note = f"Did not make a series for each {in_words(layout.by)}. {error}"
        return replace(table, notes=(*table.notes, note))


def _are_columns(table: Table, named: LongLayout) -> bool:
    """A wrong name is reported later, with the nearest right ones."""
    try:
        check_names(table, named)
    except DataError:
        return False
    return True


def _without_rows(table: Table, excluded: Sequence[int]) -> Table:
    recipe = Recipe(excluded=tuple(excluded))
    if not recipe.excluded:
        return table
    kept = np.flatnonzero(~excluded_rows(table, recipe))
    if not len(kept):
        raise DataError("No rows are left to train on. Include some of the excluded rows again.")
    columns = tuple(replace(column, values=column.values[kept]) for column in table.columns)
    note = f"Excluded {counted(len(recipe.excluded), 'row')} by hand: {rows_named(table, recipe.excluded)}."
    lines = None if table.lines is None else table.lines[kept]
    return replace(table, columns=columns, lines=lines, notes=(*table.notes, note))
