"""Numbers out of a stored document. Each is checked, since some of them are written into exported code."""

from typing import Any, get_args

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.links import Link, LinkKind


def number(value: Any) -> float:
    return float(vector([value])[0])


def vector(values: Any, size: int | None = None) -> Floats:
    """Without a size, it must not be empty."""
    return array(values, (max(np.size(values), 1) if size is None else size,))


def array(values: Any, shape: tuple[int, ...]) -> Floats:
    found = np.array(values, dtype=float)
    if not found.size and 0 in shape:
        return np.zeros(shape)
    if found.shape != shape or not np.isfinite(found).all():
        raise ValueError("a list of numbers is incomplete")
    return found


def link_from(stored: Any) -> Link:
    link = Link(stored["kind"], number(stored["low"]), number(stored["high"]))
    if link.kind not in get_args(LinkKind) or (link.kind == "logit" and link.low >= link.high):
        raise ValueError("a target has no valid scale")
    return link


def as_lists(group: Any) -> dict[str, Any]:
    """A named tuple of arrays and numbers."""
    return {name: np.asarray(values).tolist() for name, values in group._asdict().items()}
