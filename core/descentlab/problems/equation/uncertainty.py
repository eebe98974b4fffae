"""The standard errors of an equation's parameters, from the Jacobian at the fit (Seber and Wild, 1989)."""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.problems.equation.curve import Factors
from descentlab.problems.equation.objective import Cost
from descentlab.problems.equation.starting import noise_of

# Below this share of the largest singular value, rounding leaves a standard error fewer than three digits.
_LEAST_DETERMINED = 1e-12
_INVOLVED = 1e-6  # A parameter with a smaller part in such a direction is not moved by it.
_AT_A_BOUND = 1e-9  # As a share of the bound's size or, if that is 0, of the parameter's standard error.


class Uncertainty(NamedTuple):
    """Of the free parameters."""

    root: Floats  # Times its own transpose, it is the covariance of whatever the rows determine.
    at_bound: Mask
    undetermined: Mask
    noise: float
    freedom: int


def uncertainty_at(cost: Cost, point: Floats, groups: Indices | None = None) -> Uncertainty:
    """A row's weight is its precision, so weights that are all ten times as large give the same errors.

    `groups` numbers the rows' groups from 0, if the rows of one may err alike.
    """
    curve = cost.curve
    slopes = curve.slopes(point)
    with_bounds = _uncertainty(cost, point, slopes, np.zeros(curve.size, bool), groups)
    errors = np.hypot.reduce(with_bounds.root, axis=1, initial=0.0)
    distances = np.minimum(point - curve.low, curve.high - point)
    at_bound = distances <= _AT_A_BOUND * np.maximum(np.abs(point), errors)
    return _uncertainty(cost, point, slopes, at_bound, groups) if at_bound.any() else with_bounds


def _uncertainty(cost: Cost, point: Floats, slopes: Floats, at_bound: Mask, groups: Indices | None) -> Uncertainty:
    curve = cost.curve
    factors = Factors.of(slopes * ~at_bound)
    is_determined = factors.values > _LEAST_DETERMINED * factors.values.max(initial=0.0)
    undetermined = (np.abs(factors.right[~is_determined]) > _INVOLVED).any(axis=0) & ~at_bound
    freedom = cost.rows - int(is_determined.sum())
    # Even an exact fit knows nothing beyond the last digit of its data.
    last_digit = float(np.spacing(np.abs(curve.y * curve.roots).mean()))
    squares = max(cost.noise_squares(point, 0.0) / max(freedom, 1), last_digit**2)
    # Huber (1981): only the rows within the threshold tell where the minimum is.
    deviation = np.sqrt(squares) / max(float(cost.bends(point).mean()), 1 / cost.rows)
    directions = factors.right[is_determined] / factors.values[is_determined, None] / factors.scales
    noise = float(deviation) if cost.loss.is_quadratic else noise_of(curve.misses(point), curve.size)
    root = deviation * directions.T * ~at_bound[:, None]
    if groups is not None:
        root = root @ _widening_by_groups(factors.left[:, is_determined], cost.pulls(point) * curve.roots, groups)
        freedom = min(freedom, int(groups.max()))
    return Uncertainty(root, at_bound, undetermined, noise / float(np.square(curve.roots).mean()) ** 0.5, freedom)


def _widening_by_groups(left: Floats, pulls: Floats, groups: Indices) -> Floats:
    """A root of the sandwich estimate (Liang and Zeger, 1986), relative to that for independent rows.

    No direction is narrowed, since a few groups may agree by chance.
    """
    count = int(groups.max()) + 1
    sums = np.zeros((count, left.shape[1]))
    np.add.at(sums, groups, left * pulls[:, None] / (np.square(pulls).mean() ** 0.5 or 1.0))
    variances, directions = np.linalg.eigh(np.nan_to_num(sums.T @ sums) * count / (count - 1))
    widening: Floats = directions * np.sqrt(np.maximum(variances, 1.0))
    return widening
