"""Work off the GUI thread. A job that was cancelled or replaced can never deliver a result."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, QThread, Signal

from descentlab.common.cancelling import Cancelled, Checkpoint
from descentlab.common.errors import InputError
from descentlab_gui.state.pulse import Pulse
from descentlab_gui.widgets.guard import guarded

Work = Callable[[Checkpoint], Any]


@guarded
class _Task(QThread):
    produced = Signal()

    def __init__(
        self, work: Work, deliver: Callable[[Any], object], fail: Callable[[Exception], object] | None, pulse: Pulse
    ) -> None:
        super().__init__()
        self.pulse = pulse
        self.work = work
        self.deliver = deliver
        self.fail = fail
        self.results: deque[Any] = deque()
        self.error: Exception | None = None
        self.cancelled = False

    def checkpoint(self) -> None:
        if self.cancelled:
            raise Cancelled
        self.pulse.stand_aside()

    def run(self) -> None:
        try:
            outcome = self.work(self.checkpoint)
            for result in outcome if isinstance(outcome, Generator) else [outcome]:
                self.checkpoint()
                self.results.append(result)
                self.produced.emit()
        except Cancelled:
            pass
        except Exception as error:
            self.error = error


class Job(QObject):
    """Runs one piece of work at a time; starting another cancels the one before."""

    idle = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task: _Task | None = None
        self._next: _Task | None = None
        self._closed = False
        self.pulse = Pulse(self)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def start(
        self, work: Work, deliver: Callable[[Any], object], fail: Callable[[Exception], object] | None = None
    ) -> None:
        """`work` gets a checkpoint to call often. If it is a generator, each thing it yields is delivered.

        `fail` hears of bad input and of files that cannot be used; any other error is unexpected, and raised.
        """
        self.cancel()
        if not self._closed:
            self._next = _Task(work, deliver, fail, self.pulse)
            if self._task is None:
                self._start_next()

    def cancel(self) -> None:
        self._next = None
        if self._task:
            self._task.cancelled = True

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self._closed = True
        self.cancel()
        self.wait()

    def wait(self) -> None:
        if self._task:
            self.pulse.stop()
            self._task.wait()

    def finish(self) -> None:
        """Wait for the work, and deliver its results now."""
        while self._task:
            self.wait()
            QCoreApplication.sendPostedEvents(self)

    def _start_next(self) -> None:
        self._task = self._next
        self._next = None
        if self._task:
            self._task.produced.connect(self._drain, Qt.ConnectionType.QueuedConnection)
            self._task.finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
            self.pulse.start()
            self._task.start()

    def _drain(self) -> None:
        task = self._task
        while task and task.results and not task.cancelled:
            task.deliver(task.results.popleft())

    def _finish(self) -> None:
        task = self._task
        assert task is not None
        self.wait()
        try:
            self._drain()
        finally:
            self._start_next()
        if self._task is None and not self._closed:
            self.idle.emit()
        if task.error and not task.cancelled:
            if not (task.fail and isinstance(task.error, InputError | OSError)):
                raise task.error
            task.fail(task.error)
