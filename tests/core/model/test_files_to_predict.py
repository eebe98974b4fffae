"""Files to predict that are written otherwise than a plain CSV, or that hold the answers too."""

import numpy as np
import pandas as pd
import pytest

import descentlab as dl
from descentlab.cli import main
from descentlab.model.rows.reading import open_rows
from descentlab.reading.options import ReadOptions

RANDOM = np.random.default_rng(0)
SCALES = [1, 10, 100, 1000]
FRAME = pd.DataFrame((RANDOM.uniform(1, 2, (40, 4)) * SCALES).round(2), columns=list("abcd"))
FRAME["y"] = (FRAME @ (1 / np.array(SCALES)) + RANDOM.normal(0, 0.1, 40)).round(2)


@pytest.fixture(scope="module")
def model():
    return dl.train(FRAME.drop(columns="y"), FRAME.y, hidden=(), validation=0.2).model


@pytest.mark.parametrize(("sep", "decimal"), [(";", ","), (";", "."), ("\t", ","), (",", ","), (",", ".")])
def test_predictions_are_written_in_the_dialect_of_their_file(model, tmp_path, capsys, sep, decimal):
    given = FRAME.assign(remark=f"wet{sep} cold")
    given.to_csv(tmp_path / "new.csv", sep=sep, decimal=decimal, index=False)
    model.save(tmp_path / "m.dlmodel")
    command = ["predict", str(tmp_path / "m.dlmodel"), str(tmp_path / "new.csv")]
    main([*command, "-o", str(tmp_path / "out.csv")])
    written = pd.read_csv(tmp_path / "out.csv", sep=sep, decimal=decimal)
    assert written[given.columns].equals(given)
    assert written["Predicted y"].to_numpy() == pytest.approx(model.predict(FRAME))
    main(command)
    assert capsys.readouterr().out == (tmp_path / "out.csv").read_text("utf-8-sig")


@pytest.mark.parametrize("is_turned", [False, True])
def test_rows_to_predict_are_read_whichever_way_round_fits(model, tmp_path, is_turned):
    square = FRAME.iloc[:4, :4].to_numpy()
    bare = dl.train(FRAME.iloc[:, :4].to_numpy(), FRAME.y, hidden=()).model
    np.save(tmp_path / "new.npy", square.T if is_turned else square)
    np.savetxt(tmp_path / "bare.csv", square.T if is_turned else square, delimiter=",")
    assert model.predict(tmp_path / "new.npy") == pytest.approx(model.predict(square))
    assert bare.predict(tmp_path / "bare.csv") == pytest.approx(bare.predict(square))
    for rows in (FRAME, FRAME[:1], FRAME[:3].rename(index="car {}".format)):
        (rows.T if is_turned else rows).to_csv(tmp_path / "named.csv")
        assert model.predict(tmp_path / "named.csv") == pytest.approx(model.predict(rows))
    short = FRAME.drop(columns="c")
    (short.T if is_turned else short).to_csv(tmp_path / "short.csv")
    with pytest.raises(dl.DataError, match=r"not there: “c”\."):
        model.predict(tmp_path / "short.csv")


def test_a_column_of_inputs_is_said_to_be_one_sample(model, tmp_path):
    np.savez(tmp_path / "one.npz", x=FRAME.iloc[:1, :4].to_numpy().T)
    assert "Took the 4 values of x for one sample." in open_rows(model, tmp_path / "one.npz", ReadOptions()).table.notes


def test_a_file_with_its_targets_is_scored(model, tmp_path, capsys):
    def said(model, rows):
        model.save(tmp_path / "m.dlmodel")
        rows.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
        main(["predict", str(tmp_path / "m.dlmodel"), str(tmp_path / "new.csv")])
        return capsys.readouterr().err

    errors = (model.predict(FRAME) - FRAME.y)[1:]
    words = said(model, FRAME.assign(y=FRAME.y[1:]))
    assert f"39 rows: RMSE {np.sqrt(np.mean(errors**2)):.4g}" in words
    assert f"R² {1 - np.mean(errors**2) / FRAME.y[1:].var(ddof=0):.4g}" in words
    assert "Against" not in said(model, FRAME.drop(columns="y")) + said(model, FRAME.assign(y="?"))
    sizes = FRAME.assign(y=np.where(FRAME.y > 6, "big", "small"))
    sorter = dl.train(sizes[["a"]], sizes.y, hidden=()).model
    assert f"{(sorter.predict(sizes) == sizes.y).sum()} right" in said(sorter, sizes)
