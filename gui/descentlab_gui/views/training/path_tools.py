"""What starts and steers the paths of a plot: a click, the ticked optimisers, a start to drag, and sliders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QMargins
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from descentlab.common.arrays import Floats
from descentlab.common.errors import InputError
from descentlab.optimise import dials
from descentlab.optimise.catalogue import describe
from descentlab.problems.plane import Plane
from descentlab.project.project import Entry
from descentlab.project.reworking import readings, with_dial, with_start
from descentlab.training.experiment import Experiment
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.dragging import FreeDragger
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.paths import STARTS, starts_of
from descentlab_gui.views.training.surface_controls import StarterChooser
from descentlab_gui.widgets.dial import Dial, round_values
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import row

_OTHERS = "The other paths from the same start"
_MARGINS = QMargins(2, 7, 2, 2)  # A legend may lie just above.
_DIALS: dict[dials.Dial, tuple[str, str, Floats]] = {
    "rate": (
        "Rate",
        f"The selected path's learning rate. {_OTHERS} change theirs in proportion. "
        "Gradient descent then takes fixed steps.",
        round_values(1e-6, 10),
    ),
    "momentum": (
        "Momentum",
        f"The selected path's momentum. {_OTHERS} follow, if theirs is the same.",
        np.arange(100) / 100,
    ),
    "damping": (
        "Damping",
        f"The selected path's damping. {_OTHERS} change theirs in proportion.",
        round_values(1e-8, 1e3),
    ),
}
_PLACE_DIGITS = 3  # A point is picked to within this power of ten of the plot's width, which is about a pixel.


class _BeforeClick(NamedTuple):
    merge: str
    selected: Entry | None
    moved_by_user: bool


class _HeldStart(NamedTuple):
    start: Floats
    plane: Plane  # The one on show may come to be another problem's, as after an undo.
    carried: list[int]  # The numbers of the runs that begin at it.


@guarded
class PathTools(QWidget):
    """The row of sliders. Its `starters` may be laid out elsewhere."""

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__()
        self._workspace = workspace
        self._canvas = canvas
        self._plane: Plane | None = None
        self._entries: list[Entry] = []
        self._held: _HeldStart | None = None
        self._clicks = count()
        self._before_click: _BeforeClick | None = None
        self.starts: list[Floats] = []
        self.starters = StarterChooser(workspace)
        self.dials = {dial: self._dial(dial) for dial in _DIALS}
        self.setLayout(row(*((dial, 1) for dial in self.dials.values()), gap=12))
        self.setContentsMargins(_MARGINS)
        self.dragger = FreeDragger(canvas, STARTS)
        self.dragger.grabbed.connect(self._grab_start)
        self.dragger.dragged.connect(self._drag_start)
        self.dragger.released.connect(workspace.follower.release)
        self.dragger.tapped.connect(lambda position: self.launch(self.starts[position]))
        canvas.clicked.connect(self._click)
        canvas.pressed.connect(self._take_back_click)

    def showEvent(self, event: QShowEvent) -> None:
        self.retheme()

    def retheme(self) -> None:
        """The plot keeps its size when a first path brings sliders."""
        tallest = max(dial.sizeHint().height() for dial in self.dials.values())
        self.setMinimumHeight(tallest + _MARGINS.top() + _MARGINS.bottom())

    def _dial(self, name: dials.Dial) -> Dial:
        dial = Dial(*_DIALS[name], widest="0.99" if name == "momentum" else "0.000123")
        if name != "momentum":
            dial.step_finely()
        dial.grabbed.connect(self._workspace.follower.grab)
        dial.released.connect(self._workspace.follower.release)
        dial.turned.connect(partial(self._turn, name))
        return dial

    def show_paths(self, plane: Plane | None, entries: Sequence[Entry], can_steer: bool = True) -> None:
        """`plane` is that of the picture, if it is up to date."""
        self._plane = plane if can_steer else None
        self._entries = list(entries) if can_steer else []
        self.starts = starts_of(self._workspace, entries)
        self.dragger.is_enabled = self._plane is not None
        self.setVisible(can_steer)
        self.starters.setVisible(can_steer)
        self.starters.refresh()
        steered = self._steered()
        for name, dial in self.dials.items():
            found = readings(name, steered)
            values = list(found.values()) if any(self._is_in_play(entry, steered) for entry in found) else []
            dial.setVisible(bool(values) or dial.slider.isSliderDown())
            if values:
                dial.show_value(values[-1])

    def _is_in_play(self, entry: Entry, steered: Sequence[Entry]) -> bool:
        """On a function, an earlier path whose method is no longer ticked brings no slider until it is selected."""
        setup = self._workspace.setup
        ticked = {each.key for each in self._workspace.project.starters.optimisers(setup.optimiser)}
        return not setup.source.function or entry is steered[-1] or entry.run.experiment.optimiser.key in ticked

    def _steered(self) -> list[Entry]:
        """The selected run, which comes last, and the others from its start. With none selected, the latest's."""
        entries = sorted(self._entries, key=lambda entry: (entry is self._workspace.selected, entry.number))
        return [entry for entry in entries if np.array_equal(entry.run.start, entries[-1].run.start)]

    def _turn(self, dial: dials.Dial, value: float) -> None:
        numbers = [entry.number for entry in self._steered()]
        self._workspace.follower.ask(partial(with_dial, numbers=numbers, dial=dial, value=value), f"{dial} {numbers}")

    def _grab_start(self, position: int) -> None:
        assert self._plane is not None
        start = self.starts[position]
        carried = [entry.number for entry in self._entries if np.array_equal(entry.run.start, start)]
        self._held = _HeldStart(start, self._plane, carried)
        self._hold_picture()
        self._workspace.follower.grab()

    def _hold_picture(self) -> None:
        """A network's surface would frame the new paths, and move from under the hand. A function's holds still."""
        if not self._workspace.setup.source.function:
            self._canvas.moved_by_user = True

    def _drag_start(self, a: float, b: float) -> None:
        if self._plane and (held := self._held):
            start = held.plane.moved(held.start, self._picked(a, b))
            self._workspace.follower.ask(partial(with_start, numbers=held.carried, old=held.start, new=start), "")

    def _click(self, a: float, b: float, mark: object) -> None:
        if self._plane:
            self.launch(self._plane.weights_at(self._picked(a, b)))

    def _take_back_click(self, is_double: bool) -> None:
        """A click starts its runs at once, without waiting to see whether it is half of a double click."""
        before = self._before_click
        self._before_click = None
        if is_double and before and self._workspace.take_back(before.merge):
            self._workspace.select(before.selected)
            self._canvas.moved_by_user = before.moved_by_user

    def _picked(self, a: float, b: float) -> Floats:
        """Without the digits that a mouse cannot mean."""
        decimals = [_PLACE_DIGITS - int(np.floor(np.log10(high - low))) for low, high in self._canvas.ranges]
        return np.array([round(place, own) for place, own in zip((a, b), decimals, strict=True)])

    def launch(self, start: Floats) -> None:
        """Start those of the ticked optimisers that can, and say why any other cannot."""
        workspace = self._workspace
        if workspace.preparing or workspace.preview is None or self._plane is None:
            return  # The surface on show is still that of the data before.
        setup = workspace.setup
        base = replace(workspace.two_weights() or workspace.preview.experiment, start=start)
        experiments: dict[str, Experiment] = {}
        refusals = []
        for optimiser in workspace.project.starters.optimisers(setup.optimiser):
            experiment = replace(base, optimiser=optimiser)
            try:
                experiment.check_trainable()
                experiments[describe(optimiser) + (", two weights" if base.free else "")] = experiment
            except InputError as error:
                refusals.append(str(error))
        if experiments:
            merge = f"click {next(self._clicks)}"
            self._before_click = _BeforeClick(merge, workspace.selected, self._canvas.moved_by_user)
            self._hold_picture()
            if setup.start:
                workspace.edit(merge, setup=replace(setup, start=tuple(start.tolist())))
            workspace.launch(experiments, merge=merge)
        if refusals:
            workspace.tell(refusals[0])
