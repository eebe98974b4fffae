"""What the window does for Windows and macOS."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

from driving import until
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QWidget

from descentlab_gui.widgets import keys

HANDING_OVER = """
import sys
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from descentlab_gui import app
from descentlab_gui.files import autosave
from descentlab_gui.window import failures
from descentlab_gui.window.main_window import MainWindow

table = Path(sys.argv.pop())
autosave.data_folder = failures.data_folder = lambda: table.parent
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(table.parent))

def show(window):
    def report():
        print(ascii(window.workspace.setup.source.table.name))
        window.close()

    window.loader.loaded.connect(lambda _: QTimer.singleShot(0, report))
    QTimer.singleShot(0, lambda: QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(table))))
    super(MainWindow, window).show()

MainWindow.show = show
sys.exit(app.main())
"""


def test_a_file_that_the_finder_hands_over_is_opened(tmp_path):
    table = tmp_path / "José.csv"
    table.write_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(20)))
    command = [sys.executable, "-c", HANDING_OVER, table]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.strip()) == (0, ascii(table.name)), done.stderr


def test_training_starts_and_stops_without_function_keys(lab):
    lab.press("Ctrl+T")
    assert len(lab.runs) == 1
    lab.start_endless_run()
    lab.press("Ctrl+.")
    until(lambda: not lab.workspace.runner.running)
    assert lab.runs[-1].record.ending.cause == "stopped"


def test_a_macs_menu_shows_the_key_that_needs_no_fn(monkeypatch):
    def shown(platform):
        monkeypatch.setattr(sys, "platform", platform)
        return [keys.shortcuts(each)[0].toString() for each in ("F5 Ctrl+T", "Shift+F5 Ctrl+.", "F6")]

    assert shown("darwin") == ["Ctrl+T", "Ctrl+.", "F6"]
    assert shown("win32") == ["F5", "Shift+F5", "F6"]


def test_a_macs_hints_and_guides_name_the_keys_that_its_menus_show(open_window, monkeypatch):
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform="darwin"))
    lab = open_window()
    train = lab.window.commands.train.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    assert f"Press {train} to train" in lab.status
    for name in ("Model", "Data"):
        lab.show(name)
    texts = [each.text() for each in lab.window.findChildren(QLabel)]
    texts += [each.toolTip() for each in lab.window.findChildren(QWidget)]
    assert [text for text in texts if re.search(r"\bF[59]\b", text)] == []

    def guide():
        return " ".join(view.section.text for view in lab.window.help_panel.guide.sections)

    lab.window.documents.open_example("scaling")
    lab.settle()
    assert f"press {train}." in guide()
    lab.workspace.edit(worksheet=replace(lab.workspace.project.worksheet, guide="Look at cell F5."))
    lab.settle()
    assert guide().strip() == "Look at cell F5."


def test_threads_switch_often_but_never_spin():
    shortest_wait = 0.001 if sys.platform == "win32" else 0.0001
    assert shortest_wait <= sys.getswitchinterval() <= 0.001
