"""The part of the Python export that turns a row of cells into raw numbers, by the rules in `model.rows.spellings`.

A file gets only the readers that its inputs need.
"""

import textwrap
from collections.abc import Sequence

from descentlab.data.variables import UNKNOWN_CATEGORY, Variable
from descentlab.model.rows import spellings
from descentlab.reading.values.cells import CURRENCIES

_COMMON = f'''\
def _is_number(cell):
    """Booleans and durations can be made floats, but are no numbers."""
    kind = type(cell).__name__
    return hasattr(cell, "__float__") and not kind.startswith(("bool", "str", "timedelta", "datetime"))


def _tidy(cell):
    return "" if cell is None else " ".join(unicodedata.normalize("NFC", str(cell)).split())


def _plain_number(text):
    text = text.replace("\\u2212", "-")
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) and set(text) <= set({spellings.NUMBER_CHARACTERS!r}) else None


def _read(row, positions):
    """The row as numbers, with NaN for a missing input and None for one that cannot be read."""
    if isinstance(row, dict) or hasattr(row, "keys") and all(name in row for name in INPUTS):
        row = [row[name] for name in INPUTS]
    if len(row) == COLUMNS:
        row = [cell for place, cell in enumerate(row) if place in PLACES]
    if len(row) != len(INPUTS):
        raise ValueError("expected %d inputs, not %d" % (len(INPUTS), len(row)))
    row = list(row)
    return [
'''
_NUMBER = f"""\
def _number(cell, unit=""):
    if _is_number(cell):
        return float(cell)
    text = _tidy(cell)
    if not text or text.lower() in _MARKS:
        return math.nan
    if unit and text.endswith(unit):
        text = text[: -len(unit)]
    elif unit in {CURRENCIES!r} and text.startswith(unit):
        text = text[len(unit) :]
    return _plain_number(text.strip())
"""
_CATEGORY = f"""\
def _category(cell, positions, exact, loose, numeric):
    if _is_number(cell):
        if positions or math.isnan(cell):
            return float(cell)
        cell = "%.15g" % cell
    text = _tidy(cell)
    for spelling in (str(cell), text):
        if text and spelling in exact:
            return exact[spelling]
    if not text or text in {spellings.CATEGORY_MARKS!r}:
        return math.nan
    word = text[:-1] if len(text) > {spellings.LONGEST_CODE} and text.endswith(".") else text
    return loose.get(word.casefold(), numeric.get(_plain_number(text), {UNKNOWN_CATEGORY:.0f}))
"""
_DATE = '''\
def _date(cell):
    """Days since 1970, from that number, a date, or text such as 2024-03-31 14:30."""
    text = _tidy(cell)
    if _is_number(cell) or not text or text.lower() in _MARKS:
        return _number(cell)
    if text[4:5] != "-":
        return None
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment.replace(tzinfo=None) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)
'''
_CLOCK = '''\
def _clock(cell):
    """Days from 0:00, from that number, a time, a duration, or text such as 5:00 or 26:30:15."""
    if isinstance(cell, datetime.timedelta):
        return cell / datetime.timedelta(days=1)
    text = _tidy(cell)
    if _is_number(cell) or not text or text.lower() in _MARKS:
        return _number(cell)
    parts = [_plain_number(part) if part[:1].isdigit() else None for part in text.split(":")]
    if len(parts) not in (2, 3) or None in parts or max(parts[1:]) >= 60:
        return None
    return sum(part * seconds for part, seconds in zip(parts, (3600, 60, 1))) / 86400
'''
_MARKS_WIDTH = 110


def modules(inputs: Sequence[Variable]) -> list[str]:
    """The modules that the file imports."""
    has_times = any(variable.kind == "time" for variable in inputs)
    return ["datetime", "math", "unicodedata"] if has_times else ["math", "unicodedata"]


def constants(inputs: Sequence[Variable]) -> list[str]:
    lines = []
    if not all(variable.categories for variable in inputs):
        # The marks are joined by no-break spaces while they are wrapped, so that none is split.
        marks = ", ".join(repr(mark).replace(" ", "\xa0") for mark in spellings.NUMBER_MARKS)
        wrapped = textwrap.wrap(marks, _MARKS_WIDTH, break_on_hyphens=False)
        lines += ["# Text that means a missing number.", "_MARKS = {"]
        lines += [*("    " + line.replace("\xa0", " ") for line in wrapped), "}"]
    for i, variable in enumerate(inputs):
        if variable.categories:
            known = spellings.Spellings.of(variable.categories)
            lines.append(f"# The positions of row[{i}]'s categories: by exact text, by text in any case, and by value.")
            tables = (known.exact, known.loose | known.synonyms, known.numeric)
            lines += [f"_SPELLINGS_{i} = (", *(f"    {table!r}," for table in tables), ")"]
    return lines


def functions(inputs: Sequence[Variable]) -> list[str]:
    """The source of `_read(row, positions)`, and of all that it calls."""
    needed = {
        _NUMBER: not all(variable.categories for variable in inputs),
        _CATEGORY: any(variable.categories for variable in inputs),
        _DATE: any(variable.kind == "time" and not variable.is_clock for variable in inputs),
        _CLOCK: any(variable.is_clock for variable in inputs),
    }
    readings = "".join(f"        {_reading(i, variable)},\n" for i, variable in enumerate(inputs))
    return [*(source for source, is_needed in needed.items() if is_needed), f"{_COMMON}{readings}    ]\n"]


def _reading(i: int, variable: Variable) -> str:
    if variable.categories:
        return f"_category(row[{i}], positions, *_SPELLINGS_{i})"
    if variable.kind == "time":
        return f"_clock(row[{i}])" if variable.is_clock else f"_date(row[{i}])"
    return f"_number(row[{i}], {variable.known_unit!r})" if variable.known_unit else f"_number(row[{i}])"
