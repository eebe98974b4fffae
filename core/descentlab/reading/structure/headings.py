"""Settings that head the runs of a table, as `Step: R=1K` does, become columns."""

import re
from collections.abc import Sequence

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.reading.grid import Grid
from descentlab.reading.notes import Notes, line_list, quoted
from descentlab.reading.table import Column

_SETTING = re.compile(r'([^\W\d]\w{0,30}) ?= ?("[^"]*"|[^\s,;()]+)')
_SCALED = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(\D*)")
_PREFIXES = {"": 0, "f": -15, "p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3, "K": 3, "Meg": 6, "G": 9}
# The first run's heading stands this near to its data, with at most the names and units between.
_LINES_UP_TO_HEADING = 4
# More remarks than this are not the headings of runs.
_MOST_HEADINGS = 2000
_LONGEST_HEADING = 300


def heading_columns(
    grid: Grid, remarks: Sequence[int], lines: Indices, taken: Sequence[str], notes: Notes
) -> list[Column]:
    """A column for each setting that every run has, and that differs between the runs."""
    if not 0 < len(remarks) <= _MOST_HEADINGS:
        return []
    within = {line: own for line in sorted(remarks) if (own := _settings(grid, line))}
    if not within:
        return []
    keys = next(iter(within.values())).keys()
    above = range(int(lines[0]) - 1, max(int(lines[0]) - 1 - _LINES_UP_TO_HEADING, 0), -1)
    opening = next((line for line in above if _settings(grid, line).keys() == keys), None)
    if opening is None:
        return []
    headings = {opening: _settings(grid, opening)} | {line: own for line, own in within.items() if own.keys() == keys}
    runs = np.searchsorted(list(headings), lines) - 1
    columns = []
    for key in keys:
        cells = [own[key].strip('"') for own in headings.values()]
        if len(set(cells)) > 1 and key not in taken:
            columns.append(_column(key, cells, runs))
            notes.add(f"Made the column {quoted(key)} from the headings on {line_list(list(headings))}.")
    return columns


def _settings(grid: Grid, line: int) -> dict[str, str]:
    return dict(_SETTING.findall(grid.text(line)[:_LONGEST_HEADING]))


def _column(name: str, cells: list[str], runs: Indices) -> Column:
    numbers = [found for cell in cells if (found := _SCALED.fullmatch(cell))]
    if len(numbers) == len(cells):
        endings = {found[2] for found in numbers}
        values = np.array([float(found[1]) for found in numbers])
        # One ending throughout may be a unit, as in 300K or 2m, so only endings that differ are multiplied out.
        if len(endings) == 1:
            return Column(name, "number", values[runs], endings.pop())
        if endings <= _PREFIXES.keys():
            return Column(name, "number", (values * [10.0 ** _PREFIXES[found[2]] for found in numbers])[runs])
    return Column(name, "category", np.array(cells, object)[runs])
