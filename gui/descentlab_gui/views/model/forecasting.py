"""A forecast past the end of the series, and a backtest of how such forecasts have done."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.common.options import Options, option
from descentlab.data.variables import encode
from descentlab.model.diagnostics import LAST_VALUE, LINEAR
from descentlab.model.forecast import MAX_STEPS, Forecast, forecast
from descentlab.model.predictions import forecast_table
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Axis, Band, Line, Mark, Picture
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model.page import NO_DATA, USUAL_LEVEL, ModelPage, ShownModel
from descentlab_gui.views.model.predict import LEVELS
from descentlab_gui.widgets.controls import Choice, Notice, button
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.layout import card, column, row
from descentlab_gui.widgets.table_grid import TableGrid

_LONGEST_BACKTEST = 200
# The plot shows this many rows of data for each step of the forecast, and at least so many, to give it a setting.
_ROWS_PER_STEP = 4
_FEWEST_ROWS = 60

_BacktestErrors = dict[str, Floats]  # For each predictor, its RMSE as (steps, outputs).


@dataclass(frozen=True, kw_only=True)
class _Horizon(Options):
    steps: int = option(20, "Steps ahead", "How far past the end of the series to go.", low=1, high=MAX_STEPS)


class ForecastPage(ModelPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.horizon = OptionsForm("forecast", self._use_horizon)
        self.horizon.show_value(_Horizon())
        self.level = Choice(
            "Interval",
            "The share of futures that the band should hold.",
            LEVELS,
            lambda _: self._use_horizon(self.horizon.value),
        )
        self.level.choose(USUAL_LEVEL)
        self.grid = TableGrid("Forecast values", digits=5)
        self.notes = Notice("notice")
        self.problem = Notice()
        self.save = button("Save…", "As CSV or as an Excel workbook.", self._save)
        self.plot = Plot(
            "Forecast", "Each prediction is fed back in as the next lag, so errors add up and the band widens."
        )
        self.backtest = Plot(
            "Backtest", "The error of forecasts that began in the held-out rows, by how far ahead they looked."
        )
        side = card("", self.horizon, row((self.level, 1), self.save), self.notes, self.problem, (self.grid, 1))
        self.setLayout(row((column((self.plot, 3), (self.backtest, 2)), 3), (side, 2)))

    def draw(self, shown: ShownModel) -> None:
        model = shown.model
        assessment = shown.assessment if shown.is_own_data else None
        steps = self.horizon.value.steps
        level = self.level.value
        self.level.setEnabled(bool(model.spreads))
        self.save.setEnabled(False)
        self.plot.show_picture(Picture(message="Forecasting…"))
        self.grid.show_table(None)
        self.backtest.show_picture(Picture(message="Testing…" if assessment else NO_DATA))

        def work(checkpoint: Checkpoint) -> Iterator[Forecast | _BacktestErrors]:
            yield forecast(model, steps, level, checkpoint)
            if model.outlook:
                yield {"This model": model.outlook.backtest.errors, LAST_VALUE: model.outlook.backtest.repeating}

        if model.series_end:
            self.job.start(work, self._arrived)

    def _arrived(self, found: Forecast | _BacktestErrors) -> None:
        if isinstance(found, Forecast):
            self._draw_forecast(found)
        else:
            self._draw_backtest(found)

    def _use_horizon(self, horizon: _Horizon) -> None:
        self.horizon.show_value(horizon)
        if self.shown:
            self.draw(self.shown)

    def _draw_forecast(self, found: Forecast) -> None:
        assert self.shown is not None
        model = self.shown.model
        self.plot.show_picture(_forecast_picture(self.shown, found, band_name=self.level.currentText()))
        self.grid.show_table(forecast_table(model, found, self.level.value))
        notes = list(found.notes)
        if not model.spreads:
            notes.append("Bands need validation rows: use Auto-fit.")
        self.notes.say(" ".join(notes).strip())
        self.save.setEnabled(True)

    def _draw_backtest(self, errors: _BacktestErrors) -> None:
        assert self.shown is not None
        marks = [_backtest_line(self.shown, predictor, rmse) for predictor, rmse in errors.items()]
        self.backtest.show_picture(Picture(marks, Axis("Steps ahead", whole=True), Axis("RMSE")))

    def _save(self) -> None:
        if table := self.grid.rows.table:
            self.save_table(table, "forecast", self.problem)


def _forecast_picture(shown: ShownModel, found: Forecast, band_name: str) -> Picture:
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
        marks.append(Band(band_name, shown.colour, times, joined(found.low), joined(found.high)))
    if shown.assessment and (series := shown.assessment.dataset.series):
        recent = slice(-max(_FEWEST_ROWS, _ROWS_PER_STEP * steps), None)
        past_times = encode(series.timeline.times[recent])
        marks.append(Line("data", "muted", past_times, series.columns[target.column][recent], width=1.0))
    marks.append(Line("forecast", shown.colour, times, joined(found.values)))
    is_time = found.times.dtype.kind == "M"
    return Picture(marks, Axis(series_end.time_name, time=is_time), Axis(target.label))


def _backtest_line(shown: ShownModel, predictor: str, rmse: Floats) -> Line:
    title = shown.assessment.title(predictor) if shown.assessment else predictor
    steps = np.arange(1.0, len(rmse) + 1)
    errors = rmse[:, shown.output]
    if predictor == LINEAR:
        return Line(title, "ink", steps, errors, width=1.0)
    if predictor == LAST_VALUE:
        return Line(title, "muted", steps, errors, width=1.0, dashes="dash")
    return Line(title, shown.colour, steps, errors)
