from threading import Condition, Thread

import pytest
from PySide6.QtCore import QObject

from descentlab_gui.state import pulse


@pytest.fixture
def parent(qapp):
    return QObject()


def test_a_worker_waits_only_while_the_window_is_late_or_drawing_and_never_for_good(parent, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pulse, "perf_counter", lambda: now[0])

    class NeverWoken(Condition):
        def wait_for(self, predicate, timeout):
            now[0] += max(timeout, 0)

    monkeypatch.setattr(pulse, "Condition", NeverWoken)
    heart = pulse.Pulse(parent)

    def wakes_at(moment):
        now[0] = moment
        heart.stand_aside()
        return round(now[0], 2)

    heart.start()
    assert [wakes_at(0.02), wakes_at(0.05), wakes_at(1)] == [0.02, 0.15, 1]
    with heart.right_of_way():
        assert wakes_at(1.01) == 1.12
    assert wakes_at(1.13) == 1.13
    heart.stop()
    assert wakes_at(1.2) == 1.2


def test_the_end_of_a_frame_wakes_the_worker(parent, monkeypatch):
    monkeypatch.setattr(pulse, "perf_counter", lambda: 0.0)
    monkeypatch.setattr(pulse, "_GIVEN_UP_SECONDS", 600)
    heart = pulse.Pulse(parent)
    worker = Thread(target=heart.stand_aside, daemon=True)
    with heart.right_of_way():
        worker.start()
        worker.join(0.02)
        assert worker.is_alive()
    worker.join(30)
    assert not worker.is_alive()
