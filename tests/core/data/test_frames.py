"""pandas and polars frames, from preparing to predicting."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import descentlab as dl
from descentlab.estimator import DescentClassifier, DescentRegressor
from descentlab.reading.frames import as_table
from descentlab.reading.reader import read

pytestmark = pytest.mark.filterwarnings("ignore::descentlab.DataWarning")
ROWS = 90
LINEAR = {"hidden": (), "decay": 0}


def plant():
    """Yield is linear in the speed, the day and the indicators. Its grades are in no order."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"speed": random.uniform(1, 5, ROWS).round(2)})
    frame["metal"] = random.choice(["iron", "zinc", "tin"], ROWS)
    frame["grade"] = pd.Categorical(random.choice([2, 10, 3], ROWS))
    frame["wet"] = random.random(ROWS) < 0.5
    days = random.integers(0, 300, ROWS)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    effects = frame.metal.map({"iron": 0, "zinc": 4, "tin": 1}) + frame.grade.astype(int).map({2: 5, 3: 0, 10: 2})
    frame["yield"] = (20 + 2 * frame.speed + effects + 3 * frame.wet + days / 100).round(2)
    return frame


def as_polars(frame):
    columns = {name: [None if pd.isna(value) else value for value in frame[name].tolist()] for name in frame}
    made = pl.DataFrame(columns)
    return made.with_columns(pl.col("grade").cast(pl.String).cast(pl.Categorical)) if "grade" in frame else made


def through_csv(frame, index=False):
    return read(frame.to_csv(index=index).encode()).table


LIBRARIES = pytest.mark.parametrize("made", [lambda f: f, as_polars, lambda f: as_polars(f).lazy()], ids="pl_")


@LIBRARIES
def test_a_frame_gives_the_model_of_its_csv(made):
    frame = plant().drop(columns="grade").astype({"wet": "boolean", "speed": "Float64"})
    frame["code"] = np.where(np.arange(ROWS) % 9, np.arange(ROWS) % 17 + 20.5, -999)
    for row, name in enumerate(["speed", "metal", "wet", "day", "yield"]):
        frame.loc[row, name] = None
    with pytest.warns(dl.DataWarning, match="-999"):
        ours = dl.train(dl.prepare(made(frame)), hidden=3, max_epochs=15).model
    table = through_csv(frame)
    theirs = dl.train(dl.prepare(table), hidden=3, max_epochs=15).model
    assert (ours.inputs, ours.targets) == (theirs.inputs, theirs.targets)
    np.testing.assert_array_equal(ours.predict(made(frame)), theirs.predict(table))


def test_codes_and_stopwatches_are_read_as_in_a_file():
    frame = pd.DataFrame({"Zip": [2134, 90210, 60601] * 4, "id": np.arange(12) * 10 + 10**18 + 1})
    frame["clock"] = [datetime.time(0, minute) for minute in range(12)]
    ours = [(column.kind, column.values.tolist()) for column in as_table(frame, "").columns]
    assert ours == [(column.kind, column.values.tolist()) for column in through_csv(frame).columns]
    assert [kind for kind, _ in ours] == ["category", "text", "number"]


def test_autofit_gives_the_model_of_the_csv():
    frame = plant()[["speed", "metal", "yield"]][:40]
    ours = dl.autofit(frame[["speed", "metal"]], frame["yield"], small=True)
    theirs = dl.autofit(dl.prepare(through_csv(frame)), small=True)
    np.testing.assert_array_equal(ours.predict(frame), theirs.predict(frame))


@LIBRARIES
def test_x_and_y_keep_their_names_and_kinds(made):
    frame = plant()
    inputs = frame.drop(columns="yield")
    y = frame["yield"] if made(frame) is frame else pl.Series("yield", frame["yield"].tolist())
    model = dl.train(made(inputs), y, **LINEAR).model
    assert [(v.name, v.kind) for v in (*model.inputs, *model.targets)] == [
        *zip(frame, ["number", "category", "category", "category", "time", "number"], strict=True)
    ]
    for given in (frame, frame[frame.columns[::-1]].assign(extra="x")):
        assert model.predict(made(given)) == pytest.approx(frame["yield"])
    assert model.predict(frame.iloc[3]) == pytest.approx([frame["yield"][3]])
    with pytest.raises(dl.DataError, match="not there: “metal”"):
        model.predict(made(frame.drop(columns="metal")))


def test_missing_inputs_are_filled_and_missing_targets_left_out():
    X = pd.DataFrame({"a": [1, 2, pd.NA, 3, 2, 9], "b": ["u", None, "u", "v", "v", np.nan]})
    y = pd.Series([1, 2, 2, 3, 2, None], dtype="Int64")
    model = dl.train(X, y, **LINEAR).model
    assert (model.inputs[0].fill, model.inputs[0].high) == (2, 3)
    with pytest.warns(dl.DataWarning):
        assert model.predict(X[:5]) == pytest.approx([1, 2, 2, 3, 2], abs=1e-6)
    assert X.a[2] is pd.NA


@pytest.mark.parametrize("target", ["grade", "wet", "metal"])
def test_classes_come_back_as_they_were_given(target):
    frame = plant()
    inputs = frame[["speed", "yield"]]
    for run in (
        dl.train(inputs, frame[target], max_epochs=3),
        dl.train(dl.prepare(frame, target=target), max_epochs=3),
    ):
        classes = tuple(sorted(set(frame[target].tolist())))
        assert (run.model.classes, type(run.model.classes[0])) == (classes, type(classes[0]))
        assert run.model.predict_proba(frame).shape == (ROWS, len(classes))
    if target != "metal":
        assert dl.train(inputs, frame[target], classes=False, max_epochs=1).model.classes == ()


def test_rows_are_never_paired_against_their_index():
    frame = plant()
    X = frame[["speed"]]
    turned = frame["yield"][::-1]
    for slip in (
        lambda: dl.train(X, turned),
        lambda: dl.autofit(X, turned),
        lambda: dl.compare(X, turned),
        lambda: dl.fit_equation("line", X, turned),
        lambda: dl.train(X, frame["yield"], sample_weight=turned),
        lambda: dl.autofit(X, frame["yield"], group=turned),
        lambda: DescentRegressor().fit(X, turned),
        lambda: dl.train(X, frame["yield"], max_epochs=1).model.predict({"speed": X.speed, "other": turned}),
    ):
        with pytest.raises(dl.DataError, match="different indexes"):
            slip()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020-01-01", periods=60, freq="MS"),
        pd.period_range("2020-01", periods=60, freq="M", name="Month"),
        pd.date_range("2020-01-01", periods=60, freq="MS", tz="Asia/Tokyo"),
        pd.date_range("2020-01-01", periods=60, freq="MS", tz="Europe/Berlin"),
    ],
    ids=["dates", "periods", "zoned", "summer time"],
)
def test_an_index_of_times_makes_a_series(index):
    sales = pd.Series(100 + np.arange(60) + 10 * np.sin(np.arange(60) * np.pi / 6), index, name="Sales")
    model = dl.train(dl.prepare(sales), hidden=2, max_epochs=5).model
    forecast = model.forecast(2)
    assert forecast.times.astype("M8[h]").astype(str).tolist() == ["2025-01-01T00", "2025-02-01T00"]
    assert forecast.values == pytest.approx([160, 166], abs=2)
    assert model.predict(sales.to_frame()[::-1])[0] == pytest.approx(sales.iloc[-1], abs=2)


def test_a_forecast_takes_its_inputs_from_a_frame():
    price = np.random.default_rng(0).uniform(1, 2, 60)
    frame = pd.DataFrame({"Price": price, "Sales": 9 - 2 * price}, pd.date_range("2024-01-01", periods=60))
    model = dl.train(dl.prepare(frame, target="Sales", lags=1), **LINEAR).model
    wanted = model.forecast(2, inputs={"Price": [1, 2]}).values
    for future in (pd.DataFrame({"Price": [1, 2], "Note": "x"}), pl.DataFrame({"Price": [1, 2]})):
        assert model.forecast(2, inputs=future).values.tolist() == wanted.tolist()
    with pytest.raises(dl.DataError, match="no input “Cost”"):
        model.forecast(2, inputs=pd.DataFrame({"Cost": [1]}))


@pytest.mark.parametrize("days", [20, 200], ids=["one offset", "summer time begins"])
def test_an_instant_is_the_same_in_any_zone(days):
    hours = np.arange(30) * days * 24 // 30
    times = pd.Series(pd.Timestamp("2024-01-01", tz="Europe/Berlin") + pd.to_timedelta(hours, "h"), name="at")
    np.testing.assert_array_equal(as_table(times, "")["at"].values, through_csv(times.to_frame())["at"].values)
    model = dl.train(times, hours, **LINEAR).model
    elsewhere = times[:2].dt.tz_convert("America/New_York")
    in_polars = pl.Series("at", times[:2].dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
    for given in (times[:2].to_frame(), elsewhere, in_polars.dt.convert_time_zone("Asia/Tokyo").to_frame()):
        assert model.predict(given) == pytest.approx(hours[:2], abs=1e-3)


def test_durations_are_seconds():
    minutes = np.arange(10)
    frame = pd.DataFrame({"took": pd.to_timedelta(minutes, "min")})
    model = dl.train(frame, 2 * frame.took, **LINEAR).model
    assert (model.inputs[0].label, model.targets[0].unit) == ("took (s)", "s")
    for given in (frame[3:4], pl.DataFrame({"took": [datetime.timedelta(minutes=3)]}), {"took": 180}):
        assert model.predict(given) == pytest.approx([360])
    with pytest.raises(dl.DataError, match="plain numbers"):
        dl.train(pd.DataFrame({"took": minutes}), minutes).model.predict(frame)


def test_columns_of_objects():
    day = datetime.date(2024, 1, 31)
    columns = {
        "money": [Decimal("1.250"), None, Decimal("NaN"), Decimal(3)],
        "mixed": [1.5, "2", pd.NA, "n/a"],
        "flag": [True, None, False, np.True_],
        "day": [day, None, day, pd.NaT],
        "written": ["2024-01-31", None, "2024-01-31", ""],
        "words": [1, "a", "a", b"a"],
        "lists": [[1], [2, 3], [], None],
    }
    table = as_table(pd.DataFrame(columns), "")
    assert [c.kind for c in table.columns] == ["number", "number", "category", "time", "time", "category", "text"]
    np.testing.assert_array_equal(table["money"].values, [1.25, np.nan, np.nan, 3])
    np.testing.assert_array_equal(table["mixed"].values, [1.5, 2, np.nan, np.nan])
    np.testing.assert_array_equal(table["day"].values, table["written"].values)
    own = {"money": [Decimal("1.25"), None], "day": [day, None], "at": [datetime.time(9), None], "lists": [[1], [2]]}
    table = as_table(pl.DataFrame(own | {"nothing": [None, None]}), "")
    assert ([c.kind for c in table.columns], table.empty) == (["number", "time", "time", "text"], ("nothing",))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([0, 1, 2], ["0", "1", "2"]),
        (["a", "a", "y"], ["a", "a (2)", "y"]),
        (pd.MultiIndex.from_tuples([("in", "a"), ("in", "b"), ("y", "")]), ["in a", "in b", "y"]),
    ],
    ids=["numbers", "repeated", "levels"],
)
def test_odd_labels(labels, names):
    frame = plant()[["speed", "metal", "yield"]].set_axis(labels, axis=1)
    prepared = dl.prepare(frame, target=labels[-1], validation=0, test=0, coding="plain", drop_wild=False)
    first, second = (dl.train(*given, **LINEAR).model for given in ([prepared], [frame.iloc[:, :2], frame.iloc[:, 2]]))
    assert [v.name for v in (*first.inputs, *first.targets)] == names
    assert first.predict(frame) == pytest.approx(second.predict(frame))


def test_free_text_is_left_out_with_a_warning_and_doubtful_dates_are_refused():
    X = pd.DataFrame({"a": np.arange(9), "name": [f"part {letter}" for letter in "abcdefghi"]})
    with pytest.warns(dl.DataWarning, match='learnt from "name"'):
        assert len(dl.train(X, X.a.rename("y"), max_epochs=1).model.inputs) == 1
    with pytest.raises(dl.DataError, match="2024-03-31"):
        dl.prepare(pd.DataFrame({"day": ["01/02/2024", "07/03/2024", "02/11/2024"], "y": [1, 2, 4]}))
    with pytest.raises(dl.DataError, match=r"prepare\(X, target='a'\)"):
        dl.train(X, "a")
    with pytest.raises(dl.DataError, match="no rows"):
        dl.prepare(X[:0])


def test_equations_races_and_estimators():
    frame = plant()
    X = frame.drop(columns="yield")
    line = pd.DataFrame({"x": pd.array([1, 2, None, 4], "Int64"), "y": [Decimal(v) for v in (3, 5, 0, 9)]})
    for given in ([line], [line[["x"]], line.y], [pl.DataFrame({"x": [1, 2, None, 4], "y": [3, 5, 0, 9]}).lazy()]):
        assert dl.fit_equation("y = a*x + b", *given).parameters == pytest.approx({"a": 2, "b": 1})
    assert dl.compare(X, frame["yield"], ["lm"], seeds=1, **LINEAR).runs["lm"][0].sse < 1e-9
    assert DescentRegressor(**LINEAR).fit(X, frame["yield"]).score(X, frame["yield"]) == pytest.approx(1)
    assert DescentClassifier(hidden=()).fit(as_polars(X), frame.wet).score(as_polars(X), frame.wet) == 1


def test_neither_library_is_imported_for_a_user_who_has_not():
    script = "import sys, descentlab as dl; dl.autofit([1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6]).predict({'x': 1})\n"
    script += "assert not {'pandas', 'polars', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
