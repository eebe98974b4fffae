"""C99 with nothing but math.h, in double or in single precision."""

import math
import re
import textwrap
from collections.abc import Callable, Sequence
from string import Template
from typing import NamedTuple, assert_never

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.export.checks import Checks, checks_of, in_their_places
from descentlab.export.class_program import CHOSEN
from descentlab.export.description import IN_DAYS, NEAREST_COMMENT, commented, description, wrapped
from descentlab.export.formulas import Element
from descentlab.export.naming import Naming
from descentlab.export.operations import Formulas, Layer, Likeliest, Mean, Nearest, Operation, Softmax, Union, Withhold
from descentlab.export.program import Program, program_of
from descentlab.export.single import Single
from descentlab.export.spelling import OPERATORS, Binding, Form, Spelling, calls, in_lines, indented
from descentlab.model.flags import Flag
from descentlab.model.model import Model


class _Precision(NamedTuple):
    real: str  # The type.
    suffix: str  # Of the functions in math.h.
    number: Callable[[float], str]

    @property
    def spelling(self) -> Spelling:
        f = self.suffix
        forms = {
            "isnan": Form("isnan({0})"),
            "abs": Form(f"fabs{f}({{0}})"),
            "fourth_power": Form(f"pow{f}({{0}}, 4)"),
            "where": Form("{0} ? {1} : {2}", Binding.CHOICE),
            "or": Form("{0} || {1}", Binding.EITHER),
            "fractional": Form(f"{{0}} != floor{f}({{0}})", Binding.COMPARISON),
        }
        functions = calls("exp log sqrt tanh asinh sin cos floor", "{name}" + f + "({{0}})")
        return Spelling(OPERATORS | functions | forms, self.number, nan="NAN")


def _float(value: float) -> str:
    """Compilers refuse a constant that overflows, or that becomes 0."""
    limits = np.finfo(np.float32)
    if abs(value) > float(limits.max):
        return "INFINITY" if value > 0 else "-INFINITY"
    return f"{np.float32(value and math.copysign(max(abs(value), float(limits.tiny)), value))!s}f"


DOUBLE = _Precision("double", "", repr)
SINGLE = _Precision("float", "f", _float)
_DATES = f"{IN_DAYS}; a POSIX time_t that counts the series' own clock time is divided by 86400.0"
_CLASS_FROM = (
    "{0}predict_class(x) gives its index in y, or -1 if there is no prediction. "
    "{0}predict_label(x) gives its label in UTF-8, or NULL."
)
_LONGEST_STRING = 4095  # In bytes. C99 asks no more of a compiler.
# Any byte that is not printable ASCII, or that could end a string, begin an escape or begin a trigraph.
_NEEDS_ESCAPE = re.compile(r'[^ -~]|["\\?]')
# ${p} goes before each name at the top level, and ${P} before each macro. $f ends the name of a function of math.h.
_FILE = Template("""\
$description
//
// Link with -lm, and do not use -ffast-math, under which NaN cannot be recognised.
// Define ${P}SELF_CHECK to get a main() that checks the results.
// To link several models, compile each with a name of its own: -D${p}predict=other gives other() and other_flags().

#include <math.h>

#define ${P}INPUTS $inputs
#define ${P}OUTPUTS $outputs

#ifdef ${p}predict
#define ${P}JOIN(name, suffix) name##suffix
#define ${P}NAMED(name, suffix) ${P}JOIN(name, suffix)
$renaming
#endif
$layers$nearest
static int ${p}all_missing(const $real *flag)
{
    for (int i = 0; i < $flags; i++)
        if (flag[i] != $missing)
            return 0;
    return 1;
}

static void ${p}prepare(const $real *x, $real *flag, $real *$features)
{
$preparing
}

int ${p}predict_flags(const $real *x)
{
$judging
    return (int)$row_flags;
}

void ${p}predict(const $real *x, $real *y)
{
$predicting
}
$classes
#ifdef ${P}SELF_CHECK
#include <stdio.h>

int main(void)
{
$checks
    $real y[${P}OUTPUTS];
    for (unsigned row = 0; row < sizeof check_x / sizeof($real) / ${P}INPUTS; row++) {
        ${p}predict(check_x + row * ${P}INPUTS, y);
        for (int i = 0; i < ${P}OUTPUTS; i++)
            if (!(fabs$f(y[i] - check_y[row * ${P}OUTPUTS + i]) <= tolerance[i])) {
                printf("check failed: got %.17g, expected %.17g\\n",
                       (double)y[i], (double)check_y[row * ${P}OUTPUTS + i]);
                return 1;
            }
    }
    puts("checks passed");
    return 0;
}
#endif
""")
_LAYERS = Template("""
// For each unit in turn: its bias, then its weights.
$constants

static void ${p}layer(const $real *w, int units, int inputs, const $real *in, $real *out, $real (*f)($real))
{
    for (int i = 0; i < units; i++, w += inputs + 1) {
        $real z = w[0];
        for (int j = 0; j < inputs; j++)
            z += w[j + 1] * in[j];
        out[i] = f ? f(z) : z;
    }
}
""")
_RENAMING = Template("""\
#ifndef ${p}predict$suffix
#define ${p}predict$suffix ${P}NAMED(${p}predict, $suffix)
#endif""")
_CLASSES = Template("""
int ${p}predict_class(const $real *x)
{
$choosing
    return (int)$chosen;
}

static const char *const ${p}class_labels[] = {
$labels
};

const char *${p}predict_label(const $real *x)
{
    int chosen = ${p}predict_class(x);
    return chosen < 0 ? 0 : ${p}class_labels[chosen];
}
""")
_NEAREST = Template("""
// $comment
$maps

static $real ${p}nearest(const $real *in)
{
    const $real *w = ${p}familiar;
    $real least = INFINITY;
    for (int k = 0; k < $ellipsoids; k++) {
        $real square = 0;
        for (int i = 0; i < $directions; i++, w += $inputs + 1) {
            $real z = w[0];
            for (int j = 0; j < $inputs; j++)
                z += w[j + 1] * in[j];
            square += z * z;
        }
        least = fmin$f(least, square);
    }
    return sqrt$f(least);
}
""")


def render(model: Model, naming: Naming) -> str:
    return _file(model, model, checks_of(model), [], naming, DOUBLE)


def render_single(single: Single, naming: Naming) -> str:
    rows, expected, _ = checks_of(single.model)
    checks = Checks(rows - single.input_origins, expected - single.output_origins, single.errors)
    remarks = [line for sentence in (single.error_words, *single.origin_words) for line in wrapped(sentence)]
    return _file(single.model, single.moved, checks, remarks, naming, SINGLE)


def _file(model: Model, moved: Model, checks: Checks, remarks: list[str], naming: Naming, precision: _Precision) -> str:
    """It describes `model`, and works out `moved`."""
    program = program_of(moved, keep_places=True)
    prefix = naming.prefix
    real = precision.real
    tables = [(prefix + layer.weights_name, layer.weights) for layer in program.layers]
    constants = [line for name, weights in tables for line in _array(name, weights, precision)]
    for activation in program.activations:
        formula = precision.spelling.write(activation.formula, lambda _: "z")
        constants += ["", f"static {real} {prefix}unit_{activation.name}({real} z) {{ return {formula}; }}"]
    checks = in_their_places(model, checks)
    check_tables = {"check_x": checks.rows, "check_y": checks.expected, "tolerance": np.array(checks.tolerances)}
    check_lines = [line for name, values in check_tables.items() for line in _array(name, values, precision)]
    comment = description(
        model,
        "x[{}]",
        "y[{}]",
        first=0,
        flags_from=f"{prefix}predict_flags(x)",
        class_from=_CLASS_FROM.format(prefix),
        dates=_DATES,
    )
    comment[1:1] = remarks
    macro_prefix = prefix.upper() or "MODEL_"
    suffixes = ("_flags", "_class", "_label") if model.classes else ("_flags",)
    return _FILE.substitute(
        p=prefix,
        P=macro_prefix,
        real=real,
        f=precision.suffix,
        flags=program.flagging.result.size,
        renaming="\n".join(_RENAMING.substitute(p=prefix, P=macro_prefix, suffix=suffix) for suffix in suffixes),
        description="\n".join(commented("//", comment)),
        features=program.features.result.name,
        inputs=program.x.size,
        outputs=program.y.size,
        missing=Flag.MISSING.value,
        layers=_LAYERS.substitute(p=prefix, real=real, constants="\n".join(constants)) if program.layers else "",
        nearest=_nearest(program.nearest, prefix, precision) if program.nearest else "",
        preparing=_block(_all_statements(program.preparing, prefix, precision)),
        judging=_body(program, program.judging, prefix, precision),
        row_flags=_element(program.row_flags),
        predicting=_body(program, program.predicting, prefix, precision),
        classes=_classes(program, model.targets[0].categories, prefix, precision) if model.classes else "",
        checks=_block(check_lines),
    )


def _body(program: Program, operations: Sequence[Operation], prefix: str, precision: _Precision) -> str:
    lines = [f"{precision.real} {name}[{size}];" for name, size in program.storage(operations).items()]
    lines.append(f"{prefix}prepare(x, flag, {program.features.result.name});")
    return _block(lines + _all_statements(operations, prefix, precision))


def _classes(program: Program, labels: Sequence[str], prefix: str, precision: _Precision) -> str:
    vectors = [program.y, *(operation.result for operation in program.choosing)]
    lines = [f"{precision.real} {vector.name}[{vector.size}];" for vector in vectors]
    lines.append(f"{prefix}predict(x, y);")
    lines += _all_statements(program.choosing, prefix, precision)
    strings = [f"{_string(label)}," for label in labels]
    return _CLASSES.substitute(
        p=prefix, real=precision.real, choosing=_block(lines), chosen=_element(CHOSEN[0]), labels=_block(strings)
    )


def _string(text: str) -> str:
    encoded = text.encode()
    if len(encoded) > _LONGEST_STRING:
        numbers = textwrap.fill(", ".join(map(str, [*encoded, 0])), subsequent_indent=" " * 8)
        return f"(const char *)(const unsigned char[]){{{numbers}}}"
    escaped = _NEEDS_ESCAPE.sub(lambda byte: f"\\{ord(byte[0]):03o}", encoded.decode("latin-1"))
    return f'"{escaped}"'


def _nearest(operation: Nearest, prefix: str, precision: _Precision) -> str:
    return _NEAREST.substitute(
        p=prefix,
        real=precision.real,
        f=precision.suffix,
        comment=NEAREST_COMMENT,
        maps="\n".join(_array(f"{prefix}familiar", operation.maps, precision)),
        ellipsoids=len(operation.maps),
        directions=len(operation.maps[0]),
        inputs=operation.source.size,
    )


def _all_statements(operations: Sequence[Operation], prefix: str, precision: _Precision) -> list[str]:
    return [line for operation in operations for line in _statements(operation, prefix, precision)]


def _statements(operation: Operation, prefix: str, precision: _Precision) -> list[str]:
    spelling = precision.spelling
    result = operation.result
    for_each = f"for (int i = 0; i < {result.size}; i++)"
    match operation:
        case Formulas(title=title, formulas=formulas):
            lines = [f"{_element(result[i])} = {spelling.write(f, _element)};" for i, f in enumerate(formulas)]
            return [f"// {title}", *lines]
        case Layer(source=source, activation=activation):
            weights = f"{prefix}{operation.weights_name}, {result.size}, {source.size}"
            unit = f"{prefix}unit_{activation.name}" if activation else "0"
            return [f"{prefix}layer({weights}, {source.name}, {result.name}, {unit});"]
        case Mean(sources=sources):
            total = " + ".join(f"{source.name}[i]" for source in sources)
            return [for_each, f"    {result.name}[i] = ({total}) / {len(sources)};"]
        case Softmax(source=source):
            return [
                "// Probabilities",
                f"{precision.real} largest = {source.name}[0], total = 0;",
                for_each,
                f"    largest = fmax{precision.suffix}(largest, {source.name}[i]);",
                for_each,
                f"    total += {result.name}[i] = exp{precision.suffix}({source.name}[i] - largest);",
                for_each,
                f"    {result.name}[i] /= total;",
            ]
        case Likeliest(source=source):
            best = _element(result[0])
            return [
                f"{best} = 0;",
                f"for (int i = 1; i < {source.size}; i++)",
                f"    if ({source.name}[i] > {source.name}[(int){best}])",
                f"        {best} = i;",
            ]
        case Withhold(flags=flags):
            return [f"if ({prefix}all_missing({flags.name}))", f"    {for_each}", f"        {result.name}[i] = NAN;"]
        case Union(flags=flags):
            joined = _element(result[0])
            loop = f"for (int i = 0; i < {flags.size}; i++)"
            return [f"{joined} = 0;", loop, f"    {joined} = (int){joined} | (int){flags.name}[i];"]
        case Nearest(source=source):
            return [f"{_element(result[0])} = {prefix}nearest({source.name});"]
    assert_never(operation)


def _element(element: Element) -> str:
    return f"{element.vector.name}[{element.index}]"


def _array(name: str, values: Floats, precision: _Precision) -> list[str]:
    lines = in_lines(map(precision.number, values.ravel().tolist()))
    return [f"static const {precision.real} {name}[] = {{", *(f"    {line}," for line in lines), "};"]


def _block(lines: list[str]) -> str:
    return "\n".join(indented(lines))
