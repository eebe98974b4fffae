"""Files to predict that are written otherwise than a plain CSV, or that hold the answers too."""

import numpy as np
import pandas as pd
import pytest

import descentlab as dl
from descentlab.cli import main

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
