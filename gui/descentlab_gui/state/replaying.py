"""Finds the weights of an epoch that a run did not keep, by replaying it in another thread."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject

from descentlab.common.arrays import Floats
from descentlab.training.replay import Replay
from descentlab.training.run import Run
from descentlab_gui.state.jobs import Job


class ReplayedWeights(NamedTuple):
    run: Run
    epoch: int
    weights: Floats


class Replaying(QObject):
    def __init__(self, parent: QObject, found: Callable[[], object]) -> None:
        super().__init__(parent)
        self._job = Job(self)
        self._announce = found
        self._replay: Replay | None = None
        self.exact: ReplayedWeights | None = None

    def cancel(self) -> None:
        self._job.cancel()

    def replay_of(self, run: Run) -> Replay:
        if self._replay is None or self._replay.run is not run:
            self._replay = Replay(run)
        return self._replay

    def find(self, run: Run, epoch: int) -> None:
        replay = self.replay_of(run)
        self._job.start(
            work=lambda checkpoint: ReplayedWeights(run, epoch, replay.weights(epoch, checkpoint)),
            deliver=self._found,
            fail=lambda _: None,  # The nearest kept weights stay on show.
        )

    def _found(self, exact: ReplayedWeights) -> None:
        self.exact = exact
        self._announce()
