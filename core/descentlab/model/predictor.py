"""What a model holds, and its arithmetic on raw rows. `Model` adds all that users call."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.common.errors import OptionError
from descentlab.common.threads import in_parallel, one_blas_thread
from descentlab.data.baseline.baseline import Baseline, Continued
from descentlab.data.classes import Classes
from descentlab.data.coding import Coding
from descentlab.data.scaling import Scaling
from descentlab.data.variables import Variable, expand, within_bounds
from descentlab.model.dropped import Dropped
from descentlab.model.familiar import Familiar
from descentlab.model.fitted_equation import FittedEquation, columns_in
from descentlab.model.flags import Flag, Flags, input_flags, nothing_known
from descentlab.model.intervals import Spread, deviations_for
from descentlab.model.neutral import with_neutral_shares
from descentlab.model.outlook import Outlook
from descentlab.model.rules import NO_RULES, Rules
from descentlab.model.series_end import SeriesEnd
from descentlab.network.committee import Committee, committees_of
from descentlab.network.layout import Network

REMOTENESS_OF_UNKNOWN = 2.0  # A category that training never saw lies in the middle of the others, but is not near.
_ROWS_OF_A_TASK = 8192


class Member(NamedTuple):
    network: Network
    weights: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    inputs: tuple[Variable, ...]
    targets: tuple[Variable, ...]
    x_scaling: Scaling
    coding: Coding
    members: tuple[Member, ...]
    flat: bool = True
    spreads: tuple[Spread, ...] = ()
    series_end: SeriesEnd | None = None
    named: bool = True  # False if it was trained on a bare array, so that its inputs' names are made up.
    familiar: Familiar | None = None
    notes: tuple[str, ...] = ()
    outlook: Outlook | None = None  # Of a series.
    rules: Rules = NO_RULES
    table_width: int = 0  # The columns of its training file, if that had no names.
    dropped: tuple[Dropped, ...] = ()
    equation: FittedEquation | None = None  # It takes the place of the members.

    @property
    def baseline(self) -> Baseline | None:
        """The simple forecast of a series that the networks correct. With no networks, it is the whole model."""
        return self.coding.baseline if isinstance(self.coding, Continued) else None

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes that it tells apart, sorted, as they were given. A model of numbers has none."""
        return self.targets[0].classes

    def outputs(self, raw: Floats) -> Floats:
        """Predictions as (rows, targets), or (rows, classes) of probabilities. They are NaN where no input is known."""
        outputs = within_bounds(self.targets, self._mean_of_members(self._inputs_for(raw), raw))
        outputs[nothing_known(self.inputs, raw)] = np.nan
        return outputs

    def remoteness(self, raw: Floats) -> Floats:
        """For each row, how far its inputs are from those of training. Up to 1 is familiar."""
        remoteness = np.zeros(len(raw))
        if self.familiar is None:
            return remoteness
        inputs = self._inputs_for(raw)
        familiar = self.familiar

        def measure(start: int) -> None:
            rows = slice(start, start + _ROWS_OF_A_TASK)
            remoteness[rows] = familiar.remoteness(self.x_scaling.apply(expand(inputs, raw[rows])))

        with one_blas_thread:
            in_parallel(measure, range(0, len(raw), _ROWS_OF_A_TASK))
        return np.where(self._have_unknown(raw), np.maximum(remoteness, REMOTENESS_OF_UNKNOWN), remoteness)

    def _have_unknown(self, raw: Floats) -> Mask:
        unknown = np.zeros(len(raw), bool)
        for variable, values in zip(self.inputs, raw.T, strict=True):
            if variable.categories:
                unknown |= variable.unknown(values)
        return unknown

    def _inputs_for(self, raw: Floats) -> tuple[Variable, ...]:
        return self.neutral_inputs if self._have_unknown(raw).any() else self.inputs

    @cached_property
    def neutral_inputs(self) -> tuple[Variable, ...]:
        """The inputs, with `shares` that give a neutral prediction for an unknown category."""
        if self.baseline:
            return self.inputs
        return with_neutral_shares(self.inputs, partial(self._mean_of_members, self.inputs))

    @cached_property
    def _committees(self) -> list[Committee]:
        return committees_of(self.members)

    def _mean_of_members(self, inputs: tuple[Variable, ...], raw: Floats) -> Floats:
        if self.equation:
            return self.coding.decode(self.equation.left_side(columns_in(self.equation.equation, inputs, raw))[:, None])
        outputs = np.zeros((len(raw), self.coding.width))
        seen, coding = self.coding.for_rows(raw)
        committees = self._committees

        def add_up(start: int) -> None:
            x = self.x_scaling.apply(expand(inputs, seen[start : start + _ROWS_OF_A_TASK]))
            for committee in committees:
                outputs[start : start + _ROWS_OF_A_TASK] += committee.total(x)

        with one_blas_thread:
            in_parallel(add_up, range(0, len(raw) if self.members else 0, _ROWS_OF_A_TASK))
        return coding.decode(outputs / max(len(self.members), 1))

    def interval(self, raw: Floats, outputs: Floats, level: float) -> tuple[Floats, Floats]:
        """The low and high bounds of the `outputs` that these raw rows gave."""
        self.check_level(level)
        if self.equation:  # Its spread has no doubt of its own, so this only multiplies the noise.
            remoteness = self.equation.widening(columns_in(self.equation.equation, self.inputs, raw))
        else:
            remoteness = self.remoteness(raw)
        guessed = self.input_flags(raw) >= Flag.MISSING
        some = guessed.any(axis=1)
        low = np.empty_like(outputs)
        high = np.empty_like(outputs)
        for i, spread in enumerate(self.spreads):
            link = self.coding.link_of(i)
            middle = link.apply(outputs[:, i])
            half_width = spread.half_width(middle, level, remoteness)
            if len(spread.blanks):
                doubt = deviations_for(level) * spread.doubt_of_guesses(guessed[some])
                half_width[some] = np.hypot(half_width[some], doubt)
            low[:, i] = link.undo(middle - half_width)
            high[:, i] = link.undo(middle + half_width)
        return within_bounds(self.targets, low), within_bounds(self.targets, high)

    def check_level(self, level: float) -> None:
        if not 0 < level < 1:
            raise OptionError(f"The level must lie between 0 and 1, such as 0.95, not {level}.")
        if self.classes:
            raise OptionError("A model of classes has probabilities in place of intervals: use predict_proba.")
        if self.equation and not self.spreads:
            raise OptionError("The equation has as many parameters as it had rows, so it has no intervals.")
        if not self.spreads:
            raise OptionError(
                "Intervals are measured on rows that training did not use, and this model had none. "
                "Train with a validation share, or use Auto-fit."
            )

    def input_flags(self, raw: Floats) -> Flags:
        """For each row and input, its `Flag`, or 0 if the value is like those in training."""
        return input_flags(self.inputs, raw)

    def row_flags(self, raw: Floats) -> Flags:
        flags: Flags = np.bitwise_or.reduce(self.input_flags(raw), axis=1)
        flags[(flags == 0) & (self.remoteness(raw) > 1)] = Flag.UNFAMILIAR
        return flags

    def chosen(self, probabilities: Floats) -> Indices:
        """The position of the class that is predicted for each row, or -1 if the row has no probabilities."""
        assert isinstance(self.coding, Classes)
        return np.where(np.isnan(probabilities[:, 0]), -1, self.coding.metric.chosen(probabilities))
