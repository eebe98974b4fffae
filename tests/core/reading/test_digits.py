"""Dates and times of day that are written as bare digits."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import descentlab as dl
from descentlab.data.roles import guess_roles
from descentlab.data.time_axis import joined_times
from descentlab.reading.reader import read

START = datetime(2023, 3, 14, 22, 30)
HEAT = np.round(20 + 5 * np.sin(np.arange(120) / 9), 2)
LOGS = [
    ("YYMMDD,HHMMSS", "%y%m%d,%H%M%S", 10),
    ("Date,Time", "%y%m%d,%H%M%S", 600),
    ("Date,UTC", "%d%m%y,%H%M%S.00", 60),
    ("Date,Time", "%Y%m%d,%H%M", 900),
    ("Date,Time", "%Y-%m-%d,%H%M", 900),
    ("Date", "%y%m%d", 86_400),
    ("Year,Day,HHMM", "%Y,%j,%H%M", 1800),
    ("Year,DOY,MST", "%Y,%j,%H%M", 60),
    ("Year,Julian Day,Hour", "%Y,%j,%H%M", 3600),
    ("Year,JDay", "%Y,%j", 86_400),
    ("TIMESTAMP_START", "%Y%m%d%H%M", 1800),
    ("", "%Y%m%d%H%M%S", 60),
    ("", "%y%m%d,%H%M%S", 600),
    ("", "101,%Y,%j,%H%M", 3600),
]


def times_at(step):
    return [START + timedelta(seconds=step * row) for row in range(len(HEAT))]


def log(names, form, step):
    rows = [f"{time.strftime(form)},{heat}\n" for time, heat in zip(times_at(step), HEAT, strict=True)]
    return (f"{names},Heat\n" if names else "") + "".join(rows)


@pytest.mark.parametrize(("names", "form", "step"), LOGS)
def test_the_digits_give_the_time_of_a_series(names, form, step):
    table = read(log(names, form, step).encode()).table
    guess = guess_roles(table)
    assert guess.series
    assert guess.roles[-1] == "target"
    assert "input" not in guess.roles
    timing = [column for column, role in zip(table.columns, guess.roles, strict=True) if role == "time"]
    expected = np.array(times_at(step), "M8[s]").astype("M8[s]" if "%H" in form else "M8[D]")
    assert_array_equal(joined_times(timing)[1], expected)


@pytest.mark.parametrize(("names", "form", "step"), [*LOGS, ("Time", "%H%M%S", 60)])
@pytest.mark.filterwarnings("ignore:.*rows have no prediction")
def test_such_a_file_can_be_predicted(names, form, step, tmp_path):
    (path := tmp_path / "log.csv").write_text(log(names, form, step))
    model = dl.train(dl.prepare(dl.read_table(path)), max_epochs=3).model
    assert_array_equal(model.predict(path), model.predict(dl.read_table(path)))
    assert np.isfinite(model.predict(path)[-1])


def test_a_day_of_the_year_and_an_hour_need_no_year():
    assert guess_roles(read(log("DOY,HR", "%j,%H", 3600).encode()).table).roles == ("time", "time", "target")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Time", range(0, 2000, 100)),
        ("Time", range(0, 1000, 50)),
        ("Time", range(100, 140)),
        ("Time", range(200)),
        ("Time (s)", [*range(30, 60), *range(100, 130)]),
        ("Speed", [*range(100, 2500, 100)] * 3),
        ("Order", range(202401310001, 202401310041)),
    ],
)
def test_other_numbers_beside_a_date_stay_numbers(name, values):
    text = f"Date,{name}\n" + "".join(f"2024-01-31,{value}\n" for value in values)
    assert_array_equal(read(text.encode()).table[name].values, values)


def test_the_reading_is_noted_and_can_be_undone():
    content = log(*LOGS[0]).encode()
    date, clock = read(content).assumptions
    assert date.text.endswith("230314 is 2023-03-14.")
    assert clock.text.endswith("223000 is 22:30:00.")
    assert read(content, clock.undo).table["HHMMSS"].values[0] == 223000


def test_a_measurement_before_a_clock_is_no_date():
    text = "Pressure,Time\n" + "".join(f"{101310 + row},10:{row:02}\n" for row in range(20))
    assert read(text.encode()).table["Pressure"].kind == "number"


@pytest.mark.parametrize(
    ("names", "form", "step"),
    [("HHMM", "%H%M", 60), ("HHMMSS", "%H%M%S", 60), ("Date", "%d%m%y", 86_400), ("MMDDYY", "%m%d%y", 86_400)],
)
def test_a_saved_model_reads_any_row_of_digits_as_it_learnt_it(names, form, step, tmp_path):
    (path := tmp_path / "log.csv").write_text(text := log(names, form, step))
    table = dl.read_table(path)
    dl.train(dl.prepare(table, target="Heat", inputs=[names], series=False), max_epochs=3).model.save(tmp_path / "m")
    model = dl.load_model(tmp_path / "m")
    learnt = model.predict(table)
    assert_array_equal(model.predict(path), learnt)
    heading, *rows = text.splitlines()
    for row in (0, 20, 90, 95):
        path.write_text(f"{heading}\n{rows[row]}\n")
        assert model.predict(path) == pytest.approx(learnt[row])
        assert model.predict({names: [int(rows[row].split(",")[0])]}) == pytest.approx(learnt[row])


@pytest.mark.filterwarnings("ignore:.*rows have no prediction")
def test_a_saved_series_reads_the_first_days_of_a_month_as_it_learnt_them(tmp_path):
    rows = [f"{1 + hour // 24:02}0124,{hour % 24:02}0000,{heat}\n" for hour, heat in enumerate(HEAT)]
    (path := tmp_path / "log.csv").write_text("Date,Time,Heat\n" + "".join(rows))
    table = dl.read_table(path)
    dl.train(dl.prepare(table), max_epochs=3).model.save(tmp_path / "m")
    model = dl.load_model(tmp_path / "m")
    assert_array_equal(model.predict(path), model.predict(table))


def test_digits_are_refused_for_a_clock_that_was_learnt_with_colons(tmp_path):
    (path := tmp_path / "log.csv").write_text(log("Clock", "%H:%M", 600))
    data = dl.prepare(dl.read_table(path), target="Heat", inputs=["Clock"], series=False)
    with pytest.raises(dl.DataError, match="times of day such as"):
        dl.train(data, max_epochs=3).model.predict({"Clock": [1330]})


@pytest.mark.parametrize(
    ("days", "first"), [(range(10124, 80000, 10000), "2024-01-01"), (range(40101, 40121), "2009-10-15")]
)
def test_five_digits_are_a_count_of_days_unless_ddmmyy_runs_far_more_closely(days, first):
    text = "Date,Heat\n" + "".join(f"{day},1.5\n" for day in days)
    assert read(text.encode()).table["Date"].values[0] == np.datetime64(first)


@pytest.mark.parametrize("name", ["length_mm", "Depth_mm", "h_mm", "widthmm", "Cost", "dist"])
def test_a_measurement_whose_name_only_looks_like_a_clocks_stays_numbers(name):
    values = [100 * (row // 6) + 10 * (row % 6) for row in range(40)]
    text = f"{name},y\n" + "".join(f"{value},{row}.5\n" for row, value in enumerate(values))
    assert read(text.encode()).table[name].values.tolist() == values
