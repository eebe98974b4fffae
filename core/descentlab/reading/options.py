"""What the user can correct in a reading, and how a reading reports what it assumed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, get_args

from descentlab.common.errors import DataError, OptionError
from descentlab.common.options import Options, option
from descentlab.reading.encodings import checked_encoding
from descentlab.reading.table import Kind, Table
from descentlab.reading.values.cells import written_number


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Corrections to the reader's guesses. Lines count from 1, as in an editor or a spreadsheet."""

    member: str | None = option(None, "Member", "The file in a zip archive that holds the table.", blank="guess")
    sheet: str | None = option(
        None,
        "Sheet",
        "The sheet of a workbook that holds the table, or the variables of a MATLAB or NumPy file, such as X, y.",
        blank="guess",
    )
    encoding: str | None = option(
        None, "Encoding", "How a text file stores its letters, such as cp1251, gbk or shift_jis.", blank="guess"
    )
    separator: str | None = option(
        None,
        "Columns are split by",
        "What stands between two values. Choose position where columns line up and some values are blank.",
        choices={
            "comma": "Commas",
            "semicolon": "Semicolons",
            "tab": "Tabs",
            "bar": "Vertical bars",
            "spaces": "Spaces",
            "position": "Position (fixed width)",
            "none": "Nothing (one column)",
        },
        blank="guess",
    )
    decimal: str | None = option(
        None,
        "Decimal mark",
        "The mark before the fraction of a number. The other mark may then group thousands.",
        choices={"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"},
        blank="guess",
    )
    header_line: int | None = option(
        None, "Names on line", "The line that names the columns, or 0 if none does.", low=0, blank="guess"
    )
    first_line: int | None = option(
        None, "First line of data", "Lines above this one are not data.", low=1, blank="guess"
    )
    last_line: int | None = option(
        None, "Last line of data", "Lines below this one are not data.", low=1, blank="guess"
    )
    date_order: str | None = option(
        None,
        "Dates are written",
        "The order of the parts in a date such as 01/02/03.",
        choices={"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
        blank="guess",
    )
    uneven_rows: str | None = option(
        None,
        "Rows of the wrong length",
        "What to do with a row that has more or fewer values than the table has columns.",
        choices={"fill": "Fill the columns from the left", "skip": "Leave the row out"},
        blank="guess",
        rare=True,
    )
    missing: str | None = option(
        None,
        "Also means missing",
        "Your own codes or words for a missing value, with semicolons between them, such as -7; void. They apply "
        "to every column. For one column alone, put its name first, as in Glucose=0; Pressure=0. "
        "The signs < and > stand for all bounds, such as <0.2.",
        blank="nothing else",
    )
    transpose: bool = option(False, "Transpose", "Read each column of the file as one sample.", rare=True)
    # Columns whose suspected missing-value code is a real number.
    keep_codes: tuple[str, ...] = ()
    # Columns whose suspected code, kept for want of evidence, does mean missing.
    drop_codes: tuple[str, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoding is not None:
            self.__dict__["encoding"] = checked_encoding(self.encoding)
        for field in ("keep_codes", "drop_codes"):
            names = getattr(self, field)
            self.__dict__[field] = (names,) if isinstance(names, str) else tuple(names)
        self.__dict__["kinds"] = tuple(dict(self.kinds).items())
        for name, kind in self.kinds:
            if kind not in get_args(Kind):
                raise OptionError(f"{name} must be one of {', '.join(get_args(Kind))}, not {kind!r}.")

    @cached_property
    def marks(self) -> dict[str, frozenset[str]]:
        """The user's own marks for a missing value in lower case, by column. Those for every column are under ""."""
        marks: dict[str, frozenset[str]] = {"": frozenset()}
        for entry in (self.missing or "").split(";"):
            name, _, own = (part.strip() for part in entry.rpartition("="))
            if not (name and own):
                name, own = "", entry
            words = frozenset(re.split(r"\s+|,\s", own.lower())) - {"", ","}
            marks[name] = marks.get(name, frozenset()) | words
        return marks

    def missing_words(self, column: str) -> frozenset[str]:
        """The marks that apply to a column."""
        return self.marks[""] | self.marks.get(column, frozenset())

    def missing_codes(self, column: str) -> list[float]:
        """Those of a column's marks that are numbers."""
        return numbers_among(self.missing_words(column))

    def also_missing(self, mark: str, column: str = "") -> str:
        """The text of `missing`, with one more mark."""
        return "; ".join(filter(None, [self.missing, f"{column}={mark}" if column else mark]))

    def corrections(self) -> dict[str, Any]:
        """The keywords of `read_table` that differ from its defaults."""
        return {name: value for name, value in self.to_dict().items() if value or type(value) is int}

    def to_dict(self) -> dict[str, Any]:
        codes = {"keep_codes": list(self.keep_codes), "drop_codes": list(self.drop_codes)}
        return super().to_dict() | codes | {"kinds": dict(self.kinds)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        settings = dict(values)
        by_column = {name: settings.pop(name, ()) for name in ("keep_codes", "drop_codes", "kinds")}
        return replace(super().from_dict(settings), **by_column)


def numbers_among(marks: Iterable[str]) -> list[float]:
    return sorted({number.likeliest for number in map(written_number, marks) if number})


@dataclass(frozen=True)
class Assumption:
    """One of a table's notes. `undo`, where there is one, reads the file again without it."""

    text: str
    undo: ReadOptions | None = None
    undo_label: str = ""


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and how it was found. `used` has the guesses filled in."""

    table: Table
    sheets: tuple[str, ...]
    used: ReadOptions
    assumptions: tuple[Assumption, ...]
    members: tuple[str, ...] = ()  # The tables of its archive.
    sample: bytes = b""  # Some words that show whether the encoding is right.

    @property
    def is_typed(self) -> bool:
        """Whether the file declares its columns, as ARFF, MATLAB and NumPy files do, and so has no line of names."""
        return self.used.header_line is None


class AmbiguousData(DataError):
    """The file can be read in several ways. Each choice is a button's label and the options it stands for."""

    def __init__(self, message: str, choices: tuple[tuple[str, ReadOptions], ...] = ()) -> None:
        super().__init__(message)
        self.choices = choices

    def answers(self) -> dict[str, dict[str, Any]]:
        """For each choice's label, the keywords of `read_table` that make it."""
        return {label: options.corrections() for label, options in self.choices}
