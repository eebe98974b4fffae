from PySide6.QtWidgets import QPushButton
from samples import write_across, write_two_tables

import descentlab as dl
from descentlab.project.script import script


def test_transposing_takes_one_click_and_is_kept(lab, tmp_path):
    lab.open_file(write_across(tmp_path / "across.csv"))
    lab.click("Transpose")
    source = lab.workspace.setup.source
    assert (source.table.n_rows, lab.workspace.setup.recipe.roles) == (30, ("input", "input", "target"))
    lab.press("F5")
    repeated = {}
    exec(script(lab.runs[0], source), repeated)
    assert repeated["run"].sse == lab.runs[0].sse
    saved = lab.will_choose(tmp_path / "across.dlproject")
    lab.press("Ctrl+S")
    assert dl.load_project(saved).setup.source.asked.transpose
    lab.show("Data")
    lab.click("Turn it back")
    assert lab.workspace.setup.recipe.roles.index("target") == 29
    lab.press("Ctrl+Z")
    assert lab.workspace.setup.source is source


def test_the_window_asks_which_table_and_a_curve_can_become_a_series(lab, tmp_path):
    lab.open_file(write_two_tables(tmp_path / "two.txt"))
    assert '"Time, Heat" on lines 1 to 41' in lab.window.alert.message.text()
    assert lab.find("Table 2 (20 rows)", QPushButton)
    lab.click("Table 1 (40 rows)")
    assert lab.workspace.setup.recipe.roles == ("input", "target")
    lab.click("Time series")
    assert lab.workspace.setup.recipe.roles == ("time", "target")
