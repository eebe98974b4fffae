"""The part of a report that is about a series' forecast."""

from collections.abc import Iterator
from typing import NamedTuple

from descentlab.common.cancelling import Checkpoint
from descentlab.common.wording import counted
from descentlab.model.forecast import Forecast, forecast
from descentlab.model.predictions import forecast_table
from descentlab_gui.files.report_page import heading, paragraph, plot, table
from descentlab_gui.views.model.forecast_pictures import (
    ABOUT_BACKTEST,
    TrackRecord,
    forecast_picture,
    unlearnt_rows,
    usual_steps,
)
from descentlab_gui.views.model.page import USUAL_LEVEL, ShownModel
from descentlab_gui.widgets.cell_text import cell_text
from descentlab_gui.widgets.wording import number

_STEPS_LISTED = 12
_MOST_NOTES = 2  # There may be one for each input.


class ForecastFindings(NamedTuple):
    forecast: Forecast
    record: TrackRecord

    @classmethod
    def of(cls, shown: ShownModel, checkpoint: Checkpoint) -> "ForecastFindings":
        """This is for a worker thread."""
        return cls(forecast(shown.model, usual_steps(shown.model), USUAL_LEVEL, checkpoint), TrackRecord.of(shown))


def pieces(findings: ForecastFindings, shown: ShownModel) -> Iterator[str]:
    targets = shown.model.targets
    opening = heading("Forecast") + paragraph(" ".join(_about(findings.forecast, shown)))
    for output, target in enumerate(targets):
        own = shown._replace(output=output)
        whose = heading(target.label, 3) if len(targets) > 1 else ""
        yield opening + whose + plot("Forecast", forecast_picture(own, findings.forecast, USUAL_LEVEL))
        opening = ""
        yield _first_values(findings.forecast, own)
        backtest = findings.record.picture(own)
        if backtest.marks:
            yield paragraph(f"The backtest shows {ABOUT_BACKTEST.replace('How', 'how', 1)}") + plot(
                "Backtest", backtest
            )


def _about(found: Forecast, shown: ShownModel) -> Iterator[str]:
    yield f"It goes {counted(len(found.times), 'step')} past the end of the series."
    if len(found.times) > _STEPS_LISTED:
        yield f"The first {_STEPS_LISTED} are listed."
    if shown.model.spreads:
        yield f"The band should hold {USUAL_LEVEL:.0%} of futures."
    if count := unlearnt_rows(shown):
        yield f"The model has not learnt the latest {counted(count, 'row')}."
    if len(found.notes) > _MOST_NOTES:
        yield "Where the other inputs are not given, their values are assumed from their past."
    else:
        yield from found.notes


def _first_values(found: Forecast, shown: ShownModel) -> str:
    time, *columns = forecast_table(shown.model, found, USUAL_LEVEL).columns
    width = len(columns) // len(shown.model.targets)
    own = columns[width * shown.output :][:width]
    rows = [
        [cell_text(time, moment, 10), *(number(column.values[step], 5) for column in own)]
        for step, moment in enumerate(time.values[:_STEPS_LISTED])
    ]
    return table([column.name for column in (time, *own)], rows)
