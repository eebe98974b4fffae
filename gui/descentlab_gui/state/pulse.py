"""Lets a worker stand aside during a long turn of the event loop, which sharing the interpreter would double."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import Condition
from time import perf_counter

from PySide6.QtCore import QObject, QTimer

_BEAT_MS = 10
_LATE_SECONDS = 0.03
_GIVEN_UP_SECONDS = 0.12  # The window's thread may itself be waiting for the worker.


class Pulse(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._late_from = inf
        self._beaten = Condition()
        self._timer = QTimer(self, interval=_BEAT_MS)
        self._timer.timeout.connect(self._beat)

    def start(self) -> None:
        self._beat()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._be_late_from(inf)

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        """For work of the window that is known to be long, such as a frame. The worker stands aside for all of it."""
        self._be_late_from(perf_counter())
        try:
            yield
        finally:
            self._beat()

    def stand_aside(self) -> None:
        """For the worker's thread."""
        if not self._is_on_time():
            with self._beaten:
                self._beaten.wait_for(self._is_on_time, self._late_from + _GIVEN_UP_SECONDS - perf_counter())

    def _is_on_time(self) -> bool:
        return perf_counter() < self._late_from

    def _beat(self) -> None:
        self._be_late_from(perf_counter() + _LATE_SECONDS)

    def _be_late_from(self, moment: float) -> None:
        with self._beaten:
            self._late_from = moment
            self._beaten.notify_all()
