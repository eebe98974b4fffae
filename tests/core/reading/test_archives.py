"""Tables within gzip and zip, and files that unpack to too much."""

import gzip
import io
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest
import xlsxwriter
from packed_files import mat, npz, one_mat_worker, write_every_kind, zipped  # noqa: F401

import descentlab as dl
from descentlab.common.cancelling import Cancelled
from descentlab.reading import unpacking
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import SUFFIXES, read

pytestmark = pytest.mark.usefixtures("one_mat_worker")

TEXT = b"a,b\n1,2\n3,4\n"
OTHER = b"c,d\n5,6\n7,8\n"
MEGABYTE = 1 << 20
SHEET = "xl/worksheets/sheet1.xml"


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([["a", "b"], [1, 2], [3, 4]]):
            sheet.write_row(line, 0, row)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TEXT),
        gzip.compress(TEXT[:6]) + gzip.compress(TEXT[6:]),
        gzip.compress(workbook()),
        gzip.compress(npz(a=[1, 3], b=[2, 4])),
        zipped({"d/t.csv": TEXT, "d/": "", "__MACOSX/d/._t.csv": "x", "d/.DS_Store": "x", "Thumbs.db": "x"}),
        zipped({"README.txt": "Words", "plot.png": "x", "~$t.xlsx": "x", "t.xlsx": workbook()}),
        zipped({"in.zip": zipped({"t.csv.gz": gzip.compress(TEXT)})}),
        zipped({"t.mat": mat(a=[1, 3], b=[2, 4])}, zipfile.ZIP_STORED),
    ],
    ids=lambda _: "",
)
def test_any_table_may_be_packed(content):
    assert read(content).table["b"].values.tolist() == [2, 4]


def test_a_large_gzip_is_read_whole_once_it_has_been_measured(monkeypatch):
    monkeypatch.setattr(unpacking, "_KEPT_ON_TRUST", 5)
    assert read(gzip.compress(TEXT)).table.n_rows == 2


def test_several_members_are_asked_about_at_each_layer():
    content = zipped({"t.csv": TEXT, "in.zip": zipped({"x/u.csv": OTHER, "v.csv": TEXT})})
    with pytest.raises(dl.AmbiguousData, match=r"t\.csv and in\.zip") as outer:
        read(content)
    with pytest.raises(dl.AmbiguousData) as inner:
        read(content, dict(outer.value.choices)["in.zip"])
    reading = read(content, dict(inner.value.choices)["in.zip/x/u.csv"])
    assert (reading.table.columns[0].name, reading.members) == ("c", ("in.zip/x/u.csv", "in.zip/v.csv"))
    assert read(zipped({"x/u.csv": OTHER, "v.csv": TEXT}), ReadOptions(member="u.csv")).used.member == "x/u.csv"
    with pytest.raises(dl.DataError, match=r'no file "w\.csv"'):
        read(content, ReadOptions(member="w.csv"))


def with_flag_of_encryption(content):
    at = content.rindex(b"PK\x01\x02") + 8
    return content[:at] + b"\x01" + content[at + 1 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(TEXT)[:-9], "damaged or incomplete"),
        (zipped({"t.csv": TEXT})[:-9], "damaged or incomplete"),
        (zipped({}), "it is empty"),
        (zipped({"word/document.xml": "<a/>"}), "holds no table"),
        (zipped({"t.csv": TEXT}, zipfile.ZIP_BZIP2), "Unpack it first"),
        (with_flag_of_encryption(zipped({"t.csv": TEXT})), "password"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(TEXT)))), "more than 3 times"),
        (gzip.compress(b"t.csv".ljust(257, b"\0") + b"ustar\0".ljust(255, b"\0")), "Unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(content, cause):
    with pytest.raises(dl.DataError, match=cause):
        read(content)


def test_damage_anywhere_gives_a_table_or_a_sentence(tmp_path):
    random = np.random.default_rng(0)
    files = [path.read_bytes() for path in write_every_kind(tmp_path).values()]
    cells = np.array([["a", "b"], [1.0, "x"], [2.0, "y"]], object)
    files += [mat(False, s={"v": [1.0, 2], "w": np.array(["ab", "cd"])}, c=cells)] * 2
    refused = 0
    for content in files:
        for _ in range(25):
            damaged = np.frombuffer(content, np.uint8).copy()
            damaged[random.integers(len(damaged), size=3)] = random.choice([0, 1, 14, 127, 255], 3)
            try:
                read(damaged[: random.choice([len(damaged)] * 3 + [random.integers(len(damaged))])].tobytes())
            except dl.DataError:
                refused += 1
    assert refused > 150


def test_unpacking_can_be_cancelled():
    calls = []

    def cancel(_):
        calls.append(None)
        if len(calls) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(gzip.compress(bytes(4 * MEGABYTE), 1), progress=cancel)


def test_every_kind_trains_and_is_predicted(tmp_path):
    for name, path in write_every_kind(tmp_path).items():
        assert path.suffix in SUFFIXES
        if not name.startswith(("two", "japanese")):
            table = dl.read_table(path)
            model = dl.train(dl.prepare(table, coding="plain"), hidden=(), decay=0).model
            assert model.predict(path) == pytest.approx(table.columns[-1].values, abs=1e-6), name


def deflated_zeros(start, megabytes):
    """After a full flush each block stands alone, so one can be repeated."""
    packer = zlib.compressobj(9, wbits=-15)
    opening = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(bytes(MEGABYTE)) + packer.flush(zlib.Z_FULL_FLUSH)
    return opening + block * megabytes + packer.flush()


def zip_bomb(members, name, stated_size=None):
    """The member goes on with 3,000 MB of zeros. Its checksum is right for the part that an honest one would have."""
    honest = members[name]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for other, member in (members | {name: deflated_zeros(honest, 3000)}).items():
            archive.writestr(other, member)
        entry = archive.getinfo(name)
        entry.compress_type = zipfile.ZIP_DEFLATED
        entry.file_size = stated_size or len(honest)
        entry.CRC = zlib.crc32(honest)
    return content.getvalue()


def mat_bomb(stated_size, rows):
    opening = struct.pack("<IIIIIIIIiiHH4s", 14, stated_size, 6, 8, 6, 0, 5, 8, rows, 1, 1, 1, b"x")
    packed = b"\x78\x9c" + deflated_zeros(opening + struct.pack("<II", 9, 8 * rows), 3000)
    return mat()[:128] + struct.pack("<II", 15, len(packed)) + packed


def ods(rows, columns):
    """As spreadsheets do, it repeats an empty cell to the sheet's far corner."""
    filled = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    sheet = f'<table:table-row table:number-rows-repeated="{rows}">{filled}{empty}</table:table-row>'
    sheet += f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row>'
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    content = f'<office:spreadsheet><table:table table:name="S">{sheet}</table:table></office:spreadsheet>'
    return zipped(members | {"content.xml": content})


def test_empty_repeats_do_not_count_against_the_limit():
    assert read(ods(4000, 3)).table.n_rows == 4000


CAPPED = """
import resource, sys
import descentlab as dl
dl.read_table(sys.argv[1])
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 200_000_000,) * 2)
for path in sys.argv[2:]:
    try:
        print("read", dl.read_table(path).n_rows)
    except dl.DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_what_unpacks_past_the_limit_is_refused_under_a_cap_on_memory(tmp_path):
    book = zipfile.ZipFile(io.BytesIO(workbook()))
    parts = {name: book.read(name) for name in book.namelist()}
    array = zipfile.ZipFile(io.BytesIO(npz(a=[1, 2]))).read("a.npy")
    bombs = [
        (zipped({"t.csv.gz": gzip.compress(b"")[:10] + deflated_zeros(TEXT, 3000)}), "more than the limit of 1,000 MB"),
        (zip_bomb({"t.csv": TEXT}, "t.csv", 3000 * MEGABYTE), "limit is 1,000 MB"),
        (zip_bomb({"t.csv": TEXT}, "t.csv"), "damaged"),
        (gzip.compress(zipped({"in.zip": zip_bomb({"t.csv": TEXT}, "t.csv", 3000 * MEGABYTE)})), "limit is 1,000 MB"),
        (zip_bomb({"a.npy": array}, "a.npy"), "damaged"),
        (zip_bomb({"a.npy": array}, "a.npy", 3000 * MEGABYTE), "limit is 1,000 MB"),
        (zip_bomb(parts, SHEET, 3000 * MEGABYTE), "limit is 1,000 MB"),
        *((zip_bomb(parts, name), "damaged") for name in (SHEET, "xl/workbook.xml", "xl/sharedStrings.xml")),
        (gzip.compress(b"1\n" * MEGABYTE) * 400, "limit of 50,000,000 cells"),
        (ods(1_000_000, 90), "limit of 50,000,000 cells"),
        (mat_bomb(3000 * MEGABYTE, 10), "limit is 1,000 MB"),
        (mat_bomb(900_000_000, 100_000_000), "limit is 50,000,000 cells"),
        (mat_bomb(128, 10), "not as long as it says"),
    ]
    paths = [tmp_path / str(place) for place in range(len(bombs) + 1)]
    for path, content in zip(paths, [workbook(), *(bomb for bomb, _ in bombs)], strict=True):
        path.write_bytes(content)
    done = subprocess.run([sys.executable, "-c", CAPPED, *map(str, paths)], capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    for said, (_, cause) in zip(done.stdout.splitlines(), bombs, strict=True):
        assert cause in said
