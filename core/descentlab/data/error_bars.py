"""The columns of an experiment that give the error of another. They show which columns were measured with care."""

import re

import numpy as np

from descentlab.data.experiments import is_smooth_in_rows
from descentlab.data.series_signs import SAMPLE
from descentlab.reading.table import Column

_ERROR_WORDS = {"err", "error", "std", "stdev", "stddev", "stderr", "sd", "esd", "unc", "uncertainty"}
# As in "dR" and "d(Ic)", but not "dT/dt".
_DIFFERENTIAL = re.compile(r"d\(?(?P<of>[^\W_]+)\)?( .*)?")
# An error that stands alone, as in "Position error", may be what the experiment was about.
_PLAIN_ERROR = {"error"}
# It is not, if it varies by less than this share of itself, and is less than this share of what was measured.
_SLIGHT = 0.05
_COPY_NUMBER = re.compile(r" \(\d+\)$")  # The reader tells repeated names apart by it.


def error_bars(measures: list[Column]) -> dict[Column, Column]:
    """Each column of errors, with the column that it belongs to. Without a surer sign, that must be a smooth curve."""
    numbers = [column for column in measures if column.kind == "number"]
    bare = _repeated_errors(numbers)
    found = {}
    for at, column in enumerate(numbers):
        measured = _measured_by(column, numbers[:at], numbers[at + 1 :])
        if not measured or measured in found or (column.values[:SAMPLE] < 0).any():
            continue
        if column in bare or _is_a_trifle(column, measured) or is_smooth_in_rows(measured):
            found[column] = measured
    if len(found) == 1 and not bare and all(_may_be_a_result(*pair) for pair in found.items()):
        return {}
    return found


def _repeated_errors(columns: list[Column]) -> list[Column]:
    """Where several columns are called only "error", each belongs to the one before it."""
    bare = [column for column in columns if _COPY_NUMBER.sub("", column.name).lower() in _ERROR_WORDS]
    return bare if any(_COPY_NUMBER.search(column.name) for column in bare) else []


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


def _may_be_a_result(column: Column, measured: Column) -> bool:
    """Such as "Position error" or "dT", unlike "error(I)" or one that is always the same trifle."""
    if _is_a_trifle(column, measured):
        return False
    return _words(column) & _ERROR_WORDS <= _PLAIN_ERROR and not re.search(r"\w\(", column.name)


def _is_a_trifle(column: Column, measured: Column) -> bool:
    errors = column.values[~column.missing][:SAMPLE]
    size = np.median(errors)
    return bool(errors.std() < _SLIGHT * size and size < _SLIGHT * np.nanmedian(np.abs(measured.values)))


def _words(column: Column) -> set[str]:
    """With those in brackets."""
    return set(re.findall(r"[^\W_]+", column.name.lower()))
