"""How far a prediction may be off because an input was blank, and was filled in.

It is measured by blanking each input in turn in some training rows. Rows that lack the input already do not move, and
rightly so: the held-out errors include theirs.
"""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.dataset import Dataset, take
from descentlab.model.intervals import deviations_for
from descentlab.model.model import Model

# Every input takes a copy of the rows, so a wide table gets fewer.
_ROWS_IN_ALL = 6000
_FEWEST_ROWS = 16
_MOST_ROWS = 400
_TAIL = 0.95  # A skewed input moves a few predictions far, which their root mean square would understate.


def with_doubt_of_blanks(model: Model, dataset: Dataset) -> Model:
    """A series is left as it is: its gaps are carried over, and its band comes from a backtest."""
    if not model.spreads or dataset.series:
        return model
    count = int(np.clip(_ROWS_IN_ALL // len(model.inputs), _FEWEST_ROWS, _MOST_ROWS))
    rows = dataset.split.training
    raw = take(dataset.raw, rows[dataset.keys[rows].argsort()[:: len(rows) // count + 1]])
    blanked = np.repeat(raw[None], len(model.inputs), axis=0)
    for position, own in enumerate(blanked):
        own[:, position] = np.nan
    usual = model.outputs(raw)
    moved = model.outputs(blanked.reshape(-1, raw.shape[1])).reshape(len(blanked), len(raw), -1)
    spreads = []
    for i, spread in enumerate(model.spreads):
        link = model.coding.link_of(i)
        spreads.append(spread._replace(blanks=_deviations(link.apply(moved[..., i]) - link.apply(usual[:, i]))))
    return replace(model, spreads=tuple(spreads))


def _deviations(moves: Floats) -> Floats:
    """From (inputs, rows). An input that is never filled in leaves no prediction, and so no doubt."""
    sizes = np.nan_to_num(np.abs(moves), posinf=0.0)
    by_tail = np.quantile(sizes, _TAIL, axis=1) / deviations_for(_TAIL)
    deviations: Floats = np.maximum(np.sqrt(np.square(sizes).mean(axis=1)), by_tail)
    return deviations
