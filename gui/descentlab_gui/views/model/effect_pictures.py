"""What the inputs do, as pictures for the pages and for the report."""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.data.describe import raw_rows
from descentlab.model.asking import brief_names
from descentlab.model.diagnostics import NETWORK, Assessment
from descentlab.model.profile import Effect, effect
from descentlab.reading.table import Table
from descentlab_gui.plots.marks import Axis, Band, Bars, Line, Mark, Picture, Points
from descentlab_gui.views.model.error_pictures import is_logarithmic, row_points
from descentlab_gui.views.model.page import USUAL_LEVEL, ShownModel
from descentlab_gui.views.pictures.fit import axis_of, padded, spaced
from descentlab_gui.views.pictures.wild import wild_points_beside
from descentlab_gui.widgets.theme import Colour

_MOST_BARS = 14
CURVE_POINTS = 80
_FINE_CURVE_POINTS = 400  # The curve of a single input may have narrow peaks.
_MOST_ROWS_UNDER_A_CURVE = 1500  # They are drawn again as the profiler moves.


def has_one_curve(assessment: Assessment) -> bool:
    return len(assessment.model.inputs) == 1 and assessment.model.series_end is None


def curve_over_data(shown: ShownModel, table: Table) -> Picture:
    """For a model of one input."""
    assessment = shown.assessment
    assert assessment is not None
    x = assessment.dataset.raw[:, 0]
    actual = assessment.dataset.y[:, shown.output]
    y = Axis(shown.model.targets[shown.output].label, log=is_logarithmic(assessment, shown.output))
    marks = row_points(assessment, x, actual, in_legend=False)
    marks += _wild_rows(assessment, shown.output, y.log)
    marks += _curve(shown, x[:1], 0, "ink", _FINE_CURVE_POINTS)
    return Picture(marks, axis_of(shown.model.inputs[0]), y, table=table, zoom_key=shown.model)


def effect_picture(shown: ShownModel, held: Floats, moved: int, table: Table | None) -> Picture:
    """The curve of one input, over the rows as they would be if their other inputs were the `held` ones."""
    model = shown.model
    target = model.targets[shown.output]
    marks = _curve(shown, held, moved, shown.colour)
    curve = marks[-1]
    assert isinstance(curve, Line)
    heights = np.r_[_target_range(shown), curve.y]
    log = shown.assessment is not None and is_logarithmic(shown.assessment, shown.output)
    if shown.assessment and table:
        marks.insert(0, _adjusted_rows(shown.assessment, shown.output, moved, curve))
    # A steady axis lets the eye compare one input's effect with another's.
    y = Axis(target.label, log=True) if log else Axis(target.label, limits=padded(heights))
    return Picture(marks, axis_of(model.inputs[moved]), y, table=table, zoom_key=model)


def importance_picture(shown: ShownModel, found: tuple[Floats, Floats], room: int = _MOST_BARS) -> Picture:
    """`room` is how many names fit above each other."""
    model = shown.model
    means, spreads = (values[:, shown.output] for values in found)
    order = np.argsort(means)[-min(room, _MOST_BARS) :]
    bars = Bars(
        "Importance",
        shown.colour,
        means[order],
        np.arange(float(len(order))),
        width=0.7,
        sideways=True,
        errors=spreads[order],
        details={"Spread": spreads[order]},
        legend="never",
    )
    some = f" (the {len(order)} largest of {len(means):,} inputs)" if len(order) < len(means) else ""
    names = tuple(brief_names(model, order.tolist()).values())
    return Picture([bars], Axis(f"Rise in {model.coding.metric.name_in_text} when shuffled{some}"), Axis(names=names))


def _curve(shown: ShownModel, held: Floats, moved: int, colour: Colour, points: int = CURVE_POINTS) -> list[Mark]:
    """The last mark is the whole curve."""
    found = effect(shown.model, held, moved, USUAL_LEVEL, points)
    dots = bool(shown.model.inputs[moved].categories)
    marks: list[Mark] = []
    if shown.model.spreads:
        low, high = (bound[:, shown.output] for bound in (found.low, found.high))
        marks.append(Band(f"{USUAL_LEVEL:.0%} interval", shown.colour, found.along, low, high))
    return [*marks, *effect_lines(found, shown.output, colour, dots)]


def effect_lines(found: Effect, output: int, colour: Colour, dots: bool, name: str = "") -> list[Line]:
    """The last is the whole curve. It is dashed, and a solid line covers it where the inputs are familiar.

    A `name` tells the curve from others in the legend.
    """
    predicted = found.outputs[:, output]
    familiar = np.where(found.is_familiar, predicted, np.nan)
    solid = Line(name or "prediction", colour, found.along, familiar, dots=dots, legend="always" if name else "print")
    if found.is_familiar.all():
        return [solid]
    dashed = Line("unfamiliar", colour, found.along, predicted, width=1.0, dashes="dash")
    if name:
        return [solid, replace(dashed, name=f"{name}, unfamiliar", legend="never")]
    return [solid, dashed] if found.is_familiar.any() else [dashed]


def rows_under_a_curve(rows: Indices) -> Indices:
    return spaced(rows, _MOST_ROWS_UNDER_A_CURVE)


def _wild_rows(assessment: Assessment, output: int, log: bool) -> list[Points]:
    """Those that were left out before the fit, and those that a robust loss set aside."""
    dataset = assessment.dataset
    target = dataset.targets[output]
    is_set_aside = assessment.wild.mask if assessment.wild else np.zeros(len(dataset.y), bool)
    rows = np.union1d(dataset.wild_rows([target.name]), dataset.table_rows[is_set_aside])
    if not len(rows):
        return []
    x = raw_rows(dataset, rows)[:, 0]
    y = dataset.table[target.column].values[rows]
    return wild_points_beside(dataset.y[~is_set_aside, output], x, y, rows, log)


def _adjusted_rows(assessment: Assessment, output: int, moved: int, curve: Line) -> Points:
    """Each row's own miss, added to the curve: the partial residuals of Ezekiel (1924)."""
    dataset = assessment.dataset
    link = assessment.model.coding.link_of(output)
    assert curve.x is not None
    rows = rows_under_a_curve(np.flatnonzero(~np.isnan(assessment.residuals(output))))
    x = dataset.raw[rows, moved]
    misses = link.apply(dataset.y[rows, output]) - link.apply(assessment.predictions[NETWORK][rows, output])
    y = link.undo(np.interp(x, curve.x, link.apply(curve.y)) + misses)
    return Points("rows", "faint", x, y, size=4, rows=dataset.table_rows[rows], legend="print")


def _target_range(shown: ShownModel) -> tuple[float, float]:
    """Of the training rows, without any wild ones."""
    if shown.assessment and shown.assessment.wild:
        values = shown.assessment.dataset.y[shown.assessment.dataset.split.training, shown.output]
        return float(np.nanmin(values)), float(np.nanmax(values))
    target = shown.model.targets[shown.output]
    return target.low, target.high
