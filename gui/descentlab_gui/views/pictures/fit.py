"""The data beside the networks' predictions, in the form that suits it: a curve, a series, or a scatter."""

from collections.abc import Sequence
from functools import cached_property, partial
from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.data.dataset import Dataset
from descentlab.data.variables import Variable, encode
from descentlab.problems.data_fit import DataFit
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.network_fit import fit_of
from descentlab.training.run import Run
from descentlab_gui.plots.marks import NO_ROW, Axis, FrameCache, Line, Mark, Picture, Points, Region
from descentlab_gui.widgets.theme import Colour

UNTRAINED_COLOUR = "faint"
_CURVE_POINTS = 150
# Rows predicted at rest, and in the frames of a run, where each one is time taken from training.
_MOST_POINTS = 40_000
_LIVE_POINTS = 250
_MOST_SERIES_ROWS = 40_000
_LIVE_SERIES_ROWS = 600
# A line through more points than this is drawn thin, or its turns would merge.
_MOST_WIDE_POINTS = 600
# Work is counted in uses of a weight, of which a millisecond has about ten million. An activation takes longer.
_WORK_OF_A_UNIT = 50
_LIVE_WORK = 20_000_000
_STILL_WORK = 100_000_000
_FEWEST_ROWS = 300
_MOST_INPUT_VALUES = 400_000  # Scaling so many takes about 10 ms, so a wide table has fewer of its rows plotted.


class RunAtEpoch(NamedTuple):
    """A run's weights at one epoch, and how to draw what they predict."""

    run: Run
    epoch: int
    weights: Floats
    name: str
    colour: Colour
    width: float


def form_of(dataset: Dataset) -> Literal["series", "curve", "scatter"]:
    if dataset.series:
        return "series"
    return "curve" if len(dataset.inputs) == 1 and not dataset.inputs[0].categories else "scatter"


def spaced(rows: Indices, most: int) -> Indices:
    """At most this many of the rows, evenly spaced."""
    stride = max(ceil(len(rows) / most), 1)
    return rows[::stride]


def affordable_rows(fit: DataFit, wanted: int, live: bool) -> int:
    """For how many rows a plot may ask a network, so that a large one does not hold up the window."""
    work = fit.size + _WORK_OF_A_UNIT * fit.function_count
    return min(max((_LIVE_WORK if live else _STILL_WORK) // work, _FEWEST_ROWS), wanted)


def axis_of(variable: Variable) -> Axis:
    return Axis(variable.label, time=variable.kind == "time", names=variable.categories)


def padded(values: Floats, share: float = 0.08) -> tuple[float, float]:
    """The range of the values, widened at each end by this share of it."""
    if np.isnan(values).all():
        return 0.0, 1.0
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = share * (high - low or abs(high) or 1.0)
    return low - margin, high + margin


def with_gaps(dataset: Dataset, rows: Indices, values: Floats) -> tuple[Floats, Floats]:
    """Times and values of some rows of a series, broken wherever rows are missing between them."""
    assert dataset.series is not None
    times = encode(dataset.series.timeline.times[dataset.series.rows[rows]])
    breaks = _breaks(dataset, rows)
    return np.insert(times, breaks, times[breaks]), np.insert(values, breaks, np.nan)


def _breaks(dataset: Dataset, rows: Indices) -> Indices:
    assert dataset.series is not None
    slots = dataset.series.timeline.slots[dataset.series.rows[rows]]
    return np.flatnonzero(np.diff(slots) > np.diff(rows)) + 1


class FitBackdrop:
    """What stays the same for one data set and output: axes, the data's marks, and where to predict."""

    def __init__(self, dataset: Dataset, output: int, live: bool) -> None:
        self.dataset = dataset
        self.output = output
        self.form = form_of(dataset)
        self.marks: list[Mark] = []
        self.x_axis: Axis
        self.y_axis: Axis
        self.raw: Floats  # The inputs for which the networks predict.
        self.places: Floats  # Where each of those lies along the x axis.
        self.rows: Indices  # Which rows of the data they are. A curve has none, as it is drawn between the rows.
        self._target = dataset.targets[output]
        self._actual = dataset.y[:, output]
        if self.form == "series":
            self._set_up_series(live)
        elif self.form == "curve":
            self._set_up_curve()
        else:
            self._set_up_scatter(live)

    @property
    def _all_rows(self) -> Indices:
        return np.arange(len(self._actual))

    @cached_property
    def _is_training(self) -> Mask:
        return np.isin(self.rows, self.dataset.split.training, kind="table")

    def _set_up_curve(self) -> None:
        x = self.dataset.raw[:, 0]
        left, right = padded(x, 0.02)
        self.x_axis = axis_of(self.dataset.inputs[0])._replace(limits=(left, right))
        self.y_axis = Axis(self._target.label, limits=padded(self._actual))
        self.places = np.linspace(left, right, _CURVE_POINTS)
        self.raw = self.places[:, None]
        training = self.dataset.split.training
        held_out = np.delete(self._all_rows, training)
        for name, rows in (("training data", training), (f"{self.dataset.split.name_of_others} data", held_out)):
            if len(rows):
                y = self._actual[rows]
                table_rows = self.dataset.table_rows[rows]
                self.marks.append(Points(name, "muted", x[rows], y, size=5, hollow=rows is held_out, rows=table_rows))

    def _set_up_scatter(self, live: bool) -> None:
        known = np.flatnonzero(~np.isnan(self._actual))  # A row may lack this target and have another.
        affordable = max(_MOST_INPUT_VALUES // self.dataset.raw.shape[1], _FEWEST_ROWS)
        self.rows = spaced(known, min(_LIVE_POINTS if live else _MOST_POINTS, affordable))
        self.raw = self.dataset.raw[self.rows]
        self.places = self._actual[self.rows]
        limits = padded(self._actual)
        some = "" if live or len(self.rows) == len(known) else f" for {len(self.rows):,} of the rows"
        self.x_axis = Axis(f"Actual {self._target.label}", limits=limits)
        self.y_axis = Axis(f"Predicted{some}", limits=limits)
        self.marks.append(Line("", "faint", np.array(limits), np.array(limits), width=1.0, key="perfect"))

    def _set_up_series(self, live: bool) -> None:
        dataset = self.dataset
        assert dataset.series is not None
        times = encode(dataset.series.times)
        is_time = dataset.series.times.dtype.kind == "M"
        self.x_axis = Axis(dataset.series.timeline.name, time=is_time, limits=padded(times, 0.01))
        bottom, _ = padded(self._actual, 0.04)
        _, top = padded(self._actual, 0.16)  # The names of the regions go above the data.
        self.y_axis = Axis(self._target.label, limits=(bottom, top))
        for part, rows in dataset.split.parts.items():
            if part != "Training" and _is_unbroken(rows):
                self.marks.append(_region(part, rows, times))
        x, y = with_gaps(dataset, self._all_rows, self._actual)
        table_rows = np.insert(dataset.table_rows, _breaks(dataset, self._all_rows), NO_ROW)
        self.marks.append(Line("data", "muted", x, y, width=1.0, rows=table_rows))
        self.rows = spaced(self._all_rows, _LIVE_SERIES_ROWS if live else _MOST_SERIES_ROWS)
        self.raw = dataset.raw[self.rows]
        self.places = times[self.rows]

    def prediction(self, shown: RunAtEpoch) -> list[Mark]:
        raw = self.raw
        if self.form == "curve" and isinstance(shown.run.problem, EquationFit):  # It is cheap, and may turn sharply.
            raw = np.linspace(raw[0], raw[-1], _MOST_WIDE_POINTS)
        with np.errstate(all="ignore"):
            values = fit_of(shown.run).predictions(shown.weights, raw)[:, self.output]
        if self.form == "scatter":
            return self._predicted_points(shown, values)
        return [self._predicted_line(shown, raw, values)]

    def _predicted_line(self, shown: RunAtEpoch, raw: Floats, values: Floats) -> Line:
        x, y = with_gaps(self.dataset, self.rows, values) if self.form == "series" else (raw[:, 0], values)
        width = min(shown.width, 1.0) if len(y) > _MOST_WIDE_POINTS else shown.width
        is_trained = shown.colour != UNTRAINED_COLOUR
        return Line(shown.name, shown.colour, x, y, width, key=shown.run, legend="print" if is_trained else "always")

    def _predicted_points(self, shown: RunAtEpoch, values: Floats) -> list[Mark]:
        table_rows = self.dataset.table_rows[self.rows]
        if shown.colour == UNTRAINED_COLOUR:
            return [Points(shown.name, shown.colour, self.places, values, size=5, key=shown.run, rows=table_rows)]
        marks: list[Mark] = []
        for part, rows, colour in (
            ("training", self._is_training, shown.colour),
            (self.dataset.split.name_of_others, ~self._is_training, "ink"),
        ):
            if rows.any():
                marks.append(Points(part, colour, self.places[rows], values[rows], size=5, rows=table_rows[rows]))
        return marks


def _is_unbroken(rows: Indices) -> bool:
    return bool(rows[-1] - rows[0] == len(rows) - 1)


def _region(part: str, rows: Indices, times: Floats) -> Region:
    """The stretch of a series that is held out. Each end lies halfway to the neighbouring row, if there is one."""
    first = rows[0]
    last = rows[-1]
    start = times[max(first - 1, 0) : first + 1].mean()
    end = times[last : last + 2].mean()
    if part == "Validation":
        return Region("val.", "faint", start, end, key=part, legend="never")
    return Region("test", "accent", start, end, key=part, legend="never")


class FitPictures:
    def __init__(self) -> None:
        self._backdrops: FrameCache[FitBackdrop] = FrameCache()
        self._marks: FrameCache[list[Mark]] = FrameCache()

    @staticmethod
    def shows_one(dataset: Dataset) -> bool:
        """Several clouds of points would hide each other, and so would long series."""
        form = form_of(dataset)
        return form == "scatter" or (form == "series" and len(dataset.y) > _LIVE_SERIES_ROWS)

    def picture(self, dataset: Dataset, runs: Sequence[RunAtEpoch], output: int, live: bool) -> Picture:
        """The last run is on top."""
        self._backdrops.next_picture()
        self._marks.next_picture()
        backdrop = self._backdrop(dataset, output, live)
        marks = list(backdrop.marks)
        visible = runs[-1:] if self.shows_one(dataset) else runs
        for shown in visible:
            # A run with another split, scaling or lags is drawn from its own rows, if they share the axes.
            own_dataset = fit_of(shown.run).dataset
            if _horizontal_axis(own_dataset) == _horizontal_axis(dataset):
                own_backdrop = self._backdrop(own_dataset, output, live)
                stamp = own_backdrop, shown.run, shown.epoch, shown.name, shown.colour, shown.width
                marks += self._marks.get(stamp, partial(own_backdrop.prediction, shown))
        zoom_key = dataset, output, frozenset(shown.run for shown in runs)
        table = dataset.table if dataset.origin else None
        return Picture(marks, backdrop.x_axis, backdrop.y_axis, live=live, zoom_key=zoom_key, table=table)

    def _backdrop(self, dataset: Dataset, output: int, live: bool) -> FitBackdrop:
        return self._backdrops.get((dataset, output, live), partial(FitBackdrop, dataset, output, live))


def _horizontal_axis(dataset: Dataset) -> tuple[str, str]:
    """The form of a data set's plot, and what runs along it."""
    form = form_of(dataset)
    if dataset.series:
        return form, dataset.series.timeline.name
    if form == "curve":
        return form, dataset.inputs[0].name
    return form, ""
