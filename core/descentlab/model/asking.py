"""The names and values in a question to a model, read as its columns and their raw values."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from math import isinf, isnan
from numbers import Real
from typing import Any

from descentlab.common.errors import OptionError
from descentlab.data.variables import Variable
from descentlab.model.model import Model
from descentlab.model.rows.given import loosely
from descentlab.model.rows.reading import read_values
from descentlab.reading.values.cells import written_bound

_NAMES_LISTED = 8
Plain = float | str | None  # A number, a category or a time in words, or a missing value.


def position_of(name: object, names: Sequence[str], what: str) -> int:
    """A name may differ in case and spacing, and may lack whatever follows it in brackets."""
    text = str(name)
    if text in names:
        return names.index(text)
    for spellings in (names, [re.split(r"[(\[]", each)[0] for each in names]):
        matches = [i for i, each in enumerate(spellings) if loosely(each) == loosely(text)]
        if len(matches) > 1:
            raise OptionError(f"“{text}” could be “{names[matches[0]]}” or “{names[matches[1]]}”. Write which.")
        if matches:
            return matches[0]
    near = get_close_matches(text, names, 1)
    hint = f"Did you mean “{near[0]}”?" if near else f"It has {in_quotes(names)}."
    raise OptionError(f"The model has no {what} “{text}”. {hint}")


def by_position(given: Mapping[Any, Any] | None, names: Sequence[str], what: str) -> dict[int, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise OptionError(f"Give a dict that has a name for each {what}, not a {type(given).__name__}.")
    found = {}
    for name, value in given.items():
        if (position := position_of(name, names, what)) in found:
            raise OptionError(f"“{names[position]}” is given twice.")
        found[position] = value
    return found


def in_quotes(names: Sequence[str]) -> str:
    listed = ", ".join(f"“{name}”" for name in names[:_NAMES_LISTED])
    return listed if len(names) <= _NAMES_LISTED else f"{listed} and {len(names) - _NAMES_LISTED:,} more"


def input_names(model: Model) -> list[str]:
    return [variable.name for variable in model.inputs]


def brief_names(model: Model, positions: Sequence[int]) -> dict[int, str]:
    """For lists and axes: the inputs' short names, unless two would then be the same."""
    short = {i: model.inputs[i].short_name for i in positions}
    return short if len(set(short.values())) == len(short) else {i: model.inputs[i].name for i in positions}


def predicted(model: Model) -> list[Variable]:
    """A variable for each column of `Model.outputs`: the targets, or the probabilities of the classes."""
    if not model.classes:
        return list(model.targets)
    return [Variable(f"Probability of {name}", 0.0, 1.0) for name in model.targets[0].categories]


def output_names(model: Model) -> list[str]:
    """What a question calls the columns of `Model.outputs`: the targets, or the classes."""
    return list(model.targets[0].categories) if model.classes else [target.name for target in model.targets]


def value_or_missing(variable: Variable, given: Any) -> float:
    """One value in raw form. NaN if it is missing."""
    if variable.kind == "number" and isinstance(given, Real) and not isinf(given):
        return float(given)
    values = read_values(variable, given)
    if len(values) != 1:
        raise OptionError(f"“{variable.name}” takes one value here, not {len(values)}.")
    if variable.categories and variable.unknown(values)[0]:
        raise OptionError(f"“{variable.name}” has no category “{given}”. It has {in_quotes(variable.categories)}.")
    return float(values[0])


def known_value(variable: Variable, given: Any) -> float:
    # Here "<5" would be a wish, and not a measurement to be halved.
    if isinstance(given, str) and not variable.categories and written_bound(given):
        raise OptionError(f"“{variable.name}” takes a value here, not the bound “{given.strip()}”.")
    value = value_or_missing(variable, given)
    if isnan(value) or value in variable.codes:
        raise OptionError(f"“{variable.name}” is missing. Give it a value.")
    return value


def plain(variable: Variable, raw: float) -> Plain:
    """A raw value as `Model.predict` takes it."""
    if isnan(raw):
        return None
    return float(raw) if variable.kind == "number" else variable.show(raw)
