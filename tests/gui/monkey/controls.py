"""Actions on whatever control is in sight. The other kinds of action build on these."""

from driving import pause
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QTreeWidget

from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.window import dialogs
from descentlab_gui.window.commands import VIEWS
from descentlab_gui.window.dialogs import Button

TEXTS = "", "0", "1", "2", "3", "5", "12", "40", "0.01", "0,3", "1e-9", "-1", "3 2", "abc", "sin(x)*y"


class Controls:
    @property
    def lab(self):
        return self.ledger.lab

    def answer(self, button):
        """It never agrees to replace another window's work."""

        def ask(parent, question, *_):
            lab = next(ledger.lab for ledger in self.ledgers if ledger.lab.window is parent.window())
            lab.gave_up = button == Button.Discard and "not saved" in question
            return button

        self.lab.monkeypatch.setattr(dialogs, "ask", ask)

    def any_of(self, kind):
        found = [widget for widget in self.lab.window.findChildren(kind) if widget.isVisible() and widget.isEnabled()]
        return self.random.choice(found) if found else None

    def command(self):
        names = "train train train stop stop pause step continue_training undo undo redo race autofit copy_python new"
        name = self.random.choice(names.split())
        self.ledger.removing = name in ("undo", "redo")
        getattr(self.lab.window.commands, name).trigger()

    def type(self):
        if field := self.any_of(QLineEdit):
            kept = field.text()
            for text in (self.random.choice(TEXTS), kept):
                field.setText(text)
                field.textEdited.emit(text)
                field.editingFinished.emit()
                if not self.lab.window.setup.problem:
                    break

    def pick(self):
        if (box := self.any_of(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def click(self):
        control = self.any_of(QAbstractButton)
        if not (getattr(control, "menu", lambda: None)() or control.accessibleName() == "More for runs"):
            self.ledger.removing = control.accessibleName().startswith("Remove")
            control.click()

    def view(self):
        self.lab.window.show_view(self.random.choice(VIEWS))
        if (model := self.lab.window.view("Model")).isVisible():
            model.tabs.setCurrentIndex(self.random.randrange(model.tabs.count()))

    def show_data(self):
        """False if the problem has none."""
        self.lab.window.show_view("Data")
        return "Data" in self.lab.workspace.kind.views

    def select(self):
        if rows := self.lab.window.runs.table.rows:
            self.lab.window.runs.table.setCurrentItem(self.random.choice(rows))

    def plot(self):
        if canvas := self.any_of(Canvas):
            spot = canvas.rect().center() * self.random.uniform(0.5, 1.5)
            canvas.point_at(spot)
            canvas.click_at(spot)
            QTest.keyClick(
                canvas, self.random.choice([Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Left, Qt.Key.Key_Home])
            )

    def slide(self):
        if slider := self.any_of(QSlider):
            slider.setValue(self.random.randint(0, slider.maximum()))

    def wait(self):
        pause(self.random.choice([20, 60, 150]))

    def rename(self):
        if table := self.any_of(QTreeWidget):
            table.setCurrentItem(table.topLevelItem(0))
            for action in table.actions():
                action.trigger()
            for editor in table.findChildren(QLineEdit):
                editor.setText(self.random.choice(TEXTS))
                QTest.keyClick(editor, Qt.Key.Key_Return)
