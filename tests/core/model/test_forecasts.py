"""Forecasts of made-up series whose future is known."""

import sys

import numpy as np
import openpyxl
import pytest
from samples import table

import descentlab as dl
from descentlab.autofit.folds import Folds
from descentlab.autofit.search import Search
from descentlab.data.baseline.clock import Clock
from descentlab.data.variables import encode
from descentlab.model.backtest import Stage, rehearse

FITS = pytest.mark.parametrize("fit", [dl.autofit, lambda data: dl.train(data).model], ids=["autofit", "train"])


def dated(y, unit="M", **more):
    times = np.datetime64("2001-01-01").astype(f"M8[{unit}]") + np.arange(len(y))
    return table(Date=times.astype("M8[s]"), **more, y=y)


def prepared(y, unit="M", settings=None, **more):
    return dl.prepare(dated(y, unit, **more), target="y", series=True, **(settings or {}))


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def growing(count, seed=0):
    t = np.arange(count)
    return 100 * 1.01**t * (1 + 0.3 * np.sin(2 * np.pi * t / 12)) * (1 + 0.02 * noise(count, seed))


def chaos():
    y = [0.3]
    for _ in range(303):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    return y


def covered(found, actual):
    return np.mean((found.low <= actual) & (actual <= found.high))


@FITS
def test_growth_and_a_growing_season_go_on(fit):
    y = growing(144)
    model = fit(prepared(y[:120]))
    found = model.forecast(24)
    assert np.abs(found.values / y[120:] - 1).mean() < 0.06
    assert covered(found, y[120:]) > 0.85
    assert {"Seasons: a year.", "Drift: upward."} <= set(model.notes)


def test_weekends_are_forecast_in_hourly_data():
    t = np.arange(5 * 168)
    usual = 50 + 20 * (t % 168 < 120) * np.maximum(np.sin(2 * np.pi * t / 24), 0)
    y = usual + noise(len(t))
    found = dl.autofit(prepared(y[:-168], "h")).forecast(168)
    assert np.abs(found.values - y[-168:]).mean() < np.abs(y[-336:-168] - y[-168:]).mean()


def test_a_year_of_days_beats_repeating_the_last_one():
    t = np.arange(5 * 365)
    y = 8 * np.sin(2 * np.pi * t / 365.25) + 3 * noise(len(t))
    found = dl.autofit(prepared(y[:-365], "D")).forecast(365)
    assert np.abs(found.values - y[-365:]).mean() < 0.8 * np.abs(y[-730:-365] - y[-365:]).mean()
    assert 0.9 < covered(found, y[-365:]) < 0.995


def test_a_cycle_without_dates_is_found_in_the_values():
    y = np.tile([3.0, 9, 4, 1, 7, 8, 2], 12) + 0.2 * noise(84)
    found = dl.autofit(dl.prepare(table(y=y))).forecast(7)
    assert found.values == pytest.approx([3, 9, 4, 1, 7, 8, 2], abs=0.4)


def test_a_swing_of_no_whole_period_is_no_season():
    y = np.sin(np.arange(110) / 2)
    data = dl.prepare(table(y=y[:100]))
    assert not data.baseline.periods
    assert dl.autofit(data).forecast(10).values == pytest.approx(y[100:], abs=0.02)


def test_a_chaotic_series_gets_networks():
    y = chaos()
    model = dl.autofit(dl.prepare(table(y=np.array(y[:300]))))
    assert model.members
    assert model.forecast(4).values == pytest.approx(y[300:], abs=0.02)


def test_bands_hold_random_walks_at_every_distance():
    inside = []
    for seed in range(60):
        y = np.cumsum(0.2 + noise(52, seed))
        found = dl.autofit(prepared(y[:40], "Y")).forecast(12, level=0.9)
        inside.append((found.low <= y[40:]) & (y[40:] <= found.high))
    assert 0.85 < np.mean(inside) < 0.97
    assert np.mean(inside, axis=0).min() > 0.78


def test_auto_fit_learns_from_the_latest_rows():
    y = np.r_[np.full(90, 50.0), 50 + 3 * np.arange(1, 11)] + 0.1 * noise(100)
    assert dl.autofit(prepared(y)).forecast(1).values == pytest.approx([83], abs=2)


@FITS
def test_a_long_forecast_neither_explodes_nor_passes_zero(fit):
    for y in (growing(60), growing(60)[::-1], 100 - np.arange(60.0) + noise(60)):
        found = fit(prepared(y)).forecast(3000)
        assert 0 <= found.low.min() <= found.values.min()
        assert found.values.max() <= found.high.max() < 50 * y.max()


@pytest.mark.parametrize("place", [30, 78, 79])
def test_a_lost_decimal_point_is_a_gap(place):
    y = growing(92)
    slipped = y[:80].copy()
    slipped[place] *= 10
    model = dl.autofit(prepared(slipped))
    found = model.forecast(13)
    assert found.values[-6:] == pytest.approx(y[-6:] if place == 79 else growing(93)[-6:], rel=0.12)
    assert f"row {place}, counting" in " ".join(model.notes)


def test_a_new_level_in_the_last_values_is_no_slip():
    y = np.r_[np.full(97, 50.0), np.full(3, 90.0)] + noise(100)
    assert dl.autofit(prepared(y)).forecast(1).values > 75


def driven(count=400):
    outdoor = np.zeros(count)
    for t, shock in enumerate(noise(count, 1)[1:], start=1):
        outdoor[t] = 0.8 * outdoor[t - 1] + shock
    return prepared(100 - 5 * outdoor + 0.3 * noise(count), "D", Outdoor=outdoor)


def test_the_band_allows_for_an_input_that_is_not_given():
    model = dl.autofit(driven())
    blind = model.forecast(20)
    typed = model.forecast(20, inputs={"Outdoor": [2] * 10})
    assert typed.values[:10] == pytest.approx(90, abs=0.6)
    assert (typed.high - typed.low)[:10].max() < 3
    # Far ahead, the input's deviation is 1 / 0.6, and the band reaches about two of those to each side.
    assert (blind.high - blind.low)[-1] == pytest.approx(4 * 5 / 0.6, rel=0.3)
    assert (typed.high - typed.low)[-1] > 20
    assert "not given" in " ".join(typed.notes)
    assert "not given" not in " ".join(model.forecast(20, inputs={"Outdoor": "1.5"}).notes)


@pytest.mark.parametrize(
    ("inputs", "message"), [({"Indoor": 1}, "no input “Indoor”"), ({"Outdoor": [1, "warm"]}, "not “warm”")]
)
def test_a_future_that_cannot_be_read_is_refused(inputs, message):
    with pytest.raises(dl.DataError, match=message):
        dl.train(driven(60)).model.forecast(3, inputs=inputs)


def test_the_day_of_the_week_goes_on_by_itself():
    days = np.resize(np.array(list("MTWXFSU"), object), 147)
    y = 20 + 10 * (days == "S") + 0.1 * noise(147)
    assert dl.autofit(prepared(y[:140], "D", Day=days[:140])).forecast(7).values == pytest.approx(y[140:], abs=0.6)


def test_a_backtest_knows_nothing_after_its_origins():
    y = growing(100)
    changed = np.r_[y[:-1], 1.2 * y[-1]]
    first, second = (Search(prepared(each, settings={"coding": "log"})).run().validation for each in (y, changed))
    assert np.array_equal(first.predicted, second.predicted, equal_nan=True)


def test_a_backtest_is_the_forecast_that_would_have_been_made():
    y = growing(100)
    data = prepared(y)
    model = dl.train(data).model
    rehearsal = rehearse(data, [Stage(model, data.split.test)], 12)
    first = data.table_rows[data.split.test[0]]
    continued = np.r_[y[:first], np.full(3, np.nan)]
    for step in range(3):
        continued[first + step] = model.predict(dated(np.nan_to_num(continued, nan=1.0)))[first + step]
    assert rehearsal.blind[0, :3, 0] == pytest.approx(continued[first:])
    assert rehearsal.repeated[0, :3, 0] == pytest.approx(y[first - 12 : first - 9])


def test_each_choice_can_be_overruled():
    y = growing(100)

    def ahead(**settings):
        return dl.autofit(prepared(y, settings=settings)).forecast(60).values

    assert ahead()[-12:].mean() > 1.4 * y[-12:].mean()
    assert ahead(drift=False)[-12:].mean() < 1.2 * y[-12:].mean()
    assert ahead(baseline="level")[-12:].mean() < y[-12:].mean()
    assert np.diff(ahead(seasons=1, lags=2)[12:]).min() > 0
    assert not any(variable.gives_season for variable in prepared(y, settings={"baseline": "none"}).inputs)
    with pytest.raises(dl.DataError, match="needs 120 values"):
        prepared(y, settings={"seasons": 60})


def test_a_model_with_seasons_needs_the_time():
    y = growing(100)
    with pytest.raises(dl.DataError, match="needs the column “Date”"):
        dl.autofit(prepared(y)).predict(table(y=y))


def test_a_clock_counts_working_days():
    days = np.busday_offset("2024-01-01", np.arange(40))
    clock = Clock.of(dl.prepare(table(Date=days.astype("M8[s]"), y=noise(40))).series.timeline)
    assert clock.position(encode(days)).tolist() == list(range(-39, 1))
    assert clock.time_at(np.arange(-39.0, 1)).tolist() == encode(days).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_any_untidy_series_gives_a_sound_forecast_that_survives_its_file(seed, tmp_path):
    random = np.random.default_rng(seed)
    count = random.choice([9, 14, 30, 70, 160])
    y = [growing(count), noise(count), np.full(count, 3.0), np.arange(count) * 1.0, random.poisson(0.3, count) * 1.0]
    y = y[seed % 5] * 10.0 ** random.choice([-9, 0, 9])
    y[random.choice(count, count // 12)] = np.nan
    more = {"x": noise(count, 5), "kind": random.choice(np.array(["a", "b"], object), count)} if seed % 3 == 0 else {}
    data = prepared(y, random.choice(list("YMDh")), {"horizon": 1 + seed % 4 // 3}, **more)
    for model in (dl.autofit(data, small=seed % 2), dl.train(data, max_epochs=5).model):
        model.save(tmp_path / "m.dlmodel")
        found, again = (each.forecast(30) for each in (model, dl.load_model(tmp_path / "m.dlmodel")))
        assert ((found.low <= found.values) & (found.values <= found.high) & np.isfinite(found.high)).all()
        assert np.array_equal(found[1:4], again[1:4])


def test_a_very_long_series_is_tested_many_steps_ahead(monkeypatch):
    monkeypatch.setattr(sys.modules[Folds.__module__], "_MOST_SEARCH_ROWS", 100)
    assert len(dl.autofit(prepared(noise(400), "D")).outlook.backtest.errors) == 24


def test_a_search_that_is_stopped_early_offers_only_what_was_backtested():
    search = Search(dl.prepare(table(y=np.array(chaos()))))
    offered = []
    search.run(lambda: offered.append(search.best), small=False)
    assert any(trial.stage == "Shapes" for trial in search.trials)
    assert all(found.model.outlook for found in offered if found)


@FITS
def test_a_shop_that_is_closed_on_sundays_gets_no_sales_for_them(fit, tmp_path):
    days = np.datetime64("2024-01-01") + np.arange(140)
    days = days[np.is_busday(days, weekmask="1111110")]
    fit(dl.prepare(table(Date=days.astype("M8[s]"), y=200 + 5 * noise(120)))).save(tmp_path / "shop.dlmodel")
    found = dl.load_model(tmp_path / "shop.dlmodel").forecast(14)
    is_open = np.is_busday(found.times.astype("M8[D]"), weekmask="1111110")
    assert np.isnan(found.values[~is_open]).tolist() == [True, True]
    assert found.values[is_open] == pytest.approx(200, abs=8)


def test_a_busy_saturday_is_not_carried_into_monday():
    days = np.datetime64("2024-01-01") + np.arange(280)
    days = days[np.is_busday(days, weekmask="1111110")]
    y = 200 + np.cumsum(noise(240)) + 100 * (np.arange(240) % 6 == 5)
    made = table(Date=days.astype("M8[s]"), y=y)
    data = dl.prepare(made, coding="plain")
    model = dl.autofit(data)
    assert np.abs(model.outputs(data.raw) - data.y)[-60:].max() < 6


def test_a_sharp_yearly_peak_comes_again():
    days = np.arange(np.datetime64("2020-01-01"), np.datetime64("2024-01-01"))
    is_peak = np.array(["12-18" <= str(day)[5:] <= "12-24" for day in days])
    y = 200 + 250 * is_peak + 15 * noise(len(days))
    found = dl.autofit(prepared(y[:-28], "D")).forecast(28)
    assert np.abs(found.values - y[-28:]).mean() < 35


@pytest.mark.parametrize(("count", "factor", "lasts"), [(3, 1.6, True), (1, 0.3, False), (1, 0.3, True)])
def test_a_surprise_at_the_end_is_named_and_the_band_holds_what_follows(count, factor, lasts):
    y = 200 + 15 * noise(312)
    y[300 - count : None if lasts else 300] *= factor
    found = dl.autofit(prepared(y[:300], "D", {"drop_wild": False})).forecast(12)
    assert covered(found, y[300:]) > 0.8
    assert f"far {'above' if factor > 1 else 'below'} what was expected" in found.notes[0]
    assert not dl.autofit(prepared(y[:290], "D")).forecast(12).notes


def test_a_season_that_was_seen_only_once_is_said_to_be_lacking():
    assert "only from 24 values, and there are 22" in dl.autofit(prepared(growing(22))).forecast(3).notes[-1]
    assert dl.autofit(prepared(growing(24), settings={"seasons": 12})).baseline.periods == [12]


@FITS
@pytest.mark.parametrize("length", [12, 60])
def test_a_store_that_starts_late_is_forecast_with_the_others(fit, length):
    new = np.r_[np.full(400 - length, np.nan), 50 + noise(length, 1)]
    model = fit(dl.prepare(dated(100 + noise(400), "D", new=new), target=["y", "new"], series=True))
    assert model.forecast(5).values == pytest.approx(np.tile([50, 100], (5, 1)), abs=3)


def test_closed_days_are_blank_in_the_workbook(tmp_path):
    days = np.datetime64("2024-01-01") + np.arange(70)
    days = days[np.is_busday(days, weekmask="1111110")]
    dl.autofit(dl.prepare(table(Date=days.astype("M8[s]"), y=200 + noise(60)))).export(tmp_path / "shop.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "shop.xlsx")["Forecast"].values
    by_day = {str(row[0])[:10]: row[1] for row in rows}
    assert (by_day["2024-03-10"], by_day["2024-03-11"]) == (None, pytest.approx(200, abs=2))
