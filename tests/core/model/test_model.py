import numpy as np
import pandas as pd
import pytest
from samples import friedman, sunspots, table, write_plant

import descentlab as dl
from descentlab.autofit.search import Search
from descentlab.common.cancelling import Cancelled
from descentlab.data.arrays_as_table import through_a_table
from descentlab.model.backtest import Stage, rehearse
from descentlab.model.diagnostics import LAST_VALUE, LINEAR, NETWORK, assess, autocorrelation
from descentlab.model.effects import importance
from descentlab.model.verdict import verdict


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    data = dl.prepare(dl.read_table(write_plant(tmp_path_factory.mktemp("plant") / "plant.csv")))
    return data, dl.train(data, hidden=4, decay=0.01).model


def autoregression(count=4000, factor=0.8):
    values, shocks = np.zeros(count), np.random.default_rng(0).normal(size=count)
    for i in range(1, count):
        values[i] = factor * values[i - 1] + shocks[i]
    months = (np.datetime64("1700-01") + np.arange(count)).astype("M8[s]")
    return dl.prepare(table(month=months, y=values), target="y", time="month", lags=1), values


def test_every_way_of_giving_inputs_agrees(plant):
    model = plant[1]
    named = {"Catalyst": ["nickel"], "pressure ": [2.0], "Temperature": [50.0], "other": [1]}
    expected = model.predict(np.array([[50.0, 2.0, 1.0]])).tolist()
    for given in (named, pd.DataFrame(named), table(**named), [[50, 2, "nickel"]], [50, 2, "nickel"], [[50, 2, 1]]):
        assert model.predict(given).tolist() == expected


def test_wrong_inputs_are_explained(plant):
    for given, words in (
        ({"Temperature": [1]}, "“Pressure”"),
        (np.ones((2, 5)), "takes 3"),
        ([["hot", 2, "iron"]], "numbers"),
    ):
        with pytest.raises(dl.DataError, match=words):
            plant[1].predict(given)


def test_rows_unlike_the_training_rows_are_flagged(plant):
    rows = [[50, 2, "iron"], [500, 2, "iron"], [50, 2, "gold"], [np.nan, 2, "iron"]]
    assert plant[1].outside_range(rows).tolist() == [False, True, True, True]


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_cover_new_rows_and_follow_the_noise(level):
    x = np.random.default_rng(0).uniform(1, 5, 12_000)
    y = x + 0.1 * x * np.random.default_rng(1).standard_t(5, len(x))
    low, high = dl.train(x[:4000], y[:4000], hidden=2, validation=0.4).model.predict_interval(x[4000:], level)
    assert np.mean((low <= y[4000:]) & (y[4000:] <= high)) == pytest.approx(level, abs=0.025)
    assert (high - low)[x[4000:].argmax()] > 2 * (high - low)[x[4000:].argmin()]


def test_intervals_are_refused_without_held_out_rows():
    with pytest.raises(dl.OptionError, match="validation"):
        dl.train(*friedman(30), max_epochs=1).model.predict_interval(np.ones((1, 5)))


def test_scores_and_the_linear_baseline_agree_with_scikit_learn(plant):
    from sklearn import linear_model, metrics

    data, model = plant
    assessment, (train, test) = assess(data, model), (data.split.training, data.split.test)
    line = linear_model.LinearRegression().fit(data.raw[train], data.y[train, 0])
    for name, predicted in ((LINEAR, line.predict(data.raw[test])), (NETWORK, model.predict(data.raw[test]))):
        scorers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
        assert assessment.score(name, "Test", 0) == pytest.approx(
            [score(data.y[test, 0], predicted) for score in scorers]
        )
    assert verdict(assessment, 0)[0]
    assert "does not beat a linear model" in verdict(assess(data, dl.train(data, max_epochs=0).model), 0)[1]


def test_importance_finds_the_input_that_matters():
    X = np.random.default_rng(0).normal(size=(500, 3))
    run = dl.train(X, 2 * X[:, 1], hidden=())
    means, spreads = importance(run.problem.dataset, run.model)
    assert means[:, 0] == pytest.approx([0, 2 * 2**0.5, 0], abs=0.2)
    assert spreads[1, 0] > 0


def test_a_forecast_of_an_autoregression_has_its_closed_form():
    data, values = autoregression()
    model = dl.train(data, hidden=()).model
    found, ahead = model.forecast(12), np.arange(1, 13)
    assert found.times[0] == np.datetime64("2033-05-01")
    np.testing.assert_allclose(found.values, values[-1] * 0.8**ahead, atol=0.2)
    np.testing.assert_allclose((found.high - found.low) / 2, 1.96 * np.sqrt((1 - 0.64**ahead) / 0.36), rtol=0.2)
    assert (np.diff(found.high - found.low) >= -1e-12).all()
    np.testing.assert_allclose(autocorrelation(data, data.y[:, 0], 3), 0.8 ** ahead[:3], atol=0.03)


def test_a_backtest_one_step_ahead_is_the_test_error():
    data = sunspots()
    assessment = assess(data, dl.train(data, hidden=3, decay=0.01, max_epochs=20).model)
    rows = data.split.test
    rehearsal = rehearse(data, [Stage(assessment.model, rows)], season=1)
    for name, forecasts in ((NETWORK, rehearsal.blind), (LAST_VALUE, rehearsal.repeated)):
        errors = rehearsal.mean(np.abs(forecasts - rehearsal.actual))[:, 0]
        assert errors[0] == pytest.approx(np.abs(assessment.predictions[name] - data.y)[rows].mean())
        assert errors[4] > errors[0]


def test_a_series_model_predicts_from_a_file_of_the_series():
    data = sunspots()
    model = dl.train(data, hidden=2, max_epochs=3).model
    predicted = model.predict(dl.built_in_table("sunspots"))
    assert np.isnan(predicted[:12]).all()
    np.testing.assert_allclose(predicted[12:], model.predict(data.raw))


def test_inputs_given_in_advance_are_used_in_a_forecast():
    u = np.random.default_rng(0).normal(size=60)
    data = dl.prepare(table(u=u, y=np.r_[3 * u[:58], np.nan, np.nan]), target="y", inputs="u", lags=1)
    found = dl.train(data, hidden=(), decay=0).model.forecast(3)
    np.testing.assert_allclose(found.values[:2], 3 * u[58:], atol=1e-6)
    assert found.values[2] == pytest.approx(3 * u.mean(), abs=0.6)
    assert "returns to its usual value" in found.notes[0]


def test_autofit_is_repeatable_accurate_and_offers_a_small_network():
    (X, y), (new, truth) = friedman(250), friedman(2000, noise=0, seed=1)
    model, small = dl.autofit(X, y), dl.autofit(X, y, small=True)
    assert model.predict(new).tolist() == dl.autofit(X, y).predict(new).tolist()
    assert np.sqrt(np.mean((model.predict(new) - truth) ** 2)) < 0.45
    assert np.sqrt(np.mean((small.predict(new) - truth) ** 2)) < 1
    assert len(small.members) == 1
    assert small.members[0].network.n_weights < 60


def test_autofit_does_not_fit_noise():
    X, y = np.random.default_rng(0).normal(size=(1120, 6)), np.random.default_rng(1).normal(size=1120)
    assert np.sqrt(np.mean((dl.autofit(X[:120], y[:120]).predict(X[120:]) - y[120:]) ** 2)) < 1.05 * y[120:].std()


def test_a_stopped_search_keeps_the_best_so_far():
    search = Search(through_a_table(*friedman(200), None, None))

    def checkpoint():
        if len(search.trials) > 9:
            raise Cancelled

    with pytest.raises(Cancelled):
        search.run(checkpoint)
    assert not search.finished
    assert np.std(search.best.model.predict(search.dataset.raw) - search.dataset.y[:, 0]) < 1


def test_scikit_learn_accepts_the_estimator():
    from sklearn.model_selection import GridSearchCV
    from sklearn.utils.estimator_checks import check_estimator

    from descentlab.estimator import DescentRegressor

    check_estimator(DescentRegressor(), on_skip=None)
    assert GridSearchCV(DescentRegressor(), {"hidden": [(), 6]}, cv=2).fit(*friedman(200)).best_params_ == {"hidden": 6}
