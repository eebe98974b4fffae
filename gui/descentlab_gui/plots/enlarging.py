"""Lets one figure fill its view. It stays where it is, with all its controls, and whatever is around it is hidden."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLayout, QSplitter, QWidget
from shiboken6 import isValid

from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import layouts_in, widgets_in

STAYS = "stays"  # A widget with this property, such as the slider of epochs, is never hidden for a figure.


@guarded
class Enlarger(QObject):
    """A window has one, as a direct child."""

    changed = Signal()

    def __init__(self, window: QWidget, root: QWidget) -> None:
        """Nothing outside `root` is hidden."""
        super().__init__(window)
        self._root = root
        self.figure: QWidget | None = None
        self._go_back: Callable[[], object] | None = None
        self._wanted: dict[QWidget, bool] = {}  # For each widget that is kept hidden, whether its owner would show it.
        self._undoing: list[Callable[[], object]] = []

    def fill_with(self, figure: QWidget, companions: Sequence[QWidget], go_back: Callable[[], object]) -> None:
        """`go_back` must lead to `restore`."""
        self.go_back()
        self.figure = figure
        self._go_back = go_back
        kept = [widget for each in (figure, *companions) for widget in self._line_of(each)]
        for parent in self._line_of(figure)[1:]:
            if isinstance(parent, QSplitter):
                self._hide([child for i in range(parent.count()) if (child := parent.widget(i)) and child not in kept])
            elif isinstance(layout := parent.layout(), QBoxLayout | QGridLayout):
                self._hide([child for child in widgets_in(layout) if child not in kept])
                self._stretch(layout, kept)
        figure.installEventFilter(self)
        self.changed.emit()

    def go_back(self) -> None:
        if self._go_back and isValid(self.figure):
            self._go_back()
        elif self._go_back:
            self.restore()

    def restore(self) -> None:
        if self.figure and isValid(self.figure):
            self.figure.removeEventFilter(self)
        self.figure = None
        self._go_back = None
        while self._undoing:
            self._undoing.pop()()
        while self._wanted:
            widget, is_wanted = self._wanted.popitem()
            if isValid(widget):  # Its view may have done away with it meanwhile.
                widget.removeEventFilter(self)
                widget.setVisible(is_wanted)
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.figure:
            # Its view has been left, or has no more use for it. Minimising the window is a spontaneous event.
            if event.type() == QEvent.Type.Hide and not event.spontaneous():
                QTimer.singleShot(0, self, self._leave_if_unseen)
        elif event.type() == QEvent.Type.ShowToParent and isinstance(watched, QWidget):
            self._wanted[watched] = True
            watched.hide()
        return False

    def _leave_if_unseen(self) -> None:
        if self.figure and not (isValid(self.figure) and self.figure.isVisible()):
            self.go_back()

    def _line_of(self, widget: QWidget) -> list[QWidget]:
        """It and its ancestors within the root."""
        parent = widget.parentWidget()
        return [widget, *self._line_of(parent)] if parent and parent is not self._root else [widget]

    def _hide(self, widgets: Sequence[QWidget]) -> None:
        for widget in widgets:
            if not widget.property(STAYS):
                self._wanted[widget] = not (
                    widget.isHidden() and widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)
                )
                widget.hide()
                widget.installEventFilter(self)

    def _stretch(self, layout: QLayout, kept: Sequence[QWidget]) -> None:
        """A row whose widgets are all hidden would still be given its share of the room."""
        inner_layouts = [inner for inner in layouts_in(layout) if set(widgets_in(inner)).intersection(kept)]
        holding = [i for i in (*map(layout.indexOf, kept), *map(layout.indexOf, inner_layouts)) if i >= 0]
        if isinstance(layout, QBoxLayout):
            self._share(layout.stretch, layout.setStretch, layout.count(), holding)
        elif isinstance(layout, QGridLayout):
            places: list[Any] = [layout.getItemPosition(i) for i in holding]
            self._share(layout.rowStretch, layout.setRowStretch, layout.rowCount(), [row for row, *_ in places])
            columns = [column for _, column, *_ in places]
            self._share(layout.columnStretch, layout.setColumnStretch, layout.columnCount(), columns)
        for inner in inner_layouts:
            self._stretch(inner, kept)

    def _share(
        self, stretch: Callable[[int], int], set_stretch: Callable[[int, int], None], count: int, kept: Sequence[int]
    ) -> None:
        for i in range(count):
            self._undoing.append(partial(set_stretch, i, stretch(i)))
            set_stretch(i, int(i in kept))


def enlarger_of(widget: QWidget) -> Enlarger:
    enlarger = widget.window().findChild(Enlarger, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert enlarger is not None
    return enlarger
