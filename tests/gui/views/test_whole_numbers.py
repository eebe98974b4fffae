"""No number is cut so that it reads as another, in a table of prices with many inputs."""

import re
from itertools import pairwise

import numpy as np
import pytest
from cut_text import tick_labels
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QStyleOptionViewItem

from descentlab_gui.plots.axes import ticks
from descentlab_gui.plots.marks import Axis
from descentlab_gui.plots.sketch import _y_ticks
from descentlab_gui.views.model.profiler.cells import Scales, pane_boxes


@pytest.fixture
def view(lab, tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(1, 9, (80, 22)).round(3)
    price = 200_000 + 9000 * x[:, :16].sum(axis=1) + random.normal(0, 5000, 80)
    x[:, 0] *= 1e8
    names = ["Turnover", *(f"Input {letter}" for letter in "abcdefghijklmnopqrstu"), "Price of the whole house"]
    rows = np.column_stack([x, price])
    np.savetxt(tmp_path / "houses.csv", rows, "%.12g", ",", header=",".join(names), comments="")
    rows[3, 1] = 5000
    np.savetxt(tmp_path / "new.csv", rows[:8], "%.12g", ",", header=",".join(names), comments="")
    lab.open_file(tmp_path / "houses.csv")
    lab.type("Hidden units", "1")
    lab.press("F5")
    return lab.show("Model")


def drawn_text(grid, column):
    index = grid.model().index(0, column)
    option = QStyleOptionViewItem()
    option.rect = grid.visualRect(index)
    grid.itemDelegate().initStyleOption(option, index)
    return option.text


def test_a_prediction_and_its_interval_come_first_and_whole(lab, view, tmp_path):
    lab.tab(view.tabs, "Predict")
    lab.will_choose(tmp_path / "new.csv")
    lab.click("Open a file…")
    grid = view.page("Predict").grid
    assert [column.name for column in grid.rows.table.columns[1:4]] == ["95% low", "95% high", "Warning"]
    for column in range(4):
        assert grid.horizontalHeader().visualIndex(column) == column
        assert grid.viewport().rect().contains(grid.visualRect(grid.model().index(0, column)))
    assert drawn_text(grid, 0) == grid.model().index(0, 0).data()
    grid.horizontalScrollBar().setValue(grid.columnWidth(0) - 20)
    assert drawn_text(grid, 0) == "…"
    grid.horizontalScrollBar().setValue(sum(map(grid.columnWidth, range(4))) + 30 - grid.viewport().width())
    assert drawn_text(grid, 4) == "…"


def test_the_labels_and_fields_of_the_inputs_page_fit(lab, view):
    lab.tab(view.tabs, "Inputs")
    page = view.page("Inputs")
    metrics = page.fontMetrics()
    for scales in filter(Scales.isVisible, page.findChildren(Scales)):
        (box,) = pane_boxes(QRectF(scales.rect()), 1, metrics.height())
        labels = [text for _, text in _y_ticks(metrics, box, scales.axes[0])]
        assert metrics.height() + max(map(metrics.horizontalAdvance, labels)) < box.width()
    field = page.profiler.cells[0].field
    assert field.text().endswith("M")
    assert 1e6 * float(field.text()[:-1]) == pytest.approx(page.profiler.values[0], rel=0.01)
    field.setFocus()
    assert float(field.text()) == pytest.approx(page.profiler.values[0], rel=1e-5)
    names = tick_labels(page.importance.canvas.widget.axes["left"])
    assert len(names) == len(page.importance.picture.y.names) > 5
    heights = sorted(ink.center().y() for ink, _ in names)
    assert min(below - above for above, below in pairwise(heights)) > 0.95 * metrics.height()


def test_whole_ticks_go_from_thousands_to_millions():
    assert [text for _, text in ticks(Axis(whole=True), 0, 1.6e6, 4)] == ["0", "500k", "1M", "1.5M"]


def test_prices_are_written_out_alike_on_the_predict_page(lab, view, tmp_path):
    lab.tab(view.tabs, "Predict")
    lab.will_choose(tmp_path / "new.csv")
    lab.click("Open a file…")
    page = view.page("Predict")
    assert re.search(r"= \d{3},\d{3}\n", page.result.text())
    assert re.fullmatch(r"[\d,]+,\d{3}", page.grid.model().index(0, 0).data())
    assert page.grid.model().index(0, 4).data().isdigit()
    assert page.fields[0].text().isdigit()
    assert "e+" not in page.score.message.text()
