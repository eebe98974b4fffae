"""A model's intervals as operations that follow its program. They give what `Model.interval` gives."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from descentlab.export import elementwise
from descentlab.export.equation_program import EquationSteps
from descentlab.export.formulas import Formula, Number, Vector, call, plus, times, where
from descentlab.export.operations import Formulas, Layer
from descentlab.export.program import JOINED, REMOTENESS, program_of
from descentlab.model.flags import Flag
from descentlab.model.intervals import DOUBT_PER_STEP, MOST_REMOTE, Spread, deviations_for
from descentlab.model.model import Model
from descentlab.model.predictor import REMOTENESS_OF_UNKNOWN

_FAR = Vector("far", 1)


@dataclass(frozen=True)
class Intervals:
    reach: Vector  # It is given, and holds `reach_at` the level that is wanted.
    working: tuple[Formulas | Layer, ...]
    ends: Formulas  # For each target in turn: its low end, then its high end.


def reach_at(model: Model, level: float) -> list[float]:
    """All that depends on the level: each target's score, and last the number of normal deviations."""
    return [*(spread.score(level) for spread in model.spreads), deviations_for(level)]


def intervals_of(model: Model, y: Vector) -> Intervals:
    reach = Vector("reach", y.size + 1)
    middle = Vector("middle", y.size)
    half = Vector("half", y.size)
    links = [model.coding.link_of(i) for i in range(y.size)]
    working: list[Formulas | Layer] = [
        Formulas(middle, "Predictions on their scales", tuple(map(elementwise.linked, y.elements, links)))
    ]
    halves = [call("multiply", reach[i], _size(middle[i], spread)) for i, spread in enumerate(model.spreads)]
    program = program_of(model)
    if model.equation:
        slopes = EquationSteps(model, program.x, program.flagging.result, "slope")
        halves = [call("multiply", halves[0], slopes.widening())]
        working += slopes.operations
    elif model.familiar is not None:
        working.append(Formulas(_FAR, "How far the inputs are from the familiar ones", (_far(),)))
        halves = [_widened(usual, reach[y.size], spread) for usual, spread in zip(halves, model.spreads, strict=True)]
    if any(spread.blanks.any() for spread in model.spreads):
        guessed, doubts = _doubts_of_guesses(model, program.flagging.result)
        working += [guessed, doubts]
        parts = zip(halves, doubts.result.elements, model.spreads, strict=True)
        halves = [_with_guesses(usual, reach[y.size], doubt, spread) for usual, doubt, spread in parts]
    working.append(Formulas(half, "Half widths", tuple(halves)))
    ends = [
        elementwise.bounded(elementwise.unlinked(call(side, middle[i], half[i]), links[i]), target)
        for i, target in enumerate(model.targets)
        for side in ("subtract", "add")
    ]
    return Intervals(reach, tuple(working), Formulas(Vector("end", len(ends)), "Intervals", tuple(ends)))


def _size(middle: Formula, spread: Spread) -> Formula:
    """As `Spread.size`: straight between the knots, and level beyond them."""
    points = list(zip(spread.knots.tolist(), spread.sizes.tolist(), strict=True))
    size: Formula = Number(float(spread.sizes[-1]))
    for (left, left_size), (right, right_size) in reversed(list(pairwise(points))):
        if right > left:
            slope = (right_size - left_size) / (right - left)
            size = where(call("less", middle, right), plus(times(plus(middle, -left), slope), left_size), size)
    first, first_size = points[0]
    return where(call("less", middle, first), first_size, size) if len(points) > 1 else size


def _far() -> Formula:
    # The one flag above that of an unknown category is for an unreadable input, which leaves no prediction.
    least = where(call("less", JOINED[0], Flag.UNKNOWN), 1, REMOTENESS_OF_UNKNOWN)
    return call("min", call("max", REMOTENESS[0], least), MOST_REMOTE)


def _widened(usual: Formula, deviations: Formula, spread: Spread) -> Formula:
    """As `Spread.half_width`."""
    far = _FAR[0]
    beyond = plus(far, -1)
    steps = call("divide", call("multiply", beyond, beyond), far)
    doubt = call("multiply", times(deviations, DOUBT_PER_STEP * spread.deviation), steps)
    return call("add", call("multiply", usual, far), doubt)


def _doubts_of_guesses(model: Model, flags: Vector) -> tuple[Formulas, Layer]:
    """The sum is a layer, since one formula for hundreds of inputs would be too long for a cell."""
    marks = tuple(where(call("less", flag, Flag.MISSING), 0, 1) for flag in flags.elements)
    guessed = Formulas(Vector("guessed", flags.size), "Which inputs were guessed", marks)
    weights = np.array([[0.0, *spread.blanks] for spread in model.spreads])
    return guessed, Layer(Vector("doubt", len(weights)), guessed.result, weights, None, "blanks", "Guessed inputs")


def _with_guesses(usual: Formula, deviations: Formula, doubt: Formula, spread: Spread) -> Formula:
    """As `Predictor.interval`."""
    added = call("multiply", deviations, call("min", doubt, spread.most_doubt_of_guesses))
    return call("sqrt", call("add", call("multiply", usual, usual), call("multiply", added, added)))
