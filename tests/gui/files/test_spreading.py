import numpy as np
import pytest

import descentlab as dl
from descentlab.project.script import script

DAYS = np.datetime64("2021-01-01") + np.arange(40)


@pytest.fixture
def write(tmp_path):
    def write(stores="AB", days=40):
        rows = [
            f"{date},{name},{100 * store + 50 + 9 * np.sin(day / 4 + store):.2f}"
            for store, name in enumerate(stores)
            for day, date in enumerate(DAYS[:days])
        ]
        (tmp_path / "long.csv").write_text("\n".join(["Date,Store,Sales", *rows]) + "\n")
        return tmp_path / "long.csv"

    return write


def targets(lab):
    return [target.name for target in lab.workspace.dataset.targets]


def test_a_long_table_opens_as_series_and_can_go_back_and_forth(lab, write):
    lab.open_file(write())
    assert targets(lab) == ["Sales, A", "Sales, B"]
    lab.click("Keep the rows")
    assert (targets(lab), lab.workspace.setup.recipe.series) == (["Sales"], False)
    write("ABC")
    lab.click("Reload")
    assert lab.workspace.setup.source.table.n_rows == 120
    lab.click("Time series")
    assert "a row for each “Store”" in lab.window.alert.message.text()
    lab.click("Time series")
    assert not lab.window.alert.isVisible()
    lab.click("Time series")
    lab.click("Forecast each series")
    assert targets(lab) == ["Sales, A", "Sales, B", "Sales, C"]
    assert not lab.window.alert.isVisible()
    lab.pick("Target", "Sales, B")
    assert lab.workspace.setup.recipe.roles == ("time", "ignored", "target", "ignored")


def test_spreading_by_mouse_survives_saving_reloading_and_copying(lab, write, tmp_path):
    lab.open_file(write(days=9))
    assert targets(lab) == ["Sales"]  # It is too short to be guessed.
    lab.click("Time series")
    lab.click("Forecast each series")
    lab.press("F5")
    repeated = {}
    exec(script(lab.runs[0], lab.workspace.setup.source), repeated)
    assert repeated["run"].sse == lab.runs[0].sse
    saved = lab.will_choose(tmp_path / "stores.dlproject")
    lab.press("Ctrl+S")
    assert dl.load_project(saved).setup.source.spread == (("Sales",), ("Date",), ("Store",))
    lab.open_file(saved)
    write("ABC", days=9)
    lab.show("Data")
    lab.click("Reload")
    assert targets(lab) == ["Sales, A", "Sales, B", "Sales, C"]


def test_a_duplicated_row_is_named_and_the_table_still_opens(lab, write):
    path = write()
    path.write_text(path.read_text() + "2021-01-02,A,51.5\n")
    lab.open_file(path)
    source = lab.workspace.setup.source
    assert "lines 3 and 82" in source.table.notes[-1]
    assert not source.reshaping
    lab.click("Time series")
    lab.click("Forecast each series")
    assert "lines 3 and 82" in lab.window.alert.message.text()


def test_a_log_with_an_event_opens_as_a_series(lab, tmp_path):
    rows = [f"{date} 00:00,{20 + np.sin(day / 4):.2f}," for day, date in enumerate(DAYS)]
    rows.insert(5, f"{DAYS[4]} 13:07,,Logged")
    (tmp_path / "log.csv").write_text("\n".join(["Time,Temp,Event", *rows]) + "\n")
    lab.open_file(tmp_path / "log.csv")
    assert str(lab.workspace.dataset.series.timeline.step) == "1 day"
    assert any(note.endswith("line 7.") for note in lab.workspace.dataset.notes)
