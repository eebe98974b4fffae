"""What a model does to single numbers, each written once as a formula."""

import math
from dataclasses import dataclass

from descentlab.data.links import LARGEST_EXPONENT, Link
from descentlab.data.variables import Variable
from descentlab.export.formulas import Formula, Vector, any_of, call, over, plus, times, where
from descentlab.model.flags import Flag

Z = Vector("z", 1)[0]  # What an activation is applied to.


@dataclass(frozen=True)
class Activation:
    name: str
    formula: Formula  # It never overflows, and keeps NaN.
    textbook: Formula  # The same function, as a reader knows it.


def _exp_of_minus(value: Formula) -> Formula:
    return call("exp", call("negate", value))


def _log_of_one_plus(value: Formula) -> Formula:
    return call("log", call("add", 1, value))


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation("tanh", call("tanh", Z), call("tanh", Z)),
        Activation(
            "logistic",
            call("add", 0.5, times(call("tanh", over(Z, 2)), 0.5)),
            call("divide", 1, call("add", 1, _exp_of_minus(Z))),
        ),
        Activation(
            "softplus",
            call("add", call("max", Z, 0), _log_of_one_plus(_exp_of_minus(call("abs", Z)))),
            _log_of_one_plus(call("exp", Z)),
        ),
        Activation("relu", call("max", Z, 0), call("max", Z, 0)),
    )
}


def flagged(value: Formula, variable: Variable) -> Formula:
    """An input's one flag, or 0."""
    if variable.categories:
        last = len(variable.categories) - 1
        unknown = any_of(call("less", value, 0), call("greater", value, last), call("fractional", value))
        flag = where(unknown, Flag.UNKNOWN, 0)
    else:
        low, high = variable.usual_range
        outside = any_of(call("less", value, low), call("greater", value, high))
        flag = where(outside, Flag.OUTSIDE, 0)
    if variable.codes:
        flag = where(any_of(*(call("equal", value, code) for code in variable.codes)), Flag.MISSING, flag)
    # NaN is tested first and alone, because a spreadsheet cannot compare it with anything.
    return where(call("isnan", value), Flag.MISSING, flag)


def row_flagged(joined: Formula, remoteness: Formula) -> Formula:
    """A row's flags. It is called unfamiliar only if none of its inputs has a flag."""
    return where(call("equal", joined, 0), where(call("greater", remoteness, 1), Flag.UNFAMILIAR, 0), joined)


def filled(value: Formula, flag: Formula, variable: Variable) -> Formula:
    """A number, with its fill in place of a missing one, or NaN if it has no fill."""
    if variable.fill is None and not variable.codes:
        return value
    return call("unless", value, flag, Flag.MISSING, math.nan if variable.fill is None else variable.fill)


def drawn_in(value: Formula, variable: Variable) -> Formula:
    """A number with its long tail drawn in, if it has one."""
    return call("asinh", standardised(value, variable.low, variable.knee)) if variable.knee else value


def indicator(value: Formula, flag: Formula, variable: Variable, position: int) -> Formula:
    """1 for the category at this position and 0 for the others, with its share for an unknown category."""
    present = call("unless", call("indicator", value, position), flag, Flag.UNKNOWN, variable.shares[position])
    if_missing = math.nan if variable.fill is None else float(variable.fill == position)
    return call("unless", present, flag, Flag.MISSING, if_missing)


def standardised(value: Formula, centre: float, scale: float) -> Formula:
    return over(plus(value, -centre), scale)


def in_units(value: Formula, centre: float, scale: float) -> Formula:
    return plus(times(value, scale), centre)


def linked(value: Formula, link: Link) -> Formula:
    """As `Link.apply`."""
    if link.kind == "plain":
        return value
    if link.kind == "root":
        return call("fourth_root", call("max", value, 0))
    above = call("log", call("max", plus(value, -link.low), link.least))
    if link.kind == "log":
        return above
    return call("subtract", above, call("log", call("max", call("subtract", link.high, value), link.least)))


def unlinked(value: Formula, link: Link) -> Formula:
    """As `Link.undo`."""
    if link.kind == "plain":
        return value
    if link.kind == "root":
        return call("fourth_power", call("max", value, 0))
    if link.kind == "log":
        return plus(_limited_exp(value), link.low)
    one_over_share = call("add", 1, _limited_exp(call("negate", value)))
    return plus(call("divide", link.high - link.low, one_over_share), link.low)


def _limited_exp(value: Formula) -> Formula:
    return call("exp", call("min", value, LARGEST_EXPONENT))


def bounded(value: Formula, target: Variable) -> Formula:
    """A value within its target's natural bounds."""
    if target.floor is not None:
        value = call("max", value, target.floor)
    return value if target.ceiling is None else call("min", value, target.ceiling)
