"""The one parser of typed formulas. It lets nothing through but arithmetic, and nothing is ever given to `eval`."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError

# These are far beyond what anyone types, and keep the parser and the checks from running out of stack.
MAX_LENGTH = 500
MAX_DEPTH = 50


def _sinc(x: Any) -> Any:
    return np.sinc(x / np.pi)


def _choose(condition: Any, if_so: Any, if_not: Any) -> Any:
    return np.where(condition, if_so, if_not)


_UNARY: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt", "abs")},
    **{name: getattr(np, name) for name in ("log", "log10", "log2", "sign", "floor", "ceil", "round")},
    **{prefix + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan") for prefix in ("a", "arc")},
    "ln": np.log,
    "sinc": _sinc,
}
_BINARY = {"min": np.minimum, "max": np.maximum, "pow": np.power, "mod": np.mod, "atan2": np.arctan2}
FUNCTIONS: dict[str, Callable[..., Any]] = _UNARY | _BINARY | {"where": _choose}
_ARGUMENT_COUNTS = dict.fromkeys(_UNARY, 1) | dict.fromkeys(_BINARY, 2) | {"where": 3}
CONSTANTS = {"pi": np.float64(np.pi), "e": np.float64(np.e)}


def _as_number(comparison: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda left, right: comparison(left, right).astype(np.float64)


# Everything is done in floating point, so that 9^9^9 overflows at once.
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.float_power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: _as_number(np.less),
    ast.LtE: _as_number(np.less_equal),
    ast.Gt: _as_number(np.greater),
    ast.GtE: _as_number(np.greater_equal),
}
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, ast.Constant, *_OPERATORS)
_SPELLINGS = {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi", "²": "**2", "³": "**3"}
_NUMBER = r"(?<![\w.])(?>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"


class Vocabulary(NamedTuple):
    """The variables that a formula may use, and how messages speak of them."""

    variables: Mapping[str, str]  # Each as the parser meets it, in lower case, and as the user wrote it.
    in_words: str  # Such as "x, y".
    example: str
    stand_in: str = "x"  # For a variable in advice, as in "Write log(x)".

    def as_written(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.variables.get(word[0], word[0]), text)


def parse(expression: str, vocabulary: Vocabulary) -> ast.expr:
    """Raises DataError, with what to write instead, if the formula cannot be used."""
    if len(expression) > MAX_LENGTH:
        raise DataError(f"The formula has {len(expression):,} characters, and the limit is {MAX_LENGTH}.")
    text = unicodedata.normalize("NFKC", expression.translate(str.maketrans(_SPELLINGS))).lower()
    # Drop "y =" or a spreadsheet's "=", the prefixes of Python and the dots of MATLAB's operators.
    text = re.sub(r"^(\w(\([xy, ]*\))?)? ?=|\b(np|numpy|math)\.|\.(?=[*/])", "", " ".join(text.split())).strip()
    if not text:
        raise DataError(f"Type a formula, such as {vocabulary.example}.")
    _check_products(text, vocabulary)
    if text.count("(") != text.count(")"):
        raise DataError("The formula's brackets do not pair up.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise DataError(f"The formula cannot be read. Write it like {vocabulary.example}.") from None
    _check(tree, 1, vocabulary)
    return tree


def _check_products(text: str, vocabulary: Vocabulary) -> None:
    names = "|".join([*vocabulary.variables, "pi"])
    if found := re.search(rf"({_NUMBER}|\)|\b(?:{names})\b)\s*([a-z]\w*|\(|(?<=[\s)])[\d.]+)", text):
        whole, left, right = (vocabulary.as_written(found[part]) for part in range(3))
        raise DataError(f"Put * between things that are multiplied: {left}*{right}, not {whole}.")


def _check(node: ast.AST, depth: int, vocabulary: Vocabulary) -> None:
    """Refuse, in the user's terms, all that is not arithmetic."""
    if depth > MAX_DEPTH:
        raise DataError(f"The formula is nested more than {MAX_DEPTH} deep.")
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Tuple):
        raise DataError("Write decimals with a point, as in 0.5: a comma separates a function's arguments.")
    is_other_constant = isinstance(node, ast.Constant) and type(node.value) not in (int, float)
    if is_other_constant or not isinstance(node, _SYNTAX):
        raise DataError(
            f"A formula may hold only numbers, {vocabulary.in_words}, functions, brackets and + - * / ^ % < >."
        )
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        raise DataError(f"Compare two things at a time, as in (0 < {vocabulary.stand_in})*({vocabulary.stand_in} < 1).")
    if isinstance(node, ast.Name) and node.id not in (*vocabulary.variables, *CONSTANTS):
        fix = f"Use {vocabulary.in_words}, pi and e, with * between them."
        if node.id in FUNCTIONS:
            fix = f"Write {node.id}({vocabulary.stand_in})."
        raise DataError(f'"{node.id}" has no value in the formula. {fix}')
    if isinstance(node, ast.Call):
        name = ast.unparse(children.pop(0))
        if name not in FUNCTIONS:
            raise DataError(
                f'There is no function "{vocabulary.as_written(name)}". Choose from {", ".join(FUNCTIONS)}.'
            )
        wanted = _ARGUMENT_COUNTS[name]
        if len(node.args) != wanted:
            raise DataError(f"{name} takes {wanted} in its brackets, not {len(node.args)}.")
    for child in children:
        _check(child, depth + 1, vocabulary)


def evaluate(tree: ast.expr, points: Mapping[str, Floats]) -> Any:
    """An array like those of `points`, or one number if the formula has no variable."""
    from simpleeval import SimpleEval

    evaluator = SimpleEval(operators=_OPERATORS, functions=FUNCTIONS, names={**CONSTANTS, **points})
    evaluator.nodes[ast.Constant] = lambda node: np.float64(str(node.value))
    with np.errstate(all="ignore"):
        return evaluator.eval("", previously_parsed=tree)
