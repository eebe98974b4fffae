"""Which rows of a table can be used, in which order, and which part of the split each belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices, Mask
from descentlab.common.errors import DataError, OptionError
from descentlab.common.wording import counted
from descentlab.data.classes import as_positions
from descentlab.data.dataset import check_row_weights
from descentlab.data.decision import Decision
from descentlab.data.keys import Keys, content_keys
from descentlab.data.lags import input_lags, target_lags
from descentlab.data.leaks import check_no_leak
from descentlab.data.recipe import Recipe
from descentlab.data.repeats import Repeats, find_repeats
from descentlab.data.roles import Role
from descentlab.data.series import Timeline, any_lag, known_within, timeline, unbroken
from descentlab.data.splits import Split, part_names, rows_to_learn_first, split_by_names, split_by_shares, split_keys
from descentlab.data.strata import stratified
from descentlab.data.time_axis import joined_times, odd_rows
from descentlab.reading.notes import listed
from descentlab.reading.table import Column, Table

_ROWS_NAMED = 30
_LEAST_KNOWN_LAGS = 0.5


class ByRole(NamedTuple):
    """A table's columns by the role that a recipe gives them."""

    inputs: list[Column]
    targets: list[Column]
    times: list[Column]
    splits: list[Column]
    groups: list[Column]
    weights: list[Column]
    # Each column that feeds the network, with the distances back at which it does.
    lagged: list[tuple[Column, range]]

    @classmethod
    def of(cls, table: Table, recipe: Recipe, line: Timeline | None = None) -> "ByRole":
        """A series' lags are there only if its timeline is given."""

        def having(role: str) -> list[Column]:
            return [column for column, given in zip(table.columns, recipe.roles, strict=True) if given == role]

        weights = having("weight")
        _check_weights(weights)
        targets = having("target")
        if recipe.series and (weights or recipe.excluded):
            # A value that does not count must not come back as a lag of later rows.
            counts = ~excluded_rows(table, recipe) & (weights[0].values > 0 if weights else True)
            targets = [_only_where(counts, target) for target in targets]
        inputs = having("input")
        lagged = [(target, target_lags(recipe, line, len(targets))) for target in targets] if line else []
        lagged += [(column, input_lags(recipe, line, len(inputs)) if line else range(1)) for column in inputs]
        return cls(inputs, targets, having("time"), having("split"), having("group"), weights, lagged)


class Cell(NamedTuple):
    row: int  # Of the table.
    target: int


class Selection(NamedTuple):
    """A project stores this with each result, so that later rules can never put other rows under old weights."""

    order: Indices  # The table's rows that have a time, earliest first; or simply all of them.
    rows: Indices  # The positions in `order` that are used.
    split: Split  # Of those.
    timeline: Timeline | None = None
    notes: tuple[str, ...] = ()
    keys: Keys | None = None  # Of the rows that are used: see `Dataset.keys`.
    decisions: tuple[Decision, ...] = ()
    wild: tuple[Cell, ...] = ()  # Targets that are not used, though the rest of their row may be.

    def without(self, left_out: Mask) -> "Selection":
        """The other rows stay in their parts."""
        if not left_out.any():
            return self
        positions = np.cumsum(~left_out) - 1
        training, validation, tests = self.split.without(left_out)
        if not len(training):
            raise DataError("No rows are left to train on. Include some of the excluded rows again.")
        tests = tuple((name, positions[rows]) for name, rows in tests if len(rows))
        split = Split(positions[training], positions[validation], tests)
        keys = None if self.keys is None else self.keys[~left_out]
        return self._replace(rows=self.rows[~left_out], split=split, keys=keys)


def select_rows(table: Table, recipe: Recipe) -> Selection:
    by_role = ByRole.of(table, recipe)
    _check_roles(by_role, recipe)
    check_no_leak(by_role.inputs, by_role.targets, recipe)
    measured = np.any([~target.missing for target in by_role.targets], axis=0)
    line = timeline(by_role.times, table.n_rows, np.asarray(measured)) if recipe.series else None
    by_role = ByRole.of(table, recipe, line) if line else by_role
    order = line.order if line else _table_order(by_role.times, recipe, table.n_rows)
    odd = odd_rows(by_role.times, order).tolist()
    sieve = _Sieve(len(order), table.n_rows - len(odd))
    if odd:
        sieve.notes.append(
            f"Left out {counted(len(odd), 'row')} where the time repeats or lies between the regular ones: "
            f"{rows_named(table, odd)}."
        )
    excluded = excluded_rows(table, recipe)[order]
    if line:
        sieve.usable &= ~excluded
    if recipe.excluded:
        sieve.notes.append(
            f"Excluded {counted(len(recipe.excluded), 'row')} by hand: {rows_named(table, recipe.excluded)}."
        )
    for column in by_role.weights:
        sieve.drop(~(column.values[order] > 0), "the weight is 0 or missing")
    lacking = np.array([target.missing[order] for target in by_role.targets])
    is_strict = line is not None and recipe.lags is not None
    sieve.drop(np.asarray(lacking.any(axis=0) if is_strict else lacking.all(axis=0)), "the target is missing")
    if line:
        _drop_broken_windows(by_role, line, sieve, is_strict)
    for column, lags in by_role.lagged:
        if column not in by_role.targets and recipe.missing_inputs == "drop":
            sieve.drop(any_lag(column.missing[order], lags), f"“{column.name}” is missing")
    if not line:
        sieve.drop(np.all([column.missing for column in by_role.inputs], axis=0)[order], "no input is known")
    names = _part_names(by_role, order, sieve)
    rows = np.flatnonzero(sieve.usable)
    if not len(rows):
        advice = f"Use fewer lags than the series' {len(order):,} rows." if recipe.series else ""
        raise DataError(" ".join(["No rows are left to train on.", *(sieve.notes or [advice])]))
    for target, gaps in zip(by_role.targets, lacking, strict=True):
        if count := int(gaps[rows].sum()):
            sieve.notes.append(f"“{target.name}” is missing in {counted(count, 'row')}, which still train the others.")
    keys, repeats = _keys(table, by_role, recipe, order[rows])
    shares = recipe.validation, recipe.test
    if line and 0 < sum(shares) < 1:
        room = (1 - rows_to_learn_first(~lacking.T[rows]) / len(rows)) / sum(shares)
        shares = (room * recipe.validation, room * recipe.test) if room < 1 else shares
    split = split_by_shares(keys, *shares) if names is None else split_by_names(names[rows])
    if names is not None and len(split.test) and not line:
        sieve.notes += _parted_repeats(keys, split)
        learnt = split.pooled().training  # Test rows must not decide which of these are repeats.
        keys[learnt], repeats = _keys(table, by_role, recipe, order[rows[learnt]])
    notes = (*sieve.notes, *repeats.notes)
    # Excluded rows leave only now, so that every other row keeps its part.
    return Selection(order, rows, split, line, notes, keys, repeats.decisions).without(excluded[rows])


def _drop_broken_windows(by_role: ByRole, line: Timeline, sieve: "_Sieve", is_strict: bool) -> None:
    """Lags that were asked for must all be there. Automatic ones are many, and are carried over a few gaps."""
    reach = max(lags[-1] for _, lags in by_role.lagged)
    sieve.usable[line.slots - line.slots[0] < reach] = False
    _, lags = by_role.lagged[0]
    missing = [target.missing[line.order] for target in by_role.targets]
    if is_strict:
        sieve.drop(~unbroken(line.slots, reach), "a gap in time comes shortly before")
        for own in missing:
            sieve.drop(any_lag(own, lags), "an earlier value of the target is missing")
    else:
        known = np.max([known_within(line.slots, ~own, lags) for own in missing], axis=0)
        sieve.drop(known < _LEAST_KNOWN_LAGS * len(lags), "most of the values before it are missing")


def excluded_rows(table: Table, recipe: Recipe) -> Mask:
    if recipe.excluded and recipe.excluded[-1] >= table.n_rows:
        raise OptionError(
            f"There is no row {recipe.excluded[-1]:,} to exclude: the table has {counted(table.n_rows, 'row')}, "
            "counted from 0."
        )
    excluded = np.zeros(table.n_rows, bool)
    excluded[list(recipe.excluded)] = True
    return excluded


def rows_named(table: Table, rows: Sequence[int]) -> str:
    """Rows of a table for a sentence, by their lines in the file if it has one."""
    numbers = list(rows) if table.lines is None else table.lines[list(rows)].tolist()
    words = f"{table.row_word}{'s' * (len(rows) > 1)} {listed(numbers, _ROWS_NAMED)}"
    return f"{words}, counting from 0" if table.lines is None else words


class _Sieve:
    """The rows that are still usable, and a sentence for each reason that removed some."""

    def __init__(self, timed: int, total: int) -> None:
        self.usable = np.ones(timed, bool)
        self.notes = [f"Left out {counted(total - timed, 'row')} where the time is missing."] if timed < total else []

    def drop(self, unusable: Mask, reason: str) -> None:
        if count := int((self.usable & unusable).sum()):
            self.usable &= ~unusable
            self.notes.append(f"Left out {counted(count, 'row')} where {reason}.")


def _check_roles(by_role: ByRole, recipe: Recipe) -> None:
    if not by_role.targets:
        raise DataError("No column is the target. Choose the one to predict.")
    for target in by_role.targets:
        if target.kind == "time":
            raise DataError(f"The target “{target.name}” holds times. Choose a column of numbers or of classes.")
        if target.kind != "number" and len(by_role.targets) > 1:
            raise DataError(f"“{target.name}” holds words, so it must be the only target.")
        if target.kind != "number" and not recipe.classes:
            raise DataError(f"The target “{target.name}” holds words, so it can only be predicted as classes.")
    if recipe.classes and len(by_role.targets) > 1:
        raise DataError("Classes are predicted for one target at a time. Give the other targets another role.")
    if recipe.classes and recipe.series:
        raise DataError("Classes cannot be forecast as a time series. Predict them from input columns.")
    if recipe.classes and not by_role.inputs:
        raise DataError("No column is an input. Choose some.")
    if not (by_role.inputs or recipe.series):
        raise DataError("No column is an input. Choose some, or treat the table as a time series.")
    for role, columns in (("split", by_role.splits), ("group", by_role.groups)):
        if len(columns) > 1:
            raise DataError(f"Only one column can have the {role} role.")


def _check_weights(columns: list[Column]) -> None:
    if len(columns) > 1:
        raise DataError(f"“{columns[0].name}” and “{columns[1].name}” both give the rows' weights. Choose one.")
    for column in columns:
        if column.kind != "number":
            raise DataError(f"“{column.name}” must hold numbers to give the rows' weights.")
        check_row_weights(np.where(column.missing, 0.0, column.values), f"“{column.name}”")


def _only_where(counts: Mask, column: Column) -> Column:
    return replace(column, values=np.where(counts, column.values, np.nan)) if column.kind == "number" else column


def _table_order(time_columns: list[Column], recipe: Recipe, rows: int) -> Indices:
    """When the last rows are held out, a time column says which those are. Times may repeat."""
    if recipe.shuffle or not time_columns:
        return np.arange(rows)
    return joined_times(time_columns)[1].argsort(kind="stable")


def _part_names(by_role: ByRole, order: Indices, sieve: _Sieve) -> NDArray[np.str_] | None:
    """Each row's part, if a column gives it."""
    if not by_role.splits:
        return None
    names = part_names(by_role.splits[0])[order]
    sieve.drop(names == "", "the split column is empty")
    tested = np.strings.startswith(names, "Test")
    for _, lags in by_role.lagged:
        sieve.drop(any_lag(tested, lags) & ~tested, "the lags would let test rows into training")
    return names


def _keys(table: Table, by_role: ByRole, recipe: Recipe, rows: Indices) -> tuple[Keys, Repeats]:
    if recipe.series:
        return np.arange(len(rows), dtype=np.uint64), Repeats(np.arange(len(rows)))

    def taken(columns: Sequence[Column]) -> list[Column]:
        return [replace(column, values=column.values[rows]) for column in columns]

    group = next(iter(taken(by_role.groups)), None)
    infer = recipe.find_repeats and not table.textbook
    targets = [as_positions(target) if recipe.classes else target for target in taken(by_role.targets)]
    repeats = find_repeats(taken(by_role.inputs), targets, group, infer, recipe.classes)
    roles = zip(table.columns, recipe.roles, strict=True)
    telling = by_role.groups or [column for column, role in roles if _tells_rows_apart(column, role)]
    # A formula's rows are made again whenever it is edited, so only their positions last.
    identity = content_keys([] if table.textbook else [column.values[rows] for column in telling], len(rows))
    keys = split_keys(identity, repeats.sets, recipe.split_seed if recipe.shuffle else None)
    return stratified(keys, targets[0].values) if recipe.classes and recipe.shuffle else keys, repeats


def _tells_rows_apart(column: Column, role: Role) -> bool:
    """Ignored columns count too, so that trying other inputs holds out the same rows.

    A target is left out, since it may be corrected, and so is a row number, which changes when rows are deleted.
    """
    if role in ("target", "weight") or column.kind == "text" or column.formula:
        return False
    return not (role == "ignored" and column.kind == "number" and (np.diff(column.values) > 0).all())


def _parted_repeats(keys: Keys, split: Split) -> list[str]:
    """Only a split column can part them."""
    if not (count := int(np.isin(keys[split.test], keys[split.training]).sum())):
        return []
    return [f"The split column tests on {counted(count, 'row')} with repeats in training, which flatters that score."]
