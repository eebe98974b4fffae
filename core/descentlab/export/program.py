"""A model as a list of operations on named vectors, from the raw inputs `x` to the predictions `y` and the flags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.data.coding import Linked, Standardised
from descentlab.data.links import PLAIN
from descentlab.data.variables import Variable
from descentlab.export import elementwise
from descentlab.export.elementwise import ACTIVATIONS, Activation
from descentlab.export.formulas import Element, Formula, Vector
from descentlab.model.model import Member, Model


@dataclass(frozen=True)
class Formulas:
    """Each element of the result has a formula of its own, in the elements of earlier vectors."""

    result: Vector
    title: str
    formulas: tuple[Formula, ...]


@dataclass(frozen=True, eq=False)
class Layer:
    """An affine map of the source, and then an activation unless it is the last layer of its network."""

    result: Vector
    source: Vector
    weights: Floats  # (units, inputs + 1), the biases in column 0.
    activation: Activation | None
    network: int  # From 1.
    depth: int  # From 1.

    @property
    def weights_name(self) -> str:
        return f"w{self.network}_{self.depth}"


@dataclass(frozen=True)
class Mean:
    result: Vector
    sources: tuple[Vector, ...]


@dataclass(frozen=True)
class Withhold:
    """The result becomes NaN, in place, if every one of the flags says that its input is missing."""

    result: Vector
    flags: Vector


@dataclass(frozen=True)
class Union:
    """The one element of the result is the sum of the different flags that the inputs have."""

    result: Vector
    flags: Vector


@dataclass(frozen=True, eq=False)
class Nearest:
    """The one element of the result is the least of the lengths that several affine maps give the source."""

    result: Vector
    source: Vector
    maps: Floats  # (ellipsoids, directions, inputs + 1), the offsets in column 0.

    @property
    def rows(self) -> Floats:
        """The maps one below another, in the form of a layer's weights."""
        return self.maps.reshape(-1, self.source.size + 1)


Equation = Formulas | Layer | Mean | Withhold  # All that a prediction needs.
Operation = Equation | Union | Nearest

JOINED = Vector("joined", 1)
REMOTENESS = Vector("remoteness", 1)


@dataclass(frozen=True)
class Program:
    """`flagging` and `scaling` run first. Then `predicting` gives `y`, and `judging` gives the row's flags.

    Neither of those two needs the other, so a caller pays only for the one that it asks for.
    The networks use the same names for their hidden layers, so a name means the vector that was last given it.
    """

    x: Vector
    flagging: Formulas
    scaling: Formulas
    predicting: tuple[Equation, ...]
    judging: tuple[Operation, ...]

    @property
    def preparing(self) -> tuple[Formulas, Formulas]:
        return self.flagging, self.scaling

    @property
    def operations(self) -> tuple[Operation, ...]:
        return *self.preparing, *self.predicting, *self.judging

    @property
    def y(self) -> Vector:
        return self.predicting[-1].result

    @property
    def row_flags(self) -> Element:
        return self.judging[-1].result[0]

    @property
    def layers(self) -> list[Layer]:
        return [operation for operation in self.predicting if isinstance(operation, Layer)]

    @property
    def nearest(self) -> Nearest | None:
        return next((operation for operation in self.judging if isinstance(operation, Nearest)), None)

    @property
    def activations(self) -> list[Activation]:
        return list(dict.fromkeys(layer.activation for layer in self.layers if layer.activation))

    def storage(self, operations: Sequence[Operation]) -> dict[str, int]:
        """The room needed to prepare and then run these operations, for languages that declare it. `y` is given."""
        sizes: dict[str, int] = {}
        for operation in (*self.preparing, *operations):
            vector = operation.result
            if vector != self.y:
                sizes[vector.name] = max(vector.size, sizes.get(vector.name, 0))
        return sizes


def program_of(model: Model) -> Program:
    """The program that gives `model.outputs`, `model.input_flags` and `model.row_flags`."""
    if not all(np.isfinite(member.weights).all() for member in model.members):
        raise DataError("This model cannot be exported, because some of its weights are not finite. Train it again.")
    x = Vector("x", len(model.inputs))
    flags = Vector("flag", x.size)
    flagging = Formulas(flags, "Each input's flag", tuple(map(elementwise.flagged, x.elements, model.inputs)))
    scaling = _scaled_inputs(model, x, flags)
    scaled = scaling.result
    return Program(x, flagging, scaling, _predicting(model, scaled, flags), _judging(model, scaled, flags))


def _predicting(model: Model, scaled: Vector, flags: Vector) -> tuple[Equation, ...]:
    y = Vector("y", len(model.targets))
    operations: list[Equation] = []
    answers = []
    for number, member in enumerate(model.members, start=1):
        operations += _layers(member, number, scaled)
        answers.append(operations[-1].result)
    if len(answers) > 1:
        operations.append(Mean(Vector("mean", y.size), tuple(answers)))
    operations += _outputs(model, operations[-1].result, y)
    return *operations, Withhold(y, flags)


def _judging(model: Model, scaled: Vector, flags: Vector) -> tuple[Operation, ...]:
    union = Union(JOINED, flags)
    if model.familiar is None:
        return (union,)
    verdict = elementwise.row_flagged(JOINED[0], REMOTENESS[0])
    return (
        union,
        Nearest(REMOTENESS, scaled, model.familiar.maps),
        Formulas(Vector("verdict", 1), "The row's flags", (verdict,)),
    )


def _scaled_inputs(model: Model, x: Vector, flags: Vector) -> Formulas:
    features = [
        feature for i, variable in enumerate(model.neutral_inputs) for feature in _features(variable, x[i], flags[i])
    ]
    scaling = model.x_scaling
    formulas = tuple(map(elementwise.standardised, features, scaling.centre.tolist(), scaling.scale.tolist()))
    return Formulas(Vector("scaled", len(formulas)), "Scaled inputs", formulas)


def _features(variable: Variable, value: Formula, flag: Formula) -> list[Formula]:
    """What one input becomes, in the order of `variable.features`."""
    if variable.categories:
        return [elementwise.indicator(value, flag, variable, position) for position in range(len(variable.categories))]
    return [elementwise.drawn_in(elementwise.filled(value, flag, variable), variable)]


def _layers(member: Member, number: int, source: Vector) -> Iterator[Layer]:
    *hidden, last = member.network.layers(member.weights)
    for depth, weights in enumerate(hidden, start=1):
        result = Vector(f"h{depth}", len(weights))
        yield Layer(result, source, weights, ACTIVATIONS[member.network.activation], number, depth)
        source = result
    yield Layer(Vector(f"o{number}", len(last)), source, last, None, number, len(hidden) + 1)


def _outputs(model: Model, answer: Vector, y: Vector) -> list[Formulas]:
    """A step for each thing that some target needs, since a choice within a formula would repeat its operands."""
    if not isinstance(model.coding, Standardised | Linked):
        raise DataError("This model codes its targets in a way that the exports do not know.")
    scaling = model.coding.scaling
    links = [model.coding.link_of(i) for i in range(y.size)]
    linked = Vector("linked", y.size)
    unbounded = Vector("unbounded", y.size)
    formulas = tuple(map(elementwise.in_units, answer.elements, scaling.centre.tolist(), scaling.scale.tolist()))
    steps = []
    if any(link != PLAIN for link in links):
        steps.append(Formulas(linked, "Outputs on the scales on which they were learnt", formulas))
        formulas = tuple(map(elementwise.unlinked, linked.elements, links))
    if any(target.floor is not None or target.ceiling is not None for target in model.targets):
        steps.append(Formulas(unbounded, "Outputs before their bounds", formulas))
        formulas = tuple(map(elementwise.bounded, unbounded.elements, model.targets))
    return [*steps, Formulas(y, "Outputs", formulas)]
