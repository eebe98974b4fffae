"""Says what a run has ended at, where the driver only knows which rule ended it.

A flat point may be a saddle. A plain function may also have no value in places, or no lowest value at all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted
from descentlab.optimise.objective import Objective, TwiceDifferentiable
from descentlab.optimise.optimiser import Step
from descentlab.optimise.stopping import Ending
from descentlab.training.stationary import Shape, shape_at

# A fit's Hessian is formed only if its rows times its weights squared are fewer than this: some milliseconds.
_CHEAP_HESSIAN = 2e6
_FLAT_GRADIENT = 1e-6  # A fit that stalls on a steeper slope than this is at no flat point.
# A cost this many times further below zero than the first, on a slope, has no bottom that numbers could reach.
_BOTTOMLESS = 1e15
_POLE = 1e8  # The same for a run that has stalled, as rounding makes it do beside a pole.
# Distances downhill, as multiples of the point's own size: in search of an edge, and of a bottom.
_NEARBY = np.geomspace(1e-12, 1e-4, 9)
_FAR_AWAY = np.geomspace(1, 1e30, 31)
# A logarithm falls equally far in each of those stretches. Whatever falls by less than this share may level off.
_STEADY_FALL = 0.99
# Beyond an inflection the cost falls this many times further than the slope promises. A logarithm falls less far.
_STEEPENING = 100
_LEVEL = 1e-3  # A run that has come to rest on a gentler slope than this has met no pole and no edge.
_BLOWN_UP = 100  # A cost that has risen by this many times the size of the first is on its way to overflow.
_AROUND = 64  # Directions in which the sides of a tip are tried.
# Ten times nearer to a tip, its sides are ten times lower, and a smooth bowl's a hundred. This lies between.
_SHARP_RATIO = 30
_SHAPES: dict[Shape, str] = {
    "minimum": "Found a minimum after {epochs}{place}.",
    "saddle": "Ended at a saddle point after {epochs}{place}: it is flat, but the cost falls in some direction.",
    "maximum": "Ended at a maximum after {epochs}{place}: it is flat, but the cost falls in every direction.",
}


class LastPoint(NamedTuple):
    objective: Objective
    weights: Floats
    epochs: int
    first_cost: float
    rejected: Step | None  # The step that blew up, if one did.


def at_minimum(epochs: int, undetermined: list[str]) -> Ending:
    if undetermined:
        which = undetermined[0] if len(undetermined) == 1 else counted(len(undetermined), "parameter")
        sentence = f"Found no single best fit after {counted(epochs, 'epoch')}: the rows do not determine {which}."
        return Ending("gradient", sentence)
    return Ending("gradient", _SHAPES["minimum"].format(epochs=counted(epochs, "epoch"), place=""))


def blown_up(ending: Ending, last: LastPoint, cost: float, advice: str) -> Ending | None:
    """For a run that met a limit before its numbers overflowed."""
    if ending.cause in ("epochs", "time") and cost - last.first_cost > _BLOWN_UP * (abs(last.first_cost) + 1):
        rise = f"what it minimises rose from {last.first_cost:.3g} to {cost:.3g}"
        return ending._replace(sentence=f"Blew up after {counted(last.epochs, 'epoch')}: {rise}. {advice}")
    return None


def of_fit(ending: Ending, last: LastPoint, rows: int) -> Ending:
    objective = last.objective
    is_cheap = isinstance(objective, TwiceDifferentiable) and rows * len(last.weights) ** 2 < _CHEAP_HESSIAN
    if ending.cause in ("gradient", "stalled") and is_cheap:
        _, gradient = objective.cost_and_gradient(last.weights)
        is_flat = np.linalg.norm(gradient) < _FLAT_GRADIENT
        if is_flat and (shape := shape_at(objective, last.weights)) in ("saddle", "maximum"):
            return ending._replace(sentence=_SHAPES[shape].format(epochs=counted(last.epochs, "epoch"), place=""))
    return ending


def of_function(ending: Ending, last: LastPoint, in_words: Callable[[Floats], str], advice: str) -> Ending:
    """`advice` is the method's own, for steps that are too long."""
    epochs = counted(last.epochs, "epoch")
    objective = last.objective
    place = in_words(last.weights)
    is_at_rest = ending.cause in ("gradient", "stalled")
    if is_at_rest and (shape := shape_at(objective, last.weights)) in _SHAPES:
        return ending._replace(sentence=_SHAPES[shape].format(epochs=epochs, place=f", at {place}"))
    cost, gradient = objective.cost_and_gradient(last.weights)
    rejected = last.rejected
    lowest = min(cost, rejected.cost) if rejected else cost
    has_plunged = lowest < -(_POLE if ending.cause == "stalled" else _BOTTOMLESS) * (abs(last.first_cost) + 1)
    # A valley that runs along one variable leads down for ever, though the gradient soon leads up its side.
    slopes = gradient, *np.diag(gradient)
    endless = [slope for slope in slopes if _falls_for_ever(cost, _costs_downhill(last, slope, _FAR_AWAY))]
    is_level = is_at_rest and np.linalg.norm(gradient) < _LEVEL
    if is_level and any(_steepens(last, cost, slope) for slope in endless):
        sentence = f"Ended at an inflection after {epochs}, at {place}: it is flat, but the function falls beyond it."
        return ending._replace(sentence=sentence)
    if has_plunged or endless:
        sentence = f"Found no minimum in {epochs}: the function seems to fall without limit."
        return Ending("diverged" if has_plunged else ending.cause, sentence)
    if np.isnan(_costs_downhill(last, gradient, _NEARBY)).any():
        sentence = f"Ended after {epochs} at {place}, on the edge of where the function has a value."
    elif rejected and np.isnan(rejected.cost) and np.isfinite(rejected.weights).all():
        outside = in_words(rejected.weights)
        sentence = f"After {epochs} it stepped to {outside}, where the function has no value. {advice}"
    elif ending.cause == "diverged":
        sentence = f"Diverged after {epochs}. {advice}"
    elif is_at_rest and _is_tip(last, cost):
        sentence = f"Found a sharp tip after {epochs}, at {place}: the function rises on every side that was tried."
    elif ending.cause == "gradient":
        sentence = f"Found a flat point after {epochs}, at {place}. It is too flat to tell whether it is a minimum."
    else:
        return ending
    return ending._replace(sentence=sentence)


def _costs_downhill(last: LastPoint, gradient: Floats, distances: Floats) -> Floats:
    steepest = np.abs(gradient).max()
    if not steepest:
        return np.empty(0)
    stride = -gradient / steepest * (1 + np.abs(last.weights).max())
    return np.array([last.objective.cost(last.weights + distance * stride) for distance in distances])


def _steepens(last: LastPoint, cost: float, slope: Floats) -> bool:
    (beyond,) = _costs_downhill(last, slope, np.ones(1))
    return bool(cost - beyond > _STEEPENING * np.abs(slope).sum() * (1 + np.abs(last.weights).max()))


def _is_tip(last: LastPoint, cost: float) -> bool:
    """Whether it rises all round in proportion to the distance, as a cone does."""
    size = len(last.weights)
    directions = np.vstack([np.eye(size), np.random.default_rng(0).normal(size=(_AROUND, size))])
    rises = np.array([_costs_downhill(last, side, _NEARBY[-2:]) - cost for side in (*directions, *-directions)])
    near, far = rises.T
    return bool((rises > 0).all() and np.median(far / near) < _SHARP_RATIO)


def _falls_for_ever(cost: float, far_away: Floats) -> bool:
    falls = -np.diff([cost, *far_away])
    return bool(len(far_away) and (falls > 0).all() and falls[-1] >= _STEADY_FALL * falls[-2])
