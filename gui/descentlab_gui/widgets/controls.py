"""The buttons, drop-down lists and lines of text that every part of the window uses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QResizeEvent, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLabel,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from descentlab_gui.widgets import theme
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import clear, column, row
from descentlab_gui.widgets.looks import label, named, styled
from descentlab_gui.widgets.wording import tip, unmarked

Remedy = tuple[str, "Callable[[], object] | Several"]  # The text of a button, and what it does.
_ROOM_FOR_BUTTONS = 80  # Characters in all, with a few for the edges of each button.
_BUTTON_EDGES = 4
_MOST_MEASURED_ITEMS = 5000  # Measuring a longer list would delay its opening.


def button(text: str, explanation: str, action: Callable[[], object] | None, look: str = "") -> QPushButton:
    made = named(QPushButton(unmarked(text)), text, explanation)
    if action:
        made.clicked.connect(lambda: action())
    return styled(made, look)


def link(text: str, explanation: str, action: Callable[[], object]) -> QToolButton:
    made = named(QToolButton(), text, explanation)
    made.setText(unmarked(text))
    made.clicked.connect(lambda: action())
    return styled(made, "link")


def local_key(widget: QWidget, key: str | QKeySequence.StandardKey, action: Callable[[], object]) -> None:
    """A key that acts only while this widget has the keyboard."""
    shortcut = QShortcut(QKeySequence(key), widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)  # PySide ignores one that is given to the constructor.
    shortcut.activated.connect(action)


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, action: Callable[[], object] | None = None) -> None:
        super().__init__()
        styled(named(self, name, name), "small")
        self.show_icon(icon)
        if action:
            self.clicked.connect(lambda: action())

    def show_icon(self, icon: str) -> None:
        self._icon = icon
        self.retheme()

    def retheme(self) -> None:
        self.setIcon(theme.icon(self._icon))
        self.setIconSize(QSize(16, 16) * theme.current().scale)


@guarded
class DropDown(QComboBox):
    """Shortens its text to fit, and widens its list to fit."""

    @property
    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, self.width() - 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        look.currentText = self.shown_text
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)

    def showPopup(self) -> None:
        if self.count() < _MOST_MEASURED_ITEMS:
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        else:
            self.view().setMinimumWidth(300)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change its settings.


class Choice(DropDown):
    """A drop-down list of labelled values. `chosen` hears only of what the user picks."""

    def __init__(
        self, name: str, explanation: str, items: Mapping[Any, str], chosen: Callable[[Any], object], width: int = 0
    ) -> None:
        super().__init__()
        named(self, name, explanation)
        self._items: dict[Any, str] = {}
        self.setMaxVisibleItems(30)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        policy = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(policy.AdjustToMinimumContentsLengthWithIcon if width else policy.AdjustToContents)
        self.setMinimumContentsLength(width)
        self.offer(items)
        self.activated.connect(lambda: chosen(self.value))

    @property
    def value(self) -> Any:
        return list(self._items)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, items: Mapping[Any, str]) -> None:
        if list(items.items()) != list(self._items.items()):
            before = self.value
            self._items = dict(items)
            with QSignalBlocker(self):
                self.clear()
                self.addItems(list(items.values()))
            self.choose(before)

    def choose(self, value: Any) -> None:
        if value in self._items:
            self.setCurrentIndex(list(self._items).index(value))


@guarded
class ElidedLabel(QLabel):
    """One line of plain text that gives way when space is short."""

    def __init__(self, look: str = "") -> None:
        super().__init__()
        styled(self, look).setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def say(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setToolTip(tip(text))

    @property
    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.contentsRect().width() + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), Qt.AlignmentFlag.AlignVCenter, self.shown_text)


@guarded
class Caption(QLabel):
    """Plain text that wraps. It keeps the greatest height that it has needed, so that nothing near it jumps about."""

    def __init__(self, least_lines: int = 1) -> None:
        super().__init__()
        styled(self, "muted").setTextFormat(Qt.TextFormat.PlainText)
        self._least_lines = least_lines
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.retheme()

    def say(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self._make_room(self.height())

    def retheme(self) -> None:
        self._make_room(0)

    def hasHeightForWidth(self) -> bool:
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._make_room(0)

    def _make_room(self, least: int) -> None:
        metrics = self.fontMetrics()
        needed = metrics.boundingRect(self.contentsRect(), Qt.TextFlag.TextWordWrap, self.text()).height()
        self.setFixedHeight(max(needed, least, self._least_lines * metrics.lineSpacing()))


class Several(dict[str, Callable[[], object]]):
    """Remedies by their labels, to be offered in a drop-down list."""

    def as_list(self, name: str) -> Choice:
        items = {"": name} | {text: text for text in self}
        return Choice(name, "Choose from the list.", items, lambda text: text and self[text](), width=len(name))


def fitted(remedies: Mapping[str, Callable[[], object]]) -> list[Remedy]:
    """As buttons, if a row has room for them, and otherwise as one list."""
    has_room = sum(len(text) + _BUTTON_EDGES for text in remedies) <= _ROOM_FOR_BUTTONS
    return list(remedies.items()) if has_room else [("Choose…", Several(remedies))]


class Notice(QFrame):
    """A sentence, with buttons for what can be done about it. It hides when it has nothing to say."""

    def __init__(self, look: str = "problem", stacked: bool = False) -> None:
        super().__init__()
        self._look = look
        styled(self, look)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row(gap=6)
        arrange = column if stacked else row
        self.setLayout(arrange((self.message, 1), self._buttons, margin=7, gap=6))
        self.hide()

    def say(self, text: str, remedies: Sequence[Remedy] = ()) -> None:
        styled(self, self._look)
        self.message.setText(text)
        clear(self._buttons)
        for name, action in remedies:
            self._buttons.addWidget(action.as_list(name) if isinstance(action, Several) else button(name, "", action))
        self.setVisible(bool(text))

    def ask(self, text: str, answers: Sequence[Remedy]) -> None:
        """A question is no failure, so it does not look like one."""
        self.say(text, answers)
        styled(self, "notice")
