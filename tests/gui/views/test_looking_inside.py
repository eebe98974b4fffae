"""The cost surface, the Step view, the Compare view, and saving plots."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from driving import LEFT, coloured, pixels, until
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest

from descentlab.optimise.catalogue import OPTIMISERS
from descentlab.training.surface import largest_pair
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.export import as_image
from descentlab_gui.plots.marks import Band, Guide, Line, Points

pytestmark = pytest.mark.usefixtures("fine_surfaces")


@pytest.fixture
def trained(lab):
    lab.press("F5")
    return lab


def cost_at(run, weights):
    return run.problem.objective().cost(weights)


def test_the_slice_is_through_the_two_largest_weights_and_hover_gives_the_true_cost(trained):
    plot, run = trained.window.training.surface, trained.runs[0]
    found, pair = plot.drawn.surface, largest_pair(run.flat_weights)
    weights = run.flat_weights.copy()
    weights[list(pair)] = found.a[3], found.b[7]
    assert found.costs[3, 7] == pytest.approx(cost_at(run, weights))
    assert f"Cost: {run.history['cost'][-1]:.6g}" in trained.hover(plot, *run.flat_weights[list(pair)])
    assert "shadow" in plot.caption.text()


def test_weights_are_chosen_by_name_or_on_the_diagram_and_zooming_recomputes(trained):
    plot = trained.window.training.surface
    trained.click("Enlarge (double-click)", within=trained.window.training.surface)
    assert plot.width() > 0.7 * trained.window.training.width()
    trained.pick("Weight along the horizontal axis", "x → h2")
    diagram = plot.network.diagram
    start, end = (ends[25] for ends in diagram.ends(QRectF(diagram.rect())))
    QTest.mouseClick(diagram, LEFT, pos=QPoint(*(0.8 * start + 0.2 * end).round().astype(int).tolist()))
    trained.settle()
    assert plot.drawn.surface.plane.pair == (3, 25)
    assert (plot.picture.x.label, plot.picture.y.label) == ("x → h2", "h5 → y")
    before = np.ptp(plot.drawn.surface.a)
    QTest.keyClick(plot.canvas, Qt.Key.Key_Plus)
    trained.settle()
    assert np.ptp(plot.drawn.surface.a) == pytest.approx(0.8 * before)


def test_a_click_starts_several_optimisers_on_the_surface(trained):
    plot = trained.window.training.surface
    trained.pick("What the surface shows", "Train two weights")
    next(action for action in plot.starters.choices.actions() if action.data() == "lm").trigger()
    found = plot.drawn.surface
    trained.click_plot(plot, found.a[30], found.b[60])
    paths = trained.runs[1:]
    assert [run.experiment.optimiser.key for run in paths] == ["bfgs", "lm"]
    assert paths[0].start[list(found.plane.pair)] == pytest.approx([found.a[30], found.b[60]], abs=0.1)
    for line in (lines := [mark for mark in plot.picture.marks if isinstance(mark, Line)]):
        heights = [cost_at(paths[0], plot.drawn.surface.plane.weights_at(point)) for point in np.c_[line.x, line.y]]
        assert line.details["Cost"] == pytest.approx(heights)
    assert len(lines) == 2


def test_the_principal_plane_says_what_it_explains_and_the_relief_turns(trained):
    plot = trained.window.training.surface
    trained.pick("What the surface shows", "Plane of the path")
    assert f"{plot.drawn.surface.plane.explained:.1%}" in plot.caption.text()
    trained.click("3-D")
    before, centre = pixels(plot.relief), plot.relief.rect().center()
    assert coloured(plot.relief, 0) > 20
    QTest.mousePress(plot.relief, LEFT, pos=centre)
    QTest.mouseMove(plot.relief, centre + QPoint(80, 10))
    QTest.mouseRelease(plot.relief, LEFT, pos=centre + QPoint(80, 10))
    assert (pixels(plot.relief) != before).mean() > 0.03


def test_scrubbing_shows_one_step_and_every_plot_follows(trained):
    view, run = trained.show("Step"), trained.runs[0]
    QTest.keyClick(view.scrubber.slider, Qt.Key.Key_Home)
    trained.click("Next epoch")
    trained.click("Next epoch")
    trials, accepted = (mark for mark in view.search.picture.marks if isinstance(mark, Points))
    assert len(trials.x) == run.history["evaluations"][2] - run.history["evaluations"][1] - 1
    assert (accepted.x[0], accepted.y[0]) == (run.history["step"][2], run.history["cost"][2])
    assert f"{run.history['step'][2]:.4g}" in view.rule.source_text
    assert view.condition.text().startswith("Condition number")
    assert view.network.diagram.weights.tolist() == run.record.trail.near(2)[1].tolist()
    assert len(view.units.picture.marks) == 11
    training = trained.show("Training")
    assert training.fit.picture.marks[-1].y == pytest.approx(
        run.problem.predictions(run.record.trail.near(2)[1], training.fit.picture.marks[-1].x[:, None])[:, 0]
    )
    assert [mark.value for mark in training.gradient.picture.marks if isinstance(mark, Guide)] == [2]
    assert training.surface.drawn.scene.epoch == 2


def test_a_branch_starts_from_the_inspected_epoch(trained):
    trained.click_plot(trained.show("Step").error, 20, -0.6)
    trained.click("Branch from here")
    parent, branch = trained.runs
    assert branch.start.tolist() == parent.record.trail.near(20)[1].tolist()
    assert (branch.experiment.optimiser.key, branch.history["cost"][0]) == ("lm", parent.history["cost"][20])


def test_every_methods_step_can_be_inspected(lab):
    lab.type("Epochs", "12")
    lab.type("Error goal", "")
    view = lab.show("Step")
    for key in OPTIMISERS:
        lab.type("Optimiser", key)
        lab.press("F5")
        assert view.step[0].epoch == 12
        assert "$$" in view.rule.source_text
        assert "@" not in view.rule.source_text


def test_an_epoch_of_batches_is_shown_as_its_small_steps(lab):
    lab.type("Epochs", "3")
    lab.type("Optimiser", "adam")
    lab.type("Batch size", "10")
    view = lab.show("Step")
    lab.press("F5")
    run = lab.runs[0]
    batches = -(-run.problem.rows // 10)
    curve = view.search.picture.marks[0]
    assert curve.x.tolist() == list(range(batches + 1))
    assert curve.y[[0, -1]] == pytest.approx(run.history["cost"][2:])
    assert f"{batches} small steps" in view.rule.source_text
    assert "trial" not in view.rule.source_text
    assert (view.search.title.text(), view.close_up.isVisible()) == ("Within the epoch", False)
    lab.type("Batch size", "")
    lab.press("F5")
    assert (view.search.title.text(), view.close_up.isVisible()) == ("Search line", True)


def test_a_race_fills_its_table_and_plot_and_opens_a_run(lab):
    view = lab.show("Compare")
    lab.type("Seeds", "3")
    lab.type("Hidden sizes", "6, 10")
    lab.click("Run race")
    race = lab.workspace.project.races[-1].race
    assert (len(view.table.rows), len(race.results)) == (8, 24)
    assert sum(isinstance(mark, Band) for mark in view.plot.picture.marks) == 8
    assert all(coloured(view.plot.canvas, colour) > 10 for colour in range(8))
    header = view.table.header()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(3) + 15, 8))
    assert view.table.rows[0].text(0).startswith("Levenberg")
    assert view.table.rows[-1].text(3) == "missed"
    for name, choice in (("Against", "Seconds"), ("Quantity", "Gradient norm"), ("Statistic", "Single runs")):
        lab.pick(name, choice)
    assert sum(len(mark.y) > 0 for mark in view.plot.picture.marks) == 24
    view.table.rows[0].setExpanded(True)
    lab.click_row(view.table, child := view.table.rows[0].child(1))
    assert lab.window.training.isVisible()
    assert lab.runs[0].history["cost"].tolist() == race.results[child.stands_for].history["cost"].tolist()


def test_one_method_races_itself_with_other_settings_and_cancel_keeps_results(lab):
    view = lab.show("Compare")
    lab.click("Add from Setup")
    lab.click("All")
    lab.type("Seeds", "400")
    lab.click("Run race", wait=False)
    until(lambda: len(lab.workspace.project.races[-1].race.results) > 40)
    lab.click("Cancel")
    labels = [row.text(0) for row in view.table.rows]
    assert (len(labels), labels[-1], "BFGS, Strong Wolfe" in labels) == (
        len(OPTIMISERS) + 1,
        "BFGS, Golden section",
        True,
    )
    assert 40 < len(lab.workspace.project.races[-1].race.results) < 23 * 400


def test_a_plot_is_saved_in_four_forms_and_copied(trained, tmp_path):
    plot = trained.window.training.error
    for action, suffix in zip(plot.menu.actions(), (".png", ".svg", ".pdf", ".csv"), strict=False):
        trained.will_choose(tmp_path / "error")
        action.trigger()
        assert (tmp_path / f"error{suffix}").exists()
    assert coloured(QImage(str(tmp_path / "error.png")), 0) > 2000
    drawing = QImage(720, 480, QImage.Format.Format_RGB32)
    with QPainter(drawing) as painter:
        QSvgRenderer(str(tmp_path / "error.svg")).render(painter)
    assert coloured(drawing, 0) > 200
    assert "Run 1: BFGS" in ElementTree.parse(tmp_path / "error.svg").getroot().itertext()
    assert (tmp_path / "error.pdf").read_bytes().startswith(b"%PDF")
    rows = list(csv.DictReader((tmp_path / "error.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["SSE"]) for row in rows] == pytest.approx(trained.runs[0].history["sse"])
    plot.menu.actions()[5].trigger()
    assert coloured(QGuiApplication.clipboard().image(), 0) > 2000


def test_every_plot_of_every_view_can_be_saved(lab, tmp_path):
    lab.pick("Data", "Yearly sunspots")
    lab.press("F5")
    lab.show("Step")
    model = lab.show("Model")
    for page in ("Inputs", "Forecast"):
        lab.tab(model.tabs, page)
    drawn = [card for card in lab.window.findChildren(Card) if card.picture.marks]
    assert len(drawn) >= 17
    for i, card in enumerate(drawn):
        for action in [each for each in card.menu.actions() if "SVG" in each.text() or "CSV" in each.text()]:
            lab.will_choose(tmp_path / str(i))
            action.trigger()
        assert len((tmp_path / f"{i}.csv").read_text("utf-8").splitlines()) > 2
        assert (pixels(as_image(card.figure, 1)) > 240).all(axis=2).mean() > (
            0.1 if "surface" in card.figure.title else 0.4
        )
        assert (tmp_path / f"{i}.svg").stat().st_size > 3000
