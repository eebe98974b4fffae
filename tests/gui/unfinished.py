"""Knows whether any window has work left. Searching the windows for their jobs took a tenth of the tests' time."""

from weakref import WeakSet

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSpacerItem, QWidgetItem
from shiboken6 import getAllValidWrappers, isValid

from descentlab_gui.state import jobs
from descentlab_gui.widgets.turns import Turns

LONGEST_DELAY_MS = 50  # A timer that is no longer than this only gathers signals, and stands for work to come.
_made = {kind: WeakSet() for kind in (jobs.Job, jobs._Task, Turns, QTimer)}


def keep_track(monkeypatch):
    for kind, made in _made.items():

        def make(self, *arguments, begin=kind.__init__, made=made, **settings):
            begin(self, *arguments, **settings)
            made.add(self)

        monkeypatch.setattr(kind, "__init__", make)


def living(kind):
    return list(filter(isValid, _made[kind]))


def has_work(window):
    """Work of another window does not count."""

    def is_own(part):
        while part.parent():
            part = part.parent()
        return part is window or not part.isWidgetType()

    busy = [work for kind in (jobs.Job, Turns) for work in living(kind) if work.busy]
    return any(map(is_own, busy)) or any(map(is_own, filter(_is_about_to_fire, living(QTimer))))


def _is_about_to_fire(timer):
    return timer.isActive() and timer.isSingleShot() and timer.interval() <= LONGEST_DELAY_MS


def running_threads():
    return [task for task in living(jobs._Task) if task.isRunning()]


def layout_items_held():
    """Only a number, since to show an item that Qt has deleted could itself crash."""
    return sum(isinstance(each, QWidgetItem | QSpacerItem) for each in getAllValidWrappers())
