"""Unfamiliar combinations of inputs are flagged and get wide intervals. Ordinary rows do not."""

import numpy as np
import pytest
from samples import friedman, table

import descentlab as dl
from descentlab.model.predictions import doubts_about, predict_table


def mixtures(rows, seed):
    X = np.random.default_rng(seed).dirichlet([2, 2, 2], rows)
    return X, X @ [10, 20, 40] + 0.3 * np.random.default_rng(seed).normal(size=rows)


def ring(rows, seed):
    random = np.random.default_rng(seed)
    angle = random.uniform(0, 2 * np.pi, rows)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) + 0.05 * random.normal(size=(rows, 2))
    return X, X[:, 0] + 0.05 * random.normal(size=rows)


def with_a_gap(rows, seed):
    x = np.random.default_rng(seed).uniform(size=rows) + 4 * (np.arange(rows) % 2)
    return x[:, None], np.sin(x) + 0.05 * np.random.default_rng(seed + 9).normal(size=rows)


@pytest.mark.parametrize(("make", "odd"), [(mixtures, [0.6, 0.6, 0.6]), (ring, [0, 0]), (with_a_gap, [2.5])])
def test_inputs_that_are_each_in_range_can_be_unfamiliar_together(make, odd):
    X, y = make(300, 0)
    model = dl.autofit(X, y, bounded=False)  # The small model would drop an input that it can do without.
    assert model.flags([odd]).tolist() == [dl.Flag.UNFAMILIAR]
    assert model.outside_range([odd]).all()
    assert not model.flags(X).any()
    assert model.outside_range(make(3000, 1)[0]).mean() < 0.05
    widths = np.ptp(model.predict_interval([odd, X[0]]), axis=0)
    assert widths[0] > 4 * widths[1]


@pytest.mark.parametrize(("rows", "inputs"), [(30, 3), (100, 15), (80, 120), (6000, 5)])
def test_few_ordinary_rows_are_flagged_and_no_training_row(rows, inputs):
    X = np.random.default_rng(0).standard_t(8, size=(rows + 2000, inputs))
    columns = {f"x{i}": values for i, values in enumerate(X[:rows].T)}
    model = dl.train(dl.prepare(table(**columns, y=X[:rows, 0]), validation=0, test=0), hidden=()).model
    assert not model.flags(X[:rows]).any()
    flags = model.flags(X[rows:])
    assert (flags == dl.Flag.UNFAMILIAR).mean() < 0.03
    assert inputs > rows or (flags > 0).mean() < 0.08


def test_an_interval_goes_on_widening_away_from_the_data():
    x = np.linspace(0, 1, 60)
    model = dl.autofit(x, np.tanh(6 * x - 3), small=True)
    widths = np.ptp(model.predict_interval([0.5, 1.3, 2, 5]), axis=0)
    assert (np.diff(widths) > 0).all()
    assert widths[0] < 0.01 < 2 < widths[2]


def test_an_unknown_category_gets_a_wider_interval_and_a_new_pairing_is_flagged():
    random = np.random.default_rng(0)
    catalyst = np.array(["iron", "nickel"] * 60)
    heat = random.uniform(20, 40, 120) + 50 * (catalyst == "iron")
    made = table(heat=heat, catalyst=catalyst, y=heat + random.normal(size=120))
    model = dl.train(dl.prepare(made), hidden=()).model
    new = {"heat": [80, 30, 80], "catalyst": ["iron", "iron", "zinc"]}
    assert model.flags(new).tolist() == [0, dl.Flag.UNFAMILIAR, dl.Flag.UNKNOWN]
    with pytest.warns(dl.DataWarning):
        widths = np.ptp(model.predict_interval(new), axis=0)
    assert (widths[1:] > 2 * widths[0]).all()


def test_examples_look_like_the_rows_and_are_none_of_them():
    X, y = friedman(200)
    X[:, 1] = np.round(100 * X[:, 1])
    model = dl.train(X, y, max_epochs=0).model
    examples = model.familiar.examples
    assert len(examples) == 3
    assert not (examples[:, 1] % 1).any()
    assert not model.flags(examples).any()
    assert not np.isin(examples[:, 0], X[:, 0]).any()


def test_where_a_target_was_never_measured_is_unfamiliar():
    X = np.random.default_rng(0).uniform(size=(200, 2))
    columns = {"a": X[:, 0], "b": X[:, 1], "y1": X.sum(axis=1)}

    def flags(is_missing):
        made = table(**columns, y2=np.where(is_missing, np.nan, X[:, 0] - X[:, 1]))
        return dl.train(dl.prepare(made, target=["y1", "y2"]), max_epochs=1).model.flags([[0.2, 0.5], [0.9, 0.5]])

    assert flags(X[:, 0] > 0.5).tolist() == [0, 16]
    assert flags(np.arange(200) % 2 == 0).tolist() == [0, 0]


def test_a_value_just_out_of_range_does_not_hide_an_unfamiliar_combination():
    random = np.random.default_rng(0)
    a = np.linspace(0, 10, 300)
    b = a + 0.2 * random.normal(size=300)
    model = dl.train(dl.prepare(table(a=a, b=b, y=a + b), target="y", validation=0, test=0), hidden=()).model
    rows = table(a=np.array([10.5, 10.5]), b=np.array([10.0, 1.0]))
    outside = "a is outside the training range of 0 to 10"
    expected = [outside, f"no training row has inputs like these together; also, {outside}"]
    assert predict_table(model, rows).table["Warning"].values.tolist() == expected
    assert [doubts_about(model, raw[None]) for raw in model.raw(rows)] == expected
    assert model.flags(rows).tolist() == [1, 1]


def test_a_calibration_warns_soon_beyond_its_standards():
    x = np.linspace(80, 760, 14)
    model = dl.fit_equation("line", x, 0.1 * x + np.sin(x))
    assert model.outside_range([0, 80, 770, 850]).tolist() == [True, False, False, True]
