"""Tables with a few replicated levels, and a few numbered subjects."""

import numpy as np
import pandas as pd
import pytest

import descentlab as dl

STANDARDS = np.tile([0.2, 0.4, 0.8, 1.6, 3.2, 6.25, 12.5], 6)


def assay(doses):
    return pd.DataFrame({"Dose": doses, "Response": np.log1p(STANDARDS) + np.random.default_rng(0).normal(0, 0.05, 42)})


def test_a_lost_decimal_point_among_replicated_standards_is_left_out():
    doses = STANDARDS.copy()
    doses[5] = 62.5
    assert 5 not in dl.prepare(assay(doses)).table_rows


def test_a_high_standard_with_replicates_of_its_own_is_kept():
    doses = STANDARDS.copy()
    doses[[5, 12]] = 62.5
    assert {5, 12} <= set(dl.prepare(assay(doses), validation=0, test=0).table_rows)


def test_a_word_that_makes_a_frames_numbers_categories_is_named():
    with pytest.warns(dl.DataWarning, match='"Dose" as words.*such as "blank"'):
        dl.prepare(assay(["blank" if dose < 0.3 else dose for dose in STANDARDS]))


@pytest.mark.filterwarnings("ignore::descentlab.DataWarning")
@pytest.mark.parametrize(("name", "flag"), [("Subject", 4), ("Batch no", 4), ("Shelf", 0)])
def test_a_new_subject_does_not_lie_between_two_known_ones(name, flag):
    frame = assay(STANDARDS)
    frame.insert(0, name, np.repeat([1, 2, 4, 5, 6, 7], 7))
    model = dl.train(dl.prepare(frame), hidden=()).model
    assert model.flags({name: 3, "Dose": 1.6}) == flag


def test_an_equations_errors_allow_for_groups_whose_rows_err_alike():
    random = np.random.default_rng(0)
    trees = np.repeat(np.arange(60), 6)
    treated = trees % 2
    sizes = 0.5 * treated + random.normal(size=60)[trees] + 0.1 * random.normal(size=360)
    frame = pd.DataFrame({"Sample ID": trees, "Treated": treated, "Size": sizes})
    by_rows = dl.fit_equation("Size = a + b*Treated", frame)
    # With equal groups, the truth is the fit to each group's mean.
    by_means = dl.fit_equation("Size = a + b*Treated", frame.groupby("Sample ID").mean().reset_index(drop=True))
    assert by_rows.standard_errors == pytest.approx(by_means.standard_errors, rel=0.15)


def test_the_hint_for_an_absent_column_is_not_another_input():
    frame = assay(STANDARDS).assign(bill_length_mm=np.arange(42) % 5, bill_depth_mm=np.arange(42) % 4)
    model = dl.train(dl.prepare(frame, target="Response", inputs=["bill_length_mm", "bill_depth_mm"]), hidden=()).model
    with pytest.raises(dl.DataError, match=r"nearest to “bill_length_mm” is “bill length \(mm\)”"):
        model.predict(frame.rename(columns={"bill_length_mm": "bill length (mm)"}))


def test_a_series_does_not_claim_to_have_learnt_from_its_gaps():
    values = np.where(np.arange(30) % 10 == 5, np.nan, 50.0 + np.arange(30) % 3)
    series = pd.Series(values, pd.date_range("2024-01-01", periods=30), name="Ozone")
    assert "It learnt from 27 of 30 rows." in dl.autofit(dl.prepare(series)).notes
