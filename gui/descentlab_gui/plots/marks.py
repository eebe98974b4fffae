"""What a plot shows, as plain values. The screen, the hover text, the print and the CSV all come from these."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from descentlab.common.arrays import Floats, Indices, Mask
from descentlab.reading.table import Table
from descentlab_gui.widgets.theme import Colour

T = TypeVar("T")
Dashes = Literal["", "dash", "dot"]
NO_ROW = -1  # Among the rows of a mark, for a point that stands for none, such as a break in a line.


@dataclass(frozen=True, eq=False)
class Mark:
    name: str
    colour: Colour
    # Tells apart marks of one kind and name, and keeps a mark's place from one picture to the next.
    key: Hashable = field(default=None, kw_only=True)
    # "print" suits runs: on screen, their table is the legend.
    legend: Literal["always", "print", "never"] = field(default="always", kw_only=True)
    faded: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class Series(Mark):
    x: Floats | None  # None: 0, 1, 2, ..., for a history that only ever grows.
    y: Floats
    details: Mapping[str, Floats] = field(default_factory=dict, kw_only=True)  # More values for each point.
    # If set, this rising function turns `y` into the heights that are shown. Only drawn points are converted.
    convert: Callable[[Any], Any] | None = field(default=None, kw_only=True)
    rows: Indices | None = field(default=None, kw_only=True)  # For each point, its row in the picture's table.

    def places(self, which: Any = ...) -> Floats:
        places: Floats = (np.arange(len(self.y), dtype=float) if self.x is None else self.x)[which]
        return places

    def values(self, which: Any = ...) -> Floats:
        values: Floats = self.convert(self.y[which]) if self.convert else self.y[which]
        return values

    def heights(self, which: Any = ...) -> Floats:
        """Where the values are drawn."""
        return self.values(which)


@dataclass(frozen=True, eq=False)
class Line(Series):
    width: float = 2.0
    dashes: Dashes = ""
    dots: bool = False


@dataclass(frozen=True, eq=False)
class Points(Series):
    size: float = 6.0
    symbol: str = "o"
    hollow: bool = False
    labels: Sequence[str] = ()
    # A point beyond these heights is drawn at the nearer one. Its hover text and the CSV still give its value.
    drawn_within: tuple[float, float] | None = field(default=None, kw_only=True)
    # Each point is drawn this much above its value, so that equal ones can be told apart.
    lifts: Floats | None = field(default=None, kw_only=True)
    on_sheet: bool = field(default=False, kw_only=True)  # If so they are opaque and have rims, however many.
    # If set, each point has the colour of `Heat` at this share of its limits.
    warmths: Floats | None = field(default=None, kw_only=True)
    # Which points are drawn until the plot is zoomed, if `cloud.thinned_ahead` has found that.
    overview: Indices | None = field(default=None, kw_only=True)

    def heights(self, which: Any = ...) -> Floats:
        values = self.values(which) if self.lifts is None else self.values(which) + self.lifts[which]
        return np.clip(values, *self.drawn_within) if self.drawn_within else values


@dataclass(frozen=True, eq=False)
class Bars(Series):
    """Bars from zero, at `x` and of height `y`; or, `sideways`, at `y` and of length `x`."""

    width: float = 0.8
    sideways: bool = False
    errors: Floats | None = None


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Guide(Mark):
    """A line right across the plot."""

    value: float
    upright: bool = False


@dataclass(frozen=True, eq=False)
class Region(Mark):
    """A stretch of the x axis, shaded and named."""

    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Contours(Mark):
    a: Floats
    b: Floats
    values: Floats  # (len(a), len(b))
    levels: Floats
    # For each level but the last, the points and path codes of the area above it.
    outlines: Sequence[tuple[Floats, Any]]


@dataclass(frozen=True, eq=False)
class HeatRelief(Contours):
    """For the relief alone: a quantity other than a cost, in the colours of `Heat`. It fades where it is not sure."""

    limits: tuple[float, float]  # Of the colours.
    is_sure: Mask


@dataclass(frozen=True, eq=False)
class Sheet(Mark):
    """A mark that covers the plot, under any others."""


@dataclass(frozen=True, eq=False)
class Field(Sheet):
    """A function of x and y, which fills the plot wherever that is dragged to."""

    at: Callable[[Floats, Floats], Floats]  # It gives (layers, points).
    layers: Sequence[str]  # Their names, for hover text and the CSV.
    samples: int  # About how many points it may be asked for at a time.


@dataclass(frozen=True, eq=False)
class Heat(Field):
    """One layer, in the colours of a scale. It fades where a second layer, if it has one, falls from 1 to 0."""

    quantity: str
    limits: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Territories(Field):
    """Layers of probabilities. Each place has the colour of the likeliest, and a line runs where that changes."""

    colours: Sequence[Colour]


@dataclass(frozen=True, eq=False)
class Tiles(Mark):
    """Small maps on one scale, which `tiles` shows in place of a plot."""

    x: Floats
    y: Floats
    values: Floats  # (maps, len(x), len(y))
    names: Sequence[str]
    quantity: str
    limits: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Tally(Sheet):
    """A grid of counts at x and y = 0, 1, 2, ... Each cell is shaded by its share of all the cells at its height."""

    counts: Floats  # (along x, along y)
    is_unwanted: Mask  # These cells are shaded in the colour of alarm.

    @property
    def extent(self) -> tuple[tuple[float, float], tuple[float, float]]:
        columns, rows = self.counts.shape
        return (-0.5, columns - 0.5), (-0.5, rows - 0.5)

    @property
    def shares(self) -> Floats:
        totals = self.counts.sum(axis=0)
        shares: Floats = self.counts / np.where(totals > 0, totals, 1.0)
        return shares


class Axis(NamedTuple):
    label: str = ""
    log: bool = False
    time: bool = False  # Values are days since 1970.
    whole: bool = False  # Ticks at whole numbers only.
    names: tuple[str, ...] = ()  # For the positions 0, 1, 2, ...
    limits: tuple[float, float] | None = None
    captioned: bool = True  # If not, the label appears only in hover text and in print.
    highest_tick: float | None = None  # Above this, heights mean nothing.


class Picture(NamedTuple):
    marks: Sequence[Mark] = ()
    x: Axis = Axis()
    y: Axis = Axis()
    message: str = ""  # Shown in place of an empty plot.
    # Whether it changes in every frame. Its axes then move in steps, as redrawing them would slow the training.
    live: bool = False
    # Identifies what is pictured. A plot that was dragged or zoomed shows everything again when this changes.
    zoom_key: Hashable = None
    table: Table | None = None  # The table to which the marks' rows belong.
    same_scale: bool = False  # Whether a unit is as long on one axis as on the other, so that a circle is round.

    @property
    def marks_with_rows(self) -> list[Series]:
        return [mark for mark in self.marks if isinstance(mark, Series) and mark.rows is not None]


class FrameCache(Generic[T]):
    """Remembers what was made for the last picture, so that a frame redoes only what has changed."""

    def __init__(self) -> None:
        self._old: dict[Hashable, T] = {}
        self._new: dict[Hashable, T] = {}

    def get(self, stamp: Hashable, make: Callable[[], T]) -> T:
        if stamp not in self._new:
            self._new[stamp] = self._old[stamp] if stamp in self._old else make()
        return self._new[stamp]

    def next_picture(self) -> None:
        self._old = self._new
        self._new = {}
