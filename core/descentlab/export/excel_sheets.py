"""The workbook's sheets of facts, which its formulas refer to. The user's text is only ever in cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from descentlab.data.variables import Variable
from descentlab.export.program import Layer, Nearest
from descentlab.export.spelling import shortest
from descentlab.model.flags import PROBLEMS
from descentlab.model.rows import spellings

DAYS_BEFORE_1970 = 25_569  # Spreadsheets count days from the end of 1899.


class _InputsColumn(IntEnum):
    """The columns of the sheet Inputs, which has a row for each input."""

    NAME = 0
    LOWEST = 1
    HIGHEST = 2
    FILL = 3
    UNIT = 4
    CODES = 5


class _WordsColumn(IntEnum):
    """The columns of the sheet Words: a table of the categories' spellings, a gap, and then separate lists."""

    INPUT = 0
    EXACT = 1
    LOOSE = 2
    NUMERIC = 3
    POSITION = 4
    CATEGORY_MARKS = 6
    NUMBER_MARKS = 7
    NUMBER_CHARACTERS = 8
    PROBLEMS = 9


class Looks:
    """The formats of cells."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self.heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "indent": 1})
        self.heading_at_right = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "align": "right"})
        self.title = book.add_format({"bold": True})
        self.sentence = book.add_format({"align": "left"})
        self.faint = book.add_format({"font_color": "#808080"})
        self.result = book.add_format({"bg_color": "#E2EEFA", "bold": True})
        self.warning = book.add_format({"font_color": "#A33A00", "indent": 1})

    def of(self, variable: Variable, *, typed: bool = False) -> Any:
        """A category's cells are text, so that 6-10 does not become a date, nor 01 a number."""
        if variable.kind == "time":
            pattern = "[h]:mm:ss" if variable.is_clock else "yyyy-mm-dd hh:mm"
        else:
            pattern = "@" if variable.categories else "General"
        colour = {"bg_color": "#FFF8DC"} if typed else {}
        return self._book.add_format({"num_format": pattern, "align": "right"} | colour)


def write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as XML. In pieces, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *([look] if look else []))
    else:
        sheet.write_string(row, column, text, look)


def write_value(sheet: Any, row: int, column: int, variable: Variable, value: float, look: Any) -> None:
    """A raw value as the user would type it."""
    if variable.categories:
        write_text(sheet, row, column, variable.show(value), look)
    elif variable.kind != "time" or variable.is_clock:
        sheet.write_number(row, column, value, look)
    else:
        sheet.write_number(row, column, value + DAYS_BEFORE_1970, look)


@dataclass(frozen=True)
class CategoryRanges:
    """Where one input's categories are. Each range has a row for each way to spell one exactly."""

    choices: str
    exact: str
    loose: str
    numeric: str | None  # None if no category is a number.
    positions: str  # From 1, so that a sum of 0 means no match.


class Facts:
    """Writes the sheets Inputs, Words and Weights, and knows where everything on them is."""

    def __init__(self, book: Any, looks: Looks, inputs: Sequence[Variable]) -> None:
        self._looks = looks
        self._inputs = book.add_worksheet("Inputs")
        self._words = book.add_worksheet("Words")
        self._weights = book.add_worksheet("Weights")
        self._last_spelling_row = 0
        self._last_unit_row = 0
        self._write_headings()
        self.categories: dict[int, CategoryRanges] = {}
        for index, variable in enumerate(inputs):
            self._write_input(index + 1, variable)
            if variable.categories:
                self.categories[index] = self._write_categories(variable)
        self.category_marks = self._write_list(
            _WordsColumn.CATEGORY_MARKS, "A missing category", spellings.CATEGORY_MARKS
        )
        self.number_marks = self._write_list(_WordsColumn.NUMBER_MARKS, "A missing number", spellings.NUMBER_MARKS)
        self.number_characters = self._write_list(
            _WordsColumn.NUMBER_CHARACTERS, "In a number", spellings.NUMBER_CHARACTERS
        )
        # A flag's words are in the row of its number.
        problems = {flag.value: words for flag, words in PROBLEMS.items()}
        warnings = [problems.get(number, "") for number in range(1, max(problems) + 1)]
        self.problems = self._write_list(_WordsColumn.PROBLEMS, "Warning", warnings)

    def name(self, index: int) -> str:
        return f"Inputs!{xl_rowcol_to_cell(index + 1, _InputsColumn.NAME, row_abs=True, col_abs=True)}"

    def unit(self, index: int) -> str:
        return f"Inputs!{xl_rowcol_to_cell(index + 1, _InputsColumn.UNIT, row_abs=True, col_abs=True)}"

    def add_weights(self, layer: Layer) -> list[tuple[str, str]]:
        """For each unit: the cell of its bias, and the range of its weights."""
        places = []
        for unit, weights in enumerate(layer.weights.tolist(), start=1):
            self._last_unit_row += 1
            row = self._last_unit_row
            self._weights.write_row(row, 0, [f"Network {layer.network}, layer {layer.depth}, unit {unit}", *weights])
            places.append((f"Weights!$B${row + 1}", f"Weights!{xl_range_abs(row, 2, row, len(weights))}"))
        return places

    def add_maps(self, nearest: Nearest) -> list[tuple[str, str]]:
        """For each ellipsoid: the row of its offsets, and below that its slopes, with a row for each input."""
        places = []
        for number, each in enumerate(nearest.maps, start=1):
            first = self._last_unit_row + 1
            for numbers in each.T.tolist():
                self._last_unit_row += 1
                self._weights.write_row(self._last_unit_row, 0, [f"Familiar inputs, ellipsoid {number}", *numbers])
            offsets = xl_range_abs(first, 1, first, len(each))
            slopes = xl_range_abs(first + 1, 1, self._last_unit_row, len(each))
            places.append((f"Weights!{offsets}", f"Weights!{slopes}"))
        return places

    def _write_headings(self) -> None:
        headings = ["Input", "Lowest in training", "Highest in training", "If missing", "Unit", "Also means missing"]
        self._inputs.write_row(0, 0, headings, self._looks.heading)
        self._inputs.set_column(_InputsColumn.NAME, _InputsColumn.NAME, 36)
        self._inputs.set_column(_InputsColumn.LOWEST, _InputsColumn.CODES, 19)
        self._words.write_row(0, 0, ["Input", "Category", "In any case", "As a number", "Number"], self._looks.heading)
        self._words.set_column(_WordsColumn.INPUT, _WordsColumn.PROBLEMS, 19)
        self._weights.write_row(0, 0, ["Unit", "Bias", "Weights"], self._looks.heading)
        self._weights.set_column(0, 0, 30)

    def _write_input(self, row: int, variable: Variable) -> None:
        sheet = self._inputs
        look = self._looks.of(variable)
        write_text(sheet, row, _InputsColumn.NAME, variable.name)
        if not variable.categories:
            write_value(sheet, row, _InputsColumn.LOWEST, variable, variable.low, look)
            write_value(sheet, row, _InputsColumn.HIGHEST, variable, variable.high, look)
        if variable.fill is None:
            write_text(sheet, row, _InputsColumn.FILL, "No prediction")
        else:
            write_value(sheet, row, _InputsColumn.FILL, variable, variable.fill, look)
        if variable.known_unit:
            write_text(sheet, row, _InputsColumn.UNIT, variable.known_unit)
        if variable.codes:
            write_text(sheet, row, _InputsColumn.CODES, " or ".join(map(shortest, variable.codes)))

    def _write_categories(self, variable: Variable) -> CategoryRanges:
        known = spellings.Spellings.of(variable.categories)
        numbers = {position: value for value, position in known.numeric.items()}
        first = self._last_spelling_row + 1
        for position, category in enumerate(variable.categories):
            row = self._write_spelling(variable, category, position)
            if position in known.loose.values():
                write_text(self._words, row, _WordsColumn.LOOSE, spellings.without_stop(spellings.tidy(category)))
            if position in numbers:
                self._words.write_number(row, _WordsColumn.NUMERIC, numbers[position])
        choices = _words_range(first, self._last_spelling_row, _WordsColumn.EXACT)
        for text, position in known.exact.items():
            if text not in variable.categories:
                self._write_spelling(variable, text, position)
        last = self._last_spelling_row
        return CategoryRanges(
            choices=choices,
            exact=_words_range(first, last, _WordsColumn.EXACT),
            loose=_words_range(first, last, _WordsColumn.LOOSE),
            numeric=_words_range(first, last, _WordsColumn.NUMERIC) if numbers else None,
            positions=_words_range(first, last, _WordsColumn.POSITION),
        )

    def _write_spelling(self, variable: Variable, text: str, position: int) -> int:
        self._last_spelling_row += 1
        write_text(self._words, self._last_spelling_row, _WordsColumn.INPUT, variable.name)
        write_text(self._words, self._last_spelling_row, _WordsColumn.EXACT, text)
        self._words.write_number(self._last_spelling_row, _WordsColumn.POSITION, position + 1)
        return self._last_spelling_row

    def _write_list(self, column: int, heading: str, words: Sequence[str]) -> str:
        write_text(self._words, 0, column, heading, self._looks.heading)
        for row, word in enumerate(words, start=1):
            if word:
                write_text(self._words, row, column, word)
        return _words_range(1, len(words), column)


def _words_range(first: int, last: int, column: int) -> str:
    return f"Words!{xl_range_abs(first, column, last, column)}"
