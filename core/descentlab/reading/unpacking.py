"""Takes a table's bytes out of gzip and zip files. No size that an archive states is believed."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from descentlab.common.errors import DataError
from descentlab.reading.limits import check_bytes, check_unpacked
from descentlab.reading.notes import Notes, listed, quoted

GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
_EMPTY_ZIP = b"PK\x05\x06"
_ENCRYPTED = 0x1  # A bit among a member's flags.
_BYTES_AT_ONCE = 1 << 20
# Beyond this, what comes out is only counted, and it is unpacked again once it is known to be within the limit.
_KEPT_ON_TRUST = 32_000_000
# A gzip in a zip in a zip is as far as honest files go. An archive can be made to hold itself.
_MOST_LAYERS = 3
MOST_CHOICES = 40
_NAMES_LISTED = 8
_LEFT_BY_THE_SYSTEM = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_NO_TABLE = re.compile(
    r"(readme|licen[sc]e|copying|changelog|citation)(\.txt)?"
    r"|.*\.(pdf|docx?|pptx?|rtf|md|rst|tex|bib|html?|xml|rels|json|ya?ml|png|jpe?g|gif|svg|tiff?|bmp|fig|py|ipynb|m|r"
    r"|names|exe|dll)",
    re.IGNORECASE,
)

Tick = Callable[[], None]


class Unpacked(NamedTuple):
    content: bytes
    member: str | None = None  # Its path, through any archives that lie one within another.
    members: tuple[str, ...] = ()  # Those that could be read in its place.


def unpacked(content: bytes, notes: Notes, tick: Tick) -> Unpacked:
    """The table within any layers of gzip and zip. Other files, and workbooks, come back as they are."""
    found = Unpacked(content)
    for _ in range(_MOST_LAYERS + 1):
        with explained("archive"):
            if found.content.startswith(GZIP):
                found = found._replace(content=_gunzipped(found.content, tick))
            elif found.content.startswith((ZIP, _EMPTY_ZIP)) and _is_archive_of_files(found.content):
                found = _from_zip(found, notes, tick)
            else:
                return found
    raise DataError(f"The file is packed more than {_MOST_LAYERS} times over. Unpack it first.")


def is_npz(content: bytes) -> bool:
    """NumPy's file of several arrays is a zip archive of nothing else."""
    if not content.startswith(ZIP):
        return False
    names = open_zip(content).namelist()
    return all(name.endswith(".npy") and "/" not in name for name in names)


def open_zip(content: bytes) -> ZipFile:
    with explained("workbook or zip archive"):
        return ZipFile(io.BytesIO(content))


def member_bytes(archive: ZipFile, member: ZipInfo, tick: Tick) -> bytes:
    check_bytes(member.file_size, f"Unpacked, {quoted(member.filename)}")
    return _gathered(lambda: pieces_of(archive, member, tick))


def pieces_of(archive: ZipFile, member: ZipInfo, tick: Tick) -> Iterator[bytes]:
    """Raises DataError as soon as a member turns out to be longer than it says."""
    if member.flag_bits & _ENCRYPTED:
        raise DataError(f"{quoted(member.filename)} is protected by a password. Unpack it first.")
    # zipfile sets no bound on what one step of any other method gives.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise DataError(f"{quoted(member.filename)} is packed by a method that cannot be read here. Unpack it first.")
    # zipfile stops at the stated size, and would never see what lies beyond it.
    longer = copy(member)
    longer.file_size += 1
    with archive.open(longer) as stream:
        size = 0
        for piece in _pieces(stream, tick):
            size += len(piece)
            if size > member.file_size:
                raise BadZipFile(f"{member.filename} is longer than it says")
            yield piece


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except MemoryError:
        raise DataError(f"There is not enough memory to unpack the {what}.") from None
    except (BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError, OverflowError) as error:
        raise DataError(f"The {what} is damaged or incomplete ({error}).") from error


def _pieces(stream: IO[bytes] | gzip.GzipFile, tick: Tick) -> Iterator[bytes]:
    while piece := stream.read(_BYTES_AT_ONCE):
        tick()
        yield piece


def _gunzipped(content: bytes, tick: Tick) -> bytes:
    return _gathered(lambda: _pieces(gzip.GzipFile(fileobj=io.BytesIO(content)), tick))


def _gathered(unpack: Callable[[], Iterator[bytes]]) -> bytes:
    """All the pieces, unless they have too many bytes or, as text, too many lines."""
    kept = io.BytesIO()
    size = 0
    lines = 0
    for piece in unpack():
        size += len(piece)
        lines += 0 if b"\0" in piece else piece.count(b"\n")
        check_unpacked(size, lines)
        if size <= _KEPT_ON_TRUST:
            kept.write(piece)
    if size > _KEPT_ON_TRUST:
        kept = io.BytesIO()
        kept.writelines(unpack())
    return kept.getvalue()


def _is_archive_of_files(content: bytes) -> bool:
    names = open_zip(content).namelist()
    is_workbook = any(name == "content.xml" or name.lower().startswith("xl/") for name in names)
    return not is_workbook and not is_npz(content)


def _from_zip(outer: Unpacked, notes: Notes, tick: Tick) -> Unpacked:
    archive = open_zip(outer.content)
    prefix = f"{outer.member}/" if outer.member else ""
    files = {
        prefix + member.filename: member
        for member in archive.infolist()
        if member.file_size and not _LEFT_BY_THE_SYSTEM.search(member.filename)
    }
    tables = [name for name in files if not _NO_TABLE.fullmatch(PurePosixPath(name).name)]
    name = _asked_for(list(files), notes, outer.member) or _only_table(tables, list(files), notes)
    if notes.options.member is None and len(files) > 1:
        notes.add(f"Read {quoted(name)}, the only table among the {len(files):,} files of the archive.")
    others = tuple(dict.fromkeys([*tables, name]))
    return Unpacked(member_bytes(archive, files[name], tick), name, others if len(others) > 1 else outer.members)


def _asked_for(names: list[str], notes: Notes, outer: str | None) -> str | None:
    wanted = notes.options.member
    if wanted is None or wanted == outer:
        return None
    matches = [name for name in names if f"{wanted}/".startswith(f"{name}/")]
    matches = matches or [name for name in names if PurePosixPath(name).name == wanted]
    if len(matches) != 1:
        raise DataError(f"The archive has no file {quoted(wanted)}. It has {listed(names or ['none'], _NAMES_LISTED)}.")
    return matches[0]


def _only_table(tables: list[str], files: list[str], notes: Notes) -> str:
    if not tables:
        holds = f"only {listed(files, _NAMES_LISTED)}" if files else "it is empty"
        raise DataError(f"The zip archive holds no table: {holds}.")
    if len(tables) > 1:
        raise notes.question(
            f"The archive holds {len(tables):,} files that may be tables: {listed(tables, _NAMES_LISTED)}. "
            "Choose the member to read.",
            {name: {"member": name} for name in tables[:MOST_CHOICES]},
        )
    return tables[0]
