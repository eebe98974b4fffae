"""Reads Weka's ARFF files, which declare each column's name and type above the rows.

`scipy.io.arff` cannot stand in, because it reads no strings, no sparse rows and no categories beyond ASCII.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from sys import intern
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices
from descentlab.common.errors import DataError
from descentlab.reading.grid import plain_numbers
from descentlab.reading.limits import check_cells
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.options import ReadOptions
from descentlab.reading.structure.header import distinct_names
from descentlab.reading.table import Column
from descentlab.reading.values.dates import dates_in_numbers
from descentlab.reading.values.known_kinds import Writing, read_times

_LINE = re.compile(r"([^\r\n]*+)(?:\r*\n|\r|$)")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>\{{|\w+)(?P<rest>.*)", re.IGNORECASE)
# As in Weka, commas and spaces both part the values.
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_NEED_CARE = "'\"%{"
_ESCAPED = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")
_NOMINAL = "{"
_MISSING = "?"
# This many cells take a few milliseconds, after which the reading may be cancelled.
_CELLS_AT_ONCE = 20_000


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class _Attribute:
    name: str
    type: str
    details: list[str]  # The categories of a nominal attribute, or the format of a date.
    parts: list[NDArray[Any]] = field(default_factory=list)

    @property
    def unwritten(self) -> str:
        """What a sparse row means by leaving it out."""
        if self.type == _NOMINAL:
            return self.details[0] if self.details else ""
        return "0" if self.type in _NUMERIC else ""

    def add(self, cells: list[str], lines: list[Line]) -> None:
        if self.type not in _NUMERIC:
            self.parts.append(np.array(list(map(intern, cells)), object))
            return
        numbers = plain_numbers(cells)
        for row in np.flatnonzero(np.isnan(numbers)):
            if cells[row].lower() not in ("", "nan", "<null>"):
                raise DataError(
                    f"Line {lines[row].number} has {quoted(cells[row])} for {quoted(self.name)}, "
                    "which is declared to hold numbers. A missing value is written ?."
                )
        self.parts.append(numbers)

    def column(self, name: str, notes: Notes) -> Column:
        values = np.concatenate(self.parts)
        if self.type in _NUMERIC:
            return Column(name, "number", values)
        if self.type == "date":
            return _dates(name, values, "".join(self.details), notes)
        return Column(name, "category" if self.type == _NOMINAL else "text", values)


def read_arff(text: str, notes: Notes, progress: Callable[[float], None]) -> tuple[list[Column], Indices]:
    """The columns, and the line of each row."""
    lines = _filled_lines(text)
    attributes = _header(lines)
    numbers: list[int] = []
    done = 0
    has_weights = False
    while some := list(islice(lines, _CELLS_AT_ONCE // len(attributes) + 1)):
        check_cells(len(numbers) + len(some), len(attributes))
        has_weights = has_weights or any(line.text.endswith("}") and line.text.rfind("{") > 0 for line in some)
        for attribute, cells in zip(attributes, _by_column(some, attributes), strict=True):
            attribute.add(cells, some)
        numbers += [line.number for line in some]
        done += sum(len(line.text) for line in some)
        progress(done / len(text))
    if not numbers:
        raise DataError("The ARFF file has no rows of data.")
    if has_weights:
        notes.add("Left out the weights in braces that end some rows. To use them, put them in a column of their own.")
    names = distinct_names([attribute.name for attribute in attributes], len(attributes))
    columns = [attribute.column(name, notes) for attribute, name in zip(attributes, names, strict=True)]
    return columns, np.array(numbers, np.int32)


def _filled_lines(text: str) -> Iterator[Line]:
    for number, found in enumerate(_LINE.finditer(text), 1):
        line = found[1].strip(" \t\ufeff\x1a\0")
        if line and not line.startswith("%"):
            yield Line(number, line)


def _header(lines: Iterator[Line]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for line in lines:
        keyword = line.text.lower()
        if keyword.startswith("@data") and attributes:
            return attributes
        if keyword.startswith("@attribute"):
            attributes.append(_attribute(line, lines))
            check_cells(1, len(attributes))
    raise DataError("The ARFF file needs @attribute lines, and then @data above its rows.")


def _attribute(line: Line, following: Iterator[Line]) -> _Attribute:
    found = _ATTRIBUTE.fullmatch(line.text)
    if not found or found["type"].lower() not in (*_NUMERIC, _NOMINAL, "string", "date", "relational"):
        raise DataError(f"Line {line.number} does not give an attribute's name and type: {quoted(line.text)}.")
    name = _value(found["name"])
    if found["type"].lower() == "relational":
        raise DataError(f"The attribute {quoted(name)} is relational, so each row holds a table. Flatten it in Weka.")
    tokens = _tokens(found["rest"])
    # A long list of categories may go on over several lines.
    while found["type"] == _NOMINAL and tokens[-1:] != ["}"]:
        more = next(following, None)
        if more is None or more.text.startswith("@"):
            raise DataError(f"The categories of {quoted(name)}, on line {line.number}, have no closing brace.")
        tokens += _tokens(more.text)
    return _Attribute(name, found["type"].lower(), [_value(token) for token in tokens if token != "}"])


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return _ESCAPED.sub(lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return "" if token == _MISSING else token


def _by_column(lines: list[Line], attributes: list[_Attribute]) -> list[list[str]]:
    """Lines that have only commas between their values are split all at once."""
    width = len(attributes)
    text = ",".join(line.text for line in lines)
    if any(mark in text for mark in _NEED_CARE) or any(line.text.count(",") != width - 1 for line in lines):
        cells = [cell for line in lines for cell in _row(line, attributes)]
    else:
        cells = list(map(str.strip, text.split(",")))
        if _MISSING in text:
            cells = list(map(_value, cells))
    return [cells[place::width] for place in range(width)]


def _row(line: Line, attributes: list[_Attribute]) -> list[str]:
    tokens = _tokens(line.text)
    has_weight = tokens[1:][-3::2] == ["{", "}"]
    if has_weight:
        del tokens[-3:]
    if tokens[:1] == ["{"]:
        return _sparse_row(line, tokens, attributes)
    if len(tokens) != len(attributes) and line.text.count(",") == len(attributes) - 1:
        tokens = [cell.strip() for cell in line.text.split(",")]  # Some writers leave blanks and spaces unquoted.
    if len(tokens) != len(attributes):
        raise DataError(f"Line {line.number} has {len(tokens):,} values, but there are {len(attributes):,} attributes.")
    return list(map(_value, tokens))


def _sparse_row(line: Line, tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    places = dict(zip(tokens[1:-1:2], tokens[2::2], strict=False))
    longest = len(str(len(attributes)))
    are_places = all(place.isdecimal() and len(place) <= longest and int(place) < len(attributes) for place in places)
    if len(tokens) % 2 or tokens[-1] != "}" or not are_places:
        raise DataError(f"Line {line.number} is no sparse row, such as {{0 1.5, 2 red}}: {quoted(line.text)}.")
    cells = [attribute.unwritten for attribute in attributes]
    for place, value in places.items():
        cells[int(place)] = _value(value)
    return cells


def _dates(name: str, cells: NDArray[Any], pattern: str, notes: Notes) -> Column:
    """`pattern` is in Java's letters. Dates that the reader does not know, such as bare years, are left as text."""
    numbers = plain_numbers(cells.tolist())
    if np.isfinite(numbers).any():
        dates = dates_in_numbers(Column("Date", "number", numbers))
        return Column(name, "time", dates.values) if dates else Column(name, "text", cells)
    order = "".join(dict.fromkeys(re.findall("[dMy]", pattern))).lower()
    writing = Writing(ReadOptions(date_order=order if order in ("dmy", "mdy") else "ymd"))
    column = read_times(name, cells.tolist(), writing, notes)
    return Column(name, "text", cells) if column.missing.all() else column
