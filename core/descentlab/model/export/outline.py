"""What all exports share: the model as a list of plain steps, its description, and its check values."""

import re
from collections.abc import Callable, Iterable, Iterator
from math import floor, log10
from typing import NamedTuple

import numpy as np

from descentlab import __version__
from descentlab.arrays import Floats
from descentlab.data.variables import Variable
from descentlab.model.model import Model

TOLERANCE = 1e-9
_CHECK_ROWS = 3


class Feature(NamedTuple):
    """One input of the networks: (f(raw input) - centre) / scale, where f is an indicator, an asinh or nothing."""

    source: int
    variable: Variable
    category: int | None
    centre: float
    scale: float


class Layer(NamedTuple):
    member: int
    depth: int
    weights: Floats  # (units, inputs + 1), the biases in column 0.
    activation: str  # Empty for a member's last layer.

    @property
    def name(self) -> str:
        return f"w{self.member + 1}_{self.depth + 1}"


def features(model: Model) -> list[Feature]:
    kinds = [(i, v, code) for i, v in enumerate(model.inputs) for code in range(len(v.categories)) or [None]]
    scalings = zip(*(values.tolist() for values in model.x_scaling), strict=True)
    return [Feature(*kind, *scaling) for kind, scaling in zip(kinds, scalings, strict=True)]


def layers(model: Model) -> Iterator[Layer]:
    for member, (network, weights) in enumerate(model.members):
        for depth, matrix in enumerate(network.layers(weights)):
            yield Layer(member, depth, matrix, network.activation if depth < len(network.shapes) - 1 else "")


def activations(model: Model) -> list[str]:
    return sorted({layer.activation for layer in layers(model)} - {""})


def output_scaling(model: Model) -> list[tuple[float, float]]:
    """For each output, the offset and the factor that turn the members' sum into the prediction."""
    centre, scale = model.y_scaling
    return list(zip(centre.tolist(), (scale / len(model.members)).tolist(), strict=True))


def check_values(model: Model) -> tuple[Floats, Floats]:
    """A few raw rows spread over the training ranges, and their predictions."""
    low, high = np.array([(variable.low, variable.high) for variable in model.inputs]).T
    raw = low + (high - low) * np.random.default_rng(0).uniform(0.2, 0.8, (_CHECK_ROWS, len(low)))
    for values, variable in zip(raw.T, model.inputs, strict=True):
        if variable.high > variable.low:
            # Round numbers, such as a person would type.
            digits = 0 if variable.categories else 2 - floor(log10(variable.high - variable.low))
            values[:] = [round(value, digits) for value in values.tolist()]
    return raw, model.outputs(raw)


def tolerances(model: Model) -> list[float]:
    return [TOLERANCE * (max(abs(target.low), abs(target.high)) or 1.0) for target in model.targets]


def headline(model: Model) -> str:
    return f"A model exported by Descent Lab {__version__}: {model.summary}."


def meaning(variable: Variable, first_code: int = 0) -> str:
    """How to give an input, and what the model has seen of it."""
    if variable.categories:
        text = ", ".join(f"{code} = {name}" for code, name in enumerate(variable.categories, first_code))
    else:
        text = f"trained from {variable.show(variable.low)} to {variable.show(variable.high)}"
        text += ", given as days since 1970-01-01" if variable.kind == "time" else ""
    return text


def description(model: Model, x: str, y: str, first: int) -> list[str]:
    """Lines for a comment, safe in every language. `x` and `y` format an element's name from its index."""
    lines = [headline(model), "", "Inputs:"]
    for i, variable in enumerate(model.inputs, first):
        filled = "" if variable.fill is None else f"; NaN is taken as {variable.show(variable.fill)}"
        lines.append(f"  {x.format(i)}  {variable.label}: {meaning(variable)}{filled}")
    lines += ["Outputs:", *(f"  {y.format(i)}  {target.label}" for i, target in enumerate(model.targets, first))]
    return [harmless(line) for line in lines]


def harmless(text: str) -> str:
    """Text that stays on its one line of a comment: nothing in it breaks the line, or joins the next to it."""
    text = "".join(character if character.isprintable() else " " for character in text).rstrip()
    return re.sub(r"(\\|\?\?/)$", r"\1 .", text)


def wrapped(values: Iterable[str], per_line: int = 4) -> list[str]:
    cells = list(values)
    return [", ".join(cells[start : start + per_line]) for start in range(0, len(cells), per_line)]


def literal(value: float) -> str:
    """The shortest text that reads back as exactly this number; in brackets if negative, so it can follow a sign."""
    text = repr(float(value))
    return f"({text})" if text.startswith("-") else text


def feature_formula(
    feature: Feature, value: str, indicator: str, asinh: str = "asinh({})", write: Callable[[float], str] = literal
) -> str:
    """`value` is the raw input, already filled in. `indicator` formats a test from a value and a code."""
    variable = feature.variable
    if feature.category is not None:
        value = indicator.format(value, feature.category)
    elif variable.knee:
        value = asinh.format(f"({value} - {write(variable.low)}) / {write(variable.knee)}")
    if (feature.centre, feature.scale) == (0, 1):
        return value
    return f"({value} - {write(feature.centre)}) / {write(feature.scale)}"
