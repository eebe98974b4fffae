"""Pieces of sentences."""

from math import isinf, isnan

_LEAST_GROUPED = 10_000  # A year has no comma.
_LARGEST_IN_FULL = 1e9  # Beyond this, an exponent is easier to read than the digits.


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, digits: int = 4) -> str:
    """To this many significant digits, but a price or the like is written out, as in 831,004."""
    if isnan(value):
        return "–"
    if isinf(value):
        return "∞" if value > 0 else "-∞"
    size = float(f"{abs(value):.{digits}g}")
    if 10**digits <= size < _LARGEST_IN_FULL:
        return f"{value:,.0f}"
    grouping = "," if size >= _LEAST_GROUPED else ""
    return f"{value:{grouping}.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
