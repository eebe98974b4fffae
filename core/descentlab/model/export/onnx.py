"""An ONNX graph in double precision, from "x", (rows, inputs), to "y", (rows, outputs)."""

import json
from typing import Any

import numpy as np

from descentlab import __version__
from descentlab.errors import OptionError
from descentlab.model.export import outline
from descentlab.model.model import Model

_OPSET, _IR_VERSION = 17, 8


def render(model: Model, name: str) -> bytes:
    try:
        import onnx
    except ImportError:
        raise OptionError("Exporting to ONNX needs the onnx package: pip install onnx") from None
    helper, nodes, constants = onnx.helper, list[Any](), list[Any]()

    def op(kind: str, *operands: Any, output: str = "", **attributes: Any) -> str:
        """Add a node. Operands that are not names become constants."""
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                constants.append(onnx.numpy_helper.from_array(np.asarray(operand), f"constant{len(constants)}"))
            names.append(operand if isinstance(operand, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [output or f"value{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    # ONNX Runtime lacks Asinh and Softplus for doubles, so they are spelt out.
    def asinh(z: str) -> str:
        return op("Mul", op("Sign", z), op("Log", op("Add", op("Abs", z), op("Sqrt", op("Add", op("Mul", z, z), 1.0)))))

    activations: dict[str, Any] = {
        "tanh": lambda z: op("Tanh", z),
        "logistic": lambda z: op("Div", 1.0, op("Add", op("Exp", op("Neg", z)), 1.0)),
        "softplus": lambda z: op(
            "Add", op("Max", z, 0.0), op("Log", op("Add", op("Exp", op("Neg", op("Abs", z))), 1.0))
        ),
        "relu": lambda z: op("Max", z, 0.0),
    }
    features, x = outline.features(model), "x"
    if any(variable.fill is not None for variable in model.inputs):
        x = op("Where", op("IsNaN", x), [np.nan if v.fill is None else v.fill for v in model.inputs], x)
    x = op("Gather", x, np.array([feature.source for feature in features], np.int64), axis=1)
    if any(knees := [feature.variable.knee for feature in features]):
        drawn_in = asinh(op("Div", op("Sub", x, [f.variable.low for f in features]), [knee or 1.0 for knee in knees]))
        x = op("Where", np.array(knees) != 0, drawn_in, x)
    if any(variable.categories for variable in model.inputs):
        matches = op("Less", op("Abs", op("Sub", x, [float(f.category or 0) for f in features])), 0.5)
        x = op("Where", [f.category is not None for f in features], op("Cast", matches, to=onnx.TensorProto.DOUBLE), x)
    scaled, signal, outputs = op("Div", op("Sub", x, model.x_scaling.centre), model.x_scaling.scale), "", []
    for layer in outline.layers(model):
        signal = op("Gemm", signal if layer.depth else scaled, layer.weights[:, 1:], layer.weights[:, 0], transB=1)
        if layer.activation:
            signal = activations[layer.activation](signal)
        else:
            outputs.append(signal)
    offsets, factors = np.transpose(outline.output_scaling(model))
    op("Add", op("Mul", op("Sum", *outputs), factors), offsets, output="y")
    ends = [
        [helper.make_tensor_value_info(label, onnx.TensorProto.DOUBLE, ["rows", len(variables)])]
        for label, variables in (("x", model.inputs), ("y", model.targets))
    ]
    made = helper.make_model(
        helper.make_graph(nodes, "model", ends[0], ends[1], constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="Descent Lab",
        producer_version=__version__,
        doc_string="\n".join(outline.description(model, "x[:, {}]", "y[:, {}]", 0)),
    )
    inputs = [{"name": v.name, "low": v.low, "high": v.high, "categories": v.categories} for v in model.inputs]
    helper.set_model_props(made, {"inputs": json.dumps(inputs), "outputs": json.dumps([t.name for t in model.targets])})
    return bytes(made.SerializeToString())
