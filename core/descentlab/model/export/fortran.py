"""A Fortran 2008 module."""

import textwrap

from descentlab.arrays import Floats
from descentlab.model.export import outline
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": "tanh({0})",
    "logistic": "0.5_dp + 0.5_dp * tanh({0} / 2)",
    "softplus": "max({0}, 0.0_dp) + log(1 + exp(-abs({0})))",
    "relu": "max({0}, 0.0_dp)",
}
# The standard allows 132 characters a line, and 255 lines a statement.
_WIDTH, _VALUES_PER_STATEMENT = 100, 600


def render(model: Model, name: str) -> str:
    lines = []
    for line in outline.description(model, "x({})", "y({})", 1):
        lines += [f"! {part}".rstrip() for part in textwrap.wrap(line, _WIDTH, subsequent_indent="      ") or [""]]
    inputs, outputs, features = len(model.inputs), len(model.targets), outline.features(model)
    lines += ["!", "! self_check() is true if the results are right.", "", "module descentlab_model"]
    lines += ["  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan", "  implicit none", "  private"]
    lines += ["  public :: predict, self_check", "  integer, parameter :: dp = kind(1.0d0)", "  integer :: i", ""]
    lines.append("  ! For each unit in turn: its bias, then its weights.")
    rows, expected = outline.check_values(model)
    for label, values in [
        *((layer.name, layer.weights) for layer in outline.layers(model)),
        ("check_x", rows),
        ("check_y", expected),
    ]:
        lines += _data(label, values)
    widest = max(max(member.network.sizes[1:]) for member in model.members)
    lines += ["", "contains", "", "  pure subroutine predict(x, y)", f"    real(dp), intent(in) :: x({inputs})"]
    lines += [
        f"    real(dp), intent(out) :: y({outputs})",
        f"    real(dp) :: raw({inputs}), scaled({len(features)}), h({widest})",
        "    raw = x",
    ]
    for i, variable in enumerate(model.inputs, start=1):
        if variable.fill is not None:
            lines.append(f"    if (ieee_is_nan(raw({i}))) raw({i}) = {_real(variable.fill)}")
    for i, feature in enumerate(features, start=1):
        formula = outline.feature_formula(
            feature, f"raw({feature.source + 1})", "merge(1, 0, nint({}) == {})", write=_term
        )
        lines.append(
            f"    scaled({i}) = " + " &\n        ".join(textwrap.wrap(formula, _WIDTH, break_on_hyphens=False))
        )
    lines.append("    y = 0")
    for layer in outline.layers(model):
        units, width = layer.weights.shape
        source = f"h(:{width - 1})" if layer.depth else "scaled"
        product = f"matmul([1.0_dp, {source}], reshape({layer.name}, [{width}, {units}]))"
        if layer.activation:
            lines += [
                f"    h(:{units}) = {product}",
                f"    h(:{units}) = {_ACTIVATIONS[layer.activation].format(f'h(:{units})')}",
            ]
        else:
            lines.append(f"    y = y + {product}")
    for i, (offset, factor) in enumerate(outline.output_scaling(model), start=1):
        lines.append(f"    y({i}) = {_term(offset)} + {_term(factor)} * y({i})")
    lines += [
        "  end subroutine predict",
        "",
        "  logical function self_check()",
        f"    real(dp) :: y({outputs})",
        "    integer :: row",
    ]
    lines += [
        "    self_check = .true.",
        f"    do row = 0, {len(rows) - 1}",
        f"      call predict(check_x(row * {inputs} + 1:(row + 1) * {inputs}), y)",
    ]
    for i, tolerance in enumerate(outline.tolerances(model), start=1):
        lines.append(
            f"      self_check = self_check .and. abs(y({i}) - check_y(row * {outputs} + {i})) <= {_real(tolerance)}"
        )
    return "\n".join([*lines, "    end do", "  end function self_check", "", "end module descentlab_model"]) + "\n"


def _real(value: float) -> str:
    return f"{float(value) if abs(value) > 1e-307 else 0.0!r}_dp"  # Compilers refuse subnormal constants.


def _term(value: float) -> str:
    return f"({_real(value)})" if value < 0 else _real(abs(value))


def _data(name: str, values: Floats) -> list[str]:
    flat, lines = values.ravel().tolist(), [f"  real(dp), save :: {name}({values.size})"]
    for start in range(0, len(flat), _VALUES_PER_STATEMENT):
        part = flat[start : start + _VALUES_PER_STATEMENT]
        body = ", &\n    ".join(outline.wrapped(map(_real, part)))
        lines.append(f"  data ({name}(i), i = {start + 1}, {start + len(part)}) / &\n    {body} /")
    return lines
