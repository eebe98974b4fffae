"""The Data view: the table as it was read, what was assumed, and the controls that correct it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabBar, QTreeWidgetItem, QWidget

from descentlab.common.options import declared
from descentlab.common.wording import counted
from descentlab.reading.options import ReadOptions
from descentlab_gui.files.loading import Loader
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.data.column_list import ColumnList
from descentlab_gui.views.data.gallery import Gallery
from descentlab_gui.views.data.new_column import NewColumnForm
from descentlab_gui.views.data.notes import AssumptionList
from descentlab_gui.views.data.origin import SETTINGS, OriginForm
from descentlab_gui.views.data.row_grid import RowGrid
from descentlab_gui.views.data.target_bar import TargetBar
from descentlab_gui.views.view import View
from descentlab_gui.widgets.controls import ElidedLabel, link
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import boxed, card, column, row, scrolling, split
from descentlab_gui.widgets.looks import label
from descentlab_gui.widgets.turns import Turns

_ROWS_TAB = 1
# A file that declares its columns has no use for these.
_ONLY_FOR_CELLS = frozenset(("separator", "decimal", "header_line", "date_order", "uneven_rows", "transpose"))


class DataView(View):
    def __init__(self, workspace: Workspace, loader: Loader, autofit: QAction) -> None:
        super().__init__(workspace)
        self._loader = loader
        self._later = Turns(self)
        self.bar = TargetBar(workspace, autofit)
        self.gallery = Gallery(workspace)
        self.new_column = NewColumnForm(workspace)
        self.columns = ColumnList(workspace, self._change_kind)
        self.grid = RowGrid(workspace)
        self._size = ElidedLabel("muted")
        self.notes = AssumptionList(workspace, loader, self._choose_encoding)
        self.origin = OriginForm(loader.read_again, self._read_again)
        self.reading = OptionsForm("reading", self._read_again, without=SETTINGS)
        self.reading.show_value(ReadOptions())  # Its fields are made now, and not in the turn in which a table arrives.
        self.formula = OptionsForm("formula", loader.use_formula)
        self._found = label(look="muted", wrap=True)
        self._reading = boxed(
            column(label("Correct the reading", "title"), self._found, self.origin, self.reading, gap=6)
        )
        self._formula = boxed(column(label("Formula", "title"), self.formula, gap=6))
        assumed = label("What was assumed", "title")
        forms = column(self.new_column, self._formula, assumed, self.notes, self._reading, None, gap=10, margin=2)
        self._side = scrolling(boxed(forms))
        self._side.setMinimumWidth(250)
        middle = split((self.gallery, 330), (self._tables(), 270), vertical=True)
        parts = split((middle, 770), (card("", self._side), 290), vertical=False)
        parts.setStretchFactor(0, 1)
        self.setLayout(column(self.bar, (parts, 1)))
        self.columns.itemClicked.connect(self._insert_name)
        self.new_column.closed.connect(self._add.setFocus)
        workspace.picked.wanted_in_table.connect(self._show_picked)

    def _tables(self) -> QWidget:
        self._add = link("Add a column…", "Work out a new column from the others, by a formula.", self._begin_column)
        self._reload = link(
            "Reload", in_local_keys("Read the file again, and keep the settings. (Ctrl+Shift+R)"), self._loader.reload
        )
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Columns or rows")
        pages = QStackedWidget()
        for page, title, explanation in (
            (self.columns, "Columns", "Give each column its role."),
            (self.grid, "Rows", "Sort, select and copy rows."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(title), explanation)
            pages.addWidget(page)
        self.tabs.currentChanged.connect(self._refresh_grid)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        header = row(self.tabs, (self._size, 1), self._add, self._reload)
        return boxed(column(header, (pages, 1), margin=6, gap=2), "card")

    def refresh(self) -> None:
        source = self.workspace.setup.source
        for part in (self.bar, self.gallery, self.columns, self.notes, self.new_column):
            part.refresh()
        self._refresh_grid()
        self._reload.setVisible(self._loader.can_reload)
        self._size.say(
            f"{source.table.name}: {counted(source.table.n_rows, 'row')}, "
            f"{counted(len(source.table.columns), 'column')}"
        )
        self._formula.setVisible(source.formula is not None)
        self._reading.setVisible(source.reading is not None)
        if source.formula:
            self.formula.show_value(source.formula)
        if source.reading:
            self.reading.show_value(source.asked or ReadOptions())
            self.reading.hide_settings(_ONLY_FOR_CELLS if source.reading.is_typed else frozenset())
            self.origin.show_reading(source.reading, source.asked or ReadOptions(), is_pasted=bool(source.pasted))
            words = _of_rows if source.table.has_only_rows else str
            for name in ("first_line", "last_line"):
                self.reading.reword(name, words)
            self._found.setText(words(_found(source.reading.used)))

    def _choose_encoding(self) -> None:
        self._side.ensureWidgetVisible(self.origin.encoding)
        self.origin.encoding.setFocus()
        self.origin.encoding.showPopup()

    def _refresh_grid(self) -> None:
        if self.tabs.currentIndex() == _ROWS_TAB:
            self.grid.refresh()
        else:
            self._later.start([self.grid.refresh])

    def _show_picked(self) -> None:
        self.tabs.setCurrentIndex(_ROWS_TAB)
        self.grid.setFocus()
        QTimer.singleShot(0, self, self.grid.scroll_to_picked)  # A grid that was hidden does not know its height yet.

    def _begin_column(self) -> None:
        self.new_column.begin()
        self._side.verticalScrollBar().setValue(0)

    def _insert_name(self, item: QTreeWidgetItem) -> None:
        self.new_column.insert(item.text(0))

    def _read_again(self, options: ReadOptions) -> None:
        self._loader.read_again(options, self.workspace.setup.source.reshaping)

    def _change_kind(self, name: str, kind: Any) -> None:
        asked = self.workspace.setup.source.asked or ReadOptions()
        self._read_again(replace(asked, kinds=(*asked.kinds, (name, kind))))
        self.columns.refresh()  # The list shows the new kind once the column has been read that way.


def _of_rows(text: str) -> str:
    """An array has rows, and no lines."""
    return text.replace("line", "row").replace("Line", "Row")


def _found(used: ReadOptions) -> str:
    parts = []
    for setting in declared(ReadOptions):
        value = getattr(used, setting.name)
        if value is True:
            parts.append("transposed")
        elif value and setting.name not in SETTINGS:  # Those have lists of their own.
            shown = (setting.choices or {}).get(value, value)
            parts.append(f"{setting.label.lower()} {str(shown).lower()}")
    return f"As read: {'; '.join(parts)}."
