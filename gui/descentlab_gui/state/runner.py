"""Trains runs in a QThread. The window never hears of an epoch: a timer looks at how far the runs have come."""

from collections.abc import Sequence
from math import inf, log1p
from time import perf_counter, sleep
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from descentlab.common.cancelling import Cancelled
from descentlab.training.run import Run
from descentlab_gui.state.jobs import Job

FRAME_MS = 33
_HURRIED_FRAME_MS = 300  # Training stands aside for every frame, so runs that are wanted at once get few.
# A watched run that uses all its epochs takes this long. Early epochs, where most happens, get more of it.
_WATCH_SECONDS = 4.5
_SLOW_EPOCHS = 6
# A run with a goal rarely uses a huge limit, so it is paced as if the limit were this.
_LIKELY_EPOCHS = 2000
# An epoch that ends within this time of Stop is finished, so that Continue finds the optimiser as it was.
_GRACE_SECONDS = 0.03
# A run with fewer epochs than this is paced as if it had this many, so that it does not crawl.
_FEWEST_PACED_EPOCHS = 30
# A watched run waits in naps no longer than this, so that Pause and Stop are heard at once.
_NAP_SECONDS = 0.02


class _Queued(NamedTuple):
    runs: Sequence[Run]
    single_step: bool


class Runner(QObject):
    frame = Signal()
    state_changed = Signal()
    failed = Signal(object, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runs: tuple[Run, ...] = ()  # Those being trained, or paused.
        self.watching = True
        self._hurried: tuple[Run, ...] = ()
        self._pausing = False
        self._stop_at = inf
        self._unreleased: tuple[Run, ...] = ()  # The latest runs, which are released when others start.
        self._queued: _Queued | None = None
        self.job = Job(self)
        self.job.idle.connect(self._settle)
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw_frame)

    @property
    def running(self) -> bool:
        return self.job.busy

    @property
    def paused(self) -> bool:
        return bool(self.runs) and not self.running

    @property
    def all_runs(self) -> tuple[Run, ...]:
        """Those that are under way, or else waiting for the last ones to stop."""
        return tuple(self._queued.runs) if self._queued else self.runs

    def start(self, runs: Sequence[Run], single_step: bool = False) -> None:
        """Train these side by side, once whatever is running has stopped."""
        if self.running:
            self.stop()
            self._queued = _Queued(runs, single_step)
            self.state_changed.emit()
            return
        for run in self._unreleased:
            if run not in runs:
                self._end(run)
                run.release()
        self.runs = tuple(runs)
        self._unreleased = self.runs
        self._pausing = single_step
        self._stop_at = inf
        self.job.start(
            work=lambda _: self._train(tuple(runs)),
            deliver=lambda _: None,
            fail=lambda error: self.failed.emit(runs, str(error)),
        )
        self._timer.start()
        self.state_changed.emit()

    def hurry(self) -> None:
        """Train the present runs at full speed, whatever the pace."""
        self._hurried = self.all_runs
        self._timer.setInterval(_HURRIED_FRAME_MS if self._hurried else FRAME_MS)

    def pause(self) -> None:
        self._pausing = True

    def stop(self) -> None:
        if self._queued:
            for run in self._queued.runs:
                self._end(run)
        self._queued = None
        self._pausing = True
        self._stop_at = min(self._stop_at, perf_counter())
        if self.paused:
            self._settle()

    def _end(self, run: Run) -> None:
        if not run.record.ending:
            run.stop()

    def _settle(self) -> None:
        self._timer.stop()
        if self._stop_at < inf:
            for run in self.runs:
                self._end(run)
        self.runs = tuple(run for run in self.runs if not run.record.ending)
        queued = self._queued
        self._queued = None
        if queued:
            self.start(queued.runs, queued.single_step)
        else:
            self._hurried = ()
            self._timer.setInterval(FRAME_MS)
            self.state_changed.emit()

    def _draw_frame(self) -> None:
        """Training stands aside meanwhile. Sharing the interpreter, both would spend their time handing it over."""
        with self.job.pulse.right_of_way():
            self.frame.emit()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)

    def _checkpoint(self) -> None:
        self.job.pulse.stand_aside()
        if self._pausing and perf_counter() > self._stop_at + _GRACE_SECONDS:
            raise Cancelled

    def _train(self, runs: tuple[Run, ...]) -> None:
        """The worker thread."""
        began = perf_counter()
        turn = 0
        active = list(runs)
        try:
            while active:
                # One epoch at a time only while watching, or while several runs take turns.
                shared = len(active) > 1
                watching = self.watching and _is_short(active[0])
                for run in active:
                    run.advance(_always if shared or watching else self._interrupted, self._checkpoint)
                active = [run for run in active if not run.record.ending]
                turn = turn + 1
                if watching and active:
                    self._hold_back(active[0], turn, began)
                if self._pausing:
                    return
        except BaseException:
            self._stop_at = perf_counter()
            raise

    def _hold_back(self, run: Run, turn: int, began: float) -> None:
        """Wait until this turn of a watched run is due."""
        while self.watching and not self._pausing and run not in self._hurried:
            wait = began + _due(turn, run) - perf_counter()
            if wait <= 0:
                return
            sleep(min(wait, _NAP_SECONDS))

    def _interrupted(self) -> bool:
        return self._pausing


def _always() -> bool:
    return True


def _planned_epochs(run: Run) -> int:
    stopping = run.experiment.stopping
    return max(1, stopping.max_epochs if stopping.goal is None else min(stopping.max_epochs, _LIKELY_EPOCHS))


def _is_short(run: Run) -> bool:
    """Whether the whole run would be over sooner than watching it takes."""
    if not run.epochs:
        return True
    seconds = run.history["seconds"]
    return bool((seconds[-1] - seconds[0]) / run.epochs * _planned_epochs(run) < _WATCH_SECONDS)


def _due(turn: int, run: Run) -> float:
    """The seconds after its start at which a watched run should have had this many turns."""
    if not _is_short(run):
        return 0.0
    epochs = max(_planned_epochs(run), _FEWEST_PACED_EPOCHS)
    share = log1p(turn / _SLOW_EPOCHS) / log1p(epochs / _SLOW_EPOCHS)
    return _WATCH_SECONDS * min(1.0, share)
