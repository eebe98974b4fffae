"""One measure of error serves everywhere, and a run or an entrant has one name everywhere."""

from dataclasses import replace

import numpy as np
import pytest
from driving import LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from descentlab.common.wording import number
from descentlab.project.files.project_file import load_project
from descentlab_gui.plots.marks import Guide, Line

BY_HAND = {
    "RMSE": lambda misses: np.sqrt(np.mean(misses**2)),
    "MSE": lambda misses: np.mean(misses**2),
    "SSE": lambda misses: np.sum(misses**2),
    "½ SSE": lambda misses: np.sum(misses**2) / 2,
}


def misses_of(run, rows):
    dataset = run.problem.dataset
    return run.model.outputs(dataset.raw[rows]) - dataset.y[rows]


def cells(table, row=0):
    return {table.headerItem().text(i): table.rows[row].text(i) for i in range(table.columnCount())}


def report_of(lab):
    path = lab.will_choose(lab.home / "report.html")
    lab.press("Ctrl+P")
    return path.read_text("utf-8")


def test_every_view_gives_the_error_in_the_chosen_measure(lab):
    lab.workspace.configure(recipe=replace(lab.workspace.setup.recipe, test=0.2))
    lab.workspace.edit(plan=replace(lab.workspace.project.plan, methods=("lm",), seeds=1))
    lab.press("Ctrl+R")
    lab.press("F5")
    run, raced = lab.runs[0], lab.workspace.project.races[0].race.results[0, 0]
    split = run.problem.dataset.split
    for name, by_hand in BY_HAND.items():
        lab.pick("Measure of error", name)
        error = by_hand(misses_of(run, split.training))
        goal = by_hand(np.full(len(split.training), np.sqrt(0.1 / len(split.training))))
        assert float(lab.find("Error goal").text()) == pytest.approx(goal, rel=1e-5)
        assert lab.status.endswith(f"{name} {number(error)}.")
        row = cells(lab.window.runs.table)
        assert (row[name], row[f"Test {name}"]) == (number(error), number(by_hand(misses_of(run, split.test))))
        step = lab.show("Step")
        assert f"{name} " in step.rule.toPlainText() and f"→ {number(error, 6)}." in step.rule.toPlainText()
        marks = {mark.name: mark for mark in step.error.picture.marks}
        assert step.error.picture.y.label == name
        assert (marks["Run 1: BFGS"].values()[-1], marks["goal"].value) == pytest.approx((error, goal))
        compare = lab.show("Compare")
        error, tested = (by_hand(misses_of(raced, rows)) for rows in (split.training, split.test))
        assert (cells(compare.table)[name], cells(compare.table)[f"Test {name}"]) == (
            number(error, 3),
            number(tested, 3),
        )
        assert (compare.plot.picture.y.label, compare.plot.picture.marks[-1].y[-1]) == (name, pytest.approx(error))
    assert "Error goal: ½ SSE 0.05;" in report_of(lab)
    assert (lab.workspace.setup.stopping.goal, run.sse) == (
        0.1,
        pytest.approx(BY_HAND["SSE"](misses_of(run, split.training))),
    )
    lab.press("Ctrl+Z")
    assert lab.window.setup.stopping.measure.currentText() == "SSE"


def test_a_typed_mean_goal_holds_when_the_rows_change_and_is_saved(lab):
    lab.pick("Measure of error", "RMSE")
    lab.type("Error goal", "0.1")
    lab.workspace.configure(recipe=replace(lab.workspace.setup.recipe, excluded=tuple(range(0, 42, 2))))
    lab.type("Epochs", "400")
    lab.press("F5")
    assert (lab.find("Error goal").text(), lab.runs[0].experiment.stopping.goal) == ("0.1", pytest.approx(0.01 * 21))
    assert [mark.value for mark in lab.window.training.error.picture.marks if isinstance(mark, Guide)] == [
        pytest.approx(0.1)
    ]
    lab.type("Error goal", "0.02")
    lab.press("F8")
    *_, before, last = np.sqrt(lab.runs[0].history["sse"] / 21)
    assert last <= 0.02 < before
    path = lab.will_choose(lab.home / "goal.dlproject")
    lab.press("Ctrl+S")
    opened = load_project(path)
    assert (opened.measure, opened.setup.stopping) == ("rmse", lab.workspace.setup.stopping)


def test_classes_have_the_mean_or_the_summed_cross_entropy(lab):
    lab.pick("Data", "XOR")
    lab.type("Epochs", "3")
    lab.press("F5")
    run = lab.runs[0]
    assert cells(lab.window.runs.table)["Log loss"] == number(run.sse / run.problem.rows)
    lab.pick("Measure of error", "Cross-entropy")
    assert cells(lab.window.runs.table)["Cross-entropy"] == number(run.sse)


def rename(lab, table, row, text):
    spot = table.visualItemRect(row).center()
    QTest.mouseClick(table.viewport(), LEFT, pos=spot)
    QTest.mouseDClick(table.viewport(), LEFT, pos=spot)
    lab.settle()
    lab.type("Name", text, within=table)
    lab.settle()


def test_a_run_is_renamed_everywhere_and_undoably(lab):
    lab.type("Epochs", "3")
    lab.press("F5")
    lab.type("Weight decay", "0.1")
    lab.press("F5")
    table = lab.window.runs.table

    def names():
        curves = {mark.name for mark in lab.window.training.error.picture.marks if isinstance(mark, Line)}
        assert curves == {f"Run {row.text(0)}: {row.text(1)}" for row in table.rows}
        return [row.text(1) for row in table.rows]

    assert names() == ["BFGS, decay 0", "BFGS, decay 0.1"]
    rename(lab, table, table.rows[0], "<b>Mine & yours")
    assert names() == ["<b>Mine & yours", "BFGS, decay 0.1"]
    assert "Run 1: &lt;b&gt;Mine &amp; yours" in report_of(lab)
    table.setFocus()
    lab.press("F2")
    QTest.keyClicks(editor := lab.find("Name", QLineEdit), "Never")
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    lab.settle()
    rename(lab, table, table.rows[0], "")
    assert names()[0] == "BFGS, decay 0"
    lab.window.commands.undo.trigger()
    assert names()[0] == "<b>Mine & yours"


def test_entrants_from_setup_may_differ_in_decay_alone_and_are_renamed(lab):
    lab.workspace.edit(plan=replace(lab.workspace.project.plan, methods=(), seeds=1))
    lab.type("Epochs", "3")
    view = lab.show("Compare")
    for decay in ("0", "0.1", "0.1"):
        lab.type("Weight decay", decay)
        lab.click("Add from Setup")
    assert "in the race already" in lab.status
    tree = view.entrants.tree
    rename(lab, tree, tree.topLevelItem(0).child(0), "Plain")
    lab.click("Run race")
    race = view.entry.race
    assert [run.problem.architecture.decay for (run,) in race.runs.values()] == [0, 0.1]
    assert [row.text(0) for row in view.table.rows] == ["Plain", "BFGS, decay 0.1"]
    rename(lab, view.table, view.table.rows[1], "Smooth")
    assert {mark.name for mark in view.plot.picture.marks} == {"Plain", "Smooth"}
    assert "<td>Smooth</td>" in report_of(lab)
    lab.window.commands.undo.trigger()
    assert view.table.rows[1].text(0) == "BFGS, decay 0.1"


def test_a_long_number_shows_its_beginning_and_its_exponent_and_keeps_its_digits(lab):
    lab.type("Weight decay", "0.0000123456789012345")
    field = lab.find("Weight decay")
    field.editingFinished.emit()
    assert (field.text(), lab.workspace.setup.architecture.decay) == ("1.23457e-05", 0.0000123456789012345)
    lab.type("Hidden units", "2, " * 15 + "2")
    assert lab.find("Hidden units").cursorPosition() == 0
