"""Models with a baseline, or on a fourth-root scale, in each real consumer."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from consumers import (
    BY_SUFFIX,
    as_cells,
    assert_agrees,
    assert_close,
    calculated_sheets,
    expected,
    run,
    under,
    workbook_results,
)
from samples import table

import descentlab as dl
from descentlab.export import TARGETS
from descentlab.export.checks import checks_of

NAMES = "hours", "working days", "baseline alone", "numbers", "no seasons", "root table"


def trained(made, **settings):
    """The model, and rows that are usual, gappy, negative, and far from the training times."""
    data = dl.prepare(made, **settings)
    model = dl.train(data, hidden=(2,), max_epochs=2).model
    # Training may keep a network that corrects nothing, and would hide a fault in what it is shown.
    (member,) = model.members
    weights = np.random.default_rng(0).normal(0, 0.3, len(member.weights))
    model = replace(model, members=(member._replace(weights=weights),))
    raw = data.raw[np.linspace(0, len(data.raw) - 1, 13).astype(int)]
    raw[1, 0] = np.nan
    raw[2, -1] = np.nan
    raw[3] = np.nan
    raw[4, 0] = -3
    if model.inputs[-1].gives_season:
        raw[5:9, -1] += 36_500, -21_000, 0.26, 5
    for i, variable in enumerate(model.inputs):
        if variable.categories:
            raw[9:11, i] = -1, np.nan
    return model, raw


def hours():
    random = np.random.default_rng(0)
    steps = np.arange(900)
    load = 50 + 9 * np.sin(steps * np.pi / 12) + random.normal(0, 3, 168)[steps % 168] + random.normal(0, 0.3, 900)
    times = np.datetime64("2024-01-01", "s") + steps * 3600
    return trained(table(Time=times, Load=load), target="Load", time="Time", seasons=(24, 168), lags=49, coding="root")


def working_days():
    """Two targets, a horizon, and other inputs that have lags, categories and seasons of their own."""
    random = np.random.default_rng(0)
    days = np.busday_offset("2023-01-02", np.arange(200)).astype("M8[s]")
    week = np.array([3.0, -1, 0, -4, 2])[np.arange(200) % 5]
    price = 20 + week[::-1] + random.normal(size=200)
    offer = random.choice(["none", "half"], 200)
    sales = 100 + random.normal(size=200).cumsum() + 3 * week - price + 5 * (offer == "half")
    made = table(Date=days, Price=price, Offer=offer, **{"=1+1": sales, "Gap": week + random.normal(size=200)})
    columns = {"target": ["=1+1", "Gap"], "inputs": ["Price", "Offer"], "time": "Date"}
    return trained(made, **columns, seasons=5, lags=6, input_lags=2, horizon=2)


@pytest.fixture(scope="module")
def cases():
    random = np.random.default_rng(0)
    steps = np.arange(90)
    growth = np.exp(steps / 30 + np.sin(steps * np.pi / 2) / 5 + random.normal(0, 0.02, 90))
    quarters = table(Year=1990 + steps / 4, Size=growth)
    series = {"target": "Size", "time": "Year", "lags": 5}
    model, raw = working_days()
    return {
        "hours": hours(),
        "working days": (model, raw),
        "baseline alone": (replace(model, members=()), raw),
        "numbers": trained(quarters, **series, seasons=4, coding="log"),
        "no seasons": trained(quarters, **series, seasons=1, baseline="level"),
        "root table": trained(
            table(a=random.uniform(size=90), b=growth, y=growth**2),
            target="y",
            inputs=["a", "b"],
            coding="root",
            series=False,
        ),
    }


def opened(model, folder):
    model.export(folder / "net.xlsx")
    return openpyxl.load_workbook(folder / "net.xlsx")


def test_the_cases_reach_what_they_are_for(cases):
    baselines = {name: model.baseline for name, (model, _) in cases.items()}
    assert baselines["hours"].periods == [24, 168]
    assert baselines["working days"].clock.skips_weekends
    assert baselines["working days"].lags[0] == 2
    sales = baselines["working days"].targets[0]
    assert (sales.seasons[0].sines != sales.next_seasons[0].sines).any()
    assert {target.follows_level for each in baselines.values() if each for target in each.targets} == {True, False}
    assert cases["numbers"][0].inputs[-1].kind == "number"
    assert baselines["no seasons"].clock is None
    assert cases["root table"][0].coding.link_of(0).kind == "root"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("suffix", [suffix for suffix in TARGETS if suffix != ".xlsx"])
def test_code_gives_the_model_s_numbers_and_flags(suffix, name, cases, tmp_path):
    model, raw = cases[name]
    assert_agrees(BY_SUFFIX[suffix](model, tmp_path, raw), expected(model, raw, suffix))
    assert (tmp_path / f"net{suffix}").stat().st_size < 400_000


def test_the_workbook_gives_the_model_s_numbers_warnings_and_intervals(cases, tmp_path):
    typed = [(model, as_cells(model, raw)) for model, raw in cases.values()]
    sheets = calculated_sheets(typed, tmp_path)
    for found, sheet, (model, raw) in zip(workbook_results(typed, sheets), sheets, cases.values(), strict=True):
        assert_agrees(found, expected(model, raw))
        for side, wanted in zip(("low", "high"), model.interval(raw, model.outputs(raw), 0.95), strict=True):
            cells = [under(sheet, f"{target.name}, {side}", len(raw)) for target in model.targets]
            ends = [[np.nan if cell in (None, "#N/A") else cell for cell in own] for own in cells]
            assert_close(np.transpose(ends), wanted)


@pytest.mark.parametrize("name", ["hours", "working days"])
def test_the_equations_compile_and_fit_the_page(name, cases, tmp_path):
    cases[name][0].export(tmp_path / "net.tex")
    run(tmp_path, "pdflatex", "-halt-on-error", "-no-shell-escape", "net.tex")
    assert "Overfull" not in (tmp_path / "net.log").read_text(encoding="utf-8", errors="replace")


@pytest.mark.parametrize(
    ("suffix", "how"),
    [
        (".py", "as a date"),
        (".c", "time_t"),
        (".m", "datenum"),
        (".f90", "days since 1970"),
        (".tex", "days since 1970"),
    ],
)
def test_the_description_says_how_to_give_the_time_and_claims_no_network(suffix, how, cases, tmp_path):
    cases["baseline alone"][0].export(path := tmp_path / f"net{suffix}")
    text = path.read_text(encoding="utf-8")
    about_time = " ".join(word for word in text.split("Date: ")[1].split()[:60] if word not in ("#", "//", "%", "!"))
    assert about_time.startswith("the time of the value to be predicted")
    assert how in about_time
    assert "usual from" not in about_time.split("Outputs")[0]
    assert "network" not in text.lower()


def test_the_check_rows_follow_the_series_and_have_no_flags(cases):
    model, _ = cases["working days"]
    rows = checks_of(model).rows
    assert model.baseline.clock.position(rows[:, -1]).tolist() == [1, 2, 3]
    assert not model.row_flags(rows).any()


@pytest.mark.parametrize(("name", "steps"), [("hours", 336), ("baseline alone", 12), ("no seasons", 12)])
def test_the_workbook_opens_on_the_forecast(name, steps, cases, tmp_path):
    model, _ = cases[name]
    sheet = opened(model, tmp_path).active
    forecast = model.forecast(steps)
    rows = list(sheet.values)
    times, *columns = zip(*rows[-steps:], strict=True)
    assert rows[-steps - 1][:2] == (model.series_end.time_name, model.targets[0].name)
    assert np.array(times, forecast.times.dtype).tolist() == forecast.times.tolist()
    for found, wanted in zip(columns, (forecast.values, forecast.low, forecast.high), strict=False):
        np.testing.assert_allclose(found, wanted.reshape(steps, -1)[:, 0], rtol=1e-12)
    words = " ".join(row[0] or "" for row in rows[:-steps])
    assert all(sentence in words for sentence in (model.outlook.backtest.verdict(0), *forecast.notes))
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]
    assert len(sheet._charts) == len(model.targets)


def test_a_series_with_no_baseline_and_no_band_has_its_forecast_too(tmp_path):
    dates = np.arange("1850-01", "1855-01", dtype="M8[M]").astype("M8[s]")
    made = table(Month=dates, Level=np.sin(np.arange(60) / 2))
    model = dl.train(dl.prepare(made, target="Level", time="Month", lags=2, baseline="none"), hidden=()).model
    rows = list(opened(replace(model, spreads=(), outlook=None), tmp_path)["Forecast"].values)
    assert rows[-13][:3] == ("Month", "Level", None)
    assert rows[-12][0] == "1855-01-01"  # Excel has no such date.


def test_the_sheet_on_the_model_gives_the_time_no_limits(cases, tmp_path):
    *_, row = opened(cases["hours"][0], tmp_path)["Model"].values
    assert row[4:6] == (None, None)
    assert row[-1].endswith("give it as a date.")
