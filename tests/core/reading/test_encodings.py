"""Text that is not Unicode."""

import gzip

import numpy as np
import pytest

import descentlab as dl
from descentlab.cli import main
from descentlab.model.predictions import predict_table
from descentlab.model.rows.reading import open_rows
from descentlab.reading.encodings import ENCODINGS, checked_encoding, previews
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read

CASES = [
    ("cp1250", "Central European (Windows-1250)", ["Ciśnienie", "Prędkość"]),
    ("Windows-1251", "Cyrillic (Windows-1251)", ["Температура", "Давление"]),
    ("gbk", "Chinese, simplified (GBK)", ["温度", "压力"]),
    ("Shift-JIS", "Japanese (Shift JIS)", ["気温", "湿度"]),
]
ROWS = "".join(f"{x},{2 * x + 1}\n" for x in range(12))
UNDEFINED_IN_CP1252 = "速度、,量"


def content(names, encoding):
    return f"{','.join(names)}\n{ROWS}".encode(encoding)


@pytest.mark.parametrize(("encoding", "title", "names"), CASES)
def test_the_assumption_is_said_and_the_right_preview_is_offered(tmp_path, encoding, title, names):
    path = tmp_path / "data.csv"
    path.write_bytes(content(names, encoding))
    guessed = read(path)
    assert "assumed to be Western European (Windows-1252)" in guessed.table.notes[0]
    assert f"{title}: {','.join(names)}" in previews(guessed.sample).values()
    table = dl.read_table(path, encoding=encoding)
    assert ([column.name for column in table.columns], table.notes) == (names, ())


def test_a_refusal_offers_the_encodings_with_their_previews():
    packed = gzip.compress(content([UNDEFINED_IN_CP1252], "shift_jis"))
    with pytest.raises(dl.AmbiguousData, match=r"Windows-1252.*choose the encoding") as refusal:
        read(packed)
    options = dict(refusal.value.choices)[f"Japanese (Shift JIS): {UNDEFINED_IN_CP1252}"]
    assert read(packed, options).table.columns[1].name == "量"
    with pytest.raises(dl.AmbiguousData, match=r"not text in Unicode \(UTF-8\)"):
        read(packed, ReadOptions(encoding="utf8"))


def test_the_preview_is_of_the_first_words_that_need_it():
    text = "id,town\n" + "1,plain\n" * 5000 + "2,東京都\n"
    assert previews(read(text.encode("cp932"), ReadOptions(encoding="cp932")).sample)["cp932"].endswith(": 東京都")
    assert read(b"a,b\n1,2\n").sample == read("é,b\n1,2\n".encode("utf-8-sig")).sample == b""


def test_unicode_needs_no_note_unless_it_is_overruled():
    utf8 = content(["Температура", "b"], "utf-8")
    assert read(utf8).table.notes == ()
    (assumption,) = read(utf8, ReadOptions(encoding="cp1251")).assumptions
    assert read(utf8, assumption.undo).table.columns[0].name == "Температура"
    assert read(content("ab", "utf-16-le"), ReadOptions(encoding="utf-16-le")).table["b"].values[1] == 3


@pytest.mark.parametrize("name", ["klingon", "", "zlib", "rot13", "unicode_escape", "punycode", "a\0"])
def test_what_is_no_encoding_of_text_is_refused(name):
    with pytest.raises(dl.OptionError, match="no encoding"):
        ReadOptions(encoding=name)


def test_the_listed_encodings_go_by_their_own_names():
    assert list(map(checked_encoding, ENCODINGS)) == list(ENCODINGS)


@pytest.mark.parametrize(("encoding", "names"), [("cp1251", CASES[1][2]), ("cp932", UNDEFINED_IN_CP1252.split(","))])
def test_a_models_names_show_the_encoding_of_rows_to_predict(tmp_path, encoding, names):
    path = tmp_path / "new.csv"
    path.write_bytes(content(names, encoding))
    model = dl.train(dl.prepare(dl.read_table(path, encoding=encoding), series=False), hidden=(), decay=0).model
    assert model.predict(path) == pytest.approx(2 * np.arange(12) + 1)
    assert ENCODINGS[encoding] in predict_table(model, open_rows(model, path, ReadOptions())).table.notes[-1]


def test_the_command_line_takes_an_encoding_for_rows_to_predict(tmp_path, capsys):
    path = tmp_path / "new.csv"
    path.write_bytes(("kind,y\n" + "сталь,1\nмедь,5\n" * 8).encode("cp1251"))
    data = dl.prepare(dl.read_table(path, encoding="cp1251"), classes=False)
    dl.train(data, hidden=()).model.save(tmp_path / "m.dlmodel")
    command = ["predict", str(tmp_path / "m.dlmodel"), str(path)]
    assert main(command) == 0
    assert "Windows-1252" in capsys.readouterr().err
    assert main([*command, "--encoding", "cp1251"]) == 0
    said = capsys.readouterr()
    assert "медь,5," in said.out
    assert "warning" not in said.err
