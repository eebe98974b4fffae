"""The surface's levels and colours, and what its hills hide."""

import numpy as np
import pytest
from driving import coloured, pixels

from descentlab_gui.plots.colour_bar import scale_in
from descentlab_gui.plots.contours import contours_of, levels_of
from descentlab_gui.plots.marks import Heat, Line, Picture
from descentlab_gui.plots.relief import Relief
from descentlab_gui.widgets import theme

pytestmark = pytest.mark.usefixtures("fine_surfaces")

GRID = np.linspace(-1, 1, 60)
A, B = np.meshgrid(GRID, GRID, indexing="ij")


def relief_of(qtbot, costs, *marks):
    relief = Relief()
    qtbot.addWidget(relief)
    relief.resize(500, 400)
    relief.azimuth, relief.elevation = 0, 15
    relief.show_picture(Picture([contours_of(GRID, GRID, costs), *marks]))
    return relief


def test_a_ridge_hides_the_path_behind_it(qtbot):
    path = Line("path", 1, np.array([-0.6, 0.6]), np.array([0.8, 0.8]), details={"Cost": np.zeros(2)})
    relief = relief_of(qtbot, np.exp(-20 * B**2), path)
    assert coloured(relief, 1) == 0
    relief.turn(180, 0)
    assert coloured(relief, 1) > 100


@pytest.mark.parametrize("name", ["light", "dark"])
def test_the_relief_has_the_colours_of_its_bar(qtbot, name):
    theme.apply(name)
    relief = relief_of(qtbot, A**2 + B**2)
    relief.turn(0, 70)
    seen = pixels(relief)[140:240:5, 200:300:5].reshape(-1, 1, 3)
    ramp = [theme.current().shade(share).getRgb()[:3] for share in np.linspace(0, 1, 50)]
    theme.apply("light")
    assert np.median(np.abs(seen - ramp).max(axis=2).min(axis=1)) < 12


def test_colour_bars_have_round_labels():
    surface = contours_of(GRID, GRID, 3 + 1677 * (A**2 + B**2))
    heat = Heat("", "ink", None, (), 0, quantity="y", limits=(-3.17, 1677))
    for mark in (surface, heat):
        labels = [text for _, text in scale_in(Picture([mark])).labels(8)]
        assert len(set(labels)) == len(labels) >= 4
        assert all(len(text.strip("0.-")) <= 2 for text in labels)


@pytest.mark.parametrize(
    "costs", [0 * A, A * np.nan, 1 / A, 1e306 * A, 1e-300 * A, 5 + 1e-15 * A, -np.exp(-99 * A**2), np.sign(A)]
)
def test_any_costs_get_levels_that_rise(costs):
    assert (np.diff(levels_of(costs)) > 0).all()
