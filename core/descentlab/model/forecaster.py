"""Gives a series' model what it needs to forecast well: its inputs' habits, and its outlook."""

from dataclasses import replace

import numpy as np

from descentlab.data.dataset import Dataset
from descentlab.model.backtest import Rehearsal, Stage, periods_for_inputs, rehearse, season_to_repeat
from descentlab.model.closures import windows_to_keep
from descentlab.model.habits import habits_of
from descentlab.model.model import Model
from descentlab.model.outlook import outlook_of
from descentlab.model.rolling import other_inputs
from descentlab.model.series_end import SeriesEnd, closed_times, last_known
from descentlab.model.surprises import with_surprises


def as_forecaster(model: Model, dataset: Dataset, rehearsal: Rehearsal | None) -> Model:
    series = dataset.series
    assert series is not None
    last = int(series.timeline.slots[last_known(series, model.targets)])
    habits = habits_of(series, other_inputs(model), model.targets, periods_for_inputs(model, series), last)
    outlook = rehearsal and outlook_of(model, rehearsal, last - int(series.timeline.slots[0]) + 1)
    outlook = outlook and with_surprises(outlook, model, series, last)
    series_end = SeriesEnd.of(series, model.inputs, model.targets, windows_to_keep(habits))
    series_end = series_end._replace(habits=habits, closed=closed_times(series, model.targets, last))
    return replace(model, series_end=series_end, outlook=outlook)


def rehearsed_on_held_out_rows(model: Model, dataset: Dataset) -> Rehearsal | None:
    """For a single run. None if it held out no rows."""
    held = np.sort(np.r_[dataset.split.validation, dataset.split.test])
    return rehearse(dataset, [Stage(model, held)], season_to_repeat(dataset)) if len(held) else None
