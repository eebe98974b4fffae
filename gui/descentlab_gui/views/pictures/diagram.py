"""The network as nodes and links, whose thickness and colour show the weights."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab.problems.network_fit import network_of
from descentlab.training.run import Run
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.marks import Axis, Line, Picture, Points
from descentlab_gui.widgets import theme as themes
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.shortening import shortened
from descentlab_gui.widgets.theme import Theme
from descentlab_gui.widgets.wording import tip

_MOST_LINKS = 1200  # The largest weights; more would be a blur.
# The palette is for runs, so neither a weight's sign nor a unit has one of its colours.
_POSITIVE = "ink"
_NEGATIVE = "negative"
_UNIT_HEAT = 0.25, 0.9  # The ends of the scale would not show on a dark ground and on a light one.
_BIAS = -1  # The bias's number among the units of a level.
_NAMES_SHARE = 0.6  # Of the room for one level. The links need the rest.
_REACH = 6  # Pixels within which a link counts as under the mouse.
# A network may have very many weights and inputs. Only so many are named for export, or measured for the margin.
_MOST_EXPORTED_WEIGHTS = 20_000
_MOST_MEASURED_NAMES = 50


def unit_colour(unit: int, count: int) -> float:
    """Of a hidden unit's node, and of its curve in another plot."""
    low, high = _UNIT_HEAT
    return low + (high - low) * unit / max(count - 1, 1)


@guarded
class Diagram(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.weights: Floats = np.empty(0)
        self.marked: Sequence[int] = ()
        self.colour_units = False  # To match their curves in another plot.
        self._hovered: int | None = None
        self._metrics = self.fontMetrics()  # Of whatever it is painted on.
        self.setMouseTracking(True)
        self.setMinimumSize(150, 100)

    def show_weights(self, run: Run | None, weights: Floats, marked: Sequence[int] = ()) -> None:
        self.run = run
        self.weights = weights
        self.marked = marked
        self._hovered = None
        self.update()

    def ends(self, rect: QRectF) -> tuple[Floats, Floats]:
        """Where each weight's link begins and ends, as (weights, 2) arrays."""
        levels = self._nodes(rect)
        starts = []
        finishes = []
        for level, (sources, units) in enumerate(pairwise(levels)):
            past_names = sources + np.array([self._reach_of_names(level, rect), 0.0])
            starts.append(np.tile(past_names, (len(units) - 1, 1)))
            finishes.append(units[1:].repeat(len(sources), axis=0))
        return np.vstack(starts), np.vstack(finishes)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, QRectF(self.rect()), themes.current())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (index := self._link_at(event.position())) != self._hovered:
            self._hovered = index
            text = ""
            if index is not None and self.run:
                text = f"{self.run.problem.parameter_name(index)}: {number(self.weights[index])}"
            QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (index := self._link_at(event.position())) is not None:
            self.picked.emit(index)

    def paint(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        if not self.run:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._metrics = painter.fontMetrics()
        self._paint_links(painter, rect, theme)
        for level, nodes in enumerate(self._nodes(rect)):
            self._paint_nodes(painter, rect, theme, level, nodes)

    def _paint_links(self, painter: QPainter, rect: QRectF, theme: Theme) -> None:
        starts, finishes = self.ends(rect)
        sizes = np.abs(self.weights) / (np.abs(self.weights).max() or 1.0)
        largest = np.argsort(sizes)[-_MOST_LINKS:].tolist()
        stressed = list(self.marked)
        if self._hovered is not None:
            stressed.append(self._hovered)
        dimming = 0.5 if self.marked else 1.0
        for i in [*largest, *stressed]:
            line = QLineF(*starts[i], *finishes[i])
            if i in stressed:
                opacity = 1.0
                painter.setPen(
                    QPen(theme.colour("picked"), (4 + 3 * sizes[i]) * theme.scale, c=Qt.PenCapStyle.RoundCap)
                )
                painter.drawLine(line)
            else:
                opacity = (0.2 + 0.7 * sizes[i]) * dimming
            colour = theme.colour(_POSITIVE if self.weights[i] >= 0 else _NEGATIVE, opacity)
            painter.setPen(QPen(colour, (0.8 + 3 * sizes[i]) * theme.scale))
            painter.drawLine(line)

    def _paint_nodes(self, painter: QPainter, rect: QRectF, theme: Theme, level: int, nodes: Floats) -> None:
        assert self.run is not None
        fit = network_of(self.run)
        output_level = len(fit.network.sizes) - 1
        is_input = level == 0
        is_output = level == output_level
        is_last_hidden = level == output_level - 1 and not is_input
        is_named = is_input or is_output or self._reach_of_names(level, rect) > 0
        spacing = rect.height() / len(nodes)
        radius = min(self._largest_radius, 0.36 * spacing)
        name_every = int(painter.fontMetrics().height() * 0.85 / spacing) + 1  # So that names do not overlap.
        for unit, (x, y) in enumerate(nodes.tolist(), start=_BIAS):
            is_bias = unit == _BIAS
            if is_bias and is_output:
                continue
            if is_bias:
                fill = theme.colour("edge")
            elif is_last_hidden and self.colour_units:
                fill = theme.colour(unit_colour(unit, len(nodes) - 1))
            else:
                fill = theme.colour("card")
            painter.setPen(QPen(theme.colour("muted"), 1.2))
            painter.setBrush(fill)
            painter.drawEllipse(QPointF(x, y), radius, radius)
            if (unit - _BIAS) % name_every or not is_named:
                continue
            name = "bias" if is_bias else self._short(fit.node_name(level, unit))
            _write_beside(painter, rect, QPointF(x, y), radius, name, on_right=not is_input)

    @property
    def _largest_radius(self) -> float:
        return 0.4 * self._metrics.height()

    def _reach_of_names(self, level: int, rect: QRectF) -> float:
        """From the nodes of a hidden level to the end of their names, where its links begin. 0 if it has no names."""
        assert self.run is not None
        fit = network_of(self.run)
        sizes = fit.network.sizes
        if level == 0:
            return 0.0
        longest = max(map(self._metrics.horizontalAdvance, ("bias", fit.node_name(level, sizes[level] - 1))))
        reach = self._largest_radius + longest + 6
        return reach if reach < _NAMES_SHARE * rect.width() / len(sizes) else 0.0

    def _short(self, name: str) -> str:
        """Lags of the target go by their time alone."""
        assert self.run is not None
        targets = network_of(self.run).dataset.targets
        prefix = f"{targets[0].name} ["
        if len(targets) == 1 and name.startswith(prefix + "t-"):
            return name[len(prefix) : -1]
        return name

    def _nodes(self, rect: QRectF) -> list[Floats]:
        """For each level, the place of its bias and then of its units."""
        assert self.run is not None
        dataset = network_of(self.run).dataset
        sizes = network_of(self.run).network.sizes
        input_names = [self._short(name) for name in dataset.feature_names[:_MOST_MEASURED_NAMES]]
        left = rect.left() + self._margin_for([*input_names, "bias"], rect)
        right = rect.right() - self._margin_for(network_of(self.run).output_names, rect)
        levels = []
        for level, x in enumerate(np.linspace(left, right, len(sizes))):
            # The outputs have no bias. Its place is above the rectangle, so that every level has the same form.
            has_bias = level < len(sizes) - 1
            slots = np.arange(sizes[level] + 1) if has_bias else np.arange(-1, sizes[level])
            visible = sizes[level] + 1 if has_bias else sizes[level]
            y = rect.top() + 2 + (rect.height() - 4) * (slots + 0.5) / visible
            levels.append(np.column_stack([np.full(len(y), x), y]))
        return levels

    def _margin_for(self, names: Sequence[str], rect: QRectF) -> float:
        widest = max(map(self._metrics.horizontalAdvance, names))
        return min(widest + self._metrics.height() + 4, 0.36 * rect.width())

    def _link_at(self, position: QPointF) -> int | None:
        if not self.run:
            return None
        self._metrics = self.fontMetrics()
        starts, finishes = self.ends(QRectF(self.rect()))
        links = finishes - starts
        offsets = [position.x(), position.y()] - starts
        along = (np.vecdot(offsets, links) / np.vecdot(links, links)).clip(0, 1)
        distances = np.linalg.norm(offsets - along[:, None] * links, axis=1)
        return int(distances.argmin()) if distances.min() < _REACH else None


def _write_beside(painter: QPainter, rect: QRectF, node: QPointF, radius: float, name: str, on_right: bool) -> None:
    """Write a node's name between it and the edge of `rect`."""
    if on_right:
        room = rect.right() - node.x() - radius - 4
        left = node.x() + radius + 4
        side = Qt.AlignmentFlag.AlignLeft
    else:
        room = node.x() - rect.left() - radius - 4
        left = rect.left()
        side = Qt.AlignmentFlag.AlignRight
    text = shortened(name, painter.fontMetrics(), int(room))
    painter.drawText(QRectF(left, node.y() - 20, room, 40), side | Qt.AlignmentFlag.AlignVCenter, text)


class DiagramCard(Card):
    def __init__(self, title: str, explanation: str) -> None:
        self.diagram = Diagram()
        super().__init__(title, explanation, self.diagram)

    def show_weights(self, run: Run | None, weights: Floats, marked: Sequence[int] = ()) -> None:
        self.diagram.show_weights(run, weights, marked)
        # The diagram paints itself. This picture supplies its legend, and the numbers that are saved as CSV.
        nothing = np.empty(0)
        count = min(len(weights), _MOST_EXPORTED_WEIGHTS)
        keys = [Line("+", _POSITIVE, nothing, nothing), Line("−", _NEGATIVE, nothing, nothing)]
        names = tuple(run.problem.parameter_name(i) for i in range(count)) if run else ()
        values = Points("Weights", "ink", np.arange(float(count)), weights[:count], legend="never")
        self.show_picture(Picture([*keys, values] if run else [], Axis("Weight", names=names), Axis("Value")))

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        self.diagram.paint(painter, rect, themes.LIGHT)
