import csv
import runpy

import numpy as np
import pytest
from driving import coloured, until
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel
from samples import write_plant
from series_files import write_sales

import descentlab as dl
from descentlab_gui.plots.marks import Band


@pytest.fixture
def plant(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv"))
    return lab


def test_roles_are_shown_and_can_be_changed(plant):
    view = plant.show("Data")
    assert (view.grid.model().rowCount(), view.columns.rows[2].text(3)) == (80, "iron, nickel")
    assert view.columns.summaries[0].bars.sum() == 80
    plant.pick("Role of Pressure", "Ignored")
    assert [variable.name for variable in plant.workspace.dataset.inputs] == ["Temperature", "Catalyst"]
    plant.pick("Role of Catalyst", "Target")
    assert "Catalyst" in plant.window.setup.notices["data"].message.text()
    plant.press("F5")
    assert not plant.runs  # Classes cannot be one target among several.
    plant.show("Data")
    plant.pick("Target", "Catalyst")
    assert (view.bar.kind.text(), view.bar.problem.isVisible()) == ("as 2 classes", False)
    assert not view.bar.to_number.isVisible()
    plant.press("F5")
    assert plant.runs[0].model.targets[0].categories == ("iron", "nickel")


def test_an_assumed_code_is_undone_with_one_click_and_guesses_can_be_corrected(lab, tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "a,b\n" + "".join(f"{i * 7 % 31},{-999 if i % 9 == 4 else i + 0.5}\n" for i in range(40))
    )
    lab.open_file(path)
    view, (undo,) = lab.show("Data"), [a for a in lab.workspace.setup.source.reading.assumptions if "-999" in a.text]
    assert view.grid.model().index(4, 1).data() == "–"
    lab.click(undo.undo_label)
    assert view.grid.model().index(4, 1).data() == "-999"
    lab.type("Last line of data", "21")
    lab.settle()
    assert view.grid.model().rowCount() == 20
    lab.pick("Kind of a", "Category")
    assert lab.workspace.setup.source.table["a"].kind == "category"


def test_an_ambiguous_file_asks_and_a_bad_one_changes_nothing(lab, tmp_path):
    before = lab.workspace.project
    (junk := tmp_path / "junk.csv").write_bytes(bytes(range(256)) * 20)
    lab.open_file(junk)
    assert "junk.csv" in lab.window.alert.message.text()
    (dates := tmp_path / "dates.csv").write_text("day,v\n01/02/2024,1\n03/02/2024,2\n04/07/2024,4\n")
    lab.open_file(dates)
    assert lab.workspace.project is before
    with pytest.raises(dl.DataError) as refusal:
        dl.read_table(dates)
    lab.click(next(name for name, options in refusal.value.choices if options.date_order == "dmy"))
    assert lab.workspace.setup.source.table["day"].values[0] == np.datetime64("2024-02-01")


def test_a_sheet_can_be_chosen(lab, tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, rows in (("Long", 30), ("Short", 12)):
            sheet = book.add_worksheet(name)
            for row, cells in enumerate([("x", "y"), *((i / 3, i * i) for i in range(rows))]):
                sheet.write_row(row, 0, cells)
    lab.open_file(path)
    lab.show("Data")
    lab.pick("Sheet", "Short")
    assert lab.workspace.setup.source.table.n_rows == 12


def test_reading_a_large_file_can_be_cancelled(lab, tmp_path):
    (path := tmp_path / "large.csv").write_text("a,b,c\n" + "1.5,2.25,3\n2.5,7.5,1\n" * 1_000_000)
    lab.will_choose(path)
    lab.press("Ctrl+O", wait=False)
    until(lambda: "Reading large.csv" in lab.status)
    lab.click("Cancel reading")
    assert lab.workspace.setup.source.built_in == "sincos"


def test_f5_while_a_file_is_being_read_trains_on_that_file(lab, tmp_path):
    lab.window.documents.open(write_plant(tmp_path / "plant.csv"))
    lab.window.commands.train.trigger()
    lab.settle()
    assert [str(run.problem) for run in lab.runs] == ["4-10-1"]


def test_a_formula_makes_data(lab):
    lab.pick("Data", "Type a formula")
    lab.type("Formula", "x^2 - y")
    lab.settle()
    x, y, z = (column.values for column in lab.workspace.setup.source.table.columns)
    np.testing.assert_allclose(z, x**2 - y)
    lab.type("Formula", "__import__('os')")
    lab.settle()
    assert lab.window.alert.isVisible()
    assert lab.workspace.setup.source.table.name == "x^2 - y"


def test_pasted_names_stay_text_everywhere(lab, tmp_path):
    QGuiApplication.clipboard().setText(
        "<b>x\t=<i>y&z\n" + "".join(f"{i * 7 % 40 / 3}\t{np.sin(i * 7 % 40 / 9):.4f}\n" for i in range(40))
    )
    lab.press("Ctrl+V")
    lab.press("F5")
    for name in ("Step", "Data", "Model"):
        lab.show(name)
    for page in ("Inputs", "Predict"):
        lab.tab(lab.window.view("Model").tabs, page)
    holding = [label for label in lab.window.findChildren(QLabel) if "<b>" in label.text() or "<i>" in label.text()]
    assert len(holding) > 3
    assert {label.textFormat() for label in holding} == {Qt.TextFormat.PlainText}
    assert lab.window.training.fit.canvas.widget.axes["bottom"].label.toPlainText().strip() == "<b>x"
    lab.will_choose(report := tmp_path / "report.html")
    lab.press("Ctrl+P")
    assert "<b>x" not in report.read_text("utf-8")
    assert "&lt;b&gt;x" in report.read_text("utf-8")


def test_autofit_gives_the_model_that_the_api_gives_and_it_can_be_taken_away(plant, tmp_path):
    plant.click("Auto-fit")
    view, table = plant.window.view("Model"), plant.workspace.setup.source.table
    expected = dl.autofit(dl.prepare(table)).predict(table)
    assert "below that of a linear model" in view.page("Accuracy").verdict.message.text()
    assert [row.text(1) for row in view.page("Accuracy").scores.rows] == ["Network", "Linear model"] * 2
    assert coloured(view.page("Accuracy").plots["Histogram of residuals"].canvas, 0) > 500
    plant.will_choose(tmp_path / "plant")
    plant.click("Save model…")
    assert dl.load_model(tmp_path / "plant.dlmodel").predict(table).tolist() == expected.tolist()
    plant.pick("Model", "Auto-fit 1, small")
    for action in view.formats.actions():
        action.trigger()
        plant.settle()
    assert len(list(tmp_path.glob("plant.*"))) == 9
    row = [50, 2, "iron"]
    assert runpy.run_path(str(tmp_path / "plant.py"))["predict"](row) == pytest.approx(
        plant.workspace.project.searches[-1].search.small.model.predict(row)
    )


def test_a_stopped_search_leaves_its_best_model(lab):
    lab.pick("Data", "Yearly sunspots")
    lab.press("F9", wait=False)
    until(lambda: lab.window.view("Model").page("Auto-fit").table.topLevelItemCount() > 1)
    lab.press("Esc")
    assert not lab.workspace.project.searches[-1].search.finished
    assert lab.window.view("Model").shown.model is lab.workspace.project.searches[-1].search.best.model


def test_the_profiler_typed_values_and_files_all_predict(plant, tmp_path):
    plant.press("F5")
    view, model = plant.show("Model"), plant.runs[0].model
    plant.tab(view.tabs, "Inputs")
    assert view.page("Inputs").importance.picture.y.names[-1] == "Temperature"
    before = view.page("Inputs").effect.picture.marks[-2].y
    QTest.keyClick(view.page("Inputs").profiler.cells[1].traces, Qt.Key.Key_End)
    until(lambda: (view.page("Inputs").effect.picture.marks[-2].y - before).mean() > 2, seconds=5)

    plant.tab(view.tabs, "Predict")
    plant.type("Temperature", "55,5")
    plant.type("Pressure", "9")
    plant.pick("Catalyst", "nickel")
    assert f"Yield = {model.predict([55.5, 9, 'nickel'])[0]:.6g}\n95% interval" in view.page("Predict").result.text()
    assert "Pressure is outside the training range of " in view.page("Predict").caution.message.text()
    plant.will_choose(new := tmp_path / "new.csv")
    new.write_text("catalyst;pressure;temperature\niron;2,5;40\nnickel;3,5;60\niron;1,5;70\n")
    plant.click("Open a file…")
    plant.will_choose(saved := tmp_path / "out.csv")
    plant.click("Save predictions…")
    first = next(csv.DictReader(saved.read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert float(first["Predicted Yield"].replace(",", ".")) == pytest.approx(model.predict([40, 2.5, "iron"])[0])


def test_a_series_is_forecast_also_from_a_model_file(lab, tmp_path):
    lab.pick("Data", "Yearly sunspots")
    lab.press("F9")
    view = lab.window.view("Model")
    lab.tab(view.tabs, "Accuracy")
    assert "1956-79 rows, the network" in view.page("Accuracy").verdict.message.text()
    assert view.page("Accuracy").plots["Autocorrelation of residuals"].isVisible()
    lab.tab(view.tabs, "Forecast")
    assert view.tabs.rect().contains(view.tabs.tabRect(view.tabs.count() - 1))
    lab.type("Steps ahead", "7")
    lab.settle()
    band = next(mark for mark in view.page("Forecast").plot.picture.marks if isinstance(mark, Band))
    assert band.x.tolist() == list(range(1979, 1987))
    backtest = view.page("Forecast").backtest.picture
    assert [mark.name for mark in backtest.marks] == ["this model", "repeating the last value"]
    view.shown.model.save(path := tmp_path / "spots.dlmodel")
    lab.press("Ctrl+N")
    lab.open_file(path)
    lab.tab(view.tabs, "Forecast")
    lab.type("Steps ahead", "7")
    lab.settle()
    assert view.page("Forecast").plot.picture.marks[0].high.tolist() == band.high.tolist()


def test_other_data_may_be_opened_over_a_paused_run(lab, tmp_path):
    lab.start_endless_run()
    lab.click("Pause")
    lab.show("Data")
    lab.open_file(write_sales(tmp_path / "sales.csv"))
    assert lab.window.view("Data").gallery.plots[0].picture.table.n_rows == 144


def test_a_target_from_the_list_of_the_table_before_is_not_taken(plant):
    bar = plant.window.view("Data").bar
    before = plant.workspace.setup
    bar.target.offer({"Class": "Class"})
    bar.target.activated.emit(0)
    assert plant.workspace.setup is before
