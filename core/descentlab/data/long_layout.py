"""Finds out whether a table is a long one of several series, and whether it is plainly meant for forecasting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.common.errors import DataError
from descentlab.data.finding_time import find_time, is_named_as_time, time_candidates
from descentlab.data.long_rows import codes_of, joint_codes, row_for_each
from descentlab.data.months import are_years
from descentlab.data.roles import guess_roles, varies
from descentlab.data.series_signs import SHORTEST_SERIES, is_shuffled
from descentlab.data.spread_table import LongLayout
from descentlab.data.time_axis import calendar_part, joined_times, time_axis
from descentlab.reading.column_names import TRAILING_WORDS, subject_of, words_of
from descentlab.reading.table import Column, Table

_FORECAST_TARGET = re.compile(
    r"(.* )?(sales|sold|demand|revenue|turnover|orders|visits|visitors|passengers|consumption)" + TRAILING_WORDS
)
# Repeated measurements of these are an experiment, in which each is held out whole.
_SPECIMEN = re.compile(r"(sample|specimen|batch|lot|subject|patient|participant|animal|run|trial|replicate)( .*)?")

# The search looks at whole times that hold about this many rows, so that it stays quick.
_SAMPLE = 30_000
# Pairs are tried among this many columns: those with the fewest different values.
_MOST_CANDIDATES = 8
# In a long table, at least this share of the rows has the time of an earlier row. Fewer are stray rows of one series.
_LEAST_SHARE_OF_REPEATS = 0.1
# Columns still tell the series apart if this share of the rows, or this number, was entered twice by mistake.
_MOST_SHARE_OF_TWINS = 0.03
_TWINS_IN_ANY_TABLE = 2
# Series come and go, but a column with many more values than any time has rows is a measurement.
_MOST_SERIES_PER_ROW_OF_A_TIME = 2

# Forecasting is plainly meant only if the series have this many times, and fill this share of the wide table.
_FEWEST_TIMES = 10
_LEAST_FILL = 0.4
_FILL_OF_A_WHOLE = 0.95  # Shuffled rows that fill less of the grid are a random part of a table.
# With more inputs than this that differ between the series, the table is one of experiments or of cases.
_MOST_OWN_INPUTS = 4
# A target follows its past if, within each series, it is correlated this much with its previous value.
_PERSISTENT = 0.6


def find_layout(
    table: Table, target: Sequence[str] = (), time: Sequence[str] = (), by: Sequence[str] = ()
) -> LongLayout | None:
    """What is not named is guessed. None if no time repeats, or no columns tell the rows of one time apart."""
    free = [column for column in table.columns if column.name not in (*target, *by) and not column.formula]
    for timing in [[table[name] for name in time]] if time else _repeating_times(table, free):
        moments = codes_of(joined_times(timing)[1])
        if not _often_repeat(moments):
            continue
        rest = [column for column in free if column not in timing]
        sample = _whole_times(moments)
        keys = _telling_apart(moments, sample, [table[name] for name in by], rest)
        measures = [column for column in rest if column not in keys]
        if keys and (values := tuple(target) or _target_among(measures, moments, keys, sample)):
            return LongLayout(values, _names(timing), _names(keys))
    return None


def is_for_forecasting(table: Table, layout: LongLayout) -> bool:
    """Whether the table holds series beyond doubt, and not dated experiments or repeated measurements."""
    timing = [table[name] for name in layout.time]
    target = table[layout.target[0]]
    name, times = joined_times(timing)
    is_dated = times.dtype.kind == "M" or are_years(timing[0])
    if not is_dated or target.kind != "number" or any(_SPECIMEN.fullmatch(words_of(key)) for key in layout.by):
        return False
    moments = codes_of(times)
    series = joint_codes([codes_of(table[key].values) for key in layout.by])
    count = int(moments.max()) + 1
    if count < _FEWEST_TIMES or table.n_rows < _LEAST_FILL * count * (series.max() + 1):
        return False
    if not _is_regular(Column(name, "time" if times.dtype.kind == "M" else "number", times[row_for_each(moments)])):
        return False
    sample = _whole_times(moments)
    others = [column for column in table.columns if column.name not in (*layout.target, *layout.time, *layout.by)]
    inputs = [column for column in others if may_be_input(column) and _differs_within(series, column, sample)]
    if not inputs:
        return True
    if is_shuffled(moments) and table.n_rows < _FILL_OF_A_WHOLE * count * (series.max() + 1):
        return False
    if count < SHORTEST_SERIES or sum(_differs_within(moments, column, sample) for column in inputs) > _MOST_OWN_INPUTS:
        return False
    return _is_named_for_forecasting(target) or _follows_its_past(target, moments, series)


def may_be_input(column: Column) -> bool:
    """Free text, a second date and a row number tell nothing about a series."""
    if column.kind != "number":
        return column.kind == "category"
    return not (column.values[0] in (0, 1) and (np.diff(column.values) == 1).all())


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _repeating_times(table: Table, free: list[Column]) -> list[list[Column]]:
    """The columns that may give the time, the finest first. There are none if the table is one series as it stands."""
    own = replace(table, columns=tuple(free))
    if not free or not time_candidates(own, free) or find_time(own, list(filter(varies, free)))[0]:
        return []
    counts = {}
    for columns in time_candidates(own, free):
        try:
            counts[columns] = len(np.unique(joined_times(columns)[1]))
        except DataError:
            continue
    return [list(columns) for columns in sorted(counts, key=lambda columns: -counts[columns]) if counts[columns] > 1]


def _often_repeat(moments: Indices) -> bool:
    rows = int((moments >= 0).sum())
    repeats = rows - int(moments.max()) - 1
    return repeats > max(_TWINS_IN_ANY_TABLE, _LEAST_SHARE_OF_REPEATS * rows)


def _whole_times(moments: Indices) -> Indices:
    """All the rows of some times. These are drawn by lot, so as not to keep step with a week or a year."""
    count = int(moments.max()) + 1
    wanted = max(count * _SAMPLE // len(moments), _FEWEST_TIMES)
    is_chosen = np.random.default_rng(0).permutation(count) < wanted
    return np.flatnonzero((moments >= 0) & is_chosen[moments])


def _telling_apart(moments: Indices, sample: Indices, named: list[Column], rest: list[Column]) -> list[Column]:
    """The named columns if they tell the rows of each time apart, or else the one or two others that do it best."""
    codes = {column: codes_of(column.values[sample]) for column in named or rest if named or _may_be_key(column)}
    sampled = moments[sample]
    most_series = _MOST_SERIES_PER_ROW_OF_A_TIME * np.bincount(sampled).max()
    fitting = [column for column in codes if 1 <= codes[column].max() < most_series]
    fewest = sorted(fitting, key=lambda column: codes[column].max())[:_MOST_CANDIDATES]
    pairs = combinations([column for column in fitting if column in fewest], 2)
    ranks = {}
    for keys in [tuple(named)] if named else [*combinations(fitting, 1), *pairs]:
        series = joint_codes([codes[column] for column in keys])
        cells = joint_codes([sampled, series])
        placed = int((cells >= 0).sum())
        twins = placed - int(cells.max()) - 1
        is_key = twins <= max(_TWINS_IN_ANY_TABLE, _MOST_SHARE_OF_TWINS * placed) and 2 * placed > len(sample)
        if is_key and (named or series.max() < most_series):
            # A second column that only parts some twins leaves series of a few rows, and so is a measurement.
            has_many_twins = twins > _TWINS_IN_ANY_TABLE
            numbers = sum(column.kind == "number" for column in keys)
            ranks[keys] = (_is_sparse(series), has_many_twins, len(keys), numbers, int(series.max()))
    return list(min(ranks, key=ranks.__getitem__, default=()))


def _is_sparse(series: Indices) -> bool:
    """Whether most of the series have far fewer rows than the fullest."""
    sizes = np.bincount(series[series >= 0])
    return bool(np.median(sizes) < _LEAST_FILL * sizes.max())


def _may_be_key(column: Column) -> bool:
    # A month or an hour tells the rows of one year or day apart too, but it is a part of the time.
    if column.kind == "time" or is_named_as_time(column) or calendar_part(column):
        return False
    return column.kind != "number" or not (column.values[:_SAMPLE] % 1 > 0).any()


def _differs_within(groups: Indices, column: Column, sample: Indices) -> bool:
    rows = sample[(groups[sample] >= 0) & ~replace(column, values=column.values[sample]).missing]
    pairs = joint_codes([groups[rows], codes_of(column.values[rows])]) if len(rows) else rows
    return len(np.unique(pairs)) > len(np.unique(groups[rows]))


def _target_among(measures: list[Column], moments: Indices, keys: list[Column], sample: Indices) -> tuple[str, ...]:
    """It differs both between the series and within them, unlike the weather or a store's size."""
    series = np.full(len(moments), -1)
    series[sample] = joint_codes([codes_of(key.values[sample]) for key in keys])
    numbers = [column for column in measures if column.kind == "number" and may_be_input(column)]
    own = [c for c in numbers if _differs_within(moments, c, sample) and _differs_within(series, c, sample)]
    # Beside a price, it is the sales that are forecast.
    if not (likely := list(filter(_is_named_for_forecasting, own))[:1] or own):
        return ()
    roles = guess_roles(Table(tuple(likely))).roles
    return _names([column for column, role in zip(likely, roles, strict=True) if role == "target"])


def _is_named_for_forecasting(column: Column) -> bool:
    return _FORECAST_TARGET.fullmatch(subject_of(column.name)) is not None


def _is_regular(times: Column) -> bool:
    try:
        time_axis([times], ~times.missing)
    except DataError:
        return False
    return True


def _follows_its_past(target: Column, moments: Indices, series: Indices) -> bool:
    rows = np.flatnonzero((moments >= 0) & (series >= 0) & ~target.missing)
    rows = rows[np.lexsort((moments[rows], series[rows]))]
    own = series[rows]
    # Series that merely differ in level would look persistent, so each is measured from its own mean.
    means = np.bincount(own, target.values[rows]) / np.maximum(np.bincount(own), 1)
    deviations = target.values[rows] - means[own]
    products = (deviations[1:] * deviations[:-1])[own[1:] == own[:-1]]
    return bool(products.sum() > _PERSISTENT * (deviations @ deviations))
