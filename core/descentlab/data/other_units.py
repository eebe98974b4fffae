"""Finds inputs that are the target over again: in other units, as a load is beside a stress, or as its replicates."""

import re
from collections.abc import Sequence

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.data.copies import are_channels, is_on_a_line
from descentlab.data.decision import Decision, is_it_known_in_time
from descentlab.reading.notes import listed
from descentlab.reading.table import Column

_ROWS_EXAMINED = 2000
_VARIABLE = re.compile(r"[a-z]\d*", re.IGNORECASE)  # Such as x1 and x2, whose sum may well be the function to learn.


def about_other_units(inputs: Sequence[Column], target: Column, rows: Indices) -> list[Decision]:
    """A question on such inputs. If there are no others, a conversion is what was asked for."""
    rows = rows[:: len(rows) // _ROWS_EXAMINED + 1]
    numbers = [column for column in inputs if column.kind == "number"]
    names = tuple(column.name for column in numbers if is_on_a_line(column.values[rows], target.values[rows]))
    if not names:
        return _about_replicates(numbers, len(inputs), target, rows)
    if len(names) == len(inputs):
        return []
    which = listed([f"“{name}”" for name in names]) + (" is" if len(names) == 1 else " are")
    sign = f"{which} “{target.name}” in other units: a straight line joins them, with nothing left but rounding."
    return [is_it_known_in_time(sign, names)]


def _about_replicates(numbers: Sequence[Column], inputs: int, target: Column, rows: Indices) -> list[Decision]:
    """Such as "OD rep 1" and "OD rep 2" beside their mean. They stand side by side, and are named alike."""
    for run in _runs_named_alike(numbers):
        if 1 < len(run) < inputs and is_on_a_line(np.sum([each.values[rows] for each in run], 0), target.values[rows]):
            names = tuple(column.name for column in run)
            sign = f"“{target.name}” is the mean or the sum of {listed([f'“{name}”' for name in names])}."
            return [is_it_known_in_time(sign, names)]
    return []


def _runs_named_alike(columns: Sequence[Column]) -> list[list[Column]]:
    runs: list[list[Column]] = []
    for column in columns:
        if runs and not _VARIABLE.fullmatch(column.name) and are_channels(runs[-1][0], column):
            runs[-1].append(column)
        else:
            runs.append([column])
    return runs
