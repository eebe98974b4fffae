"""A function file for MATLAB and Octave."""

import re

from descentlab.arrays import Floats
from descentlab.errors import OptionError
from descentlab.model.export import outline
from descentlab.model.export.outline import literal
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": "tanh(z)",
    "logistic": "0.5 + 0.5 * tanh(z / 2)",
    "softplus": "max(z, 0) + log1p(exp(-abs(z)))",
    "relu": "z .* (z > 0)",
}


def render(model: Model, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", name):
        usable = re.sub(r"^(?![A-Za-z])", "model_", re.sub(r"[^A-Za-z0-9]+", "_", name))[:63]
        raise OptionError(f"MATLAB calls a function by its file's name, and cannot call “{name}”. Try {usable}.m.")
    lines = [f"function y = {name}(x)"]
    lines += [f"% {line}".rstrip() for line in outline.description(model, "x(:, {})", "y(:, {})", 1)]
    rows, expected = outline.check_values(model)
    lines += ["%", "% x has one sample a row. Call the function with no argument to check it.", "", "if nargin == 0"]
    lines += [*_matrix("x", rows), *_matrix("expected", expected)]
    lines += [f"    assert(all(all(abs({name}(x) - expected) <= {outline.tolerances(model)!r})), 'check failed');"]
    lines += ["    disp('checks passed');", "    return", "end", "", "x = double(x);"]
    lines.append(
        f"assert(size(x, 2) == {len(model.inputs)}, 'x must have {len(model.inputs)} column(s), and one sample a row');"
    )
    for i, variable in enumerate(model.inputs, start=1):
        if variable.fill is not None:
            lines.append(f"x(isnan(x(:, {i})), {i}) = {variable.fill!r};")
    features = outline.features(model)
    lines.append(f"scaled = zeros(size(x, 1), {len(features)});")
    for i, feature in enumerate(features, start=1):
        lines.append(
            f"scaled(:, {i}) = {outline.feature_formula(feature, f'x(:, {feature.source + 1})', '({} == {})')};"
        )
    lines += ["", "% A row for each unit: its bias, then its weights.", "total = 0;"]
    for layer in outline.layers(model):
        lines += [line[4:] for line in _matrix("w", layer.weights)]
        lines.append(f"z = [ones(size(x, 1), 1), {'h' if layer.depth else 'scaled'}] * w.';")
        lines.append(f"h = {_ACTIVATIONS[layer.activation]};" if layer.activation else "total = total + z;")
    lines += ["", "y = total;"]
    for i, (offset, factor) in enumerate(outline.output_scaling(model), start=1):
        lines.append(f"y(:, {i}) = {literal(offset)} + {literal(factor)} * total(:, {i});")
    return "\n".join([*lines, "end"]) + "\n"


def _matrix(name: str, values: Floats) -> list[str]:
    return [f"    {name} = [", *(f"        {', '.join(map(repr, row))}" for row in values.tolist()), "    ];"]
