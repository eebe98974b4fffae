"""Carries a person's settings over from one reading of their data to the next."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.added_columns import add_column, added_columns
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_usual_classes
from descentlab.data.roles import Role
from descentlab.data.same_rows import on_same_lines, with_same_content
from descentlab.data.spread_table import SpreadTable
from descentlab.project.setup import Setup, Source, suggested
from descentlab.reading.options import Reading
from descentlab.reading.table import Column, Table

_NAMES_LISTED = 3


class Carried(NamedTuple):
    setup: Setup
    changes: tuple[str, ...] = ()  # Sentences on whatever could not be kept as it was.


def carried_over(source: Source, before: Setup, reloading: bool) -> Carried:
    """In `reloading` the file has changed. Otherwise it is being read in another way, or made from another formula."""
    table, changes = _with_added_columns(source.table, before.source.table)
    source = replace(source, table=table)
    # Neither the rows nor the columns of a long table are those of the spread one, nor of one that is transposed.
    is_reshaped = source.spread != before.source.spread or _is_transposed(source) != _is_transposed(before.source)
    if is_reshaped:
        recipe = _guessed_afresh(source, before.recipe)
    else:
        recipe = _recipe_after_reload(source, before) if reloading else _recipe_after_correction(source, before)
        recipe = _with_new_series(table, before, recipe)
    if _targets(table, recipe) != _targets(before.source.table, before.recipe):
        recipe = with_usual_classes(table, recipe)
    if reloading:
        changes += _changed_columns(before, table, recipe)
    excluded = () if is_reshaped else _same_rows(before, source)
    if (lost := len(before.recipe.excluded) - len(excluded)) > 0:
        was, it_is = ("was", "it is") if lost == 1 else ("were", "they are")
        changes.insert(0, f"{counted(lost, 'excluded row')} {was} changed or removed, so {it_is} no longer excluded.")
    setup = replace(before, source=source, recipe=replace(recipe, excluded=excluded))
    return Carried(setup.with_decay_following(before), tuple(changes))


def _is_transposed(source: Source) -> bool:
    return source.asked is not None and source.asked.transpose


def _targets(table: Table, recipe: Recipe) -> list[tuple[str, str]]:
    return [(each.name, each.kind) for each, role in zip(table.columns, recipe.roles, strict=True) if role == "target"]


def is_same_file(old: Source, new: Source) -> bool:
    """Whether they were read from the very same bytes."""
    if old.pasted or new.pasted:
        return old.pasted == new.pasted
    return old.stamp is not None and (old.path, old.stamp) == (new.path, new.stamp)


def is_same_table(old: Table, new: Table) -> bool:
    if (old.notes, old.n_rows, len(old.columns)) != (new.notes, new.n_rows, len(new.columns)):
        return False
    same_lines = np.array_equal(np.asarray(old.lines), np.asarray(new.lines))
    return same_lines and all(map(_is_same_column, old.columns, new.columns))


def _is_same_column(old: Column, new: Column) -> bool:
    if (old.name, old.kind, old.unit) != (new.name, new.kind, new.unit):
        return False
    return np.array_equal(old.values, new.values, equal_nan=old.kind in ("number", "time"))


def _with_added_columns(table: Table, old: Table) -> tuple[Table, list[str]]:
    changes = []
    for column in added_columns(old):
        try:
            table = add_column(table, column.name, column.formula)
        except DataError as error:
            changes.append(f"The added column “{column.name}” was dropped. {error}")
    return table, changes


def _same_rows(before: Setup, source: Source) -> tuple[int, ...]:
    old = before.source
    is_same_sheet = old.reading and source.reading and _place(old.reading) == _place(source.reading)
    have_lines = old.table.lines is not None and source.table.lines is not None
    find = on_same_lines if is_same_file(old, source) and is_same_sheet and have_lines else with_same_content
    return find(old.table, before.recipe.excluded, source.table)


def _place(reading: Reading) -> tuple[str | None, str | None]:
    return reading.used.member, reading.used.sheet


def _recipe_after_reload(source: Source, before: Setup) -> Recipe:
    """Roles go by name. A new column is ignored: it may be a prediction or a remark that was pasted beside the data."""
    old_roles = {
        column.name: role for column, role in zip(before.source.table.columns, before.recipe.roles, strict=True)
    }
    if not any(column.name in old_roles for column in source.table.columns):
        return _guessed_afresh(source, before.recipe)
    return replace(before.recipe, roles=tuple(old_roles.get(each.name, "ignored") for each in source.table.columns))


def _recipe_after_correction(source: Source, before: Setup) -> Recipe:
    """A column keeps its role if it comes out with the same name and kind."""
    old_columns = [(column.name, column.kind) for column in before.source.table.columns]
    new_columns = [(column.name, column.kind) for column in source.table.columns]
    if old_columns == new_columns or _is_only_respelt(before.source, source):
        return before.recipe
    # A formula's last column is always its target, whatever that column was before.
    old_roles = {} if source.formula else dict(zip(old_columns, before.recipe.roles, strict=True))
    kept = [old_roles.get(column) for column in new_columns]
    fresh = _guessed_afresh(source, before.recipe)
    if "target" not in kept:
        return fresh
    guessed: list[Role] = ["ignored" if role == "target" else role for role in fresh.roles]
    return replace(before.recipe, roles=tuple(role or guess for role, guess in zip(kept, guessed, strict=True)))


def _is_only_respelt(old: Source, new: Source) -> bool:
    """Another encoding gives the same columns other names."""
    if not (old.reading and new.reading):
        return False
    is_read_alike = replace(old.reading.used, encoding=None) == replace(new.reading.used, encoding=None)
    return is_read_alike and [each.kind for each in old.table.columns] == [each.kind for each in new.table.columns]


def _with_new_series(table: Table, before: Setup, recipe: Recipe) -> Recipe:
    """If every series of a long table was a target, so is one that has joined them."""
    old = before.source.table
    if not (isinstance(table, SpreadTable) and isinstance(old, SpreadTable)):
        return recipe
    were_targets = {each.name for each, role in zip(old.columns, before.recipe.roles, strict=True) if role == "target"}
    if not were_targets.issuperset(old.targets):
        return recipe
    targets = set(table.targets)
    given = zip(table.columns, recipe.roles, strict=True)
    return replace(recipe, roles=tuple("target" if column.name in targets else role for column, role in given))


def _guessed_afresh(source: Source, recipe: Recipe) -> Recipe:
    fresh = suggested(source).recipe
    return replace(recipe, roles=fresh.roles, series=fresh.series)


def _changed_columns(before: Setup, table: Table, recipe: Recipe) -> list[str]:
    old = {column.name: column for column in before.source.table.columns if not column.formula}
    new = {column.name: column for column in table.columns if not column.formula}
    if not old.keys() & new.keys():
        return ["No column has its old name, so the roles were guessed again."]
    ignored = [column.name for column, role in zip(table.columns, recipe.roles, strict=True) if role == "ignored"]
    groups = {
        "Gone": [name for name in old if name not in new],
        "New, and ignored": [name for name in ignored if name in new and name not in old],
        "Now read as another kind": [name for name in new if name in old and new[name].kind != old[name].kind],
    }
    return [f"{what}: {_listed(names)}." for what, names in groups.items() if names]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(f"“{name}”" for name in names[:_NAMES_LISTED]) + more
