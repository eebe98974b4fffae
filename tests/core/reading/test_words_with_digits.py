"""Categories of which the commonest looks like a number, or like a number with its unit."""

import pytest

import descentlab as dl
from descentlab.reading.reader import read


def column_of(counts, tmp_path, **options):
    cells = [cell for cell, count in counts.items() for _ in range(count)]
    (tmp_path / "t.csv").write_text("Kind,y\n" + "".join(f"{cell},{row}.5\n" for row, cell in enumerate(cells)))
    return dl.read_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    "counts",
    [
        {"1Fam": 170, "TwnhsE": 12, "Twnhs": 8, "Duplex": 6, "2fmCon": 4},
        {"1Fam": 197, "Duplex": 3},
        {"1Story": 100, "2Story": 70, "SLvl": 9, "SFoyer": 6, "1.5Fin": 15},
        {"1": 60, "2": 60, "3": 50, "loft": 10, "studio": 10, "shared": 10},
    ],
)
def test_a_few_values_beside_words_that_repeat_are_categories(counts, tmp_path):
    column = column_of(counts, tmp_path)["Kind"]
    assert (column.kind, set(column.values)) == ("category", set(counts))


def test_a_slip_among_a_few_amounts_leaves_them_numbers_with_a_way_to_categories(tmp_path):
    table = column_of({"5 mg": 20, "10 mg": 20, "2O mg": 1}, tmp_path)
    assert (table["Kind"].kind, table["Kind"].unit) == ("number", "mg")
    assert {note.undo_label for note in read(tmp_path / "t.csv").assumptions} == {"Read as categories"}
