"""The cost surface, as contours or in relief, with the paths on it."""

from PySide6.QtCore import QTimer, Signal

from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.function import Function
from descentlab.problems.problem import Problem
from descentlab.project.project import Entry
from descentlab.training.run import Run
from descentlab.training.surface import largest_pair
from descentlab_gui.plots.extent import SteadyAspect, users_extent
from descentlab_gui.plots.marks import Picture, Points
from descentlab_gui.plots.relief_plot import ReliefPlot
from descentlab_gui.plots.unfolding import unfolded
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.diagram import DiagramCard
from descentlab_gui.views.pictures.paths import path_marks, start_marks, starts_of
from descentlab_gui.views.training.path_tools import PathTools
from descentlab_gui.views.training.surface_controls import PairChooser
from descentlab_gui.views.training.surface_maker import ComputedSurface, Framing, SurfaceMaker
from descentlab_gui.views.training.surface_scene import EQUATION_MODES, FUNCTION_MODES, MODES, Scene
from descentlab_gui.widgets.controls import Caption, Choice
from descentlab_gui.widgets.layout import boxed, row

# Points along each side of the surface: in its card, and when it fills the window or is that of a function.
_GRID = 100
_FULL_GRID = 200
# Dragging and resizing send many signals. Those within this time lead to one refresh.
_REFRESH_DELAY_MS = 30
_OF_A_FIT = (
    "Cost surface",
    "The cost over two parameters, or over a plane through the weights. Drag to pan, scroll to zoom.",
)
_OF_A_FUNCTION = "Function", "The function's value over two of its variables. Drag to pan, scroll to zoom."


class SurfacePlot(ReliefPlot):
    filled = Signal(bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(*_OF_A_FIT)
        self._workspace = workspace
        self._maker = SurfaceMaker(workspace, self)
        self._maker.arrived.connect(self.refresh)
        self._aspect = SteadyAspect(self)
        self.is_current = False
        self._controls_show: object = None
        self._focus: Run | None = None
        self._pair = (0, 1)
        self._pair_chosen = False  # By the user. Until then the pair is the two largest weights.
        self._pair_epoch: int | None = None  # The epoch at which those were the largest.
        self._next_axis = 0
        self._make_controls()
        self._lay_out()
        self._refresh_timer = QTimer(self, singleShot=True, interval=_REFRESH_DELAY_MS)
        self._refresh_timer.timeout.connect(self.refresh)
        self.canvas.reframed.connect(self._schedule)
        self.canvas.view.sigResized.connect(self._schedule)

    def _make_controls(self) -> None:
        self.mode = Choice(
            "What the surface shows",
            "Each mode is true in a different way; the line below the plot says how.",
            MODES,
            self._show_choices,
        )
        self.mode.choose("slice")
        self.pairs = PairChooser(self._choose_weight)
        self.tools = PathTools(self._workspace, self.canvas)
        self.starters = self.tools.starters
        self.in_relief.toggled.connect(self._show_choices)
        self.fill = self.enlarge
        self.enlarged.connect(self._fill)
        self.add_control(self.starters)
        self.add_control(self.in_relief)

    def _lay_out(self) -> None:
        self.caption = Caption()
        self._choices = boxed(row(self.mode, (self.pairs, 1), gap=4, margin=2))
        self.rows.insertWidget(1, self._choices)
        self.rows.addWidget(self.tools)
        self.rows.addWidget(self.caption)
        self.network = DiagramCard("Pick weights", "Click a link to put its weight on an axis; the axes take turns.")
        self.companions = [self.network]
        self.network.diagram.picked.connect(lambda index: self._choose_weight(self._next_axis, index))

    @property
    def drawn(self) -> ComputedSurface | None:
        return self._maker.drawn

    def caption_for(self, run: Run) -> str:
        """For a report. Empty if the picture is not of this run's result."""
        if not (self.drawn and self.is_current):
            return ""
        scene = self.drawn.scene
        is_all_of_it = scene.is_whole_function and scene.run.problem is run.problem and self._workspace.epoch is None
        is_shown = is_all_of_it or (scene.run, scene.epoch) == (run, run.kept_epoch)
        return scene.caption(self.drawn.surface, with_hint=False) if is_shown else ""

    def refresh(self) -> None:
        workspace = self._workspace
        run = workspace.focus
        self.entitle(*(_OF_A_FUNCTION if workspace.setup.source.function else _OF_A_FIT))
        if workspace.nearly_ready:
            self.is_current = False
            return
        if run is None or "surface" not in workspace.kind.plots:
            self._show_no_run()
            return
        live = workspace.runner.running
        if run is not self._focus:
            self._turn_to(run)
        self._pick_largest_pair(run, live)
        epoch, weights = workspace.weights_of(run)
        scene = Scene(run, self.mode.value, self._pair, epoch, weights)
        self._update_controls(scene, live)
        entries = scene.entries(workspace)
        runs = [entry.run for entry in entries]
        is_hurried = live or workspace.player.hurries(self)
        drawn = self._maker.surface_for(scene, runs, self._framing(scene, entries), is_hurried)
        self.is_current = drawn is not None
        can_steer = scene.mode == "two" or scene.is_of_function
        # While the next surface is made, the sliders stay. But a click must not go by the one before.
        self.tools.show_paths(drawn.surface.plane if drawn else None, entries, can_steer)
        if drawn:
            self._draw(scene, drawn, entries)

    def _framing(self, scene: Scene, entries: list[Entry]) -> Framing:
        grid = _FULL_GRID if self.fill.isChecked() or scene.is_of_function else _GRID
        runs = [entry.run for entry in entries]
        subject = scene.surface_key, scene.epoch, *runs
        aspect = 1.0 if self.in_relief.isChecked() else self._aspect.for_picture_of(subject)
        starts = starts_of(self._workspace, entries)
        return Framing(grid, aspect, users_extent(self.canvas) or scene.function_extent(starts, runs, aspect))

    def _draw(self, scene: Scene, drawn: ComputedSurface, entries: list[Entry]) -> None:
        workspace = self._workspace
        plane = drawn.surface.plane
        marks = path_marks(workspace, plane, entries, is_shadow=scene.mode != "two")
        if not (marks or scene.is_of_function):
            a, b = plane.project(scene.weights[None]).T
            marks.append(Points("These weights", "ink", a, b, size=10, legend="never"))
        marks += start_marks(workspace, plane, entries)
        x_axis, y_axis = scene.axes(drawn.extent)
        self.caption.say(scene.caption(drawn.surface, with_hint=not self.in_relief.isChecked()))
        live = workspace.runner.running or workspace.follower.is_moving
        self._show(
            Picture([drawn.contours, *drawn.minima, *unfolded(marks, workspace.epoch)], x_axis, y_axis, live=live)
        )

    def _show(self, picture: Picture) -> None:
        self.show_picture(picture)
        self.colour_bar.show_picture(picture)
        self.relief.show_picture(picture)

    def _show_no_run(self) -> None:
        self._maker.clear()
        self.is_current = False
        self.tools.show_paths(None, [], can_steer=False)
        self._focus = None
        self.caption.say("")
        self._show(Picture(message="Preparing the data…" if self._workspace.preparing else "See Setup."))

    def _turn_to(self, run: Run) -> None:
        """Suit the mode and the pair to a run that has just come into focus."""
        before = self._focus.problem if self._focus else None
        if isinstance(run.problem, Function):
            self._turn_to_function(run.problem, before)
            self._focus = run
            return
        if isinstance(run.problem, EquationFit) and not run.experiment.free:
            self._turn_to_equation(run.problem, before)
            self._focus = run
            return
        self.mode.offer(EQUATION_MODES if isinstance(run.problem, EquationFit) else MODES)
        if type(before) is not type(run.problem):
            self.mode.choose("slice")
        is_same_shape = self._focus is not None and str(self._focus.problem) == str(run.problem)
        if not is_same_shape:
            self._pair_chosen = False
        free = run.experiment.free
        if free:
            if set(free) != set(self._pair):
                self._pair = (free[0], free[1])
            self.mode.choose("two")
        else:
            if self.mode.value == "two" and run is not self._workspace.preview:
                self.mode.choose("slice")
            self.canvas.moved_by_user = False
        self._focus = run
        self._pair_epoch = None

    def _turn_to_function(self, function: Function, before: Problem | None) -> None:
        """The view stays for its other runs, and while a slider changes it."""
        if function is not before and not self._workspace.follower.is_moving:
            self.canvas.moved_by_user = False
        if not (isinstance(before, Function) and before.variables == function.variables):
            self._pair = (0, 1)
            self.mode.offer(MODES if function.size == 2 else FUNCTION_MODES)
            self.mode.choose("two" if function.size == 2 else "slice")

    def _turn_to_equation(self, fit: EquationFit, before: Problem | None) -> None:
        self.mode.offer(EQUATION_MODES)
        if not (isinstance(before, EquationFit) and before.free == fit.free):
            self._pair = fit.usual_pair
        if fit is not before or fit.size > 2:
            self.canvas.moved_by_user = False
            self.mode.choose("two" if fit.size == 2 else "slice")

    def _pick_largest_pair(self, run: Run, live: bool) -> None:
        if run.experiment.free or self._pair_chosen or isinstance(run.problem, Function | EquationFit):
            return
        # While a run moves the axes stay, or the picture would jump whenever another weight took the lead.
        if self._pair_epoch is None or (not live and self._pair_epoch != run.kept_epoch):
            self._pair = largest_pair(run.flat_weights)
            self._pair_epoch = run.kept_epoch

    def _update_controls(self, scene: Scene, live: bool) -> None:
        has_pair = scene.mode != "principal"
        wanted = scene.run, scene.mode, scene.pair
        if wanted != self._controls_show:
            self._controls_show = wanted
            self.pairs.show_pair(scene.run, scene.pair)
            self.pairs.setEnabled(has_pair)
            self._choices.setVisible(not scene.is_whole_function)
        trains_pair = scene.mode == "two" and not scene.is_whole_function
        self._workspace.chosen_pair = scene.run, scene.pair if trains_pair else ()
        if self.network.isVisible() and not live and "network" in self._workspace.kind.plots:
            self.network.show_weights(scene.run, scene.weights, scene.pair if has_pair else ())

    def _schedule(self, *details: object) -> None:
        if not self._refresh_timer.isActive():
            self._refresh_timer.start()

    def _show_choices(self, *details: object) -> None:
        self.refresh()

    def _fill(self, filling: bool) -> None:
        self.filled.emit(filling)
        self.refresh()

    def _choose_weight(self, axis: int, index: int) -> None:
        other = self._pair[1 - axis]
        if other == index:
            other = self._pair[axis]  # Choosing the other axis's weight swaps the two.
        self._pair = (index, other) if axis == 0 else (other, index)
        self._pair_chosen = True
        self._next_axis = 1 - axis
        self.canvas.moved_by_user = False
        if self.mode.value == "principal":
            self.mode.choose("slice")
        self.refresh()
