"""How well the model fits: its headline score, the baselines, what was decided, and the rows that it misses."""

from functools import partial
from typing import NamedTuple

import numpy as np

from descentlab.common.cancelling import Checkpoint
from descentlab.model.verdict import headline, verdict
from descentlab.reading.table import Table
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Picture
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model import error_pictures as errors
from descentlab_gui.views.model.effect_pictures import curve_over_data, has_one_curve
from descentlab_gui.views.model.judging import JudgingPage
from descentlab_gui.views.model.page import ShownModel
from descentlab_gui.widgets.layout import boxed, card, column, row, scrolling
from descentlab_gui.widgets.tables import Cell, ResultTable, Row

_TEXT_COLUMNS = (0, 1)  # Rows and Predictor.
_MOST_SCORES_IN_SIGHT = 6
_CURVE = "The model over the data"
_AGAINST = "Predicted against actual"
_RESIDUALS = "Residuals"
_HISTOGRAM = "Histogram of residuals"
_AUTOCORRELATION = "Autocorrelation of residuals"
_PLOTS = {
    _CURVE: "The band should hold 95% of new rows.",
    _AGAINST: "A perfect model puts every point on the diagonal.",
    _RESIDUALS: "Actual minus predicted. A pattern here is something that the model has missed.",
    _HISTOGRAM: "Over all rows.",
    _AUTOCORRELATION: "Bars beyond the dashed lines mean that the errors could still be predicted.",
}


class _Findings(NamedTuple):
    headline: str
    beats_baselines: bool
    summary: str
    headings: list[str]
    scores: list[list[Cell]]
    misses: dict[int, list[Cell]]
    pictures: dict[str, Picture]


def pictures(shown: ShownModel, table: Table) -> dict[str, Picture]:
    """By title."""
    assessment = shown.assessment
    assert assessment is not None
    output = shown.output
    if has_one_curve(assessment):
        found = {_CURVE: curve_over_data(shown, table)}
    else:
        found = {_AGAINST: errors.predicted_against_actual(assessment, output, table)}
    found[_RESIDUALS] = errors.residual_picture(assessment, output, table)
    if assessment.dataset.series:
        return found | {
            _AUTOCORRELATION: errors.autocorrelation_picture(assessment.dataset, assessment.residuals(output))
        }
    return found | {_HISTOGRAM: errors.histogram(assessment, output)}


class AccuracyPage(JudgingPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scores = ResultTable("Scores", {"Rows": ""})
        self.misses = ResultTable("Largest misses", dict.fromkeys(errors.MISS_HEADINGS, "Click a row to select it."))
        self.misses.itemClicked.connect(self._pick)
        self.misses.itemActivated.connect(self._pick)
        self.plots = {name: Plot(name, explanation) for name, explanation in _PLOTS.items()}
        for name in (_CURVE, _AGAINST, _RESIDUALS):
            self.plots[name].link_rows(workspace.picked)
        decided = card("", self.notes_title, (scrolling(boxed(column(self.notes, None))), 1))
        left = column(card("Scores, in the target's units", self.scores), (decided, 1))
        upper = row((left, 1), *((self.plots[name], 1) for name in (_CURVE, _AGAINST)))
        others = [(self.plots[name], 4) for name in (_RESIDUALS, _HISTOGRAM, _AUTOCORRELATION)]
        lower = row((card("Largest misses", (self.misses, 1)), 4), *others)
        self.setLayout(column(self.headline, self.verdict, (upper, 3), (lower, 2), gap=6))
        self._show_only([_AGAINST, _RESIDUALS, _HISTOGRAM])

    def draw(self, shown: ShownModel) -> None:
        assessment = shown.assessment
        output = shown.output
        self.scores.clear()
        self.misses.clear()
        for plot in self.plots.values():
            plot.show_picture(Picture())
        self.begin_judging(shown)
        table = self.table
        if assessment is None or table is None:
            self._show_only([_AGAINST, _RESIDUALS, _HISTOGRAM])
            return

        def work(checkpoint: Checkpoint) -> _Findings:
            with np.errstate(all="ignore"):
                headings, scores = errors.score_table(assessment, output)
                return _Findings(
                    headline(assessment, output),
                    verdict(assessment, output).wins,
                    errors.summary(assessment, output),
                    headings,
                    scores,
                    errors.largest_misses(assessment, output),
                    pictures(shown, table),
                )

        self.job.start(work, self._arrived)

    def _arrived(self, findings: _Findings) -> None:
        self.show_verdict(findings.headline, findings.summary, findings.beats_baselines)
        self.scores.name_columns(findings.headings, _TEXT_COLUMNS)
        self.scores.show_rows(findings.scores)
        in_sight = min(len(findings.scores), _MOST_SCORES_IN_SIGHT)
        self.scores.setFixedHeight(self.scores.height_for(in_sight))
        self.misses.addTopLevelItems([Row(row).fill(cells) for row, cells in findings.misses.items()])
        self.misses.fit_columns()
        self._show_only(list(findings.pictures))
        self.drawing.start(partial(self.plots[name].show_picture, each) for name, each in findings.pictures.items())

    def _show_only(self, names: list[str]) -> None:
        for name, plot in self.plots.items():
            plot.setVisible(name in names)

    def _pick(self, item: Row) -> None:
        self.pick_rows([item.stands_for])
