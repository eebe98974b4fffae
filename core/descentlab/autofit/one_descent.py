"""Chooses how one network of a search is trained, trains it, and says how much work that took."""

from typing import NamedTuple

import numpy as np

from descentlab.autofit.work import LBFGS_STEPS_PER_EPOCH, lbfgs_work, solving_work
from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Cancelled
from descentlab.network.cost import NetworkCost
from descentlab.network.layout import Network
from descentlab.network.losses import Loss
from descentlab.optimise.driver import Descent, Record
from descentlab.optimise.history import Trail
from descentlab.optimise.methods.auto import Auto
from descentlab.optimise.methods.quasi_newton import Lbfgs
from descentlab.optimise.optimiser import Optimiser
from descentlab.optimise.stopping import Stopping

# Above this many weights, hundreds of L-BFGS steps cost less than dozens of solves.
_MAX_SOLVED_WEIGHTS = 520
# From this many, and above this decay, a few steered steps come as near to the minimum as a solve, in half its time.
_MANY_WEIGHTS = 250
_HEAVY_DECAY = 0.15
_STEERED_STEPS_PER_EPOCH = 3
_FLAT_GRADIENT = 1e-7  # On scaled data, further steps change no prediction that anyone would see.
# Up to this decay, a squared error has long, narrow valleys. A damping that began afresh would spend all of a short
# descent in shrinking, and slow epochs may come before a great fall. Above it the cost is well rounded.
_SLIGHT_DECAY = 0.004
# A well rounded cost has settled once so many epochs together have gained less than this share of it.
_SETTLING_EPOCHS = 2
_SETTLED = 0.004


class Descended(NamedTuple):
    weights: Floats
    damping: float  # Of the last step, or 0 if that had none.
    work: float


class Effort(NamedTuple):
    optimiser: Optimiser
    stopping: Stopping
    work: float  # If every step is taken.

    def descend(self, cost: NetworkCost, start: Floats, last_damping: float) -> Descended:
        """Any thread may call it."""
        solves = isinstance(self.optimiser, Auto) and self.optimiser.may_solve and cost.loss.is_quadratic
        is_narrow = cost.decay <= _SLIGHT_DECAY
        optimiser = Auto(last_damping=last_damping) if solves and is_narrow else self.optimiser
        may_settle = solves and not is_narrow
        record = Record(Trail(start))
        ending = Descent(cost, optimiser, record).run(self.stopping, lambda: may_settle and _has_settled(record))
        if ending and ending.cause == "stopped":
            raise Cancelled
        taken, weights = record.trail.latest
        # One that settles is counted in full, so that the time saved is not spent on designs that gain nothing.
        share = (taken + 1) / (self.stopping.max_epochs + 1) if ending else 1.0
        damping = float(np.nan_to_num(record.history["damping"][-1]))
        return Descended(weights, damping, share * self.work)


def effort_for_numbers(network: Network, loss: Loss, decay: float, rows: int, epochs: int) -> Effort:
    """An epoch is what one damped solve gains."""

    def steps(per_epoch: int) -> Stopping:
        return Stopping(max_epochs=epochs * per_epoch, min_gradient=_FLAT_GRADIENT)

    equations = min(network.n_weights, rows * network.sizes[-1]) if loss.is_quadratic else network.n_weights
    # ReLU's kinks spoil the promise of a Gauss-Newton step.
    suits_solves = network.activation != "relu" and equations <= _MAX_SOLVED_WEIGHTS
    # Steered steps are priced as those that they replace, so that the time saved is not spent on further designs.
    work = (solving_work if suits_solves else lbfgs_work)(network, rows, epochs)
    is_dear = equations >= _MANY_WEIGHTS or not suits_solves
    if is_dear and decay > _HEAVY_DECAY and loss.is_quadratic and len(network.shapes) > 1:
        return Effort(Auto(may_solve=False), steps(_STEERED_STEPS_PER_EPOCH), work)
    return Effort(Auto(), steps(1), work) if suits_solves else Effort(Lbfgs(), steps(LBFGS_STEPS_PER_EPOCH), work)


def _has_settled(record: Record) -> bool:
    costs = record.history["cost"][1:]  # The first step is cautious, and may gain little for that reason.
    return len(costs) > _SETTLING_EPOCHS and bool(costs[-1 - _SETTLING_EPOCHS] < (1 + _SETTLED) * costs[-1])
