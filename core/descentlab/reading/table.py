"""A table as it was read: named, typed columns, and what was assumed on the way."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Indices

Kind = Literal["number", "category", "time", "text"]
UTC = "UTC"  # How the unit of a data frame's times begins, where they had a zone.
_MADE_UP_NAME = re.compile(r"Column ([1-9]\d{0,8})")


def place_of(name: str) -> int:
    """The place, from 1, that a made-up name such as "Column 3" stands for. It is 0 for any other name."""
    return int(found[1]) if (found := _MADE_UP_NAME.fullmatch(name)) else 0


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a `Table`.

    Attributes:
        name: The column's name, which no other column of its table has.
        kind: "number", "category" (a few words that repeat), "time" or "text" (any other words).
        values: An array of shape (rows,). Numbers are float64, with NaN where one is missing. Times are datetime64,
            with NaT. Categories and text are str objects, with "".
        unit: The unit that the file gives, such as "kg", or "".
        codes: The numbers, such as -999, that stood for a missing value in the file.
        formula: For a column that was worked out from others, its formula in their names. Otherwise "".
        label_type: What its categories were given as: "text" or, from a data frame, "boolean", "integer" or "float".
        is_index: Whether it is a data frame's index that only numbers the rows, and so is not guessed to be an input.
        digits: For times that the file wrote as up to six bare digits, their parts: "hm", "hms", "ymd", "dmy" or "mdy".

    >>> pressure = dl.read_table("plant.csv")["Pressure"]
    >>> known = pressure.values[~pressure.missing]
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    unit: str = ""
    codes: tuple[float, ...] = ()
    formula: str = ""
    label_type: str = "text"
    is_index: bool = False
    digits: str = ""

    @property
    def missing(self) -> NDArray[np.bool_]:
        """True for each row that has no value."""
        absent: NDArray[np.bool_] = np.isnan(self.values) if self.kind in ("number", "time") else self.values == ""
        return absent

    @cached_property
    def time_unit(self) -> str:
        """The coarsest of days, seconds and microseconds in which all these times can be written."""
        known = self.values[~self.missing]
        return next((unit for unit in ("D", "s") if (known.astype(f"M8[{unit}]") == known).all()), "us")


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length, as `read_table`, `built_in_table` and `Formula.table` give them.

    `table[name]` is the `Column` of that name, and raises KeyError if there is none.

    Attributes:
        columns: The columns, in the file's order.
        name: Where the table came from, such as the name of its file.
        notes: Sentences on what was skipped or assumed in reading it.
        empty: The names of columns that were left out because they hold no value.
        textbook: Whether it is a built-in or computed table, which is trained as in a textbook, without decay.
        lines: For each row, the line of the file or sheet on which it starts, from 1. None if there is no file.
        has_only_rows: Whether its file has no lines, as a MATLAB or NumPy file has none. `lines` then counts rows.

    >>> table = dl.read_table("plant.csv")
    >>> [column.name for column in table.columns]
    ['Temperature', 'Pressure', 'Catalyst', 'Yield']
    """

    columns: tuple[Column, ...]
    name: str = ""
    notes: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()
    textbook: bool = False
    lines: Indices | None = None
    has_only_rows: bool = False

    @property
    def n_rows(self) -> int:
        """How many rows of data there are."""
        return len(self.columns[0].values) if self.columns else 0

    @property
    def nameless_width(self) -> int:
        """How many columns its file has, if that has no line of names. Otherwise 0."""
        places = [place_of(column.name) for column in self.columns if not column.formula]
        return max(places) if min(places, default=0) == 1 else 0

    def has_the_rows_of(self, other: "Table") -> bool:
        """Whether both come from one reading of a file, as they do when one has a column added."""
        return self is other or (self.lines is not None and self.lines is other.lines)

    def row_name(self, row: int) -> str:
        """What the window calls a row, such as "Line 10"."""
        return f"{self.row_word.capitalize()} {row + 1 if self.lines is None else self.lines[row]}"

    @property
    def row_word(self) -> str:
        """Either "line" or "row": what `row_name` counts."""
        return "row" if self.lines is None or self.has_only_rows else "line"

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise KeyError(name)
