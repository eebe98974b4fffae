"""What is assumed of a series' other inputs, and what follows from those that are given."""

import numpy as np
import pytest
from samples import table

import descentlab as dl
from descentlab.model.predictions import input_columns, inputs_ahead


def series(y, unit, **inputs):
    times = np.datetime64("2001-01-01").astype(f"M8[{unit}]") + np.arange(len(y))
    return dl.prepare(table(Date=times.astype("M8[s]"), **inputs, y=y), target="y", series=True)


def noise(count):
    return np.random.default_rng(0).normal(size=count)


def assumed(model, steps, **given):
    return {c.name: c.values.tolist() for c in input_columns(model, inputs_ahead(model, steps, given))}


def test_a_lasting_category_stays_and_a_brief_one_passes(tmp_path):
    plan = np.repeat(np.array(["old", "middle", "new"], object), [120, 50, 30])
    day = np.where(np.isin(np.arange(200), [9, 40, 66, 101, 130, 172, 199]), "holiday", "work").astype(object)
    y = 50 + 9 * (plan == "new") - 9 * (day == "holiday") + noise(200)
    dl.autofit(series(y, "D", Plan=plan, Day=day), small=True).save(tmp_path / "m.dlmodel")
    model = dl.load_model(tmp_path / "m.dlmodel")
    assert assumed(model, 30) == {"Plan": ["new"] * 30, "Day": ["work"] * 30}
    assert assumed(model, 3, Plan=["middle"], Day=["holiday"]) == {
        "Plan": ["middle"] * 3,
        "Day": ["holiday", "work", "work"],
    }
    assert "Where “Plan” is not given, it stays at its last value" in " ".join(model.forecast(3).notes)


def test_a_category_follows_a_year_of_days():
    term = np.where(np.arange(1400) % 365.25 < 250, "term", "break").astype(object)
    model = dl.train(series(50 + noise(1300), "D", Term=term[:1300]), max_epochs=1).model
    assert np.mean(assumed(model, 100)["Term"] == term[1300:]) > 0.95
