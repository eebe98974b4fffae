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


def warn_of_guesses(inputs: Sequence[Variable], raw: Floats, outputs: Floats) -> None:
    """Tell a programmer of predictions that look like any other but rest on a guess."""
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
