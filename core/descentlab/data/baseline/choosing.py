"""Gives a series' data set its baseline and its bounds, and says what was chosen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Mask
from descentlab.data.baseline.baseline import Baseline, TargetBaseline
from descentlab.data.baseline.clock import Clock, period_name
from descentlab.data.baseline.fitting import Stretch, check_seasons, fit_target, links_to_try, periods_of
from descentlab.data.baseline.rules import Wishes
from descentlab.data.bounds import about_bounds, with_natural_bounds
from descentlab.data.dataset import Dataset
from descentlab.data.decision import Decision
from descentlab.data.links import LINK_NAMES, PLAIN
from descentlab.data.series import Series
from descentlab.data.variables import Variable, encode
from descentlab.reading.notes import listed
from descentlab.reading.table import UTC

_ANY_TIME = 1e15  # The margins of the time, which is never unusual.
_CLEAR_DRIFT = 1.0  # A drift is spoken of if it is this many times its own uncertainty.


def with_baseline(whole: Dataset) -> Dataset:
    """Fitted to the values up to the last training row, of which none is a test row."""
    dataset = with_bounds(whole)
    series = _series(dataset)
    recipe = dataset.recipe
    stretch = Stretch.of(series, dataset.inputs, [target.column for target in dataset.targets], learnt_rows(dataset))
    check_seasons(recipe, int(np.ptp(series.timeline.slots)) + 1)
    parts = []
    for i, (target, values) in enumerate(zip(dataset.targets, stretch.targets.T, strict=True)):
        known = values[~np.isnan(values)]
        links = links_to_try(target, known, stretch.others[~np.isnan(values)], recipe) if len(known) else [PLAIN]
        periods = periods_of(series, recipe, values) if len(known) else []
        parts.append(fit_target(stretch, i, target.column, links, periods, _wishes(dataset), bool(recipe.seasons)))
    following = {part.column for part in parts if part.follows_level}
    inputs = tuple(_with_room(variable) if variable.column in following else variable for variable in dataset.inputs)
    raw = dataset.raw
    clock = None
    if any(part.seasons for part in parts):
        clock = Clock.of(series.timeline)
        inputs = (*inputs, _time_input(dataset))
        raw = np.column_stack([raw, encode(series.times)])
    decisions = tuple(_decisions(parts, dataset))
    return replace(
        dataset,
        inputs=inputs,
        raw=raw,
        baseline=Baseline(inputs, tuple(parts), clock),
        decisions=(*dataset.decisions, *decisions),
        notes=(*dataset.notes, *(decision.text for decision in decisions)),
    )


def refitted(dataset: Dataset, baseline: Baseline, learnt: Mask) -> Baseline:
    """With the same links, but with everything else learnt from only these rows of the timeline."""
    series = _series(dataset)
    stretch = Stretch.of(series, baseline.inputs, [part.column for part in baseline.targets], learnt)
    parts = []
    for i, part in enumerate(baseline.targets):
        periods = periods_of(series, dataset.recipe, stretch.targets[:, i]) if baseline.clock else []
        parts.append(
            fit_target(stretch, i, part.column, [part.link], periods, _wishes(dataset), bool(dataset.recipe.seasons))
        )
    return replace(baseline, targets=tuple(parts))


def with_bounds(whole: Dataset) -> Dataset:
    if not whole.recipe.bounded:
        return whole
    columns = [_series(whole).columns[target.column][learnt_rows(whole)] for target in whole.targets]
    pairs = zip(whole.targets, columns, strict=True)
    targets = tuple(with_natural_bounds(target, own[~np.isnan(own)], is_series=True) for target, own in pairs)
    decisions = about_bounds(targets)
    notes = (*whole.notes, *(decision.text for decision in decisions))
    return replace(whole, targets=targets, decisions=(*whole.decisions, *decisions), notes=notes)


def learnt_rows(dataset: Dataset) -> Mask:
    """Of the timeline: the training rows, and the rows before them that only serve as lags."""
    series = _series(dataset)
    learnt: Mask = np.arange(len(series.timeline.slots)) <= series.rows[dataset.split.training[-1]]
    learnt[series.rows[np.r_[dataset.split.validation, dataset.split.test]]] = False
    return learnt


def _series(dataset: Dataset) -> Series:
    assert dataset.series is not None
    return dataset.series


def _wishes(dataset: Dataset) -> Wishes:
    lags = [variable.lag for variable in dataset.inputs if variable.column == dataset.targets[0].column]
    return Wishes(range(lags[0], lags[-1] + 1), 1, dataset.recipe.baseline, dataset.recipe.drift)


def _with_room(lag: Variable) -> Variable:
    """A rule that follows the level is at home beyond the range that it has seen."""
    width = lag.high - lag.low
    return lag._replace(margin_below=min(width, lag.low) if lag.low >= 0 else width, margin_above=width)


def _time_input(dataset: Dataset) -> Variable:
    series = _series(dataset)
    times = encode(series.times[dataset.split.training[[0, -1]]])
    name = series.timeline.name
    while any(variable.column == name for variable in dataset.inputs):
        name += " (time)"
    kind = "time" if series.times.dtype.kind == "M" else "number"
    units = [dataset.table[column].unit for column in series.time_columns]
    zone = next((unit for unit in units if unit.startswith(UTC)), "")
    low, high = times.tolist()
    return Variable(name, low, high, kind, zone, margin_below=_ANY_TIME, margin_above=_ANY_TIME, gives_season=True)


def _decisions(parts: Sequence[TargetBaseline], dataset: Dataset) -> list[Decision]:
    """One for each choice, which names the targets that it holds for."""
    step = _series(dataset).timeline.step
    choices: dict[tuple[str, str, str, object], list[str]] = {}
    for part in parts:
        made: list[tuple[str, str, str, object]] = []
        if part.link != PLAIN:
            made.append((f"Scale: the {LINK_NAMES[part.link.kind]}", "Learn it as it is", "coding", "plain"))
        if part.seasons:
            names = listed([f"a {period_name(season.period, step)}" for season in part.seasons])
            made.append((f"Seasons: {names}", "No seasons", "seasons", (1,)))
        if not part.follows_level or dataset.recipe.baseline == "level":
            made.append(("Level: steady, so forecasts return to the mean", "Follow the changes", "baseline", "changes"))
        else:
            made.append(
                ("Level: changing, so forecasts go on from the latest values", "Hold it steady", "baseline", "level")
            )
            if dataset.recipe.drift and abs(part.rule.drift) > _CLEAR_DRIFT * part.rule.drift_error:
                made.append((f"Drift: {'upward' if part.rule.drift > 0 else 'downward'}", "No drift", "drift", False))
        for choice in made:
            choices.setdefault(choice, []).append(f"“{part.column}”")
    return [
        Decision(f"{words}{'' if len(names) == len(parts) else f', for {listed(names)}'}.", label, {setting: value})
        for (words, label, setting, value), names in choices.items()
    ]
