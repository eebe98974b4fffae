"""Numbers and users' text, made fit to show."""

from html import escape

from descentlab.common.wording import number

EVALUATIONS = "Requests for a cost, a gradient or a curvature. One pass over all the rows in batches counts as one."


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
