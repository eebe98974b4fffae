"""Guesses whether a column holds classes. Words do. Whole numbers may be codes, or else ratings or counts."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.data.classes import FEWEST_TO_LEARN, MAX_CLASSES, as_positions
from descentlab.data.months import is_unnamed
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column

_SAMPLE = 5000
_MOST_INPUTS = 100

# Names are matched as lower-case words with single spaces between them. The last word decides, as in "Fault count".
_NAMED_AS_CODES = re.compile(
    r"(.* )?(class|label|category|type|kind|code|species|variety|cultivar|genus|digit|letter|cluster|diagnosis|mode|"
    r"state|status|fault|id|origin|colou?r|activity|gesture)(es|s)?( \d+)?"
)
_NAMED_AS_AMOUNTS = re.compile(
    r"(.* )?(rating|score|quality|grade|stars?|rank|level|severity|satisfaction|count|cnt|total|age|size|dose|"
    r"days|years|hours|faults)( .*)?|(number|num|no|n) .*"
)
_NAMED_AS_ANY_TARGET = re.compile(r"target|y|output|outcome|response|result")
# What came of each row, where the column has just two values.
_NAMED_AS_OUTCOME = re.compile(
    r"(.* )?(fail(ed|ure)?|pass(ed)?|churn(ed)?|default(ed)?|approved|accepted|rejected|fraud|spam|disease|"
    r"defect(ive)?|faulty|purchased|clicked|admitted|survived|died|death|"
    r"exited|attrition|occupancy|occupied|result|outcome|verdict)"
)
_NAMED_AS_CLASSES = re.compile(
    r"(.* )?(label|category|cluster|type|kind|grade|status|state|result|outcome|verdict|fault)"
)
_NAMED_AS_REMARKS = re.compile(r"(note|comment|remark)s?")
_OUTCOME_WORD = re.compile(
    r"yes|no|y|n|true|false|(pass|fail|accept|reject)(ed)?|good|bad|n?ok|ng|positive|negative|benign|malignant|"
    r"healthy|sick|alive|dead|win|lose|loss|success|failure|(ab)?normal"
)

_ROWS_PER_CODE = 3  # On average, at the least.
_MOST_UNNAMED_CODES = 12
_EVEN_SIZES = 1.15  # Classes that were collected by design differ in size by less than this factor.
# The inputs' means move steadily along a rating or a count. Among codes, less than this share of their moves do.
_ORDERED_SHARE = 0.55
_DEVIATIONS_BEYOND_CHANCE = 5
# A class shows in several measurements, each with this share of its variance. An input such as a material shows in one.
_SHOWING_SHARE = 0.1
_FEWEST_SHOWING = 2
_MOST_GUESSED_CLASSES = 30
# Each true code has this many rows for every stray one. The tail of a count thins out far more slowly.
_ROWS_PER_STRAY = 15


def holds_classes(target: Column, inputs: Sequence[Column]) -> bool:
    if target.kind != "number":
        return target.kind != "time"
    # One mistyped label does not make a number of the rest.
    target = replace(target, values=np.where(stray_codes(target.values), np.nan, target.values))
    known = target.values[~target.missing]
    if target.unit or (known[:_SAMPLE] % 1).any():
        return False
    codes, sizes = np.unique(known, return_counts=True)
    name = words_of(target.name)
    if len(codes) < 2 or (codes % 1).any() or len(known) < _ROWS_PER_CODE * len(codes) - 2:
        return False
    if len(codes) == 2:
        return True
    if _NAMED_AS_AMOUNTS.fullmatch(name):
        return False
    if _NAMED_AS_CODES.fullmatch(name):
        return len(codes) <= MAX_CLASSES
    if len(codes) > _MOST_UNNAMED_CODES or codes[0] not in (-1, 0, 1) or codes[-1] > 2 * len(codes):
        return False
    is_nameless = is_unnamed(target) or _NAMED_AS_ANY_TARGET.fullmatch(name)
    if is_nameless and sizes.max() < _EVEN_SIZES * sizes.min() and len(inputs) > 1:
        return True
    return _has_no_order(target, inputs)


def stray_codes(values: Floats) -> Mask:
    """The very few values that are out of step with a few common whole numbers, as 11 is with 0 and 1."""
    none = np.zeros(len(values), bool)
    if len(np.unique(values[:_SAMPLE])) > 2 * _MOST_UNNAMED_CODES:
        return none
    codes, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    is_common = sizes >= FEWEST_TO_LEARN
    common = codes[is_common]
    if not 2 <= len(common) <= _MOST_UNNAMED_CODES or (common % 1).any():
        return none
    rare = codes[~is_common]
    reach = common[-1] - common[0]
    is_stray = (rare % 1 > 0) | (rare < common[0] - reach) | (rare > common[-1] + reach)
    are_few = _ROWS_PER_STRAY * sizes[~is_common][is_stray].sum() <= sizes[is_common].min()
    return np.isin(values, rare[is_stray]) if are_few else none


def is_named_as_outcome(column: Column) -> bool:
    """Such as Churn or Failed, with two values."""
    if column.kind == "time" or not _NAMED_AS_OUTCOME.fullmatch(words_of(column.name)):
        return False
    labels = column.values[~column.missing][:_SAMPLE]
    return len(set((labels[~stray_codes(labels)] if column.kind == "number" else labels).tolist())) <= 2


def is_named_as_classes(column: Column) -> bool:
    """Whether a column of words says so by its name, or by words such as pass and fail."""
    are_outcomes = all(map(_OUTCOME_WORD.fullmatch, _words_in(column)))
    return are_outcomes or _NAMED_AS_CLASSES.fullmatch(words_of(column.name)) is not None


def _words_in(column: Column) -> set[str]:
    return {word.lower() for word in set(column.values)} - {""}


def ends_with_classes(columns: Sequence[Column]) -> bool:
    """Whether a last column of words is what the others explain, and not one more circumstance such as the operator."""
    *others, last = columns
    if last.kind != "category" or not others or _NAMED_AS_REMARKS.fullmatch(words_of(last.name)):
        return False
    words = _words_in(last)
    if len(words) > _MOST_GUESSED_CLASSES:
        return False
    if is_named_as_classes(last):
        return True
    x, positions = _sample(last, others)
    shares = np.square(_indicators(positions).T @ x).sum(axis=0)
    return bool((shares > _SHOWING_SHARE + _DEVIATIONS_BEYOND_CHANCE * len(words) / len(x)).sum() >= _FEWEST_SHOWING)


def _has_no_order(target: Column, inputs: Sequence[Column]) -> bool:
    """Pillai's trace measures how the codes differ in the inputs. A straight line in the code explains part of it."""
    x, positions = _sample(target, inputs)
    if not 0 < 2 * x.shape[1] < len(x):
        return False
    directions, sizes, _ = np.linalg.svd(x, full_matrices=False)
    directions = directions[:, sizes > 1e-8 * sizes[0]]
    indicators = _indicators(positions)
    by_chance = directions.shape[1] / len(x)  # For each degree of freedom.
    along_line = np.square(_to_unit_length(positions[:, None]).T @ directions).sum() - by_chance
    others = indicators.shape[1] - 2
    in_all = np.square(indicators.T @ directions).sum() - (others + 1) * by_chance
    is_real = in_all - along_line > _DEVIATIONS_BEYOND_CHANCE * (2 * others * by_chance / len(x)) ** 0.5
    return bool(is_real and along_line < _ORDERED_SHARE * in_all)


def _sample(target: Column, inputs: Sequence[Column]) -> tuple[Floats, Floats]:
    """Of some rows that have the target: the inputs that are numbers, and the target's positions."""
    rows = np.flatnonzero(~target.missing)
    if len(rows) > _SAMPLE:
        rows = np.random.default_rng(0).choice(rows, _SAMPLE, replace=False)
    numbers = [column.values[rows] for column in inputs if column.kind == "number"][:_MOST_INPUTS]
    # Ranks, so that no wild or missing value decides.
    ranks = np.array([np.unique(values, return_inverse=True)[1] for values in numbers], float).reshape(-1, len(rows))
    return _to_unit_length(ranks.T), as_positions(Column("", target.kind, target.values[rows])).values


def _to_unit_length(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    scaled: Floats = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return scaled


def _indicators(positions: Floats) -> Floats:
    """One orthonormal column for each class."""
    members = positions[:, None] == np.arange(positions.max() + 1)
    indicators: Floats = members / np.sqrt(members.sum(axis=0))
    return indicators
