import time

import numpy as np
import pytest
from driving import CTRL, LEFT, SHIFT, coloured, pixels, until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from descentlab_gui.plots import export
from descentlab_gui.state import preparation

WILD = 7  # The row on line 10, at x = 7.


@pytest.fixture
def data(lab, tmp_path):
    rows = "".join(f"{x},{60 if x == WILD else x + x % 3 / 4}\n" for x in range(20))
    (path := tmp_path / "line.csv").write_text(f"# A comment\nx,y\n{rows}")
    lab.open_file(path)
    lab.click("Keep wild values")
    return lab.window.view("Data")


def picked(lab):
    return lab.workspace.picked.rows.tolist()


def test_a_wild_row_is_named_selected_everywhere_excluded_and_brought_back(lab, data):
    (plot,) = data.gallery.plots
    assert lab.hover(plot, WILD, 60).startswith("Line 10")
    assert not coloured(plot, "picked")
    lab.click_plot(plot, WILD, 60)
    assert lab.window.row_bar.sentence.text() == "Line 10 is selected"
    assert coloured(plot, "picked") > 20
    assert not lab.workspace.project.setup.recipe.excluded

    fit = lab.show("Training").fit
    assert lab.hover(fit, WILD, 60).startswith("Line 10")
    assert coloured(fit, "picked") > 20
    assert not coloured(export.as_image(fit.figure), "picked")
    lab.click("Exclude")
    assert WILD not in lab.workspace.dataset.table_rows
    assert not coloured(fit, "picked")

    lab.click("Show in table")
    assert data.grid.isVisible()
    assert data.grid.model().index(WILD, 1).data(Qt.ItemDataRole.FontRole).strikeOut()
    assert plot.canvas.ranges[1][1] < 30  # It no longer squashes the others.
    plot.canvas.zoom_to(((0, 20), (0, 70)))
    assert lab.hover(plot, WILD, 60).startswith("Line 10 (excluded)")
    lab.click("Include again")
    assert WILD in lab.workspace.dataset.table_rows
    lab.press("Ctrl+Z")
    assert (lab.workspace.setup.recipe.excluded, picked(lab)) == ((WILD,), [WILD])
    lab.click("Clear selection")
    assert lab.window.row_bar.sentence.text() == "Line 10 is excluded"
    lab.click("Include all again")
    assert not lab.workspace.setup.recipe.excluded
    assert not lab.window.row_bar.isVisible()


def test_clicks_and_boxes(lab, data):
    (plot,) = data.gallery.plots
    ranges = plot.canvas.ranges
    lab.click_plot(plot, 3, 3)
    lab.click_plot(plot, 12, 12, CTRL)
    assert picked(lab) == [3, 12]
    lab.click_plot(plot, 3, 3, CTRL)
    assert picked(lab) == [12]
    lab.drag(plot, (4.5, 30), (9.5, -1), SHIFT)
    assert picked(lab) == [5, 6, 8, 9]
    lab.drag(plot, (14.5, 30), (15.5, 0), SHIFT | CTRL)
    assert picked(lab) == [5, 6, 8, 9, 15]
    lab.click_plot(plot, 15, 45)
    assert picked(lab) == []
    lab.click("Select rows")
    lab.drag(plot, (0.5, 30), (2.5, -1))
    assert (picked(lab), plot.canvas.ranges) == ([1, 2], ranges)
    lab.click("Select rows")
    lab.drag(plot, (10, 30), (14, 40))
    assert picked(lab) == [1, 2]
    assert plot.canvas.ranges != ranges


def test_a_double_click_resets_the_view_and_keeps_the_selection(lab, data):
    (plot,) = data.gallery.plots
    lab.click_plot(plot, 3, 3)
    lab.click_plot(plot, 15, 45)
    QTest.mouseDClick(plot.canvas.widget.viewport(), LEFT, pos=lab.spot(plot, 15, 45))
    assert picked(lab) == [3]


def test_a_box_takes_the_points_that_were_not_drawn(lab, tmp_path):
    x, y = np.random.default_rng(0).integers(0, 10, (2, 30_000)) + np.random.default_rng(1).random((2, 30_000)) / 10
    np.savetxt(path := tmp_path / "many.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    lab.open_file(path)
    (plot,) = lab.window.view("Data").gallery.plots
    assert sum(len(drawn.x) for drawn in plot.canvas.drawn.values()) < 10_000
    lab.drag(plot, (2.5, 2.5), (7.5, 7.5), SHIFT)
    assert picked(lab) == np.flatnonzero((abs(x - 5) < 2.5) & (abs(y - 5) < 2.5)).tolist()


def test_a_picture_of_another_table_names_its_rows_but_cannot_select(lab, data):
    (plot,) = data.gallery.plots
    earlier = plot.picture
    lab.click_plot(plot, 3, 3)
    lab.type("First line of data", "5")
    lab.settle()
    assert picked(lab) == []
    lab.workspace.picked.pick([1])
    plot.show_picture(earlier)
    assert lab.hover(plot, WILD, 60).startswith("Line 10")
    lab.click_plot(plot, WILD, 60)
    lab.drag(plot, (4.5, 30), (9.5, -1), SHIFT)
    assert picked(lab) == [1]
    assert not coloured(plot, "picked")


def test_the_fit_of_a_series_and_of_several_inputs_know_their_table_rows(lab):
    lab.pick("Data", "Yearly sunspots")
    table, fit = lab.workspace.setup.source.table, lab.window.training.fit
    peak = int(table["Sunspots"].values.argmax())
    lab.click_plot(fit, table["Year"].values[peak], table["Sunspots"].values[peak])
    assert picked(lab) == [peak]
    lab.press("Ctrl+E")
    gallery = lab.show("Data").gallery
    assert lab.hover(gallery.plots[0], 1957, 0.99).startswith(f"Row {peak + 1} (excluded)\nYear: 1957")

    lab.window.loader.paste("a,b,y\n1,1,\n" + "".join(f"{i * 7 % 11},{i * 5 % 13},{i * 17 % 40}\n" for i in range(40)))
    lab.settle()
    lab.press("F5")
    y = lab.workspace.setup.source.table["y"].values
    assert len(fit.picture.marks_with_rows) == 2
    for mark in fit.picture.marks_with_rows:
        assert mark.details["y"].tolist() == y[mark.rows].tolist()
    lab.pick("Form of the fit", "Against actual")
    assert len(fit.picture.marks_with_rows) == 2
    for mark in fit.picture.marks_with_rows:
        assert mark.x.tolist() == y[mark.rows].tolist()


def test_an_opened_table_lands_on_its_data_and_another_target_can_be_fitted(lab, data):
    assert data.isVisible()
    assert (data.bar.target.currentText(), data.bar.inputs.text()) == ("y", "from 1 input")
    lab.pick("Target", "x")
    assert lab.workspace.setup.recipe.roles == ("target", "input")
    lab.pick("Role of y", "Ignored")
    assert "No column is an input" in data.bar.problem.message.text()
    assert not data.bar.fit.isEnabled()
    lab.press("Ctrl+Z")
    lab.click("Auto-fit this table")
    assert [model.targets[0].name for model in lab.workspace.project.models[:1]] == ["x"]
    lab.press("Ctrl+Shift+R")
    lab.pick("Data", "Yearly sunspots")
    assert lab.window.view("Model").isVisible()


def test_many_inputs_come_a_page_at_a_time_and_categories_as_strips(lab):
    values = np.random.default_rng(0).random((30, 300)).round(3)
    names = ",".join(["kind", *(f"c{i}" for i in range(300))])
    lab.window.loader.paste("\n".join([names, *(",".join(["ab"[i % 2], *map(str, r)]) for i, r in enumerate(values))]))
    lab.settle()
    gallery = lab.window.view("Data").gallery
    assert len(gallery.plots) == 8
    assert "kind: b" in lab.hover(gallery.plots[0], 1, 0.5)
    lab.click("Later inputs")
    assert gallery.plots[0].picture.x.label == "c7"
    assert all(coloured(plot, 0) > 100 for plot in gallery.plots)


def test_a_short_preparation_does_not_blank_the_plots(lab, tmp_path, monkeypatch):
    np.savetxt(path := tmp_path / "t.csv", np.random.default_rng(0).random((300, 2)), delimiter=",")
    lab.open_file(path)
    fit = lab.show("Training").fit
    prepare = preparation.prepare
    monkeypatch.setattr(preparation, "prepare", lambda *given: time.sleep(1.5) or prepare(*given))
    before = pixels(fit)
    lab.workspace.picked.pick([0])
    lab.window.row_commands.exclude.trigger()
    lab.workspace.picked.pick([])
    assert lab.workspace.preparing
    assert (pixels(fit) == before).all()
    until(lambda: "Preparing" in fit.picture.message)
    lab.settle()
    assert fit.picture.marks
