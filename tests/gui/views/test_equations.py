"""Fitting an equation with the mouse and the keyboard."""

import numpy as np
import pytest
from driving import coloured, until
from PySide6.QtWidgets import QApplication
from scipy.optimize import curve_fit

import descentlab as dl
from descentlab.data.equation import Equation, Names
from descentlab_gui.plots.marks import Band
from descentlab_gui.views.training.surface_scene import Scene
from descentlab_gui.widgets.equation_label import latex_of

TIME = np.linspace(0, 600, 40).round(1)
HEAT = (65 * np.exp(-TIME / 180) + 21 + np.random.default_rng(0).normal(size=40)).round(2)
COOLING = "a*exp(-Delay/tau) + c"


@pytest.fixture
def cooling(lab, tmp_path):
    path = tmp_path / "cooling.csv"
    rows = np.random.default_rng(0).permutation(np.c_[TIME, HEAT])
    np.savetxt(path, rows, fmt="%g", delimiter=",", header="Delay (s),Heat (J)", comments="")
    lab.open_file(path)
    lab.click("Fit an equation")
    return lab


def train(lab):
    count = len(lab.runs)
    lab.press("F5")
    until(lambda: len(lab.runs) > count and not lab.workspace.runner.runs)
    lab.settle()
    return lab.runs[-1]


def cells(table):
    return [[row.text(i) for i in range(3)] for row in table.rows]


def test_an_equation_is_typed_fitted_judged_and_kept(cooling, tmp_path):
    lab = cooling
    lab.type("Equation", COOLING)
    run = train(lab)
    values, covariance = curve_fit(lambda t, a, c, tau: a * np.exp(-t / tau) + c, TIME, HEAT, [60, 20, 100])
    shown = np.array(cells(lab.window.view("Training").estimates.table))
    assert shown[:, 0].tolist() == ["a", "c", "tau"]
    np.testing.assert_allclose(shown[:, 1:].astype(float), np.c_[values, np.sqrt(covariance.diagonal())], rtol=5e-3)
    assert lab.status.startswith("Found a minimum")
    assert coloured(lab.window.setup.equation.typeset, "ink") > 50
    lab.window.commands.copy_python.trigger()
    names = {}
    exec(QApplication.clipboard().text(), names)
    assert names["run"].parameters == run.parameters

    view = lab.show("Model")
    page = view.page("Equation")
    assert page.isVisible()
    assert not view.outdated.isVisible()
    wide, narrow = (mark.high - mark.low for mark in page.curve.picture.marks if isinstance(mark, Band))
    assert (narrow < wide).all()
    lab.will_choose(tmp_path / "report.html")
    lab.click("Report…")
    assert all(text in (tmp_path / "report.html").read_text(encoding="utf-8") for text in shown.ravel())

    lab.click("Use a network")
    train(lab)
    lab.tab(view.tabs, "Models")
    assert [row.text(6) for row in view.page("Models").table.rows] == ["Cross-validation"] * 2
    lab.click("Fit an equation instead")
    path = lab.will_choose(tmp_path / "work.dlproject")
    lab.press("Ctrl+S")
    project = dl.load_project(path)
    assert project.setup.equation.text == COOLING
    assert project.runs[0].model.standard_errors == run.model.standard_errors


def test_a_misspelt_column_stops_the_fit_until_it_is_declared(cooling):
    lab = cooling
    lab.type("Equation", "a*Delay + Dealy")
    lab.press("F5")
    assert not lab.runs
    assert "Did you mean [Delay (s)]?" in lab.window.setup.equation.slip.message.text()
    lab.click("It is a parameter")
    assert list(train(lab).parameters) == ["a", "Dealy"]


@pytest.mark.parametrize("text", ["a*[<b>\\\\x{]", "a*温度", "a*" + "sqrt(" * 12 + "u" + ")" * 12])
def test_what_cannot_be_typeset_safely_and_quickly_stays_text(text):
    names = Names(["<b>\\x{", "温度", "u", "y"], targets=["y"])
    assert latex_of(Equation.of("a*exp(u)", names))
    assert not latex_of(Equation.of(text, names))


def test_bounds_holding_and_undo(cooling):
    lab = cooling
    form = lab.window.setup.equation
    form.ready_made.aboutToShow.emit()
    next(action for action in form.ready_made.actions() if "offset" in action.text()).trigger()
    lab.settle()
    lab.type("Start of c", "20")
    lab.click("Hold c")
    lab.type("High of a", "sixty")
    assert "not a number" in lab.window.setup.problem
    lab.type("High of a", "60")
    train(lab)
    card = lab.window.view("Training").estimates
    assert cells(card.table)[::2] == [["a", "60", "at a bound"], ["c", "20", "held"]]
    assert "a is at its bound" in card.doubts.message.text()
    lab.workspace.undo()
    lab.workspace.undo()
    lab.settle()
    assert not lab.find("High of a").text()


def test_the_surface_of_four_parameters_leaves_out_the_run_of_an_equation_with_two(cooling):
    lab = cooling
    lab.type("Equation", "a*exp(-Delay/tau) + 21")
    train(lab)
    lab.type("Equation", "a*exp(-Delay/tau) + c + d*Delay")
    run = train(lab)
    scene = Scene(run, "two", (2, 3), 0, run.start)
    assert len(lab.workspace.shown) == 2
    assert scene.entries(lab.workspace) == []


def test_the_surface_of_two_parameters_takes_clicks_and_races_run(cooling):
    lab = cooling
    lab.type("Equation", "a*exp(-1e-9*k*Delay) + 21")
    lab.settle()
    surface = lab.window.view("Training").surface
    (left, right), (bottom, top) = surface.canvas.ranges
    assert right - left < 200
    assert top - bottom > 1e6
    lab.click_plot(surface, 0.8 * left + 0.2 * right, 0.2 * bottom + 0.8 * top)
    until(lambda: lab.runs and not lab.workspace.runner.runs)
    assert lab.runs[0].start[0] == pytest.approx(0.8 * left + 0.2 * right, rel=0.02)
    assert lab.runs[0].parameters == pytest.approx({"a": 65, "k": 1e9 / 180}, rel=0.02)
    assert lab.show("Step").sight.picture.marks
    lab.type("Epochs", "5")
    lab.press("Ctrl+R")
    runs = lab.workspace.project.races[0].race.runs["Levenberg-Marquardt"]
    assert len({run.start[0] for run in runs}) == 10


def test_a_button_takes_the_column_that_was_meant(cooling):
    cooling.type("Equation", "a*delay/(k + delay)")
    cooling.click("Use [Delay (s)]")
    assert cooling.workspace.setup.equation.text == "a*[Delay (s)]/(k + [Delay (s)])"


def test_models_are_also_scored_on_the_rows_that_one_took_for_wild(lab, tmp_path):
    x = np.linspace(0, 5, 30)
    y = x + np.random.default_rng(0).normal(0, 0.05, 30) + 40 * (np.arange(30) == 12)
    np.savetxt(
        path := tmp_path / "slip.csv", np.c_[x, y][np.argsort(np.sin(99 * x))], delimiter=",", header="u,v", comments=""
    )
    lab.open_file(path)
    train(lab)
    lab.click("Fit an equation instead")
    train(lab)
    view = lab.show("Model")
    lab.tab(view.tabs, "Models")
    assert "With the wild rows too, the RMSE is" in view.page("Models").about.message.text()


def test_the_status_bar_claims_no_minimum_where_parameters_are_not_determined(cooling):
    cooling.type("Equation", "a*b*Delay + c")
    run = train(cooling)
    assert cooling.status.startswith("Found no single best fit after")
    assert "the rows do not determine 2 parameters." in cooling.status
    assert run.record.ending.in_brief == "Found no single best fit"
