"""What a single cell looks like: blank, a mark for a missing value, a number, a date or words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from descentlab.reading.values.date_forms import date_form, shape_of

# An "amount" is a number with a unit after it, such as 12 kg.
Look = Literal["blank", "mark", "number", "amount", "date", "words"]

_MARK = re.compile(
    r"n[./]?a\.?|-?nan|nat|<na>|null|none|nil|missing|unknown|n[./]?d\.?|no ?data|not available|k\.a\.|\\n"
    r'|"'  # A ditto mark that has no value to repeat.
    r"|[-–—?*._/:]+|#[a-z/\d]+[!?]|#n/[avd]|#nv|#{2,}|-?\d\.#(ind|qnan|inf)\d*|err:\d+",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?) ?(?P<currency>(?:US|R)?[$€£¥₹])? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d))*)(?:[ed](?P<exponent>[-+]?\d+))?(?P<trailing>-?)"
    r"(?: {0,3}(?P<unit>(?:[^\W\d_]|[%‰°$€£¥₹])(?:[^\W\d_]|[/°]){0,7}(?:\^?[23])?))?(?(open)\))",
    re.IGNORECASE,
)
_DIGITS = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_PADDED = re.compile(r"0\d+")
_CODE = re.compile(r"(?=.*\d)[^\W_]+(-[^\W_]+)?")
_BOUND = re.compile(r"(?:(?P<below>[<＜]=?|[≤≦⩽])|[>＞]=?|[≥≧⩾])(?P<limit>.+)")
_ROUGH_NUMBER = re.compile(r"([~≈]|(about|approx|ca|c)\.?) ?[-+]?[.,]?\d[\d.,]*|[-+]?\d[\d.,]* ?[*?+]+", re.IGNORECASE)
CURRENCIES = ("$", "€", "£", "¥", "₹")  # These units may also stand before their number.
_TYPOGRAPHY = str.maketrans("−–’", "--'")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")  # It is no amount in the unit “rd”.
# Longer cells are words, so that no pattern ever runs over a whole paragraph.
_LONGEST_VALUE = 64


class Number(NamedTuple):
    """A number as people write it. `values` has its value under each decimal mark that makes sense of it."""

    values: dict[str, float]
    unit: str

    @property
    def likeliest(self) -> float:
        """The value with a decimal point, unless only a decimal comma makes sense of it."""
        return next(iter(self.values.values()))


class Bound(NamedTuple):
    """`side` is "<" or ">", whether or not the limit itself is included."""

    side: str
    limit: Number


def is_mark(cell: str) -> bool:
    """Whether a stripped cell is one of the usual ways to write that a value is missing."""
    return _MARK.fullmatch(cell) is not None


def are_padded(cells: Iterable[str]) -> bool:
    """Whether the numbers among cells are all digits, and some have a zero in front, as codes and months do."""
    stripped = [cell.strip() for cell in cells]
    if not any(map(_PADDED.fullmatch, stripped)):
        return False
    return all(cell.isalnum() or look_of(cell) != "number" for cell in stripped)


def is_code(cell: str) -> bool:
    """Whether a stripped cell is one word with a digit in it, such as A3."""
    return len(cell) <= _LONGEST_VALUE and _CODE.fullmatch(cell) is not None


def is_rough_number(cell: str) -> bool:
    """Whether a stripped cell is a bound or an estimate, such as <0.5 or "about 3"."""
    return bool(written_bound(cell) or _ROUGH_NUMBER.fullmatch(cell))


def written_bound(cell: str) -> Bound | None:
    found = _BOUND.fullmatch(cell.strip())
    limit = written_number(found["limit"]) if found else None
    return Bound("<" if found["below"] else ">", limit) if found and limit else None


def number_or_limit(cell: str) -> Number | None:
    return written_number(cell) or (bound.limit if (bound := written_bound(cell)) else None)


def written_number(cell: str) -> Number | None:
    if len(cell) > _LONGEST_VALUE:
        return None
    if not cell.isascii():
        # Normalising would turn 10² into 102.
        if re.search(r"[\d.,][²³¹⁰-⁹¼-¾]", cell):
            return None
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    found = _NUMBER.fullmatch(cell.strip())
    if found is None:
        return None
    # Accounts write a negative amount as (3.5) or 3.5-.
    is_negative = found["open"] is not None or "-" in (found["sign"], found["inner"], found["trailing"])
    sign = "-" if is_negative else ""
    values = {}
    for decimal, grouping in (("point", ","), ("comma", ".")):
        if _DIGITS[decimal].fullmatch(found["digits"]):
            digits = found["digits"].replace(grouping, "").replace(" ", "").replace("'", "").replace(",", ".")
            values[decimal] = float(f"{sign}{digits}e{found['exponent'] or 0}")
    unit = found["currency"] or found["unit"] or ""
    return Number(values, unit) if values else None


def look_of(cell: str) -> Look:
    cell = cell.strip()
    return "words" if len(cell) > _LONGEST_VALUE else _look_of_shape(shape_of(cell))


@lru_cache(maxsize=4096)
def _look_of_shape(shape: str) -> Look:
    if not shape:
        return "blank"
    if is_mark(shape):
        return "mark"
    if date_form(shape):
        return "date"
    if _ORDINAL.fullmatch(shape):
        return "words"
    if number := written_number(shape):
        return "amount" if number.unit[-1:].isalpha() else "number"
    return "number" if shape.lstrip("+-").lower() in ("inf", "infinity") else "words"


def is_comment(cell: str) -> bool:
    """Whether a line that starts with this cell is a comment."""
    cell = cell.strip()
    return cell.startswith(("#", "//", "%", "!", "```")) and not is_mark(cell)


def is_rule(cells: list[str]) -> bool:
    """Whether a row is only a line drawn under or over the table."""
    text = "".join(cells)
    return not text.strip("-=_+|:~ \t") and any(stroke * 2 in cell for cell in cells for stroke in "-=_~")
