"""The model's equations, as a document that compiles by itself."""

from collections.abc import Iterable, Sequence
from string import digits
from typing import assert_never

from descentlab.data.baseline.seasons import Season
from descentlab.data.equation_latex import symbol, typeset
from descentlab.data.variables import Variable
from descentlab.export.baseline_program import POSITION, Seasons, Waves
from descentlab.export.description import (
    about_choice,
    about_input,
    about_outputs,
    about_series,
    commented,
    harmless,
    headline,
)
from descentlab.export.formulas import Element, Vector
from descentlab.export.latex_text import GLYPH_MACRO, escaped
from descentlab.export.naming import Naming
from descentlab.export.notations import as_latex
from descentlab.export.operations import Equation, Formulas, Layer, Mean, Softmax, Withhold
from descentlab.export.program import program_of
from descentlab.export.spelling import FIRST_OPERAND, OPERATORS, Binding, Form, Spelling, shortest
from descentlab.export.written import written
from descentlab.model.fitted_equation import FittedEquation
from descentlab.model.model import Model

_BEGIN = r"\begin{align*}"
_TERMS_PER_LINE = 2  # More, at full precision, would run off the page.
# So many weights fill about twenty pages. Beyond that, nobody would read them or type them in.
_MOST_PRINTED_WEIGHTS = 2000
# For vectors whose names are words.
_LETTERS = {"scaled": "u", "mean": "m", "linked": "v", "unbounded": "r"}
_LETTERS |= {"taken": "a", "day": "d", "position": "p", "season": "s", "adjusted": "b", "level": "c"}


def _number(value: float) -> str:
    mantissa, _, exponent = shortest(value).partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


SPELLING = Spelling(
    OPERATORS
    | {
        "multiply": Form(r"{0} \cdot {1}", Binding.PRODUCT),
        "divide": Form(r"\frac{{{0}}}{{{1}}}"),
        "abs": Form(r"\lvert {0} \rvert"),
        "exp": Form(r"\exp({0})"),
        "log": Form(r"\ln({0})"),
        "sqrt": Form(r"\sqrt{{{0}}}"),
        "tanh": Form(r"\tanh({0})"),
        "sin": Form(r"\sin({0})"),
        "floor": Form(r"\left\lfloor {0} \right\rfloor"),
        "fourth_root": Form(r"\sqrt[4]{{{0}}}"),
        "fourth_power": Form(r"\left({0}\right)^{{4}}"),
        "asinh": Form(r"\operatorname{{asinh}}\left({0}\right)"),
        "max": Form(r"\max({0}, {1})"),
        "min": Form(r"\min({0}, {1})"),
        "where": Form(r"\begin{{cases}} {1} & \text{{if }} {0} \\ {2} & \text{{otherwise}} \end{{cases}}"),
        "or": Form(r"{0} \lor {1}", Binding.EITHER),
        "equal": Form("{0} = {1}", Binding.COMPARISON),
        "isnan": Form(r"{0} \text{{ is missing}}", Binding.COMPARISON),
        "fractional": Form(r"{0} \neq \lfloor {0} \rfloor", Binding.COMPARISON),
        "probability_for": Form(r"\frac{{1}}{{1 + \exp(-{0})}}"),
        "probability_against": Form(r"\frac{{1}}{{1 + \exp({0})}}"),
        "indicator": Form("[{0} = {1}]"),
        "unless": FIRST_OPERAND,  # What stands in for a missing or unknown input is said in words.
    },
    number=_number,
    nan=r"\text{undefined}",
)


def render(model: Model, naming: Naming) -> str:
    program = program_of(model)
    meanings = [about_input(variable) for variable in model.inputs]
    lines = [
        *commented("%", [headline(model), *(harmless(f"x{i}  {text}") for i, text in enumerate(meanings, start=1))]),
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{amsmath}",
        r"\allowdisplaybreaks",
        GLYPH_MACRO,
        r"\begin{document}",
        escaped(headline(model)),
        *map(escaped, about_series(model)),
        *(as_latex(formula) if (formula := written(model)) else ()),
        r"\section*{Variables}",
        r"\begin{flushleft}\begin{description}",
        *(rf"\item[$x_{{{i}}}$] {escaped(text)}" for i, text in enumerate(meanings, start=1)),
        *(rf"\item[$y_{{{i}}}$] {escaped(text)}" for i, text in enumerate(about_outputs(model), start=1)),
        r"\end{description}\end{flushleft}",
        *_section("Notes", model.notes),
        r"\section*{Unusual inputs}",
        "A prediction is less to be trusted if an input is outside its training range, missing or unknown.",
        "The same holds for an unfamiliar combination of inputs, which these equations do not tell from any other.",
    ]
    if any(variable.categories for variable in model.inputs):
        lines.append("In the equations, a statement in square brackets is 1 if it is true and 0 if not.")
    lines.append(r"\begin{flushleft}\begin{description}")
    lines += [rf"\item[$x_{{{i}}}$] {_rules(variable)}" for i, variable in enumerate(model.neutral_inputs, start=1)]
    lines.append(r"\end{description}\end{flushleft}")
    weights = sum(member.network.n_weights for member in model.members)
    is_brief = weights > _MOST_PRINTED_WEIGHTS
    if is_brief:
        lines += _section("Weights", [_about_brevity(weights)])
    if model.equation:
        lines += _own_equation(model.equation)
    for operation in () if model.equation else (program.features, *program.predicting):
        paragraph = _paragraph(operation, is_brief)
        # The layers of a network go under one heading.
        is_continued = isinstance(operation, Layer) and paragraph[0] in lines
        lines += paragraph[paragraph.index(_BEGIN) :] if is_continued else paragraph
    if model.classes:
        lines += _section("Class", [about_choice(model)])
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _own_equation(fitted: FittedEquation) -> list[str]:
    values = [
        f"{symbol(name, escaped)} &= {_number(value)} && "
        + (rf"\pm {_number(float(f'{error:.3g}'))}" if state == "fitted" and fitted.freedom else rf"\text{{{state}}}")
        for name, value, error, _, _, state in fitted.estimates()
    ]
    listing = ["Each parameter is given with its standard error.", _BEGIN, " \\\\\n".join(values), r"\end{align*}"]
    return [r"\section*{Equation}", rf"\[ {typeset(fitted.equation, escaped)} \]", *(listing if values else [])]


def _about_brevity(weights: int) -> str:
    return (
        f"This model has {weights:,} weights, which are too many to print. So each layer is written with "
        "a matrix of weights and a vector of biases, under the name that it has in the Python, C and Fortran "
        "exports. Those hold the numbers, with the biases first. A small model is printed in full."
    )


def _section(title: str, paragraphs: Sequence[str]) -> list[str]:
    if not paragraphs:
        return []
    return [rf"\section*{{{title}}}", r"\begin{flushleft}", "\n\n".join(map(escaped, paragraphs)), r"\end{flushleft}"]


def _rules(variable: Variable) -> str:
    if variable.categories:
        sentences = [
            f"Any value but a whole number from $0$ to ${len(variable.categories) - 1}$ is a category that training "
            f"never saw, and its square brackets are then, in turn, {_listed(variable.shares)}."
        ]
    elif variable.gives_season:
        sentences = ["Any time may be given."]
    else:
        sentences = [f"The training range is ${_number(variable.low)}$ to ${_number(variable.high)}$."]
        if variable.margin_below or variable.margin_above:
            sentences.append(f"A value counts as within it from {_listed(variable.usual_range, ' to ')}.")
    if variable.codes:
        sentences.append(f"It counts as missing if it is {_listed(variable.codes, ' or ')}.")
    if variable.fill is None:
        sentences.append("If it is missing, there is no prediction.")
    else:
        sentences.append(f"If it is missing, it is taken as ${_number(variable.fill)}$.")
    return " ".join(sentences)


def _listed(values: Iterable[float], joint: str = ", ") -> str:
    return joint.join(f"${_number(value)}$" for value in values)


def _paragraph(operation: Equation, is_brief: bool) -> list[str]:
    result = operation.result
    match operation:
        case Waves():
            return []  # The seasons are written as functions, which show their own waves.
        case Seasons(title=title):
            return [rf"\section*{{{title}}}", *_seasons(operation)]
        case Formulas(title=title, formulas=formulas):
            return [rf"\section*{{{title}}}", *_equations(operation, [SPELLING.write(f, _symbol) for f in formulas])]
        case Layer() if is_brief:
            return _as_matrix(operation)
        case Layer():
            units = [_unit(operation, weights) for weights in operation.weights.tolist()]
            return [*_heading(operation), *_equations(operation, units)]
        case Mean(sources=sources):
            letter = _letter(sources[0].name)
            mean = rf"\frac{{1}}{{{len(sources)}}} \sum_{{n=1}}^{{{len(sources)}}} {letter}^{{(n)}}"
            return [r"\section*{Mean}", *_equations(operation, [f"{mean}_{{{i + 1}}}" for i in range(result.size)])]
        case Softmax():
            return [r"\section*{Probabilities}", *_softmax(operation)]
        case Withhold():
            return ["If every input is missing, there is no prediction."]
    assert_never(operation)


def _heading(layer: Layer) -> list[str]:
    lines = [rf"\section*{{{layer.title}}}"]
    if layer.activation:
        lines.append(f"With $f(z) = {SPELLING.write(layer.activation.textbook, lambda _: 'z')}$:")
    return lines


def _as_matrix(layer: Layer) -> list[str]:
    name = rf"\mathtt{{{escaped(layer.weights_name)}}}"
    total = rf"b_{{{name}}} + W_{{{name}}}\, {_vector_symbol(layer.source)}"
    side = rf"f\bigl({total}\bigr)" if layer.activation else total
    size = rf"W_{{{name}}} &\in \mathbf{{R}}^{{{layer.result.size} \times {layer.source.size}}}"
    return [*_heading(layer), _BEGIN, f"{_vector_symbol(layer.result)} &= {side}, & {size}", r"\end{align*}"]


def _softmax(operation: Softmax) -> list[str]:
    source = operation.source
    score = f"{_vector_symbol(source)}_{{j}}"
    every = f"_{{j=1}}^{{{source.size}}}"
    shared = [rf"M &= \max{every} {score}", rf"Z &= \sum{every} \exp({score} - M)"]
    shares = [rf"\frac{{\exp({_symbol(element)} - M)}}{{Z}}" for element in source.elements]
    return ["Taking off $M$ changes no probability, but prevents an overflow.", *_equations(operation, shares, shared)]


def _unit(layer: Layer, unit: list[float]) -> str:
    bias, *weights = unit
    total = f"{_number(bias)} {_sum(zip(weights, map(_symbol, layer.source.elements), strict=True))}"
    return rf"f\bigl({total}\bigr)" if layer.activation else total


def _sum(products: Iterable[tuple[float, str]]) -> str:
    """Each term has its sign before it."""
    terms = [rf"{'-' if factor < 0 else '+'} {_number(abs(factor))}\, {symbol}" for factor, symbol in products]
    rows = [" ".join(terms[start : start + _TERMS_PER_LINE]) for start in range(0, len(terms), _TERMS_PER_LINE)]
    return " \\\\\n  &\\qquad ".join(rows)


def _seasons(operation: Seasons) -> list[str]:
    """As functions of the position, which are far shorter than the layer's weights."""
    target = operation.target
    position = _symbol(POSITION[0])
    words = "The seasons at position $t$ are $S(t)$."
    functions = {"S": _harmonics(target.seasons)}
    if (following := _harmonics(target.next_seasons)) != functions["S"]:
        words += " $N(t)$ is the same, less the seasons that the other inputs bring into the rule."
        functions["N"] = following
    definitions = " \\\\\n".join(f"{name}(t) &= {side}" for name, side in functions.items())
    values = [*(f"S({position} - {lag})" for lag in operation.lags), f"{list(functions)[-1]}({position})"]
    return [words, _BEGIN, definitions, r"\end{align*}", *_equations(operation, values)]


def _harmonics(seasons: Sequence[Season]) -> str:
    products = [
        (factor, rf"\{wave}({2 * k} \pi t / {season.period:.15g})")
        for season in seasons
        for k, factors in enumerate(zip(season.cosines.tolist(), season.sines.tolist(), strict=True), start=1)
        for wave, factor in zip(("cos", "sin"), factors, strict=True)
        if factor
    ]
    return _sum(products).removeprefix("+ ") or "0"


def _equations(operation: Equation, right_sides: list[str], first: Sequence[str] = ()) -> list[str]:
    equations = [f"{_symbol(operation.result[i])} &= {side}" for i, side in enumerate(right_sides)]
    return [_BEGIN, " \\\\\n".join([*first, *equations]), r"\end{align*}"]


def _symbol(element: Element) -> str:
    return f"{_vector_symbol(element.vector)}_{{{element.index + 1}}}"


def _vector_symbol(vector: Vector) -> str:
    name = vector.name
    number = name.removeprefix(name.rstrip(digits))
    superscript = f"^{{({number})}}" if number else ""
    return _letter(name) + superscript


def _letter(name: str) -> str:
    word = name.rstrip(digits)
    return _LETTERS.get(word, word if len(word) == 1 else rf"\mathrm{{{word}}}")
