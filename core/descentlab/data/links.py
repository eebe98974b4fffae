"""The scale on which a target is learnt: as it is, as its fourth root, as its logarithm, or as its logit."""

from typing import Literal, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError

LinkKind = Literal["plain", "root", "log", "logit"]
LINK_NAMES = {"root": "fourth root", "log": "logarithm", "logit": "logit"}

LARGEST_EXPONENT = 340.0  # Its exponential can still be squared.
_LEAST = 1e-150
_LEAST_SHARE = 1e-10
# A link is tried if the large values, or odds, are this many times the small ones. On real tables that span less, the
# logarithm predicts the small values a little better, and the large ones much worse.
_LEAST_RATIO = 40.0
_TAIL = 0.05  # The share of the rows that count as small, and as large.


class Link(NamedTuple):
    """The log is ln(y - low), and the logit ln((y - low) / (high - y)).

    The ends lie a little beyond the natural bounds if some rows lie right on those.
    """

    kind: LinkKind = "plain"
    low: float = 0.0
    high: float = 0.0

    @property
    def least(self) -> float:
        """No value counts as nearer than this to an end. A share that rounds to the whole would have no interval."""
        return _LEAST_SHARE * (self.high - self.low) if self.kind == "logit" else _LEAST

    def apply(self, values: Floats) -> Floats:
        if self.kind == "plain":
            return values
        if self.kind == "root":
            return np.sqrt(np.sqrt(np.maximum(values, 0.0)))
        linked: Floats = np.log(np.maximum(values - self.low, self.least))
        return linked if self.kind == "log" else linked - np.log(np.maximum(self.high - values, self.least))

    def undo(self, linked: Floats) -> Floats:
        if self.kind == "plain":
            return linked
        if self.kind == "root":
            return np.square(np.square(np.maximum(linked, 0.0)))
        if self.kind == "log":
            return self.low + np.exp(np.minimum(linked, LARGEST_EXPONENT))
        shares: Floats = 1 / (1 + np.exp(np.minimum(-linked, LARGEST_EXPONENT)))
        return self.low + (self.high - self.low) * shares

    def stretch(self, values: Floats) -> float:
        """How many of the target's units one linked unit is, as a geometric mean over these values."""
        if self.kind == "plain":
            return 1.0
        slopes = 4 * values**0.75 if self.kind == "root" else values - self.low
        if self.kind == "logit":
            slopes = slopes * (self.high - values) / (self.high - self.low)
        return float(np.exp(np.log(np.maximum(slopes, _LEAST)).mean()))


PLAIN = Link()


def links_worth_trying(known: Floats, ceiling: float | None) -> list[Link]:
    """For a target with these values and this natural upper bound. The plain one is first."""
    if known.min() < 0 or len(np.unique(known[:1000])) < 3:
        return [PLAIN]
    small, large = np.quantile(known, [_TAIL, 1 - _TAIL])
    links = [PLAIN, _log(known)] if large > _LEAST_RATIO * small else [PLAIN]
    if ceiling and large * (ceiling - small) > _LEAST_RATIO * small * (ceiling - large):
        links.append(_logit(known, ceiling))
    return links


def asked_link(kind: str, known: Floats, name: str) -> Link:
    if kind == "plain":
        return PLAIN
    if known.min() < 0 or not known.any():
        raise DataError(
            f"“{name}” has values below 0, or none above, so it has no {LINK_NAMES[kind]}. Choose another target scale."
        )
    if kind in ("root", "log"):
        return _log(known) if kind == "log" else Link("root")
    if known.max() > 100:
        raise DataError(f"The logit is for shares from 0 to 1 or to 100, but “{name}” goes up to {known.max():g}.")
    return _logit(known, 1.0 if known.max() <= 1 else 100.0)


def _log(known: Floats) -> Link:
    return Link("log", -_room_beyond(known))


def _logit(known: Floats, whole: float) -> Link:
    return Link("logit", -_room_beyond(known), whole + _room_beyond(whole - known))


def _room_beyond(distances: Floats) -> float:
    """Rows right on a bound have no logarithm, so the end is moved away by about the least step from that bound."""
    if distances.all():
        return 0.0
    return float(np.quantile(distances[distances > 0], _TAIL)) if distances.any() else 1.0
