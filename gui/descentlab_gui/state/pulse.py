"""Lets a worker stand aside during a long turn of the event loop, which sharing the interpreter would double."""

from math import inf
from time import perf_counter, sleep

from PySide6.QtCore import QObject, QTimer

_BEAT_MS = 10
_LATE_SECONDS = 0.03
_GIVEN_UP_SECONDS = 0.15  # The window's thread may itself be waiting for the worker.
_NAP_SECONDS = 0.002


class Pulse(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._last_beat = -inf
        self._timer = QTimer(self, interval=_BEAT_MS)
        self._timer.timeout.connect(self._beat)

    def start(self) -> None:
        self._beat()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._last_beat = -inf

    def stand_aside(self) -> None:
        """For the worker's thread."""
        while _LATE_SECONDS < perf_counter() - self._last_beat < _GIVEN_UP_SECONDS:
            sleep(_NAP_SECONDS)

    def _beat(self) -> None:
        self._last_beat = perf_counter()
