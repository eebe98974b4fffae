"""A table's labels as a model's classes. Another file may spell them a little differently, or hold them as numbers."""

from collections import Counter

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataError
from descentlab.data.variables import Variable
from descentlab.model.rows.spellings import Spellings
from descentlab.reading.notes import listed
from descentlab.reading.table import Column
from descentlab.reading.typed import as_text

_CLASSES_NAMED = 5


def read_labels(target: Variable, column: Column) -> Floats:
    """Positions among the classes: NaN for a missing label, and UNKNOWN_CATEGORY for one that is none of them."""
    spellings = Spellings.of(target.categories)
    labels = as_text(column.values)
    known = {label: spellings.as_read(label) for label in set(labels)}
    if not any(position >= 0 for position in known.values()):
        classes = listed([f"“{name}”" for name in target.categories], _CLASSES_NAMED)
        raise DataError(f"“{column.name}” holds none of the model's classes, which are {classes}.")
    return np.fromiter(map(known.__getitem__, labels), float, len(labels))


def position_of(target: Variable, label: object) -> float:
    """Of one label, as `read_labels` gives it."""
    (text,) = as_text(np.array([label], dtype=object))
    return Spellings.of(target.categories).as_read(text)


def count_labels(column: Column, rows: Mask) -> dict[str, int]:
    """How many of these rows have each label, the commonest first."""
    return dict(Counter(as_text(column.values[rows])).most_common())
