"""An equation with its fitted parameters, and what is known of their errors."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from typing import Literal, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.coding import Coding, Linked, unscaled
from descentlab.data.derivatives import Derivatives
from descentlab.data.equation import LOGARITHMS, Equation, is_linear_in
from descentlab.data.links import Link
from descentlab.data.scaling import Scaling
from descentlab.data.variables import Variable
from descentlab.model.intervals import Spread, absolute_t

State = Literal["fitted", "held", "at a bound", "not determined"]
# A larger value is taken to be infinite. The exports need a number to stand for that, as spreadsheets have none.
LARGEST = 1e100
ABOUT_INTERVALS = (
    "The intervals allow for the noise and for the errors of the parameters. They hold only if the equation is right."
)
NO_INTERVALS = "There are no intervals, since the equation needs more rows than parameters to measure the noise."
_LEVELS = np.arange(1, 1000) / 1000


class Estimate(NamedTuple):
    name: str
    value: float
    error: float
    low: float  # Of its confidence interval.
    high: float
    state: State


def coding_of(equation: Equation) -> Coding:
    """Between the target and the equation's left side."""
    if not equation.logarithm:
        return unscaled(1)
    return Linked((Link("log"),), Scaling(np.zeros(1), np.array([LOGARITHMS[equation.logarithm]])))


def columns_in(equation: Equation, inputs: tuple[Variable, ...], raw: Floats) -> Floats:
    """The equation's columns in its own order, with NaN where they are missing."""
    names = [variable.column for variable in inputs]
    positions = [names.index(column) for column in equation.columns]
    return np.column_stack([np.where(inputs[i].missing(raw[:, i]), np.nan, raw[:, i]) for i in positions])


@dataclass(frozen=True, eq=False)
class FittedEquation:
    equation: Equation
    values: Floats  # Of all its parameters.
    states: tuple[State, ...]
    root: Floats  # (parameters, directions). Times its own transpose, it is their covariance.
    noise: float  # The deviation of the left side in a row of average weight.
    freedom: int  # Rows less parameters, or groups less 1. With none, no error is known.
    sse: float  # Of the left side, with the rows' weights.
    doubts: tuple[str, ...] = ()  # Sentences, which are also among its model's notes.

    @cached_property
    def _derivatives(self) -> Derivatives:
        return Derivatives(self.equation.tree, self.equation.parameter_keys, self.equation.column_keys)

    @property
    def is_straight(self) -> bool:
        return not self.equation.logarithm and is_linear_in(self.equation.tree, set(self.equation.column_keys))

    @property
    def errors(self) -> Floats:
        others: dict[State, float] = {"held": 0.0, "at a bound": nan, "not determined": inf}
        own = np.hypot.reduce(self.root, axis=1, initial=0.0) if self.freedom else np.full(len(self.values), nan)
        return np.array([others.get(state, error) for state, error in zip(self.states, own, strict=True)])

    def estimates(self, level: float = 0.95) -> list[Estimate]:
        reach = float(absolute_t(np.array(level), self.freedom)) if self.freedom else nan
        parts = self.equation.parameters, self.values.tolist(), self.errors.tolist(), self.states
        return [
            Estimate(name, value, error, value - reach * error, value + reach * error, state)
            for name, value, error, state in zip(*parts, strict=True)
        ]

    @property
    def spreads(self) -> tuple[Spread, ...]:
        """The noise alone, with Student's t, on the scale of the target's link. `widening` adds the rest."""
        if not self.freedom:
            return ()
        size = self.noise * LOGARITHMS.get(self.equation.logarithm, 1.0)
        return (Spread(np.zeros(1), np.array([size]), absolute_t(_LEVELS, self.freedom)),)

    def left_side(self, columns: Floats) -> Floats:
        """For each row of the equation's columns. NaN where it has no value."""
        values = self._derivatives.value(self._given(columns))
        return np.where((np.abs(values) < LARGEST) & ~np.isnan(columns).any(axis=1), values, np.nan)

    def curve_errors(self, columns: Floats) -> Floats:
        """For each row, the standard error of the curve itself, as a multiple of the noise."""
        slopes = self._derivatives.value_and_gradient(self._given(columns))[1]
        with np.errstate(all="ignore"):
            along = np.where(np.isfinite(slopes), slopes, 0.0) @ (self.root / (self.noise or 1.0))
            errors: Floats = np.hypot.reduce(along, axis=1, initial=0.0)
        return errors

    def curve_band(self, columns: Floats, level: float) -> tuple[Floats, Floats]:
        """The confidence band of the left side itself, without the noise of a new row."""
        half = absolute_t(np.array(level), self.freedom) * self.noise * self.curve_errors(columns)
        middle = self.left_side(columns)
        return middle - half, middle + half

    def widening(self, columns: Floats) -> Floats:
        """How many times as wide as the noise alone an interval is, since the parameters are uncertain too."""
        widening: Floats = np.hypot(1.0, self.curve_errors(columns))
        return widening

    def _given(self, columns: Floats) -> dict[str, Floats]:
        return dict(zip(self._derivatives.names, [*self.values, *columns.T], strict=True))
