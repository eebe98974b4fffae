"""The care that measured targets need: their scale, their natural bounds, and setting wild values aside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.bounds import about_bounds, with_margins, with_natural_bounds
from descentlab.data.classes import about_classes
from descentlab.data.dataset import Dataset, take
from descentlab.data.decision import Decision
from descentlab.data.describe import describe
from descentlab.data.first_look import first_look
from descentlab.data.giveaways import about_giveaways
from descentlab.data.keys import count_distinct
from descentlab.data.links import LINK_NAMES, PLAIN, Link, asked_link, links_worth_trying
from descentlab.data.other_units import about_other_units
from descentlab.data.scaling import Scaling
from descentlab.data.selection import Cell
from descentlab.data.slips import about_wild
from descentlab.data.variables import expand

_FARTHEST_INPUT = 30.0  # In deviations. A test row that lies further off must not overflow the distances.


class Care(NamedTuple):
    links: tuple[Link, ...]  # For each target.
    wild: Mask  # As the data set's `y`.


def needs_care(dataset: Dataset) -> bool:
    """Series and classes have their own ways. A textbook's table stays as it is unless a scale is asked for."""
    recipe = dataset.recipe
    return not (recipe.series or recipe.classes) and (not dataset.table.textbook or recipe.coding in LINK_NAMES)


def finds_wild(dataset: Dataset) -> bool:
    return dataset.recipe.drop_wild and not dataset.table.textbook


def links_to_try(dataset: Dataset, target: int, known: Floats) -> list[Link]:
    variable = dataset.targets[target]
    if dataset.recipe.coding != "auto":
        return [asked_link(dataset.recipe.coding, known, variable.name)]
    return links_worth_trying(known, with_natural_bounds(variable, known).ceiling)


def care_at_first_sight(whole: Dataset) -> Care:
    """Test rows play no part in what is decided about the others. Those that a split column names are all kept."""
    learnt = whole.split.pooled().training
    x = standardised_inputs(whole)
    wild = np.zeros(whole.y.shape, bool)
    links = []
    for target, values in enumerate(whole.y.T):
        is_known = ~np.isnan(values)
        rows = learnt[is_known[learnt]]
        tried = links_to_try(whole, target, values[rows])
        link, wild[rows, target] = first_look(take(x, rows), values[rows], whole.keys[rows], tried)
        # A slip can hide a scale, as one of 160 hides the logit of a percentage.
        if finds_wild(whole) and (better := links_to_try(whole, target, values[rows[~wild[rows, target]]])) != tried:
            link = first_look(take(x, rows), values[rows], whole.keys[rows], better).link
        links.append(link)
        if len(tests := whole.split.test) and "split" not in whole.recipe.roles:
            rows = np.flatnonzero(is_known)
            among_all = first_look(take(x, rows), values[rows], whole.keys[rows], [link]).wild
            wild[np.intersect1d(rows[among_all], tests, assume_unique=True), target] = True
    return Care(tuple(links), wild & finds_wild(whole))


def standardised_inputs(dataset: Dataset) -> Floats:
    """Of all rows, whether or not the network is to see them so."""
    x = expand(dataset.inputs, dataset.raw)
    scaling = dataset.x_scaling if dataset.scaled else Scaling.standard(take(x, dataset.split.training))
    standard = scaling.apply(x)
    return standard.clip(-_FARTHEST_INPUT, _FARTHEST_INPUT, out=standard)


def cared_for(whole: Dataset, care: Care) -> Dataset:
    """The data set without its wild values, with its links, bounds and margins, and with the words for all that."""
    dataset = _without_wild(whole, care.wild) if care.wild.any() else whole
    learnt = dataset.split.pooled().training
    targets = dataset.targets
    if dataset.recipe.bounded:
        columns = [own[~np.isnan(own)] for own in take(dataset.y, learnt).T]
        sets = count_distinct(dataset.keys[learnt])
        targets = tuple(with_natural_bounds(t, own, sets) for t, own in zip(targets, columns, strict=True))
    decisions = (
        *_about_other_units(dataset),
        *_about_wild(whole, care.wild),
        *_about_links(dataset, care.links),
        *about_bounds(targets),
    )
    return replace(
        dataset,
        inputs=with_margins(dataset.inputs, dataset.raw, _one_of_each_set(dataset)),
        targets=targets,
        links=care.links if any(link != PLAIN for link in care.links) else (),
        given_scaling=dataset.x_scaling,
        decisions=(*dataset.decisions, *decisions),
        notes=(*dataset.notes, *(decision.text for decision in decisions)),
    )


def with_class_care(dataset: Dataset) -> Dataset:
    """Classes have no scale, bounds or wild values. The inputs get their margins, and what is odd gets a note."""
    target = dataset.targets[0]
    is_of_numbers = dataset.table[target.column].kind == "number" and not dataset.table.textbook
    decisions = about_classes(target, dataset.y, dataset.table_rows, is_of_numbers)
    if dataset.recipe.find_leaks and not dataset.table.textbook:
        inputs = [dataset.table[variable.column] for variable in dataset.inputs]
        decisions += about_giveaways(inputs, dataset.table[target.column], dataset.table_rows, dataset.keys)
    return replace(
        dataset,
        inputs=with_margins(dataset.inputs, dataset.raw, _one_of_each_set(dataset)),
        decisions=(*dataset.decisions, *decisions),
        notes=(*dataset.notes, *(decision.text for decision in decisions)),
    )


def _one_of_each_set(dataset: Dataset) -> Indices:
    rows = dataset.split.training
    return np.sort(rows[np.unique(dataset.keys[rows], return_index=True)[1]])


def _without_wild(whole: Dataset, wild: Mask) -> Dataset:
    assert whole.selection is not None
    cells = tuple(Cell(int(whole.table_rows[row]), int(target)) for row, target in np.argwhere(wild))
    nothing_left = np.asarray((wild | np.isnan(whole.y)).all(axis=1))
    dataset = describe(whole.table, whole.recipe, whole.selection._replace(wild=cells).without(nothing_left))
    return replace(dataset, scaled=whole.scaled, flat=whole.flat, named=whole.named)


def _about_other_units(dataset: Dataset) -> list[Decision]:
    if not dataset.recipe.find_leaks or dataset.table.textbook:
        return []
    inputs = [dataset.table[variable.column] for variable in dataset.inputs]
    targets = [dataset.table[variable.column] for variable in dataset.targets]
    return [question for target in targets for question in about_other_units(inputs, target, dataset.table_rows)]


def _about_wild(whole: Dataset, wild: Mask) -> list[Decision]:
    decisions = []
    for target, own in zip(whole.targets, wild.T, strict=True):
        if rows := tuple(sorted(whole.table_rows[own].tolist())):
            decisions.append(about_wild(whole.table, target.name, rows))
    return decisions


def _about_links(dataset: Dataset, links: Sequence[Link]) -> list[Decision]:
    why = "since its errors are more even on that scale" if dataset.recipe.coding == "auto" else "as was asked"
    return [
        Decision(
            f"“{target.name}” is learnt as its {LINK_NAMES[link.kind]}, {why}.",
            "Learn it as it is",
            {"coding": "plain"},
        )
        for target, link in zip(dataset.targets, links, strict=True)
        if link != PLAIN
    ]
