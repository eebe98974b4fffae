"""What the window says of a person's own table, and whether it can all be read."""

import numpy as np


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
