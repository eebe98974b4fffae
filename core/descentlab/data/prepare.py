"""From a table and a recipe to a data set. Whatever is learnt on the way comes from training rows alone."""

from collections import Counter

import numpy as np

from descentlab.arrays import Floats, Indices, Mask
from descentlab.data.dataset import Dataset, check_finite
from descentlab.data.recipe import Recipe
from descentlab.data.series import Series, any_lag, gather, timeline, unbroken
from descentlab.data.splits import Split, part_names, split_by_names, split_by_shares
from descentlab.data.table import Column, Table
from descentlab.data.time_axis import joined_times
from descentlab.data.variables import Variable, encode
from descentlab.errors import DataError

MAX_CATEGORIES = 200
MAX_INPUT_VALUES = 100_000_000
_FILLS_NAMED = 5

Lagged = list[tuple[Column, range]]


def prepare(table: Table, recipe: Recipe) -> Dataset:
    by_role: dict[str, list[Column]] = {role: [] for role in ("input", "target", "time", "split", "ignored")}
    for column, role in zip(table.columns, recipe.roles, strict=True):
        by_role[role].append(column)
    _check_roles(by_role, recipe)
    targets, lagged = by_role["target"], _lagged(by_role, recipe)

    line = timeline(by_role["time"], table.n_rows) if recipe.series else None
    order = line.order if line else _table_order(by_role["time"], recipe, table.n_rows)
    sieve = _Sieve(len(order), table.n_rows)
    sieve.drop(np.any([target.missing[order] for target in targets], axis=0), "the target is missing")
    if line:
        reach = max(lags[-1] for _, lags in lagged)
        sieve.usable[:reach] = False
        sieve.drop(~unbroken(line.slots, reach), "a gap in time comes shortly before")
    for column, lags in lagged:
        if column in targets:
            sieve.drop(any_lag(column.missing[order], lags), "an earlier value of the target is missing")
        elif recipe.missing_inputs == "drop":
            sieve.drop(any_lag(column.missing[order], lags), f"“{column.name}” is missing")
    rows, split = _split(by_role["split"], order, sieve, lagged, recipe)

    columns: dict[str, Floats] = {}
    inputs: list[Variable] = []
    fills = []
    for column, lags in lagged:
        seen = np.zeros(len(order), bool)
        seen[rows[split.training]] = True
        variable, columns[column.name] = _describe(column, order, any_lag(seen[::-1], lags)[::-1])
        if column in targets or recipe.missing_inputs == "drop":
            variable = variable._replace(fill=None)
        elif filled := int(any_lag(column.missing[order], lags)[rows].sum()):
            fills.append(f"“{column.name}” with {variable.show(variable.fill or 0)} in {_rows(filled)}")
        inputs += [variable._replace(lag=lag) for lag in lags]
    if fills:
        more = f"; and {len(fills) - _FILLS_NAMED} more columns" if len(fills) > _FILLS_NAMED else ""
        sieve.notes.append(f"Filled missing inputs from the training rows: {'; '.join(fills[:_FILLS_NAMED])}{more}.")
    if (size := len(rows) * sum(len(variable.features) for variable in inputs)) > MAX_INPUT_VALUES:
        raise DataError(
            f"Lags and categories make {size:,} input values; the limit is {MAX_INPUT_VALUES:,}. Use fewer."
        )
    y = np.stack([target.values[order[rows]] for target in targets], axis=-1)
    check_finite(y, "The target")
    trained = y[split.training]
    outputs = [
        Variable(target.name, float(values.min()), float(values.max()), unit=target.unit)
        for target, values in zip(targets, trained.T, strict=True)
    ]
    series = line and Series(tuple(column.name for column in by_role["time"]), line, columns, rows)
    raw = gather(inputs, columns, rows)
    notes, flat = tuple(sieve.notes), len(targets) == 1
    return Dataset(tuple(inputs), tuple(outputs), raw, y, split, recipe.scaling, flat, notes, series, (table, recipe))


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


class _Sieve:
    """The rows that are still usable, and a sentence for each reason that removed some."""

    def __init__(self, timed: int, total: int) -> None:
        self.usable = np.ones(timed, bool)
        self.notes = [f"Left out {_rows(total - timed)} where the time is missing."] if timed < total else []

    def drop(self, unusable: Mask, reason: str) -> None:
        if count := int((self.usable & unusable).sum()):
            self.usable &= ~unusable
            self.notes.append(f"Left out {_rows(count)} where {reason}.")


def _check_roles(by_role: dict[str, list[Column]], recipe: Recipe) -> None:
    if not by_role["target"]:
        raise DataError("No column is the target. Choose the one to predict.")
    for target in by_role["target"]:
        if target.kind == "time":
            raise DataError(f"The target “{target.name}” holds times. Choose a column of numbers.")
        if target.kind != "number":
            raise DataError(
                f"The target “{target.name}” holds text. Descent Lab predicts numbers and does not offer "
                "classification: choose a column of numbers."
            )
    if not (by_role["input"] or recipe.series):
        raise DataError("No column is an input. Choose some, or treat the table as a time series.")
    if len(by_role["split"]) > 1:
        raise DataError("Only one column can have the split role.")


def _lagged(by_role: dict[str, list[Column]], recipe: Recipe) -> Lagged:
    """Each column that feeds the network, with the distances back at which it does."""
    first = recipe.horizon
    own = range(first, first + recipe.input_lags) if recipe.series and recipe.input_lags else range(1)
    past = [(target, range(first, first + recipe.lags)) for target in by_role["target"] if recipe.series]
    return past + [(column, own) for column in by_role["input"]]


def _table_order(time_columns: list[Column], recipe: Recipe, rows: int) -> Indices:
    """When the last rows are held out, a time column says which those are. Times may repeat."""
    if recipe.shuffle or not time_columns:
        return np.arange(rows)
    return joined_times(time_columns)[1].argsort(kind="stable")


def _split(
    split_columns: list[Column], order: Indices, sieve: _Sieve, lagged: Lagged, recipe: Recipe
) -> tuple[Indices, Split]:
    if split_columns:
        names = part_names(split_columns[0])[order]
        sieve.drop(names == "", "the split column is empty")
        tested = np.strings.startswith(names, "Test")
        for _, lags in lagged:
            sieve.drop(any_lag(tested, lags) & ~tested, "the lags would let test rows into training")
    rows = np.flatnonzero(sieve.usable)
    if not len(rows):
        advice = f"Use fewer lags than the series' {len(order):,} rows." if recipe.series else ""
        raise DataError(" ".join(["No rows are left to train on.", *(sieve.notes or [advice])]))
    if split_columns:
        return rows, split_by_names(names[rows])
    seed = recipe.split_seed if recipe.shuffle and not recipe.series else None
    return rows, split_by_shares(len(rows), recipe.validation, recipe.test, seed)


def _describe(column: Column, order: Indices, seen: Mask) -> tuple[Variable, Floats]:
    """An input as the training rows show it, and the whole column in raw form."""
    values = column.values[order]
    known = values[seen & ~column.missing[order]]
    if not len(known):
        raise DataError(f"The input “{column.name}” has no value in any training row. Ignore that column.")
    if column.kind in ("number", "time"):
        raw = encode(known)
        check_finite(raw[:, None], f"The input “{column.name}”")
        low, fill, high = map(float, np.quantile(raw, [0, 0.5, 1]))
        return Variable(column.name, low, high, column.kind, column.unit, fill=fill), encode(values)
    counts = Counter(known)
    if len(counts) > MAX_CATEGORIES:
        raise DataError(
            f"The input “{column.name}” has {len(counts):,} different texts; the limit for categories is "
            f"{MAX_CATEGORIES}. Ignore that column."
        )
    categories = tuple(sorted(counts))
    fill = float(categories.index(counts.most_common(1)[0][0]))
    variable = Variable(column.name, 0.0, len(categories) - 1.0, "category", "", categories, fill)
    return variable, encode(values, categories)
