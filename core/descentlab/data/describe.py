"""From the chosen rows of a table to a data set. Whatever is learnt on the way comes from training rows alone."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.classes import class_positions, described_classes
from descentlab.data.dataset import Dataset, as_counts, check_finite
from descentlab.data.recipe import Recipe
from descentlab.data.scaling import median
from descentlab.data.selection import ByRole, Selection
from descentlab.data.series import Series, any_lag
from descentlab.data.variables import Variable, encode
from descentlab.data.zeros import about_zeros, unmeasured_zeros
from descentlab.reading.table import Column, Table

MAX_CATEGORIES = 200
MAX_INPUT_VALUES = 100_000_000
_FILLS_NAMED = 5
# A smaller code, such as -1, is measured too often to be taken for one outside the column that proved it.
_UNMISTAKABLE_CODE = 99


def describe(table: Table, recipe: Recipe, selection: Selection) -> Dataset:
    """The data set of these rows, with its inputs and targets as the training rows show them."""
    by_role = ByRole.of(table, recipe, selection.timeline)
    trained = np.zeros(len(selection.order), bool)
    trained[selection.rows[selection.split.training]] = True
    file_codes = {code for column in table.columns for code in column.codes}
    weights = by_role.weights[0].values[selection.order] if by_role.weights else None
    inputs: list[Variable] = []
    fills = []
    tame = dict(zip(by_role.targets, _target_values(by_role.targets, selection), strict=True))
    with_zeros = _with_doubtful_zeros(by_role, table, recipe, selection)
    fills_zeros = recipe.missing_inputs == "fill"
    for column, lags in by_role.lagged:
        ordered = replace(column, values=tame.get(column, column.values)[selection.order])
        if fills_zeros and column in with_zeros:
            ordered = replace(ordered, values=_without_zeros(ordered.values), codes=(*column.codes, 0.0))
        seen = any_lag(trained[::-1], lags)[::-1]
        variable = _variable(ordered, seen, None if recipe.series else weights)
        variable = variable._replace(
            codes=_codes(replace(column, codes=ordered.codes), variable, file_codes), formula=column.formula
        )
        if column in by_role.targets or recipe.missing_inputs == "drop":
            variable = variable._replace(fill=None)
        elif filled := int(any_lag(ordered.missing, lags)[selection.rows].sum()):
            fills.append(f"“{column.name}” with {variable.show(variable.fill or 0)} in {counted(filled, 'row')}")
        inputs += [variable._replace(lag=lag) for lag in lags]
    if recipe.classes:
        targets = [_class_target(by_role.targets[0], selection, weights)]
    else:
        targets = [_number_target(column, values[selection.order[trained]]) for column, values in tame.items()]
    on_zeros = [about_zeros(with_zeros, fills_zeros)] if with_zeros else []
    notes = (*selection.notes, *(decision.text for decision in on_zeros), *_fill_notes(fills))
    notes += tuple(decision.text for decision in selection.decisions)
    dataset = assemble(table, recipe, selection, inputs, targets, notes)
    return replace(dataset, decisions=(*on_zeros, *dataset.decisions))


def _with_doubtful_zeros(by_role: ByRole, table: Table, recipe: Recipe, selection: Selection) -> list[Column]:
    if not recipe.find_zeros or recipe.series or table.textbook:
        return []
    learnt = selection.order[selection.rows[selection.split.pooled().training]]
    return unmeasured_zeros(by_role.inputs, by_role.targets, learnt, recipe.classes)


def _without_zeros(values: Floats) -> Floats:
    return np.where(values == 0, np.nan, values)


def _number_target(column: Column, trained: Floats) -> Variable:
    if not len(known := trained[~np.isnan(trained)]):
        raise DataError(f"The target “{column.name}” has no value in any training row. Ignore that column.")
    return Variable(column.name, float(known.min()), float(known.max()), unit=column.unit)


def _class_target(column: Column, selection: Selection, weights: Floats | None) -> Variable:
    training = selection.split.training
    labels = column.values[selection.order[selection.rows]]
    trained_weights = None if weights is None else weights[selection.rows[training]]
    return described_classes(column.name, labels, training, trained_weights, column.label_type)


def assemble(
    table: Table,
    recipe: Recipe,
    selection: Selection,
    inputs: Sequence[Variable],
    targets: Sequence[Variable],
    notes: tuple[str, ...],
) -> Dataset:
    """Gather the rows' values. Nothing is decided here, so a stored data set comes back as it was."""
    if (size := len(selection.rows) * sum(len(variable.features) for variable in inputs)) > MAX_INPUT_VALUES:
        raise DataError(
            f"Lags and categories make {size:,} input values; the limit is {MAX_INPUT_VALUES:,}. Use fewer."
        )
    by_role = ByRole.of(table, recipe)
    values = {column.name: column.values for column in table.columns}
    values |= zip((column.name for column in by_role.targets), _target_values(by_role.targets, selection), strict=True)
    y = np.stack([values[target.column][selection.order[selection.rows]] for target in targets], axis=-1)
    if targets[0].categories:
        y = class_positions(targets[0], y[:, 0])[:, None]
    check_finite(np.where(np.isnan(y) & ~np.isnan(y).all(axis=1, keepdims=True), 0.0, y), "The target")
    sources = {variable.column: variable for variable in inputs if not variable.gives_season}
    columns = {name: encode(values[name][selection.order], variable.categories) for name, variable in sources.items()}
    columns |= {name: _without_zeros(columns[name]) for name, variable in sources.items() if 0 in variable.codes}
    time_columns = tuple(column.name for column in by_role.times)
    digits = tuple(column.digits for column in by_role.times)
    series = selection.timeline and Series(time_columns, selection.timeline, columns, selection.rows, digits)
    names = {target.column for target in targets}
    raw = [_lagged(v, series, v.column in names) if series else columns[v.column][selection.rows] for v in inputs]
    return Dataset(
        inputs=tuple(inputs),
        targets=tuple(targets),
        raw=np.stack(raw, axis=-1),
        y=y,
        split=selection.split,
        scaled=recipe.scaling,
        flat=len(targets) == 1,
        notes=notes,
        series=series,
        origin=(table, recipe),
        selection=selection,
        decisions=selection.decisions,
        given_keys=selection.keys,
        weights=as_counts(by_role.weights[0].values[selection.order[selection.rows]]) if by_role.weights else None,
    )


def _lagged(variable: Variable, series: Series, is_target: bool) -> Floats:
    """A target's own lags are carried over a gap. Those of another input are missing there."""
    if variable.gives_season:
        return encode(series.times)
    slots = series.timeline.slots[series.rows] - variable.lag
    values = series.at(variable.column, slots)
    needs_carrying = (is_target or variable.fill is None) and np.isnan(values).any()
    return series.latest_at(variable.column, slots) if needs_carrying else values


def raw_rows(dataset: Dataset, table_rows: Indices) -> Floats:
    """The raw inputs of any rows of a data set's table, whether or not it uses them. It must not be a series."""
    return np.column_stack([encode(dataset.table[v.column].values[table_rows], v.categories) for v in dataset.inputs])


def _target_values(targets: Sequence[Column], selection: Selection) -> list[Floats]:
    """Each target's whole column, with NaN for its wild values."""
    columns = [target.values.copy() if selection.wild else target.values for target in targets]
    for row, target in selection.wild:
        columns[target][row] = np.nan
    return columns


def _variable(column: Column, seen: Mask, row_weights: Floats | None) -> Variable:
    """An input as the rows that training has `seen` show it."""
    known = column.values[seen & ~column.missing]
    weights = None if row_weights is None else row_weights[seen & ~column.missing]
    if not len(known):
        raise DataError(f"The input “{column.name}” has no value in any training row. Ignore that column.")
    if column.kind in ("number", "time"):
        raw = encode(known)
        check_finite(raw[:, None], f"The input “{column.name}”")
        low = float(raw.min())
        high = float(raw.max())
        return Variable(
            column.name, low, high, column.kind, column.unit, fill=median(raw, weights), digits=column.digits
        )
    counts = _counts(known, weights)
    if len(counts) > MAX_CATEGORIES:
        raise DataError(
            f"The input “{column.name}” has {len(counts):,} different texts; the limit for categories is "
            f"{MAX_CATEGORIES}. Ignore that column."
        )
    categories = tuple(sorted(counts))
    commonest = float(categories.index(max(counts, key=counts.__getitem__)))
    total = sum(counts.values())
    shares = tuple(counts[category] / total for category in categories)
    return Variable(column.name, 0.0, len(categories) - 1.0, "category", "", categories, commonest, shares=shares)


def _counts(words: NDArray[np.object_], weights: Floats | None) -> Mapping[str, float]:
    if weights is None:
        return Counter(words)
    counts: defaultdict[str, float] = defaultdict(float)
    for word, weight in zip(words, weights.tolist(), strict=True):
        counts[word] += weight
    return counts


def _codes(column: Column, variable: Variable, file_codes: set[float]) -> tuple[float, ...]:
    """The column's own codes for a missing value, and those of other columns that lie far outside its range."""
    if column.kind != "number":
        return ()
    width = variable.high - variable.low
    borrowed = {
        code
        for code in file_codes
        if abs(code) >= _UNMISTAKABLE_CODE
        and not variable.low - width <= code <= variable.high + width
        and code not in column.values
    }
    return tuple(sorted({*column.codes, *borrowed}))


def _fill_notes(fills: list[str]) -> list[str]:
    if not fills:
        return []
    more = f"; and {counted(len(fills) - _FILLS_NAMED, 'more column')}" if len(fills) > _FILLS_NAMED else ""
    return [f"Filled missing inputs from the training rows: {'; '.join(fills[:_FILLS_NAMED])}{more}."]
