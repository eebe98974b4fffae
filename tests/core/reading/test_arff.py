"""Weka's files."""

import io

import numpy as np
import pytest
from scipy.io import arff

import descentlab as dl
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read

WHOLE = r"""% A remark, with 1, 2, 3 in it
@RELATION 'a trial'

@ATTRIBUTE 'feed rate (mm/s)' NUMERIC % in a remark
@attribute "tool's grade"{ 3,1 ,
   2}
@attribute	colour	{'dark, red', NA, 'it\'s', '?'}
@attribute when date "MM/dd/yyyy HH:mm"
@attribute remark string
@DATA
1.5,3,'dark, red',"01/02/2024 10:30",'50% done'
% Between the rows
?, 1, NA, ?, plain % At the end of one

-2e3	?	'it\'s'	"03/04/2024 00:00"	"{x}"
4,3,'?',"05/06/2024 00:00",last,{2}
"""
HEADER = "@relation r\n@attribute a real\n@attribute k {no,yes}\n@attribute b integer\n@data\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_all_that_the_format_allows(end):
    table = read(WHOLE.replace("\n", end).encode("utf-8-sig")).table
    feed, grade, colour, when, remark = table.columns
    assert (feed.name, grade.name) == ("feed rate (mm/s)", "tool's grade")
    np.testing.assert_array_equal(feed.values, [1.5, np.nan, -2000, 4])
    assert (grade.kind, grade.values.tolist()) == ("category", ["3", "1", "", "3"])
    assert colour.values.tolist() == ["dark, red", "NA", "it's", "?"]
    assert when.values.astype(str).tolist()[:3] == ["2024-01-02T10:30:00", "NaT", "2024-03-04T00:00:00"]
    assert remark.values.tolist() == ["50% done", "plain", "{x}", "last"]
    assert table.lines.tolist() == [11, 13, 15, 16]
    assert "weights" in table.notes[0]


def test_a_sparse_row_leaves_out_zeros_and_first_categories():
    table = read(f"{HEADER}{{0 1.5, 1 yes}}\n{{}}\n{{2 7,1 ?}}, {{3}}\n2,no,1\n".encode()).table
    assert [column.values.tolist() for column in table.columns] == [
        [1.5, 0, 0, 2],
        ["yes", "no", "", "no"],
        [0, 0, 7, 1],
    ]


def test_many_rows_agree_with_scipy():
    random = np.random.default_rng(0)
    text = HEADER + "".join(f"{random.normal()},{random.choice(['no', 'yes'])},{row % 7}\n" for row in range(8000))
    theirs, _ = arff.loadarff(io.StringIO(text))
    table = read(text.encode()).table
    for name in "akb":
        assert table[name].values.tolist() == theirs[name].astype(str if name == "k" else float).tolist()


def test_corrections_apply():
    content = f"{HEADER}1,no,1\n2,yes,2\n7,no,1\n3,yes,2\n".encode()
    table = read(content, ReadOptions(first_line=7, missing="a=7", kinds=(("b", "category"),))).table
    assert (table["a"].missing.tolist(), table["b"].values.tolist()) == ([False, True, False], ["2", "1", "2"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "no rows"),
        (f"{HEADER}1,no\n", "Line 6 has 2 values"),
        (f"{HEADER}1,no,2\nx,no,2\n", 'Line 7 has "x" for "a"'),
        (f"{HEADER}{{3 1}}\n", "Line 6 is no sparse row"),
        ("@relation r\n@attribute bag relational\n", "relational"),
        ("@relation r\n@attribute k {a,b\n@data\n", "closing brace"),
        ("@relation r\n@attribute k\n", "Line 2"),
        ("@relation r\n1,2\n", "@attribute"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(dl.DataError, match=cause):
        read(text.encode())
