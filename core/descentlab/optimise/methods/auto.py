"""The fastest sound method for the problem's shape: Levenberg-Marquardt with its work cut down, or L-BFGS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import cast

import numpy as np

from descentlab.arrays import Floats
from descentlab.linear import damped_solve
from descentlab.optimise.methods.marquardt import LevenbergMarquardt, damp_until_lower
from descentlab.optimise.methods.quasi_newton import Lbfgs
from descentlab.optimise.objective import Counted, Separable
from descentlab.optimise.optimiser import Optimiser, Step

# Beyond this many equations, one solve costs more than the hundreds of L-BFGS steps that it replaces.
_MAX_EQUATIONS = 1500
# Multiplications in J'J below which it costs less than preparing any shortcut.
_TINY = 1_000_000
# Residuals sampled for each weight. The matrix only steers: cost and gradient always use every row.
_SAMPLE = 5
# Steps in a row that fall short of the matrix's promise before the sample is blamed, and doubled.
_POOR_STEPS = 3
# Dampings, as shares of the matrix's mean diagonal, below which float32 is too coarse to solve it, and to form it.
_SINGLE_SOLVE, _SINGLE_MATRIX = 3e-6, 1e-7
# A cautious start keeps units from saturating, and leads to lower minima.
_FIRST_DAMPING = 0.003
# The exact solve for the linear weights gets this share of the damping: with none, they grow huge.
_LINEAR_DAMPING = 2e-3
# Once epochs gain less than this, the residuals are there to stay, and the curvature that J'J leaves out matters.
# A little less than all of it keeps the matrix nearer to positive definite.
_CRAWL, _HESSIAN_SHARE = 0.015, 0.8
# With many rows, the first epoch trains on one in so many, for as long as its steps gain this share of the cost.
_THINNING, _HEAD_START_GAIN, _HEAD_START_STEPS = 5, 0.03, 30


@dataclass(frozen=True, kw_only=True)
class Auto(Optimiser):
    key, title, watch = "auto", "Automatic", "damping"

    def steps(self, objective: Counted, w: Floats) -> Iterator[Step]:
        residuals = getattr(objective.inner, "residual_count", None)
        if hasattr(objective.inner, "linear_system") and min(len(w), residuals or 0) <= _MAX_EQUATIONS:
            return _separable_steps(objective, w)
        plain = LevenbergMarquardt() if residuals and len(w) <= _MAX_EQUATIONS else Lbfgs()
        return plain.steps(objective, w)


def _separable_steps(objective: Counted, w: Floats) -> Iterator[Step]:
    """After each trial step the linear weights are solved for, as in variable projection."""
    cost, g = objective.cost_and_gradient(w)
    yield Step(w, cost, g)
    problem, damping = cast(Separable, objective.inner), 0.0
    if problem.rows >= _THINNING * max(6 * len(w), 1000):
        ahead, ahead_damping = _head_start(objective, problem, w)
        ahead_cost, ahead_g = objective.cost_and_gradient(ahead)
        if ahead_cost < cost:
            d, w, cost, g, damping = ahead - w, ahead, ahead_cost, ahead_g, ahead_damping
            yield Step(w, cost, g, 1.0, d, {"damping": damping, "event": "Several steps, on a sample of the rows"})
    curvature = _Curvature(objective, problem, len(w))
    trial_g: Floats | None = None

    def attempt(d: Floats, damping: float) -> tuple[Floats, float]:
        nonlocal trial_g
        trial = w + d
        if not problem.keeps_signals:
            # A second pass would be dear and most trials are accepted, so this one takes the gradient too.
            trial_cost, trial_g = objective.cost_and_gradient(trial)
            return trial, trial_cost
        matrix, gradient = objective.call(problem.linear_system, trial)
        linear = trial[-gradient.size :].reshape(-1, len(matrix)).T
        if problem.decay:
            gradient += problem.decay * linear
        linear -= damped_solve(matrix, gradient, problem.decay + _LINEAR_DAMPING * damping)
        return trial, objective.cost(trial)

    while True:
        solve = curvature.solver(w, g, damping)
        damping = damping or _FIRST_DAMPING * curvature.scale
        if (found := damp_until_lower(cost, g, damping, solve, attempt)) is None:
            if curvature.make_exact():
                continue
            return
        curvature.judge(found.gain if found.damping == damping else 0.0, 1 - found.cost / cost)
        d, w, cost, damping = found.weights - w, found.weights, found.cost, found.next_damping
        g = objective.cost_and_gradient(w)[1] if trial_g is None else trial_g
        yield Step(w, cost, g, 1.0, d, {"damping": found.damping, "gain": found.gain})


def _head_start(objective: Counted, problem: Separable, w: Floats) -> tuple[Floats, float]:
    """Weights fitted to a sample, and the damping that they were reached with."""
    sample, damping, slow = Counted(problem.sample(problem.rows // _THINNING, True)), 0.0, 0
    for before, step in pairwise(islice(_separable_steps(sample, w), _HEAD_START_STEPS)):
        w, damping = step.weights, _THINNING * float(step.facts["damping"])
        slow = slow + 1 if step.cost > (1 - _HEAD_START_GAIN) * before.cost else 0
        if slow == 2:
            break
    objective.evaluations += sample.evaluations
    return w, damping


class _Curvature:
    """The cheapest Gauss-Newton matrix that still steers well: dual, sampled, float32 or exact."""

    def __init__(self, objective: Counted, problem: Separable, size: int) -> None:
        self._objective, self._problem = objective, problem
        self._dual = problem.residual_count < size
        self._sample: Separable | None = None
        self._single, self._crawling, self._poor_steps = True, False, 0
        self.scale = 0.0  # The largest curvature along one weight, at the start.
        if problem.rows * size * min(size, problem.residual_count) > _TINY:
            self._resample(max(_SAMPLE * size * problem.rows // problem.residual_count, _SAMPLE * size // 2, 500))

    def solver(self, w: Floats, g: Floats, damping: float) -> Callable[[float], Floats]:
        """damping -> step."""
        if self._dual:
            self.scale = self.scale or float(self._objective.gauss_newton_diagonal(w).max())
            if damping and damping + self._problem.decay < _SINGLE_SOLVE * self.scale:
                self._sample = None
            return self._objective.call((self._sample or self._problem).dual_solver, w)
        if self._sample is None:
            matrix = self._matrix(self._problem, w)
            self.scale = self.scale or float(matrix.diagonal().max())
            return partial(damped_solve, matrix, -g)
        share = self._sample.rows / self._problem.rows
        matrix = self._matrix(self._sample, w)
        mean, decay = float(matrix.trace()) / len(w) / share, self._problem.decay
        if self._single and not (damping or mean) + decay > _SINGLE_MATRIX * mean:
            self._single = False
            self._resample(self._sample.rows)
            return self.solver(w, g, damping)
        self.scale = self.scale or float(matrix.diagonal().max()) / share

        def solve(damping: float) -> Floats:
            precision = matrix.dtype if damping + decay > _SINGLE_SOLVE * mean else np.float64
            right = (-share * g).astype(precision)
            return damped_solve(matrix.astype(precision, copy=False), right, share * damping).astype(float)

        return solve

    def judge(self, gain: float, fall: float) -> None:
        """Take note of a step's fall, as a share of what was promised and of the cost."""
        self._crawling = fall < _CRAWL
        if self._sample and self._sample.rows < self._problem.rows:
            self._poor_steps = self._poor_steps + 1 if gain < 0.4 else 0
            if self._poor_steps >= _POOR_STEPS:
                self._resample(2 * self._sample.rows)

    def make_exact(self) -> bool:
        """Give up every approximation; False if there was none."""
        approximate, self._sample = self._sample is not None, None
        return approximate

    def _matrix(self, source: Separable, w: Floats) -> Floats:
        # The residuals' part of the curvature is too noisy to be estimated from a sample.
        if self._crawling and source.rows == self._problem.rows:
            return self._objective.call(partial(source.towards_hessian, share=_HESSIAN_SHARE), w)
        return self._objective.call(source.gauss_newton, w)

    def _resample(self, rows: int) -> None:
        rows = self._problem.rows if 1.5 * rows >= self._problem.rows else rows
        exact = rows == self._problem.rows and not self._single
        self._sample, self._poor_steps = None if exact else self._problem.sample(rows, self._single), 0
