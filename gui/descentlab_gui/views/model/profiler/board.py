"""The profiler: a trace for each input and target, in as many rows as suit the room."""

from functools import partial
from itertools import pairwise
from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from descentlab.common.arrays import Floats
from descentlab.common.errors import InputError
from descentlab.model.asking import value_or_missing
from descentlab.model.profile import doubts_in_words, effects, with_values
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.export import Figure
from descentlab_gui.plots.marks import Mark, Picture
from descentlab_gui.views.model.page import USUAL_LEVEL, ShownModel
from descentlab_gui.views.model.profiler import pictures
from descentlab_gui.views.model.profiler.cells import (
    USUAL_SCALES,
    Cell,
    Scales,
    paint_scales,
    paint_traces,
    scales_width,
    value_in_words,
)
from descentlab_gui.views.model.profiler.settings import Settings
from descentlab_gui.widgets.controls import ElidedLabel, IconButton, link
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import clear, column, row
from descentlab_gui.widgets.looks import styled
from descentlab_gui.widgets.theme import LIGHT

_POINTS = 48  # Along each trace.
_FINE_POINTS = 200  # The traces of one or two inputs are wide, and may have narrow peaks.
_VALUES_PER_FRAME = 150_000  # Each point is a whole row of inputs, so a wide table gets coarser traces.
_FEWEST_POINTS = 12
_MOST_IN_VIEW = 30  # More could not follow a drag.
# In lines of text:
_LEAST_WIDTH = 6.2
_LEAST_PANE = 3.4
_UNDER_THE_PANES = 4.4
_BEST_ASPECT = 1.1  # A trace's width over its height.
_PRINT_WIDTH = 900
_ABOUT = (
    "Each trace is the prediction as one input moves and the others stay at their values. It fades where no training "
    "row has such inputs. Drag in a trace, or type a value under it."
)


@guarded
class _Room(QWidget):
    """It takes the size that it is given, whatever it holds, so that its contents can be chosen to fit."""

    resized = Signal()

    def sizeHint(self) -> QSize:
        return QSize(400, 300)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 120)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.resized.emit()


class Profiler(Card):
    moved = Signal()

    def __init__(self) -> None:
        self._room = _Room()
        super().__init__("Profiler", _ABOUT, self._room)
        self.values: Floats = np.empty(0)
        self.cells: dict[int, Cell] = {}
        self._shown: ShownModel | None = None
        self._settings: Settings
        self._drawn: object = None  # The stored settings that are on show.
        self._by_importance: list[int] = []
        self._page = 0
        self._across = 0
        self._scales: list[Scales] = []
        self._panes: list[pictures.Pane] = []
        self._shading: dict[int, list[Mark]] = {}
        self._grid = QGridLayout(self._room)
        self._grid.setSizeConstraint(QGridLayout.SizeConstraint.SetNoConstraint)
        self._grid.setContentsMargins(0, 2, 4, 2)
        self._grid.setVerticalSpacing(4)
        self._grid.setHorizontalSpacing(7)
        self._room.resized.connect(self._arrange)
        self.readings: list[ElidedLabel] = []
        self._readings = column(gap=1)
        self._readings.setContentsMargins(4, 0, 4, 0)
        self.rows.insertLayout(1, self._readings)
        # A notice that came and went during a drag would resize the traces under the mouse.
        self.caution = _steady(ElidedLabel("muted"))
        self.reset = link("Reset", "Go back to the typical inputs.", lambda: self._settings.change(values={}))
        keeping_its_room = self.reset.sizePolicy()
        keeping_its_room.setRetainSizeWhenHidden(True)
        self.reset.setSizePolicy(keeping_its_room)
        self.earlier = IconButton("left", "Earlier inputs", partial(self._turn, -1))
        self.later = IconButton("right", "Further inputs", partial(self._turn, 1))
        self.count = ElidedLabel("muted")
        footer = row((self.caution, 1), self.earlier, self.count, self.later, self.reset, gap=4)
        footer.setContentsMargins(4, 0, 0, 0)
        self.rows.addLayout(footer)

    def show_model(self, shown: ShownModel, settings: Settings) -> None:
        self._shown = shown
        self._settings = settings
        self.values = settings.values
        self._by_importance = settings.movable
        self._page = 0
        self._across = 0
        self.cells = {}
        clear(self._readings)
        self.readings = [_steady(ElidedLabel("heading")) for _ in pictures.targets_in_view(shown)]
        for reading in self.readings:
            self._readings.addWidget(reading)
        self._arrange()

    def follow_threshold(self, shown: ShownModel) -> None:
        self._shown = shown
        self._draw()

    def follow_project(self) -> None:
        if self._settings.stored != self._drawn:
            self.values = self._settings.values
            self._show_settings()
            self.moved.emit()

    def rank(self, importance: Floats) -> None:
        """If the inputs need several pages, the most important come first."""
        self._by_importance = sorted(self._settings.movable, key=lambda i: -importance[i])
        self._arrange()

    def set_values(self, values: dict[int, float], merge: str = "") -> None:
        self._move(values)
        self._keep(merge)

    def _turn(self, pages: int) -> None:
        self._page += pages
        self._arrange()

    def _arrange(self) -> None:
        if self._shown is None or not self._room.isVisible():  # Until it is shown, its size means nothing.
            return
        line = self.fontMetrics().height()
        width = self._room.width() / line - USUAL_SCALES
        height = self._room.height() / line
        panes = len(self.readings)
        most_across = max(int(width / _LEAST_WIDTH), 1)
        most_down = max(int(height / (panes * _LEAST_PANE + _UNDER_THE_PANES)), 1)
        size = min(most_across * most_down, _MOST_IN_VIEW)
        count = len(self._settings.movable)
        self._page = min(max(self._page, 0), (count - 1) // size)
        first = self._page * size
        in_view = self._settings.movable if count <= size else self._by_importance[first : first + size]

        def merit(down: int) -> float:
            """The side of the largest trace of a pleasing shape that would fit, less a share for empty places."""
            across = ceil(len(in_view) / down)
            side = min(width / across / _BEST_ASPECT, (height / down - _UNDER_THE_PANES) / panes)
            return side * len(in_view) / (across * down)

        down = max(range(ceil(len(in_view) / most_across), most_down + 1), key=merit)
        across = ceil(len(in_view) / down)
        self.count.say(f"{first + 1:,}–{first + len(in_view):,} of {count:,}")
        for control in (self.earlier, self.count, self.later):
            control.setVisible(count > size)
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(first + size < count)
        if (across, in_view) != (self._across, list(self.cells)):
            self._across = across
            self._fill(in_view)
            self._show_settings()

    def _fill(self, in_view: list[int]) -> None:
        grid = self._grid
        clear(grid)
        self.cells = {i: self._new_cell(i) for i in in_view}
        self._scales = [Scales() for _ in range(0, len(in_view), self._across)]
        for place in range(max(grid.columnCount(), self._across + 1)):
            grid.setColumnStretch(place, int(1 <= place <= self._across))
        for place in range(max(grid.rowCount(), 2 * len(self._scales))):
            grid.setRowStretch(place, int(place % 2 == 0 and place < 2 * len(self._scales)))
        for band, scales in enumerate(self._scales):
            grid.addWidget(scales, 2 * band, 0)
        for number, (i, cell) in enumerate(self.cells.items()):
            band, place = divmod(number, self._across)
            cell.traces.names = [each.variable.label for each in self.cells.values()]
            grid.addWidget(cell.traces, 2 * band, place + 1)
            grid.addWidget(cell.controls, 2 * band + 1, place + 1)
            cell.lock.setVisible(i in self._settings.choosable and len(self._settings.choosable) > 1)
        stops = [stop for cell in self.cells.values() for stop in (cell.traces, cell.field, cell.lock)]
        for before, after in pairwise([self.reset, *stops]):
            QWidget.setTabOrder(before, after)

    def _new_cell(self, i: int) -> Cell:
        cell = Cell(self._settings.model.inputs[i], partial(self._typed, i), partial(self._locked, i))
        cell.traces.dragged.connect(lambda value: self._move({i: value}, is_dragged=True))
        cell.traces.released.connect(self._keep)
        cell.traces.stepped.connect(lambda value: self.set_values({i: value}, merge=f"profiler {i}"))
        return cell

    def _typed(self, i: int, text: str) -> None:
        if i not in self.cells:
            return  # Its field lost the focus as it was being taken away.
        try:
            self.set_values({i: value_or_missing(self.cells[i].variable, text)})
        except InputError as error:
            styled(self.cells[i].field, "problem")
            styled(self.caution, "caution").say(str(error))

    def _locked(self, i: int, is_locked: bool) -> None:
        others = [each for each in self._settings.held if each != i]
        self._settings.hold([*others, i] if is_locked else others)

    def _move(self, values: dict[int, float], is_dragged: bool = False) -> None:
        settings = self._settings
        (self.values,) = with_values(settings.model, self.values, values, settings.held, settings.stored.whole)
        self._draw(keeps_scales=is_dragged)
        self.moved.emit()

    def _keep(self, merge: str = "") -> None:
        self._settings.set_values(self.values, merge)

    def _show_settings(self) -> None:
        settings = self._settings
        self._drawn = settings.stored
        self._shading = {i: pictures.out_of_bounds(settings, i) for i in self.cells}
        held = settings.held
        for i, cell in self.cells.items():
            cell.show_lock(i in held)
            cell.traces.is_whole = settings.is_whole(i)
        self.reset.setVisible(bool(settings.stored.values))
        self._draw()

    def _draw(self, keeps_scales: bool = False) -> None:
        """During a drag the scales stay, unless the prediction would leave them."""
        shown = self._shown
        if shown is None or not self.cells:
            return
        affordable = max(_VALUES_PER_FRAME // (len(self.cells) * len(self.values)), _FEWEST_POINTS)
        points = min(_FINE_POINTS if self._across <= 2 else _POINTS, affordable)
        with np.errstate(all="ignore"):
            here = pictures.prediction_at(shown, self.values)
            found = effects(shown.model, self.values, list(self.cells), USUAL_LEVEL, points, self._settings.held)
            self._show_words(shown, here)
        if not (keeps_scales and all(pane.holds(here) for pane in self._panes)):
            self._panes = pictures.panes_for(shown, here, found)
            self.show_picture(Picture(pictures.key_to(shown, self._panes[0])))
        for scales in self._scales:
            scales.show_axes([pane.axis for pane in self._panes])
        for (i, cell), own in zip(self.cells.items(), found, strict=True):
            x = pictures.x_axis(cell.variable, own.along, cell.traces.is_whole)
            value = self.values[i]
            cell.traces.pictures = [pictures.trace(pane, x, own, value, here, self._shading[i]) for pane in self._panes]
            cell.traces.update()
            cell.show_value(value)

    def _show_words(self, shown: ShownModel, here: pictures.Prediction) -> None:
        for reading, words in zip(self.readings, pictures.readings(shown, here), strict=True):
            reading.say(words)
        model = shown.model
        raw = self.values[None]
        doubts = doubts_in_words(model, raw) or model.rules.fences.in_words(model.inputs, raw)
        is_at_start = np.array_equal(self.values, self._settings.start)
        hint = f"At {self._settings.about_start}. Drag in a trace, or type a value." if is_at_start else ""
        styled(self.caution, "caution" if doubts else "muted").say(doubts or hint)

    @property
    def figure(self) -> Figure:
        numbers = pictures.as_numbers([picture for cell in self.cells.values() for picture in cell.traces.pictures])
        picture = self.picture._replace(marks=[*self.picture.marks, *numbers])
        height = round(_PRINT_WIDTH * self._room.height() / max(self._room.width(), 1) * 0.8)
        return Figure(f"Profiler: {self.readings[0].text()}", picture, self.paint_print, _PRINT_WIDTH, height)

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        axes = [pane.axis for pane in self._panes]
        height = rect.height() / len(self._scales)
        margin = scales_width(painter.fontMetrics(), height - 8, axes)
        width = (rect.width() - margin) / self._across
        for number, (i, cell) in enumerate(self.cells.items()):
            band, place = divmod(number, self._across)
            box = QRectF(rect.left() + margin + place * width + 4, rect.top() + band * height, width - 4, height - 8)
            value = value_in_words(cell.variable, self.values[i])
            paint_traces(painter, box, cell.traces.pictures, LIGHT, cell.traces.names, value)
            if place == 0:
                beside = QRectF(rect.left(), box.top(), margin, box.height())
                paint_scales(painter, beside, axes, LIGHT)


def _steady(label: ElidedLabel) -> ElidedLabel:
    """Its text has no say in the layout."""
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return label
