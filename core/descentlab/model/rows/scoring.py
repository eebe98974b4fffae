"""How far predictions are from the answers, where the file that was predicted holds those too."""

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.errors import DataError
from descentlab.common.wording import counted, number
from descentlab.data.variables import Variable
from descentlab.model.rows.cells import raw_column
from descentlab.model.rows.given import find
from descentlab.model.rows.labels import read_labels
from descentlab.model.rows.nameless import matched
from descentlab.reading.notes import Notes
from descentlab.reading.table import Column, Table
from descentlab.reading.values.known_kinds import Writing
from descentlab.reading.verbatim import Cells

if TYPE_CHECKING:
    from descentlab.model.model import Model

_TARGETS_SCORED = 5  # More sentences would crowd out the table.
_FEWEST_ROWS_FOR_R2 = 5


def scores(model: "Model", given: Table | Cells, outputs: Floats) -> tuple[str, ...]:
    """A sentence for each target that is there. A column that cannot be read as the target is only passed through."""
    table = given.table if isinstance(given, Cells) else given
    writing = given.writing if isinstance(given, Cells) else Writing()
    unheard = Notes(writing.options)
    has_names = given.has_names if isinstance(given, Cells) else not table.nameless_width
    columns = table.columns if has_names else matched(model, table.columns, writing, unheard)
    sentences = []
    for place, target in enumerate(model.targets[:_TARGETS_SCORED]):
        with suppress(DataError):
            (column,) = find([target], columns)
            if model.classes:
                sentences.append(_of_classes(target, column, model.chosen(outputs).astype(float)))
            elif len(column.values) == len(outputs):
                sentences.append(_of_numbers(target, raw_column(target, column, writing, unheard), outputs[:, place]))
    if model.series_end and any(sentences):
        sentences.append("Each row was predicted from the actual values before it, so a forecast will miss by more.")
    return tuple(filter(None, sentences))


def _of_numbers(target: Variable, actual: Floats, predicted: Floats) -> str:
    known = np.isfinite(actual) & ~target.missing(actual) & np.isfinite(predicted)
    if not known.any():
        return ""
    with np.errstate(all="ignore"):
        errors = predicted[known] - actual[known]
        mean_square = np.mean(errors**2)
        variance = np.var(actual[known])
        figures = f"RMSE {number(np.sqrt(mean_square))}, mean absolute error {number(np.mean(np.abs(errors)))}"
        if len(errors) >= _FEWEST_ROWS_FOR_R2 and variance > 0:
            figures += f", R² {number(1 - mean_square / variance)}"
    return f"{_against(target, len(errors))}: {figures}."


def _of_classes(target: Variable, column: Column, chosen: Floats) -> str:
    actual = read_labels(target, column)
    known = ~np.isnan(actual) & (chosen >= 0)
    if not (rows := int(known.sum())):
        return ""
    right = np.count_nonzero(actual[known] == chosen[known])
    return f"{_against(target, rows)}: {right:,} right, which is {right / rows:.1%}."


def _against(target: Variable, rows: int) -> str:
    return f"Against the file's own “{target.name}”, in {counted(rows, 'row')}"
