"""Notes on columns that a person would expect to be used, but that are not.

Models and reports carry these notes, so they quote neither the name nor a cell of such a column, which may be private.
"""

from descentlab.data.recipe import Recipe
from descentlab.data.selection import Selection
from descentlab.reading.notes import listed
from descentlab.reading.table import Column, Table

_COLUMNS_LISTED = 5
_DATES_UNUSED = (
    "The dates are not used: the rows are taken as equally spaced, in the order of the table, and a forecast counts "
    "rows. To use the dates, give them regular steps and the role Time. If a missing day means 0, add those rows."
)


def with_notes_on_unused(selection: Selection, table: Table, recipe: Recipe) -> Selection:
    notes = []
    if recipe.series and "time" not in recipe.roles and any(column.kind == "time" for column in table.columns):
        notes.append(_DATES_UNUSED)
    roles = enumerate(zip(table.columns, recipe.roles, strict=True), start=1)
    if places := [str(place) for place, (column, role) in roles if role == "ignored" and _is_word_or_blank(column)]:
        which = f"Column {places[0]} is" if len(places) == 1 else f"Columns {listed(places, _COLUMNS_LISTED)} are"
        notes.append(
            f"{which} ignored for holding just one word and blanks, since a blank counts as unknown. "
            "If a blank means “no”, write “no” in the blanks."
        )
    return selection._replace(notes=(*selection.notes, *notes))


def _is_word_or_blank(column: Column) -> bool:
    if column.kind != "category":
        return False
    words = column.values[~column.missing]
    return 0 < len(words) < len(column.values) and bool((words == words[0]).all())
