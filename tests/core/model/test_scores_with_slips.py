"""The score of a predicted file, when some of its rows have a warning."""

import numpy as np

import descentlab as dl
from descentlab.cli import main


def printed(tmp_path, capsys, rows):
    years = np.arange(1950.0, 2010)
    (tmp_path / "old.csv").write_text("Year,Price\n" + "".join(f"{year},{1000 * year}\n" for year in years))
    data = dl.prepare(
        dl.read_table(tmp_path / "old.csv"), target="Price", inputs=["Year"], series=False, validation=0, test=0
    )
    dl.train(data, hidden=(), decay=0).model.save(tmp_path / "m.dlmodel")
    (tmp_path / "new.csv").write_text("Year,Price\n1960,1960100\n1990,1989900\n" + rows)
    assert main(["predict", str(tmp_path / "m.dlmodel"), str(tmp_path / "new.csv")]) == 0
    return "".join(capsys.readouterr())


def test_the_rows_without_a_warning_come_first_if_a_slip_ruins_the_score(tmp_path, capsys):
    words = printed(tmp_path, capsys, "19980,1998000\n")
    assert "in 2 rows without a warning: RMSE 100, mean absolute error 100. In all 3 rows: RMSE 10,38" in words


def test_a_harmless_warning_leaves_one_score(tmp_path, capsys):
    words = printed(tmp_path, capsys, "2050,2050100\n")
    assert "1 of 3 rows has a warning" in words
    assert "“Price”, in 3 rows: RMSE 100, mean absolute error 100." in words
