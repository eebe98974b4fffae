"""What differs between Windows, macOS and Linux for the window."""

import ctypes
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from descentlab_gui.widgets.guard import guarded

# At Python's default of 5 ms, a training thread keeps the window waiting at each of its calls into Qt.
_SWITCH_SECONDS = 0.0002
# Windows waits in whole milliseconds. Anything shorter is no wait at all, and the waiting thread spins.
_WINDOWS_SWITCH_MS = 1


@guarded
class Application(QApplication):
    """macOS hands over a file that was double-clicked or dropped on the Dock as an event, not as an argument."""

    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def switch_threads_often() -> None:
    if sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(_WINDOWS_SWITCH_MS)  # Or else each wait lasts a tick of 16 ms.
        sys.setswitchinterval(_WINDOWS_SWITCH_MS / 1000)
    else:
        sys.setswitchinterval(_SWITCH_SECONDS)
