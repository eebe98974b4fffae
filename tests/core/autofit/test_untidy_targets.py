"""Wild values, targets that span decades or have bounds, and rows that lack a target."""

import lab_tables
import numpy as np
import pytest
from samples import friedman, table

import descentlab as dl
from descentlab.data.links import Link

FITS = pytest.mark.parametrize("fit", [dl.autofit, lambda data: dl.train(data).model], ids=["autofit", "train"])


def prepared(columns, **settings):
    return dl.prepare(table(**columns), target="y", series=False, **settings)


def error(model, new):
    return np.sqrt(np.mean((model.predict(new) - new["y"]) ** 2))


@FITS
def test_a_lost_decimal_point_is_named_by_its_line_and_bends_nothing(fit, tmp_path):
    x = np.random.default_rng(0).uniform(0, 10, 50).round(2)
    y = (20 + 5 * np.sin(x)).round(2)
    y[8] *= 100
    lines = [f"{a},{b}" for a, b in zip(x, y, strict=True)]
    (path := tmp_path / "slip.csv").write_text("\n".join(["A title", "Position,Level", *lines[:4], "", *lines[4:]]))
    model = fit(dl.prepare(dl.read_table(path)))
    assert model.predict([1.57, 4.71]) == pytest.approx([25, 15], abs=0.4)
    assert any(note.endswith("suggest: line 12.") for note in model.notes)
    assert model.targets[0].high < 26
    kept = fit(dl.prepare(dl.read_table(path), drop_wild=False, validation=0, test=0))
    assert error(kept, {"Position": x, "y": 20}) > 10


@pytest.mark.parametrize(("kind", "seed"), [("wave", 0), ("five_inputs", 1), ("five_inputs", 2), ("decades", 3)])
def test_two_per_cent_of_wild_targets_hardly_raise_the_error(kind, seed):
    random = np.random.default_rng(seed)
    case = getattr(lab_tables, kind)(random, 1)
    slipped, rows = lab_tables.slipped(random, case.columns["y"])
    clean, spoilt = (dl.autofit(prepared(case.columns | {"y": y})) for y in (case.columns["y"], slipped))
    assert error(spoilt, case.new) < 1.3 * error(clean, case.new)
    assert "wild" not in " ".join(clean.notes)
    assert f"Left out {len(rows)} wild" in " ".join(spoilt.notes)
    assert "with " in spoilt.notes[0].partition("The scores leave out")[2]


@pytest.mark.parametrize(("kind", "size"), [("peak", 1), ("peak_in_one_of_five", 2), ("bump", 2)])
def test_a_real_peak_is_fitted(kind, size):
    case = getattr(lab_tables, kind)(np.random.default_rng(103), size)
    model = dl.autofit(prepared(case.columns))
    assert "wild" not in " ".join(model.notes)
    assert error(model, case.new) < 0.4 * case.new["y"].std()


def test_rare_events_and_rare_categories_are_not_wild():
    random = np.random.default_rng(0)
    x = random.uniform(size=300)
    claims = np.where(random.uniform(size=300) < 0.06, random.uniform(500, 2000, 300), 0)
    assert len(prepared({"x": x, "y": claims}).y) == 300
    alloy = np.where(np.arange(300) % 60, "steel", "titanium")
    assert len(prepared({"x": x, "alloy": alloy, "y": x + 40 * (alloy == "titanium")}).y) == 300


@FITS
def test_a_rate_that_spans_decades_is_right_at_its_low_end(fit):
    model = fit(prepared(lab_tables.decades(np.random.default_rng(0), 1).columns))
    x = np.array([0.05, 0.12, 0.2])
    assert model.predict(x) == pytest.approx(1e7 * np.exp(-8000 / (300 + 300 * x)), rel=0.2)
    assert (model.predict_interval([-5, 0.05, 0.9])[0] >= 0).all()
    assert any("logarithm" in note for note in model.notes)


@FITS
@pytest.mark.parametrize(("kind", "ceiling"), [("counts", np.inf), ("percentages", 100)])
def test_predictions_and_intervals_keep_to_natural_bounds(fit, kind, ceiling):
    model = fit(prepared(getattr(lab_tables, kind)(np.random.default_rng(0), 1).columns))
    X = np.random.default_rng(1).uniform(-2, 3, (500, 2))
    low, high = model.predict_interval(X)
    assert ((low >= 0) & (low <= model.predict(X)) & (model.predict(X) <= high) & (high <= ceiling)).all()


def test_a_share_that_rounds_to_the_whole_still_has_a_wide_interval_far_away():
    x = np.linspace(0, 10, 60)
    y = 100 / (1 + np.exp(5 - x + 0.1 * np.random.default_rng(0).normal(size=60)))
    low, high = dl.train(prepared({"x": x, "y": y}, coding="logit"), hidden=()).model.predict_interval([150.0, 400.0])
    assert (high - low > 90).all()


def test_each_choice_can_be_overruled():
    x = np.linspace(0.01, 1, 60)
    line = dl.autofit(x, 2 * x, bounded=False, coding="plain")
    assert line.predict([-1.0]) == pytest.approx(-2, abs=0.01)
    assert dl.autofit(x, 2 * x, small=True).predict([-1.0]) >= 0
    assert "logit" in " ".join(dl.autofit(x, 0.2 + x / 2, coding="logit", small=True).notes)
    with pytest.raises(dl.DataError, match="below 0"):
        dl.autofit(x, x - 0.5, coding="log")
    with pytest.raises(dl.OptionError, match="give that to prepare"):
        dl.autofit(prepared({"x": x, "y": x}), coding="log")


def test_a_temperature_that_happens_to_be_positive_may_be_predicted_below_zero():
    x = np.linspace(0, 1, 50)
    assert dl.train(dl.prepare(table(x=x, Temperature=10 + 10 * x)), hidden=()).model.predict([-2.0]) < -9


@pytest.mark.parametrize("link", [Link("log", -0.5), Link("logit", -1.0, 101.0)])
def test_a_link_is_undone_and_knows_its_slope(link):
    values = np.array([0.0, 3.0, 50.0, 100.0])
    assert link.undo(link.apply(values)) == pytest.approx(values, abs=1e-12)
    slopes = 2e-6 / (link.apply(values + 1e-6) - link.apply(values - 1e-6))
    assert link.stretch(values) == pytest.approx(np.exp(np.log(slopes).mean()), rel=1e-6)


def with_gaps():
    X, y = friedman(90, noise=0)
    return X, np.column_stack([y, np.where(np.arange(90) % 3, np.nan, X[:, 3] - 2)])


@FITS
def test_a_row_that_lacks_one_target_trains_the_other(fit):
    X, Y = with_gaps()
    data = dl.prepare(table(**lab_tables.named(X, Y[:, 0]), z=Y[:, 1]), target=["y", "z"], test=0)
    assert len(data.y) == 90
    model = fit(data)
    misses = np.sqrt(np.mean((model.predict(X) - np.column_stack([Y[:, 0], X[:, 3] - 2])) ** 2, axis=0))
    assert (misses < [1.5, 0.2]).all()
    assert np.isfinite(model.predict_interval(X)).all()


@pytest.mark.parametrize("key", ["auto", "lm", "bfgs", "newton"])
def test_with_gaps_a_linear_network_is_least_squares_on_each_targets_own_rows(key):
    X, Y = with_gaps()
    made = table(**lab_tables.named(X, Y[:, 0]), z=Y[:, 1])
    data = dl.prepare(made, target=["y", "z"], validation=0, test=0, bounded=False)
    run = dl.train(data, hidden=(), decay=0, optimiser=key)
    terms = np.column_stack([np.ones(90), X])
    expected = [terms @ np.linalg.lstsq(terms[~np.isnan(y)], y[~np.isnan(y)])[0] for y in Y.T]
    np.testing.assert_allclose(run.model.predict(X).T, expected, atol=1e-5)
    assert run.mean_error() == pytest.approx(np.sqrt(np.nanmean((np.transpose(expected) - Y) ** 2)))


def test_a_project_keeps_the_wild_values_the_scale_and_the_bounds(tmp_path):
    random = np.random.default_rng(0)
    columns = lab_tables.amounts(random, 1).columns
    columns["y"][5] *= 1e4
    other = np.where(np.arange(80) % 4, columns["x1"] + 0.01 * random.normal(size=80), np.nan)
    run = dl.train(dl.prepare(table(**columns, z=other), target=["y", "z"]), hidden=2)
    dl.save_project(tmp_path / "a.dlproject", [run])
    (opened,) = dl.load_project(tmp_path / "a.dlproject").runs
    assert np.isnan(opened.problem.dataset.y[5]).tolist() == [True, False]
    assert opened.problem.objective().cost(run.flat_weights) == run.problem.objective().cost(run.flat_weights)
    run.model.save(tmp_path / "a.dlmodel")
    X = random.uniform(-1, 2, (20, 2))
    for model in (opened.model, dl.load_model(tmp_path / "a.dlmodel")):
        assert np.array_equal(model.predict_interval(X), run.model.predict_interval(X))
        assert (model.notes, model.flags(X).tolist()) == (run.model.notes, run.model.flags(X).tolist())


@FITS
def test_an_input_that_lost_its_decimal_point_neither_bends_the_model_nor_widens_its_range(fit):
    random = np.random.default_rng(0)
    heat, load = random.uniform(20, 80, 60), random.uniform(1, 5, 60)
    y = 0.5 * heat + 3 * load + 0.3 * random.normal(size=60)
    heat[5] *= 10
    columns = {"heat": heat, "load": load, "y": y}
    model = fit(prepared(columns))
    assert model.predict([[30, 3], [70, 3]]) == pytest.approx([24, 44], abs=0.5)
    assert model.flags([[50, 3], [120, 3]]).tolist() == [0, 1]
    assert "“heat” is far from all its other values: row 5," in " ".join(model.notes)
    assert len(prepared(columns, drop_wild=False).y) == 60


@pytest.mark.parametrize("seed", range(10))
def test_the_last_values_of_a_long_tail_are_no_slips(seed):
    random = np.random.default_rng(seed)
    x = np.exp(2 * random.normal(size=200))
    assert len(prepared({"x": x, "y": np.log(x) + random.normal(size=200)}).y) == 200


@FITS
@pytest.mark.parametrize("side", [1, -1])
def test_a_runaway_at_the_end_of_the_range_is_kept(fit, side):
    x = np.arange(0, 101, 4.0)
    y = 5 + 0.05 * x + np.exp((x - 94) / 1.5) + 0.2 * np.random.default_rng(0).normal(size=len(x))
    assert "wild" not in " ".join(fit(prepared({"x": side * x, "y": y}, validation=0.0, test=0.0)).notes)


def test_a_wild_value_of_a_rate_is_given_as_a_factor():
    case = lab_tables.decades(np.random.default_rng(0), 1)
    case.columns["y"][case.columns["x1"].argsort()[10]] *= 10
    factor = dl.autofit(prepared(case.columns)).notes[0].split("off by a factor of ")[1]
    assert float(factor.rstrip(".")) == pytest.approx(10, rel=0.15)
