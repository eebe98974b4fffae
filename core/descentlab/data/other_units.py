"""Finds an input that is the target itself in other units, as a load in newtons is beside a stress."""

from collections.abc import Sequence

from descentlab.common.arrays import Indices
from descentlab.data.copies import is_on_a_line
from descentlab.data.decision import Decision, is_it_known_in_time
from descentlab.reading.notes import listed
from descentlab.reading.table import Column

_ROWS_EXAMINED = 2000


def about_other_units(inputs: Sequence[Column], target: Column, rows: Indices) -> list[Decision]:
    """A question on such inputs. If there are no others, a conversion is what was asked for."""
    rows = rows[:: len(rows) // _ROWS_EXAMINED + 1]
    numbers = [column for column in inputs if column.kind == "number"]
    names = tuple(column.name for column in numbers if is_on_a_line(column.values[rows], target.values[rows]))
    if not 0 < len(names) < len(inputs):
        return []
    which = listed([f"“{name}”" for name in names]) + (" is" if len(names) == 1 else " are")
    sign = f"{which} “{target.name}” in other units: a straight line joins them, with nothing left but rounding."
    return [is_it_known_in_time(sign, names)]
