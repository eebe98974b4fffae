"""The best inputs of known functions, of mixtures and of classes; inverse calibration; and the profile."""

import csv
import json
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from samples import table, write_plant

import descentlab as dl
from descentlab.cli import main
from descentlab.model.best.optimum import optimum
from descentlab.model.best.question import Question
from descentlab.model.effects import importance, typical
from descentlab.model.model import Model
from descentlab.model.profile import are_familiar, effects, with_values


@dataclass(frozen=True, eq=False, repr=False)
class Known(Model):
    """A model with no network, whose predictions are a function of its raw inputs."""

    function: object = None

    def outputs(self, raw):
        return np.reshape(self.function(*raw.T), (len(self.targets), -1)).T


def fitted(columns, target="y", source=None, **settings):
    inputs = [name for name in columns if name not in np.atleast_1d(target)]
    data = dl.prepare(
        source or table(**columns),
        target=target,
        inputs=inputs,
        series=False,
        coding="plain",
        drop_wild=False,
        bounded=False,
    )
    return dl.train(data, **({"hidden": (), "decay": 0} | settings)).model


def known(function, targets=("y",), **inputs):
    codes = [
        np.unique(own, return_inverse=True)[1] if np.asarray(own).dtype.kind == "U" else own for own in inputs.values()
    ]
    outputs = np.reshape(function(*codes), (len(targets), -1))
    model = fitted(inputs | dict(zip(targets, outputs, strict=True)), list(targets))
    return Known(
        **{field.name: getattr(model, field.name) for field in fields(Model)} | {"members": ()}, function=function
    )


def uniform(count, low=0.0, high=1.0, rows=400):
    return np.random.default_rng(count).uniform(low, high, (count, rows))


def peaks(x, y):
    return (
        3 * (1 - x) ** 2 * np.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * np.exp(-(x**2) - y**2)
        - np.exp(-((x + 1) ** 2) - y**2) / 3
    )


@pytest.mark.parametrize(
    ("goal", "bounds"), [("max", {}), ("min", {}), ("max", {"b": (None, 0)}), ("min", {"a": (-3, -1.5)})]
)
def test_the_best_of_several_peaks_is_that_of_a_fine_grid(goal, bounds):
    a, b = uniform(2, -3, 3)
    best = known(peaks, a=a, b=b).optimum(goal, bounds=bounds)
    x, y = np.meshgrid(
        np.linspace(-3, bounds.get("a", (0, 3))[1], 601), np.linspace(-3, bounds.get("b", (0, 3))[1], 601)
    )
    place = (peaks(x, y) * (1 if goal == "max" else -1)).argmax()
    assert best.value == pytest.approx(peaks(x, y).flat[place], abs=2e-3)
    assert list(best.inputs.values()) == pytest.approx([x.flat[place], y.flat[place]], abs=0.01)
    assert best.reached


def test_the_lowest_of_hartmanns_function_in_six_inputs():
    widths = np.array(
        [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
    )
    centres = 1e-4 * np.array([
        [1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381],
    ])  # fmt: skip

    def hartmann(*x):
        return -np.exp(-(widths * (np.transpose(x)[:, None] - centres) ** 2).sum(axis=2)) @ [1, 1.2, 3, 3.2]

    model = known(hartmann, **dict(zip("abcdef", uniform(6), strict=True)))
    assert model.optimum("min").value == pytest.approx(-3.32237, abs=1e-4)


def test_sixty_inputs_need_the_slopes():
    centre = np.linspace(0.35, 0.65, 60)
    model = known(
        lambda *x: -np.square(np.transpose(x) - centre).sum(axis=1),
        **{f"x{i}": own for i, own in enumerate(uniform(60))},
    )
    assert list(model.optimum().inputs.values()) == pytest.approx(centre, abs=1e-3)


def test_a_category_whole_numbers_and_a_held_input():
    a, b = uniform(2)
    count = np.random.default_rng(0).integers(1, 10, 400).astype(float)
    kind = np.random.default_rng(1).choice(["p", "q", "r"], 400)

    def function(a, b, count, kind):  # The kind q is poor on average, and has the highest peak.
        return b - (count - 4.4) ** 2 / 20 + np.where(kind == 1, 2 * np.exp(-200 * (a - 0.7) ** 2), 1 - kind / 10)

    model = known(function, a=a, b=b, count=count, kind=kind)
    best = model.optimum(fixed={"B": 0.5})
    assert best.inputs == {"a": pytest.approx(0.7, abs=1e-3), "b": 0.5, "count": 4, "kind": "q"}
    assert model.predict(best.inputs)[0] == best.value
    other = model.optimum(fixed={"b": 0.5}, bounds={"kind": ["p", "r"], "count": (5.2, None)})
    assert (other.inputs["kind"], other.inputs["count"]) == ("p", 6)
    assert model.optimum(fixed={"b": 0.5}, whole=False).inputs["count"] == pytest.approx(4.4, abs=1e-2)


@pytest.mark.parametrize(("parts", "total", "decimals"), [(2, 1, 12), (3, 1, 2), (5, 100, 12), (4, 100, 0)])
def test_a_mixture_still_adds_up(parts, total, decimals, tmp_path):
    shares = (total * np.random.default_rng(0).dirichlet([2] * parts, 300)).round(decimals)
    if not decimals:
        shares[:, -1] = total - shares[:, :-1].sum(axis=1)
    shares[7, 0] = 0  # A slip in one row.
    (heat,) = uniform(1, rows=300)
    columns = dict(zip("abcde", shares.T, strict=False)) | {"heat": heat}
    fitted(columns | {"y": shares @ np.arange(1, parts + 1) + heat}).save(tmp_path / "mix.dlmodel")
    model = dl.load_model(tmp_path / "mix.dlmodel")
    for asked in ({}, {"familiar": False}, {"bounds": {"a": (0.3 * total, None)}}):
        found = list(model.optimum(**asked).inputs.values())[:parts]
        assert sum(found) == pytest.approx(total, rel=1e-9)
        assert decimals or all(isinstance(part, int) for part in found)
    (moved,) = with_values(model, typical(model), {0: 0.5 * total})
    assert moved[:parts].sum() == pytest.approx(total)
    with pytest.warns(dl.DataWarning, match="do not allow a [+] b"):
        assert not model.optimum(bounds={"a": (0.55 * total, None), "b": (0.55 * total, None)}).reached


def test_the_peak_of_a_mixture_and_of_a_lattice_with_few_rows():
    a, b, c = np.random.default_rng(0).dirichlet([1, 1, 1], 200).T
    best = known(lambda a, b, c: a * b**2 * c**3, a=a, b=b, c=c).optimum()
    assert list(best.inputs.values()) == pytest.approx([1 / 6, 2 / 6, 3 / 6], abs=1e-3)
    x = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
    assert list(dl.train(x, x @ [1, 3, 2], hidden=()).model.optimum().inputs.values()) == pytest.approx(
        [0, 1, 0], abs=1e-9
    )


def test_it_keeps_out_of_empty_corners_and_no_others():
    a, b = uniform(2, rows=800)
    assert known(np.add, a=a, b=b).optimum().value > 1.95
    model = known(np.add, a=a[a + b < 1.3], b=b[a + b < 1.3])
    assert 1.29 < model.optimum().value < 1.4
    free = model.optimum(familiar=False)
    assert free.value > 1.95
    assert "Not to be trusted" in free.notes[0]
    assert (
        model.rules.fences.in_words(model.inputs, free.raw) == "No training row has a so high and b so high together."
    )


def test_limits_on_another_target_and_on_an_added_column():
    a, b = uniform(2, 1, 2)
    model = known(lambda a, b: [a * b, a + 2 * b], ("gain", "cost"), a=a, b=b)
    best = model.optimum(
        target="gain", limits={"cost": (None, 4.4)}, fixed={}, familiar=False, bounds={"a": (0, 4), "b": (0, 4)}
    )
    assert best.inputs == pytest.approx({"a": 2.2, "b": 1.1}, abs=1e-3)
    assert best.predictions["cost"] <= 4.4
    with pytest.warns(dl.DataWarning, match="keep “cost” at or below 2"):
        model.optimum(target="gain", limits={"cost": (None, 2)})
    columns = {"a": a, "b": b, "y": a - b}
    with_ratio = fitted(columns | {"ratio": None}, source=dl.add_column(table(**columns), "ratio", "a / b"))
    found = with_ratio.optimum(bounds={"ratio": (None, 1.2)}).inputs
    assert found["ratio"] == pytest.approx(found["a"] / found["b"]) == pytest.approx(1.2, abs=1e-4)


def test_a_value_is_reached_or_said_to_be_out_of_reach():
    a, b = uniform(2, -3, 3)
    model = known(peaks, a=a, b=b)
    for wanted in (0.5, 7.9, -6):
        assert model.optimum(wanted).value == pytest.approx(wanted, abs=1e-4)
    with pytest.warns(dl.DataWarning, match="9 cannot be reached.*nearest is 8.106"):
        assert not model.optimum(9).reached


def test_every_solution_is_listed_and_a_touch_counts_once():
    model = known(np.sin, x=np.linspace(0.05, 9, 200))
    best = model.optimum(0.5)
    assert [each.value for each in best.solutions] == pytest.approx(np.pi / 6 * np.array([1, 5, 13, 17]))
    assert "There are 4 solutions" in best.notes[0]
    assert [each.value for each in model.optimum(1).solutions] == pytest.approx([np.pi / 2, 5 * np.pi / 2], abs=5e-3)
    assert model.optimum(0.5, bounds={"x": (None, 1)}).inputs == {"x": pytest.approx(np.pi / 6)}


def test_whole_standards_do_not_round_a_calibration_but_a_count_is_rounded():
    x = np.arange(11.0).repeat(4)
    assert known(lambda x: 2 * x, x=x).optimum(8.6).inputs == {"x": pytest.approx(4.3)}
    best = known(lambda x, b: 2 * x + b, x=x, b=uniform(1, rows=44)[0]).optimum(9.1, fixed={"b": 0.5})
    assert (best.inputs["x"], best.solutions[0].value, best.reached) == (4, pytest.approx(4.3), True)


def test_the_interval_of_a_calibration_covers_the_truth():
    random = np.random.default_rng(0)
    covered = []
    for seed in range(30):
        x = random.uniform(0, 10, 300)
        model = fitted(
            {"x": x, "y": 20 * np.tanh(x / 12) + random.normal(0, 0.3, 300)}, hidden=(2,), seed=seed, max_epochs=40
        )
        for truth in random.uniform(1.5, 8.5, 10):
            (solution,) = model.optimum(20 * np.tanh(truth / 12) + random.normal(0, 0.3)).solutions
            covered.append(solution.low <= truth <= solution.high)
    assert 0.92 <= np.mean(covered) <= 0.985


def test_the_probability_of_a_class():
    (x,) = uniform(1, 0, 3)
    model = dl.train(x, np.array(["low", "mid", "top"])[x.astype(int)], hidden=(), decay=0.5).model
    best = model.optimum(target="mid")
    grid = np.linspace(0, 3, 3001)
    assert best.inputs["x"] == pytest.approx(grid[model.predict_proba(grid)[:, 1].argmax()], abs=2e-3)
    assert (best.interval, best.predictions["mid"]) == (None, best.value)
    assert [each.value for each in model.optimum(0.5, target="mid").solutions] == pytest.approx([1, 2], abs=0.1)
    with pytest.raises(dl.OptionError, match="Name the class"):
        model.optimum()


def test_a_date_is_solved_for():
    days = np.datetime64("2024-01-01") + np.arange(100)
    model = fitted({"day": days, "y": 2.0 * np.arange(100)})
    best = model.optimum(62, bounds={"day": ("2024-01-10", None)}, whole=True)
    assert best.inputs == {"day": "2024-02-01"}
    assert model.predict(best.inputs) == pytest.approx(62)


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    path = write_plant(tmp_path_factory.mktemp("plant") / "plant.csv", rows=200)
    dl.train(dl.prepare(dl.read_table(path)), hidden=(4,), max_epochs=60).model.save(path.with_suffix(".dlmodel"))
    return path.with_suffix(".dlmodel")


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"goal": "most"}, "The goal is"),
        ({"goal": float("nan")}, "The goal is"),
        ({"fixed": {"Presure": 2}}, "Did you mean “Pressure”"),
        ({"fixed": {"Pressure": None}}, "is missing"),
        ({"fixed": {"Catalyst": "gold"}}, "no category “gold”"),
        ({"fixed": {"Pressure": 2, "pressure": 3}}, "given twice"),
        ({"fixed": {"Pressure": 2}, "bounds": {"Pressure": (1, 3)}}, "both held and bounded"),
        ({"fixed": {"Pressure": 2, "Temperature": 50, "Catalyst": "iron"}}, "No input is left"),
        ({"bounds": {"Pressure": (4, 2)}}, "lower end first"),
        ({"bounds": {"Pressure": 4}}, "a low and a high end"),
        ({"bounds": {"Pressure": (7, 9)}}, "outside its training range"),
        ({"bounds": [("Pressure", 1, 2)]}, "Give a dict"),
        ({"level": 95}, "between 0 and 1"),
    ],
)
def test_a_slip_is_named(plant, asked, words):
    with pytest.raises(dl.OptionError, match=words):
        dl.load_model(plant).optimum(**asked)


def test_a_search_can_be_cancelled(plant):
    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        optimum(dl.load_model(plant), Question(), cancel)


def test_rules_that_name_a_category_are_damage(plant, tmp_path):
    document = json.loads(plant.read_text("utf-8"))
    document["rules"]["whole"] = [2]
    (path := tmp_path / "bad.dlmodel").write_text(json.dumps(document))
    with pytest.raises(dl.DataError, match="damaged"):
        dl.load_model(path)


def test_the_command_line_gives_the_same_answers(plant, capsys):
    model = dl.load_model(plant)
    assert main(["best", str(plant), "max", "--bound", "Pressure=..3", "--bound", "Catalyst=nickel"]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    best = model.optimum(bounds={"Pressure": (None, 3), "Catalyst": ["nickel"]})
    assert [float(row[name]) for name in ("Pressure", "Predicted Yield", "Yield, 95% low")] == pytest.approx(
        [3, best.value, best.interval[0]]
    )
    assert float(row["Temperature"]) == pytest.approx(60, abs=2)
    assert main(["best", str(plant), "40", "--fix", "Pressure=3", "--fix", "Catalyst=iron"]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert float(row["Solution 1, 95% high"]) < 60 < float(row["Solution 2, 95% low"])
    assert main(["best", str(plant), "400"]) == 1
    printed = capsys.readouterr()
    assert (printed.out, "cannot be reached" in printed.err) == ("", True)
    assert main(["profile", str(plant), "--at", "Temperature=50", "--at", "Pressure=2", "--points", "5"]) == 0
    last = list(csv.DictReader(capsys.readouterr().out.splitlines()))[-1]
    assert (last["Input"], last["Value"]) == ("Catalyst", "nickel")
    assert float(last["Predicted Yield"]) == pytest.approx(model.predict([50, 2, "nickel"])[0])


def test_all_traces_take_one_call_and_fade_off_the_data():
    a, noise = uniform(2)
    calls = []
    model = known(np.add, a=a, b=a + noise / 5)
    counted = replace(model, function=lambda a, b: calls.append(len(a)) or a + b)
    along_a, along_b = effects(counted, np.array([0.5, 0.6]), [0, 1], 0.95, 30)
    assert len(calls) == 1
    assert along_b.outputs[:, 0] == pytest.approx(0.5 + along_b.along)
    assert 0.3 < along_a.along[along_a.is_familiar].min() < 0.5 < along_a.along[along_a.is_familiar].max() < 0.7
    assert are_familiar(model, np.column_stack([a, a + noise / 5])).mean() > 0.98


def test_importance_asks_for_no_more_rows_of_a_wider_table():
    asked = {}
    for count in (100, 400):
        x = uniform(count, rows=1500)
        problem = dl.train(x.T, 3 * x[50] + x[7], hidden=(), max_epochs=1).problem
        rows = []
        model = Known(
            **{field.name: getattr(problem.model(np.zeros(count + 1)), field.name) for field in fields(Model)}
        )
        model = replace(model, function=lambda *x, rows=rows: rows.append(len(x[0])) or 3 * x[50] + x[7])
        means, _ = importance(problem.dataset, model)
        assert means[[50, 7, 0], 0] == pytest.approx(np.array([3, 1, 0]) / 6**0.5, abs=0.05)
        asked[count] = sum(rows)
    assert asked[400] <= asked[100]


def test_a_calibration_leads_with_its_answer_and_warns_of_an_interval_that_is_cut(tmp_path, capsys):
    x = np.linspace(0, 10, 20)
    model = dl.fit_equation("line", x, 2 * x + np.random.default_rng(0).normal(0, 0.5, 20))
    assert model.optimum(10).headline.startswith("x = 5.")
    model.save(path := tmp_path / "line.dlmodel")
    assert main(["best", str(path), "19.5"]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert "stops at an end of the range" in row["Warning"]


def test_an_answer_that_the_familiar_inputs_hold_back_says_so():
    random = np.random.default_rng(0)
    a = random.uniform(0, 1, 300)
    b = a + random.normal(0, 0.04, 300)
    model = fitted({"a": a, "b": b, "y": a - b})
    held, free = model.optimum("max"), model.optimum("max", familiar=False)
    assert held.value < 0.3 < 0.9 < free.value
    assert ["edge of the familiar" in " ".join(best.notes) for best in (held, free)] == [True, False]


def test_a_total_stays_the_sum_of_its_parts_though_a_few_rows_have_a_further_part():
    lower, upper = uniform(2, rows=300)
    total = lower + upper + 0.3 * (np.arange(300) % 25 == 0)
    best = fitted({"lower": lower, "upper": upper, "total": total, "y": 2 * lower + upper}).optimum().inputs
    assert best["total"] == pytest.approx(best["lower"] + best["upper"], abs=1e-3)
