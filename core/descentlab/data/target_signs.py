"""Guesses which column is to be predicted. Names are matched as lower-case words with single spaces."""

import re

import numpy as np

from descentlab.data.bookkeeping import (
    is_clock,
    is_mostly_one_value,
    is_set_point,
    is_state,
    is_uncertainty,
    moves_evenly,
    steps_of,
    ticks,
)
from descentlab.data.class_signs import ends_with_classes, is_named_as_classes, is_named_as_outcome
from descentlab.data.experiments import is_held, is_smooth_in_rows
from descentlab.data.months import are_years, is_unnamed
from descentlab.data.series_signs import SAMPLE, SHORTEST_SERIES, correlation, in_time_order, sampled
from descentlab.data.time_axis import TimeAxis, calendar_part
from descentlab.reading.column_names import TRAILING_WORDS, subject_of, words_of
from descentlab.reading.table import Column, Table

# The names of targets follow in falling order of certainty. Only the first kind may name several targets at once.
_SURE_TARGET = re.compile(r"(target|label|response|outcome|output)s?( \d+)?|y ?\d")
_LIKELY_TARGET = re.compile(r"(.* )?(target|class|species|variety|diagnosis|quality)|mpg|medv|cnt|close|survived")
_NUMERIC_TARGETS = (
    re.compile(r"(.* )?(output|price|value|sales|strength|yield|demand|charges|salary|sunspots?)" + TRAILING_WORDS),
    re.compile(r".* (count|total)|count|total"),
)
# One empty cell at the end may be a gap like any other.
_FEWEST_FUTURE_ROWS = 2
_CLEAR_OF_CHANCE = 3.0  # In standard errors of a correlation.


def awaited_column(measures: list[Column], axis: TimeAxis) -> Column | None:
    """The number that alone is empty in the latest rows, which give the future of the other columns."""
    order = in_time_order(axis)
    empty = [column for column in measures if column.missing[order[-_FEWEST_FUTURE_ROWS:]].all()]
    if len(empty) != 1 or empty[0].kind != "number":
        return None
    column = empty[0]
    # Beside a column that is called the target, it is an input whose record has stopped.
    names = (words_of(other.name) for other in measures if other is not column)
    if any(name == "y" or _SURE_TARGET.fullmatch(name) for name in names):
        return None
    known = np.flatnonzero(~column.missing[order])
    if len(known) < SHORTEST_SERIES:
        return None
    # A column that has had such gaps before may just be in another.
    return column if len(order) - known[-1] > np.diff(known).max() else None


def possible_targets(measures: list[Column], *, is_timed: bool) -> list[Column]:
    """No clock or year is a target, nor a log's status or set-point. In separate records, a status may be the class."""
    numbers = [column for column in measures if column.kind == "number" and not is_state(column)]
    # Without a time, the rows may still follow a depth or the like, which then leads.
    is_long = len(measures[0].values) >= SHORTEST_SERIES
    is_led = not is_timed and is_long and len(numbers) > 1 and numbers[0] is measures[0] and _is_a_scale(numbers[0])
    readings = numbers[1:] if is_led else numbers
    is_log = (is_timed and not is_long) or ((is_timed or is_led) and any(map(is_smooth_in_rows, readings)))
    # Without a name, a clock shows only by rising evenly, beside the time or after columns that have names.
    has_names = sum(not is_unnamed(column) for column in numbers) > 1
    clocks = [column for column in measures if is_clock(column) or ((is_timed or has_names) and _rises_unnamed(column))]
    clocks = [column for column in clocks if ticks(column)]
    given = (
        [column for column in measures if is_set_point(column) or is_uncertainty(column)] if is_timed and is_log else []
    )
    flags = [column for column in measures if (is_timed or is_log) and _is_a_flag(column, measures, is_log=is_log)]
    calendar = [column for column in numbers if _is_part_of_a_date(column)]
    possible = [column for column in measures if column not in clocks + given + flags + calendar]
    return possible if any(column.kind == "number" for column in possible) else measures


def with_errors_given(results: list[Column], errors: dict[Column, Column]) -> list[Column]:
    """Those that have a column of errors, unless the table names its target or ends with a class."""
    measured = [column for column in results if column in errors.values()]
    has_a_target = results[-1].kind != "number" or named_targets(results, [])
    return results if has_a_target or not measured else measured


def _is_part_of_a_date(column: Column) -> bool:
    """A few years are a duration, and may be the result."""
    part = calendar_part(column)
    return are_years(column) if part == "year" else part in ("month", "day", "hour")


def _is_a_scale(column: Column) -> bool:
    return bool((steps_of(column) > 0).all()) and moves_evenly(column.values[:SAMPLE])


def _is_a_flag(column: Column, measures: list[Column], *, is_log: bool) -> bool:
    """It takes two of three signs: the name of a status, a log, and rare values that no measurement explains."""
    is_named = is_state(column)
    if is_named == is_log:
        return is_named
    if column is not measures[-1] or not is_mostly_one_value(column):
        return False
    is_named_as_result = not is_named and (
        named_targets([column], []) or (column.kind == "category" and is_named_as_classes(column))
    )
    return not (is_named_as_result or any(_explains(other, column) for other in measures[:-1]))


def _explains(measure: Column, flag: Column) -> bool:
    """Whether the flag's rare values come with high, low or extreme values. Words may always explain it."""
    if measure.kind != "number":
        return True
    flag = sampled(flag)
    states, counts = np.unique(flag.values[~flag.missing], return_counts=True)
    is_rare = np.where(flag.missing, np.nan, flag.values != states[counts.argmax()])
    values = sampled(measure).values
    strongest = max(abs(correlation(own, is_rare)) for own in (values, np.abs(values - np.nanmedian(values))))
    return bool(strongest * len(values) ** 0.5 > _CLEAR_OF_CHANCE)


def _rises_unnamed(column: Column) -> bool:
    return column.kind == "number" and is_unnamed(column) and bool((steps_of(column) > 0).all())


def likely_targets(measures: list[Column], table: Table, *, leads: bool) -> list[Column]:
    """The columns to predict. With no telling name, `leads` says that the first number is likelier than the last."""
    numbers = [column for column in measures if column.kind == "number"]
    if named := named_targets(measures, numbers):
        return named
    # Words such as a group's may well show in x and y, yet only a class by its name outranks y.
    ends_with_y = bool(numbers) and words_of(numbers[-1].name) == "y"
    if ends_with_y and measures[-1].kind == "category" and not is_named_as_classes(measures[-1]):
        return numbers[-1:]
    if not numbers or (not leads and ends_with_classes(measures)):
        return measures[-1:]
    # Rows that end with their names lead with their result.
    last = table.columns[-1]
    if leads or (last.kind == "text" and is_unnamed(last) and not sampled(last).missing.any()):
        # A code, such as the level of checking, may stand before the measurements.
        return [next((column for column in numbers if not (leads and is_held(column))), numbers[0])]
    return measures[-1:] if is_unnamed(measures[-1]) else numbers[-1:]


def named_targets(measures: list[Column], numbers: list[Column]) -> list[Column]:
    names = [words_of(column.name) for column in measures]
    # Beside z, or beside x and other things, y is a place on a map.
    is_curve = all(re.fullmatch(r"y|x ?\d*", name) for name in names)
    y_is_a_place = "z" in names or ("x" in names and not is_curve)
    if "y" in names and not y_is_a_place:
        return [measures[names.index("y")]]
    # The surest names are whole ones: "Response to dose" is not one of several outputs.
    if sure := [column for column in measures if _SURE_TARGET.fullmatch(words_of(column.name))]:
        leaves_an_input = len(sure) < len(measures)
        return sure if leaves_an_input else [_fullest(sure)]
    if is_named_as_outcome(measures[-1]):
        return measures[-1:]
    subjects = {column: subject_of(column.name) for column in measures}
    searches = [(_LIKELY_TARGET, measures), *((pattern, numbers) for pattern in _NUMERIC_TARGETS)]
    for pattern, among in searches:
        if found := [column for column in among if pattern.fullmatch(subjects[column])]:
            return [_fullest([*filter(is_named_as_outcome, found)] or found)]
    return []


def _fullest(columns: list[Column]) -> Column:
    """The column with the fewest missing values. Among equals, it is the last."""
    return min(reversed(columns), key=lambda column: sampled(column).missing.sum())
