"""The fastest sound method for the problem's shape: Levenberg-Marquardt with its work cut down, or L-BFGS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import cast

from descentlab.arrays import Floats
from descentlab.optimise.linear import damped_step
from descentlab.optimise.methods.marquardt import LevenbergMarquardt, damp_until_lower
from descentlab.optimise.methods.quasi_newton import Lbfgs
from descentlab.optimise.objective import Counted, Separable
from descentlab.optimise.optimiser import Optimiser, Step

# Beyond this many equations, one solve costs more than the hundreds of L-BFGS steps that it replaces.
_MAX_EQUATIONS = 1500
# Multiplications in J'J below which it costs less than preparing any shortcut.
_TINY = 1_000_000
# Residuals sampled for each weight. The matrix only steers: cost and gradient always use every row.
_SAMPLE = 8
# Steps in a row that fall short of the matrix's promise before the sample is blamed, and doubled.
_POOR_STEPS = 3
# float32 rounding, as a share of the matrix's mean diagonal, with a margin. A smaller damping needs float64.
_SINGLE_ROUNDING = 1e-7
_FIRST_DAMPING = 1e-3
# The exact solve for the linear weights is damped too: with none, they grow huge and slow the rest.
_LINEAR_DAMPING = 0.003
# On many rows that solve uses a sample, and is dropped once epochs gain less than its sampling error.
_LINEAR_ROWS, _LINEAR_WHILE_GAINING = 4096, 0.03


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
    problem = cast(Separable, objective.inner)
    curvature, damping = _Curvature(objective, problem, len(w)), 0.0
    linear = problem if problem.keeps_signals else problem.sample(_LINEAR_ROWS, False)
    refitting, trial_g = True, g

    def attempt(d: Floats, damping: float) -> tuple[Floats, float]:
        nonlocal trial_g
        trial = w + d
        if refitting:
            share = linear.rows / problem.rows
            matrix, gradient = objective.call(linear.linear_system, trial)
            weights = trial[-gradient.size :].reshape(-1, len(matrix)).T
            if problem.decay:
                gradient += share * problem.decay * weights
            weights += damped_step(matrix, gradient, share * (problem.decay + _LINEAR_DAMPING * damping))
        # Most trials are accepted, so the gradient is worth taking in the same pass.
        trial_cost, trial_g = objective.cost_and_gradient(trial)
        return trial, trial_cost

    while True:
        solve = curvature.solver(w, g, damping)
        damping = damping or _FIRST_DAMPING * curvature.scale
        found = damp_until_lower(cost, g, damping, solve, attempt, 1 if refitting and linear is not problem else 12)
        if found is None:
            if refitting and linear is not problem:
                refitting, damping = False, 4 * damping
            elif not curvature.make_exact():
                return
            continue
        if linear is not problem and cost - found.cost < _LINEAR_WHILE_GAINING * cost:
            refitting = False
        curvature.judge(found.gain if found.damping == damping else 0.0)
        d, w, cost, g, damping = found.weights - w, found.weights, found.cost, trial_g, found.next_damping
        yield Step(w, cost, g, 1.0, d, {"damping": found.damping, "gain": found.gain})


class _Curvature:
    """The cheapest Gauss-Newton matrix that still steers well: dual, sampled, float32 or exact."""

    def __init__(self, objective: Counted, problem: Separable, size: int) -> None:
        self._objective, self._problem = objective, problem
        self._dual = problem.residual_count < size
        self._sample: Separable | None = None
        self._single, self._poor_steps = True, 0
        self.scale = 0.0
        if not self._dual and problem.rows * size**2 > _TINY:
            self._resample(max(_SAMPLE * size * problem.rows // problem.residual_count, 4 * size, 500))

    def solver(self, w: Floats, g: Floats, damping: float) -> Callable[[float], Floats]:
        if self._dual:
            self.scale = self.scale or float(self._objective.gauss_newton_diagonal(w).max())
            return self._objective.call(self._problem.dual_solver, w)
        if self._sample is None:
            matrix = self._objective.gauss_newton(w)
            self.scale = self.scale or float(matrix.diagonal().max())
            return partial(damped_step, matrix, g)
        decay, share = self._problem.decay, self._sample.rows / self._problem.rows
        matrix = self._objective.call(self._sample.gauss_newton, w)
        if self._single and damping and not share * (damping + decay) > _SINGLE_ROUNDING * matrix.trace() / len(w):
            self._single = False
            self._resample(self._sample.rows)
            return self.solver(w, g, damping)
        self.scale = self.scale or float(matrix.diagonal().max()) / share + decay
        return lambda damping: damped_step(matrix, share * g, share * (damping + decay))

    def judge(self, gain: float) -> None:
        """Take note of the share of its promised fall that a step delivered."""
        if self._sample and self._sample.rows < self._problem.rows:
            self._poor_steps = self._poor_steps + 1 if gain < 0.6 else 0
            if self._poor_steps >= _POOR_STEPS:
                self._resample(2 * self._sample.rows)

    def make_exact(self) -> bool:
        """Give up every approximation; False if there was none."""
        approximate, self._sample = self._sample is not None, None
        return approximate

    def _resample(self, rows: int) -> None:
        whole = 1.5 * rows >= self._problem.rows
        exact = whole and not self._single
        self._sample = None if exact else self._problem.sample(self._problem.rows if whole else rows, self._single)
        self._poor_steps = 0
