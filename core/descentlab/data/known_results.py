"""The results that the kind of an experiment shows, such as a circuit's output or a cell's voltage.

Names are matched as lower-case words with single spaces between them.
"""

import re

from descentlab.data.copies import are_channels
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column

_CHARGE = re.compile(r"(?<![A-Za-z])[mµu]?A[ .·]?h(?![A-Za-z])|(?i:amp[- ]?h(ou)?r)")
_VOLTAGE = re.compile(r"(cell |terminal )?(volt(s|age)?|potential|ewe|ecell|u)( m?v| volt)?")
_CURRENT = re.compile(r"(current|amps|i)( m ?a| a| ampere)?")
_WORKED_OUT_FROM_VOLTAGE = re.compile(r"(.* )?(power|energy|wh|watt hr|p w|d v dt)( .*)?")
# As in "V(out)", "Vout" and "T_out", and a controller's process value in "FIC101.PV".
_OUTPUT = re.compile(r"(?P<stem>.*?)[\W_]*(out|pv)\b.*", re.IGNORECASE)
# In a log by date, "in" and "out" may as well mean indoors and outdoors.
_CONTROLLED = re.compile(r"(?P<stem>.*?)[\W_]*pv\b.*", re.IGNORECASE)
_DRIVE = r"[\W_]*(in|sp|op|cv|mv)\b.*"
# As in "X (m)", "Y Location (mm)", "z-coordinate" and "Points:2".
_COORDINATE = re.compile(
    r"[xyz] ?[(\[] ?([mcµuk]?m|in|ft) ?[)\]]|[xyz][ _-]?(location|coord\w*)\b.*|points?[:_][012]", re.IGNORECASE
)
_DIMENSIONS = 3
# A pair or a triple, such as x, y and z, may as well be the conditions.
_FEWEST_IN_A_BANK = 4


def known_results(measures: list[Column], *, is_dated: bool = False) -> list[Column]:
    """Among the columns of a record over time, those that plainly responded. The likeliest comes first."""
    numbers = [column for column in measures if column.kind == "number"]
    return (
        _cell_voltage(numbers) or _outputs(numbers, _CONTROLLED if is_dated else _OUTPUT) or _bank_of_channels(numbers)
    )


def worked_out_from_results(measures: list[Column]) -> list[Column]:
    """A cycler multiplies the voltage by the current, and so would give it away."""
    if not _cell_voltage(measures):
        return []
    return [column for column in measures if _WORKED_OUT_FROM_VOLTAGE.fullmatch(words_of(column.name))]


def _cell_voltage(columns: list[Column]) -> list[Column]:
    """Where charge is counted, a current is driven through a cell and its voltage responds."""
    if not any(_CHARGE.search(f"{column.name} {column.unit}") for column in columns):
        return []
    if not any(_CURRENT.fullmatch(words_of(column.name)) for column in columns):
        return []
    return [column for column in columns if column.kind == "number" and _VOLTAGE.fullmatch(words_of(column.name))][:1]


def _outputs(numbers: list[Column], pattern: re.Pattern[str]) -> list[Column]:
    """Each that has its input or its set-point beside it."""
    stems = {column: found["stem"] for column in numbers if (found := pattern.fullmatch(column.name))}
    drives = {column: re.compile(re.escape(stem) + _DRIVE, re.IGNORECASE) for column, stem in stems.items()}
    return [column for column, drive in drives.items() if any(drive.fullmatch(other.name) for other in numbers)]


def _bank_of_channels(numbers: list[Column]) -> list[Column]:
    """Many channels after one lone column, as the wells of a plate follow its temperature."""
    bank = numbers[1:]
    if len(bank) < _FEWEST_IN_A_BANK or are_channels(numbers[0], bank[0]):
        return []
    is_a_condition = words_of(numbers[0].name).split()[:1] in (["t"], ["temp"], ["temperature"])
    return bank if is_a_condition and all(are_channels(column, bank[0]) for column in bank) else []


def fields_over_places(results: list[Column], all_columns: tuple[Column, ...]) -> list[Column]:
    """What a simulation or a scan gives at each place in space, with the likeliest target last."""
    places = [column for column in all_columns if _COORDINATE.fullmatch(_with_unit(column))]
    fields = [column for column in results if column not in places]
    measured = [column for column in fields if column.kind == "number" and (column.values % 1 > 0).any()]
    if len(places) != _DIMENSIONS or not measured:
        return results
    if all_columns[-1] not in places:
        return fields
    # Rows that end with their place lead with their result, unless numbered settings, such as joints, led to it.
    are_settings = len(measured) > 1 and are_channels(measured[0], measured[1])
    return results if are_settings else measured[:1]


def _with_unit(column: Column) -> str:
    return f"{column.name} ({column.unit})" if column.unit else column.name
