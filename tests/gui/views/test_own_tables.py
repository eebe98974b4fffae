"""What the window says of a person's own table, and whether it can all be read."""

import numpy as np
import pytest
from driving import pixels
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QToolButton

from descentlab.reading.table import Column
from descentlab_gui.views.data.summaries import Summary
from descentlab_gui.widgets import theme


def open_table(lab, tmp_path, heading, rows):
    path = tmp_path / "own.csv"
    path.write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]), encoding="utf-8")
    lab.open_file(path)


def open_curve(lab, tmp_path):
    x = np.linspace(80, 760, 14)
    y = 239 * (1 - np.exp(-0.00055 * x)) + np.random.default_rng(0).normal(0, 0.1, len(x))
    open_table(lab, tmp_path, "x,y", zip(x.round(1), y.round(2), strict=True))


def fit_curve(lab, tmp_path):
    open_curve(lab, tmp_path)
    lab.click("Fit an equation instead")
    lab.type("Equation", "y = b1*(1-exp(-b2*x))")
    lab.settle()
    lab.press("F5")


def page_of(lab, name):
    view = lab.show("Model")
    lab.tab(view.tabs, name)
    return view._pages.currentWidget()


def test_an_equations_interval_is_not_said_to_come_from_held_out_rows(lab, tmp_path):
    fit_curve(lab, tmp_path)
    assert "only if the equation is right" in page_of(lab, "Predict")._footnote.text()


def open_example(lab):
    lab.window.commands.examples["over-fitting"].trigger()
    lab.settle()


def test_a_table_of_ones_own_leaves_the_example_and_keeps_the_answers(lab, tmp_path):
    open_example(lab)
    guide = lab.window.help_panel.guide
    QTest.keyClicks(guide.sections[0].box, "The second")
    before = lab.workspace.project
    open_curve(lab, tmp_path)
    assert lab.window.windowTitle().startswith("own.csv")
    assert (lab.window.setup.isVisible(), lab.window.enlarger.figure) == (True, None)
    lab.tab(lab.window.help_panel.tabs.tabBar(), "Guide")
    assert guide.strays.text().endswith("which would you use?\nThe second")
    assert not guide.sections[0].isVisible()
    lab.workspace.undo()
    assert lab.workspace.project is before


def test_a_project_reopens_on_its_work(lab, tmp_path):
    open_example(lab)
    fit_curve(lab, tmp_path)
    assert len(lab.runs) == 1
    own = lab.workspace.setup
    lab.window.loader.use_built_in("sincos")
    lab.press("F5")
    lab.workspace.edit(setup=own, example="over-fitting")  # As version 0.1.0 left it.
    path = lab.will_choose(tmp_path / "work.dlproject")
    lab.press("Ctrl+S")
    lab.open_file(path)
    assert (lab.window.setup.isVisible(), lab.window.enlarger.figure) == (True, None)
    assert lab.workspace.selected.number == 1


def test_models_of_generated_data_are_not_ranked_on_another_table(lab, tmp_path):
    open_example(lab)
    lab.workspace.rename(lab.workspace.selected, "Kept")
    fit_curve(lab, tmp_path)
    page = page_of(lab, "Models")
    assert [row.stands_for for row in page.table.rows] == lab.runs[1:]
    assert "Not listed: 1 model of other data." in page.about.findChild(QLabel).text()


def test_the_bars_of_a_category_are_in_the_order_of_its_labels():
    summary = Summary.of(Column("Class", "category", np.array(["3rd"] * 7 + ["1st"] * 3 + ["2nd"] * 2, object)))
    assert (summary.span, summary.bars.tolist()) == ("1st, 2nd, 3rd", [3, 2, 7])


def test_a_small_parameters_interval_is_shown_whole(lab, tmp_path):
    lab.window.resize(1280, 720)
    fit_curve(lab, tmp_path)
    table = page_of(lab, "Equation").estimates.table
    assert table.columnWidth(3) >= table.sizeHintForColumn(3)
    assert table.horizontalScrollBar().maximum() == 0


def test_a_warning_far_down_the_predictions_is_shown_whole(lab, tmp_path):
    fit_curve(lab, tmp_path)
    page = page_of(lab, "Predict")
    lab.will_choose(tmp_path / "new.csv").write_text("x\n" + "300\n" * 60 + "90000\n" + "300\n" * 60)
    lab.click("Open a file…")
    grid, warning = page.grid, page.grid.model().index(60, 3)
    for width in (1366, 1100):
        lab.window.resize(width, 768)
        grid.verticalScrollBar().setValue(55)
        lab.settle()
        cell = grid.visualRect(warning)
        assert grid.horizontalHeader().visualIndex(3) == 3
        assert grid.viewport().rect().contains(cell)
        assert cell.contains(grid.fontMetrics().boundingRect(cell, Qt.TextFlag.TextWordWrap, warning.data()))


def test_the_arrows_of_qts_file_dialog_can_be_seen_in_the_dark(lab, tmp_path):
    theme.apply("dark")
    dialog = QFileDialog(lab.window, directory=str(tmp_path), options=QFileDialog.Option.DontUseNativeDialog)
    dialog.show()
    lab.settle()
    up = pixels(dialog.grab(dialog.findChild(QToolButton, "toParentButton").geometry()).toImage())
    dialog.close()
    assert (up.min(axis=2) > 90).sum() > 8


def test_an_r_squared_near_one_is_not_rounded_up_in_the_tables(lab, tmp_path):
    fit_curve(lab, tmp_path)
    assert page_of(lab, "Accuracy").scores.rows[0].text(4).startswith("0.9999")
    assert page_of(lab, "Models").table.rows[0].text(4).startswith("0.9999")


def test_the_first_screen_offers_in_words_to_open_a_file(lab, tmp_path):
    lab.will_choose(tmp_path / "own.csv").write_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(20)))
    lab.click("Open…")
    assert lab.workspace.setup.source.table.name == "own.csv"


def test_a_scale_that_was_chosen_at_first_sight_is_said_to_hold_for_train(lab, tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(0, 9, 80)
    open_table(lab, tmp_path, "x,y", zip(x, np.exp(x + random.normal(0, 0.1, 80)), strict=True))
    (note,) = [each.text() for each in lab.show("Data").findChildren(QLabel) if "logarithm" in each.text()]
    assert "This holds for Train. Auto-fit" in note


@pytest.mark.parametrize("key", ["F5", "F9"])
def test_a_model_of_an_earlier_table_leads_back_to_it(lab, tmp_path, key):
    open_curve(lab, tmp_path)
    source = lab.workspace.setup.source
    lab.press(key)
    (tmp_path / "other.csv").write_text("a,b\n" + "".join(f"{i * 7 % 11},{i * i % 13}\n" for i in range(20)))
    lab.open_file(tmp_path / "other.csv")
    view = lab.show("Model")
    earlier = view.models[0]
    lab.pick("Model", earlier.name)
    page = page_of(lab, "Models")
    assert not page.table.isVisible()
    assert not page.plot.isVisible()
    lab.click("Go back to own.csv")
    assert lab.workspace.setup.source is source
    assert view.current_model().run_or_model is earlier.run_or_model
    assert page.table.isVisible()
    assert page.table.rows
