"""A wide table that was spread from a long one, and how its columns are named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from descentlab.reading.table import Table

JOINT = ", "  # Between a column's name and its series, as in "Sales, A".


class LongLayout(NamedTuple):
    """Which columns of a long table hold the values, give the time, and tell the series apart."""

    target: tuple[str, ...]
    time: tuple[str, ...]
    by: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class SpreadTable(Table):
    """It remembers what it was made from, so that its roles need no guess and the spreading can be repeated."""

    layout: LongLayout
    labels: tuple[str, ...]  # Of its series.

    @property
    def targets(self) -> list[str]:
        return self.names_for(self.layout.target)

    def names_for(self, long_names: Sequence[str]) -> list[str]:
        """The names, with each column that was spread replaced by those that were made from it."""
        own = {column.name for column in self.columns}
        names = []
        for name in long_names:
            made = [series_name(name, label) for label in self.labels]
            names += made if name not in own and own.issuperset(made) else [name]
        return names


def series_name(column: str, label: str) -> str:
    return f"{column}{JOINT}{label}"


def number_label(column: str, number: float) -> str:
    """A bare id would say little, so it goes with its column's name, as in "Store 7"."""
    return f"{column} {number:.15g}"
