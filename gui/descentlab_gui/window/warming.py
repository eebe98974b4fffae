"""Gets ready what the first screen did without, so that no view has to be imported and built when it is wanted."""

import gc
from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from descentlab.common.cancelling import Checkpoint
from descentlab_gui.state.jobs import Job
from descentlab_gui.widgets.typeset import formula_svg

if TYPE_CHECKING:
    from descentlab_gui.window.main_window import MainWindow

_FIRST_WAIT_MS = 100  # The first screen is painted first.
_BETWEEN_PARTS_MS = 20
# These know nothing of Qt, so another thread may import them.
_SLOW_MODULES = (
    "charset_normalizer",
    "descentlab.autofit.search",
    "descentlab.export",
    "descentlab.model.best.optimum",
    "descentlab.model.comparison",
    "descentlab.model.predictions",
    "descentlab.project.files.project_file",
)
# These make classes of Qt, so each takes a turn of the GUI thread. The Model view comes after its largest pages.
_VIEW_MODULES = "data.view", "model.accuracy", "model.inputs", "model.predict", "model.view"


class Warming(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._job = Job(self)
        self._parts: deque[Callable[[], object]] = deque(
            [
                *(partial(import_module, f"descentlab_gui.views.{name}") for name in _VIEW_MODULES),
                *(partial(window.view, name) for name in ("Data", "Model", "Step", "Compare")),
                *(partial(self._page, name) for name in ("Auto-fit", "Accuracy", "Inputs")),
                partial(self._page, "Accuracy", has_classes=True),
            ]
        )
        self._timer = QTimer(self, interval=_BETWEEN_PARTS_MS, singleShot=True)
        self._timer.timeout.connect(self._build_next)
        self._built: QWidget | None = None
        QTimer.singleShot(_FIRST_WAIT_MS, self, lambda: self._job.start(_import, lambda _: self._timer.start()))

    @property
    def is_done(self) -> bool:
        return not (self._parts or self._built)

    def _page(self, name: str, has_classes: bool = False) -> QWidget:
        page: QWidget = self._window.view("Model").page_for(name, has_classes)
        return page

    def _build_next(self) -> None:
        """A part is built in one turn and styled in the next. Neither comes in the middle of a run or a drag."""
        if not (self._window.workspace.runner.running or QApplication.mouseButtons()):
            if self._built:
                self._built.ensurePolished()
                self._built = None
            else:
                part = self._parts.popleft()()
                self._built = part if isinstance(part, QWidget) else None
            gc.freeze()  # All this stays for good, and a collection would pause to look through it.
        if self._window.isVisible() and not self.is_done:
            self._timer.start()


def _import(checkpoint: Checkpoint) -> None:
    for name in _SLOW_MODULES:
        checkpoint()
        import_module(name)
    formula_svg("x", "black", 10)  # The typesetter reads its font.
