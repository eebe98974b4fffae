"""A table made from a typed formula in x, or in x and y."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.errors import DataError
from descentlab.common.options import Options, option
from descentlab.data.expressions import FUNCTIONS, Vocabulary, evaluate, parse
from descentlab.reading.table import Column, Table

_X_AND_Y = Vocabulary({"x": "x", "y": "y"}, "x, y", "2*x^2 + sin(x)")


@dataclass(frozen=True, kw_only=True)
class Formula(Options):
    """A formula to sample, for trying a network on a known function. `table()` makes the samples.

    A formula in x is sampled evenly, and one in x and y at random points.

    Args:
        expression: The formula. It may use + - * / ^ %, comparisons, pi, e and the usual functions.
        x_from, x_to: The range of x.
        y_from, y_to: The range of y, if the formula has y.
        count: The number of rows.
        noise: The standard deviation of the random error that is added to each value.
        seed: The same seed gives the same noise and points.

    Example:
        table = dl.Formula(expression="exp(-x^2)*cos(2*pi*x)", count=100, noise=0.05).table()
        run = dl.train(dl.prepare(table))
    """

    expression: str = option(
        "sin(x)*cos(2*x)",
        "Formula",
        "A formula in x, or in x and y, such as exp(-x^2) or sin(x)*y. It may use pi, e and these functions: "
        f"{', '.join(FUNCTIONS)}.",
    )
    x_from: float = option(-3.0, "x from", "The lowest value of x.", low=-1e100, high=1e100)
    x_to: float = option(3.0, "x to", "The highest value of x.", low=-1e100, high=1e100)
    y_from: float = option(-3.0, "y from", "The lowest y, if the formula has y.", low=-1e100, high=1e100)
    y_to: float = option(3.0, "y to", "The highest y, if the formula has y.", low=-1e100, high=1e100)
    count: int = option(200, "Samples", "How many rows to make.", low=2, high=1_000_000)
    noise: float = option(
        0.0, "Noise", "The standard deviation of the random error added to each value.", low=0, high=1e100
    )
    seed: int = option(0, "Seed", "The same seed gives the same noise and points.", low=0, rare=True)

    def table(self) -> Table:
        """The columns x and y, or x, y and z. The last holds the formula's values.

        Raises DataError if the formula cannot be read, or has no value at some point.
        """
        tree = parse(self.expression, _X_AND_Y)
        random = np.random.default_rng(self.seed)
        ranges = {"x": (self.x_from, self.x_to)}
        if any(isinstance(node, ast.Name) and node.id == "y" for node in ast.walk(tree)):
            ranges["y"] = (self.y_from, self.y_to)
        for name, (low, high) in ranges.items():
            if low >= high:
                raise DataError(f"The range of {name} must rise, but it runs from {low:g} to {high:g}.")
        spread: Callable[..., Any] = np.linspace if len(ranges) == 1 else random.uniform
        points = {name: spread(low, high, self.count) for name, (low, high) in ranges.items()}
        values = np.broadcast_to(evaluate(tree, points), self.count)
        _check_finite(values, points)
        result_name = "z" if "y" in points else "y"
        points[result_name] = values + random.normal(0, self.noise, self.count)
        columns = tuple(Column(name, "number", values) for name, values in points.items())
        return Table(columns, self.expression.strip(), textbook=True)


def _check_finite(values: NDArray[np.float64], points: dict[str, NDArray[np.float64]]) -> None:
    faulty = np.flatnonzero(~np.isfinite(values))
    if faulty.size:
        where = ", ".join(f"{name} = {along[faulty[0]]:.6g}" for name, along in points.items())
        why = (
            "is undefined, as are 0/0 and the root or logarithm of a negative number"
            if np.isnan(values[faulty[0]])
            else "is infinite, from a division by zero, the logarithm of zero or a number that is too large"
        )
        raise DataError(
            f"At {where} the formula {why}. It has no value at {faulty.size:,} of {len(values):,} points. "
            "Change the range or the formula."
        )
