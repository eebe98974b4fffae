"""What the table's typical row looks like, and how any other row compares with it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from descentlab.reading.grid import Row
from descentlab.reading.limits import check_cells
from descentlab.reading.values.cells import (
    Look,
    are_padded,
    is_code,
    is_comment,
    is_rough_number,
    is_rule,
    look_of,
    written_number,
)

_VALUES: tuple[Look, ...] = ("number", "date", "amount")
_TAG = re.compile(r"#[\w-]+")
_SUMMARY = re.compile(
    r"((grand|sub|overall|column)[- ]?)?(totals?|sums?|means?|averages?|avg|median|min(imum)?|max(imum)?"
    r"|st(andar)?d\.? ?(dev(iation)?)?|sd|count|gesamt|summe|mittelwert|totale|totaal|moyenne|合计|合計)[.:]?"
    r"|(grand |sub-?)?totals? (for|of|\d).*",
    re.IGNORECASE,
)
# Rows vote on the table's width. Their mere number counts only so far, so that a long preamble cannot win.
_MOST_VOTES_BY_NUMBER = 20
# A row has more votes for having a value at all, and for each value, scaled by the share of values among its cells.
_VOTES_FOR_ANY_VALUE = 3
_VOTES_PER_VALUE = 10
# The opening quarter of the rows may be names or a preamble, so it has no say in what a column holds.
_OPENING_PARTS = 4
# A column of values may also have this many words, for its name, its unit, a total and the like.
_WORDS_AROUND_VALUES = 5
# A row that is data beyond doubt has more than this many values for each cell that is out of place.
_VALUES_PER_STRAY = 3
# A name such as "Rio de Janeiro" lengthens a row that is split at spaces, but a longer row is a sentence.
_MOST_EXTRA_WORDS = 5
# A line such as "Height, 94" above a table fills this many cells.
KEY_AND_VALUE = 2
# It takes this many values in a row to show that a word at either end of them is a key, and no faulty value.
_FEWEST_UNBROKEN = 10
# A sweep may turn round or start again, so only this share of its steps need go the way of the step before.
_LEAST_SHARE_IN_ORDER = 0.9


class Fit(NamedTuple):
    """Counts of a row's cells. `values` and `strays` are those that do and do not suit a column of values."""

    values: int
    strays: int
    marks: int
    filled: int


@dataclass(frozen=True)
class Profile:
    """`looks` has an entry for each column of numbers or dates; `filled` counts a typical row's cells.

    `padded` are the columns whose numbers, such as 01, may be codes. A row that starts with a word, and fills no more
    than `widest_setting` cells, is a setting. `levels` has the words of each other column, if it has several.
    """

    width: int
    looks: dict[int, Look]
    filled: int
    padded: frozenset[int] = frozenset()
    widest_setting: int = 0
    levels: dict[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: list[Row]) -> "Profile":
        rows = [row.cells for row in sample if not is_empty(row.cells)]
        rows = _without_comments(rows)
        check_cells(1, max(map(len, rows), default=0))
        seen = [[look_of(cell) for cell in cells] for cells in rows]
        width = _voted_width(seen)
        seen = [looks for looks in seen if len(looks) == width]
        typical = [looks for looks in seen if any(look in _VALUES for look in looks)] or seen
        filled = round(median([width - looks.count("blank") for looks in typical] or [1]))
        typical = [looks for looks in typical if width - looks.count("blank") >= filled / 2]
        found = _columns_of_values(width, typical, seen)
        whole = [cells for cells in rows if len(cells) == width]
        padded = frozenset(index for index in found if are_padded(cells[index] for cells in whole))
        return cls(width, found, filled, padded, _widest_setting(whole, found), _levels(whole, found))

    @property
    def starts_with_values(self) -> bool:
        """Whether the first column holds numbers or dates, so that words at the start of a row are out of place."""
        return 0 in self.looks

    def fit(self, cells: list[str]) -> Fit:
        values = 0
        strays = 0
        marks = 0
        filled = 0
        for index, cell in enumerate(cells):
            look = look_of(cell)
            if look == "blank":
                continue
            filled += 1
            if look == "mark":
                marks += 1
            elif index in self.looks:
                wanted = self.looks[index]
                if look == wanted or (look, wanted) == ("number", "amount"):
                    values += 1
                else:
                    strays += 1
        return Fit(values, strays, marks, filled)

    def is_comment(self, cells: list[str]) -> bool:
        """Where the first column holds words, a whole row that starts with # is data."""
        is_record = len(cells) == self.width and not self.starts_with_values and self.fit(cells).values > 0
        return bool(cells) and is_comment(cells[0]) and not is_record

    def is_setting(self, cells: list[str]) -> bool:
        """Whether a row has a key where the others have their first value, as "Gain, 4" has beside a spectrum."""
        if not (self.widest_setting and cells and _is_a_key(cells[0])):
            return False
        return self.fit(cells).filled <= self.widest_setting

    def is_typical(self, cells: list[str]) -> bool:
        """Whether a row is data beyond doubt."""
        if len(cells) < self.width or any(cell.strip() for cell in cells[self.width :]) or is_empty(cells):
            return False
        fit = self.fit(cells)
        suits = fit.values > _VALUES_PER_STRAY * fit.strays or not self.looks
        is_mostly_filled = fit.filled > self.filled / 2
        return suits and is_mostly_filled and not (self.is_comment(cells) or self.is_setting(cells))

    def may_be_data(self, cells: list[str]) -> bool:
        """Whether a row could be data that has gaps or faults."""
        if is_empty(cells) or self.is_comment(cells) or self.is_setting(cells):
            return False
        fit = self.fit(cells)
        if len(cells) != self.width and self._is_shifted(cells):
            return True
        if fit.strays and self.has_only_odd_values(cells):
            return True
        if fit.strays == 1 and self._has_known_words(cells):
            return True  # Its one number is written as a word, such as "more" or "pending".
        if fit.values:
            starts_right = not self.starts_with_values or look_of(cells[0]) != "words"
            return fit.values > fit.strays or (starts_right and len(cells) == self.width)
        # A heading such as "Second run" fills only the first cell. In a narrow table, so does a row with a gap.
        fills_only_first = fit.filled == 1 and not fit.marks and cells[0].strip() != ""
        is_heading = fills_only_first and self.filled > KEY_AND_VALUE
        return len(cells) >= self.width and not fit.strays and not is_heading

    def _has_known_words(self, cells: list[str]) -> bool:
        if len(cells) != self.width or not self.levels:
            return False
        return all(cells[index].strip() in words for index, words in self.levels.items())

    def has_only_odd_values(self, cells: list[str]) -> bool:
        """Whether a whole row has no worse in its columns of values than <0.5, or A3 among 01 and 02."""
        if len(cells) != self.width:
            return False
        for index, wanted in self.looks.items():
            cell = cells[index].strip()
            is_odd = is_rough_number(cell) or (index in self.padded and is_code(cell))
            if not is_odd and look_of(cell) not in (wanted, "blank", "mark"):
                return False
        return True

    def is_record(self, cells: list[str]) -> bool:
        """Whether a row that adjoins the table belongs to it: it has the full width, and a value among its faults."""
        if len(cells) != self.width or self.is_comment(cells) or self.is_setting(cells):
            return False
        return self.fit(cells).values > 0

    def _is_shifted(self, cells: list[str]) -> bool:
        """Whether a row has all the values, moved along by a name with more or fewer words than usual."""
        looks = [look_of(cell) for cell in cells]
        ends_alike = all((looks[at] in _VALUES) == (at % self.width in self.looks) for at in (0, -1))
        enough = sum(look in _VALUES or look == "mark" for look in looks) >= len(self.looks)
        has_words_and_values = 0 < len(self.looks) < self.width
        return has_words_and_values and ends_alike and enough and len(cells) <= self.width + _MOST_EXTRA_WORDS

    def rejoined(self, cells: list[str], separator: str) -> list[str] | None:
        """A row that is too long, if its one column of words was split for want of quotes."""
        worded = [index for index in range(self.width) if index not in self.looks]
        if len(worded) != 1 or not self.looks:
            return None
        start = worded[0]
        stop = start + len(cells) - self.width + 1
        if any(look_of(cell) != "words" for cell in cells[start:stop]):
            return None
        return [*cells[:start], separator.join(cells[start:stop]), *cells[stop:]]

    def may_be_names(self, cells: list[str]) -> bool:
        """Whether a row has words where the values belong."""
        fit = self.fit(cells)
        return fit.strays > 0 and fit.strays >= fit.values and fit.filled >= self.filled / 2


def _voted_width(rows: list[list[Look]]) -> int:
    """Rows vote by their values, so that prose and key-value lines cannot outvote a short table."""
    widths = Counter(map(len, rows))
    votes = {width: min(count, _MOST_VOTES_BY_NUMBER) for width, count in widths.items()}
    for looks in rows:
        if values := sum(look in _VALUES for look in looks):
            votes[len(looks)] += _VOTES_FOR_ANY_VALUE + _VOTES_PER_VALUE * values * values // len(looks)
    return max(votes, key=lambda width: (votes[width], width), default=1)


def _columns_of_values(width: int, typical: list[list[Look]], all_rows: list[list[Look]]) -> dict[int, Look]:
    """The look of each column in which numbers or dates prevail."""
    past_opening = typical[len(typical) // _OPENING_PARTS :]
    found = {}
    for index in range(width):
        counts = Counter(looks[index] for looks in past_opening)
        look = max(_VALUES, key=counts.__getitem__)
        # Rows with no value at all are not typical, yet they show a column such as 2, 3, "more" to be words.
        all_words = sum(looks[index] == "words" for looks in all_rows)
        if counts[look] > counts["words"] and (all_words - _WORDS_AROUND_VALUES) / 2 <= counts[look]:
            found[index] = look
    return found


def _levels(rows: list[list[str]], looks: dict[int, Look]) -> dict[int, set[str]]:
    """From the rows that have a value. A column in which no word repeats holds names, and is left out."""
    valued = [cells for cells in rows if any(look_of(cells[index]) in _VALUES for index in looks)]
    columns = enumerate(zip(*valued, strict=True))
    levels = {index: set(map(str.strip, cells)) - {""} for index, cells in columns if index not in looks}
    return {index: words for index, words in levels.items() if 1 < len(words) < len(valued)}


def _widest_setting(rows: list[list[str]], looks: dict[int, Look]) -> int:
    """Where the rows follow a time or a sweep, one without its place on that is no record, however full it is."""
    if 0 not in looks or len(rows[0]) == 1:
        return 0
    starts = [cells[0] for cells in rows if any(look_of(cell) in _VALUES for cell in cells)]
    places = [at for at, cell in enumerate(starts) if look_of(cell) == looks[0]]
    if len(places) < _FEWEST_UNBROKEN or any(map(_is_a_key, starts[places[0] : places[-1]])):
        return 0
    keys = list(filter(_is_a_key, starts))
    if len(set(keys)) < len(keys):
        return 0  # A word that recurs is a level, as "control" is after the doses.
    values = [number.likeliest for at in places if (number := written_number(starts[at]))]
    rises = [later > earlier for earlier, later in pairwise(values) if later != earlier]
    goes_on = sum(earlier == later for earlier, later in pairwise(rises))
    is_in_order = len(rises) >= _FEWEST_UNBROKEN and goes_on >= _LEAST_SHARE_IN_ORDER * (len(rises) - 1)
    return len(rows[0]) if looks[0] == "date" or is_in_order else KEY_AND_VALUE


def _is_a_key(cell: str) -> bool:
    cell = cell.strip()
    return cell[:1].isalpha() and look_of(cell) == "words" and not (is_code(cell) or is_rough_number(cell))


def _without_comments(rows: list[list[str]]) -> list[list[str]]:
    """The rows that are no comments. Where most rows under the names start as #12 or #ff0000 does, they are data."""
    plain = [cells for cells in rows if not is_comment(cells[0])]
    if not plain:
        return rows
    below = rows[rows.index(plain[-1]) + 1 :]
    tagged = [cells for cells in below if len(cells) == len(plain[-1]) > 1 and _TAG.fullmatch(cells[0].strip())]
    are_names = all(look_of(cell) not in _VALUES for cell in plain[-1])
    return plain + tagged if are_names and len(tagged) > len(below) / 2 else plain


def is_empty(cells: list[str]) -> bool:
    return not "".join(cells).strip() or is_rule(cells)


def mentions_summary(cell: str) -> bool:
    """Whether a label has a word such as Total among others."""
    return any(map(_SUMMARY.fullmatch, cell.split()))


def summary_label(cells: list[str]) -> str:
    """The word, such as Total, that marks a row as a summary of others."""
    label = next((cell.strip() for cell in cells if cell.strip()), "")
    return label if _SUMMARY.fullmatch(label) else ""
