"""What python-calamine does not tell of an xlsx sheet: what is hidden, and how far it reaches before it is loaded."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from descentlab.reading.limits import check_bytes, exceeds_cells
from descentlab.reading.notes import quoted
from descentlab.reading.unpacking import pieces_of

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:(?P<letters>[A-Z]+)(?P<line>\d+)"')
# A cell that has only a format, or a formula that gives nothing, takes no room once it is loaded.
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c (?P<attributes>[^>]*?\br="(?P<letters>[A-Z]+)(?P<line>\d+)"[^>]*)(?<!/)>\s*'
    rb"(?:<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*)?<(?:\w+:)?(?:v(?: [^>/]*)?>[^<]|is>)"
)
_NOT_A_NUMBER = re.compile(rb'\bt="(?!n")')
_HIDDEN = re.compile(rb'<(?:\w+:)?(?P<tag>row|col) [^>]*\bhidden="(?:1|true)"[^>]*>')
_PLACE = re.compile(rb'\b(r|min|max)="(\d+)"')


@dataclass(frozen=True)
class Hidden:
    """Hidden lines, and ranges of hidden columns. Both are counted from 1."""

    lines: list[int] = field(default_factory=list)
    columns: list[range] = field(default_factory=list)


@dataclass(frozen=True)
class Oversize:
    """A sheet that is too large to load. It has at least `lines` and `columns`."""

    lines: int
    columns: int
    rows_with_numbers: int


@dataclass(frozen=True)
class _Survey:
    hidden: Hidden
    has_merges: bool


class XlsxSheets:
    """Looks through the XML of a workbook's sheets. It finds nothing in workbooks of other formats."""

    def __init__(self, archive: ZipFile | None, tick: Callable[[], None]) -> None:
        self._archive = archive
        self._tick = tick
        self._surveys: dict[str, _Survey] = {}
        sizes: Counter[str] = Counter()
        for member in archive.infolist() if archive else ():
            sizes[member.filename] += member.file_size  # Two members may have one name.
        self._sheet_sizes = {member: size for member, size in sizes.items() if member.startswith("xl/worksheets/")}
        self._shared_size = sum(sizes.values()) - sum(self._sheet_sizes.values())
        check_bytes(self._shared_size, "Unpacked, the workbook")
        self._check_truth(sizes.keys() - self._sheet_sizes.keys())
        self._members = _sheet_members(archive) if archive else {}

    def check_size(self, name: str) -> None:
        """Refuse to unpack too much for one sheet. Where its member is unknown, every sheet counts."""
        size = self._sheet_sizes.get(self._members.get(name, ""), sum(self._sheet_sizes.values()))
        check_bytes(self._shared_size + size, f"Unpacked, the sheet {quoted(name)}")
        is_known = self._members.get(name) in self._sheet_sizes
        self._check_truth({self._members[name]} if is_known else self._sheet_sizes.keys())

    def _check_truth(self, names: Set[str]) -> None:
        """python-calamine unpacks a member to its end, whatever size the archive states for it."""
        if self._archive is None:
            return
        for member in self._archive.infolist():
            if member.filename in names:
                deque(pieces_of(self._archive, member, self._tick), maxlen=0)

    def hidden(self, name: str) -> Hidden:
        return self._survey(name).hidden

    def may_have_merges(self, name: str) -> bool:
        return name not in self._members or self._survey(name).has_merges

    def _survey(self, name: str) -> _Survey:
        """One pass over a sheet, made once for all who ask."""
        if name in self._surveys:
            return self._surveys[name]
        hidden = Hidden()
        has_merges = False
        for piece in self._pieces(name):
            has_merges = has_merges or b"mergeCell" in piece
            if b'hidden="1"' not in piece and b'hidden="true"' not in piece:
                continue
            for found in _HIDDEN.finditer(piece):
                place = {key: int(number) for key, number in _PLACE.findall(found[0])}
                if found["tag"] == b"col":
                    hidden.columns.append(range(place[b"min"], place[b"max"] + 1))
                elif b"r" in place:
                    hidden.lines.append(place[b"r"])
        self._surveys[name] = _Survey(hidden, has_merges)
        return self._surveys[name]

    def oversize(self, name: str, opening_rows: int) -> Oversize | None:
        """Whether a sheet's values span too many cells. Rows with numbers are counted in the `opening_rows`."""
        # The declared size takes in cells that have only a format, so it can clear a sheet but not condemn it.
        declared = _DIMENSION.search(next(self._pieces(name), b""))
        if declared and not exceeds_cells(int(declared["line"]), _column_number(declared["letters"])):
            return None
        first_line = 0
        last_line = 0
        columns: set[int] = set()
        with_numbers = set()
        for piece in self._pieces(name):
            for attributes, letters, digits in _FILLED_CELL.findall(piece):
                line = int(digits)
                first_line = first_line or line
                last_line = max(last_line, line)
                columns.add(_column_number(letters))
                if line < first_line + opening_rows and not _NOT_A_NUMBER.search(attributes):
                    with_numbers.add(line)
            width = max(columns) - min(columns) + 1 if columns else 0
            if exceeds_cells(last_line, width):
                return Oversize(last_line, width, len(with_numbers))
        return None

    def _pieces(self, name: str) -> Iterator[bytes]:
        if self._archive is not None and name in self._members:
            yield from cut_between_rows(self._archive, self._members[name], self._tick)


def cut_between_rows(archive: ZipFile, member: str, tick: Callable[[], None]) -> Iterator[bytes]:
    """The XML of a sheet, in pieces."""
    rest = b""
    for chunk in pieces_of(archive, archive.getinfo(member), tick):
        rows, row_end, following = chunk.rpartition(b"row>")
        yield rest + (rows + row_end if row_end else chunk)
        rest = following if row_end else b""
    yield rest


def _sheet_members(archive: ZipFile) -> dict[str, str]:
    """The member of the archive that holds each sheet."""
    members = set(archive.namelist())
    book = "xl/workbook.xml"
    links = "xl/_rels/workbook.xml.rels"
    if not {book, links} <= members:
        return {}
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(links))}
    found = {}
    for sheet in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        member = str(PurePosixPath("/xl", targets.get(link, ""))).lstrip("/")
        if member in members:
            found[sheet.get("name", "")] = member
    return found


@lru_cache(maxsize=1 << 14)
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
