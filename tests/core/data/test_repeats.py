"""Repeats stay on one side of every split, and nothing else is taken for one."""

import lab_tables
import numpy as np
import pytest
from samples import friedman, table

import descentlab as dl
from descentlab.autofit.folds import Folds
from descentlab.data.neighbours import nearest
from descentlab.data.prepare import pooled


def sides(data):
    side = np.empty(data.table.n_rows, object)
    for name, rows in data.split.parts.items():
        side[data.table_rows[rows]] = name
    return side


def specimens(count, repeats, inputs, jitter, seed=0):
    random = np.random.default_rng(seed)
    ids = random.permutation(np.arange(count).repeat(repeats))
    X = random.normal(size=(count, inputs))[ids] + jitter * random.normal(size=(len(ids), inputs))
    return ids, X, random.normal(size=count)[ids] + jitter * random.normal(size=len(ids))


@pytest.mark.parametrize(
    ("count", "repeats", "inputs", "jitter"),
    [(25, 4, 3, 0), (20, 5, 4, 0.02), (15, 10, 1, 0.005), (60, 3, 30, 0.05), (30, 90, 4, 0.03), (4000, 2, 6, 0.002)],
)
def test_copies_and_near_copies_share_a_part_and_a_fold(count, repeats, inputs, jitter):
    ids, X, y = specimens(count, repeats, inputs, jitter)
    data = dl.prepare(table(**lab_tables.named(X, y)), series=False, drop_wild=False)
    assert len(set(zip(ids, sides(data), strict=True))) <= 1.002 * count
    assert 0.6 < len(data.split.training) / len(y) < 0.8
    held = Folds(pooled(data), 0, lambda: None).held
    assert len(np.intersect1d(ids[held[0]], np.delete(ids, held[0]))) <= 0.002 * count
    assert any("held out together" in note for note in data.notes)


def test_so_they_do_in_bare_arrays_unless_a_table_says_otherwise():
    ids, X, y = specimens(25, 4, 3, 0)
    split = dl.train(X, y, test=0.3, max_epochs=0).problem.dataset.split
    assert not np.isin(ids[split.test], ids[split.training]).any()
    apart = dl.prepare(table(**lab_tables.named(X, y)), find_repeats=False).split
    assert np.isin(ids[apart.test], ids[apart.training]).any()


@pytest.mark.parametrize("inputs", [1, 2, 3, 8])
def test_independent_rows_are_no_repeats(inputs):
    for seed in range(10):
        X = np.random.default_rng(seed).lognormal(size=(30 + 40 * seed, inputs))
        data = dl.prepare(table(**lab_tables.named(X, np.sin(X).sum(axis=1))), series=False, drop_wild=False)
        assert len(np.unique(data.keys)) == len(X)


@pytest.mark.parametrize(("name", "as_text"), [("Sample_ID", False), ("Batch", False), ("Specimen no", True)])
def test_a_repeating_id_is_guessed_to_be_a_group(name, as_text):
    X, y = friedman(60)
    ids = np.arange(60) % 12
    made = table(**lab_tables.named(X, y, **{name: np.char.add("S", ids.astype(str)) if as_text else ids}))
    data = dl.prepare(made)
    assert data.recipe.roles[0] == "group"
    assert len(set(zip(ids, sides(data), strict=True))) == 12
    assert "group" not in dl.prepare(made, group=[]).recipe.roles


def test_a_few_batches_stay_an_input_and_two_groups_are_too_few_to_split():
    X, y = friedman(60)
    made = table(**lab_tables.named(X, y, Batch=np.array(["a", "b"] * 30)))
    assert dl.prepare(made).recipe.roles[0] == "input"
    with pytest.raises(dl.DataError, match="only 2 groups"):
        dl.prepare(made, group="Batch")


def test_groups_that_share_their_settings_are_not_joined_into_one():
    patient, week = (each.ravel() for each in np.mgrid[:20, :15])
    data = dl.prepare(table(Patient=patient, x=week, y=np.sin(week + patient)), series=False)
    assert len(np.unique(data.keys)) == 20


@pytest.mark.parametrize("seed", range(6))
def test_the_settings_of_a_design_are_not_held_out(seed):
    data = dl.prepare(table(**lab_tables.factorial(np.random.default_rng(seed), 1).columns), series=False)
    assert len(np.unique(data.keys)) == len(data.y)
    assert any("designed experiment" in note for note in data.notes)


def test_excluding_a_row_moves_no_other_and_deleting_one_hardly_any():
    columns = lab_tables.named(*friedman(200), ID=np.arange(200))
    before = sides(dl.prepare(table(**columns)))
    for row in (0, 17, 150):
        kept = np.delete(before, row)
        assert np.delete(sides(dl.prepare(table(**columns), exclude=[row])), row).tolist() == kept.tolist()
        shorter = {name: np.delete(values, row) for name, values in columns.items()} | {"ID": np.arange(199)}
        assert (sides(dl.prepare(table(**shorter))) != kept).sum() <= 2
    assert sides(dl.prepare(table(**columns), inputs=["x1", "x4"], drop_wild=False)).tolist() == before.tolist()


@pytest.mark.parametrize(("rows", "message"), [([200], "no row 200"), ([-1], "not -1"), ([True, False], "not True")])
def test_rows_that_cannot_be_excluded_are_named(rows, message):
    with pytest.raises(dl.OptionError, match=message):
        dl.prepare(table(**lab_tables.named(*friedman(200))), exclude=rows)


def test_an_excluded_value_of_a_series_feeds_no_lag():
    values = np.where(np.arange(60) == 30, 999, np.arange(60))
    data = dl.prepare(table(t=np.arange(60), y=values), target="y", time="t", lags=3, exclude=[30])
    assert max(data.raw.max(), data.y.max()) == 59


def test_a_split_column_that_parts_repeats_is_obeyed_and_said_to_flatter():
    _, X, y = specimens(25, 4, 3, 0)
    data = dl.prepare(table(**lab_tables.named(X, y, part=np.array(["train"] * 80 + ["test"] * 20))))
    assert data.split.test.tolist() == list(range(80, 100))
    assert any("flatters" in note for note in data.notes)


def test_the_nearest_rows_are_those_of_scikit_learn():
    from sklearn.neighbors import NearestNeighbors

    points = np.random.default_rng(0).normal(size=(700, 3))
    distances, rows = NearestNeighbors(n_neighbors=4).fit(points).kneighbors()
    found = nearest(points, np.arange(700), 4)
    assert found.rows.tolist() == rows.tolist()
    np.testing.assert_allclose(found.distances, distances, atol=1e-7)
