"""Forecasts from many origins in the past, each by a model that had not seen what came after."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.data.baseline.clock import calendar_periods
from descentlab.data.baseline.seasons import FEWEST_CYCLES
from descentlab.data.dataset import Dataset
from descentlab.data.series import Series
from descentlab.model.closures import bridge_closures, windows_to_keep
from descentlab.model.habits import habits_of
from descentlab.model.rolling import envelope, longest_lag, other_inputs, roll_within

if TYPE_CHECKING:
    from descentlab.model.model import Model

_MOST_ORIGINS = 240
_MOST_VALUES = 2_000_000  # Of all origins, steps and targets.
_FEWEST_STEPS = 24
_MOST_STEPS = 400
_SEASONS_AHEAD = 2
_LONGEST_SEASON = 800  # A year of hours is too long to repeat.


class Stage(NamedTuple):
    """A model, and the rows of a data set at which its forecasts begin. It has learnt none from the first on."""

    model: "Model"
    rows: Indices


class Rehearsal(NamedTuple):
    """Arrays of (origins, steps, targets), in the targets' units."""

    actual: Floats  # NaN where there is nothing to judge by.
    informed: Floats  # With the other inputs as they turned out to be.
    blind: Floats  # With only their past.
    repeated: Floats  # The last season, or the last value.
    season: int
    stride: int  # The rows from one origin to the next.

    def mean(self, errors: Floats) -> Floats:
        """As (steps, targets), over the origins that can be judged; NaN without any."""
        counted = ~np.isnan(self.actual)
        with np.errstate(all="ignore"):
            mean: Floats = np.where(counted, errors, 0).sum(axis=0) / counted.sum(axis=0)
        return mean


def season_to_repeat(dataset: Dataset) -> int:
    """The longest that was found, in steps; 1 if there is none."""
    periods = dataset.baseline.periods if dataset.baseline else []
    return round(max((period for period in periods if period <= _LONGEST_SEASON), default=1))


def rehearse(
    dataset: Dataset, stages: Sequence[Stage], season: int, checkpoint: Checkpoint = never_cancel
) -> Rehearsal:
    """They are judged up to the last row of the last stage."""
    series = dataset.series
    assert series is not None
    slots = series.timeline.slots[series.rows]
    judged = slots[np.concatenate([stage.rows for stage in stages])]
    steps = int(min(max(_FEWEST_STEPS, _SEASONS_AHEAD * season), _MOST_STEPS, judged[-1] - judged[0] + 1))
    most = int(np.clip(_MOST_VALUES // (steps * len(dataset.targets)), 2 * len(stages), _MOST_ORIGINS))
    stride = -(-len(judged) // most)
    while stride > 1 and np.gcd(stride, season) > 1:  # Or every origin would lie at the same point of the season.
        stride += 1
    by_stage = [slots[stage.rows[::stride]] for stage in stages]
    informed, blind = np.concatenate(
        [
            forecasts_from(stage.model, series, own, steps, checkpoint)
            for stage, own in zip(stages, by_stage, strict=True)
        ],
        axis=1,
    )
    origins = np.concatenate(by_stage)[:, None]
    ahead = origins + np.arange(steps)
    names = [target.column for target in dataset.targets]
    actual = np.stack([np.where(np.isin(ahead, judged), series.at(name, ahead), np.nan) for name in names], axis=-1)
    a_season_ago = origins - season + np.arange(steps) % season
    repeated = np.stack([series.latest_at(name, a_season_ago) for name in names], axis=-1)
    return Rehearsal(actual, informed, blind, repeated, season, stride)


def periods_for_inputs(model: "Model", series: Series) -> list[float]:
    own = model.baseline.periods if model.baseline else []
    fitting = [p for p in calendar_periods(series.timeline.step) if FEWEST_CYCLES * p <= len(series.timeline.slots)]
    return sorted({*own, *fitting})


def forecasts_from(
    model: "Model", series: Series, origins: Indices, steps: int, checkpoint: Checkpoint = never_cancel
) -> Floats:
    """As (2, origins, steps, targets): informed, and blind. An origin is the first slot that is forecast."""
    last = int(origins.min()) - 1
    others = other_inputs(model)
    habits = habits_of(series, others, model.targets, periods_for_inputs(model, series), last) if others else {}
    known = longest_lag(model) * windows_to_keep(habits)
    slots = np.tile(origins[:, None] + np.arange(-known, steps), (2 if others else 1, 1))
    columns = {name: series.latest_at(name, slots) for name in series.columns}
    if model.baseline and (clock := model.baseline.clock):
        columns[model.inputs[-1].column] = clock.time_at((slots - series.timeline.slots[-1]).astype(float))
    for name, habit in habits.items():
        blind = columns[name][len(origins) :]
        blind[:, known:] = habit.after(blind[:, [known - 1]], origins[:, None] - 1 - last, np.arange(1, steps + 1))
    for target in model.targets:
        columns[target.column][:, known:] = np.nan
    seen = np.stack([columns[target.column][:, :known] for target in model.targets], axis=-1)
    limits = envelope(model, seen, len(series.timeline.slots), steps)
    is_closed = bridge_closures(model, columns, habits, slots - last)[:, known:, None]
    forecasts = np.where(is_closed, 0.0, roll_within(model, columns, known, limits, checkpoint))
    return forecasts.reshape(-1, len(origins), steps, len(model.targets))[[0, -1]]
