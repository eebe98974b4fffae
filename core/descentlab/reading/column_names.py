"""What a column's name says that it holds. A telling word counts only where it is the subject of the name."""

import re

# What follows one of these only qualifies the subject: "Sales to date" are sales, and "Date of sale" is a date.
_QUALIFIER = re.compile(
    r" (to|of|for|from|since|until|till|before|after|by|per|at|on|in|above|below|over|under|with|vs|a la|de|del) .*"
)
# Words that may follow the subject and leave it what it is, as in "Strength MPa" and "Time s".
TRAILING_WORDS = (
    r"( (\d+|[kmcµμungd]?(m|g|s|l|w|wh|j|n|pa|t)\d?|ha|acre|psi|lbs?|tons?|tonnes?|usd|eur|gbp|dollars|euros|pct|"
    r"percent|units?|secs?|seconds|mins?|minutes|h|hrs?|hours|days?|years?|utc|gmt|local|mean|avg|total|amount|"
    r"number|value|index))*"
)
_EVENTS = r"birth|start|end|due|order|ship|sale|trade|invoice|sample|obs|test|report|record|hire|entry|create|cal"
_DATE = re.compile(
    rf"(?!to date)(.* )?({_EVENTS})?date( ?(time|stamp|key|id|serial))?( (utc|gmt|local|\d+))?"
    r"|dates|date (and time|[a-z]+ed|sold|paid|due|built|born|made|sent|taken|start|end|from|to|in|out)"
    # In English a datum is a level, so only German's own word and its compounds count.
    r"|\w*datum( (und )?(uhr)?zeit)?|fecha( .*)?"
)
_SPELLED_DATE = re.compile(r"(yy|mm|dd)(?:yy)?[-/. _]?(yy|mm|dd)[-/. _]?(yy|mm|dd)")


def words_of(name: str) -> str:
    """A name as lower-case words with single spaces between them, less what stands in brackets."""
    name = re.sub(r"(?<=.)[(\[].*", "", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def subject_of(name: str) -> str:
    """The words of a name up to the first that only qualifies them."""
    return _QUALIFIER.sub("", words_of(name))


def order_spelled_in(name: str) -> str | None:
    """The order of a date's parts, such as "mdy" for "Date (MM/DD/YYYY)"."""
    found = _SPELLED_DATE.search(name.lower())
    order = "".join(part[0] for part in found.groups()) if found else None
    return order if order in ("dmy", "mdy", "ymd") else None


def names_a_date(name: str) -> bool:
    subject = re.sub(r"(?<=[a-z])(?=\d)", " ", subject_of(name))
    return "yyyymm" in name.lower() or _DATE.fullmatch(subject) is not None
