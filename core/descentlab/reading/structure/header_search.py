"""Finds the header among the lines above the data."""

import re
from itertools import pairwise

from descentlab.reading.grid import Grid, Row
from descentlab.reading.structure.header import Header, joined, tidy
from descentlab.reading.structure.lining_up import are_units, as_names, count_filled
from descentlab.reading.structure.listed_names import listed_names
from descentlab.reading.structure.profile import KEY_AND_VALUE, Profile, is_empty
from descentlab.reading.structure.settings import are_names_under_settings, is_a_setting, is_a_title
from descentlab.reading.values.cells import is_comment, look_of

# A line such as [Data] or ***End of header*** parts the settings from the table.
_MARKER = re.compile(r"\[[^\[\]]{4,}\]|[-*>=]{2,}.*\w.*[-*<=]{2,}")
_SETTING_OR_REMARK = re.compile(r"\s*([(@~]|#!|# ?\w+: |(##)?\w+( \w+)? ?=)")
_FORMAT = re.compile(r"\d+:\d|%[\d.]*[a-z]")
# A header has names, units and a line or two of codes or groups.
_MOST_HEADER_ROWS = 4


def find_header(above: list[Row], data: list[Row], grid: Grid, profile: Profile) -> Header | None:
    """The header among the rows `above` the data. Names that they list serve where no row plainly has them."""
    header = _header_in_rows(above, data, grid, profile)
    nearest = next((row for row in reversed(above) if not is_empty(row.cells)), None)
    adjoins = header and nearest and header.last_row.line == nearest.line and not is_a_title(nearest, profile.width)
    if header and adjoins and _is_plain(header.names, grid, profile):
        return header
    ends_with_separator = len(profile.looks) == profile.filled == profile.width - 1 and profile.starts_with_values
    listed = listed_names(above, grid, profile.width - ends_with_separator)
    if listed and not (header and header.names.line == listed.line and header.titles() == listed.cells):
        return Header(listed, is_listed=True)
    return None if header and nearest and is_a_setting(header, above, nearest, profile.width) else header


def _is_plain(names: Row, grid: Grid, profile: Profile) -> bool:
    """Whether a row names every column, and is no setting or bracketed remark."""
    is_full = count_filled(names) >= profile.filled and not profile.fit(names.cells).values
    return is_full and not _SETTING_OR_REMARK.match(grid.text(names.line))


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
    if units and are_names_under_settings(units, block):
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
    if is_a_title(names, profile.width):
        return None
    groups = _row_of_groups(block, names)
    if names is not block[-1] and not (units or groups) and _ends_the_names(block[block.index(names) + 1 :], names):
        return Header(names, endings=block[-1])
    return Header(names, units, groups)


def _ends_the_names(below: list[Row], names: Row) -> bool:
    """Whether the one row below tells apart the columns of one name, as "Heat" and "Flow" do under "Sample" twice."""
    if len(below) != 1 or any(look_of(cell) not in ("words", "blank") for cell in below[0].cells):
        return False
    alone = [name for name in map(tidy, names.cells) if name]
    together = [name for name in joined(names, below[0]) if name]
    return len(set(alone)) < len(alone) and len(set(together)) == len(together)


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


def _row_of_groups(block: list[Row], names: Row) -> Row | None:
    if names is block[0]:
        return None
    row = block[block.index(names) - 1]
    is_title = count_filled(row) == 1 and row.cells[0].strip() != ""
    is_setting = len(row.cells) == KEY_AND_VALUE < len(names.cells) and row.cells[0].strip() != ""
    return None if is_title or is_setting else row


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
