"""The columns that an instrument keeps about itself: counters, clocks, its status and its battery.

Names are matched as lower-case words with single spaces between them.
"""

import re
from itertools import pairwise

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.finding_time import is_named_as_time
from descentlab.data.months import is_unnamed
from descentlab.data.series_signs import SAMPLE, sampled
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column, Table
from descentlab.reading.values.elapsed import MINUTES

_COUNTER = re.compile(
    r"(data ?)?(rec(ord)?|pt|point|seq(uence)?|scan|frame|packet|line|node|element)( (no|nr|num|number))?|(.* )?counter"
)
_CLOCK = re.compile(r"millis|micros|ms|uptime|unix( .*)?|(.* )?elapsed( .*)?|\w*zeit|temps|x ?(value|axis)")
_IN_SECONDS = re.compile(r".*[(\[]m?s(ec)?[)\]]", re.IGNORECASE)
_TIME_OF_A_STEP = re.compile(r"(step|set).*(time|[(\[ ](h|min|s|sec)\b)", re.IGNORECASE)
_PART_OF_A_CLOCK = re.compile(r"(fractional|milli|micro|nano) ?seconds?|millitm")
# These are bookkeeping where they hold a few whole numbers or words.
_STATE = re.compile(
    r"(.* )?(status|flags?|qc|range|segment|alarm|overload|checksum|crc|error code|cd|changes|inc)"
    r"|(step|cycle) (index|no|nr|number)|ie ?range|range .*|error|step|mode|over|ox red"
)
# These may also name a result. They are bookkeeping only where nearly every row says the same.
_MAYBE_STATE = re.compile(r"(data |signal )?(quality|qual|qf|qa|state|valid|validity|err|ok)( code)?")
_LEAST_SHARE_OF_USUAL_STATE = 0.8
_BATTERY = re.compile(
    r"(v ?|logger |\w+\d )?bat(t|tery)? ?(v|mv|volts?|voltage|level|pct|percent)?( (min|avg|max))?|bv|rssi"
)
_LOGGERS_OWN_WARMTH = re.compile(r"(p|panel|logger|internal) ?temp(erature)?( .*)?")
_SET_POINT = re.compile(r"(.* )?(set ?point|sp|sollwert)( .*)?")
_UNCERTAINTY = re.compile(r"(.* )?(esd|sigma|std err|std dev|stdev|stderr|uncertainty)")
# Fewer values may count up by chance.
_FEWEST_COUNTED = 5
# A logger may miss a record, or start again from 0.
_LEAST_SHARE_OF_SINGLE_STEPS = 0.9
_MOST_STATES = 12
# A clock ticks evenly: most of its steps are within this share of the usual one.
_EVEN_STEPS = 0.25
_LEAST_SHARE_EVEN = 0.85


def counts_records(column: Column, *, is_timed: bool) -> bool:
    """Whether it goes up by 1 from any start. Without a time beside it, its name must say so too."""
    start = column.values[:SAMPLE]
    if column.kind != "number" or len(start) < _FEWEST_COUNTED or start[0] % 1:
        return False
    counts = (np.diff(start) == 1).mean() >= _LEAST_SHARE_OF_SINGLE_STEPS
    if _COUNTER.fullmatch(words_of(column.name)):
        return bool(counts)
    return bool(counts) and is_timed


def is_clock(column: Column) -> bool:
    """Whether a column of numbers is named as a time and runs on from row to row, unlike a time that was measured."""
    if column.kind != "number":
        return False
    is_named = is_named_as_time(column) or _CLOCK.fullmatch(words_of(column.name.partition("/")[0]))
    is_in_seconds = _IN_SECONDS.fullmatch(f"{column.name} ({column.unit})" if column.unit else column.name)
    is_stopwatch = is_unnamed(column) and column.unit == MINUTES
    if not (is_named or is_stopwatch or (is_in_seconds and ticks(column))):
        return False
    steps = steps_of(column)
    # A clock that is written with few digits may show one time twice.
    return len(steps) >= _FEWEST_COUNTED and bool((steps >= 0).all() and (steps > 0).mean() >= _LEAST_SHARE_EVEN)


def runs_as_time(column: Column) -> bool:
    """Whether it is a clock, or a time from 0 that is written too coarsely to change in most rows."""
    if is_clock(column):
        return ticks(column)
    is_from_zero = column.kind == "number" and is_named_as_time(column) and column.values[0] == 0
    return bool(is_from_zero and (steps_of(column) >= 0).all())


def restarts_as_a_clock(column: Column) -> bool:
    """Whether it is named as a time and runs on but for a few new starts, as the time within a step does."""
    if column.kind != "number" or not _TIME_OF_A_STEP.search(f"{column.name} {column.unit}"):
        return False
    steps = steps_of(column)
    return len(steps) >= _FEWEST_COUNTED and bool((steps >= 0).mean() >= _LEAST_SHARE_EVEN and (steps < 0).any())


def ticks(column: Column) -> bool:
    """Whether it runs evenly or from 0, which times that were measured and then sorted do not."""
    return bool(column.values[0] == 0) or moves_evenly(column.values[:SAMPLE])


def ends_a_clock(column: Column, table: Table) -> bool:
    """Whether it holds the fractions of a second for the time in the column before it."""
    if not _PART_OF_A_CLOCK.fullmatch(words_of(column.name)):
        return False
    return any(after is column and before.kind == "time" for before, after in pairwise(table.columns))


def steps_of(column: Column) -> Floats:
    """From each known value to the next, in the opening rows."""
    values = column.values[:SAMPLE]
    steps: Floats = np.diff(values[~np.isnan(values)])
    return steps


def moves_evenly(values: Floats) -> bool:
    """Whether most steps are of one size, upwards or downwards."""
    steps = np.abs(np.diff(values[np.isfinite(values)]))
    if len(steps) < _FEWEST_COUNTED or not (usual := np.median(steps)):
        return False
    return bool((np.abs(steps - usual) < _EVEN_STEPS * usual).mean() >= _LEAST_SHARE_EVEN)


def is_state(column: Column) -> bool:
    """Such as a status, a flag or a range."""
    name = words_of(column.name)
    if _PART_OF_A_CLOCK.fullmatch(name):
        return True
    if not _STATE.fullmatch(name):
        return bool(_MAYBE_STATE.fullmatch(name)) and is_mostly_one_value(column)
    return column.kind == "category" or len(np.unique(column.values[:SAMPLE])) <= _MOST_STATES


def is_mostly_one_value(column: Column) -> bool:
    """Whether it has a few words or whole numbers, and one of them in nearly every row."""
    some = sampled(column)
    values, counts = np.unique(some.values[~some.missing], return_counts=True)
    if not 0 < len(values) <= _MOST_STATES or (column.kind == "number" and (values % 1).any()):
        return False
    return bool(counts.max() >= _LEAST_SHARE_OF_USUAL_STATE * counts.sum())


def is_loggers_health(column: Column) -> bool:
    name = words_of(column.name)
    return bool(_BATTERY.fullmatch(name) or _LOGGERS_OWN_WARMTH.fullmatch(name))


def is_set_point(column: Column) -> bool:
    return _SET_POINT.fullmatch(words_of(column.name)) is not None


def rates_a_value(column: Column, columns: list[Column]) -> bool:
    """Whether it is the "Quality" that a historian writes right after each "Value"."""
    if words_of(column.name) not in ("quality", "validity"):
        return False
    return any(after is column and words_of(before.name).endswith("value") for before, after in pairwise(columns))


def is_uncertainty(column: Column) -> bool:
    in_brackets = re.findall(r"\((.*?)\)", column.name)
    return any(_UNCERTAINTY.fullmatch(words_of(part)) for part in (column.name, *in_brackets))
