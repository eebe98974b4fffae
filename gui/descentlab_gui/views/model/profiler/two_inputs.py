"""The prediction over any two inputs, as a map with contours or in relief. The others stay as the profiler has them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.data.variables import Variable
from descentlab.model.asking import brief_names, output_names, predicted
from descentlab.model.model import Model
from descentlab.model.profile import are_familiar, with_values
from descentlab_gui.plots.axes import ticks
from descentlab_gui.plots.marks import Axis, Heat, HeatRelief, Line, Picture, Points
from descentlab_gui.plots.relief_plot import ReliefPlot
from descentlab_gui.state.jobs import Job
from descentlab_gui.views.model.profiler.cells import rounded_for_a_drag
from descentlab_gui.views.model.profiler.settings import Settings
from descentlab_gui.views.pictures.fit import axis_of, padded
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.layout import row

_SIDE = 71  # Points along each side of the grid.
_SAMPLES = 12_000
_CONTOURS = 10
_LONGEST_NAME = 12
_RIM = 0.02  # Round the map, as a share of its side, so that a point at an end of a range can be seen.
_HEIGHT = "Prediction"
_ABOUT = (
    "The prediction as two inputs move and the others stay as the profiler has them. It fades where no training row "
    "has such inputs. Click to move the profiler there."
)


class _Request(NamedTuple):
    model: Model
    values: Floats
    held: list[int]
    across: int
    up: int
    output: int


class _Drawings(NamedTuple):
    flat: Picture
    relief: Picture


class TwoInputs(ReliefPlot):
    def __init__(self, choose: Callable[[dict[int, float]], object]) -> None:
        super().__init__("Map", _ABOUT)
        self._choose = choose
        self._settings: Settings
        self._values: Floats = np.empty(0)
        self._output = 0
        self._is_picked = False  # If so, the pair is no longer chosen by importance.
        self._is_stale = False
        self.job = Job(self)
        self.job.idle.connect(self._catch_up)
        self.across = Choice("Across", "The input along the bottom.", {}, lambda _: self._picked(self.up), width=6)
        self.up = Choice("Up", "The input up the side.", {}, lambda _: self._picked(self.across), width=6)
        self.of_class = Choice("Class", "The class whose probability is drawn.", {}, lambda _: self._ask(), width=8)
        self.add_control(self.of_class)
        self.add_control(self.in_relief)
        self.rows.insertLayout(1, row((self.across, 1), (self.up, 1), gap=4, margin=2))
        self.canvas.clicked.connect(self._clicked)

    def show_model(self, settings: Settings, output: int) -> None:
        self.job.cancel()
        self._settings = settings
        self._output = output
        model = settings.model
        names = brief_names(model, settings.movable)
        self._is_picked &= list(names.values()) == [self.up.itemText(i) for i in range(self.up.count())]
        for choice in (self.across, self.up):
            choice.offer(names)
        self._suggest(settings.movable)
        self.of_class.offer(dict(enumerate(output_names(model))))
        self.of_class.choose(settings.aim)
        self.of_class.setVisible(bool(model.classes))
        self._show(_Drawings(Picture(message="Working…"), Picture()))

    def rank(self, importance: Floats) -> None:
        """Until the person chooses, it shows the two most important inputs, and numbers before categories."""
        inputs = self._settings.model.inputs
        self._suggest(sorted(self._settings.movable, key=lambda i: (bool(inputs[i].categories), -importance[i])))

    def show_values(self, values: Floats) -> None:
        self._values = values
        self._ask()

    def _suggest(self, ranked: list[int]) -> None:
        if not self._is_picked:
            for choice, position in zip((self.across, self.up), ranked, strict=False):
                choice.choose(position)

    def _picked(self, other: Choice) -> None:
        self._is_picked = True
        if self.across.value == self.up.value:
            other.choose(next(i for i in self._settings.movable if i != other.value))
        self._ask()

    def _switch(self, is_relief: bool) -> None:
        super()._switch(is_relief)
        self.colour_bar.setVisible(not is_relief)  # The relief has a scale of its own, and needs the room.

    def _ask(self) -> None:
        """A map that is under way is finished first. Were it cancelled, none would arrive until a drag ended."""
        self._is_stale = self.job.busy
        if not self.job.busy:
            model = self._settings.model
            output = self.of_class.value if model.classes else self._output
            request = _Request(model, self._values, self._settings.held, self.across.value, self.up.value, output)
            self.job.start(partial(_drawings, request), self._show)

    def _catch_up(self) -> None:
        if self._is_stale and self.isVisible():
            self._ask()

    def _show(self, drawings: _Drawings) -> None:
        self.show_picture(drawings.flat)
        self.colour_bar.show_picture(drawings.flat)
        self.relief.show_picture(drawings.relief)

    def _clicked(self, x: float, y: float, mark: object) -> None:
        settings = self._settings
        if self.picture.marks:
            wanted = {self.across.value: x, self.up.value: y}
            inputs = settings.model.inputs
            self._choose({i: rounded_for_a_drag(inputs[i], at, settings.is_whole(i)) for i, at in wanted.items()})


def _side(variable: Variable, value: float) -> Floats:
    if variable.categories:
        return np.linspace(-0.499, len(variable.categories) - 0.501, _SIDE)
    return np.linspace(*_span(np.array([variable.low, variable.high, value])), _SIDE)


def _drawings(request: _Request, checkpoint: Checkpoint) -> _Drawings:
    model, values, held, across, up, output = request
    a, b = (_side(model.inputs[i], values[i]) for i in (across, up))
    grids = zip((across, up), np.meshgrid(a, b, indexing="ij"), strict=True)
    moved = {i: grid.ravel().round() if model.inputs[i].categories else grid.ravel() for i, grid in grids}
    with np.errstate(all="ignore"):
        raw = with_values(model, values, moved, held)
        heights = model.outputs(raw)[:, output].reshape(_SIDE, _SIDE)
        checkpoint()
        is_familiar = are_familiar(model, raw).reshape(_SIDE, _SIDE)
        here = model.outputs(values[None])[:, output]
    if not np.isfinite(heights).all():
        return _Drawings(Picture(message="There is no prediction. Give every input a value."), Picture())
    # Wild guesses far from the rows must not use up the colours.
    limits = (0.0, 1.0) if model.classes else _span(heights[is_familiar] if is_familiar.any() else heights)
    name = predicted(model)[output].label
    at = partial(_between, a, b, np.stack([heights, is_familiar]))
    heat = Heat("Map", "ink", at, [name, "Familiar"], _SAMPLES, name, limits, legend="never")
    ground = HeatRelief(_HEIGHT, "ink", a, b, heights, np.array(_span(heights)), (), limits, is_familiar)
    marker = Points("Profiler", "ink", values[[across]], values[[up]], 10, details={_HEIGHT: here}, legend="never")
    x = axis_of(model.inputs[across])._replace(limits=padded(a, _RIM))
    y = axis_of(model.inputs[up])._replace(limits=padded(b, _RIM))
    flat = Picture([heat, _contours(a, b, heights, limits), marker], x, y, zoom_key=model)
    return _Drawings(flat, Picture([ground, marker], _brief(model.inputs[across]), _brief(model.inputs[up])))


def _brief(variable: Variable) -> Axis:
    """The relief has little room beside it."""
    name = variable.short_name
    half = _LONGEST_NAME // 2
    return axis_of(variable)._replace(label=name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}")


def _span(values: Floats) -> tuple[float, float]:
    """Their range, or some room round them if they are all equal."""
    return padded(values, 0.0) if np.nanmin(values) < np.nanmax(values) else padded(values)


def _between(a: Floats, b: Floats, layers: Floats, x: Floats, y: Floats) -> Floats:
    """The grid's layers at any points, by bilinear interpolation. Nothing is familiar beyond the grid's rim."""
    i = np.interp(x, a, np.arange(_SIDE))
    j = np.interp(y, b, np.arange(_SIDE))
    left = i.astype(np.intp).clip(max=_SIDE - 2)
    below = j.astype(np.intp).clip(max=_SIDE - 2)
    lower, upper = (
        (left + 1 - i) * layers[:, left, k] + (i - left) * layers[:, left + 1, k] for k in (below, below + 1)
    )
    found: Floats = lower + (j - below) * (upper - lower)
    for points, side in ((x, a), (y, b)):
        low, high = padded(side, 2 * _RIM)
        found[1, (points < low) | (points > high)] = 0
    return found


def _contours(a: Floats, b: Floats, heights: Floats, limits: tuple[float, float]) -> Line:
    """At round values, as one line with gaps."""
    import contourpy

    generator = contourpy.contour_generator(a, b, heights.T, line_type="ChunkCombinedNan")
    gap = np.full((1, 2), np.nan)
    pieces = [gap]
    for level, _ in ticks(Axis(), *limits, _CONTOURS):
        ((points,),) = generator.lines(level)  # type: ignore[misc]
        pieces += [] if points is None else [points, gap]
    x, y = np.vstack(pieces).T
    return Line("", "ink", x, y, width=1.0, faded=True, legend="never")
