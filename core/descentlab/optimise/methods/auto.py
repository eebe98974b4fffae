"""The fastest sound method for the problem's shape: Levenberg-Marquardt with its work cut down, or L-BFGS.

A network with squared errors is `Separable`, which allows four savings. A head start does the first, rough work
cheaply. Passes are in float32 while that can tell their costs apart. `Curvature` forms a matrix that is only as exact
as the steps need. And `refitting` solves for the linear weights. Classes, and very large networks, are `steered`.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import count, islice, pairwise

from descentlab.common.arrays import Floats
from descentlab.optimise.methods.curvature import RESIDUALS_PER_WEIGHT, Curvature
from descentlab.optimise.methods.marquardt import LevenbergMarquardt
from descentlab.optimise.methods.quasi_newton import Lbfgs
from descentlab.optimise.methods.refitting import refitting_steps
from descentlab.optimise.methods.steered import rough_steps, steered_steps
from descentlab.optimise.objective import Counted, LeastSquares, Separable, Steerable
from descentlab.optimise.optimiser import Facts, Optimiser, Step

# Beyond this many equations, one solve costs more than the hundreds of L-BFGS steps that it replaces.
_MAX_EQUATIONS = 1500

# Rows times weights. From here on, float32 saves more than its copy of the rows and a last exact pass cost.
_ROUGH_FROM = 100_000
# Its rounding goes with the root of the cost. It ends at a fall below this share of that root times the first cost's,
# or at a cost below the second share of the first.
_ROUGH_FALL = 1e-5
_ROUGH_COST = 1e-6

# Steered steps come first if a solve costs at least this many of them, and while that many gain a share of the cost.
_DEAR_SOLVE = 8
_ROUND_GAIN = 0.12
_EPOCHS_IN_A_ROUND = 4  # An epoch then gains about as much as a solve would.
_STEERED: Facts = {"event": "Several L-BFGS steps, which cost less than one solve"}
# So many inputs make the cost well rounded, which suits those steps. They then go on for less.
_MANY_INPUTS = 16
_ROUND_GAIN_WITH_MANY = 0.04

# With many rows, the first epoch trains on one row in this many.
_THINNING = 5
# That sample says enough about the rest only if it has this many rows for each weight, and this many in all.
_SAMPLE_ROWS_PER_WEIGHT = 6
_FEWEST_SAMPLE_ROWS = 1000
# It ends after two solves in a row that gain less than this share of the cost, or after this many.
_HEAD_START_GAIN = 0.04
_HEAD_START_STEPS = 30


@dataclass(frozen=True, kw_only=True)
class Auto(Optimiser):
    key = "auto"
    title = "Automatic"
    watch = "damping"

    # The damping at which an earlier descent left these weights, if one did. They then need no cautious start.
    last_damping: float = 0.0
    # A caller that needs only to come near the minimum of a well rounded cost does better with steered steps alone.
    may_solve: bool = True

    def steps(self, objective: Counted, w: Floats) -> Iterator[Step]:
        problem = objective.inner
        if self.may_solve and isinstance(problem, Separable) and min(len(w), problem.residual_count) <= _MAX_EQUATIONS:
            return _separable_steps(objective, problem, w, self.last_damping)
        if isinstance(problem, Steerable):
            return steered_steps(objective, problem, w)
        if isinstance(problem, LeastSquares) and len(w) <= _MAX_EQUATIONS:
            return LevenbergMarquardt().steps(objective, w)
        return Lbfgs().steps(objective, w)


def _separable_steps(objective: Counted, problem: Separable, w: Floats, damping: float = 0.0) -> Iterator[Step]:
    is_fresh = not damping
    has_many_rows = problem.rows >= _THINNING * max(_SAMPLE_ROWS_PER_WEIGHT * len(w), _FEWEST_SAMPLE_ROWS)
    is_large = problem.rows * len(w) >= _ROUGH_FROM and problem.residual_count >= len(w)
    if is_fresh and is_large and not has_many_rows and problem.suits_float32:
        single = problem.sample(problem.rows, single=True)
        start, latest = yield from _steered_start(objective, single, w)
    else:
        # A sample often does all the work, and float32 would then only add to it.
        start = _at(objective, problem, w)
        yield start
        latest = start._replace(facts={"damping": damping})
        if is_fresh and has_many_rows and (ahead := _after_a_sample(objective, problem, w)).cost < start.cost:
            yield (latest := ahead)
        single = problem.sample(problem.rows, single=True) if is_large and problem.suits_float32 else problem
    curvature = Curvature(objective, problem, len(w))
    if single is not problem:
        latest = yield from _rough_solves(objective, single, curvature, latest, start.cost)
        latest = _at(objective, problem, latest.weights)._replace(facts=latest.facts)
    yield from refitting_steps(objective, problem, curvature, latest, start.cost, is_rough=False)


def _at(objective: Counted, problem: Separable, w: Floats) -> Step:
    return Step(w, *objective.call(problem.cost_and_gradient, w))


def _steered_start(objective: Counted, single: Separable, w: Floats) -> Generator[Step, None, tuple[Step, Step]]:
    """The start, and steered steps for as long as they gain more than solves would. It returns the first and last."""
    steps = rough_steps(objective, single, w, count())
    start = latest = next(steps)
    yield start
    in_a_round = _steps_per_solve(single, len(w))
    gain = _ROUND_GAIN_WITH_MANY if single.inputs >= _MANY_INPUTS else _ROUND_GAIN
    if in_a_round < _DEAR_SOLVE:
        return start, latest
    in_an_epoch = in_a_round // _EPOCHS_IN_A_ROUND
    costs = deque([start.cost], _EPOCHS_IN_A_ROUND + 1)
    for step in islice(steps, in_an_epoch - 1, None, in_an_epoch):
        yield (latest := step._replace(direction=step.weights - latest.weights, facts=_STEERED))
        costs.append(latest.cost)
        if len(costs) > _EPOCHS_IN_A_ROUND and latest.cost > (1 - gain) * costs[0]:
            break
    return start, latest


def _rough_solves(
    objective: Counted, single: Separable, curvature: Curvature, latest: Step, first_cost: float
) -> Generator[Step, None, Step]:
    """Damped steps in float32. It returns the last."""
    for step in refitting_steps(objective, single, curvature, latest, first_cost, is_rough=True):
        yield step._replace(rough_deviances=single.deviances(step.weights))
        is_lost_in_rounding = latest.cost - step.cost < _ROUGH_FALL * (step.cost * first_cost) ** 0.5
        if is_lost_in_rounding or step.cost < _ROUGH_COST * first_cost:
            return step
        latest = step
    return latest


def _steps_per_solve(problem: Separable, size: int) -> int:
    """Roughly how many L-BFGS steps can be had for the price of forming the matrix and solving it."""
    # Microseconds, as measured on one core. Only their ratio matters.
    forming = 1.4e-5 * problem.jacobians * min(problem.rows, RESIDUALS_PER_WEIGHT * size) * size**2
    solving = 1e-5 * size**3
    one_step = 60 + 2.5e-4 * problem.rows * size
    return int((forming + solving) / one_step)


def _after_a_sample(objective: Counted, problem: Separable, start: Floats) -> Step:
    """One epoch, to weights that were fitted to a sample. Its damping is scaled up to all the rows."""
    sample = problem.sample(problem.rows // _THINNING, single=True)
    w = start
    damping = 0.0
    was_slow = False
    solves = 0
    for before, step in pairwise(_separable_steps(objective, sample, start)):
        w = step.weights
        if "damping" in step.facts:  # Steered steps decide for themselves when to end.
            damping = _THINNING * float(step.facts["damping"])
            is_slow = step.cost > (1 - _HEAD_START_GAIN) * before.cost
            solves += 1
            if (was_slow and is_slow) or solves == _HEAD_START_STEPS:
                break
            was_slow = is_slow
    facts: Facts = {"damping": damping, "event": "Several steps, on a sample of the rows"}
    return _at(objective, problem, w)._replace(rate=1.0, direction=w - start, facts=facts)
