"""Losses, row weights and a user's own method, by mouse."""

from dataclasses import dataclass

import numpy as np
import pytest
from driving import Driver, until
from PySide6.QtWidgets import QLabel

import descentlab as dl
from descentlab.common.options import option
from descentlab.network.losses import Huber
from descentlab.optimise.methods.conjugate import ConjugateGradient


def write_line(path, wild):
    """y = 2x, but for every tenth row, which has the value `wild` and a weight of 0."""
    rows = [
        (x, wild, 0) if i % 10 == 3 else (x, 2 * x, 1 + i % 2) for i, x in enumerate(np.arange(100) * 37 % 100 / 10)
    ]
    path.write_text("x,n,y\n" + "".join(f"{x},{n},{y}\n" for x, y, n in rows))
    return path


def test_huber_is_chosen_in_setup_and_named_beside_its_run(lab, tmp_path):
    lab.open_file(write_line(tmp_path / "line.csv", wild=500))
    lab.show("Data")
    lab.pick("Role of n", "Ignored")
    lab.click("Keep wild values")
    lab.type("Hidden units", "2")
    lab.press("F5")
    lab.pick("Loss", "Huber")
    lab.press("F5")
    squared, robust = (run.model.predict([5.0])[0] for run in lab.runs)
    assert robust == pytest.approx(10, abs=0.5)
    assert squared > 20
    assert [row.text(2) for row in lab.window.runs.table.rows] == ["1-2-1", "1-2-1, Huber (robust)"]
    view = lab.show("Model")
    assert view.current_model().name == "Run 2: Automatic, Huber (robust)"
    assert any("leave out 10 wild rows" in label.text() for label in view.findChildren(QLabel))
    report = lab.will_choose(tmp_path / "report.html")
    lab.window.commands.report.trigger()
    until(report.exists)
    assert "leave out 10 wild rows" in report.read_text(encoding="utf-8")
    assert "Data 2" not in report.read_text(encoding="utf-8")


def test_a_column_becomes_the_rows_weights(lab, tmp_path):
    lab.open_file(write_line(tmp_path / "line.csv", wild=500))
    lab.show("Data")
    lab.pick("Role of n", "Weight")
    lab.press("F5")
    assert lab.runs[0].model.predict([5.0]) == pytest.approx(10, abs=0.1)
    assert set(lab.workspace.dataset.weights) == {1, 2}
    assert "Rows are weighted" in lab.window.setup.summary.text()


@dataclass(frozen=True, kw_only=True)
class Gentle(Huber):
    key = "gentle"
    title = "Gentle"
    threshold: float = option(0.05, "Gentleness", "Where the loss turns linear.", low=1e-12)


@dataclass(frozen=True, kw_only=True)
class Forgetful(ConjugateGradient):
    key = "cg-none"
    title = "Forgetful"

    def beta(self, g, old_g, d):
        return 0.0


@pytest.mark.usefixtures("own_registry")
def test_a_registered_loss_and_method_need_no_edit_to_the_window(lab, monkeypatch):
    dl.register(Gentle)
    dl.register(Forgetful)
    own = Driver(monkeypatch, lab.home)
    try:
        own.pick("Loss", "Gentle")
        own.type("Gentleness", "0.1")
        own.type("Epochs", "4")
        own.pick("Optimiser", "Forgetful")
        own.press("F5")
        (run,) = own.runs
        assert (run.problem.architecture.loss, run.experiment.optimiser) == (Gentle(threshold=0.1), Forgetful())
        assert run.epochs == 4
        assert "cg-none" in own.show("Compare").entrants.methods
    finally:
        own.dispose()


@pytest.mark.usefixtures("own_registry")
def test_a_project_with_a_method_that_is_not_registered_opens_and_every_view_shows(lab, tmp_path):
    x = np.linspace(0, 1, 20)
    dl.save_project(tmp_path / "own.dlproject", [dl.train(x, x * x, optimiser=Forgetful(), max_epochs=5)])
    lab.open_file(tmp_path / "own.dlproject")
    assert [run.epochs for run in lab.runs] == [5]
    lab.click("Explain this method (F1)")
    for name in ("Data", "Compare", "Step", "Model", "Training"):
        lab.show(name)
    assert not lab.window.commands.continue_training.isEnabled()
    lab.press("F5")
    assert "not registered" in lab.window.setup.notices["optimiser"].message.text()
    assert len(lab.runs) == 1
    lab.pick("Optimiser", "BFGS")
    lab.press("F5")
    assert lab.runs[-1].epochs > 0
