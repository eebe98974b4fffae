"""A table that would have been taken for a series, but that its rows are in no order of time."""

from descentlab.data.finding_time import time_candidates
from descentlab.data.roles import guess_roles
from descentlab.data.series_signs import is_shuffled
from descentlab.reading.table import Column, Table

NOT_A_SERIES = (
    "The rows are in no order of time, so each is predicted from its own inputs. To predict from earlier values and "
    "to forecast, tick Time series or pass series=True."
)


def shuffled_time(table: Table) -> tuple[str, ...]:
    """The columns that give its time. Any other table has none, which mostly shows without guessing its roles."""
    firsts = {columns[0] for columns in time_candidates(table, list(table.columns))}
    return guess_roles(table).shuffled_time if any(map(_is_in_no_order, firsts)) else ()


def _is_in_no_order(column: Column) -> bool:
    return is_shuffled(column.values[~column.missing])
