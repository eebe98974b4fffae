"""An equation, typeset. It shrinks to fit, and is plain text until it is ready or if it would be too small to read."""

import re
from itertools import accumulate

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from descentlab.data.equation import Equation
from descentlab.data.equation_latex import typeset
from descentlab_gui.state.jobs import Job
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.typeset import formula_svg
from descentlab_gui.widgets.wording import tip

# The font has Latin, Greek and Cyrillic letters. LaTeX might act on any sign but these few.
_PLAIN_NAME = re.compile(r"[0-9A-Za-zµÀ-ſΑ-ωА-я _.,()/°-]+")
_DEEPEST = 8  # The time to typeset doubles with each level of brackets, fractions, roots and powers.
_SMALLEST = 0.5  # As a share of its full size.
_MARGIN = 4


def latex_of(equation: Equation) -> str:
    """Empty if it is better left as text."""
    latex = typeset(equation, lambda name: name.replace("_", " ") if _PLAIN_NAME.fullmatch(name) else "\0")
    depths = accumulate(1 if mark in ("\\left", "{") else -1 for mark in re.findall(r"\\left|\\right|[{}]", latex))
    return "" if "\0" in latex or max(depths, default=0) > _DEEPEST else latex


@guarded
class EquationLabel(QWidget):
    def __init__(self, size: float = 1.05) -> None:
        """`size` is in lines of the usual text."""
        super().__init__()
        self.setAccessibleName("Typeset equation")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._size = size
        self._job = Job(self)
        self._equation: Equation | None = None
        self._drawing: QSvgRenderer | None = None
        self.written = ""
        self.hide()

    def show_equation(self, equation: Equation | None) -> None:
        self._equation = equation
        self.setVisible(equation is not None)
        if (written := equation.written if equation else "") != self.written:
            self.written = written
            self.setToolTip(tip(written))
            self.setAccessibleDescription(written)
            self.retheme()

    def retheme(self) -> None:
        self._job.cancel()
        self._take(None)
        if self._equation and (latex := latex_of(self._equation)):
            look = theme.current().ink, self._size * self.fontMetrics().height()
            self._job.start(lambda _: formula_svg(latex, *look), self._take)

    def _take(self, svg: bytes | None) -> None:
        self._drawing = QSvgRenderer(svg) if svg else None
        self._make_room()
        self.update()

    def _fitted(self) -> QSizeF | None:
        if self._drawing is None:
            return None
        size = self._drawing.viewBoxF().size()
        share = min(1.0, self.width() / size.width())
        return size * share if share >= _SMALLEST else None

    def _make_room(self) -> None:
        size = self._fitted()
        as_text = self.fontMetrics().boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, self.written)
        self.setFixedHeight(round(size.height() if size else as_text.height()) + 2 * _MARGIN)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._drawing and (size := self._fitted()):
                self._drawing.render(painter, QRectF((self.width() - size.width()) / 2, _MARGIN, *size.toTuple()))
            else:
                painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignCenter, self.written)
