"""How text is matched to a model's inputs. The Python export and the workbook print these same rules.

Text is first tidied: trimmed, with each run of white space made one space. For a category, an exact match wins.
Then a blank or one of `CATEGORY_MARKS` is missing. Then comes a match that ignores letter case and a last full stop,
then a match by numeric value, and then another word for the same yes or no, each only if it leads to one category.
Anything else is unknown.

For a number in an export, the text may be a plain number, with or without the input's own unit. A blank or one of
`NUMBER_MARKS` is missing, and anything else is unreadable.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, nan
from typing import TypeVar

from descentlab.data.variables import UNKNOWN_CATEGORY
from descentlab.reading.values.truths import TRUTHS, unquoted
from descentlab.reading.values.words import WORD_MARKS

CATEGORY_MARKS = tuple(sorted(WORD_MARKS))
# In lower case, as they are matched whatever their case.
NUMBER_MARKS = (
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "\\n", "nd", "n/d", "n.d."),
    *("missing", "unknown", "no data", "not available", "-", "--", "---", "–", "—", "?", "*", "."),
)
NUMBER_CHARACTERS = "0123456789+-.eE"
LONGEST_CODE = 2  # In so short a word a full stop is no mere abbreviation, and is kept.

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Spellings:
    """The positions of an input's categories, by each way of matching. A key that would fit two is left out."""

    exact: dict[str, int]
    loose: dict[str, int]
    numeric: dict[float, int]
    synonyms: dict[str, int] = field(default_factory=dict)  # In lower case, and matched as `loose` is.

    @classmethod
    def of(cls, categories: Sequence[str]) -> "Spellings":
        as_they_are = {str(category): position for position, category in enumerate(categories)}
        literal = cls(
            exact=_unique(categories, tidy) | as_they_are,
            loose=_unique(categories, lambda category: without_stop(tidy(category)).casefold()),
            numeric=_unique(categories, lambda category: _plain_number(tidy(category))),
        )
        return replace(literal, synonyms=literal._find_synonyms())

    def _find_synonyms(self) -> dict[str, int]:
        """The words for yes and no that match no category themselves, but mean the same as just one."""
        positions = {word: self.position(word) for word in TRUTHS}
        has_whole_word = any(len(known) > 1 and known in TRUTHS for known in self.loose)
        synonyms = {}
        for word, meaning in TRUTHS.items():
            alike = {place for other, place in positions.items() if TRUTHS[other] == meaning and place >= 0}
            # With no whole word on either side, T, N and 1 are codes of something else.
            if positions[word] == UNKNOWN_CATEGORY and len(alike) == 1 and (has_whole_word or len(word) > 1):
                synonyms[word] = int(alike.pop())
        return synonyms

    def position(self, text: str) -> float:
        """The category that some text names: NaN if it means missing, and UNKNOWN_CATEGORY if it names none."""
        text = text if text in self.exact else tidy(text)
        if text in self.exact:
            return self.exact[text]
        if not text or text in CATEGORY_MARKS:
            return nan
        word = without_stop(text).casefold()
        for table in (self.loose, self.synonyms):
            if word in table:
                return table[word]
        number = _plain_number(text)
        return UNKNOWN_CATEGORY if number is None else self.numeric.get(number, UNKNOWN_CATEGORY)

    def as_read(self, text: str) -> float:
        """As `position`, but also by the reader's rule for quotes. An export flags such text as unknown."""
        if (position := self.position(text)) != UNKNOWN_CATEGORY:
            return position
        word = tidy(text)
        found = {place for place in map(self.position, (unquoted(word), f"'{word}'")) if place >= 0}
        return found.pop() if len(found) == 1 else UNKNOWN_CATEGORY


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def without_stop(text: str) -> str:
    return text.removesuffix(".") if len(text) > LONGEST_CODE else text


def _plain_number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if isfinite(value) and set(text) <= set(NUMBER_CHARACTERS) else None


def _unique(categories: Sequence[str], key_of: Callable[[str], Key | None]) -> dict[Key, int]:
    keys = list(map(key_of, categories))
    counts = Counter(keys)
    return {key: position for position, key in enumerate(keys) if key is not None and counts[key] == 1}
