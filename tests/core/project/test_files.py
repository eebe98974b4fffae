import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from samples import sunspots, write_plant

import descentlab as dl
from descentlab.autofit.search import Search
from descentlab.data.prepare import prepare
from descentlab.project.files.project_file import load_project, save_project
from descentlab.project.project import ModelFile, Project, RacePlan
from descentlab.project.script import script
from descentlab.project.setup import Source, built_in, read_source, suggested
from descentlab.reading.options import ReadOptions
from descentlab.training.race import Entrant, Race
from descentlab.training.replay import Replay
from descentlab.training.run import finished

FIXTURES = Path(__file__).parent / "fixtures"


def whole_project(folder):
    """One of everything that a project can hold."""
    path = write_plant(folder / "plant.csv", 40)
    setup = suggested(read_source(path, ReadOptions(decimal="point")))
    setup = replace(
        setup, stopping=replace(setup.stopping, max_epochs=8), optimiser=dl.optimiser("bfgs", line_search="golden")
    )
    path.unlink()
    base = setup.experiment(prepare(setup.source.table, setup.recipe))
    plan = RacePlan(methods=("lm",), custom=(Entrant("mine", dl.optimiser("adam", rate=0.1)),), seeds=2)
    race, search, run = Race(base, plan.entrants(setup), [0, 1]), Search(base.problem.dataset), finished(base)
    race.run()
    search.run(best=False)
    project = Project(setup, plan=plan, model_files=(ModelFile("a.dlmodel", run.model),), notes="<b>Notes</b> 温")
    project = project.with_race(race, setup.source).with_search(search, setup.source)
    project = project.with_run(run, "first", setup.source)
    project = project.with_run(
        finished(replace(base, start=run.flat_weights, free=(3, 1))), "two weights", setup.source
    )
    other = built_in("sunspots")
    short = replace(other, stopping=setup.stopping).experiment(prepare(other.source.table, other.recipe))
    return project.with_run(finished(short), "sunspots", other.source)


def contents(project):
    def run_contents(run):
        return run.history.records.tobytes(), run.flat_weights.tolist(), run.stop_reason, run.experiment.optimiser

    race, search, table = project.races[0].race, project.searches[0].search, project.setup.source.table
    return [
        replace(project.setup, source=None),
        [(column.name, column.kind, column.values.tolist()) for column in table.columns],
        (project.setup.source.asked, project.setup.source.reading.used, project.plan, project.notes),
        [(entry.label, entry.colour, entry.source.table.name, run_contents(entry.run)) for entry in project.entries],
        {heat: run_contents(run) for heat, run in race.results.items()},
        [
            search.trials,
            search.small.validation.predicted.tolist(),
            search.dataset.decisions,
            *((model.predict_interval(table)[0].tolist(), model.notes) for model in project.models),
        ],
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return whole_project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def saved(project, tmp_path):
    save_project(project, path := tmp_path / "work.dlproject")
    return path


def test_a_project_opens_whole_without_its_data_file(project, saved):
    opened = load_project(saved)
    assert contents(opened) == contents(project)
    assert opened.entries[0].source is opened.setup.source is opened.races[0].source
    assert Replay(opened.entries[0].run).step(5).step.cost == project.entries[0].run.history["cost"][5]


def test_the_files_of_format_1_still_open():
    opened, model = load_project(FIXTURES / "format-1.dlproject"), dl.load_model(FIXTURES / "format-1.dlmodel")
    expected = json.loads((FIXTURES / "format-1.json").read_text())
    assert [entry.label for entry in opened.entries] == ["first", "two weights", "sunspots"]
    assert (opened.notes, len(opened.races[0].race.results)) == ("<b>Notes</b> 温", 4)
    for entry, sse in zip(opened.entries, expected["sse"], strict=True):
        data, rows = entry.run.problem.dataset, entry.run.problem.dataset.split.training
        assert np.sum((entry.run.model.outputs(data.raw[rows]) - data.y[rows]) ** 2) == pytest.approx(sse)
    assert opened.searches[0].search.small.model.predict([[50, 2, "iron"]]) == pytest.approx(expected["small"])
    assert model.forecast(3).values == pytest.approx(expected["forecast"])


def test_a_damaged_project_is_refused_or_is_unharmed(project, saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    for place in random.integers(0, len(whole), 40):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]):
            saved.write_bytes(damaged)
            try:
                assert contents(load_project(saved)) == contents(project)
            except dl.DataError as error:
                assert "work.dlproject" in str(error)


def test_a_newer_project_and_a_pickled_array_are_refused(saved, tmp_path):
    def rewritten(name, content):
        with ZipFile(saved) as old, ZipFile(path := tmp_path / "other.dlproject", "w") as new:
            for member in old.namelist():
                new.writestr(member, content(old.read(member)) if member == name else old.read(member))
        return path

    with pytest.raises(dl.DataError, match="newer Descent Lab"):
        load_project(rewritten("project.json", lambda text: text.replace(b'"version": 2', b'"version": 3', 1)))
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    with pytest.raises(dl.DataError, match="pickle"):
        load_project(rewritten("arrays/0.npy", lambda _: (tmp_path / "objects.npy").read_bytes()))


def test_a_failed_write_leaves_the_earlier_file_whole(project, saved, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_project(replace(project, notes="newer"), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_kill_during_a_save_leaves_the_earlier_file_whole(saved):
    before = saved.read_bytes()
    saving = """if True:
        import sys, zipfile
        from descentlab.project.files.project_file import load_project, save_project
        zipfile.ZipFile.writestr = lambda *_: (print("half way", flush=True), sys.stdin.read())
        save_project(load_project(sys.argv[1]), sys.argv[1])"""
    with subprocess.Popen(
        [sys.executable, "-c", saving, saved], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().strip() == b"half way"
        process.kill()
    assert saved.read_bytes() == before


def test_a_model_file_gives_the_same_predictions_intervals_and_forecasts(tmp_path):
    data = sunspots()
    model = dl.autofit(data, small=True)
    model.save(tmp_path / "spots.dlmodel")
    loaded = dl.load_model(tmp_path / "spots.dlmodel")
    np.testing.assert_array_equal(loaded.predict_interval(data.raw), model.predict_interval(data.raw))
    np.testing.assert_array_equal(loaded.forecast(5)[:4], model.forecast(5)[:4])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d.update(version=3), "newer"),
        (lambda d: d.pop("networks"), "lacks 'networks'"),
        (lambda d: d["networks"][0]["layers"][0].pop(), "shapes"),
        (lambda d: d["inputs"][0].update(fill="__import__('os')"), "damaged"),
        (lambda d: d["targets"][0].update(column="Other"), "damaged"),
        (lambda d: d["series"]["step"].update(unit="fortnight"), "damaged"),
        (lambda d: d["target_scaling"].update(scale=[0]), "do not agree"),
    ],
)
def test_a_wrong_model_file_is_explained(tmp_path, change, words):
    document = json.loads((FIXTURES / "format-1.dlmodel").read_text())
    change(document)
    (path := tmp_path / "bad.dlmodel").write_text(json.dumps(document))
    with pytest.raises(dl.DataError, match=words):
        dl.load_model(path)


@pytest.mark.parametrize("kind", ["sincos", "sunspots", "file", "pasted", "formula", "two weights", "interrupted"])
def test_the_script_repeats_the_experiment_exactly(kind, tmp_path):
    path = write_plant(tmp_path / "it's \\ here.csv".replace("\\", "" if os.name == "nt" else "\\"))
    path.write_text(path.read_text().replace("Pressure", "'); raise SystemExit('"))
    formula = dl.Formula(expression="x*y", noise=0.1, count=50)
    sources = {
        "file": read_source(path, ReadOptions(last_line=60)),
        "pasted": read_source(path.read_bytes(), ReadOptions()),
        "formula": Source(formula.table(), formula=formula),
    }
    setup = suggested(sources[kind]) if kind in sources else built_in("sunspots" if kind == "sunspots" else "sincos")
    made = replace(setup, seed=3).experiment(prepare(setup.source.table, setup.recipe))
    if kind == "two weights":
        made = replace(made, start=finished(made).flat_weights + 0.1, free=(4, 2))
    run = finished(replace(made, stopping=replace(made.stopping, max_epochs=7)) if kind == "interrupted" else made)
    if kind == "interrupted":
        run = run.resumed(made.stopping)
        run.advance()
    names = {}
    exec(script(run, setup.source), names)
    assert names["run"].flat_weights.tolist() == run.flat_weights.tolist()


def test_a_format_1_project_keeps_its_own_rows_and_splits(tmp_path):
    """Version 0.1 trained on rows with no known input, which today's rules would leave out."""
    save_project(load_project(FIXTURES / "format-1-gaps.dlproject"), tmp_path / "again.dlproject")
    for path in (FIXTURES / "format-1-gaps.dlproject", tmp_path / "again.dlproject"):
        run = load_project(path).entries[0].run
        data = run.problem.dataset
        assert (data.split.validation.tolist(), data.split.test.tolist()) == (
            [14, 17, 24, 25, 27],
            [15, 22, 29, 31, 33],
        )
        errors = (run.model.outputs(data.raw) - data.y)[data.split.training]
        assert (run.sse, np.sum(errors**2), run.test_rmse) == pytest.approx((369.344152, 369.344152, 18.5080647))
    first, _, spots = (entry.run for entry in load_project(FIXTURES / "format-1.dlproject").entries)
    assert first.problem.dataset.split.test.tolist() == [5, 14, 15, 29, 31, 33]
    assert (first.test_rmse, spots.test_rmse) == pytest.approx((5.186884189118359, 0.1503800319336064))


def test_a_stored_run_does_not_depend_on_todays_rules_for_rows(project, saved, monkeypatch):
    for rule in ("selection.split_by_shares", "selection.split_by_names", "dataset.Scaling.standard"):
        monkeypatch.setattr(f"descentlab.data.{rule}", None)
    for before, after in zip(project.entries, load_project(saved).entries, strict=True):
        assert after.run.test_rmse == before.run.test_rmse


def test_a_project_of_any_size_that_was_saved_opens(project, saved, tmp_path, monkeypatch):
    monkeypatch.setattr("descentlab.project.files.project_file.MAX_GROWTH_BYTES", 1000)
    assert contents(load_project(saved)) == contents(project)
    with ZipFile(saved) as old, ZipFile(path := tmp_path / "packed.dlproject", "w", ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, old.read(member))
    with pytest.raises(dl.DataError, match="unpacking"):
        load_project(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["setup"]["recipe"]["roles"].__setitem__(0, "answer"),
        lambda d: d["runs"][0]["record"].update(ending=["bored", "Gave up."]),
        lambda d: d["runs"][1].update(free=[3, 9999]),
        lambda d: d["race"]["results"][0].update(heat=[-1, 7]),
        lambda d: d["search"]["trials"][0].update(rmse="low"),
        lambda d: d["search"]["small"]["inputs"][0].update(kind="colour"),
        lambda d: d.update(forecast={"steps": 10**9, "level": 0.95, "inputs": []}),
        lambda d: d.update(forecast={"steps": None, "level": 0.3, "inputs": []}),
        lambda d: d.update(
            forecast={"steps": 3, "level": 0.9, "inputs": [{"after": "", "column": "", "texts": [[-1, ""]]}]}
        ),
    ],
)
def test_what_could_not_be_shown_is_refused_on_opening(change, tmp_path):
    with ZipFile(FIXTURES / "format-1.dlproject") as old, ZipFile(path := tmp_path / "odd.dlproject", "w") as new:
        change(document := json.loads(old.read("project.json")))
        for member in old.namelist():
            new.writestr(member, json.dumps(document) if member == "project.json" else old.read(member))
    with pytest.raises(dl.DataError, match="damaged"):
        load_project(path)
