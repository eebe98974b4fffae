"""A model's errors as tables and pictures, for the Accuracy page and for the report."""

from collections.abc import Iterable

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.wording import number
from descentlab.data.dataset import Dataset
from descentlab.data.metric import Metric
from descentlab.data.variables import encode
from descentlab.model.diagnostics import CROSS_VALIDATED, NETWORK, OPEN_TABLE, Assessment, autocorrelation
from descentlab.model.verdict import short_of_one, shown_predictors, verdict
from descentlab.reading.table import Table
from descentlab_gui.plots.marks import Axis, Bars, Guide, Line, Mark, Picture, Points
from descentlab_gui.views.model.page import USUAL_LEVEL
from descentlab_gui.views.pictures.fit import padded
from descentlab_gui.widgets.tables import Cell

# The autocorrelation goes to this lag, but to no more than a quarter of the rows, where too few pairs are left.
_MOST_LAGS = 30
_LEAST_ROWS_PER_LAG = 4
# By chance alone, 95% of correlations lie within this many standard errors of zero.
_CHANCE_ERRORS = 1.96
# The histogram has as many bars as the root of the number of rows, within these limits.
_FEWEST_BARS = 5
_MOST_BARS = 40
# Positions in the palette. The test parts take theirs from the last part backwards.
_PART_COLOURS = {CROSS_VALIDATED: 0, OPEN_TABLE: 0, "Training": 0, "Validation": 2}
_TEST_COLOURS = 1, 3, 4
_WORST_ROWS = 8
_NEARLY_ONE = 0.999  # Above this, four digits say too little of what is left.
MISS_HEADINGS = ("Row", "Actual", "Predicted", "Miss")


def summary(assessment: Assessment, output: int) -> str:
    coverage = assessment.coverage(USUAL_LEVEL, output)
    _, words = verdict(assessment, output)
    if coverage is None:
        return words
    which = "these" if OPEN_TABLE in assessment.parts else "the test"
    return f"{words} Its {USUAL_LEVEL:.0%} intervals hold {coverage:.1%} of {which} values."


def score_cells(metric: Metric, scores: Iterable[float]) -> list[Cell]:
    """An R² near 1 gets the digits that it has in the headline."""
    return [
        (short_of_one(value) if name == "R²" and value > _NEARLY_ONE else number(value), value)
        for name, value in zip(metric.score_names, scores, strict=True)
    ]


def score_table(assessment: Assessment, output: int) -> tuple[list[str], list[list[Cell]]]:
    """The headings, and the rows."""
    rows: list[list[Cell]] = []
    predictors = shown_predictors(assessment)
    for part in assessment.parts:
        for predictor in predictors:
            where = f"{part} ({len(assessment.known(part, output)):,})" if predictor == NETWORK else ""
            scores = score_cells(assessment.metric, assessment.score(predictor, part, output))
            rows.append([where, assessment.title(predictor), *scores])
    return ["Rows", "Predictor", *assessment.metric.score_names], rows


def largest_misses(assessment: Assessment, output: int) -> dict[int, list[Cell]]:
    """By row of the table, the largest first."""
    dataset = assessment.dataset
    predicted = assessment.plotted_predictions(output)
    residuals, _ = _residuals(assessment, output)
    sizes = np.nan_to_num(np.abs(residuals), nan=-1.0)
    unit = "%" if is_logarithmic(assessment, output) else ""
    misses: dict[int, list[Cell]] = {}
    for row in np.argsort(-sizes)[: min(_WORST_ROWS, int((sizes >= 0).sum()))].tolist():
        table_row = int(dataset.table_rows[row])
        values = [(number(value), value) for value in (dataset.y[row, output], predicted[row])]
        misses[table_row] = [
            dataset.table.row_name(table_row),
            *values,
            (number(residuals[row]) + unit, residuals[row]),
        ]
    return misses


def is_logarithmic(assessment: Assessment, output: int) -> bool:
    """Whether the target is best seen on a logarithmic axis, which has no place for 0."""
    is_learnt_so = assessment.model.coding.link_of(output).kind == "log"
    return is_learnt_so and bool(np.nanmin(assessment.dataset.y[:, output]) > 0)


def row_points(assessment: Assessment, x: Floats, y: Floats, in_legend: bool = True) -> list[Mark]:
    """A point for each row, in the colour of its part."""
    marks: list[Mark] = []
    for part, rows in assessment.plotted.items():
        table_rows: Indices = assessment.dataset.table_rows[rows]
        colour = _colour_of(part, assessment)
        marks.append(
            Points(part, colour, x[rows], y[rows], size=5, rows=table_rows, legend="always" if in_legend else "print")
        )
    return marks


def predicted_against_actual(assessment: Assessment, output: int, table: Table) -> Picture:
    predicted = assessment.plotted_predictions(output)
    actual = np.where(np.isnan(predicted), np.nan, assessment.dataset.y[:, output])
    ends = np.array([np.nanmin(actual), np.nanmax(actual)]) if not np.isnan(actual).all() else np.zeros(2)
    marks = [Line("", "faint", ends, ends, width=1.0), *row_points(assessment, actual, predicted)]
    log = is_logarithmic(assessment, output)
    x = Axis(f"Actual {assessment.dataset.targets[output].label}", log=log)
    return Picture(marks, x, Axis("Predicted", log=log), table=table, zoom_key=assessment.model)


def residual_picture(assessment: Assessment, output: int, table: Table) -> Picture:
    if series := assessment.dataset.series:
        along = encode(series.times)
        x = Axis(series.timeline.name, time=series.times.dtype.kind == "M")
    else:
        along = assessment.plotted_predictions(output)
        x = Axis("Predicted", log=is_logarithmic(assessment, output))
    residuals, name = _residuals(assessment, output)
    marks = [Guide("", "faint", 0.0), *row_points(assessment, along, residuals, in_legend=False)]
    return Picture(marks, x, Axis(name), table=table, zoom_key=assessment.model)


def histogram(assessment: Assessment, output: int) -> Picture:
    residuals, name = _residuals(assessment, output)
    finite = residuals[np.isfinite(residuals)]
    bins = int(np.clip(len(finite) ** 0.5, _FEWEST_BARS, _MOST_BARS))
    counts, edges = np.histogram(finite, bins, padded(finite, 0.01) if finite.size else None)
    middles = (edges[1:] + edges[:-1]) / 2
    bars = Bars("Rows", 0, middles, counts.astype(float), width=0.92 * (edges[1] - edges[0]), legend="never")
    return Picture([bars], Axis(name), Axis("Rows", whole=True))


def autocorrelation_picture(dataset: Dataset, residuals: Floats) -> Picture:
    lags = max(1, min(_MOST_LAGS, len(residuals) // _LEAST_ROWS_PER_LAG))
    correlations = autocorrelation(dataset, residuals, lags)
    bars = Bars("Correlation", 0, np.arange(1.0, lags + 1), correlations, width=0.6, legend="never")
    chance = _CHANCE_ERRORS / len(residuals) ** 0.5
    bounds = [Guide("", "muted", side * chance, key=side) for side in (-1, 1)]
    return Picture([bars, *bounds], Axis("Lag", whole=True), Axis("Correlation"))


def _residuals(assessment: Assessment, output: int) -> tuple[Floats, str]:
    """With their name. Over decades, only per cents show how the small values are met."""
    residuals = assessment.residuals(output)
    if is_logarithmic(assessment, output):
        return 100 * residuals / assessment.plotted_predictions(output), "Residual (%)"
    return residuals, "Residual"


def _colour_of(part: str, assessment: Assessment) -> int:
    if part == "Training" and CROSS_VALIDATED in assessment.plotted:
        return _PART_COLOURS["Validation"]  # There are no validation rows then.
    from_end = list(reversed(assessment.parts.keys())).index(part)
    return _PART_COLOURS.get(part, _TEST_COLOURS[from_end % len(_TEST_COLOURS)])
