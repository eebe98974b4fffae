"""A specimen that was measured at several ages is held out whole. A grid and a design are not taken for that."""

import lab_tables
import numpy as np
import pytest
from samples import table

import descentlab as dl


def prepared(columns):
    return dl.prepare(table(**columns), target="y", series=False)


@pytest.mark.parametrize("inputs", [("x1", "x2", "x3"), ("x1", "x3")])
@pytest.mark.parametrize("seed", range(4))
def test_the_ages_of_a_mix_stay_together(seed, inputs):
    columns = lab_tables.curves(np.random.default_rng(seed), 2).columns
    data = prepared({name: columns[name] for name in (*inputs, "y")})
    mixes = columns["x1"][data.table_rows]
    assert not np.isin(mixes[data.split.test], mixes[data.split.training]).any()
    assert "differ only in “x3”. Each set is held out together" in " ".join(data.notes)


def test_auto_fit_does_not_learn_the_mixes_by_heart():
    case = lab_tables.curves(np.random.default_rng(0), 2)
    model = dl.autofit(prepared(case.columns))
    low, high = model.predict_interval(case.new)
    assert np.std(model.predict(case.new) - case.new["y"]) < 5  # The mixes differ by 4.
    assert np.mean((low <= case.new["y"]) & (case.new["y"] <= high)) > 0.88


def test_curves_that_share_their_height_are_held_out_row_by_row():
    columns = lab_tables.curves(np.random.default_rng(0), 2).columns
    columns["y"] = columns["x1"] + np.log(columns["x3"]) + np.random.default_rng(1).normal(size=len(columns["y"]))
    data = prepared(columns)
    assert len(np.unique(data.keys)) == len(data.y)
    assert "held out one by one" in " ".join(data.notes)


@pytest.mark.parametrize("levels", [(20, 20), (8, 9, 10), (3, 3, 8)])
@pytest.mark.parametrize("spacing", [np.linspace, np.geomspace])
def test_the_lines_of_a_grid_are_no_specimens(levels, spacing):
    X = np.stack(np.meshgrid(*(spacing(1, 9, count) for count in levels)), axis=-1).reshape(-1, len(levels))
    assert "differ only" not in " ".join(prepared(lab_tables.named(X, np.sin(X).sum(axis=1))).notes)


def test_a_numbered_mix_is_a_group_only_if_other_columns_describe_it():
    columns = lab_tables.curves(np.random.default_rng(0), 1).columns
    mix = np.unique(columns["x1"], return_inverse=True)[1]
    assert dl.prepare(table(Mix=mix, **columns)).recipe.roles[0] == "group"
    assert dl.prepare(table(Mix=mix, Age=columns["x3"], y=columns["y"])).recipe.roles[0] == "input"


def test_the_order_of_a_designs_runs_is_no_input():
    X = np.array(list(np.ndindex(3, 3, 2)), float)
    order = {"StdOrder": np.arange(1, 19), "RunOrder": np.random.default_rng(0).permutation(18) + 1}
    assert dl.prepare(table(**lab_tables.named(X, X.sum(axis=1), **order))).recipe.roles[:2] == ("ignored",) * 2
