"""Arranges widgets in rows, columns, cards and splitters."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QScrollBar,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from descentlab_gui.widgets.looks import label, styled

GAP = 8
_DIRECT_CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly
# A widget or a layout, perhaps with its stretch; None is empty space that stretches.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _fill(layout: QBoxLayout, parts: Iterable[Part], margin: int, gap: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)


def row(*parts: Part, margin: int = 0, gap: int = GAP) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, margin, gap)
    return layout


def column(*parts: Part, margin: int = 0, gap: int = GAP) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margin, gap)
    return layout


def boxed(layout: QLayout, look: str = "") -> QFrame:
    frame = styled(QFrame(), look)
    frame.setLayout(layout)
    return frame


def card(title: str, *parts: Part) -> QFrame:
    heading = [label(title, "title")] if title else []
    return boxed(column(*heading, *parts, margin=10, gap=6), "card")


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    # Qt would choose again, within each resize of the content, whether to leave room for the bar. Text whose height
    # follows its width can reverse that choice each time, until the stack overflows. A later turn settles it.
    content.removeEventFilter(area)
    return area


def scrolling_beside_gutter(content: QWidget) -> QScrollArea:
    """For pictures and formulas, which are less tall when narrower: a bar would make itself needless, and flicker."""
    area = scrolling(content)
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)  # The style sheet then leaves it blank.
    bar.rangeChanged.connect(partial(_enable_if_needed, bar))
    return area


def _enable_if_needed(bar: QScrollBar, least: int, most: int) -> None:
    bar.setEnabled(most > least)


def side_page(*parts: Part, gap: int = GAP) -> QScrollArea:
    """A page of the panel at the window's side. Its gutter is most of its right margin."""
    layout = column(*parts, None, gap=gap)
    layout.setContentsMargins(10, 10, 3, 10)
    return scrolling_beside_gutter(boxed(layout))


def overflowing(content: QWidget) -> QScrollArea:
    """It scrolls only if its content cannot shrink to fit, as with large text on a small screen."""
    # A scroll area would give a layout of wrapped text all the height that it prefers. A splitter tells only the least.
    area = scrolling(split((content, 1), vertical=True))
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    return area


def split(*parts: tuple[QWidget, int], vertical: bool) -> QSplitter:
    """Widgets with their first sizes."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setHandleWidth(GAP)
    splitter.setChildrenCollapsible(False)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([size for _, size in parts])
    return splitter


def layouts_in(layout: QLayout) -> list[QLayout]:
    return list(layout.findChildren(QLayout, options=_DIRECT_CHILDREN))


def widgets_in(layout: QLayout) -> list[QWidget]:
    """Those of its inner layouts too, in no order."""
    # Not by `itemAt`: PySide keeps each item that it gives after Qt has deleted it, and crashes much later.
    owner = layout.parentWidget()
    assert owner is not None
    own = [child for child in owner.findChildren(QWidget, options=_DIRECT_CHILDREN) if layout.indexOf(child) >= 0]
    return own + [widget for inner in layouts_in(layout) for widget in widgets_in(inner)]


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
