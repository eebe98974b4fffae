"""Actions on a table's rows and columns, and on the file that it is read from."""

from driving import LEFT, pause, until
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox
from samples import write_across, write_two_tables

from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.views.model.view import PAGES
from monkey.controls import Controls


class Tables(Controls):
    def select_rows(self):
        if canvas := self.any_of(Canvas):
            keys = self.random.choice([Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier, Qt.ShiftModifier])
            start, end = (canvas.rect().center() * self.random.uniform(0.4, 1.6) for _ in range(2))
            QTest.mousePress(canvas.widget.viewport(), LEFT, keys, start)
            QTest.mouseRelease(canvas.widget.viewport(), LEFT, keys, end if keys == Qt.ShiftModifier else start)

    def exclude(self):
        commands = self.lab.window.row_commands
        self.random.choice([commands.exclude] * 4 + self.lab.workspace.picked.commands).trigger()

    def sort(self):
        if not self.show_data():
            return
        view = self.lab.window.view("Data")
        view.tabs.setCurrentIndex(1)
        spot = QPoint(self.random.randrange(10, 250), 10)
        QTest.mouseClick(view.grid.horizontalHeader().viewport(), LEFT, pos=spot)
        QTest.mouseClick(view.grid.viewport(), LEFT, pos=spot + QPoint(0, self.random.randrange(100)))
        view.grid.copy(with_headings=True)

    def add_column(self):
        if not self.show_data():
            return
        form = self.lab.window.view("Data").new_column
        form.begin()
        form.formula.setText(self.random.choice(["", "1 / ", "2 ^ ", "1 - "]))
        form.insert(self.random.choice(self.lab.workspace.setup.source.table.columns).name)
        form.formula.returnPressed.emit()

    def switch_kind(self):
        if not self.show_data():
            return
        pause(1)  # A view that has just been made is filled in once it is shown.
        bar = self.lab.window.view("Data").bar
        bar.target.setCurrentIndex(self.random.randrange(bar.target.count()))
        bar.target.activated.emit(bar.target.currentIndex())
        for link in [link for link in (bar.to_classes, bar.to_number) if link.isVisible()]:
            link.click()

    def reload(self):
        """Another program shuffles the file, and drops one of its rows."""
        plant = self._files[0]
        names, *rows = plant.read_text("utf-8").splitlines()
        plant.write_text("\n".join([names, *self.random.sample(rows, max(len(rows) - 1, 40))]), "utf-8")
        self.lab.window.commands.reload.trigger()

    def instrument(self):
        """Open a file that brings an offer or a question, and take it up."""
        write, label = self.random.choice([(write_across, "Transpose"), (write_two_tables, "Table ")])
        path = self._folder / f"{write.__name__}.txt"
        self.lab.window.documents.open(path if path.exists() else write(path))
        until(lambda: not self.lab.window.loader.job.busy)
        buttons = self.lab.window.findChildren(QAbstractButton)
        if offers := [each for each in buttons if each.isVisible() and each.accessibleName().startswith(label)]:
            self.random.choice(offers).click()

    def open_other_kind(self):
        """Answers any question about the file, and then chooses another member, other variables or an encoding."""
        window = self.lab.window
        window.documents.open(self.random.choice(self._other_kinds))
        self._choose_within(window.alert)
        if self.show_data():
            self._choose_within(window.view("Data").origin)

    def predict_other_kind(self):
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        view.tabs.setCurrentIndex(PAGES.index("Predict"))
        pause(30)
        if view.isVisible() and (page := view.page("Predict")).open.isVisible():
            self.lab.will_choose(self.random.choice(self._other_kinds))
            page.open.click()
            pause(30)
            self._choose_within(page.problem)

    def _choose_within(self, part):
        until(lambda: not self.lab.window.loader.job.busy)
        pause(1)
        controls = [*part.findChildren(QComboBox), *part.findChildren(QAbstractButton)]
        if controls := [each for each in controls if each.isVisible()]:
            control = self.random.choice(controls)
            if isinstance(control, QComboBox):
                control.setCurrentIndex(self.random.randrange(control.count()))
                control.activated.emit(control.currentIndex())
            else:
                control.click()
