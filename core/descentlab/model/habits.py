"""What an input of a series is expected to do where its future is not given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.baseline.seasons import FEWEST_CYCLES, fit_seasons, interpolated, total
from descentlab.data.series import Series
from descentlab.data.variables import UNKNOWN_CATEGORY, Variable

_LATEST_VALUES = 30_000
_LONGEST_CYCLE = 10_000
_WANDERING = 6.0  # An input that would not return to its mean within this share of its record has none to return to.
# A category lasts if it mostly does over the longest period up to the first of these, and over at least the second.
_LONGEST_SHORT_PERIOD = 200
_FEWEST_STEPS = 12
_FEWEST_CLOSED_ROWS = 3
_CHANCE_OF_ZEROS = 1e-4  # That rows which are like the others would all be 0.


class Habit(NamedTuple):
    """It goes through a cycle, and what it has strayed from that fades. Steps count from some slot of the series."""

    cycle: Floats
    persistence: float  # The share of a departure that is left one step later.
    lasting: tuple[float, ...] = ()  # The codes of the categories that stay once they have come, as a season does.
    closing: tuple[float, ...] = ()  # The codes with which the targets have always been 0.

    def usual(self, steps: Indices) -> Floats:
        return self.cycle[steps % len(self.cycle)]

    def after(self, latest: Floats, step: Indices, ahead: Indices) -> Floats:
        """The values so far `ahead` of the `latest`, which was seen at that `step`."""
        strayed = np.nan_to_num(latest - self.usual(step))
        expected: Floats = self.usual(step + ahead) + strayed * self.persistence**ahead
        return np.where(np.isin(latest, self.lasting), latest, expected)


def habits_of(
    series: Series, inputs: Sequence[Variable], targets: Sequence[Variable], periods: Sequence[float], last: int
) -> dict[str, Habit]:
    """From the values up to the slot `last`, which is step 0. There is one of the `inputs` for each column."""
    slots = np.arange(max(series.timeline.slots[0], last - _LATEST_VALUES), last + 1)
    periods = [period for period in periods if period <= min(_LONGEST_CYCLE, len(slots) / FEWEST_CYCLES)]
    sizes = np.fmax.reduce([np.abs(series.at(target.column, slots)) for target in targets])
    habits = {}
    for variable in inputs:
        name = variable.column
        values = series.at(name, slots)
        is_switch = np.isin(values[~np.isnan(values)], (0, 1)).all()
        count = len(variable.categories) or 2 * int(is_switch)
        closing = tuple(float(code) for code in range(count) if _closes(values == code, sizes))
        if np.isnan(values).all():
            habits[name] = Habit(np.array([variable.low if variable.fill is None else variable.fill]), 0.0)
        elif variable.categories or closing:
            habit = _of_category(values, periods)
            habits[name] = habit._replace(lasting=_lasting(values, habit, count, periods), closing=closing)
        else:
            habits[name] = _of_number(values, periods)
    return habits


def _closes(rows: Mask, sizes: Floats) -> bool:
    """Whether the targets, whose `sizes` are NaN in a gap, are 0 in all these rows, and not by chance."""
    own, others = (sizes[each & ~np.isnan(sizes)] for each in (rows, ~rows))
    if len(own) < _FEWEST_CLOSED_ROWS or own.any() or not len(others):
        return False
    return bool(np.mean(others == 0) ** len(own) < _CHANCE_OF_ZEROS)


def _of_number(values: Floats, periods: Sequence[float]) -> Habit:
    steps = np.arange(1.0 - len(values), 1)
    seasons = fit_seasons(values, steps, periods)
    rest = interpolated(values - total(seasons, steps))
    strayed = rest - rest.mean()
    persistence = float(np.clip(strayed[1:].dot(strayed[:-1]) / (strayed.dot(strayed) or 1.0), 0, 1))
    if (1 - persistence) * len(values) < _WANDERING:
        persistence = 1.0
    length = round(max((season.period for season in seasons), default=1))
    return Habit(rest.mean() + total(seasons, np.arange(float(length))), persistence)


def _of_category(values: Floats, periods: Sequence[float]) -> Habit:
    """The commonest value at each place in the cycle that gets most values right, as for the day of the week."""
    steps = np.flatnonzero(values >= 0)
    codes = values[steps].astype(np.intp)
    best = Habit(np.zeros(1), 0.0)
    most = 0.0
    for length in (1, *map(round, periods)):
        counts = np.zeros((length, codes.max(initial=0) + 1))
        np.add.at(counts, ((steps + 1 - len(values)) % length, codes), 1)
        # A value counts only if the others at its place foretell it, and a longer cycle must gain more than by luck.
        second, first = np.sort(np.c_[counts, np.zeros(length)])[:, -2:].T
        right = first.sum() if length == 1 else first[first - 1 > second].sum()
        if length == 1 or right > most + len(codes) ** 0.5:
            best, most = Habit(counts.argmax(axis=1).astype(float), 0.0), right
    return best


def _lasting(values: Floats, habit: Habit, categories: int, periods: Sequence[float]) -> tuple[float, ...]:
    """The codes that have foretold the next steps better than the cycle has. A holiday is over too soon for that."""
    reach = max([_FEWEST_STEPS, *(round(period) for period in periods if period <= _LONGEST_SHORT_PERIOD)])
    usual = habit.usual(np.arange(1 - len(values), 1))
    gains = np.zeros(len(values))
    for ahead in np.linspace(1, reach, _FEWEST_STEPS).astype(int):
        gains[:-ahead] += 1.0 * (values[ahead:] == values[:-ahead]) - (values[ahead:] == usual[ahead:])
    # A category with no past is taken to behave as the other departures from the cycle have.
    others_last = gains[(values != usual) & ~np.isnan(values)].sum() >= 0
    codes = map(float, (UNKNOWN_CATEGORY, *range(categories)))
    return tuple(c for c in codes if (gains[values == c].sum() > 0 if c in values[:-1] else others_last))
