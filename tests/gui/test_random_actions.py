"""A seeded monkey. DESCENTLAB_ACTIONS sets how long it plays, and DESCENTLAB_SEED its seed."""

import gc
import os
import random
from dataclasses import replace

import psutil
import pytest
from driving import pause, until
from problems import write_plant
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider

from descentlab.study.examples import EXAMPLES
from descentlab_gui.commands import VIEWS
from descentlab_gui.dialogs import Button
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.marks import Line

ACTIONS = int(os.environ.get("DESCENTLAB_ACTIONS", "400"))
TEXTS = "", "0", "1", "2", "3", "5", "12", "40", "0.01", "0,3", "1e-9", "-1", "3 2", "abc", "sin(x)*y"


class Monkey:
    def __init__(self, open_window, folder, seed):
        self.random, self._open_window, self._folder = random.Random(seed), open_window, folder
        self.lab = open_window()
        self._files = [write_plant(folder / "plant.csv"), folder / "absent.csv", folder / "work.dlproject"]
        weights = {
            self.command: 26, self.type: 14, self.pick: 14, self.click: 12, self.view: 8, self.select: 4, self.plot: 5,
            self.slide: 3, self.wait: 6, self.open: 2.5, self.save: 1.5, self.example: 1, self.reopen: 0.4,
        }  # fmt: skip
        self._actions, self._weights = list(weights), list(weights.values())

    def act(self):
        self.lab.will_choose(self._folder / "out")
        self.lab.answer(self.random.choice([Button.Discard, Button.Discard, Button.Cancel, Button.Save]))
        self.random.choices(self._actions, self._weights)[0]()
        pause(self.random.choice([0, 0, 1, 5]))

    def any_of(self, kind):
        found = [widget for widget in self.lab.window.findChildren(kind) if widget.isVisible() and widget.isEnabled()]
        return self.random.choice(found) if found else None

    def command(self):
        names = "train train train stop stop pause step carry_on undo undo redo race autofit copy_python new"
        getattr(self.lab.window.commands, self.random.choice(names.split())).trigger()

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

    def slide(self):
        if slider := self.any_of(QSlider):
            slider.setValue(self.random.randint(0, slider.maximum()))

    def wait(self):
        pause(self.random.choice([20, 60, 150]))

    def open(self):
        self.lab.window.documents.open(self.random.choice(self._files))

    def save(self):
        self.lab.will_choose(self._files[-1])
        self.lab.window.commands.save.trigger()

    def example(self):
        self.lab.window.commands.examples[self.random.choice(EXAMPLES)].trigger()

    def reopen(self):
        self.lab.answer(Button.Discard)
        assert self.lab.window.close()
        self.lab.dispose()
        self.lab = self._open_window()
        for i, path in enumerate(self.lab.window.documents.autosave.left_behind()):
            (self.lab.window.documents.autosave.discard if i else self.lab.window.documents.restore)(path)

    def check_nothing_is_stale(self):
        lab, window = self.lab, self.lab.window
        window.commands.stop.trigger()
        lab.settle()
        window.commands.stop.trigger()
        window.show_view("Training")
        window.training.surface.fill.setChecked(False)
        lab.settle()
        workspace = lab.workspace
        assert all(run.stop_reason for run in lab.runs)
        assert [row.subject for row in window.runs.table.rows] == list(workspace.project.entries)
        curves = {mark.key[0]: len(mark.y) for mark in window.training.gradient.picture.marks if isinstance(mark, Line)}
        assert curves == {entry.run: entry.run.history.length for entry in workspace.shown if entry.run.history.length}
        if focus := workspace.focus:
            assert workspace.dataset is None or workspace.dataset.origin == (
                workspace.setup.source.table,
                workspace.setup.recipe,
            )
            assert focus.experiment.dataset.origin[0] is workspace.setup.source.table
            until(lambda: window.training.surface.is_current, 10)
            assert window.training.surface.drawn.scene.run.experiment.dataset is focus.experiment.dataset
        view = lab.show("Model")
        if subject := view.subject():
            assert view.shown.model is subject.model()
        workspace.edit(plan=replace(workspace.project.plan, seeds=2))


def test_any_actions_in_any_order(open_window, tmp_path):
    monkey, memory = Monkey(open_window, tmp_path, int(os.environ.get("DESCENTLAB_SEED", "0"))), []
    for count in range(1, ACTIONS + 1):
        monkey.act()
        if count % 100 == 0:
            monkey.check_nothing_is_stale()
        if count % 1000 == 0:
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
            memory.append(psutil.Process().memory_info().rss // 10**6)
    print("MB after each thousand actions:", memory)
    if len(memory) >= 10:
        assert min(memory[-3:]) == pytest.approx(min(memory[3:6]), rel=0.25)
