"""The slim bar that says which rows are selected or excluded, and offers what can be done with them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton

from descentlab_gui.widgets.controls import ElidedLabel
from descentlab_gui.widgets.layout import row
from descentlab_gui.widgets.looks import styled
from descentlab_gui.window.row_commands import RowCommands


class RowBar(QFrame):
    """It stands beside the tabs, so that its coming moves no plot from under the mouse."""

    def __init__(self, commands: RowCommands) -> None:
        super().__init__()
        styled(self, "notice").setAccessibleName("Selected rows")
        self._commands = commands
        self.sentence = ElidedLabel("title")
        self._for_selected = commands.exclude, commands.include, commands.show_in_table, commands.clear
        actions = *self._for_selected, commands.select_excluded, commands.include_all
        self._buttons = {action: _link(action) for action in actions}
        layout = row(self.sentence, *self._buttons.values(), gap=6)
        layout.setContentsMargins(10, 1, 6, 1)
        self.setLayout(layout)
        commands.refreshed.connect(self.refresh)

    def refresh(self) -> None:
        has_selection = self._commands.clear.isEnabled()
        self.sentence.say(self._commands.sentence)
        for action, link in self._buttons.items():
            link.setVisible(action.isEnabled() and (action in self._for_selected) == has_selection)
        self.setVisible(bool(self._commands.sentence))


def _link(action: QAction) -> QToolButton:
    link = styled(QToolButton(), "link")
    link.setDefaultAction(action)
    link.setAccessibleName(action.text().replace("&", ""))
    link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return link
