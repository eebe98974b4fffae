"""Tells pandas and polars frames from other things. Whoever has one has imported its library, so we never do."""

import sys
from typing import Any

from descentlab.common.errors import DataError


def is_of(library: str, given: object, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(given, tuple(getattr(module, name) for name in classes))


def is_series(given: object) -> bool:
    return is_of("pandas", given, "Series", "Index") or is_of("polars", given, "Series")


def is_frame(given: object) -> bool:
    """A series counts as a frame of one column."""
    return is_of("pandas", given, "DataFrame") or is_of("polars", given, "DataFrame", "LazyFrame") or is_series(given)


def collected(given: Any) -> Any:
    """A lazy frame is worked out, once. Anything else stays as it is."""
    return given.collect() if is_of("polars", given, "LazyFrame") else given


def name_of(label: object) -> str:
    """A column's label as a name. The levels of a MultiIndex are joined by spaces."""
    if isinstance(label, tuple):
        return " ".join(filter(None, map(name_of, label)))
    return "" if label is None else str(label)


def names_in(given: Any) -> list[str] | None:
    """The names of a frame's columns, or that of a series. None if there are none."""
    if is_series(given):
        return [name_of(given.name)] if name_of(given.name) else None
    labels = getattr(given, "columns", None)
    return None if labels is None else list(map(name_of, labels))


def check_same_rows(given: dict[str, Any]) -> None:
    """Rows are paired by position, which is a slip where pandas would have paired them otherwise."""
    indexed = [(name, each.index) for name, each in given.items() if is_of("pandas", each, "DataFrame", "Series")]
    for name, index in indexed[1:]:
        first, first_index = indexed[0]
        if len(index) == len(first_index) and not index.equals(first_index):
            raise DataError(
                f"{first} and {name} have different indexes, so their rows may not belong together. To pair them by "
                f"label, give {name}.loc[{first}.index]. To pair them by position, give {name}.to_numpy()."
            )
