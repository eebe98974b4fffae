"""Takes what SciPy loaded from a MATLAB file apart into plain arrays. Only the worker of `matlab` imports this."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io.matlab import MatlabFunction, MatlabObject, MatlabOpaque
from scipy.sparse import issparse

from descentlab.reading.arrays.array import Array, Unusable, Variable, as_variable
from descentlab.reading.arrays.mat_loading import Oversize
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


def variables_of(loaded: Iterable[tuple[str, Any]]) -> list[Variable]:
    parts = _Parts()
    found: list[Variable] = []
    for name, value in loaded:
        if isinstance(value, MatlabOpaque) and name == "None":  # Its name is among its fields.
            name = _text(value.item()[0])
        found += parts.variables(name, parts.plain(value), name)
    return found


class _Parts:
    """All the sparse matrices of a file share the limit, since they take no room until they are filled in."""

    def __init__(self) -> None:
        self._sparse_cells = 0

    def plain(self, value: Any) -> Any:
        """A sparse matrix is filled in, and text has a string for each row."""
        if issparse(value):
            self._sparse_cells += math.prod(value.shape)
            if self._sparse_cells > MAX_CELLS:
                return Oversize(value.shape)
            value = value.tocsc()
            value.check_format()  # A wrong index would be written outside the matrix.
            return value.toarray()
        if type(value) is not np.ndarray:
            return value
        if value.size > MAX_CELLS:
            return Oversize(value.shape)
        if not value.size:
            return np.empty((0, 0))
        return np.strings.rstrip(value).reshape(-1, 1) if value.dtype.kind == "U" else value

    def variables(self, name: str, value: Any, own_name: str) -> Iterator[Variable]:
        if isinstance(value, Unusable):
            yield value
        elif isinstance(value, Oversize):
            size = " × ".join(f"{length:,}" for length in value.shape)
            yield Unusable(name, f"has the size {size}, and the limit is {MAX_CELLS:,} cells")
        elif isinstance(value, MatlabOpaque | MatlabObject | MatlabFunction):
            kind = _class_of(value)
            remedy = _REMEDIES.get(kind, "Save its values as a matrix").format(name)
            yield Unusable(name, f"is a MATLAB {kind}, which cannot be read here. {remedy}")
        elif value is None:  # A struct without fields.
            return
        elif value.dtype.names:
            for field in value.dtype.names:
                values = value[field].ravel(order="F")
                yield from self.variables(
                    f"{name}.{field}", self.plain(values[0]) if len(values) == 1 else values, field
                )
        elif value.dtype == object:
            yield from self._from_cells(name, value, own_name)
        else:
            yield as_variable(name, value, own_name)

    def _from_cells(self, name: str, cells: NDArray[Any], own_name: str) -> Iterator[Variable]:
        values = [self.plain(value) for value in cells.ravel(order="F")]
        if all(type(value) is np.ndarray and value.size <= 1 and value.dtype.kind not in "OVc" for value in values):
            singles = np.fromiter((value.item() if value.size else None for value in values), object, len(values))
            yield _with_headings(as_variable(name, singles.reshape(cells.shape, order="F"), own_name))
        elif (steps := _time_steps(values)) is not None and len(cells) == 1:
            yield as_variable(name, steps, own_name)
        else:
            for place, value in enumerate(values[:_MOST_PARTS], 1):
                yield from self.variables(f"{name}{{{place}}}", value, f"{own_name}{{{place}}}")


def _class_of(value: Any) -> str:
    if isinstance(value, MatlabOpaque):
        *_, kind, _ = value.item()
        return _text(kind)
    return _text(value.classname) if isinstance(value, MatlabObject) else "function"


def _text(word: bytes | str) -> str:
    return word.decode(errors="replace") if isinstance(word, bytes) else word


def _time_steps(values: Sequence[Any]) -> NDArray[Any] | None:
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
