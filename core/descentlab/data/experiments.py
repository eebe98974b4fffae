"""Whether a table is the record of one experiment, in which one thing was swept and the rest responded.

Such a table is a curve, to be predicted at a given value, and no series to forecast. Names are matched as lower-case
words with single spaces between them.
"""

import re
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.bookkeeping import is_clock, is_state, is_uncertainty, moves_evenly, restarts_as_a_clock, steps_of
from descentlab.data.copies import are_channels
from descentlab.data.finding_time import is_named_as_time
from descentlab.data.known_results import known_results
from descentlab.data.months import are_years, is_unnamed
from descentlab.data.series_signs import SAMPLE, correlation, responds_after_a_delay
from descentlab.data.time_axis import TimeAxis
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column

# What people sweep, the likeliest first. Those of the first kind are never what responds, so they need no clock.
_SPECTRAL = re.compile(
    r"(.* )?(freq(uency|uenz)?|wave ?(length|number)|wellenlänge|raman shift|2 ?theta|angle|alpha|aoa|omega|shear rate|"
    r"binding energy)( .*)?|[kmg]?hz|nm|nanometers|wave"
)
# An energy in joules may be a running total, but these units are a spectrum's.
_SPECTRAL_UNIT = re.compile(r"(?<![\w/])([mk]?eV|Ry|1/cm|cm\^?-1)(?![\w/])")
_SWEPT = (
    re.compile(r"(.* )?(strain|dehnung|ewe|vf)( .*)?"),
    re.compile(r"(.* )?(potential|volt(age)?|extension|displacement|elongation|temp(erature|eratur)?|field)( .*)?"),
)
# What they measure meanwhile, the likeliest first.
_RESPONSES = (
    re.compile(r"(.* )?(stress|viscosity|modulus|heat flow|dsc|intensity|abs(orbance)?|gain|moment|reading)( .*)?"),
    re.compile(r"(.* )?(current|force|load|\w*kraft)( .*)?|im|i( [mµun]?a)?"),
)
_CAUSE = re.compile(
    r"(.* )?(feed|wind\w*|input|in|set ?point|set|sp|heater|throttle|pwm|duty|excitation|command|cmd|drive)"
    r"\d*( .*)?|u\d*"
)
_SHORT_UNIT = re.compile(r"\b([mµμunpf]?s|m?secs?|seconds?|min(ute)?s?|millis|micros|h|hrs?|hours|elapsed)\b")
_BARE_TIME = re.compile(r"(.* )?time|t|(time )?step|zeit|temps|x ?(value|axis)")
_CALENDAR_UNIT = re.compile(r"\b(d|days?|weeks?|months?|quarters?|years?|yr|date)\b")

_FEWEST_ROWS = 10
# Beside dates, the rows are one experiment only if they are at most this many seconds apart.
_LONGEST_STEP = 60
# Seconds since 1970 are above this, and are dates.
FIRST_EPOCH_SECOND = 1e8
# A curve crosses its middle this often at most. What swings more is better forecast from its past.
_MOST_SWINGS = 8
_DEAD_BAND = 0.5  # About the middle, in standard deviations, so that noise makes no swings.
# A response is correlated this much with its previous value. A setting that is varied at random is not.
_SMOOTH = 0.7
# A setting is held for many rows: it changes in at most this share of them.
_HELD = 0.1
# A slow ramp shows its even steps only in rows that lie further apart, such as this many over the whole record.
_COARSE_ROWS = 40
# Over a bare count of steps, a curve is told from a series by a polynomial that misses far less than a line does.
_DEGREE = 5
_GAIN_OVER_A_LINE = 8
# So many numbered curves are channels or repeats. Two may be a cause and its effect.
_FEWEST_REPEATS = 3
# A temperature that a controller holds varies by less than this share of itself.
_CONTROLLED = 0.002
# A furnace is taken through at least this many degrees. A bath that is held steady wanders by less.
_LEAST_HEATING = 20
# A load that is only put on and then held is in place after the first of this many parts of the record.
_PARTS_OF_A_HOLD = 10
# A quantity has settled if its later half varies by less than this share of its whole range.
_SETTLED = 0.02

_UNIT_IN_NAME = re.compile(r"(?:[(\[]|/\(?)([^()\[\]]*)[)\]]?$")
# The usual tests: what is driven, what responds, and the least range of the former.
_TESTS = (
    (
        re.compile(r"\b(strain|extension|displacement|elongation)\b|\((mm|mm/mm|in/in)\)"),
        re.compile(r"\b(stress|force|load)\b|\((k?N|lbf)\)"),
        0,
    ),
    (
        re.compile(r"\btemp(erature?)?\b|\(°[CF]\)"),
        re.compile(r"\b(mass|weight|tga?|dsc|heat flow)\b(?! (flow|rate))|\((mg|W/g|mW/mg)\)"),
        _LEAST_HEATING,
    ),
)


class Sweep(NamedTuple):
    along: Column
    responses: list[Column]  # The likeliest target comes first.
    inputs: list[Column]  # What else may explain it, but for the responses.
    is_driven: bool  # Whether all the responses are surely just that. Over time alone, some may be causes.


def find_sweep(columns: list[Column], timing: list[Column], axis: TimeAxis | None) -> Sweep | None:
    """Among the columns that vary and are no labels, and those of the time."""
    numbers = [column for column in columns if column.kind == "number"]
    if not numbers or len(numbers[0].values) < _FEWEST_ROWS:
        return None
    if axis is not None and axis.step.unit != "number" and axis.step.length > _LONGEST_STEP:
        return None
    clocks = [column for column in dict.fromkeys([*timing, *numbers]) if is_clock(column)]
    if any(_is_calendar(clock) for clock in clocks):
        return None
    dates = [column for column in columns + timing if column.kind == "time"]
    is_timed = bool(clocks) or any(map(_follow_closely, dates))
    if not (is_timed or any(map(_is_spectral, numbers)) or (axis is None and _untimed_sweep(numbers))):
        return None
    measured = [column for column in columns if column not in clocks and column.kind != "time"]
    measured = [column for column in measured if not (is_state(column) or is_uncertainty(column))]
    signals = [column for column in measured if column.kind == "number" and not is_held(column)]
    signals = [column for column in signals if not restarts_as_a_clock(column)]
    swept = _swept(signals, is_timed=is_timed)
    if is_timed and swept in known_results(measured)[:1] and not _named_as_responses(signals):
        swept = None  # A cell's voltage may rise evenly too, but it was swept only if a current responded.
    others = [column for column in signals if column is not swept]
    responses = [column for column in others if is_smooth_in_rows(column)]
    if not responses:
        return None
    if swept is None:
        along = next((clock for clock in clocks if _is_elapsed(clock, responses[0])), None)
        if along is None or (not _is_a_burst(along) and responds_after_a_delay(responses[-1], responses[:-1])):
            return None
        inputs = [column for column in measured if column not in responses]
        # A record leads with its result, unless it leads with what caused it.
        responses = responses[::-1] if _leads_with_a_cause(responses) else responses
        # A condition of the test is the least likely result, and then a ramp.
        likeliest = min(responses, key=lambda column: (_is_a_held_temperature(column), _is_ramp(column)))
        channels = [column for column in responses if column is likeliest or are_channels(column, likeliest)]
        # A current or a force may be a cause, so only the surest names of responses count here.
        named = [column for column in responses if _RESPONSES[0].fullmatch(words_of(column.name))]
        known = [column for column in known_results(measured) if column in responses]
        return Sweep(along, list(dict.fromkeys([*named, *known, *channels, *responses])), inputs, is_driven=False)
    if not is_timed and len(responses) <= len(others) / 2:
        return None  # The rows of an ordinary table, sorted by one of its inputs.
    responses = [column for column in responses if not (_is_ramp(column) or is_named_as_time(column))] or responses
    named = _named_as_responses(responses)
    held = [column for column in measured if column not in signals]
    return Sweep(swept, list(dict.fromkeys([*named, *responses])), held, is_driven=True)


def _is_a_held_temperature(column: Column) -> bool:
    values = _spread_out(column)
    return words_of(column.name).startswith("temp") and bool(values.std() < _CONTROLLED * abs(values.mean()))


def _leads_with_a_cause(responses: list[Column]) -> bool:
    """A field is applied to a sample, unless it is a sensor's reading beside that sensor's temperature."""
    first, last = (words_of(column.name) for column in (responses[0], responses[-1]))
    return bool(_CAUSE.fullmatch(first) or ("field" in first.split() and not last.startswith("temp")))


def _swept(signals: list[Column], *, is_timed: bool) -> Column | None:
    if len(signals) <= 1:
        return None
    for column in signals:
        if _is_spectral(column) and (column is signals[0] or _is_ramp(column)):
            return column
    if not is_timed:
        return _untimed_sweep(signals)
    ramps = [column for column in signals if _is_ramp(column)]
    named = [column for pattern in _SWEPT for column in ramps if pattern.fullmatch(words_of(column.name))]
    if driven := next(iter(named), None) or _driven_by_a_test(signals):
        return driven
    # A ramp of any other name may itself be what was measured, unless something else plainly was.
    responds = any(pattern.fullmatch(words_of(each.name)) for pattern in _RESPONSES for each in signals)
    others = [ramp for ramp in ramps if not any(pattern.fullmatch(words_of(ramp.name)) for pattern in _RESPONSES)]
    return others[0] if others and responds else None


def _untimed_sweep(signals: list[Column]) -> Column | None:
    """The first column, or else the one ramp of a test that lists its response first."""
    if _leads_a_sweep(signals):
        return signals[0]
    if not _named_as_responses(signals[:1]) or _is_ramp(signals[0]):
        return None
    driven = _driven_by_a_test(signals)
    return driven if driven and _is_ramp(driven) else None


def _driven_by_a_test(signals: list[Column]) -> Column | None:
    """What a testing machine or a furnace drove, though with pauses, noise or several rates."""
    smooth = [column for column in signals if is_smooth_in_rows(column)]
    for driven, response, least_range in _TESTS:
        responses = [_spread_out(column) for column in smooth if response.search(_quantity(column))]
        if all(_settles(values, _PARTS_OF_A_HOLD) for values in responses):
            continue
        for column in smooth:
            values = _spread_out(column)
            travels = np.ptp(values) > least_range and _swings(values) <= _MOST_SWINGS and not _settles(values)
            if travels and driven.search(_quantity(column)):
                return column
    return None


def _quantity(column: Column) -> str:
    """The words of its name, and its unit in brackets, which tells what it is in any language."""
    in_name = _UNIT_IN_NAME.search(column.name)
    return f"{words_of(column.name)} ({column.unit or (in_name[1] if in_name else '')})"


def _leads_a_sweep(signals: list[Column]) -> bool:
    """Whether the first is a ramp, and the names are those of a sweep, or there are none and the rest are curves."""
    first, *others = signals
    if len(others) <= 1 or not _is_ramp(first):
        return False  # Of two columns, the second is the target anyway.
    has_a_stem = len(others[0].name) > 1  # Lone letters, such as x and y, name different things.
    are_repeats = (
        has_a_stem and len(others) >= _FEWEST_REPEATS and all(are_channels(others[0], other) for other in others)
    )
    if all(map(is_unnamed, signals)) or (are_repeats and not are_channels(first, others[0])):
        return all(map(is_smooth_in_rows, others)) and not responds_after_a_delay(others[-1], others[:-1])
    is_named = any(pattern.fullmatch(words_of(first.name)) for pattern in _SWEPT)
    return is_named and bool(_named_as_responses(others[:1]))


def _named_as_responses(columns: list[Column]) -> list[Column]:
    """The likeliest first."""
    named = [column for pattern in _RESPONSES for column in columns if pattern.fullmatch(words_of(column.name))]
    return named + [column for _, response, _ in _TESTS for column in columns if response.search(_quantity(column))]


def _is_spectral(column: Column) -> bool:
    if not (_SPECTRAL.fullmatch(words_of(column.name)) or _SPECTRAL_UNIT.search(f"{column.name} {column.unit}")):
        return False
    steps = steps_of(column)
    return bool((steps > 0).all() or (steps < 0).all())


def _is_ramp(column: Column) -> bool:
    """Whether it moves in even steps or even ratios, perhaps to and fro."""
    opening = column.values[:SAMPLE]
    coarse = column.values[:: max(len(column.values) // _COARSE_ROWS, 1)]
    is_even = moves_evenly(opening) or moves_evenly(coarse) or (opening.min() > 0 and moves_evenly(np.log(opening)))
    return bool(is_even) and is_smooth_in_rows(column)


def _spread_out(column: Column) -> Floats:
    """Some known values from all over a column, in their order."""
    values: Floats = column.values[:: len(column.values) // SAMPLE + 1]
    return values[~np.isnan(values)]


def is_smooth_in_rows(column: Column) -> bool:
    return any(correlation(own[1:], own[:-1]) > _SMOOTH for own in (column.values[:SAMPLE], _spread_out(column)))


def is_held(column: Column) -> bool:
    """A coarse sensor holds its readings too, but has more of them."""
    values = _spread_out(column)
    changes = np.count_nonzero(np.diff(values))
    return bool(changes <= _HELD * len(values) and len(np.unique(values)) <= _FEWEST_ROWS)


def _follow_closely(dates: Column) -> bool:
    steps = np.diff(dates.values[:SAMPLE]) / np.timedelta64(1, "s")
    return bool((steps >= 0).all() and 0 < steps.mean() <= _LONGEST_STEP)


def _name_and_unit(clock: Column) -> str:
    return " ".join(re.findall(r"[^\W_]+", f"{clock.name} {clock.unit}".lower()))


def _is_calendar(clock: Column) -> bool:
    return are_years(clock) or _CALENDAR_UNIT.search(_name_and_unit(clock)) is not None


def _is_elapsed(clock: Column, response: Column) -> bool:
    """Whether a clock timed one experiment, and does not number the steps of a series."""
    start = np.nanmin(clock.values)
    values = _spread_out(response)
    has_unit = _SHORT_UNIT.search(_name_and_unit(clock)) is not None
    if start > FIRST_EPOCH_SECOND or not (has_unit or _BARE_TIME.fullmatch(words_of(clock.name))):
        return False
    if _is_a_burst(clock):
        return True
    if _swings(values) > _MOST_SWINGS:
        return False
    step = np.median(steps_of(clock))
    if has_unit or (step != 1 and start < 2 * step) or _settles(values):
        return True
    return bool(start != 1) and _misses(values, 1) > _GAIN_OVER_A_LINE * _misses(values, _DEGREE)


def _is_a_burst(clock: Column) -> bool:
    """Whether it starts before a trigger, or is over within one unit of time."""
    start = np.nanmin(clock.values)
    return bool(start < 0 or np.nanmax(clock.values) - start < 1)


def _settles(values: Floats, parts: int = 2) -> bool:
    """Whether nothing changes after the first part, as in a solver's iterations. Nothing is left to forecast."""
    return bool(np.ptp(values[len(values) // parts :]) < _SETTLED * np.ptp(values))


def _swings(values: Floats) -> int:
    distances = values - values.mean()
    sides = np.sign(distances[np.abs(distances) > _DEAD_BAND * values.std()])
    return int(np.count_nonzero(np.diff(sides)))


def _misses(values: Floats, degree: int) -> float:
    places = np.linspace(-1, 1, len(values))
    return float(np.std(values - np.polynomial.Chebyshev.fit(places, values, degree)(places)))
