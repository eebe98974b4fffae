"""Finds columns that give a row's class away: copies of the target, and inputs that only come to be known with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.classes import FEWEST_TO_LEARN, as_positions
from descentlab.data.decision import Decision, is_it_known_in_time
from descentlab.data.keys import Keys, content_keys, count_distinct, labels_of
from descentlab.data.recipe import Recipe
from descentlab.data.variables import encode
from descentlab.reading.notes import listed
from descentlab.reading.table import Column, Table

_FIRST_ROWS = (100, 5000)  # Most columns show in so few that they are no copy.
_FEWEST_ROWS = 30
_FEWEST_OUTSIDE_COMMONEST = 10  # Fewer rows are told from the rest by chance, if there are many inputs.
_ROWS_EXAMINED = 2000
# Shares of the mistakes of always guessing the commonest class that one input alone avoids.
_ALMOST_ALL = 0.9
_FAR_FROM_ALL = 0.65
_MOST_GIVEAWAYS = 3  # With more, or with half of the inputs, the classes are simply easy to tell apart.


def renames_classes(column: Column, target: Column) -> bool:
    """Whether it has one value for each class and no other, wherever both are known."""
    for rows in map(slice, (*_FIRST_ROWS, None)):
        own, labels = (replace(each, values=each.values[rows]) for each in (column, target))
        known = ~(own.missing | labels.missing)
        values, classes = (content_keys([each.values[known]], int(known.sum())) for each in (own, labels))
        pairs = content_keys([own.values[known], labels.values[known]], len(values))
        if not count_distinct(values) == count_distinct(classes) == count_distinct(pairs):
            return False
    return bool(len(classes) - np.bincount(labels_of(classes)).max(initial=0) >= FEWEST_TO_LEARN)


def without_copies(table: Table, recipe: Recipe) -> Recipe:
    """The recipe, with the inputs ignored that are its classes under other names, unless there are no others."""
    if not recipe.classes or recipe.roles.count("target") != 1:
        return recipe
    target = table.columns[recipe.roles.index("target")]
    given = zip(table.columns, recipe.roles, strict=True)
    roles = tuple("ignored" if role == "input" and renames_classes(column, target) else role for column, role in given)
    return replace(recipe, roles=roles) if "input" in roles else recipe


def about_giveaways(inputs: Sequence[Column], target: Column, rows: Indices, keys: Keys) -> list[Decision]:
    """A question on each input that alone tells the class of these rows, where the others are far from doing so."""
    sample = _sample(target, rows)
    rows = rows[sample]
    classes = as_positions(replace(target, values=target.values[rows])).values.astype(np.intp)
    # Repeats stay in one half, or any measurement would seem to tell their class.
    in_first = labels_of(keys[sample]) % 2 == 0
    mistakes = len(classes) - np.bincount(classes).max()
    if len(rows) < _FEWEST_ROWS or mistakes < _FEWEST_OUTSIDE_COMMONEST or in_first.all():
        return []

    def avoided(values: Floats) -> float:
        wrong = sum(_mistakes(values, classes, half) for half in (in_first, ~in_first))
        return float(1 - wrong / mistakes)

    columns = [replace(column, values=column.values[rows]) for column in inputs]
    by_blanks = np.array([avoided(c.missing.astype(float)) if c.missing.any() else 0.0 for c in columns])
    shares = np.maximum(by_blanks, [avoided(_on_a_line(column)) for column in columns])
    telling = np.flatnonzero(shares >= _ALMOST_ALL).tolist()
    others = np.delete(shares, telling)
    are_few = len(telling) == 1 or 0 < len(telling) <= min(_MOST_GIVEAWAYS, len(others) - 1)
    if not (are_few and len(others) and others.max() <= _FAR_FROM_ALL):
        return []
    return [_question([inputs[i] for i in telling], by_blanks[telling] >= _ALMOST_ALL, target)]


def _question(columns: Sequence[Column], by_blanks: Mask, target: Column) -> Decision:
    names = tuple(column.name for column in columns)
    signs = [
        f"whether “{name}” is blank" if blank else f"“{name}”" for name, blank in zip(names, by_blanks, strict=True)
    ]
    tell = "tells" if len(names) == 1 else "each tell"
    text = f"{listed(signs)} {tell} “{target.name}” almost perfectly, and no other input comes near that."
    return is_it_known_in_time(text[0].upper() + text[1:], names)


def _sample(target: Column, rows: Indices) -> Indices:
    """Positions among the rows. Only common classes are thinned, so that a rare one keeps rows enough to tell."""
    labels = labels_of(content_keys([target.values[rows]], len(rows)))
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    most = _ROWS_EXAMINED // len(members)
    return np.concatenate([own[:: len(own) // most + 1] for own in members])


def _on_a_line(column: Column) -> Floats:
    """Ranks, with blanks far beyond them. Categories are in an order of no meaning."""
    values = (
        content_keys([column.values], len(column.values)) if column.values.dtype == object else encode(column.values)
    )
    return np.where(column.missing, 3.0 * len(values), labels_of(values))


def _mistakes(values: Floats, classes: Indices, learnt: Mask) -> int:
    """Of the other rows, when each gets the commonest class of the nearest value among the `learnt` ones."""
    levels, places = np.unique(values[learnt], return_inverse=True)
    counts = np.zeros((len(levels), classes.max() + 1), np.int32)
    np.add.at(counts, (places, classes[learnt]), 1)
    nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, values[~learnt])
    return int(np.count_nonzero(counts.argmax(axis=1)[nearest] != classes[~learnt]))
