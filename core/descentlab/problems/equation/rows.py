"""The data set of an equation: its own columns, and every row that has them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from descentlab.common.errors import DataError
from descentlab.data.bounds import with_margins
from descentlab.data.dataset import Dataset
from descentlab.data.describe import describe
from descentlab.data.equation import Equation, Names
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role
from descentlab.data.selection import rows_named, select_rows
from descentlab.data.unused_columns import with_notes_on_unused
from descentlab.reading.table import Table

_COMPARING_GROUPS = (
    " To compare groups, fit each with the other rows excluded. Or add a column g that is 1 in one group and 0 "
    "elsewhere, and write (a + d*g) for a parameter a, so that d is the difference."
)


def names_of(table: Table, recipe: Recipe) -> Names:
    def having(*roles: Role) -> list[str]:
        return [column.name for column, given in zip(table.columns, recipe.roles, strict=True) if given in roles]

    return Names([column.name for column in table.columns], having("time", "input"), having("target"))


def rows_for(equation: Equation, table: Table, recipe: Recipe, also: Collection[str] = ()) -> Dataset:
    """Of the recipe it takes the weights, groups, split column and excluded rows. `also` are more inputs.

    Nothing is filled in or set aside as wild, and only the test rows that a split column names are held out.
    """
    for name in (*equation.columns, equation.target):
        if table[name].kind not in (("number",) if name == equation.target else ("number", "time")):
            advice = "" if name == equation.target else _COMPARING_GROUPS
            raise DataError(f"“{name}” does not hold numbers, so an equation cannot use it.{advice}")
    own: dict[str, Role] = dict.fromkeys((*equation.columns, *also), "input")
    own[equation.target] = "target"
    roles = tuple(
        own.get(column.name, role if role in ("weight", "group", "split") else "ignored")
        for column, role in zip(table.columns, recipe.roles, strict=True)
    )
    as_it_is = Recipe(validation=0, test=0, missing_inputs="drop", coding="plain", drop_wild=False, bounded=False)
    recipe = replace(as_it_is, roles=roles, excluded=recipe.excluded, split_seed=recipe.split_seed)
    selection = with_notes_on_unused(select_rows(table, recipe), table, recipe)
    dataset = describe(table, recipe, selection._replace(split=selection.split.pooled()))
    if equation.logarithm and len(bad := np.flatnonzero(dataset.y[:, 0] <= 0)):
        raise DataError(
            f"“{equation.target}” is 0 or less in {rows_in_words(dataset, bad.tolist())}, so it has no logarithm "
            "there. Exclude those rows, or write the equation for the column itself."
        )
    return replace(dataset, inputs=with_margins(dataset.inputs, dataset.raw, dataset.split.training)).with_scalings()


def rows_in_words(dataset: Dataset, rows: list[int]) -> str:
    return rows_named(dataset.table, dataset.table_rows[rows].tolist())
