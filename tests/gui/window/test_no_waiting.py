"""Auto-fit's model can be used while the search goes on, and views that were built ahead work as any other."""

from threading import Event, current_thread, main_thread

import numpy as np
from cut_text import cut_texts
from driving import coloured, pause, until
from PySide6.QtCore import QRectF

import descentlab as dl
from descentlab.autofit import search as searching
from descentlab.project.project import Project
from descentlab.project.setup import built_in
from descentlab_gui.plots import cloud
from descentlab_gui.views.model.class_accuracy import ClassAccuracyPage
from descentlab_gui.views.model.view import PAGES
from descentlab_gui.window.warming import Warming


def test_the_best_so_far_can_be_used_and_holds_still_meanwhile(lab, tmp_path, monkeypatch):
    x = np.linspace(0, 3, 40)
    np.savetxt(tmp_path / "rig.csv", np.c_[x, np.sin(2 * x)], "%.4f", ",", header="x,y", comments="")
    lab.open_file(tmp_path / "rig.csv")
    gates = {"find_best": Event(), "find_small": Event()}
    for name, gate in gates.items():
        find = getattr(searching, name)
        monkeypatch.setattr(searching, name, lambda *given, find=find, gate=gate: gate.wait(30) and find(*given))
    lab.press("F9", wait=False)
    view = lab.window.view("Model")
    search = lab.workspace.project.searches[0].search
    until(lambda: view.shown and view.shown.model is search.best.model)
    first = view.shown.model
    assert view.chooser.currentText().startswith("Auto-fit 1, so far: y")
    assert view.save.isEnabled()
    view.tabs.setCurrentIndex(PAGES.index("Accuracy"))
    until(lambda: view.page("Accuracy").scores.rows)

    gates["find_best"].set()
    until(lambda: search.best.model.notes != first.notes)
    pause(450)
    assert view.shown.model is first
    lab.will_choose(tmp_path / "early.dlmodel")
    lab.click("Save model…", wait=False)
    view.saving.finish()
    assert dl.load_model(tmp_path / "early.dlmodel").summary == first.summary

    gates["find_small"].set()
    lab.settle()
    assert view.chooser.currentText().startswith("Auto-fit 1, best: y")
    assert view.shown.model is search.best.model is not first


def test_views_that_were_built_ahead_leave_the_screen_alone_and_then_work(lab):
    focus = lab.window.focusWidget()
    warming = Warming(lab.window)
    until(lambda: warming.is_done)
    assert lab.window.training.isVisible()
    assert lab.window.focusWidget() is focus
    assert lab.window.size().toTuple() == (1366, 768)
    assert lab.window.findChildren(ClassAccuracyPage)
    lab.press("F5")
    assert lab.show("Model").page("Accuracy").scores.rows
    assert coloured(lab.show("Data").gallery.plots[0], 0) > 100

    diagram = lab.show("Step").network.diagram
    starts, finishes = diagram.ends(QRectF(diagram.rect()))
    assert starts[-1, 0] - finishes[0, 0] > diagram.fontMetrics().horizontalAdvance("h10")  # No link crosses a name.


def test_the_data_views_clouds_are_thinned_in_another_thread_until_they_are_zoomed(lab, tmp_path, monkeypatch):
    threads, positions = [], cloud.positions
    monkeypatch.setattr(cloud, "positions", lambda *given: threads.append(current_thread()) or positions(*given))
    values = np.random.default_rng(0).normal(size=(8000, 2))
    np.savetxt(tmp_path / "rig.csv", values, "%.4f", ",", header="x,y", comments="")
    lab.open_file(tmp_path / "rig.csv")
    canvas = lab.window.view("Data").gallery.plots[0].canvas
    drawn = next(iter(canvas.drawn.values()))
    assert threads and main_thread() not in threads
    assert len(drawn.kept) < 8000
    canvas.zoom_to(((0, 0.5), (0, 0.5)))
    canvas.show_picture(canvas.picture)
    x, y = drawn.mark.x, drawn.mark.y
    (left, right), (bottom, top) = canvas.ranges
    assert drawn.kept.tolist() == np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).tolist()


def test_the_titles_beside_a_map_are_whole(lab):
    lab.workspace.open(Project(built_in("spirals")))
    lab.settle()
    lab.press("F7")
    assert [fault for fault in cut_texts(lab.window) if "Gradient" in fault or "Error" in fault] == []
