"""The model's equations, as a document that compiles by itself."""

from descentlab.model.export import outline
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": r"\tanh z",
    "logistic": r"1 / (1 + e^{-z})",
    "softplus": r"\ln(1 + e^{z})",
    "relu": r"\max(z, 0)",
}
_ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_TERMS_PER_LINE = 2


def render(model: Model, name: str) -> str:
    lines = [
        "% Compile with lualatex or xelatex, in a font that has their letters, if names are not in Latin script.",
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{amsmath}",
        r"\allowdisplaybreaks",
        r"\begin{document}",
        _text(outline.headline(model)),
        r"\section*{Variables}",
        r"\begin{description}",
    ]
    for i, variable in enumerate(model.inputs, start=1):
        lines.append(rf"\item[$x_{{{i}}}$] {_text(f'{variable.label}: {outline.meaning(variable)}')}")
    lines += [rf"\item[$y_{{{i}}}$] {_text(target.label)}" for i, target in enumerate(model.targets, start=1)]
    lines += [r"\end{description}", r"\section*{Scaled inputs}"]
    if any(variable.categories for variable in model.inputs):
        lines.append("A statement in square brackets is 1 if it is true and 0 if not.")
    equations = [
        f"u_{{{i}}} &= "
        + outline.feature_formula(f, f"x_{{{f.source + 1}}}", "[{} = {}]", r"\operatorname{{asinh}}({})", _term)
        for i, f in enumerate(outline.features(model), start=1)
    ]
    lines += _aligned(equations)
    for layer in outline.layers(model):
        if not layer.depth:
            lines.append(
                rf"\section*{{Network {layer.member + 1}}}" if len(model.members) > 1 else r"\section*{Network}"
            )
            lines += [f"With $f(z) = {_ACTIVATIONS[layer.activation]}$:"] if layer.activation else []
        source = f"h^{{({layer.depth})}}" if layer.depth else "u"
        equations = []
        for unit, (bias, *weights) in enumerate(layer.weights.tolist(), start=1):
            terms = [
                rf"{'-' if w < 0 else '+'} {_number(abs(w))}\, {source}_{{{i}}}" for i, w in enumerate(weights, start=1)
            ]
            rows = [" ".join(terms[start : start + _TERMS_PER_LINE]) for start in range(0, len(terms), _TERMS_PER_LINE)]
            total = f"{_number(bias)} " + " \\\\\n  &\\qquad ".join(rows)
            hidden = rf"h^{{({layer.depth + 1})}}_{{{unit}}} &= f\bigl({total}\bigr)"
            equations.append(hidden if layer.activation else f"o_{{{layer.member + 1},{unit}}} &= {total}")
        lines += _aligned(equations)
    equations = []
    for i, (offset, factor) in enumerate(outline.output_scaling(model), start=1):
        total = rf"\sum_{{n=1}}^{{{len(model.members)}}} o_{{n,{i}}}" if len(model.members) > 1 else f"o_{{1,{i}}}"
        equations.append(rf"y_{{{i}}} &= {_number(offset)} + {_number(factor)}\, {total}")
    return "\n".join([*lines, r"\section*{Outputs}", *_aligned(equations), r"\end{document}"]) + "\n"


def _aligned(equations: list[str]) -> list[str]:
    return [r"\begin{align*}", " \\\\\n".join(equations), r"\end{align*}"]


def _number(value: float) -> str:
    mantissa, _, exponent = repr(float(value)).partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def _term(value: float) -> str:
    return f"({_number(value)})" if value < 0 or "e" in repr(value) else _number(value)


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in outline.harmless(text))
