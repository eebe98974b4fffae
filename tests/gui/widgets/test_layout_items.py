"""PySide never learns that Qt has deleted a layout's item, and crashes on whatever is next made at that address."""

from dataclasses import dataclass

from driving import pause
from PySide6.QtWidgets import QLabel, QWidget
from unfinished import layout_items_held

from descentlab.common.options import Options, option
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.layout import boxed, column, row, widgets_in


@dataclass(frozen=True)
class Three(Options):
    first: int = option(1, "First", "The first.")
    second: bool = option(False, "Second", "The second.")
    third: int = option(3, "Third", "The third.")


def test_the_widgets_of_a_layout_are_found_without_its_items(qtbot):
    first, second, third, inside = (QLabel() for _ in range(4))
    box = boxed(row(inside))
    inner = row(second, None, column(third, box))
    outer = column(first, inner)
    frame = boxed(outer)
    qtbot.addWidget(frame)
    QWidget(frame)  # It is in no layout.
    assert set(widgets_in(outer)) == {first, second, third, box}
    assert set(widgets_in(inner)) == {second, third, box}
    assert layout_items_held() == 0


def test_a_form_orders_its_fields_for_the_keyboard_without_items(qtbot):
    form = OptionsForm("trial", print)
    qtbot.addWidget(form)
    form.show_value(Three())
    wanted = [form.field("first"), form.field("second"), form.field("third"), form.more]
    chain = [wanted[0]]
    while chain[-1] is not form.more:
        chain.append(chain[-1].nextInFocusChain())
    assert [widget for widget in chain if widget in wanted] == wanted
    assert layout_items_held() == 0


def test_a_window_holds_no_items_after_a_figure_was_enlarged(lab):
    lab.press("F5")
    plot = lab.window.training.error
    plot.enlarge.click()
    pause(20)
    assert not lab.window.training.gradient.isVisible()
    plot.enlarge.click()
    lab.settle()
    assert layout_items_held() == 0
