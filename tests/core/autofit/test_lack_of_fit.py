"""A straight calibration stays straight between its standards, and a bent one is still bent."""

import lab_tables
import numpy as np
import pytest
from samples import table
from scipy import stats

import descentlab as dl
from descentlab.autofit.lack_of_fit import plane_suffices

STANDARDS = np.array([1.0, 2, 5, 10, 20, 50]).repeat(3)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("small", [False, True])
def test_a_straight_calibration_is_right_between_its_standards(seed, small):
    columns = lab_tables.calibration(np.random.default_rng(seed), 1).columns
    model = dl.autofit(dl.prepare(table(**columns), series=False), small=small)
    assert model.predict([15.0, 30.0, 40.0]) == pytest.approx([40, 70, 90], abs=0.5)


def test_a_bent_one_gets_a_network():
    y = 10 + 2 * STANDARDS - 0.01 * STANDARDS**2 + 0.3 * np.random.default_rng(0).normal(size=18)
    assert not dl.autofit(STANDARDS, y).is_linear


def test_the_test_is_the_f_test_of_scipy():
    random = np.random.default_rng(0)
    verdicts = []
    for _ in range(200):
        y = STANDARDS + 0.004 * STANDARDS**2 + random.normal(size=18)
        pure = 2 * y.reshape(6, 3).var(axis=1, ddof=1).sum()
        whole = np.polyfit(STANDARDS, y, 1, full=True)[1][0]
        chance = stats.f.sf((whole - pure) / 4 / (pure / 12), 4, 12)
        if not 0.008 < chance < 0.012:
            verdicts.append(chance > 0.01)
            assert plane_suffices(STANDARDS[:, None], y[:, None]) == verdicts[-1]
    assert 0.1 < np.mean(verdicts) < 0.9
