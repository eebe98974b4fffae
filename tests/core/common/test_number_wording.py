"""One answer reads the same wherever it is shown."""

import numpy as np
import pytest

import descentlab as dl
from descentlab.common.wording import number


@pytest.mark.parametrize("digits", [4, 5, 6])
def test_a_price_is_written_out_whatever_the_digits(digits):
    assert number(831004.2, digits) == "831,004"
    assert number(-999999.7, digits) == "-1,000,000"


def test_other_numbers_keep_their_form():
    assert [number(value) for value in (1956, 0.123456, 1.5e-7, 2e12)] == ["1956", "0.1235", "1.5e-7", "2e12"]


def test_the_best_inputs_of_prices_have_no_exponent():
    x = np.linspace(0, 1, 60)
    prices = 2e5 + 6e5 * x + np.random.default_rng(0).normal(0, 1e4, 60)
    best = dl.train(x, prices, hidden=(), validation=0.3).model.optimum("max")
    low, high = best.interval
    assert best.headline.endswith(f"= {best.value:,.0f} (95% interval {low:,.0f} to {high:,.0f})")
