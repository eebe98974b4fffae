"""Python with no dependencies."""

from descentlab.model.export import outline
from descentlab.model.export.outline import literal
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": "math.tanh(z)",
    "logistic": "0.5 + 0.5 * math.tanh(z / 2)",
    "softplus": "max(z, 0.0) + math.log1p(math.exp(-abs(z)))",
    "relu": "max(z, 0.0)",
}
_HELPERS = """
def _raw(value, fill, categories):
    if isinstance(value, str) and value and categories:
        return categories.index(value) if value in categories else -1
    return fill if value is None or value == "" or value != value else float(value)


def _layer(weights, inputs, activation=float):
    return [activation(unit[0] + sum(w * x for w, x in zip(unit[1:], inputs))) for unit in weights]
"""


def render(model: Model, name: str) -> str:
    lines = [f"# {line}".rstrip() for line in outline.description(model, "row[{}]", "result[{}]", 0)]
    lines += [
        "#",
        "# A category may be given by its text or by its number. Run this file to check it.",
        "",
        "import math",
        "",
    ]
    lines.append(f"INPUTS = {[variable.name for variable in model.inputs]!r}")
    lines.append(f"OUTPUTS = {[target.name for target in model.targets]!r}")
    fills = ["math.nan" if variable.fill is None else repr(variable.fill) for variable in model.inputs]
    lines += [f"FILLS = [{', '.join(fills)}]", f"CATEGORIES = {[list(v.categories) for v in model.inputs]!r}", ""]
    lines.append("# A row for each unit: its bias, then its weights.")
    for layer in outline.layers(model):
        lines += [f"{layer.name.upper()} = [", *(f"    {unit!r}," for unit in layer.weights.tolist()), "]"]
    for activation in outline.activations(model):
        lines += ["", "", f"def _{activation}(z):", f"    return {_ACTIVATIONS[activation]}"]
    lines += [
        "",
        _HELPERS,
        "",
        "def predict(row):",
        '    """The list of outputs for one row of inputs, in the data\'s own units."""',
    ]
    lines += [
        "    if len(row) != len(INPUTS):",
        '        raise ValueError("expected %d inputs, not %d" % (len(INPUTS), len(row)))',
    ]
    lines += ["    x = list(map(_raw, row, FILLS, CATEGORIES))", "    scaled = ["]
    for feature in outline.features(model):
        lines.append(
            f"        {outline.feature_formula(feature, f'x[{feature.source}]', '({} == {})', 'math.asinh({})')},"
        )
    lines += ["    ]", "    networks = []"]
    for layer in outline.layers(model):
        call = f"_layer({layer.name.upper()}, {'h' if layer.depth else 'scaled'}"
        lines.append(f"    h = {call}, _{layer.activation})" if layer.activation else f"    networks.append({call}))")
    lines += ["    total = [sum(outputs) for outputs in zip(*networks)]", "    return ["]
    for i, (offset, factor) in enumerate(outline.output_scaling(model)):
        lines.append(f"        {literal(offset)} + {literal(factor)} * total[{i}],")
    rows, expected = outline.check_values(model)
    lines += [
        "    ]",
        "",
        "",
        "CHECKS = [",
        *(f"    {pair!r}," for pair in zip(rows.tolist(), expected.tolist(), strict=True)),
        "]",
    ]
    lines += [
        "",
        'if __name__ == "__main__":',
        "    for row, expected in CHECKS:",
        f"        for got, wanted, tolerance in zip(predict(row), expected, {outline.tolerances(model)!r}):",
        "            if not abs(got - wanted) <= tolerance:",
        '                raise SystemExit("check failed: got %r, expected %r" % (got, wanted))',
        '    print("checks passed")',
    ]
    return "\n".join(lines) + "\n"
