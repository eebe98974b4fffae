"""The profiler's traces as pictures: one for each input and target."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab.data.classes import class_of_interest
from descentlab.data.variables import Variable
from descentlab.model.profile import Effect
from descentlab_gui.plots.marks import Axis, Band, Guide, Line, Mark, Picture, Points, Region
from descentlab_gui.views.model.class_inputs import PROBABILITIES, classes_to_draw
from descentlab_gui.views.model.class_tables import probability_in_words
from descentlab_gui.views.model.page import USUAL_LEVEL, ShownModel
from descentlab_gui.views.model.profiler.settings import Settings
from descentlab_gui.views.pictures.class_looks import class_look
from descentlab_gui.views.pictures.fit import axis_of, padded
from descentlab_gui.widgets.theme import Colour

_MOST_TARGETS = 4  # More would leave each too low to read. The Output list brings the others into view.
_MOST_DOTS = 12
_INTERVAL = f"{USUAL_LEVEL:.0%} interval"
_NOTHING = np.empty(0)


class Curve(NamedTuple):
    output: int
    name: str
    colour: Colour


class Pane(NamedTuple):
    """One row of traces: a target, or the probabilities of some classes."""

    axis: Axis
    curves: list[Curve]
    guide: float = np.nan  # The threshold of two classes.

    def holds(self, here: "Prediction") -> bool:
        low, high = self.axis.limits or (-np.inf, np.inf)
        return all(low <= here.outputs[curve.output] <= high for curve in self.curves)


class Prediction(NamedTuple):
    """At the profiler's own values. Each has an element for each target or class."""

    outputs: Floats
    low: Floats
    high: Floats


def prediction_at(shown: ShownModel, held: Floats) -> Prediction:
    model = shown.model
    outputs = model.outputs(held[None])
    low, high = model.interval(held[None], outputs, USUAL_LEVEL) if model.spreads else (outputs * np.nan,) * 2
    return Prediction(outputs[0], low[0], high[0])


def targets_in_view(shown: ShownModel) -> range:
    first = shown.output // _MOST_TARGETS * _MOST_TARGETS
    return range(first, min(first + _MOST_TARGETS, len(shown.model.targets)))


def readings(shown: ShownModel, here: Prediction) -> list[str]:
    """A line for each target in view."""
    model = shown.model
    if np.isnan(here.outputs).any():
        return ["No prediction" for _ in targets_in_view(shown)]
    if model.classes:
        (target,) = model.targets
        (chosen,) = model.chosen(here.outputs[None])
        return [f"{target.categories[chosen]} ({probability_in_words(here.outputs[chosen])})   {target.label}"]
    lines = []
    for i in targets_in_view(shown):
        interval = f" ({number(here.low[i])} to {number(here.high[i])})" if model.spreads else ""
        lines.append(f"{number(here.outputs[i], 5)}{interval}   {model.targets[i].label}")
    return lines


def panes_for(shown: ShownModel, here: Prediction, found: list[Effect]) -> list[Pane]:
    model = shown.model
    if not model.classes:
        return [
            Pane(_scale(shown, i, here, found), [Curve(i, "prediction", shown.colour)]) for i in targets_in_view(shown)
        ]
    names = model.targets[0].categories
    drawn, label = classes_to_draw(model, np.vstack([here.outputs, *(each.outputs for each in found)]))
    threshold = model.cut.seen_from(class_of_interest(model.targets[0])) if model.cut else np.nan
    curves = [Curve(i, names[i], class_look(i).colour) for i in drawn]
    return [Pane(Axis(label, limits=PROBABILITIES), curves, threshold)]


def _scale(shown: ShownModel, output: int, here: Prediction, found: list[Effect]) -> Axis:
    """It spans the training values, so that the eye can judge an effect's size. Unfamiliar parts may run off it."""
    target = shown.model.targets[output]
    familiar = [own[each.is_familiar, output] for each in found for own in (each.outputs, each.high)]
    heights = np.concatenate([[target.low, target.high], [own[output] for own in here], *familiar])
    heights = heights[np.isfinite(heights)]
    if shown.model.coding.link_of(output).kind == "log" and target.low > 0:
        low, high = np.exp(padded(np.log(heights[heights > 0]), 0.04))
        return Axis(target.label, log=True, limits=(low, high))
    return Axis(target.label, limits=padded(heights, 0.04))


def x_axis(variable: Variable, along: Floats, is_whole: bool) -> Axis:
    limits = (-0.5, len(along) - 0.5) if variable.categories else padded(along, 0.04)
    return axis_of(variable)._replace(limits=limits, whole=is_whole and variable.kind == "number")


def trace(pane: Pane, x: Axis, found: Effect, value: float, here: Prediction, shading: list[Mark]) -> Picture:
    marks = [*shading, Guide("", "muted", pane.guide)]
    for curve in pane.curves:
        marks += _interval(curve, found, bool(x.names))
    for curve in pane.curves:
        heights = found.outputs[:, curve.output]
        dots = len(heights) <= _MOST_DOTS
        if not found.is_familiar.all():
            marks.append(Line(f"{curve.name}, unfamiliar", curve.colour, found.along, heights, 1.0, "dot", dots))
        marks.append(Line(curve.name, curve.colour, found.along, _if_familiar(found, heights), dots=dots))
    heights = here.outputs[[curve.output for curve in pane.curves]]
    marks.append(Guide("", "ink", value, upright=True))
    marks.append(Points("", "ink", np.full(len(heights), value), heights, size=9))
    return Picture(marks, x, pane.axis)


def _if_familiar(found: Effect, values: Floats) -> Floats:
    return np.where(found.is_familiar, values, np.nan)


def _interval(curve: Curve, found: Effect, is_category: bool) -> list[Mark]:
    low = found.low[:, curve.output]
    high = found.high[:, curve.output]
    if np.isnan(low).all():
        return []
    x = found.along
    is_familiar = found.is_familiar
    if is_category:
        # Nothing lies between categories, so each has a bar of its own, and then a gap.
        x = (x[:, None] + [-0.16, 0.16, np.nan]).ravel()
        low, high = ((own[:, None] + [0, 0, np.nan]).ravel() for own in (low, high))
        is_familiar = is_familiar.repeat(3)
    whole = Band(_INTERVAL, curve.colour, x, low, high, faded=True)
    return [whole, Band("", curve.colour, x, np.where(is_familiar, low, np.nan), high)]


def out_of_bounds(settings: Settings, position: int) -> list[Mark]:
    """Shades what the search for the best inputs may not use."""
    variable = settings.model.inputs[position]
    allowed = settings.stored.bounds.get(variable.name)
    if allowed is None:
        return []
    if variable.categories:
        barred = [i for i, name in enumerate(variable.categories) if name not in allowed]
        return [Region("", "muted", i - 0.5, i + 0.5) for i in barred]
    low, high = settings.ends(position)
    return [Region("", "muted", -np.inf, low), Region("", "muted", high, np.inf)]


def key_to(shown: ShownModel, pane: Pane) -> list[Mark]:
    """Marks with no points, for the legend. It stays the same as unfamiliar stretches come and go."""
    marks: list[Mark] = []
    if shown.model.classes:
        marks += [Line(curve.name, curve.colour, _NOTHING, _NOTHING) for curve in pane.curves]
    if shown.model.spreads:
        marks.append(Band(_INTERVAL, shown.colour, _NOTHING, _NOTHING, _NOTHING))
    colour = "muted" if shown.model.classes else shown.colour
    return [*marks, Line("unfamiliar", colour, _NOTHING, _NOTHING, 1.0, "dot")]


def as_numbers(pictures: list[Picture]) -> list[Mark]:
    """All the traces' marks, named so that one file can hold them."""
    marks: list[Mark] = []
    for picture in pictures:
        categories = f" ({', '.join(picture.x.names)})" if picture.x.names else ""
        heading = f"{picture.y.label} by {picture.x.label}{categories}"
        marks += [replace(mark, name=f"{heading}: {mark.name}", legend="never") for mark in picture.marks if mark.name]
    return marks
