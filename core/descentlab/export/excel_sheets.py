"""The workbook's hidden sheets of facts, which its formulas look up. The user's text is only ever in cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from xlsxwriter.utility import xl_range_abs

from descentlab.data.variables import Variable
from descentlab.export.excel_cells import Looks, write_text
from descentlab.export.operations import Layer, Nearest
from descentlab.model.flags import PROBLEMS
from descentlab.model.rows import spellings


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
    NAMES = 10
    UNITS = 11
    LABELS = 12


@dataclass(frozen=True)
class CategoryRanges:
    """Where one input's categories are. Each range has a row for each way to spell one exactly."""

    choices: str
    exact: str
    loose: str
    numeric: str | None  # None if no category is a number.
    positions: str  # From 1, so that a sum of 0 means no match.


class Facts:
    """Writes the sheets Words and Weights, and knows where everything on them is."""

    def __init__(self, book: Any, looks: Looks, inputs: Sequence[Variable]) -> None:
        self._looks = looks
        self._words = book.add_worksheet("Words")
        self._weights = book.add_worksheet("Weights")
        self._words.hide()
        self._weights.hide()
        self._last_spelling_row = 0
        self._last_weights_row = 0
        self._write_headings()
        self.categories = {i: self._write_categories(v) for i, v in enumerate(inputs) if v.categories}
        self._write_list(_WordsColumn.NAMES, "Input", [variable.name for variable in inputs])
        self._write_list(_WordsColumn.UNITS, "Unit", [variable.known_unit for variable in inputs])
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
        return _words_range(index + 1, index + 1, _WordsColumn.NAMES)

    def unit(self, index: int) -> str:
        return _words_range(index + 1, index + 1, _WordsColumn.UNITS)

    def add_labels(self, labels: Sequence[float | str]) -> str:
        return self._write_list(_WordsColumn.LABELS, "Class", labels)

    def add_levels(self, reaches: Mapping[float, list[float]]) -> tuple[str, str]:
        """The column of the levels, and the table beside it that has a row of numbers for each."""
        first = self._last_weights_row + 1
        for level, reach in reaches.items():
            self._last_weights_row += 1
            self._weights.write_row(self._last_weights_row, 0, ["Reach of the intervals", level, *reach])
            self._weights.write_number(self._last_weights_row, 1, level, self._looks.level)  # A list shows it so.
        levels = xl_range_abs(first, 1, self._last_weights_row, 1)
        table = xl_range_abs(first, 2, self._last_weights_row, 1 + max(map(len, reaches.values())))
        return f"Weights!{levels}", f"Weights!{table}"

    def add_weights(self, layer: Layer) -> list[tuple[str, str]]:
        """For each unit: the cell of its bias, and the range of its weights."""
        places = []
        for unit, weights in enumerate(layer.weights.tolist(), start=1):
            self._last_weights_row += 1
            row = self._last_weights_row
            self._weights.write_row(row, 0, [f"{layer.title}, {layer.result.name} {unit}", *weights])
            places.append((f"Weights!$B${row + 1}", f"Weights!{xl_range_abs(row, 2, row, len(weights))}"))
        return places

    def add_maps(self, nearest: Nearest) -> list[tuple[str, str]]:
        """For each ellipsoid: the row of its offsets, and below that its slopes, with a row for each input."""
        places = []
        for number, each in enumerate(nearest.maps, start=1):
            first = self._last_weights_row + 1
            for numbers in each.T.tolist():
                self._last_weights_row += 1
                self._weights.write_row(self._last_weights_row, 0, [f"Familiar inputs, ellipsoid {number}", *numbers])
            offsets = xl_range_abs(first, 1, first, len(each))
            slopes = xl_range_abs(first + 1, 1, self._last_weights_row, len(each))
            places.append((f"Weights!{offsets}", f"Weights!{slopes}"))
        return places

    def _write_headings(self) -> None:
        self._words.write_row(0, 0, ["Input", "Category", "In any case", "As a number", "Number"], self._looks.heading)
        self._words.set_column(_WordsColumn.INPUT, _WordsColumn.LABELS, 19)
        self._weights.write_row(0, 0, ["Unit", "Bias", "Weights"], self._looks.heading)
        self._weights.set_column(0, 0, 30)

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
        for word, position in known.synonyms.items():
            write_text(self._words, self._write_spelling(variable, word, position), _WordsColumn.LOOSE, word)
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

    def _write_list(self, column: int, heading: str, words: Sequence[float | str]) -> str:
        write_text(self._words, 0, column, heading, self._looks.heading)
        for row, word in enumerate(words, start=1):
            if not isinstance(word, str):
                self._words.write_number(row, column, word)
            elif word:
                write_text(self._words, row, column, word)
        return _words_range(1, len(words), column)


def _words_range(first: int, last: int, column: int) -> str:
    return f"Words!{xl_range_abs(first, column, last, column)}"
