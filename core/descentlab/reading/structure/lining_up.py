"""Cuts a line of names or units into one cell for each column."""

import re
from itertools import pairwise

from descentlab.reading.grid import Grid, Row
from descentlab.reading.structure.profile import Profile
from descentlab.reading.text.aligned import names_by_position
from descentlab.reading.values.cells import is_comment, look_of

_UNIT = re.compile(
    r"[(\[].*[)\]]|(?!.*\w\w\)?\S* [(\[]).*[/°%^²³].*|units?:?|-+|1|deg(rees?)?[ _]?[a-z]?|(yy|dd|hh|mm)[-:. ymdhs]*"
    r"|[kmcµμunhdg]?(m|g|s|l|v|a|w|wh|j|n|pa|hz|bar|mol|ohms?|ω|k|c|f|t|h|b)[23]?|pp[mbt]v?|rpm|psi|ft|in|lbs?"
    r"|mph|kts?|min|sec(onds?)?|hrs?|hours?|days?|yrs?|years?|rad|volts?|met(er|re)s?|usd|eur|gbp|[$€£]"
    r"|percent|count|nm|ts|rn|utc|text|date|sequence|#",
    re.IGNORECASE,
)
# Only the start of a cell is matched, so that the pattern of units never runs over a paragraph.
_LONGEST_UNIT = 40
_ALIGNED_NAMES = re.compile(r"(?=.*  )(?!/)[^=:]+")
# Where the comments start as `#N 2` and `#L x y` do, the letter says what kind of line it is.
_TAG = re.compile(r"#[A-Z] ")
# A setting may follow the names on their line, as in `E  dos(E)  EFermi = 6.2 eV`.
_LAST_SETTING = re.compile(r"(?<=[)\]] )\w+ = +[-+]?[\d.]+( \w+)? *$")
# This many rows of data show where the columns stand on the line.
_ROWS_THAT_SHOW_POSITIONS = 30


def as_names(row: Row, data: list[Row], grid: Grid, profile: Profile) -> Row:
    """A row with its cells lined up with the columns. It has no cells if they cannot be."""
    cells = list(row.cells)
    if not cells:
        return row
    commented = is_comment(cells[0])
    if grid.separator == "tab" and len(cells) != profile.width and cells[0].strip():
        cells = _over_filled_columns(cells, data, profile.width)
    if grid.separator == "spaces":
        cells = _spaced_names(row, data, grid, profile)
    elif grid.separator and len(cells) == 1 < profile.filled and _ALIGNED_NAMES.fullmatch(cells[0].strip()):
        # Names may be lined up with spaces over values that have another separator between them.
        spaced = re.split(r"\s{2,}", cells[0].strip("#%! "))
        return row._replace(cells=spaced if len(spaced) == profile.filled else [] if commented else cells)
    elif commented and (len(cells) < profile.filled or profile.width == 1):
        cells = []
    elif commented and re.match(r"\s*(#|//|!)", cells[0]):
        cells[0] = cells[0].lstrip("#/! ") or cells[0]
    elif commented and row.line > 1 and grid.text(row.line - 1).startswith("%"):
        # By itself, % may start a name such as "% yield".
        cells[0] = cells[0].lstrip("% ") or cells[0]
    lacks_one_name = len(cells) == profile.width - 1
    if cells and data and lacks_one_name:
        looks = [profile.looks.get(index) for index in range(profile.width)]
        labels = [row.cells[0].strip() for row in data if row.cells]
        if ("date", "date") in pairwise(looks) and grid.separator == "spaces":
            # One name stands over "2024-01-01 10:00", which the space has split in two.
            cells.insert(looks.index("date") + 1, "Time of day")
        elif _are_row_labels(labels, are_words=not profile.starts_with_values) and any(
            row.cells[-1].strip() for row in data
        ):
            # R leaves the column of row names out of the header.
            cells.insert(0, "")
        elif grid.separator == "spaces" and not are_units(cells):
            cells = []
    return row._replace(cells=cells)


def _over_filled_columns(cells: list[str], data: list[Row], width: int) -> list[str]:
    """Further tabs, among the names or among the values, may only line the two up."""
    names = [cell for cell in cells if cell.strip()]
    places = sorted({at for row in data for at, cell in enumerate(row.cells[:width]) if cell.strip()})
    if len(names) != len(places) or all(at < len(cells) and cells[at].strip() for at in places):
        return cells
    placed = dict(zip(places, names, strict=True))
    return [placed.get(at, "") for at in range(width)]


def _are_row_labels(labels: list[str], *, are_words: bool) -> bool:
    return len(set(labels)) == len(labels) and (are_words or all(map(str.isdigit, labels)))


def _spaced_names(row: Row, data: list[Row], grid: Grid, profile: Profile) -> list[str]:
    """Names between spaces may hold spaces themselves, so try each way to split them until one fits the width."""
    text = grid.text(row.line)
    between_tabs = [cell.strip() for cell in text.lstrip("#%! ").split("\t")]
    text = text.expandtabs()
    words = row.cells
    if len(words) == profile.width and all(word.endswith(",") for word in words[:-1]):
        words = [word.removesuffix(",") for word in words]
    if len(words) == profile.width and not is_comment(words[0]) and words[0].strip("*;"):
        return words
    # Drop a comment mark, or a label such as "Data:", and keep every other character in its place.
    bare = re.sub(r"^\s*([#%!/]+\s*|[*;]+\s+|~\w+)?(\w+:\s)?", lambda found: " " * len(found[0]), text)
    if _TAG.match(text) and row.line > 1 and _TAG.match(grid.text(row.line - 1)):
        untagged = _split_to_fit(text[len("#L") :], profile.width)
        if untagged:
            return untagged
    bare = _LAST_SETTING.sub("", bare)
    if bare != text:
        words = bare.split()
    if cells := _split_to_fit(bare, profile.width):
        return cells
    if len(between_tabs) >= profile.width > 1 and all(between_tabs[: profile.width]):
        # Tabs do not put a name over its column, and a program may name more columns than it writes.
        return between_tabs[: profile.width]
    if len(row.cells) == profile.width and row.cells[0] == "#" and "  " in text:
        # Here # is the name of a column of row numbers.
        return row.cells
    lines = [grid.text(row.line) for row in data[:_ROWS_THAT_SHOW_POSITIONS]]
    by_position = names_by_position(bare, lines)
    if len(by_position) >= profile.width:
        return by_position
    lacks_one_name = len(words) > 1 and len(words) == profile.width - 1
    return words if lacks_one_name or are_units(words) else []


def _split_to_fit(text: str, width: int) -> list[str]:
    between_wide_gaps = re.split(r"\s{2,}", text.strip())
    with_bracketed_units = re.findall(r"\S+(?: [(\[].*?[)\]])?", text)
    return next((cells for cells in (text.split(), between_wide_gaps, with_bracketed_units) if len(cells) == width), [])


def are_units(cells: list[str]) -> bool:
    filled = [cell.strip()[:_LONGEST_UNIT] for cell in cells if cell.strip()]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in filled) > len(filled) / 2


def count_filled(row: Row) -> int:
    return sum(look_of(cell) != "blank" for cell in row.cells)
