"""Cells such as <0.2 and >1000, which a laboratory writes where a value lies beyond what it can measure."""

from collections import Counter

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.values.codes import clear_codes

_FAR_FROM_ZERO = 0.8  # The least value, as a share of the greatest.


class Bounds:
    """A column's bounds. Leaving them out would take away its lowest or highest values, and bias a model."""

    def __init__(self) -> None:
        self.cells: Counter[str] = Counter()
        self.limits: dict[str, float] = {}
        self.below: set[str] = set()  # The cells that say "less than".
        self.rows_below: list[int] = []

    def add(self, cell: str, times: int, side: str, limit: float) -> None:
        self.cells[cell] += times
        self.limits[cell] = limit
        if side == "<":
            self.below.add(cell)

    def settle(self, name: str, values: Floats, notes: Notes, keeps_limits: bool | None) -> None:
        """Halve in place the limits that values lie below, unless the column `keeps_limits`, and say what was done."""
        if not self.cells:
            return
        if keeps_limits is None:
            keeps_limits = keeps_its_limits(*_range_of(name, values, notes))
        if not keeps_limits:
            values[self.rows_below] = np.minimum(values[self.rows_below], values[self.rows_below] / 2)
        halved = [cell for cell in self.cells if cell in self.below and self.limits[cell] > 0 and not keeps_limits]
        kept = [cell for cell in self.cells if cell not in halved]
        rules = [
            f"{quoted(cells[0])} as {rule}, {self.limits[cells[0]] * share:.10g}"
            for cells, rule, share in ((halved, "half the limit", 0.5), (kept, "the limit itself", 1))
            if cells
        ]
        text = f"Read {counted(self.cells.total(), 'bound')} in {quoted(name)}: {', and '.join(rules)}."
        notes.add(text, "Count as missing", missing=notes.options.also_missing("< >", name))


def keeps_its_limits(low: float, high: float) -> bool:
    """Half a limit makes sense only for an amount that runs down towards 0, as a year or a change does not."""
    return low < 0 or low > _FAR_FROM_ZERO * high


def _range_of(name: str, values: Floats, notes: Notes) -> tuple[float, float]:
    """A code for a missing value, such as -999, does not count."""
    if (values < 0).any():
        real = np.where(np.isin(values, notes.options.missing_codes(name)), np.nan, values)
        clear_codes({name: real}, "", Notes(notes.options))
        values = real
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
