"""The commands for a projector: full screen, larger text and lines, the side panel, and what Esc goes back from."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from descentlab_gui.widgets import theme
from descentlab_gui.widgets.keys import in_local_keys

if TYPE_CHECKING:
    from descentlab_gui.window.main_window import MainWindow

AddCommand = Callable[[QMenu, str, str, Callable[[], object]], QAction]


def use_remembered_scale() -> None:
    stored = str(QSettings().value("scale", ""))
    theme.set_scale(next((scale for scale in theme.SCALES if str(scale) == stored), 1.0))


class Presenting(QObject):
    def __init__(self, window: "MainWindow", menu: QMenu, add: AddCommand, stop: QAction) -> None:
        super().__init__(window)
        self._window = window
        self._stop = stop
        self.full_screen = add(menu, "&Full screen", "F11", self._toggle_full_screen)
        self.full_screen.setCheckable(True)
        self.side_panel = add(menu, "Side &panel", "Ctrl+B", self._toggle_side_panel)
        self.side_panel.setCheckable(True)
        self.larger = add(menu, "&Larger text and lines", "Ctrl++ Ctrl+=", lambda: self._change_scale(1))
        self.smaller = add(menu, "Sm&aller text and lines", "Ctrl+-", lambda: self._change_scale(-1))
        self.usual = add(menu, "&Usual size", "Ctrl+0", lambda: self._use_scale(1.0))
        self._escape = QAction(self)
        self._escape.setShortcut(QKeySequence(Qt.Key.Key_Escape))
        self._escape.triggered.connect(lambda: self._go_back())
        window.addAction(self._escape)
        menu.aboutToShow.connect(self.refresh)
        for signal in (window.enlarger.changed, window.workspace.player.changed, window.animator.progressed):
            signal.connect(self.refresh)
        stop.enabledChanged.connect(lambda _: self.refresh())

    def refresh(self) -> None:
        scale = theme.current().scale
        self.full_screen.setChecked(self._window.isFullScreen())
        self.side_panel.setChecked(not self._window.help_panel.isHidden())
        self.larger.setEnabled(scale < theme.SCALES[-1])
        self.smaller.setEnabled(scale > theme.SCALES[0])
        self._escape.setEnabled(bool(self._ways_back()))  # Otherwise the key is left to whatever has the keyboard.

    def _ways_back(self) -> list[Callable[[], object]]:
        """Esc takes the first. A look at an enlarged plot ends before the run that it shows does."""
        window = self._window
        player = window.workspace.player
        ways: list[tuple[bool, Callable[[], object]]] = [
            (window.animator.job.busy, window.animator.cancel),
            (window.enlarger.figure is not None, window.enlarger.go_back),
            (self._stop.isEnabled(), self._stop.trigger),
            (player.playing, player.pause),
            (window.isFullScreen(), self._toggle_full_screen),
        ]
        return [way for is_open, way in ways if is_open]

    def _go_back(self) -> None:
        for way in self._ways_back()[:1]:
            way()

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.refresh()

    def _toggle_side_panel(self) -> None:
        self._window.help_panel.setVisible(self._window.help_panel.isHidden())

    def _change_scale(self, steps: int) -> None:
        place = theme.SCALES.index(theme.current().scale) + steps
        self._use_scale(theme.SCALES[min(max(place, 0), len(theme.SCALES) - 1)])

    def _use_scale(self, scale: float) -> None:
        QSettings().setValue("scale", str(scale))
        theme.set_scale(scale)
        self._window.workspace.tell(in_local_keys(f"Text and lines at {scale:.0%}. Ctrl+0 gives the usual size."))
