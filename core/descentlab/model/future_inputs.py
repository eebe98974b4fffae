"""The other inputs of a series in the steps that are forecast: as typed, as the table gave them, or as expected."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import DataError
from descentlab.common.frames import is_frame
from descentlab.data.variables import Variable
from descentlab.model.model import Model
from descentlab.model.rolling import other_inputs
from descentlab.model.series_end import padded
from descentlab.reading.notes import listed


class FutureInputs(NamedTuple):
    columns: dict[str, Floats]  # Raw and without gaps, from the model's last window to the last step.
    informed: int  # For how many steps they are all given.
    notes: tuple[str, ...]


def future_inputs(model: Model, steps: int, typed: Mapping[str, Any]) -> FutureInputs:
    """`typed` has, for some columns, one value for all steps or a value for each of the first."""
    series_end = model.series_end
    assert series_end is not None
    variables = {variable.column: variable for variable in other_inputs(model)}
    if is_frame(typed):
        typed = _columns_among(typed, variables)
    if unknown := [f"“{name}”" for name in typed if name not in variables]:
        own = f"Its inputs are {listed([f'“{name}”' for name in variables])}." if variables else "It has no others."
        raise DataError(f"The model has no input {listed(unknown)} whose future can be given. {own}")
    known = series_end.known
    columns = {}
    informed = steps
    notes = []
    for name, variable in variables.items():
        values = padded(series_end.columns[name], known + steps)
        if name in typed:
            given = _read(variable, typed[name], steps)
            values[known:] = np.where(np.isnan(given), values[known:], given)
            low, high = variable.usual_range
            if not variable.categories and ((given < low) | (given > high)).any():
                ends = f"{variable.show(variable.low)} to {variable.show(variable.high)}"
                notes.append(f"Some values of “{name}” are outside its training range, {ends}.")
        # An input that is only used late need not be known to the end.
        delay = min(other.lag for other in model.inputs if other.column == name)
        if len(gaps := np.flatnonzero(np.isnan(values[known : len(values) - delay]))):
            informed = min(informed, int(gaps[0]))
            notes.append(f"Where “{name}” is not given, {_assumption(model, name, values[: known + gaps[0]])}.")
        columns[name] = _completed(model, name, values)
    return FutureInputs(columns, informed, tuple(notes))


def slips_in(
    model: Model, typed: Mapping[str, Sequence[str]], checkpoint: Checkpoint = never_cancel
) -> dict[tuple[str, int], str]:
    """Why each text that cannot be used is refused, by its column and its step from 0."""
    slips: dict[tuple[str, int], str] = {}
    for variable in other_inputs(model):
        texts = typed.get(variable.column, ())
        if not _refusal(variable, texts):
            continue
        reasons = {}
        for text in set(texts) - {""}:
            checkpoint()
            reasons[text] = _refusal(variable, [text])
        # Texts that can each be read may still disagree, as in their decimal marks.
        together = _refusal(variable, ["" if reasons.get(text) else text for text in texts])
        own = {(variable.column, step): reasons[text] or together for step, text in enumerate(texts) if text}
        slips |= {cell: reason for cell, reason in own.items() if reason}
    return slips


def _refusal(variable: Variable, texts: Sequence[str]) -> str:
    try:
        _read(variable, texts, len(texts))
    except DataError as error:
        return str(error)
    return ""


def _columns_among(frame: Any, variables: Mapping[str, Variable]) -> dict[str, Any]:
    """A frame may have other columns too, such as the time. If it has no input at all, each is named as a slip."""
    from descentlab.reading.frames import columns_in

    zones = {name: variable.unit for name, variable in variables.items()}
    columns = {column.name: column.values for column in columns_in(frame, zones)}
    return {name: values for name, values in columns.items() if name in variables} or columns


def _read(variable: Variable, given: Any, steps: int) -> Floats:
    from descentlab.model.rows.reading import read_values  # It loads the reader, which most forecasts do not need.

    values = read_values(variable, given)
    if variable.categories and (unknown := variable.unknown(values)).any():
        word = np.atleast_1d(np.asarray(given, dtype=object))[unknown][0]
        raise DataError(f"“{variable.column}” was never “{word}”. It can be {listed(variable.categories)}.")
    return np.full(steps, values[0]) if np.ndim(given) == 0 else padded(values, steps)


def _assumption(model: Model, name: str, before: Floats) -> str:
    assert model.series_end is not None
    habit = model.series_end.habits.get(name)
    if habit is None:
        return "it is held at its last value"
    if np.isin(before[~np.isnan(before)][-1:], habit.lasting).any():
        course = "stays at its last value"
    elif len(habit.cycle) > 1:
        course = "follows its usual cycle"
    else:
        course = "stays at its last value" if habit.persistence == 1 else "returns to its usual value"
    return f"it {course}, and the band allows for the doubt" if model.outlook else f"it {course}"


def _completed(model: Model, name: str, values: Floats) -> Floats:
    assert model.series_end is not None
    places = np.arange(len(values))
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, places))
    habit = model.series_end.habits.get(name)
    if habit is None:
        return values[latest]
    expected = habit.after(values[latest], latest - (model.series_end.known - 1), places - latest)
    return np.where(np.isnan(values), expected, values)
