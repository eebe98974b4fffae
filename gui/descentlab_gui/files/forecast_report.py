"""The part of a report that is about a series' forecast."""

from collections.abc import Iterator
from typing import NamedTuple

from descentlab.common.cancelling import Checkpoint
from descentlab.common.wording import counted, number
from descentlab.model.forecast import Forecast, forecast
from descentlab.model.predictions import ForecastPlan, forecast_table, input_columns, inputs_ahead
from descentlab.reading.table import Column
from descentlab_gui.files.report_page import heading, paragraph, plot, strong, table
from descentlab_gui.views.model.forecast_pictures import (
    ABOUT_BACKTEST,
    TrackRecord,
    forecast_picture,
    unlearnt_rows,
    usual_steps,
    warnings_and_notes,
)
from descentlab_gui.views.model.page import ShownModel
from descentlab_gui.widgets.cell_text import cell_text

_STEPS_LISTED = 400  # In all, shared among the targets.
_FEWEST_STEPS_LISTED = 12
_MOST_NOTES = 2  # There may be one for each input.


class ForecastFindings(NamedTuple):
    forecast: Forecast
    record: TrackRecord
    level: float
    inputs: list[Column]  # Those for which something was typed.

    @classmethod
    def of(cls, shown: ShownModel, plan: ForecastPlan, checkpoint: Checkpoint) -> "ForecastFindings":
        """This is for a worker thread."""
        model = shown.model
        steps, level, given = plan
        steps = steps or usual_steps(model)
        found = forecast(model, steps, level, checkpoint, given)
        inputs = [each for each in input_columns(model, inputs_ahead(model, steps, given)) if each.name in given]
        return cls(found, TrackRecord.of(shown), level, inputs)


def pieces(findings: ForecastFindings, shown: ShownModel) -> Iterator[str]:
    targets = shown.model.targets
    opening = heading("Forecast") + paragraph(" ".join(_about(findings, shown)))
    opening += "".join(map(strong, warnings_and_notes(findings.forecast)[0]))
    for output, target in enumerate(targets):
        own = shown._replace(output=output)
        whose = heading(target.label, 3) if len(targets) > 1 else ""
        yield opening + whose + plot("Forecast", forecast_picture(own, findings.forecast, findings.level))
        opening = ""
        yield _first_values(findings, own)
        backtest = findings.record.picture(own)
        if backtest.marks:
            yield paragraph(f"The backtest shows {ABOUT_BACKTEST.replace('How', 'how', 1)}") + plot(
                "Backtest", backtest
            )


def _steps_listed(shown: ShownModel) -> int:
    return max(_STEPS_LISTED // len(shown.model.targets), _FEWEST_STEPS_LISTED)


def _about(findings: ForecastFindings, shown: ShownModel) -> Iterator[str]:
    found = findings.forecast
    yield f"It goes {counted(len(found.times), 'step')} past the end of the series."
    if len(found.times) > _steps_listed(shown):
        yield f"The first {_steps_listed(shown)} are listed."
    if shown.model.spreads:
        yield f"The band should hold {findings.level:.0%} of futures."
    if count := unlearnt_rows(shown):
        yield f"The model has not learnt the latest {counted(count, 'row')}."
    if findings.inputs:
        yield "It uses the future inputs that were typed, which are listed beside it."
    _, notes = warnings_and_notes(found)
    if len(notes) > _MOST_NOTES:
        yield "Where the other inputs are not given, their values are assumed from their past."
    else:
        yield from notes


def _first_values(findings: ForecastFindings, shown: ShownModel) -> str:
    time, *columns = forecast_table(shown.model, findings.forecast, findings.level).columns
    width = len(columns) // len(shown.model.targets)
    own = [*columns[width * shown.output :][:width], *findings.inputs]
    rows = [
        [cell_text(time, moment, 10), *(_cell(column, step) for column in own)]
        for step, moment in enumerate(time.values[: _steps_listed(shown)])
    ]
    return table([column.name for column in (time, *own)], rows)


def _cell(column: Column, step: int) -> str:
    if column.missing[step]:
        return ""
    return number(column.values[step], 5) if column.kind == "number" else str(column.values[step])
