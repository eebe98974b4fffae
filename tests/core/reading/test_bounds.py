"""Cells such as <0.2 and >1000."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import descentlab as dl
from descentlab.data.variables import Variable
from descentlab.model.asking import known_value
from descentlab.model.rows.reading import read_rows, read_values
from descentlab.reading.frames import as_table
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read

MEASURED = [f"{1.5 + row * 7 % 20 / 4}" for row in range(20)]


def lead(cells, **options):
    lines = [f"{row * 3 % 17}\t{cell}" for row, cell in enumerate(cells)]
    return read("\n".join(["Depth\tLead", *lines]).encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<0.2", 0.1), ("≤5", 2.5), ("<=\xa01e-2", 0.005), (">1000", 1000), ("≥ 8", 8), ("<0", 0), ("<-2", -2)],
)
@pytest.mark.parametrize("at", [0, 9, 20])
def test_a_bound_is_a_number(cell, value, at):
    table = lead([*MEASURED[:at], cell, *MEASURED[at:]]).table
    assert (table.n_rows, table["Lead"].values[at]) == (21, value)


def test_bounds_are_written_as_the_columns_numbers_are():
    assert lead([*(cell.replace(".", ",") for cell in MEASURED), "< 0,05"]).table["Lead"].values[-1] == 0.025
    values = lead([*(f"{cell} mg" for cell in MEASURED), "<3 g", "<3 mg"]).table["Lead"].values
    np.testing.assert_array_equal(values[-2:], [np.nan, 1.5])


def test_negative_values_keep_the_limit_but_codes_do_not():
    assert lead(["<1", *MEASURED, "-0.4"]).table["Lead"].values[0] == 1
    assert lead(["<1", *MEASURED, "-999"]).table["Lead"].values[0] == 0.5
    assert lead(["<1", *MEASURED, "-0.4"], missing="-0.4").table["Lead"].values[0] == 0.5


def test_one_note_gives_the_rule_and_the_way_back():
    cells = [*MEASURED, "<0.2", "≤0.4", ">9", "<LOD", "ND", "2.5"]
    reading = lead(cells)
    np.testing.assert_array_equal(reading.table["Lead"].values[20:25], [0.1, 0.2, 9, np.nan, np.nan])
    (note,) = [note for note in reading.assumptions if "bound" in note.text]
    assert note.text == 'Read 3 bounds in "Lead": "<0.2" as half the limit, 0.1, and ">9" as the limit itself, 9.'
    assert all(word in " ".join(reading.table.notes) for word in ("<LOD", "ND"))
    assert lead(cells, missing=note.undo.missing).table["Lead"].missing.sum() == 5
    assert lead(cells, missing="<").table["Lead"].missing.sum() == 4


def test_a_long_column_may_be_mostly_bounds():
    cells = ["<0.2" if row % 10 else f"{1 + row / 1000}" for row in range(30_000)]
    values = lead(cells).table["Lead"].values
    np.testing.assert_array_equal(values, [0.1 if cell == "<0.2" else float(cell) for cell in cells])


def test_a_first_row_of_bounds_is_no_heading():
    rows = "".join(f"S{row},{cell},{cell}1,<0.5\n" for row, cell in enumerate(MEASURED))
    table = read(f"Site,Pb,Cd,Hg\nA,<0.2,<0.1,<0.5\n{rows}B,<0.2,<0.1,0.7\n".encode()).table
    assert (table.n_rows, table["Pb"].values[0], table["Hg"].values[0]) == (22, 0.1, 0.25)


@pytest.mark.parametrize("levels", [["1", "2", "3", ">3"], ["<=50", ">50"], ["<18", "18-65", ">65"], ["<=50K", ">50K"]])
def test_classes_that_are_named_by_bounds_stay_classes(levels):
    column = lead(levels * 10).table["Lead"]
    assert (column.kind, set(column.values)) == ("category", set(levels))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_follow_the_rule(library):
    with pytest.warns(dl.DataWarning, match="2 bounds"):
        table = as_table(library.DataFrame({"Lead": [*MEASURED, "<0.2", ">9"]}), "")
    assert table["Lead"].values[-2:].tolist() == [0.1, 9]


def test_rows_to_predict_follow_the_training_column(tmp_path):
    inputs = np.random.default_rng(0).uniform([0, -3], 3, (40, 2))
    frame = pd.DataFrame({"Lead": inputs[:, 0], "Heat": inputs[:, 1], "y": inputs.sum(axis=1)})
    model = dl.train(dl.prepare(frame, target="y", coding="plain"), hidden=(), decay=0).model
    (path := tmp_path / "new.csv").write_text("Lead,Heat\n<1,<1\n-0.5,>2\n")
    typed = [["<1", "<1"], ["-0.5", ">2"]]
    for given in (path, typed, pd.DataFrame(typed, columns=["Lead", "Heat"])):
        assert model.predict(given) == pytest.approx([1.5, 1.5])
        assert "half the limit" in read_rows(model, given).notes[0]


def test_a_bound_is_no_date():
    with pytest.raises(dl.DataError, match="must hold dates"):
        read_values(Variable("Day", 18_000, 19_000, "time"), "<2020")


def test_a_bound_is_no_goal_or_setting():
    with pytest.raises(dl.OptionError, match="not the bound"):
        known_value(Variable("Lead", 0, 9), "<5")


def test_a_year_before_the_first_is_not_halved(tmp_path):
    (tmp_path / "built.csv").write_text("Built,Price\n<1990,5\n" + "".join(f"{1991 + i},{i * i}\n" for i in range(20)))
    assert dl.read_table(tmp_path / "built.csv")["Built"].values[0] == 1990
