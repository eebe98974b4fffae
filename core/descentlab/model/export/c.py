"""C99 with nothing but math.h."""

from descentlab.arrays import Floats
from descentlab.model.export import outline
from descentlab.model.export.outline import literal
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": "tanh(z)",
    "logistic": "0.5 + 0.5 * tanh(z / 2)",
    "softplus": "fmax(z, 0.0) + log1p(exp(-fabs(z)))",
    "relu": "z < 0 ? 0.0 : z",
}
_LAYER = """
static void layer(const double *w, int units, int inputs, const double *in, double *out, double (*f)(double))
{
    for (int i = 0; i < units; i++, w += inputs + 1) {
        double z = w[0];
        for (int j = 0; j < inputs; j++)
            z += w[j + 1] * in[j];
        out[i] = f ? f(z) : out[i] + z;
    }
}
"""
_SELF_CHECK = """
int main(void)
{
    double y[MODEL_OUTPUTS];
    for (unsigned row = 0; row < sizeof check_x / sizeof(double) / MODEL_INPUTS; row++) {
        predict(check_x + row * MODEL_INPUTS, y);
        for (int i = 0; i < MODEL_OUTPUTS; i++)
            if (!(fabs(y[i] - check_y[row * MODEL_OUTPUTS + i]) <= tolerance[i])) {
                printf("check failed: got %.17g, expected %.17g\\n", y[i], check_y[row * MODEL_OUTPUTS + i]);
                return 1;
            }
    }
    puts("checks passed");
    return 0;
}
#endif
"""


def render(model: Model, name: str) -> str:
    lines = [f"// {line}".rstrip() for line in outline.description(model, "x[{}]", "y[{}]", 0)]
    lines += [
        "//",
        "// Link with -lm. Define MODEL_SELF_CHECK to get a main() that checks the results.",
        "",
        "#include <math.h>",
        "",
    ]
    lines += [f"#define MODEL_INPUTS {len(model.inputs)}", f"#define MODEL_OUTPUTS {len(model.targets)}", ""]
    lines.append("// For each unit in turn: its bias, then its weights.")
    for layer in outline.layers(model):
        lines += _array(layer.name, layer.weights)
    lines.append("")
    lines += [
        f"static double unit_{key}(double z) {{ return {_ACTIVATIONS[key]}; }}" for key in outline.activations(model)
    ]
    features = outline.features(model)
    lines += [
        _LAYER,
        "void predict(const double *x, double *y)",
        "{",
        "    double total[MODEL_OUTPUTS] = {0};",
        "    const double scaled[] = {",
    ]
    for feature in features:
        value, fill = f"x[{feature.source}]", feature.variable.fill
        value = value if fill is None else f"(isnan({value}) ? {fill!r} : {value})"
        lines.append(f"        {outline.feature_formula(feature, value, '({} == {})')},")
    lines.append("    };")
    if widest := max(max(member.network.sizes[1:-1], default=0) for member in model.members):
        lines.append(f"    double h[2][{widest}];")
    for layer in outline.layers(model):
        units, width = layer.weights.shape
        source = f"h[{(layer.depth - 1) % 2}]" if layer.depth else "scaled"
        target = f"h[{layer.depth % 2}], unit_{layer.activation}" if layer.activation else "total, 0"
        lines.append(f"    layer({layer.name}, {units}, {width - 1}, {source}, {target});")
    for i, (offset, factor) in enumerate(outline.output_scaling(model)):
        lines.append(f"    y[{i}] = {literal(offset)} + {literal(factor)} * total[{i}];")
    rows, expected = outline.check_values(model)
    lines += [
        "}",
        "",
        "#ifdef MODEL_SELF_CHECK",
        "#include <stdio.h>",
        "",
        *_array("check_x", rows),
        *_array("check_y", expected),
    ]
    lines.append(f"static const double tolerance[] = {{{', '.join(map(repr, outline.tolerances(model)))}}};")
    return "\n".join(lines) + "\n" + _SELF_CHECK


def _array(name: str, values: Floats) -> list[str]:
    cells = outline.wrapped(map(repr, values.ravel().tolist()))
    return [f"static const double {name}[] = {{", *(f"    {line}," for line in cells), "};"]
