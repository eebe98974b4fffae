import gc
import os
import threading

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from driving import Driver
from PySide6.QtCore import QSettings

from descentlab_gui import app
from descentlab_gui.files import autosave
from descentlab_gui.state import jobs
from descentlab_gui.widgets import theme
from descentlab_gui.window import failures


@pytest.fixture(scope="session", autouse=True)
def _process(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    app.configure_process()
    yield
    qapp.clipboard().clear()  # With no screen, Qt frees what was copied only after Python has ended, and crashes.
    gc.enable()


@pytest.fixture
def open_window(qtbot, tmp_path, monkeypatch):
    """Opens windows that share one home. Afterwards no thread may be left."""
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
    running = [thread for thread in gc.get_objects() if isinstance(thread, jobs._Task) and thread.isRunning()]
    theme.apply("light")
    theme.set_scale(1.0)
    assert not running
    assert {thread for thread in threading.enumerate() if not thread.name.startswith("Dummy")} <= threads


@pytest.fixture
def lab(open_window):
    return open_window()
