"""A workbook whose formulas compute the model: type inputs in a row, and copy the row down for more.

Its functions are all in both Excel 2016 and LibreOffice. #N/A stands for NaN.
"""

import io
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, assert_never
from zipfile import ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.export import excel_reading
from descentlab.export.checks import checks_of
from descentlab.export.description import SIGNATURE, headline
from descentlab.export.elementwise import Z
from descentlab.export.evaluate import evaluate
from descentlab.export.excel_sheets import Facts, Looks, write_text, write_value
from descentlab.export.formulas import Element, Vector
from descentlab.export.naming import Naming
from descentlab.export.program import Formulas, Layer, Mean, Nearest, Operation, Union, Withhold, program_of
from descentlab.export.spelling import OPERATORS, Binding, Form, Spelling, shortest
from descentlab.model.flags import PROBLEMS, UNFAMILIAR_WORDS, Flag
from descentlab.model.model import Model

# Excel's limits.
_MAX_COLUMNS = 16_384
_MAX_ROWS = 1_048_576
_LONGEST_TEXT = 32_767
# A spreadsheet does not always make room for a heading that wraps.
_POINTS_IN_A_LINE = 15
_LETTERS_IN_A_LINE = 13
_MOST_HEADING_LINES = 8
_INPUTS_IN_A_WARNING = 80  # Each takes up to 80 of the 8,192 characters that a formula may have.

# Widths are in characters. A warning may have a sentence for each input.
_VALUE_WIDTH = 17
_WARNING_WIDTH = 100

_HEADING_ROW = 3  # Rows count from 0. Above it are the title, the instructions and a gap.
_FIRST_ROW = 4
_READY_ROWS = 20  # The rows that come with their formulas.
_ROW = "§"  # Stands for the row's number in a column's formula.
_INSTRUCTIONS = "Type inputs in the yellow cells. For more rows, copy a whole row down. The grey columns are working."
_UNFAMILIAR = f"{UNFAMILIAR_WORDS.capitalize()}."
_OVERFLOWED = 1e300  # Stands for infinity, which a spreadsheet lacks.


def _number(value: float) -> str:
    return shortest(value if abs(value) >= sys.float_info.min else 0).upper()  # Excel has no subnormal numbers.


SPELLING = Spelling(
    {name: Form(form.text.replace(" ", ""), form.binding) for name, form in OPERATORS.items()}
    | {name: Form(f"{name.upper()}({{0}})") for name in ("abs", "exp", "sqrt", "tanh", "asinh")}
    | {
        "log": Form("LN({0})"),
        "max": Form("MAX({0},{1})"),
        "min": Form("MIN({0},{1})"),
        "where": Form("IF({0},{1},{2})"),
        "or": Form("OR({0},{1})"),
        "equal": Form("{0}={1}", Binding.COMPARISON),
        "isnan": Form("ISNA({0})"),
        "fractional": Form("{0}<>INT({0})", Binding.COMPARISON),
    },
    number=_number,
    nan="NA()",
)


def render(model: Model, naming: Naming) -> bytes:
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("Predict")
        looks = Looks(book)
        facts = Facts(book, looks, model.inputs)
        examples = checks_of(model).rows
        _write_inputs(sheet, model, examples, looks, facts)
        _write_formulas(sheet, len(model.inputs), _Columns(model, examples, facts), looks)
    with ZipFile(content, "a") as archive:
        archive.comment = SIGNATURE.encode()
    return content.getvalue()


@dataclass(frozen=True)
class _Column:
    heading: str
    formula: str
    values: Sequence[float | str] = ()  # In the rows of examples. They are stored for viewers that do not calculate.


class _Columns:
    """The sheet's columns of formulas: after the inputs come the predictions, the warning, a gap and the working."""

    def __init__(self, model: Model, examples: Floats, facts: Facts) -> None:
        self.working: list[_Column] = []
        warning_column = len(model.inputs) + len(model.targets)
        gap_column = warning_column + 1
        self.first_working = gap_column + 1
        self._facts = facts
        self._cells: dict[str, list[str]] = {}  # The cells of each vector, by its name.
        program = program_of(model)
        results = iter(evaluate(program.operations, {program.x: examples}))
        self._cells[program.x.name] = [self._read(model, i, examples[:, i]) for i in range(program.x.size)]
        self._add_vector(program.flagging, self._flag_formulas(program.flagging, program.x), next(results))
        *steps, last = program.predicting
        for operation in (program.scaling, *steps):
            self._add_vector(operation, self._formulas(operation), next(results))
        self.predictions = [
            _Column(f"Predicted {target.label}", formula, values.tolist())
            for target, formula, values in zip(model.targets, self._formulas(last), next(results).T, strict=True)
        ]
        for judgement in program.judging:
            self._add_vector(judgement, self._formulas(judgement), next(results))
        self.warning = _Column("Warning", self._warning(program.flagging.result, program.row_flags))
        if (needed := self.first_working + len(self.working)) > _MAX_COLUMNS:
            raise DataError(f"This model needs {needed:,} columns, and a sheet has {_MAX_COLUMNS:,}.")

    def _add(self, column: _Column) -> str:
        """Add a column of working, and give its cell."""
        self.working.append(column)
        return _cell(self.first_working + len(self.working) - 1)

    def _add_vector(self, operation: Operation, formulas: list[str], values: Floats) -> None:
        name = operation.result.name
        heading = f"unit {operation.network}.{operation.depth}." if isinstance(operation, Layer) else f"{name} "
        self._cells[name] = [
            self._add(_Column(f"{heading}{i + 1}", formula, values[:, i].tolist()))
            for i, formula in enumerate(formulas)
        ]

    def _read(self, model: Model, index: int, examples: Floats) -> str:
        """Add the columns that read one input, and give the cell of its raw value."""
        variable = model.inputs[index]
        typed = _cell(index)
        shown = list(map(variable.show, examples.tolist()))
        text = self._add(_Column(f"text {index + 1}", excel_reading.text_of(typed, variable), shown))
        digits = text
        if excel_reading.has_unit(variable):
            formula = excel_reading.without_unit(text, variable, self._facts.unit(index))
            digits = self._add(_Column(f"digits {index + 1}", formula, shown))
        formula = excel_reading.raw_value(typed, text, digits, variable, index, self._facts)
        return self._add(_Column(f"x {index + 1}", formula, examples.tolist()))

    def _flag_formulas(self, flagging: Formulas, x: Vector) -> list[str]:
        pairs = zip(self._cells[x.name], self._formulas(flagging), strict=True)
        return [f"IF(ISTEXT({value}),{Flag.UNREADABLE.value},{formula})" for value, formula in pairs]

    def _formulas(self, operation: Operation) -> list[str]:
        match operation:
            case Formulas(formulas=formulas):
                return [SPELLING.write(formula, self._element) for formula in formulas]
            case Layer(source=source, activation=activation):
                template = SPELLING.write(activation.formula if activation else Z, lambda _: "{z}")
                return [
                    template.format(z=f"SUM({bias},SUMPRODUCT({self._range(source)},{weights}))")
                    for bias, weights in self._facts.add_weights(operation)
                ]
            case Mean(sources=sources):
                alike = zip(*(self._cells[source.name] for source in sources), strict=True)
                return [f"({'+'.join(cells)})/{len(sources)}" for cells in alike]
            case Withhold(result=result, flags=flags):
                nothing_known = f"COUNTIF({self._range(flags)},{Flag.MISSING.value})={flags.size}"
                unreadable = f"COUNTIF({self._range(flags)},{Flag.UNREADABLE.value})>0"
                return [f"IF(OR({nothing_known},{unreadable}),NA(),{cell})" for cell in self._cells[result.name]]
            case Union(flags=flags):
                return ["+".join(f"IF(COUNTIF({self._range(flags)},{f.value})>0,{f.value},0)" for f in PROBLEMS)]
            case Nearest(source=source):
                # SUMPRODUCT works on arrays without being entered as an array formula.
                squares = [
                    f"SUMPRODUCT((MMULT({self._range(source)},{slopes})+{offsets})^2)"
                    for offsets, slopes in self._facts.add_maps(operation)
                ]
                return [f"IFERROR(SQRT(MIN({','.join(squares)})),{_number(_OVERFLOWED)})"]
        assert_never(operation)

    def _warning(self, flags: Vector, row_flags: Element) -> str:
        """A sentence for each flagged input. Those of a wide model are first gathered in columns of working."""
        sentences = [
            f'IF({flag}=0,"",{self._facts.name(i)}&" "&INDEX({self._facts.problems},{flag})&". ")'
            for i, flag in enumerate(self._cells[flags.name])
        ]
        starts = range(0, len(sentences), _INPUTS_IN_A_WARNING)
        parts = ["&".join(sentences[start : start + _INPUTS_IN_A_WARNING]) for start in starts]
        if len(parts) > 1:
            room = _LONGEST_TEXT // len(parts)
            parts = [self._add(_Column(f"warning {i + 1}", f"LEFT({part},{room})")) for i, part in enumerate(parts)]
        is_unfamiliar = f"{self._element(row_flags)}={Flag.UNFAMILIAR.value}"
        return f"IF({is_unfamiliar},{_quoted(_UNFAMILIAR)},TRIM({'&'.join(parts)}))"

    def _element(self, element: Element) -> str:
        return self._cells[element.vector.name][element.index]

    def _range(self, vector: Vector) -> str:
        cells = self._cells[vector.name]
        return f"{cells[0]}:{cells[-1]}"


def _quoted(sentence: str) -> str:
    """Only for our own sentences. The user's text is never put in a formula."""
    return f'"{sentence}"'


def _cell(column: int) -> str:
    return f"{xl_col_to_name(column)}{_ROW}"


def _write_inputs(sheet: Any, model: Model, examples: Floats, looks: Looks, facts: Facts) -> None:
    """Formats and lists of choices reach the foot of the sheet, so that rows further down behave like the first."""
    write_text(sheet, 0, 0, headline(model), looks.title)
    write_text(sheet, 1, 0, _INSTRUCTIONS, looks.sentence)
    sheet.freeze_panes(_FIRST_ROW, 0)
    longest = max(len(variable.label) for variable in (*model.inputs, *model.targets)) + len("Predicted ")
    heading_lines = min(1 + longest // _LETTERS_IN_A_LINE, _MOST_HEADING_LINES)
    sheet.set_row(_HEADING_ROW, _POINTS_IN_A_LINE * heading_lines)
    sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{_MAX_ROWS}"})
    for column, variable in enumerate(model.inputs):
        write_text(sheet, _HEADING_ROW, column, variable.label, looks.heading_at_right)
        sheet.set_column(column, column, _VALUE_WIDTH, looks.of(variable))
        look = looks.of(variable, typed=True)
        for row in range(_READY_ROWS):
            if row < len(examples):
                write_value(sheet, _FIRST_ROW + row, column, variable, examples[row, column], look)
            else:
                sheet.write_blank(_FIRST_ROW + row, column, None, look)
        if variable.categories:
            # Any text may be typed, since the Warning column says what became of it.
            rule = {"validate": "list", "source": f"={facts.categories[column].choices}", "show_error": False}
            sheet.data_validation(_FIRST_ROW, column, _MAX_ROWS - 1, column, rule)


def _write_formulas(sheet: Any, inputs: int, columns: _Columns, looks: Looks) -> None:
    def write(position: int, column: _Column, heading_look: Any, look: Any) -> None:
        write_text(sheet, _HEADING_ROW, position, column.heading, heading_look)
        formula = f'=IF(COUNTA(${_cell(0)}:${_cell(inputs - 1)})=0,"",{column.formula})'
        for i in range(_READY_ROWS):
            row = _FIRST_ROW + i
            value = column.values[i] if i < len(column.values) else ""
            sheet.write_formula(row, position, formula.replace(_ROW, str(row + 1)), look, value)

    for position, column in enumerate(columns.predictions, start=inputs):
        write(position, column, looks.heading_at_right, looks.result)
    warning = inputs + len(columns.predictions)
    write(warning, columns.warning, looks.heading, looks.warning)
    for position, column in enumerate(columns.working, start=columns.first_working):
        write(position, column, looks.faint, looks.faint)
    sheet.set_column(inputs, warning - 1, _VALUE_WIDTH)
    sheet.set_column(warning, warning, _WARNING_WIDTH)
