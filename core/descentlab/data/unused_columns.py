"""Notes on columns that a person would expect to be used, but that are not.

Models and reports get neither the name nor a cell of such a column, which may be private. They know it by its place.
"""

from descentlab.data.decision import Decision
from descentlab.data.giveaways import renames_classes
from descentlab.data.recipe import Recipe
from descentlab.data.roles import why_unfit
from descentlab.data.selection import Selection
from descentlab.data.shuffled import NOT_A_SERIES, shuffled_time
from descentlab.reading.notes import listed
from descentlab.reading.table import Column, Table

_COLUMNS_LISTED = 5
_NAMES_LISTED = 10
_DATES_UNUSED = (
    "The dates are not used: the rows are taken as equally spaced, in the order of the table, and a forecast counts "
    "rows. To use the dates, give them regular steps and the role Time. If a missing day means 0, add those rows."
)


def with_notes_on_unused(selection: Selection, table: Table, recipe: Recipe) -> Selection:
    notes = []
    if recipe.series and "time" not in recipe.roles and any(column.kind == "time" for column in table.columns):
        notes.append(_DATES_UNUSED)
    if not (recipe.series or recipe.classes) and shuffled_time(table):
        notes.append(NOT_A_SERIES)
    roles = enumerate(zip(table.columns, recipe.roles, strict=True), start=1)
    if places := [str(place) for place, (column, role) in roles if role == "ignored" and _is_word_or_blank(column)]:
        which = f"Column {places[0]} is" if len(places) == 1 else f"Columns {listed(places, _COLUMNS_LISTED)} are"
        notes.append(
            f"{which} ignored for holding just one word and blanks, since a blank counts as unknown. "
            "If a blank means “no”, write “no” in the blanks."
        )
    decisions = () if table.textbook else _about_ignored(table, recipe)
    return selection._replace(notes=(*selection.notes, *notes), decisions=(*selection.decisions, *decisions))


def _about_ignored(table: Table, recipe: Recipe) -> list[Decision]:
    """Every column that plays no part is mentioned, whether it was a guess or a person that left it out."""
    idle = ("ignored",) if recipe.series or not recipe.shuffle else ("ignored", "time")
    unused = [column for column, role in zip(table.columns, recipe.roles, strict=True) if role in idle]
    places = {column: place for place, column in enumerate(table.columns, start=1)}
    decisions = []
    if recipe.classes:
        target = table.columns[recipe.roles.index("target")]
        for copy in [column for column in unused if renames_classes(column, target)]:
            unused.remove(copy)
            why = f"is ignored: it is “{target.name}” with other labels, so it would give the answer away."
            shared = f"Column {places[copy]} {why}"
            decisions.append(Decision(f"“{copy.name}” {why}", "", {}, to_use=(copy.name,), shared_text=shared))
    if unused:
        names = [f"“{column.name}”" for column in unused]
        for position, column in enumerate(unused[:_NAMES_LISTED]):
            names[position] += f" ({why})" if (why := why_unfit(column, table)) else ""
        numbers = listed([places[column] for column in unused], _NAMES_LISTED)
        shared = f"Not used: column{'s' * (len(unused) > 1)} {numbers} of the table."
        decisions.append(Decision(f"Not used: {listed(names, _NAMES_LISTED)}.", "", {}, shared_text=shared))
    return decisions


def _is_word_or_blank(column: Column) -> bool:
    if column.kind != "category":
        return False
    words = column.values[~column.missing]
    return 0 < len(words) < len(column.values) and bool((words == words[0]).all())
