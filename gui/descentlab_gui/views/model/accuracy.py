"""How well the model fits: scores beside the baselines, and its residuals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.data.dataset import Dataset
from descentlab.data.variables import encode
from descentlab.model.diagnostics import NETWORK, Assessment, autocorrelation
from descentlab.model.verdict import verdict
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Axis, Bars, Guide, Line, Mark, Picture, Points
from descentlab_gui.views.model.page import NO_DATA, USUAL_LEVEL, ModelPage, ShownModel
from descentlab_gui.views.pictures.fit import padded
from descentlab_gui.widgets.controls import Notice
from descentlab_gui.widgets.layout import card, column, row
from descentlab_gui.widgets.looks import styled
from descentlab_gui.widgets.tables import Cell, ResultTable
from descentlab_gui.widgets.wording import number

# The autocorrelation goes to this lag, but to no more than a quarter of the rows, where too few pairs are left.
_MOST_LAGS = 30
_LEAST_ROWS_PER_LAG = 4
# By chance alone, 95% of correlations lie within this many standard errors of zero.
_CHANCE_ERRORS = 1.96
# The histogram has as many bars as the root of the number of rows, within these limits.
_FEWEST_BARS = 5
_MOST_BARS = 40
# Positions in the palette. The test parts take theirs from the last part backwards.
_PART_COLOURS = {"Training": 0, "Validation": 2}
_TEST_COLOURS = 1, 3, 4
_TEXT_COLUMNS = (0, 1)  # Rows and Predictor.
_AGAINST = "Predicted against actual"
_RESIDUALS = "Residuals"
_HISTOGRAM = "Histogram of residuals"
_AUTOCORRELATION = "Autocorrelation of residuals"
_PLOTS = {
    _AGAINST: "A perfect model puts every point on the diagonal.",
    _RESIDUALS: "Actual minus predicted. A pattern here is something that the model has missed.",
    _HISTOGRAM: "Over all rows.",
    _AUTOCORRELATION: "Bars beyond the dashed lines mean that the errors could still be predicted.",
}


class _Findings(NamedTuple):
    beats_baselines: bool
    summary: str
    headings: list[str]
    scores: list[list[Cell]]
    pictures: dict[str, Picture]


def summary(assessment: Assessment, output: int) -> str:
    coverage = assessment.coverage(USUAL_LEVEL, output)
    _, words = verdict(assessment, output)
    if coverage is None:
        return words
    return f"{words} Its {USUAL_LEVEL:.0%} intervals hold {coverage:.1%} of the test values."


def score_table(assessment: Assessment, output: int) -> tuple[list[str], list[list[Cell]]]:
    """The headings, and the rows."""
    rows: list[list[Cell]] = []
    for part, members in assessment.parts.items():
        for predictor in assessment.predictions:
            where = f"{part} ({len(members):,})" if predictor == NETWORK else ""
            scores = [(number(value), value) for value in assessment.score(predictor, part, output)]
            rows.append([where, assessment.title(predictor), *scores])
    return ["Rows", "Predictor", *assessment.metric.score_names], rows


def pictures(assessment: Assessment, output: int) -> dict[str, Picture]:
    """By title. Only a series has an autocorrelation."""
    dataset = assessment.dataset
    residuals = assessment.residuals(output)
    found = {
        _AGAINST: _predicted_against_actual(assessment, output),
        _RESIDUALS: _residual_picture(assessment, output, residuals),
        _HISTOGRAM: _histogram(residuals),
    }
    if dataset.series:
        found[_AUTOCORRELATION] = _autocorrelation_picture(dataset, residuals)
    return found


def _colour_of(part: str, assessment: Assessment) -> int:
    from_end = list(reversed(assessment.parts.keys())).index(part)
    return _PART_COLOURS.get(part, _TEST_COLOURS[from_end % len(_TEST_COLOURS)])


def _predicted_against_actual(assessment: Assessment, output: int) -> Picture:
    actual = assessment.dataset.y[:, output]
    predicted = assessment.predictions[NETWORK][:, output]
    diagonal = np.array(padded(actual))
    marks: list[Mark] = [Line("", "faint", diagonal, diagonal, width=1.0)]
    for part, rows in assessment.parts.items():
        marks.append(Points(part, _colour_of(part, assessment), actual[rows], predicted[rows], size=5))
    return Picture(marks, Axis(f"Actual {assessment.dataset.targets[output].label}"), Axis("Predicted"))


def _residual_picture(assessment: Assessment, output: int, residuals: Floats) -> Picture:
    if series := assessment.dataset.series:
        along = encode(series.times)
        x = Axis(series.timeline.name, time=series.times.dtype.kind == "M")
    else:
        along = assessment.predictions[NETWORK][:, output]
        x = Axis("Predicted")
    marks: list[Mark] = [Guide("", "faint", 0.0)]
    for part, rows in assessment.parts.items():
        marks.append(Points(part, _colour_of(part, assessment), along[rows], residuals[rows], size=5, legend="print"))
    return Picture(marks, x, Axis("Residual"))


def _histogram(residuals: Floats) -> Picture:
    finite = residuals[np.isfinite(residuals)]
    bins = int(np.clip(len(finite) ** 0.5, _FEWEST_BARS, _MOST_BARS))
    counts, edges = np.histogram(finite, bins, padded(finite, 0.01) if finite.size else None)
    middles = (edges[1:] + edges[:-1]) / 2
    bars = Bars("Rows", 0, middles, counts.astype(float), width=0.92 * (edges[1] - edges[0]), legend="never")
    return Picture([bars], Axis("Residual"), Axis("Rows", whole=True))


def _autocorrelation_picture(dataset: Dataset, residuals: Floats) -> Picture:
    lags = max(1, min(_MOST_LAGS, len(residuals) // _LEAST_ROWS_PER_LAG))
    correlations = autocorrelation(dataset, residuals, lags)
    bars = Bars("Correlation", 0, np.arange(1.0, lags + 1), correlations, width=0.6, legend="never")
    chance = _CHANCE_ERRORS / len(residuals) ** 0.5
    bounds = [Guide("", "muted", side * chance, key=side) for side in (-1, 1)]
    return Picture([bars, *bounds], Axis("Lag", whole=True), Axis("Correlation"))


class AccuracyPage(ModelPage):
    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__(tell)
        self.verdict = Notice("notice")
        self.scores = ResultTable("Scores", {"Rows": ""})
        self.plots = {name: Plot(name, explanation) for name, explanation in _PLOTS.items()}
        against, *others = self.plots.values()
        upper = row((card("Scores, in the target's units", (self.scores, 1)), 1), (against, 1))
        self.setLayout(column(self.verdict, (upper, 5), (row(*((plot, 1) for plot in others)), 4)))

    def draw(self, shown: ShownModel) -> None:
        assessment = shown.assessment
        output = shown.output
        self.scores.clear()
        self.verdict.say("")
        self._show({})
        if assessment is None:
            self.verdict.say(NO_DATA)
            return

        def work(checkpoint: Checkpoint) -> _Findings:
            with np.errstate(all="ignore"):
                wins, _ = verdict(assessment, output)
                headings, scores = score_table(assessment, output)
                return _Findings(wins, summary(assessment, output), headings, scores, pictures(assessment, output))

        self.job.start(work, self._arrived)

    def _arrived(self, findings: _Findings) -> None:
        styled(self.verdict, "notice" if findings.beats_baselines else "problem")
        self.verdict.say(findings.summary)
        self.scores.name_columns(findings.headings, _TEXT_COLUMNS)
        self.scores.show_rows(findings.scores)
        self._show(findings.pictures)

    def _show(self, found: dict[str, Picture]) -> None:
        for name, plot in self.plots.items():
            plot.show_picture(found.get(name, Picture()))
            plot.setVisible(name in found or name != _AUTOCORRELATION)
