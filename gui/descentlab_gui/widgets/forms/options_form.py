"""A form for any `Options` value, made from what its class declares."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QToolButton, QWidget

from descentlab.common.errors import InputError
from descentlab.common.options import Option, Options, declared
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.forms.editors import Editor, editor_for
from descentlab_gui.widgets.layout import column, row
from descentlab_gui.widgets.looks import label, named, styled

LABEL_WIDTH = 112

Path = tuple[str, ...]  # The names that lead to a setting, through any groups that hold it.


class _Field(NamedTuple):
    path: Path
    setting: Option
    value: Any
    has_effect: bool


class _FormRow(NamedTuple):
    setting: Option
    editor: Editor


class OptionsForm(QWidget):
    """Calls `edited` with the new value. What cannot be used stays in its field, with the reason below."""

    def __init__(self, name: str, edited: Callable[[Any], object], without: tuple[str, ...] = ()) -> None:
        super().__init__()
        self._edited = edited
        self._without = without
        self._inapplicable: Set[str] = frozenset()
        self.value: Any = None
        self._rows: dict[Path, _FormRow] = {}
        self._faults: dict[Path, str] = {}
        self._layout = QFormLayout()
        self._layout.setSpacing(5)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._problem = label(look="problem", wrap=True)
        self.more = styled(named(QToolButton(), f"More {name} settings"), "link")
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._arrange)
        self.setLayout(column(self._layout, self._problem, row(self.more, None), gap=3))

    @property
    def problem(self) -> str:
        return next(iter(self._faults.values()), "")

    def show_value(self, value: Options) -> None:
        if value == self.value:
            return
        before = {field.path: field.value for field in _fields(self.value)} if self.value else {}
        self.value = value
        fields = [field for field in _fields(value) if field.path[0] not in self._without]
        settings = {field.path: field.setting for field in fields}
        # Rows that stay are left alone, so that the field being edited keeps the keyboard.
        for path in list(self._rows):
            if settings.get(path) != self._rows[path].setting:
                self._remove(path)
        for place, field in enumerate(fields):
            fresh = field.path not in self._rows
            if fresh:
                self._add(place, field.path, field.setting)
                self._order_tabs(place, fields)
            if fresh or field.value != before.get(field.path):
                self._rows[field.path].editor.show(field.value)
                self._faults.pop(field.path, None)
        self._arrange()

    def hide_settings(self, names: Set[str]) -> None:
        """For settings that something outside this value leaves without effect."""
        if names != self._inapplicable:
            self._inapplicable = names
            self._arrange()

    def reword(self, name: str, words: Callable[[str], str]) -> None:
        """For a setting whose label and help have a word that does not suit every case."""
        setting, editor = self._rows[name,]
        caption = self._layout.labelForField(editor.widget)
        assert isinstance(caption, QLabel)
        caption.setText(words(setting.label))
        named(caption, "", words(setting.help))
        named(editor.widget, words(setting.label), words(setting.help))

    def show_automatic(self, outcomes: Mapping[str, str]) -> None:
        """Say in these settings' fields, while they are empty, what that has come to. "" if it is not known."""
        for name, outcome in outcomes.items():
            setting, editor = self._rows[name,]
            assert isinstance(editor.widget, QLineEdit)
            editor.widget.setPlaceholderText(f"automatic: {outcome}" if outcome else setting.blank)

    def retheme(self) -> None:
        for _, editor in self._rows.values():
            if caption := self._layout.labelForField(editor.widget):
                caption.setFixedWidth(theme.scaled(LABEL_WIDTH))
        if self.value:
            self._arrange()

    def field(self, name: str) -> QWidget:
        return self._rows[name,].editor.widget

    def caption_for(self, setting: Option) -> QWidget:
        return named(label(setting.label, wrap=True), "", setting.help)

    def _remove(self, path: Path) -> None:
        taken = self._layout.takeRow(self._rows[path].editor.widget)
        for item in (taken.labelItem, taken.fieldItem):
            if item and (widget := item.widget()):
                widget.blockSignals(True)
                widget.hide()
                widget.deleteLater()
        del self._rows[path]
        self._faults.pop(path, None)

    def _add(self, place: int, path: Path, setting: Option) -> None:
        editor = editor_for(setting, lambda: self._commit(path))
        self._rows[path] = _FormRow(setting, editor)
        if setting.kind is bool:
            self._layout.insertRow(place, editor.widget)
        else:
            caption = self.caption_for(setting)
            caption.setFixedWidth(theme.scaled(LABEL_WIDTH))
            self._layout.insertRow(place, caption, editor.widget)

    def _order_tabs(self, place: int, fields: Sequence[_Field]) -> None:
        """New widgets join the end of the tab order; this puts one where it is seen."""
        widget = self._rows[fields[place].path].editor.widget
        if place:
            QWidget.setTabOrder(self._rows[fields[place - 1].path].editor.widget, widget)
        else:
            QWidget.setTabOrder(self.more.previousInFocusChain() or self, widget)
        if place == self._layout.rowCount() - 1:
            QWidget.setTabOrder(widget, self.more)

    def _commit(self, path: Path) -> None:
        if path not in self._rows:
            return
        try:
            value = _replaced(self.value, path, self._rows[path].editor.read())
        except InputError as error:
            self._faults[path] = str(error)
        else:
            self._faults.pop(path, None)
            if value != self.value:
                self._edited(value)
        self._arrange()

    def _arrange(self) -> None:
        folded = False
        for field in _fields(self.value):
            path = field.path
            if path in self._rows:
                widget = self._rows[path].editor.widget
                has_effect = field.has_effect and path[0] not in self._inapplicable
                if not has_effect:
                    self._faults.pop(path, None)
                folded |= has_effect and field.setting.rare
                is_unfolded = self.more.isChecked() or not field.setting.rare or path in self._faults
                self._layout.setRowVisible(widget, has_effect and is_unfolded)
                styled(widget, "problem" if path in self._faults else "")
        self.more.setVisible(folded)
        self.more.setText("Fewer" if self.more.isChecked() else "More")
        self.more.setIcon(theme.icon("up" if self.more.isChecked() else "right"))
        self._problem.setText(self.problem)
        self._problem.setVisible(bool(self._faults))


def _fields(options: Options, prefix: Path = (), used: bool = True) -> list[_Field]:
    """Each setting with its value and whether it has any effect; a nested group follows its own setting."""
    found = []
    unused = options.unused()
    for setting in declared(type(options)):
        path = (*prefix, setting.name)
        value = getattr(options, setting.name)
        matters = used and setting.name not in unused
        found.append(_Field(path, setting, value, matters))
        if isinstance(value, Options):
            found += _fields(value, path, matters)
    return found


def _replaced(options: Options, path: Path, value: Any) -> Options:
    name = path[0]
    rest = path[1:]
    if rest:
        value = _replaced(getattr(options, name), rest, value)
    return replace(options, **{name: value})
