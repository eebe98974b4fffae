"""Python with no dependencies."""

from collections.abc import Sequence
from string import Template
from typing import assert_never

from descentlab.common.errors import OptionError
from descentlab.export import python_reading
from descentlab.export.checks import checks_of
from descentlab.export.class_program import CHOSEN
from descentlab.export.description import IN_DAYS, NEAREST_COMMENT, commented, description
from descentlab.export.formulas import Element
from descentlab.export.naming import Naming
from descentlab.export.operations import Formulas, Layer, Likeliest, Mean, Nearest, Operation, Softmax, Union, Withhold
from descentlab.export.program import Program, program_of
from descentlab.export.spelling import OPERATORS, Binding, Form, Spelling, calls, indented, shortest
from descentlab.model.flags import PROBLEMS, Flag
from descentlab.model.model import Model

SPELLING = Spelling(
    OPERATORS
    | calls("abs")
    | calls("exp log sqrt tanh asinh sin cos isnan", "math.{name}({{0}})")
    | {
        "floor": Form("divmod({0}, 1)[0]"),  # math.floor refuses NaN, and a minus sign would break into // 1.
        "where": Form("{1} if {0} else {2}", Binding.CHOICE),
        "or": Form("{0} or {1}", Binding.EITHER),
        "fractional": Form("({0}) % 1 != 0", Binding.COMPARISON),
        "max": Form("max({0}, {1})"),
        "min": Form("min({0}, {1})"),
    },
    number=shortest,
    nan="math.nan",
)
_DATES = f'as a date, as text such as "2024-03-31 12:00", or {IN_DAYS}'
_CLASS_FROM = "predict(row) gives it, or None if there is no prediction. predict_proba(row) gives the outputs."
_PREDICT_CLASS = Template('''
def predict(row, positions=True):
    """The class that is predicted for one row of inputs, or None if there is no prediction."""
    y = predict_proba(row, positions)
$choosing
    return None if $chosen < 0 else CLASSES[$chosen]

''')
_FILE = Template('''\
$description
#
# A category may be given by its text, or by its number in the list above. With positions=False a number is
# instead matched with the categories' text, so that 1 is the category "01". Run this file to check it.

$imports

$constants

$predict_class
def $predict_outputs(row, positions=True):
    """$meaning"""
    x = _read(row, positions)
    if None in x:
        return [math.nan] * $outputs
    flag, $features = _prepare(x)
$predicting
    return y


def predict_flags(row, positions=True):
    """0 if all is well with the row, and otherwise the sum of the flags that are listed above."""
    x = _read(row, positions)
    flag, $features = _prepare([math.nan if value is None else value for value in x])
    flag = [$unreadable if value is None else own for value, own in zip(x, flag)]
$judging
    return $row_flags


def _prepare(x):
$preparing
    return flag, $features


def _affine(weights, inputs, activation=float):
    return [activation(unit[0] + sum(w * x for w, x in zip(unit[1:], inputs))) for unit in weights]


$functions

CHECKS = [
$checks
]

if __name__ == "__main__":
    for row, expected in CHECKS:
        for got, wanted, tolerance in zip($predict_outputs(row), expected, $tolerances):
            if not abs(got - wanted) <= tolerance:
                raise SystemExit("check failed: got %r, expected %r" % (got, wanted))
    print("checks passed")
''')


def render(model: Model, naming: Naming) -> str:
    modules = python_reading.modules(model.inputs)
    if naming.stem in modules:
        raise OptionError(f"“{naming.stem}.py” would hide a module that it needs. Try {naming.stem}_model.py.")
    program = program_of(model)
    constants = [
        f"INPUTS = {[variable.name for variable in model.inputs]!r}",
        "# A row may hold just those, or all the columns that are listed above, among which they have these places.",
        f"COLUMNS = {len(model.inputs) + len(model.dropped)}",
        f"PLACES = {model.places!r}",
        f"OUTPUTS = {[target.name for target in model.targets]!r}",
        *([f"CLASSES = {list(model.classes)!r}"] if model.classes else []),
        f"CATEGORIES = {[list(map(str, variable.categories)) for variable in model.inputs]!r}",
        "",
        *python_reading.constants(model.inputs),
        *(["", "# A row for each unit: its bias, then its weights."] if program.layers else []),
    ]
    for layer in program.layers:
        constants += [f"{layer.weights_name.upper()} = [", *(f"    {unit!r}," for unit in layer.weights.tolist()), "]"]
    functions = [
        f"def _{activation.name}(z):\n    return {SPELLING.write(activation.formula, lambda _: 'z')}\n"
        for activation in program.activations
    ]
    if program.nearest:
        constants += ["", f"# {NEAREST_COMMENT}", "FAMILIAR = ["]
        for rows in program.nearest.maps.tolist():
            constants += ["    [", *(f"        {row!r}," for row in rows), "    ],"]
        constants.append("]")
    checks = checks_of(model)
    pairs = zip(checks.rows.tolist(), checks.expected.tolist(), strict=True)
    comment = description(
        model,
        "row[{}]",
        "result[{}]",
        first=0,
        flags_from="predict_flags(row)",
        class_from=_CLASS_FROM,
        flags=tuple(PROBLEMS),
        dates=_DATES,
    )
    return _FILE.substitute(
        _ways_to_predict(program),
        outputs=program.y.size,
        description="\n".join(commented("#", comment)),
        imports="\n".join(f"import {module}" for module in modules),
        constants="\n".join(constants),
        features=program.features.result.name,
        predicting=_block(program.predicting),
        unreadable=Flag.UNREADABLE.value,
        judging=_block(program.judging),
        row_flags=_element(program.row_flags),
        preparing=_block(program.preparing),
        functions="\n\n".join([*functions, *python_reading.functions(model.inputs)]),
        checks="\n".join(f"    {pair!r}," for pair in pairs),
        tolerances=repr(checks.tolerances),
    )


def _ways_to_predict(program: Program) -> dict[str, str]:
    """As in `Model`, `predict` gives a class, and the outputs are then left to `predict_proba`."""
    if not program.choosing:
        meaning = "The list of outputs for one row of inputs, in the data's own units."
        return {"predict_class": "", "predict_outputs": "predict", "meaning": meaning}
    return {
        "predict_class": _PREDICT_CLASS.substitute(choosing=_block(program.choosing), chosen=_element(CHOSEN[0])),
        "predict_outputs": "predict_proba",
        "meaning": "The list of probabilities for one row of inputs, in the order of CLASSES.",
    }


def _block(operations: Sequence[Operation]) -> str:
    return "\n".join(indented(line for operation in operations for line in _statements(operation)))


def _statements(operation: Operation) -> list[str]:
    result = operation.result
    match operation:
        case Formulas(formulas=formulas):
            return [f"{result.name} = [", *(f"    {SPELLING.write(formula, _element)}," for formula in formulas), "]"]
        case Layer(source=source, activation=activation):
            unit = f", _{activation.name}" if activation else ""
            return [f"{result.name} = _affine({operation.weights_name.upper()}, {source.name}{unit})"]
        case Mean(sources=sources):
            names = ", ".join(source.name for source in sources)
            return [f"{result.name} = [sum(values) / {len(sources)} for values in zip({names})]"]
        case Softmax(source=source):
            return [
                f"largest = max({source.name})",
                f"odds = [math.exp(score - largest) for score in {source.name}]",
                "total = sum(odds)",
                f"{result.name} = [own / total for own in odds]",
            ]
        case Likeliest(source=source):
            return [f"{result.name} = [{source.name}.index(max({source.name}))]"]
        case Withhold(flags=flags):
            return [
                f"if set({flags.name}) == {{{Flag.MISSING.value}}}:",
                f"    {result.name} = [math.nan] * {result.size}",
            ]
        case Union(flags=flags):
            return [f"{result.name} = [sum(set({flags.name}))]"]
        case Nearest(source=source):
            square = f"sum(z * z for z in _affine(ellipsoid, {source.name}))"
            return [f"{result.name} = [math.sqrt(min({square} for ellipsoid in FAMILIAR))]"]
    assert_never(operation)


def _element(element: Element) -> str:
    return f"{element.vector.name}[{element.index}]"
