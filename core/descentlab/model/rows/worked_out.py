"""Inputs that were added to the training table by a formula. New rows may give the formula's columns instead.

A formula may come from anyone's model file, so it goes through the same restricted parser as a typed one.
"""

from collections.abc import Mapping, Sequence
from statistics import mode

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.data.column_formula import ColumnFormula
from descentlab.data.variables import Variable
from descentlab.model.rows.cells import UNREADABLE
from descentlab.model.rows.given import has_all
from descentlab.reading.notes import Notes
from descentlab.reading.table import Column
from descentlab.reading.typed import as_text
from descentlab.reading.values.cells import written_number

# A smaller code for a missing value, such as -1, may well be a measurement in another column.
_UNMISTAKABLE_CODE = 99
_CELLS_FOR_UNIT = 400  # The first cells of a column, from which its unit is taken.


def to_read(variables: Sequence[Variable], names: Sequence[str]) -> list[Variable]:
    """The columns to look for among these names: the variables' own or, for an absent one, those of its formula."""
    absent = [v for v in variables if v.formula and not v.lag and not has_all([v], names)]
    if not absent:
        return list(variables)
    wanted = {variable.name: variable for variable in variables if variable not in absent}
    codes = tuple({code for variable in variables for code in variable.codes if abs(code) >= _UNMISTAKABLE_CODE})
    for variable in absent:
        for source in _formula_of(variable).sources:
            wanted.setdefault(source, Variable(source, 0.0, 0.0, codes=codes))
    return list(wanted.values())


def with_given_unit(source: Variable, column: Column, notes: Notes) -> Variable:
    """A model knows the units of its inputs only. Any other column is taken in the one that most of its cells carry."""
    numbers = [number for number in map(written_number, as_text(column.values[:_CELLS_FOR_UNIT])) if number]
    if source.known_unit or not numbers:
        return source
    unit = mode(number.unit for number in numbers)
    if unit:
        notes.add(f"Took “{source.name}” in {unit}. The model cannot check that it was trained on that unit.")
    return source._replace(unit=unit)


def completed(variables: Sequence[Variable], read: Sequence[Variable], raw: Floats) -> Floats:
    """The raw matrix of the variables, from that of the columns which `to_read` named."""
    if list(variables) == list(read):
        return raw
    columns = {variable.name: (variable, values) for variable, values in zip(read, raw.T, strict=True)}
    whole = np.empty((len(raw), len(variables)))
    for position, variable in enumerate(variables):
        if variable in read:
            _, whole[:, position] = columns[variable.name]
        else:
            whole[:, position] = _worked_out(variable, columns)
    return whole


def followers(inputs: Sequence[Variable]) -> list[int]:
    """The positions of the inputs that follow from the others, and so need no field or slider of their own."""
    free = {variable.name for variable in inputs if not variable.formula}
    found = []
    for position, variable in enumerate(inputs):
        try:
            if variable.formula and not variable.lag and free.issuperset(_formula_of(variable).sources):
                found.append(position)
        except DataError:
            continue  # With a formula that cannot be read, it is an input like any other.
    return found


def with_followers(inputs: Sequence[Variable], raw: Floats) -> Floats:
    """A copy of a raw matrix in which each of the `followers` has been worked out afresh."""
    fresh = raw.copy()
    if not any(variable.formula for variable in inputs):
        return fresh
    columns = {variable.name: (variable, values) for variable, values in zip(inputs, raw.T, strict=True)}
    for position in followers(inputs):
        fresh[:, position] = _worked_out(inputs[position], columns)
    return fresh


def _formula_of(variable: Variable) -> ColumnFormula:
    try:
        return ColumnFormula.of(variable.formula)
    except DataError as error:
        raise DataError(f"“{variable.name}” is not there, and cannot be worked out. {error}") from None


def _worked_out(variable: Variable, columns: Mapping[str, tuple[Variable, Floats]]) -> Floats:
    formula = _formula_of(variable)
    sources = {name: columns[name] for name in formula.sources}
    known = {name: np.where(source.missing(raw), np.nan, raw) for name, (source, raw) in sources.items()}
    unreadable = np.any([values == UNREADABLE for values in known.values()], axis=0)
    return np.where(unreadable, UNREADABLE, formula.values(known))
