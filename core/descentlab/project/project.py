"""All of a person's work, as one value: settings, runs, races, Auto-fit's searches, model files and notes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from descentlab.common.error_measures import MEASURES, RMSE, ErrorMeasure
from descentlab.common.errors import OptionError
from descentlab.common.options import Options, option
from descentlab.common.public import ForUsers
from descentlab.data.classes import Classes
from descentlab.data.dataset import Dataset
from descentlab.data.log_loss import Threshold
from descentlab.data.recipe import Recipe
from descentlab.network.architecture import Architecture
from descentlab.optimise.catalogue import LINE_SEARCHES, choose, describe
from descentlab.optimise.direction import DirectionMethod
from descentlab.problems.network_fit import NetworkFit, network_of
from descentlab.project.forecast_request import ForecastRequest
from descentlab.project.naming import Contender, checked_name, distinct, names, traits_of
from descentlab.project.setup import BUILT_IN, Setup, Source, built_in_settings
from descentlab.project.starters import Starters
from descentlab.project.what_if import WhatIf
from descentlab.project.worksheet import Worksheet
from descentlab.reading.table import Table
from descentlab.training.race import Entrant, Race
from descentlab.training.run import Run

if TYPE_CHECKING:
    from descentlab.autofit.search import Search
    from descentlab.model.model import Model


@dataclass(frozen=True, eq=False)
class Entry:
    """A run in the table of runs."""

    number: int
    colour: int
    label: str
    run: Run
    source: Source
    visible: bool = True
    from_example: bool = False  # If so, running the example makes it again, and losing it loses nothing.
    name: str = ""  # The one that a person gave it, which takes the place of one made from its label and settings.
    is_dragged_example: bool = False  # An example's run that a drag has changed. Running the example replaces it.

    def as_own(self, **changes: Any) -> "Entry":
        """Changed by a person in a way that running the example must not undo."""
        return replace(self, from_example=False, is_dragged_example=False, **changes)


@dataclass(frozen=True, eq=False)
class RaceEntry:
    number: int
    race: Race
    source: Source
    from_example: bool = False
    given_names: tuple[str, ...] = ()  # If there are any, one for each entrant, which is "" where its label holds.

    @property
    def names(self) -> list[str]:
        given = self.given_names or ("",) * len(self.race.entrants)
        return [name or entrant.label for name, entrant in zip(given, self.race.entrants, strict=True)]

    def renamed(self, entrant: int, name: str) -> "RaceEntry":
        """Raises OptionError if another entrant has that name."""
        given = list(self.given_names or ("",) * len(self.race.entrants))
        given[entrant] = checked_name(name)
        entry = replace(self, given_names=tuple(given), from_example=False)
        if len(set(entry.names)) < len(given):
            raise OptionError(f"Another entrant is called “{entry.names[entrant]}”. Choose another name.")
        return entry


@dataclass(frozen=True, eq=False)
class SearchEntry:
    """One press of Auto-fit, with the models that it found."""

    number: int
    search: "Search"
    source: Source


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model that was opened from a file, without the data that it was fitted to."""

    name: str
    model: "Model"


@dataclass(frozen=True, kw_only=True)
class RacePlan(Options):
    methods: tuple[str, ...] = ("momentum", "cg-pr", "bfgs", "lm")
    custom: tuple[Entrant, ...] = ()  # Entrants with settings of their own.

    seeds: int = option(10, "Seeds", "How many sets of starting weights every entrant runs from.", low=1, high=1000)
    sizes: tuple[int, ...] = option(
        (),
        "Hidden sizes",
        "Race each entrant with one hidden layer of each of these sizes, such as 3, 8, 20.",
        low=1,
        high=10_000,
        blank="as in Setup",
    )
    line_search: str | None = option(
        None,
        "Line search",
        "One search for every ticked method that takes one.",
        choices={key: search.title for key, search in LINE_SEARCHES.items()},
        blank="each its own",
    )

    def entrants(self, setup: Setup) -> list[Entrant]:
        entrants = []
        for key in self.methods:
            optimiser = choose(key)
            if not can_race(key, setup):
                continue
            if isinstance(optimiser, DirectionMethod):
                optimiser = choose(optimiser, self.line_search)
            entrants.append(Entrant(describe(optimiser), optimiser))
        entrants += [_suited(entrant, setup) for entrant in self.custom]
        if self.sizes and not (setup.source.function or setup.equation):
            entrants = [_with_size(entrant, size, setup) for entrant in entrants for size in self.sizes]
        if not entrants:
            raise OptionError("Tick at least one method.")
        # A ticked method may also have been added from Setup, and then runs only once.
        kept = list({each._replace(variant=each.variant or setup.architecture): each for each in entrants}.values())
        return [each._replace(label=name) for each, name in zip(kept, entrant_names(kept, setup), strict=True)]


def can_race(method: str, setup: Setup) -> bool:
    """A function has no residuals, which some methods need."""
    function = setup.source.function
    return function is None or issubclass(function.offers, choose(method).needs)


def entrant_names(entrants: Iterable[Entrant], setup: Setup) -> list[str]:
    contenders = [
        Contender(each.label, each.optimiser, traits_of(each.optimiser) | traits_of(each.variant or setup.architecture))
        for each in (_suited(entrant, setup) for entrant in entrants)
    ]
    return distinct(names(contenders))


def _suited(entrant: Entrant, setup: Setup) -> Entrant:
    """On a function it goes without the network with which it was added."""
    return entrant._replace(variant=None) if setup.source.function else entrant


def _with_size(entrant: Entrant, size: int, setup: Setup) -> Entrant:
    architecture = entrant.variant if isinstance(entrant.variant, Architecture) else setup.architecture
    return entrant._replace(variant=replace(architecture, hidden=(size,)))


@dataclass(frozen=True, repr=False)
class Project(ForUsers):
    """What a project file holds: its `runs`, its `models`, and the person's `notes` as text."""

    for_users = ("models", "notes", "runs")

    setup: Setup
    entries: tuple[Entry, ...] = ()
    plan: RacePlan = field(default_factory=RacePlan)
    races: tuple[RaceEntry, ...] = ()
    searches: tuple[SearchEntry, ...] = ()
    model_files: tuple[ModelFile, ...] = ()
    notes: str = ""
    worksheet: Worksheet = field(default_factory=Worksheet)
    example: str = ""
    hide_labels: bool = False  # So that a student can guess which run is which.
    measure: str = ""  # The key of the measure of error that was chosen, if one was.
    # The thresholds that were chosen for models of two classes. The runs and models themselves stay as they were
    # made, so that nothing has to be judged again.
    thresholds: "tuple[tuple[Run | Model, Threshold], ...]" = ()
    starters: Starters = field(default_factory=Starters)
    what_ifs: tuple[WhatIf, ...] = ()  # One for each set of columns that the profiler has been used on.
    forecast: ForecastRequest = field(default_factory=ForecastRequest)

    def __repr__(self) -> str:
        return f"<Project on {self.setup.source.table.name}; runs: {len(self.runs)}, models: {len(self.models)}>"

    @property
    def runs(self) -> list[Run]:
        """In the order of the table of runs. Each has its own `model`."""
        return [self._run_as_chosen(entry.run) for entry in self.entries]

    @property
    def models(self) -> "list[Model]":
        """Each Auto-fit's best model and its small one, earliest first, and then those opened from files."""
        found = [each.model for entry in self.searches for each in (entry.search.best, entry.search.small) if each]
        return [self.as_chosen(model) for model in (*found, *(file.model for file in self.model_files))]

    @property
    def error_measure(self) -> ErrorMeasure:
        """Until one is chosen, it is that in which a built-in set's results were printed, or else the mean error."""
        built_in = self.setup.source.built_in
        printed = built_in_settings(built_in).get("measure") if built_in in BUILT_IN else None
        return MEASURES[self.measure or printed or RMSE.key]

    def run_names(self) -> dict[Entry, str]:
        """Unless a person has named it, a run is named by what differs among the runs of its table."""
        found: dict[Entry, str] = {}
        for source in {entry.source for entry in self.entries}:
            entries = [entry for entry in self.entries if entry.source is source]
            automatic = names([Contender.of_run(entry.label, entry.run.experiment) for entry in entries])
            found |= {entry: entry.name or name for entry, name in zip(entries, automatic, strict=True)}
        return found

    def threshold_of(self, run_or_model: "Run | Model") -> Threshold | None:
        """None if none has been chosen, so that its own holds."""
        return dict(self.thresholds).get(run_or_model)

    def as_chosen(self, model: "Model") -> "Model":
        threshold = self.threshold_of(model)
        if threshold is None:
            return model
        from descentlab.model.score_notes import rescored

        results = (each for entry in self.searches for each in (entry.search.best, entry.search.small) if each)
        found = next((each for each in results if each.model is model), None)
        chosen = model.with_cut(threshold)
        return rescored(chosen, found.dataset, found.validation) if found else chosen

    def _run_as_chosen(self, run: Run) -> Run:
        if (threshold := self.threshold_of(run)) is None:
            return run
        fit = replace(network_of(run), coding=Classes(2, threshold))
        return Run(replace(run.experiment, problem=fit), run.record)

    def with_threshold(self, run_or_model: "Run | Model", threshold: Threshold | None) -> "Project":
        chosen = dict(self.thresholds) | {run_or_model: threshold}
        return replace(self, thresholds=tuple((each, own) for each, own in chosen.items() if own is not None))

    def dataset_of(self, table: Table, recipe: Recipe) -> Dataset | None:
        """The data set on which a run or a race has used these, so that new runs get the very same rows."""
        problems = [*(entry.run.problem for entry in self.entries), *(entry.race.base.problem for entry in self.races)]
        known = [problem.dataset for problem in problems if isinstance(problem, NetworkFit)]
        return next((dataset for dataset in known if dataset.origin == (table, recipe)), None)

    def sources(self) -> list[Source]:
        results: list[Entry | RaceEntry | SearchEntry] = [*self.entries, *self.races, *self.searches]
        return list(dict.fromkeys([self.setup.source, *(result.source for result in results)]))

    def without_example_results(self) -> "Project":
        entries = tuple(entry for entry in self.entries if not entry.from_example)
        return replace(self, entries=entries, races=tuple(entry for entry in self.races if not entry.from_example))

    def with_race(self, race: Race, source: Source, from_example: bool = False) -> "Project":
        return replace(self, races=(*self.races, RaceEntry(_next_number(self.races), race, source, from_example)))

    def with_search(self, search: "Search", source: Source) -> "Project":
        return replace(self, searches=(*self.searches, SearchEntry(_next_number(self.searches), search, source)))

    def with_run(
        self, run: Run, label: str, source: Source, colour: int | None = None, from_example: bool = False
    ) -> "Project":
        """The run gets the next number, and the first colour that no other run of its data has."""
        used = {entry.colour for entry in self.entries if entry.source is source}
        if colour is None or colour in used:
            colour = min(set(range(len(used) + 1)) - used)
        entry = Entry(_next_number(self.entries), colour, label, run, source, from_example=from_example)
        return replace(self, entries=(*self.entries, entry))


def _next_number(results: Iterable[Entry | RaceEntry | SearchEntry]) -> int:
    return max((result.number for result in results), default=0) + 1
