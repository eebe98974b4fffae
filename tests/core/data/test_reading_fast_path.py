"""Long files of plain numbers go by a quicker route, which must read exactly what the slow one does."""

import numpy as np
import pytest

import descentlab as dl

VALUES = np.random.default_rng(0).normal(size=(20_000, 3)) * [1, 1e-20, 1e20]


def read(tmp_path, separator=",", changes=()):
    lines = [separator.join(map(repr, row)) for row in VALUES.tolist()]
    for row, line in changes:
        lines[row] = line
    (path := tmp_path / "long.csv").write_text("\n".join([separator.join("abc"), *lines]))
    return dl.read_table(path)


@pytest.mark.parametrize("separator", ",;\t|")
def test_every_digit_is_kept(tmp_path, separator):
    assert [column.values.tolist() for column in read(tmp_path, separator).columns] == VALUES.T.tolist()


@pytest.mark.parametrize("odd", ["[7]", "true", "null", '"x"', ""])
def test_a_cell_that_is_no_number_is_missing(tmp_path, odd):
    assert np.flatnonzero(read(tmp_path, changes=[(9000, f"1,{odd},3")])["b"].missing).tolist() == [9000]


def test_a_short_row_and_a_long_one_do_not_shift_the_rows_between(tmp_path):
    table = read(tmp_path, changes=[(9000, "1,2"), (9005, "1,2,3,")])
    assert table["c"].values[9001:9005].tolist() == VALUES[9001:9005, 2].tolist()
