"""Keeps an added column from giving the target away, which would make a useless model look perfect."""

from collections.abc import Sequence

from descentlab.common.errors import DataError
from descentlab.data.column_formula import ColumnFormula
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role
from descentlab.reading.table import Column, Table


def check_no_leak(inputs: Sequence[Column], targets: Sequence[Column], recipe: Recipe) -> None:
    for target in targets:
        for column in inputs:
            if column.formula and is_made_from(column, target):
                raise DataError(
                    f"The input “{column.name}” is worked out from the target “{target.name}”, so it gives the "
                    "answer away. Ignore that column."
                )
        inputs_are_earlier = recipe.series and recipe.input_lags
        if target.formula and not inputs_are_earlier and sources_of(target) <= _revealed_by(inputs):
            names = " and ".join(f"“{name}”" for name in sorted(sources_of(target)))
            raise DataError(
                f"The target “{target.name}” is worked out from {names} alone, which the inputs give, so there is "
                "nothing to learn. Ignore such an input, or choose another target."
            )


def sources_of(column: Column) -> set[str]:
    """The original columns behind a column, which for one of those is itself."""
    return set(ColumnFormula.of(column.formula).sources) if column.formula else {column.name}


def is_made_from(column: Column, target: Column) -> bool:
    """A target such as log(Yield) stands for Yield. Of Yield / Area, Area alone tells nothing."""
    behind = sources_of(target)
    if len(behind) == 1:
        return behind <= sources_of(column)
    holds_its_formula = "".join(target.formula.split()) in "".join(column.formula.split())
    return holds_its_formula and behind <= sources_of(column)


def usual_role(added: Column, targets: Sequence[Column]) -> Role:
    """An added column is an input, unless it may tell of a target. Here a doubt is enough."""
    tells = any(sources_of(target) <= sources_of(added) for target in targets)
    return "ignored" if tells else "input"


def with_usual_roles(table: Table, roles: Sequence[Role]) -> tuple[Role, ...]:
    """The roles, with each added column that has no other job given its usual one."""
    given = list(zip(table.columns, roles, strict=True))
    targets = [column for column, role in given if role == "target"]
    return tuple(
        usual_role(column, targets) if column.formula and role in ("input", "ignored") else role
        for column, role in given
    )


def _revealed_by(inputs: Sequence[Column]) -> set[str]:
    """The original columns that are inputs, as they are or through a formula in that column alone."""
    return {name for sources in map(sources_of, inputs) if len(sources) == 1 for name in sources}
