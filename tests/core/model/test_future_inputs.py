"""What is assumed of a series' other inputs, and what follows from those that are given."""

import numpy as np
import pytest
from samples import table

import descentlab as dl
from descentlab.model.predictions import input_columns, inputs_ahead


def series(y, unit, **inputs):
    times = np.datetime64("2001-01-01").astype(f"M8[{unit}]") + np.arange(len(y))
    return dl.prepare(table(Date=times.astype("M8[s]"), **inputs, y=y), target="y", series=True)


def fitted(data):
    return dl.train(data, hidden=()).model


def noise(count):
    return np.random.default_rng(0).normal(size=count)


def assumed(model, steps, **given):
    return {c.name: c.values.tolist() for c in input_columns(model, inputs_ahead(model, steps, given))}


def test_a_lasting_category_stays_and_a_brief_one_passes(tmp_path):
    plan = np.repeat(np.array(["old", "middle", "new"], object), [90, 30, 80])
    day = np.where(np.isin(np.arange(200), [9, 40, 66, 101, 130, 172, 199]), "holiday", "work").astype(object)
    y = 50 + 9 * (plan == "new") - 9 * (day == "holiday") + noise(200)
    fitted(series(y, "D", Plan=plan, Day=day)).save(tmp_path / "m.dlmodel")
    model = dl.load_model(tmp_path / "m.dlmodel")
    assert assumed(model, 30) == {"Plan": ["new"] * 30, "Day": ["work"] * 30}
    assert assumed(model, 3, Plan=["middle"], Day=["holiday"]) == {
        "Plan": ["middle"] * 3,
        "Day": ["holiday", "work", "work"],
    }
    assert "Where “Plan” is not given, it stays at its last value" in " ".join(model.forecast(3).notes)


def test_a_category_follows_a_year_of_days():
    term = np.where(np.arange(1400) % 365.25 < 250, "term", "break").astype(object)
    model = fitted(series(50 + noise(1300), "D", Term=term[:1300]))
    assert np.mean(assumed(model, 100)["Term"] == term[1300:]) > 0.95


def hires(open_hours, count=24 * 30):
    """Quiet at night and busy by day, with a level that wanders."""
    level = np.convolve(noise(count + 11), np.ones(12), "valid")
    return (520 - 480 * np.cos(2 * np.pi * np.arange(count) / 24) + 8 * level).clip(1) * open_hours


@pytest.mark.parametrize("words", [np.array(["No", "Yes"], object), np.array([0.0, 1.0])], ids=["words", "numbers"])
@pytest.mark.parametrize("closed_at_the_end", [0, 3])
def test_a_closure_is_zero_and_leaves_no_trace(words, closed_at_the_end):
    is_open = np.ones(24 * 30, int)
    for start in (83, 203, 347, 467, 587):
        is_open[start : start + 3] = 0
    is_open[len(is_open) - closed_at_the_end :] = 0
    model = fitted(series(hires(is_open), "h", Open=words[is_open]))
    usual = model.forecast(24).values
    assert usual[:3].max() < 150
    plan = np.isin(np.arange(14), [0, 1, 2, 12, 13], invert=True).astype(int)
    found = model.forecast(24, inputs={"Open": words[plan]})
    assert found.values == pytest.approx(usual * np.r_[plan, np.ones(10)])
    assert not found.high[:3].any()


def test_a_fall_that_a_bound_stops_is_not_given_back():
    rain = np.zeros(24 * 30)
    rain[[84, 205, 300, 347, 468, 540, 587, 660]] = [5, 4, 6, 5, 3, 6, 4, 5]
    model = fitted(series((hires(1) - 100 * rain).clip(0), "h", Rain=rain))
    dry, wet = (model.forecast(6, inputs={"Rain": [first, 0, 0, 0, 0, 0]}).values for first in (0, 6))
    assert wet[0] == 0
    assert wet[1:] == pytest.approx(dry[1:], abs=60)


def test_a_few_closed_hours_do_not_rule_out_the_root():
    is_open = (np.arange(24 * 30) % 151 != 30).astype(int)
    y = hires(is_open) * np.exp(0.2 * noise(24 * 30)[::-1])
    data = series(y, "h", Open=np.array(["No", "Yes"], object)[is_open])
    assert data.baseline.targets[0].link.kind == "root"
    assert series(y, "h").baseline.targets[0].link.kind == "plain"
