"""`prepare` for programmers: columns by name, with whatever is left out guessed as the window guesses it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from descentlab.common.calling import takes_one_table
from descentlab.common.errors import DataError
from descentlab.common.frames import name_of
from descentlab.data import prepare as from_recipe
from descentlab.data.added_columns import original
from descentlab.data.dataset import Dataset
from descentlab.data.giveaways import without_copies
from descentlab.data.leaks import with_usual_roles
from descentlab.data.months import stack_months
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_classes, with_usual_classes
from descentlab.data.roles import Role, guess_roles
from descentlab.data.spread_table import LongLayout, SpreadTable
from descentlab.data.spreading import as_names
from descentlab.data.when_to_spread import spread_if_meant
from descentlab.reading.table import Table

_NAMES_SUGGESTED = 12


@takes_one_table
def prepare(
    table: Any,
    *,
    target: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] | None = None,
    time: str | Sequence[str] | None = None,
    split: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    weight: str | Sequence[str] | None = None,
    exclude: Iterable[int] = (),
    classes: bool | None = None,
    series: bool | None = None,
    lags: int | None = None,
    input_lags: int | None = None,
    horizon: int | None = None,
    seasons: int | Sequence[int] | None = None,
    baseline: str = "auto",
    drift: bool = True,
    validation: float = 0.15,
    test: float = 0.15,
    shuffle: bool = True,
    split_seed: int = 0,
    missing_inputs: str = "fill",
    scaling: bool = True,
    coding: str = "auto",
    drop_wild: bool = True,
    find_repeats: bool = True,
    find_zeros: bool = True,
    find_leaks: bool = True,
    bounded: bool = True,
) -> Dataset:
    """Make a table ready for `train`, `compare` and `autofit`. What is left as None is guessed, as in the window.

    table           What `read_table` gave, or a pandas or polars frame. An index of times counts as a column.
    target, inputs  The names of the columns to predict, and to predict from.
    time            The column, or columns, that give the time of a series.
    split           A column that says "train", "validation" or "test". It takes the place of the shares.
    group           A column, such as a specimen's id. Rows that share its value are held out together. [] is none.
    weight          A column of row weights. A row of weight 2 counts as that row twice. It is never guessed.
    exclude         Rows to leave out, counted from 0.
    classes         Whether the target holds classes. Words do, and so do a few whole numbers that look like codes.
    series          Whether to predict the target from its own past. Giving any of the next four implies it.
    lags            How many earlier values of the target are inputs.
    input_lags      How many earlier values of each input are used. None uses its value at the target's own time.
    horizon         How many steps the target lies after the latest lag; 1 if None.
    seasons         The lengths of its cycles in steps, such as 12 or (24, 168). 1 means none.
    baseline        Whether the simple forecast that a network corrects follows the "changes", returns to a steady
                    "level", or is "none"; or "auto".
    drift           Whether a steady rise or fall may go on in a forecast.
    validation      The share of rows that decides when training stops.
    test            The share of rows that only judges the result.
    shuffle         Whether rows are held out at random, by `split_seed`. Otherwise the last rows are.
    missing_inputs  "fill" with the median or commonest value, or "drop" the row.
    scaling         Whether to bring inputs and targets to mean 0 and deviation 1 on the training rows.
    coding          Whether to learn the target itself ("plain"), its fourth "root", "log" or "logit"; or "auto".
    drop_wild       Whether a target or an input that is far from what all the other rows suggest is left out.
    find_repeats    Whether copies, and rows that are nearly the same, are held out only together.
    find_zeros      Whether 0 in an input means missing, where it stands far below all that input's other values.
    find_leaks      Whether the notes and the verdict question an input that gives the target away.
    bounded         Whether predictions keep to the target's natural bounds, such as 0 for a count.

    A long table of several series is first spread, as by `spread_series`, unless `series` is False. `group` then
    names the columns that tell the series apart, and a name such as "Sales" stands for all the columns made from it.

    >>> data = dl.prepare(dl.built_in_table("sunspots"), target="Sunspots", inputs=[], time="Year", lags=12)
    >>> data.targets[0].name, len(data.inputs)
    ('Sunspots', 12)
    """
    if not isinstance(table, Table):
        from descentlab.reading.frames import as_table  # It loads the reader, which a built-in table does not need.

        table = as_table(table, "prepare")
        target, inputs, time, split, group, weight = (
            _as_labelled(table, labels) for labels in (target, inputs, time, split, group, weight)
        )
    if target is None and inputs is None and time is None:
        table = stack_months(table) or table
    excluded = tuple(exclude) if isinstance(exclude, Iterable) else (exclude,)
    implies_series = any(each is not None for each in (lags, input_lags, horizon, seasons))
    is_series = implies_series if series is None else bool(series)
    # An empty list of times asks for the rows in their order. Weights and a split are given to the long rows.
    may_spread = (
        series is not False and not classes and (time is None or len(time) > 0) and (is_series or not (weight or split))
    )
    if may_spread:
        layout = LongLayout(as_names(target), as_names(time), as_names(group))
        # Where rows are held out at random, a time beside a group has no other use.
        is_meant = is_series or bool(time and group and shuffle)
        made = spread_if_meant(table, layout, excluded, is_series=is_meant)
        if not isinstance(made, SpreadTable) or isinstance(table, SpreadTable):
            table = made
        elif is_meant or not set(made.layout.by) & set(as_names(inputs)):
            inputs = None if inputs is None else _still_there(as_names(inputs), table, made)
            table = made
            excluded = ()
            group = None
    if isinstance(table, SpreadTable):
        target = None if target is None else table.names_for(as_names(target))
        inputs = None if inputs is None else table.names_for(as_names(inputs))
    # A column such as Count, or one that was added, might be guessed to be the target.
    unweighted = original(_without(_without(table, weight), group))
    may_be_plain = not (is_series or time)
    has_inputs = inputs is None or len(inputs) > 0
    guess = guess_roles(unweighted, may_be_curve=may_be_plain, minds_order=may_be_plain and has_inputs)
    if series is None:
        series = guess.series or is_series
    given: dict[Role, str | Sequence[str] | None] = {
        "target": target,
        "input": inputs,
        "time": time,
        "split": split,
        "group": group,
        "weight": weight,
    }
    named = {role: [names] if isinstance(names, str) else names for role, names in given.items() if names is not None}
    guessed: dict[str, Role] = {column.name: "ignored" for column in table.columns}
    guessed |= {column.name: role for column, role in zip(unweighted.columns, guess.roles, strict=True)}
    # A series that stands beside the target, in a spread or a published table, is no better known in the future.
    was_input = any(guessed.get(name) == "input" for name in named.get("target", ()))
    keeps_old_target = not series or (was_input and not isinstance(table, SpreadTable))
    is_other_channel = any(name in guess.responses for name in named.get("target", ()))
    roles = _roles(guessed, named, keeps_old_target=keeps_old_target and not is_other_channel)
    recipe = Recipe(
        roles=with_usual_roles(table, roles) if inputs is None else roles,
        excluded=excluded,
        series=series,
        lags=lags,
        seasons=() if seasons is None else (seasons,) if isinstance(seasons, int) else tuple(seasons),
        baseline=baseline,
        drift=drift,
        input_lags=input_lags,
        horizon=1 if horizon is None else horizon,
        validation=validation,
        test=test,
        shuffle=shuffle,
        split_seed=split_seed,
        missing_inputs=missing_inputs,
        scaling=scaling,
        coding=coding,
        drop_wild=drop_wild,
        find_repeats=find_repeats,
        find_zeros=find_zeros,
        find_leaks=find_leaks,
        bounded=bounded,
    )
    if classes is not None:
        recipe = with_classes(table, recipe, classes)
    elif not is_series and coding == "auto":
        recipe = with_usual_classes(table, recipe)
    if inputs is None:
        recipe = without_copies(table, recipe)
    # A series of classes that was asked for outright is refused, and not dropped in silence.
    return from_recipe.prepare(table, replace(recipe, series=True) if is_series else recipe)


def _as_labelled(table: Table, labels: Any) -> str | list[str] | None:
    """A frame's columns may be labelled by numbers or by tuples."""
    if labels is None:
        return None
    is_one_tuple = isinstance(labels, tuple) and any(column.name == name_of(labels) for column in table.columns)
    if isinstance(labels, str) or is_one_tuple or not isinstance(labels, Iterable):
        return name_of(labels)
    return list(map(name_of, labels))


def _still_there(names: Sequence[str], long: Table, wide: SpreadTable) -> list[str]:
    """The names, without those of columns that spreading used up or left out with a note."""
    own = {column.name for column in wide.columns}
    gone = {column.name for column in long.columns if not own.issuperset(wide.names_for([column.name]))}
    return [name for name in names if name not in gone]


def _without(table: Table, names: str | Sequence[str] | None) -> Table:
    left_out = [names] if isinstance(names, str) else names or ()
    return replace(table, columns=tuple(c for c in table.columns if c.name not in left_out) or table.columns)


def _roles(
    guessed: Mapping[str, Role], named: Mapping[Role, Sequence[str]], *, keeps_old_target: bool
) -> tuple[Role, ...]:
    """Naming the columns of a role takes that role from all others."""
    roles: dict[str, Role] = {name: "ignored" if role in named else role for name, role in guessed.items()}
    if "target" in named and "input" not in named and keeps_old_target:
        # The column that was guessed to be the target is then an ordinary one.
        roles |= {name: "input" for name, role in guessed.items() if role == "target"}
    seen: set[str] = set()
    for role, names in named.items():
        for name in names:
            if name not in roles:
                near = get_close_matches(str(name), roles, 3) or list(roles)[:_NAMES_SUGGESTED]
                raise DataError(f"There is no column “{name}”. Did you mean {', '.join(f'“{n}”' for n in near)}?")
            if name in seen:
                raise DataError(f"The column “{name}” was given two roles.")
            roles[name] = role
            seen.add(name)
    return tuple(roles.values())
