"""Does what a person can do in the window, at random."""

import itertools
import random
from dataclasses import replace

import numpy as np
from driving import LEFT, pause, until
from ledger import Ledger, results_of
from packed_files import write_every_kind
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTreeWidget
from samples import write_across, write_plant, write_two_tables, write_ward
from series_files import write_demand

from descentlab.data.column_formula import quoted
from descentlab.data.patterns import SHAPES
from descentlab.problems.landscapes import LANDSCAPES
from descentlab.project.equation_setup import usable_columns
from descentlab.project.examples import EXAMPLES
from descentlab.project.files.project_file import load_project
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.marks import Line
from descentlab_gui.views.model.profiler.cells import Traces
from descentlab_gui.views.model.view import PAGES
from descentlab_gui.widgets.growing_text import TextBox
from descentlab_gui.window import dialogs
from descentlab_gui.window.commands import VIEWS
from descentlab_gui.window.dialogs import Button

TEXTS = "", "0", "1", "2", "3", "5", "12", "40", "0.01", "0,3", "1e-9", "-1", "3 2", "abc", "sin(x)*y"
FORMULAS = (
    "x^2 - y^2",
    "log(x)",
    "1/x + sqrt(y)",
    "a^2 + b^4 + a*c + c^2",
    "x +",
    "exp(x*y)",
    "0*x",
    "sqrt(-1 - x^2 - y^2)",
)
EQUATIONS = "a*{0}^b", "a + b*{0} + c*sin(d*{1})", "a*b*{0}", "{0}", "k*{1}", "a*log(-abs({0}))", "a*{0}q", "a +"


class Monkey:
    def __init__(self, open_window, folder, seed):
        self.random, self._open_window, self._folder = random.Random(seed), open_window, folder
        self.ledgers = [Ledger(open_window()), Ledger(open_window())]
        self.ledger = self.ledgers[0]
        self._names = itertools.count()
        self._files = [write_plant(folder / "plant.csv"), folder / "absent.csv", write_demand(folder / "demand.csv")]
        self._files.append(write_ward(folder / "ward.csv"))
        self._other_kinds = list(write_every_kind(folder).values())
        weights = {
            self.command: 26, self.type: 14, self.pick: 14, self.click: 12, self.view: 8, self.select: 4, self.plot: 5,
            self.slide: 3, self.wait: 6, self.open: 2.5, self.save: 1.5, self.example: 1, self.reopen: 0.4,
            self.open_own_project: 1.5, self.other_window: 1.5, self.autofit_twice: 0.7, self.save_in_both: 0.7,
            self.select_rows: 5, self.exclude: 4, self.sort: 2, self.add_column: 2, self.reload: 2,
            self.generate: 2, self.edit_points: 4, self.switch_kind: 1.5,
            self.function: 3, self.drag_start: 3, self.drag_slider: 3,
            self.profile: 5, self.type_future: 1.5,
            self.formula: 2, self.equation: 4,
            self.present: 2, self.rename: 2, self.animate: 1, self.enlarge: 2,
            self.teach: 3,
            self.instrument: 1.5,
            self.open_other_kind: 2, self.predict_other_kind: 1,
        }  # fmt: skip
        self._actions, self._weights = list(weights), list(weights.values())

    @property
    def lab(self):
        return self.ledger.lab

    def act(self):
        self.lab.will_choose(self._folder / f"out{next(self._names):05}")
        self.answer(self.random.choice([Button.Discard, Button.Discard, Button.Cancel, Button.Save]))
        self.random.choices(self._actions, self._weights)[0]()
        self.ledger.removing = False
        pause(self.random.choice([0, 0, 1, 5]))
        assert [ledger.losses for ledger in self.ledgers] == [[], []]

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

    def equation(self):
        window = self.lab.window
        window.commands.equation.trigger()
        form = window.setup.equation
        if self.lab.workspace.setup.equation and (columns := usable_columns(self.lab.workspace.setup)):
            form.text.setText(self.random.choice(EQUATIONS).format(quoted(columns[0]), quoted(columns[-1])))
            form.text.editingFinished.emit()
            if form.problem:
                form.text.setText(self.lab.workspace.setup.equation.text)
                form.text.editingFinished.emit()
            window.commands.train.trigger()

    def select_rows(self):
        if canvas := self.any_of(Canvas):
            keys = self.random.choice([Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier, Qt.ShiftModifier])
            start, end = (canvas.rect().center() * self.random.uniform(0.4, 1.6) for _ in range(2))
            QTest.mousePress(canvas.widget.viewport(), LEFT, keys, start)
            QTest.mouseRelease(canvas.widget.viewport(), LEFT, keys, end if keys == Qt.ShiftModifier else start)

    def exclude(self):
        commands = self.lab.window.row_commands
        self.random.choice([commands.exclude] * 4 + self.lab.workspace.picked.commands).trigger()

    def function(self):
        setup = self.lab.window.setup
        setup.source.choose("function")
        setup.source.activated.emit(setup.source.currentIndex())
        setup.function.choice.choose(self.random.choice([*LANDSCAPES, "typed", "typed", "quadratic"]))
        setup.function.choice.activated.emit(setup.function.choice.currentIndex())
        if setup.function.choice.value == "typed":
            setup.function.formula.setText(self.random.choice(FORMULAS))
            setup.function.formula.editingFinished.emit()
        pause(40)
        self.plot()

    def drag_start(self):
        """Something else may happen before the hand lets go."""
        self.lab.window.show_view("Training")
        plot = self.lab.window.training.ground
        if starts := next((mark for mark in plot.picture.marks if mark.name == "start"), None):
            viewport = plot.canvas.widget.viewport()
            place = [
                self.random.choice(np.nan_to_num(along).clip(-1e3, 1e3).tolist()) for along in (starts.x, starts.y)
            ]
            if plot.canvas.is_in_plot(spot := self.lab.spot(plot, *place)):
                QTest.mousePress(viewport, LEFT, pos=spot)
                self._while_held(
                    lambda: QTest.mouseMove(viewport, viewport.rect().center() * self.random.uniform(0, 2))
                )
                QTest.mouseRelease(viewport, LEFT, pos=spot)

    def drag_slider(self):
        if slider := self.any_of(QSlider):
            slider.setSliderDown(True)
            self._while_held(lambda: slider.setValue(self.random.randint(0, slider.maximum())))
            slider.setSliderDown(False)

    def _while_held(self, move):
        for _ in range(3):
            self.random.choices([move, self.command], [9, 1])[0]()
            pause(self.random.choice([0, 20]))

    def show_data(self):
        """False if the problem has none."""
        self.lab.window.show_view("Data")
        return "Data" in self.lab.workspace.kind.views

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

    def generate(self):
        self.lab.window.loader.use_built_in(self.random.choice(list(SHAPES)))

    def edit_points(self):
        self.lab.window.show_view("Training")
        fit = self.lab.window.training.fit
        if tools := [tool for tool in fit.tools.findChildren(QAbstractButton) if tool.isVisible()]:
            self.random.choice(tools).click()
            for _ in range(self.random.randint(1, 3)):
                spot = QPoint(self.random.randrange(fit.canvas.width()), self.random.randrange(fit.canvas.height()))
                self.random.choice([QTest.mouseClick, QTest.mouseDClick])(fit.canvas.widget.viewport(), LEFT, pos=spot)

    def switch_kind(self):
        if not self.show_data():
            return
        pause(1)  # A view that has just been made is filled in once it is shown.
        bar = self.lab.window.view("Data").bar
        bar.target.setCurrentIndex(self.random.randrange(bar.target.count()))
        bar.target.activated.emit(bar.target.currentIndex())
        for link in [link for link in (bar.to_classes, bar.to_number) if link.isVisible()]:
            link.click()

    def formula(self):
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        if view.isVisible() and view.tabs.isTabVisible(PAGES.index("Formula")):
            view.tabs.setCurrentIndex(PAGES.index("Formula"))
            view.page("Formula").copy.click()

    def profile(self):
        """Drags in a trace, and then works the card beside it."""
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        view.tabs.setCurrentIndex(PAGES.index("Inputs"))
        pause(30)
        if traces := self.any_of(Traces):
            start, end = (traces.rect().center() * self.random.uniform(0, 2.2) for _ in range(2))
            QTest.mousePress(traces, LEFT, pos=start)
            QTest.mouseMove(traces, end)
            QTest.mouseRelease(traces, LEFT, pos=end)
            page = view.page("Inputs")
            page.sides.setCurrentIndex(self.random.choice([i for i in range(3) if page.sides.isTabVisible(i)]))
            for _ in range(3):
                self.random.choice([self.pick, self.type, self.click])()
                self.ledger.removing = False
            if page.best.isVisible():
                page.best.find_button.click()

    def type_future(self):
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        if view.tabs.isTabVisible(PAGES.index("Forecast")):
            view.tabs.setCurrentIndex(PAGES.index("Forecast"))
            pause(30)
            if (grid := view.page("Forecast").future).isVisible():
                grid.cells.setData(grid.cells.index(0, 0), self.random.choice(TEXTS))
                if self.random.random() < 0.3:
                    view.page("Forecast").enlarge.click()

    def present(self):
        commands = self.lab.window.commands
        presenting = commands.presenting
        self.random.choice(
            [commands.play] * 12 + [presenting.side_panel] * 2 + [presenting.larger, presenting.usual]
        ).trigger()

    def enlarge(self):
        if card := self.any_of(Card):
            card.enlarge.toggle()

    def animate(self):
        if card := self.any_of(Card):
            for action in [action for action in card.menu.actions() if "GIF" in action.text()]:
                action.trigger()
            pause(self.random.choice([0, 100]))

    def rename(self):
        if table := self.any_of(QTreeWidget):
            table.setCurrentItem(table.topLevelItem(0))
            for action in table.actions():
                action.trigger()
            for editor in table.findChildren(QLineEdit):
                editor.setText(self.random.choice(TEXTS))
                QTest.keyClick(editor, Qt.Key.Key_Return)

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

    def slide(self):
        if slider := self.any_of(QSlider):
            slider.setValue(self.random.randint(0, slider.maximum()))

    def wait(self):
        pause(self.random.choice([20, 60, 150]))

    def open(self):
        self.lab.window.documents.open(
            self.random.choice([*self._files, *sorted(self._folder.glob("*.dlproject"))[-2:]])
        )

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

    def save(self):
        """A save never takes from a file a result that this window has not had."""
        path = self.lab.window.documents.path
        self.finish_with_files()
        before = results_of(load_project(path)) if path else set()
        self.lab.window.commands.save.trigger()
        self.finish_with_files()
        assert not path or before - self.ledger.ever_held <= results_of(load_project(path))

    def open_own_project(self):
        if not self.lab.window.documents.path:
            self.save()
        self.lab.window.commands.train.trigger()
        self.answer(Button.Save)
        self.lab.window.documents.open(self.lab.window.documents.path)
        self.finish_with_files()

    def other_window(self, share=0.7):
        """Goes over to the other window, and often opens the same project there."""
        self.finish_with_files()
        path = self.lab.window.documents.path
        self.ledger = self.ledgers[self.ledger is self.ledgers[0]]
        self.lab.window.activateWindow()
        if path and self.random.random() < share:
            self.lab.window.documents.open(path)

    def save_in_both(self):
        """Both windows train in one project, and save it in turn."""
        self.answer(Button.Save)
        self.save()
        self.other_window()
        for runs in (2, 1):
            self.finish_with_files()
            for _ in range(runs):
                self.lab.window.commands.train.trigger()
            self.lab.will_choose(self._folder / f"out{next(self._names):05}")
            self.save()
            self.lab.window.commands.stop.trigger()
            self.other_window(share=0)

    def finish_with_files(self):
        documents = self.lab.window.documents
        until(lambda: not (documents.opening.busy or documents.saving.busy))

    def autofit_twice(self):
        for _ in range(2):
            self.lab.window.commands.autofit.trigger()
            pause(self.random.choice([0, 30, 150]))
            self.lab.window.commands.stop.trigger()
            until(lambda: not self.lab.window.long_tasks.searching.busy)

    def example(self):
        self.lab.window.commands.examples[self.random.choice(EXAMPLES)].trigger()
        pause(self.random.choice([0, 100]))
        self.lab.window.long_tasks.stop()  # A whole race would take seconds.

    def teach(self):
        window = self.lab.window
        if self.random.random() < 0.3:
            window.commands.edit_guide.trigger()
        if field := self.any_of(self.random.choice([QPlainTextEdit, TextBox])):
            field.insertPlainText(self.random.choice(["$x^", "2$ ", "<details>", "</details>", "\n\n# a\n", "<!--"]))
        if card := self.any_of(Card):
            next(action for action in card.menu.actions() if action.text() == "Add to report").trigger()
        self.random.choice([window.commands.handout.trigger, lambda: window.help_panel.open_tab("Report")])()

    def reopen(self):
        """Quits and starts again. What was not saved must be offered back."""
        self.finish_with_files()
        self.answer(Button.Discard)
        documents, held = self.lab.window.documents, results_of(self.lab.workspace.project)
        assert self.lab.window.close()
        path = documents.path
        self.lab.dispose()
        place = self.ledgers.index(self.ledger)
        self.ledger = self.ledgers[place] = Ledger(self._open_window())
        if kept := self.lab.window.documents.autosave.left_behind():
            self.lab.window.documents.restore(*kept)
        elif path:
            self.lab.window.documents.open(path)
        self.answer(Button.Discard)
        self.finish_with_files()
        assert held <= results_of(self.lab.workspace.project)

    def check_nothing_is_stale(self):
        lab, window = self.lab, self.lab.window
        window.commands.stop.trigger()
        window.animator.cancel()
        window.workspace.player.pause()
        lab.settle()
        window.commands.stop.trigger()
        window.show_view("Training")
        window.workspace.inspect(None)
        window.enlarger.go_back()
        lab.settle()
        workspace = lab.workspace
        assert workspace.picked.table is workspace.setup.source.table
        assert workspace.excluded_rows.tolist() == list(workspace.setup.recipe.excluded)
        assert all(run.stop_reason for run in lab.runs)
        assert [row.stands_for for row in window.runs.table.rows] == list(workspace.project.entries)
        curves = {mark.key[0]: len(mark.y) for mark in window.training.gradient.picture.marks if isinstance(mark, Line)}
        assert curves == {entry.run: entry.run.history.length for entry in workspace.shown if entry.run.history.length}
        if pattern := workspace.setup.source.pattern:
            assert pattern.table()["x"].values.tolist() == workspace.setup.source.table["x"].values.tolist()
        if function := workspace.setup.source.function:
            assert all(entry.run.problem is function for entry in workspace.shown)
            assert not workspace.follower.is_moving
            until(lambda: window.training.ground.caption_for(workspace.focus) or workspace.epoch is not None, 10)
            return
        assert len({bool(entry.run.problem.dataset.classes) for entry in workspace.shown}) <= 1
        if focus := workspace.focus:
            assert workspace.dataset is None or workspace.dataset.origin == (
                workspace.setup.source.table,
                workspace.setup.recipe,
            )
            assert focus.problem.dataset.origin[0] is workspace.setup.source.table
            if focus.problem.size > 1:
                until(lambda: window.training.surface.is_current, 10)
                assert window.training.surface.drawn.scene.run.problem.dataset is focus.problem.dataset
            else:
                assert not window.training.surface.isVisible()  # An equation with one parameter has no plane.
        view = lab.show("Model")
        if offered := view.current_model():
            assert view.shown.model is offered.model()
        workspace.edit(plan=replace(workspace.project.plan, seeds=2))
