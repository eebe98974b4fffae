"""An equation's fit to a data set, as a problem. Its parameters are those that are not held, in their own units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import DataError
from descentlab.common.threads import one_blas_thread
from descentlab.common.wording import counted
from descentlab.data.dataset import Dataset
from descentlab.data.equation import Equation
from descentlab.data.keys import labels_of
from descentlab.data.metric import SQUARED_ERROR
from descentlab.data.recipe import Recipe
from descentlab.model.familiar import familiar_inputs
from descentlab.model.fitted_equation import LARGEST, FittedEquation, State, coding_of, columns_in
from descentlab.network.losses import Loss
from descentlab.optimise.driver import Measure
from descentlab.optimise.methods.auto import Auto
from descentlab.optimise.optimiser import Optimiser
from descentlab.problems.data_fit import DataFit
from descentlab.problems.equation import doubts
from descentlab.problems.equation.curve import Curve, lengths, sums_of_squares
from descentlab.problems.equation.descent import Descents, rounding_of
from descentlab.problems.equation.method import ForEquations
from descentlab.problems.equation.objective import Cost
from descentlab.problems.equation.plan import EquationPlan
from descentlab.problems.equation.rows import rows_in_words
from descentlab.problems.equation.running_off import running_off
from descentlab.problems.equation.starting import Starting, starting
from descentlab.problems.equation.uncertainty import uncertainty_at
from descentlab.problems.plane import Plane
from descentlab.problems.problem import Judging

if TYPE_CHECKING:
    from descentlab.model.model import Model

_LONGEST_NAME = 24  # Characters, in a table.
_SCATTER = 0.2  # Another seed moves each parameter so far that the curve moves by about this share of the spread.
_DRAWS = 20  # Of those, the first at which the equation has a value is taken.
_NANOSECONDS_PER_STEP = 5.0
_GRID_VALUES = 100_000  # At once, so that they stay in the processor's cache.
_CHECKING_STEPS = 30
# A fit is short of the minimum if that lies lower by this share of one row's squared error: 0.3 standard errors off.
_SHORT_OF_MINIMUM = 0.1


@dataclass(frozen=True)
class EquationFit(DataFit):
    plan: EquationPlan
    equation: Equation
    asked: Recipe  # From which the data set's own was made. A network would use it as it is.
    starting: Starting

    @classmethod
    def of(
        cls, dataset: Dataset, plan: EquationPlan, equation: Equation, asked: Recipe, checkpoint: Checkpoint
    ) -> "EquationFit":
        """It searches for starting values, which may take a second. Raises DataError."""
        fit = cls(dataset, plan, equation, asked, Starting((), (), False, 1.0))
        if fit.rows < fit.size:
            raise DataError(f"The equation has {fit.size} parameters to fit, but there are {counted(fit.rows, 'row')}.")
        given = np.array([plan.parameter(name).start for name in fit.free], float)
        with one_blas_thread, np.errstate(all="ignore"):
            if not np.isnan(given).any():
                fit._check_values(given, "At its starting values", "Change or clear them")
            found = starting(fit.curve, given, plan.loss, checkpoint)
            if found is None:
                trial = np.ones(fit.size).clip(fit.curve.low, fit.curve.high)
                fit._check_values(trial, "Whatever parameters were tried,", "Change it")
                raise DataError("No starting values were found for this equation. Give some.")
            fit._check_values(np.array(found.start), "At the starting values that were found,", "Give others")
        return replace(fit, starting=found)

    def _check_values(self, point: Floats, when: str, advice: str) -> None:
        lacking = ~np.isfinite(np.square(self.curve.misses(point)))
        if lacking.any():
            rows = "any row" if lacking.all() else rows_in_words(self.dataset, self._training[lacking].tolist())
            raise DataError(
                f"{when} the equation has no finite value in {rows}. Look for a division by 0, or the logarithm, "
                f"root or power of a negative number. {advice}, or exclude those rows."
            )

    @property
    def _training(self) -> Indices:
        return self.dataset.split.training

    @cached_property
    def free(self) -> list[str]:
        return [name for name in self.equation.parameters if not self.plan.parameter(name).held]

    @cached_property
    def curve(self) -> Curve:
        rows = self._training
        x = columns_in(self.equation, self.dataset.inputs, self.dataset.raw[rows])
        y = coding_of(self.equation).encode(self.dataset.y[rows])[:, 0]
        return Curve.of(self.equation, self.plan, x, y, self.dataset.weights_of(rows))

    def __str__(self) -> str:
        text = self.plan.text.strip()
        return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"

    @property
    def chosen_loss(self) -> Loss:
        return self.plan.loss

    @property
    def size(self) -> int:
        return len(self.free)

    @property
    def function_count(self) -> int:
        return len(self.curve.by_all.just_value.steps)

    @property
    def offers(self) -> type[Cost]:
        return Cost

    def parameter_name(self, index: int) -> str:
        return self.free[index]

    def named(self, parameters: Floats) -> dict[str, float]:
        """The held ones too, and each within its bounds."""
        with np.errstate(all="ignore"):
            values: dict[str, Any] = {name: self.plan.parameter(name).start for name in self.equation.parameters}
            return values | dict(zip(self.free, self.curve.folded(parameters)[0].tolist(), strict=True))

    def start(self, seed: int) -> Floats:
        """Seed 0 gives the start itself, and any other a point near it."""
        start = np.array(self.starting.start)
        if not seed:
            return start
        curve = self._sample
        with np.errstate(all="ignore"):
            draws = start + _SCATTER * self.units * np.random.default_rng(seed).normal(size=(_DRAWS, self.size))
            draws = np.vstack([curve.folded(draws)[0], start])
            scattered: Floats = draws[np.isfinite(sums_of_squares(curve.misses(draws))).argmax()]
        return scattered

    @cached_property
    def _sample(self) -> Curve:
        return self.curve.sample(_GRID_VALUES // _DRAWS)

    @cached_property
    def units(self) -> Floats:
        """How far each must move from the best fit to change the curve by the target's spread, if not its own size."""
        curve = self._sample
        best = np.array(self.starting.best)
        with np.errstate(all="ignore"):
            reach = np.linalg.norm((curve.y - curve.y.mean()) * curve.roots) / lengths(curve.slopes(best))
        own_size = np.where(best == 0, 1.0, np.abs(best))
        is_usable = (reach > 0) & (reach < np.where(curve.linear, LARGEST, own_size))
        return np.where(is_usable, reach, own_size)

    @property
    def usual_pair(self) -> tuple[int, int]:
        """Those in which it is not linear have the more telling surface."""
        first, second = np.sort(np.argsort(self.curve.linear, kind="stable")[:2]).tolist()
        return first, second

    def method_for(self, optimiser: Optimiser) -> Optimiser:
        if type(optimiser) is not Auto:
            return optimiser
        return ForEquations(leap=(self.starting.start, self.starting.best) if self.starting.leaps else None)

    def objective(self, checkpoint: Checkpoint = never_cancel) -> Cost:
        return Cost(self.curve, self.plan.loss, self.starting.unit, checkpoint)

    def measured_objective(self, checkpoint: Checkpoint) -> tuple[Cost, Measure]:
        def measure(w: Floats, _: Floats | None) -> tuple[float, float, float]:
            tests = self.dataset.split.test
            return self._total_error(w, self._training), self._total_error(w, tests) if len(tests) else nan, nan

        return self.objective(checkpoint), measure

    def _total_error(self, parameters: Floats, rows: Indices) -> float:
        errors = np.square(self.predictions(parameters, self.dataset.raw[rows]) - self.dataset.y[rows])[:, 0]
        return float(errors.sum() if self.dataset.weights is None else errors @ self.dataset.weights[rows])

    def nanoseconds_per_value(self, plane: Plane) -> float:
        return _NANOSECONDS_PER_STEP * (4 + self.function_count)

    def costs_on(self, plane: Plane, a: Floats, b: Floats, rows: int, checkpoint: Checkpoint) -> Floats:
        cost = Cost(self.curve.sample(rows), self.plan.loss, self.starting.unit, checkpoint)
        points = plane.weights_at(plane.grid(a, b))
        parts = np.array_split(points, min(len(points) * rows // _GRID_VALUES + 1, len(points)))
        return np.concatenate([cost.costs(part) for part in parts]).reshape(len(a), len(b)) * (self.rows / rows)

    @cached_property
    def judging(self) -> Judging:
        tests = self.dataset.split.test
        count = self.dataset.count(tests) or nan
        name = "test" if len(tests) else ""
        return Judging(SQUARED_ERROR, self.dataset.count(self._training), count, name, bool(len(tests)), count)

    def test_error(self, parameters: Floats) -> float:
        total = self._total_error(parameters, self.dataset.split.test)
        return float(SQUARED_ERROR.mean(total, self.judging.held_out_count))

    def predictions(self, parameters: Floats, raw: Floats) -> Floats:
        columns = columns_in(self.equation, self.dataset.inputs, raw)
        curve = replace(self.curve, columns=dict(zip(self.equation.column_keys, columns.T, strict=True)))
        with np.errstate(all="ignore"):
            return coding_of(self.equation).decode(curve.values(curve.folded(parameters)[0])[:, None])

    def model(self, parameters: Floats) -> "Model":
        from descentlab.model.model import Model  # As for a network: to train needs none of what predicts.

        cost = self.objective()
        with one_blas_thread, np.errstate(all="ignore"):
            point = self.curve.folded(parameters)[0]
            fitted = self._fitted(cost, point)
            notes = (
                *(self._about_the_minimum(cost, point) if self.size else ()),
                *doubts.about_parameters(fitted),
                *doubts.about_misses(self.curve, point, self.dataset, self.equation.columns, cost.loss.is_robust),
            )
            model = Model.of(self.dataset, coding_of(self.equation), ())
            familiar = familiar_inputs(self.dataset)
        fitted = replace(fitted, doubts=tuple(note for note in notes if not isinstance(note, doubts.Remark)))
        notes = tuple(map(str, notes))
        return replace(model, equation=fitted, spreads=fitted.spreads, familiar=familiar, notes=notes + model.notes)

    @cached_property
    def _groups(self) -> Indices | None:
        """Of the training rows, if a column names them. Plain repeats of a setting are taken as independent."""
        if not (self.dataset.origin and "group" in self.dataset.recipe.roles):
            return None
        groups = labels_of(self.dataset.keys[self._training])
        return groups if groups.any() else None

    def _fitted(self, cost: Cost, point: Floats) -> FittedEquation:
        known = uncertainty_at(cost, point, self._groups)
        lost = known.undetermined
        if not self.curve.linear.all() and not self._is_short(cost.reweighted(point), point):
            lost = lost | running_off(cost.reweighted(point), point, known.root, known.freedom)
        names = self.equation.parameters
        states: dict[str, State] = dict.fromkeys(names, "held")
        for name, at_bound, undetermined in zip(self.free, known.at_bound, lost, strict=True):
            states[name] = "at a bound" if at_bound else "not determined" if undetermined else "fitted"
        root = np.zeros((len(names), known.root.shape[1]))
        root[[names.index(name) for name in self.free]] = np.where(np.isfinite(known.root), known.root, 0.0)
        values = np.array(list(self.named(point).values()))
        sse = float(sums_of_squares(self.curve.misses(point)))
        return FittedEquation(self.equation, values, tuple(states.values()), root, known.noise, known.freedom, sse)

    def is_at_minimum(self, parameters: Floats) -> bool:
        point = self.curve.folded(parameters)[0]
        curve = self.objective().reweighted(point)
        return bool(Descents(curve, point[None]).run(1).sums[0] >= self._sum_and_lower(curve, point)[1])

    def undetermined(self, parameters: Floats) -> list[str]:
        fitted = self._fitted(self.objective(), self.curve.folded(parameters)[0])
        return [each.name for each in fitted.estimates() if each.state == "not determined"]

    def _is_short(self, curve: Curve, point: Floats) -> bool:
        return bool(Descents(curve, point[None]).run(_CHECKING_STEPS).sums[0] < self._sum_and_lower(curve, point)[1])

    def _sum_and_lower(self, curve: Curve, point: Floats) -> tuple[float, float]:
        """Its sum of squares, and one that would be clearly lower."""
        own = float(sums_of_squares(curve.misses(point)))
        return own, own * (1 - _SHORT_OF_MINIMUM / self.rows) - rounding_of(curve, own)

    def _about_the_minimum(self, cost: Cost, point: Floats) -> Iterator[str]:
        curve = cost.reweighted(point)
        own, lower = self._sum_and_lower(curve, point)
        nearby, best = (
            Descents(curve, np.array([each])).run(_CHECKING_STEPS).sums[0] for each in (point, self.starting.best)
        )
        if nearby < lower:
            yield (
                f"The fit has not reached its minimum: its sum of squares is {own:.6g}, and can fall to {nearby:.6g}. "
                "Do not trust these values or their errors. Give it more epochs, or use the Automatic optimiser."
            )
        elif best < lower:
            yield (
                f"This is the best fit near its start, with a sum of squares of {own:.6g}, but a search found "
                f"{best:.6g} elsewhere. Leave the starting values out to get that one."
            )
        elif self.starting.leaps:
            yield "The starting values that were given lead elsewhere, so Automatic finds this fit by a search."

    def portable(self) -> "EquationFit":
        return replace(self, dataset=replace(self.dataset, origin=None, selection=None))
