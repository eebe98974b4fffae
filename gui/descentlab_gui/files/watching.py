"""Notices that the open table's file has been changed by another program."""

from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from descentlab.project.setup import FileStamp, Source
from descentlab_gui.state.workspace import Workspace

# Asking costs next to nothing and, unlike Qt's watcher, outlives the renaming by which most programs save.
_LOOK_MS = 1500


class FileWatch(QObject):
    news = Signal(str)  # The name of the file while it has changed, and otherwise "".

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._source = workspace.setup.source
        self._accepted: WeakKeyDictionary[Source, FileStamp | None] = WeakKeyDictionary()
        self._said = ""
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self.look)
        self._timer.start()
        workspace.changed.connect(self._follow)

    def look(self) -> None:
        """A file that is gone is no news, as there is nothing to reload."""
        source = self._source
        stamp = FileStamp.of(Path(source.path)) if source.stamp else None
        has_changed = stamp not in (None, source.stamp, self._accepted.get(source))
        name = Path(source.path).name if has_changed else ""
        if name != self._said:
            self._said = name
            self.news.emit(name)

    def accept(self) -> None:
        """Say no more of the file until it changes again."""
        self._accepted[self._source] = FileStamp.of(Path(self._source.path))
        self.look()

    def _follow(self) -> None:
        if self._workspace.setup.source is not self._source:
            self._source = self._workspace.setup.source
            self.look()
