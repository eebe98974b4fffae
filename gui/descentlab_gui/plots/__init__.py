"""Plots, described as plain values and drawn by pyqtgraph. They know nothing of runs, models or the workspace.

A view builds a `Picture` from the lines, points and other `marks`, and gives it to a `Plot` from `card`. The screen,
the hover text, the `legend` and the files that `export` writes all come from that one value.

The plot's `canvas` compares each picture with the last, and redraws only the marks that are new objects. It draws with
`items` and `axes`. Three modules keep it quick: `envelope` thins long curves, `cloud` thins crowds of points, and
`live_layer` paints moving marks over a snapshot of the rest. `viewport_watch` and `pointing` follow the mouse, and
`easel` prints. `clipping` draws what reaches far outside the plot. `light_import` shortens pyqtgraph's import.

A point may stand for a row of a table. `picking` then selects rows with the mouse, and `highlights` marks them.

`contours` turns a grid of costs into a mark, which `relief` can also show in three dimensions. `sheets` draws
the marks that cover a plot: the grid of counts in `tally`, and the maps in `fields`. `tiles` shows many small maps at
once, and `colour_bar` gives the scale of any of them. `sketch` paints a small picture directly, with no canvas.
"""

from descentlab_gui.plots.light_import import import_pyqtgraph

import_pyqtgraph()
