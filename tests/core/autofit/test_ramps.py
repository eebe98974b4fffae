"""The networks that are fed ramps, and the weighing of candidates."""

import numpy as np
import pytest

import descentlab as dl
from descentlab.autofit import folds, ramped
from descentlab.autofit.ramps import Ramps
from descentlab.autofit.search import Search
from descentlab.common import threads
from descentlab.common.cancelling import Cancelled
from descentlab.data.arrays_as_table import through_a_table
from descentlab.model.model import Member
from descentlab.network.layout import Network


def untidy_inputs(rows, seed):
    random = np.random.default_rng(seed)
    return np.c_[random.normal(size=rows), random.integers(2, size=rows), np.zeros(rows), random.exponential(size=rows)]


def test_the_features_are_ramps_between_the_knots():
    ramps = Ramps.of(untidy_inputs(300, 0))
    new = 3 * untidy_inputs(50, 1)
    knots = ramps.knots[ramps.sources == 0]
    expected = [np.interp(new[:, 0], knots[i : i + 2], [0, 1]) for i in range(len(knots) - 1)]
    features = ramps.block(new)[:, 1:] + ramps.centre
    np.testing.assert_allclose(features[:, : len(expected)].T, expected, atol=1e-6)
    assert not np.isin(knots, untidy_inputs(300, 0)).any()


def test_the_joined_network_gives_what_the_fed_one_does():
    ramps = Ramps.of(untidy_inputs(300, 0))
    fed = Network((ramps.width, 5, 4, 2), "relu")
    weights = np.random.default_rng(2).normal(size=fed.n_weights)
    network, joined = ramps.joined_to(Member(fed, weights))
    new = 3 * untidy_inputs(50, 1)
    np.testing.assert_allclose(network.predict(joined, new), fed.predict(weights, ramps.block(new)[:, 1:]), atol=1e-4)


def stairs(rows, seed):
    """Each of six inputs adds a step up and a step down, at places of its own."""
    random = np.random.default_rng(seed)
    X = random.uniform(size=(rows, 6))
    truth = (np.abs(X - np.linspace(0.3, 0.7, 6)) < 0.15).sum(axis=1)
    return X, truth + 0.2 * random.normal(size=rows), truth


def test_steps_are_learnt_and_the_model_is_the_same_on_any_number_of_cores(monkeypatch):
    X, y, _ = stairs(400, 0)
    new, actual, truth = stairs(2000, 1)
    monkeypatch.setattr(threads, "CORES", 3)
    # So small a table would get no threads.
    monkeypatch.setattr(folds, "_HEAVY", 0)
    monkeypatch.setattr(ramped, "_FEWEST_WEIGHTS_FOR_THREADS", 0)
    model = dl.autofit(X, y)
    assert np.std(model.predict(new) - truth) < 0.45  # Smooth networks alone reach 0.55.
    low, high = model.predict_interval(new)
    assert 0.92 < np.mean((low < actual) & (actual < high)) < 0.985
    monkeypatch.setattr(threads, "CORES", 1)
    assert dl.autofit(X, y).predict(new).tolist() == model.predict(new).tolist()


def test_whoever_watches_has_a_network_before_the_first_trial():
    X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
    search = Search(through_a_table(X, X.prod(axis=1), None, None))

    def stop_at_a_network():
        if search.best and not search.best.model.is_linear:
            raise Cancelled

    with pytest.raises(Cancelled):
        search.run(stop_at_a_network)
    assert not search.trials
    assert np.std(search.best.model.predict(X) - X.prod(axis=1)) < 0.3
