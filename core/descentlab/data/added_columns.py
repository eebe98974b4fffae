"""Columns that are worked out from a table's own. They stand last in it, and each has one of its notes."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.column_formula import ColumnFormula, is_reserved, quoted, with_names_replaced
from descentlab.reading.table import Column, Table


def add_column(table: Table, name: str, formula: str) -> Table:
    """A table with one more column, which is worked out from the others.

    A model that has it as an input works it out for new rows too, so they need only the original columns.

    Args:
        table: What `read_table` gave, or a data frame. It is not changed.
        name: The new column's name.
        formula: Arithmetic on columns of numbers, such as "Water / Cement". A name of more than one word stands in
            square brackets, as in "log([Age (day)])". Where it has no value the column is missing, as a note says.

    >>> table = dl.add_column(dl.read_table("plant.csv"), "Ratio", "Pressure / Temperature")
    >>> table["Ratio"].formula
    'Pressure / Temperature'
    """
    if not isinstance(table, Table):
        from descentlab.reading.frames import as_table

        table = as_table(table, "add_column")
    if not (isinstance(name, str) and isinstance(formula, str)):
        raise DataError("The column's name and its formula must both be text.")
    text = with_names_replaced(formula, partial(_spelt_out, table)).strip()
    parsed = ColumnFormula.of(text)
    name = " ".join(name.split())
    if not name:
        raise DataError("Give the new column a name.")
    # New rows are matched without regard to case, so two names must differ by more than that.
    if _loosely(name) in map(_loosely, [*(column.name for column in table.columns), *table.empty]):
        raise DataError(f"There is already a column “{name}”. Choose another name.")
    column = Column(name, "number", parsed.values({each: table[each].values for each in parsed.sources}), formula=text)
    if column.missing.all():
        raise DataError("The formula has no value in any row. Look for a division by zero, or a logarithm of zero.")
    return replace(table, columns=(*table.columns, column), notes=(*table.notes, _note(table, column)))


def added_columns(table: Table) -> list[Column]:
    return [column for column in table.columns if column.formula]


def is_note_on(column: Column, note: str) -> bool:
    return note.startswith(_opening(column))


def without_column(table: Table, column: Column) -> Table:
    """No other column can depend on an added one, since formulas are stored in the original columns alone."""
    columns = tuple(other for other in table.columns if other is not column)
    return replace(table, columns=columns, notes=tuple(note for note in table.notes if not is_note_on(column, note)))


def original(table: Table) -> Table:
    """The table as it was before any column was added."""
    for column in added_columns(table):
        table = without_column(table, column)
    return table


def _spelt_out(table: Table, name: str, is_bracketed: bool) -> str:
    """A column's exact name or, for one that was added, its formula: new rows will not have that column."""
    is_exact = any(column.name == name for column in table.columns)
    if is_reserved(name) and not (is_bracketed or is_exact):
        return name
    column = table[name] if is_exact else _meant_by(name, table, is_bracketed)
    if column.kind != "number":
        holds = "times" if column.kind == "time" else "text"
        raise DataError(f"“{column.name}” holds {holds}, and a formula can use only columns of numbers.")
    return f"({column.formula})" if column.formula else quoted(column.name)


def _meant_by(name: str, table: Table, is_bracketed: bool) -> Column:
    """A name may differ in case and spacing, have its unit after it, or lack whatever follows it in brackets."""
    spellings: list[Callable[[Column], str]] = [
        lambda column: column.name,
        lambda column: f"{column.name} ({column.unit})",
        _short_name,
    ]
    for spelling in spellings:
        matches = [column for column in table.columns if _loosely(spelling(column)) == _loosely(name)]
        if len(matches) > 1:
            raise DataError(f"“{name}” could be {quoted(matches[0].name)} or {quoted(matches[1].name)}. Write which.")
        if matches:
            return matches[0]
    names = {_loosely(_short_name(column)): column.name for column in table.columns}
    near = [each for each in names if _loosely(name) in each.split()] or get_close_matches(_loosely(name), names, 1)
    if near:
        raise DataError(f"There is no column “{name}”. Did you mean {quoted(names[near[0]])}?")
    raise DataError(f"There is no column {'' if is_bracketed else 'or function '}“{name}”.")


def _short_name(column: Column) -> str:
    return re.split(r"[(\[]", column.name)[0]


def _loosely(name: str) -> str:
    return " ".join(name.casefold().split())


def _opening(column: Column) -> str:
    return f"Added “{column.name}” = "


def _note(table: Table, column: Column) -> str:
    note = f"{_opening(column)}{column.formula}."
    if len(missing := np.flatnonzero(column.missing)):
        first = table.row_name(int(missing[0])).lower()
        where = first if len(missing) == 1 else f"the first is {first}"
        note += f" It has no value in {counted(len(missing), 'row')} ({where}), and is missing there."
    return note
