"""The quick ways of styling the window must give what Qt's own slow way gives."""

from contextlib import nullcontext

import numpy as np
from cut_text import cut_texts
from driving import pixels
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QAbstractButton, QComboBox, QHeaderView, QLineEdit, QStatusBar, QTabBar, QWidget

from descentlab_gui.widgets import theme
from descentlab_gui.widgets.restyling import sheet_lifted

VIEWS = "Training", "Compare", "Data"
CONTROLS = QAbstractButton, QComboBox, QHeaderView, QLineEdit, QStatusBar, QTabBar


class StyleChanges(QObject):
    def __init__(self, widget):
        super().__init__()
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.StyleChange
        return False


def looks_of(lab):
    """Plots are left out, since the width of an axis depends a little on what it was before."""
    found = []
    for name in VIEWS:
        lab.show(name)
        controls = [w for kind in CONTROLS for w in lab.window.findChildren(kind) if w.isVisible()]
        found += [pixels(control) for control in controls if control.width()]
    return found


def test_a_new_theme_reaches_what_is_in_sight_at_once_and_the_rest_soon(lab, qapp):
    looks_of(lab)
    seen, hidden = (StyleChanges(lab.window.view(name)) for name in ("Data", "Compare"))
    theme.set_scale(1.15)
    theme.apply("dark")
    assert (seen.count, hidden.count) == (2, 0)
    lab.settle()
    assert hidden.count == 1
    gradual = looks_of(lab)

    with sheet_lifted(qapp):
        pass  # Qt now styles every widget afresh.
    for one, other in zip(gradual, looks_of(lab), strict=True):
        np.testing.assert_array_equal(one, other)


def test_a_window_that_was_built_without_the_sheet_is_laid_out_as_any_other(open_window, monkeypatch):
    def places(lab):
        widgets = lab.window.findChildren(QWidget)
        return sorted((type(w).__name__, w.geometry().getRect()) for w in widgets if w.isVisible())

    lab = open_window()
    monkeypatch.setattr("driving.sheet_lifted", nullcontext)
    usual = open_window()
    assert places(lab) == places(usual)
    np.testing.assert_array_equal(pixels(lab.window.runs), pixels(usual.window.runs))
    assert cut_texts(lab.window) == []
