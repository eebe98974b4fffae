from PySide6.QtCore import QObject

from descentlab_gui.state import pulse


def test_a_worker_naps_only_while_the_window_is_late_and_never_for_good(qapp, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pulse, "perf_counter", lambda: now[0])
    monkeypatch.setattr(pulse, "sleep", lambda seconds: now.append(now.pop() + seconds))
    parent = QObject()
    heart = pulse.Pulse(parent)

    def wakes_at(moment):
        now[0] = moment
        heart.stand_aside()
        return round(now[0], 2)

    heart.start()
    assert [wakes_at(0.02), wakes_at(0.05), wakes_at(1)] == [0.02, 0.15, 1]
    heart.stop()
    assert wakes_at(0.05) == 0.05
