"""Projects, autosave, undo, reports, and errors that nobody expected."""

import os
import subprocess
import sys

import pytest
from driving import pause, pixels, until
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
)
from samples import write_plant

from descentlab.project.files.project_file import load_project
from descentlab_gui.widgets import theme
from descentlab_gui.window.commands import VIEWS
from descentlab_gui.window.dialogs import Button
from descentlab_gui.window.failures import LOG_NAME, Failures


def test_a_saved_project_opens_in_another_window_without_its_data_file(open_window, tmp_path):
    lab = open_window()
    lab.open_file(data := write_plant(tmp_path / "plant.csv"))
    lab.press("F5")
    lab.window.help_panel.open_tab("Notes")
    QTest.keyClicks(lab.window.help_panel.notes, "Try 3 units")
    lab.will_choose(tmp_path / "lesson")
    lab.press("Ctrl+S")
    lab.window.close()
    data.unlink()
    other = open_window()
    assert not other.window.documents.autosave.left_behind()
    assert other.window.documents.recent == [tmp_path / "lesson.dlproject", data]
    other.open_file(tmp_path / "lesson.dlproject")
    assert other.window.help_panel.notes.toPlainText() == "Try 3 units"
    other.press("F5")
    assert (
        other.runs[0].history["cost"].tolist()
        == other.runs[1].history["cost"].tolist()
        == lab.runs[0].history["cost"].tolist()
    )


def test_a_damaged_project_or_a_failed_save_leaves_the_work_alone(lab, tmp_path):
    lab.press("F5")
    before = lab.workspace.project
    (path := tmp_path / "broken.dlproject").write_bytes(b"PK nonsense")
    lab.open_file(path)
    assert "damaged" in lab.window.alert.message.text()
    lab.will_choose(tmp_path / "no such folder" / "a.dlproject")
    lab.press("Ctrl+S")
    assert "was not saved" in lab.window.alert.message.text()
    assert (lab.workspace.project is before, lab.window.documents.unsaved, lab.questions) == (True, True, [])


def test_quitting_asks_nothing_and_the_next_start_offers_the_work_back(open_window):
    first = open_window()
    first.press("F5")
    first.press("Ctrl+Q", wait=False)
    assert first.questions == []
    second = open_window()
    second.window.commands.examples["sunspot-gradient-norm"].trigger()
    second.press("F5")
    until(lambda: len(list(second.home.glob("*.dlproject"))) == 2)
    third = open_window()
    assert len(third.window.documents.autosave.left_behind()) == 1
    third.window.offer_unsaved_work()
    third.click("Restore")
    assert third.runs[0].history["cost"].tolist() == first.runs[0].history["cost"].tolist()


def test_work_is_restored_after_a_kill_in_mid_run(open_window, tmp_path):
    training = """if True:
        import sys
        from dataclasses import replace
        from pathlib import Path
        from PySide6.QtWidgets import QApplication
        import descentlab as dl
        from descentlab_gui.files import autosave
        from descentlab_gui.window import main_window
        autosave.data_folder = lambda: Path(sys.argv[1])
        application, window = QApplication([]), main_window.MainWindow()
        endless = replace(window.workspace.setup.stopping, goal=None, max_epochs=10**7)
        window.workspace.configure(optimiser=dl.optimiser("momentum"), stopping=endless)
        window.workspace.train()
        application.exec()"""
    lab = open_window()
    with subprocess.Popen(
        [sys.executable, "-c", training, lab.home], env=os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    ) as process:
        try:
            until(lambda: list(lab.home.glob("*.dlproject")))
            assert not lab.window.documents.autosave.left_behind()
        finally:
            process.kill()
    lab.window.offer_unsaved_work()
    lab.click("Restore")
    epochs = lab.runs[0].epochs
    assert epochs > 10
    lab.click("One epoch")
    assert lab.runs[0].epochs == epochs + 1


def test_discarding_unsaved_work_asks_first(lab, tmp_path):
    lab.press("F5")
    lab.answer(Button.Cancel)
    lab.window.commands.examples["sunspot-race"].trigger()
    assert (len(lab.questions), len(lab.runs), lab.workspace.project.example) == (1, 1, "")
    lab.answer(Button.Save)
    lab.will_choose(path := tmp_path / "kept.dlproject")
    lab.press("Ctrl+N")
    assert (len(lab.runs), len(load_project(path).entries)) == (0, 1)


def test_undo_and_redo_cover_settings_data_and_removed_runs(lab):
    lab.press("F5")
    run = lab.runs[0]
    lab.click("Remove the selected run (Delete)")
    lab.type("Hidden units", "4")
    lab.pick("Data", "Yearly sunspots")
    lab.window.tabs.setFocus()
    for _ in range(3):
        lab.press("Ctrl+Z")
    assert (lab.runs, lab.find("Hidden units", QLineEdit).text()) == ([run], "10")
    for _ in range(2):
        lab.press("Ctrl+Y")
    assert (lab.runs, lab.find("Hidden units", QLineEdit).text()) == ([], "4")


def test_theme_and_layout_are_remembered(open_window):
    lab = open_window()
    lab.press("F5")
    lab.window.commands.themes["dark"].trigger()
    lab.settle()
    assert pixels(lab.window).mean() < 70
    lab.window.runs.parentWidget().setSizes([400, 260])
    height = lab.window.runs.height()
    lab.window.close()
    again = open_window()
    assert (theme.current(), again.window.commands.themes["dark"].isChecked()) == (theme.DARK, True)
    assert again.window.runs.height() == pytest.approx(height, abs=12)


def test_copy_as_python_repeats_the_run(lab):
    lab.pick("Data", "Yearly sunspots")
    lab.press("F5")
    lab.press("Ctrl+Shift+C")
    names = {}
    exec(QGuiApplication.clipboard().text(), names)
    assert names["run"].history["cost"].tolist() == lab.runs[0].history["cost"].tolist()


def test_a_report_holds_the_settings_plots_and_tables(lab, tmp_path):
    lab.press("F5")
    lab.show("Compare")
    lab.type("Seeds", "2")
    lab.click("Run race")
    for name in ("report.html", "report.pdf"):
        lab.will_choose(tmp_path / name)
        lab.press("Ctrl+P")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == 9
    for words in ("Golden section", lab.runs[0].stop_reason, "Levenberg-Marquardt", "Linear model"):
        assert words in page
    assert (tmp_path / "report.pdf").read_bytes().count(b"/Subtype /Image") >= 9


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_and_logged_and_loses_nothing(lab, monkeypatch):
    lab.press("F5")
    failures = Failures()
    failures.happened.connect(lab.window.show_failure)
    monkeypatch.setattr(sys, "excepthook", failures.report)
    with monkeypatch.context() as broken:
        broken.setattr("descentlab.optimise.driver.Descent._advance", lambda self: 1 / 0)
        lab.press("F5")
    lab.click("Copy details")
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
    assert "Traceback" in (lab.home / LOG_NAME).read_text(encoding="utf-8")
    lab.press("F5")
    assert lab.runs[2].sse == lab.runs[0].sse


def test_every_control_has_a_name_and_can_be_reached_by_keyboard(lab):
    lab.pick("Data", "Yearly sunspots")
    lab.press("F5")
    for number, name in enumerate(VIEWS, start=1):
        lab.press(f"Ctrl+{number}")
        assert lab.window.view(name).isVisible()
        kinds = QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit
        controls = {
            widget.focusProxy() or widget
            for kind in kinds
            for widget in lab.window.findChildren(kind)
            if widget.isVisible() and widget.isEnabled() and not isinstance(widget, QHeaderView | QScrollBar)
            if not widget.inherits("QTableCornerButton")
        }
        reached = set()
        for _ in range(150):
            QTest.keyClick(lab.window.focusWidget() or lab.window, Qt.Key.Key_Tab)
            reached.add(lab.window.focusWidget())
        pause(1)
        assert [control for control in controls if not control.accessibleName()] == []
        assert [
            control.accessibleName()
            for control in controls - reached
            if not control.accessibleName().startswith(("Role of", "Kind of"))
        ] == []
        assert lab.window.minimumSizeHint().width() <= 1366
        assert lab.window.minimumSizeHint().height() <= 700
