from dataclasses import replace

import pytest
from driving import LEFT, pause, until
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from descentlab.project.setup import built_in
from descentlab_gui.state.following import Follower


def test_a_drag_that_is_still_at_work_does_not_bring_back_the_data_before(lab):
    workspace = lab.workspace
    follower = Follower(workspace)
    follower.ask(lambda project: replace(project, setup=replace(project.setup, seed=5)), "seed")
    assert follower.job.busy
    workspace.edit("data", setup=built_in("sunspots"))
    opened = workspace.setup
    follower.grab()
    until(lambda: not follower.job.busy)
    follower.release()
    assert workspace.setup == opened


def move_by(viewport, spot, pixels):
    pause(20)
    QTest.mouseMove(viewport, spot + QPoint(pixels, 0))


def test_a_start_that_is_held_does_not_move_on_another_problems_surface(lab):
    plot = lab.window.training.surface
    viewport = plot.canvas.widget.viewport()
    lab.pick("What the surface shows", "Train two weights")
    lab.press("F5")
    spot = lab.spot(plot, *lab.runs[0].start[list(plot.drawn.scene.pair)])
    QTest.mousePress(viewport, LEFT, pos=spot)
    move_by(viewport, spot, 15)
    lab.settle()
    assert lab.workspace.follower.is_moving
    lab.pick("Data", "Minimise a function")
    until(lambda: plot.drawn.scene.is_of_function)
    lab.settle()
    before = lab.workspace.project
    move_by(viewport, spot, 30)
    QTest.mouseRelease(viewport, LEFT, pos=spot)
    lab.settle()
    assert lab.workspace.project is before


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_start_that_is_undone_under_the_mouse_is_neither_run_nor_dragged(lab, is_moved):
    plot = lab.window.training.surface
    viewport = plot.canvas.widget.viewport()
    lab.pick("Data", "Minimise a function")
    lab.click_plot(plot, -1, 0)
    lab.click_plot(plot, 1, 2)
    lab.click_plot(plot, 0, 1)
    spot = lab.spot(plot, *plot.tools.starts[-1])
    QTest.mousePress(viewport, LEFT, pos=spot)
    lab.workspace.undo()
    lab.workspace.undo()
    lab.settle()
    before = lab.workspace.project
    if is_moved:
        move_by(viewport, spot, 15)
    QTest.mouseRelease(viewport, LEFT, pos=spot)
    lab.settle()
    assert lab.workspace.project is before
