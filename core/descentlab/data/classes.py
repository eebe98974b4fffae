"""A target that holds classes. Its raw value is the position of the row's class among the sorted classes."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices
from descentlab.common.errors import DataError
from descentlab.common.odds import logistic, softmax
from descentlab.common.wording import counted
from descentlab.data.coding import Coding
from descentlab.data.decision import Decision
from descentlab.data.log_loss import LIKELIER, LogLoss, Threshold
from descentlab.data.variables import LABEL_TYPES, UNKNOWN_CATEGORY, Variable, encode
from descentlab.reading.notes import listed
from descentlab.reading.table import Column

MAX_CLASSES = 100
# With more classes than this, they must have two rows each on average. Otherwise they are names or measurements.
_FEW_CLASSES = 10
FEWEST_TO_LEARN = 5  # Rows of a class.
_CLASSES_NAMED = 5
_LARGEST_WHOLE = 2**53
# Classes that are nearer than this to an even share count as equally common, so that the split does not decide.
_CLEARLY_RARER = 0.45


@dataclass(frozen=True, eq=False)
class Classes(Coding):
    """Two classes share one output, the log-odds of the second. More have one each. Decoding gives probabilities."""

    count: int
    threshold: Threshold = LIKELIER  # Only two classes have any use for it.

    @classmethod
    def of(cls, target: Variable) -> "Classes":
        return cls(len(target.categories), Threshold(class_of_interest(target)))

    @property
    def metric(self) -> LogLoss:
        return LogLoss(self.threshold)

    @property
    def width(self) -> int:
        return 1 if self.count == 2 else self.count

    def encode(self, targets: Floats) -> Floats:
        return targets if self.count == 2 else (targets == np.arange(self.count)).astype(float)

    def decode(self, outputs: Floats) -> Floats:
        """(rows, classes)."""
        with np.errstate(invalid="ignore"):
            return logistic(outputs * [-1.0, 1.0]) if self.count == 2 else softmax(outputs, axis=1)

    def of_target(self, predicted: Floats, target: int) -> Floats:
        return predicted


def class_of_interest(target: Variable) -> int:
    """The position of the rarer of two classes, which is usually the one to be found; or else of the second."""
    return 0 if target.shares[0] < _CLEARLY_RARER else 1


def described_classes(
    name: str, labels: NDArray[Any], trained: Indices, weights: Floats | None, label_type: str = "text"
) -> Variable:
    """From the labels of all rows, so that each can be scored. The shares are those of the `trained` rows."""
    as_given = LABEL_TYPES[label_type]
    distinct = sorted(set(labels), key=as_given) if labels.dtype == object else np.unique(labels).tolist()
    _check_count(name, len(distinct), len(labels))
    if labels.dtype != object:
        are_whole = all(abs(value) < _LARGEST_WHOLE and value == round(value) for value in distinct)
        label_type = "integer" if are_whole else "float"
        distinct = [str(int(value)) if are_whole else repr(value) for value in distinct]
    target = Variable(name, 0.0, len(distinct) - 1.0, "category", categories=tuple(distinct), label_type=label_type)
    counts = np.bincount(class_positions(target, labels[trained]).astype(int), weights, len(distinct))
    if np.count_nonzero(counts) < 2:
        raise DataError(
            f"The rows that are left for training all have one class of “{name}”. Split at random, or hold fewer out."
        )
    return target._replace(shares=tuple((counts / counts.sum()).tolist()))


def _check_count(name: str, classes: int, rows: int) -> None:
    if classes < 2:
        raise DataError(f"“{name}” has only one class in the rows that are used, so there is nothing to tell apart.")
    if classes > MAX_CLASSES or classes > max(_FEW_CLASSES, rows / 2):
        raise DataError(
            f"“{name}” has {classes:,} different values in {rows:,} rows, which is too many for classes. There may be "
            f"{MAX_CLASSES}, and most must have several rows. Predict it as a number, or choose another target."
        )


def class_positions(target: Variable, labels: NDArray[Any]) -> Floats:
    """NaN where a label is missing, and UNKNOWN_CATEGORY where it is none of the target's classes."""
    if labels.dtype == object:
        return encode(labels, target.categories)
    values = np.array(target.categories, float)
    places = np.searchsorted(values, labels).clip(None, len(values) - 1)
    return np.where(np.isnan(labels), np.nan, np.where(values[places] == labels, places, UNKNOWN_CATEGORY))


def as_positions(column: Column) -> Column:
    """A column of labels, none of them missing, as numbers from 0."""
    if column.kind == "number":
        return replace(column, values=np.unique(column.values, return_inverse=True)[1].astype(float))
    return replace(column, kind="number", values=encode(column.values, sorted(set(column.values))))


def about_alike_classes(target: Variable) -> list[str]:
    """A file's reader joins such spellings, but labels from Python stay as they were given."""
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for label in target.categories:
        spellings["".join(label.casefold().split())].append(f"“{label}”")
    sets = [listed(alike, _CLASSES_NAMED) for alike in spellings.values() if len(alike) > 1]
    if not sets:
        return []
    return [
        f"Some classes differ only by letter case or spaces, and are kept apart: {'; '.join(sets[:_CLASSES_NAMED])}. "
        "If they mean the same, spell them alike."
    ]


def about_classes(target: Variable, y: Floats, table_rows: Indices, is_of_numbers: bool) -> list[Decision]:
    """That numbers were taken for codes, and which classes are spelt alike, or too rare to be learnt."""
    decisions = []
    if is_of_numbers:
        text = f"“{target.name}” is taken for {len(target.categories)} classes, whose numbers are only their codes."
        decisions.append(Decision(text, "Predict a number", {"classes": False}))
    decisions += [Decision(note, "", {}) for note in about_alike_classes(target)]
    counts = np.bincount(y[:, 0].astype(int), minlength=len(target.categories))
    if len(rare := np.flatnonzero(counts < FEWEST_TO_LEARN)):
        names = [f"“{target.categories[each]}” ({counted(int(counts[each]), 'row')})" for each in rare]
        text = (
            f"There are too few rows of {listed(names, _CLASSES_NAMED)} to learn much from, or to judge the model on. "
            "If such a class is a slip of spelling, correct it in the file."
        )
        rows = tuple(sorted(table_rows[np.isin(y[:, 0], rare)].tolist()))
        decisions.append(Decision(text, "", {}, rows))
    return decisions
