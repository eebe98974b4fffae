"""Records at the two ends of a table, which must not be taken for names, units or footers."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from descentlab.reading.reader import read


def table_of(text):
    return read(text.encode()).table


@pytest.mark.parametrize("names", ["Grade,Load", "Load,Grade", "Grade", "Grade,Site", "Site,Grade,Load"])
@pytest.mark.parametrize("rows", [3, 300, 3000])
@pytest.mark.parametrize("where", ["first", "middle", "last", "even", "most"])
@pytest.mark.parametrize("code", ["A3", "3A"])
def test_codes_among_padded_numbers_are_words(names, rows, where, code):
    coded = {"first": [0], "middle": [rows // 2], "last": [rows - 1], "even": range(0, rows, 2), "most": range(1, rows)}
    grades = [code if row in coded[where] else f"0{1 + row % 2}" for row in range(rows)]
    records = [{"Grade": grade, "Load": "2", "Site": "north"} for grade in grades]
    lines = [",".join(record[name] for name in names.split(",")) for record in records]
    table = table_of("\n".join([names, *lines, ""]))
    assert ",".join(column.name for column in table.columns) == names
    assert table["Grade"].values.tolist() == grades


def test_a_code_in_the_first_row_of_a_table_without_names():
    assert table_of("A3,2\n01,2\n02,2\n")["Column 1"].values.tolist() == ["A3", "01", "02"]


@pytest.mark.parametrize("grades", [["01", "AB", "02", "01"], ["01", "1E3", "02", "A3"]])
def test_other_spellings_of_codes(grades):
    assert table_of("Grade,n\n" + "".join(f"{grade},2\n" for grade in grades))["Grade"].values.tolist() == grades


def test_padded_months_and_hours_stay_numbers():
    table = table_of("M1,H1\n01,00\n02,NA\n12,09\n")
    assert_array_equal(table["M1"].values, [1, 2, 12])
    assert_array_equal(table["H1"].values, [0, np.nan, 9])


@pytest.mark.parametrize("at", [0, 4])
@pytest.mark.parametrize(
    ("rows", "odd"),
    [
        (["1.5,2", "2.5,3", "3.5,5", "4.5,4"], "broken,7"),
        (["1.5,2,3", "2.5,3,1", "3.5,5,2", "4.5,4,1"], "m,s,9"),
        (["1,2", "2,3", "3,5", "4,4"], "A3,1"),
        (["Ash,2", "Elm,3", "Oak,5", "Yew,4"], "Fir,<0.5"),
        (["Ash,2", "Elm,3", "Oak,5", "Yew,4"], "Fir,about 3"),
        (["Ann,2", "Bo,3", "Cy,5", "Di,4"], "Max,3"),
        (["ND,2", "NE,3", "OH,5", "OR,4"], "SD,3"),
        (["Ann,Oslo", "Bo,Rome", "Cy,Bern", "Di,Riga"], "Max,Ulm"),
    ],
)
def test_an_odd_record_at_either_end_is_kept(rows, odd, at):
    names = ["a", "b", "c"][: odd.count(",") + 1]
    table = table_of("\n".join([",".join(names), *rows[:at], odd, *rows[at:]]))
    assert [column.name for column in table.columns] == names
    assert table.n_rows == 5


@pytest.mark.parametrize("footer", ["Total load,14", "Mean,3.5", "Checked:,2024", "\nbroken,7", "Signed,Ann", "Max,5"])
def test_footers_are_still_skipped(footer):
    assert table_of(f"a,b\n1.5,2\n2.5,3\n3.5,5\n4.5,4\n{footer}\n")["b"].values.tolist() == [2, 3, 5, 4]


def test_a_true_maximum_under_names_is_skipped():
    assert table_of("who,n\nAnn,2\nBo,5\nCy,3\nMax,5\n").n_rows == 3


@pytest.mark.parametrize("tags", [["#1", "#2", "#3"], ["#ff0000", "#00ff00", "#0000ff"]])
def test_rows_that_all_start_with_a_hash_are_no_comments(tags):
    table = table_of("# exported\ntag,n\n" + "".join(f"{tag},{n}\n" for n, tag in enumerate(tags)))
    assert table["tag"].values.tolist() == tags
    assert table["n"].values.tolist() == [0, 1, 2]


SPECTRUM = "".join(f"{400 + row / 2},{20 + row * 7 % 5}\n" for row in range(30))
LOG = "".join(f"2024-03-14 10:{row:02},{row % 7},2.5,{row % 3},8\n" for row in range(30))


@pytest.mark.parametrize(
    ("text", "first_name"),
    [
        ("nm,Abs\nGain,4\n" + SPECTRUM, "nm"),
        ("nm,Abs\n" + SPECTRUM + "Temperature,23.5\nChecksum,4821\n", "nm"),
        ("nm,Abs,Ref\nScale,1,10\nOffset,0,0\n" + SPECTRUM.replace("\n", ",1\n"), "nm"),
        ("When,a,b,c,d\nSerial,1004,1002,1003,1001\n" + LOG + "Battery,3.6,3.5,3.6,3.4\n", "When"),
        ("Points,30\n" + SPECTRUM, "Column 1"),
        ("Gain:,4\n" + SPECTRUM, "Column 1"),
        ("94255,2018\n" + SPECTRUM, "Column 1"),
    ],
    ids=["under names", "below", "two rows", "wide", "a count", "a key", "numbers alone"],
)
def test_a_setting_beside_the_table_is_skipped_with_a_note(text, first_name):
    table = table_of(text)
    assert table.n_rows == 30
    assert table.columns[0].name == first_name
    assert table.notes[0].startswith("Skipped line")


def test_a_skipped_setting_can_be_taken_back():
    content = ("nm,Abs\nGain,4\n" + SPECTRUM).encode()
    assert read(content, read(content).assumptions[0].undo).table["Abs"].values[0] == 4


@pytest.mark.parametrize(
    "text",
    [
        "x,y\nbroken,4\n" + SPECTRUM.replace("405.0", "broken"),
        "x,y,z\nbroken,4,1\n" + "".join(f"{row * 7 % 11},{row},2\n" for row in range(30)),
        "x,y,z,a,b\n" + SPECTRUM.replace("\n", ",1,2,3\n").partition("\n")[2] + "control,1,2,3,4\n" * 2,
        "399.5,9000\n" + SPECTRUM,
        "0,21\n" + SPECTRUM,
        "nm,25\n399.5,20\n" + SPECTRUM,
    ],
    ids=["such faults recur", "no order", "a level", "a peak", "a gap", "a number for a name"],
)
def test_an_odd_row_at_the_edge_of_a_long_table_is_kept(text):
    assert table_of(text).n_rows == 31


@pytest.mark.parametrize("place", [0, 39])
def test_a_row_whose_only_number_is_a_word_is_kept_if_its_other_words_are_known(place):
    rows = [f"{('north', 'south')[row % 2]},{row}.5,{('yes', 'no')[row // 20]}" for row in range(40)]
    rows[place] = "south,pending,no"
    table = table_of("\n".join(["Site,Load,Passed", *rows, "Checked by,Ann,QA"]))
    assert [column.name for column in table.columns] == ["Site", "Load", "Passed"]
    assert_array_equal(table["Load"].missing, np.arange(40) == place)


def test_a_first_row_with_a_year_among_quarters_is_not_the_names():
    periods = ["2014", "2015", *(f"{2014 + row // 4}Q{1 + row % 4}" for row in range(29))]
    table = table_of(
        "Region,Period,Value\n" + "".join(f"East,{period},{9000 + row}.5\n" for row, period in enumerate(periods))
    )
    assert ([column.name for column in table.columns], table.n_rows) == (["Region", "Period", "Value"], 31)
