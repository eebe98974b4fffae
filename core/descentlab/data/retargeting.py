"""The recipe that follows when a person chooses another column to predict."""

from collections import Counter
from dataclasses import replace

import numpy as np

from descentlab.common.errors import DataError
from descentlab.data.bookkeeping import is_clock, moves_evenly
from descentlab.data.class_signs import holds_classes
from descentlab.data.giveaways import without_copies
from descentlab.data.leaks import is_made_from, sources_of
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role, guess_roles
from descentlab.data.series import timeline
from descentlab.data.series_signs import SHORTEST_SERIES, follows_its_past
from descentlab.data.shuffled import shuffled_time
from descentlab.data.spread_table import SpreadTable
from descentlab.data.time_axis import joined_times
from descentlab.reading.table import Column, Table

_LASTING = 0.4  # Classes that last change less than this share as often as they would by chance.


def with_target(table: Table, recipe: Recipe, target: Column) -> Recipe:
    """The old targets become inputs, unless they would give the new one away."""
    return after_new_roles(table, _with_target(table, recipe, target), recipe)


def after_new_roles(table: Table, recipe: Recipe, before: Recipe) -> Recipe:
    """If the target is another column than before, its kind is guessed again, and its copies are ignored."""
    is_same = [role == "target" for role in recipe.roles] == [role == "target" for role in before.roles]
    return recipe if is_same else without_copies(table, with_usual_classes(table, recipe))


def with_usual_classes(table: Table, recipe: Recipe) -> Recipe:
    """The recipe, with a guess at whether its target holds classes."""
    given = list(zip(table.columns, recipe.roles, strict=True))
    targets = [column for column, role in given if role == "target"]
    inputs = [column for column, role in given if role == "input"]
    if len(targets) != 1 or (targets[0].kind == "number" and (table.textbook or not inputs)):
        return replace(recipe, classes=False)
    return with_classes(table, recipe, holds_classes(targets[0], inputs))


def with_classes(table: Table, recipe: Recipe, classes: bool) -> Recipe:
    """Classes are never a series. Where they last for many steps of time, the latest rows are held out."""
    if not classes:
        return replace(recipe, classes=False)
    given = list(zip(table.columns, recipe.roles, strict=True))
    times = [column for column, role in given if role == "time"]
    lasts = bool(times) and any(_lasts(column, times) for column, role in given if role == "target")
    return replace(recipe, classes=True, series=False, shuffle=recipe.shuffle and not lasts)


def with_series(table: Table, recipe: Recipe) -> Recipe:
    """After Time series was ticked or cleared: the clock that a curve runs along is the time of a series."""
    old: Role = "input" if recipe.series else "time"
    new: Role = "time" if recipe.series else "input"
    if recipe.series and (timing := shuffled_time(table)):
        given = zip(table.columns, recipe.roles, strict=True)
        return replace(recipe, roles=tuple(new if role == old and c.name in timing else role for c, role in given))
    if new in recipe.roles:
        return recipe
    for at, (column, role) in enumerate(zip(table.columns, recipe.roles, strict=True)):
        if role == old and is_clock(column) and moves_evenly(column.values) and not table.textbook:
            return replace(recipe, roles=(*recipe.roles[:at], new, *recipe.roles[at + 1 :]))
    return recipe


def _lasts(target: Column, times: list[Column]) -> bool:
    """Whether a row's class is mostly that of the row before. A row that was held out at random would be given away."""
    labels = target.values[joined_times(times)[1].argsort(kind="stable")]
    labels = labels[labels != ""] if labels.dtype == object else labels[~np.isnan(labels)]
    shares = np.array(list(Counter(labels.tolist()).values())) / max(len(labels), 1)
    changes = np.count_nonzero(labels[1:] != labels[:-1])
    # Classes that each come in one stretch could not be learnt from the earlier rows alone.
    return bool(2 * len(shares) <= changes < _LASTING * (1 - shares @ shares) * len(labels))


def _with_target(table: Table, recipe: Recipe, target: Column) -> Recipe:
    before = dict(zip(table.columns, recipe.roles, strict=True))
    if [column for column, role in before.items() if role == "target"] == [target]:
        return recipe
    roles = {column: _role_beside(target, column, role) for column, role in before.items()}
    if isinstance(table, SpreadTable) and recipe.series:
        # The future of the other series is no better known than that of the new target.
        others = set(table.targets) - {target.name}
        return replace(recipe, roles=tuple("ignored" if c.name in others else role for c, role in roles.items()))
    if before[target] == "ignored" and target.name in (channels := guess_roles(table).responses):
        # One channel of an experiment is no better known than another.
        roles |= {column: "ignored" for column, role in before.items() if role == "target" and column.name in channels}
    times = [column for column, role in roles.items() if role == "time"]
    if "input" not in roles.values():
        series = recipe.series
    else:
        # Without a time, the rows may just be sorted, so smoothness alone does not make them a series.
        series = bool(times or recipe.series) and before[target] != "time" and _follows_its_past(target, times)
        series = series and (recipe.series or not shuffled_time(table))
    return replace(recipe, roles=tuple(roles.values()), series=series)


def _role_beside(target: Column, column: Column, role: Role) -> Role:
    if column is target:
        return "target"
    if role not in ("input", "target"):
        return role
    if is_made_from(column, target):
        return "ignored"
    if role == "target" and (column.kind == "text" or sources_of(column) & sources_of(target)):
        return "ignored"
    return "input"


def _follows_its_past(target: Column, times: list[Column]) -> bool:
    if target.kind != "number":
        return False
    try:
        line = timeline(times, len(target.values), ~target.missing)
    except DataError:
        return False
    is_long_enough = (~target.missing[line.order]).sum() >= SHORTEST_SERIES
    return bool(is_long_enough) and follows_its_past(target.values[line.order], line.slots, line.step)
