"""The bands of a model that has no outlook: a run on a built-in series, or a model from a file of format 1."""

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.model.model import Model
from descentlab.model.rolling import roll

# A path is one simulated future. A long forecast has fewer paths, so that all their values fit in memory.
_MAX_PATHS = 400
_MAX_PATH_VALUES = 8_000_000
_MIN_PATHS = 40  # With these, one path falls on each side of a 95% band.


def simulated(
    model: Model, given: dict[str, Floats], known: int, level: float, checkpoint: Checkpoint
) -> tuple[Floats, Floats, Floats]:
    """The forecast and its low and high edges, each (steps, targets). Each step of each path gets a random error."""
    targets = [target.column for target in model.targets]
    length = len(given[targets[0]])
    paths = max(_MIN_PATHS, min(_MAX_PATHS, _MAX_PATH_VALUES // (length * len(targets)))) if model.spreads else 0
    # The first row gets no errors, and is the forecast itself.
    columns = {name: np.broadcast_to(values, (1 + paths, length)) for name, values in given.items()}
    columns |= {name: columns[name].copy() for name in targets}
    random = np.random.default_rng(0)

    def disturbed(outputs: Floats, _: int) -> Floats:
        for own, spread in zip(outputs[1:].T, model.spreads, strict=False):
            own += random.choice(spread.scores, paths) * random.choice([-1, 1], paths) * spread.size(own)
        return outputs

    roll(model, columns, disturbed, checkpoint)
    futures = np.stack([columns[name][:, known:] for name in targets], axis=-1)
    central = futures[0]
    if not paths:
        return central, central * np.nan, central * np.nan
    with np.errstate(all="ignore"):
        below, above = np.quantile(futures[1:] - central, [(1 - level) / 2, (1 + level) / 2], axis=0)
    first_half_width = np.hstack([spread.half_width(central[:1, i], level) for i, spread in enumerate(model.spreads)])
    # Simulation noise alone would let a band narrow again, and no band is narrower than one step's.
    low = central - np.maximum.accumulate(np.maximum(-below, first_half_width))
    high = central + np.maximum.accumulate(np.maximum(above, first_half_width))
    return central, low, high
