import csv

import numpy as np
import pytest
from samples import write_plant

import descentlab as dl
from descentlab.cli import main


@pytest.fixture(autouse=True)
def plant(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_plant(tmp_path / "plant.csv")


def test_fit_predict_and_export(plant, capsys):
    assert main(["fit", "plant.csv", "--small"]) == 0
    assert "'Yield', cross-validated: RMSE" in capsys.readouterr().out
    assert main(["predict", "plant.dlmodel", "plant.csv"]) == 0
    printed = [float(row["Predicted Yield"]) for row in csv.DictReader(capsys.readouterr().out.splitlines())]
    table = dl.read_table(plant)
    assert printed == dl.autofit(dl.prepare(table), small=True).predict(table).tolist()
    assert main(["export", "plant.dlmodel", "a.c", "a.xlsx"]) == 0
    assert "void predict" in plant.with_name("a.c").read_text()


def test_rows_are_excluded_by_their_lines(capsys):
    assert main(["fit", "plant.csv", "--hidden", "3", "--exclude", "2", "81"]) == 0
    assert "Excluded 2 rows by hand: lines 2 and 81." in dl.load_model("plant.dlmodel").notes
    assert "in cross-validation over 78 rows" in capsys.readouterr().err
    assert main(["fit", "plant.csv", "--exclude", "1"]) == 1
    assert "Line 1 of plant.csv starts no row" in capsys.readouterr().err


def test_settings_of_one_network_train_that_network(plant):
    assert (
        main(
            [
                "fit",
                "plant.csv",
                "--target",
                "Yield",
                "--hidden",
                "3",
                "2",
                "--optimiser",
                "trainlm",
                "--max-epochs",
                "5",
            ]
        )
        == 0
    )
    expected = dl.train(dl.prepare(dl.read_table(plant)), hidden=(3, 2), optimiser="lm", max_epochs=5)
    assert dl.load_model("plant.dlmodel").members[0].weights.tolist() == expected.flat_weights.tolist()


def test_a_series_is_forecast(plant, capsys):
    plant.write_text("Year,Level\n" + "".join(f"{1900 + i},{np.sin(i / 2)}\n" for i in range(100)))
    assert main(["fit", "plant.csv", "--lags", "2", "--baseline", "none", "--decay", "0", "--hidden"]) == 0
    capsys.readouterr()
    assert main(["predict", "plant.dlmodel", "--steps", "2"]) == 0
    year, level = capsys.readouterr().out.splitlines()[2].split(",")[:2]
    assert (float(year), float(level)) == pytest.approx((2001, np.sin(50.5)), abs=1e-4)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit plant.csv --target Yeild", "Did you mean “Yield”"),
        ("fit plant.csv --target Catalyst", "classification"),
        ("fit plant.csv --decay -1", "at least 0"),
        ("fit plant.csv -o plant.csv", "ends in .dlmodel"),
        ("fit plant.csv -o nowhere/a.dlmodel", "no folder"),
        ("predict plant.csv plant.csv", "not a Descent Lab model"),
    ],
)
def test_errors_are_one_sentence_and_exit_code_1(command, words, capsys):
    assert main(command.split()) == 1
    assert words in capsys.readouterr().err.splitlines()[-1]


def test_predictions_never_replace_the_data(plant):
    before = plant.read_bytes()
    main(["fit", "plant.csv", "--max-epochs", "1"])
    assert main(["predict", "plant.dlmodel", "plant.csv", "-o", "./plant.csv"]) == 1
    assert plant.read_bytes() == before
