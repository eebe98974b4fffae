"""Sentences on which rows of a table are used, and which are left out."""

from collections.abc import Sequence

from descentlab.common.wording import counted
from descentlab.data.dataset import Dataset
from descentlab.data.selection import rows_named
from descentlab.reading.notes import listed
from descentlab.reading.table import Table

_USES = {"Training": "training", "Validation": "validation", "Test": "testing"}


def rows_of_kind(table: Table, rows: Sequence[int], kind: str) -> list[str]:
    """Such as ["2 wild rows (lines 7 and 9)"], or nothing if there are none."""
    return [f"{counted(len(rows), f'{kind} row')} ({rows_named(table, rows)})"] if rows else []


def use_of_rows(dataset: Dataset) -> str:
    table = dataset.table
    parts = dataset.split.parts
    uses = [f"{len(rows):,} for {_USES.get(name, f'“{name}”')}" for name, rows in parts.items()]
    words = f"{table.name} has {counted(table.n_rows, 'row')}. The fit uses {listed(uses, len(uses))}."
    excluded = dataset.recipe.excluded
    with_wild_value = dataset.wild_rows([target.name for target in dataset.targets])
    wild = sorted(set(with_wild_value.tolist()) - set(dataset.table_rows.tolist()))
    left_out = [*rows_of_kind(table, excluded, "excluded"), *rows_of_kind(table, wild, "wild")]
    others = table.n_rows - len(dataset.y) - len(excluded) - len(wild)
    if dataset.series and (first := min(int(dataset.series.rows[0]), others)) > 0:
        words += f" The {counted(first, 'row')} before those can serve only as lags."
        others -= first
    if others:
        left_out.append(f"{counted(others, 'row')} that it cannot use")
    return f"{words} It leaves out {listed(left_out)}." if left_out else words
