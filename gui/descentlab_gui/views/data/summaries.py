"""A summary of each column of a table, and the small histogram that shows it."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted, number
from descentlab.data.variables import encode
from descentlab.reading.table import Column
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.cell_text import cell_text
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.table_model import Index

_BARS = 16
_SAMPLE = 50_000


class Summary(NamedTuple):
    span: str
    missing: int
    bars: Floats

    @classmethod
    def of(cls, column: Column) -> "Summary":
        known = column.values[~column.missing]
        missing = len(column.values) - len(known)
        if not len(known):
            return cls("", missing, np.zeros(1))
        if column.kind in ("category", "text"):
            counts = Counter(known[:: -(-len(known) // _SAMPLE)])
            more = "+" if len(known) > _SAMPLE and column.kind == "text" else ""
            labels = sorted(label for label, _ in counts.most_common(_BARS))
            span = ", ".join(labels) if len(counts) <= 3 else counted(len(counts), "value") + more
            return cls(span, missing, np.array([counts[label] for label in labels], float))
        ends = (
            number(end) if column.kind == "number" else cell_text(column, end).split()[0]
            for end in (known.min(), known.max())
        )
        values = encode(known).clip(-1e300, 1e300)
        places = (values - values.min()) / (np.ptp(values) or 1.0)
        return cls(" to ".join(ends), missing, np.histogram(places, _BARS, (0, 1))[0].astype(float))


@guarded
class HistogramDelegate(QStyledItemDelegate):
    def __init__(self, bars_of: Callable[[int], Floats | None]) -> None:
        super().__init__()
        self._bars_of = bars_of

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (bars := self._bars_of(index.row())) is not None and bars.any():
            rect = QRectF(option.rect).adjusted(6, 4, -6, -4)
            width = min(rect.width(), 128) / _BARS
            for i, share in enumerate((bars / bars.max()).tolist()):
                height = max(share * rect.height(), 1.0 if share else 0.0)
                painter.fillRect(
                    QRectF(rect.left() + i * width, rect.bottom() - height, width - 1, height),
                    theme.current().colour(0, 0.7),
                )
