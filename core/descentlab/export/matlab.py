"""A function file for MATLAB and Octave."""

import re
from collections.abc import Sequence
from string import Template
from typing import assert_never

from descentlab.common.arrays import Floats
from descentlab.common.errors import OptionError
from descentlab.data.variables import Variable
from descentlab.export.checks import checks_of, in_their_places
from descentlab.export.class_program import CHOSEN, numeric_labels
from descentlab.export.description import IN_DAYS, NEAREST_COMMENT, RAW_FLAGS, commented, description
from descentlab.export.formulas import Element, Vector
from descentlab.export.naming import Naming, identifier
from descentlab.export.operations import Formulas, Layer, Likeliest, Mean, Nearest, Operation, Softmax, Union, Withhold
from descentlab.export.program import Program, program_of
from descentlab.export.spelling import OPERATORS, Binding, Form, Spelling, calls, indented, shortest
from descentlab.model.flags import Flag
from descentlab.model.model import Model

SPELLING = Spelling(
    OPERATORS
    | calls("abs exp log sqrt tanh asinh sin cos floor isnan")
    | {
        "multiply": Form("{0} .* {1}", Binding.PRODUCT),
        "divide": Form("{0} ./ {1}", Binding.PRODUCT),
        "fourth_power": Form("({0}) .^ 4"),
        "where": Form("if_else({0}, {1}, {2})"),
        "or": Form("{0} | {1}", Binding.EITHER),
        "fractional": Form("{0} ~= floor({0})", Binding.COMPARISON),
        "indicator": Form("double({0} == {1})"),
    },
    number=shortest,
    nan="NaN",
)
_DATES = f"{IN_DAYS}, which is datenum(2024, 3, 31, 12, 0, 0) - datenum(1970, 1, 1)"
_LONGEST_NAME = 63  # MATLAB's namelengthmax.
# The keywords of either program, and the variables that they make by themselves.
_RESERVED = re.compile(
    r"break|case|catch|classdef|continue|do|else|elseif|for|function|global|if|otherwise|parfor|persistent|return"
    r"|spmd|switch|try|until|while|unwind_protect(_cleanup)?|ans|varargin|varargout|nargout"
    r"|end(_try_catch|_unwind_protect|arguments|classdef|enumeration|events|for|function|if|methods|parfor"
    r"|properties|spmd|switch|while)?"
)
_PLAIN_TEXT = re.compile(r"[ -#%&(-~]*")  # Printable ASCII, but for the quote and the $ that marks a template's gaps.
_BODY = Template("""\
if nargin == 0
$checks
    if ~all(all(abs($name(x) - expected) <= $tolerances))
        error('check failed');
    end
    disp('checks passed');
    return
end
if size(x, 2) ~= $inputs
    error('x must have $inputs column(s), and one sample a row');
end
x = double(x);

$preparing

$about_weights$predicting
if nargout < 2
    return
end

$judging
flags = $row_flags;$classes
end

function chosen = if_else(holds, if_so, if_not)
chosen = zeros(size(holds)) + if_not;
if_so = zeros(size(holds)) + if_so;
chosen(holds) = if_so(holds);
end
""")


def render(model: Model, naming: Naming) -> str:
    program = program_of(model, keep_places=True)
    checks = in_their_places(model, checks_of(model))
    body = _BODY.safe_substitute(
        checks="\n".join(indented([*_matrix("x", checks.rows), *_matrix("expected", checks.expected)])),
        tolerances=repr(checks.tolerances),
        inputs=program.x.size,
        preparing=_block(program.preparing),
        about_weights="% A matrix w has a row for each unit: its bias, then its weights.\n" if program.layers else "",
        predicting=_block(program.predicting),
        judging=_block(program.judging),
        row_flags=_element(program.row_flags),
        classes=_classes(program, model.targets[0]) if model.classes else "",
    )
    _check_name(naming.stem, body.replace("$name", ""))
    kind = "numbers, with NaN" if numeric_labels(model.targets[0]) else "cells of text, with ''"
    class_from = f"The third output, labels, gives it as a column of {kind} where there is no prediction."
    comment = description(
        model,
        "x(:, {})",
        "y(:, {})",
        first=1,
        flags_from="The second output, flags,",
        class_from=class_from,
        dates=_DATES,
    )
    comment += ["", "x has one sample a row. Call the function with no argument to check it."]
    outputs = "y, flags, labels" if model.classes else "y, flags"
    lines = [f"function [{outputs}] = {naming.stem}(x)", *commented("%", comment), ""]
    return "\n".join([*lines, body.replace("$name", naming.stem)])


def _classes(program: Program, target: Variable) -> str:
    if numbers := numeric_labels(target):
        listing = ["labels = [", *indented(["NaN", *map(shortest, numbers)]), "];"]
    else:
        listing = ["labels = {", *indented(map(_text, ["", *target.categories])), "};"]
    lines = [_block(program.choosing), "% The first label stands for no prediction.", *listing]
    return "\n".join(["", "", *lines, f"labels = labels({_element(CHOSEN[0])} + 2);"])


def _text(text: str) -> str:
    """Bytes do not depend on the encoding in which the file is read."""
    if _PLAIN_TEXT.fullmatch(text):
        return f"'{text}'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"


def _check_name(name: str, body: str) -> None:
    """The file's name is the function's, and hides any other meaning that the name has."""
    code = re.sub(r"%.*|'[^'\n]*'", "", body)  # Words in comments and in quoted text take no names.
    taken = set(re.findall(r"\b[A-Za-z]\w*", code))
    usable = identifier(name, _LONGEST_NAME)
    if usable in taken or _RESERVED.fullmatch(usable):
        usable += "_model"
    if usable != name:
        raise OptionError(f"MATLAB calls a function by its file's name, and cannot call “{name}”. Try {usable}.m.")


def _block(operations: Sequence[Operation]) -> str:
    return "\n".join(line for operation in operations for line in _statements(operation))


def _statements(operation: Operation) -> list[str]:
    result = operation.result
    match operation:
        case Formulas(title=title, formulas=formulas):
            lines = [f"{_element(result[i])} = {SPELLING.write(f, _element)};" for i, f in enumerate(formulas)]
            return [f"% {title}", f"{result.name} = zeros(size(x, 1), {result.size});", *lines]
        case Layer(source=source, weights=weights, activation=activation):
            affine = _affine(source)
            if not activation:
                return [*_matrix("w", weights), f"{result.name} = {affine};"]
            formula = SPELLING.write(activation.formula, lambda _: "z")
            return [*_matrix("w", weights), f"z = {affine};", f"{result.name} = {formula};"]
        case Mean(sources=sources):
            return [f"{result.name} = ({' + '.join(source.name for source in sources)}) / {len(sources)};"]
        case Softmax(source=source):
            return [
                "% Probabilities",
                f"{result.name} = exp({source.name} - max({source.name}, [], 2));",
                f"{result.name} = {result.name} ./ sum({result.name}, 2);",
            ]
        case Likeliest(source=source):
            return [f"[~, {result.name}] = max({source.name}, [], 2);", f"{result.name} = {result.name} - 1;"]
        case Withhold(flags=flags):
            return [f"{result.name}(all({flags.name} == {Flag.MISSING.value}, 2), :) = NaN;"]
        case Union(flags=flags):
            total = " + ".join(f"{flag.value} * any({flags.name} == {flag.value}, 2)" for flag in RAW_FLAGS)
            return [f"{result.name} = {total};"]
        case Nearest(source=source, maps=maps):
            return [
                f"% {NEAREST_COMMENT}",
                *_matrix("w", operation.rows),
                f"z = reshape({_affine(source)}, size(x, 1), {len(maps[0])}, {len(maps)});",
                f"{result.name} = sqrt(min(sum(z .^ 2, 2), [], 3));",
            ]
    assert_never(operation)


def _affine(source: Vector) -> str:
    return f"[ones(size(x, 1), 1), {source.name}] * w.'"


def _element(element: Element) -> str:
    return f"{element.vector.name}(:, {element.index + 1})"


def _matrix(name: str, values: Floats) -> list[str]:
    return [f"{name} = [", *(f"    {', '.join(map(shortest, row))}" for row in values.tolist()), "];"]
