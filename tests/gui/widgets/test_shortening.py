import pytest
from PySide6.QtGui import QFontMetrics

from descentlab_gui.widgets.shortening import shortened, shortened_alike

NAME = "Cement (component 1)(kg in a m^3 mixture)"


@pytest.mark.parametrize("expected", [NAME, "Cement (component 1)", "Cement"])
def test_a_long_name_loses_its_last_brackets_first(qapp, expected):
    metrics = QFontMetrics(qapp.font())
    assert shortened(NAME, metrics, metrics.horizontalAdvance(expected) + 3) == expected


def test_a_name_keeps_its_lag(qapp):
    metrics = QFontMetrics(qapp.font())
    assert shortened("Monthly sales of the northern store [t-2]", metrics, 120).endswith("[t-2]")


def test_names_side_by_side_lose_the_same_brackets_unless_those_tell_them_apart(qapp):
    metrics = QFontMetrics(qapp.font())
    names = [NAME, "Ash (component 3)(kg)", "Age (day)", "T (in)(K)", "T (out)(K)"]
    width = metrics.horizontalAdvance("Ash (component 3)") + 3
    shown = [shortened_alike(name, names, metrics, width) for name in names]
    assert shown == ["Cement", "Ash", "Age (day)", "T (in)", "T (out)"]
