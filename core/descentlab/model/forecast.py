"""Continues a series past its end, with a band."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import DataError, OptionError
from descentlab.data.coding import linked
from descentlab.data.variables import encode, within_bounds
from descentlab.model.closures import bridge_closures
from descentlab.model.future_inputs import future_inputs
from descentlab.model.model import Model
from descentlab.model.rolling import envelope, longest_lag, roll_within
from descentlab.model.series_end import SeriesEnd, padded
from descentlab.model.simulated_bands import simulated

MAX_STEPS = 100_000
_BAND_REACH = 4.0  # A band may go this many times as far beyond the range that was seen as a forecast may.


class Forecast(NamedTuple):
    """Arrays with a row a step. Without intervals in the model, `low` and `high` are NaN.

    So are all three at a time that the series never has, such as a Sunday.
    """

    times: NDArray[Any]
    values: Floats
    low: Floats
    high: Floats
    notes: tuple[str, ...]


def forecast(
    model: Model,
    steps: int,
    level: float = 0.95,
    checkpoint: Checkpoint = never_cancel,
    inputs: Mapping[str, Any] | None = None,
) -> Forecast:
    series_end = model.series_end
    if series_end is None:
        raise DataError("This model was not fitted to a time series, so it cannot forecast.")
    if not (isinstance(steps, int | np.integer) and 1 <= steps <= MAX_STEPS):
        raise OptionError(f"Steps must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")
    if model.spreads:
        model.check_level(level)
    future = future_inputs(model, steps, {} if inputs is None else inputs)
    columns = future.columns | _own_columns(model, series_end, steps)
    path = {name: values[None] for name, values in columns.items()}
    is_zero = bridge_closures(model, path, series_end.habits, np.arange(1 - series_end.known, steps + 1)[None])
    columns = {name: values[0] for name, values in path.items()}
    if model.outlook:
        parts = _with_calibrated_band(model, columns, future.informed, level, checkpoint)
    elif model.baseline:
        central = _central(model, columns, len(series_end.columns[model.targets[0].column]), checkpoint)[0]
        parts = central, central * np.nan, central * np.nan
    else:
        parts = simulated(model, columns, series_end.known, level, checkpoint)
    notes = [*(model.outlook.notes if model.outlook else ()), *future.notes]
    is_closed = np.array(series_end.closed)[np.arange(1, steps + 1) % len(series_end.closed)]
    if is_closed.any():
        notes.append("There is no forecast for the times of its cycle at which the series has never had a value.")
    # A product, so that a band that is lacking stays so.
    factors = np.where(is_closed, np.nan, ~is_zero[0, -steps:])[:, None]
    shown = (part * factors + 0.0 for part in parts)
    values, low, high = (part[:, 0] if model.flat else part for part in shown)
    return Forecast(series_end.step.after(series_end.last_time, steps), values, low, high, tuple(notes))


def _own_columns(model: Model, series_end: SeriesEnd, steps: int) -> dict[str, Floats]:
    """The targets, with NaN where they are to be forecast, and the time if it gives the season."""
    length = series_end.known + steps
    columns = {target.column: padded(series_end.columns[target.column], length) for target in model.targets}
    if model.baseline and (clock := model.baseline.clock):
        last = clock.position(encode(np.array([series_end.last_time])))
        columns[model.inputs[-1].column] = clock.time_at(last + np.arange(length) - (series_end.known - 1))
    return columns


def _central(model: Model, given: dict[str, Floats], length: int, checkpoint: Checkpoint) -> tuple[Floats, Floats]:
    """The forecast as (steps, targets), and the values before it as (1, time, targets)."""
    assert model.series_end is not None
    known = model.series_end.known
    columns = {name: values[None] for name, values in given.items()}
    seen = np.stack([columns[target.column][:, :known] for target in model.targets], axis=-1)
    limits = envelope(model, seen, length, len(given[model.targets[0].column]) - longest_lag(model))
    return roll_within(model, columns, known, limits, checkpoint)[0], seen


def _with_calibrated_band(
    model: Model, columns: dict[str, Floats], informed: int, level: float, checkpoint: Checkpoint
) -> tuple[Floats, Floats, Floats]:
    outlook = model.outlook
    assert outlook is not None
    central, seen = _central(model, columns, outlook.length, checkpoint)
    links = [model.coding.link_of(i) for i in range(len(model.targets))]
    middle = linked(links, central)
    half_widths = outlook.half_widths(len(central), informed, level)
    least, most = envelope(model, seen, outlook.length, len(central), _BAND_REACH)
    edges = []
    for edge in (middle - half_widths, middle + half_widths):
        with np.errstate(over="ignore"):
            in_units = np.column_stack([link.undo(own) for link, own in zip(links, edge.T, strict=True)])
        edges.append(within_bounds(model.targets, in_units.clip(least[0], most[0])))
    return central, np.minimum(edges[0], central), np.maximum(edges[1], central)
