"""Makes a table from columns whose values have types already, as those of arrays, ARFF files and data frames do.

There is no structure to find in them. Their values go by the rules for a file's cells, so that a table is the same
in whichever form it comes.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.grid import Batch
from descentlab.reading.notes import Notes, listed, quoted
from descentlab.reading.options import AmbiguousData
from descentlab.reading.table import Column, Table
from descentlab.reading.values.columns import kind_of, note_words, without_codes
from descentlab.reading.values.dates import DateColumn
from descentlab.reading.values.digits import with_times
from descentlab.reading.values.identifiers import why_no_quantity
from descentlab.reading.values.numbers import NumberColumn, choose_styles
from descentlab.reading.values.own_marks import check_columns
from descentlab.reading.values.words import WordColumn
from descentlab.reading.workbook.sheets import written

SECONDS = "s"  # The unit of a column of durations.
# About as many cells as the reader samples of a file, to tell how they are written.
_SAMPLE = 400
# No input may have more, so a column that declares more holds names. So does a long one in which none repeats.
_MOST_CATEGORIES = 200
_MOST_WITHOUT_REPEATS = 20
_LARGEST_EXACT = 2**53  # Of whole numbers in a double.
# These are how None, NaN, and pandas' NA and NaT print.
_NOTHING = ("None", "nan", "NaN", "<NA>", "NaT")


def as_text(values: NDArray[Any]) -> list[str]:
    """Values of any type as a file would have them, and "" for None, NaN and the like."""
    if values.dtype.kind in "TU":
        texts: list[str] = values.tolist()
        return texts
    if values.dtype.kind in "Mm":
        values = values.astype(f"{values.dtype.kind}8[us]")
    return [value if type(value) is str else _text_of(value) for value in values.tolist()]


def _text_of(value: object) -> str:
    if isinstance(value, np.generic) and not isinstance(value, np.longdouble | np.clongdouble):
        return as_text(np.array([value]))[0]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Decimal) and value.is_finite():
        return written(float(value))
    return "" if str(value) in _NOTHING else written(value)


def column_of(name: str, values: NDArray[Any]) -> Column:
    """A column with the kind that its values' type gives, and arrays of its own. Text has yet to be read."""
    match values.dtype.kind:
        case "i" | "u" if len(values) and values.max() > _LARGEST_EXACT:
            return Column(name, "text", np.array(as_text(values), object))  # They may be ids.
        case "f" | "i" | "u":
            with np.errstate(over="ignore", invalid="ignore"):
                return Column(name, "number", values.astype(float))
        case "b":
            return categories_of(name, [False, True], values.astype(int))
        case "M":
            return Column(name, "time", _in_coarsest_unit(values))
        case "m":
            return Column(name, "number", values.astype("m8[us]") / np.timedelta64(1, "s"), SECONDS)
        case "c":
            raise DataError(f"{quoted(name)} holds complex numbers. Give their sizes and angles, or their two parts.")
        case "O":
            return _of_objects(name, values)
    return Column(name, "text", np.array(as_text(values), object))


def categories_of(name: str, levels: Sequence[Any], codes: NDArray[Any]) -> Column:
    """`codes` has each row's position among the `levels`, or -1 where it has none."""
    labels = as_text(np.fromiter(levels, object, len(levels)))
    label_type = "text"
    if len(levels) and all(isinstance(level, bool | np.bool_) for level in levels):
        label_type = "boolean"
    elif len(levels) and all(isinstance(level, Real) and abs(float(level)) < np.inf for level in levels):
        are_whole = all(level == int(level) for level in levels)
        label_type = "integer" if are_whole else "float"
        labels = [str(int(level)) if are_whole else repr(float(level)) for level in levels]
    return Column(name, "category", np.array([*labels, ""], object)[codes], label_type=label_type)


def _of_objects(name: str, values: NDArray[Any]) -> Column:
    types = set(map(type, values))
    if types == {str}:
        return Column(name, "text", values.copy())
    if types <= {int, float, Decimal, type(None)}:
        return Column(name, "number", values.astype(float))
    cells = np.array(as_text(values), object)
    if types & {bool, np.bool_} and set(cells) <= {"False", "True", ""}:
        return categories_of(name, [False, True], np.where(cells == "", -1, cells == "True"))
    return Column(name, "text", cells)


def _in_coarsest_unit(times: NDArray[Any]) -> NDArray[np.datetime64]:
    """Seconds, milliseconds or microseconds, as the times of a file are."""
    fine = times.astype("M8[us]")
    known = fine[~np.isnat(fine)]
    return fine.astype(next(unit for unit in ("M8[s]", "M8[ms]", "M8[us]") if (known.astype(unit) == known).all()))


def without_choices(question: AmbiguousData) -> DataError:
    """Only a file can be read again with a correction."""
    doubt = str(question).rpartition(" Choose")[0]
    return DataError(f"{doubt} Write such values as 1.5, 1500 or 2024-03-31.")


def table_of(
    columns: Sequence[Column], notes: Notes, lines: Indices | None = None, tick: Callable[[], None] = lambda: None
) -> Table:
    """`columns` are as `column_of` gives them, and have distinct names. Their numbers may be changed in place."""
    check_columns(notes.options, [column.name for column in columns])
    found = []
    for column in columns:
        found.append(_read(column, range(1, len(column.values) + 1) if lines is None else lines.data, notes))
        tick()
    if not any(len(column.values) for column in found):
        raise DataError("There is no table here: it has no rows of data.")
    found = with_times(without_codes(found, "", notes), notes)
    empty = tuple(column.name for column in found if column.missing.all())
    if len(empty) == len(found):
        raise DataError("There is no table here: every value is missing.")
    if empty:
        notes.add(f"Left out {counted(len(empty), 'column')} with no values: {listed(list(map(quoted, empty)))}.")
    sentences = tuple(assumption.text for assumption in notes.assumptions)
    return Table(tuple(each for each in found if each.name not in empty), notes=sentences, empty=empty, lines=lines)


def _read(column: Column, lines: Sequence[int], notes: Notes) -> Column:
    forced = dict(notes.options.kinds).get(column.name)
    if not len(column.values):
        return column
    if column.kind == "text" or forced not in (None, column.kind) or (forced is None and _are_codes(column)):
        return _from_cells(column.name, as_text(column.values), lines, notes)
    if column.kind == "category":
        return _declared(column, notes, is_forced=forced is not None)
    if column.kind == "number" and (infinite := np.isinf(column.values)).any():
        notes.add(f"Counted as missing {counted(int(infinite.sum()), 'infinite value')} of {quoted(column.name)}.")
        column.values[infinite] = np.nan
    return column


def _are_codes(column: Column) -> bool:
    """Whether its numbers only name things, as postcodes do."""
    if column.kind != "number":
        return False
    return bool(why_no_quantity(column.name, as_text(column.values[:: len(column.values) // _SAMPLE + 1])))


def _declared(column: Column, notes: Notes, *, is_forced: bool) -> Column:
    """Categories that were declared keep their spelling, even where that is a number or NA."""
    labels = set(column.values) - {""}
    marks = notes.options.missing_words(column.name)
    if absent := [label for label in labels if label.lower() in marks]:
        column = replace(column, values=np.where(np.isin(column.values, absent), "", column.values))
    are_names = len(labels) > _MOST_CATEGORIES or len(labels) == len(column.values) > _MOST_WITHOUT_REPEATS
    return replace(column, kind="text") if are_names and not is_forced else column


def _from_cells(name: str, cells: list[str], lines: Sequence[int], notes: Notes) -> Column:
    forced = dict(notes.options.kinds).get(name)
    missing = notes.options.missing_words(name)
    sample = [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if cell.strip().lower() not in missing]
    batch = Batch(lines, [cells])
    kind = kind_of(name, sample, notes)
    if kind == "number":
        styles, _ = choose_styles({name: sample}, None, notes)
        numbers = NumberColumn(styles[name], len(cells), missing, either_mark=True)
        numbers.add(batch, 0)
        if forced or numbers.is_mostly_numbers():
            numbers.finish(name, notes)
            return Column(name, "number", numbers.values(), numbers.style.unit)
        note_words({name: numbers}, notes)
    if kind == "time":
        dates = DateColumn(missing)
        dates.add(batch, 0)
        if column := dates.column(name, notes, None, forced=forced is not None, is_log=dates.tells_the_time()):
            return column
    words = WordColumn()
    words.add(batch, 0)
    return words.column(name, forced, notes)
