"""What is under the mouse in a canvas, and the words for it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF

from descentlab.common.arrays import Indices
from descentlab.common.wording import number
from descentlab_gui.plots.axes import placed, shown
from descentlab_gui.plots.legend import contours_in
from descentlab_gui.plots.marks import NO_ROW, Contours, Mark, Series
from descentlab_gui.plots.sheets import describe_place, sheet_in

if TYPE_CHECKING:
    from descentlab_gui.plots.canvas import Canvas

REACH = 14  # Pixels within which a point counts as under the mouse.


class Hit(NamedTuple):
    mark: Series
    point: int  # Its position in the mark.

    @property
    def row(self) -> int | None:
        row = NO_ROW if self.mark.rows is None else int(self.mark.rows[self.point])
        return None if row == NO_ROW else row


def nearest(canvas: "Canvas", position: QPoint, reach: float, among: Sequence[Mark]) -> Hit | None:
    point = canvas.view.mapSceneToView(QPointF(position))
    across, up = canvas.view.viewPixelSize()
    found = None
    for drawn in canvas.drawn.values():
        mark = drawn.mark
        if isinstance(mark, Series) and mark in among and (mark.name or mark.rows is not None) and len(drawn.x):
            with np.errstate(all="ignore"):
                distances = np.hypot((drawn.x - point.x()) / across, (drawn.y - point.y()) / up)
            closest = int(np.nan_to_num(distances, nan=np.inf).argmin())
            if distances[closest] <= reach:
                found = Hit(mark, int(drawn.kept[closest]))
                reach = distances[closest]
    return found


def describe(canvas: "Canvas", position: QPoint) -> str:
    ground = contours_in(canvas.picture)
    sheet = sheet_in(canvas.picture)
    if hit := nearest(canvas, position, REACH if ground or sheet else np.inf, canvas.picture.marks):
        mark = hit.mark
        x = hit.point if mark.x is None else mark.x[hit.point]
        y = float(mark.values(hit.point))
        lines = [_name_of(canvas, hit)]
        details = {name: values[hit.point] for name, values in mark.details.items()}
    elif ground:
        x, y = canvas.value_at(position)
        lines = []
        details = {f"{ground.name} here": _height(ground, x, y)}
    elif sheet and describe_place(sheet, *canvas.value_at(position)):
        x, y = canvas.value_at(position)
        lines = []
        details = {}
    else:
        return ""
    lines.append(f"{canvas.picture.x.label or 'x'}: {shown(x, canvas.picture.x)}")
    lines.append(f"{canvas.picture.y.label or 'y'}: {shown(y, canvas.picture.y)}")
    lines += [f"{name}: {number(value, 6)}" for name, value in details.items()]
    return "\n".join([*lines, *describe_place(sheet, x, y)])


def _name_of(canvas: "Canvas", hit: Hit) -> str:
    if canvas.picture.table is None or hit.row is None:
        return hit.mark.name
    row_name = canvas.picture.table.row_name(hit.row)
    return f"{row_name} ({hit.mark.name})" if hit.mark.name else row_name


def rows_in(canvas: "Canvas", box: QRect) -> Indices:
    visible = QRectF(box).intersected(canvas.view.sceneBoundingRect())
    area = canvas.view.mapSceneToView(visible).boundingRect()
    found: list[Indices] = [np.empty(0, np.intp)]
    for mark in canvas.picture.marks_with_rows:
        assert mark.rows is not None
        x = placed(mark.places(), canvas.picture.x)
        y = placed(mark.heights(), canvas.picture.y)
        inside = (area.left() <= x) & (x <= area.right()) & (area.top() <= y) & (y <= area.bottom())
        found.append(mark.rows[inside & (mark.rows != NO_ROW)])
    return np.concatenate(found)


def move_readout(canvas: "Canvas", position: QPoint) -> None:
    """Put it above the mouse and to its right, or on whichever side has room."""
    host = canvas.readout.parentWidget() or canvas  # A small plot may lend it to a larger widget.
    position = canvas.mapTo(host, position)
    canvas.readout.adjustSize()
    canvas.readout.raise_()
    x = position.x() + 14
    y = position.y() - canvas.readout.height() - 8
    if x + canvas.readout.width() > host.width():
        x = max(0, position.x() - canvas.readout.width() - 14)
    if y < 0:
        y = min(position.y() + 16, host.height() - canvas.readout.height())
    canvas.readout.move(x, y)


def _height(ground: Contours, x: float, y: float) -> float:
    if not (ground.a[0] <= x <= ground.a[-1] and ground.b[0] <= y <= ground.b[-1]):
        return np.nan
    return float(np.interp(x, ground.a, [np.interp(y, ground.b, values) for values in ground.values]))
