import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from descentlab.project.files.project_file import load_project


@pytest.fixture
def view(lab, tmp_path):
    rows = "".join(f"{i * 7 % 23 + 1},{i % 9},{i * 11 % 40 + 0.5}\n" for i in range(40))
    (path := tmp_path / "mix.csv").write_text(f"Water [kg],Age (day),Strength\n{rows}")
    lab.open_file(path)
    lab.click("Add a column…")
    return lab.window.view("Data")


def test_a_column_is_put_together_by_mouse_and_can_be_removed(lab, view):
    lab.click_row(view.columns, view.columns.rows[0])
    QTest.keyClicks(view.new_column.formula, " / ")
    lab.pick("Insert a column", "Age")
    lab.type("Column name", "Ratio", enter=False)
    lab.click("Add")
    water, age, _, ratio = lab.workspace.setup.source.table.columns
    np.testing.assert_allclose(ratio.values[1:9], water.values[1:9] / age.values[1:9])
    assert lab.workspace.dataset.inputs[-1].name == view.gallery.plots[-1].picture.x.label == "Ratio"
    assert any("no value in 5 rows (the first is line 2)" in note.text() for note in view.notes.findChildren(QLabel))
    lab.click("Remove column")
    assert len(lab.workspace.dataset.inputs) == 2
    lab.press("Ctrl+Z")
    assert lab.workspace.setup.source.table.columns[-1] is ratio


def test_a_slip_is_explained_and_a_column_made_from_the_target_is_no_input(lab, view):
    lab.type("Column formula", "log(Strenght)")
    assert "Did you mean Strength?" in view.new_column.problem.message.text()
    lab.type("Column formula", "log(Strength)")
    lab.settle()
    assert lab.workspace.setup.recipe.roles == ("input", "input", "target", "ignored")
    lab.pick("Target", "log(Strength)")
    assert lab.workspace.setup.recipe.roles == ("input", "input", "ignored", "target")


def test_it_survives_another_reading_a_saved_project_and_a_script(lab, view, tmp_path):
    lab.type("Column formula", "sqrt(Water) * Age")
    lab.type("Last line of data", "31")
    lab.settle()
    lab.press("F5")
    (run,) = lab.runs
    assert run.model.inputs[-1].formula == "sqrt([Water [kg]]) * [Age (day)]"
    lab.press("Ctrl+Shift+C")
    exec(QGuiApplication.clipboard().text(), names := {})
    assert names["run"].sse == run.sse
    lab.will_choose(path := tmp_path / "work.dlproject")
    lab.press("Ctrl+S")
    project = load_project(path)
    assert not project.setup.source.stacked
    row = {"Water [kg]": 4, "Age (day)": 3}
    assert project.runs[0].model.predict(row) == run.model.predict([[4, 3, 6]])
