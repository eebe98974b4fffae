"""The lists that say where in its file the table is, and how its letters are stored."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QWidget

from descentlab.reading.encodings import preview, previews, title_of
from descentlab.reading.options import Reading, ReadOptions
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.forms.options_form import LABEL_WIDTH
from descentlab_gui.widgets.looks import label

SETTINGS = ("member", "sheet", "encoding")
_ABOUT_MEMBER = "The file in the archive that holds the table."
_ABOUT_SHEET = "The sheet of the workbook that holds the table."
_ABOUT_VARIABLES = "The variables that make up the table. After a matrix, ' means that each of its columns is a sample."
_ABOUT_ENCODING = "How the file stores its letters. Choose the line in which your own words come right."
_WIDTH = 6  # In characters, at least.


class OriginForm(QWidget):
    """Another member or sheet is another table, which is read afresh. Another encoding only corrects this one."""

    def __init__(self, read_afresh: Callable[[ReadOptions], None], correct: Callable[[ReadOptions], None]) -> None:
        super().__init__()
        self._asked = ReadOptions()

        def read_sheet(name: str) -> None:
            read_afresh(ReadOptions(member=self._asked.member, sheet=name))

        self.member = Choice("Member", _ABOUT_MEMBER, {}, lambda name: read_afresh(ReadOptions(member=name)), _WIDTH)
        self.sheet = Choice("Sheet", _ABOUT_SHEET, {}, read_sheet, _WIDTH)
        self.variables = Choice("Variables", _ABOUT_VARIABLES, {}, read_sheet, _WIDTH)
        self.encoding = Choice(
            "Encoding", _ABOUT_ENCODING, {}, lambda name: correct(replace(self._asked, encoding=name)), _WIDTH
        )
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._captions = []
        for choice in (self.member, self.sheet, self.variables, self.encoding):
            self._captions.append(label(choice.accessibleName()))
            self._form.addRow(self._captions[-1], choice)
        self.preview = label(look="muted", wrap=True)
        self._form.addRow(self.preview)
        self.retheme()

    def retheme(self) -> None:
        for caption in self._captions:
            caption.setFixedWidth(theme.scaled(LABEL_WIDTH))

    def show_reading(self, reading: Reading, asked: ReadOptions, is_pasted: bool) -> None:
        self._asked = asked
        used = reading.used
        self._offer(self.member, reading.members, used.member)
        self._offer(self.sheet, () if reading.is_typed else reading.sheets, used.sheet)
        self._offer(self.variables, reading.sheets if reading.is_typed else (), used.sheet)
        # Pasted text is Unicode, and every encoding reads plain letters alike.
        has_choice = bool(used.encoding and reading.sample and not is_pasted)
        for widget in (self.encoding, self.preview):
            self._form.setRowVisible(widget, has_choice)
        if used.encoding and has_choice:
            self._show_encodings(reading.sample, used.encoding)

    def _offer(self, choice: Choice, names: tuple[str, ...], used: str | None) -> None:
        self._form.setRowVisible(choice, len(names) > 1)
        choice.offer({name: name for name in names})
        choice.choose(used)

    def _show_encodings(self, sample: bytes, used: str) -> None:
        words = preview(sample, used) or ""
        self.encoding.offer(previews(sample) | {used: f"{title_of(used)}: {words}"})
        self.encoding.choose(used)
        self.preview.setText(f"{title_of(used)} gives “{words}”.")
