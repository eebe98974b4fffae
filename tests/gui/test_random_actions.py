"""A seeded monkey. DESCENTLAB_ACTIONS sets how long it plays, and DESCENTLAB_SEED its seed."""

import gc
import os

import psutil
import pytest
from monkey import Monkey
from monkey.staleness import check_nothing_is_stale
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

ACTIONS = int(os.environ.get("DESCENTLAB_ACTIONS", "400"))


def test_any_actions_in_any_order(open_window, tmp_path):
    monkey, memory = Monkey(open_window, tmp_path, int(os.environ.get("DESCENTLAB_SEED", "0"))), []
    for count in range(1, ACTIONS + 1):
        monkey.act()
        if count % 100 == 0:
            check_nothing_is_stale(monkey.lab)
        if count % 1000 == 0:
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
            memory.append(psutil.Process().memory_info().rss // 10**6)
    print("MB after each thousand actions:", memory)
    if len(memory) >= 10:
        assert min(memory[-3:]) == pytest.approx(min(memory[3:6]), rel=0.25)
