"""A column whose height follows its width, in an area whose bar takes some of that width."""

import pytest
from driving import pause, pixels
from PySide6.QtWidgets import QWidget

from descentlab_gui.widgets.layout import boxed, column, scrolling, side_page

WIDTH = 300
MOST_NESTED = 50  # Far short of the end of the stack.


class Block(QWidget):
    def __init__(self, height_for):
        super().__init__()
        self.height_for, self.resizes = height_for, 0

    def resizeEvent(self, event):
        self.resizes += 1
        if self.resizes < MOST_NESTED:
            self.setFixedHeight(self.height_for(self.width()))


def take_turns():
    for _ in range(20):
        pause(0)


def shown(qtbot, area):
    qtbot.addWidget(area)
    area.resize(WIDTH, 100)
    area.show()
    take_turns()
    return area


def test_one_resize_does_not_set_off_others_without_end(qtbot):
    block = Block(lambda width: width)
    area = shown(qtbot, scrolling(boxed(column(block, None, gap=0))))
    for height in range(280, 310):
        block.resizes = 0
        area.resize(WIDTH, height)
        assert block.resizes < 10


@pytest.mark.parametrize("is_picture", [False, True])
def test_the_bar_comes_to_rest_when_the_content_only_just_fits(qtbot, is_picture):
    block = Block(lambda width: width if is_picture else 600 - width)
    part = boxed(column(block))
    area = shown(qtbot, side_page(part) if is_picture else scrolling(boxed(column(part, None, gap=0))))
    for height in range(280, 325, 3):
        block.resizes = 0
        area.resize(WIDTH, height)
        take_turns()
        so_far = block.resizes
        take_turns()
        assert block.resizes == so_far < MOST_NESTED
        assert block.height() <= area.viewport().height() + area.verticalScrollBar().maximum()


def test_a_gutter_is_blank_until_there_is_something_to_scroll(lab):
    bar = lab.window.help_panel.guide._area.verticalScrollBar()
    lab.press("Ctrl+G")
    for text, has_handle in (("A line.", False), ("A line.\n\n" * 80, True), ("A line.", False)):
        lab.window.guide_editor.text.setPlainText(text)
        lab.settle()
        seen = pixels(bar)
        assert bool((seen != seen[0, 0]).any()) == has_handle
