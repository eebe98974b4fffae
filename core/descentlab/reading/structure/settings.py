"""Tells the settings and details of a run from the names of columns."""

import re

from descentlab.reading.column_names import words_of
from descentlab.reading.grid import Row
from descentlab.reading.structure.header import Header
from descentlab.reading.structure.lining_up import count_filled
from descentlab.reading.structure.profile import KEY_AND_VALUE, Profile
from descentlab.reading.values.cells import look_of, written_number

# What describes a run in words. Over a column of measurements, such a name is the key of a setting.
_DESCRIBES_A_RUN = re.compile(
    r"operator|user|analyst|author|instrument|comments?|title|description|remarks?|notes?|project|[a-z]+ed by"
    r"|(\w+ )?name|filename"
)
_PACKED_SETTINGS = re.compile(r";\w+=[^;]*;")
# This many lines of a key and a value show that one more like them is no row of names.
_FEWEST_SETTINGS = 3
_LONGEST_SYMBOL = 3
_LONGEST_FOOTER = 3
_FEWEST_MEASUREMENTS = 6


def describes_the_run(header: Header, above: list[Row], data: list[Row]) -> bool:
    """Whether the names are rather words about the run, such as its operator, over columns of measurements."""
    if header.is_listed or header.units or not all(look_of(cell) == "number" for row in data for cell in row.cells):
        return False
    names = header.names
    # Samples and people may be numbered, but hardly in fractions.
    if sum(_ends_with_a_fraction(row._replace(cells=row.cells[:1])) for row in data) < _FEWEST_MEASUREMENTS:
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


def is_a_title(row: Row, width: int) -> bool:
    return count_filled(row) == 1 and len(row.cells) < width


def is_a_setting(header: Header, above: list[Row], nearest: Row, width: int) -> bool:
    """Whether the names are only the last key with its value, above the data or a line that announces them."""
    names = header.names
    # The details of a run may fill a row that is wider than the table.
    fits_badly = count_filled(names) > width + 1 or (count_filled(names) == 1 and header.units is None)
    if fits_badly and names.line != nearest.line:
        return is_a_title(nearest, width)
    earlier = [row for row in above if row.line < names.line and count_filled(row) == KEY_AND_VALUE]
    is_among_settings = count_filled(names) == KEY_AND_VALUE and len(earlier) >= _FEWEST_SETTINGS
    has_a_value = any(look_of(cell) in ("number", "date") for cell in names.cells)
    # A whole number may name a channel, and so may a fraction unless such lines go before it.
    ends_results = is_among_settings and all(_ends_with_a_fraction(row) for row in (names, earlier[-1]))
    return is_among_settings and has_a_value and header.units is None and (count_filled(nearest) == 1 or ends_results)


def _ends_with_a_fraction(row: Row) -> bool:
    number = written_number(row.cells[-1])
    return number is not None and not number.likeliest.is_integer()


def are_names_under_settings(units: Row, block: list[Row]) -> bool:
    """Whether a row such as "Second, Volt" has only keys and values above it, and so is all the names there are."""
    key, *rest = (cell.strip() for cell in block[block.index(units) - 1].cells)
    if key.endswith(":") and list(map(look_of, rest)) in (["date"], ["number"]):
        return True
    are_spelled_out = all(cell.strip().istitle() and len(cell.strip()) > _LONGEST_SYMBOL for cell in units.cells)
    return (
        are_spelled_out and len(block) > _FEWEST_SETTINGS and all(count_filled(row) == KEY_AND_VALUE for row in block)
    )
