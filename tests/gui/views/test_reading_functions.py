"""What the window makes of a function's runs: sliders, plots, tables and words."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import descentlab as dl
from descentlab.project.setup import Source
from descentlab.project.starters import Starters
from descentlab.training.replay import Replay
from descentlab_gui.plots.colour_bar import Scale
from descentlab_gui.views.compare import columns
from descentlab_gui.views.pictures.history import HistoryPictures
from descentlab_gui.views.step.pictures import rule_page


@pytest.fixture
def valley(lab):
    lab.window.commands.examples["momentum-valley"].trigger()
    lab.settle()
    lab.window.long_tasks.run_example(at_once=True)
    lab.settle()
    return lab


def train(lab, optimiser):
    lab.workspace.configure(optimiser=optimiser)
    lab.workspace.train()
    lab.settle()


def test_a_rate_is_typed_nudged_and_undone(valley):
    def rate():
        valley.settle()
        return valley.workspace.selected.run.experiment.optimiser.rate

    dial = valley.window.training.surface.tools.dials["rate"]
    QTest.keyClick(dial.slider, Qt.Key.Key_Right)
    assert rate() == 0.037
    for text in ("0.0405", "nan", "-1", "much"):
        dial.reading.selectAll()
        QTest.keyClicks(dial.reading, text)
        QTest.keyClick(dial.reading, Qt.Key.Key_Return)
        assert (rate(), dial.reading.text()) == (0.0405, "0.0405")
    valley.workspace.undo()
    assert rate() < 0.04
    valley.workspace.edit(starters=Starters(others=()))
    train(valley, dl.optimiser("newton", pure=True))
    assert dial.isHidden()


def test_a_run_that_blows_up_leaves_the_others_and_its_ending_in_sight(valley):
    valley.window.resize(1366, 768)
    train(valley, dl.optimiser("momentum", rate=1, momentum=0.5))
    valley.workspace.rename(valley.workspace.selected, "A long name " * 4)
    valley.settle()
    pictures = HistoryPictures(valley.workspace)
    pictures.begin()
    assert pictures.error().y.limits[1] < 1e4
    table = valley.find("Runs")
    assert table.columnViewportPosition(8) + table.sizeHintForColumn(8) <= table.viewport().width()


def test_a_race_on_a_function_counts_the_starts_that_arrive(valley):
    valley.workspace.edit(plan=replace(valley.workspace.project.plan, methods=("bfgs", "lm"), seeds=3))
    view = valley.show("Compare")
    valley.click("Run race")
    assert [(row.text(0), row.text(columns.AT_GOAL)) for row in view.table.rows] == [("BFGS", "3 of 3")]
    assert view.entrants.methods["lm"].isHidden()


def test_a_late_step_of_the_simplex_is_told_apart():
    run = dl.minimise("x^2 + 3*y^2 - 1.0316", {"x": 3, "y": 2}, optimiser="nelder-mead", max_epochs=25)
    replay = Replay(run)
    pages = [rule_page(run, step := replay.step(epoch), replay.profile(step)) for epoch in range(1, 26)]
    assert all(move in "".join(pages) for move in ("reflect", "expand", "contract"))
    assert "Value -1.0316, down by" in pages[-1]
    scale = Scale("Value", (-1.0316, -1.0316 + 1e-9, -1.0316 + 3e-9), None, is_even=False)
    assert [text for _, text in scale.labels(5)] == ["-1.032", "+1e-9", "+3e-9"]


def test_a_functions_report(valley, tmp_path):
    path = valley.will_choose(tmp_path / "report.html")
    valley.press("Ctrl+P")
    assert "Held-out" not in path.read_text(encoding="utf-8")
    landscape = dl.minimise("0.5*(x^2)", {"x": 1}).problem.landscape
    assert Source.of_function(landscape).stem == "0.5*(x^2)"


def test_a_diverged_run_leaves_the_plot_of_values_however_far_another_fell(lab):
    lab.pick("Data", "Minimise a function")
    assert lab.window.training.surface.title.text() == "Function"
    base = lab.workspace.preview.experiment
    methods = {"down": dl.optimiser("newton"), "up": dl.optimiser("momentum", rate=0.01)}
    lab.workspace.launch({name: replace(base, optimiser=method) for name, method in methods.items()})
    lab.settle()
    down, up = (run.history["cost"] for run in lab.runs)
    _, (bottom, top) = lab.show("Step").error.canvas.ranges
    assert 10**bottom < down[down > 0].min()
    assert down[0] < 10**top < 1e4 < up.max()


def test_the_sliders_stand_clear_of_the_legend_of_an_enlarged_surface(lab):
    lab.window.commands.examples["momentum-valley"].trigger()
    lab.settle()
    surface = lab.window.training.surface
    surface.place_legend(on_own_line=True)
    surface.enlarge.setChecked(True)
    lab.settle()
    dial = surface.tools.dials["rate"]
    assert dial.mapTo(surface, QPoint()).y() - surface.legend.geometry().bottom() >= 8
