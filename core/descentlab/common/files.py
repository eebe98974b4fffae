"""Writing files so that nothing is lost and text stays text."""

import errno
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from descentlab.common.errors import OptionError

# What our models and exports say of themselves near their start: as JSON, in a comment, and as ONNX's producer.
_OWN_START = re.compile(rb'"format": "descentlab-model"|exported by Descent Lab|^\x08.\x12\x0bDescent Lab')
# An exported workbook ends with these words, until a spreadsheet saves it again.
_OWN_END = b"exported by Descent Lab"
_START_BYTES = 1000
_PARTIAL = re.compile(r"\..+\.[0-9a-f]{8}\.partial")
# A partial file that is empty and newer than this may be about to be locked.
_LOCKING_SECONDS = 60
# A sign, digits and perhaps a unit: -3.5, +44 20 7946 or -5 °C. Such text calls no function and reads no cell.
_SIGNED_VALUE = re.compile(r"[-+][\d\s.,:/%+-]*(?:[eE][-+]?\d+)?(?:(?<=[\d ])(?:[^\W\d_]|[°/]){1,8})?")


class WouldReplace(OptionError):
    """Only `force` allows this file to be replaced."""


def check_replacing(path: Path, inputs: Iterable[Path] = (), force: bool = False) -> None:
    """The one rule for replacing a file, in the window, on the command line and in Python.

    One of the `inputs` or a read-only file is never replaced. A model or an export of ours can be made again, so it
    may be. Any other file is somebody's work, and needs `force`.
    """
    if not path.parent.is_dir():
        raise OptionError(f"There is no folder {path.parent}.")
    if not path.exists():
        return
    if not path.is_file():
        raise OptionError(f"{path.name} is a folder or a device, not a file. Choose another name.")
    if any(given.exists() and path.samefile(given) for given in inputs):
        raise OptionError(f"{path.name} is one of the files that this was made from. Choose another name.")
    if _is_read_only(path):
        raise OptionError(f"{path.name} is read-only. Choose another name.")
    if not (force or _can_be_made_again(path)):
        raise WouldReplace(f"{path.name} already exists, and may hold work of yours.")


def check_replacing_from_python(path: Path, force: bool) -> None:
    try:
        check_replacing(path, force=force)
    except WouldReplace as error:
        raise OptionError(f"{error} Choose another name, or pass force=True to replace it.") from None


def _is_read_only(path: Path) -> bool:
    # The system lets its administrator write anything, so the file's own mode is asked too.
    return not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK))


def _can_be_made_again(path: Path) -> bool:
    with hinting_to_close(), path.open("rb") as file:
        start = file.read(_START_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - len(_OWN_END), 0))
        return not start or _OWN_START.search(start) is not None or file.read() == _OWN_END


@contextmanager
def write_atomically(path: str | Path) -> Iterator[BinaryIO]:
    """An earlier file of this name stays whole until the new one is whole and on the disk."""
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
    remove_abandoned(target.parent)
    try:
        # Renaming asks only the folder's permission, and would replace a file that cannot be written.
        if target.exists() and _is_read_only(target):
            raise PermissionError(errno.EACCES, "The file is read-only")
        with partial.open("xb") as file:
            _lock(file)
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform != "win32":
                partial.replace(target)  # While it is still locked.
        if sys.platform == "win32":
            with hinting_to_close():
                partial.replace(target)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def hinting_to_close() -> Iterator[None]:
    """Windows says only "Access is denied" of a file that another program holds open."""
    try:
        yield
    except PermissionError as error:
        if sys.platform == "win32":
            error.strerror = f"{error.strerror}. If it is open in Excel or another program, close it and try again"
        raise


def remove_abandoned(folder: Path) -> None:
    """Remove the partial files that a killed program left behind. One that is being written is locked."""
    with suppress(OSError):
        for name in filter(_PARTIAL.fullmatch, os.listdir(folder)):  # noqa: PTH208 (a Path each is slow)
            with suppress(OSError):
                _remove_if_unlocked(folder / name)


def _remove_if_unlocked(partial: Path) -> None:
    facts = partial.lstat()
    if stat.S_ISREG(facts.st_mode) and (facts.st_size or time.time() - facts.st_mtime > _LOCKING_SECONDS):
        with partial.open("r+b") as file:
            is_free = _lock(file)
        if is_free:
            partial.unlink()


def _lock(file: BinaryIO) -> bool:
    """False if another has the lock. Windows needs none, as it refuses to delete an open file."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def inert(text: str) -> str:
    """Text for a CSV cell, which no spreadsheet will take for a formula."""
    if not text.lstrip().startswith(("=", "+", "-", "@")) or _SIGNED_VALUE.fullmatch(text.strip()):
        return text
    return f"'{text}"
