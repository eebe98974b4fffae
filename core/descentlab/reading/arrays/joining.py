"""Sets variables that have the same samples side by side, and names their columns."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.reading.arrays.array import Array
from descentlab.reading.limits import check_cells
from descentlab.reading.notes import Notes
from descentlab.reading.structure.header import distinct_names
from descentlab.reading.table import Column
from descentlab.reading.typed import categories_of, column_of

_TARGET = re.compile(r"y(_?(train|test|val|data)\w*)?|(train|test)_?y|.*(target|output|response|label)s?", re.I)
# MATLAB's network apps call the inputs x or p, and the targets t.
_INPUT = re.compile(r"[xp]|.*inputs?", re.IGNORECASE)


class Samples(NamedTuple):
    """Arrays that each hold `length` samples, in their rows or in their columns."""

    arrays: tuple[Array, ...]
    length: int
    is_by_column: bool = False  # Settles it for a square matrix, whose shape cannot.

    @property
    def cells(self) -> int:
        return sum(array.values.size for array in self.arrays)

    def is_turned(self, array: Array) -> bool:
        rows, columns = array.values.shape
        if rows == columns and not array.headings:
            return self.is_by_column or any(len(other.values) != self.length for other in self.arrays)
        return bool(rows != self.length)


def targets_among(samples: Samples) -> list[Array]:
    """The arrays whose names say that they are to be predicted from the others."""
    named = [array for array in samples.arrays if _TARGET.fullmatch(array.own_name)]
    has_inputs = any(_INPUT.fullmatch(array.own_name) for array in samples.arrays)
    if not named and has_inputs and len(samples.arrays) == 2:
        named = [array for array in samples.arrays if array.own_name.lower() == "t" and not _is_clock(array)]
    return named if len(named) < len(samples.arrays) else []


def _is_clock(array: Array) -> bool:
    """Times rise by even steps."""
    if not array.is_vector or array.values.dtype.kind not in "fiu":
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(array.values.ravel().astype(float))
        return bool(len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]))


def joined(samples: Samples, notes: Notes) -> list[Column]:
    """The last column is the likeliest to be taken for the target, so targets come last, and matrices first."""
    check_cells(samples.length, samples.cells // samples.length)
    targets = targets_among(samples)
    is_record = bool(samples.arrays[0].struct)  # Its fields are in the order that their author chose.
    arrays = samples.arrays if is_record else sorted(samples.arrays, key=lambda a: (a in targets, a.is_vector))
    uses = Counter(array.own_name for array in arrays)
    columns = []
    for array in arrays:
        matrix = array.values.T if samples.is_turned(array) else array.values
        name = array.own_name if uses[array.own_name] == 1 else array.name
        # The role of a column is guessed from its name, which "t" or "T 2" would not show.
        if targets == [array] and (matrix.shape[1] > 1 or name.lower() == "t"):
            name = "Target"
        if array in targets and not array.headings and _marks_classes(matrix):
            classes = range(1, matrix.shape[1] + 1)
            notes.add(f"Read {array.name} as the classes 1 to {len(classes)}, since it marks one for each sample.")
            columns.append(categories_of(name, classes, matrix.argmax(axis=1)))
            continue
        is_nameless = len(arrays) == 1 and not is_record
        numbered = [f"{'Column' if is_nameless else name} {place}" for place in range(1, matrix.shape[1] + 1)]
        headings = array.headings or (numbered if is_nameless or len(numbered) > 1 else [name])
        columns += map(column_of, headings, matrix.T)
    names = distinct_names([column.name.strip() for column in columns], len(columns))
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def _marks_classes(matrix: NDArray[Any]) -> bool:
    """MATLAB's pattern recognition has a row of 0 and 1 for each class."""
    if matrix.dtype.kind not in "fiub" or matrix.shape[1] < 2:
        return False
    return bool(((matrix == 0) | (matrix == 1)).all() and (matrix.sum(axis=1) == 1).all())
