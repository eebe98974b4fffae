"""The variables of a MATLAB file, with its structs and cell arrays taken apart into columns."""

import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.errors import DataError
from descentlab.reading.arrays.array import Array, Unusable, Variable, as_variable
from descentlab.reading.arrays.mat_format import MatFile, Other, Oversize, Struct, Value
from descentlab.reading.limits import MAX_CELLS

# A cell array of matrices is taken apart into this many variables at most.
_MOST_PARTS = 1000
_REMEDIES = {
    "table": "In MATLAB, save it with writetable({0}, '{0}.csv')",
    "timetable": "In MATLAB, save it with writetimetable({0}, '{0}.csv')",
    "dataset": "In MATLAB, save it with writetable(dataset2table({0}), '{0}.csv')",
    "string": "Save cellstr({0}) in its place",
    "categorical": "Save cellstr({0}) in its place",
    "datetime": "Save cellstr({0}) in its place",
    "duration": "Save seconds({0}) in its place",
}


def read_mat(content: bytes, tick: Callable[[], None]) -> list[Variable]:
    try:
        # The variable without a name holds the insides of objects.
        named = [(name, value) for name, value in MatFile(content, tick).variables() if name]
    except DataError:
        raise
    except (ValueError, IndexError, OverflowError, struct.error, zlib.error) as error:
        raise DataError(f"The MATLAB file is damaged or incomplete ({error}).") from error
    return [variable for name, value in named for variable in _variables(name, value, name)]


def _variables(name: str, value: Value, own_name: str) -> Iterator[Variable]:
    if isinstance(value, Oversize):
        size = " × ".join(f"{length:,}" for length in value.shape)
        yield Unusable(name, f"has the size {size}, and the limit is {MAX_CELLS:,} cells")
    elif isinstance(value, Other):
        remedy = _REMEDIES.get(value.kind, "Save its values as a matrix").format(name)
        yield Unusable(name, f"is a MATLAB {value.kind}, which cannot be read here. {remedy}")
    elif isinstance(value, Struct):
        for field, values in value.fields.items():
            column = values[0] if len(values) == 1 else np.fromiter(values, object, len(values))
            yield from _variables(f"{name}.{field}", column, field)
    elif value.dtype == object:
        yield from _from_cells(name, value, own_name)
    else:
        yield as_variable(name, value, own_name)


def _from_cells(name: str, cells: NDArray[Any], own_name: str) -> Iterator[Variable]:
    values = cells.ravel().tolist()
    if all(isinstance(value, np.ndarray) and value.size <= 1 and value.dtype.kind not in "Oc" for value in values):
        singles = np.fromiter((value.item() if value.size else None for value in values), object, len(values))
        yield _with_headings(as_variable(name, singles.reshape(cells.shape), own_name))
    elif (steps := _time_steps(values)) is not None and len(cells) == 1:
        yield as_variable(name, steps, own_name)
    else:
        for place, value in enumerate(cells.ravel(order="F")[:_MOST_PARTS], 1):
            yield from _variables(f"{name}{{{place}}}", value, f"{own_name}{{{place}}}")


def _time_steps(values: Sequence[Value]) -> NDArray[Any] | None:
    """MATLAB's network apps keep a series as a row of cells, each with a column of numbers for one step."""
    steps = [value for value in values if isinstance(value, np.ndarray) and value.dtype.kind in "fiub"]
    shapes = {step.shape for step in steps}
    are_steps = len(steps) == len(values) and len(shapes) == 1 and steps[0].shape[1:] == (1,)
    return np.hstack(steps) if are_steps and len(steps) > len(steps[0]) else None


def _with_headings(variable: Variable) -> Variable:
    """A sheet that was read into a cell array has its names in the first row."""
    if isinstance(variable, Unusable) or min(variable.values.shape) < 2:
        return variable
    first, *_, last = variable.values
    if all(isinstance(cell, str) for cell in first) and not all(isinstance(cell, str) for cell in last):
        return Array(variable.name, variable.own_name, variable.values[1:], tuple(first))
    return variable
