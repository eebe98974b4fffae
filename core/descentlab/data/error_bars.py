"""The columns of an experiment that give the error of another. They show which columns were measured with care."""

import re

from descentlab.data.experiments import is_smooth_in_rows
from descentlab.data.series_signs import SAMPLE
from descentlab.reading.table import Column

_ERROR_WORDS = {"err", "error", "std", "stdev", "stddev", "stderr", "sd", "esd", "unc", "uncertainty"}
# As in "dR" and "d(Ic)", but not "dT/dt".
_DIFFERENTIAL = re.compile(r"d\(?(?P<of>[^\W_]+)\)?( .*)?")
# An error that stands alone, as in "Position error", may be what the experiment was about.
_PLAIN_ERROR = {"error"}


def error_bars(measures: list[Column]) -> dict[Column, Column]:
    """Each column of errors, with the column that it belongs to. That must run smoothly, as a measured curve does."""
    numbers = [column for column in measures if column.kind == "number"]
    found = {}
    for at, column in enumerate(numbers):
        measured = _measured_by(column, numbers[:at], numbers[at + 1 :])
        if (
            measured
            and measured not in found
            and not (column.values[:SAMPLE] < 0).any()
            and is_smooth_in_rows(measured)
        ):
            found[column] = measured
    if len(found) == 1 and all(map(_may_be_a_result, found)):
        return {}
    return found


def _measured_by(column: Column, earlier: list[Column], later: list[Column]) -> Column | None:
    """The nearest column that its name mentions, or else the one before it."""
    words = _words(column)
    differential = None if words & _ERROR_WORDS else _DIFFERENTIAL.fullmatch(column.name)
    if differential:
        subject = {differential["of"].lower()}
    elif words & _ERROR_WORDS:
        subject = words - _ERROR_WORDS - {"dev"}  # By itself, it may be a well's deviation.
    else:
        return None
    named = [other for other in reversed(earlier) if subject and subject <= _words(other)]
    named += [other for other in later if subject == _words(other)]
    return next(iter(named if differential else named or earlier[-1:]), None)


def _may_be_a_result(column: Column) -> bool:
    """Such as "Position error" or "dT", unlike "error(I)"."""
    return _words(column) & _ERROR_WORDS <= _PLAIN_ERROR and not re.search(r"\w\(", column.name)


def _words(column: Column) -> set[str]:
    """With those in brackets."""
    return set(re.findall(r"[^\W_]+", column.name.lower()))
