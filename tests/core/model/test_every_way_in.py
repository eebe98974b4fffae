"""For random models and untidy rows, a file, a frame, a dict and every export agree with the same plain truth."""

import csv
import random
from pathlib import Path

import consumers
import numpy as np
import pandas as pd
import pytest
from samples import table

import descentlab as dl
from descentlab.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*Model.flags gives the rows")

SEEDS = range(6)
VOCABULARIES = (
    ["iron", "nickel", "Cast steel"],
    ["01", "02", "A3", "B4"],
    ["TRUE", "FALSE"],
    ["6-10", "11-20", "größer"],
)


class Case:
    """A model; rows as a careless person gives them; and the raw numbers that those rows mean."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.model = self._model(np.random.default_rng(seed))
        cells = [[self._cell(variable) for variable in self.model.inputs] for _ in range(25)]
        self.rows = [[cell for cell, _ in row] for row in cells]
        self.raw = np.array([[meaning for _, meaning in row] for row in cells])
        self.truth = consumers.expected(self.model, self.raw)
        columns = {
            self._respelt(variable.name): [row[i] for row in self.rows] for i, variable in enumerate(self.model.inputs)
        }
        columns["Order"] = [f"{i:05}" for i in range(len(self.rows))]
        self.columns = dict(self.random.sample(list(columns.items()), len(columns)))

    def _model(self, numbers):
        columns = {}
        common = numbers.normal(50, 10, 80)  # The numbers go together, so that some new rows are unfamiliar.
        for name in self.random.sample(["Load", "Heat input", "x1", "x2"], self.random.randint(1, 3)):
            columns[name] = (common + numbers.normal(0, 3, 80)).round(2)
        for i, words in enumerate(self.random.sample(VOCABULARIES, self.random.randint(1, 2))):
            columns[f"Grade {i}"] = numbers.choice(words, 80)
        targets = {f"Wear {i}": numbers.normal(size=80) for i in range(self.random.randint(1, 2))}
        coding = self.random.choice(["plain", "log", "logit"])
        if coding != "plain":
            targets = {name: 100 / (1 + np.exp(values)) for name, values in targets.items()}
        data = dl.prepare(
            table(**columns, **targets),
            target=list(targets),
            inputs=list(columns),
            coding=coding,
            missing_inputs=self.random.choice(["fill", "fill", "drop"]),
        )
        hidden = self.random.choice([(), (3,), (4, 2)])
        activation = self.random.choice(["tanh", "logistic", "softplus", "relu"])
        return dl.train(data, hidden=hidden, activation=activation, max_epochs=5, patience=None).model

    def _cell(self, variable):
        chance = self.random.random()
        if chance < 0.2:
            return self.random.choice([None, None, "n/a"]), np.nan
        if not variable.categories:
            value = round(self.random.gauss(50, 15), 2)
            return self.random.choice([value, value, f" {value}"]), value
        if chance < 0.35:
            return self.random.choice(["gold", "Z9"]), -1
        position = self.random.randrange(len(variable.categories))
        category = variable.categories[position]
        if category in ("TRUE", "FALSE") and chance < 0.7:
            return category == "TRUE", position
        return self._respelt(category.replace("größer", "Größer")), position

    def _respelt(self, text):
        return self.random.choice([str, str.lower, str.title, str.swapcase if text.isascii() else str, "{} ".format])(
            text
        )

    def of_python(self, given):
        predictions = self.model.predict(given).reshape(len(self.rows), -1)
        return consumers.Result(predictions, self.model.flags(given))

    def of_command_line(self, path, separator):
        self.model.save(path.with_name("model.dlmodel"))
        output = path.with_name(f"from-{path.suffix[1:]}.csv")
        assert main(["predict", str(path.with_name("model.dlmodel")), str(path), "-o", str(output)]) == 0
        rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines(), delimiter=separator))
        assert [row["Order"] for row in rows] == self.columns["Order"]
        assert [bool(row["Warning"]) for row in rows] == (self.truth.flags > 0).tolist()
        found = [[float(row[f"Predicted {target.name}"] or "nan") for target in self.model.targets] for row in rows]
        return consumers.Result(np.array(found), self.model.flags(Path(path)))


@pytest.fixture(scope="module")
def cases():
    return [Case(seed) for seed in SEEDS]


def test_the_cases_hold_every_kind_of_doubt(cases):
    flags = np.concatenate([case.truth.flags for case in cases])
    assert all((flags & flag).any() for flag in (dl.Flag.OUTSIDE, dl.Flag.MISSING, dl.Flag.UNKNOWN, dl.Flag.UNFAMILIAR))
    assert {case.model.coding.link_of(0).kind for case in cases} == {"plain", "log", "logit"}
    assert (flags == 0).sum() > 20
    assert any(np.isnan(case.truth.predictions).any() for case in cases)


@pytest.mark.parametrize("seed", range(40))
def test_dicts_frames_and_files_agree(seed, tmp_path):
    case = Case(seed)
    frame = pd.DataFrame(case.columns)
    frame.to_csv(tmp_path / "new.csv", index=False, sep=",;\t"[seed % 3])
    frame.to_excel(tmp_path / "new.xlsx", index=False)
    for given in (case.columns, frame, frame.convert_dtypes(), frame.to_dict("records")):
        consumers.assert_agrees(case.of_python(given), case.truth)
    for name, separator in (("new.csv", ",;\t"[seed % 3]), ("new.xlsx", ",")):
        consumers.assert_agrees(case.of_command_line(tmp_path / name, separator), case.truth)
    consumers.assert_agrees(consumers.run_python_cells(case.model, tmp_path, case.rows), case.truth)


@pytest.mark.parametrize("suffix", [suffix for suffix in consumers.BY_SUFFIX if suffix != ".xlsx"])
def test_the_exports_that_take_numbers_agree(cases, suffix, tmp_path):
    for seed, case in enumerate(cases):
        (folder := tmp_path / str(seed)).mkdir()
        found = consumers.BY_SUFFIX[suffix](case.model, folder, case.raw)
        consumers.assert_agrees(found, consumers.expected(case.model, case.raw, suffix))


def test_the_workbook_agrees(cases, tmp_path):
    results = consumers.run_workbooks([(case.model, case.rows) for case in cases], tmp_path)
    for case, result in zip(cases, results, strict=True):
        consumers.assert_agrees(result, case.truth)
