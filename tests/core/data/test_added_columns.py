from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import AWKWARD_NAMES

import descentlab as dl
from descentlab.data.column_formula import quoted
from descentlab.data.leaks import check_no_leak
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_target
from descentlab.model.rows.worked_out import followers, with_followers
from descentlab.project.files.project_file import load_project, save_project
from descentlab.project.project import Project
from descentlab.project.setup import built_in
from descentlab.reading.table import Column, Table

W, C, AGE, E = np.random.default_rng(0).uniform(1, 2, (4, 60))


def table_of(columns):
    return Table(tuple(Column(name, "number", np.array(values, float)) for name, values in columns.items()))


MIX = table_of({"Water": W, "Cement (kg)": C, "Age in days": AGE, "E": E, "Strength": C / W + AGE})


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("water / Cement", W / C),
        ("= LOG([Age in days]) * [Cement (kg)]²", np.log(AGE) * C**2),
        ("E * e - 1e-2 * np.sqrt(Water)", E * np.e - 0.01 * np.sqrt(W)),
        ("where(Water >= 1.5, pi, 0)", np.where(W >= 1.5, np.pi, 0)),
    ],
)
def test_what_people_type(formula, values):
    assert_allclose(dl.add_column(MIX, "new", formula)["new"].values, values)


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "m [kg]", "a]b", "[[", "log", "pi", "v0", "2", "m²"])
def test_any_name_can_stand_in_a_formula(name):
    table = dl.add_column(table_of({"other": [5, 6], name: [1, 2]}), "new", f"other + 2 * {quoted(name)}")
    assert table["new"].values.tolist() == [7, 10]


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("2 Water", r"2\*Water"),
        ("Age in days", r"Did you mean \[Age in days\]"),
        ("[Water", "do not pair"),
        ("E = Water", "Leave out"),
        ("3", "uses no column"),
        ("", "Type a formula"),
        ("log(-Water)", "any row"),
        ("__import__('os')", "no column or function"),
        ("Water if E else 1", "no column"),
        ("Water + {E}", "only numbers"),
    ],
)
def test_slips_are_explained(formula, said):
    with pytest.raises(dl.DataError, match=said):
        dl.add_column(MIX, "new", formula)


def test_a_taken_name_is_refused():
    with pytest.raises(dl.DataError, match="already"):
        dl.add_column(MIX, "water", "E")


def test_a_row_without_a_value_is_missing_even_in_a_comparison():
    table = dl.add_column(table_of({"a": [1, np.nan, 0]}), "new", "(a > 0) + 1 / a")
    assert table["new"].missing.tolist() == [False, True, True]
    assert "no value in 2 rows" in table.notes[-1]


@pytest.fixture
def model():
    table = dl.add_column(dl.add_column(MIX, "Ratio", "Water / Cement"), "Inverse", "1 / Ratio")
    data = dl.prepare(table, target="Strength", inputs=["Water", "Age in days", "Inverse"])
    return dl.train(data, hidden=()).model


def test_a_saved_model_needs_only_the_original_columns(model, tmp_path):
    model.save(tmp_path / "m.dlmodel")
    model = dl.load_model(tmp_path / "m.dlmodel")
    (path := tmp_path / "new.csv").write_text("Age in days;cement (kg);Water\n1,5;1,8;1,2\n")
    expected = model.predict([[1.2, 1.5, 1.5]])
    assert_allclose(model.predict(path), expected)
    assert_allclose(model.predict({"Water": "1.2", "Cement (kg)": 1.8, "Age in days": 1.5}), expected)
    assert_allclose(model.predict({"Water": 1.2, "Inverse": 1.5, "Age in days": 1.5}), expected)
    with pytest.raises(dl.DataError, match="Cement"):
        model.predict({"Water": 1.2, "Age in days": 1.5})


@pytest.mark.parametrize("series", [{}, {"time": "t", "lags": 2, "input_lags": 2}])
def test_the_training_file_itself_can_be_predicted_with_its_units_and_lags(tmp_path, series):
    rows = "".join(f"{i},{i % 7 + 1} kg,{i % 5 + 1} L,{i % 9}.5\n" for i in range(60))
    (path := tmp_path / "units.csv").write_text(f"t,m,v,y\n{rows}")
    table = dl.add_column(dl.read_table(path), "density", "m / v")
    model = dl.train(dl.prepare(table, target="y", inputs=["density"], **series), hidden=()).model
    assert_allclose(model.raw(path), model.raw(table))
    assert np.isfinite(model.raw(path)[2:]).all()


def test_a_formula_in_a_model_file_is_only_ever_arithmetic(model, tmp_path):
    hostile = model.inputs[-1]._replace(formula=f"open({str(tmp_path / 'made')!r}, 'w')")
    model = replace(model, inputs=(*model.inputs[:-1], hostile))
    with pytest.raises(dl.DataError, match="cannot be worked out"):
        model.predict(MIX)
    assert followers(model.inputs) == []
    assert not (tmp_path / "made").exists()


def test_an_input_follows_the_others_only_if_they_are_all_that_it_needs(model):
    assert followers(model.inputs) == []
    data = dl.prepare(dl.add_column(MIX, "Product", "Water * E"), target="Strength", inputs=["Water", "E", "Product"])
    assert with_followers(data.inputs, np.array([[2.0, 3.0, 0.0]])).tolist() == [[2, 3, 6]]


@pytest.mark.parametrize(
    ("inputs", "target", "said"),
    [
        (["Water", "Specific"], "Strength", "gives the answer away"),
        (["Specific"], "Log", "gives the answer away"),
        (["Twice"], "Specific", "gives the answer away"),
        (["Strength"], "Log", "nothing to learn"),
        (["Log", "Water"], "Specific", "nothing to learn"),
        (["Water", "E"], "Specific", None),
    ],
)
def test_a_column_may_not_give_the_target_away(inputs, target, said):
    table = MIX
    for name, formula in {"Specific": "Strength / Water", "Log": "log(Strength)", "Twice": "2 * Specific"}.items():
        table = dl.add_column(table, name, formula)
    try:
        refusal = check_no_leak([table[name] for name in inputs], [table[target]], Recipe())
    except dl.DataError as error:
        refusal = str(error)
    assert said in refusal if said else refusal is None


def test_another_target_is_a_series_only_if_it_follows_its_past():
    table = table_of({"t": np.arange(60), "noise": W, "level": np.sin(np.arange(60) / 6)})
    recipe = with_target(table, Recipe(roles=("time", "input", "target"), series=True), table["noise"])
    assert (recipe.roles, recipe.series) == (("time", "target", "input"), False)
    assert with_target(table, recipe, table["level"]).series


def test_a_built_in_table_with_an_added_column_is_saved_as_both(tmp_path):
    save_project(Project(built_in("sincos").with_column("square", "x^2")), tmp_path / "p.dlproject")
    source = load_project(tmp_path / "p.dlproject").setup.source
    assert (source.built_in, source.table["square"].formula) == ("sincos", "x^2")
