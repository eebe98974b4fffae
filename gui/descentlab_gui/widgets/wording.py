"""Numbers and users' text, made fit to show."""

from html import escape

from descentlab.common.wording import number

_LARGEST_EXACT = 1e15  # Every whole number below this has all its digits.
ANSWER_DIGITS = 6  # Of a prediction, whether it is of typed values or of a file's row.
EVALUATIONS = "Requests for a cost, a gradient or a curvature. One pass over all the rows in batches counts as one."


def without_exponent(text: str) -> str:
    """A large number as a table or a field has it: 535180000, and not 5.3518e+08."""
    return f"{float(text):.0f}" if "e+" in text and abs(float(text)) < _LARGEST_EXACT else text


def abbreviated(value: float, digits: int) -> str:
    """For where room is short: 25k, or 1.5M."""
    rounded = float(f"{value:.{digits}g}")
    for letter, unit in (("M", 1e6), ("k", 1e3)):
        if unit <= abs(rounded) < 1000 * unit:
            return f"{rounded / unit:.15g}{letter}"
    return number(value, digits)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{number(1000 * seconds, 3)} ms"
    return f"{number(seconds, 3)} s" if seconds == seconds else "–"


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML. This one always is, and so shows `text` as it stands, wrapped."""
    return f"<p>{escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def unmarked(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")
