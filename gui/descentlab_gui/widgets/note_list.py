"""A column of sentences, each with the buttons that act on it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QLayout

from descentlab_gui.widgets.controls import button
from descentlab_gui.widgets.layout import boxed, clear, column, row
from descentlab_gui.widgets.looks import label


class Offer(NamedTuple):
    """A button under a note."""

    label: str
    explanation: str
    action: Callable[[], object]


class Note(NamedTuple):
    text: str
    offers: tuple[Offer, ...] = ()


class NoteList(QFrame):
    def __init__(self, is_wide: bool = False) -> None:
        """In a wide list, the buttons stand beside their sentences."""
        super().__init__()
        self._is_wide = is_wide
        self._list = column(gap=6)
        self.setLayout(self._list)

    def show_notes(self, notes: Iterable[Note]) -> None:
        clear(self._list)
        for note in notes:
            sentence = label(note.text, wrap=True)
            buttons = [button(*offer) for offer in note.offers]
            if self._is_wide or not buttons:
                lines: QLayout = row((sentence, 1), *buttons, margin=7, gap=6)
            else:
                lines = column(sentence, row(*buttons, None, gap=6), margin=7, gap=5)
            self._list.addWidget(boxed(lines, "notice"))
