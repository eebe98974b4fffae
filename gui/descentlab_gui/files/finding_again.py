"""A table that was chosen by its lines is found by its names once the file has changed, since lines move."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from descentlab.common.errors import DataError
from descentlab.reading.options import AmbiguousData, Reading, ReadOptions
from descentlab.reading.reader import read

_LEAST_SHARE_OF_NAMES = 0.5  # A table with more of the old names than this is the same one, with columns changed.


class Changed(AmbiguousData):
    """The file can be read, but perhaps no longer by the lines that were chosen."""


def found_again(path: Path, old: Reading, asked: ReadOptions, progress: Callable[[float], None]) -> ReadOptions | None:
    """The options for the same table where it now lies. None if the file's lines may be taken as they were."""
    start = asked.header_line or asked.first_line
    if start is None or old.is_typed or not path.is_file():
        return None
    afresh = replace(asked, header_line=None, first_line=None, last_line=None)
    candidates = _each_table(path, afresh, progress)

    def attempt(options: ReadOptions) -> Reading | None:
        with suppress(DataError):
            return read(path, options, progress=progress)
        return None

    def likeness(reading: Reading | None) -> float:
        names = {column.name for column in old.table.columns}
        return len(names & {column.name for column in reading.table.columns}) / len(names) if reading else 0.0

    has_several = len(candidates) > 1
    if not has_several and likeness(attempt(asked)) > _LEAST_SHARE_OF_NAMES:
        return None
    tried = [(options, attempt(options)) for options in candidates]
    whole, reading = max(tried, key=lambda pair: likeness(pair[1]))
    if reading is None or likeness(reading) <= _LEAST_SHARE_OF_NAMES:
        raise Changed(
            f"{path.name} has changed, and the table that began on line {start:,} is not there under the same names.",
            (("Look for a table", afresh), (f"Read from line {start:,}", asked)),
        )
    found = reading.used
    if old.used.header_line and found.header_line:
        return _moved(path, asked, found.header_line - old.used.header_line, whole, found)
    return _moved(path, asked, (found.first_line or start) - start, whole, found)


def _each_table(path: Path, afresh: ReadOptions, progress: Callable[[float], None]) -> list[ReadOptions]:
    """A file that holds several tables says so by asking which is meant."""
    with suppress(DataError):
        try:
            read(path, afresh, progress=progress)
        except AmbiguousData as question:
            return [each for _, each in question.choices if each.header_line is not None] or [afresh]
    return [afresh]


def _moved(path: Path, asked: ReadOptions, shift: int, whole: ReadOptions, found: ReadOptions) -> ReadOptions:
    """Lines that were set within the table move with it. `whole` reads all of it, as it was `found`."""
    to_its_end = replace(
        asked,
        header_line=asked.header_line and asked.header_line + shift,
        first_line=asked.first_line and asked.first_line + shift,
        last_line=whole.last_line,
    )
    if asked.last_line is None or (last := asked.last_line + shift) >= (found.last_line or 0):
        return to_its_end
    raise Changed(
        f"{path.name} has changed, and the table goes on below line {last:,}, where its data ended.",
        (("Read to the end", to_its_end), (f"Stop at line {last:,}", replace(to_its_end, last_line=last))),
    )
