"""Computes the surface of a scene off the GUI thread, whenever its plane or its extent changes."""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from descentlab.common.cancelling import Checkpoint
from descentlab.training.run import Run
from descentlab.training.stationary import minima_on
from descentlab.training.surface import Extent, Surface, refinements, surface
from descentlab_gui.plots.contours import contours_of
from descentlab_gui.plots.marks import Contours, Mark
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.kinds import quantity_of
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.paths import minimum_marks
from descentlab_gui.views.training.surface_scene import Scene

# Points along each side of a surface that changes in every frame: as a run moves, and as its function is dragged.
_LIVE_GRID = 40
_DRAGGED_GRID = 70
# Seconds between surfaces while a run moves: watched, and at full speed, where each costs training time.
_WATCHED_INTERVAL = 0.1
_HURRIED_INTERVAL = 1.0


class ComputedSurface(NamedTuple):
    scene: Scene
    surface: Surface
    contours: Contours
    extent: Extent
    minima: Sequence[Mark] = ()

    @classmethod
    def of(cls, scene: Scene, found: Surface, extent: Extent) -> "ComputedSurface":
        return cls(scene, found, contours_of(found.a, found.b, found.costs, quantity_of(scene.run.problem)), extent)


class Framing(NamedTuple):
    grid: int
    aspect: float
    extent: Extent | None  # If it does not depend on the paths.


class SurfaceMaker(QObject):
    arrived = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._job = Job(self)
        self.drawn: ComputedSurface | None = None
        self._request: object = None  # Everything on which the surface that was last asked for depends.
        self._requested_at = 0.0
        self._requested_live = False

    def clear(self) -> None:
        self._job.cancel()
        self.drawn = None
        self._request = None

    def surface_for(
        self, scene: Scene, runs: Sequence[Run], framing: Framing, is_hurried: bool
    ) -> ComputedSurface | None:
        """The one at hand, if it is that of this scene or of the same scene at another epoch. A better may follow."""
        is_moving = self._workspace.follower.is_moving
        # What was drawn before a drag may be of another problem, whose plane does not fit this one.
        if is_moving and self.drawn and self.drawn.scene.run.problem.size == scene.run.problem.size:
            return self._during_drag(scene, self.drawn)
        drawn = self.drawn if self.drawn and self.drawn.scene.surface_key == scene.surface_key else None
        self._ask(scene, runs, framing, drawn, live=is_hurried and not scene.is_whole_function)
        return drawn

    def _during_drag(self, scene: Scene, drawn: ComputedSurface) -> ComputedSurface:
        """The plane and the extent hold still. A function that is itself being dragged is quick to draw again."""
        if scene.is_of_function and scene.run.problem is not drawn.scene.run.problem:
            self._job.cancel()
            self._request = None
            found = surface(scene.run.problem, drawn.surface.plane, drawn.extent, _DRAGGED_GRID)
            drawn = ComputedSurface.of(scene, found, drawn.extent)._replace(minima=drawn.minima)
            self.drawn = drawn
        return drawn

    def _ask(
        self, scene: Scene, runs: Sequence[Run], framing: Framing, drawn: ComputedSurface | None, live: bool
    ) -> None:
        """Have the surface computed, unless the same one has been asked for or it is too soon for another."""
        grid = _LIVE_GRID if live else framing.grid
        framed = framing.extent or (framing.aspect, [(run, run.epochs) for run in runs])
        request = scene.surface_key, scene.plane_version, grid, framed
        if request == self._request or (live and self._is_too_soon(has_surface=drawn is not None)):
            return
        self._request = request
        self._requested_at = perf_counter()
        self._requested_live = live
        # A moving run keeps its extent until it leaves it, so that the picture holds still.
        kept_extent = drawn.extent if drawn and live else None
        known_minima = drawn.minima if drawn else ()  # They are found last, and would blink meanwhile.

        def work(checkpoint: Checkpoint) -> Iterator[ComputedSurface]:
            plane = scene.plane()
            extent = framing.extent or scene.extent(plane, runs, framing.aspect, live, kept_extent)
            for found in refinements(scene.run.problem, plane, extent, grid, checkpoint):
                computed = ComputedSurface.of(scene, found, extent)._replace(minima=known_minima)
                yield computed
                if live:
                    return
            yield computed._replace(minima=_minima(computed, checkpoint))

        self._job.start(work, self._take)

    def _is_too_soon(self, has_surface: bool) -> bool:
        """Whether a moving run should do without a new surface for the moment."""
        if not self._requested_live:
            return False
        if self._job.busy:
            return True
        interval = _WATCHED_INTERVAL if self._workspace.runner.watching else _HURRIED_INTERVAL
        return has_surface and perf_counter() < self._requested_at + interval

    def _take(self, drawn: ComputedSurface) -> None:
        self.drawn = drawn
        self.arrived.emit()


def _minima(computed: ComputedSurface, checkpoint: Checkpoint) -> list[Mark]:
    """Only where paths lie on the surface. A dip in any other slice is no minimum for them."""
    scene = computed.scene
    if scene.mode != "two":
        return []
    plane, a, b, costs, _ = computed.surface
    minima = minima_on(scene.run.problem, plane.origin, dict(zip(scene.pair, (a, b), strict=True)), costs, checkpoint)
    low, high = computed.contours.levels[[0, -1]]
    return minimum_marks(minima, high - low, computed.contours.name)
