"""MATLAB's and NumPy's files. SciPy writes the former."""

import io
import struct

import numpy as np
import pytest
from packed_files import mat, npy, npz, one_mat_worker  # noqa: F401
from scipy import sparse

import descentlab as dl
from descentlab.data.roles import guess_roles
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read

pytestmark = pytest.mark.usefixtures("one_mat_worker")

X = np.random.default_rng(0).uniform(1, 2, (30, 3))
Y = X @ [1, 2, 3]
WORDS = np.array(["iron", "Größe", "鋼"] * 10, object)
NUMBERED = ["Column 1", "Column 2", "Column 3", "Column 4"]
OF_X = ["X 1", "X 2", "X 3", "y"]


def cells(*columns):
    return np.array(list(zip(*columns, strict=True)), object)


def steps(matrix):
    return np.fromiter((row[:, None] for row in matrix), object)[None]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (mat(data=np.c_[X, Y]), NUMBERED),
        (mat(False, data=np.c_[X, Y].T), NUMBERED),
        (mat(a=X[:, 0], b=X[None, :, 1], c=X[:, 2], d=Y, rate=0.1, about="a trial", sizes=[10, 5]), list("abcd")),
        (mat(y=Y, X=X), OF_X),
        (mat(version="4", y=Y, X=sparse.csc_array(X)), OF_X),
        (mat(t=Y[None], x=X.T), ["x 1", "x 2", "x 3", "Target"]),
        (mat(myTargets=steps(Y[:, None]), myInputs=steps(X)), ["myInputs 1", "myInputs 2", "myInputs 3", "myTargets"]),
        (mat(X=sparse.csc_array(X), y=Y, names=np.array([*"pqr"], object)), [*"pqry"]),
        (mat(trial={"p": X[:, 0], "q": X[:, 1], "inner": {"r": X[:, 2]}, "y": Y, "note": "dry"}), [*"pqry"]),
        (mat(trial=np.rec.fromarrays([*X.T, Y], names="p,q,r,y")), [*"pqry"]),
        (mat(raw=np.vstack([np.array([*"pqry"], object), cells(*X.T, Y)])), [*"pqry"]),
        (npy(np.c_[X, Y]), NUMBERED),
        (npy(np.array([*X.T, Y]).astype(">f8")), NUMBERED),
        (npy(np.rec.fromarrays([*X.T, Y], names="p,q.1,r,y")), ["p", "q.1", "r", "y"]),
        (npy(np.array(list(zip(X, Y, strict=True)), [("X", float, 3), ("y", float)])), OF_X),
        (npz(y=Y, X=X), OF_X),
    ],
    ids=lambda _: "",
)
def test_the_ways_of_keeping_a_table(content, names):
    reading = read(content)
    table = reading.table
    assert [column.name for column in table.columns] == names
    np.testing.assert_array_equal(np.c_[*(column.values for column in table.columns)], np.c_[X, Y])
    assert guess_roles(table).roles == ("input", "input", "input", "target")
    assert [column.name for column in read(content, ReadOptions(sheet=reading.used.sheet)).table.columns] == names
    for offer in reading.sheets:
        assert read(content, ReadOptions(sheet=offer)).used.sheet == offer


def test_words_booleans_and_whole_numbers():
    table = read(mat(cell=WORDS, chars=WORDS.astype(str), ok=Y > 9, n=np.arange(30, dtype=np.int16) - 3)).table
    assert table["cell"].values.tolist() == table["chars"].values.tolist() == WORDS.tolist()
    assert table["ok"].values.tolist() == list(map(str, Y > 9))
    assert table["n"].values[0] == -3


def test_the_types_of_a_structured_array():
    kinds = [("день", "M8[D]"), ("took", "m8[m]"), ("kind", "S4"), ("v", "f4")]
    records = np.array([("2024-01-31", 2, b"a", np.inf), ("NaT", 3, b"a", 1.5)], kinds)
    with pytest.warns(UserWarning, match="format 3.0"):
        day, took, kind, value = read(npy(records)).table.columns
    assert (day.name, day.kind, str(day.values[0])) == ("день", "time", "2024-01-31T00:00:00")
    assert (took.values.tolist(), took.unit, kind.values[0]) == ([120, 180], "s", "a")
    assert value.missing.tolist() == [True, False]


def test_the_targets_of_matlabs_apps():
    classes = np.arange(30) % 3
    table = read(mat(t=np.eye(3)[classes].T, x=X.T)).table
    assert table["Target"].values.tolist() == [str(each + 1) for each in classes]
    assert guess_roles(table).roles[-1] == "target"
    two = read(mat(engineInputs=X.T, engineTargets=np.c_[Y, X[:, 0] ** 2].T)).table
    assert guess_roles(two).roles == ("input",) * 3 + ("target",) * 2
    assert [column.name for column in read(mat(t=np.arange(30), x=Y)).table.columns] == ["t", "x"]


@pytest.mark.parametrize(
    ("variables", "choices"),
    [
        ({"X": X, "y": Y, "Xtest": X[:9], "ytest": Y[:9]}, ["X, y (30 rows)", "Xtest, ytest (9 rows)"]),
        ({"train": X, "test": X + 1}, ["train, test (30 rows)", "train (30 rows)", "test (30 rows)"]),
        ({"dry": {"a": Y, "b": Y}, "wet": {"a": Y, "b": Y}}, ["dry (30 rows)", "wet (30 rows)"]),
    ],
)
def test_rival_variables_are_asked_about(variables, choices):
    with pytest.raises(dl.AmbiguousData) as question:
        read(mat(**variables))
    assert [label for label, _ in question.value.choices] == choices
    for label, options in question.value.choices:
        assert f"({read(mat(**variables), options).table.n_rows} rows)" in label


def test_a_wide_matrix_can_be_read_either_way():
    wide = np.random.default_rng(0).normal(size=(12, 50))
    for content, rows in ((mat(A=wide), 50), (npy(wide), 12)):
        reading = read(content)
        assert reading.table.n_rows == rows
        assert read(content, reading.assumptions[0].undo).table.n_rows == 62 - rows
        assert read(content, ReadOptions(transpose=True)).table.n_rows == 50


def test_new_rows_need_not_have_the_training_matrixs_name(tmp_path):
    model = dl.train(dl.prepare(read(mat(x=X.T, t=Y[None])).table, coding="plain"), hidden=(), decay=0).model
    path = tmp_path / "new"
    for content, rows in ((mat(xnew=X[:2].T), 2), (mat(xnew=X[:1].T), 1), (npy(X[:2]), 2), (npy(X[0]), 1)):
        path.write_bytes(content)
        assert model.predict(path) == pytest.approx(Y[:rows])
    path.write_bytes(mat(Xtest=X[:5], ytest=Y[:5]))
    assert model.predict(path) == pytest.approx(Y[:5])
    path.write_bytes(npy(X[:, :2]))
    with pytest.raises(dl.DataError, match="not there"):
        model.predict(path)


def element(kind, data, order="<"):
    return struct.pack(f"{order}II", kind, len(data)) + data + bytes(-len(data) % 8)


def matlab_object(name, kind):
    """As MATLAB saves a table, whose insides lie in a variable without a name."""
    words = b"".join(element(1, word) for word in (name, b"MCOS", kind))
    return element(14, element(6, struct.pack("<II", 17, 0)) + words + element(14, b""))


def test_an_object_beside_the_data_is_mentioned():
    table = read(mat(X=X, y=Y) + matlab_object(b"when", b"datetime")).table
    assert (table.n_rows, "cellstr(when)" in table.notes[-1]) == (30, True)


def test_big_endian_numbers_that_are_stored_in_a_smaller_type():
    parts = [(6, struct.pack(">II", 6, 0)), (5, struct.pack(">ii", 2, 1)), (1, b"v"), (3, struct.pack(">hh", -300, 7))]
    content = b"MATLAB".ljust(124) + b"\x01\x00MI" + element(14, b"".join(element(*part, ">") for part in parts), ">")
    assert read(content).table.columns[0].values.tolist() == [-300, 7]


def test_letters_that_are_stored_in_two_bytes():
    letters = "é鋼".encode("utf-16-le")
    parts = [(6, struct.pack("<II", 4, 0)), (5, struct.pack("<ii", 2, 1)), (1, b"w"), (4, letters)]
    content = mat(v=[1, 2]) + element(14, b"".join(element(*part) for part in parts))
    assert read(content).table["w"].values.tolist() == ["é", "鋼"]


def test_an_emoji_costs_only_its_own_variable():
    parts = [(6, struct.pack("<II", 4, 0)), (5, struct.pack("<ii", 1, 3)), (1, b"w"), (16, "a😀".encode())]
    table = read(mat(v=[1, 2]) + element(14, b"".join(element(*part) for part in parts))).table
    assert (table.n_rows, "emoji" in table.notes[-1]) == (2, True)


def claiming(shape, descr="<f8"):
    content = io.BytesIO()
    np.lib.format.write_array_header_1_0(content, {"descr": descr, "fortran_order": False, "shape": shape})
    return content.getvalue() + bytes(64)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (mat() + matlab_object(b"T", b"table"), r"writetable\(T, 'T\.csv'\)"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(500), r"7\.3.*'-v7'"),
        (b"# Created by Octave 9\n# name: X\n1 2\n# name: y\n3\n", r"Octave.*'-v7'"),
        (struct.pack("<5i", 0, 9, 9, 0, 2) + b"x\0" + bytes(8), "damaged"),
        (mat(z=X * 1j), "complex"),
        (mat(cube=np.ones((2, 3, 4))), "3 dimensions"),
        (mat(S=sparse.csc_array((10**5, 10**3))), "limit is 50,000,000 cells"),
        (mat(s={"S": sparse.csc_array((10**5, 10**3))}), "limit is 50,000,000 cells"),
        (mat(), "no values"),
        (mat(X=X)[:-20], "damaged"),
        (mat(False, X=X)[:-20], "damaged"),
        (mat(X=X)[:100], "damaged"),
        (npy(np.array([Trap(), 1], object), allow_pickle=True), "never unpickled"),
        (npz(a=np.array([Trap(), 1], object)), "never unpickled"),
        (claiming((10**9, 10**9)), "limit is 50,000,000 cells"),
        (claiming((10**7, 4)), "shorter than its header says"),
        (claiming((2,), "<U100000000"), "shorter than its header says"),
        (claiming((-1, 2)), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(content, cause):
    with pytest.raises(dl.DataError, match=cause):
        read(content)


@pytest.mark.parametrize(("sheet", "cause"), [("Z", r'no variable "Z".*It has X and h'), ("X, h", "X is 30 × 3")])
def test_variables_that_were_asked_for_must_fit(sheet, cause):
    with pytest.raises(dl.DataError, match=cause):
        read(mat(X=X, h=[1, 2]), ReadOptions(sheet=sheet))
