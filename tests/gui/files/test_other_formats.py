"""Encodings, archives and MATLAB's files, by mouse."""

import pytest
from packed_files import write_every_kind
from PySide6.QtWidgets import QComboBox, QWidget

from descentlab.project.files.project_file import load_project, save_project


@pytest.fixture
def files(tmp_path):
    return write_every_kind(tmp_path)


def names(lab):
    return [column.name for column in lab.workspace.setup.source.table.columns]


def shown(view):
    return {widget.accessibleName() for widget in view.findChildren(QWidget) if widget.isVisible()}


def test_an_encoding_is_picked_by_its_preview_and_kept(lab, files, tmp_path):
    lab.open_file(files["cyrillic.csv"])
    view = lab.window.view("Data")
    lab.pick(view.bar.target.accessibleName(), names(lab)[0], view.bar)
    roles = lab.workspace.setup.recipe.roles
    lab.pick("Encoding", "Cyrillic (Windows-1251): Скорость,Нагрузка,Износ")
    assert (names(lab), lab.workspace.setup.recipe.roles) == (["Скорость", "Нагрузка", "Износ"], roles)
    assert "Скорость" in view.origin.preview.text()
    lab.press("Ctrl+Z")
    assert lab.find("Encoding", QComboBox).currentText().startswith("Western European")
    lab.window.commands.redo.trigger()

    save_project(lab.workspace.project, tmp_path / "kept.dlproject")
    assert load_project(tmp_path / "kept.dlproject").setup.source.reading.sample.startswith("Скор".encode("cp1251"))
    lab.open_file(tmp_path / "kept.dlproject")
    files["cyrillic.csv"].write_bytes(files["cyrillic.csv"].read_bytes() + b"1,1,2\n")
    lab.press("Ctrl+Shift+R")
    assert (names(lab)[0], lab.workspace.setup.source.table.n_rows) == ("Скорость", 41)


def test_a_refused_file_offers_a_list_of_encodings(lab, files):
    lab.open_file(files["japanese.csv"])
    lab.pick("Choose…", "Japanese (Shift JIS): 速度", lab.window.alert)
    assert (names(lab)[0], lab.window.alert.isVisible()) == ("速度", False)


def test_members_and_variables_are_asked_about_and_can_be_changed(lab, files):
    lab.open_file(files["two.zip"])
    lab.click("autumn.csv", lab.window.alert)
    view = lab.window.view("Data")
    assert names(lab) == ["c", "d", "y"]
    assert shown(view) & {"Member", "Sheet", "Variables", "Encoding", "Decimal mark"} == {"Member", "Decimal mark"}
    lab.pick("Member", "spring.csv")
    assert names(lab) == ["a", "b", "y"]

    lab.open_file(files["two.mat"])
    lab.click("Xtest, ytest (30 rows)", lab.window.alert)
    assert shown(view) & {"Member", "Sheet", "Variables", "Encoding", "Decimal mark"} == {"Variables"}
    lab.pick("Variables", "X, y")
    assert names(lab) == ["X 1", "X 2", "y"]


def test_rows_to_predict_offer_other_encodings(lab, tmp_path):
    text = "kind,x,y\n" + "".join(f"сталь,{x},{x + 0.5}\nмедь,{x},{x + 9.5}\n" for x in range(15))
    (tmp_path / "old.csv").write_text(text, "utf-8")
    (tmp_path / "new.csv").write_text(text, "cp1251")
    lab.open_file(tmp_path / "old.csv")
    lab.press("F5")
    view = lab.show("Model")
    lab.tab(view.tabs, "Predict")
    page = view.page("Predict")
    lab.will_choose(tmp_path / "new.csv")
    lab.click("Open a file…")
    assert "30 of 30 rows have a warning" in page.problem.message.text()
    lab.pick("Encoding…", "Cyrillic (Windows-1251): сталь")
    assert "30 of 30" not in page.problem.message.text()
    assert "in 30 rows: RMSE" in page.score.message.text()


def test_questions_and_notes_are_in_the_windows_own_words(lab, files, tmp_path):
    alert = lab.window.alert
    lab.open_file(files["two.mat"])
    assert alert.property("look") == "notice"
    assert not {"Could", "option"} & set(alert.message.text().split())
    lab.click("Xtest, ytest (30 rows)", alert)
    view = lab.window.view("Data")
    assert "First row of data" in shown(view)
    save_project(lab.workspace.project, tmp_path / "kept.dlproject")
    assert load_project(tmp_path / "kept.dlproject").setup.source.table.row_name(2) == "Row 3"

    (tmp_path / "empty.csv").touch()
    lab.open_file(tmp_path / "empty.csv")
    assert alert.property("look") == "problem"
    lab.open_file(files["cyrillic.csv"])
    assert "First line of data" in shown(view)
    lab.click("Choose the encoding")
    assert view.origin.encoding.view().isVisible()
    view.origin.encoding.hidePopup()
