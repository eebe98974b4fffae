"""Inverse calibration: every value of one input at which the prediction is the wanted one.

A solution's interval holds the values whose own prediction interval holds the wanted value (Eisenhart, 1939). So it
covers the true input as often as the prediction interval covers a new measurement.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.model.best.landscape import CLOSE_ENOUGH, Landscape
from descentlab.model.best.task import Task
from descentlab.model.rows.worked_out import with_followers
from descentlab.model.rules import Sum

_GRID = 2001
# So many rounds of cutting into so many parts lead from a step of the grid to the last digits of a number.
_ROUNDS = 8
_PARTS = 32


class Crossing(NamedTuple):
    """In raw values. The interval is NaN if there is none, and `is_cut` if it would go on beyond the search."""

    value: float
    low: float
    high: float
    is_cut: bool


class Calibration(NamedTuple):
    moved: int
    crossings: list[Crossing]  # In rising order. It is empty if the value is not reached.
    answer: Crossing  # The crossing nearest to the typical input, or else the nearest miss.
    row: Floats  # The answer as (1, inputs), in whole numbers where the task wants them.


def only_input(task: Task) -> int | None:
    """The input to solve for, if a value is wanted and that input decides all the free ones."""
    if task.wanted is None or task.choices:
        return None
    tied = [each for each in task.model.rules.sums if set(each.positions).intersection(task.free)]
    return task.free[0] if len(task.free) - len(tied) == 1 and _all_tied(task, tied) else None


def _all_tied(task: Task, sums: list[Sum]) -> bool:
    return not sums or set(task.free) <= {i for each in sums for i in each.positions}


def calibrated(landscape: Landscape, moved: int) -> Calibration:
    line = _Line(landscape, moved)
    values = line.solutions()
    crossings = line.with_intervals(values)
    if crossings:
        answer = crossings[int(np.abs(values - landscape.task.start[moved]).argmin())]
    else:
        (answer,) = line.with_intervals(line.grid[line.standing.order()[:1]])
    if not landscape.task.whole:
        return Calibration(moved, crossings, answer, line.rows(np.array([answer.value])))
    is_whole = moved in landscape.task.whole
    near = line.rows(np.array([np.floor(answer.value), np.ceil(answer.value)] if is_whole else [answer.value]), True)
    return Calibration(moved, crossings, answer, near[landscape.of_rows(near).order()[:1]])


class _Line:
    """The model along the one input."""

    def __init__(self, landscape: Landscape, moved: int) -> None:
        self._landscape = landscape
        self._task = landscape.task
        self._moved = moved
        self.grid = np.linspace(self._task.low[moved], self._task.high[moved], _GRID)
        self.standing = landscape.of_rows(self.rows(self.grid))

    def rows(self, values: Floats, rounded: bool = False) -> Floats:
        task = self._task
        raw, low, high = (np.tile(row, (len(values), 1)) for row in (task.start, task.low, task.high))
        raw[:, self._moved] = low[:, self._moved] = high[:, self._moved] = values
        settled = task.model.rules.settled(raw, low, high, task.whole if rounded else ())
        return with_followers(task.model.inputs, settled)

    def solutions(self) -> Floats:
        """One for each stretch in which the prediction passes the wanted value, touches it, or rests on it."""
        misses = self._misses(self.grid)
        is_allowed = self.standing.breaches == 0
        passes = np.flatnonzero((misses[:-1] * misses[1:] < 0) & (is_allowed[:-1] | is_allowed[1:]))
        roots = _border(lambda values: self._misses(values) > 0, self.grid[passes], self.grid[passes + 1])
        if len(roots):
            # A pole changes the sign too.
            is_root = np.abs(self._misses(roots)) <= CLOSE_ENOUGH
            roots = roots[is_root & (self._landscape.of_rows(self.rows(roots)).breaches == 0)]
        touches = [
            self.grid[stretch[np.abs(misses[stretch]).argmin()]]
            for stretch in _stretches(is_allowed & (np.abs(misses) <= CLOSE_ENOUGH))
            if not ((passes >= stretch[0] - 1) & (passes <= stretch[-1])).any()
        ]
        return np.sort(np.r_[roots, touches])

    def with_intervals(self, values: Floats) -> list[Crossing]:
        if not (self._task.model.spreads and len(values)):
            return [Crossing(value, np.nan, np.nan, False) for value in values.tolist()]
        grid = np.union1d(self.grid, values)
        inside = _stretches(self._holds(grid))
        firsts, lasts = (np.array([stretch[end] for stretch in inside], np.intp) for end in (0, -1))
        lows = _border(self._holds, grid[firsts], grid.take(firsts - 1, mode="clip"))
        highs = _border(self._holds, grid[lasts], grid.take(lasts + 1, mode="clip"))
        crossings = []
        for value, place in zip(values.tolist(), np.searchsorted(grid, values), strict=True):
            crossing = Crossing(value, np.nan, np.nan, False)
            for own in np.flatnonzero((firsts <= place) & (place <= lasts)):
                is_cut = firsts[own] == 0 or lasts[own] == len(grid) - 1
                crossing = Crossing(value, float(lows[own]), float(highs[own]), bool(is_cut))
            crossings.append(crossing)
        return crossings

    def _misses(self, values: Floats) -> Floats:
        self._landscape.checkpoint()
        return self._landscape.misses(self._task.model.outputs(self.rows(values))[:, self._task.output])

    def _holds(self, values: Floats) -> Mask:
        """Whether the prediction interval there holds the wanted value."""
        self._landscape.checkpoint()
        task = self._task
        assert task.wanted is not None
        raw = self.rows(values)
        low, high = (ends[:, task.output] for ends in task.model.interval(raw, task.model.outputs(raw), task.level))
        holds: Mask = (low <= task.wanted) & (high >= task.wanted)
        return holds


def _stretches(is_so: Mask) -> list[Indices]:
    positions = np.flatnonzero(is_so)
    return np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1) if len(positions) else []


def _border(test: Callable[[Floats], Mask], here: Floats, there: Floats) -> Floats:
    """Where the test changes between each pair of values, by narrowing all the gaps at once."""
    if not len(here):
        return here
    pairs = np.arange(len(here))
    for _ in range(_ROUNDS):
        points = np.linspace(here, there, _PARTS + 1)
        results = test(points[:-1].ravel()).reshape(_PARTS, -1)
        last_alike = np.logical_and.accumulate(results == results[0]).sum(axis=0) - 1
        here = points[last_alike, pairs]
        there = points[last_alike + 1, pairs]
    return here
