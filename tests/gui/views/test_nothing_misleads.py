"""What the window and its reports show is what was asked for, and all of it."""

import csv
import html
import re

import numpy as np
import pytest
from driving import coloured, until
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit
from samples import write_plant

from descentlab_gui.plots import export
from descentlab_gui.plots.marks import Line


def report(lab, folder):
    """The report's text, and the titles of its plots."""
    lab.will_choose(path := folder / "report.html")
    lab.press("Ctrl+P")
    page = path.read_text("utf-8")
    return html.unescape(re.sub("<[^>]*>", " ", page)), re.findall('alt="([^"]*)"', page)


def test_a_report_gives_each_runs_own_settings_and_not_those_in_setup(lab, tmp_path):
    for decay in ("0.125", "0.25"):
        lab.type("Weight decay", decay)
        lab.press("F5")
    lab.type("Weight decay", "0.777")
    lab.pick("Optimiser", "Adam")
    text, _ = report(lab, tmp_path)
    assert re.findall(r"Weight decay: ([\d.]+)", text) == ["0.125", "0.25"]
    assert "Adam" not in text


def test_a_report_of_auto_fit_has_no_untrained_network_and_nothing_private(lab, tmp_path):
    lines = write_plant(tmp_path / "plant.csv", 40).read_text().splitlines()
    rows = [f"{line},{'Smith is off sick' if i == 7 else 1000 + i}" for i, line in enumerate(lines[1:])]
    (tmp_path / "plant.csv").write_text("\n".join(["Secret trial", f"{lines[0]},Employee ID", *rows]))
    lab.open_file(tmp_path / "plant.csv")
    lab.press("F9")
    text, plots = report(lab, tmp_path)
    assert [word for word in ("Secret", "Smith", "Employee", "Hidden units", "Optimiser") if word in text] == []
    assert plots[:3] == ["Predicted against actual", "Residuals", "Histogram of residuals"]
    assert sorted(plots[3:]) == ["Catalyst", "Pressure", "Temperature"]
    assert "The fit uses 40 for training." in text
    assert "Unit" not in text


def test_a_report_has_units_true_extremes_and_says_what_it_leaves_out(lab, tmp_path):
    X = np.random.default_rng(0).uniform(-1, 1, (300, 13))
    names = ",".join(["Age (day)", *"abcdefghijkl", "y"])
    rows = np.c_[X, -10 * X[:, 0] ** 2].round(4)
    np.savetxt(tmp_path / "hill.csv", rows, "%g", ",", header=names, comments="")
    lab.open_file(tmp_path / "hill.csv")
    lab.workspace.picked.pick([3])
    lab.click("Exclude")
    lab.press("F5")
    lab.show("Model")
    path = lab.will_choose(tmp_path / "hill.html")
    lab.click("Report…")
    until(path.exists)
    text = path.read_text(encoding="utf-8")
    assert "<td>Age (day)</td><td>Input</td><td>day</td>" in text
    assert "It leaves out 1 excluded row (line 5)." in text
    assert "only for the 12 most important of the 13 inputs" in text
    assert len(re.findall(r'<img alt="(?:Age .day.|[a-l])"', text)) == 12
    extremes = re.search(r"Highest prediction.*\n.* to [^<]*</td><td>(.*?)</td><td>(.*?)</td>", text)
    lowest, highest = map(float, extremes.groups())
    assert lowest < -7
    assert abs(highest) < 1  # The top of the hill lies between the ends.


def test_a_report_keeps_hidden_labels_hidden(lab, tmp_path):
    lab.press("F5")
    lab.window.commands.hide_labels.trigger()
    assert "BFGS" not in report(lab, tmp_path)[0]


def test_a_residual_plot_loses_no_outlier_and_its_csv_no_row(lab, tmp_path):
    x = np.random.default_rng(0).uniform(size=(9000, 2))
    y = x.sum(axis=1)
    y[[1001, 4444, 8887]] += 50, -30, 20
    np.savetxt(tmp_path / "many.csv", np.column_stack([x, y]), "%.4f", ",", header="a,b,y", comments="")
    lab.open_file(tmp_path / "many.csv")
    lab.click("Keep wild values")
    lab.type("Epochs", "5")
    lab.press("F5")
    plot = lab.show("Model").page("Accuracy").plots["Residuals"]
    rows = list(csv.DictReader(export.as_bytes(plot.figure, ".csv").decode("utf-8-sig").splitlines()))
    assert len(rows) == 9000
    drawn = np.concatenate([each.y for each in plot.canvas.drawn.values()])
    assert np.sort(drawn[np.abs(drawn) > 10]) == pytest.approx([-30, 20, 50], abs=2)


def test_new_data_takes_the_old_verdict_off_the_screen(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv", 20))
    lab.press("F9")
    verdict = lab.window.view("Model").page("Accuracy").verdict
    assert verdict.isVisible()
    lab.open_file(write_plant(tmp_path / "other.csv", 50))
    assert not verdict.isVisible()


@pytest.mark.parametrize(("typed", "ran"), [("traingdm", ["momentum"]), ("trianlm", [])])
def test_f5_takes_the_method_that_is_being_typed(lab, typed, ran):
    lab.type("Optimiser", typed, enter=False)
    lab.window.commands.train.trigger()
    lab.settle()
    assert [run.experiment.optimiser.key for run in lab.runs] == ran
    assert ran or "no method “trianlm”" in lab.status


def test_a_number_that_could_be_two_is_asked_about(lab):
    for text, goal in (("2,5", 2.5), ("1,500", 2.5), ("1,500.5", 1500.5), ("0,125", 0.125)):
        lab.type("Error goal", text)
        assert lab.workspace.setup.stopping.goal == goal
        assert ("1500 or 1.5" in lab.window.setup.problem) == (text == "1,500")
    for text, epochs in (("1,500", 1500), ("2.000", 1500)):
        lab.type("Epochs", text)
        assert lab.workspace.setup.stopping.max_epochs == epochs


def test_typed_values_are_read_as_a_file_would_be(lab, tmp_path):
    (path := tmp_path / "damp.csv").write_text(
        "Damp,Wear\n" + "".join(f"{i % 31}%,{2 * (i % 31)}\n" for i in range(60))
    )
    lab.open_file(path)
    lab.type("Hidden units", "")
    lab.press("F5")
    view = lab.show("Model")
    lab.tab(view.tabs, "Predict")
    page = view.page("Predict")
    for text in ("12%", "12", "12,0"):
        lab.type("Damp (%)", text)
        assert float(page.result.text().split()[2]) == pytest.approx(24, abs=0.1)
    for text, words in (("12 g", "numbers in %"), ("1,500", "1500"), ("", "Damp is missing")):
        lab.type("Damp (%)", text)
        assert words in page.caution.message.text()
        assert page.result.text() in ("", "No prediction")


@pytest.mark.parametrize("plot", ["fit", "error"])
def test_a_plot_that_was_dragged_away_shows_the_next_run(lab, plot):
    lab.press("F5")
    canvas = getattr(lab.window.training, plot).canvas
    for _ in range(40):
        QTest.keyClick(canvas, Qt.Key.Key_Up)
    lab.settle()
    assert coloured(canvas, 0) < 20
    lab.pick("Optimiser", "Adam")
    lab.press("F5")
    assert coloured(canvas, 1) > 100


def test_editing_a_formula_keeps_the_shares_and_the_scaling(lab):
    lab.pick("Data", "Type a formula")
    lab.click("More data settings")
    lab.type("Test share", "0.4")
    lab.click("Scale inputs and targets")
    lab.type("Formula", "x*y")
    lab.settle()
    recipe = lab.workspace.setup.recipe
    assert (recipe.test, recipe.scaling, recipe.roles) == (0.4, False, ("input", "input", "target"))


def test_correcting_one_column_keeps_the_roles_of_the_others(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv"))
    lab.show("Data")
    lab.pick("Role of Temperature", "Ignored")
    lab.pick("Kind of Catalyst", "Text")
    assert lab.workspace.setup.recipe.roles == ("ignored", "input", "ignored", "target")


def test_a_run_with_other_scaling_stays_in_the_fit_plot(lab):
    lab.press("F5")
    lab.click("More data settings")
    lab.click("Scale inputs and targets")
    lab.press("F5")
    curves = {mark.key: mark for mark in lab.window.training.fit.picture.marks if isinstance(mark, Line)}
    for run in lab.runs:
        assert curves[run].y == pytest.approx(run.model.predict(curves[run].x))


def test_copy_as_python_repeats_a_run_that_was_continued_after_another(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv", 40))
    lab.type("Weight decay", "0")
    lab.type("Epochs", "25")
    lab.pick("Optimiser", "Levenberg")
    lab.press("F5")
    lab.press("F5")
    table = lab.window.runs.table
    lab.click_row(table, table.rows[0])
    lab.press("F8")
    lab.press("Ctrl+Shift+C")
    names = {}
    exec(QGuiApplication.clipboard().text(), names)
    run = lab.runs[0]
    assert run.kept_epoch < 25 < run.epochs
    assert names["run"].flat_weights.tolist() == run.flat_weights.tolist()
    assert lab.find("Epochs", QLineEdit).text() == "25"


def test_typed_values_stay_when_another_model_is_chosen(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv", 20))
    lab.press("F9")
    lab.tab(lab.window.view("Model").tabs, "Predict")
    lab.type("Pressure", "3.25")
    lab.pick("Model", "Auto-fit 1, small")
    assert lab.find("Pressure", QLineEdit).text() == "3.25"


def test_a_long_axis_title_stays_centred_and_inside_its_plot(lab, tmp_path):
    lines = (
        write_plant(tmp_path / "plant.csv").read_text().replace("Yield", "Yield of the second reactor after an hour")
    )
    (tmp_path / "plant.csv").write_text(lines)
    lab.open_file(tmp_path / "plant.csv")
    lab.show("Training")
    axis = lab.window.training.fit.canvas._x_axis
    title = axis.label.sceneBoundingRect()
    assert "an hour" in axis.label.toPlainText()
    assert title.center().x() == pytest.approx(axis.geometry().center().x(), abs=3)
