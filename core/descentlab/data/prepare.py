"""From a table and a recipe to a data set: choose the rows, describe the columns, and take care of the targets."""

from dataclasses import replace

from descentlab.common.threads import one_blas_thread
from descentlab.data.baseline.choosing import with_baseline, with_bounds
from descentlab.data.care import care_at_first_sight, cared_for, needs_care, with_class_care
from descentlab.data.dataset import Dataset
from descentlab.data.describe import describe
from descentlab.data.links import LINK_NAMES
from descentlab.data.recipe import Recipe
from descentlab.data.selection import Selection, select_rows
from descentlab.data.slips import without_slips
from descentlab.data.unused_columns import with_notes_on_unused
from descentlab.reading.table import Table


def prepare(table: Table, recipe: Recipe) -> Dataset:
    with one_blas_thread:
        whole = describe(table, recipe, _usable_rows(table, recipe))
        if recipe.classes:
            return with_class_care(whole)
        if recipe.series and not is_left_as_it_is(whole):
            return with_bounds(whole) if recipe.baseline == "none" else with_baseline(whole)
        return cared_for(whole, care_at_first_sight(whole)) if needs_care(whole) else whole


def _usable_rows(table: Table, recipe: Recipe) -> Selection:
    selection = without_slips(select_rows(table, recipe), table, recipe)
    return with_notes_on_unused(selection, table, recipe)


def is_left_as_it_is(series: Dataset) -> bool:
    """A textbook's series is trained as in its exercise, unless a baseline, a season or a scale is asked for."""
    recipe = series.recipe
    return series.table.textbook and not (
        recipe.seasons or recipe.baseline in ("changes", "level") or recipe.coding in LINK_NAMES
    )


def keeps_test_rows(recipe: Recipe) -> bool:
    """Whether Auto-fit leaves the test rows unlearnt."""
    return "split" in recipe.roles


def pooled(dataset: Dataset) -> Dataset:
    """For a method that does its own validation: the table's rows afresh, with no care taken of them yet."""
    table = dataset.table
    recipe = dataset.recipe
    selection = _usable_rows(table, recipe if keeps_test_rows(recipe) else replace(recipe, validation=0.0, test=0.0))
    whole = describe(table, recipe, selection._replace(split=selection.split.pooled()))
    targets = tuple(own._replace(label_type=dataset.targets[0].label_type) for own in whole.targets)
    return replace(whole, targets=targets, flat=dataset.flat, named=dataset.named)
