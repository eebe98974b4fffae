import numpy as np
import pytest

from descentlab.data.same_rows import with_same_content
from descentlab.reading.table import Column, Table


def table_of(rows, names="abc"):
    return Table(tuple(Column(name, "number", v) for name, v in zip(names, np.array(rows, float).T, strict=True)))


A, B, C = (1, 2, np.nan), (2, 1, np.nan), (1, 2, 0)


@pytest.mark.parametrize(
    ("old", "rows", "new", "found"),
    [
        ([A, B, C], [0], [C, B, A], (2,)),
        ([A, B, C], [0, 2], [B, C], (1,)),
        ([A, B, A, A], [2], [B, A, A, A], (2,)),
        ([A, B, A], [0], [B, A], ()),  # The excluded copy is the one that was deleted.
        ([A, B], [0], [A, B, A], (0,)),
    ],
)
def test_rows_are_found_by_their_content(old, rows, new, found):
    assert with_same_content(table_of(old), rows, table_of(new)) == found


def test_a_renamed_column_still_counts_and_a_lost_one_never_leads_to_the_wrong_row():
    old = table_of([A, B, C])
    assert with_same_content(old, [0], table_of([C, B, A], "xyz")) == (2,)
    assert with_same_content(old, [0, 1], table_of([C[:2], A[:2], B[:2]], "ab")) == (2,)
