"""What is said of a model holds on rows that it never saw."""

import numpy as np
import pytest
from samples import friedman, table

import descentlab as dl
from descentlab.autofit.folds import Folds
from descentlab.model.diagnostics import assess
from descentlab.model.verdict import verdict


def test_auto_fits_intervals_cover_new_rows():
    (X, y), (new, actual) = friedman(250, noise=1), friedman(3000, noise=1, seed=1)
    low, high = dl.autofit(X, y).predict_interval(new, 0.95)
    assert 0.91 < np.mean((low <= actual) & (actual <= high)) < 0.995


def test_the_folds_of_a_series_are_blocks_of_time():
    values = np.random.default_rng(0).normal(size=200).cumsum()
    data = dl.prepare(table(t=np.arange(200), y=values), target="y", time="t", lags=3, validation=0)
    held = Folds(data, 0, lambda: None).held
    assert len(held) == 5
    assert np.concatenate(held).tolist() == list(range(len(data.split.training)))


@pytest.mark.parametrize("validation", [0, 0.2])
def test_the_test_error_is_that_of_the_test_rows(validation):
    X, y = friedman(60, noise=2)
    run = dl.train(X, y, validation=validation, test=0.25, max_epochs=20, patience=None)
    rows = run.problem.dataset.split.test
    assert run.test_rmse == pytest.approx(np.sqrt(np.mean((run.model.predict(X[rows]) - y[rows]) ** 2)))


@pytest.mark.parametrize("seed", range(3))
def test_a_few_rows_of_noise_get_a_small_model(seed):
    random = np.random.default_rng(seed)
    model = dl.autofit(random.normal(size=(12, 3)), random.normal(size=12))
    assert sum(member.network.n_weights for member in model.members) < 5000


def test_each_target_has_its_own_coverage():
    random = np.random.default_rng(0)
    x = random.uniform(size=600)
    part = np.repeat(["train", "validation", "test"], 200)
    steady = x + 0.1 * random.normal(size=600)
    shifted = steady + 5 * (part == "test")
    data = dl.prepare(table(x=x, a=steady, b=shifted, part=part), target=["a", "b"], inputs="x", split="part")
    assessment = assess(data, dl.train(data, hidden=()).model)
    assert [assessment.coverage(0.95, output) for output in (0, 1)] == pytest.approx([0.95, 0], abs=0.05)


def test_a_linear_model_is_not_called_a_network_nor_held_against_itself():
    X, y = friedman(200)
    run = dl.train(X, y, hidden=(), test=0.3)
    wins, words = verdict(assess(run.problem.dataset, run.model), 0)
    assert wins
    assert "this linear model's error" in words
    assert "below that of always guessing the mean" in words
