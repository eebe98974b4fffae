"""An equation as it is written in mathematics, in LaTeX."""

import ast
import re
from collections.abc import Callable

from descentlab.data.equation import Equation
from descentlab.data.equation_names import short_name

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|chi|psi|omega|Gamma|Delta"
)
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Lt: "<", ast.LtE: r"\leq", ast.Gt: ">", ast.GtE: r"\geq"}
_NAMES = {"log": r"\ln", "log10": r"\log_{10}", "log2": r"\log_{2}"}
_NAMES |= {name: "\\" + name for name in ("ln", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max")}
# How tightly a piece holds together.
_COMPARISON, _SUM, _PRODUCT, _FRACTION, _POWER, _WHOLE = range(6)


def latex_number(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def symbol(name: str, escaped: Callable[[str], str]) -> str:
    """A letter is a symbol, with any digits or word after it as a subscript. Any other name is text."""
    if found := re.fullmatch(rf"({_GREEK}|[A-Za-z])(?:(\d+|max|min)|_([A-Za-z0-9]+))?", name, re.ASCII):
        letter = found[1] if len(found[1]) == 1 else "\\" + found[1]
        return rf"{letter}_{{\mathrm{{{below}}}}}" if (below := found[2] or found[3]) else f"{{{letter}}}"
    return rf"\text{{{escaped(name)}}}"


def typeset(equation: Equation, escaped: Callable[[str], str]) -> str:
    """`escaped` makes a name safe as text. Columns go without their units, if they can still be told apart."""
    columns = [equation.target, *equation.columns]
    short = [*map(short_name, columns), *equation.parameters]
    target, *names = short if len(set(short)) == len(short) else [*columns, *equation.parameters]
    keys = [*equation.column_keys, *equation.parameter_keys]
    symbols = {key: symbol(name, escaped) for key, name in zip(keys, names, strict=True)} | {"pi": r"\pi", "e": "e"}
    left = symbol(target, escaped)
    if equation.logarithm:
        left = _NAMES[equation.logarithm] + _bracketed(left)
    return f"{left} = {_written(equation.tree, symbols)[0]}"


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def _written(node: ast.expr, symbols: dict[str, str]) -> tuple[str, int]:
    def part(child: ast.expr, least: int = _COMPARISON) -> str:
        text, binding = _written(child, symbols)
        return text if binding >= least else _bracketed(text)

    match node:
        case ast.Name(key):
            return symbols[key], _WHOLE
        case ast.Constant(value):
            text = latex_number(float(str(value)), 15)
            return text, _PRODUCT if "cdot" in text else _WHOLE
        case ast.UnaryOp(sign, operand):
            return ("{-}" if isinstance(sign, ast.USub) else "") + part(operand, _PRODUCT), _SUM
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            return f"{part(left, _SUM)} {_SIGNS[type(sign)]} {part(right, _PRODUCT)}", _SUM
        case ast.BinOp(ast.UnaryOp(sign, operand), ast.Mult() | ast.Div() as product, right):
            return _written(ast.UnaryOp(sign, ast.BinOp(operand, product, right)), symbols)
        case ast.BinOp(left, ast.Mult(), right):
            first, second = part(left, _PRODUCT), part(right, _PRODUCT)
            needs_dot = second[0].isdigit() or second.startswith((r"\text", r"\frac")) or first.startswith(r"\text")
            return first + (r" \cdot " if needs_dot else r"\, ") + second, _PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{part(left)}}}{{{part(right)}}}", _FRACTION
        case ast.BinOp(left, ast.Pow(), right) | ast.Call(ast.Name("pow"), [left, right]):
            return f"{{{part(left, _WHOLE)}}}^{{{part(right)}}}", _POWER
        case ast.BinOp(left, _, right):
            return _written(ast.Call(ast.Name("mod"), [left, right], []), symbols)
        case ast.Compare(left, [sign], [right]):
            return rf"\left[{part(left, _SUM)} {_SIGNS[type(sign)]} {part(right, _SUM)}\right]", _WHOLE
        case ast.Call(ast.Name("sqrt"), [argument]):
            return rf"\sqrt{{{part(argument)}}}", _POWER
        case ast.Call(ast.Name("abs"), [argument]):
            return rf"\left|{part(argument)}\right|", _WHOLE
        case ast.Call(ast.Name(name), arguments):
            return _NAMES.get(name, rf"\mathrm{{{name}}}") + _bracketed(", ".join(map(part, arguments))), _POWER
    raise AssertionError("the parser lets nothing else through")
