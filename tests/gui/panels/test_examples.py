"""The gallery, and what the examples do in the window. test_claims.py checks what their guides say of their runs."""

import pytest
from driving import LEFT, coloured, pixels, until
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from descentlab.project.examples import EXAMPLES
from descentlab_gui.plots.colour_bar import ColourBar
from descentlab_gui.plots.extent import aspect_of
from descentlab_gui.plots.marks import Line
from descentlab_gui.state import runner
from descentlab_gui.widgets import theme
from descentlab_gui.window.gallery import Gallery

pytestmark = pytest.mark.usefixtures("fine_surfaces")


def open_example(lab, name):
    lab.window.commands.examples[name].trigger()
    lab.settle()
    assert lab.window.help_panel.guide.isVisible()


def gallery_of(lab):
    return next(gallery for gallery in lab.window.findChildren(Gallery) if gallery.isVisible())


def test_the_gallery_shows_every_example_and_runs_one_at_a_click(lab, monkeypatch):
    monkeypatch.setattr(runner, "_WATCH_SECONDS", 1e4)  # It would never end, if it kept to the pace.
    lab.pick("Pace", "Watch")
    lab.click("Examples")
    tiles = gallery_of(lab).tiles
    places = [tiles.visualItemRect(tiles.item(i)) for i in range(len(EXAMPLES))]
    assert all(tiles.viewport().rect().contains(place) for place in places)
    upper_parts = [place.adjusted(8, 8, -8, -70) for place in places]
    assert all(pixels(tiles.viewport().grab(part).toImage()).std() > 10 for part in upper_parts)
    QTest.mouseClick(tiles.viewport(), LEFT, pos=places[1].center())
    until(lambda: lab.runs)
    lab.settle()
    assert (lab.workspace.project.example, [bool(run.stop_reason) for run in lab.runs]) == (EXAMPLES[1], [True] * 3)
    assert lab.window.close()
    assert not list(lab.home.glob("*.dlproject")), "a look at an example is no unsaved work"


def test_the_gallery_works_by_keyboard_and_in_the_dark(lab):
    theme.apply("dark")
    lab.press("Ctrl+L")
    tiles = gallery_of(lab).tiles
    assert pixels(tiles).mean() < 90
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Return):
        QTest.keyClick(tiles, key)
    lab.settle()
    assert (lab.workspace.project.example, len(lab.runs), lab.questions) == (EXAMPLES[4], 3, [])


def test_printed_results_stand_beside_ours(lab):
    lab.window.commands.examples["sincos-methods"].trigger()
    lab.press("Shift+F5")
    assert lab.window.view("Compare").table.rows[3].text(4) == "255, SSE 0.0969"


def test_paths_are_drawn_and_their_labels_can_be_hidden(lab):
    open_example(lab, "sunspot-surface")
    surface = lab.window.training.surface
    assert all(coloured(surface.canvas, colour) > 50 for colour in range(3))
    lab.click("Hide labels")
    assert [mark.name for mark in surface.picture.marks if isinstance(mark, Line)] == ["Run 1", "Run 2", "Run 3"]
    assert {row.text(1) for row in lab.window.runs.table.rows} == {"Which method?"}


def test_the_error_and_the_gradient_norm_share_their_cursor_and_their_zoom(lab):
    open_example(lab, "sunspot-gradient-norm")
    view = lab.window.training
    before = coloured(view.gradient.canvas, "muted")
    lab.hover(view.error, 60, -0.9)
    assert coloured(view.gradient.canvas, "muted") > before + 40
    view.error.canvas.zoom_to(((0, 50), view.error.canvas.ranges[1]))
    assert view.gradient.canvas.ranges[0] == (0, 50)


def test_f5_runs_an_example_again_until_its_settings_are_changed(lab):
    open_example(lab, "scaling")
    assert "lies on the surface" in lab.window.training.surface.caption.text()
    lab.press("F5")
    assert len(lab.runs) == 2
    lab.type("Hidden units", "2")
    lab.press("F5")
    assert [str(run.problem) for run in lab.runs] == ["1-1", "1-1", "1-2-1"]


def test_a_double_click_on_a_function_enlarges_it_and_starts_nothing(lab):
    open_example(lab, "momentum-valley")
    surface = lab.window.training.surface
    before = lab.workspace.project, lab.workspace.selected
    lab.click_plot(surface, 2, -1)
    assert len(lab.runs) == 4
    QTest.mouseDClick(surface.canvas.widget.viewport(), LEFT, pos=lab.spot(surface, 2, -1))
    lab.settle()
    assert ((lab.workspace.project, lab.workspace.selected), lab.workspace.can_redo) == (before, False)
    assert lab.window.enlarger.figure is surface
    assert surface.findChild(ColourBar).scale.title == lab.window.training.error.picture.y.label == "Value"


def test_no_two_commands_share_a_shortcut(lab):
    keys = [key.toString() for action in lab.window.findChildren(QAction) for key in action.shortcuts()]
    assert "Ctrl+L" in keys
    assert [key for key in set(keys) if keys.count(key) > 1] == []


def test_running_an_example_replaces_its_dragged_runs_and_keeps_the_persons_own(lab, tmp_path):
    open_example(lab, "momentum-valley")
    ends = [run.history["cost"][-1] for run in lab.runs]
    lab.type("Rate, typed", "0.26")
    lab.settle()
    assert coloured(lab.window.training.surface.canvas, 1) > 200
    lab.press("F5")
    path = lab.will_choose(tmp_path / "dragged.dlproject")
    lab.press("Ctrl+S")
    lab.open_file(path)
    dragged = lab.runs
    lab.click("Run example", lab.window.help_panel)
    own, *fresh = lab.runs
    assert (own, [run.history["cost"][-1] for run in fresh]) == (dragged[2], ends)
    lab.workspace.undo()
    assert lab.runs == dragged


def test_an_answer_scrolls_into_view_as_it_is_shown(lab):
    lab.window.resize(1350, 700)
    open_example(lab, "over-fitting")
    last = lab.window.help_panel.guide.sections[2]
    lab.click("Show the answer", last)
    assert last.answer.visibleRegion().boundingRect().height() == last.answer.height() > 20


def test_no_line_of_a_guide_begins_with_the_full_stop_of_a_formula(lab):
    open_example(lab, "momentum-valley")
    document = lab.window.help_panel.guide.sections[0].text.document().clone()
    for width in range(200, 400, 2):
        document.setTextWidth(width)
        document.size()
        block = document.findBlockByNumber(1)
        starts = [block.layout().lineAt(i).textStart() for i in range(block.layout().lineCount())]
        assert len(starts) > 2
        assert not any(block.text()[start:].lstrip("\u2060").startswith(".") for start in starts)


def test_beside_a_map_the_error_is_as_wide_as_the_other_plots(lab):
    open_example(lab, "two-spirals")
    view = lab.window.training
    assert view.error.width() >= 0.9 * max(view.gradient.width(), view.rate.width())


def test_moving_the_slider_of_epochs_draws_what_is_to_come_faintly(lab):
    open_example(lab, "over-fitting")
    view = lab.window.training
    whole = coloured(view.error.canvas, 2)
    QTest.keyClick(view.scrubber.slider, Qt.Key.Key_Home)
    lab.settle()
    assert coloured(view.error.canvas, 2) < whole / 4


def test_minima_stay_marked_while_the_surface_is_made_again(lab):
    theme.set_scale(1.5)  # Their names then send the legend below the plot, which changes its shape.
    open_example(lab, "local-minima")
    plot = lab.window.training.surface
    counts = []
    plot._maker.arrived.connect(lambda: counts.append(len(plot.drawn.minima)))
    lab.window.resize(1500, 768)
    lab.settle()
    assert (len(counts) > 1, min(counts) > 0) == (True, True)
    left, right, bottom, top = plot.drawn.extent
    assert (right - left) / (top - bottom) == pytest.approx(aspect_of(plot.canvas))
