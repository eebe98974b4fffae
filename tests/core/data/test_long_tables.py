import csv
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descentlab as dl
from descentlab.cli import main
from descentlab.reading.table import Column, Table

DAYS = np.datetime64("2021-01-01") + np.arange(40)


def sales(day, store):
    return round(100 * (1 + store) + 9 * float(np.sin(day / 4 + store)), 2)


def rows(stores="ABC"):
    return [
        {"Date": str(date), "Store": name, "Sales": sales(day, store)}
        for store, name in enumerate(stores)
        for day, date in enumerate(DAYS)
    ]


def full_rows():
    return [
        row | {"Price": 2.5 + at % 9 / 4, "Holiday": int(at % 40 % 7 == 2), "Region": "NNS"[at // 40] + "-land"}
        for at, row in enumerate(rows())
    ]


def shuffled(records):
    return [records[at] for at in np.random.default_rng(0).permutation(len(records))]


@pytest.fixture
def write(tmp_path):
    def write(records, name="long.csv"):
        with (tmp_path / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    return lambda records: dl.read_table(write(records))


def names(things):
    return [thing.name for thing in things]


TARGETS = ["Sales, A", "Sales, B", "Sales, C"]


def test_rows_in_any_order_are_spread_and_other_columns_go_by_how_they_vary(read):
    records = [{"No": at + 1} | row for at, row in enumerate(shuffled(full_rows()))]
    data = dl.prepare(read(records))
    table = data.table
    assert names(table.columns) == ["Date", *TARGETS, "Price, A", "Price, B", "Price, C", "Holiday"]
    assert data.recipe.roles == ("time", *["target"] * 3, *["input"] * 4)
    assert_array_equal(table["Date"].values, DAYS)
    assert_array_equal(table["Sales, B"].values, [sales(day, 1) for day in range(40)])
    assert_array_equal(table["Holiday"].values, np.arange(40) % 7 == 2)
    assert "Left out what is constant within each series: “Region”." in table.notes
    assert "Left out what cannot be an input of a series: “No”." in table.notes


@pytest.mark.parametrize(
    "named",
    [{}, {"target": "Sales"}, {"time": "Date"}, {"group": "Store"}, {"series": True}, {"inputs": ["Price"], "lags": 2}],
    ids=str,
)
def test_prepare_spreads_whatever_is_named(read, named):
    data = dl.prepare(read(full_rows()), **named)
    assert names(data.targets) == TARGETS
    assert "Price, C" in names(data.inputs)


@pytest.mark.parametrize("named", [{"series": False}, {"inputs": ["Store", "Price"]}, {"time": [], "series": True}])
def test_prepare_keeps_the_rows_when_asked(read, named):
    assert dl.prepare(read(full_rows()), target="Sales", **named).table.n_rows == 120


def test_two_id_numbers_and_a_year_beside_a_month(read):
    records = [
        {"Year": 2018 + at // 12, "Month": at % 12 + 1, "Store": store, "Item": item, "Sales": int(sales(at, item))}
        | {"Sales": int(sales(at, item)) + store}
        for at in range(36)
        for store in (1, 10)
        for item in (1, 2)
    ]
    data = dl.prepare(read(records), lags=2)
    assert names(data.targets) == [f"Sales, Store {store}, Item {item}" for store in (1, 10) for item in (1, 2)]
    assert str(data.series.timeline.step) == "1 month"
    model = dl.train(data, hidden=()).model
    assert_array_equal(model.raw(shuffled(records)), model.raw(data.table))


def test_late_short_ended_and_total_series(read):
    a, b, c, d, e, total = np.reshape(rows(["A", "B", "C", "D", "E", "Total"]), (6, 40)).tolist()
    table = dl.spread_series(read(shuffled([*a, *b[10:], *c[:20], *c[21:39], *d[:25], *e[-2:], *total])))
    assert names(table.columns) == ["Date", *TARGETS]
    assert np.flatnonzero(table["Sales, B"].missing).tolist() == list(range(10))
    assert np.flatnonzero(table["Sales, C"].missing).tolist() == [20, 39]
    assert "Left out the series “D”, for ending well before the others." in table.notes
    assert "Left out the series “E”, for having under three values." in table.notes
    assert "Left out the series “Total”, as a total of the others." in table.notes


def test_a_duplicated_row_is_named_by_its_lines(read, write, capsys):
    records = [*rows(), rows()[45] | {"Sales": 7}]
    with pytest.raises(dl.DataError, match="same time, in lines 47 and 122"):
        dl.prepare(read(records), series=True)
    assert "lines 47 and 122" in dl.prepare(read(records)).table.notes[-1]
    assert main(["fit", str(write(records)), "--hidden", "2", "--exclude", "122"]) == 0
    assert "Predicting “Sales, A”, “Sales, B”, “Sales, C”" in capsys.readouterr().err


def test_of_two_rows_the_one_with_a_value_is_kept(read):
    table = dl.spread_series(read([rows()[0], rows()[45] | {"Sales": ""}, *rows()[1:]]))
    assert table["Sales, B"].values[5] == sales(5, 1)
    assert table.notes[-1] == "Left out 1 row where the time of a series repeats: line 3."


def test_the_hour_that_repeats_in_autumn_is_no_duplicate(read):
    hours = np.datetime64("2024-10-26T00:00") + np.array([*range(27), *range(26, 60)], "m8[h]")
    records = [
        {"Time": hour, "Room": room, "Heat": sales(at, len(room))}
        for at, hour in enumerate(hours)
        for room in ("Hall", "Attic")
    ]
    table = dl.prepare(read(records)).table
    assert (table.n_rows, names(table.columns)) == (60, ["Time", "Heat, Attic", "Heat, Hall"])


@pytest.mark.parametrize("inputs", [1, 6])
def test_dated_experiments_stay_a_regression(read, inputs):
    random = np.random.default_rng(0)
    records = [
        {"Date": row["Date"], "Catalyst": row["Store"]}
        | {f"x{at}": random.normal() for at in range(inputs)}
        | {"Yield": ord(row["Store"]) + random.normal()}
        for row in rows()
    ]
    assert dl.prepare(read(records)).series is None
    assert len(dl.prepare(read(records), series=True).targets) == 3


def test_one_series_is_not_spread_by_its_month_or_by_a_count(read):
    months = [{"Year": 2000 + at // 12, "Month": at % 12 + 1, "Sales": sales(at, 0)} for at in range(200)]
    assert dl.spread_series(read(months)) is None
    assert (
        dl.spread_series(read([{"Date": r["Date"], "Count": at, "y": r["Sales"]} for at, r in enumerate(rows())]))
        is None
    )


@pytest.mark.parametrize("stores", [200, 201])
def test_a_million_rows_are_spread_or_refused_quickly(stores):
    at = np.random.default_rng(0).permutation(5000 * stores)
    table = Table(
        (
            Column("Date", "time", (DAYS[0] + at // stores).astype("M8[s]")),
            Column("Store", "text", np.array([f"S{store}" for store in range(stores)], object)[at % stores]),
            Column("Sales", "number", at / 2),
        )
    )
    start = time.process_time()
    if stores > 200:
        with pytest.raises(dl.DataError, match="201 series, one for each “Store”, and the limit is 200"):
            dl.spread_series(table)
    else:
        assert_array_equal(dl.spread_series(table)["Sales, S7"].values, (np.arange(5000) * stores + 7) / 2)
    assert time.process_time() - start < 10


def test_long_rows_to_predict_may_be_a_file_a_table_a_dict_or_records(read, write):
    data = dl.prepare(read(full_rows()), lags=2)
    model = dl.train(data, hidden=()).model
    records = shuffled([*full_rows(), full_rows()[3] | {"Store": "New"}])
    columns = {name: [row[name] for row in records] for name in records[0]}
    for given in (write(records), read(records), columns, records):
        assert_allclose(model.raw(given), model.raw(data.table))
    with pytest.raises(dl.DataError, match="no column names “C”"):
        model.raw(full_rows()[:80])
    with pytest.raises(dl.DataError, match="rows 4 and 121 of the data"):
        model.raw([*full_rows(), full_rows()[3]])


def test_the_command_line_fits_forecasts_and_predicts(write, capsys):
    path = write(rows())
    saved = str(path.with_suffix(".dlmodel"))
    assert main(["fit", str(path), "--target", "Sales", "--group", "Store", "--hidden", "2"]) == 0
    assert "Spread “Sales” into 3 series, one for each “Store”." in capsys.readouterr().err
    assert main(["predict", saved, "--steps", "2"]) == 0
    assert set(TARGETS) < set(next(csv.reader(capsys.readouterr().out.splitlines())))
    assert main(["predict", saved, str(path)]) == 0
    printed = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [row["Date"] for row in printed] == list(map(str, DAYS))
    assert float(printed[20]["Predicted Sales, C"]) == pytest.approx(sales(20, 2), abs=9)
