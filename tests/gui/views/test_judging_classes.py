"""The Model view for classes, by mouse and keyboard."""

from dataclasses import replace

import numpy as np
import pytest
from driving import coloured, until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import descentlab as dl
from descentlab.project.files.project_file import save_project


def write_cases(path, labels_of):
    x = np.random.default_rng(0).normal(size=(200, 3))
    lines = [f"{a:.3f},{b:.3f},{label}" for (a, b, _), label in zip(x, labels_of(x), strict=True)]
    path.write_text("\n".join(["Heat,Load,State", *lines]))
    return path


def train(lab, path):
    lab.open_file(path)
    lab.type("Hidden units", "2")
    lab.type("Epochs", "15")
    lab.press("F5")
    return lab.show("Model")


@pytest.fixture
def cases(tmp_path):
    """The rare class sorts first."""
    return write_cases(tmp_path / "cases.csv", lambda x: np.where(x[:, 0] + x[:, 2] / 2 > 1.2, "<b>faulty", "good"))


def found(page):
    """How many rows are taken for the first class."""
    return page.plots["Confusion matrix"].picture.marks[0].counts[0].sum()


def test_a_threshold_is_dragged_typed_undone_and_goes_wherever_the_model_goes(lab, cases, tmp_path):
    view = train(lab, cases)
    page = view.page("Accuracy")
    assert [row.text(0) for row in page.scores.rows] == ["Network", "Logistic regression", "Commonest class"]
    assert page.shown_class.currentText() == "<b>faulty"
    roc = page.plots["ROC curve"]
    assert coloured(roc.canvas, 0) > 200
    at_first = found(page)
    dot = roc.picture.marks[-1]
    lab.drag(roc, (dot.x[0], dot.y[0]), (0.3, 1.0))
    assert found(page) > at_first + 10
    assert roc.picture.marks[-1].y[0] > dot.y[0]
    assert not roc.canvas.moved_by_user
    lab.press("Ctrl+Z")
    assert (found(page), page.threshold.field.text()) == (at_first, "0.5")

    lab.type("Threshold", "7")
    assert "between 0 and 1" in page.threshold.note.text()
    lab.type("Threshold", "11%")
    QTest.keyClick(page.threshold.slider, Qt.Key.Key_Left)
    lab.settle()
    assert page.threshold.field.text() == "0.1"
    lab.pick("Class", "good")
    assert page.threshold.field.text() == "0.9"

    saved = lab.will_choose(tmp_path / "kept.dlmodel")
    lab.click("Save model…")
    assert (dl.load_model(saved).threshold, dl.load_model(saved).threshold_class) == (0.1, "<b>faulty")
    report = lab.will_choose(tmp_path / "report.html")
    lab.click("Report…")
    until(report.exists)
    text = report.read_text(encoding="utf-8")
    assert "“&lt;b&gt;faulty” from a probability of 0.1" in text
    lab.tab(view.tabs, "Predict")
    predict = view.page("Predict")
    predict.predict_file(cases)
    lab.settle()
    shown = predict.grid.model().table
    is_faulty = shown["Predicted State"].values == "<b>faulty"
    assert (is_faulty == (shown["Probability of <b>faulty (threshold 0.1)"].values > 0.1)).all()
    assert not predict.level.isVisible()

    lab.open_file(saved)
    lab.tab(view.tabs, "Accuracy")
    assert "on the open table" in page.headline.text()
    lab.type("Threshold", "0.3")
    save_project(lab.workspace.project, tmp_path / "work.dlproject")
    project = dl.load_project(tmp_path / "work.dlproject")
    assert (project.runs[0].model.threshold, project.models[0].threshold) == (0.1, 0.3)
    lab.click("Reset")
    assert view.shown.model.threshold == 0.5

    lab.type("Epochs", "30")
    lab.workspace.select(lab.workspace.project.entries[0])
    lab.click("Continue")
    assert lab.workspace.project.runs[0].model.threshold == 0.1


def test_many_classes_with_their_mistakes_effects_and_a_regression_of_the_same_column(lab, tmp_path):
    def grades(x):
        return np.r_[4, np.digitize(x[1:, 0] + x[1:, 2] / 3, [-0.5, 0.5])]

    lab.open_file(write_cases(tmp_path / "grades.csv", grades))
    lab.type("Hidden units", "2")
    lab.type("Epochs", "15")
    for classes in (False, True):
        lab.workspace.configure(recipe=replace(lab.workspace.setup.recipe, classes=classes))
        lab.press("F5")
    view = lab.show("Model")
    page = view.page("Accuracy")
    assert not page.threshold.isVisible()
    lab.click_row(page.each_class, page.each_class.rows[3])
    assert page.shown_class.currentText() == "4"
    matrix = page.plots["Confusion matrix"]
    lab.click_plot(matrix, 1, 3)
    picked = lab.workspace.picked
    assert len(picked.rows) == matrix.picture.marks[0].counts[1, 3] > 0
    assert set(picked.table["State"].values[picked.rows]) == {0}
    lab.tab(page.tabs.tabBar(), "Worst mistakes")
    lab.click_row(page.mistakes, page.mistakes.rows[0])
    assert [picked.table.row_name(row) for row in picked.rows] == [page.mistakes.rows[0].text(0)]

    lab.tab(view.tabs, "Inputs")
    inputs = view.page("Inputs")
    assert inputs.moved.currentText() == "Heat"
    assert all(coloured(inputs.effect.canvas, colour) > 100 for colour in range(3))
    lab.tab(view.tabs, "Predict")
    lab.type("Heat", "2")
    assert view.page("Predict").result.text() == "State = 2"
    assert view.page("Predict").probabilities.rows[0].text(0) == "2"
    lab.tab(view.tabs, "Models")
    models = view.page("Models")
    assert "1 model of this column as a number" in models.about.message.text()
    assert (len(models.table.rows), models.table.headerItem().text(2)) == (1, "Log loss")
    lab.pick("Model", "Run 1")
    assert (len(models.table.rows), models.table.headerItem().text(2)) == (1, "RMSE")
