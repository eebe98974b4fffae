import pytest
from driving import until

ROWS = [f"{i * 7 % 41},{i * 3 % 11},{-999 if i % 9 == 4 else i % 13 + 0.5},{i * 17 % 40 + 0.25}" for i in range(40)]


@pytest.fixture
def write(lab, tmp_path):
    def write(rows, names="a,b,c,y"):
        path.write_text("\n".join([names, *rows]) + "\n")

    path = write.path = tmp_path / "log.csv"
    write(ROWS)
    lab.open_file(path)
    return write


def exclude(lab, rows):
    lab.workspace.picked.pick(rows)
    lab.click("Exclude")


def excluded(lab):
    setup = lab.workspace.setup
    return sorted(setup.source.table["a"].values[list(setup.recipe.excluded)])


def test_a_changed_file_is_offered_and_keeps_roles_rows_columns_and_models(lab, write):
    lab.pick("Role of b", "Ignored")
    lab.workspace.edit(setup=lab.workspace.setup.with_column("twice", "2 * a"))
    exclude(lab, [1, 4, 5])
    lab.press("F5")
    assert not lab.window.file_news.isVisible()
    rows = ["100,1,2.5,3.25", *reversed(ROWS[:5]), "35,4,5.5,777", *ROWS[7:]]
    write([f"{i * 5 % 17 / 3},{row}" for i, row in enumerate(rows)], "new,a,b,c,y")
    until(lab.window.file_news.isVisible)
    lab.click("Reload it")
    assert lab.workspace.setup.recipe.roles == ("ignored", "input", "ignored", "input", "target", "input")
    assert excluded(lab) == [7, 28]
    assert "1 excluded row was changed or removed" in lab.status
    assert lab.workspace.setup.source.table["twice"].values[0] == 200
    assert len(lab.runs) == 1
    assert lab.window.training.isVisible()
    assert not lab.window.file_news.isVisible()
    lab.press("Ctrl+Z")
    assert excluded(lab) == [7, 28, 35]


def test_a_correction_keeps_excluded_rows_although_their_cells_are_read_otherwise(lab, write):
    exclude(lab, [4, 10])
    lab.click(next(a.undo_label for a in lab.workspace.setup.source.reading.assumptions if "-999" in a.text))
    lab.type("First line of data", "4")
    lab.settle()
    assert (lab.workspace.setup.recipe.excluded, excluded(lab)) == ((2, 8), [28, 29])


def test_an_unchanged_missing_or_unreadable_file_loses_nothing(lab, write):
    exclude(lab, [3])
    before = lab.workspace.project
    write(ROWS)
    lab.click("Reload")
    assert "has not changed" in lab.status
    assert not lab.window.file_news.isVisible()
    for spoil in (lambda: write.path.write_bytes(bytes(range(256)) * 20), write.path.unlink):
        lab.window.alert.hide()
        spoil()
        lab.press("Ctrl+Shift+R")
        assert lab.window.alert.isVisible()
        assert lab.workspace.project is before


@pytest.mark.parametrize(("answer", "count"), [("Read to the end", 42), ("Stop at line 41", 40)])
def test_a_last_line_does_not_silently_cut_off_new_rows(lab, write, answer, count):
    lab.type("Last line of data", "41")
    lab.settle()
    write(["50,1,1.5,1.25", *ROWS, "51,2,2.5,2.25"])
    lab.click("Reload")
    assert "goes on below line 41" in lab.window.alert.message.text()
    lab.click(answer)
    table = lab.workspace.setup.source.table
    assert (table.n_rows, table["a"].values[0]) == (count, 50)


def test_an_edit_during_the_reading_is_kept(lab, write):
    write(ROWS[::-1])
    lab.window.commands.reload.trigger()
    lab.workspace.picked.pick([1])
    lab.window.row_commands.exclude.trigger()
    lab.settle()
    assert (lab.workspace.setup.recipe.excluded, excluded(lab)) == ((38,), [7])


def test_a_project_knows_that_its_file_changed_while_it_was_closed(lab, write, open_window, tmp_path):
    lab.will_choose(project := tmp_path / "work.dlproject")
    lab.press("Ctrl+S")
    write(ROWS[:30])
    other = open_window()
    other.open_file(project)
    other.click("Not now")
    other.window.loader.watch.look()
    assert not other.window.file_news.isVisible()


def test_the_grid_stays_sorted_by_its_column(lab, write):
    view = lab.window.view("Data")
    lab.tab(view.tabs, "Rows")
    for _ in range(2):
        lab.click_heading(view.grid, 0)
    write([f"{i * 5 % 17},{row}" for i, row in enumerate([*ROWS, "100,1,2.5,3.25"])], "new,a,b,c,y")
    lab.click("Reload")
    assert [view.grid.model().index(row, 1).data() for row in range(2)] == ["100", "40"]


def test_a_chosen_table_is_found_again_by_its_names(lab, tmp_path):
    path = tmp_path / "two.csv"

    def write(upper, lower, names="p,q,r,z"):
        path.write_text("\n".join(["Trees", "a,b,c,y", *ROWS[:upper], "", "Stack", names, *ROWS[:lower]]) + "\n")

    def shown():
        table = lab.workspace.setup.source.table
        return table.columns[0].name, table.n_rows

    write(15, 12)
    lab.open_file(path)
    lab.click("Table 2 (12 rows)", lab.window.alert)
    for upper, lower in ((25, 13), (11, 14)):
        write(upper, lower)
        lab.press("Ctrl+Shift+R")
        assert shown() == ("p", lower)
    write(20, 20, "e,f,g,h")
    lab.press("Ctrl+Shift+R")
    assert shown() == ("p", 14)
    lab.click("Look for a table", lab.window.alert)
    lab.click("Table 1 (20 rows)", lab.window.alert)
    write(30, 20)
    lab.press("Ctrl+Shift+R")
    lab.click("Read to the end", lab.window.alert)
    assert shown() == ("a", 30)
