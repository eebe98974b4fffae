"""The Model view by mouse: the headline, the decisions, the worst row, models side by side, and the report."""

import re

import numpy as np
import pytest
from driving import coloured, until
from samples import write_plant

import descentlab as dl
from descentlab_gui.window import dialogs


@pytest.fixture
def plant(lab, tmp_path):
    """Line 12 is off by too little to be wild."""
    lines = write_plant(tmp_path / "plant.csv").read_text().splitlines()
    *inputs, value = lines[11].split(",")
    lines[11] = ",".join([*inputs, str(float(value) + 4)])
    (tmp_path / "plant.csv").write_text("\n".join(lines))
    lab.open_file(tmp_path / "plant.csv")
    lab.press("F9")
    return lab.window.view("Model")


def test_the_worst_row_is_found_excluded_and_the_two_models_are_compared_and_reported(lab, plant, tmp_path):
    page = plant.page("Accuracy")
    assert re.fullmatch(r"RMSE [\d.]+ ± [\d.]+ and R² 0\.99\d+, in cross-validation over 80 rows", page.headline.text())
    residuals = page.plots["Residuals"]
    points = residuals.picture.marks[-1]
    worst = points.x[points.y.argmax()], points.y.max()
    assert lab.hover(residuals, *worst).startswith("Line 12")
    lab.click_plot(residuals, *worst)
    assert coloured(page.plots["Predicted against actual"], "picked") > 20
    assert page.misses.rows[0].text(0) == "Line 12"
    lab.click("Exclude")
    assert "before you excluded 1 row" in plant.outdated.message.text()
    lab.click("Auto-fit again")
    assert not plant.outdated.isVisible()
    assert "over 79 rows" in page.headline.text()

    lab.tab(plant.tabs, "Models")
    models = plant.page("Models")
    assert "same 79 rows" in models.about.message.text()
    learnt = {row.text(0).partition(", mean")[0]: row.text(1) for row in models.table.rows}
    assert (learnt["Auto-fit 1, best"], learnt["Auto-fit 2, best"]) == ("80", "79")
    assert models.table.rows[0].text(5) == "lowest"
    assert "no real difference" in models.verdict.text()
    assert "That leaves out 1 excluded row (line 12)." in models.about.message.text()
    assert re.search(r"“Auto-fit 2, \w+” were fitted without 1 excluded row \(line 12\)", models.about.message.text())
    lab.click_row(models.table, models.table.rows[-1])
    assert plant.current_model().run_or_model is models.table.rows[-1].stands_for

    lab.pick("Model", "Auto-fit 2, best")
    report = lab.will_choose(tmp_path / "report.html")
    lab.click("Report…")
    until(report.exists)
    text = report.read_text(encoding="utf-8")
    wanted = "Summary", "in cross-validation over 79 rows", "by hand: line 12", "Beside the", "Valid range", "iron and"
    assert [words for words in wanted if words not in text] == []
    assert "Gradient norm" not in text
    paper = lab.will_choose(tmp_path / "report.pdf")
    lab.click("Report…")
    until(paper.exists)
    assert 2 <= paper.read_bytes().count(b"/Type /Page\n") <= 4


def test_a_wild_value_is_shown_and_can_be_kept(lab, tmp_path):
    x = np.random.default_rng(0).uniform(0, 6, 40).round(2)
    y = np.where(np.arange(40) == 8, 900, np.sin(x) - 3).round(2)
    (tmp_path / "wave.csv").write_text("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True)))
    lab.open_file(tmp_path / "wave.csv")
    lab.press("F9")
    view = lab.window.view("Model")
    curve = view.page("Accuracy").plots["The model over the data"]
    line = curve.picture.marks[-1]
    assert curve.isVisible()
    assert line.y == pytest.approx(np.sin(line.x) - 3, abs=0.05)
    lab.click("Show", view)
    assert lab.window.row_bar.sentence.text().startswith("Line 10 is selected")
    assert lab.window.view("Data").grid.isVisible()
    lab.show("Model")
    lab.click("Keep wild values", view)
    lab.click("Auto-fit again")
    assert "over 40 rows" in view.page("Accuracy").headline.text()


def test_a_model_from_a_file_is_scored_on_the_open_table(lab, tmp_path):
    table = dl.read_table(write_plant(tmp_path / "plant.csv", 50))
    model = dl.train(dl.prepare(table), hidden=3).model
    model.save(tmp_path / "old.dlmodel")
    lab.open_file(tmp_path / "old.dlmodel")
    view = lab.window.view("Model")
    lab.tab(view.tabs, "Accuracy")
    assert "cannot be scored" in view.page("Accuracy").verdict.message.text()
    lab.open_file(tmp_path / "plant.csv")
    lab.show("Model")
    lab.pick("Model", "old.dlmodel")
    lab.tab(view.tabs, "Accuracy")
    page = view.page("Accuracy")
    expected = np.sqrt(np.mean((model.predict(table) - table["Yield"].values) ** 2))
    assert float(page.scores.rows[0].text(2)) == pytest.approx(expected, rel=1e-3)
    assert "on the open table over 50 rows" in page.headline.text()
    assert "flatters" in page.verdict.message.text()
    assert "that it was trained on" in page.notes_title.text()
    lab.tab(view.tabs, "Models")
    assert page.headline.text().startswith(f"RMSE {view.page('Models').table.rows[0].text(2)} ")


def test_a_workbook_is_named_after_its_data(lab, plant):
    offered = []
    lab.monkeypatch.setattr(dialogs.QFileDialog, "getSaveFileName", lambda *asked: offered.append(asked[2]) or ("", ""))
    next(action for action in plant.formats.actions() if ".xlsx" in action.text()).trigger()
    assert offered[0].endswith("plant-model.xlsx")


def test_a_real_lead_is_called_clear(lab, plant):
    lab.type("Epochs", "1")
    lab.press("F5")
    lab.show("Model")
    lab.tab(plant.tabs, "Models")
    verdict = plant.page("Models").verdict
    assert verdict.isVisible()
    assert f"“{plant.current_model().brief_name}”" in verdict.text().partition("clearly better than")[2]


def test_an_unfamiliar_mix_is_not_to_be_trusted_and_an_added_input_follows_its_sources(lab, tmp_path):
    shares = np.random.default_rng(0).dirichlet([3, 3, 3], 90).round(4)
    rows = [f"{a},{b},{c},{10 * a + 5 * b * c:.3f}" for a, b, c in shares]
    (tmp_path / "mix.csv").write_text("\n".join(["Sand,Lime,Clay,Strength", *rows]))
    lab.open_file(tmp_path / "mix.csv")
    lab.click("Add a column…")
    lab.type("Column formula", "Lime * Clay")
    lab.settle()
    lab.press("F5")
    view = lab.show("Model")
    lab.tab(view.tabs, "Predict")
    page = view.page("Predict")
    assert len(page.fields) == 3 < len(view.shown.model.inputs)
    assert not page.caution.isVisible()
    for name in ("Sand", "Lime", "Clay"):
        lab.type(name, "0.45")
    assert "no training row has inputs like these" in page.caution.message.text()
