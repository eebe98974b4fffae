"""Finds some rows of a table again in another reading of its file."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from descentlab.data.added_columns import original
from descentlab.data.variables import encode
from descentlab.reading.table import Column, Table

Fingerprints = NDArray[np.uint64]
# SplitMix64's multiplier and shift. With them, two different rows all but never share a fingerprint.
_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SHIFT = np.uint64(31)


def on_same_lines(old: Table, rows: Sequence[int], new: Table) -> tuple[int, ...]:
    """For a file that has not changed, although its cells may now be read in another way."""
    assert old.lines is not None
    assert new.lines is not None
    return tuple(np.flatnonzero(np.isin(new.lines, old.lines[list(rows)])).tolist())


def with_same_content(old: Table, rows: Sequence[int], new: Table) -> tuple[int, ...]:
    """For a file in which lines may have been inserted, deleted or sorted. A row that was changed is not found."""
    old = original(old)
    pairs = _shared_columns(old, original(new))
    # By half of its cells or fewer, a row is too easily taken for another.
    if not rows or 2 * len(pairs) <= len(old.columns):
        return ()
    old_prints = _fingerprints([before for before, _ in pairs])
    new_prints = _fingerprints([after for _, after in pairs])
    sought = old_prints[list(rows)]
    new_copies = _copies(new_prints, sought)
    chosen = set(rows)
    found = []
    for fingerprint, copies in _copies(old_prints, sought).items():
        was_chosen = [row in chosen for row in copies]
        # Rows that differed only in a column which has gone can no longer be told apart.
        if all(was_chosen) or len(pairs) == len(old.columns):
            found += _among_copies(was_chosen, new_copies[fingerprint])
    return tuple(sorted(found))


def _shared_columns(old: Table, new: Table) -> list[tuple[Column, Column]]:
    """Columns are paired by name or, where one has been renamed, by position."""
    old_names = {column.name for column in old.columns}
    by_name = {column.name: column for column in new.columns}
    if len(old.columns) == len(new.columns):
        renamed = zip(old.columns, new.columns, strict=True)
        by_name = {before.name: after for before, after in renamed if after.name not in old_names} | by_name
    pairs = [(column, by_name[column.name]) for column in old.columns if column.name in by_name]
    return [(before, after) for before, after in pairs if before.values.dtype.kind == after.values.dtype.kind]


def _fingerprints(columns: Sequence[Column]) -> Fingerprints:
    prints = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        prints ^= _bits(column)
        for _ in range(2):
            prints ^= prints >> _SHIFT
            prints *= _MULTIPLIER
    return prints


def _bits(column: Column) -> Fingerprints:
    if column.kind in ("category", "text"):
        return np.fromiter(map(hash, column.values), np.int64, len(column.values)).view(np.uint64)
    # Every NaN gets the same bits, and adding 0 does that for the two zeros.
    return np.where(column.missing, np.nan, encode(column.values) + 0.0).view(np.uint64)


def _copies(prints: Fingerprints, sought: Fingerprints) -> defaultdict[int, list[int]]:
    """The rows that have each of the sought fingerprints."""
    rows = np.flatnonzero(np.isin(prints, sought))
    copies = defaultdict(list)
    for fingerprint, row in zip(prints[rows].tolist(), rows.tolist(), strict=True):
        copies[fingerprint].append(row)
    return copies


def _among_copies(was_chosen: list[bool], copies: list[int]) -> list[int]:
    """Identical rows are told apart by their order. If some have gone, those are taken to be the chosen ones."""
    if len(copies) >= len(was_chosen):
        return [row for row, chosen in zip(copies, was_chosen, strict=False) if chosen]
    return copies[was_chosen.count(False) :]
