"""The ways of writing a date or a time of day. They are matched against shapes, in which every digit is 9."""

import re
from functools import lru_cache

from descentlab.reading.calendar import month_named

_NINES = str.maketrans("012345678", "9" * 9)
# Longer cells are words, and are not worth matching against every form.
_LONGEST_DATE = 64

_YEAR = r"(?P<year>9999)"
_ANY_YEAR = r"(?P<year>9999|99)"
_MONTH = r"(?P<month>99?)"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th)?"
_SECONDS = r"(?P<second>99)(?:(?:[.,]|:(?=999))(?P<fraction>9{1,6})9*)?"
_ZONE = r"(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]?t))?(?: ?(?P<zone>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?"
_HALF = r"(?: ?(?P<half>[ap])\.?m\.?)?"
_CLOCK = rf"(?:(?:t|,? +|[_:])(?P<hour>99?)(?:[:.h](?P<minute>99)(?:[:.]{_SECONDS})?)?{_HALF}{_ZONE})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_FORMS = (
    rf"{_YEAR}(?P<mark>[-/.]){_MONTH}(?P=mark){_DAY}{_CLOCK}",
    rf"{_YEAR}-(?P<month>99)-(?P<day>99)[-t_ ](?P<hour>99)-(?P<minute>99)-{_SECONDS}",
    # An interval of ISO 8601 is read as its start.
    rf"{_YEAR}-(?P<month>99)-(?P<day>99){_CLOCK}/9999-99-99[t9:.z+-]*",
    # Which of `lead` and `middle` is the day is settled for the column as a whole.
    rf"{_WEEKDAY}(?P<lead>99?)(?P<mark>[-/.]) ?(?P<middle>99?)(?P=mark) ?{_ANY_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_DAY}[-/. ]*{_NAME}[-/, ]*{_ANY_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[-/ ]+{_DAY}[-/, ]+{_ANY_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME} +{_DAY}{_CLOCK} {_YEAR}",
    rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY}{_CLOCK})?",
    rf"{_YEAR}年{_MONTH}月(?:{_DAY}日{_CLOCK})?",
    rf"{_YEAR}(?P<month>99)(?P<day>99)[t_ :](?P<hour>99):?(?P<minute>99):?(?:{_SECONDS})?{_ZONE}",
    rf"{_YEAR}(?:[-/]|-?m){_MONTH}",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_NAME}[-/, ]+{_ANY_YEAR}",
    rf"{_YEAR}[- ]?q(?P<quarter>9)",
    rf"q(?P<quarter>9)[-/ ]{_YEAR}",
    rf"(?P<hour>9{{1,3}}):(?P<minute>99)(?::{_SECONDS})?{_HALF}",
)


def shape_of(text: str) -> str:
    return text.translate(_NINES)


@lru_cache(maxsize=4096)
def date_form(shape: str) -> re.Match[str] | None:
    """Where the parts of a date stand in cells of this shape, if they are dates."""
    if "99" not in shape or len(shape) > _LONGEST_DATE or not shape.strip("9 "):
        return None
    for form in _FORMS:
        found = re.fullmatch(rf"\s*{form}\s*", shape, re.IGNORECASE)
        if found and ("name" not in found.re.groupindex or month_named(found["name"])):
            return found
    return None
