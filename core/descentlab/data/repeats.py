"""Which rows repeat each other. A model that is judged on repeats of its training rows seems far better than it is.

Rows are repeats if they share a group, or have the same inputs, or very nearly, or are one specimen's curve, such as
its strength at several ages. A designed experiment is the exception. It has so few settings that none can be spared
from training, and new rows are expected at those settings too. There, only copies of a whole row are repeats.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.wording import counted
from descentlab.data.decision import Decision
from descentlab.data.keys import content_keys, count_distinct, labels_of
from descentlab.data.neighbours import nearest
from descentlab.data.sweeps import differ_plainly, swept_inputs
from descentlab.data.variables import encode
from descentlab.reading.notes import listed
from descentlab.reading.table import Column

# With fewer sets of repeats than this, too little would be left to learn from when some are held out.
FEWEST_SETS = 6
# A setting with more than this share of the rows is no repeated measurement, but a common case that will come again.
_LARGEST_SET = 0.25

# A design has few settings, or many rows at each, and uses a few levels of each input over and over.
_MOST_SETTINGS = 40
_SETTINGS_PER_INDICATOR = 4  # A category needs several settings for each of its values, or holding one out loses it.
_ROWS_AT_A_COMMON_SETTING = 10
_MOST_LEVELS = 7
_MOST_LEVELS_OF_ONE_INPUT = 12
_LEVEL_WIDTH = 3  # Measured settings scatter about their level. It reaches over this many deviations of that scatter.
_DISTINCT_OUTCOMES = 0.75  # In a design, copies are chance unless this share of the other rows differ in their targets.

# A row's nearest neighbours are nearly the same as it if the next one is this many times as far away,
_JUMP = 4
# and if they differ from it by no more than this many deviations in the typical column, the target included.
_NEAR = 0.3
_NEAR_IN_INPUTS = 0.08  # This near, it does not matter what the target is.
_MOST_NEAR_ROWS = 60
_ROWS_EXAMINED = 400
_FIRST_ROWS = 10_000
# By chance, one row in 4^inputs has such a jump, mostly in pairs. More must have one, by this factor and by so many
# deviations, and they must be this share of the rows.
_TIMES_CHANCE = 1.5
_DEVIATIONS_BEYOND_CHANCE = 3
_LEAST_NEAR_SHARE = 0.1
_FEWEST_NEAR_ROWS = 6
_RADIUS_ALLOWANCE = 1.5  # Repeats that lie close to other rows show no jump, so all within a radius are joined.
_LINKS_PER_ROW = 8  # These are enough to join a larger set too, in chains.
_CATEGORY_DISTANCE = 10.0  # Rows of different categories are never nearly the same.


class Repeats(NamedTuple):
    sets: Indices  # A number for each row, which repeats share.
    decisions: tuple[Decision, ...] = ()
    notes: tuple[str, ...] = ()


def find_repeats(
    inputs: Sequence[Column], targets: Sequence[Column], group: Column | None, infer: bool, classes: bool = False
) -> Repeats:
    """Without `infer`, only the group column makes repeats. With `classes`, the target holds their positions."""
    rows = len(targets[0].values)
    inferred = _inferred(inputs, targets) if infer else Repeats(np.arange(rows))
    if classes and _are_whole_classes(inferred.sets, targets[0].values):
        inferred = Repeats(np.arange(rows))
    if group is None:
        return inferred
    groups = np.where(group.missing, rows + np.arange(rows), labels_of(content_keys([group.values], rows)))
    groups = labels_of(groups)
    joined = _joined(rows, np.r_[np.arange(rows), np.arange(rows)], np.r_[_firsts(groups), _firsts(inferred.sets)])
    note = f"Rows with the same “{group.name}” are held out together: there are {counted(_count(groups), 'group')}."
    # Groups that all go through the same settings, as patients go through the weeks of a trial, would become one.
    adds_something = max(_count(groups) // 2, FEWEST_SETS) <= _count(joined) < _count(groups)
    return Repeats(joined, inferred.decisions, (note,)) if adds_something else Repeats(groups, (), (note,))


def _are_whole_classes(sets: Indices, classes: Floats) -> bool:
    """A tight cluster for each class looks like repeats. Held out, it would leave nothing of that class to learn."""
    positions = classes.astype(np.intp)
    cells = labels_of(sets * (positions.max() + 1) + positions)
    is_most_of_its_class = 2 * np.bincount(cells)[cells] > np.bincount(positions)[positions] + 1
    return bool(is_most_of_its_class.mean() > _LARGEST_SET)


def _inferred(inputs: Sequence[Column], targets: Sequence[Column]) -> Repeats:
    rows = len(targets[0].values)
    exact = labels_of(content_keys([column.values for column in inputs], rows))
    points = _points(inputs)
    outcomes = _points(targets)
    settings = _with_near_ones(exact, points, outcomes)
    curves = _curves(inputs, points, outcomes, settings)
    if curves.decisions:
        return curves
    found = _by_settings(inputs, targets, points, exact, settings)
    return found._replace(notes=found.notes or curves.notes)


def _by_settings(
    inputs: Sequence[Column], targets: Sequence[Column], points: Floats, exact: Indices, settings: Indices
) -> Repeats:
    rows = len(settings)
    alone = Repeats(np.arange(rows))
    if _count(settings) == rows:
        return alone
    alike = "the same inputs" if _count(settings) == _count(exact) else "the same inputs, or very nearly"
    if not _is_design(settings, points, inputs):
        return _kept_together(settings, f"have {alike}") or alone
    copies = labels_of(content_keys([column.values for column in (*inputs, *targets)], rows))
    # Ratings and counts come out the same by chance, and holding out all rows of one value would bias the rest.
    outcomes = count_distinct(content_keys([column.values for column in targets], rows))
    are_chance = outcomes < _DISTINCT_OUTCOMES * _count(copies)
    if not are_chance and (found := _kept_together(copies, "are copies of each other")):
        return found
    note = (
        f"The inputs take only {counted(_count(settings), 'setting')}, as in a designed experiment. "
        "The scores and intervals are for new rows at such settings."
    )
    return alone._replace(notes=(note,))


def _curves(inputs: Sequence[Column], points: Floats, outcomes: Floats, settings: Indices) -> Repeats:
    everyone = np.arange(len(settings))
    alone = Repeats(everyone)
    if not (swept := swept_inputs(inputs)):
        return alone
    is_swept = np.array([column in swept for column in inputs])
    fixed = [column for column in inputs if column not in swept]
    curves = labels_of(content_keys([column.values for column in fixed], len(settings)))
    curves = _joined(len(settings), np.r_[everyone, everyone], np.r_[_firsts(curves), _firsts(settings)])
    if _is_design(curves, points[:, ~is_swept], fixed):
        return alone
    names = listed([f"“{column.name}”" for column in swept])
    is_number = np.array([column.values.dtype != object for column in inputs])
    if differ_plainly(curves, settings, points[:, is_swept], points[:, is_number & ~is_swept], outcomes):
        return _kept_together(curves, f"differ only in {names}") or alone
    note = (
        f"Many rows differ only in {names}, and are held out one by one. So the error is that of filling in "
        "between known rows. It may be larger where the other inputs are new too."
    )
    return alone._replace(notes=(note,))


def _kept_together(sets: Indices, likeness: str) -> Repeats | None:
    rows = len(sets)
    is_common = np.bincount(sets)[sets] > _LARGEST_SET * rows
    sets = labels_of(np.where(is_common, rows + np.arange(rows), sets))
    if not FEWEST_SETS <= _count(sets) < rows:
        return None
    sizes = np.bincount(sets)
    repeated = sizes[sizes > 1]
    text = f"{repeated.sum():,} rows in {counted(len(repeated), 'set')} {likeness}. Each set is held out together."
    if common := int(is_common.sum()):
        text += f" Another {common:,} rows {likeness}, but so common a case will come again: they are held out singly."
    return Repeats(sets, (Decision(text, "Treat them as separate", {"find_repeats": False}),))


def _points(columns: Sequence[Column]) -> Floats:
    """The rows in units of each column's deviation, which its few most extreme values play no part in."""
    points = np.empty((len(columns[0].values), len(columns)), order="F")
    for column, places in zip(columns, points.T, strict=True):
        if column.values.dtype == object:
            places[:] = _CATEGORY_DISTANCE * labels_of(content_keys([column.values], len(places)))
            continue
        values = encode(column.values)
        known = values[np.isfinite(values)]
        known = known[:: len(known) // 10_000 + 1] if len(known) else np.zeros(1)
        low, middle, high = np.quantile(known, [0.05, 0.5, 0.95])
        deviation = (high - low) / 3.3 or np.ptp(known) or 1.0
        with np.errstate(over="ignore"):
            places[:] = np.nan_to_num((values - middle) / deviation).clip(-1e4, 1e4)
    return points


def _with_near_ones(exact: Indices, points: Floats, outcomes: Floats) -> Indices:
    """The sets of rows with the same inputs, joined where they are nearly the same."""
    firsts = np.sort(np.unique(exact, return_index=True)[1])
    # A category, or an input with a few levels, sorts rows into heaps but makes no room between them.
    spread_out = firsts[:: len(firsts) // _ROWS_EXAMINED + 1]
    spacious = max(sum(len(np.unique(places)) > _MOST_LEVELS for places in points[spread_out].T), 1)
    # The targets weigh as much as the inputs together.
    weight = (points.shape[1] / outcomes.shape[1]) ** 0.5

    def view(rows: Indices, with_targets: bool) -> Floats:
        return np.hstack([points[rows], weight * outcomes[rows]]) if with_targets else points[rows]

    # Small sets show among the first rows, and very large ones only in a thin sample.
    samples = [firsts[:_FIRST_ROWS], spread_out] if len(spread_out) < len(firsts) else [firsts]
    for with_targets, near in ((True, _NEAR * 2**0.5), (False, _NEAR_IN_INPUTS)):
        farthest = near * points.shape[1] ** 0.5
        if radius := max(_radius_of_repeats(view(rows, with_targets), spacious, farthest) for rows in samples):
            found = nearest(view(firsts, with_targets), np.arange(len(firsts)), _LINKS_PER_ROW)
            reaches = np.maximum(_reaches(found.distances, farthest), radius)
            own, place = np.nonzero(found.distances <= reaches[:, None])
            linked = _joined(len(firsts), exact[firsts[own]], exact[firsts[found.rows[own, place]]])
            return linked[exact]
    return exact


def _radius_of_repeats(points: Floats, inputs: int, farthest: float) -> float:
    """Within which rows are nearly the same; 0 if no more of them are than by chance."""
    if len(points) < 2 * FEWEST_SETS:
        return 0.0
    examined = np.arange(0, len(points), len(points) // _ROWS_EXAMINED + 1)
    distances = nearest(points, examined, min(_MOST_NEAR_ROWS, len(points) // 4 + 1)).distances
    reaches = _reaches(distances, farthest)
    reaches = reaches[reaches > 0]
    by_chance = len(examined) * sum(_JUMP ** -float(inputs * size) for size in (1, 2, 3))
    beyond_chance = _TIMES_CHANCE * by_chance + _DEVIATIONS_BEYOND_CHANCE * by_chance**0.5
    if len(reaches) < max(_FEWEST_NEAR_ROWS, _LEAST_NEAR_SHARE * len(examined), beyond_chance):
        return 0.0
    return _RADIUS_ALLOWANCE * float(np.quantile(reaches, 0.75))


def _reaches(distances: Floats, farthest: float) -> Floats:
    """For each row, the distance of its last neighbour before a jump; 0 if there is no jump."""
    inner = distances[:, :-1]
    is_jump = (distances[:, 1:] > _JUMP * inner) & (inner < farthest)
    reaches: Floats = np.where(is_jump, inner, 0.0).max(axis=1)
    return reaches


def _is_design(settings: Indices, points: Floats, inputs: Sequence[Column]) -> bool:
    count = _count(settings)
    indicators = sum(len(set(column.values)) for column in inputs if column.values.dtype == object)
    are_few = count <= max(_MOST_SETTINGS, _SETTINGS_PER_INDICATOR * indicators)
    if not (are_few or len(settings) >= _ROWS_AT_A_COMMON_SETTING * count):
        return False
    if len(inputs) == 1 and inputs[0].values.dtype != object:
        return len(np.unique(points)) <= _MOST_LEVELS_OF_ONE_INPUT
    most_levels = min(_MOST_LEVELS, (count + 1) // 2)
    numbers = [places for column, places in zip(inputs, points.T, strict=True) if column.values.dtype != object]
    return all(_has_few_levels(places, settings, most_levels) for places in numbers)


def _has_few_levels(places: Floats, settings: Indices, most: int) -> bool:
    centres = np.bincount(settings, places) / np.bincount(settings)
    width = _LEVEL_WIDTH * np.std(places - centres[settings]) + 1e-9
    for _ in range(most):
        centres = centres[centres > centres.min(initial=np.inf) + width]
    return not len(centres)


def _joined(count: int, first: Indices, second: Indices) -> Indices:
    """The sets that arise when each of the `first` is joined to the `second` beside it."""
    leaders = np.arange(count)
    while (leaders[first] != leaders[second]).any():
        ends = leaders[first], leaders[second]
        np.minimum.at(leaders, np.maximum(*ends), np.minimum(*ends))
        while (leaders[leaders] != leaders).any():
            leaders = leaders[leaders]
    return labels_of(leaders)


def _firsts(sets: Indices) -> Indices:
    """For each row, the first row of its set."""
    firsts: Indices = np.unique(sets, return_index=True)[1][sets]
    return firsts


def _count(sets: Indices) -> int:
    return int(sets.max()) + 1
