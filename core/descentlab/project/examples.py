"""Lessons and the papers' experiments, ready to run."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from descentlab.common.errors import OptionError
from descentlab.data.dataset import Dataset
from descentlab.data.formula import Formula
from descentlab.data.prepare import prepare
from descentlab.optimise.catalogue import choose
from descentlab.optimise.line_search.backtracking import Fixed
from descentlab.optimise.objective import TwiceDifferentiable
from descentlab.optimise.optimiser import Optimiser
from descentlab.optimise.stopping import Stopping
from descentlab.optimise.subspace import restricted
from descentlab.problems.landscapes import Landscape
from descentlab.project.function_setup import function_setup
from descentlab.project.guides import Guide
from descentlab.project.project import Project, RacePlan
from descentlab.project.setup import Setup, Source, built_in, suggested
from descentlab.project.starters import Starters
from descentlab.training.experiment import Experiment
from descentlab.training.race import Entrant
from descentlab.training.surface import largest_pair
from descentlab_resources import FOLDER

# In the order of a course: functions, then networks, then the papers' experiments.
EXAMPLES = (
    "momentum-valley",
    "newton-saddle",
    "local-minima",
    "scaling",
    "over-fitting",
    "mini-batches",
    "two-spirals",
    "sunspot-surface",
    "sunspot-gradient-norm",
    "sunspot-race",
    "sincos-methods",
)
# How far the paths start from the minimum, along the valley and across it.
_ALONG = 0.3
_ACROSS = 0.08


@dataclass(frozen=True)
class Example:
    name: str
    settings: dict[str, Any]

    @property
    def title(self) -> str:
        return str(self.settings["title"])

    @property
    def about(self) -> str:
        return str(self.settings["about"])

    @property
    def kind(self) -> str:
        """What F5 starts: a "race", several "runs", or "paths" over a slice."""
        return str(self.settings["kind"])

    @cached_property
    def guide(self) -> str:
        return (FOLDER / "examples" / f"{self.name}.md").read_text(encoding="utf-8")

    @property
    def printed(self) -> dict[str, str]:
        """The paper's own results, by entrant."""
        return {entrant["label"]: entrant["printed"] for entrant in self.settings["entrants"] if "printed" in entrant}

    def picture(self, is_dark: bool) -> Path:
        return FOLDER / "examples" / "pictures" / f"{self.name}-{'dark' if is_dark else 'light'}.png"

    @cached_property
    def setup(self) -> Setup:
        """Made once, since a source equals only itself."""
        settings = self.settings
        if "function" in settings:
            return function_setup(Landscape.from_dict(settings["function"])).overridden(settings)
        if "formula" in settings:
            formula = Formula.from_dict(settings["formula"])
            return suggested(Source(formula.table(), formula=formula)).overridden(settings)
        return built_in(settings["data"]).overridden(settings)

    def is_about(self, source: Source) -> bool:
        """Whether this is its own function or data, even if it has been through a file."""
        return _origin(source) == _origin(self.setup.source)

    def project(self) -> Project:
        starters = Starters.from_dict(self.settings.get("starters", {}))
        project = Project(self.setup, example=self.name, starters=starters)
        if self.kind != "race":
            return project
        custom = tuple(Entrant(e["label"], Optimiser.from_dict(e["optimiser"])) for e in self.settings["entrants"])
        return replace(project, plan=replace(RacePlan.from_dict(self.settings["plan"]), methods=(), custom=custom))

    def experiments(self, dataset: Dataset | None) -> dict[str, Experiment]:
        """The runs of an example that is not a race, by label."""
        if self.kind == "paths":
            return self._paths(self.setup.experiment(dataset))
        return {entrant["label"]: self._experiment(entrant, dataset) for entrant in self.settings["entrants"]}

    def _experiment(self, entrant: dict[str, Any], dataset: Dataset | None) -> Experiment:
        """An entrant's `architecture` and `recipe` hold only what differs from the example's."""
        usual = {"architecture": self.setup.architecture.to_dict(), "recipe": self.setup.recipe.to_dict()}
        changed = {group: usual[group] | entrant[group] for group in usual if group in entrant}
        setup = self.setup.overridden(entrant | changed)
        if setup.recipe != self.setup.recipe:
            dataset = prepare(setup.source.table, setup.recipe)
        return setup.experiment(dataset)

    def _paths(self, base: Experiment) -> dict[str, Experiment]:
        start = np.array(self.settings["weights"])
        pair = largest_pair(start)
        on_slice = restricted(base.problem.objective(), start, pair)
        assert isinstance(on_slice, TwiceDifferentiable)
        curvatures, directions = np.linalg.eigh(on_slice.hessian(start[list(pair)]))
        along, across = directions.T
        start[list(pair)] += _ALONG * along * np.sign(along[0]) + _ACROSS * across * np.sign(across[0])
        base = replace(base, start=start, free=pair, stopping=Stopping(max_epochs=self.settings["path_epochs"]))
        paths = {}
        for entrant in self.settings["entrants"]:
            search = Fixed(step=entrant["step"] / curvatures[-1]) if "step" in entrant else None
            paths[entrant["label"]] = replace(base, optimiser=choose(Optimiser.from_dict(entrant["optimiser"]), search))
        return paths


def _origin(source: Source) -> tuple[object, ...]:
    return source.function and source.function.landscape, source.formula, source.built_in, source.pattern


@cache
def example(name: str) -> Example:
    if name not in EXAMPLES:
        raise OptionError(f"There is no example {name!r}. Choose from {', '.join(EXAMPLES)}.")
    return Example(name, tomllib.loads((FOLDER / "examples" / f"{name}.toml").read_text(encoding="utf-8")))


def guide_of(project: Project) -> str:
    """Its own guide, or else that of its example. Empty if it has neither."""
    if project.worksheet.guide is not None:
        return project.worksheet.guide
    return example(project.example).guide if project.example else ""


def without_example(project: Project) -> Project:
    """For when a person turns to a table of their own. Whatever they have made or written stays."""
    if not project.example:
        return project
    fresh = example(project.example).project()
    sheet = project.worksheet
    if sheet.answers:
        sheet = sheet.following(Guide.of(guide_of(project)))  # So that each answer keeps its question.
    is_written_about = sheet.has_work or sheet.guide is not None
    return replace(
        project if is_written_about else project.without_example_results(),
        example="",
        worksheet=sheet,
        hide_labels=False,
        plan=RacePlan() if project.plan == fresh.plan else project.plan,
        starters=Starters() if project.starters == fresh.starters else project.starters,
    )
