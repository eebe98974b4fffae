"""A network's fit to a data set, as a problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING, Protocol

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.options import Options
from descentlab.data.coding import Coding
from descentlab.data.dataset import Dataset, take
from descentlab.data.metric import SQUARED_ERROR
from descentlab.data.scaling import Scaling
from descentlab.data.variables import within_bounds
from descentlab.network.architecture import Architecture
from descentlab.network.cost import NetworkCost, block_slices, thread_count
from descentlab.network.costs import cost_type
from descentlab.network.cross_entropy import CrossEntropy
from descentlab.network.layout import Network
from descentlab.network.losses import Loss, Squared
from descentlab.network.missing_targets import SkippingMissing
from descentlab.network.sweep import Block, Sweep
from descentlab.optimise.driver import Measure
from descentlab.problems import network_surface
from descentlab.problems.data_fit import DataFit
from descentlab.problems.plane import Plane
from descentlab.problems.problem import Judging, Problem
from descentlab.reading.table import Table

if TYPE_CHECKING:
    from descentlab.data.recipe import Recipe
    from descentlab.model.familiar import Familiar
    from descentlab.model.model import Model

# Measurements are noisy. This much decay keeps a network from following the noise, and costs a good fit little.
_DECAY_FOR_MEASUREMENTS = 0.01
# The cross-entropy rewards certainty without end, so classes need more. On 15 real tables this was best.
_DECAY_FOR_CLASSES = 0.3
# What a baseline misses in a short series is nearly all noise. A longer one has less decay.
_DECAY_FOR_A_SHORT_SERIES = 20.0
_SHORT_SERIES = 100
# A robust fit seldom predicts further than this from the median, in the target's usual spreads.
_REACH_IN_SPREADS = 3.0


def usual_decay(table: Table, recipe: "Recipe") -> float:
    """The weight decay that a table gets in the window, in Python and on the command line."""
    if table.textbook:
        return 0.0
    if recipe.classes:
        return _DECAY_FOR_CLASSES
    if not recipe.series or recipe.baseline == "none":
        return _DECAY_FOR_MEASUREMENTS
    decay = _DECAY_FOR_A_SHORT_SERIES * min(_SHORT_SERIES / table.n_rows, 1) ** 2
    return max(float(f"{decay:.1g}"), _DECAY_FOR_MEASUREMENTS)


@dataclass(frozen=True)
class NetworkFit(DataFit):
    """Two are equal if they are the same network on the very same rows."""

    architecture: Architecture
    coding: Coding

    @classmethod
    def of(cls, dataset: Dataset, architecture: Architecture) -> "NetworkFit":
        """Raises OptionError if the network would be too large."""
        if dataset.classes:
            architecture = replace(architecture, loss=Squared())  # The choice of loss is for numbers.
        fit = cls(dataset, architecture, dataset.robust_coding if architecture.loss.is_robust else dataset.coding)
        _ = fit.network
        return fit

    @cached_property
    def network(self) -> Network:
        return self.architecture.network(self.dataset.n_features, self.coding.width)

    @cached_property
    def loss(self) -> Loss:
        if self.dataset.classes:
            return CrossEntropy()
        return SkippingMissing(loss=self.architecture.loss) if self.dataset.has_gaps else self.architecture.loss

    def __str__(self) -> str:
        return str(self.network)

    @property
    def chosen_loss(self) -> Loss:
        return self.architecture.loss

    @property
    def function_count(self) -> int:
        return sum(self.network.sizes[1:])

    @property
    def size(self) -> int:
        return self.network.n_weights

    @property
    def offers(self) -> type[NetworkCost]:
        return cost_type(self.loss)

    def parameter_name(self, index: int) -> str:
        """Such as "x → h3", "bias → h1" or, in a second hidden layer, "h2.4 → y"."""
        layer, unit, source = self.network.locate(index)
        origin = self.node_name(layer, source - 1) if source else "bias"
        return f"{origin} → {self.node_name(layer + 1, unit)}"

    def node_name(self, level: int, unit: int) -> str:
        """Level 0 is the inputs."""
        if level == 0:
            return self.dataset.feature_names[unit]
        if level > len(self.architecture.hidden):
            return self.output_names[unit]
        return f"h{level}.{unit + 1}" if len(self.architecture.hidden) > 1 else f"h{unit + 1}"

    @property
    def output_names(self) -> Sequence[str]:
        """Of two classes, the one output stands for the second."""
        return self.dataset.classes[-self.coding.width :] or [target.name for target in self.dataset.targets]

    def start(self, seed: int) -> Floats:
        w = self.architecture.initial_weights(self.network, seed)
        if len(self.dataset.classes) > 2:
            # What all classes share changes no probability, so nothing in training would ever remove it.
            last = self.network.layers(w)[-1]
            last -= last.mean(axis=0)
        return w

    def objective(self, checkpoint: Checkpoint = never_cancel) -> NetworkCost:
        return self._cost_of(self.dataset.split.training, checkpoint)

    def measured_objective(self, checkpoint: Checkpoint) -> tuple[NetworkCost, Measure]:
        split = self.dataset.split
        training = self.objective(checkpoint)
        held_out = self._cost_of(split.held_out, checkpoint) if len(split.held_out) else None
        is_validating = len(split.validation) > 0
        hopeless = self._hopeless_deviance(held_out) if held_out and self.architecture.loss.is_robust else 0.0

        codings = self._codings(training, split.training) | self._codings(held_out, split.held_out)

        def measure(w: Floats, rough: Floats | None) -> tuple[float, float, float]:
            total = self._total_error(training, w, codings, rough)
            if held_out is None:
                return total, nan, nan
            # Early stopping goes by the loss on coded targets, so that one with large values does not decide alone.
            score = float(held_out.deviances(w).sum()) - hopeless if is_validating else nan
            return total, self._total_error(held_out, w, codings), score

        return training, measure

    def nanoseconds_per_value(self, plane: Plane) -> float:
        is_weighted = self.dataset.weights is not None
        pair = network_surface.quick_pair(self.network, self.loss, plane, is_weighted)
        return network_surface.nanoseconds_per_value(self.network, pair)

    def costs_on(self, plane: Plane, a: Floats, b: Floats, rows: int, checkpoint: Checkpoint) -> Floats:
        chosen = self.dataset.split.training
        if rows < self.rows:
            chosen = chosen[np.sort(np.random.default_rng(0).choice(self.rows, rows, replace=False))]
        losses = np.zeros((len(a), len(b)))
        for part in np.array_split(chosen, -(-len(chosen) // network_surface.BLOCK_ROWS)):
            block = self._block(part, checkpoint)
            losses += network_surface.block_losses(self.network, self.loss, block, plane, a, b, checkpoint)
        along = plane.axes @ plane.origin
        squared_length = plane.origin.dot(plane.origin) + np.add.outer(a * (a + 2 * along[0]), b * (b + 2 * along[1]))
        # Rounding in the quick grid can leave a sum of squares just below 0.
        costs: Floats = losses.clip(0) * (self.rows / len(chosen)) + self.architecture.decay * squared_length / 2
        return costs

    @cached_property
    def judging(self) -> Judging:
        dataset = self.dataset
        split = dataset.split
        held_out_name = "validation" if len(split.validation) else "test"
        return Judging(
            metric=self.coding.metric,
            training_count=dataset.known_values(split.training),
            held_out_count=dataset.known_values(split.held_out) or nan,
            held_out_name=held_out_name if len(split.held_out) else "",
            has_tests=bool(split.tests),
            test_count=dataset.known_values(split.test) or nan,
        )

    def test_error(self, parameters: Floats) -> float:
        if not len(rows := self.dataset.split.test):
            return nan
        with np.errstate(all="ignore"):
            predicted = self._bare_model(parameters).outputs(self.dataset.raw[rows])
            return self.coding.metric.overall(predicted, self.dataset.y[rows], self.dataset.weights_of(rows))

    def model(self, parameters: Floats) -> "Model":
        """It has intervals if there are validation rows to measure them on."""
        from descentlab.model.blanks import with_doubt_of_blanks
        from descentlab.model.forecaster import as_forecaster, rehearsed_on_held_out_rows
        from descentlab.model.intervals import measure_spreads

        model = replace(self._bare_model(parameters), familiar=self._familiar)
        with np.errstate(all="ignore"):
            if len(rows := self.dataset.split.validation):
                predicted = model.outputs(self.dataset.raw[rows])
                model = replace(model, spreads=measure_spreads(self.dataset, self.coding, rows, predicted))
                model = with_doubt_of_blanks(model, self.dataset)
            if self.dataset.baseline and self.dataset.series:
                rehearsal = rehearsed_on_held_out_rows(model, self.dataset) if model.spreads else None
                model = as_forecaster(model, self.dataset, rehearsal)
        return model

    @cached_property
    def _familiar(self) -> "Familiar | None":
        from descentlab.model.familiar import familiar_inputs

        return familiar_inputs(self.dataset)

    def predictions(self, parameters: Floats, raw: Floats) -> Floats:
        outputs = self.network.predict(parameters, self.dataset.network_inputs(raw))
        return within_bounds(self.dataset.targets, self.coding.for_rows(raw)[1].decode(outputs))

    def unit_parts(self, parameters: Floats, raw: Floats) -> Floats:
        """What each unit of the last hidden layer adds to the first output about its mean, as (units, rows)."""
        hidden = self.network.signals(parameters, self.dataset.network_inputs(raw))[-2]
        units = self.coding.units_per_output
        parts: Floats = self.network.layers(parameters)[-1][0, 1:, None] * hidden * (1 if units is None else units[0])
        parts -= parts.mean(axis=1, keepdims=True)
        return parts

    def presented(self, parameters: Floats) -> list[Floats]:
        return self.network.unpack(parameters)

    def varied(self, variant: Options) -> "NetworkFit":
        assert isinstance(variant, Architecture)
        keeps_coding = variant.loss.is_robust == self.architecture.loss.is_robust
        return replace(self, architecture=variant) if keeps_coding else NetworkFit.of(self.dataset, variant)

    def portable(self) -> "NetworkFit":
        return replace(self, dataset=replace(self.dataset, series=None, origin=None, selection=None))

    @property
    def threads(self) -> int:
        return thread_count(self.network, self.rows)

    def _block(self, rows: Indices, checkpoint: Checkpoint) -> Block:
        checkpoint()
        return Block.of(*self.dataset.for_network(rows, self.coding))

    def _cost_of(self, rows: Indices, checkpoint: Checkpoint) -> NetworkCost:
        blocks = [self._block(rows[part], checkpoint) for part in block_slices(self.network, len(rows))]
        return self.offers(self.network, blocks, self.loss, self.architecture.decay, checkpoint)

    def _hopeless_deviance(self, cost: NetworkCost) -> float:
        """The part that wild targets add whatever the weights. Beside it, every real gain would seem too small."""
        rows = self.dataset.split.training
        coding = self.coding.for_rows(take(self.dataset.raw, rows))[1]
        usual = Scaling.of_known(Scaling.robust, coding.encode(self.dataset.y[rows]), None)
        low = (usual.centre - _REACH_IN_SPREADS * usual.scale)[:, None]
        high = (usual.centre + _REACH_IN_SPREADS * usual.scale)[:, None]
        losses = [block.weighted(cost.loss.values(block.y.clip(low, high), block.y)).sum() for block in cost.blocks]
        return 2 * float(sum(losses))

    @cached_property
    def _error_factors(self) -> Floats | None:
        """What turns each output's deviance into the metric's total, where training has worked that out already."""
        if self.dataset.classes:
            return np.full(1, 0.5)
        units = self.coding.units_per_output
        is_same_sum = self.architecture.loss.is_quadratic and self.coding.metric is SQUARED_ERROR
        return np.square(units) if is_same_sum and units is not None else None

    def _codings(self, cost: NetworkCost | None, rows: Indices) -> dict[int, Coding]:
        """By the id of each block of these rows, where the coding depends on the row."""
        if not (cost and self.dataset.baseline):
            return {}
        pairs = zip(cost.blocks, block_slices(self.network, len(rows)), strict=True)
        return {id(block): self.coding.for_rows(self.dataset.raw[rows[part]])[1] for block, part in pairs}

    def _total_error(
        self, cost: NetworkCost, w: Floats, codings: dict[int, Coding], deviances: Floats | None = None
    ) -> float:
        if self._error_factors is not None:
            return float((cost.deviances(w) if deviances is None else deviances).dot(self._error_factors))

        def errors(sweep: Sweep) -> list[Floats]:
            coding = codings.get(id(sweep.block), self.coding)
            predicted, actual = (coding.decode(values.T) for values in (sweep.outputs, sweep.block.y))
            each = np.where(np.isnan(actual), 0.0, self.coding.metric.errors(predicted, actual))
            return [sweep.block.weighted(each.T).sum(axis=1)]

        (totals,) = cost.summed(w, errors)
        return float(totals.sum())

    def _bare_model(self, parameters: Floats) -> "Model":
        from descentlab.model.model import Member, Model

        return Model.of(self.dataset, self.coding, (Member(self.network, parameters),))


class _HasProblem(Protocol):
    @property
    def problem(self) -> Problem: ...


def fit_of(holder: _HasProblem) -> DataFit:
    """The problem of a run or an experiment, for code that is about its data and its predictions."""
    assert isinstance(holder.problem, DataFit), "this is only for a fit to data"
    return holder.problem


def network_of(holder: _HasProblem) -> NetworkFit:
    """The same, for code that is about networks."""
    assert isinstance(holder.problem, NetworkFit), "this is only for a network's fit"
    return holder.problem
