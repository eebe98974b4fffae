"""The names of the months, and dates from their parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The unit of a time column that has no dates. Its values fall on 1 January 1970.
TIME_OF_DAY = "time of day"
SECONDS_IN_A_DAY = 86_400
_MONTH_NAMES = (
    "january janvier januar enero",
    "february février februar febrero",
    "march mars märz mrz marzo",
    "april avril abril",
    "may mai mayo",
    "june juin juni junio",
    "july juillet juli julio",
    "august août agosto",
    "september septembre septiembre",
    "october octobre oktober octubre",
    "november novembre noviembre",
    "december décembre dezember diciembre",
)
# A month is known by its whole name, or by its first three or four letters.
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}


def month_named(name: str) -> int | None:
    return _MONTHS.get(name.strip(" .").lower())


def seconds_in_digits(digits: NDArray[Any]) -> NDArray[np.float64]:
    """The seconds since midnight of times that are written as HHMMSS, and NaN where there is no such time."""
    minutes = digits // 100 % 100
    seconds = digits // 10_000 * 3600 + minutes * 60 + digits % 100
    return np.where(
        (digits >= 0) & (minutes < 60) & (digits % 100 < 60) & (seconds <= SECONDS_IN_A_DAY), seconds, np.nan
    )


def calendar_days(year: Any, month: Any, day: Any) -> NDArray[np.datetime64]:
    """The dates of arrays of parts, and NaT where there is no such date."""
    valid = (year >= 0) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(valid, year * 12 + month - 1, 0).astype(np.int64)
    # Looking months up in a table is several times quicker than converting each.
    low = months[valid].min() if valid.any() else 0
    months = np.maximum(months - low, 0)
    starts = (np.arange(months.max(initial=0) + 2) + (low - 1970 * 12)).astype("M8[M]").astype("M8[D]")
    days: NDArray[np.datetime64] = starts[months] + np.where(valid, day - 1, 0).astype("m8[D]")
    days[~valid | (days >= starts[months + 1]) | (day % 1 != 0)] = np.datetime64("NaT", "D")
    return days
