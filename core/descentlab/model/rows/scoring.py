"""How far predictions are from the answers, where the file that was predicted holds those too."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataError
from descentlab.common.wording import counted, number
from descentlab.data.variables import Variable
from descentlab.model.rows.cells import raw_column
from descentlab.model.rows.given import find
from descentlab.model.rows.labels import read_labels
from descentlab.model.rows.nameless import matched
from descentlab.reading.notes import Notes
from descentlab.reading.table import Table
from descentlab.reading.values.known_kinds import Writing
from descentlab.reading.verbatim import Cells

if TYPE_CHECKING:
    from descentlab.model.model import Model

_TARGETS_SCORED = 5  # More sentences would crowd out the table.
_FEWEST_ROWS_FOR_R2 = 5
_MUCH_WORSE = 1.25  # Rows that raise the error by less than this factor do not change what one thinks of a model.


class _Score(NamedTuple):
    rows: int
    error: float  # The RMSE, or the share of rows that are classed wrongly.
    figures: str

    def is_much_worse_than(self, other: "_Score") -> bool:
        return self.error > _MUCH_WORSE * other.error


def scores(model: "Model", given: Table | Cells, outputs: Floats, warned: Mask) -> tuple[str, ...]:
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
                chosen = model.chosen(outputs).astype(float)
                sentences.append(_in_words(target, partial(_of_classes, read_labels(target, column), chosen), warned))
            elif len(column.values) == len(outputs):
                actual = raw_column(target, column, writing, unheard)
                sentences.append(_in_words(target, partial(_of_numbers, target, actual, outputs[:, place]), warned))
    if model.series_end and any(sentences):
        sentences.append("Each row was predicted from the actual values before it, so a forecast will miss by more.")
    return tuple(filter(None, sentences))


def _in_words(target: Variable, score_of: Callable[[Mask], _Score | None], warned: Mask) -> str:
    """One slip in an input can ruin the score, so where warnings matter the other rows come first."""
    whole = score_of(np.ones_like(warned))
    if whole is None:
        return ""
    against = f"Against the file's own “{target.name}”"
    trusted = score_of(~warned)
    if trusted is None or not whole.is_much_worse_than(trusted):
        return f"{against}, in {counted(whole.rows, 'row')}: {whole.figures}."
    return (
        f"{against}, in {counted(trusted.rows, 'row')} without a warning: {trusted.figures}. "
        f"In all {whole.rows:,} rows: {whole.figures}."
    )


def _of_numbers(target: Variable, actual: Floats, predicted: Floats, rows: Mask) -> _Score | None:
    known = rows & np.isfinite(actual) & ~target.missing(actual) & np.isfinite(predicted)
    if not known.any():
        return None
    with np.errstate(all="ignore"):
        errors = predicted[known] - actual[known]
        mean_square = np.mean(errors**2)
        variance = np.var(actual[known])
        rmse = float(np.sqrt(mean_square))
        figures = f"RMSE {number(rmse)}, mean absolute error {number(float(np.abs(errors).mean()))}"
        if len(errors) >= _FEWEST_ROWS_FOR_R2 and variance > 0:
            figures += f", R² {number(1 - mean_square / variance)}"
    return _Score(len(errors), rmse, figures)


def _of_classes(actual: Floats, chosen: Floats, rows: Mask) -> _Score | None:
    known = rows & ~np.isnan(actual) & (chosen >= 0)
    if not (count := int(known.sum())):
        return None
    right = int(np.count_nonzero(actual[known] == chosen[known]))
    return _Score(count, 1 - right / count, f"{right:,} right, which is {right / count:.1%}")
