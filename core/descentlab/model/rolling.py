"""Feeds a series model's predictions back in as its lags, along many paths at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.data.variables import Variable

if TYPE_CHECKING:
    from descentlab.model.model import Model

# How far a forecast may leave the range that was seen, in widths of that range: at once, and in addition for a
# level that moves, by the time that it has looked as far ahead as the series is long.
_REACH = 0.5
_REACH_OF_A_TREND = 8.0

Adjust = Callable[[Floats, int], Floats]  # Changes the outputs (paths, targets) for a place in time.


def longest_lag(model: "Model") -> int:
    return max(variable.lag for variable in model.inputs)


def roll(model: "Model", columns: dict[str, Floats], adjust: Adjust, checkpoint: Checkpoint) -> None:
    """Fill the targets' gaps in (paths, time) columns, in order, from the first whole window on."""
    filled = [columns[target.column] for target in model.targets]
    places: dict[str, list[int]] = {}
    for place, variable in enumerate(model.inputs):
        places.setdefault(variable.column, []).append(place)
    lags = np.array([variable.lag for variable in model.inputs])
    raw = np.empty((len(filled[0]), len(lags)))
    with np.errstate(all="ignore"):
        for time in range(longest_lag(model), filled[0].shape[1]):
            checkpoint()
            for name, own in places.items():
                raw[:, own] = columns[name][:, time - lags[own]]
            for values, outputs in zip(filled, adjust(model.outputs(raw), time).T, strict=True):
                values[:, time] = np.where(np.isnan(values[:, time]), outputs, values[:, time])


def roll_within(
    model: "Model", columns: dict[str, Floats], known: int, limits: tuple[Floats, Floats], checkpoint: Checkpoint
) -> Floats:
    """The forecasts after the `known` values as (paths, steps, targets), within the `limits` that `envelope` gave."""
    low, high = limits

    def held(outputs: Floats, time: int) -> Floats:
        step = max(time - known, 0)
        return outputs.clip(low[:, step], high[:, step])

    rolled = model
    if model.baseline and other_inputs(model):
        # An input's lags give back all that it took off. If a bound had stopped the fall, that would be too much.
        rolled = replace(model, targets=tuple(target._replace(floor=None, ceiling=None) for target in model.targets))
    roll(rolled, columns, held, checkpoint)
    return np.stack([target.bounded(columns[target.column][:, known:]) for target in model.targets], axis=-1)


def envelope(model: "Model", seen: Floats, length: int, steps: int, widths: float = 1.0) -> tuple[Floats, Floats]:
    """The least and greatest forecasts, as (paths, steps, targets). No network can take one beyond them.

    `seen` has the latest values as (paths, time, targets), of a series of this `length`.
    """
    low = np.fmin(np.fmin.reduce(seen, axis=1), [target.low for target in model.targets])[:, None]
    high = np.fmax(np.fmax.reduce(seen, axis=1), [target.high for target in model.targets])[:, None]
    moves = [part.follows_level for part in model.baseline.targets] if model.baseline else [False]
    share_of_length = np.minimum(np.arange(1, steps + 1) / length, 1)[:, None]
    reach = widths * (high - low) * (_REACH + _REACH_OF_A_TREND * share_of_length * moves)
    return low - reach, high + reach


def other_inputs(model: "Model") -> list[Variable]:
    """One for each column that is neither a target nor the time."""
    targets = {target.column for target in model.targets}
    others = {v.column: v._replace(lag=0) for v in model.inputs if v.column not in targets and not v.gives_season}
    return list(others.values())
