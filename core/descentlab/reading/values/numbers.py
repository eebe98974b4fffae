"""Reads a column of numbers: decimal marks, thousands, units, and cells that are no number."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descentlab.common.wording import counted
from descentlab.reading.grid import Batch, plain_numbers
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.values.bounds import Bounds
from descentlab.reading.values.cells import (
    CURRENCIES,
    Number,
    are_padded,
    is_code,
    is_mark,
    number_or_limit,
    written_bound,
)
from descentlab.reading.values.truths import TRUTHS

# For each decimal mark: the mark that groups thousands, and a use of it that groups no thousands.
_GROUPING = {
    decimal: (mark, re.compile(rf"[{mark}](?:(?!\d{{3}}(?!\d))|(?<=\d{{4}}.)|(?<!\d.)|(?<=\D0.))").search)
    for decimal, mark in (("point", ","), ("comma", "."))
}
# Longer words, such as "calm" or "VRB" among bearings, stand in for a measurement and are no codes.
_INITIALS = re.compile(r"[A-Z]{1,2}")
# Where nothing but digits and points is written, this many cells show all there is to see.
_PLAIN_CELLS_SAMPLED = 40
# One or two words that recur are marks among measurements, but more categories among 2, 3, 4, "more". The numbers
# are measurements if they have many distinct values, or far outnumber the words.
_MOST_RECURRING_WORDS = 2
_MOST_LEVELS = 10
_USES_OF_A_CATEGORY = 3  # Among few values, any number of words that are used so often are taken likewise.
_NUMBERS_PER_RECURRING_WORD = 20
_ROWS_THAT_SHOW_LEVELS = 10_000
# Other words are faults, if there are this many numbers for each. Even a short column may have two.
_NUMBERS_PER_FAULT = 4
_FAULTS_ALLOWED = 2


@dataclass(frozen=True)
class Style:
    """How a column's numbers are written. `plain` ones need no rewriting before they are parsed.

    `padded` ones are whole, and some have a zero in front.
    """

    decimal: str
    unit: str
    plain: bool
    padded: bool = False


def decimal_votes(numbers: list[Number]) -> Counter[str]:
    """How many numbers make sense under only one decimal mark."""
    return Counter(next(iter(number.values)) for number in numbers if len(number.values) == 1)


def choose_styles(
    samples: dict[str, list[str]], separator: str | None, notes: Notes
) -> tuple[dict[str, Style], str | None]:
    """Each column's style, from a sample of its cells, and the decimal mark if one serves for all."""
    numbers = {name: _numbers_among(cells) for name, cells in samples.items()}
    votes = {name: decimal_votes(some) for name, some in numbers.items()}
    overall = sum(votes.values(), Counter())
    decimal = notes.options.decimal
    if decimal is None and overall:
        decimal = _commonest(overall)
        if overall["comma"]:
            notes.add("Read commas in numbers as decimal marks.", "They are not", decimal="point")
    decimal = decimal or _decimal_without_evidence(samples, separator, notes)
    styles = {}
    for name, cells in samples.items():
        shows_own_mark = bool(votes[name]) and not notes.options.decimal
        own = _commonest(votes[name]) if shows_own_mark else decimal
        plain = own == "point" and not any("," in cell for cell in cells)
        padded = are_padded(cells)
        # Beside 01 and 02, 3A is a code and not three amperes.
        styles[name] = Style(own, "" if padded else _unit(numbers[name]), plain, padded)
    marks_differ = len(overall) > 1 and not notes.options.decimal
    return styles, None if marks_differ else decimal


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=counts.__getitem__, default="")


def _numbers_among(cells: list[str]) -> list[Number]:
    if not "".join(cells).strip("0123456789.-+ "):
        cells = cells[:: len(cells) // _PLAIN_CELLS_SAMPLED + 1]
    return list(filter(None, map(number_or_limit, cells)))


def _unit(numbers: list[Number]) -> str:
    """The unit that most cells carry. A lone 5k among plain numbers is not 5."""
    units = Counter(number.unit for number in numbers if number.unit)
    unit = _commonest(units)
    return unit if units[unit] > len(numbers) / 2 or unit in CURRENCIES else ""


def _decimal_without_evidence(samples: dict[str, list[str]], separator: str | None, notes: Notes) -> str:
    """The decimal mark where every number with a mark is like 1,234 or 1.234."""
    for name, cells in samples.items():
        marked = [cell for cell in cells if _has_two_values(cell)]
        if not marked:
            continue
        mark = "," if "," in marked[0] else "."
        # Whoever writes 5 for 5.000 would write 1.2 for 1.200, unless that is twelve hundred.
        seems_grouped = any(cell.strip().isdigit() for cell in cells) and any(c.strip()[-1] == "0" for c in marked)
        as_fraction, as_thousands = ("comma", "point") if mark == "," else ("point", "comma")
        example = f"{quoted(marked[0])} in {quoted(name)}"
        if mark == "," and separator == "comma":
            notes.add(f"Read the comma of {example} as grouping thousands.", "Decimal", decimal=as_fraction)
            return as_thousands
        # Semicolons go with decimal commas. Elsewhere, a point is a decimal point unless there are signs against it.
        has_semicolons = separator == "semicolon"
        is_plain_point = mark == "." and not has_semicolons and (separator == "comma" or not seems_grouped)
        if is_plain_point:
            continue
        if seems_grouped or not has_semicolons:
            raise notes.question(
                f"The number {example} may have three decimals or be in the thousands. Choose the decimal mark.",
                {"Three decimals": {"decimal": as_fraction}, "Thousands": {"decimal": as_thousands}},
            )
        notes.add(f"Read {example} as having three decimals.", "Thousands", decimal=as_thousands)
        return as_fraction
    return "point"


def _has_two_values(cell: str) -> bool:
    """Whether a cell's value depends on which mark is the decimal one."""
    number = number_or_limit(cell)
    return number is not None and len(set(number.values.values())) > 1


class NumberColumn:
    """Gathers a column of numbers batch by batch, and counts the cells that are not numbers."""

    def __init__(self, style: Style, most_rows: int, missing: frozenset[str], *, either_mark: bool) -> None:
        self.style = style
        self.marks: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        self._bounds = Bounds()
        self._missing = missing
        self._either_mark = either_mark
        self._values = np.empty(most_rows)
        self._count = 0
        self._first_unreadable = ""

    def add(self, batch: Batch, index: int) -> None:
        values = self._values[self._count : self._count + len(batch.lines)]
        self._count += len(values)
        values[:] = batch.numbers(index) if self.style.plain else self._restyled(batch.columns[index])
        if not (finite := np.isfinite(values)).all():
            cells = batch.columns[index]
            rows = np.flatnonzero(~finite)
            others = list(map(cells.__getitem__, rows.tolist()))
            found = {cell: self._read_closely(cell.strip(), times) for cell, times in Counter(others).items()}
            values[rows] = list(map(found.__getitem__, others))
            if below := {cell for cell in found if cell.strip() in self._bounds.below}:
                is_below = [cell in below for cell in others]
                self._bounds.rows_below += (rows[is_below] + self._count - len(values)).tolist()
            if self.unreadable and not self._first_unreadable:
                at = next(at for at, cell in enumerate(cells) if cell.strip() in self.unreadable)
                self._first_unreadable = f"{quoted(cells[at])} on line {batch.lines[at]}"

    def _restyled(self, cells: list[str]) -> NDArray[np.float64]:
        """Drop grouping and write decimal points in all cells at once. NaN is left to be read closely."""
        text = "\0" + "\0".join(cells)
        mark, misplaced = _GROUPING[self.style.decimal]
        if mark in text:
            if misplaced(text):
                return np.full(len(cells), np.nan)
            text = text.replace(mark, "")
        return plain_numbers(text.replace(",", ".")[1:].split("\0"))

    def _read_closely(self, cell: str, times: int) -> float:
        if not cell:
            return math.nan
        bound = written_bound(cell)
        if (
            cell in self.marks
            or cell.lower() in self._missing
            or is_mark(cell)
            or (bound and bound.side in self._missing)
        ):
            self.marks[cell] += times
            return math.nan
        number = None if cell in self.unreadable else number_or_limit(cell)
        if number and number.unit in ("", self.style.unit):
            other = number.likeliest if self._either_mark else math.nan
            value = number.values.get(self.style.decimal, other)
            if math.isfinite(value):
                if bound:
                    self._bounds.add(cell, times, bound.side, value)
                return value
        self.unreadable[cell] += times
        return math.nan

    def values(self) -> NDArray[np.float64]:
        """A bound stands at its limit until `settle_bounds`, or `finish`, is called."""
        return self._values[: self._count]

    def settle_bounds(self, name: str, notes: Notes, keeps_limits: bool | None = None) -> None:
        """`keeps_limits` says whether <0.2 is 0.2, and not half of that. By default the column itself shows that."""
        self._bounds.settle(name, self.values(), notes, keeps_limits)

    def holds_codes(self) -> bool:
        """Whether cells such as 01 stand beside one such as A3, which shows that none is a quantity."""
        return self.style.padded and any(is_code(cell) or _INITIALS.fullmatch(cell) for cell in self.unreadable)

    def holds_truths(self) -> bool:
        """Whether words for yes and no stand beside 1 and 0."""
        if not self.unreadable or any(cell.lower() not in TRUTHS for cell in self.unreadable):
            return False
        values = self.values()
        has_a_word = any(len(cell) > 1 for cell in self.unreadable)
        return has_a_word and bool(np.isin(values[~np.isnan(values)], (0, 1)).all())

    def is_mostly_numbers(self) -> bool:
        if self.holds_codes() or self.holds_truths():
            return False
        if not (self.unreadable or self._bounds.cells):
            return True
        values = self.values()
        numbers = values[~np.isnan(values)]
        has_many_values = self._has_many_values()
        # Among 1, 2 and 3, >3 is one more category.
        are_levels = not has_many_values and not (numbers % 1).any()
        words = self.unreadable + self._bounds.cells if are_levels else self.unreadable
        unreadable = words.total()
        count = len(numbers) - (self._bounds.cells.total() if are_levels else 0)
        if not unreadable:
            return True
        if self.style.unit and not has_many_values and max(words.values()) > 1:
            return False  # Beside "Duplex", "1Fam" is a word too.
        all_recur = not has_many_values and unreadable >= _USES_OF_A_CATEGORY * len(words)
        if all_recur or len(words) <= _MOST_RECURRING_WORDS < unreadable:
            return has_many_values or count > _NUMBERS_PER_RECURRING_WORD * unreadable
        has_few_faults = unreadable <= _FAULTS_ALLOWED and unreadable < count
        return has_few_faults or count >= _NUMBERS_PER_FAULT * unreadable

    def _has_many_values(self) -> bool:
        values = self.values()
        return len(np.unique(values[~np.isnan(values)][:_ROWS_THAT_SHOW_LEVELS])) > _MOST_LEVELS

    def _note(self, text: str, name: str, notes: Notes) -> None:
        """With a button that undoes the reading. Free text would be of no use as an input."""
        if self._has_many_values():
            notes.add_about_kind(text, "Read as text", name, "text")
        else:
            notes.add_about_kind(text, "Read as categories", name, "category")

    def finish(self, name: str, notes: Notes) -> None:
        self.settle_bounds(name, notes)
        if self.style.unit:
            text = f"Read {quoted(name)} as numbers in the unit {self.style.unit}."
            self._note(text, name, notes)
        if self.unreadable:
            text = (
                f"Counted as missing {counted(self.unreadable.total(), 'cell')} of {quoted(name)} that "
                f"cannot be read as a number, such as {self._first_unreadable}."
            )
            self._note(text, name, notes)
