"""A Fortran 2008 module."""

import re
import sys
import textwrap
from collections.abc import Sequence
from string import Template
from typing import assert_never

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.export.checks import checks_of, in_their_places
from descentlab.export.class_program import CHOSEN
from descentlab.export.description import NEAREST_COMMENT, commented, description
from descentlab.export.elementwise import Activation
from descentlab.export.formulas import Element, Vector
from descentlab.export.naming import Naming
from descentlab.export.operations import Formulas, Layer, Likeliest, Mean, Nearest, Operation, Softmax, Union, Withhold
from descentlab.export.program import Program, program_of
from descentlab.export.spelling import OPERATORS, Binding, Form, Spelling, calls, in_lines, indented
from descentlab.model.flags import Flag
from descentlab.model.model import Model

# The standard allows 132 characters a line, and 255 lines a statement.
_WIDTH = 110
_VALUES_PER_STATEMENT = 600
# A run of printable ASCII that fits in a line, with no quote, backslash or ampersand; or else any one byte.
_PIECE_OF_TEXT = re.compile(rb"([ !#-%'-\[\]-~]{1,60})|(.)", re.DOTALL)
_CLASS_FROM = (
    "{0}predict_class(x) gives its index in y, or 0 if there is no prediction. "
    "{0}predict_label(x) gives its label in UTF-8, or empty text."
)


def _real(value: float) -> str:
    normal = float(value) if abs(value) >= sys.float_info.min else 0.0  # Compilers refuse subnormal constants.
    return f"{normal!r}_dp"


SPELLING = Spelling(
    OPERATORS
    | calls("abs exp log sqrt tanh asinh sin cos")
    | {
        # The intrinsic floor gives an integer, which cannot be NaN.
        "floor": Form("(aint({0}) - merge(1, 0, {0} < aint({0})))"),
        "fourth_power": Form("({0})**4"),
        "where": Form("merge({1}, {2}, {0})"),
        "or": Form("{0} .or. {1}", Binding.EITHER),
        "isnan": Form("ieee_is_nan({0})"),
        "fractional": Form("{0} /= aint({0})", Binding.COMPARISON),
    },
    number=_real,
    nan="ieee_value(0.0_dp, ieee_quiet_nan)",
)
# ${p} goes before each public name.
_FILE = Template("""\
$description
!
! ${p}self_check() is true if the results are right.
! Do not compile with -ffast-math, under which NaN cannot be recognised.

module $module
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_quiet_nan, ieee_value
  implicit none
  private
$public
  integer, parameter :: dp = kind(1.0d0), inputs = $inputs, outputs = $outputs
  integer :: i

$about_weights$constants

contains

  pure subroutine ${p}predict(x, y)
    real(dp), intent(in) :: x(inputs)
    real(dp), intent(out) :: y(outputs)
$predicting
  end subroutine ${p}predict

  pure function ${p}predict_flags(x) result(flags)
    real(dp), intent(in) :: x(inputs)
    integer :: flags
$judging
    flags = nint($row_flags)
  end function ${p}predict_flags
$classes
  pure subroutine prepare(x, flag, $features)
    real(dp), intent(in) :: x(inputs)
    real(dp), intent(out) :: flag(:), $features(:)
$preparing
  end subroutine prepare

  pure function affine(w, units, source) result(z)
    integer, intent(in) :: units
    real(dp), intent(in) :: source(:), w(0:size(source), units)
    real(dp) :: z(units)
    z = w(0, :) + matmul(source, w(1:, :))
  end function affine
$activations
  function ${p}self_check() result(right)
    logical :: right
    real(dp) :: y(outputs)
    integer :: row
    right = .true.
    do row = 0, size(check_x) / inputs - 1
      call ${p}predict(check_x(row * inputs + 1:(row + 1) * inputs), y)
      right = right .and. all(abs(y - check_y(row * outputs + 1:(row + 1) * outputs)) <= tolerance)
    end do
  end function ${p}self_check

end module $module
""")
_CLASSES = Template("""
  pure function ${p}predict_class(x) result(place)
    real(dp), intent(in) :: x(inputs)
    integer :: place
$choosing
    place = nint($chosen) + 1
  end function ${p}predict_class

  pure function ${p}predict_label(x) result(label)
    real(dp), intent(in) :: x(inputs)
    character(:), allocatable :: label
    label = ""
    select case (${p}predict_class(x))
$labels
    end select
  end function ${p}predict_label
""")


def render(model: Model, naming: Naming) -> str:
    program = program_of(model, keep_places=True)
    prefix = naming.prefix
    comment = description(
        model, "x({})", "y({})", first=1, flags_from=f"{prefix}predict_flags(x)", class_from=_CLASS_FROM.format(prefix)
    )
    public = ["predict", "predict_flags", "self_check", *(("predict_class", "predict_label") if model.classes else ())]
    checks = in_their_places(model, checks_of(model))
    arrays = {layer.weights_name: layer.weights for layer in program.layers}
    if program.nearest:
        arrays["familiar"] = program.nearest.rows
    arrays |= {"check_x": checks.rows, "check_y": checks.expected, "tolerance": np.array(checks.tolerances)}
    return _FILE.substitute(
        p=prefix,
        public="\n".join(f"  public :: {prefix}{name}" for name in public),
        module=f"{naming.name or 'descentlab'}_model",
        description="\n".join(commented("!", comment)),
        features=program.features.result.name,
        inputs=program.x.size,
        outputs=program.y.size,
        about_weights="  ! For each unit in turn: its bias, then its weights.\n" if program.layers else "",
        constants="\n".join(line for name, values in arrays.items() for line in _data(name, values)),
        predicting=_body(program, program.predicting),
        judging=_body(program, program.judging),
        row_flags=_element(program.row_flags),
        preparing=_block([line for operation in program.preparing for line in _statements(operation)]),
        classes=_classes(program, model.targets[0].categories, prefix) if model.classes else "",
        activations="".join(map(_function, program.activations)),
    )


def _body(program: Program, operations: Sequence[Operation]) -> str:
    lines = [f"real(dp) :: {name}({size})" for name, size in program.storage(operations).items()]
    lines.append(f"call prepare(x, flag, {program.features.result.name})")
    return _block(lines + [line for operation in operations for line in _statements(operation)])


def _classes(program: Program, labels: Sequence[str], prefix: str) -> str:
    vectors = [program.y, *(operation.result for operation in program.choosing)]
    lines = [f"real(dp) :: {vector.name}({vector.size})" for vector in vectors]
    lines.append(f"call {prefix}predict(x, y)")
    lines += [line for operation in program.choosing for line in _statements(operation)]
    cases = []
    for place, label in enumerate(labels, start=1):
        cases += [f"case ({place})", *(f"  label = label // {part}" for part in _text_in_lines(label))]
    return _CLASSES.substitute(
        p=prefix, choosing=_block(lines), chosen=_element(CHOSEN[0]), labels="\n".join(indented(cases))
    )


def _text_in_lines(text: str) -> list[str]:
    """Expressions that give the text in turn. Each is a statement's worth, since a line must not break in a string."""
    lines: list[str] = []
    for plain, other in _PIECE_OF_TEXT.findall(text.encode()):
        piece = f'"{plain.decode()}"' if plain else f"char({ord(other)})"
        if lines and len(longer := f"{lines[-1]} // {piece}") <= _WIDTH:
            lines[-1] = longer
        else:
            lines.append(piece)
    return lines


def _statements(operation: Operation) -> list[str]:
    result = operation.result
    match operation:
        case Formulas(title=title, formulas=formulas):
            lines = [f"{_element(result[i])} = {SPELLING.write(f, _element)}" for i, f in enumerate(formulas)]
            return [f"! {title}", *lines]
        case Layer(source=source, activation=activation):
            z = f"affine({operation.weights_name}, {result.size}, {_whole(source)})"
            return [f"{_whole(result)} = " + (f"unit_{activation.name}({z})" if activation else z)]
        case Mean(sources=sources):
            return [f"{result.name} = ({' + '.join(source.name for source in sources)}) / {len(sources)}"]
        case Softmax(source=source):
            return [
                "! Probabilities",
                f"{result.name} = exp({source.name} - maxval({source.name}))",
                f"{result.name} = {result.name} / sum({result.name})",
            ]
        case Likeliest(source=source):
            return [f"{result.name} = maxloc({source.name}) - 1"]
        case Withhold(flags=flags):
            return [f"if (all({flags.name} == {Flag.MISSING.value})) {result.name} = {SPELLING.nan}"]
        case Union(flags=flags):
            return [f"{result.name} = iany(nint({flags.name}))"]
        case Nearest(source=source, maps=maps):
            mapped = f"affine(familiar, {len(operation.rows)}, {source.name})"
            columns = f"reshape({mapped}, [{len(maps[0])}, {len(maps)}])"
            return [f"! {NEAREST_COMMENT}", f"{result.name} = sqrt(minval(sum({columns}**2, dim=1)))"]
    assert_never(operation)


def _function(activation: Activation) -> str:
    lines = [
        f"elemental real(dp) function unit_{activation.name}(z)",
        "  real(dp), intent(in) :: z",
        f"  unit_{activation.name} = {SPELLING.write(activation.formula, lambda _: 'z')}",
        f"end function unit_{activation.name}",
    ]
    return f"\n{_block(lines, spaces=2)}\n"


def _element(element: Element) -> str:
    return f"{element.vector.name}({element.index + 1})"


def _whole(vector: Vector) -> str:
    """A vector may be shorter than its array, which other networks share."""
    return f"{vector.name}(:{vector.size})"


def _block(statements: list[str], spaces: int = 4) -> str:
    return "\n".join(
        " &\n".join(textwrap.wrap(line, _WIDTH, subsequent_indent=" " * (spaces + 4), break_on_hyphens=False))
        for line in indented(statements, spaces)
    )


def _data(name: str, values: Floats) -> list[str]:
    numbers = values.ravel().tolist()
    lines = [f"  real(dp), save :: {name}({values.size})"]
    for start in range(0, len(numbers), _VALUES_PER_STATEMENT):
        part = numbers[start : start + _VALUES_PER_STATEMENT]
        body = ", &\n    ".join(in_lines(map(_real, part)))
        lines.append(f"  data ({name}(i), i = {start + 1}, {start + len(part)}) / &\n    {body} /")
    return lines
