"""Turns a project into its document, and stores the arrays that the document names."""

from dataclasses import asdict

from descentlab.autofit.ensemble import Found
from descentlab.data.dataset import Dataset
from descentlab.model.model import Model
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.network_fit import network_of
from descentlab.project.files import parts
from descentlab.project.files.archive import Arrays
from descentlab.project.files.datasets import dataset_document
from descentlab.project.files.documents import Document
from descentlab.project.files.equations import fit_document
from descentlab.project.files.forecast_requests import request_document
from descentlab.project.files.model_file import (
    model_document,
    target_coding_document,
    threshold_document,
)
from descentlab.project.files.worksheets import worksheet_document
from descentlab.project.project import Entry, Project, RaceEntry, SearchEntry
from descentlab.project.setup import Setup, Source
from descentlab.training.experiment import Experiment


class ProjectWriter:
    def __init__(self, arrays: Arrays, project: Project) -> None:
        self._store = arrays.store
        self._project = project
        self._sources = project.sources()
        self._datasets: dict[tuple[Dataset, Source], int] = {}

    def document(self) -> Document:
        project = self._project
        setup = project.setup
        plan = project.plan
        return {
            "setup": {"source": self._sources.index(setup.source), "recipe": setup.recipe.to_dict()} | _settings(setup),
            "start": setup.start,
            "starters": project.starters.to_dict(),
            "runs": [self._run(entry) for entry in project.entries],
            "plan": {"settings": plan.to_dict(), "methods": plan.methods, "custom": [*map(parts.entrant, plan.custom)]},
            "races": [self._race(entry) for entry in project.races],
            "searches": [self._search(entry) for entry in project.searches],
            "models": [{"name": file.name, "model": self._model(file.model)} for file in project.model_files],
            "notes": project.notes,
            "worksheet": worksheet_document(project.worksheet, self._store),
            "what_ifs": [asdict(each) for each in project.what_ifs],
            "forecast": request_document(project.forecast),
            "example": project.example,
            "hide_labels": project.hide_labels,
            "measure": project.measure,
            "datasets": [
                {"source": self._sources.index(source)} | dataset_document(dataset, self._store)
                for dataset, source in self._datasets
            ],
            "sources": [parts.source(source, self._store) for source in self._sources],
        }

    def _model(self, model: Model) -> Document:
        return model_document(self._project.as_chosen(model))

    def _dataset(self, dataset: Dataset, source: Source) -> int:
        return self._datasets.setdefault((dataset, source), len(self._datasets))

    def _experiment(self, experiment: Experiment, source: Source) -> Document:
        return _settings(Setup.of(experiment, source)) | {
            **self._problem(experiment, source),
            "start": None if experiment.start is None else self._store(experiment.start),
            "free": experiment.free,
        }

    def _problem(self, experiment: Experiment, source: Source) -> Document:
        if source.function:
            return {"function": self._sources.index(source)}
        if isinstance(own := experiment.problem, EquationFit):
            return {"dataset": self._dataset(own.dataset, source), "equation_fit": fit_document(own)}
        fit = network_of(experiment)
        return {
            "dataset": self._dataset(fit.dataset, source),
            "target_scaling": None if fit.coding is fit.dataset.coding else target_coding_document(fit.coding),
        }

    def _run(self, entry: Entry) -> Document:
        run = entry.run.copy()
        if not run.record.ending:
            run.stop()
        return self._experiment(run.experiment, entry.source) | {
            "number": entry.number,
            "colour": entry.colour,
            "label": entry.label,
            "name": entry.name,
            "visible": entry.visible,
            **threshold_document(self._project.threshold_of(entry.run)),
            "from_example": entry.from_example,
            "dragged_example": entry.is_dragged_example,
            "record": parts.record(run.record, self._store),
        }

    def _race(self, entry: RaceEntry) -> Document:
        race = entry.race
        return self._experiment(race.base, entry.source) | {
            "number": entry.number,
            "from_example": entry.from_example,
            "names": entry.given_names,
            "entrants": [*map(parts.entrant, race.entrants)],
            "seeds": race.seeds,
            "results": [
                {
                    "entrant": entrant,
                    "seed": seed,
                    "outcome": result if isinstance(result, str) else parts.record(result.record, self._store),
                }
                for (entrant, seed), result in race.results.copy().items()
            ],
        }

    def _search(self, entry: SearchEntry) -> Document:
        search = entry.search
        return {
            "number": entry.number,
            "dataset": self._dataset(search.dataset, entry.source),
            "seed": search.seed,
            "finished": search.finished,
            "best": self._found(search.best, entry.source),
            "small": self._found(search.small, entry.source),
            "trials": [trial._asdict() for trial in search.trials.copy()],
        }

    def _found(self, found: Found | None, source: Source) -> Document | None:
        return found and {
            "dataset": self._dataset(found.dataset, source),
            "model": self._model(found.model),
            "validation": found.validation and [*map(self._store, found.validation)],
        }


def _settings(setup: Setup) -> Document:
    return {
        "architecture": setup.architecture.to_dict(),
        "optimiser": setup.optimiser.to_dict(),
        "stopping": setup.stopping.to_dict(),
        "seed": setup.seed,
        "equation": setup.equation and setup.equation.to_dict(),
    }
