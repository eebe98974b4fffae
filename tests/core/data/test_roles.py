import calendar

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import descentlab as dl
from descentlab.data.months import stack_months
from descentlab.data.roles import guess_roles
from descentlab.reading.table import Column, Table

N = 240
RANDOM = np.random.default_rng(0)
ROW = np.arange(N)
YEAR, MONTH = 1950 + ROW // 12, 1 + ROW % 12
DAYS = np.datetime64("2020-01-01T00:00:00") + ROW.astype("m8[D]")
WAVE = 50 + 40 * np.sin(ROW / 7)
COLOURS = RANDOM.choice(["red", "blue"], N)
NAMES = np.array([f"name {row}" for row in ROW])


def noise():
    return RANDOM.normal(size=N)


def table_of(*unnamed, **named):
    columns = []
    for name, values in ({f"Column {at}": v for at, v in enumerate(unnamed, 1)} | named).items():
        if values.dtype.kind == "U":
            columns.append(Column(name, "category" if len(set(values)) < 9 else "text", values.astype(object)))
        elif values.dtype.kind == "M":
            columns.append(Column(name, "time", values))
        else:
            columns.append(Column(name, "number", values.astype(float)))
    return Table(tuple(columns))


TABLES = {
    "last number": (table_of(a=noise(), b=noise(), c=noise(), colour=COLOURS), "input input target input"),
    "y first": (table_of(y=WAVE, x=ROW + 1), "target input"),
    "surface": (table_of(x=noise(), y=noise(), z=noise()), "input input target"),
    "map": (table_of(X=noise(), Y=noise(), wind=noise(), area=noise()), "input input input target"),
    "two targets": (table_of(X1=noise(), Y1=noise(), Y2=noise()), "input target target"),
    "named target": (table_of(SalePrice=noise(), area=noise()), "target input"),
    "class": (table_of(noise(), noise(), COLOURS), "input input target"),
    "names last": (table_of(noise(), noise(), NAMES), "target input ignored"),
    "row numbers": (table_of(ROW, noise(), noise()), "ignored input target"),
    "long ids": (table_of(RANDOM.integers(10**5, 10**7, N), noise(), noise()), "ignored input target"),
    "useless": (
        table_of(UserId=ROW * 7, who=NAMES, same=ROW * 0, a=noise(), b=noise(), rare=np.where(ROW < 9, ROW, np.nan)),
        "ignored ignored ignored input target ignored",
    ),
    "an index that is measured": (table_of(a=noise(), heat_index=ROW % 30, b=noise()), "input input target"),
    "split": (table_of(a=noise(), b=noise(), set=RANDOM.choice(["Train", "test"], N)), "input target split"),
    "repeated years": (table_of(year=YEAR, a=noise(), b=noise()), "input input target"),
    "repeated dates": (table_of(date=DAYS[ROW // 2], a=noise(), b=WAVE), "ignored input target"),
    "dated records": (table_of(date=DAYS, area=noise(), price=noise()), "time input target"),
    "dated records with no telling name": (table_of(date=DAYS, a=noise(), b=noise()), "time input target"),
    "a curve": (table_of(ROW / 10, WAVE), "input target"),
    "a short curve over time": (table_of(time=ROW[:12] / 2, level=WAVE[:12]), "input target"),
    "uneven times": (table_of(time=RANDOM.random(N), level=WAVE), "input target"),
}
SERIES = {
    "alone": (table_of(WAVE), "target"),
    "yearly": (table_of(1700.5 + ROW, WAVE, noise(), ROW % 2), "time target ignored ignored"),
    "monthly": (table_of(YEAR, MONTH, 1950.04 + ROW / 12, WAVE, noise()), "time time ignored target ignored"),
    "numbered": (table_of(ROW, Date=DAYS, spots=WAVE), "ignored time target"),
    "published": (
        table_of(Year=YEAR, Month=MONTH, n_obs=ROW % 9, north=WAVE / 3, R_Total=WAVE, sd=noise()),
        "time time ignored ignored target ignored",
    ),
    "hourly": (
        table_of(date=DAYS[ROW // 24], demand=WAVE, hour=ROW % 24, wind=noise()),
        "time target time input",
    ),
    "delayed response": (table_of(feed=WAVE, gas=np.roll(WAVE, 8)), "input target"),
}


@pytest.mark.parametrize("case", TABLES | SERIES)
def test_roles(case):
    table, roles = (TABLES | SERIES)[case]
    guess = guess_roles(table)
    assert (" ".join(guess.roles), guess.series) == (roles, case in SERIES)


def test_automatic_lags_are_carried_over_gaps():
    data = dl.prepare(table_of(np.where(ROW % 8, WAVE, np.nan)))
    lags = max(variable.lag for variable in data.inputs)
    assert lags == 12
    assert len(data.y) == np.count_nonzero(ROW[lags:] % 8)
    assert np.isfinite(data.raw).all()


def test_months_are_stacked_in_time_order():
    values = np.arange(0.5, 24).reshape(2, 12)[::-1]
    values[0, 10:] = np.nan
    months = dict(zip(calendar.month_abbr[1:], values.T, strict=True))
    stacked = stack_months(table_of(Year=np.array([2001, 2000]), **months, Annual=np.ones(2)))
    assert_array_equal(stacked["Value"].values, np.arange(0.5, 22))
    assert_array_equal(stacked["Month"].values, np.arange("2000-01", "2001-11", dtype="M8[M]"))
    assert "left out" in stacked.notes[-1]
    assert guess_roles(stacked).series
    assert stack_months(table_of(Year=np.array([2000, 2000]), **months)) is None
    assert stack_months(SERIES["monthly"][0]) is None


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"Date": DAYS, "Sales to date": 50.5 * ROW + noise(), "Stock": noise()}, "time target input"),
        ({"Dose per year": 5 * ROW + 5, "Growth": WAVE}, "input target"),
        ({"Full time staff": ROW + 3, "Profit": WAVE}, "input target"),
        ({"Time in s": ROW / 2, "Level": WAVE}, "time target"),
        ({"Date": DAYS, "Holiday flag": ROW % 2, "Heat": noise(), "Sales": noise()}, "time input input target"),
        ({"Date": DAYS, "Flow": WAVE, "Flow flag": ROW % 2}, "time target ignored"),
        ({"Distance to target": noise(), "Wind": noise(), "Score": noise()}, "input input target"),
        ({"Sales staff": noise(), "Area": noise(), "Profit": noise()}, "input input target"),
        ({"Strength MPa": noise(), "Age": noise()}, "target input"),
        ({"Price per night": noise(), "Rooms": noise()}, "target input"),
        ({"Cost index": RANDOM.permutation(N) + 90, "Area": noise(), "Profit": noise()}, "input input target"),
    ],
    ids=lambda value: "/".join(value) if isinstance(value, dict) else "",
)
def test_a_telling_word_counts_only_as_the_subject_of_a_name(columns, roles):
    assert " ".join(guess_roles(table_of(**columns)).roles) == roles
