"""Plays the selected run back, by moving the inspected epoch on with the clock."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from descentlab.training.run import Run
from descentlab_gui.state.runner import FRAME_MS

if TYPE_CHECKING:
    from descentlab_gui.state.workspace import Workspace

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
# At the usual speed a run takes this long, unless it has so few epochs that it would crawl.
_SECONDS = 10.0
_FEWEST_EPOCHS_A_SECOND = 3.0
# The plots get up to this long to work out one epoch before the next is asked for.
_LONGEST_WAIT = 0.5


class Player(QObject):
    changed = Signal()

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.speed = 1.0
        self.is_drawn: Callable[[], bool] = lambda: True  # Whether the plots have caught up with the epoch.
        self.filmed: object = None  # The plot of which an animation is being made.
        self._run: Run | None = None
        self._position = 0.0  # In epochs, with a fraction.
        self._shown = 0
        self._moved_at = 0.0
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)
        workspace.changed.connect(self._stop_if_left)

    @property
    def playing(self) -> bool:
        return self._run is not None

    @property
    def can_play(self) -> bool:
        entry = self._workspace.selected
        return bool(entry and entry.run.epochs) and not self._workspace.runner.running

    def hurries(self, plot: object) -> bool:
        """Whether the epochs follow each other too quickly for this plot to be drawn finely."""
        return self.playing or self.filmed not in (None, plot)

    def toggle(self) -> None:
        """It starts from the inspected epoch or, if that is the last, from the beginning."""
        entry = self._workspace.selected
        if self.playing:
            self.pause()
        elif entry and self.can_play:
            epoch = self._workspace.epoch
            self._run = entry.run
            self._position = 0 if epoch is None or epoch >= entry.run.epochs else epoch
            self._moved_at = perf_counter()
            self._show(int(self._position))
            self._timer.start()
            self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self._run = None
            self.changed.emit()
            self._workspace.frame.emit()  # Plots that were drawn roughly for speed now take their time.

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def change_speed(self, steps: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)])

    def _stop_if_left(self) -> None:
        workspace = self._workspace
        if not (workspace.focus is self._run and self.can_play and workspace.epoch is not None):
            self.pause()

    def _advance(self) -> None:
        self._stop_if_left()
        run = self._run
        waited = perf_counter() - self._moved_at
        if run is None or (waited < _LONGEST_WAIT and not self.is_drawn()):
            return
        if (epoch := self._workspace.epoch) is not None and epoch != self._shown:
            # The slider was dragged.
            self._position = epoch
            self._shown = epoch
        self._moved_at += waited
        rate = self.speed * max(run.epochs / _SECONDS, _FEWEST_EPOCHS_A_SECOND)
        self._position += rate * min(waited, _LONGEST_WAIT)
        # Only epochs whose weights were kept, since any other would have to be replayed.
        kept, _ = run.record.trail.near(int(self._position))
        if kept > self._shown:
            self._show(kept)
        if kept >= run.epochs:
            self.pause()

    def _show(self, epoch: int) -> None:
        self._shown = epoch
        self._workspace.inspect(epoch)
