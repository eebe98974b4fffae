import csv

import numpy as np
import openpyxl
import pytest
from driving import until
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QWidget
from series_files import write_demand, write_sales, write_stores

from descentlab_gui.panels.setup import SetupPanel
from descentlab_gui.views.model.view import PAGES
from descentlab_gui.widgets import theme
from descentlab_gui.window.commands import VIEWS


def forecast_page(lab):
    view = lab.show("Model")
    lab.tab(view.tabs, "Forecast")
    return view.page("Forecast")


def fitted(lab, path):
    lab.open_file(path)
    lab.press("F9")
    page = lab.window.view("Model").page("Forecast")
    assert page.isVisible()
    return page


def values(page):
    return page.plot.picture.marks[-1].y[1:]


def automatic(lab, name):
    return lab.find(name, QLineEdit).placeholderText()


def type_into(lab, grid, text):
    QTest.keyClick(grid, text[0])
    editor = QApplication.focusWidget()
    QTest.keyClicks(editor, text[1:])
    QTest.keyClick(editor, Qt.Key.Key_Return)
    lab.settle()


def paste(lab, text):
    QApplication.clipboard().setText(text)
    lab.press("Ctrl+V")


def test_a_run_says_what_it_has_not_learnt_and_offers_autofit(lab, tmp_path):
    lab.open_file(write_sales(tmp_path / "sales.csv"))
    lab.press("F5")
    page = forecast_page(lab)
    assert "held out the latest" in page.unlearnt.message.text()
    lab.click("Run Auto-fit")
    assert page.isVisible()
    assert not page.unlearnt.isVisible()
    assert "beat repeating the last 12 values by" in page.verdict.text()
    assert page.backtest.picture.y.label == "Mean absolute error"
    assert (len(values(page)), automatic(lab, "Steps ahead")) == (24, "automatic: 24")
    assert not page.future.isVisible()
    lab.type("Steps ahead", "5")
    lab.settle()
    lab.pick("Model", "Run 1")
    assert len(values(page)) == 5


def test_future_inputs_are_typed_saved_and_cleared(lab, tmp_path):
    page = fitted(lab, write_demand(tmp_path / "demand.csv"))
    assumed = values(page)
    lab.click_cell(page.future, 0, 0)
    type_into(lab, page.future, "10")
    cold = values(page)[0]
    type_into(lab, page.future, "12")
    assert page.future.cells.given() == {"Outdoor": ["10", "12"]}
    lab.click_cell(page.future, 0, 0)
    type_into(lab, page.future, "20")
    assert cold - values(page)[0] == pytest.approx(40, abs=6)
    saved = lab.will_choose(tmp_path / "forecast.csv")
    lab.click("Save…")
    rows = list(csv.DictReader(saved.read_text("utf-8-sig").splitlines()))
    assert [float(row["Outdoor"]) for row in rows[:2]] == [20, 12]
    assert float(rows[0]["Demand"]) == pytest.approx(values(page)[0])
    lab.click_cell(page.future, 0, 0)
    lab.press("Del")
    assert page.future.cells.given() == {"Outdoor": ["", "12"]}
    lab.click("Clear", page)
    assert values(page).tolist() == assumed.tolist()


def test_pasted_inputs_are_kept_even_if_one_is_wrong(lab, tmp_path):
    page = fitted(lab, write_demand(tmp_path / "demand.csv", "<b>Outdoor"))
    lab.click_cell(page.future, 0, 0)
    paste(lab, "1\t2\n")
    assert "Nothing was pasted" in page.slip.message.text()
    paste(lab, "<b>Outdoor\r\n10\r\nmild\r\n" + "15\r\n" * 28)
    assert lab.workspace.setup.source.table.name == "demand.csv"
    assert page.slip.message.text().startswith("Step 2, 2021-04-12: ")
    assert "“mild”" in page.slip.message.text()
    assert not page.save.isEnabled()
    lab.click_cell(page.future, 1, 0)
    type_into(lab, page.future, "11")
    assert not page.slip.isVisible()
    assert len(values(page)) == 30
    lab.press("F5")
    forecast_page(lab)
    assert page.future.cells.given() == {"<b>Outdoor": ["10", "11", *["15"] * 28]}


def test_a_bad_cell_is_marked_and_the_rest_is_kept(lab, tmp_path):
    page = fitted(lab, write_demand(tmp_path / "demand.csv"))
    lab.click_cell(page.future, 0, 0)
    type_into(lab, page.future, "10")
    before = values(page)
    grey = page.future.cells.index(2, 0).data()
    type_into(lab, page.future, "mild")
    assert values(page).tolist() == before.tolist()
    assert page.future.cells.index(2, 0).data() == grey
    picture = page.future.viewport().grab().toImage()
    corners = [page.future.visualRect(page.future.cells.index(step, 0)).topLeft() + QPoint(4, 4) for step in (0, 1)]
    assert [picture.pixelColor(at) == theme.current().colour("alarm_ground") for at in corners] == [False, True]


def test_the_band_and_all_of_many_inputs_can_be_seen_in_a_small_window(lab, tmp_path):
    inputs = np.random.default_rng(0).normal(size=(40, 10)).round(2)
    lines = [",".join(["Date", *(f"A long heading {i}" for i in range(10)), "Kind", "Rented_Bike_Count_In_All"])]
    for hour, own in enumerate(inputs):
        time = np.datetime64("2021-01-01T00:00:00") + 3600 * hour
        lines.append(",".join(map(str, [time, *own, "abc"[hour % 3], round(50 + hour + own[0], 2)])))
    (path := tmp_path / "wide.csv").write_text("\n".join(lines))
    lab.window.resize(1366, 730)
    page = fitted(lab, path)

    def shows(grid, column):
        return grid.columnViewportPosition(column) + grid.columnWidth(column) <= grid.viewport().width()

    assert shows(page.grid, 3)
    assert not shows(page.future, 10)
    lab.click("Enlarge the future inputs")
    assert shows(page.future, 10)
    assert page.plot.isVisible()
    lab.press("Esc")
    assert page.grid.isVisible()
    assert page.future.width() < page.width() / 2
    numbers = int(lab.window.findChild(SetupPanel).shape.text().split("-")[0])
    words = f"lags and 11 inputs, which a network takes as {numbers} numbers"
    assert any(words in each.text() for each in lab.window.findChildren(QLabel))


def test_each_series_of_a_long_table_is_forecast(lab, tmp_path):
    page = fitted(lab, write_stores(tmp_path / "stores.csv"))
    assert values(page).max() < 200
    lab.pick("Output", "Sales, B")
    assert values(page).min() > 800
    assert page.verdict.text().startswith("Sales, B: ")
    assert page.grid.rows.table.columns[1].name == "Sales, B"


def test_the_exercise_keeps_its_settings_and_is_tested_on_its_held_out_rows(lab, tmp_path):
    lab.pick("Data", "Yearly sunspots")
    assert (len(lab.workspace.dataset.inputs), lab.workspace.dataset.baseline) == (12, None)
    lab.press("F5")
    page = forecast_page(lab)
    assert len(page.backtest.picture.marks) == 2
    page.shown.model.save(path := tmp_path / "spots.dlmodel")
    lab.press("Ctrl+N")
    lab.open_file(path)
    assert page.isVisible()
    assert not page.backtest.picture.marks
    assert "holds no backtest" in page.verdict.text()


@pytest.mark.parametrize("view", ["Data", "Model"])
def test_automatic_choices_are_shown_and_overruled(lab, tmp_path, view):
    lab.open_file(write_sales(tmp_path / "sales.csv"))
    assert (automatic(lab, "Lags"), automatic(lab, "Seasons")) == ("automatic: 36", "automatic: 12")
    if view == "Model":
        lab.press("F9")
        lab.tab(lab.window.view("Model").tabs, "Accuracy")
    choices = {
        "Learn it as it is": ("coding", "plain"),
        "No seasons": ("seasons", (1,)),
        "Hold it steady": ("baseline", "level"),
        "No drift": ("drift", False),
    }
    before = lab.workspace.setup.recipe
    for name, (setting, value) in choices.items():
        lab.click(name)
        assert getattr(lab.workspace.setup.recipe, setting) == value
        assert name not in [decision.undo_label for decision in lab.workspace.dataset.decisions]
        lab.press("Ctrl+Z")
        assert lab.workspace.setup.recipe == before


def test_every_view_shows_a_reopened_series_project(lab, tmp_path):
    page = fitted(lab, write_demand(tmp_path / "demand.csv"))
    before = values(page)
    lab.press("F5")
    saved = lab.will_choose(tmp_path / "demand.dlproject")
    lab.press("Ctrl+S")
    lab.press("Ctrl+N")
    lab.open_file(saved)
    for name in VIEWS:
        lab.show(name)
    view = lab.show("Model")
    for model in ("Run 1", "Auto-fit 1, best"):
        lab.pick("Model", model)
        for name in PAGES:
            lab.tab(view.tabs, name)
    assert values(page).tolist() == before.tolist()
    lab.tab(view.tabs, "Predict")
    assert lab.find("Date", QLineEdit).text() == "2021-04-11"
    assert not any("e+1" in widget.toolTip() for widget in view.findChildren(QWidget))
    lab.show("Data")
    lab.pick("Target", "Outdoor")
    lab.press("F9")
    assert page.plot.picture.y.label == "Outdoor"


def test_the_report_of_a_series_holds_its_forecast(lab, tmp_path):
    page = fitted(lab, write_sales(tmp_path / "sales.csv"))
    path = lab.will_choose(tmp_path / "report.html")
    lab.click("Report…")
    until(path.exists)
    text = path.read_text("utf-8")
    for part in (page.verdict.text(), 'alt="Forecast"', 'alt="Backtest"', "2022-01-01", "Lags: automatic (36)"):
        assert part in text
    for part in ("[t-", "Valid range", "cannot use"):
        assert part not in text


def test_the_report_and_the_workbook_hold_the_forecast_of_the_page(lab, tmp_path):
    page = fitted(lab, write_demand(tmp_path / "demand.csv"))
    lab.type("Steps ahead", "30")
    lab.settle()
    lab.click_cell(page.future, 0, 0)
    type_into(lab, page.future, "77")
    assert "outside its training range" in page.warning.message.text()
    assert "outside" not in page.notes.message.text()
    path = lab.will_choose(tmp_path / "report.html")
    lab.click("Report…")
    until(path.exists)
    text = path.read_text("utf-8")
    for part in (f"{values(page)[0]:.5g}", ">77<", "2021-05-10", "outside its training range"):
        assert part in text
    view = lab.window.view("Model")
    excel = next(action for action in view.formats.actions() if ".xlsx" in action.text())
    path = lab.will_choose(tmp_path / "demand.xlsx")
    excel.trigger()
    until(path.exists)
    rows = list(openpyxl.load_workbook(path)["Forecast"].values)[-30:]
    assert [row[1] for row in rows] == pytest.approx(values(page))
    assert rows[0][4] == 77
    lab.click_cell(page.future, 0, 0)
    type_into(lab, page.future, "mild")
    path = lab.will_choose(tmp_path / "wrong.xlsx")
    excel.trigger()
    until(view.problem.isVisible)
    assert "wrong.xlsx was not saved" in view.problem.message.text()


def test_future_inputs_are_undone_and_kept_in_the_project(lab, tmp_path):
    lab.open_file(write_demand(tmp_path / "demand.csv"))
    lab.press("F5")
    page = forecast_page(lab)
    assumed = values(page).tolist()
    lab.pick("Interval", "80% interval", page)
    lab.click_cell(page.future, 0, 0)
    paste(lab, "30\n" * 40)
    typed = values(page).tolist()
    assert len(typed) == 40 > len(assumed)
    lab.window.commands.undo.trigger()
    lab.settle()
    assert (page.future.cells.given(), values(page).tolist()) == ({}, assumed)
    lab.window.commands.redo.trigger()
    saved = lab.will_choose(tmp_path / "demand.dlproject")
    lab.press("Ctrl+S")
    lab.press("Ctrl+N")
    lab.open_file(saved)
    forecast_page(lab)
    assert page.future.cells.given() == {"Outdoor": ["30"] * 40}
    assert (values(page).tolist(), page.level.value) == (typed, 0.8)
    lab.click("Clear", page)
    assert lab.window.documents.unsaved


def test_an_equation_is_fitted_to_a_series_over_its_time_and_the_series_comes_back(lab, tmp_path):
    lab.open_file(write_demand(tmp_path / "demand.csv"))
    lab.click("Fit an equation instead")
    lab.press("F5")
    assert lab.runs[-1].model.equation.equation.columns == ("Date",)
    lab.click("Use a network")
    assert lab.workspace.preview.problem.dataset.series
