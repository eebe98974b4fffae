"""The rows that a fit with a robust loss has set aside. A few of them would swamp every score and every plot."""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.data.dataset import Dataset
from descentlab.data.scaling import Scaling

# A wild row is missed by this many usual misses, which normal noise never is.
_USUAL_MISSES = 6.0
# Real tables have heavier tails than that, so it must also be missed by this many of the target's usual spreads.
_USUAL_SPREADS = 2.0
# More rows than this share are no few slips, but something that the model has failed to learn.
_MOST_WILD = 0.15


class WildRows(NamedTuple):
    whole: Dataset  # With them still in its split.
    mask: Mask
    limits: Floats  # For each target, the miss beyond which a row is wild.


def find_wild_rows(dataset: Dataset, predicted: Floats) -> WildRows | None:
    """None if there are none, or so many that they must be judged with the rest."""
    misses = dataset.y - predicted
    if not np.isfinite(predicted).all():
        return None
    trained = dataset.split.training
    usual_miss = Scaling.of_known(Scaling.robust, misses[trained], None).scale
    usual_spread = Scaling.of_known(Scaling.robust, dataset.y[trained], None).scale
    limits = np.maximum(_USUAL_MISSES * usual_miss, _USUAL_SPREADS * usual_spread)
    mask = (np.abs(misses) > limits).any(axis=1)
    empties_a_part = any(mask[rows].all() for rows in dataset.split.parts.values())
    return WildRows(dataset, mask, limits) if 0 < mask.mean() <= _MOST_WILD and not empties_a_part else None
