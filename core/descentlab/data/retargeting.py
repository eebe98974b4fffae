"""The recipe that follows when a person chooses another column to predict."""

from dataclasses import replace

from descentlab.common.errors import DataError
from descentlab.data.leaks import is_made_from, sources_of
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role
from descentlab.data.series import timeline
from descentlab.data.series_signs import SHORTEST_SERIES, follows_its_past
from descentlab.data.spread_table import SpreadTable
from descentlab.reading.table import Column, Table


def with_target(table: Table, recipe: Recipe, target: Column) -> Recipe:
    """The old targets become inputs, unless they would give the new one away."""
    before = dict(zip(table.columns, recipe.roles, strict=True))
    if [column for column, role in before.items() if role == "target"] == [target]:
        return recipe
    roles = {column: _role_beside(target, column, role) for column, role in before.items()}
    if isinstance(table, SpreadTable) and recipe.series:
        # The future of the other series is no better known than that of the new target.
        others = set(table.targets) - {target.name}
        return replace(recipe, roles=tuple("ignored" if c.name in others else role for c, role in roles.items()))
    times = [column for column, role in roles.items() if role == "time"]
    if "input" not in roles.values():
        series = recipe.series
    else:
        # Without a time, the rows may just be sorted, so smoothness alone does not make them a series.
        series = bool(times or recipe.series) and before[target] != "time" and _follows_its_past(target, times)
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
