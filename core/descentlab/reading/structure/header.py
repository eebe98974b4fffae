"""Finds the names and units of the columns in the lines above the data."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from descentlab.reading.column_names import words_of
from descentlab.reading.grid import Grid, Row
from descentlab.reading.structure.lining_up import are_units, as_names, count_filled
from descentlab.reading.structure.listed_names import listed_names
from descentlab.reading.structure.profile import KEY_AND_VALUE, Profile, is_empty
from descentlab.reading.values.cells import is_comment, look_of, written_number

# A line such as [Data] or ***End of header*** parts the settings from the table.
_MARKER = re.compile(r"\[[^\[\]]{4,}\]|[-*>=]{2,}.*\w.*[-*<=]{2,}")
_SETTING_OR_REMARK = re.compile(r"\s*([(@~]|#!|# ?\w+: |(##)?\w+( \w+)? ?=)")
# What describes a run in words. Over a column of measurements, such a name is the key of a setting.
_DESCRIBES_A_RUN = re.compile(
    r"operator|user|analyst|author|instrument|comments?|title|description|remarks?|notes?|project|[a-z]+ed by"
    r"|(\w+ )?name|filename"
)
_PACKED_SETTINGS = re.compile(r";\w+=[^;]*;")
_FORMAT = re.compile(r"\d+:\d|%[\d.]*[a-z]")
# This many lines of a key and a value show that one more like them is no row of names.
_FEWEST_SETTINGS = 3
_LONGEST_SYMBOL = 3
_LONGEST_FOOTER = 3
# A header has names, units and a line or two of codes or groups.
_MOST_HEADER_ROWS = 4
# This many rows of data show whether they resemble a first row of numbers.
_ROWS_COMPARED = 20
# Numbers in this range may be years that name columns.
_FIRST_YEAR = 1800
_LAST_YEAR = 2100
# Two numbers may rise and look like years by chance, unless a column of words such as "Country" stands beside them.
_FEWEST_YEARS_ALONE = 3
# Fewer numbers may be in order by chance.
_FEWEST_IN_A_SCALE = 6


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
        names = [_tidy(cell) for cell in self.names.cells]
        if self.endings:
            return _joined(self.names, self.endings)
        if self.groups is None:
            return names
        own = [_tidy(cell) for cell in self.groups.cells] + [""] * len(names)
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
        cell = _tidy("".join(self.units.cells[index : index + 1])) if self.units else ""
        if cell[:1] + cell[-1:] in ("()", "[]"):
            cell = cell[1:-1]
        return "" if cell.lower().rstrip(":") in ("unit", "units", "-") else cell


def find_header(above: list[Row], data: list[Row], grid: Grid, profile: Profile) -> Header | None:
    """The header among the rows `above` the data. Names that they list serve where no row plainly has them."""
    header = _header_in_rows(above, data, grid, profile)
    nearest = next((row for row in reversed(above) if not is_empty(row.cells)), None)
    adjoins = header and nearest and header.last_row.line == nearest.line and not _is_a_title(nearest, profile.width)
    if header and adjoins and _is_plain(header.names, grid, profile):
        return header
    ends_with_separator = len(profile.looks) == profile.filled == profile.width - 1 and profile.starts_with_values
    listed = listed_names(above, grid, profile.width - ends_with_separator)
    if listed and not (header and header.names.line == listed.line and header.titles() == listed.cells):
        return Header(listed, is_listed=True)
    return None if header and nearest and _is_a_setting(header, above, nearest, profile.width) else header


def describes_the_run(header: Header, above: list[Row], data: list[Row]) -> bool:
    """Whether the names are rather words about the run, such as its operator, over columns of measurements."""
    if header.is_listed or header.units or not all(look_of(cell) == "number" for row in data for cell in row.cells):
        return False
    names = header.names
    # Samples and people may be numbered, but hardly in fractions.
    if sum(_ends_with_a_fraction(row._replace(cells=row.cells[:1])) for row in data) < _FEWEST_IN_A_SCALE:
        return False
    if any(_PACKED_SETTINGS.search(cell) for cell in names.cells):
        return True
    # The names may be the row of values under a row of keys, both wider than the table.
    keys = [row for row in above if row.end + 1 == names.line and count_filled(row) == count_filled(names)]
    is_wider = count_filled(names) > len(data[0].cells)
    rows = [names, *keys] if is_wider else [names] * (count_filled(names) == KEY_AND_VALUE)
    return any(_DESCRIBES_A_RUN.fullmatch(words_of(row.cells[0])) for row in rows)


def are_settings(header: Header, above: list[Row], profile: Profile, n_rows: int) -> bool:
    """Whether the names of two columns are a key and its value, alone or in a list that runs on with numbers."""
    if header.is_listed or header.units or not (profile.width == KEY_AND_VALUE and profile.starts_with_values):
        return False
    key, *rest = (cell.strip() for cell in header.names.cells)
    number = written_number("".join(rest)) if profile.is_setting(header.names.cells) else None
    # Any other number may name a channel or a sample. A footer may stand among the lines that were counted.
    if number and (key.endswith((":", "=")) or n_rows - _LONGEST_FOOTER <= number.likeliest <= n_rows):
        return True
    pairs = [row for row in above if count_filled(row) == KEY_AND_VALUE and look_of(row.cells[0]) == "words"]
    # One or two such rows under the only line of words may be a blank and a control.
    below = [row for row in pairs if row.line > header.names.line and _is_key_and_number(row, profile)]
    return len(below) > 1 and len(pairs) > _FEWEST_SETTINGS


def _is_key_and_number(row: Row, profile: Profile) -> bool:
    return look_of(row.cells[1]) == "number" and not profile.may_be_data(row.cells)


def _is_a_title(row: Row, width: int) -> bool:
    return count_filled(row) == 1 and len(row.cells) < width


def _is_plain(names: Row, grid: Grid, profile: Profile) -> bool:
    """Whether a row names every column, and is no setting or bracketed remark."""
    is_full = count_filled(names) >= profile.filled and not profile.fit(names.cells).values
    return is_full and not _SETTING_OR_REMARK.match(grid.text(names.line))


def _is_a_setting(header: Header, above: list[Row], nearest: Row, width: int) -> bool:
    """Whether the names are only the last key with its value, above the data or a line that announces them."""
    names = header.names
    # The details of a run may fill a row that is wider than the table.
    fits_badly = count_filled(names) > width + 1 or (count_filled(names) == 1 and header.units is None)
    if fits_badly and names.line != nearest.line:
        return _is_a_title(nearest, width)
    earlier = [row for row in above if row.line < names.line and count_filled(row) == KEY_AND_VALUE]
    is_among_settings = count_filled(names) == KEY_AND_VALUE and len(earlier) >= _FEWEST_SETTINGS
    has_a_value = any(look_of(cell) in ("number", "date") for cell in names.cells)
    # A whole number may name a channel, and so may a fraction unless such lines go before it.
    ends_results = is_among_settings and all(_ends_with_a_fraction(row) for row in (names, earlier[-1]))
    return is_among_settings and has_a_value and header.units is None and (count_filled(nearest) == 1 or ends_results)


def _ends_with_a_fraction(row: Row) -> bool:
    number = written_number(row.cells[-1])
    return number is not None and not number.likeliest.is_integer()


def _header_in_rows(above: list[Row], data: list[Row], grid: Grid, profile: Profile) -> Header | None:
    block = _below_a_record(_adjoining_rows(above, data, grid, profile), profile)
    candidates = [row for row in block if _could_name(row.cells, profile)]
    if grid.separator == "spaces":
        # Between spaces, nothing says which columns a short row leaves out.
        candidates = [row for row in candidates if len(row.cells) >= profile.width]
    if not candidates:
        return None
    # A comment names the columns only where nothing else does.
    uncommented = [row for row in candidates if not is_comment(grid.text(row.line))]
    candidates = uncommented or candidates
    units = _row_of_units(block, candidates, profile)
    if units and _are_names_under_settings(units, block):
        units = None
    if units:
        candidates = [row for row in candidates if row.line < units.line]
    elif settings := [row.line for row in block if profile.is_typical(row.cells)]:
        # Names stand below any setting that looks like data.
        candidates = [row for row in candidates if row.line > settings[-1] and profile.looks] or candidates
    # Lines of a key and a value are as full as the names of two columns, and stand above them.
    in_order = reversed(candidates) if units or not uncommented or profile.filled <= KEY_AND_VALUE else candidates
    # The fullest row has the names. Among equals, it is the one with the fewest values, and then the first in order.
    names = max(in_order, key=lambda row: _fitness_as_names(row, profile))
    if _is_a_title(names, profile.width):
        return None
    groups = _row_of_groups(block, names)
    if names is not block[-1] and not (units or groups) and _ends_the_names(block[block.index(names) + 1 :], names):
        return Header(names, endings=block[-1])
    return Header(names, units, groups)


def _ends_the_names(below: list[Row], names: Row) -> bool:
    """Whether the one row below tells apart the columns of one name, as "Heat" and "Flow" do under "Sample" twice."""
    if len(below) != 1 or any(look_of(cell) not in ("words", "blank") for cell in below[0].cells):
        return False
    alone = [name for name in map(_tidy, names.cells) if name]
    together = [name for name in _joined(names, below[0]) if name]
    return len(set(alone)) < len(alone) and len(set(together)) == len(together)


def _joined(upper: Row, lower: Row) -> list[str]:
    return [_tidy(f"{start} {end}") for start, end in zip_longest(upper.cells, lower.cells, fillvalue="")]


def _fitness_as_names(row: Row, profile: Profile) -> tuple[int, int, bool, bool]:
    is_labelled = row.cells[0].rstrip().endswith(":")
    says_what_was_measured = row.cells[0].strip().lower() in ("property", "quantity")
    return (
        min(count_filled(row), profile.width),
        -profile.fit(row.cells).values,
        says_what_was_measured,
        not is_labelled,
    )


def _adjoining_rows(above: list[Row], data: list[Row], grid: Grid, profile: Profile) -> list[Row]:
    """The last few rows above the data that stand together and line up with the columns."""
    block: list[Row] = []
    for row in reversed(above):
        if _is_a_gap(row, profile) or (not block and _is_a_format(row)):
            if block and not _awaits_names(block, row, above):
                break
            continue
        row = as_names(row, data, grid, profile)
        if not (row.cells or block) and _may_stand_under_names(row, data, grid, profile):
            continue
        if len(block) == _MOST_HEADER_ROWS or not row.cells:
            break
        block.insert(0, row)
    return block


def _awaits_names(block: list[Row], gap: Row, above: list[Row]) -> bool:
    """Whether one empty row parts a row of bracketed units from the names that stand over each of them."""
    units = {at: cell.strip() for at, cell in enumerate(block[0].cells) if cell.strip()}
    if len(block) > 1 or gap is above[0] or not all(unit[0] + unit[-1] in ("[]", "()") for unit in units.values()):
        return False
    names = above[above.index(gap) - 1].cells
    return len(units) > 1 and all(look_of("".join(names[at : at + 1])) == "words" for at in units)


def _below_a_record(block: list[Row], profile: Profile) -> list[Row]:
    """Leave out a wider row of keys over its row of values, such as a site's, if names that just fit follow them."""
    for at, (keys, values, names) in enumerate(zip(block, block[1:], block[2:], strict=False)):
        is_record = count_filled(keys) > profile.filled and profile.fit(values.cells).values > 1
        are_names = count_filled(names) == profile.filled and not profile.fit(names.cells).values
        if is_record and are_names and not are_units(names.cells):
            return block[at + 2 :]
    return block


def _is_a_gap(row: Row, profile: Profile) -> bool:
    """Whether a row is empty, an empty comment, or a line that announces a section."""
    text = "".join(row.cells).strip()
    is_marker = profile.filled > 1 and count_filled(row) == 1 and _MARKER.fullmatch(text) is not None
    return is_empty(row.cells) or is_marker or (profile.width > 1 and text in ("#", "!", "%"))


def _is_a_format(row: Row) -> bool:
    """Whether a row gives every column the same code, such as 8:2, which names none of them."""
    codes = {cell.strip() for cell in row.cells}
    return len(row.cells) > KEY_AND_VALUE and len(codes) == 1 and _FORMAT.fullmatch(codes.pop()) is not None


def _may_stand_under_names(row: Row, data: list[Row], grid: Grid, profile: Profile) -> bool:
    """Whether a row that does not fit the columns is one more comment, or the second line of some columns' names."""
    if grid.separator != "spaces":
        # Prose may have a comma or two by chance, but hardly a tab for each column.
        return grid.separator == "tab" and profile.width > KEY_AND_VALUE
    first_value = re.match(r"\s*\S+", grid.text(data[0].line)) if data else None
    return first_value is not None and grid.text(row.line)[: first_value.end()].isspace()


def _row_of_units(block: list[Row], candidates: list[Row], profile: Profile) -> Row | None:
    for previous, row in pairwise(block):
        is_under_names = previous in candidates and count_filled(previous) >= count_filled(row)
        has_number = any(look_of(cell) == "number" for cell in previous.cells)
        if has_number and row is not block[-1] and are_units(block[-1].cells):
            continue  # A title, over short names that look like units and the true units.
        # Settings may stand beside the units, over columns that hold no data.
        cells = [cell for at, cell in enumerate(row.cells) if at in profile.looks or look_of(cell) != "number"]
        if is_under_names and are_units(cells) and not _holds_a_value(row, profile):
            return row
    return None


def _are_names_under_settings(units: Row, block: list[Row]) -> bool:
    """Whether a row such as "Second, Volt" has only keys and values above it, and so is all the names there are."""
    key, *rest = (cell.strip() for cell in block[block.index(units) - 1].cells)
    if key.endswith(":") and list(map(look_of, rest)) in (["date"], ["number"]):
        return True
    are_spelled_out = all(cell.strip().istitle() and len(cell.strip()) > _LONGEST_SYMBOL for cell in units.cells)
    return (
        are_spelled_out and len(block) > _FEWEST_SETTINGS and all(count_filled(row) == KEY_AND_VALUE for row in block)
    )


def _row_of_groups(block: list[Row], names: Row) -> Row | None:
    if names is block[0]:
        return None
    row = block[block.index(names) - 1]
    is_title = count_filled(row) == 1 and row.cells[0].strip() != ""
    is_setting = len(row.cells) == KEY_AND_VALUE < len(names.cells) and row.cells[0].strip() != ""
    return None if is_title or is_setting else row


def are_labels(cells: list[str], data: list[Row], profile: Profile) -> bool:
    """Whether the numbers in a first row name the columns, as years or 0, 1, 2 do."""
    labels = _numbers(cells, profile)
    rows_below = [_numbers(row.cells, profile) for row in data[:_ROWS_COMPARED]]
    if not labels or not rows_below:
        return False
    directions = {(later > earlier) - (later < earlier) for earlier, later in pairwise(labels)}
    has_corner = not cells[0].strip() and all(row.cells[0].strip() for row in data)
    if has_corner and len(labels) >= _FEWEST_IN_A_SCALE and directions in ({1}, {-1}):
        return True  # Such as the wavelengths over a spectrum in each row.
    if directions - {1}:
        return False
    if any(look_of(cell) == "words" for index, cell in enumerate(cells) if index in profile.looks):
        # A word leads rising numbers, as in "nm, 400, 410" over spectra.
        return len(labels) > 1
    if all(map(_is_year, labels)):
        beside_words = len(profile.looks) < profile.filled
        data_are_years = any(_is_year(row[0]) for row in rows_below if row)
        return (beside_words or len(labels) >= _FEWEST_YEARS_ALONE) and not data_are_years
    # pandas writes 0, 1, 2 over columns that have no names, and a blank over its index.
    filled = [cell.strip() for cell in cells if cell.strip()]
    counts_columns = len(labels) > 1 and filled == [str(index) for index in range(len(labels))]
    has_fractions = all(any(value % 1 for value in row) for row in rows_below)
    return counts_columns and (has_fractions or not cells[0].strip())


def _numbers(cells: list[str], profile: Profile) -> list[float]:
    found = (written_number(cell) for index, cell in enumerate(cells) if index in profile.looks)
    return [number.likeliest for number in found if number]


def _is_year(value: float) -> bool:
    return value.is_integer() and _FIRST_YEAR <= value <= _LAST_YEAR


def _could_name(cells: list[str], profile: Profile) -> bool:
    filled = sum(bool(cell.strip()) for cell in cells)
    half = profile.filled / 2
    return filled > half or (filled == half and profile.fit(cells).strays > 0)


def _holds_a_value(row: Row, profile: Profile) -> bool:
    """Whether a row has a number in a column of numbers. Among several units, 1 stands for no unit."""
    cells = [cell.strip() for index, cell in enumerate(row.cells) if profile.looks.get(index) == "number"]
    numbers = [cell for cell in cells if look_of(cell) == "number"]
    is_among_units = set(numbers) == {"1"} and count_filled(row) - len(numbers) > 1
    return bool(numbers) and not is_among_units


def _tidy(cell: str) -> str:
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
