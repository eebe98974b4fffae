import numpy as np
import pytest

from descentlab.model.outlook import Backtest


@pytest.mark.parametrize(
    ("stretches", "words"),
    [
        ({24: 84, 144: 104}, "by 16% up to 24 steps ahead. From 25 to 168 steps it was 4% worse."),
        ({24: 84, 144: 100}, "by 16% up to 24 steps ahead. From 25 to 168 steps it was no better."),
        ({10: 50, 20: 110, 70: 80}, "up to 10 steps ahead. From 11 to 100 steps it was 13% better on the whole, but"),
        ({10: 80, 1: 102, 13: 80}, "up to 24 steps ahead, which is as far as was tried."),
        ({23: 80, 1: 130}, "up to 23 steps ahead. At 24 steps it was 30% worse."),
        ({4: 120, 20: 70}, "did not beat repeating the last value at first. From 1 to 24 steps it was 22% better"),
        ({24: 101}, "the model did not beat repeating the last value."),
    ],
)
def test_the_verdict_claims_only_the_distances_at_which_the_model_wins(stretches, words):
    errors = np.repeat(list(stretches.values()), list(stretches))[:, None] * 1.0
    assert words in Backtest(errors, np.full_like(errors, 100), 1, 50).verdict(0)
