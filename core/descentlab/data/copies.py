"""The columns of an experiment that record the target over again, and so must not explain it."""

import re

import numpy as np

from descentlab.data.months import is_unnamed
from descentlab.data.series_signs import correlation, sampled
from descentlab.reading.column_names import words_of
from descentlab.reading.table import Column

# A number or a last letter tells channels apart.
_CHANNEL = re.compile(r"\d+|\b[a-z]$")
_WELL_OF_A_PLATE = re.compile(r"[a-h]\d\d?")
_UNIT_IN_NAME = re.compile(r"\[.*\]| \(.*\)")  # With no space, round brackets name a node, as in "V(out)".
_DERIVED = re.compile(
    r"abs(olute)?|magnitude|resultant|av[eg]|average|mean|min|max|rms|normali[sz]ed|smoothed|filtered|corrected|raw"
    r"|deriv(ative)?|integral|accumulated|cumulative"
)
# Only rounding keeps a multiple of a column from being correlated with it perfectly.
_IN_PROPORTION = 0.99999


def is_a_copy(column: Column, target: Column, along: Column) -> bool:
    """Whether it is another channel of the target, or was worked out from it."""
    if column.kind != "number":
        return False
    own = set(words_of(column.name).split())
    shared = own & set(words_of(target.name).split())
    # Unless their names share a word, a column that follows the target may be a close cause.
    if shared and (_are_all_derived(own - shared) or _is_multiple_or_integral(column, target, along)):
        return True
    return are_channels(column, target)


def are_channels(first: Column, second: Column) -> bool:
    """Whether two names differ only as CH1 and CH2, "Force x" and "Force y", or the wells A1 and B2 do."""
    names = [words_of(column.name) for column in (first, second)]
    are_symbols = names[0] != names[1] and all(len(name) == 1 and name.isalpha() for name in names)
    if are_symbols and _unit(first) != _unit(second):
        return False  # Such as U in volts and I in amperes.
    stems = {_CHANNEL.sub("", name) for name in names}
    return (len(stems) == 1 and not is_unnamed(first)) or all(map(_WELL_OF_A_PLATE.fullmatch, names))


def _unit(column: Column) -> str:
    in_name = _UNIT_IN_NAME.search(column.name)
    return column.unit or (in_name[0] if in_name else "")


def _are_all_derived(words: set[str]) -> bool:
    return bool(words) and all(map(_DERIVED.fullmatch, words))


def _is_multiple_or_integral(column: Column, target: Column, along: Column) -> bool:
    rows = np.stack([sampled(each).values for each in (column, target, along)])
    values, heights, places = rows[:, ~np.isnan(rows[1:]).any(axis=0)]
    areas = np.diff(places) * (heights[1:] + heights[:-1]) / 2
    return max(abs(correlation(values, heights)), abs(correlation(values[1:], np.cumsum(areas)))) > _IN_PROPORTION
