import numpy as np
import pytest
from driving import coloured, pause, pixels, until
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QThread, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication
from samples import SINCOS_X, SINCOS_Y, write_plant

import descentlab as dl
from descentlab.common.options import declared
from descentlab.optimise.catalogue import OPTIMISERS
from descentlab.training.run import Run
from descentlab_gui.plots.envelope import Envelope
from descentlab_gui.plots.marks import Line, Points, Region
from descentlab_resources import FOLDER

pytestmark = pytest.mark.usefixtures("fine_surfaces")


def five_plots(lab):
    view = lab.window.training
    return view.fit, view.surface, view.error, view.gradient, view.rate


def test_it_opens_ready(lab):
    assert "Descent Lab" in lab.window.windowTitle()
    assert [mark.name for mark in lab.window.training.fit.picture.marks] == ["training data", "untrained"]
    assert len(np.unique(pixels(lab.window.training.surface.canvas).reshape(-1, 3), axis=0)) > 50
    assert lab.window.minimumSizeHint().width() <= 1366


@pytest.mark.parametrize("data", ["sin x cos 2x", "Yearly sunspots"])
def test_f5_trains_and_all_five_plots_draw_the_run(lab, data):
    lab.pick("Data", data)
    before = [coloured(plot.canvas, 0) for plot in five_plots(lab)]
    lab.press("F5")
    for plot, blank in zip(five_plots(lab), before, strict=True):
        assert plot.isVisible()
        assert coloured(plot.canvas, 0) > blank + 60
    assert lab.status.startswith(lab.runs[0].stop_reason)
    assert lab.window.runs.table.rows[0].text(8) == lab.runs[0].record.ending.in_brief
    marks = lab.window.training.fit.picture.marks
    assert sum(isinstance(mark, Region) for mark in marks) == (2 if "sunspots" in data else 0)


def test_the_window_gives_the_run_that_the_api_gives_and_on_another_thread(lab, monkeypatch):
    advance, threads = Run.advance, set()
    monkeypatch.setattr(
        Run, "advance", lambda *args, **kw: threads.add(type(QThread.currentThread())) or advance(*args, **kw)
    )
    lab.type("Seed", "3", enter=False)
    lab.click("Train")
    assert [issubclass(kind, QThread) and kind is not QThread for kind in threads] == [True]
    expected = dl.train(SINCOS_X, SINCOS_Y, optimiser="bfgs", line_search="golden", scaling=False, goal=0.1, seed=3)
    assert lab.runs[0].history["cost"].tolist() == expected.history["cost"].tolist()


def test_each_run_keeps_its_colour_until_it_is_removed(lab):
    lab.press("F5")
    lab.type("Optimiser", "traingdm")
    lab.press("F5")
    error = lab.window.training.error.canvas
    assert lab.runs[1].experiment.optimiser.key == "momentum"
    assert min(coloured(error, 0), coloured(error, 1)) > 20
    lab.click_row(lab.window.runs.table, lab.window.runs.table.rows[0])
    lab.click("Remove the selected run (Delete)")
    assert (coloured(error, 0), coloured(error, 1) > 20) == (0, True)


def test_hover_gives_values(lab):
    lab.press("F5")
    norm = lab.runs[0].history["gradient_norm"][0]
    assert f"Epoch: 0\nLength of g: {norm:.6g}" in lab.hover(lab.window.training.gradient, 0, np.log10(norm))


def test_step_pause_continue_and_stop(lab):
    lab.pick("Pace", "Watch")
    lab.click("One epoch")
    lab.click("One epoch")
    assert (lab.runs[0].epochs, lab.status[:17]) == (2, "Paused at epoch 2")
    lab.click("Continue", wait=False)
    until(lambda: lab.runs[0].epochs > 4)
    lab.click("Pause")
    paused_at = lab.runs[0].epochs
    pause(150)
    assert lab.runs[0].epochs == paused_at < 54
    lab.click("Stop")
    assert lab.status.startswith("Stopped by you")
    lab.pick("Pace", "Full speed")
    lab.click("Continue")
    lab.click("Train")
    assert lab.runs[0].history["cost"].tolist() == lab.runs[1].history["cost"].tolist()
    lab.click("Continue")
    assert lab.runs[1].epochs == lab.runs[0].epochs + 500


def test_stop_restart_switch_and_close_in_mid_run(lab):
    lab.start_endless_run()
    lab.click("Stop")
    for count in (2, 3):
        lab.press("F5", wait=False)
        until(lambda count=count: len(lab.runs) == count and lab.runs[-1].epochs > 50)
    lab.pick("Data", "Yearly sunspots")
    assert all(run.stop_reason.startswith("Stopped by you") for run in lab.runs)
    assert not lab.window.training.error.picture.marks
    lab.start_endless_run()
    lab.press("Ctrl+Q", wait=False)
    assert not (lab.window.isVisible() or lab.workspace.runner.running)


def test_divergence_is_explained(lab):
    lab.pick("Optimiser", "Backpropagation")
    lab.type("Learning rate", "0,5")
    lab.press("F5")
    assert "Lower the learning rate" in lab.status
    assert not lab.window.commands.continue_training.isEnabled()


def test_a_bad_setting_is_explained_in_place_and_nothing_trains(lab):
    lab.type("Hidden units", "ten", enter=False)
    lab.press("F5")
    assert (lab.runs, lab.window.setup.architecture.problem) == ([], "Hidden units must be a number, not “ten”.")
    lab.type("Hidden units", "300, 300")
    assert "L-BFGS" in lab.window.setup.notices["optimiser"].message.text()
    lab.type("Hidden units", "4 3")
    lab.press("F5")
    assert str(lab.runs[0].problem) == "1-4-3-1"


def test_every_method_builds_its_form_and_its_help_and_trains(lab):
    lab.click("Explain this method (F1)")
    lab.type("Epochs", "3")
    lab.window.setup.optimiser.more.setChecked(True)
    for key, method in OPTIMISERS.items():
        lab.type("Optimiser", key)
        assert all(lab.find(setting.label, within=lab.window.setup.optimiser).toolTip() for setting in declared(method))
        text = lab.window.help_panel.help.toPlainText()
        assert "\ufffc" in text
        assert "$" not in text
        lab.press("F5", wait=False)
        until(lambda: not lab.workspace.runner.running)
        assert (lab.runs[-1].experiment.optimiser.key, lab.runs[-1].epochs) == (key, 3)


def test_a_dropped_sunspot_file_trains_as_a_series(lab):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(FOLDER / "datasets" / "sunspots.csv")])
    how = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(lab.window, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(lab.window, QDropEvent(QPointF(5, 5), *how))
    lab.settle()
    lab.type("Lags", "9")
    lab.press("F5")
    assert str(lab.runs[0].problem) == "9-10-1"
    assert lab.runs[0].test_rmse < 30
    assert any(
        isinstance(mark, Line) and mark.dashes and len(mark.y) for mark in lab.window.training.error.picture.marks
    )


def test_a_table_is_shown_as_predicted_against_actual(lab, tmp_path):
    lab.open_file(write_plant(tmp_path / "plant.csv"))
    lab.press("F5")
    picture = lab.window.training.fit.picture
    points = next(mark for mark in picture.marks if isinstance(mark, Points))
    assert picture.x.label == "Actual Yield"
    assert np.corrcoef(points.x, points.y)[0, 1] > 0.99


def test_thinning_a_growing_curve_loses_no_spike():
    values, envelope = np.random.default_rng(0).normal(size=50_000), Envelope(50)
    values[[777, 31_234]], values[5000] = (40, -40), np.nan
    for length in (90, 801, 5003, 5004, 50_000):
        kept = envelope.positions(values[:length])
        assert len(kept) <= 105
        assert (np.diff(kept) >= 0).all()
        assert {0, length - 1, np.nanargmax(values[:length]), np.nanargmin(values[:length])} <= set(kept)
