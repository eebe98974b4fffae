"""Training on rows that lack some of their targets."""

from dataclasses import dataclass

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.network.losses import Loss


@dataclass(frozen=True, kw_only=True)
class SkippingMissing(Loss):
    """Another loss, to which a target that is NaN adds nothing. It is never quadratic, as the outputs share no rows."""

    loss: Loss

    def values(self, outputs: Floats, targets: Floats) -> Floats:
        return np.where(np.isnan(targets), 0.0, self.loss.values(outputs, targets))

    def slopes(self, outputs: Floats, targets: Floats) -> Floats:
        return np.where(np.isnan(targets), 0.0, self.loss.slopes(outputs, targets))

    def slope_changes(self, outputs: Floats, targets: Floats, changes: Floats) -> Floats:
        return np.where(np.isnan(targets), 0.0, self.loss.slope_changes(outputs, targets, changes))

    def curvature_roots(self, outputs: Floats, targets: Floats) -> Floats:
        return np.where(np.isnan(targets), 0.0, self.loss.curvature_roots(outputs, targets))
