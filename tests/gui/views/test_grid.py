import numpy as np
import pytest
from driving import CTRL, SHIFT, coloured
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from descentlab.common.cancelling import never_cancel
from descentlab.reading.table import Column
from descentlab_gui.widgets.row_order import sorted_rows

TABLE = 'x,remark,y\n3,=1+1,0.1234567890123456\n,b,2\n1,"say ""hi""",5\n\n10,,4\n2,B,3\n'


@pytest.fixture
def grid(lab):
    lab.window.loader.paste(TABLE)
    lab.settle()
    view = lab.window.view("Data")
    lab.tab(view.tabs, "Rows")
    return view.grid


def lines(grid):
    return [int(grid.model().headerData(i, Qt.Orientation.Vertical)) for i in range(grid.model().rowCount())]


def test_headings_sort_up_and_down_with_missing_values_last_and_then_as_in_the_file(lab, grid):
    for expected in ([4, 7, 2, 6, 3], [6, 2, 7, 4, 3], [2, 3, 4, 6, 7]):
        lab.click_heading(grid, 0)
        assert lines(grid) == expected
    assert not len(lab.workspace.picked.rows)


def test_numbers_that_are_held_as_text_sort_as_numbers_before_the_words():
    column = Column("a", "text", np.array(["10", "b", "", "9,5", None, "A", 2.0], object))
    assert sorted_rows(column, False, never_cancel).tolist() == [6, 3, 0, 5, 1, 2, 4]
    assert sorted_rows(column, True, never_cancel).tolist() == [0, 3, 6, 1, 5, 2, 4]


def test_a_sorted_grid_selects_the_rows_that_it_shows_and_keeps_them_through_sorting(lab, grid):
    lab.click_heading(grid, 0)
    lab.click_cell(grid, 0, 0)
    assert lab.window.row_bar.sentence.text() == "Line 4 is selected"
    assert coloured(lab.window.view("Data").gallery.plots[0], "picked")
    lab.click_heading(grid, 0)
    assert grid.selected_positions().tolist() == [False, False, False, True, False]
    lab.click_cell(grid, 0, 2, CTRL)
    next(action for action in grid.menu.actions() if action.iconText() == "Exclude").trigger()
    assert lab.workspace.setup.recipe.excluded == (2, 3)


def test_copied_cells_keep_their_digits_and_text_stays_text(lab, grid):
    lab.click_cell(grid, 0, 0)
    lab.click_cell(grid, 2, 2, SHIFT)
    lab.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == '3\t\'=1+1\t0.1234567890123456\n\tb\t2\n1\t"say ""hi"""\t5\n'
    table = lab.workspace.setup.source.table
    lab.press("Ctrl+V")
    assert lab.workspace.setup.source.table is table
    lab.click("Use them as a new table")
    assert lab.workspace.setup.source.table is not table


def test_a_long_table_is_sorted_and_copied_in_the_background(lab):
    values = np.random.default_rng(0).permutation(30_000)
    lab.window.loader.paste("a,b\n" + "".join(f"{value},{value % 7}\n" for value in values))
    lab.settle()
    view = lab.window.view("Data")
    lab.tab(view.tabs, "Rows")
    lab.click_heading(view.grid, 0)
    lab.workspace.picked.pick(np.flatnonzero(values % 2))
    next(action for action in view.grid.menu.actions() if "headings" in action.text()).trigger()
    lab.settle()
    assert QGuiApplication.clipboard().text() == "a\tb\n" + "".join(f"{i}\t{i % 7}\n" for i in range(1, 30_000, 2))
