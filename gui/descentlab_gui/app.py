"""Start-up."""

import argparse
import gc
import signal
import sys
from importlib.resources import files
from pathlib import Path

from descentlab import __version__

# A timer collects garbage on the GUI thread. It takes the young generation beyond this many objects, and each older
# generation beyond this many collections of the one before.
_MOST_YOUNG_OBJECTS = 2000
_MOST_COLLECTIONS = 3


def main() -> int:
    parser = argparse.ArgumentParser(prog="descentlab", description="Train small neural networks and watch them learn.")
    parser.add_argument("file", nargs="?", type=Path, help="a table, a project or a model to open")
    parser.add_argument("--example", metavar="NAME", help="open an example; a wrong name lists them")
    parser.add_argument("--version", action="version", version=f"Descent Lab {__version__}")
    arguments = parser.parse_args()
    gc.disable()  # Nothing that start-up makes is garbage, and looking for it costs a tenth of the time.

    # This brings numpy and most of the core. They come before PySide, which reads the source of all that follows it.
    from descentlab.project.examples import EXAMPLES

    # isort: split
    from PySide6.QtCore import Qt, QTimer

    from descentlab_gui.widgets.restyling import sheet_lifted
    from descentlab_gui.window.desktop import Application
    from descentlab_gui.window.failures import Failures
    from descentlab_gui.window.main_window import MainWindow
    from descentlab_gui.window.warming import Warming

    if arguments.example not in (None, *EXAMPLES):
        parser.error(f"there is no example {arguments.example!r}; choose from {', '.join(EXAMPLES)}")
    application = Application(sys.argv)  # Or else macOS would hand over the file a second time.
    configure_process()
    with sheet_lifted(application):
        window = MainWindow()
    failures = Failures()
    # Queued, since an error may come in the middle of painting, when no widget may be shown.
    failures.happened.connect(window.show_failure, Qt.ConnectionType.QueuedConnection)
    failures.install()
    if arguments.example:
        window.documents.open_example(arguments.example)
    window.offer_unsaved_work()
    window.show()
    Warming(window)
    application.file_opened.connect(window.documents.open)
    if arguments.file:
        window.documents.open(arguments.file)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    gc.freeze()
    return application.exec()


def configure_process() -> None:
    """What a window needs of the process. The application must exist."""
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication

    from descentlab_gui.widgets import theme
    from descentlab_gui.window.desktop import switch_threads_often
    from descentlab_gui.window.presenting import use_remembered_scale

    QGuiApplication.setOrganizationName("descentlab")
    QGuiApplication.setApplicationName("descentlab")
    QGuiApplication.setApplicationVersion(__version__)
    QGuiApplication.setDesktopFileName("descentlab")
    if not QFontDatabase.families():
        # A bare system has no fonts at all; the typesetter's package brings one.
        QFontDatabase.addApplicationFont(str(files("ziafont.fonts") / "DejaVuSans.ttf"))
        QGuiApplication.setFont(QFont("DejaVu Sans", 9))
    QGuiApplication.setWindowIcon(theme.icon("descentlab"))
    theme.apply(str(QSettings().value("theme", "system")))
    use_remembered_scale()
    QGuiApplication.styleHints().colorSchemeChanged.connect(
        lambda: theme.apply(str(QSettings().value("theme", "system")))
    )
    switch_threads_often()
    # A collection that a worker thread set off could destroy Qt objects there, which crashes.
    gc.disable()
    collector = QTimer(QGuiApplication.instance(), interval=1000)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young <= _MOST_YOUNG_OBJECTS:
        return
    if old > _MOST_COLLECTIONS:
        gc.collect(generation=2)
    elif middle > _MOST_COLLECTIONS:
        gc.collect(generation=1)
    else:
        gc.collect(generation=0)
