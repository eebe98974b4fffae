"""Tables of predictions: for new rows, beside their own columns, and for a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Mask
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.data.log_loss import EVEN
from descentlab.data.variables import Variable
from descentlab.model.diagnostics import outputs_of
from descentlab.model.flags import PROBLEMS, UNFAMILIAR_WORDS, Flag, Flags
from descentlab.model.forecast import Forecast
from descentlab.model.future_inputs import future_inputs
from descentlab.model.model import Model
from descentlab.model.rolling import other_inputs
from descentlab.model.rows.reading import read_rows
from descentlab.model.rows.scoring import scores
from descentlab.model.table_files import PLAIN, Dialect
from descentlab.reading.table import Column, Table
from descentlab.reading.verbatim import Cells

_PROBLEMS_NAMED = 3
_ROWS_AT_ONCE = 65_536  # Their warnings need copies of them, and a file may have millions.


@dataclass(frozen=True, eq=False)
class Predictions:
    """`table` has the given columns as they came, under their own headings, and then those that were added."""

    table: Table
    added: int
    dialect: Dialect = PLAIN  # That of the given cells.
    sample: bytes = b""  # As in `Cells`.
    scores: tuple[str, ...] = ()  # Sentences on the errors, if the rows came with their targets.


def predict_table(
    model: Model, given: Table | Cells, level: float = 0.95, checkpoint: Checkpoint = never_cancel
) -> Predictions:
    """Adds each target's prediction, with its interval or its classes' probabilities, and a column of warnings."""
    rows = read_rows(model, given)
    outputs = outputs_of(model, rows.raw, checkpoint)
    outputs[rows.unreadable.any(axis=1)] = np.nan
    flags = model.input_flags(rows.raw)
    flags[rows.unreadable] = Flag.UNREADABLE
    added = _class_columns(model, outputs) if model.classes else _number_columns(model, rows.raw, outputs, level)
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, max(len(flags), 1), _ROWS_AT_ONCE)]
    warnings = np.concatenate([_warnings(model, rows.raw[part], flags[part]) for part in parts])
    added.append(Column("Warning", "text", warnings))

    table = given.table if isinstance(given, Cells) else given
    headings = given.headings if isinstance(given, Cells) else [column.name for column in table.columns]
    own = [replace(column, name=heading) for column, heading in zip(table.columns, headings, strict=True)]
    added = [replace(column, name=_unused_name(column.name, headings)) for column in added]
    notes = (
        *_summary(warnings != "", unpredicted=int(np.isnan(outputs[:, 0]).sum())),
        *rows.faults,
        *table.notes,
        *rows.notes,
    )
    dialect = Dialect.of(given.writing) if isinstance(given, Cells) else PLAIN
    sample = given.sample if isinstance(given, Cells) else b""
    whole = Table((*own, *added), table.name, notes)
    return Predictions(whole, len(added), dialect, sample, scores(model, given, outputs, warnings != ""))


def _number_columns(model: Model, raw: Floats, outputs: Floats, level: float) -> list[Column]:
    bounds = model.interval(raw, outputs, level) if model.spreads else ()
    columns = []
    for i, target in enumerate(model.targets):
        columns.append(Column(f"Predicted {target.name}", "number", outputs[:, i]))
        for side, values in zip(("low", "high"), bounds, strict=False):
            columns.append(Column(f"{target.name}, {100 * level:g}% {side}", "number", values[:, i]))
    return columns


def _class_columns(model: Model, probabilities: Floats) -> list[Column]:
    (target,) = model.targets
    name = f"Predicted {target.name}"
    chosen = model.chosen(probabilities)
    if target.label_type in ("integer", "float"):
        labels = Column(name, "number", np.array([*target.classes, np.nan])[chosen])
    else:
        labels = Column(name, "category", np.array([*target.categories, ""], dtype=object)[chosen])
    headings = [f"Probability of {label}" for label in target.categories]
    if model.cut and model.cut.probability != EVEN:  # A CSV file has no other place to say so.
        headings[model.cut.position] += f" (threshold {model.cut.probability:.6g})"
    by_class = zip(headings, probabilities.T, strict=True)
    return [labels, *(Column(heading, "number", values) for heading, values in by_class)]


def doubts_about(model: Model, raw: Floats) -> str:
    """The flags of one raw row, given as (1, inputs), in words."""
    return str(_warnings(model, raw, model.input_flags(raw))[0])


def _problems_of(inputs: Sequence[Variable], flags: Flags) -> str:
    """One row's flags in words, the gravest first."""
    flagged = sorted(np.flatnonzero(flags).tolist(), key=lambda position: -int(flags[position]))
    phrases = [_problem(inputs[i], Flag(int(flags[i]))) for i in flagged[:_PROBLEMS_NAMED]]
    more = len(flagged) - len(phrases)
    return "; ".join([*phrases, f"and {more:,} more"] if more else phrases)


def _problem(variable: Variable, flag: Flag) -> str:
    words = f"{variable.name} {PROBLEMS[flag]}"
    if flag == Flag.OUTSIDE:
        return f"{words} of {variable.show(variable.low)} to {variable.show(variable.high)}"
    return words


def _unfamiliar_together(model: Model, raw: Floats, flags: Flags) -> Mask:
    """The rows that would be unfamiliar even with each input in its range. A slight excess must not hide that."""
    lows = [variable.low for variable in model.inputs]
    highs = [variable.high for variable in model.inputs]
    within = np.where(flags == Flag.OUTSIDE, raw.clip(lows, highs), raw)
    is_all_known = flags.max(axis=1) <= Flag.OUTSIDE
    unfamiliar: Mask = is_all_known & (model.remoteness(within) > 1)
    return unfamiliar


def _warnings(model: Model, raw: Floats, flags: Flags) -> NDArray[np.object_]:
    warnings = np.full(len(flags), "", object)
    worded: dict[bytes, str] = {}
    for row in np.flatnonzero(flags.any(axis=1)).tolist():
        pattern = flags[row].tobytes()
        if pattern not in worded:
            worded[pattern] = _problems_of(model.inputs, flags[row])
        warnings[row] = worded[pattern]
    for row in np.flatnonzero(_unfamiliar_together(model, raw, flags)).tolist():
        warnings[row] = f"{UNFAMILIAR_WORDS} together; also, {warnings[row]}" if warnings[row] else UNFAMILIAR_WORDS
    return warnings


def _summary(warned: Mask, unpredicted: int) -> list[str]:
    if not (flagged := int(warned.sum())):
        return []
    without = f", and {unpredicted:,} {'has' if unpredicted == 1 else 'have'} no prediction" if unpredicted else ""
    return [f"{flagged:,} of {len(warned):,} rows {'has' if flagged == 1 else 'have'} a warning{without}."]


def _unused_name(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += " (new)"
    return name


def forecast_table(model: Model, found: Forecast, level: float) -> Table:
    assert model.series_end is not None
    columns = [Column(model.series_end.time_name, "time" if found.times.dtype.kind == "M" else "number", found.times)]
    values, low, high = (array.reshape(len(found.times), -1) for array in (found.values, found.low, found.high))
    for i, target in enumerate(model.targets):
        columns.append(Column(target.name, "number", values[:, i]))
        whose = f"{target.name}, " if len(model.targets) > 1 else ""
        for side, bounds in (("low", low), ("high", high)) if model.spreads else ():
            columns.append(Column(f"{whose}{100 * level:g}% {side}", "number", bounds[:, i]))
    return Table(tuple(columns), "Forecast", found.notes)


class ForecastPlan(NamedTuple):
    """The forecast that a person has asked for."""

    steps: int | None  # None leaves it to whatever shows the forecast.
    level: float
    inputs: Mapping[str, Sequence[str]]  # As they were typed, for the first steps.


def inputs_ahead(model: Model, steps: int, given: Mapping[str, Sequence[str]]) -> dict[str, Floats]:
    """The other inputs for each step, as they were given or assumed."""
    assert model.series_end is not None
    columns = future_inputs(model, steps, given).columns
    return {name: values[model.series_end.known :] for name, values in columns.items()}


def input_columns(model: Model, inputs: Mapping[str, Floats]) -> list[Column]:
    """What `inputs_ahead` gave, to stand beside the forecast."""
    return [_as_column(variable, inputs[variable.column]) for variable in other_inputs(model)]


def _as_column(variable: Variable, raw: Floats) -> Column:
    if variable.kind == "number":
        return Column(variable.column, "number", raw, variable.unit)
    words = [variable.show(value) if value >= 0 else "" for value in raw.tolist()]
    return Column(variable.column, "text", np.array(words, dtype=object))
