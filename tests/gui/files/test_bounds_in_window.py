"""A laboratory's <0.2, in the Data view and typed for a prediction."""

import pytest


def test_bounds_are_read_typed_and_made_missing_again(lab, tmp_path):
    leads = [0.1 if row % 5 == 0 else row * 7 % 31 / 4 + 0.5 for row in range(60)]
    rows = "".join(f"{'<0.2' if lead == 0.1 else lead},{2 * lead}\n" for lead in leads)
    (path := tmp_path / "soil.csv").write_text(f"Lead,Uptake\n{rows}")
    lab.open_file(path)
    lab.type("Hidden units", "")
    lab.press("F5")
    view = lab.show("Model")
    lab.tab(view.tabs, "Predict")
    lab.type("Lead", "<4")
    assert float(view.page("Predict").result.text().split()[2]) == pytest.approx(4, abs=0.1)
    assert view.page("Predict").caution.message.text() == "“<4” is read as 2."

    view = lab.show("Data")
    lab.click("Count as missing", view)
    assert lab.workspace.setup.source.table["Lead"].missing.sum() == 12
    lab.press("Ctrl+Z")
    assert lab.workspace.setup.source.table["Lead"].values.tolist() == leads
