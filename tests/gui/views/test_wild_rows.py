"""Rows that were left out as wild stay in sight."""

import numpy as np
import pytest
from driving import coloured
from PySide6.QtCore import Qt


@pytest.fixture
def slips(lab, tmp_path):
    """Line 10 is a little off the scale of the others, and line 22 very far."""
    x = np.linspace(0, 10, 40).round(2)
    y = (x - 5 + 0.05 * np.random.default_rng(0).normal(size=40)).round(2)
    y[[8, 20]] = 9, 900
    (tmp_path / "slips.csv").write_text("x,<b>y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True)))
    lab.open_file(tmp_path / "slips.csv")
    return x


def test_the_model_is_drawn_over_its_wild_rows_and_a_far_one_does_not_flatten_it(lab, slips):
    lab.press("F9")
    plot = lab.window.view("Model").page("Accuracy").plots["The model over the data"]
    _, (_, top) = plot.canvas.view.viewRange()
    assert 9 < top < 20
    assert coloured(plot.canvas, "alarm") > 20
    assert coloured(plot, "alarm") > coloured(plot.canvas, "alarm") + 20  # The legend.
    assert lab.hover(plot, slips[8], 9).startswith("Line 10 (wild)")
    assert lab.hover(plot, slips[20], 15).splitlines()[::2] == ["Line 22 (off scale)", "<b>y: 900"]
    lab.click_plot(plot, slips[8], 9)
    assert lab.workspace.picked.rows.tolist() == [8]


def test_the_data_view_marks_wild_values_until_they_are_kept(lab, slips):
    view = lab.window.view("Data")
    lab.tab(view.tabs, "Rows")
    [plot] = view.gallery.plots
    assert coloured(plot, "alarm") > 20
    assert lab.hover(plot, slips[20], 900).startswith("Line 22 (wild)")
    cell = view.grid.model().index(20, 1)
    view.grid.scrollTo(cell)
    assert coloured(view.grid, "alarm") > 0
    assert "“&lt;b&gt;y” is wild" in cell.data(Qt.ItemDataRole.ToolTipRole)
    assert cell.siblingAtRow(19).data(Qt.ItemDataRole.ToolTipRole) is None
    lab.click("Keep wild values", view)
    assert coloured(view.gallery, "alarm") == coloured(view.grid, "alarm") == 0
