"""Paints a function of x and y. It is worked out for just the part of the plane that can be seen."""

from functools import cache
from math import sqrt

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab_gui.plots.marks import Field, Heat, Territories
from descentlab_gui.widgets.theme import Theme

_SUREST = 0.36  # The strength of a territory's colour where it is certain. Points of that colour must still show.
_TINIEST = 1e-300  # Keeps the logarithm of a probability finite.
_MOST_LISTED = 4  # Hover text gives this many of the likeliest classes.
_LEAST_LISTED = 0.0005  # A smaller probability would be written as 0.000.
_FAINTEST = 0.25  # The strength of a colour of heat that has quite faded.
_HEAT_STEPS = 255
_BRUSH_STEPS = 48


def paint_field(painter: QPainter, mark: Field, placing: QTransform, box: QRectF, theme: Theme) -> None:
    """`box` is the plot's area in pixels, and `placing` takes the plot's values to those."""
    if box.isEmpty():
        return
    pitch = max(sqrt(box.width() * box.height() / mark.samples), 1.0)
    # The samples run from edge to edge, each in the middle of one pixel of an image that is then stretched.
    across = np.linspace(box.left(), box.right(), int(box.width() / pitch) + 2)
    down = np.linspace(box.top(), box.bottom(), int(box.height() / pitch) + 2)
    x, y = np.meshgrid((across - placing.dx()) / placing.m11(), (down - placing.dy()) / placing.m22())
    values = np.nan_to_num(mark.at(x.ravel(), y.ravel())).reshape(-1, *x.shape)
    half_width = (across[1] - across[0]) / 2
    half_height = (down[1] - down[0]) / 2
    stretched = box.adjusted(-half_width, -half_height, half_width, half_height)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    if isinstance(mark, Heat):
        painter.drawImage(stretched, heat_image(values[0], mark.limits, theme, *values[1:]))
    elif isinstance(mark, Territories):
        owners = values.argmax(axis=0)
        painter.drawImage(stretched, _territory_image(mark, values, owners, theme))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour("ink"), 1.0))
        for line in _borders(across, down, values, owners):
            painter.drawPolyline(polygon_of(line))


def describe_point(mark: Field, x: float, y: float) -> list[str]:
    values = mark.at(np.array([x]), np.array([y]))[:, 0]
    if isinstance(mark, Heat):
        return [f"{mark.layers[0]}: {number(values[0], 6)}"]
    likeliest = np.argsort(-values)[:_MOST_LISTED]
    return [f"{mark.layers[each]}: {values[each]:.3f}" for each in likeliest if values[each] >= _LEAST_LISTED]


def heat_shares(values: Floats, limits: tuple[float, float]) -> Floats:
    """Where values lie between the limits, from 0 to 1."""
    low, high = limits
    shares: Floats = (np.nan_to_num(values).clip(low, high) - low) / (high - low or 1.0)
    return shares


def heat_brushes(shares: Floats, theme: Theme) -> list[QBrush]:
    """Points share a few brushes, since pyqtgraph draws a symbol for each brush."""
    brushes = [QBrush(theme.warmth(step / _BRUSH_STEPS)) for step in range(_BRUSH_STEPS + 1)]
    return [brushes[step] for step in np.rint(shares * _BRUSH_STEPS).astype(int).tolist()]


def heat_image(values: Floats, limits: tuple[float, float], theme: Theme, sureness: Floats | None = None) -> QImage:
    """`values` is (down, across)."""
    return _image(heat_colours(values, limits, theme, sureness))


def heat_colours(
    values: Floats, limits: tuple[float, float], theme: Theme, sureness: Floats | None
) -> NDArray[np.floating | np.uint8]:
    """Red, green and blue along a last axis. They fade into the card as `sureness` falls from 1 to 0."""
    steps = np.rint(heat_shares(values, limits) * _HEAT_STEPS).astype(np.intp)
    colours = _heat_table(theme).take(steps, axis=0)
    if sureness is None:
        return colours
    ground = np.array(_channels(theme.colour("card")), float)
    faded: Floats = ground + (colours - ground) * (_FAINTEST + (1 - _FAINTEST) * sureness)[..., None]
    return faded


@cache
def _heat_table(theme: Theme) -> NDArray[np.uint8]:
    return np.array([_channels(theme.warmth(step / _HEAT_STEPS)) for step in range(_HEAT_STEPS + 1)], np.uint8)


def polygon_of(points: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(points))
    if len(points):  # An empty one has no memory to write to.
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
    return polygon


def _territory_image(mark: Territories, values: Floats, owners: NDArray[np.intp], theme: Theme) -> QImage:
    """A place has its likeliest class's colour, which fades as the next likeliest draws level."""
    second, best = _two_largest(values)
    leads = best - second
    ground = np.array(_channels(theme.colour("card")), np.float32)
    tints = np.array([_channels(theme.colour(each)) for each in mark.colours], np.float32) - ground
    return _image(ground + tints.take(owners, axis=0) * (_SUREST * leads.astype(np.float32))[..., None])


def _borders(across: Floats, down: Floats, values: Floats, owners: NDArray[np.intp]) -> list[Floats]:
    """Where the likeliest class changes. Log-odds are nearly straight between samples, as probabilities are not."""
    import contourpy

    present = np.flatnonzero(np.bincount(owners.ravel()))
    if len(present) < 2:
        return []
    scores = np.log(np.maximum(values[present], _TINIEST))
    second, best = _two_largest(scores)
    lines: list[Floats] = []
    for own, score in zip(present[:-1], scores, strict=False):  # The last one's borders are all another's too.
        lead = score - np.where(owners == own, second, best)
        lines += contourpy.contour_generator(across, down, lead).lines(0.0)  # type: ignore[arg-type]
    return lines


def _two_largest(layers: Floats) -> tuple[Floats, Floats]:
    """At each place, the second largest value and the largest. Sorting along so short an axis is much slower."""
    second = np.full(layers.shape[1:], -np.inf)
    best = layers[0]
    for layer in layers[1:]:
        second = np.maximum(second, np.minimum(best, layer))
        best = np.maximum(best, layer)
    return second, best


def _channels(colour: QColor) -> tuple[int, int, int]:
    return colour.red(), colour.green(), colour.blue()


def _image(channels: NDArray[np.floating | np.uint8]) -> QImage:
    """From (down, across, 3) of red, green and blue."""
    height, width, _ = channels.shape
    pixels = np.ascontiguousarray(channels, np.uint8)
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).convertToFormat(
        QImage.Format.Format_RGB32
    )
