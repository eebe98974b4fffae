"""Files, workbooks and pasted bytes; what is refused; progress."""

import dataclasses
import datetime
import inspect
import io
import json
import zipfile
from unittest.mock import Mock

import numpy as np
import pytest
import xlsxwriter

from descentlab.common.cancelling import Cancelled
from descentlab.common.errors import DataError, OptionError
from descentlab.reading import limits
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read, read_table


def workbook(**sheets):
    """Each sheet is the cell where its rows start, and the rows."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, ((top, left), rows) in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows, top):
                sheet.write_row(line, left, row)
    return content.getvalue()


def archive(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in members.items():
            packed.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "Größe (1).CSV"
    path.write_text("°C,Größe\n1,2\n3,4\n", encoding=encoding)
    table = read_table(path)
    assert ([column.name for column in table.columns], table.name) == (["°C", "Größe"], path.name)


def test_a_workbook_is_read_from_its_sheet_of_data():
    days = [datetime.datetime(2024, 1, day, 12) for day in range(1, 21)]
    rows = [["Trial 7"], [], ["day", "load", "typed", "ok"], ["", "(kN)"]]
    rows += [[day, 1.234, "2,5", True] for day in days] + [["Total", 24.68]]
    content = workbook(Notes=((0, 0), [["Made in", 2024]]), Data=((2, 1), rows), Spare=((0, 0), []))
    reading = read(content)
    day, load, typed, ok = reading.table.columns
    assert (reading.sheets, reading.used.sheet, reading.used.header_line) == (
        ("Notes", "Data", "Spare"),
        "Data",
        5,
    )
    assert day.values.tolist() == days
    assert (set(load.values), load.unit, set(typed.values), ok.kind) == ({1.234}, "kN", {2.5}, "category")
    with pytest.raises(DataError, match="is empty"):
        read(content, ReadOptions(sheet="Spare"))
    with pytest.raises(DataError, match="It has Notes, Data and Spare"):
        read(content, ReadOptions(sheet="Other"))


def test_an_open_document_sheet():
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def number(value):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    name = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    sheet = f'<table:table table:name="S">{row(name)}{row(number(1.5))}{row(number(2))}</table:table>'
    members = {
        "content.xml": f"<office:spreadsheet>{sheet}</office:spreadsheet>",
        "META-INF/manifest.xml": "<m/>",
    }
    content = archive(mimetype="application/vnd.oasis.opendocument.spreadsheet", **members)
    assert read(content).table["x"].values.tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b,c\n", "no rows of data"),
        (bytes(range(1, 128)) * 20, "binary"),
        (np.random.default_rng(0).bytes(3000), "not a workbook"),
        (b"\xfd7zXZ\x00", "Unpack"),
        (b"<html><table></table></html>", "web page"),
        (b'[{"a": 1}]', "JSON"),
        (workbook(A=((0, 0), [[1]]))[:-200], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (workbook(A=((0, 0), [])), "empty"),
        (workbook(A=((0, 0), [[1], *[[]] * 100_000, [None] * 5000 + [1]])), "limit is 50,000,000 cells"),
        (b"1," * 30_000, "limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match="There is no file"):
        read_table(tmp_path / "absent.csv")


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="51 rows of 2 columns"):
        read(b"1,2\n" * 51)
    with pytest.raises(DataError, match="Unpacked"):
        read(archive(**{"xl/workbook.xml": " " * 20_000}))


def test_progress_rises_to_one_and_can_cancel():
    content = b"x,y\n" + b"1.25,2.5\n" * 100_000
    shares = []
    read(content, progress=shares.append)
    assert shares == sorted(shares)
    assert len(set(shares)) > 5
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(content, progress=cancel)


def test_options_survive_json_and_are_checked(tmp_path):
    options = ReadOptions(separator="tab", keep_codes=("a",), kinds=(("b", "text"),))
    assert ReadOptions.from_dict(json.loads(json.dumps(options.to_dict()))) == options
    with pytest.raises(OptionError, match="no setting 'sep'"):
        ReadOptions.from_dict({"sep": ","})
    with pytest.raises(OptionError):
        read_table(tmp_path, separator="colon")


def test_the_keywords_of_read_table_are_the_options():
    _, *keywords = inspect.signature(read_table).parameters.values()
    assert [keyword.name for keyword in keywords] == [field.name for field in dataclasses.fields(ReadOptions)]
    assert all(
        keyword.kind is keyword.KEYWORD_ONLY and f"{keyword.name}:" in read_table.__doc__ for keyword in keywords
    )


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"sheet": "Data", "separator": "tab", "decimal": "comma", "date_order": "dmy", "uneven_rows": "skip"},
        {"header_line": 1, "first_line": 2, "last_line": 3, "missing": "void"},
        {"keep_codes": ["a", "b"], "drop_codes": "depth", "kinds": {"c": "text"}},
    ],
)
def test_read_table_passes_on_its_keywords(monkeypatch, keywords):
    spy = Mock()
    monkeypatch.setattr("descentlab.reading.reader.read", spy)
    read_table("plant.csv", **keywords)
    spy.assert_called_once_with("plant.csv", ReadOptions.from_dict(keywords))


def test_typographic_minus_signs_in_utf_8():
    rows = "".join(f"2021-03-{day:02},North,−{day}.5\n" for day in range(1, 21))
    assert read(f"Date,Site,Temp\n{rows}".encode()).table["Temp"].values[0] == -1.5
