"""What the cost surface shows in each mode: its plane, the paths that belong on it, and how to say so."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.function import Function
from descentlab.problems.plane import Plane
from descentlab.project.project import Entry
from descentlab.training.run import Run
from descentlab.training.stationary import shape_at
from descentlab.training.surface import Extent, Surface
from descentlab_gui.plots.extent import contains, extent_around, extent_in_units
from descentlab_gui.plots.marks import Axis
from descentlab_gui.state.workspace import Workspace

Mode = Literal["two", "slice", "principal"]
MODES: dict[Mode, str] = {
    "two": "Train two weights",
    "slice": "Slice, path projected",
    "principal": "Plane of the path",
}
# A function's variables are all trained. One of two has a surface of its own, and so needs no choice.
FUNCTION_MODES: dict[Mode, str] = {mode: MODES[mode] for mode in ("slice", "principal")}
EQUATION_MODES: dict[Mode, str] = {"two": "Train two parameters", "slice": MODES["slice"]}
FUNCTION_HINT = "Click to start there, or drag a start."
UNDEFINED = "Where it is blank, the function has no value."
# This many points of a path are enough to find its plane and its extent.
_OUTLINE_POINTS = 300
# The extent is this many times as large as the paths. A moving run gets more room, so that the extent seldom changes.
_MARGIN = 1.5
_LIVE_MARGIN = 2.2
# Paths smaller than this are a single point, which gives no scale of its own.
_POINT_SIZE = 1e-9
_LEAST_HALF_HEIGHT = 0.02
_LEAST_UNITS = 0.4  # To each side, so that the valley shows around a path that began near its bottom.
# A point that lies outside a function's region gets this much room, as a share of its distance from the middle.
_ROOM_BEYOND = 0.25


class Scene(NamedTuple):
    """What the surface is asked to show. `pair` holds the positions of the weights along the two axes."""

    run: Run
    mode: Mode
    pair: tuple[int, int]
    epoch: int
    weights: Floats  # The point that the plane goes through.

    @property
    def is_of_function(self) -> bool:
        return isinstance(self.run.problem, Function)

    @property
    def is_whole_function(self) -> bool:
        """Whether the surface is all that there is of a function or an equation, which then has two variables."""
        problem = self.run.problem
        return self.mode == "two" and (self.is_of_function or (isinstance(problem, EquationFit) and problem.size == 2))

    @property
    def on_own_slice(self) -> bool:
        """Whether the run trained just the two weights on the axes, so that its path lies in the plane."""
        trained = self.run.experiment.free or (self.pair if self.run.problem.size == 2 else ())
        return self.mode != "principal" and set(trained) == set(self.pair)

    @property
    def surface_key(self) -> Hashable:
        """Scenes with the same key differ at most in how far the run has come."""
        if self.mode == "two":
            return self.run.problem, self.pair, np.delete(self.weights, self.pair).tobytes()
        pair = self.pair if self.mode == "slice" else None
        return self.run, self.mode, pair

    @property
    def plane_version(self) -> int:
        """Changes when the plane does."""
        if self.mode == "principal":
            return self.run.epochs
        return 0 if self.mode == "two" or self.on_own_slice else self.epoch

    def plane(self) -> Plane:
        if self.mode == "principal":
            return Plane.principal(_outline(self.run))
        return Plane.of_pair(self.weights, self.pair)

    def entries(self, workspace: Workspace) -> list[Entry]:
        """The runs whose paths are drawn: all of a function's, all that train these two weights, or else just one."""
        entries = sorted(workspace.shown, key=lambda entry: entry.number)
        if self.is_of_function:
            return entries
        if self.mode != "two":
            return [entry for entry in entries if entry.run is self.run]
        return [entry for entry in entries if self._holds_path_of(entry.run)]

    def _holds_path_of(self, run: Run) -> bool:
        if run.problem != self.run.problem:
            return False
        other = self._replace(run=run, weights=run.start)
        return other.on_own_slice and other.surface_key == self.surface_key

    def extent(self, plane: Plane, runs: Sequence[Run], aspect: float, live: bool, kept: Extent | None) -> Extent:
        """One that holds the paths: `kept`, if it still does."""
        points = self._points_to_frame(plane, runs)
        if kept and contains(kept, points):
            return kept
        if (units := self.run.problem.units) is not None:
            return extent_in_units(points, units[list(self.pair)], _LIVE_MARGIN if live else _MARGIN, _LEAST_UNITS)
        is_one_point = np.ptp(points, axis=0).max() < _POINT_SIZE
        least = 1.0 if is_one_point else _LEAST_HALF_HEIGHT
        return extent_around(points, aspect, _LIVE_MARGIN if live else _MARGIN, least)

    def function_extent(self, starts: Sequence[Floats], runs: Sequence[Run], aspect: float) -> Extent | None:
        """Along two of its variables a function is shown over its region, which holds still while paths move."""
        if not isinstance(function := self.run.problem, Function) or self.mode == "principal":
            return None
        return function_extent(function, self.plane(), starts, runs, aspect)

    def _points_to_frame(self, plane: Plane, runs: Sequence[Run]) -> Floats:
        """The places on the plane that should be in sight, as (points, 2). Of a diverged run only the start counts."""
        weights = [_outline(run) for run in runs if not _diverged(run)]
        weights += [run.start[None] for run in runs]
        if not runs or self.mode != "two":
            weights.append(self.weights[None])
        return plane.project(np.vstack(weights))

    def axes(self, extent: Extent) -> tuple[Axis, Axis]:
        across, up = (self.run.problem.parameter_name(index) for index in self.pair)
        if self.mode == "principal":
            across = "First principal direction"
            up = "Second"
        left, right, bottom, top = extent
        return Axis(across, limits=(left, right)), Axis(up, limits=(bottom, top))

    def caption(self, surface: Surface, with_hint: bool = True) -> str:
        """What the picture shows and, on the screen, what the mouse can do with it."""
        hint = ""
        what = "parameters" if isinstance(self.run.problem, EquationFit) else "weights"
        if self.is_whole_function:
            text = "The paths lie on this surface."
            hint = f" {FUNCTION_HINT}"
        elif self.mode == "two":
            text = f"Other {what} are frozen, so paths lie on this surface."
            hint = f" {FUNCTION_HINT}"
        elif self.mode == "principal" and not self.run.epochs:
            text = "Train to see the plane that lies closest to the path."
        elif self.mode == "principal":
            text = f"This plane holds {surface.plane.explained:.1%} of the path's variance."
            hint = " Hover for its true cost."
        elif self.on_own_slice:
            text = f"This run trained only these two {what}, so its path lies on the surface."
        elif self.is_of_function:
            text = f"A slice through {'the selected run' if self.run.epochs else 'the start'}; paths are shadows."
        elif self.run.epochs:
            text = "Only the large dot lies on this slice; the path is a shadow."
            hint = " Hover for its true cost."
        else:
            text = f"A slice through the starting {what}."
        if self.is_of_function:
            hint = f" {FUNCTION_HINT}"
            text += f" {UNDEFINED}" if np.isnan(surface.costs).any() else ""
        if with_hint:
            text += hint
        return f"Estimated from {surface.sampled_rows:,} rows. {text}" if surface.sampled_rows else text


def function_extent(
    function: Function, plane: Plane, starts: Sequence[Floats], runs: Sequence[Run], aspect: float = 1.0
) -> Extent:
    """Its region, with any start or minimum that would be out of sight."""
    corners = plane.project(function.region.T)
    usual = extent_around(corners, aspect, margin=1.0)

    def is_outside(point: Floats) -> bool:
        return not contains(usual, plane.project(point))

    ends = [run.flat_weights for run in runs if run.record.ending and is_outside(run.flat_weights)]
    with np.errstate(all="ignore"):
        minima = [end for end in ends if shape_at(function.objective(), end) == "minimum"]
    beyond = [plane.project(point) for point in [*filter(is_outside, starts), *minima]]
    with_room = [point + _ROOM_BEYOND * (point - corners.mean(axis=0)) for point in beyond]
    return extent_around(np.array([*corners, *with_room]), aspect, margin=1.0)


def _outline(run: Run) -> Floats:
    """All the weights at some epochs along a run's path, one epoch a row."""
    _, weights = run.record.trail.snapshots(_OUTLINE_POINTS)
    return run.whole(weights)


def _diverged(run: Run) -> bool:
    ending = run.record.ending
    return ending is not None and ending.cause == "diverged"
