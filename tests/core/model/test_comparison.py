import numpy as np
import pytest

from descentlab.data.metric import SQUARED_ERROR
from descentlab.model.comparison import OnTable, standings

ROWS = 400


@pytest.mark.parametrize(("how", "is_clear"), [("Cross-validation", False), ("New rows", True)])
def test_a_slight_lead_in_every_row_may_be_the_luck_of_the_folds(how, is_clear):
    misses = np.random.default_rng(0).normal(size=ROWS)
    entrants = [
        OnTable(np.zeros(ROWS), size * misses, SQUARED_ERROR, np.ones(ROWS, bool), how) for size in (1, 1.02, 1.2)
    ]
    _, (best, near, far) = standings(entrants, np.zeros(ROWS, bool), np.arange(ROWS, dtype=np.uint64))
    assert best.behind == best.behind_uncertainty == 0
    assert (near.behind > 2 * near.behind_uncertainty) == is_clear
    assert far.behind > 2 * far.behind_uncertainty
