"""A map with a colour bar, which a button turns into a relief."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QToolButton

from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.colour_bar import ColourBar
from descentlab_gui.plots.relief import Relief
from descentlab_gui.widgets.looks import named, styled


class ReliefPlot(Plot):
    """Whoever derives from it places the button `in_relief` among its own controls."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self.in_relief = styled(named(QToolButton(), "3-D", "Show it in relief. Drag to turn it."), "small")
        self.in_relief.setText("3-D")
        self.in_relief.setCheckable(True)
        self.in_relief.toggled.connect(self._switch)
        self.relief = named(Relief(), f"{title} in relief")
        self.relief.hide()
        self.colour_bar = ColourBar()
        self.body.addWidget(self.relief, 1)
        self.body.addWidget(self.colour_bar)

    def reset_view(self) -> None:
        self.relief.reset_view()
        super().reset_view()

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        if self.in_relief.isChecked():
            self.relief.paint_print(painter, rect)
        else:
            super().paint_print(painter, rect)

    def _switch(self, is_relief: bool) -> None:
        self.canvas.setVisible(not is_relief)
        self.relief.setVisible(is_relief)
