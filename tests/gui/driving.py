"""Works a real window as a person would: with clicks and keys, and by looking at pixels."""

import time
from contextlib import nullcontext

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget
from unfinished import has_work

from descentlab_gui.widgets import theme
from descentlab_gui.widgets.restyling import sheet_lifted
from descentlab_gui.window import dialogs
from descentlab_gui.window.commands import VIEWS
from descentlab_gui.window.main_window import MainWindow

QUIET_TURNS = 6  # A change of layout takes a turn of the event loop for each level that it climbs.
LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def pause(milliseconds):
    """Unlike QTest.qWait, this lets other Python threads run meanwhile."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause(5)


def pixels(picture):
    image = picture if isinstance(picture, QImage) else picture.grab().toImage()
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def coloured(picture, colour):
    """How many pixels have nearly this colour of the theme."""
    return int((np.abs(pixels(picture) - theme.current().colour(colour).getRgb()[:3]).max(axis=2) < 60).sum())


class Driver:
    def __init__(self, monkeypatch, home):
        self.monkeypatch, self.home = monkeypatch, home
        application = QApplication.instance()
        is_alone = not any(each.isVisible() for each in application.topLevelWidgets())
        # As at start-up. It is quicker, but would restyle any other window.
        with sheet_lifted(application) if is_alone else nullcontext():
            self.window = MainWindow()
        self.workspace = self.window.workspace
        self.questions = []
        self.answer(dialogs.Button.Discard)
        self.window.resize(1366, 768)
        self.window.show()
        self.window.activateWindow()
        self.settle()

    @property
    def runs(self):
        return [entry.run for entry in self.workspace.project.entries]

    @property
    def status(self):
        return self.window.status.sentence.text()

    def dispose(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.window = self.workspace = None

    def settle(self):
        until(self._stays_quiet)

    def _stays_quiet(self):
        for _ in range(QUIET_TURNS):
            if has_work(self.window):
                return False
            pause(0)
        return not has_work(self.window)

    def answer(self, button):
        self.monkeypatch.setattr(dialogs, "ask", lambda parent, question, *_: self.questions.append(question) or button)

    def will_choose(self, path):
        """The file that the next file dialog returns."""
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(dialogs.QFileDialog, name, lambda *_: (str(path), ""))
        return path

    def find(self, name, kind=QWidget, within=None):
        called = [w for w in (within or self.window).findChildren(kind) if w.accessibleName() == name]
        if not any(w.isVisible() for w in called) and any(map(self.window.setup.isAncestorOf, called)):
            self.tab(self.window.help_panel.tabs.tabBar(), "Setup")  # A guide or a help page lay over it.
        found = [w for w in called if w.isVisible()]
        assert found, f"nothing called {name!r} can be seen"
        return found[0]

    def click(self, name, within=None, wait=True):
        control = self.find(name, QAbstractButton, within)
        assert control.isEnabled(), f"{name} is disabled"
        QTest.mouseClick(
            control,
            LEFT,
            pos=control.rect().center()
            if control.width() < 120
            else control.rect().adjusted(0, 0, 20 - control.width(), 0).center(),
        )
        if wait:
            self.settle()

    def type(self, name, text, within=None, enter=True):
        field = self.find(name, QLineEdit, within)
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
            pause(1)

    def pick(self, name, text, within=None):
        box = self.find(name, QComboBox, within)
        index = box.model().index(box.findText(text, Qt.MatchFlag.MatchStartsWith), 0)
        assert index.isValid(), f"{name} does not offer {text!r}"
        box.showPopup()
        box.view().setCurrentIndex(index)
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.settle()

    def press(self, keys, wait=True):
        self.window.activateWindow()
        until(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, keys)
        if wait:
            self.settle()

    def tab(self, bar, text):
        index = [bar.tabText(i) for i in range(bar.count())].index(text)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.settle()

    def show(self, name):
        assert name in VIEWS
        self.tab(self.window.tabs.tabBar(), name)
        return self.window.view(name)

    def open_file(self, path):
        self.will_choose(path)
        self.press("Ctrl+O")

    def click_row(self, table, item):
        table.scrollToItem(item)
        spot = table.visualItemRect(item)
        QTest.mouseClick(table.viewport(), LEFT, pos=spot.adjusted(0, 0, 300 - spot.width(), 0).center())
        self.settle()

    def spot(self, plot, x, y):
        return plot.canvas.view.mapViewToScene(QPointF(x, y)).toPoint()

    def hover(self, plot, x, y):
        viewport, spot = plot.canvas.widget.viewport(), self.spot(plot, x, y)
        QTest.mouseMove(viewport, spot / 2)
        QTest.mouseMove(viewport, spot)
        pause(20)
        return plot.canvas.readout.text()

    def click_plot(self, plot, x, y, keys=NO_KEYS):
        QTest.mouseClick(plot.canvas.widget.viewport(), LEFT, keys, self.spot(plot, x, y))
        self.settle()

    def drag(self, plot, start, end, keys=NO_KEYS):
        viewport, first, last = plot.canvas.widget.viewport(), self.spot(plot, *start), self.spot(plot, *end)
        QTest.mousePress(viewport, LEFT, keys, first)
        for spot in ((first + last) / 2, last):
            pause(20)  # pyqtgraph drops moves that come too quickly.
            QTest.mouseMove(viewport, spot)
        QTest.mouseRelease(viewport, LEFT, keys, last)
        self.settle()

    def click_cell(self, grid, row, column, keys=NO_KEYS):
        QTest.mouseClick(grid.viewport(), LEFT, keys, grid.visualRect(grid.model().index(row, column)).center())
        self.settle()

    def click_heading(self, grid, column):
        header = grid.horizontalHeader()
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 20, 10))
        self.settle()

    def start_endless_run(self):
        self.type("Error goal", "")
        self.type("Epochs", "10000000")
        self.pick("Optimiser", "Backpropagation")
        self.press("F5", wait=False)
        until(lambda: self.runs and self.runs[-1].epochs > 50)
