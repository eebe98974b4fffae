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
    assert "void predict" in plant.with_name("a.c").read_text(encoding="utf-8")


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


def test_a_batch_size_goes_to_the_methods_that_take_one(plant, capsys):
    assert main(["fit", "plant.csv", "--optimiser", "adam", "--batch-size", "16", "--max-epochs", "3"]) == 0
    expected = dl.train(dl.prepare(dl.read_table(plant)), optimiser=dl.optimiser("adam", batch_size=16), max_epochs=3)
    assert dl.load_model("plant.dlmodel").members[0].weights.tolist() == expected.flat_weights.tolist()
    assert main(["fit", "plant.csv", "--batch-size", "16", "--force"]) == 1
    assert "goes with --optimiser sgd, momentum or adam" in capsys.readouterr().err


def test_a_series_is_forecast(plant, capsys):
    plant.write_text("Year,Level\n" + "".join(f"{1900 + i},{np.sin(i / 2)}\n" for i in range(100)))
    assert main(["fit", "plant.csv", "--lags", "2", "--baseline", "none", "--decay", "0", "--hidden"]) == 0
    capsys.readouterr()
    assert main(["predict", "plant.dlmodel", "--steps", "2"]) == 0
    year, level = capsys.readouterr().out.splitlines()[2].split(",")[:2]
    assert (year, float(level)) == ("2001", pytest.approx(np.sin(50.5), abs=1e-4))


def test_each_backtest_names_its_target(plant, capsys):
    plant.write_text("Year,A,B\n" + "".join(f"{1900 + i},{np.sin(i / 2)},{np.cos(i / 3)}\n" for i in range(60)))
    assert main(["fit", "plant.csv", "--target", "A", "B", "--series", "--small"]) == 0
    said = capsys.readouterr().err
    assert "A: In " in said
    assert "B: In " in said


@pytest.fixture
def shop(plant, capsys):
    random = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + np.arange(120)
    prices = random.uniform(3, 6, 120).round(2)
    offers = random.choice(["none", "a=b, c"], 120)
    sales = 90 + np.arange(120) / 2 + 9 * (np.arange(120) % 7 == 5) - 5 * prices + 8 * (offers != "none")
    rows = zip(days, prices, offers, (sales + random.normal(0, 0.5, 120)).round(2), strict=True)
    with plant.with_name("shop.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Date", "Price", "Offer", "Sales"), *rows])

    def fit(*flags):
        columns = ["--target", "Sales", "--inputs", "Price", "Offer", "--time", "Date"]
        assert main(["fit", "shop.csv", *columns, "--lags", "7", "--hidden", "2", "--max-epochs", "3", *flags]) == 0
        return dl.load_model("shop.dlmodel")

    return fit


def test_the_flags_of_a_series_shape_its_baseline(shop, capsys):
    baseline = shop("--seasons", "7", "--baseline", "changes", "--no-drift").baseline
    assert baseline.periods == [7]
    assert baseline.targets[0].follows_level
    assert "“Date”" not in next(line for line in capsys.readouterr().err.splitlines() if line.startswith("Predicting"))
    assert (
        shop("--seasons", "7", "--baseline", "changes").baseline.targets[0].rule.drift > baseline.targets[0].rule.drift
    )
    assert shop("--seasons", "1").baseline.periods == []
    assert shop("--baseline", "none").baseline is None


def test_the_future_of_other_inputs_is_given(shop, capsys):
    model = shop()
    assert model.outlook.backtest.verdict(0) in capsys.readouterr().err
    assert (
        main(["predict", "shop.dlmodel", "--steps", "3", "--future", "Price=4,5.5", "--future", 'Offer="a=b, c"']) == 0
    )
    printed = capsys.readouterr()
    wanted = model.forecast(3, inputs={"Price": [4, 5.5], "Offer": "a=b, c"})
    assert [float(row["Sales"]) for row in csv.DictReader(printed.out.splitlines())] == wanted.values.tolist()
    assert "Where “Price” is not given" in printed.err
    assert "“Offer”" not in printed.err


def test_a_wrong_future_is_refused(shop, capsys):
    shop()
    refusals = {
        "--steps 2 --future Price": "needs a name and values",
        "--steps 2 --future Price=": "needs a name and values",
        "--steps 2 --future Cost=4": "no input “Cost”",
        "--steps 2 --future Price=cheap": "cheap",
        "--steps 2 --future Price=4 --future Price=5": "twice",
        "shop.csv --future Price=4": "goes with --steps",
    }
    for flags, words in refusals.items():
        assert main(["predict", "shop.dlmodel", *flags.split()]) == 1
        assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit plant.csv --target Yeild", "Did you mean “Yield”"),
        ("fit plant.csv --target Catalyst --no-classes", "only be predicted as classes"),
        ("fit plant.csv --threshold 0.3", "Only a model of two classes"),
        ("fit plant.csv --target Catalyst --threshold 30", "between 0 and 1"),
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
