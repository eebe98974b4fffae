"""Tick marks for plain, logarithmic, calendar and named axes, and the range that suits some values."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab_gui.plots.marks import Axis
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.shortening import shortened
from descentlab_gui.widgets.theme import LIGHT, Theme
from descentlab_gui.widgets.wording import abbreviated

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SECONDS_PER_DAY = 86400
# numpy's unit, its length in days, and the multiples of it that make round steps.
_CALENDAR = (
    ("s", 1 / _SECONDS_PER_DAY, (1, 5, 15, 30)),
    ("m", 1 / 1440, (1, 5, 15, 30)),
    ("h", 1 / 24, (1, 3, 6, 12)),
    ("D", 1, (1, 2, 7, 14)),
    ("M", 30.44, (1, 3, 6)),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
)
# In days since 1970, these are about the years 50 and 9900. An axis that goes beyond them shows plain numbers.
_FIRST_DAY = -7e5
_LAST_DAY = 2.9e6
# Places are held within these, so that neither their squares nor their powers of ten overflow.
_HUGE = 1e150
LARGEST_POWER = 300
# A range that is narrower than this share of its values is a single value, but for rounding.
_POINT_SHARE = 1e-12
_LONGEST_NAME = 22  # Letters in the label of a named tick.
_SHORTEST_NAME = 5  # A name is cut to no fewer letters than this.
_LINES_FOR_MORE_TICKS = 5  # An axis that is shorter than this many lines of text has no room for more.
_CLOSEST_NAMES = 0.75  # Lines of text. Names that stood closer above each other would overlap.
_LABEL_GAP = 3  # Pixels.
# A logarithmic axis of fewer decades than this may hold no power of ten, so it gets evenly spaced values.
_FEWEST_DECADES = 0.95
# Between these powers of ten a label is short enough to be written out.
_LOWEST_PLAIN_POWER = -4.6
_HIGHEST_PLAIN_POWER = 5
_LEAST_STEP_IN_THOUSANDS = 5000  # From this step on, whole numbers are written as 5k, 2M and so on.

Ticks = Sequence[tuple[float, str]]
Range = tuple[float, float]


def placed(values: Any, axis: Axis) -> Floats:
    """Where values lie along an axis; NaN for those that have no place on it."""
    places: Floats = np.asarray(values, dtype=float)
    if axis.log:
        places = np.log10(np.where(places > 0, places, np.nan))
    return places.clip(-_HUGE, LARGEST_POWER if axis.log else _HUGE)


def shown(value: float, axis: Axis) -> str:
    """A value as hover text and CSV give it."""
    if axis.names and 0 <= round(value) < len(axis.names):
        return axis.names[round(value)]
    if axis.time:
        time = np.datetime64(round(value * _SECONDS_PER_DAY), "s")
        return str(np.datetime_as_string(time, "auto")).replace("T", " ")
    return f"{value:.0f}" if axis.whole else number(value, 6)


def framing(bounds: Range | None, axis: Axis, stepped: bool, horizontal: bool) -> Range:
    """The range in which to show values with these bounds. A `stepped` range changes seldom as the values grow."""
    if axis.limits:
        low, high = placed(axis.limits, axis).tolist()
        return (low, high) if high > low else (low - 1, low + 1)
    low, high = bounds or ((-1.0, 1.0) if axis.log else (0.0, 1.0))
    if stepped and axis.log:
        # Out to the next half decade, and a little more.
        return floor(2 * low) / 2 - 0.05, ceil(2 * high + 1e-9) / 2 + 0.05
    if stepped and horizontal:
        # From zero to 10, 20, 40 and so on.
        return 0, 10 * 2.0 ** ceil(np.log2(max(high / 10, 1)))
    margin = (high - low) * (0.02 if horizontal else 0.06)
    if margin <= _POINT_SHARE * abs(high):
        margin = 0.5 if axis.log else (abs(high) / 10 or 1.0)
    return low - margin, high + margin


def ticks(axis: Axis, low: float, high: float, room: int) -> Ticks:
    """About `room` round places between low and high, with their labels."""
    if axis.names:
        return _named(axis.names, high - low, room)
    if axis.time and _FIRST_DAY < low < high < _LAST_DAY:
        return _calendar(low, high, room)
    if axis.log:
        # For a moment, an axis that has just become logarithmic still has its old range.
        low, high = np.clip((low, high), -LARGEST_POWER, LARGEST_POWER).tolist()
        return _logarithmic(low, high, room)
    found = _even(low, high, room, axis.whole)
    return found if axis.highest_tick is None else _within(found, low, axis.highest_tick)


def _within(found: Ticks, low: float, high: float) -> Ticks:
    return [(place, text) for place, text in found if low <= place <= high]


def _closest(found: Ticks, pixels_per_unit: float) -> float:
    """The least distance between neighbours, in pixels."""
    return max(min(after - before for (before, _), (after, _) in pairwise(found)) * pixels_per_unit, 1.0)


def _named(names: Sequence[str], span: float, room: int) -> Ticks:
    # A name cannot be guessed from its neighbours, so names stand closer than numbers.
    every = max(ceil(min(len(names), span) / (2.5 * room)), 1)
    half = _LONGEST_NAME // 2  # Long names often differ only at the end, so it is the middle that goes.
    labels = [name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}" for name in names]
    return list(enumerate(labels))[::every]


def _logarithmic(low: float, high: float, room: int) -> Ticks:
    """`low` and `high` are powers of ten."""
    decades = high - low
    if decades < _FEWEST_DECADES:
        return [(log10(value), text) for value, text in _even(10**low, 10**high, room, whole=False) if value > 0]
    every = ceil(decades / room)
    digits = _leading_digits(decades, room)
    plain = low > _LOWEST_PLAIN_POWER and high < _HIGHEST_PLAIN_POWER
    return [
        (power + log10(digit), f"{digit * 10.0**power:g}" if plain else _power(digit, power))
        for power in range(floor(low / every) * every, ceil(high) + 1, every)
        for digit in digits
    ]


def _leading_digits(decades: float, room: int) -> tuple[int, ...]:
    """The ticks within each decade: three or two if there is nearly room for them, and otherwise one."""
    if 2.5 * decades <= room:
        return 1, 2, 5
    if 1.8 * decades <= room:
        return 1, 3
    return (1,)


def _power(digit: int, power: int) -> str:
    return (f"{digit}·" if digit > 1 else "") + "10" + str(power).translate(_RAISED)


def _even(low: float, high: float, room: int, whole: bool) -> Ticks:
    largest = max(abs(low), abs(high))
    # A finer step would be lost in rounding, or would fall between whole numbers.
    finest = max(1e-14 * largest, 1.0 if whole else 1e-300)
    rough = max((high - low) / room, finest)
    decade = 10.0 ** floor(log10(rough))
    step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= rough)
    values = [i * step for i in range(ceil(low / step), floor(high / step) + 1)]
    digits = max(4, floor(log10(max(largest, step))) - round(log10(decade)) + 1)  # Enough to tell neighbours apart.
    in_words = abbreviated if whole and step >= _LEAST_STEP_IN_THOUSANDS else number
    return [(value, in_words(value, digits)) for value in values]


class _CalendarStep(NamedTuple):
    unit: str
    multiple: int


def _calendar_step(days: float, room: int) -> _CalendarStep:
    """The shortest round step whose labels fit, or else the longest."""
    for unit, unit_days, multiples in _CALENDAR:
        fitting = room if unit == "Y" else 0.7 * room  # Any label but a year's is longer than a number.
        for multiple in multiples:
            if days / (unit_days * multiple) <= fitting:
                return _CalendarStep(unit, multiple)
    return _CalendarStep(unit, multiple)


def _calendar(low: float, high: float, room: int) -> Ticks:
    step = _calendar_step(high - low, room)
    in_units = f"M8[{step.unit}]"
    first, last = (np.array([low, high]) * _SECONDS_PER_DAY).astype("M8[s]").astype(in_units).astype(int)
    offset = 1970 if step.unit == "Y" else 0  # Years are round when counted from 0, but numpy counts from 1970.
    start = (first + offset) // step.multiple * step.multiple - offset
    times = np.arange(start, last + 1, step.multiple).astype(in_units)
    texts = np.datetime_as_string(times.astype("M8[m]") if step.unit == "h" else times).tolist()
    days = times.astype("M8[s]").astype(float) / _SECONDS_PER_DAY
    return [(day, _shortened(text, step.unit)) for day, text in zip(days.tolist(), texts, strict=True)]


def _shortened(text: str, unit: str) -> str:
    """Hours go without their year, and minutes and seconds without their date."""
    if unit == "h":
        return text[len("YYYY-") :].replace("T", " ")
    if unit in ("m", "s"):
        return text[len("YYYY-MM-DDT") :]
    return text


@guarded
class AxisItem(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.axis = Axis()
        self._texts: dict[float, str] = {}
        self._theme: Theme | None = None
        self.least_width = 0  # So that plots above each other can be given the same left edge.
        self._caption: str | None = None
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=5, hideOverlappingLabels=False, autoExpandTextSpace=False, tickAlpha=1.0)

    def describe(self, axis: Axis, theme: Theme, density: float) -> None:
        axis = axis._replace(limits=None)
        if (axis, theme) != (self.axis, self._theme):
            self.axis = axis
            self._theme = theme
            self._caption = None
            self.setFont(theme.font())
            self.setTickFont(theme.font())
            self.label.setFont(theme.font())
            self.setPen(theme.edge, width=density)
            self.setTickPen(theme.grid, width=density)
            self.setTextPen(theme.muted)
            self.make_room()

    def show_grid(self, shown: bool) -> None:
        if shown != bool(self.grid):
            self.setGrid(255 if shown else False)

    def make_room(self) -> None:
        """Be just wide enough for the labels of the present range, with a caption no longer than the axis."""
        metrics = QFontMetrics(self.font())
        length = self.width() if self.orientation == "bottom" else self.height()
        label = self.axis.label if self.axis.captioned else ""
        text = shortened(label, metrics, max(int(length) + 14, 100))
        if text != self._caption:
            self._caption = text
            self.setLabel(escape(text) or None, color=(self._theme or LIGHT).muted)
            self.resizeEvent()  # pyqtgraph centres the caption only there.
        caption = metrics.height() + 4 if label else 0
        if self.orientation == "bottom":
            wanted = metrics.height() + 6 + caption
            have = self.fixedHeight
            resize = self.setHeight
        else:
            texts = [text for _, text in self._ticks(self.range[0], self.range[1], self.height())]
            widest = max(map(metrics.horizontalAdvance, [*texts, "0.00"]))
            wanted = max(widest + 9 + caption, self.least_width)
            have = self.fixedWidth
            resize = self.setWidth
        # A few spare pixels are left alone, or the plot would shift whenever a label changed.
        if have is None or not 0 <= have - wanted <= (0 if self.least_width else 8):
            resize(wanted)

    def _ticks(self, low: float, high: float, size: float) -> Ticks:
        line = QFontMetrics(self.font()).height()
        room = max(4, int(size / (line * (3.4 if self.orientation == "bottom" else 1.5))))
        low, high = sorted((low, high))
        found = _within(ticks(self.axis, low, high, room), low, high)
        # A label at the very end of an axis is not drawn, and one label alone gives no scale.
        end = line * (high - low) / max(size, 1) / (1 if self.orientation == "bottom" else 2)
        if len(_within(found, low + end, high - end)) < 2 and size > _LINES_FOR_MORE_TICKS * line:
            found = _within(ticks(self.axis, low, high, int(1.5 * room)), low, high)
        if len(found) < 2:
            return found
        if self.orientation == "bottom":
            return self._spaced(found, size / (high - low))
        pitch = _closest(found, size / (high - low))
        return found[:: ceil((_CLOSEST_NAMES if self.axis.names else 1.0) * line / pitch)]

    def _spaced(self, found: Ticks, pixels_per_unit: float) -> Ticks:
        """On a short axis labels would run into each other. Numbers are then thinned, and names cut short too."""
        metrics = QFontMetrics(self.font())
        pitch = _closest(found, pixels_per_unit)
        widest = max(metrics.horizontalAdvance(text) for _, text in found)
        if self.axis.names:
            # Names are cut very short only if that lets every one of them be shown.
            shortest = _SHORTEST_NAME * metrics.averageCharWidth()
            shows_all = shortest + _LABEL_GAP <= pitch <= pixels_per_unit * 1.5
            widest = min(widest, shortest if shows_all else 2 * shortest)
        every = ceil((widest + _LABEL_GAP) / pitch)
        room = ceil(every * pitch) - _LABEL_GAP + 1
        if not self.axis.names:
            return found[::every]
        return [
            (place, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room))
            for place, text in found[every // 2 :: every]
        ]

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self._ticks(low, high, size))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts.get(value, "") for value in values]
