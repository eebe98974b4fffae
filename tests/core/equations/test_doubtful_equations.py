"""A fit that means little says so, and a sound one is left in peace."""

import numpy as np
import pytest
from scipy import stats

import descentlab as dl
from descentlab.problems.equation.lack_of_fit import chance_of_share

STANDARDS = np.repeat(12.5 / 2.0 ** np.array([8, 6, 5, 4, 3, 2, 1, 0]), 2)


def assay(seed):
    return 2.4 / (1 + (4.5 / STANDARDS) ** 0.94) + np.random.default_rng(seed).normal(0, 0.01, len(STANDARDS))


@pytest.mark.parametrize("seed", range(3))
def test_a_logistic_that_runs_off_fits_no_rounding_and_says_so(seed):
    model = dl.fit_equation("logistic", STANDARDS, assay(seed))
    limit = dl.fit_equation("decay", STANDARDS, assay(seed))
    assert model.equation.sse == pytest.approx(limit.equation.sse, rel=1e-4)
    assert model.standard_errors["a"] == model.standard_errors["m"] == np.inf
    assert "cannot be told apart" in model.equation.doubts[0]


@pytest.mark.parametrize(("share", "terms", "others"), [(0.8, 4, 8), (0.5, 1, 7), (0.01, 2, 900)])
def test_the_chance_of_a_share_is_the_f_tests(share, terms, others):
    ratio = share / terms / ((1 - share) / others)
    assert chance_of_share(share, terms, others) == pytest.approx(stats.f.sf(ratio, terms, others), rel=1e-3)


def test_a_wrong_shape_shows_in_few_rows():
    assert "Repeats of one setting agree" in dl.fit_equation("line", STANDARDS, assay(0)).equation.doubts[0]
    x = np.linspace(0, 4, 10)
    assert "pattern along" in dl.fit_equation("quadratic", x, np.exp(x)).equation.doubts[0]


@pytest.mark.parametrize("x", [STANDARDS, np.arange(12.0)])
def test_a_true_line_is_seldom_doubted_even_if_it_starts_at_0(x):
    noise = np.random.default_rng(0).normal(size=(100, len(x)))
    models = [dl.fit_equation("line", x, 3 * x + each) for each in noise]
    assert sum(bool(model.equation.doubts) for model in models) <= 4
    assert any("cannot tell a from 0" in note for note in models[0].notes)


def test_a_guessed_target_holds_numbers_and_a_formula_may_be_written_as_in_r():
    columns = {"conc": STANDARDS, "rate": assay(0), "state": ["treated", "untreated"] * 8}
    guessed = dl.fit_equation("michaelis-menten", columns)
    assert guessed.parameters == dl.fit_equation("rate ~ a*conc/(k + conc)", columns).parameters
    with pytest.raises(dl.DataError, match="To compare groups"):
        dl.fit_equation("a*conc + b*state", columns)
    with pytest.raises(dl.DataError, match="Write each parameter out"):
        dl.fit_equation("rate ~ conc", columns)


def test_a_rate_that_any_larger_value_would_match_is_not_determined():
    """The rows jump between two settings, so a refit does not bear out the error that the curvature promises."""
    x = np.linspace(1, 10, 25)
    y = 5.0 * (x > 5.3) + 0.05 * np.random.default_rng(1).normal(size=25)
    errors = dl.fit_equation("a/(1 + exp(-k*(x - m)))", x, y).standard_errors
    assert errors["k"] == np.inf
    assert errors["a"] == pytest.approx(0.05 / np.sqrt(13), rel=0.3)
