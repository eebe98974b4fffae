"""Changes the application's style sheet without a pause. Nine widgets in ten are out of sight, and can wait."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from descentlab_gui.widgets.turns import Turns


def restyle(application: QApplication, sheet: str) -> None:
    """Widgets that paint or measure themselves are told through their `retheme`."""
    # Qt restyles at once every widget whose rules it remembers. This makes it forget them.
    application.style().unpolish(application)
    application.setStyleSheet(sheet)
    application.style().polish(application)
    roots = [widget for widget in application.topLevelWidgets() if widget.parentWidget() is None]
    widgets = [widget for root in roots for widget in (root, *root.findChildren(QWidget))]  # Parents come first.
    in_sight = [widget for widget in widgets if _is_in_sight(widget)]
    hidden = [widget for widget in widgets if not _is_in_sight(widget)]
    for change in (_polish, _retheme):
        for widget in in_sight:
            change(widget)
    # Those in sight are told again, since they may measure parts of theirs that are hidden.
    telling = [partial(_retheme, widget) for widget in widgets if hasattr(widget, "retheme")]
    later = application.findChild(Turns, options=Qt.FindChildOption.FindDirectChildrenOnly) or Turns(application)
    later.start([*(partial(_polish, widget) for widget in hidden), *telling])


@contextmanager
def sheet_lifted(application: QApplication) -> Iterator[None]:
    """For building the first window. Under a sheet, Qt styles a widget again whenever it gains an ancestor."""
    sheet = application.styleSheet()
    application.setStyleSheet("")
    yield
    application.setStyleSheet(sheet)
    for widget in application.allWidgets():
        _retheme(widget)


def _is_in_sight(widget: QWidget) -> bool:
    """Qt calls a field visible even if it has been scrolled away."""
    return widget.isVisible() and not widget.visibleRegion().isEmpty()


def _polish(widget: QWidget) -> None:
    if isValid(widget):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


def _retheme(widget: QWidget) -> None:
    if isValid(widget) and (retheme := getattr(widget, "retheme", None)):
        retheme()
