"""The changes that a drag makes to a project. Runs keep their numbers and colours, and are ready to be trained anew."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.optimise.catalogue import describe
from descentlab.optimise.dials import Dial, reading, turned
from descentlab.problems.landscapes import Landscape
from descentlab.project.project import Entry, Project
from descentlab.project.setup import Source
from descentlab.training.experiment import Experiment
from descentlab.training.run import Run

_DIGITS = 3  # Of a setting that is changed in proportion to another.


def with_start(project: Project, numbers: Sequence[int], old: Floats, new: Floats) -> Project:
    """The runs with these numbers start at `new`, and so does Setup if it started at `old`."""
    if np.array_equal(project.setup.start, old):
        project = replace(project, setup=replace(project.setup, start=tuple(new.tolist())))
    return _with_runs(project, {entry: replace(entry.run.experiment, start=new) for entry in _among(project, numbers)})


def readings(dial: Dial, entries: Sequence[Entry]) -> dict[Entry, float]:
    """For those of the runs that have this setting, in their order."""
    found = {entry: reading(dial, entry.run.experiment.optimiser, entry.run.history) for entry in entries}
    return {entry: value for entry, value in found.items() if value is not None}


def with_dial(project: Project, numbers: Sequence[int], dial: Dial, value: float) -> Project:
    """The last of these runs that has the setting gets this value. Wherever its method is set, that follows too.

    The others' rates and dampings change in proportion, so that they stay as different as they were. A momentum may
    be 0, and so only those that were equal follow.
    """
    before = readings(dial, _among(project, numbers))
    if not before:
        return project
    *_, lead = before.values()
    if dial == "momentum":
        values = {entry: value for entry, own in before.items() if own == lead}
    else:
        values = {entry: float(f"{own / lead * value:.{_DIGITS}g}") for entry, own in before.items()}
    experiments = {
        entry: replace(entry.run.experiment, optimiser=turned(dial, entry.run.experiment.optimiser, own))
        for entry, own in values.items()
    }
    successors = {entry.run.experiment.optimiser: each.optimiser for entry, each in experiments.items()}
    setup = replace(project.setup, optimiser=successors.get(project.setup.optimiser, project.setup.optimiser))
    starters = replace(project.starters, others=tuple(successors.get(each, each) for each in project.starters.others))
    return _with_runs(replace(project, setup=setup, starters=starters), experiments)


def with_landscape(project: Project, landscape: Landscape) -> Project:
    """For other settings of the open function. The runs that are in sight move over to it, from the same starts."""
    if not project.setup.source.function:
        return project
    source = Source.of_function(landscape)
    function = source.function
    assert function is not None
    experiments = {
        entry: replace(entry.run.experiment, problem=function, start=entry.run.start)
        for entry in project.entries
        if entry.visible and entry.source is project.setup.source
    }
    return _with_runs(replace(project, setup=replace(project.setup, source=source)), experiments)


def _among(project: Project, numbers: Sequence[int]) -> list[Entry]:
    """Only runs of the open data. Until new data is ready, the sliders on show are still those of the old."""
    by_number = {entry.number: entry for entry in project.entries if entry.source is project.setup.source}
    return [by_number[number] for number in numbers if number in by_number]


def _with_runs(project: Project, experiments: Mapping[Entry, Experiment]) -> Project:
    """Raises OptionError if one of them cannot be trained."""

    def reworked(entry: Entry) -> Entry:
        experiment = experiments[entry]
        label = entry.label
        # A label that was made from the optimiser is made again. One that was chosen stays.
        if f"{label},".startswith(f"{(described := describe(entry.run.experiment.optimiser))},"):
            label = describe(experiment.optimiser) + label.removeprefix(described)
        changed = entry.as_own(run=Run(experiment), label=label, source=project.setup.source)
        return replace(changed, is_dragged_example=entry.from_example or entry.is_dragged_example)

    return replace(project, entries=tuple(reworked(e) if e in experiments else e for e in project.entries))
