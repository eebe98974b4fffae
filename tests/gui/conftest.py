import gc
import os
import threading

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
import unfinished
from driving import Driver
from PySide6.QtCore import QSettings

from descentlab_gui import app
from descentlab_gui.files import autosave
from descentlab_gui.views.training import surface
from descentlab_gui.widgets import theme
from descentlab_gui.window import failures

COARSE_GRID = 30


@pytest.fixture(scope="session", autouse=True)
def _process(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    with pytest.MonkeyPatch.context() as patches:
        unfinished.keep_track(patches)
        app.configure_process()
        gc.freeze()  # As at start-up. Each collection would otherwise look through all that any test has imported.
        yield
    qapp.clipboard().clear()  # With no screen, Qt frees what was copied only after Python has ended, and crashes.
    gc.enable()


@pytest.fixture
def fine_surfaces():
    """For tests of the cost surface. The others have a coarse one, since each window draws several."""


@pytest.fixture
def open_window(qtbot, tmp_path, monkeypatch, request):
    """Opens windows that share one home. Afterwards no thread may be left."""
    if "fine_surfaces" not in request.fixturenames:
        monkeypatch.setattr(surface, "_GRID", COARSE_GRID)
    home, drivers, threads = tmp_path / "home", [], set(threading.enumerate())
    home.mkdir()
    for module in (autosave, failures):
        monkeypatch.setattr(module, "data_folder", lambda: home)
    QSettings().clear()
    QSettings().setValue("watch", False)

    def open_one():
        drivers.append(Driver(monkeypatch, home))
        return drivers[-1]

    yield open_one
    for driver in drivers:
        driver.dispose()
    running = unfinished.running_threads()
    theme.apply("light")
    theme.set_scale(1.0)
    assert not running
    assert {thread for thread in threading.enumerate() if not thread.name.startswith("Dummy")} <= threads


@pytest.fixture
def lab(open_window):
    return open_window()
