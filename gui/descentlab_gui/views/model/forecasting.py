"""A forecast past the end of the series, and a backtest of how such forecasts have done."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import Qt

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.common.options import Options, option
from descentlab.common.wording import counted
from descentlab.data.prepare import keeps_test_rows
from descentlab.model.forecast import MAX_STEPS, Forecast, forecast
from descentlab.model.future_inputs import slips_in
from descentlab.model.model import Model
from descentlab.model.predictions import ForecastPlan, forecast_table, input_columns, inputs_ahead
from descentlab.model.rolling import other_inputs
from descentlab.project.forecast_request import ForecastRequest, Typed
from descentlab.reading.table import Table
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.enlarging import enlarger_of
from descentlab_gui.plots.marks import Picture
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import as_open
from descentlab_gui.views.model.forecast_grid import ForecastGrid
from descentlab_gui.views.model.forecast_pictures import (
    ABOUT_BACKTEST,
    TrackRecord,
    forecast_picture,
    unlearnt_rows,
    usual_steps,
    warnings_and_notes,
)
from descentlab_gui.views.model.future_grid import FutureGrid, Slips, given_of
from descentlab_gui.views.model.page import ModelPage, ShownModel
from descentlab_gui.views.model.predict import LEVELS
from descentlab_gui.widgets.controls import Choice, ElidedLabel, IconButton, Notice, button
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.layout import card, column, row
from descentlab_gui.widgets.looks import label, named

_MOST_NOTES = 2  # There may be one for each input.
_ENLARGE = "Enlarge the future inputs"
_SHRINK = "Show the rest of the page (Esc)"


@dataclass(frozen=True, kw_only=True)
class _Horizon(Options):
    steps: int | None = option(
        None, "Steps ahead", "How far past the end of the series to go.", low=1, high=MAX_STEPS, blank="automatic"
    )


class _Future(NamedTuple):
    forecast: Forecast
    inputs: dict[str, Floats]  # For each step, as they were given or assumed.
    table: Table
    slips: Slips


def plan_of(request: ForecastRequest, model: Model) -> ForecastPlan:
    """For a report or a workbook."""
    if model.series_end is None:
        return ForecastPlan(None, request.level, {})
    steps = request.steps or usual_steps(model)
    given = given_of(request.typed, str(model.series_end.last_time), other_inputs(model), steps)
    return ForecastPlan(steps if given else request.steps, request.level, given)


class ForecastPage(ModelPage):
    def __init__(self, workspace: Workspace, autofit: Callable[[], object]) -> None:
        super().__init__(workspace)
        self._autofit = autofit
        self._testing = Job(self)
        self._table: Table | None = None
        self._request = ForecastRequest()  # The one that is on show.
        self._typings = 0
        self.verdict = named(label(look="heading", wrap=True), "Verdict of the backtest", ABOUT_BACKTEST)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.unlearnt = Notice("notice")
        self.horizon = OptionsForm("forecast", lambda horizon: self._ask(steps=horizon.steps))
        self.horizon.show_value(_Horizon())
        self.level = Choice(
            "Interval", "The share of futures that the band should hold.", LEVELS, lambda level: self._ask(level=level)
        )
        self.grid = ForecastGrid()
        self.notes = Notice("notice")
        self.warning = Notice()
        self.problem = Notice()
        self.save = button("Save…", "The forecast and its inputs, as CSV or as an Excel workbook.", self._save)
        self.plot = Plot(
            "Forecast", "Each prediction is fed back in as the next lag, so errors add up and the band widens."
        )
        self.backtest = Plot("Backtest", ABOUT_BACKTEST)
        self.future = FutureGrid()
        self.future.cells.edited.connect(self._keep_typed)
        self.future.pasted.connect(self._reach_what_was_pasted)
        self.slip = Notice()
        self.future.refused.connect(self.slip.say)
        self.clear = button("Clear", "Forget all the values that were typed here.", self.future.cells.clear)
        hint = ElidedLabel("muted")
        hint.say("Type over the grey values.")
        hint.setToolTip("Type or paste what you know. A grey value is the table's, or is assumed.")
        self.enlarge = IconButton("expand", _ENLARGE)
        self.enlarge.setCheckable(True)
        self.enlarge.toggled.connect(self._set_enlarged)
        top = row(label("Future inputs", "title"), (hint, 1), self.clear, self.enlarge)
        self._future_card = card("", top, self.slip, (self.future, 1))
        notices = self.warning, self.notes, self.problem
        values = card("", self.horizon, row((self.level, 1), self.save), *notices, (self.grid, 1))
        plots = column((self.plot, 3), (self.backtest, 2))
        self._side = column((values, 1), (self._future_card, 1))
        self._whole = column(self.verdict, self.unlearnt, (row((plots, 4), (self._side, 3)), 1), gap=6)
        self.setLayout(self._whole)

    def _set_enlarged(self, is_enlarged: bool) -> None:
        """The inputs then lie across the page, under the forecast that they change."""
        self.enlarge.show_icon("shrink" if is_enlarged else "expand")
        name = _SHRINK if is_enlarged else _ENLARGE
        named(self.enlarge, name, name)
        enlarger = enlarger_of(self)
        if is_enlarged:
            enlarger.go_back()
            self._side.removeWidget(self._future_card)
            self._whole.addWidget(self._future_card, 1)
            enlarger.fill_with(self._future_card, [self.plot], go_back=lambda: self.enlarge.setChecked(False))
        else:
            enlarger.restore()
            self._whole.removeWidget(self._future_card)
            self._side.addWidget(self._future_card, 1)

    @property
    def steps(self) -> int:
        assert self.shown is not None
        return int(self._request.steps or usual_steps(self.shown.model))

    def follow_project(self) -> None:
        if self.workspace.project.forecast != self._request:
            self._forecast()

    def _ask(self, merge: str = "", **changes: Any) -> None:
        self.workspace.edit(merge, forecast=replace(self.workspace.project.forecast, **changes))

    def draw(self, shown: ShownModel) -> None:
        self._testing.cancel()
        self.verdict.setText("")
        self.grid.show_table(None)
        self.plot.show_picture(Picture(message="Forecasting…"))
        self.backtest.show_picture(Picture(message="Testing…"))
        self.level.setEnabled(bool(shown.model.spreads))
        self.horizon.show_automatic({"steps": str(usual_steps(shown.model))})
        if shown.model.series_end:
            self._future_card.setVisible(bool(other_inputs(shown.model)))
            self._say_what_is_unlearnt(shown)
            self._forecast()
            self._testing.start(lambda _: TrackRecord.of(shown), self._draw_backtest)

    def _say_what_is_unlearnt(self, shown: ShownModel) -> None:
        count = unlearnt_rows(shown)
        if not (count and shown.is_run and shown.assessment):
            self.unlearnt.say("")
            return
        dataset = shown.assessment.dataset
        words = (
            f"This run held out the latest {counted(count, 'row')}: it forecasts from them, but has not learnt them."
        )
        if not keeps_test_rows(dataset.recipe):
            words += " Auto-fit learns from all rows."
        is_open = as_open(self.workspace, dataset.table) is self.workspace.setup.source.table
        self.unlearnt.say(words, [("Run Auto-fit", self._autofit)] if is_open else [])

    def _keep_typed(self, typed: Typed) -> None:
        self._typings += 1
        self._ask(f"future inputs {self._typings}", typed=typed)

    def _reach_what_was_pasted(self) -> None:
        if (steps := self.future.cells.last_typed_step) > self.steps:
            self._ask(f"future inputs {self._typings}", steps=steps)  # It is undone with the paste.

    def _forecast(self) -> None:
        if not (self.shown and self.shown.model.series_end):
            return
        model = self.shown.model
        self._request = self.workspace.project.forecast
        steps = self.steps
        level = self._request.level
        self.horizon.show_value(_Horizon(steps=self._request.steps))
        self.level.choose(level)
        self.future.cells.show_future(model, steps)
        self.future.cells.show_typed(self._request.typed)
        given = self.future.cells.given()
        self.clear.setEnabled(bool(self.future.cells.last_typed_step))
        self.save.setEnabled(False)
        self.job.start(lambda checkpoint: _future(model, steps, level, given, checkpoint), self._arrived, self._failed)

    def _arrived(self, future: _Future) -> None:
        shown = self.shown
        assert shown is not None
        self._table = future.table
        self.plot.show_picture(forecast_picture(shown, future.forecast, self.level.value))
        self.grid.show_table(_with_output_first(future.table, shown))
        self._show_assumed(future.inputs, future.slips)
        warnings, notes = warnings_and_notes(future.forecast)
        self.warning.say(" ".join(warnings[:_MOST_NOTES]))
        if len(notes) > _MOST_NOTES:
            notes = [note for note in notes if not note.startswith("Where")][:_MOST_NOTES]
            notes.append("Where an input is not given, the grey value is assumed.")
        if not shown.model.spreads:
            notes.append("Bands need validation rows: use Auto-fit.")
        self.notes.say(" ".join(notes))
        self.problem.say("")
        self.save.setEnabled(not future.slips)

    def _failed(self, error: Exception) -> None:
        self.plot.show_picture(Picture(message="There is no forecast."))
        self.grid.show_table(None)
        self._show_assumed({}, {})
        self.notes.say("")
        self.warning.say("")
        self.problem.say(str(error))

    def _show_assumed(self, inputs: Mapping[str, Floats], slips: Slips) -> None:
        self.future.cells.show_assumed(inputs, slips)
        self.future.viewport().update()
        self.slip.say(self._about(slips) if slips else "")

    def _about(self, slips: Slips) -> str:
        (_, step), reason = next(iter(slips.items()))
        time = self.future.cells.headerData(step, Qt.Orientation.Vertical)
        cells = "The red cell is" if len(slips) == 1 else f"The {len(slips):,} red cells are"
        return f"Step {step + 1:,}, {time}: {reason} {cells} not used."

    def _draw_backtest(self, record: TrackRecord) -> None:
        shown = self.shown
        assert shown is not None
        targets = shown.model.targets
        whose = f"{targets[shown.output].name}: " if len(targets) > 1 else ""
        self.verdict.setText(whose + record.sentence(shown))
        self.backtest.show_picture(record.picture(shown))

    def _save(self) -> None:
        if self._table:
            self.save_table(self._table, "forecast", self.problem)


def _future(model: Model, steps: int, level: float, given: dict[str, list[str]], checkpoint: Checkpoint) -> _Future:
    slips = slips_in(model, given, checkpoint)
    given = {name: ["" if (name, i) in slips else text for i, text in enumerate(own)] for name, own in given.items()}
    found = forecast(model, steps, level, checkpoint, given)
    inputs = inputs_ahead(model, steps, given)
    table = forecast_table(model, found, level)
    added = input_columns(model, inputs)
    return _Future(found, inputs, replace(table, columns=(*table.columns, *added)), slips)


def _with_output_first(table: Table, shown: ShownModel) -> Table:
    """With many series, the one that is plotted would otherwise be out of sight."""
    width = 3 if shown.model.spreads else 1
    time, *others = table.columns
    start = width * shown.output
    whose = f"{shown.model.targets[shown.output].name}, "
    own = [replace(each, name=each.name.removeprefix(whose)) for each in others[start : start + width]]
    return replace(table, columns=(time, *own, *others[:start], *others[start + width :]))
