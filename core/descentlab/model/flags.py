"""What may be wrong with the inputs of a row that is predicted. The exports report the same numbers."""

import warnings
from collections.abc import Sequence
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataWarning
from descentlab.data.variables import Variable

Flags = NDArray[np.uint8]
_WARNINGS_SHOWN = 5
NOT_AS_A_SERIES = "To predict each row from its own inputs alone, fit again with series=False in prepare."


class Flag(IntFlag):
    """A row's flags are the sum of those that any of its inputs has; 0 means that all is well."""

    OUTSIDE = 1  # A number or time lies outside the training range.
    MISSING = 2  # It is filled in if the model can do that and another input is known. If not, there is no prediction.
    UNKNOWN = 4  # A category that training never saw. The prediction is a neutral one.
    UNREADABLE = 8  # Text that is no number or time, or has the wrong unit. There is no prediction.
    UNFAMILIAR = (
        16  # Each input is usual, but no training row has them together. It is the row's flag, and its only one.
    )


PROBLEMS = {
    Flag.OUTSIDE: "is outside the training range",
    Flag.MISSING: "is missing",
    Flag.UNKNOWN: "is a category that training never saw",
    Flag.UNREADABLE: "cannot be read",
}
UNFAMILIAR_WORDS = "no training row has inputs like these"


def input_flags(inputs: Sequence[Variable], raw: Floats) -> Flags:
    """For each row and input, its one flag or 0."""
    flags = np.zeros(raw.shape, np.uint8)
    for variable, values, own in zip(inputs, raw.T, flags.T, strict=True):
        if variable.categories:
            own[variable.unknown(values)] = Flag.UNKNOWN
        else:
            low, high = variable.usual_range
            own[(values < low) | (values > high)] = Flag.OUTSIDE
        own[variable.missing(values)] = Flag.MISSING
    return flags


def nothing_known(inputs: Sequence[Variable], raw: Floats) -> Mask:
    """The rows in which every input is missing. Filling them all in would make a prediction out of nothing."""
    rows = inputs[0].missing(raw[:, 0])
    for variable, values in zip(inputs[1:], raw.T[1:], strict=True):
        if not rows.any():
            break
        rows &= variable.missing(values)
    return rows


def _why_unpredicted(inputs: Sequence[Variable], raw: Floats, outputs: Floats) -> str:
    rows = raw[np.isnan(outputs).any(axis=1)]
    gaps = input_flags(inputs, rows) == Flag.MISSING
    unfilled = gaps & [variable.fill is None for variable in inputs] & ~gaps.all(axis=1, keepdims=True)
    lagged = gaps & [variable.lag > 0 for variable in inputs]
    names = dict.fromkeys(f"“{v.column}”" for v, own in zip(inputs, unfilled.T, strict=True) if own.any() and not v.lag)
    reasons = [
        (
            lagged.any(axis=1),
            f"earlier values are missing, and a series needs those of up to {max(v.lag for v in inputs):,} steps "
            f"before. Give those rows too, or call forecast. {NOT_AS_A_SERIES}",
        ),
        (gaps.all(axis=1), "every input is missing. Give at least one."),
        (
            unfilled.any(axis=1),
            f"an input is missing ({', '.join(list(names)[:_WARNINGS_SHOWN])}), and this model fills no gaps. Fill "
            'them first, or fit to a table from prepare, with missing_inputs="fill".',
        ),
        (np.ones(len(rows), bool), "the model has no value at such inputs. Keep them within the training range."),
    ]
    sentences = [f"{len(rows):,} of {len(raw):,} rows {'has' if len(rows) == 1 else 'have'} no prediction."]
    unexplained = np.ones(len(rows), bool)
    for applies, reason in reasons:
        if count := np.count_nonzero(applies & unexplained):
            sentences.append(f"In {count:,}, {reason}")
        unexplained &= ~applies
    return " ".join(sentences)


def warn_of_guesses(inputs: Sequence[Variable], raw: Floats, outputs: Floats) -> None:
    """Tell a programmer of rows with no prediction, and of predictions that look like any other but rest on a guess."""
    if np.isnan(outputs).any():
        warnings.warn(_why_unpredicted(inputs, raw, outputs), DataWarning, stacklevel=3)
    if not (np.isnan(raw).any() or any(variable.categories or variable.codes for variable in inputs)):
        return
    flags = input_flags(inputs, raw[~np.isnan(outputs[:, 0])])
    guesses = {
        Flag.MISSING: "was missing and was filled in for",
        Flag.UNKNOWN: "had a category that training never saw in",
    }
    sentences = [
        f"“{variable.name}” {guess} {count:,} of {len(raw):,} rows."
        for flag, guess in guesses.items()
        for variable, count in zip(inputs, (flags == flag).sum(axis=0).tolist(), strict=True)
        if count
    ]
    if sentences:
        warnings.warn(
            " ".join([*sentences[:_WARNINGS_SHOWN], "Model.flags gives the rows."]), DataWarning, stacklevel=3
        )
