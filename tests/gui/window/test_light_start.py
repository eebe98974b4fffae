"""What the window and the command line import before they answer."""

import os
import subprocess
import sys

import pytest

LIBRARIES = {"scipy", "pandas", "sklearn", "xlsxwriter", "python_calamine", "ziamath", "onnx"}
LATER_PARTS = {
    "descentlab.autofit.search",
    "descentlab.export",
    "descentlab.model.model",
    "descentlab.project.files.project_file",
    "descentlab_gui.files.report",
    "descentlab_gui.views.compare",
    "descentlab_gui.views.data",
    "descentlab_gui.views.model",
    "descentlab_gui.views.step",
    "pyqtgraph.graphicsItems.PlotItem",
    "pyqtgraph.imageview",
    "pyqtgraph.parametertree",
}
FIRST_SCREEN = """
import gc, os, sys
from descentlab_gui import app

def report():
    print(*sys.modules, flush=True)
    os._exit(0)

gc.freeze = report  # The last thing that is done before the event loop.
app.main()
"""


def printed_by(script, home):
    places = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home))
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | places, capture_output=True, text=True, check=True).stdout.split()


@pytest.fixture(scope="module")
def first_screen(tmp_path_factory):
    return printed_by(FIRST_SCREEN, tmp_path_factory.mktemp("home"))


def test_the_first_screen_does_without_the_heavy_packages(first_screen):
    assert "descentlab_gui.views.training" in first_screen
    assert (LIBRARIES | LATER_PARTS) & set(first_screen) == set()


def test_numpy_and_the_core_come_before_pyside_which_would_read_their_source(first_screen):
    assert first_screen.index("descentlab.project.examples") < first_screen.index("PySide6")


def test_pyqtgraph_makes_no_class_of_qt_that_is_not_used_and_both_are_left_whole(tmp_path):
    script = """
import descentlab_gui.plots, pyqtgraph
from PySide6 import QtWidgets
print("QWizard" in vars(QtWidgets), "QWizard" in dir(QtWidgets), pyqtgraph.QtWidgets.QWizard is QtWidgets.QWizard)
from pyqtgraph.widgets.PlotWidget import PlotWidget
"""
    assert printed_by(script, tmp_path) == ["False", "True", "True"]


def test_the_command_line_reads_its_command_before_it_imports_numpy(tmp_path):
    imported = printed_by("import sys, descentlab.cli; print(*sys.modules)", tmp_path)
    assert "descentlab.cli.fit" in imported
    assert (LIBRARIES | LATER_PARTS | {"numpy", "PySide6"}) & set(imported) == set()
