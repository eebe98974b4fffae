"""What the inputs do: their importance, and sliders that show each one's effect."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider

from descentlab.common.arrays import Floats
from descentlab.data.variables import Variable
from descentlab.model.effects import importance
from descentlab.model.model import Model
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Axis, Band, Bars, Line, Mark, Picture, Points
from descentlab_gui.views.model.page import NO_DATA, USUAL_LEVEL, ModelPage, ShownModel
from descentlab_gui.views.pictures.fit import axis_of, padded
from descentlab_gui.widgets.controls import Choice, ElidedLabel
from descentlab_gui.widgets.layout import boxed, card, clear, column, row, scrolling
from descentlab_gui.widgets.looks import named
from descentlab_gui.widgets.wording import number

MOST_FIELDS = 300  # Inputs beyond these get no slider or field, as making them would stall the window.
_NOTCHES = 200  # The steps of a slider.
_CURVE_POINTS = 80
_MOST_BARS = 14


def typical(model: Model) -> Floats:
    """Raw inputs to start from: the medians or, since those are no stretch of a series, its latest window."""
    values = [(v.low + v.high) / 2 if v.fill is None else v.fill for v in model.inputs]
    if series_end := model.series_end:
        for i, variable in enumerate(model.inputs):
            latest = series_end.columns[variable.column][series_end.known - max(variable.lag, 1)]
            is_known = latest >= 0 if variable.categories else not np.isnan(latest)
            if is_known:
                values[i] = latest
    return np.array(values)


class InputsPage(ModelPage):
    def __init__(self, tell: Callable[[str], object]) -> None:
        super().__init__(tell)
        self.importance = Plot(
            "Importance",
            "How much the error rises when one input is shuffled, on held-out rows. Whiskers show one deviation over "
            "the shuffles.",
        )
        self.effect = Plot("Effect of", "The prediction as one input moves and the others stay at their sliders.")
        self.moved = Choice("Input", "The input whose effect is drawn.", {}, lambda _: self._draw_effect(), width=14)
        self.effect.header.insertWidget(1, self.moved)
        self.prediction = ElidedLabel("heading")
        self._grid = QGridLayout()
        self.sliders: list[QSlider] = []
        self._values: Floats = np.empty(0)
        what_if = card("What if", self.prediction, (scrolling(boxed(column(self._grid, None))), 1))
        self.setLayout(row((what_if, 2), (column((self.effect, 1), (self.importance, 1)), 3)))

    def draw(self, shown: ShownModel) -> None:
        model = shown.model
        assessment = shown.assessment
        self._values = typical(model)
        clear(self._grid)
        self.sliders = [self._add_slider(i, variable) for i, variable in enumerate(model.inputs[:MOST_FIELDS])]
        self._grid.setColumnStretch(1, 1)
        self.moved.offer({i: variable.name for i, variable in enumerate(model.inputs[:MOST_FIELDS])})
        self._draw_effect()
        self.importance.show_picture(Picture(message="Shuffling…" if assessment else NO_DATA))
        if assessment:
            self.job.start(partial(importance, assessment.dataset, model), self._draw_importance)

    def _add_slider(self, i: int, variable: Variable) -> QSlider:
        notches = len(variable.categories) - 1 if variable.categories else _NOTCHES
        span = variable.high - variable.low
        slider = named(QSlider(Qt.Orientation.Horizontal), variable.label, "Covers the range of the training rows.")
        slider.setRange(0, notches if span else 0)
        slider.setValue(round(notches * np.clip((self._values[i] - variable.low) / (span or 1), 0, 1)))
        name = ElidedLabel()
        value = ElidedLabel("muted")
        name.say(variable.label)
        name.setMaximumWidth(150)
        value.setFixedWidth(76)
        value.say(variable.show(self._values[i]))

        def slid(notch: int) -> None:
            self._values[i] = notch if variable.categories else variable.low + span * notch / notches
            value.say(variable.show(self._values[i]))
            self._draw_effect()

        slider.valueChanged.connect(slid)
        for place, widget in enumerate((name, slider, value)):
            self._grid.addWidget(widget, i, place)
        return slider

    def _draw_effect(self) -> None:
        assert self.shown is not None
        model = self.shown.model
        output = self.shown.output
        colour = self.shown.colour
        i = self.moved.value
        target = model.targets[output]
        variable = model.inputs[i]
        along = np.linspace(variable.low, variable.high, len(variable.categories) or _CURVE_POINTS)
        # The first row is the sliders as they stand. In the others, one input moves along its range.
        raw = np.tile(self._values, (len(along) + 1, 1))
        raw[1:, i] = along
        outputs = model.outputs(raw)
        marks: list[Mark] = []
        here = outputs[:1, output]
        words = f"{target.label} = {number(outputs[0, output], 5)}"
        if model.spreads:
            low, high = (bound[:, output] for bound in model.interval(raw, outputs, USUAL_LEVEL))
            marks.append(Band(f"{USUAL_LEVEL:.0%} interval", colour, along, low[1:], high[1:]))
            words = f"{number(here[0], 5)} ± {number(high[0] - here[0], 3)}   {target.label}"
        marks.append(Line("prediction", colour, along, outputs[1:, output], dots=bool(variable.categories)))
        marks.append(Points("sliders", "ink", self._values[[i]], here, size=9))
        self.prediction.say(words)
        # A steady axis lets the eye compare one input's effect with another's.
        y = Axis(target.label, limits=padded(np.r_[self._target_range(self.shown), outputs[:, output]]))
        self.effect.show_picture(Picture(marks, axis_of(variable), y, zoom_key=model))

    @staticmethod
    def _target_range(shown: ShownModel) -> tuple[float, float]:
        """Of the training rows, without any wild ones."""
        if shown.assessment and shown.assessment.wild:
            values = shown.assessment.dataset.y[shown.assessment.dataset.split.training, shown.output]
            return float(values.min()), float(values.max())
        target = shown.model.targets[shown.output]
        return target.low, target.high

    def _draw_importance(self, found: tuple[Floats, Floats]) -> None:
        assert self.shown is not None
        model = self.shown.model
        output = self.shown.output
        colour = self.shown.colour
        means, spreads = (values[:, output] for values in found)
        order = np.argsort(means)[-_MOST_BARS:]
        names = tuple(model.inputs[i].name for i in order)
        places = np.arange(float(len(order)))
        bars = Bars(
            "Importance",
            colour,
            means[order],
            places,
            width=0.7,
            sideways=True,
            errors=spreads[order],
            details={"Spread": spreads[order]},
            legend="never",
        )
        some = f" (the {len(order)} largest of {len(means):,} inputs)" if len(order) < len(means) else ""
        self.importance.show_picture(
            Picture([bars], Axis(f"Rise in {model.coding.metric.name} when shuffled{some}"), Axis(names=names))
        )
        self.moved.choose(int(order[-1]))
        self._draw_effect()
