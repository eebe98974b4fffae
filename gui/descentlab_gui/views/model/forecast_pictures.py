"""A series' forecast and its backtest, as pictures and words for the page and for the report."""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.variables import encode
from descentlab.model.forecast import Forecast
from descentlab.model.forecaster import rehearsed_on_held_out_rows
from descentlab.model.model import Model
from descentlab.model.outlook import Backtest
from descentlab.model.rolling import other_inputs
from descentlab_gui.plots.marks import Axis, Band, Line, Mark, Picture
from descentlab_gui.views.model.page import ShownModel

ABOUT_BACKTEST = "How far forecasts of values that the model had not seen have missed, by how far ahead they looked."
# The plot shows this many rows of data for each step of the forecast, and at least so many, to give it a setting.
_ROWS_PER_STEP = 4
_FEWEST_ROWS = 60
_FEWEST_STEPS = 12
_STEPS_WITHOUT_A_SEASON = 20
_LONGEST_SEASON_SHOWN = 200  # A week of hours is, and a year of days is not.
_LONGEST_SEASON_SHOWN_TWICE = 48


def warnings_and_notes(found: Forecast) -> tuple[list[str], list[str]]:
    """A value that the model has never seen may be a slip, and must not be lost among the routine notes."""
    warnings = [note for note in found.notes if "outside its training range" in note]
    return warnings, [note for note in found.notes if note not in warnings]


def usual_steps(model: Model) -> int:
    """One or two of the longest short season, but no more than half of a short series."""
    periods = model.baseline.periods if model.baseline else []
    season = round(max((period for period in periods if period <= _LONGEST_SEASON_SHOWN), default=0))
    steps = 2 * season if season <= _LONGEST_SEASON_SHOWN_TWICE else season
    steps = steps or _STEPS_WITHOUT_A_SEASON
    if model.outlook:
        steps = min(steps, model.outlook.length // 2)
    return max(steps, _FEWEST_STEPS)


class TrackRecord(NamedTuple):
    """A model's backtest, or why it has none."""

    backtest: Backtest | None
    why_none: str = ""

    @classmethod
    def of(cls, shown: ShownModel) -> "TrackRecord":
        """This is for a worker thread."""
        if shown.model.outlook:
            return cls(shown.model.outlook.backtest)
        if not (shown.assessment and shown.is_own_data):
            return cls(None, "This model's file holds no backtest, and does not say which rows the model has learnt.")
        with np.errstate(all="ignore"):
            rehearsal = rehearsed_on_held_out_rows(shown.model, shown.assessment.dataset)
            if rehearsal is None:
                return cls(None, "This model has learnt every row, so none is left to test its forecasts on.")
            return cls(Backtest.of(rehearsal))

    def sentence(self, shown: ShownModel) -> str:
        if self.backtest is None:
            return self.why_none
        was_blind = bool(other_inputs(shown.model)) and len(self.backtest.errors) > 0
        return self.backtest.verdict(shown.output) + " It was not told the future inputs." * was_blind

    def picture(self, shown: ShownModel) -> Picture:
        backtest = self.backtest
        if backtest is None or not len(backtest.errors):
            return Picture(message="There is no backtest.")
        steps = np.arange(1.0, len(backtest.errors) + 1)
        dots = len(steps) == 1
        marks = [
            Line("this model", shown.colour, steps, backtest.errors[:, shown.output], dots=dots),
            Line(backtest.rival, "muted", steps, backtest.repeating[:, shown.output], 1.0, "dash", dots),
        ]
        # From zero, so that the gap between the lines is seen in proportion.
        highest = max(float(mark.y.max()) for mark in marks) or 1.0
        limits = (0.0, 1.05 * highest) if np.isfinite(highest) else None
        return Picture(marks, Axis("Steps ahead", whole=True), Axis("Mean absolute error", limits=limits))


def forecast_picture(shown: ShownModel, found: Forecast, level: float) -> Picture:
    series_end = shown.model.series_end
    assert series_end is not None
    target = shown.model.targets[shown.output]
    steps = len(found.times)
    # The line and the band begin at the last known value, so that they join the data.
    times = np.r_[encode(np.array([series_end.last_time])), encode(found.times)]
    last_value = series_end.columns[target.column][series_end.known - 1]

    def joined(values: Floats) -> Floats:
        return np.append(last_value, values.reshape(steps, -1)[:, shown.output])

    marks: list[Mark] = []
    if shown.model.spreads:
        marks.append(Band(f"{level:.0%} interval", shown.colour, times, joined(found.low), joined(found.high)))
    if shown.assessment and (series := shown.assessment.dataset.series):
        recent = slice(-max(_FEWEST_ROWS, _ROWS_PER_STEP * steps), None)
        past_times = encode(series.timeline.times[recent])
        marks.append(Line("data", "muted", past_times, series.columns[target.column][recent], width=1.0))
    marks.append(Line("forecast", shown.colour, times, joined(found.values)))
    is_time = found.times.dtype.kind == "M"
    return Picture(marks, Axis(series_end.time_name, time=is_time), Axis(target.label))


def unlearnt_rows(shown: ShownModel) -> int:
    """How many rows at the end of its series a model was not fitted to."""
    if not (shown.assessment and shown.is_own_data):
        return 0
    dataset = shown.assessment.dataset
    return len(dataset.y) - 1 - int(dataset.split.training.max())
