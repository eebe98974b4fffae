"""The cost around one step, with what the method saw there."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.problems.function import Function
from descentlab.problems.plane import Plane
from descentlab.project.project import Entry
from descentlab.training.replay import MAX_DRAWN_WEIGHTS, Profile, Replayed
from descentlab.training.run import Run
from descentlab.training.surface import Extent, refinements
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.colour_bar import ColourBar
from descentlab_gui.plots.contours import contours_of
from descentlab_gui.plots.extent import SteadyAspect, extent_around, extent_in_units, users_extent
from descentlab_gui.plots.marks import Axis, Mark, Picture, Points
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.kinds import quantity_of
from descentlab_gui.views.pictures.curve import curve_of
from descentlab_gui.views.pictures.paths import path_of, places
from descentlab_gui.views.step import sight_marks
from descentlab_gui.widgets.looks import named

_GRID = 120
_MARGIN = 2.4  # Around a step, which leaves room for the arrow downhill and for the model.
_PATH_MARGIN = 1.3
_HEADROOM = 0.15
_REFRESH_DELAY_MS = 30  # Dragging and resizing send many signals. Those within this time lead to one picture.


def can_be_drawn(run: Run) -> bool:
    """Whether the run's variables are the axes of a surface, or the one of a function's curve."""
    count = len(run.experiment.free) or run.problem.size
    return count == MAX_DRAWN_WEIGHTS or (count == run.problem.size == 1 and isinstance(run.problem, Function))


class _Subject(NamedTuple):
    entry: Entry
    step: tuple[Replayed, Profile] | None  # None at the start.


class SightPlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "What the method sees",
            "The cost around this step. The arrow downhill shows only a direction. A quadratic model is drawn by its "
            "contours, with a cross where it is flat. Numbers give the order of the trials.",
        )
        self._job = Job(self)
        self._subject: _Subject | None = None
        self._request: object = None
        self._aspect = SteadyAspect(self)
        self.whole = named(QCheckBox("Whole path"), "Whole path", "Show the whole run, and not just this step.")
        self.whole.toggled.connect(self.reset_view)
        self.add_control(self.whole)
        self._bar = ColourBar()
        self.body.addWidget(self._bar)
        self.place_legend(on_own_line=True)
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_DELAY_MS)
        self._timer.timeout.connect(self._draw)
        self.canvas.reframed.connect(self._timer.start)
        self.canvas.view.sigResized.connect(lambda: self._timer.start())

    def show_step(self, entry: Entry, step: tuple[Replayed, Profile] | None) -> None:
        """A view that was dragged or zoomed stays for the run's other steps."""
        if self.picture.zoom_key is not entry.run:
            self.canvas.moved_by_user = False
        self._subject = _Subject(entry, step)
        self._request = None
        self._draw()

    def clear(self, message: str) -> None:
        self._job.cancel()
        self._subject = None
        self._show(Picture(message=message))

    def _draw(self) -> None:
        if (subject := self._subject) is None:
            return
        run = subject.entry.run
        extent = users_extent(self.canvas) or self._extent(subject)
        if extent == self._request:
            return
        self._request = extent
        if isinstance(run.problem, Function) and run.problem.size == 1:
            self._job.cancel()
            self._show(_curve_picture(run.problem, subject, extent))
        else:
            self._job.start(lambda checkpoint: _surface_pictures(subject, extent, checkpoint), self._show)

    def _extent(self, subject: _Subject) -> Extent:
        if subject.step and not self.whole.isChecked():
            points = sight_marks.points_to_frame(subject.step[0])
            margin = _MARGIN
        else:
            _, points = subject.entry.run.record.trail.snapshots()
            margin = _PATH_MARGIN
        if points.shape[1] == 1:
            points = np.c_[points, np.zeros(len(points))]
        is_one_point = not np.ptp(points, axis=0).any()
        run = subject.entry.run
        if (units := run.problem.units) is not None:
            units = run.trained_part(units)
            return extent_in_units(points, units, margin, (np.ptp(points, axis=0) / units).max() / 2 or 1.0)
        aspect = self._aspect.for_picture_of(points.tobytes())
        return extent_around(points, aspect, margin, least_half_height=float(is_one_point))

    def _show(self, picture: Picture) -> None:
        self.show_picture(picture)
        self._bar.show_picture(picture)
        self._bar.setVisible(self._bar.scale is not None)


def _surface_pictures(subject: _Subject, extent: Extent, checkpoint: Checkpoint) -> Iterator[Picture]:
    entry = subject.entry
    run = entry.run
    first, second = run.experiment.free or (0, 1)
    plane = Plane.of_pair(run.start, (first, second))
    marks = _path_marks(subject, plane)
    same_scale = run.problem.units is None
    if subject.step:
        replayed, profile = subject.step
        with np.errstate(all="ignore"):
            marks += sight_marks.on_surface(
                replayed, profile.gradient, entry.colour, extent, same_scale, quantity_of(run.problem)
            )
    left, right, bottom, top = extent
    x = Axis(run.problem.parameter_name(first), limits=(left, right))
    y = Axis(run.problem.parameter_name(second), limits=(bottom, top))
    for found in refinements(run.problem, plane, extent, _GRID, checkpoint):
        yield Picture(
            [contours_of(found.a, found.b, found.costs, quantity_of(run.problem)), *marks], x, y, zoom_key=run
        )


def _curve_picture(function: Function, subject: _Subject, extent: Extent) -> Picture:
    left, right, _, _ = extent
    line, (low, high) = curve_of(function, (left, right))
    marks = [line, *_path_marks(subject, Plane.of_line())]
    if subject.step:
        replayed, profile = subject.step
        with np.errstate(all="ignore"):
            marks += sight_marks.on_curve(replayed, profile.gradient, subject.entry.colour, extent)
    room = _HEADROOM * (high - low)
    x = Axis(function.parameter_name(0), limits=(left, right))
    return Picture(marks, x, Axis(quantity_of(function), limits=(low - room, high + room)), zoom_key=subject.entry.run)


def _path_marks(subject: _Subject, plane: Plane) -> list[Mark]:
    """The rest of the path, faintly, and the point from which the step is taken."""
    run = subject.entry.run
    path = replace(path_of(subject.entry, "path", plane), faded=True, legend="never")
    epoch = subject.step[0].epoch - 1 if subject.step else 0
    weights: Floats = run.whole(subject.step[0].before.weights) if subject.step else run.start
    cost = run.history["cost"][[epoch]]
    a, b = places(plane, weights[None], cost)
    return [
        path,
        Points("before the step", "ink", a, b, size=8, details={quantity_of(run.problem): cost}, legend="never"),
    ]
