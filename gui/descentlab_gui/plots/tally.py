"""Paints a grid of counts, and tells what one of its cells holds."""

from math import sqrt

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from descentlab.common.wording import number
from descentlab_gui.plots.marks import Tally
from descentlab_gui.widgets.theme import Theme

# The opacity of a cell runs between these. The faintest still shows a single row among thousands.
_FAINTEST = 0.14
_STRONGEST = 0.62
_NARROWEST_RULED = 7  # Pixels. Lines between narrower cells would hide the cells.
_LINES_FOR_A_SHARE = 2.3  # A cell that is this many lines high also gives its share.


def paint_tally(painter: QPainter, mark: Tally, placing: QTransform, theme: Theme) -> None:
    """`placing` takes the plot's values to the painter's pixels."""
    columns, rows = mark.counts.shape
    whole = placing.mapRect(QRectF(-0.5, -0.5, columns, rows))
    width = whole.width() / columns
    height = whole.height() / rows
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    metrics = painter.fontMetrics()
    has_room = height >= metrics.ascent() and width >= metrics.horizontalAdvance(_written(mark.counts.max())) + 2
    has_more_room = height >= _LINES_FOR_A_SHARE * metrics.height() and width >= metrics.horizontalAdvance("99.9% ")
    shares = mark.shares
    for x, y in np.argwhere((mark.counts > 0) | has_room).tolist():
        cell = QRectF(whole.left() + x * width, whole.bottom() - (y + 1) * height, width, height)
        count = mark.counts[x, y]
        if count:
            strongest = _STRONGEST if has_room else 1.0  # Text must stay legible on it.
            opacity = _FAINTEST + (strongest - _FAINTEST) * sqrt(shares[x, y])
            painter.fillRect(cell, theme.colour("alarm" if mark.is_unwanted[x, y] else mark.colour, opacity))
        if has_room:
            share = f"\n{_percent(shares[x, y])}" if has_more_room and count else ""
            painter.setPen(theme.colour("ink" if count else "faint"))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, _written(count) + share)
    if min(width, height) >= _NARROWEST_RULED:
        painter.setPen(theme.colour("border"))
        across = np.linspace(whole.left(), whole.right(), columns + 1).tolist()
        down = np.linspace(whole.top(), whole.bottom(), rows + 1).tolist()
        painter.drawLines([QLineF(x, whole.top(), x, whole.bottom()) for x in across])
        painter.drawLines([QLineF(whole.left(), y, whole.right(), y) for y in down])


def describe_cell(mark: Tally, x: float, y: float) -> list[str]:
    """Nothing for a place outside the grid."""
    cell = round(x), round(y)
    if not all(0 <= place < size for place, size in zip(cell, mark.counts.shape, strict=True)):
        return []
    total = mark.counts[:, cell[1]].sum()
    share = f" of {_written(total)} ({_percent(mark.shares[cell])})" if total else ""
    return [f"{mark.name}: {_written(mark.counts[cell])}{share}"]


def _written(count: float) -> str:
    """Rows with weights give counts that are not whole."""
    return f"{count:,.0f}" if count == round(count) or count >= 100 else number(count, 3)


def _percent(share: float) -> str:
    """Only all or none is written as 100% or 0%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"
