"""Imports pyqtgraph in a third of its usual time, by sparing it two things.

PySide makes a class when it is first asked for. pyqtgraph asks for all of them, some seven hundred, to copy them into
modules of its own. Here it gets modules that ask only when they are asked.

pyqtgraph also imports all its editors and ready-made plots, none of which is used here. Those that are slowest are
left out of its top level, and can still be imported from their own modules.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

_COPIED = QtCore, QtGui, QtWidgets
_UNUSED = (
    "imageview",
    "graphicsItems.ColorBarItem",
    "graphicsItems.FillBetweenItem",
    "graphicsItems.GradientEditorItem",
    "graphicsItems.GraphicsLayout",
    "graphicsItems.HistogramLUTItem",
    "graphicsItems.LegendItem",
    "graphicsItems.PColorMeshItem",
    "graphicsItems.PlotDataItem",
    "graphicsItems.PlotItem",
    "graphicsItems.ROI",
    "widgets.ColorMapWidget",
    "widgets.DataFilterWidget",
    "widgets.GradientWidget",
    "widgets.GraphicsLayoutWidget",
    "widgets.HistogramLUTWidget",
    "widgets.PlotWidget",
    "widgets.ScatterPlotWidget",
)


def import_pyqtgraph() -> None:
    if "pyqtgraph" in sys.modules:
        return
    empty = {name: ModuleType(name) for name in map("pyqtgraph.{}".format, _UNUSED)}
    sys.modules.update(empty)
    listings = {module: module.__dir__ for module in _COPIED}
    for module in _COPIED:
        stand_in = ModuleType(module.__name__.replace("PySide6", "pyqtgraph.Qt"))
        vars(stand_in)["__getattr__"] = partial(getattr, module)
        sys.modules[stand_in.__name__] = stand_in
        vars(module)["__dir__"] = list  # So pyqtgraph finds nothing to copy.
    try:
        import_module("pyqtgraph")
    finally:
        for module, listing in listings.items():
            vars(module)["__dir__"] = listing
        for name in empty:
            del sys.modules[name]
