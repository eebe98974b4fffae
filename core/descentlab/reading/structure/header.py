"""The names and units of the columns, as the lines above the data give them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from descentlab.reading.grid import Row


@dataclass(frozen=True)
class Header:
    """The row of names, the row of units below it, and the row above it that groups the names."""

    names: Row
    units: Row | None = None
    groups: Row | None = None
    is_listed: bool = False  # Whether the names were gathered from the text above, and are no row of their own.
    endings: Row | None = None  # The second line of names that take two.

    @property
    def last_row(self) -> Row:
        return self.units or self.endings or self.names

    def titles(self) -> list[str]:
        """The names, completed from the row of groups where they are blank or repeated."""
        names = [tidy(cell) for cell in self.names.cells]
        if self.endings:
            return joined(self.names, self.endings)
        if self.groups is None:
            return names
        own = [tidy(cell) for cell in self.groups.cells] + [""] * len(names)
        counts = Counter(names)
        titles = []
        group = ""
        for name, above in zip(names, own, strict=False):
            group = above or group
            if name and counts[name] > 1 and group != name:
                titles.append(f"{group} {name}".strip())
            else:
                titles.append(name or above)
        return titles

    def unit(self, index: int) -> str:
        cell = tidy("".join(self.units.cells[index : index + 1])) if self.units else ""
        if cell[:1] + cell[-1:] in ("()", "[]"):
            cell = cell[1:-1]
        return "" if cell.lower().rstrip(":") in ("unit", "units", "-") else cell


def joined(upper: Row, lower: Row) -> list[str]:
    return [tidy(f"{start} {end}") for start, end in zip_longest(upper.cells, lower.cells, fillvalue="")]


def tidy(cell: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(cell.split()))
    is_quoted = len(name) > len("''") and name[0] == name[-1] == "'"
    return name[1:-1] if is_quoted else name


def distinct_names(titles: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for index, title in enumerate((titles + [""] * width)[:width], 1):
        title = title or f"Column {index}"
        name = title
        while name in names:
            copies[title] += 1
            name = f"{title} ({copies[title] + 1})"
        names[name] = None
    return list(names)
