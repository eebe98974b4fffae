"""Continues a series by feeding predictions back in, and measures how well that has worked in the past."""

from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import DataError, OptionError
from descentlab.data.dataset import Dataset
from descentlab.model.diagnostics import LAST_VALUE, LINEAR, NETWORK, judging_rows
from descentlab.model.model import Model

MAX_STEPS = 100_000
# A path is one simulated future. A long forecast has fewer paths, so that all their values fit in memory.
_MAX_PATHS = 400
_MAX_PATH_VALUES = 8_000_000
_MIN_PATHS = 40  # With these, one path falls on each side of a 95% band.
# A backtest makes a whole forecast from each origin, so it spreads no more than this many over the rows.
_MAX_ORIGINS = 300


class Forecast(NamedTuple):
    """Arrays with a row a step. Without intervals in the model, `low` and `high` are NaN."""

    times: NDArray[Any]
    values: Floats
    low: Floats
    high: Floats
    notes: tuple[str, ...]


def forecast(model: Model, steps: int, level: float = 0.95, checkpoint: Checkpoint = never_cancel) -> Forecast:
    """The bands come from simulated futures, in which each step gets an error like those that were measured."""
    series_end = model.series_end
    if series_end is None:
        raise DataError("This model was not fitted to a time series, so it cannot forecast.")
    if not (isinstance(steps, int | np.integer) and 1 <= steps <= MAX_STEPS):
        raise OptionError(f"Steps must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")
    end = series_end.known + steps
    targets = [target.column for target in model.targets]
    notes = []
    paths = 0
    if model.spreads:
        model.check_level(level)
        paths = max(_MIN_PATHS, min(_MAX_PATHS, _MAX_PATH_VALUES // (end * len(targets))))
    # Each column is (1 + paths, time). The first row gets no errors, and is the forecast itself.
    columns = {}
    for name, known in series_end.columns.items():
        values = _padded(known, end)
        if name in targets:
            columns[name] = np.tile(values, (1 + paths, 1))
            continue
        if np.isnan(values[series_end.known :]).any():
            notes.append(f"Where “{name}” is not given, it is held at its last value.")
        columns[name] = np.broadcast_to(_held_through_gaps(values), (1 + paths, end))
    random = np.random.default_rng(0) if paths else None
    _roll(model, columns, _longest_lag(model), random, checkpoint)
    futures = np.stack([columns[name][:, series_end.known :] for name in targets], axis=-1)
    central = futures[0]
    low, high = _band(model, central, futures[1:], level)
    if model.flat:
        central = central[:, 0]
        low = low[:, 0]
        high = high[:, 0]
    times = series_end.step.after(series_end.last_time, steps)
    return Forecast(times, central, low, high, tuple(notes))


def _padded(values: Floats, length: int) -> Floats:
    """The values cut to this length, or extended to it with NaN."""
    padding = np.full(max(length - len(values), 0), np.nan)
    return np.concatenate([values, padding])[:length]


def _held_through_gaps(values: Floats) -> Floats:
    """Each NaN becomes the last number before it."""
    known_positions = np.where(np.isnan(values), 0, np.arange(len(values)))
    held: Floats = values[np.maximum.accumulate(known_positions)]
    return held


def _band(model: Model, central: Floats, simulated: Floats, level: float) -> tuple[Floats, Floats]:
    """The low and high edges, each (steps, outputs), from futures of (paths, steps, outputs); NaN without any."""
    if not len(simulated):
        unknown = np.full_like(central, np.nan)
        return unknown, unknown
    with np.errstate(all="ignore"):
        below, above = np.quantile(simulated - central, [(1 - level) / 2, (1 + level) / 2], axis=0)
    first_half_width = np.hstack([spread.half_width(central[:1, i], level) for i, spread in enumerate(model.spreads)])
    # Simulation noise alone would let a band narrow again, and no band is narrower than one step's.
    low = central - np.maximum.accumulate(np.maximum(-below, first_half_width))
    high = central + np.maximum.accumulate(np.maximum(above, first_half_width))
    return low, high


def backtest(
    dataset: Dataset, model: Model, linear: Model, steps: int, checkpoint: Checkpoint = never_cancel
) -> dict[str, Floats]:
    """RMSE as (steps, outputs) for the network and both baselines, over forecasts that begin in held-out rows.

    Other inputs are held at their last values, as they are in a forecast. NaN where no row lies that far on.
    """
    series = dataset.series
    assert series is not None
    longest_lag = _longest_lag(model)
    targets = [target.column for target in model.targets]
    slots = series.timeline.slots
    judged = series.rows[judging_rows(dataset)]
    # An origin is the first row that a forecast predicts. `ahead` is (origins, steps): all the rows that it predicts.
    origins = judged[:: ceil(len(judged) / _MAX_ORIGINS)]
    ahead: Indices = np.minimum(origins[:, None] + np.arange(steps), len(slots) - 1)
    has_no_gap = slots[ahead] - slots[origins, None] == np.arange(steps)
    counted = np.isin(ahead, judged) & has_no_gap
    actual = np.stack([series.columns[name][ahead] for name in targets], axis=-1)
    # A forecast sees the rows before its origin, and then the last of those again at every step.
    seen = origins[:, None] + np.arange(-longest_lag, steps).clip(None, -1)

    def rolled(predictor: Model) -> Floats:
        columns = {name: values[seen] for name, values in series.columns.items()}
        for name in targets:
            columns[name][:, longest_lag:] = np.nan
        _roll(predictor, columns, longest_lag, None, checkpoint)
        return np.stack([columns[name][:, longest_lag:] for name in targets], axis=-1)

    def rmse(predicted: Floats) -> Floats:
        squares = np.square(predicted - actual) * counted[..., None]
        by_step: Floats = np.sqrt(np.nansum(squares, axis=0) / counted.sum(axis=0)[:, None])
        return by_step

    last_values = np.stack([series.columns[name][origins - 1] for name in targets], axis=-1)[:, None]
    with np.errstate(all="ignore"):
        return {NETWORK: rmse(rolled(model)), LINEAR: rmse(rolled(linear)), LAST_VALUE: rmse(last_values)}


def _longest_lag(model: Model) -> int:
    return max(variable.lag for variable in model.inputs)


def _roll(
    model: Model,
    columns: dict[str, Floats],
    start: int,
    random: "np.random.Generator | None",
    checkpoint: Checkpoint,
) -> None:
    """Fill the targets' gaps in (paths, time) columns, in order. With `random`, all paths but the first get errors."""
    filled = [columns[target.column] for target in model.targets]
    with np.errstate(all="ignore"):
        for time in range(start, filled[0].shape[1]):
            checkpoint()
            inputs = [columns[variable.column][:, time - variable.lag] for variable in model.inputs]
            outputs = model.outputs(np.column_stack(inputs))
            for i, values in enumerate(filled):
                if random:
                    spread = model.spreads[i]
                    paths = len(values) - 1
                    scores = random.choice(spread.scores, paths)
                    signs = random.choice([-1, 1], paths)
                    outputs[1:, i] += scores * signs * spread.size(outputs[1:, i])
                values[:, time] = np.where(np.isnan(values[:, time]), outputs[:, i], values[:, time])
