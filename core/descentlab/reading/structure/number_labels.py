"""Tells a first row of numbers that name the columns from a first row of data."""

from itertools import pairwise

from descentlab.reading.grid import Row
from descentlab.reading.structure.profile import Profile
from descentlab.reading.values.cells import look_of, written_number

# This many rows of data show whether they resemble a first row of numbers.
_ROWS_COMPARED = 20
# Numbers in this range may be years that name columns.
_FIRST_YEAR = 1800
_LAST_YEAR = 2100
# Two numbers may rise and look like years by chance, unless a column of words such as "Country" stands beside them.
_FEWEST_YEARS_ALONE = 3
# Fewer numbers may be in order by chance.
_FEWEST_IN_A_SCALE = 6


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
