import calendar

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import table

import descentlab as dl
from descentlab.data.months import stack_months
from descentlab.data.prepare import pooled
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_target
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


def shop(**changes):
    random = np.random.default_rng(1)
    sales = 100 + 40 * (ROW % 7 == 5) + random.normal(0, 5, N)
    return table_of(**{"Date": DAYS, "Price": random.uniform(4, 6, N), "Promo": COLOURS, "Sales": sales} | changes)


def test_the_number_that_is_empty_in_the_latest_rows_is_forecast():
    sales = np.where(ROW < N - 14, noise(), np.nan)
    guess = guess_roles(shop(Sales=sales))
    assert (guess.roles, guess.series) == (("time", "input", "input", "target"), True)
    newest_first = guess_roles(shop(Date=DAYS[::-1], Sales=sales[::-1]))
    assert newest_first == guess


def test_a_gap_in_an_input_is_not_taken_for_the_future():
    assert guess_roles(shop(Price=np.where(ROW % 20 < 17, noise(), np.nan))).roles[-1] == "target"
    assert guess_roles(shop(Price=np.where(ROW < N - 14, noise(), np.nan), Target=noise())).roles[-1] == "target"


def test_a_weekly_cycle_makes_a_series():
    assert guess_roles(shop()).series
    assert not guess_roles(shop(Sales=noise())).series
    table = shop()
    recipe = Recipe(roles=("time", "target", "input", "input"))
    assert with_target(table, recipe, table["Sales"]).series


def test_the_guessed_target_of_a_series_stays_an_input_unless_it_is_published():
    assert dl.prepare(shop(), target="Price").recipe.roles == ("time", "target", "input", "input")
    published = table_of(Date=DAYS, Total=WAVE, North=WAVE + noise(), Observations=noise())
    assert dl.prepare(published, target="North").recipe.roles == ("time", "ignored", "target", "ignored")


def test_a_column_of_one_word_and_blanks_is_ignored_with_a_note():
    data = dl.prepare(shop(Promo=np.where(ROW % 9 == 0, "yes", "")))
    for notes in (data.notes, pooled(data).notes):
        assert sum(note.startswith("Column 3 is ignored") for note in notes) == 1
    assert "is ignored" not in " ".join(dl.prepare(shop(Promo=np.full(N, "yes"))).notes)


def test_a_series_says_when_its_dates_are_not_used():
    days = DAYS[0] + np.random.default_rng(0).integers(1, 12, N).cumsum().astype("m8[D]")
    data = dl.prepare(table_of(Date=days, Sales=WAVE))
    for notes in (data.notes, pooled(data).notes):
        assert sum("The dates are not used" in note for note in notes) == 1
    assert "dates are not used" not in " ".join(dl.prepare(shop()).notes)


def test_an_outcome_is_likelier_than_a_class_of_travel():
    random = np.random.default_rng(0)
    columns = {
        "survived": random.choice(["yes", "no"], 60),
        "age": random.uniform(1, 80, 60),
        "passengerClass": random.choice(["first", "second", "third"], 60),
    }
    assert dl.prepare(table_of(**columns)).targets[0].name == "survived"


@pytest.mark.parametrize(("name", "role"), [("PID", "ignored"), ("CUSTID", "ignored"), ("Area", "input")])
def test_long_distinct_numbers_under_a_name_that_ends_in_id_are_an_id(name, role):
    random = np.random.default_rng(0)
    columns = {
        name: 500_000.0 + random.permutation(9000)[:50],
        "a": random.normal(size=50),
        "y": random.normal(size=50),
    }
    assert guess_roles(table(**columns)).roles[0] == role


@pytest.mark.parametrize(
    ("last", "is_target"), [({"Year": 1990 + ROW % 9}, False), ({"Hour": ROW % 24}, False), ({"Years": ROW % 9}, True)]
)
def test_a_last_column_that_is_part_of_a_date_is_no_target(last, is_target):
    roles = guess_roles(table(Width=noise(), Mass=noise(), **last)).roles
    assert roles == (("input", "input", "target") if is_target else ("input", "target", "input"))


def test_lone_letters_after_a_sorted_column_are_no_repeats_of_one_curve():
    roles = guess_roles(table(street=ROW // 2, n=WAVE, x=WAVE[::-1], y=np.cos(ROW / 11))).roles
    assert roles == ("input", "input", "input", "target")
