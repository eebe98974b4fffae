"""Rows that go on where a series' training ended take their first lags from the end that the model keeps."""

from collections.abc import Sequence

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.series import Timeline
from descentlab.data.variables import Variable, encode
from descentlab.model.series_end import SeriesEnd
from descentlab.reading.notes import Notes

_SAME_TIME = 0.1  # As a share of a step.


def fill_from_end(lagged: Floats, inputs: Sequence[Variable], line: Timeline, end: SeriesEnd, notes: Notes) -> None:
    """`lagged` has the inputs of the rows on the `line`. Only those that lie before its first time are changed."""
    reach = max(variable.lag for variable in inputs)
    ahead = encode(end.step.after(end.last_time, reach + 1))
    is_first = np.abs(ahead[:reach] - encode(line.times[:1])) < _SAME_TIME * np.diff(ahead)
    if not is_first.any():
        return
    first = end.known + int(is_first.argmax())
    places = first + line.slots - line.slots[0]
    for position, variable in enumerate(inputs):
        if variable.lag:
            kept = end.columns[variable.column][:first]
            earlier = places - variable.lag
            there = (earlier >= 0) & (earlier < len(kept))
            lagged[line.order[there], position] = kept[earlier[there]]
    notes.add("These rows follow the training series, so the first of them took their earlier values from its end.")
