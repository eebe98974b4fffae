"""Opens a file: unpacks it, tells its format from its content, and decodes it where it is text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.common.errors import DataError
from descentlab.common.files import hinting_to_close
from descentlab.reading.encodings import ASSUMED, checked_encoding, preview, previews, sample_of, title_of
from descentlab.reading.limits import check_bytes, check_cells
from descentlab.reading.notes import Notes, quoted
from descentlab.reading.options import AmbiguousData
from descentlab.reading.signatures import NPY, check_may_be_text, is_arff, is_mat
from descentlab.reading.table import Column
from descentlab.reading.text.lines import Lines
from descentlab.reading.unpacking import ZIP, is_npz, unpacked
from descentlab.reading.workbook.sheets import is_workbook

_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_CHARACTERS_LOOKED_AT = 10_000
# Text may have a stray control character, and rather more NULs as padding. Binary data have many.
_MOST_CONTROL_SHARE = 0.02
_MOST_NUL_SHARE = 0.3
_OPENING_BYTES = 30_000  # Enough for the line of names, and for any preamble above it.
NOT_UNICODE = "The file is not Unicode"  # How the note on an assumed encoding begins.
_HOW_TO_CHOOSE = "choose the encoding in which its words come right"


@dataclass(frozen=True, eq=False)
class Typed:
    """Columns that came with their names and types. `lines` has each row's line or, in an array, its place from 1."""

    columns: list[Column]
    lines: Indices
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wrapping:
    """What lay between a file's bytes and its content."""

    member: str | None = None
    members: tuple[str, ...] = ()
    encoding: str | None = None
    sample: bytes = b""  # Some words that show whether the encoding is right.
    doubt: bytes = b""  # The start of the text, if its encoding was only assumed.


class UnknownEncoding(AmbiguousData):
    """The text is in none of the encodings that were tried. `opening` is its start."""

    opening = b""


Content = Lines | Typed | bytes


def open_source(
    source: str | Path | bytes, notes: Notes, progress: Callable[[float], None], width: int = 0
) -> tuple[Content, Wrapping]:
    """The lines of a text, typed columns, or the bytes of a workbook. `width` is as `Chooser` takes it."""

    def tick() -> None:
        progress(0)

    tick()
    content = source if isinstance(source, bytes) else load(Path(source))
    check_bytes(len(content), "The data")
    content, member, members = unpacked(content, notes, tick)
    wrapping = Wrapping(member, members)
    if content.startswith(NPY) or is_npz(content) or (is_mat(content) and not is_workbook(content)):
        return _from_arrays(content, notes, tick, width), wrapping
    if is_workbook(content):
        return content, wrapping
    sample = sample_of(content)
    # Each form of a large file is let go as soon as the next is made.
    text, encoding = decode(content, sample, notes)
    doubt = content[:_OPENING_BYTES] if encoding == ASSUMED else b""
    del content
    wrapping = replace(wrapping, encoding=encoding, sample=sample, doubt=doubt)
    if is_arff(text):
        from descentlab.reading.arff import read_arff

        return Typed(*read_arff(text, notes, progress)), wrapping
    lines = Lines(text, tick)
    if not lines.count:
        raise DataError("The file is empty.")
    check_cells(lines.count, 1)
    return lines, wrapping


def load(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Choose a file in it.")
        check_bytes(path.stat().st_size, "The file")
        with hinting_to_close():
            return path.read_bytes()
    except FileNotFoundError:
        raise DataError(f"There is no file {path}.") from None
    except OSError as error:
        raise DataError(f"{path} cannot be opened: {error.strerror}.") from error


def _from_arrays(content: bytes, notes: Notes, tick: Callable[[], None], width: int) -> Typed:
    from descentlab.reading.arrays.choosing import Chooser
    from descentlab.reading.arrays.joining import joined
    from descentlab.reading.arrays.matlab import read_mat
    from descentlab.reading.arrays.npy import read_npy, read_npz

    is_matlab = not content.startswith((NPY, ZIP))
    if is_matlab:
        variables = read_mat(content, tick)
    else:
        variables = read_npy(content) if content.startswith(NPY) else read_npz(content, tick)
    chosen = Chooser(variables, notes, is_matlab=is_matlab, width=width).choose()
    rows = np.arange(1, chosen.samples.length + 1, dtype=np.int32)
    return Typed(joined(chosen.samples, notes), rows, chosen.label, chosen.offers)


def decode(content: bytes, sample: bytes, notes: Notes) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    check_may_be_text(content)
    asked = notes.options.encoding
    decoded = _in_encoding(content, asked) if asked else _in_likeliest_encoding(content)
    if _is_binary(decoded[0] if decoded else content[:_CHARACTERS_LOOKED_AT].decode("latin-1")):
        raise DataError(
            "The file holds binary data: it is not a workbook, nor text. Save it as CSV in UTF-8, or as xlsx."
        )
    if decoded is None:
        tried = title_of(asked) if asked else f"Unicode, nor in {title_of(ASSUMED)}"
        others = [(label, other) for other, label in previews(sample).items() if other not in (asked, ASSUMED)]
        choices = tuple((label, replace(notes.options, encoding=other)) for label, other in others)
        question = UnknownEncoding(f"The file is not text in {tried}. Save it as UTF-8, or {_HOW_TO_CHOOSE}.", choices)
        question.opening = content[:_OPENING_BYTES]
        raise question
    text, encoding = decoded
    if not asked and encoding == ASSUMED:
        notes.add(
            f"{NOT_UNICODE}, so its encoding was assumed to be {title_of(ASSUMED)}, which gives "
            f"{quoted(preview(sample, ASSUMED) or '')}. If that is garbled, {_HOW_TO_CHOOSE}."
        )
    elif asked and not asked.startswith("utf") and not content.isascii() and _in_encoding(content, "utf-8"):
        text_of_note = f"Read the file as {title_of(asked)}, as was asked, but it seems to be in UTF-8."
        notes.add(text_of_note, "Read as UTF-8", encoding=None)
    return text, encoding


def _in_encoding(content: bytes, encoding: str) -> tuple[str, str] | None:
    try:
        return content.decode(encoding), encoding
    except UnicodeError:
        return None


def _in_likeliest_encoding(content: bytes) -> tuple[str, str] | None:
    from charset_normalizer import from_bytes

    # However garbled the text looks, it is kept: a person then sees that, and corrects it.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", ASSUMED], threshold=np.inf)
    # `best()` would rank Windows-1252 first for UTF-8 numbers with typographic minus signs.
    match = min(matches, key=lambda match: match.encoding == ASSUMED, default=None)
    return None if match is None else (str(match), checked_encoding(match.encoding))


def _is_binary(text: str) -> bool:
    start = text[:_CHARACTERS_LOOKED_AT].rstrip("\0")
    has_many_controls = len(_CONTROL.findall(start)) > _MOST_CONTROL_SHARE * len(start)
    return has_many_controls or start.count("\0") > _MOST_NUL_SHARE * len(start)
