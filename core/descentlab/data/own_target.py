"""X may still hold the column that was given as y."""

from typing import Any

import numpy as np

from descentlab.common.calling import warn_caller
from descentlab.common.frames import is_frame, is_of, is_series, names_in
from descentlab.reading.frames import columns_in
from descentlab.reading.table import Column


def without_target(X: Any, y: Any) -> Any:
    """A column that has a target's name and its values is no input, unless X has nothing else."""
    if not (is_frame(X) and is_frame(y)) or is_series(X) or set(names_in(X) or ()).isdisjoint(names_in(y) or ()):
        return X
    targets = {column.name: column for column in columns_in(y)}
    columns = columns_in(X)
    namesakes = [column for column in columns if column.name in targets]
    if len(namesakes) == len(columns):
        return X
    copies = [column for column in namesakes if _has_same_values(column, targets[column.name])]
    for column in namesakes:
        if column in copies:
            warn_caller(f"X holds the target “{column.name}” too, so that column was left out of the inputs.")
        elif not column.name.isdecimal():  # Any two frames may have a column 0.
            # A series keeps its name through arithmetic, so y may be its logarithm, or its next value, or a function.
            warn_caller(
                f"X and y both have a column “{column.name}”, with other values, and it stays an input. "
                "If it gives y away, drop it from X. If not, rename y."
            )
    kept = [place for place, column in enumerate(columns) if column not in copies]
    return X.iloc[:, kept] if is_of("pandas", X, "DataFrame") else X[:, kept]


def _has_same_values(first: Column, second: Column) -> bool:
    if first.values.dtype.kind in "fiu" and second.values.dtype.kind in "fiu":
        return np.array_equal(first.values, second.values, equal_nan=True)
    return np.array_equal(first.values.astype(str), second.values.astype(str))
