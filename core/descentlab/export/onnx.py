"""An ONNX graph in double precision, from "x", (rows, inputs), to "y", (rows, outputs), and "flags", (rows,)."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from types import ModuleType
from typing import Any, assert_never

import numpy as np
from numpy.typing import ArrayLike

from descentlab import __version__
from descentlab.common.arrays import Floats
from descentlab.common.errors import OptionError
from descentlab.export.description import RAW_FLAGS, description
from descentlab.export.formulas import Call, Element, Formula, Number, Vector, lowered
from descentlab.export.naming import Naming
from descentlab.export.operations import Formulas, Layer, Mean, Nearest, Operation, Union, Withhold
from descentlab.export.program import program_of
from descentlab.model.flags import Flag
from descentlab.model.model import Model

# Fixed versions keep the file the same whichever onnx package writes it. Opset 17 goes with IR version 8.
_OPSET = 17
_IR_VERSION = 8
# ONNX Runtime lacks Asinh for doubles, and some versions lack Cos, so those are left to their definitions.
NODES = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "negate": "Neg",
    "abs": "Abs",
    "exp": "Exp",
    "log": "Log",
    "sqrt": "Sqrt",
    "tanh": "Tanh",
    "sin": "Sin",
    "floor": "Floor",
    "where": "Where",
    "or": "Or",
    "less": "Less",
    "greater": "Greater",
    "equal": "Equal",
    "isnan": "IsNaN",
    "fractional": "Round",  # And then a comparison.
}


def render(model: Model, naming: Naming) -> bytes:
    try:
        import onnx
    except ImportError:
        raise OptionError("Exporting to ONNX needs the onnx package: pip install onnx") from None
    program = program_of(model)
    graph = _Graph(onnx, program.x)
    for operation in program.operations:
        graph.add(operation)
    graph.name_outputs(program.y, program.row_flags.vector)
    helper = onnx.helper
    x = helper.make_tensor_value_info("x", onnx.TensorProto.DOUBLE, ["rows", program.x.size])
    y = helper.make_tensor_value_info("y", onnx.TensorProto.DOUBLE, ["rows", program.y.size])
    flags = helper.make_tensor_value_info("flags", onnx.TensorProto.INT64, ["rows"])
    comment = description(model, "x[:, {}]", "y[:, {}]", first=0, flags_from="The second output, flags,")
    made = helper.make_model(
        helper.make_graph(graph.nodes, "model", [x], [y, flags], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="Descent Lab",
        producer_version=__version__,
        doc_string="\n".join(comment),
    )
    inputs = [{"name": v.name, "low": v.low, "high": v.high, "categories": v.categories} for v in model.inputs]
    helper.set_model_props(made, {"inputs": json.dumps(inputs), "outputs": json.dumps([t.name for t in model.targets])})
    return bytes(made.SerializeToString())


class _Graph:
    """Gathers nodes. A value is known by its name, and nothing is worked out or stored twice."""

    def __init__(self, onnx: ModuleType, x: Vector) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._onnx = onnx
        self._vectors = {x.name: "x"}
        self._names: dict[Hashable, str] = {}

    def add(self, operation: Operation) -> None:
        self._vectors[operation.result.name] = self._result(operation)

    def name_outputs(self, y: Vector, flags: Vector) -> None:
        total = self._node("Squeeze", self._vectors[flags.name], self._constant(np.array([1], np.int64)))
        make_node = self._onnx.helper.make_node
        self.nodes.append(make_node("Identity", [self._vectors[y.name]], ["y"]))
        self.nodes.append(make_node("Cast", [total], ["flags"], to=self._onnx.TensorProto.INT64))

    def _result(self, operation: Operation) -> str:
        match operation:
            case Formulas(formulas=formulas):
                return self._columns([lowered(formula, NODES) for formula in formulas])
            case Layer(source=source, weights=weights, activation=activation):
                z = self._affine(source, weights)
                return self._alike([lowered(activation.formula, NODES)], lambda _: z) if activation else z
            case Mean(sources=sources):
                total = self._node("Sum", *(self._vectors[source.name] for source in sources))
                return self._node("Div", total, self._constant(float(len(sources))))
            case Withhold(result=result, flags=flags):
                known = self._any(self._node("Not", self._has(flags, Flag.MISSING)))
                nothing_known = self._node("Equal", known, self._constant(0.0))
                return self._node("Where", nothing_known, self._constant(np.nan), self._vectors[result.name])
            case Union(flags=flags):
                parts = [
                    self._node("Mul", self._any(self._has(flags, flag)), self._constant(float(flag)))
                    for flag in RAW_FLAGS
                ]
                return self._node("Sum", *parts)
            case Nearest(source=source, maps=maps):
                squares = [self._node("ReduceSumSquare", self._affine(source, each), axes=(1,)) for each in maps]
                return self._node("Sqrt", self._node("Min", *squares))
        assert_never(operation)

    def _affine(self, source: Vector, weights: Floats) -> str:
        operands = self._vectors[source.name], self._constant(weights[:, 1:]), self._constant(weights[:, 0])
        return self._node("Gemm", *operands, transB=1)

    def _columns(self, formulas: Sequence[Formula]) -> str:
        """Formulas of one shape are worked out together, so the graph does not grow with the number of inputs."""
        groups: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position, formula in enumerate(formulas):
            groups[_shape(formula)].append(position)
        parts = [self._alike([formulas[i] for i in group], self._elements) for group in groups.values()]
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(list(groups.values())))
        return self._gather(self._node("Concat", *parts, axis=1), order)

    def _alike(self, formulas: Sequence[Formula], elements: Callable[[list[Element]], str]) -> str:
        """The values of formulas of one shape, a column for each."""
        if numbers := [formula.value for formula in formulas if isinstance(formula, Number)]:
            return self._constant(numbers)
        applied = [formula for formula in formulas if isinstance(formula, Call)]
        if not applied:
            return elements([formula for formula in formulas if isinstance(formula, Element)])
        function = applied[0].function
        operands = [self._alike(group, elements) for group in zip(*(each.operands for each in applied), strict=True)]
        value = self._node(NODES[function], *operands)
        return self._node("Not", self._node("Equal", value, *operands)) if function == "fractional" else value

    def _elements(self, elements: list[Element]) -> str:
        return self._gather(self._vectors[elements[0].vector.name], [element.index for element in elements])

    def _gather(self, value: str, columns: ArrayLike) -> str:
        return self._node("Gather", value, self._constant(np.asarray(columns, np.int64)), axis=1)

    def _has(self, flags: Vector, flag: Flag) -> str:
        return self._node("Equal", self._vectors[flags.name], self._constant(float(flag)))

    def _any(self, conditions: str) -> str:
        """A column that is 1 in the rows where any of the conditions holds."""
        return self._node("ReduceMax", self._node("Cast", conditions, to=self._onnx.TensorProto.DOUBLE), axes=(1,))

    def _node(self, kind: str, *operands: str, **attributes: Hashable) -> str:
        key = kind, operands, tuple(attributes.items())
        if key not in self._names:
            self._names[key] = f"value{len(self.nodes)}"
            self.nodes.append(self._onnx.helper.make_node(kind, operands, [self._names[key]], **attributes))
        return self._names[key]

    def _constant(self, values: ArrayLike) -> str:
        array = np.asarray(values)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._names:
            self._names[key] = f"constant{len(self.constants)}"
            self.constants.append(self._onnx.numpy_helper.from_array(array, self._names[key]))
        return self._names[key]


def _shape(formula: Formula) -> Hashable:
    """What is left of a formula without its numbers and indices."""
    match formula:
        case Number():
            return None
        case Element():
            return formula.vector
        case Call():
            return formula.function, tuple(map(_shape, formula.operands))
