"""Lines and points that reach far outside their plot."""

import numpy as np
import pytest
from driving import coloured
from PySide6.QtCore import QPointF

from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.marks import Axis, Line, Picture, Points


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("reach", [1e4, 1e9, 1e90])
def test_what_is_in_sight_of_a_diverged_path_is_drawn_in_its_place(qtbot, reach, live):
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(500, 400)
    canvas.show()
    for _ in range(2):  # A mark moves once it has been replaced.
        path = Line("path", 1, np.array([0, reach]), np.array([0, reach / 2]), width=2.0, dots=True)
        points = Points("points", 2, np.array([-0.5, reach]), np.array([-0.5, reach]), size=11)
        canvas.show_picture(Picture([path, points], Axis(limits=(-1, 1)), Axis(limits=(-1, 1)), live=live))
    image = canvas.grab().toImage()
    for x, y, colour in ((0.8, 0.4, 1), (-0.5, -0.5, 2)):
        spot = canvas.view.mapViewToScene(QPointF(x, y)).toPoint()
        assert coloured(image.copy(spot.x() - 4, spot.y() - 4, 8, 8), colour) > 4
