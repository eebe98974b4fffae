"""The formula as it is printed, worked out as a calculator would, is as near to the model as it says."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from consumers import run
from samples import AWKWARD_NAMES, table, write_plant

import descentlab as dl
from descentlab.autofit.long_tails import with_long_tails_compressed
from descentlab.cli import main

CALCULATOR = {"tanh": math.tanh, "exp": math.exp, "ln": math.log, "asinh": math.asinh, "max": max, "min": min}
ROWS = 120


def worked_out(formula, **values):
    for line in formula.splitlines():
        if not line.startswith("#"):
            name, right = line.split(" = ")
            values[name] = eval(right, {"__builtins__": {"pow": pow}, **CALCULATOR}, values)
    return values


def stated(formula):
    return float(re.search(r"to within ([\d.e+-]*\d)", formula)[1])


@pytest.fixture(scope="module")
def columns():
    random = np.random.default_rng(0)
    return {
        "Year": random.integers(1990, 2021, ROWS),
        "Stamp": 1.7e9 + random.uniform(0, 60, ROWS),
        "When": np.datetime64("2024-03-01T06:00:00") + random.integers(0, 9000, ROWS).astype("m8[s]"),
        "Flow rate (l/s)": 1e-6 * random.lognormal(0, 1.5, ROWS),
        "Metal": random.choice(["cast iron", "zinc"], ROWS),
    }


def trend(columns):
    return np.sin((columns["Year"] - 2005) / 9) + (columns["Stamp"] - 1.7e9) / 40 + (columns["Metal"] == "zinc")


def typed_rows(columns):
    for year, stamp, when, flow, metal in zip(*columns.values(), strict=True):
        days = (when - np.datetime64("2024-03-01")) / np.timedelta64(1, "D")
        metals = {"Metal_zinc": metal == "zinc", "Metal_cast_iron": metal == "cast iron"}
        yield {"Year": int(year), "Stamp": stamp, "When": days, "Flow_rate": flow, **metals}


def trained(columns, y, coding="auto", **settings):
    data = dl.prepare(table(**columns, Y=y), target="Y", inputs=list(columns), series=False, coding=coding)
    return dl.train(with_long_tails_compressed(data), decay=0.01, max_epochs=15, **settings).model


def within_range(model, columns):
    raw = model.raw(columns)
    return np.all([(v.low <= own) & (own <= v.high) for v, own in zip(model.inputs, raw.T, strict=True)], axis=0)


@pytest.mark.parametrize(
    ("coding", "hidden", "activation"),
    [
        ("plain", (3,), "tanh"),
        ("plain", (), "tanh"),
        ("plain", (3, 2), "logistic"),
        ("log", (3,), "softplus"),
        ("root", (3,), "relu"),
        ("logit", (2,), "tanh"),
    ],
)
def test_numbers(columns, coding, hidden, activation):
    y = 1e7 + trend(columns) if coding == "plain" else 1 / (1 + np.exp(-trend(columns)))
    model = trained(columns, y, coding, hidden=hidden, activation=activation)
    formula = model.formula
    assert "days since the start of 2024-03-01" in formula
    assert "(Year - 2000)" in formula
    wanted = model.predict(columns)
    misses = np.abs([worked_out(formula, **row)["Y"] for row in typed_rows(columns)] - wanted)
    misses = (100 * misses / wanted if coding == "log" else misses)[within_range(model, columns)]
    assert misses.max() <= stated(formula)
    # It has no digits to spare.
    assert misses.max() > stated(formula) / 200
    assert coding != "plain" or stated(formula) < 5e-3 * np.ptp(y)


@pytest.mark.parametrize("labels", [["no", "yes"], ["low", "mid", "high"]])
def test_classes(columns, labels):
    ranks = trend(columns).argsort().argsort()
    model = trained(columns, np.array(labels)[ranks * len(labels) // ROWS], hidden=(2,))
    formula = model.formula
    found = [[worked_out(formula, **row)[f"P_{label}"] for label in model.classes] for row in typed_rows(columns)]
    misses = np.abs(found - model.predict_proba(columns))[within_range(model, columns)]
    assert 0 < misses.max() <= stated(formula) <= 0.005


def test_any_name_becomes_a_word_of_its_own(tmp_path):
    names = [*AWKWARD_NAMES, "h1", "tanh", "T (in)", "T (out)", "2nd", "a b", "a_b", "class"]
    x = np.random.default_rng(0).uniform(size=(len(names), 60))
    made = table(**dict(zip(names, x, strict=True)), Y=x.sum(axis=0))
    model = dl.train(dl.prepare(made, target="Y", inputs=names, series=False), hidden=(1,), max_epochs=5).model
    first = model.formula.splitlines()[0]
    words = re.findall(r"\*(\w+)", first)
    assert len({*words, first.split()[0], "tanh"}) == len(names) + 2
    found = worked_out(model.formula, **dict.fromkeys(words, 0.5))["Y"]
    assert found == pytest.approx(model.predict([0.5] * len(names))[0], abs=stated(model.formula))
    model.export(tmp_path / "names.tex")
    assert r"\section*{Formula}" in (tmp_path / "names.tex").read_text(encoding="utf-8")
    run(tmp_path, "pdflatex", "-halt-on-error", "names.tex")


def test_a_mean_of_networks_has_none():
    model = dl.train([0, 1, 2, 3], [1, 3, 5, 7], hidden=(1,)).model
    assert replace(model, members=model.members * 2).formula is None


def test_the_command_prints_it(tmp_path, capsys):
    assert main(["fit", str(write_plant(tmp_path / "plant.csv")), "--small"]) == 0
    model = dl.load_model(tmp_path / "plant.dlmodel")
    assert capsys.readouterr().out.endswith(model.formula + "\n")
    found = worked_out(model.formula, Temperature=50, Pressure=2, Catalyst_iron=1, Catalyst_nickel=0)["Yield"]
    assert found == pytest.approx(model.predict([50, 2, "iron"])[0], abs=stated(model.formula))


def test_two_categories_give_one_term_with_the_whole_effect():
    x = np.linspace(0, 1, 40)
    insured = np.array(["no", "yes"] * 20)
    made = table(Debt=x, Insured=insured, Y=1 + 2 * x + 4 * (insured == "yes"))
    data = dl.prepare(made, target="Y", inputs=["Debt", "Insured"], series=False)
    formula = dl.train(data, hidden=(), decay=0).model.formula
    assert "1 + 2*Debt + 4*Insured_yes" in formula
    assert "Insured_no" not in formula
    assert "“no” for “Insured”" in formula
