"""Digits that name a thing and measure nothing: postcodes, store numbers, and ids too long for a number."""

import re

from descentlab.reading.column_names import words_of

_NAMED_AS_CODE = re.compile(
    r"(.* )?(zip|zip ?code|post ?code|postal code|plz|postleitzahl|code postal|fips|sku)"
    r"|(.* )?(store|shop|branch|product|item|part|article|machine|station|site|region|area|country|operator|supplier|"
    r"vendor|department|dept|plant|material) (no|nr|num|number|code)"
)
# Many of these make a group column. A few stay an input, in which the third is not between the second and the fourth.
_NAMED_AS_SPECIMEN = re.compile(
    r"(subject|patient|participant|animal|specimen|sample|batch|lot|wafer|operator)( (no|nr|num|number))?"
)
_MOST_SPECIMENS = 7
_NAMED_AS_TIME = re.compile(r"(.* )?(time ?(stamp)?|epoch|ns|nanos(econds)?)( .*)?")
# A double holds every whole number of up to this many digits.
_EXACT_DIGITS = 15


def why_no_quantity(name: str, sample: list[str]) -> str:
    """Why a column of whole numbers is to be read as words, or "" if it is not."""
    cells = [cell.strip().removesuffix(".0") for cell in sample if cell.strip()[:1].isdigit()]
    if not cells or not all(map(str.isdigit, cells)):
        return ""
    words = words_of(name)
    are_few_specimens = 1 < len(set(cells)) <= min(_MOST_SPECIMENS, len(cells) / 2)
    if _NAMED_AS_CODE.fullmatch(words) or (are_few_specimens and _NAMED_AS_SPECIMEN.fullmatch(words)):
        return "its name says that it holds codes, not amounts"
    # The values of a quantity differ in length, or are round.
    overlong = sum(len(cell.rstrip("0")) > _EXACT_DIGITS for cell in cells)
    if overlong > len(cells) / 2 and not _NAMED_AS_TIME.fullmatch(words):
        return f"it holds ids of more than {_EXACT_DIGITS} digits, which a number would round"
    return ""
