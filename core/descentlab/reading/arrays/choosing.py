"""Finds which variables of a file make up a table, and asks where several sets of them could."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from descentlab.common.errors import DataError
from descentlab.reading.arrays.array import Array, Unusable, Variable
from descentlab.reading.arrays.joining import Samples, targets_among
from descentlab.reading.notes import Notes, listed, quoted
from descentlab.reading.unpacking import MOST_CHOICES

TURNED = "'"  # After a matrix's name, as in MATLAB: each of its columns is a sample.
_NAMES_LISTED = 8
# NumPy keeps samples in rows, but np.array([x, y]) gives a few long rows that are columns.
_MOST_TURNED_NUMPY_ROWS = 9
_NAMES_OF_COLUMNS = re.compile(r"names|head(er|ing)s?|columns|features|variables|vars|cols", re.IGNORECASE)


class Chosen(NamedTuple):
    samples: Samples
    label: str  # As the option `sheet` would name it.
    offers: tuple[str, ...]  # It, and what could be read in its place.


class Chooser:
    """`width` is how many inputs a model takes, if these are rows for it to predict."""

    def __init__(self, variables: Sequence[Variable], notes: Notes, *, is_matlab: bool, width: int = 0) -> None:
        self._notes = notes
        self._is_matlab = is_matlab
        self._width = width
        self._unusable = [each for each in variables if isinstance(each, Unusable)]
        filled = [each for each in variables if isinstance(each, Array) and each.values.size]
        # Single values are settings and remarks, unless there is nothing else.
        self._arrays = _with_headings([each for each in filled if each.values.size > 1])
        if not self._arrays and not self._unusable:
            self._arrays = filled
        self._structs: defaultdict[str, list[Array]] = defaultdict(list)
        for array in self._arrays:
            self._structs[array.struct].append(array)

    def choose(self) -> Chosen:
        wanted = self._notes.options.sheet
        sets = [samples for arrays in self._structs.values() for samples in self._sets_among(arrays)]
        sets.sort(key=lambda samples: -samples.cells)
        samples = self._only(sets) if wanted is None else self._named(wanted)
        first, *others = samples.arrays
        if self._notes.options.transpose and not (others or first.headings):
            samples = Samples((first,), first.values.shape[1], is_by_column=True)
        label = self._label(samples)
        self._note(samples, label)
        lone = [self._alone(array) for array in self._arrays if not array.is_vector or len(self._arrays) > 1]
        offers = dict.fromkeys([label, *map(self._label, [*sets, *lone][:MOST_CHOICES])])
        return Chosen(samples, label, tuple(offers))

    def _sets_among(self, arrays: Sequence[Array]) -> list[Samples]:
        """For each likely count of samples, the arrays that have it. A set that lies within another is no rival."""
        counts = sorted({array.sample_counts[0] for array in arrays}, reverse=True)[:MOST_CHOICES]
        sets = [Samples(tuple(array for array in arrays if count in array.sample_counts), count) for count in counts]
        kept: list[Samples] = []
        for samples in sorted(sets, key=lambda samples: -len(samples.arrays)):
            if not any(set(samples.arrays) <= set(other.arrays) for other in kept):
                kept.append(samples)
        return [self._alone(each.arrays[0]) if len(each.arrays) == 1 else each for each in kept]

    def _alone(self, array: Array) -> Samples:
        rows, columns = array.values.shape
        if array.headings:
            is_turned = False
        elif self._width in (rows, columns) and rows != columns:
            is_turned = rows == self._width
        else:
            is_turned = rows < columns and (self._is_matlab or rows <= _MOST_TURNED_NUMPY_ROWS)
        return Samples((array,), columns if is_turned else rows)

    def _only(self, sets: list[Samples]) -> Samples:
        if not sets:
            raise self._unreadable(self._unusable[0]) if self._unusable else DataError("The file holds no values.")
        # A lone vector beside a table is a setting, such as the sizes of a network's layers.
        rivals = [each for each in sets if each.cells > each.length or each.length > sets[0].length] or sets
        if len(rivals) == 1 and not _are_alike_tables(rivals[0]):
            return rivals[0]
        if len(rivals) == 1:
            rivals += [self._alone(array) for array in rivals[0].arrays if not array.is_vector]
        labels = {f"{self._label(each)} ({each.length:,} rows)": self._label(each) for each in rivals[:MOST_CHOICES]}
        raise self._notes.question(
            f"The file's variables make more than one table: {'; '.join(list(labels)[:_NAMES_LISTED])}. "
            "Choose which variables to read.",
            {text: {"sheet": label} for text, label in labels.items()},
        )

    def _named(self, wanted: str) -> Samples:
        names = [name.strip() for name in wanted.split(",")]
        arrays = list(dict.fromkeys(array for name in names for array in self._called(name.removesuffix(TURNED))))
        if len(arrays) == 1 and (array := arrays[0]) and not array.is_vector:
            is_turned = wanted.endswith(TURNED) and not array.headings
            return Samples((array,), array.values.shape[is_turned], is_turned)
        best = max(self._sets_among(arrays), key=lambda samples: (len(samples.arrays), samples.cells))
        if len(best.arrays) < len(arrays) and len(names) > 1:
            sizes = [f"{array.name} is {' × '.join(map(str, array.values.shape))}" for array in arrays]
            raise DataError(f"These variables do not have the same count of samples: {listed(sizes, _NAMES_LISTED)}.")
        return best

    def _called(self, name: str) -> list[Array]:
        if found := [each for each in self._arrays if name == each.name or each.name.startswith(f"{name}.")]:
            return found
        if unusable := [each for each in self._unusable if each.name == name]:
            raise self._unreadable(unusable[0])
        known = listed([array.name for array in self._arrays] or ["none"], _NAMES_LISTED)
        raise DataError(f"The file has no variable {quoted(name)} with columns in it. It has {known}.")

    def _unreadable(self, variable: Unusable) -> DataError:
        return DataError(f"The variable {quoted(variable.name)} {variable.reason}.")

    def _label(self, samples: Samples) -> str:
        first, *others = samples.arrays
        if not others:
            return first.name + (TURNED if samples.is_turned(first) and not first.is_vector else "")
        if first.struct and list(samples.arrays) == self._structs[first.struct]:
            return first.struct
        return ", ".join(array.name for array in samples.arrays)

    def _note(self, samples: Samples, label: str) -> None:
        notes = self._notes
        names = [array.name for array in samples.arrays]
        if len(names) > 1 and not samples.arrays[0].struct:
            notes.add(f"Set the variables {listed(names, _NAMES_LISTED)} side by side.")
        turned = [array.name for array in samples.arrays if samples.is_turned(array) and not array.is_vector]
        if label.endswith(TURNED):
            notes.add(
                f"Took each column of {names[0]} for a sample.", "Each row is one", sheet=names[0], transpose=False
            )
        elif turned:
            notes.add(f"Took each column of {listed(turned)} for a sample.")
        elif len(names) == 1 and samples.length == 1 < samples.cells and not samples.arrays[0].headings:
            notes.add(f"Took the {samples.cells:,} values of {names[0]} for one sample.")
        elif len(names) == 1 and samples.length**2 < samples.cells and not samples.arrays[0].headings:
            text = f"Took each row of {names[0]} for a sample, though it has more columns than rows."
            notes.add(text, "Each column is one", sheet=names[0] + TURNED)
        if others := [array.name for array in self._arrays if array not in samples.arrays]:
            notes.add(f"Left out the file's other variables: {listed(others, _NAMES_LISTED)}.")
        for variable in self._unusable[:_NAMES_LISTED]:
            notes.add(f"Left out {quoted(variable.name)}, which {variable.reason}.")


def _are_alike_tables(samples: Samples) -> bool:
    """Matrices of one shape, such as train and test, are more likely two tables than two halves of one."""
    targets = targets_among(samples)
    sizes = [array.values.size for array in samples.arrays if not array.is_vector and array not in targets]
    return len(set(sizes)) < len(sizes)


def _with_headings(arrays: list[Array]) -> list[Array]:
    """A list of different words, as long as a matrix is wide, names that matrix's columns."""
    lengths = {array.values.size for array in arrays if array.is_vector and not _words_of(array)}
    for names in [array for array in arrays if array.is_vector][:MOST_CHOICES]:
        words = _words_of(names)
        if not words or (len(words) in lengths and not _NAMES_OF_COLUMNS.search(names.own_name)):
            continue
        fitting = [each for each in arrays if not (each.is_vector or each.headings) and _width(each) == len(words)]
        if len(fitting) == 1 or (fitting and not targets_among(Samples(tuple(fitting), 0))):
            named = {matrix: _headed(matrix, words) for matrix in fitting}
            arrays = [named.get(array, array) for array in arrays if array is not names]
    return arrays


def _width(matrix: Array) -> int:
    return int(min(matrix.values.shape))


def _headed(matrix: Array, words: tuple[str, ...]) -> Array:
    is_upright = matrix.values.shape[1] == len(words)
    return replace(matrix, values=matrix.values if is_upright else matrix.values.T, headings=words)


def _words_of(vector: Array) -> tuple[str, ...]:
    """Its values, if they are words that all differ."""
    if vector.values.dtype.kind not in "OU":
        return ()
    words = tuple(vector.values.ravel().tolist())
    return words if all(isinstance(word, str) for word in words) and len(set(words)) == len(words) else ()
