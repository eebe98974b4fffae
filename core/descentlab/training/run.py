"""One experiment, and what training has made of it so far."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Cancelled, Checkpoint, Relay, never_cancel
from descentlab.common.public import ForUsers
from descentlab.common.threads import one_blas_thread
from descentlab.optimise.driver import Descent, Measure, Record
from descentlab.optimise.history import History, Snapshot, Trail
from descentlab.optimise.objective import Objective
from descentlab.optimise.stopping import Ending, Stopping
from descentlab.optimise.subspace import restricted
from descentlab.problems.problem import Problem
from descentlab.training import endings
from descentlab.training.experiment import Experiment

if TYPE_CHECKING:
    from descentlab.model.model import Model


class Run(ForUsers):
    """One training, with its history and its result.

    >>> run = dl.train([0, 1, 2, 3], [0, 1, 4, 9], goal=0.01)
    >>> run.sse <= 0.01, len(run.history["cost"]) == run.epochs + 1
    (True, True)
    """

    for_users = (
        "continued",
        "cost",
        "epochs",
        "history",
        "kept_epoch",
        "model",
        "parameters",
        "seconds",
        "sse",
        "stop_reason",
        "test_rmse",
        "weights",
    )

    # One thread may call `advance` while others read the rest.
    def __init__(self, experiment: Experiment, record: Record | None = None) -> None:
        experiment.check()
        if record is None:
            experiment.check_trainable()
        self.experiment = experiment
        self.start = experiment.starting_weights()
        self.record = record or Record(Trail(self.trained_part(self.start)))
        self._descent: Descent | None = None
        self._relay = Relay()
        self._model: tuple[int, Model] | None = None  # With the epoch that it belongs to.
        self._test_error: tuple[int, float] | None = None

    def __repr__(self) -> str:
        return f"<Run of {self.experiment.optimiser.key} on {self.problem.summary}. {self.stop_reason}>"

    @property
    def history(self) -> History:
        """A mapping from names, such as "cost" and "sse", to arrays of (epochs + 1,) with epoch 0 first."""
        return self.record.history

    @property
    def epochs(self) -> int:
        """How many steps were taken."""
        return self.record.trail.latest.epoch

    @property
    def seconds(self) -> float:
        """The computing time."""
        return self.latest("seconds") if self.history.length else 0.0

    @property
    def stop_reason(self) -> str:
        """Why it ended, in a sentence."""
        return self.record.ending.sentence if self.record.ending else ""

    @property
    def kept_epoch(self) -> int:
        """The epoch that `weights`, `sse` and `model` belong to: the last, or the best on validation rows."""
        return self._kept.epoch

    @property
    def weights(self) -> list[Floats]:
        """For each layer an (inputs + 1, units) array with the biases in row 0, for the scaled data."""
        return self.problem.presented(self.flat_weights)

    @property
    def parameters(self) -> dict[str, float]:
        """A function's variables, an equation's parameters or a network's weights, by name."""
        return self.problem.named(self.flat_weights)

    @property
    def cost(self) -> float:
        """What was minimised, at those parameters: a function's value, or a network's cost on the scaled data."""
        return self.kept("cost")

    @property
    def sse(self) -> float:
        """The sum of squared errors on the training rows, in the target's units and with the rows' weights.

        For classes it is the summed cross-entropy.
        """
        return self.kept("sse")

    @property
    def test_rmse(self) -> float:
        """The root mean squared error on the test rows or, for classes, their log loss. NaN if there are none."""
        epoch, weights = self._kept
        if self._test_error is None or self._test_error[0] != epoch:
            self._test_error = epoch, self.problem.test_error(self.whole(weights))
        return self._test_error[1]

    @property
    def model(self) -> "Model":
        """The trained network, ready to predict, save or export."""
        epoch, weights = self._kept
        if self._model is None or self._model[0] != epoch:
            made = self.problem.model(self.whole(weights))
            # Another thread may have made it meanwhile, and handed it out.
            if self._model is None or self._model[0] != epoch:
                self._model = epoch, made
        return self._model[1]

    def continued(self, max_epochs: int, *, goal: float | None = None, patience: int | None = None) -> "Run":
        """A new run that trains on from this one's last weights, until it has `max_epochs` in all.

        Its history begins with this one's, and its optimiser starts afresh. `goal` and `patience` are as in `train`.
        """
        successor = self.resumed(Stopping(max_epochs=max_epochs, goal=goal, patience=patience, min_gradient=None))
        successor.release()
        successor.advance()
        successor.release()
        return successor

    # The rest is for the window and the engine.

    @property
    def problem(self) -> Problem:
        return self.experiment.problem

    @property
    def flat_weights(self) -> Floats:
        return self.whole(self._kept.weights)

    def kept(self, column: str) -> float:
        """A column of the history at the kept epoch."""
        epoch = self.kept_epoch
        return float(self.history[column][epoch]) if self.history.length else nan

    def latest(self, column: str) -> float:
        """A column of the history at the last epoch."""
        return float(self.history[column][-1]) if self.history.length else nan

    def mean_error(self, column: str = "sse") -> float:
        """The kept weights' error on the training rows or, for "held_out_sse", on the held-out ones."""
        return float(self.as_mean(column, self.kept(column)))

    def as_mean(self, column: str, totals: Any) -> Any:
        """Values of "sse" or "held_out_sse" as the metric's mean; NaN if there are no such errors."""
        if (judging := self.problem.judging) is None:
            return totals * nan
        return judging.metric.mean(totals, judging.training_count if column == "sse" else judging.held_out_count)

    def trained_part(self, weights: Floats) -> Floats:
        return weights[list(self.experiment.free)] if self.experiment.free else weights

    def whole(self, weights: Floats) -> Floats:
        """All the problem's weights, from a vector or rows of the ones that are trained."""
        if not self.experiment.free:
            return weights
        whole = np.tile(self.start, (*weights.shape[:-1], 1))
        whole[..., list(self.experiment.free)] = weights
        return whole

    def restricted(self, objective: Objective) -> Objective:
        """The problem's objective as the optimiser sees it."""
        return restricted(objective, self.start, self.experiment.free) if self.experiment.free else objective

    def advance(self, pause: Callable[[], Any] | None = None, checkpoint: Checkpoint = never_cancel) -> Ending | None:
        """Train to the end or, giving None, until `pause` is true after an epoch.

        `checkpoint` is called within epochs, and stops the run by raising Cancelled.
        """
        self._relay.current = checkpoint
        with one_blas_thread:
            try:
                self._descent = self._descent or self._new_descent()
            except Cancelled:
                return self.stop()
            ending = self._descent.run(self.experiment.stopping, pause)
            if ending and ending.cause != "stopped":
                with suppress(Cancelled), np.errstate(all="ignore"):
                    self.record.ending = self._explained(ending, self._descent)
            return self.record.ending

    def _explained(self, ending: Ending, descent: Descent) -> Ending:
        epoch, weights = self.record.trail.latest
        last = endings.LastPoint(descent.objective, weights, epoch, float(self.history["cost"][0]), descent.rejected)
        advice = self.experiment.optimiser.if_diverged
        if self.kept_epoch == epoch and (blown_up := endings.blown_up(ending, last, self.latest("cost"), advice)):
            return blown_up
        if not self.problem.has_errors:
            return endings.of_function(ending, last, self._in_words, advice)
        if ending.cause in ("gradient", "stalled") and self.problem.is_at_minimum(self.whole(weights)):
            return endings.at_minimum(epoch, self.problem.undetermined(self.whole(weights)))
        return endings.of_fit(ending, last, self.problem.rows) if self.kept_epoch == epoch else ending

    def _in_words(self, weights: Floats) -> str:
        return self.problem.in_words(self.whole(weights), self.start)

    def stop(self) -> Ending:
        """End a paused run where it is."""
        return self.record.end("stopped", self.experiment.stopping, self.experiment.optimiser)

    def copy(self) -> "Run":
        """The run as it stands. It is safe to take while another thread trains."""
        return Run(self.experiment, self.record.copy())

    def resumed(self, stopping: Stopping) -> "Run":
        """A run that stands where this one does, under new limits. It takes over the optimiser's memory, if any."""
        successor = Run(replace(self.experiment, stopping=stopping), self.record.copy())
        successor.experiment.check_trainable()
        successor.record.ending = None
        successor.record.kept = None
        if self._descent:
            self._descent.record = successor.record
            successor._descent = self._descent
            successor._relay = self._relay
            self.release()
        return successor

    def release(self) -> None:
        """Free the buffers. If the run is continued, its optimiser starts afresh from the last weights."""
        self._descent = None
        self._relay = Relay()

    @property
    def _kept(self) -> Snapshot:
        return self.record.kept or self.record.trail.latest

    def _new_descent(self) -> Descent:
        objective, measure = self.problem.measured_objective(self._relay.check)
        if measure and self.experiment.free:
            measure = _of_trained_weights(measure, self.whole)
        experiment = self.experiment
        return Descent(self.restricted(objective), experiment.method, self.record, measure, experiment.seed)


def _of_trained_weights(measure: Measure, whole: Callable[[Floats], Floats]) -> Measure:
    return lambda weights, deviances: measure(whole(weights), deviances)


def finished(experiment: Experiment) -> Run:
    """Run an experiment to its end."""
    run = Run(experiment)
    run.advance()
    run.release()
    return run
