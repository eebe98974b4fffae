"""Keys that put rows in a random order which depends on what each row holds, and not on where it stands.

So a row that is added, removed or moved leaves the others in their order, and with that in their part of the split.
"""

from collections.abc import Iterable
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices

Keys = NDArray[np.uint64]


def stirred(keys: Keys, salt: Keys | int) -> Keys:
    """The mixing function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    mixed: Keys = (keys ^ (np.uint64(salt % 2**64) if isinstance(salt, int) else salt)) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def content_keys(columns: Iterable[NDArray[Any]], rows: int) -> Keys:
    """Equal for rows that are equal in all the columns."""
    keys = np.zeros(rows, np.uint64)
    for values in columns:
        keys = stirred(keys, _bits(values))
    return keys


def made_distinct(keys: Keys) -> Keys:
    """Rows of one key are told apart by their order among themselves."""
    order = keys.argsort()
    ranked = keys[order]
    if not (ranked[1:] == ranked[:-1]).any():
        return keys
    order = keys.argsort(kind="stable")
    occurrences = np.empty_like(keys)
    occurrences[order] = np.arange(len(keys)) - np.searchsorted(ranked, ranked)
    return stirred(keys, occurrences)


def labels_of(keys: NDArray[Any]) -> Indices:
    """Numbers from 0, in the order of the keys, that are equal where the keys are."""
    return np.unique(keys, return_inverse=True)[1]


def count_distinct(keys: Keys) -> int:
    """Sorting is several times quicker than `np.unique`, which hashes."""
    return int(np.count_nonzero(np.diff(np.sort(keys)))) + (len(keys) > 0)


def shared_out(keys: Keys, sizes: Iterable[float]) -> list[Indices]:
    """Cut the rows, in the order of their keys, into parts of about these sizes. Rows of one key stay together.

    A part whose size is not 0 gets some rows, if there are keys enough.
    """
    order = keys.argsort()
    ranked = keys[order]
    edges = np.r_[0, np.flatnonzero(ranked[1:] != ranked[:-1]) + 1, len(keys)]
    wanted = np.array(list(sizes))
    cuts = [0]
    for part, end in enumerate(wanted.cumsum()[:-1]):
        nearest = int(np.abs(edges - end).argmin())
        latest = len(edges) - 1 - int(np.count_nonzero(wanted[part + 1 :]))
        cut = min(max(nearest, cuts[-1] + 1), latest) if wanted[part] else 0
        cuts.append(max(cut, cuts[-1]))
    return [np.sort(part) for part in np.split(order, edges[cuts[1:]])]


def _bits(values: NDArray[Any]) -> Keys:
    if values.dtype == object:
        codes = {word: crc32(word.encode(errors="replace")) for word in set(values)}
        return np.fromiter(map(codes.get, values), np.uint64, len(values))
    if values.dtype.kind == "M":
        return values.astype("M8[us]").view(np.uint64)
    # Adding 0 makes -0 the same as 0. NaN has many bit patterns.
    return np.where(np.isnan(values), np.inf, values + 0.0).astype(float).view(np.uint64)
