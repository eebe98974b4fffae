"""A first look at each target, with no network: the scale that suits it, and the values that are plainly wild.

It predicts each row by a smooth and robust surface, and corrects that by the median miss of the nearest other
rows. This is crude, but quick, and no wild value can bend it.
"""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.keys import Keys
from descentlab.data.links import PLAIN, Link
from descentlab.data.neighbours import nearest
from descentlab.data.wild import FEWEST_ROWS, Misses, wild_among

# The surface is a plane with some wide Gaussian hills on it. More rows than these would not move it.
_FITTED_ROWS = 2000
_FITTED_VALUES = 200_000
_ROWS_PER_HILL = 3
_MOST_HILLS = 80
_HILL_WIDTH = 2.0  # Its squared radius, as a multiple of the rows' mean squared distance from their centre.
_REWEIGHTINGS = 4  # For the plane, and again with the hills.
_RIDGE = 0.002  # In rows. With more inputs than a fifth of the rows, the plane needs far more, or it follows the slips.
_NEIGHBOURS = 5
_MOST_CORRECTED_ROWS = 30_000  # Beyond these, finding every row's neighbours takes seconds, and the plane must do.
# So crude a prediction can only be trusted about misses of this many times the target's usual spread.
_LEAST_MISS = 0.5
_KEPT_MISSES = 0.9  # A scale is judged by this share of its misses, so that wild rows do not choose it.
# A scale is taken at first sight only if it brings the typical miss below this share.
_CLEAR_GAIN = 0.6


class Look(NamedTuple):
    link: Link
    wild: Mask


def first_look(x: Floats, values: Floats, keys: Keys, links: list[Link]) -> Look:
    """At one target's known `values`. It chooses among the `links`, of which the first is the usual one."""
    if len(values) < FEWEST_ROWS:
        return Look(links[0], np.zeros(len(values), bool))
    near = None
    if len(values) <= _MOST_CORRECTED_ROWS:
        found = nearest(x, np.arange(len(x)), _NEIGHBOURS, keys)
        if np.isfinite(found.distances).all():
            near = found.rows
    misses = [Misses(x, link.apply(values), _predicted(x, link.apply(values), near)) for link in links]
    typical = [typical_miss(each, link, values) for each, link in zip(misses, links, strict=True)]
    best = int(np.argmin(typical))
    if links[0] == PLAIN and not typical[best] < _CLEAR_GAIN * typical[0]:
        best = 0
    return Look(links[best], wild_among(misses[best], _LEAST_MISS))


def typical_miss(misses: Misses, link: Link, values: Floats) -> float:
    """In the target's own units, so that links can be compared: this is the likelihood of Box and Cox (1964)."""
    sizes = np.sort(misses.sizes)
    return float(sizes[: round(_KEPT_MISSES * len(sizes))].mean()) * link.stretch(values)


def _predicted(x: Floats, values: Floats, near: Indices | None) -> Floats:
    surface = _robust_surface(x, values, with_hills=near is not None)
    return surface if near is None else surface + np.median((values - surface)[near], axis=1)


def _robust_surface(x: Floats, values: Floats, with_hills: bool) -> Floats:
    """Cauchy's loss, by reweighted least squares from the median. Each row is predicted as if it were left out."""
    fitted = slice(None, None, max(len(x) // _FITTED_ROWS, x.size // _FITTED_VALUES) + 1)
    centre = np.median(values[fitted])
    targets = values[fitted] - centre
    plane = np.column_stack([np.ones(len(x)), x])
    ridge = np.full(plane.shape[1], _RIDGE if 5 * x.shape[1] < len(targets) else x.shape[1])
    misses = targets
    for terms in [plane, np.hstack([plane, _hills(x)])] if with_hills else [plane]:
        ridge = np.r_[ridge, np.full(terms.shape[1] - len(ridge), _RIDGE)]
        for _ in range(_REWEIGHTINGS):
            scale = 3 * np.median(np.abs(misses)) or np.abs(misses).mean() or 1.0
            weighted = terms[fitted].T / (1 + np.square((misses / scale).clip(-1e100, 1e100)))
            pulls = np.linalg.solve(weighted @ terms[fitted] + np.diag(ridge), weighted)
            factors = pulls @ targets
            leverages = np.vecdot(terms[fitted], pulls.T)
            misses = (targets - terms[fitted] @ factors) / np.maximum(1 - leverages, 1e-6)
    surface: Floats = centre + terms @ factors
    surface[fitted] = values[fitted] - misses
    return surface


def _hills(x: Floats) -> Floats:
    tops = x[np.linspace(0, len(x) - 1, min(len(x) // _ROWS_PER_HILL, _MOST_HILLS)).astype(int)]
    lengths = np.vecdot(x, x)
    squares = lengths[:, None] + np.vecdot(tops, tops) - 2 * x @ tops.T
    hills: Floats = np.exp(-squares / (_HILL_WIDTH * lengths.mean() or 1.0))
    return hills
