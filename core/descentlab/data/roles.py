"""Guesses what each column is for, and whether the table is a series."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from descentlab.common.errors import DataError
from descentlab.data.bookkeeping import (
    counts_records,
    ends_a_clock,
    is_clock,
    is_loggers_health,
    is_state,
    moves_evenly,
    rates_a_value,
    restarts_as_a_clock,
    runs_as_time,
)
from descentlab.data.copies import is_a_copy
from descentlab.data.error_bars import error_bars
from descentlab.data.experiments import FIRST_EPOCH_SECOND, Sweep, find_sweep, is_smooth_in_rows
from descentlab.data.finding_time import find_time, is_named_as_time
from descentlab.data.keys import content_keys, count_distinct, stirred
from descentlab.data.known_results import fields_over_places, known_results, worked_out_from_results
from descentlab.data.months import are_years, is_unnamed
from descentlab.data.series_signs import SAMPLE, correlation, is_series, is_shuffled, is_smooth, sampled
from descentlab.data.spread_table import SpreadTable
from descentlab.data.target_signs import (
    awaited_column,
    likely_targets,
    named_targets,
    possible_targets,
    with_errors_given,
)
from descentlab.data.time_axis import TimeAxis, calendar_part, time_axis
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column, Table

Role = Literal["input", "target", "time", "split", "group", "weight", "ignored"]

# Names are matched as lower-case words with single spaces between them.
_ID = re.compile(
    r"(.* )?(id|uuid|index|idx)|id .*|no|nr|num|n|key|obs|instant|rownames|(row|serial|record|sample|"
    r"case|sl|sr|s)( (no|nr|num|number|names?|code number))?|"
)
# Such a name is a measurement, as "Heat index" is, unless the column counts the rows.
_NAMED_INDEX = re.compile(r"(?!(row|record|sample) ).* index")
_ABOUT_A_VALUE = re.compile(
    r"(.* )?(sdev|stdev|stddev|std (dev|err|error)|standard (deviation|error)|uncertainty|provisional|definitive)"
    r"( .*)?|n ?(obs|days)|obs days|(number of )?observations"
)
# These have other uses, as in "Holiday flag" and "SD cards", so the rest of the name must bear them out.
_MAYBE_ABOUT_A_VALUE = {"std", "sd", "unc", "flag"}
_WORDS_FOR_ANY_VALUE = {"quality", "qc", "qa", "data", "value", "mean", "error", "status", "of", "the"}
# Where its values repeat, a column of such a name says which rows were measured on the same thing.
_GROUP = re.compile(
    r"(.* )?(id|uuid)|id .*|(sample|specimen|batch|lot|subject|patient|participant|animal|wafer|serial|run|trial)"
    r"( (no|nr|num|number|name|code))?"
)
# Fewer groups are more likely the levels of an input, and too few to hold some out.
_FEWEST_GROUPS = 8
_LARGEST_GROUP = 0.3  # As a share of the rows.
# These may also name a real input. They are groups where another column describes each of them.
_MAYBE_GROUP = re.compile(r"(mix|mixture|formulation|recipe|blend|coupon|melt)( (no|nr|num|number|name|code))?")
# The bookkeeping of a designed experiment.
_DESIGN_ORDER = re.compile(r"(std|standard|run) ?order")
_SPLIT_WORDS = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|dev|holdout|")

# A column with more of its cells missing than this is mostly empty.
_MOST_MISSING = 0.6

# A column that follows the time this closely, as a decimal year does, is the time over again.
_SAME_AS_TIME = 0.999
# Fewer values may count up by chance.
_FEWEST_ROW_NUMBERS = 5
# Ids are nearly all distinct. Without a name, they are known by having five digits or more.
_DISTINCT_SHARE_OF_IDS = 0.9
_LEAST_UNNAMED_ID = 10_000


@dataclass(frozen=True)
class Guess:
    """A role for each column, and whether to predict the target from its own past."""

    roles: tuple[Role, ...]
    series: bool
    responses: tuple[str, ...] = ()  # In one experiment: the channels that are no inputs to each other.
    shuffled_time: tuple[str, ...] = ()  # The time, if only the order of its rows keeps it from being a series.


def guess_roles(table: Table, *, may_be_curve: bool = True, minds_order: bool = True) -> Guess:
    if isinstance(table, SpreadTable) and (guess := _guess_for_spread(table)):
        return guess
    roles: dict[Column, Role] = dict.fromkeys(table.columns, "ignored")
    usable = [column for column in table.columns if varies(column)]
    if split := next(filter(_is_split, usable), None):
        roles[split] = "split"
        usable.remove(split)
    timing, axis = find_time(table, usable)
    rest = [column for column in usable if column.kind != "time" and column not in timing]
    group = next((column for column in table.columns if column not in timing and _is_group(column, rest)), None)
    labels = [column for column in rest if column is group or _is_label(column, table, axis)]
    # Where nothing was measured, a label or the time itself is all that there is to predict.
    measures = [column for column in rest if column not in labels] or labels[-1:] or timing[-1:]
    measures = [column for column in measures if column.kind != "time"]
    if not measures:
        return Guess(tuple(roles.values()), series=False)

    measures = _without_bookkeeping(measures, axis)
    has_a_clock = axis is not None or any(map(runs_as_time, usable))
    is_awaited = axis is not None and awaited_column(measures, axis) is not None
    if has_a_clock and not is_awaited:
        worked_out = set(worked_out_from_results(measures)) - set(named_targets(measures, measures))
        measures = [column for column in measures if column not in worked_out]
    if may_be_curve and not is_awaited:
        # Beside a date, the elapsed time is a label, yet a curve may run along it.
        columns = [column for column in usable if column in measures or column.kind == "time" or is_clock(column)]
        if (sweep := find_sweep(columns, timing, axis)) and (guess := _guess_for_sweep(sweep, measures, roles)):
            return guess

    # A weather station gives the spread of its wind alone, but an experiment gives the error of its result.
    is_dated = any(column.kind == "time" for column in usable) or (axis is not None and axis.step.unit != "number")
    errors = {} if is_dated else error_bars(measures)
    # A published series comes with columns on its own making: spreads, counts, flags and parts.
    about = [column for column in measures if _is_about_a_value(column, measures)]
    looks_published = bool(about) or all(map(is_unnamed, timing))
    published = axis is not None and looks_published and len(about) < len(measures)
    if published:
        measures = [column for column in measures if column not in about]
    # A series leads with its result, where dated records end with theirs.
    results = with_errors_given(possible_targets(measures, is_timed=axis is not None or is_dated), errors)
    if has_a_clock:
        results = _results_over_time(results, known_results(measures, is_dated=is_dated))
    else:
        results = fields_over_places(results, table.columns)
    leads = published or (axis is not None and is_smooth(results[0], axis))
    awaited = None if published or axis is None else awaited_column(measures, axis)
    targets = [awaited] if awaited else likely_targets(results, table, leads=leads)
    inputs = [] if published else [column for column in measures if column not in targets and column not in errors]
    timing = [column for column in timing if column not in targets]
    series = awaited is not None or is_series(targets[0], inputs, timing, axis, labels)
    # Shuffled rows are mostly a part of a table, and a series could not predict the rest without their earlier values.
    shuffled = bool(
        series and minds_order and inputs and not awaited and axis and is_shuffled(axis.slots[axis.slots >= 0])
    )
    series = series and not shuffled
    if not series:
        # The hour or the year explains a value like any other number, and so may a count, for want of more.
        inputs += [column for column in timing if column.kind != "time"]
        inputs = inputs or [column for column in labels if column not in targets][:1]
        if group:
            roles[group] = "group"
    roles.update(dict.fromkeys(timing, "time"))
    roles.update(dict.fromkeys(inputs, "input"))
    roles.update(dict.fromkeys(targets, "target"))
    return Guess(tuple(roles.values()), series, shuffled_time=tuple(column.name for column in timing if shuffled))


def _results_over_time(results: list[Column], known: list[Column]) -> list[Column]:
    """Those that the kind of record shows, unless a number is named as the target."""
    numbers = [column for column in results if column.kind == "number"]
    known = [column for column in known if column in results and is_smooth_in_rows(column)]
    if known and not named_targets(results, numbers):
        return known[:1]
    return [column for column in results if not restarts_as_a_clock(column)] or results


def _without_bookkeeping(measures: list[Column], axis: TimeAxis | None) -> list[Column]:
    """What a logger notes about itself is neither a target nor an input, unless it measured no other number."""
    kept = [column for column in measures if not counts_records(column, is_timed=axis is not None)]
    if axis is not None:
        kept = [column for column in kept if not rates_a_value(column, measures)]
        is_dated = axis.step.unit != "number" or axis.values[0] > FIRST_EPOCH_SECOND
        kept = [column for column in kept if not (is_dated and is_loggers_health(column))]
        # A status that names another column, or that stands beside a counter or a battery, is the logger's too.
        is_log = len(kept) < len(measures)
        kept = [column for column in kept if not (is_state(column) and (is_log or _extends_a_name(column, kept)))]
    has_enough = any(column.kind == "number" for column in kept) and (axis is not None or len(kept) > 1)
    return kept if has_enough else measures


def _extends_a_name(column: Column, others: list[Column]) -> bool:
    """As "Flow_cd" does. One such as "Flow flag" shows a published series, and is left to show it."""
    return not _is_about_a_value(column, others) and any(column.name.startswith(f"{own.name}_") for own in others)


def _guess_for_sweep(sweep: Sweep, measures: list[Column], roles: dict[Column, Role]) -> Guess | None:
    """None if a column that does not follow the sweep is named as the target."""
    measures = [column for column in measures if column is not sweep.along]
    numbers = [column for column in measures if column.kind == "number"]
    if not numbers:
        return None
    named = [column for column in named_targets(measures, numbers) if not (is_state(column) or is_clock(column))]
    if not set(named) <= set(sweep.responses):
        return None
    targets = named or sweep.responses[:1]
    measured = [*sweep.responses, *sweep.inputs]
    channels = sweep.responses
    if not sweep.is_driven:
        channels = [column for column in measured if is_a_copy(column, targets[0], sweep.along)]
    causes = [column for column in measured if column not in channels]
    roles.update(dict.fromkeys([sweep.along, *causes], "input"))
    roles.update(dict.fromkeys(targets, "target"))
    return Guess(tuple(roles.values()), series=False, responses=tuple(column.name for column in channels))


def _guess_for_spread(table: SpreadTable) -> Guess | None:
    """Every series is a target. None if the table has lost them or its time."""
    names = set(table.targets)
    targets = [column for column in table.columns if column.name in names]
    timing = [column for column in table.columns if column.name in table.layout.time]
    if not (targets and timing):
        return None
    try:
        axis = time_axis(timing, np.asarray(np.any([~target.missing for target in targets], axis=0)))
    except DataError:
        axis = None  # Preparing the data will say what is wrong with the times.
    roles: dict[Column, Role] = dict.fromkeys(table.columns, "ignored")
    for column in table.columns:
        if varies(column) and not _is_label(column, table, axis):
            roles[column] = "split" if _is_split(column) else "input"
    splits = [column for column, role in roles.items() if role == "split"]
    roles.update(dict.fromkeys(splits[1:], "ignored"))
    roles.update(dict.fromkeys(timing, "time"))
    roles.update(dict.fromkeys(targets, "target"))
    return Guess(tuple(roles.values()), True)


def _is_about_a_value(column: Column, measures: list[Column]) -> bool:
    """Whether a column is the spread, the count or the flag of another."""
    name = words_of(column.name)
    if _ABOUT_A_VALUE.fullmatch(name):
        return True
    words = set(name.split())
    if not words & _MAYBE_ABOUT_A_VALUE:
        return False
    rest = words - _MAYBE_ABOUT_A_VALUE - _WORDS_FOR_ANY_VALUE
    return not rest or any(rest <= set(words_of(other.name).split()) for other in measures if other is not column)


def varies(column: Column) -> bool:
    """Whether a column is neither free text, mostly empty nor constant."""
    if column.kind == "text" or sampled(column).missing.mean() > _MOST_MISSING:
        return False
    if column.kind == "category":
        return any(len(set(values) - {""}) > 1 for values in (sampled(column).values, column.values))
    return bool(np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def why_unfit(column: Column, table: Table) -> str:
    """A few words on why a column would not be guessed to be an input, or "" if it shows no reason by itself."""
    if sampled(column).missing.mean() > _MOST_MISSING:
        return "mostly empty"
    if column.kind == "text":
        return "free text"
    if not varies(column):
        return "only one value"
    if column.kind == "time":
        return "times"
    if _is_label(column, table, None):
        return "an id"
    return "a counter" if counts_records(column, is_timed=False) else ""


def _is_split(column: Column) -> bool:
    return column.kind == "category" and all(
        _SPLIT_WORDS.fullmatch(word.lower()) for word in set(sampled(column).values)
    )


def _is_group(column: Column, others: list[Column]) -> bool:
    name = words_of(column.name)
    is_named = _GROUP.fullmatch(name) or (_MAYBE_GROUP.fullmatch(name) and _is_described(column, others))
    if column.kind == "time" or not is_named:
        return False
    values = column.values[~column.missing]
    if column.kind == "number" and (values % 1 > 0).any():
        return False
    sizes = np.unique(content_keys([values], len(values)), return_counts=True)[1]
    return len(sizes) >= _FEWEST_GROUPS and 1 < sizes.max() <= _LARGEST_GROUP * len(values)


def _is_described(column: Column, others: list[Column]) -> bool:
    """Whether some other column of numbers has one value for each of its own."""
    keys = content_keys([column.values[:SAMPLE]], len(column.values[:SAMPLE]))
    count = count_distinct(keys)
    numbers = (other.values[:SAMPLE] for other in others if other is not column and other.kind == "number")
    return any(count_distinct(keys ^ stirred(content_keys([own], len(keys)), 1)) == count for own in numbers)


def _is_label(column: Column, table: Table, axis: TimeAxis | None) -> bool:
    """Whether a column only tells rows apart: a row number, an id, or the time over again."""
    if column.kind != "number":
        return False
    if column.is_index and not are_years(column):
        return True
    if ends_a_clock(column, table) or (axis is not None and _repeats_the_time(column, axis)):
        return True
    values = sampled(column).values
    if (values % 1 > 0).any():
        return False
    name = words_of(column.name)
    if _DESIGN_ORDER.fullmatch(name):
        return True
    is_named_as_id = _ID.fullmatch(name) is not None
    is_first = column is table.columns[0]
    is_unnamed_first = is_first and is_unnamed(column)
    if _counts_rows(column):
        return axis is not None or is_named_as_id or is_unnamed_first
    distinct = len(np.unique(values)) > _DISTINCT_SHARE_OF_IDS * len(values)
    if is_named_as_id and not _NAMED_INDEX.fullmatch(name):
        is_surely_id = name == "id" or name.endswith((" id", "uuid"))
        return is_surely_id or (distinct and is_first)
    if moves_evenly(values) and abs(values[1] - values[0]) > 1:
        return False  # Such as a sweep of frequency.
    # In a table of two columns, the first is needed as the input.
    may_be_id = is_unnamed_first or (is_first and name.endswith("id"))  # As "PID" and "CUSTID" do.
    return may_be_id and distinct and len(table.columns) > 2 and values.min() >= _LEAST_UNNAMED_ID


def _repeats_the_time(column: Column, axis: TimeAxis) -> bool:
    if not (are_years(column) or is_named_as_time(column) or is_clock(column)):
        return False
    follows = abs(correlation(column.values, np.where(axis.slots < 0, np.nan, axis.slots))) > _SAME_AS_TIME
    return follows or calendar_part(column) == "year"


def _counts_rows(column: Column) -> bool:
    start = column.values[:SAMPLE]
    return start[0] in (0, 1) and len(start) >= _FEWEST_ROW_NUMBERS and bool((np.diff(start) == 1).all())
