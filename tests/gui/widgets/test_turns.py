"""Widgets that are made in turns all come, and those of a table or a model that has gone do not."""

import time
from functools import partial

import numpy as np
from driving import until
from PySide6.QtCore import QObject, QTimer

from descentlab_gui.widgets.turns import Turns


def test_other_events_come_between_slow_steps_and_later_steps_replace_earlier(qapp):
    owner, done = QObject(), []

    def step(name):
        QTimer.singleShot(0, partial(done.append, "event"))
        time.sleep(0.02)
        done.append(name)

    turns = Turns(owner)
    turns.start([partial(step, "replaced")])
    turns.start([partial(step, "first"), partial(step, "second")])
    until(lambda: not turns.busy)
    assert done[:3] == ["first", "event", "second"]


def test_every_input_of_a_wide_table_gets_its_field_with_its_value(lab, tmp_path):
    values = np.random.default_rng(0).uniform(1, 2, (120, 91))
    names = [*(f"x{i}" for i in range(90)), "y"]
    np.savetxt(tmp_path / "wide.csv", values, "%.4f", ",", header=",".join(names), comments="")
    lab.open_file(tmp_path / "wide.csv")
    lab.type("Epochs", "1")
    lab.press("F5")
    view = lab.show("Model")
    lab.tab(view.tabs, "Predict")
    fields = list(view.page("Predict").fields.values())
    assert [field.accessibleName() for field in fields] == names[:-1]
    assert all(1 <= float(field.text()) <= 2 and field.isVisible() for field in fields)
    assert (np.diff([field.y() for field in fields]) >= fields[0].height()).all()
