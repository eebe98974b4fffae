"""Work that only the GUI thread may do, such as making many widgets, done a little in each turn of the event loop."""

from collections import deque
from collections.abc import Callable, Iterable
from time import perf_counter

from PySide6.QtCore import QObject, QTimer

_TURN_SECONDS = 0.015  # What a turn makes must also be laid out and painted, which takes as long again.
_BETWEEN_TURNS_MS = 5


class Turns(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: deque[Callable[[], object]] = deque()
        self._timer = QTimer(self, interval=_BETWEEN_TURNS_MS, singleShot=True)
        self._timer.timeout.connect(self._take_turn)

    @property
    def busy(self) -> bool:
        return bool(self._steps)

    def start(self, steps: Iterable[Callable[[], object]]) -> None:
        """These take the place of any that are still waiting. The first is done in a later turn."""
        self._steps = deque(steps)
        self._timer.start()

    def cancel(self) -> None:
        self._steps.clear()

    def _take_turn(self) -> None:
        deadline = perf_counter() + _TURN_SECONDS
        while self._steps and perf_counter() < deadline:
            self._steps.popleft()()
        if self._steps:
            self._timer.start()
