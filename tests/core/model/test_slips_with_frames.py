"""What a person who is used to pandas and scikit-learn tries first."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import descentlab as dl
from descentlab.data.retargeting import with_series

pytestmark = pytest.mark.filterwarnings("error::descentlab.DataWarning")


def bikes():
    random = np.random.default_rng(0)
    hours = np.arange(240)
    frame = pd.DataFrame({"Date": pd.Timestamp("2024-01-01") + pd.to_timedelta(hours // 24, "D"), "Hour": hours % 24})
    frame["Warmth"] = 10 * np.sin(hours / 9) + random.normal(size=240)
    frame["Count"] = 50 + 3 * frame.Warmth + random.normal(size=240)
    return frame


def quick(*data):
    return dl.train(*data, hidden=(), max_epochs=3).model


def test_shuffled_rows_with_inputs_are_a_plain_table():
    frame = bikes()
    some = frame.sample(200, random_state=0)
    data = dl.prepare(some, target="Count")
    assert any("series=True" in note for note in data.notes)
    assert np.isfinite(quick(data).predict(frame.drop(some.index))).all()
    assert with_series(data.table, replace(data.recipe, series=True)).roles[:2] == ("time", "time")
    assert dl.prepare(some, target="Count", series=True, lags=1).series
    for rows in (frame[::-1], frame.iloc[np.r_[100, 7, 0:7, 8:100, 101:240]]):
        assert dl.prepare(rows, target="Count").series


def test_rows_without_a_prediction_are_counted_and_explained():
    frame = bikes()
    series = quick(dl.prepare(frame, target="Count", lags=3))
    with pytest.warns(dl.DataWarning, match="3 of 240 rows have no prediction.*earlier values.*series=False"):
        series.predict(frame)
    with pytest.raises(dl.DataError, match=r"steps of.*series=False"):
        series.predict(frame[::2])
    plain = quick(frame[["Hour", "Warmth"]], frame.Count)
    with pytest.warns(dl.DataWarning, match="2 of 3 rows.*In 1, every input.*In 1, an input is missing .“Warmth”"):
        plain.predict([[1, np.nan], [np.nan, np.nan], [1, 1]])


@pytest.mark.parametrize("rows", [1, 30])
def test_rows_that_follow_a_series_take_lags_from_its_end(rows):
    frame = bikes()
    model = quick(dl.prepare(frame[:200], target="Count", lags=3, input_lags=2))
    with pytest.warns(dl.DataWarning):
        whole = model.predict(frame)
    assert model.predict(frame[200 : 200 + rows][::-1])[::-1] == pytest.approx(whole[200 : 200 + rows])
    with pytest.warns(dl.DataWarning, match="3 of 39 rows"):
        model.predict(frame[201:])


def test_a_series_is_a_column_unless_its_index_names_the_inputs():
    frame = bikes()
    counts = frame.Count.set_axis(pd.date_range("2024-01-01", periods=240))
    model = quick(dl.prepare(counts, lags=3, seasons=1))
    with pytest.warns(dl.DataWarning):
        whole = model.predict(counts.to_frame())
    for given in (counts, counts.rename(None), counts[:3]):
        with pytest.warns(dl.DataWarning, match="earlier values"):
            assert model.predict(given) == pytest.approx(whole[: len(given)], nan_ok=True)

    line = quick(frame.Warmth, frame.Count)
    assert line.predict(frame.Warmth.rename(None))[0] == pytest.approx(line.predict(frame.iloc[0])[0])
    with pytest.raises(dl.DataError, match="not there: “Warmth”"):
        line.predict(frame.Hour)
    numbered = frame[["Hour", "Warmth"]].set_axis([0, 1], axis=1)
    assert len(quick(numbered, frame.Count).predict(numbered.iloc[5])) == 1
    for X in (frame[["Hour", "Warmth"]], numbered.to_numpy()):
        with pytest.raises(dl.DataError, match="not there"):
            quick(X, frame.Count).predict(frame.Warmth[:2])


def test_an_index_that_numbers_the_rows_is_no_input():
    frame = bikes()[["Warmth", "Count"]].sort_values("Count", ignore_index=True).rename_axis("Specimen")

    def inputs(table, **more):
        return [variable.name for variable in dl.prepare(table, target="Count", **more).inputs]

    assert inputs(frame) == inputs(frame.sample(150, random_state=0)) == ["Warmth"]
    assert inputs(frame, inputs=["Specimen", "Warmth"]) == ["Specimen", "Warmth"]
    assert inputs(frame[["Count"]], series=False) == ["Specimen"]
    assert inputs(frame[:90].set_axis(pd.RangeIndex(1930, 2020, name="Vintage"))) == ["Vintage", "Warmth"]


def test_the_target_is_no_input_and_a_mixed_up_call_says_what_to_write():
    frame = bikes()[["Hour", "Count", "Warmth"]]
    for given in (frame, pl.DataFrame(frame.to_dict("list"))):
        with pytest.warns(dl.DataWarning, match="“Count” too") as caught:
            assert [variable.name for variable in quick(given, given["Count"]).inputs] == ["Hour", "Warmth"]
        assert caught[0].filename == __file__
    with pytest.warns(dl.DataWarning, match="gives y away"):
        assert len(quick(frame, np.log(frame.Count)).inputs) == 3
    assert len(quick(frame[["Hour"]], np.sin(frame.Hour)).inputs) == 1
    for function in (dl.train, dl.compare, dl.autofit):
        with pytest.raises(TypeError, match=r"\(prepare\(table, target='Count'\)\)"):
            function(frame, target="Count")
    with pytest.raises(TypeError, match="straight to train"):
        dl.prepare(frame, frame.Count)


def test_one_row_with_a_duration_is_predicted_as_in_its_frame():
    minutes = np.random.default_rng(0).permutation(60)
    frame = pd.DataFrame({"Load": np.arange(60.0) % 7, "Curing": pd.to_timedelta(minutes, "min"), "y": 2.0 * minutes})
    model = dl.train(dl.prepare(frame, series=False), hidden=()).model
    for row in (frame.iloc[5], {"Load": 5.0, "Curing": frame.Curing[5].to_pytimedelta()}):
        assert model.predict(row) == pytest.approx(model.predict(frame[5:6]))
