"""What a function of one variable has in place of a surface: its curve, with the paths on it."""

from typing import NamedTuple

import numpy as np

from descentlab.problems.function import Function
from descentlab.problems.plane import Plane
from descentlab.training.run import Run
from descentlab.training.stationary import minima_on
from descentlab_gui.plots.axes import Range
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.extent import users_extent
from descentlab_gui.plots.marks import Axis, Mark, Picture
from descentlab_gui.plots.unfolding import unfolded
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.kinds import quantity_of
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.curve import curve_of
from descentlab_gui.views.pictures.paths import minimum_marks, path_marks, start_marks
from descentlab_gui.views.training.path_tools import PathTools
from descentlab_gui.views.training.surface_scene import FUNCTION_HINT, UNDEFINED, function_extent
from descentlab_gui.widgets.controls import Caption

_HEADROOM = 0.08  # Above and below the curve, as a share of its height.
_STEPS = "Lines join each path's steps."


class _Ground(NamedTuple):
    function: Function
    across: Range
    heights: Range
    marks: list[Mark]
    has_gaps: bool


class CurvePlot(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Function", "The function's value along its variable. Drag to pan, scroll to zoom.")
        self._workspace = workspace
        self._job = Job(self)
        self._ground: _Ground | None = None
        self.tools = PathTools(workspace, self.canvas)
        self.caption = Caption()
        self.add_control(self.tools.starters)
        self.rows.addWidget(self.tools)
        self.rows.addWidget(self.caption)
        self.canvas.reframed.connect(self.refresh)

    def caption_for(self, run: Run) -> str:
        """For a report. Empty if the picture is not of this run's result."""
        is_shown = self._ground and self._ground.function is run.problem and self._workspace.epoch is None
        return _STEPS if is_shown else ""

    def refresh(self) -> None:
        workspace = self._workspace
        function = workspace.setup.source.function
        if function is None or function.size != 1:
            return
        entries = sorted(workspace.shown, key=lambda entry: entry.number)
        plane = Plane.of_line()
        self.tools.show_paths(plane, entries)
        if self._ground and self._ground.function is not function:
            self.canvas.moved_by_user = False
        framed = function_extent(function, plane, self.tools.starts, [entry.run for entry in entries])
        left, right, *_ = users_extent(self.canvas) or framed
        ground = self._ground_of(function, (left, right))
        marks = [*path_marks(workspace, plane, entries), *start_marks(workspace, plane, entries)]
        low, high = ground.heights
        room = _HEADROOM * (high - low)
        x = Axis(function.parameter_name(0), limits=ground.across)
        y = Axis(quantity_of(function), limits=(low - room, high + room))
        self.caption.say(f"{UNDEFINED if ground.has_gaps else _STEPS} {FUNCTION_HINT}")
        live = workspace.runner.running or workspace.follower.is_moving
        self.show_picture(Picture([*ground.marks, *unfolded(marks, workspace.epoch)], x, y, live=live))

    def _ground_of(self, function: Function, across: Range) -> _Ground:
        if self._ground and (self._ground.function, self._ground.across) == (function, across):
            return self._ground
        line, (low, high) = curve_of(function, across)
        ground = _Ground(function, across, (low, high), [line], bool(np.isnan(line.y).any()))
        self._ground = ground

        def add(minima: list[Mark]) -> None:
            self._ground = ground._replace(marks=[line, *minima])
            self.refresh()

        self._job.start(
            lambda checkpoint: minimum_marks(
                minima_on(function, np.zeros(1), {0: line.places()}, line.y, checkpoint),
                high - low,
                quantity_of(function),
            ),
            add,
        )
        return ground
