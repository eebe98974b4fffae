"""Makes a project of its document and its arrays."""

from math import isfinite
from typing import Any

from descentlab.autofit.ensemble import Found
from descentlab.autofit.search import Search
from descentlab.autofit.trials import Trial
from descentlab.common.error_measures import MEASURES
from descentlab.common.options import checked_seed
from descentlab.data.dataset import Dataset
from descentlab.data.log_loss import Threshold
from descentlab.data.recipe import Recipe
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.model import Model
from descentlab.network.architecture import Architecture
from descentlab.optimise.catalogue import OPTIMISERS
from descentlab.optimise.optimiser import Optimiser
from descentlab.optimise.stopping import Stopping
from descentlab.problems.equation.plan import EquationPlan
from descentlab.problems.network_fit import NetworkFit, fit_of
from descentlab.problems.problem import Problem
from descentlab.project.examples import EXAMPLES
from descentlab.project.files import parts
from descentlab.project.files.archive import Arrays
from descentlab.project.files.datasets import dataset_from
from descentlab.project.files.documents import Document
from descentlab.project.files.equations import fit_from
from descentlab.project.files.forecast_requests import request_from
from descentlab.project.files.model_file import (
    coding_from,
    model_from,
    threshold_from,
)
from descentlab.project.files.unregistered import optimiser_from
from descentlab.project.files.what_ifs import what_if_from
from descentlab.project.files.worksheets import worksheet_from
from descentlab.project.naming import checked_name
from descentlab.project.project import Entry, ModelFile, Project, RaceEntry, RacePlan, SearchEntry
from descentlab.project.setup import Setup, Source
from descentlab.project.starters import Starters
from descentlab.training.experiment import Experiment
from descentlab.training.race import Race
from descentlab.training.run import Run


class ProjectReader:
    """Everything is checked here, so that a project that opens can also be shown."""

    def __init__(self, arrays: Arrays, document: Document) -> None:
        self._fetch = arrays.fetch
        self._document = document
        self._sources = [parts.source_from(stored, self._fetch) for stored in document["sources"]]
        self._datasets = [self._dataset(stored) for stored in document["datasets"]]

    def project(self) -> Project:
        document = self._document
        source, recipe = self._table(document["setup"])
        entries = tuple(map(self._run, document["runs"]))
        plan = document["setup"].get("equation")
        equation = EquationPlan.from_dict(plan) if plan and not source.function else None
        start = _start(source, document.get("start", ()))
        return Project(
            setup=Setup(source, recipe, *_settings_from(document["setup"]), start, equation),
            starters=Starters.from_dict(document.get("starters", {})),
            entries=entries,
            plan=_plan(document["plan"]),
            races=tuple(map(self._race, document["races"])),
            searches=tuple(map(self._search, document["searches"])),
            model_files=tuple(ModelFile(str(file["name"]), model_from(file["model"])) for file in document["models"]),
            notes=str(document["notes"]),
            worksheet=worksheet_from(document.get("worksheet"), self._fetch),
            what_ifs=tuple(map(what_if_from, document.get("what_ifs", ()))),
            forecast=request_from(document.get("forecast")),
            example=document["example"] if document["example"] in EXAMPLES else "",
            hide_labels=bool(document["hide_labels"]),
            measure=_measure(document.get("measure", "")),
            thresholds=tuple(
                (entry.run, _threshold_for(entry.run, stored))
                for entry, stored in zip(entries, document["runs"], strict=True)
                if stored["threshold"] is not None
            ),
        )

    def _table(self, stored: Any) -> tuple[Source, Recipe]:
        source = self._sources[stored["source"]]
        recipe = Recipe.from_dict(stored["recipe"])
        if len(recipe.roles) != len(source.table.columns):
            raise ValueError("its roles do not match its columns")
        return source, recipe

    def _dataset(self, stored: Any) -> tuple[Dataset, Source]:
        source, recipe = self._table(stored)
        return dataset_from(stored, source.table, recipe, self._fetch), source

    def _experiment(self, stored: Any) -> tuple[Experiment, Source]:
        start = None if stored["start"] is None else self._fetch(stored["start"])
        architecture, optimiser, stopping, seed = _settings_from(stored)
        problem, source = self._problem(stored, architecture)
        return Experiment(problem, optimiser, stopping, seed, start, tuple(map(int, stored["free"]))), source

    def _problem(self, stored: Any, architecture: Architecture) -> tuple[Problem, Source]:
        if "function" in stored:
            source = self._sources[stored["function"]]
            if source.function is None:
                raise ValueError("a run's function is a table")
            return source.function, source
        dataset, source = self._datasets[stored["dataset"]]
        if "equation_fit" in stored:
            return fit_from(stored["equation_fit"], EquationPlan.from_dict(stored["equation"]), dataset), source
        coding = dataset.coding
        if stored["target_scaling"]:
            coding = coding_from(stored["target_scaling"], dataset.inputs, dataset.targets)
        return NetworkFit(dataset, architecture, coding), source

    def _run(self, stored: Any) -> Entry:
        experiment, source = self._experiment(stored)
        return Entry(
            number=int(stored["number"]),
            colour=int(stored["colour"]),
            label=str(stored["label"]),
            run=_checked(Run(experiment, parts.record_from(stored["record"], self._fetch))),
            source=source,
            visible=bool(stored["visible"]),
            from_example=bool(stored["from_example"]),
            name=checked_name(stored.get("name", "")),
            is_dragged_example=bool(stored.get("dragged_example")),
        )

    def _race(self, stored: Any) -> RaceEntry:
        base, source = self._experiment(stored)
        race = Race(base, [*map(parts.entrant_from, stored["entrants"])], [*map(checked_seed, stored["seeds"])])
        heats = set(race.heats)
        for result in stored["results"]:
            if (heat := (result["entrant"], result["seed"])) not in heats:
                raise ValueError("a race has a result for a run that is not in it")
            outcome = result["outcome"]
            race.finish(heat, outcome if isinstance(outcome, str) else parts.record_from(outcome, self._fetch))
            if isinstance(run := race.results[heat], Run):
                _checked(run)
        given = tuple(map(checked_name, stored.get("names", ())))
        if len(given) not in (0, len(race.entrants)):
            raise ValueError("a race's names do not match its entrants")
        return RaceEntry(int(stored["number"]), race, source, bool(stored["from_example"]), given)

    def _search(self, stored: Any) -> SearchEntry:
        dataset, source = self._datasets[stored["dataset"]]
        search = Search(dataset, stored["seed"])
        search.best = self._found(stored["best"])
        search.small = self._found(stored["small"])
        search.trials = [
            Trial(str(t["stage"]), str(t["network"]), str(t["activation"]), float(t["decay"]), float(t["rmse"]))
            for t in stored["trials"]
        ]
        search.finished = bool(stored["finished"])
        return SearchEntry(int(stored["number"]), search, source)

    def _found(self, stored: Any) -> Found | None:
        if not stored:
            return None
        dataset, _ = self._datasets[stored["dataset"]]
        validation = CrossValidation(*map(self._fetch, stored["validation"])) if stored["validation"] else None
        return Found(dataset, _model_of(dataset, stored["model"]), validation and _fitting(validation, dataset))


def _fitting(validation: CrossValidation, dataset: Dataset) -> CrossValidation:
    folds, predicted = validation
    has_shapes = (folds.shape, predicted.shape) == (
        (len(dataset.y),),
        (len(dataset.y), len(dataset.classes or dataset.targets)),
    )
    if not (has_shapes and folds.dtype.kind == "i" and predicted.dtype.kind == "f" and 0 <= folds.max() < len(folds)):
        raise ValueError("a cross-validation does not match its data")
    return validation


def _start(source: Source, stored: Any) -> tuple[float, ...]:
    start = tuple(map(float, stored))
    if len(start) != (source.function.size if source.function else 0) or not all(map(isfinite, start)):
        raise ValueError("its start does not suit its function")
    return start


def _measure(stored: Any) -> str:
    if stored not in ("", *MEASURES):
        raise ValueError("its measure of error is unknown")
    return str(stored)


def _plan(stored: Any) -> RacePlan:
    methods = tuple(key for key in stored["methods"] if key in OPTIMISERS)
    return RacePlan(**stored["settings"], methods=methods, custom=tuple(map(parts.entrant_from, stored["custom"])))


def _model_of(dataset: Dataset, stored: Any) -> Model:
    model = model_from(stored)
    own, given = ([v.features for v in (*each.inputs, *each.targets)] for each in (model, dataset))
    if own != given or (model.series_end is None) != (dataset.series is None):
        raise ValueError("a model of Auto-fit does not match its data")
    return model


def _threshold_for(run: Run, stored: Any) -> Threshold:
    if not (run.problem.has_errors and len(fit_of(run).dataset.classes) == 2):
        raise ValueError("a run has a threshold that does not suit it")
    return threshold_from(stored)


def _checked(run: Run) -> Run:
    if run.record.trail.latest.weights.shape != (len(run.experiment.free) or run.problem.size,):
        raise ValueError("a run's weights do not fit its network")
    return run


def _settings_from(stored: Any) -> tuple[Architecture, Optimiser, Stopping, int]:
    return (
        Architecture.from_dict(stored["architecture"]),
        optimiser_from(stored["optimiser"]),
        Stopping.from_dict(stored["stopping"]),
        checked_seed(stored["seed"]),
    )
