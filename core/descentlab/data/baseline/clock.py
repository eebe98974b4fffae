"""Counts a series' steps from any time, and knows the seasons that the calendar suggests."""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.series import Timeline
from descentlab.data.time_axis import TimeStep
from descentlab.data.variables import encode

_DAY = 86_400
_DAYS_IN_A_YEAR = 365.2425
DAYS_FROM_MONDAY = 3  # Days count from a Thursday, the first of 1970.
_WHOLE = 1e-3  # A period this near to a whole number of steps is that number.


class Clock(NamedTuple):
    """Times are raw: numbers as they are, and dates as days since 1970."""

    origin: float  # In working days, if it skips weekends.
    step: float
    skips_weekends: bool = False

    @classmethod
    def of(cls, line: Timeline) -> "Clock":
        """Its origin is the last time, so that a step which was measured a little wrong does not shift a forecast."""
        last = encode(line.times[-1:])
        if line.step.unit == "business day":
            return cls(float(_working_days(last)[0]), 1.0, skips_weekends=True)
        lengths = {"number": 1.0, "second": 1 / _DAY, "month": _DAYS_IN_A_YEAR / 12}
        return cls(float(last[0]), line.step.size * lengths[line.step.unit])

    def position(self, times: Floats) -> Floats:
        """Whole steps from the origin."""
        positions: Floats = np.floor(
            ((_working_days(times) if self.skips_weekends else times) - self.origin) / self.step + 0.5
        )
        return positions

    def time_at(self, positions: Floats) -> Floats:
        times: Floats = self.origin + self.step * positions
        return times + 2 * np.floor(times / 5) - DAYS_FROM_MONDAY if self.skips_weekends else times


def calendar_periods(step: TimeStep) -> list[float]:
    """The lengths in steps of the day, the week and the year, for those that have two steps or more."""
    if step.unit == "business day":
        return [5.0, _DAYS_IN_A_YEAR * 5 / 7]
    if step.unit == "second":
        lengths = [days * _DAY / step.size for days in (1, 7, _DAYS_IN_A_YEAR)]
    elif step.unit == "month":
        lengths = [12 / step.size]
    else:  # Years with a fraction, as in 1990.25.
        lengths = [count for count in (4.0, 12.0) if abs(count * step.size - 1) < _WHOLE]
    return [float(round(each)) if abs(each - round(each)) < _WHOLE else each for each in lengths if each >= 2]


def period_name(period: float, step: TimeStep) -> str:
    """Such as "year", or "cycle of 11 steps"."""
    days = period * step.length / _DAY * (7 / 5 if step.unit == "business day" else 1)
    names = {"day": 1, "week": 7, "year": _DAYS_IN_A_YEAR} if step.unit != "number" else {}
    return next((name for name, own in names.items() if abs(days / own - 1) < 0.01), f"cycle of {period:g} steps")


def _working_days(times: Floats) -> Floats:
    days = np.floor(times) + DAYS_FROM_MONDAY
    working: Floats = days - 2 * np.floor(days / 7)
    return working
