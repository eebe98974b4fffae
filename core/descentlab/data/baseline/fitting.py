"""Chooses a series' lags, and fits each target's link, seasons and rule to the values that may be learnt from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataError
from descentlab.data.baseline.baseline import TargetBaseline, other_places
from descentlab.data.baseline.clock import calendar_periods
from descentlab.data.baseline.rules import Wishes, fit_rule
from descentlab.data.baseline.seasons import FEWEST_CYCLES, fit_seasons, found_period, merged, total
from descentlab.data.links import PLAIN, Link, asked_link
from descentlab.data.recipe import Recipe
from descentlab.data.series import Series
from descentlab.data.variables import Variable, expand

FEWEST_VALUES = 3
_MOST_VALUES = 60_000  # Only the latest are used.
_MOST_SEASONAL_INPUTS = 60  # Each takes about as long as a target does.
ROOT = Link("root")
LOG = Link("log")
# Most positive series are forecast best by their fourth root. Another link must be more likely by e to this power.
_LINK_MARGIN = 12.0
_MOST_ZEROS = 0.1  # A series that is closed for no more than this share of its rows may still be taken as its root.


class Stretch(NamedTuple):
    """The steps of a series up to some time, with no step left out."""

    positions: Floats  # As the clock counts.
    targets: Floats  # (steps, targets), with NaN for a value that is missing or must not be learnt.
    others: Floats  # (steps, features of the other inputs)

    @classmethod
    def of(cls, series: Series, inputs: Sequence[Variable], targets: Sequence[str], learnt: Mask) -> "Stretch":
        """`learnt` says which rows of the timeline may be learnt from."""
        slots = series.timeline.slots
        last = slots[np.flatnonzero(learnt)[-1]]
        grid = np.arange(max(slots[0], last - _MOST_VALUES), last + 1)
        rows, is_there = series.rows_at(grid)
        values = np.column_stack(
            [np.where(is_there & learnt[rows], series.columns[name][rows], np.nan) for name in targets]
        )
        others = [inputs[place] for place in other_places(inputs, targets)]
        raw = [series.latest_at(variable.column, grid - variable.lag) for variable in others]
        features = expand(others, np.transpose(raw)) if others else np.empty((len(grid), 0))
        # Inputs that are not filled in may still have gaps.
        features = np.where(np.isnan(features), np.nanmean(features, axis=0), features)
        return cls((grid - slots[-1]).astype(float), values, features)


def periods_of(series: Series, recipe: Recipe, values: Floats) -> list[float]:
    """Those that were asked for, or else the calendar's, or else one that the values show."""
    if not recipe.seasons:
        return calendar_periods(series.timeline.step) or found_period(values)
    periods = sorted({float(period) for period in recipe.seasons} - {1.0})
    # A year is no whole number of days or weeks.
    calendar = calendar_periods(series.timeline.step)
    return [next((own for own in calendar if int(own) == period), period) for period in periods]


def check_seasons(recipe: Recipe, steps: int) -> None:
    if (longest := max(recipe.seasons, default=1)) > 1 and steps < FEWEST_CYCLES * longest:
        raise DataError(
            f"A season of {longest:,} steps needs {FEWEST_CYCLES * longest:,} values to learn from, not {steps:,}."
        )


def links_to_try(target: Variable, known: Floats, others: Floats, recipe: Recipe) -> list[Link]:
    """The first is the usual one. `others` has the other inputs' features for each of the `known` values."""
    if recipe.coding != "auto":
        return [asked_link(recipe.coding, known, target.name)]
    if target.floor != 0:
        return [PLAIN]
    if known.min() > 0:
        return [ROOT, LOG, PLAIN]
    return [PLAIN, ROOT] if _are_few_and_foretold(known == 0, others) else [PLAIN]


def _are_few_and_foretold(zeros: Mask, others: Floats) -> bool:
    """Whether a switch among the inputs accounts for most of the zeros."""
    switches = np.hstack([others == 0, others == 1])
    closures = switches[:, ~switches[~zeros].any(axis=0)]
    return bool(zeros.mean() <= _MOST_ZEROS and 2 * closures.any(axis=1).sum() > zeros.sum())


def fit_target(
    stretch: Stretch,
    target: int,
    column: str,
    links: Sequence[Link],
    periods: Sequence[float],
    wishes: Wishes,
    insist: bool,
) -> TargetBaseline:
    """With `insist`, a season is kept even if it looks like noise."""
    values = stretch.targets[:, target]
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < FEWEST_VALUES:
        raise DataError(
            f"A forecast needs at least {FEWEST_VALUES} values of “{column}” to learn from, not {len(known)}."
        )
    own = slice(known[0], known[-1] + 1)
    positions = stretch.positions[own]
    fitted = []
    for link in links:
        linked = link.apply(values[own])
        seasons = fit_seasons(linked, positions, periods, insist)
        # An input's own seasons are in the target's already, and would hide what its other movements do.
        kept = [season.period for season in seasons] if stretch.others.shape[1] <= _MOST_SEASONAL_INPUTS else []
        input_seasons = [fit_seasons(feature, positions, kept) for feature in stretch.others[own].T]
        others = (
            stretch.others[own] - np.reshape([total(each, positions) for each in input_seasons], (-1, len(positions))).T
        )
        shortest = round(seasons[0].period) if seasons else 1
        rule = fit_rule(linked - total(seasons, positions), others, wishes._replace(season=shortest))
        brought = [
            season.times(-slope) for each, slope in zip(input_seasons, rule.slopes, strict=True) for season in each
        ]
        fitted.append(TargetBaseline(column, link, seasons, merged([*seasons, *brought]), rule))

    def unlikelihood(baseline: TargetBaseline) -> float:
        stretched = baseline.link.stretch(values[values > 0])  # A root has no slope at 0.
        noise = max(baseline.rule.noise * stretched, 1e-12 * np.abs(values[known]).max(), 1e-300)
        return float(len(known) * np.log(noise) + _LINK_MARGIN * (baseline.link != links[0]))

    return min(fitted, key=unlikelihood)
