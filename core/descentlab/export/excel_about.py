"""The workbook's sheet Model, which describes the model to a person. No formula refers to it."""

from collections.abc import Sequence
from typing import Any

from descentlab.data.variables import Variable
from descentlab.export.description import about_choice, about_equation, about_outputs, about_series, about_time, title
from descentlab.export.excel_cells import Looks, height_for, write_text, write_value
from descentlab.export.spelling import shortest
from descentlab.model.fitted_equation import ABOUT_INTERVALS
from descentlab.model.model import Model
from descentlab.reading.notes import listed

# Widths are in characters.
_NAME_WIDTH = 56
_UNIT_WIDTH = 20
_VALUE_WIDTH = 19
_REMARKS_WIDTH = 40
_VALUE_HEADINGS = ("Lowest in training", "Highest in training", "Warns below", "Warns above", "If missing")
_FIRST_VALUE = 2  # Columns count from 0. The name and the unit come first.
_REMARKS = _FIRST_VALUE + len(_VALUE_HEADINGS)
_PARAGRAPH_WIDTH = _NAME_WIDTH + _UNIT_WIDTH + _VALUE_WIDTH * len(_VALUE_HEADINGS)
_SHOWN_CATEGORIES = 30  # The list in a cell of the sheet Predict has them all.
_THRESHOLD = (
    "The threshold was {} when the model was exported, and can be changed on the sheet Predict. "
    "A lower one finds more rows of “{}”, and raises more false alarms. It does not change the probabilities."
)
_INTERVALS = (
    "The intervals were measured on rows that training did not use. "
    "The level is the share of new rows, like those of training, that they should hold."
)


def write_about(sheet: Any, model: Model, looks: Looks) -> None:
    sheet.set_column(0, 0, _NAME_WIDTH)
    sheet.set_column(1, 1, _UNIT_WIDTH)
    sheet.set_column(_FIRST_VALUE, _REMARKS - 1, _VALUE_WIDTH)
    sheet.set_column(_REMARKS, _REMARKS, _REMARKS_WIDTH)
    write_text(sheet, 0, 0, title(model), looks.title)
    row = _write_paragraphs(
        sheet, 2, "Predicts", _about_classes(model) if model.classes else about_outputs(model), looks
    )
    row = _write_paragraphs(sheet, row, "How it works", about_series(model), looks)
    intervals = ABOUT_INTERVALS if model.equation else _INTERVALS
    notes = [*about_equation(model), *model.notes, *([intervals] if model.spreads else [])]
    row = _write_paragraphs(sheet, row, "Notes", notes, looks)
    sheet.write_row(row, 0, ["Input", "Unit"], looks.heading)
    sheet.write_row(row, _FIRST_VALUE, _VALUE_HEADINGS, looks.heading_at_right)
    sheet.write_string(row, _REMARKS, "Remarks", looks.heading)
    for own_row, variable in enumerate(model.inputs, start=row + 1):
        _write_input(sheet, own_row, variable, looks)


def _about_classes(model: Model) -> list[str]:
    (target,) = model.targets
    labels = listed([f"“{label}”" for label in target.categories], _SHOWN_CATEGORIES)
    paragraphs = [
        f"{target.label}, which is one of {len(target.categories)} classes: {labels}.",
        "Each class gets a probability, and those of a row add up to 1.",
        about_choice(model, "the threshold"),
    ]
    if cut := model.cut:
        paragraphs.append(_THRESHOLD.format(shortest(cut.probability), target.categories[cut.position]))
    return paragraphs


def _write_paragraphs(sheet: Any, first: int, heading: str, paragraphs: Sequence[str], looks: Looks) -> int:
    """Gives the row in which the next part starts."""
    if not paragraphs:
        return first
    sheet.write_row(first, 0, [heading, *[""] * _REMARKS], looks.heading)
    for row, paragraph in enumerate(paragraphs, start=first + 1):
        sheet.merge_range(row, 0, row, _REMARKS - 1, "", looks.paragraph)
        write_text(sheet, row, 0, paragraph, looks.paragraph)
        sheet.set_row(row, height_for(paragraph, _PARAGRAPH_WIDTH))
    return first + len(paragraphs) + 2


def _write_input(sheet: Any, row: int, variable: Variable, looks: Looks) -> None:
    look = looks.of(variable)
    texts = (
        (0, variable.name, _NAME_WIDTH),
        (1, variable.known_unit, _UNIT_WIDTH),
        (_REMARKS, _remarks(variable), _REMARKS_WIDTH),
    )
    for column, text, _ in texts:
        write_text(sheet, row, column, text, looks.paragraph)
    sheet.set_row(row, max(height_for(text, width) for _, text, width in texts))
    usual = () if variable.gives_season else variable.usual_range
    ranges = () if variable.categories else (variable.low, variable.high, *usual)
    for column, value in enumerate(ranges, start=_FIRST_VALUE):
        write_value(sheet, row, column, variable, _as_shown(variable, value), look)
    if variable.fill is None:
        write_text(sheet, row, _REMARKS - 1, "No prediction", look)
    else:
        write_value(sheet, row, _REMARKS - 1, variable, _as_shown(variable, variable.fill), look)


def _as_shown(variable: Variable, value: float) -> float:
    return float(variable.show(value)) if variable.kind == "number" else value


def _remarks(variable: Variable) -> str:
    sentences = []
    if variable.gives_season:
        sentences.append(f"It is {about_time(variable, 'as a date')}.")
    if variable.categories:
        unshown = len(variable.categories) - _SHOWN_CATEGORIES
        more = f" and {unshown:,} more" if unshown > 0 else ""
        sentences.append(f"It is one of {', '.join(variable.categories[:_SHOWN_CATEGORIES])}{more}.")
    if variable.formula:
        sentences.append(f"Work it out as {variable.formula}.")
    if variable.codes:
        sentences.append(f"It counts as missing if it is {' or '.join(map(shortest, variable.codes))}.")
    return " ".join(sentences)
