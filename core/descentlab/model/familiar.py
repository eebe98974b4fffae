"""The combinations of inputs that training saw, as a few ellipsoids. They are all that a model keeps of its rows.

The rows are sorted into clusters, each of many different rows, and each cluster gets the ellipsoid of its covariance.
Its size is such that nearly all rows would be inside had they been held out. It is then stretched, only where it
must be, until every training row is inside.
"""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.dataset import Dataset, take
from descentlab.data.keys import content_keys, labels_of
from descentlab.data.scaling import Scaling
from descentlab.model.example_rows import example_rows

_SAMPLE = 3000
# A cluster's centre must be the mean of so many different rows that it gives none away, and shows a covariance.
_ROWS_PER_CLUSTER = 25
_ROWS_PER_DIRECTION = 6
_FEWEST_IN_A_CLUSTER = 8
_MOST_CLUSTERS = 8
_SORTING_ROUNDS = 8
# An ellipsoid grows with the square of its directions, so only the leading ones of a wide table are kept.
_MOST_DIRECTIONS = 40

# Variances that every cluster gets in addition: a share of the whole table's, so that clusters meet;
_SHARE_OF_WHOLE = 0.02
# a little in every input, so that a rule such as a sum of 100 may be met only roughly;
_ROUNDING = 4e-4
# and more in each category, so that a rare one is not unfamiliar by itself.
_CATEGORY_VARIANCE = 0.05

_FOLDS = 4
_INSIDE = 0.99  # The share of held-out rows.
_ALLOWANCE = 1.05  # On the radius.
_FEW_SETS = 5  # The farthest of n sets of rows is not the farthest that will come, so the radius gains this over n.
_JUST_INSIDE = 0.99
_CLEARLY_NARROWER = 0.1  # A region is, if it leaves out this share of the rows.
_ROWS_AT_ONCE = 20_000


class Familiar(NamedTuple):
    """Each map takes the inputs, as the network sees them, to where its ellipsoid is the ball of radius 1."""

    maps: Floats  # (ellipsoids, directions, inputs + 1), with the offsets in column 0.
    examples: Floats  # Raw rows that look real and are typical, though they are made up.

    def remoteness(self, x: Floats) -> Floats:
        """For each row: below 1 among familiar inputs, and 2 when twice as far from the nearest cluster as its edge."""
        with np.errstate(all="ignore"):
            remoteness: Floats = np.sqrt(_squared_distances(self.maps, x).min(axis=0))
        return remoteness


def familiar_inputs(dataset: Dataset) -> Familiar | None:
    """None for a series, and for so few rows that their mean would nearly be one of them.

    If some target was measured in only a part of the table's region, then only that part is familiar.
    """
    if dataset.series:
        return None
    rows = dataset.split.training
    narrowest = _around(dataset, rows)
    most_outside = _CLEARLY_NARROWER
    some = rows[:: len(rows) // _SAMPLE + 1]
    for is_known in ~np.isnan(take(dataset.y, rows)).T:
        if is_known.mean() < 1 - _CLEARLY_NARROWER and (own := _around(dataset, rows[is_known])):
            outside = float((own.remoteness(dataset.network_inputs(dataset.raw[some])) > 1).mean())
            if outside > most_outside:
                narrowest, most_outside = own, outside
    return narrowest


def _around(dataset: Dataset, rows: Indices) -> Familiar | None:
    if len(rows) < _FEWEST_IN_A_CLUSTER:
        return None
    sample = rows[:: len(rows) // _SAMPLE + 1]
    sample = sample[np.unique(content_keys(dataset.raw[sample].T, len(sample)), return_index=True)[1]]
    if len(sample) < _FEWEST_IN_A_CLUSTER:
        return None
    x = dataset.network_inputs(dataset.raw[sample])
    is_category = np.array([bool(variable.categories) for variable in dataset.inputs for _ in variable.features])
    scaling = Scaling.standard(x, indicators=is_category)
    standard = scaling.apply(x)
    directions = np.eye(x.shape[1])
    if x.shape[1] > _MOST_DIRECTIONS:
        directions = np.linalg.svd(standard, full_matrices=False).Vh[:_MOST_DIRECTIONS]
    points = standard @ directions.T
    least = (directions * np.where(is_category, _CATEGORY_VARIANCE, _ROUNDING)) @ directions.T
    sets = labels_of(dataset.keys[sample])
    wanted = (sets.max() + 1) // max(_ROWS_PER_CLUSTER, _ROWS_PER_DIRECTION * len(directions))
    clusters = clusters_of(points, int(np.clip(wanted, 1, _MOST_CLUSTERS)))
    radius = _radius(points, clusters, least, sets % _FOLDS) * (_ALLOWANCE + _FEW_SETS / (sets.max() + 1))
    maps = _ellipsoids(points, clusters, least) / radius
    # From here on, the maps take the network's inputs.
    slopes = maps[:, :, 1:] @ (directions / scaling.scale)
    maps = np.concatenate([maps[:, :, :1] - (slopes @ scaling.centre)[:, :, None], slopes], axis=2)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        _stretch(maps, dataset.network_inputs(take(dataset.raw, rows[start : start + _ROWS_AT_ONCE])))
    examples = example_rows(dataset.inputs, dataset.raw[sample], clusters_of(points, 3))
    is_inside = _squared_distances(maps, dataset.network_inputs(examples)).min(axis=0) <= 1
    return Familiar(maps, examples[is_inside])


def clusters_of(points: Floats, count: int) -> Indices:
    """Lloyd's k-means, from slices across the widest direction. Clusters that get too small are given up."""
    widest = np.linalg.eigh(points.T @ points).eigenvectors[:, -1]
    clusters = (points @ widest).argsort().argsort() * count // len(points)
    for _ in range(_SORTING_ROUNDS if count > 1 else 0):
        members = clusters == np.arange(count)[:, None]
        members = members[members.sum(axis=1) >= _FEWEST_IN_A_CLUSTER]
        if len(members) < 2:
            return np.zeros(len(points), np.intp)
        centres = members @ points / members.sum(axis=1, keepdims=True)
        clusters = (np.vecdot(centres, centres) - 2 * points @ centres.T).argmin(axis=1)
    sizes = np.bincount(clusters)
    return labels_of(np.where(sizes[clusters] >= _FEWEST_IN_A_CLUSTER, clusters, sizes.argmax()))


def _ellipsoids(points: Floats, clusters: Indices, least: Floats) -> Floats:
    """Maps to each cluster's Mahalanobis distance. A small cluster borrows the shape that the clusters share."""
    members = [points[clusters == cluster] for cluster in np.unique(clusters)]
    centres = np.array([own.mean(axis=0) for own in members])
    scatters = np.array([(own - centre).T @ (own - centre) for own, centre in zip(members, centres, strict=True)])
    shared = scatters.sum(axis=0) / len(points)
    borrowed = points.shape[1]
    counts = np.array([len(own) for own in members])[:, None, None]
    covariances = (scatters + borrowed * shared) / (counts + borrowed)
    covariances += _SHARE_OF_WHOLE * points.T @ points / len(points) + least
    slopes = np.linalg.inv(np.linalg.cholesky(covariances))
    return np.concatenate([-slopes @ centres[:, :, None], slopes], axis=2)


def _radius(points: Floats, clusters: Indices, least: Floats, folds: Indices) -> float:
    distances = []
    for fold in np.unique(folds):
        kept = folds != fold if folds.any() else folds == fold
        maps = _ellipsoids(points[kept], clusters[kept], least)
        distances.append(_squared_distances(maps, points[folds == fold]).min(axis=0))
    return float(np.quantile(np.concatenate(distances), _INSIDE, method="weibull") ** 0.5)


def _stretch(maps: Floats, x: Floats) -> None:
    """Lengthen the nearest ellipsoid towards the farthest row, in place, until no row is outside."""
    while len(x):
        squares = _squared_distances(maps, x)
        nearest = squares.min(axis=0)
        row = int(nearest.argmax())
        if not _JUST_INSIDE < nearest[row] < np.inf:
            return
        own = maps[squares[:, row].argmin()]
        direction = (own[:, 0] + own[:, 1:] @ x[row]) / nearest[row] ** 0.5
        own -= (1 - _JUST_INSIDE / nearest[row] ** 0.5) * np.outer(direction, direction @ own)
        x = x[nearest > _JUST_INSIDE]


def _squared_distances(maps: Floats, x: Floats) -> Floats:
    """As (ellipsoids, rows)."""
    squares = np.empty((len(maps), len(x)))
    for own, each in zip(squares, maps, strict=True):
        mapped = x @ each[:, 1:].T + each[:, 0]
        own[:] = np.vecdot(mapped, mapped)
    return squares
