"""Guesses what separates the columns of a text."""

import re
from collections import Counter

from descentlab.reading.grid import Row
from descentlab.reading.notes import Notes
from descentlab.reading.text.lines import DELIMITERS, Lines, TextGrid
from descentlab.reading.values.cells import is_comment, look_of

_TWO_NUMBERS = re.compile(r"(?<!\S)[-+]?[.,]?\d[\d.,:/eE+-]{0,30}\s+[-+]?[.,]?\d[\d.,eE+-]{0,30}(?!\S)")
_NUMBERS_ALONE = re.compile(r"\s*[-+.,]*\d[-+.,\deE\s]*")
_NUMBER_AND_QUOTE = re.compile(r'[-+]?[\d.,]+\s+"\w')
# Words hold spaces far more often than they hold the other separators.
_DOUBT_ABOUT_SPACES = 0.85
# Blank fields and names of several words make aligned columns uneven, so such a row still counts for this much.
_CREDIT_FOR_UNEVEN_ROWS = 0.5
# Of two separators that give equally even rows, the one that leaves more numbers and dates wins.
_BONUS_FOR_VALUES = 0.25
# A single column of words has no values to score by, but it beats a separator that hardly any row bears out.
_LEAST_SCORE_OF_ONE_COLUMN = 0.1
# Lines with digits are the likeliest to be data, unless they are rarer than this and the table is one of words.
_LEAST_SHARE_WITH_DIGITS = 0.25
# Looking at a cell is slow, so only the start of some cells of some rows is looked at.
_ROWS_LOOKED_AT = 60
_CELLS_LOOKED_AT = 50
_CHARACTERS_LOOKED_AT = 200


def guess_separator(lines: Lines, first: int, last: int, notes: Notes) -> str:
    """The separator that gives rows of one length, and leaves no cell that looks like several."""
    # Excel's own way to state the separator is a first line such as "sep=;".
    for key, delimiter in DELIMITERS.items():
        if lines.text(1, 1).strip('" ').lower() == f"sep={delimiter}":
            return key
    whole_lines = TextGrid(lines, "none").sample(first, last)
    present = "".join(cell for row in whole_lines for cell in row.cells)
    candidates = [key for key, delimiter in DELIMITERS.items() if delimiter in present]
    scores = {key: _score(TextGrid(lines, key).sample(first, last), key) for key in (*candidates, "spaces")}
    best = max(scores, key=scores.__getitem__)
    if best == "spaces" and "tab" in scores and _are_parted_by_tabs(whole_lines):
        return "tab"
    # A cell of one column hardly spans lines. More likely, one cell's closing quote has met the next one's opening.
    alone = _score([row for row in whole_lines if row.line == row.end], "none")
    if best == "comma" and alone >= scores[best] > 0:
        return _comma_or_decimal_mark(lines, whole_lines, notes, uneven=alone > scores[best])
    return best if scores[best] > alone else "none"


def _are_parted_by_tabs(rows: list[Row]) -> bool:
    """Whether the lines of numbers have them in the same places between tabs, whatever stands above them."""
    lines = ["".join(row.cells) for row in rows]
    split = [line.split("\t") for line in lines if _NUMBERS_ALONE.fullmatch(line[:_CHARACTERS_LOOKED_AT])]
    if any(" " in cell.strip() for cells in split for cell in cells):
        return False
    places = {tuple(at for at, cell in enumerate(cells) if cell.strip()) for cells in split}
    # Several tabs in a row only line the columns up.
    return len(places) == 1 and len(own := places.pop()) == own[-1] - own[0] + 1 > 1


def _score(rows: list[Row], separator: str) -> float:
    """How well a separator explains the rows: 1 for even rows of words, and a little more for values."""
    filled = [row.cells for row in rows if "".join(row.cells).strip() and not is_comment(row.cells[0])]
    with_digits = [cells for cells in filled if re.search(r"\d", "".join(cells))]
    rows_of_cells = with_digits if len(with_digits) >= _LEAST_SHARE_WITH_DIGITS * len(filled) else filled
    widths = Counter(len(cells) for cells in rows_of_cells if len(cells) > 1 or separator == "none")
    if not widths:
        return 0.0
    width, count = widths.most_common(1)[0]
    some_rows = rows_of_cells[:: len(rows_of_cells) // _ROWS_LOOKED_AT + 1]
    some_cells = [cell for cells in some_rows if len(cells) == width for cell in cells[:_CELLS_LOOKED_AT]]
    values, joined, total = _count_cells(some_cells, separator)
    if separator == "none":
        return max((1 + _BONUS_FOR_VALUES) * values / total, _LEAST_SCORE_OF_ONE_COLUMN)
    evenness = count / len(rows_of_cells)
    if separator == "spaces":
        if not values:
            return 0.0
        evenness = _DOUBT_ABOUT_SPACES * max(evenness, _CREDIT_FOR_UNEVEN_ROWS * widths.total() / len(rows_of_cells))
    return evenness * (1 - joined / total) * (1 + _BONUS_FOR_VALUES * values / total)


def _count_cells(cells: list[str], separator: str) -> tuple[int, int, int]:
    """How many cells are values, how many look like several joined, and how many are filled (at least 1)."""
    values = 0
    joined = 0
    filled = 0
    for cell in cells:
        look = look_of(cell)
        if look == "blank":
            continue
        filled += 1
        start = cell.strip()[:_CHARACTERS_LOOKED_AT]
        if look != "date" and _looks_like_several(start, separator, is_number=look == "number"):
            joined += 1
        elif look in ("number", "date", "mark"):
            values += 1
    return values, joined, max(filled, 1)


def _looks_like_several(cell: str, separator: str, *, is_number: bool) -> bool:
    if is_number:
        # Spaces group thousands only where the comma is free to be the decimal mark.
        return " " in cell and separator in ("comma", "none")
    others = "\t;|," if separator == "spaces" else "\t;|"
    has_other = any(other in cell for other in others) and any(map(str.isdigit, cell))
    return has_other or bool(_TWO_NUMBERS.search(cell) or _NUMBER_AND_QUOTE.match(cell))


def _comma_or_decimal_mark(lines: Lines, rows: list[Row], notes: Notes, *, uneven: bool) -> str:
    """Lines such as 12,5 are two columns or one. The names above them tell, where there are any."""
    above = []
    for row in rows:
        look = look_of("".join(row.cells))
        if look == "number":
            break
        if look != "blank":
            above.append(lines.text(row.line, row.line))
    if above and "," in above[-1]:
        return "comma"
    if above or uneven:
        notes.add("Read one column, in which commas are part of the numbers.", "Split", separator="comma")
        return "none"
    notes.add("Read the commas as separators, not as part of the numbers.", "One column", separator="none")
    return "comma"
