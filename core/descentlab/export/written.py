"""A small model as a formula for people: in the data's own names and units, with no more digits than it needs.

The scalings are folded into the weights, and each number is rounded by how much it matters. The error that is stated
is a bound, carried through the layers for the whole of the inputs' ranges, so it needs no rows and is never passed.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.coding import Linked, Standardised
from descentlab.data.links import Link
from descentlab.data.variables import Variable
from descentlab.export import elementwise
from descentlab.export.description import about_choice, unit_after
from descentlab.export.evaluate import value_of
from descentlab.export.formulas import Call, Element, Formula, Number, call, over, plus, times
from descentlab.export.rounding import round_origin, rounded_up
from descentlab.export.symbols import Symbols
from descentlab.model.model import Model

MOST_TERMS = 200  # Nobody would read more, let alone type them.
_SHARE_OF_MISS = 0.05  # The formula may differ from the model by this share of the model's own usual miss.
# These are in a target's deviations on its link's scale, or in log-odds.
_MOST_TOLERANCE = 1e-2
_TOLERANCE_WITHOUT_MISSES = 1e-3
_LEAST_TOLERANCE = 1e-9
_FEWEST_DIGITS = 2
_MOST_DIGITS = 15
_ARITHMETIC = 1e-14  # What rounding in double precision may add, as a share of a number's size.
_FAR = 3  # An input that is this many widths of its range from 0 is counted from a round number within it.
_STEEPEST = {"logistic": 0.25}  # Every other activation's slope is at most 1.


class Line(NamedTuple):
    symbol: Element
    formula: Formula


class Written(NamedTuple):
    """Each line uses only inputs and the lines above it. An element's index is its place in `symbols`."""

    lines: tuple[Line, ...]
    symbols: Symbols
    remarks: tuple[str, ...]  # How near the formula is to the model, and what to do with its result.


class _Feature(NamedTuple):
    """What a first weight multiplies: the model's own feature, less `origin`."""

    formula: Formula
    origin: float
    low: float
    high: float


def has_formula(model: Model) -> bool:
    if len(model.members) != 1 or model.baseline:
        return False
    weights = model.members[0].weights
    return bool(np.isfinite(weights).all() and np.count_nonzero(weights) <= MOST_TERMS)


def written(model: Model) -> Written | None:
    """None for a mean of networks, a large network, or a series with a baseline."""
    if not has_formula(model):
        return None
    symbols = Symbols(model)
    features = [feature for variable in model.inputs for feature in _features(variable, symbols)]
    sums = _Sums(model, features)
    layers = sums.rounded(_tolerances(model))
    lines = []
    sources = [feature.formula for feature in features]
    for depth, layer in enumerate(layers[:-1]):
        units = [Line(symbols.working("hgfk"[depth % 4]), _applied(sums.activation, _sum(u, sources))) for u in layer]
        lines += units
        sources = [unit.symbol for unit in units]
    answers = [_sum(unit, sources) for unit in layers[-1]]
    errors = sums.errors(layers)
    if model.classes:
        lines += _probabilities(model, answers, symbols)
        # A probability moves by at most a quarter of the change in its log-odds, which may be that of two answers.
        nearness = [f"probabilities to within {rounded_up(errors.max() / (4 if len(answers) == 1 else 2))}"]
    else:
        nearness = []
        for i, (target, answer) in enumerate(zip(model.targets, answers, strict=True)):
            link = model.coding.link_of(i)
            lines += _target(target, link, answer, symbols)
            nearness.append(_nearness(target, link, float(errors[i]), float(sums.sizes[-1][i + 1])))
    remarks = [f"For inputs within their training ranges, this gives the model's {', and '.join(nearness)}."]
    remarks += _about_bases(sums.bases)
    if model.classes:
        remarks.append(about_choice(model))
    symbols.keep_only({index for line in lines for index in (line.symbol.index, *_used(line.formula))})
    return Written(tuple(lines), symbols, tuple(remarks))


def _features(variable: Variable, symbols: Symbols) -> list[_Feature]:
    if variable.categories:
        return [_Feature(symbols.indicator(variable, category), 0.0, 0.0, 1.0) for category in variable.categories]
    low, high = variable.low, variable.high
    if variable.knee:
        drawn_in = call("asinh", over(plus(symbols.column(variable), -low), variable.knee))
        return [_Feature(drawn_in, 0.0, 0.0, math.asinh((high - low) / variable.knee))]
    if variable.kind == "time" and not variable.is_clock:
        origin = float(math.floor(low))
        return [_Feature(symbols.days(variable, origin), origin, low - origin, high - origin)]
    origin = round_origin(low, high) if min(abs(low), abs(high)) > _FAR * (high - low) else 0.0
    return [_Feature(plus(symbols.column(variable), -origin), origin, low - origin, high - origin)]


def _fold_bases(layer: Floats, inputs: Sequence[Variable]) -> dict[str, str]:
    """Moves one category of each input into the first layer's biases. Returns those categories, by input.

    An input's indicators add up to 1, so no sum changes, and each weight that is left is a whole effect.
    """
    bases = {}
    start = 1
    for variable in inputs:
        own = layer[:, start : start + len(variable.categories)]
        start += len(variable.categories) or 1
        if own.any():
            # A category that has no terms already is the best base, since any other would give it some.
            base = int(np.count_nonzero(own, axis=0).argmin())
            weights = own[:, base].copy()
            layer[:, 0] += weights
            own -= weights[:, None]
            bases[variable.name] = variable.categories[base]
    return bases


def _about_bases(bases: dict[str, str]) -> list[str]:
    named = "; ".join(f"“{category}” for “{name}”" for name, category in bases.items())
    words = f"A category's term is its difference from a base, which has no term: {named}."
    return [words, "The formula does not hold for a category that training never saw."] if bases else []


def _tolerances(model: Model) -> Floats:
    if model.classes:
        return np.full(model.coding.width, _MOST_TOLERANCE)
    deviations: Floats = np.array(
        [_deviation(target, model.coding.link_of(i)) for i, target in enumerate(model.targets)]
    )
    if not model.spreads:
        return _TOLERANCE_WITHOUT_MISSES * deviations
    misses = np.array([spread.sizes.min() for spread in model.spreads])
    shares: Floats = np.clip(_SHARE_OF_MISS * misses / deviations, _LEAST_TOLERANCE, _MOST_TOLERANCE)
    return shares * deviations


def _deviation(target: Variable, link: Link) -> float:
    """A quarter of its range, roughly. On a logarithmic scale, 1 is already a large change."""
    low, high = link.apply(np.array([target.low, target.high])).tolist()
    deviation = (high - low) / 4 or abs(high) or 1.0
    return min(deviation, 1.0) if link.kind in ("log", "logit") else deviation


class _Sums:
    """The network's layers from the features to the targets' own scales, and how far rounding them can move those."""

    def __init__(self, model: Model, features: Sequence[_Feature]) -> None:
        ((network, weights),) = model.members
        self.activation = elementwise.ACTIVATIONS[network.activation].textbook
        self._slope = _STEEPEST.get(network.activation, 1.0)
        self._layers = layers = network.layers(weights.copy())
        origins = np.array([feature.origin for feature in features])
        layers[0][:, 1:] /= model.x_scaling.scale
        layers[0][:, 0] += layers[0][:, 1:] @ (origins - model.x_scaling.centre)
        self.bases = _fold_bases(layers[0], model.inputs)
        if isinstance(model.coding, Standardised | Linked):
            scaling = model.coding.scaling
            layers[-1] *= scaling.scale[:, None]
            layers[-1][:, 0] += scaling.centre
        # The largest that each layer's sources can be, with the bias's 1 first. Last come the answers.
        self.sizes = [np.r_[1.0, [max(-feature.low, feature.high) for feature in features]]]
        self._blur = np.r_[0.0, 2 * np.spacing(np.abs(origins))]  # Of a typed value that is far from 0.
        safe = elementwise.ACTIVATIONS[network.activation].formula
        for layer in layers:
            largest = np.abs(layer) @ self.sizes[-1]
            self.sizes.append(np.r_[1.0, largest if layer is layers[-1] else value_of(safe, _always(largest))])

    def errors(self, layers: Sequence[Floats]) -> Floats:
        """For each answer, the most by which these layers can differ from the true ones."""
        moved = self._blur
        for given, true, sizes in zip(layers, self._layers, self.sizes, strict=False):
            errors: Floats = (np.abs(given - true) + _ARITHMETIC * np.abs(true)) @ sizes + np.abs(given) @ moved
            moved = np.r_[0.0, self._slope * errors]
        return errors

    def rounded(self, tolerances: Floats) -> list[Floats]:
        """Each number may move the answers by the same amount, which is halved until together they are near enough."""
        gains = 1 / tolerances
        effects: list[Floats] = []
        for layer, sizes in zip(self._layers[::-1], self.sizes[-2::-1], strict=True):
            effects.insert(0, np.outer(gains, sizes))
            gains = self._slope * (gains @ np.abs(layer[:, 1:]))
        for halvings in count():
            layers = [_rounded(*pair, 0.5**halvings) for pair in zip(self._layers, effects, strict=True)]
            if (self.errors(layers) <= tolerances).all() or 0.5**halvings < _ARITHMETIC:
                break
        return layers


def _always(values: Floats) -> Callable[[Element], Floats]:
    return lambda _: values


def _rounded(layer: Floats, effects: Floats, allowed: float) -> Floats:
    def one(value: float, effect: float) -> float:
        if not value or not effect:
            return 0.0
        digits = math.floor(math.log10(abs(value))) + 1 + math.ceil(math.log10(effect / allowed / 2))
        return float(f"{value:.{min(max(digits, _FEWEST_DIGITS), _MOST_DIGITS)}g}")

    return np.reshape(list(map(one, layer.ravel().tolist(), effects.ravel().tolist())), layer.shape)


def _sum(unit: Floats, sources: Sequence[Formula]) -> Formula:
    bias, *weights = unit.tolist()
    terms = [(weight, source) for weight, source in zip(weights, sources, strict=True) if weight]
    total: Formula = Number(bias)
    for weight, source in terms:
        total = call("add" if weight > 0 else "subtract", total, times(source, abs(weight)))
    return total


def _applied(function: Formula, argument: Formula) -> Formula:
    """An activation's formula, with the argument in place of its variable."""
    if isinstance(function, Call):
        return Call(function.function, tuple(_applied(operand, argument) for operand in function.operands))
    return argument if isinstance(function, Element) else function


def _used(formula: Formula) -> set[int]:
    if isinstance(formula, Call):
        return set().union(*map(_used, formula.operands))
    return {formula.index} if isinstance(formula, Element) else set()


def _logistic(log_odds: Formula, whole: float = 1.0) -> Formula:
    return call("divide", whole, call("add", 1, call("exp", call("negate", log_odds))))


def _probabilities(model: Model, answers: Sequence[Formula], symbols: Symbols) -> list[Line]:
    (target,) = model.targets
    scores = [Line(symbols.working("z", len(answers) > 1), answer) for answer in answers]
    shares = [symbols.probability(target, label) for label in target.categories]
    if len(answers) == 1:
        first, second = shares
        return [*scores, Line(second, _logistic(scores[0].symbol)), Line(first, call("subtract", 1, second))]
    odds = [call("exp", score.symbol) for score in scores]
    total = Line(symbols.working("S", False), reduce(lambda a, b: call("add", a, b), odds))
    return [*scores, total, *(Line(p, call("divide", own, total.symbol)) for p, own in zip(shares, odds, strict=True))]


def _target(target: Variable, link: Link, answer: Formula, symbols: Symbols) -> list[Line]:
    lines = []
    value = answer
    least, most = -math.inf, math.inf
    if link.kind == "root":
        value = call("fourth_power", call("max", answer, 0))
        least = 0.0
    elif link.kind == "log":
        value = plus(call("exp", answer), link.low)
        least = link.low
    elif link.kind == "logit":
        lines.append(Line(symbols.working("z"), answer))
        value = plus(_logistic(lines[0].symbol, link.high - link.low), link.low)
        least, most = link.low, link.high
    # A bound that the link keeps by itself is left out.
    needed = target._replace(
        floor=target.floor if target.floor is not None and target.floor > least else None,
        ceiling=target.ceiling if target.ceiling is not None and target.ceiling < most else None,
    )
    return [*lines, Line(symbols.column(target), elementwise.bounded(value, needed))]


def _nearness(target: Variable, link: Link, error: float, largest: float) -> str:
    """`error` and `largest` are on the link's scale."""
    name = f"“{target.short_name}” to within"
    unit = unit_after(target)
    if link.kind == "log":
        share = math.expm1(error)
        beside = f" plus {rounded_up(share * abs(link.low))}{unit}" if link.low else ""
        return f"{name} {rounded_up(100 * share)}% of its value{beside}"
    steepest = {"plain": 1.0, "logit": (link.high - link.low) / 4}.get(link.kind) or 4 * (largest + error) ** 3
    return f"{name} {rounded_up(steepest * error)}{unit}"
