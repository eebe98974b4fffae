import numpy as np
import pandas as pd
import pytest

import descentlab as dl

pytestmark = pytest.mark.filterwarnings("ignore::descentlab.DataWarning")


def rows(count, seed):
    random = np.random.default_rng(seed)
    a, b, idle = random.normal(size=(3, count))
    kind = random.choice(["low", "middle", "high"], count)
    y = 3 * a + 2 * b + 4 * (kind == "high") - 4 * (kind == "low") + 0.3 * random.normal(size=count)
    return {"a": a, "b": b, "idle": idle, "kind": kind}, y


def prepared():
    inputs, y = rows(600, 0)
    return dl.prepare(pd.DataFrame(inputs | {"y": y}))


@pytest.fixture(scope="module", params=["train", "autofit", "small"])
def model(request):
    if request.param == "train":
        return dl.train(prepared(), hidden=()).model
    return dl.autofit(prepared(), small=request.param == "small")


@pytest.mark.parametrize(
    "changes", [{"a": np.nan}, {"idle": np.nan}, {"a": np.nan, "b": np.nan}, {"kind": ""}, {"kind": "new"}], ids=str
)
def test_intervals_still_hold_where_an_input_is_guessed(model, changes):
    inputs, y = rows(2000, 1)
    low, high = model.predict_interval(inputs | {name: np.full(len(y), value) for name, value in changes.items()})
    assert np.mean((low <= y) & (y <= high)) > 0.92


def test_a_blank_widens_an_interval_by_as_much_as_its_input_matters(model):
    row = {"a": 0.0, "b": 0.0, "idle": 0.0, "kind": "middle"}
    whole, idle, without_a = (
        np.ptp(model.predict_interval(row | blank)) for blank in ({}, {"idle": np.nan}, {"a": np.nan})
    )
    assert idle == pytest.approx(whole, rel=0.15)
    assert without_a == pytest.approx(2 * 1.96 * np.hypot(3, 0.3), rel=0.15)


def test_a_saved_model_keeps_that(model, tmp_path):
    row = {"a": np.nan, "b": 0.0, "idle": 0.0, "kind": "middle"}
    model.save(tmp_path / "m.dlmodel")
    assert np.array_equal(dl.load_model(tmp_path / "m.dlmodel").predict_interval(row), model.predict_interval(row))
