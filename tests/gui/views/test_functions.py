"""A function as the problem, paths that follow a drag, and what a method sees."""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from cut_text import cut_texts
from driving import LEFT, coloured, until
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

import descentlab as dl
from descentlab.training.run import finished
from descentlab_gui.plots import extent
from descentlab_gui.plots.extent import aspect_of
from descentlab_gui.plots.marks import Line
from descentlab_gui.views.step.pictures import rule_page
from descentlab_gui.widgets import theme


@pytest.fixture
def opened(lab):
    lab.pick("Data", "Minimise a function")
    return lab


@pytest.fixture
def clicked(opened):
    opened.click_plot(opened.window.training.surface, -1.2, 1)
    return opened


def mark(plot, name):
    return next(each for each in plot.picture.marks if each.name == name)


def type_formula(lab, text):
    lab.pick("Function", "Type your own")
    lab.type("Formula", text)
    lab.settle()


def slide(lab, name, moves, let_go=True):
    """Gives the selected run, or the first, as it was after each move."""
    slider = lab.find(name, QSlider)
    spot = QPoint(round(7 + slider.value() / slider.maximum() * (slider.width() - 14)), slider.height() // 2)
    QTest.mousePress(slider, LEFT, pos=spot)
    seen = []
    for move in moves:
        QTest.mouseMove(slider, spot + QPoint(move, 0))
        until(lambda: not lab.workspace.follower.job.busy)
        seen.append(lab.runs[0])
    if let_go:
        QTest.mouseRelease(slider, LEFT, pos=spot + QPoint(moves[-1], 0))
        lab.settle()
    return seen


def test_only_what_applies_is_shown_and_undo_brings_the_rest_back(lab):
    def on_show():
        window = lab.window
        tabs = [window.tabs.tabText(i) for i in range(window.tabs.count()) if window.tabs.isTabVisible(i)]
        return tabs, window.setup.architecture.isVisible(), window.commands.autofit.isVisible()

    lab.show("Data")
    before = on_show()
    lab.pick("Data", "Minimise a function")
    assert on_show() == (["Training", "Compare", "Step"], False, False)
    with pytest.raises(AssertionError):
        lab.find("Error goal")
    minimum = mark(lab.window.training.surface, "minimum")
    assert (*minimum.x, *minimum.y) == pytest.approx((1, 1))
    lab.press("Ctrl+Z")
    assert on_show() == before


def test_a_click_starts_the_ticked_methods_and_one_that_cannot_says_why(opened):
    plot = opened.window.training.surface
    next(action for action in plot.starters.choices.actions() if action.data() == "lm").trigger()
    opened.click_plot(plot, 0.5, -0.5)
    assert [run.experiment.optimiser.key for run in opened.runs] == ["momentum", "gradient-descent", "bfgs"]
    assert "Levenberg-Marquardt needs a cost that is a sum over residuals" in opened.status
    assert opened.workspace.setup.start == tuple(opened.runs[2].start) == pytest.approx((0.5, -0.5), abs=0.02)
    assert all(coloured(plot.canvas, colour) > 30 for colour in range(3))
    opened.press("Ctrl+Z")
    assert (opened.runs, opened.workspace.setup.start) == ([], (-1.2, 1))


def test_paths_follow_a_slider_which_is_undone_at_once(clicked):
    before = clicked.workspace.project
    seen = slide(clicked, "Rate", [-10, -20, -30])
    rates = [run.experiment.optimiser.rate for run in seen]
    assert rates == sorted(set(rates), reverse=True)
    momentum, descent, bfgs = clicked.runs
    assert bfgs is before.runs[2]
    assert descent.experiment.optimiser.line_search.key == "fixed"
    assert momentum.experiment.optimiser == clicked.workspace.setup.optimiser
    path = next(each for each in clicked.window.training.surface.picture.marks if isinstance(each, Line))
    assert (path.x[-1], path.y[-1]) == tuple(finished(momentum.experiment).flat_weights)
    assert [row.stands_for.run for row in clicked.window.runs.table.rows] == clicked.runs
    clicked.press("Ctrl+Z")
    assert clicked.workspace.project is before
    QTest.keyClick(clicked.find("Momentum", QSlider), Qt.Key.Key_Left)
    clicked.settle()
    assert clicked.runs[0].experiment.optimiser.momentum == 0.89


def test_paths_follow_their_start_and_the_quadratics_shape(opened):
    plot = opened.window.training.surface
    opened.pick("Function", "Quadratic")
    opened.click_plot(plot, -2.6, -0.2)
    opened.drag(plot, (-2.6, -0.2), (1, 2))
    assert [tuple(run.start) for run in opened.runs] == [pytest.approx((1, 2), abs=0.03)] * 3
    slide(opened, "Condition", [15, 30])
    function = opened.workspace.setup.source.function
    assert function.landscape.condition > 20
    assert [run.problem for run in opened.runs] == [function] * 3
    assert plot.drawn.scene.run.problem is function
    for _ in range(2):
        opened.press("Ctrl+Z")
    assert [tuple(run.start) for run in opened.runs] == [(-2.6, -0.2)] * 3


def test_a_run_too_long_for_a_frame_is_trained_once_the_hand_lets_go(clicked, monkeypatch):
    monkeypatch.setattr("descentlab_gui.state.following._FRAME_SECONDS", 0)
    (during,) = slide(clicked, "Momentum", [-20])
    assert (during.epochs, clicked.runs[0].epochs) == (1, 200)
    assert clicked.runs[0].experiment.optimiser == during.experiment.optimiser


def test_an_undo_during_a_drag_ends_it(clicked):
    before = clicked.workspace.project
    slide(clicked, "Rate", [-10], let_go=False)
    clicked.workspace.undo()
    slider = clicked.find("Rate", QSlider)
    slider.setValue(5)
    slider.setSliderDown(False)
    clicked.settle()
    assert clicked.workspace.project is before


def test_a_slip_is_marked_and_a_function_with_gaps_still_draws(opened):
    plot = opened.window.training.surface
    type_formula(opened, "x - log(x) + 3y^2")
    assert "&nbsp;3y&nbsp;</b>" in opened.window.setup.function.pointer.text()
    opened.press("F5")
    assert (opened.runs, "3*y" in opened.status) == ([], True)
    opened.type("Formula", "x - log(x) + y^2")
    opened.settle()
    assert "no value" in plot.caption.text()
    assert mark(plot, "minimum").x == pytest.approx([1])
    opened.click_plot(plot, -2, 0)
    assert (opened.runs, "no finite value at x = -" in opened.status) == ([], True)


def test_a_minimum_beyond_the_range_comes_into_sight(opened):
    plot = opened.window.training.surface
    type_formula(opened, "(x - 20)^2 + y^2")
    opened.click_plot(plot, 0, 1)
    assert mark(plot, "minimum").x == pytest.approx([20])


def test_one_variable_has_a_curve_and_three_have_a_slice(opened):
    training = opened.window.training
    type_formula(opened, "(t^2 - 1)^2 - 2")
    assert (training.curve.isVisible(), training.surface.isVisible()) == (True, False)
    assert sorted(mark(training.curve, "minimum").x) == pytest.approx([-1, 1])
    opened.click_plot(training.curve, 0.6, 5)
    assert opened.runs[2].parameters == pytest.approx({"t": 1})
    assert mark(opened.show("Step").sight, "tangent")
    opened.show("Training")
    type_formula(opened, "(a - 1)^2 + (b + a)^2 + (c - b)^2")
    opened.click_plot(training.surface, -2, 2)
    assert opened.runs[-1].parameters == pytest.approx({"a": 1, "b": -1, "c": -1}, abs=1e-5)
    assert "shadows" in training.surface.caption.text()
    view = opened.show("Step")
    assert (view.sight.isVisible(), view.network.isVisible(), view.step is None) == (False, False, False)


def test_the_step_view_draws_newtons_model_and_says_what_it_counts(opened):
    opened.pick("Function", "Saddle")
    opened.pick("Optimiser", "Newton-Raphson")
    opened.press("F5")
    view = opened.show("Step")
    opened.workspace.inspect(1)
    opened.settle()
    start, objective = opened.runs[0].start, opened.runs[0].problem.objective()
    _, gradient = objective.cost_and_gradient(start)
    arrow = mark(view.sight, "downhill, −g")
    shaft = np.array([arrow.x[1], arrow.y[1]]) - start
    assert shaft / np.linalg.norm(shaft) == pytest.approx(-gradient / np.linalg.norm(gradient))
    model = mark(view.sight, "model")
    offsets = np.c_[model.x, model.y][:181] - start
    rises = offsets @ gradient + np.vecdot(offsets @ np.abs(objective.hessian(start)), offsets) / 2
    assert rises == pytest.approx(0, abs=1e-9)
    assert coloured(view.sight.canvas, "picked") > 100
    page = rule_page(opened.runs[0], *view.step)
    assert (r"|\Lambda|" in page, "H^{-1}" in page, "before the step: } 1" in page) == (True, False, True)
    assert view.spectrum.title.text() == "Hessian after the step"


def test_a_simplex_is_drawn_and_its_distances_are_in_accepted_steps(opened):
    opened.pick("Optimiser", "Nelder-Mead")
    opened.press("F5")
    view = opened.show("Step")
    opened.workspace.inspect(3)
    opened.settle()
    assert len(mark(view.sight, "simplex before").x) == 4
    assert mark(view.search, "accepted").x.tolist() == [1]
    opened.pick("Optimiser", "Gradient descent")
    opened.press("F5")
    for epoch in range(1, 9):
        replay = opened.workspace.replay_of(opened.runs[-1])
        step = replay.step(epoch)
        assert "**0°**" in rule_page(opened.runs[-1], step, replay.profile(step))


def test_continue_race_script_report_and_file(clicked, tmp_path):
    clicked.workspace.select(clicked.workspace.project.entries[0])
    clicked.press("F8")
    assert clicked.runs[0].epochs == 400
    clicked.press("Ctrl+Shift+C")
    names = {}
    exec(QGuiApplication.clipboard().text(), names)
    assert names["run"].parameters == clicked.runs[0].parameters
    clicked.press("Ctrl+R")
    race = clicked.workspace.project.races[0].race
    assert len({tuple(run.start) for run in race.runs["BFGS"]}) == 10
    report = clicked.will_choose(tmp_path / "report.html")
    clicked.press("Ctrl+P")
    text = report.read_text("utf-8")
    assert all(part in text for part in ("(1 - x)^2", "x = -1.2, y = 1", "x from -2 to 2", "lie on this surface"))
    assert not any(part in text for part in ("Hidden", "Patience", "RMSE"))
    before = clicked.workspace.project
    path = clicked.will_choose(tmp_path / "work.dlproject")
    clicked.press("Ctrl+S")
    clicked.press("Ctrl+N")
    clicked.open_file(path)
    after = clicked.workspace.project
    assert (after.setup, after.starters, len(after.races)) == (before.setup, before.starters, 1)
    assert [entry.run.cost for entry in clicked.workspace.shown] == [run.cost for run in before.runs]
    clicked.pick("Data", "sin")
    clicked.press("F5")
    assert len(clicked.show("Model").models) == 1


def test_two_weights_are_what_f5_trains_and_their_start_can_be_dragged(lab):
    plot = lab.window.training.surface
    lab.pick("What the surface shows", "Train two weights")
    lab.pick("Optimiser", "Levenberg")
    lab.press("F5")
    pair = plot.drawn.scene.pair
    (run,) = lab.runs
    assert set(np.flatnonzero(run.flat_weights != run.start)) == set(pair)
    place = run.start[list(pair)]
    goal = (place + run.flat_weights[list(pair)]) / 2
    lab.drag(plot, place, goal)
    (moved,) = lab.runs
    assert moved.start[list(pair)] == pytest.approx(goal, abs=0.05 * np.ptp(plot.drawn.surface.b))
    assert np.delete(moved.start, pair).tolist() == np.delete(run.start, pair).tolist()
    slide(lab, "Damping", [40])
    assert lab.runs[0].experiment.optimiser.damping > dl.optimiser("lm").damping
    assert mark(lab.show("Step").sight, "model")
    lab.pick("Optimiser", "BFGS")
    lab.press("F5")
    assert (lab.runs[1].experiment.free, lab.runs[1].start.tolist()) == (pair, moved.start.tolist())
    lab.show("Training")
    lab.pick("What the surface shows", "Slice")
    lab.press("F5")
    assert lab.runs[2].experiment.free == ()


def test_runs_are_named_by_their_start_and_tell_their_function(opened):
    opened.pick("Function", "Quadratic")
    for x in ("1.001", "1.002"):
        opened.workspace.configure(start=(float(x), 2.0))
        opened.press("F5")
    first, second = (row.text(1) for row in opened.window.runs.table.rows)
    assert first.endswith(", from (1.001, 2)")
    assert second.endswith(", from (1.002, 2)")
    opened.workspace.amend(opened.workspace.project.entries[0], visible=False)
    slide(opened, "Condition", [15])
    assert opened.window.runs.table.rows[0].text(1).endswith(" on Quadratic (10, 30°)")


def test_a_race_leaves_out_an_entrants_network_and_any_talk_of_rows(lab):
    view = lab.show("Compare")
    view.entrants._add_own()
    lab.pick("Data", "Minimise a function")
    lab.workspace.edit(plan=replace(lab.workspace.project.plan, methods=("bfgs",), seeds=2))
    lab.show("Compare")
    lab.click("Run race")
    assert [entrant.variant for entrant in view.entry.race.entrants] == [None, None]
    assert len(view.entry.race.results) == 4
    assert "rows" not in view.caption.text()
    assert (view.quantity.currentText(), cut_texts(lab.window)) == ("Value", [])


def test_enlarged_it_keeps_its_sliders_and_its_paths_unfold(clicked):
    training = clicked.window.training
    assert cut_texts(clicked.window) == []
    training.surface.enlarge.click()
    clicked.settle()
    assert (training.error.isVisible(), training.surface.network.isVisible()) == (False, False)
    assert slide(clicked, "Rate", [-20])[0].experiment.optimiser.rate < 0.001
    clicked.workspace.select(clicked.workspace.project.entries[2])
    clicked.workspace.inspect(3)
    clicked.settle()
    paths = [each for each in training.surface.picture.marks if isinstance(each, Line) and not each.faded]
    assert [len(path.y) for path in paths] == [4, 4, 4]
    clicked.pick("Data", "Yearly sunspots")
    assert (training.fit.isVisible(), training.rate.isVisible(), training.curve.isVisible()) == (True, True, False)


def test_sliders_make_room_for_larger_text(opened):
    opened.pick("Function", "Quadratic")
    dial = opened.window.setup.function.dials["condition"]
    before = dial.caption.width(), dial.reading.width()
    theme.set_scale(1.5)
    assert dial.caption.width() > 1.3 * before[0]
    assert dial.reading.width() > 1.3 * before[1]


def test_a_surface_comes_to_rest_though_its_own_legend_changes_its_shape(lab, monkeypatch):
    plot = lab.window.training.surface
    shapes = cycle([1.0, 2.0])
    shape = [next(shapes)]
    monkeypatch.setattr(extent, "aspect_of", lambda canvas: shape[-1])
    plot._maker.arrived.connect(lambda: (shape.append(next(shapes)), plot.refresh()))
    plot.refresh()
    lab.settle()
    assert 1 < len(shape) < 30


def test_a_surfaces_shape_does_not_follow_the_width_of_its_own_labels(lab):
    canvas = lab.window.training.surface.canvas
    aspect = aspect_of(canvas)
    assert aspect == pytest.approx(canvas.view.width() / canvas.view.height(), rel=0.1)
    canvas.share_left_edge(200)
    lab.settle()
    assert canvas.view.width() < canvas.width() - 200
    assert aspect_of(canvas) == aspect
