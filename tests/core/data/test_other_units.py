import numpy as np
import pytest

import descentlab as dl
from descentlab.model.diagnostics import assess
from descentlab.model.verdict import verdict
from descentlab.reading.table import Column, Table

RANDOM = np.random.default_rng(0)
CURE = RANDOM.uniform(1, 28, 80)
STRESS = 20 + CURE + RANDOM.normal(0, 3, 80)


def prepared(beside, inputs=("Cure", "Load"), **choices):
    columns = {"Cure": CURE, "Load": beside, "Stress": STRESS.round(1)}
    table = Table(tuple(Column(name, "number", values) for name, values in columns.items()))
    return dl.prepare(table, target="Stress", inputs=list(inputs), **choices)


def questioned(data):
    return [name for decision in data.decisions for name in decision.to_ignore]


@pytest.mark.parametrize(
    "copy", [(145.038 * STRESS).round(), 1.8 * STRESS + 32, (-STRESS / 7).round(2), np.where(CURE > 5, STRESS, np.nan)]
)
def test_the_target_in_other_units_is_questioned(copy):
    assert questioned(prepared(copy)) == ["Load"]
    assert questioned(prepared(copy, find_leaks=False)) == []


def test_a_good_instrument_and_a_conversion_are_not():
    assert questioned(prepared(STRESS + RANDOM.normal(0, 0.1, 80))) == []
    assert questioned(prepared(145.038 * STRESS, inputs=["Load"])) == []


def test_the_verdict_on_a_perfect_fit_to_a_copy_is_no_win():
    data = prepared(145.038 * STRESS)
    found = verdict(assess(data, dl.train(data, hidden=()).model), 0)
    assert not found.wins
    assert found.words.startswith("“Load” is “Stress” in other units")


def test_a_copy_with_few_significant_digits_is_known_alike_in_a_table_and_in_a_curve():
    time = np.arange(80.0)
    stress = 1e-7 * (1 + time) ** 2
    copy = np.array([float(f"{value:.3e}") for value in 145.038 * stress])
    columns = {"Time (s)": time, "Stress": stress, "Stress psi": copy}
    table = Table(tuple(Column(name, "number", values) for name, values in columns.items()))
    assert [variable.column for variable in dl.prepare(table).inputs] == ["Time (s)"]
    assert questioned(dl.prepare(table, target="Stress", inputs=["Time (s)", "Stress psi"])) == ["Stress psi"]


@pytest.mark.parametrize(("names", "is_questioned"), [(("OD rep 1", "OD rep 2"), True), (("x1", "x2"), False)])
def test_the_replicates_of_which_the_target_is_the_mean_are_questioned(names, is_questioned):
    first, second = (STRESS + np.random.default_rng(1).normal(size=(2, 80))).round(3)
    columns = {"Cure": CURE, names[0]: first, names[1]: second, "Mean": ((first + second) / 2).round(3)}
    table = Table(tuple(Column(name, "number", values) for name, values in columns.items()))
    assert questioned(dl.prepare(table, target="Mean", inputs=["Cure", *names])) == list(names) * is_questioned
