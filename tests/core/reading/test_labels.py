"""Spellings of yes and no, quoted labels, and the user's own codes for a missing value."""

import numpy as np
import pytest

import descentlab as dl
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read


def file_of(labels, times=6):
    return "\n".join(
        ["Dose,Level,Sick", *(f"{i % 17},{i * 1.5},{label}" for i, label in enumerate(labels * times))]
    ).encode()


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Yes", "Yes", "Y", "No", "No", "N", "no"], {"Yes", "No"}),
        (["True", "True", "T", "False", "False", "f"], {"True", "False"}),
        (["yes", "yes", "1", "no", "no", "0", "maybe"], {"yes", "no", "maybe"}),
        (["1", "0"] * 12 + ["yes"], {"1", "0"}),
        (["'-1'", "'1'"], {"-1", "1"}),
        (["T", "N", "F", "Y"], {"T", "N", "F", "Y"}),
        (["no", "N", "S", "T", "no"], {"no", "N", "S", "T"}),
        (["'tis'", "plain"], {"'tis'", "plain"}),
    ],
)
def test_spellings_of_one_class_are_joined_and_codes_are_not(labels, classes):
    assert set(read(file_of(labels)).table["Sick"].values) == classes


@pytest.mark.parametrize("labels", [["Yes", "Yes", "Y", "No", "No", "0"], ["'a'", "'b'"]])
def test_a_model_reads_the_spellings_of_its_own_training_file(labels, tmp_path):
    (path := tmp_path / "ward.csv").write_bytes(file_of(labels))
    table = dl.read_table(path)
    model = dl.train(dl.prepare(table, target="Level"), hidden=(), max_epochs=2).model
    assert np.array_equal(model.raw(path), model.raw(table))


@pytest.mark.parametrize(
    ("labels", "mark"), [([0, 1], "0"), ([0, 1, 2], "0"), ([-1, 1], "-1"), (["none", "eye"], "none")]
)
def test_a_code_for_every_column_spares_a_class_until_it_is_given_for_that_column(labels, mark):
    reading = read(file_of(labels, 30), ReadOptions(missing=f"{mark}; 16"))
    assert reading.table["Dose"].missing.any()
    assert not reading.table["Sick"].missing.any()
    (kept,) = [note for note in reading.assumptions if note.text.startswith("Kept")]
    assert read(file_of(labels, 30), kept.undo).table["Sick"].missing.sum() == 30


@pytest.mark.parametrize("mark", ["9", "-1"])
def test_a_code_beside_the_classes_is_missing(mark):
    assert read(file_of([0, 1, mark]), ReadOptions(missing=mark)).table["Sick"].missing.sum() == 6


@pytest.mark.parametrize("missing", ["Dose=0 1", "void; Dose = 0; Dose=1", {"Dose": [0, 1]}])
def test_a_code_for_one_column(missing, tmp_path):
    (path := tmp_path / "ward.csv").write_bytes(file_of([0, 1], 17))
    assert [column.missing.sum() for column in dl.read_table(path, missing=missing).columns] == [4, 0, 0]
    with pytest.raises(dl.OptionError, match='Did you mean "Dose"'):
        dl.read_table(path, missing="Dos=0")


def test_a_column_of_mixed_words_is_not_said_to_be_blank():
    assert (
        'Read "Sick" as words: too many cells are not numbers, such as "A/5".'
        in read(file_of([7, "A/5", "PC 1", "C 3", 8])).table.notes
    )


def test_ordinals_are_plain_categories(tmp_path):
    rows = "".join(f"{('1st', '3rd', '2nd', '3rd')[i % 4]},{i * i}\n" for i in range(40))
    (tmp_path / "fares.csv").write_text("Class,Fare\n" + rows)
    table = dl.read_table(tmp_path / "fares.csv")
    assert (table["Class"].kind, table.notes) == ("category", ())
