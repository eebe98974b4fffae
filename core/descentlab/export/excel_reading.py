"""Formulas that turn a typed cell into a raw value, by the rules in `model.rows.spellings`.

The raw value is a number, #N/A if the input is missing, or the text `UNREADABLE`. Text is compared only by EXACT,
because MATCH and COUNTIF take * and ? for wildcards. Text becomes a number only after its characters have been
checked, because a spreadsheet would also read 6-10, 12% and 1,5, each in its own way.
"""

from descentlab.data.variables import Variable
from descentlab.export.excel_cells import DAYS_BEFORE_1970
from descentlab.export.excel_sheets import CategoryRanges, Facts
from descentlab.model.rows import spellings
from descentlab.reading.values.cells import CURRENCIES

UNREADABLE = '"unreadable"'
_OTHER_SPACES = (9, 10, 13, 160, 8239)  # Tab, the two line ends and the two no-break spaces. TRIM knows none of them.
_MINUS_SIGN = ord("−")
# A date's number is good to a few microseconds. Rounding to ten of them gives the very number that training saw,
# so that the first and last dates are not taken to be outside the range.
_TICKS_IN_A_DAY = 8_640_000_000


def text_of(cell: str, variable: Variable) -> str:
    """The cell as tidy text. A boolean is spelt out, since its own text depends on the spreadsheet's language."""
    text = cell if variable.categories else f'SUBSTITUTE({cell},_xlfn.UNICHAR({_MINUS_SIGN}),"-")'
    for code in _OTHER_SPACES:
        text = f'SUBSTITUTE({text},_xlfn.UNICHAR({code})," ")'
    spelt = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),TRIM({text}))'
    return f'IF(ISERROR({cell}),IF(ISNA({cell}),"","#ERROR"),{spelt})'


def has_unit(variable: Variable) -> bool:
    return variable.kind == "number" and bool(variable.known_unit)


def without_unit(text: str, variable: Variable, unit: str) -> str:
    rest = f"LEN({text})-LEN({unit})"
    otherwise = text
    if variable.known_unit in CURRENCIES:
        otherwise = f"IF(EXACT(LEFT({text},LEN({unit})),{unit}),RIGHT({text},{rest}),{text})"
    return f"TRIM(IF(EXACT(RIGHT({text},LEN({unit})),{unit}),LEFT({text},{rest}),{otherwise}))"


def raw_value(cell: str, text: str, digits: str, variable: Variable, index: int, facts: Facts) -> str:
    """`text` is the cell that holds `text_of(cell)`, and `digits` holds that text without its unit."""
    if variable.categories:
        return _position(cell, text, variable, facts.categories[index], facts)
    if variable.kind == "time":
        start = "" if variable.is_clock else f"-{DAYS_BEFORE_1970}"
        written = _clock(text) if variable.is_clock else _date(text)
        value = f"ROUND((IF({_is_number(cell)},{cell},{written}){start})*{_TICKS_IN_A_DAY},0)/{_TICKS_IN_A_DAY}"
    else:
        # A table whose percentages are at most 1 holds fractions, as a spreadsheet stores them.
        number = _percentage(cell) if variable.known_unit == "%" and variable.high > 1 else cell
        value = f"IF({_is_number(cell)},{number},{_plain_number(digits, facts)})"
    return f"IF({_is_missing(f'LOWER({text})', facts.number_marks)},NA(),IFERROR({value},{UNREADABLE}))"


def _is_number(cell: str) -> str:
    """LibreOffice counts a boolean as a number."""
    return f"AND(ISNUMBER({cell}),NOT(ISLOGICAL({cell})))"


def _is_missing(text: str, marks: str) -> str:
    return f'OR({text}="",SUMPRODUCT(--EXACT({text},{marks}))>0)'


def _percentage(cell: str) -> str:
    """A typed 12% is stored as 0.12, and only the cell's format tells it from a typed 0.12."""
    return f'IF(IFERROR(LEFT(CELL("format",{cell}),1),"")="P",ROUND({cell}*100,12),{cell})'


def _plain_number(text: str, facts: Facts) -> str:
    """The number, or an error. A minus sign may stand only at the start, or after the e."""
    only_allowed = f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{facts.number_characters},"")))=LEN({text})'
    no_dash = f'ISERROR(FIND("-",SUBSTITUTE(LOWER({text}),"e-","e"),2))'
    return f'IF(AND({text}<>"",{only_allowed},{no_dash}),_xlfn.NUMBERVALUE({text},".",","),NA())'


def _date(text: str) -> str:
    """Only the order 2024-03-31 means the same in every country."""
    return f'IF(MID({text},5,1)&MID({text},8,1)="--",VALUE(SUBSTITUTE({text},"T"," ")),NA())'


def _clock(text: str) -> str:
    starts_with_hours = f'ISNUMBER(FIND(":",LEFT({text},4)))'
    return f"IF({starts_with_hours},VALUE({text}),NA())"


def _position(cell: str, text: str, variable: Variable, ranges: CategoryRanges, facts: Facts) -> str:
    """The matches count from 1 and give 0 for none, which leaves -1 for an unknown category."""

    def match(condition: str) -> str:
        return f"SUMPRODUCT({condition}*{ranges.positions})"

    def first_of(found: str, otherwise: str) -> str:
        return f"IF({found}>0,{found},{otherwise})"

    has_stop = f'AND(LEN({text})>{spellings.LONGEST_CODE},RIGHT({text},1)=".")'
    position = match(f"EXACT(LOWER(LEFT({text},LEN({text})-{has_stop})),LOWER({ranges.loose}))")
    if ranges.numeric:
        number = f"IF({_is_number(cell)},{cell},{_plain_number(text, facts)})"
        by_value = f"IFERROR(INDEX({ranges.positions},MATCH({number},{ranges.numeric},0)),0)"
        position = first_of(position, by_value)
    position = f"IF({_is_missing(text, facts.category_marks)},NA(),{position})"
    position = first_of(match(f"EXACT({text},{ranges.exact})"), position)
    if any(category != spellings.tidy(category) for category in variable.categories):
        position = first_of(f"IFERROR({match(f'EXACT({cell},{ranges.exact})')},0)", position)
    return f"{position}-1"
