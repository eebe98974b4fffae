"""Each export runs in its real consumer, and must agree with the model."""

import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from consumers import (
    BY_SUFFIX,
    STRICT_C,
    as_cells,
    assert_agrees,
    expected,
    require,
    run,
    run_python_cells,
    run_workbooks,
)
from made_models import AWKWARD_LABELS, linked_case, made_category, made_classifier, made_model
from samples import AWKWARD_NAMES, SINCOS_X, SINCOS_Y, table

import descentlab as dl
from descentlab.autofit.long_tails import with_long_tails_compressed
from descentlab.data.classes import MAX_CLASSES
from descentlab.data.links import LARGEST_EXPONENT
from descentlab.data.variables import Variable
from descentlab.export import TARGETS
from descentlab.export.program import program_of
from descentlab.model.model import Member
from descentlab.network.layout import Network

NAN = np.nan
CATEGORIES = np.array(["=2+2", 'say "hi"', "雪", "a*/b"], dtype=object)


def awkward_model():
    """Every activation, depth, kind of input and kind of name at once, with two outputs."""
    random = np.random.default_rng(0)
    numbers = [
        random.lognormal(0, 1.5, 60),
        1.7e9 + random.normal(size=60).round(3),
        *random.normal(-3, 2, size=(2, 60)),
    ]
    numbers[2][::9] = np.nan
    days = np.datetime64("2020-01-01", "s") + random.integers(0, 10**8, 60).astype("m8[s]")
    columns = [*numbers, random.choice(CATEGORIES, 60), days, 1e6 * numbers[3] ** 2, np.log(numbers[0]) * 1e-6]
    made = table(**dict(zip(AWKWARD_NAMES, columns, strict=True)))
    data = with_long_tails_compressed(
        dl.prepare(made, target=AWKWARD_NAMES[-2:], inputs=AWKWARD_NAMES[:-2], series=False)
    )
    shapes = ((3,), "tanh"), ((4, 2), "softplus"), ((2, 3, 2), "logistic"), ((60,), "relu"), ((), "tanh")
    models = [
        dl.train(data, hidden=hidden, activation=f, decay=0.1, max_epochs=3, patience=None).model
        for hidden, f in shapes
    ]
    raw = data.raw[:12].copy()
    raw[1, 4] = NAN
    raw[2, 0] = -5
    raw[3, 4] = -1
    raw[4] = NAN
    raw[5, 5] = data.inputs[5].low
    raw[6, 5] = data.inputs[5].high
    return replace(models[0], members=tuple(model.members[0] for model in models)), raw


def plain_model():
    return dl.train(SINCOS_X, SINCOS_Y, scaling=False, goal=0.1).model, SINCOS_X[::4, None]


def gappy_model():
    """Every mixture of known, outside, missing, coded and unknown inputs. ReLU is apt to turn NaN into 0."""
    model = made_model(
        Variable("Filled", 0.0, 10.0, fill=4.0, codes=(-999.0, 9999.0), knee=2.0),
        made_category("Catalyst", "iron", "nickel", "zinc", fill=1.0),
        Variable("Needed", -1.0, 1.0, codes=(-999.0,)),
        made_category("Site", "north", "south", fill=None),
        activation="relu",
    )
    values = [10, 11, NAN, -999], [2, NAN, -1, 3, 0.6], [0.5, NAN, -999], [1, NAN, 7]
    return model, np.stack(np.meshgrid(*values), axis=-1).reshape(-1, 4)


def one_sensor_model():
    """With its only input dead, a model that could fill it in still has nothing to predict from."""
    model = made_model(Variable("Sensor", 0.0, 10.0, fill=4.0, codes=(-999.0,), knee=1.0), activation="softplus")
    return model, np.array([[3], [NAN], [-999], [1e200], [-1e200]])


def wide_model():
    """It has more inputs than an ellipsoid has directions. Rows with their columns shuffled are unfamiliar."""
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 3)) @ random.normal(size=(3, 45)) + random.normal(0, 0.05, (600, 45))
    model = dl.train(x, x[:, 0], hidden=(), max_epochs=1).model
    return model, np.vstack([x[:3], random.permuted(x[:5], axis=0)])


def rows_for_classes():
    """Usual rows, rows with gaps, and rows whose log-odds are far beyond what an exponential can take."""
    usual = np.random.default_rng(0).uniform((-20, 0, 0), (30, 10, 2), (10, 3)).astype(int)
    gappy = [[5, NAN, -1], [NAN, 5, 0], [NAN, NAN, NAN]]
    return np.vstack([usual, gappy, [[size, 5, 0] for size in (1e5, -1e5, 1e200, -1e200)]])


def two_classes():
    """The labels are numbers, and the threshold gives some rows the less likely class."""
    model = made_classifier(("-1", "0"), "integer")
    raw = rows_for_classes()
    return model.with_threshold(np.quantile(model.outputs(raw[:10])[:, 0], 0.3), of=-1), raw


def many_classes():
    """Each awkward label is predicted for one row, since each ward's own unit votes for one class."""
    labels = (*AWKWARD_LABELS, *(f"class {number}" for number in range(MAX_CLASSES - len(AWKWARD_LABELS))))
    model = made_classifier(labels)
    wards = len(AWKWARD_LABELS)
    inputs = made_model(model.inputs[0], made_category("Ward", *map(str, range(wards))))
    network = Network((1 + wards, MAX_CLASSES), "tanh")
    weights = np.random.default_rng(0).normal(0, 0.1, network.n_weights)
    (layer,) = network.layers(weights)
    layer[:wards, 2:] += 4 * np.eye(wards)
    model = replace(inputs, targets=model.targets, coding=model.coding, members=(Member(network, weights),))
    return model, np.array([*([5, ward] for ward in range(wards)), [NAN, NAN]])


def tied_booleans():
    """The probability of each class is exactly the threshold."""
    model = made_classifier(("False", "True"), "boolean")
    members = tuple(member._replace(weights=0 * member.weights) for member in model.members)
    return replace(model, members=members), np.array([[1.0, 2, 0], [3, 4, 1]])


def sharing_model():
    """Two pairs of networks each begin with the same layer. The last has the first's weights, but not its units."""
    model = made_model(Variable("Load", 0.0, 10.0), Variable("Speed", -1.0, 1.0))
    random = np.random.default_rng(0)
    firsts = random.normal(size=(2, 12))
    members = []
    for first, hidden, activation in (0, (4, 3), "relu"), (1, (4,), "tanh"), (0, (4, 2), "relu"), (1, (4,), "tanh"):
        network = Network((2, *hidden, 1), activation)
        members.append(Member(network, np.r_[firsts[first], random.normal(size=network.n_weights - 12)]))
    members.append(Member(Network((2, 4, 3, 1), "tanh"), members[0].weights))
    return replace(model, members=tuple(members)), random.uniform((0, -1), (10, 1), (5, 2))


CASES = {
    "sharing": sharing_model,
    "awkward": awkward_model,
    "plain": plain_model,
    "gappy": gappy_model,
    "one sensor": one_sensor_model,
    "linked": linked_case,
    "wide": wide_model,
    "two classes": two_classes,
    "three classes": lambda: (made_classifier(("0.5", "1.0", "1e+20"), "float"), rows_for_classes()),
    "many classes": many_classes,
    "tied booleans": tied_booleans,
}


@pytest.fixture(scope="module")
def cases():
    return {name: make() for name, make in CASES.items()}


@pytest.fixture(params=CASES)
def case(request, cases):
    return cases[request.param]


def test_the_cases_reach_what_they_are_for(cases):
    for name in ("linked", "wide"):
        model, raw = cases[name]
        assert {0, dl.Flag.UNFAMILIAR} <= set(expected(model, raw).flags)
        assert len(model.familiar.maps) > 1
    model, raw = cases["linked"]
    predictions = expected(model, raw).predictions
    assert np.nanmin(predictions[:, :3], axis=0).tolist() == [0, 0, 0]
    assert np.nanmax(predictions[:, :3], axis=0).tolist() == [np.exp(LARGEST_EXPONENT), 100, 12]
    assert cases["gappy"][0].familiar is None


def test_a_shared_layer_is_written_once(cases):
    assert len(program_of(cases["sharing"][0]).layers) == 3 + 2 + 2 + 1 + 3


def test_the_cases_of_classes_reach_what_they_are_for(cases):
    model, raw = cases["two classes"]
    wanted = expected(model, raw)
    assert set(wanted.labels) == {-1, 0, None}
    assert wanted.labels != expected(model.with_threshold(0.5), raw).labels
    assert 0 in wanted.predictions
    wanted = expected(*cases["three classes"])
    assert len(set(wanted.labels)) > 2
    assert 0 in wanted.predictions
    assert expected(*cases["many classes"]).labels == [*AWKWARD_LABELS, None]


@pytest.mark.parametrize("suffix", [suffix for suffix in TARGETS if suffix != ".xlsx"])
def test_code_gives_the_model_s_numbers_and_flags(suffix, case, tmp_path):
    model, raw = case
    assert_agrees(BY_SUFFIX[suffix](model, tmp_path, raw), expected(model, raw, suffix))


def test_the_workbook_gives_the_model_s_numbers_and_warnings(cases, tmp_path):
    results = run_workbooks([(model, as_cells(model, raw)) for model, raw in cases.values()], tmp_path)
    for found, (model, raw) in zip(results, cases.values(), strict=True):
        assert_agrees(found, expected(model, raw))


def test_python_takes_cells(case, tmp_path):
    model, raw = case
    assert_agrees(run_python_cells(model, tmp_path, as_cells(model, raw)), expected(model, raw))


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90", ".onnx"])
def test_infinite_inputs_are_treated_as_the_model_treats_them(suffix, tmp_path):
    numbers = Variable("a", 0.0, 1.0, knee=1.0), Variable("b", 0.0, 1.0)
    model = made_model(*numbers, made_category("c", "p", "q"), hidden=(4, 2))
    raw = np.array([[np.inf, 0, 0], [np.inf, np.inf, 0], [np.inf, -np.inf, 0], [0, 0, np.inf], [0, 0, 1e300]])
    assert_agrees(BY_SUFFIX[suffix](model, tmp_path, raw), expected(model, raw))


def test_python_and_c_check_themselves(case, tmp_path):
    model, _ = case
    model.export(tmp_path / "net.py")
    assert run(tmp_path, sys.executable, "-I", "-S", "net.py") == "checks passed\n"
    model.export(tmp_path / "net.c")
    run(tmp_path, *STRICT_C, "-DMODEL_SELF_CHECK", "net.c", "-lm", "-o", "check")
    assert run(tmp_path, tmp_path / "check") == "checks passed\n"


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90", ".tex"])
def test_each_text_names_its_maker_and_its_inputs_and_their_ranges(suffix, tmp_path):
    made_model(Variable("温度", 3.0, 17.0), Variable("long " * 300, 0.0, 1.0)).export(path := tmp_path / f"net{suffix}")
    assert b"exported by Descent Lab" in path.read_bytes()[:1000]
    assert "温度: trained from 3 to 17" in path.read_text(encoding="utf-8")


def test_the_workbook_and_onnx_name_their_maker(tmp_path):
    require(modules=("onnx",))
    import onnx

    model, _ = one_sensor_model()
    model.export(tmp_path / "net.xlsx")
    with zipfile.ZipFile(tmp_path / "net.xlsx") as archive:
        assert archive.comment == b"exported by Descent Lab"
    model.export(tmp_path / "net.onnx")
    assert onnx.load(tmp_path / "net.onnx").producer_name == "Descent Lab"


def test_a_comment_says_how_to_give_a_time_and_what_the_flags_mean(tmp_path):
    clock = Variable("Start", 0.25, 0.75, "time", "time of day")
    made_model(clock, Variable("Level", 0.0, 1.0, fill=0.5, codes=(-999.0,))).export(tmp_path / "net.c")
    source = (tmp_path / "net.c").read_text(encoding="utf-8")
    assert "trained from 6:00:00 to 18:00:00, given in days, so that 12:00 is 0.5" in source
    assert "NaN or -999 is taken as 0.5" in source
    assert "4  An input is a category that training never saw." in source


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90"])
def test_a_comment_gives_bounds_scales_formulas_and_notes_in_short_lines(suffix, cases, tmp_path):
    model, _ = cases["linked"]
    inputs = (model.inputs[0]._replace(formula="Power * Time"), *model.inputs[1:])
    note = "“two\nlines” was set aside. " + "It goes on. " * 30 + "end\\"
    replace(model, inputs=inputs, notes=(note,)).export(path := tmp_path / f"net{suffix}")
    lines = path.read_text(encoding="utf-8").split("\n\n")[0].splitlines()[1:]
    assert all(line[0] in "#/%!" and len(line) <= 120 and not line.endswith("\\") for line in lines)
    comment = " ".join(word for line in lines for word in line.split()[1:])
    assert "to be worked out as Power * Time" in comment
    assert "Yield: learnt on a logit scale, never below 0, never above 100" in comment
    assert " ".join(note.split()) in comment
    assert "16 Each input is usual, but no training row has inputs like these." in comment


def test_a_name_cannot_open_a_comment_in_preprocessed_fortran(tmp_path):
    model = made_model(Variable("logs/*.csv", 0.0, 1.0), Variable("\\ " * 200, 0.0, 1.0))
    model.export(tmp_path / "net.F90")
    run(tmp_path, "gfortran", "-cpp", "-c", "net.F90")
    assert (tmp_path / "descentlab_model.mod").exists()


@pytest.mark.parametrize("suffix", TARGETS)
def test_weights_that_are_not_finite_are_refused(suffix, tmp_path):
    require(modules=("onnx",) if suffix == ".onnx" else ())
    model, _ = one_sensor_model()
    model.members[0].weights[0] = NAN
    with pytest.raises(dl.DataError, match="not finite"):
        model.export(tmp_path / f"net{suffix}")


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_a_missing_consumer_fails_in_ci_and_skips_elsewhere(ci, outcome, monkeypatch):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        require("a-program-that-is-not-there")
    assert raised.type is outcome
