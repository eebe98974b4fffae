"""What the inputs of the training rows obey: whole numbers, sums such as that of a mixture's parts, and `fences`.

No row shows what happens where a sum is broken, so the profiler and the search for the best inputs keep to them.
"""

from collections.abc import Sequence
from math import floor, log10
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.dataset import Dataset, take
from descentlab.data.variables import Variable
from descentlab.model.fences import NO_FENCES, Fences, fences_around
from descentlab.model.rows.worked_out import followers

_MOST_VALUES = 250_000  # A larger table is judged by a sample of its rows.
_FEWEST_SAMPLED = 2000
_LEAST_KNOWN = 0.5  # An input with more gaps than this would leave too few whole rows to show a sum.
# The first share of the rows may break a sum, as a slip in typing does. If no sum shows, the second may, as rows with
# a rare further part do. It comes second, since it would hide a rare part that is itself an input.
_SLIPS = 0.02
_EXCEPTIONS = 0.06
# How far a sum may vary, in deviations of its inputs. A plain sum of rounded parts, such as 0.33, varies the most.
_ROUNDED = 0.025
_WEIGHTED = 0.002
_EXACT = 1e-6
_ROWS_PER_INPUT = 2  # With fewer rows, some sum is nearly steady by chance, so only an exact one counts.
_PLAIN_ENOUGH = 3  # Weights of 1 and -1 are taken if the sum then varies no more than this many times as much.
_LARGEST_CODED_LEVEL = 2  # Levels from -1 to 1, or -2 to 2, are the codes of a designed experiment, and count nothing.
_KEPT = 1e-4  # A sum is kept if it is missed by less than this share of its inputs' widest range.
_MOST_PASSES = 40  # Sums that share an input disturb each other, and are met in turn.
_PARTS_NAMED = 6


class Sum(NamedTuple):
    """The inputs at these `positions`, each times its weight, add up to the `total`."""

    positions: tuple[int, ...]
    weights: tuple[float, ...]
    total: float

    def excess(self, raw: Floats) -> Floats:
        """It is 0 where a part is missing."""
        excess: Floats = np.nan_to_num(raw[:, self.positions] @ self.weights - self.total)
        return excess

    def breach(self, inputs: Sequence[Variable], raw: Floats) -> Floats:
        """How far each row is from keeping it, as a share of its inputs' widest range. 0 if it is kept."""
        widths = np.abs(self.weights) * [inputs[i].high - inputs[i].low for i in self.positions]
        breach: Floats = np.maximum(np.abs(self.excess(raw)) / (widths.max() or 1.0) - _KEPT, 0.0)
        return breach

    def in_words(self, inputs: Sequence[Variable]) -> str:
        terms = [
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.4g} × '}{inputs[i].short_name}"
            for i, weight in zip(self.positions, self.weights, strict=True)
        ]
        listed = terms if len(terms) <= _PARTS_NAMED else [*terms[:_PARTS_NAMED], "+ …"]
        return f"{' '.join(listed).removeprefix('+ ')} = {self.total:.6g}"


class Rules(NamedTuple):
    whole: tuple[int, ...] = ()  # The positions of the inputs that held only whole numbers, or whole days.
    sums: tuple[Sum, ...] = ()
    fences: Fences = NO_FENCES

    def breach(self, inputs: Sequence[Variable], raw: Floats) -> Floats:
        return sum((each.breach(inputs, raw) for each in self.sums), np.zeros(len(raw)))

    def settled(self, raw: Floats, low: Floats, high: Floats, whole: Sequence[int] = ()) -> Floats:
        """A copy that keeps the sums as nearly as it can, with whole numbers at the positions `whole`.

        `low` and `high` bound the inputs, for all rows or for each. An input with no room between them stays put.
        """
        raw = raw.copy()
        in_sums = {i for each in self.sums for i in each.positions}
        alone = [i for i in whole if i not in in_sums]
        raw[:, alone] = raw[:, alone].round()
        if not self.sums:
            return raw
        low = np.broadcast_to(low, raw.shape).copy()
        high = np.broadcast_to(high, raw.shape).copy()
        self._share_out(raw, low, high)
        for i in sorted(in_sums.intersection(whole)):
            raw[:, i] = low[:, i] = high[:, i] = raw[:, i].round()
            self._share_out(raw, low, high)
        return raw

    def _share_out(self, raw: Floats, low: Floats, high: Floats) -> None:
        """Each part takes up the excess in proportion to its room, so a mixture that shrinks keeps its ratios."""
        positions = [i for each in self.sums for i in each.positions]
        for _ in range(_MOST_PASSES if len(set(positions)) < len(positions) else 1):
            for each in self.sums:
                own = each.positions
                excess = each.excess(raw)[:, None]
                parts = raw[:, own]
                falls = excess * each.weights > 0
                room = np.where(falls, np.fmin(low[:, own] - parts, 0), np.fmax(high[:, own] - parts, 0))
                most = np.abs(room @ each.weights)[:, None]
                raw[:, own] = parts + room * np.minimum(np.abs(excess) / np.where(most > 0, most, np.inf), 1)


NO_RULES = Rules()
_found: WeakKeyDictionary[Dataset, Rules] = WeakKeyDictionary()


def rules_of(dataset: Dataset) -> Rules:
    """Found once, since many models are made of one data set."""
    if dataset not in _found:
        _found[dataset] = _rules_in(dataset)
    return _found[dataset]


def _rules_in(dataset: Dataset) -> Rules:
    rows = dataset.split.training
    sampled = max(_MOST_VALUES // len(dataset.inputs), _FEWEST_SAMPLED)
    raw = take(dataset.raw, rows[:: len(rows) // sampled + 1])
    worked_out = followers(dataset.inputs)
    numbers = [i for i, each in enumerate(dataset.inputs) if not (each.categories or i in worked_out)]
    whole = tuple(i for i in numbers if _is_whole(dataset.inputs[i], raw[:, i]))
    if dataset.series or len(numbers) < 2:
        return Rules(whole)
    positions = np.array([i for i in numbers if np.isfinite(raw[:, i]).mean() > _LEAST_KNOWN], np.intp)
    values = raw[:, positions]
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < len(positions) + 2 or len(positions) < 2:
        return Rules(whole)
    # Rows with a gap are filled in for training, and so must be behind the fences too.
    filled = np.where(np.isnan(raw[:, positions]), np.median(values, axis=0), raw[:, positions])
    sums = _sums(values, positions, _SLIPS) or _sums(values, positions, _EXCEPTIONS)
    return Rules(whole, sums, fences_around(*_varying(filled, positions)))


def _varying(values: Floats, positions: Indices) -> tuple[Floats, Indices]:
    varies = (np.ptp(values, axis=0) > 0) & (values.std(axis=0) > 0)
    return values[:, varies], positions[varies]


def _is_whole(variable: Variable, values: Floats) -> bool:
    is_coded = -variable.low == variable.high <= _LARGEST_CODED_LEVEL
    return not (is_coded or (np.r_[values, variable.low, variable.high] % 1 > 0).any())


def _sums(values: Floats, positions: Indices, exceptions: float) -> tuple[Sum, ...]:
    values = np.unique(values, axis=0)
    values, positions = _varying(values[_ordinary(values, exceptions)], positions)
    if len(positions) < 2 or len(values) < len(positions) + 2:
        return ()
    standard = _standardised(values)
    variances, directions = np.linalg.eigh(standard.T @ standard / len(standard))
    loosest = _ROUNDED if len(values) >= _ROWS_PER_INPUT * len(positions) else _EXACT
    steady = _untangled(directions[:, variances < loosest**2].T)
    found = [_as_sum(direction, standard, values, positions.tolist()) for direction in steady]
    return tuple(each for each in found if each)


def _standardised(values: Floats) -> Floats:
    deviations = values.std(axis=0)
    standard: Floats = (values - values.mean(axis=0)) / np.where(deviations > 0, deviations, 1.0)
    return standard


def _ordinary(values: Floats, exceptions: float) -> Mask:
    """All but the few rows of highest leverage. A row that alone breaks a sum has the highest there can be."""
    standard = _standardised(values)
    inverse = np.linalg.pinv(standard.T @ standard, rtol=_EXACT**2, hermitian=True)
    leverages = np.vecdot(standard @ inverse, standard)
    ordinary: Mask = leverages.argsort().argsort() < len(values) - int(exceptions * len(values))
    return ordinary


def _untangled(directions: Floats) -> Floats:
    """Gauss-Jordan elimination, so that two separate mixtures come out as two sums, and not as two blends of both."""
    directions = directions.copy()
    for i, own in enumerate(directions):
        pivot = np.abs(own).argmax()
        own /= own[pivot]
        others = np.arange(len(directions)) != i
        directions[others] -= np.outer(directions[others, pivot], own)
    return directions


def _as_sum(direction: Floats, standard: Floats, values: Floats, positions: list[int]) -> Sum | None:
    """None if the inputs are only closely related."""
    scatter = max(float((standard @ direction).std()), _EXACT)
    used = np.flatnonzero(np.abs(direction) > scatter)
    if len(used) < 2:
        return None
    parts = values[:, used]
    weights = direction[used] / parts.std(axis=0)
    unit = weights[np.abs(direction[used]).argmax()]
    weights = weights / unit
    if (parts @ np.sign(weights)).std() * abs(unit) <= _PLAIN_ENOUGH * scatter:
        weights = np.sign(weights)
    elif scatter > _WEIGHTED:
        return None
    weights = weights * np.sign(weights[0])
    # The total has only the digits on which the rows agree.
    total = round(float(np.median(parts @ weights)), floor(-log10(scatter / abs(unit))))
    return Sum(tuple(positions[i] for i in used), tuple(weights.tolist()), total + 0.0)
