"""Hands a MATLAB file to SciPy one variable at a time, each once its size is known to be within the limits.

Only the worker of `matlab` imports this. The layout of the tags is from MathWorks' "MAT-File Format".
"""

import math
import struct
import sys
import warnings
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

from numpy.exceptions import ComplexWarning
from scipy.io.matlab import loadmat, matfile_version, whosmat

from descentlab.reading.arrays.array import Unusable
from descentlab.reading.limits import MAX_BYTES, MAX_CELLS, check_bytes

_HEADER_BYTES = 128
_TAG_BYTES = 8
_COMPRESSED = 15
# A variable's dimensions and name lie within this many bytes of its start.
_OPENING_BYTES = 1024
# A stored byte may become a double, and is copied a few times on its way back.
_MEMORY_PER_BYTE = 40


class Oversize(NamedTuple):
    """Stands for a variable that was not unpacked."""

    shape: tuple[int, ...]


class _Stored(NamedTuple):
    data: memoryview  # With its tag.
    is_compressed: bool
    opening: bytes  # Unpacked.
    size: int  # Unpacked, by its own account.

    def unpacked(self) -> bytes | memoryview:
        if not self.is_compressed:
            return self.data
        stream = zlib.decompressobj()
        unpacked = stream.decompress(self.data[_TAG_BYTES:], self.size + 1)
        if len(unpacked) > self.size or not stream.eof:
            raise ValueError("a compressed variable is not as long as it says")
        return unpacked


def loaded(content: bytes) -> Iterator[tuple[str, Any]]:
    """Each variable's name, and its value as `loadmat` gives it."""
    if matfile_version(BytesIO(content))[0] == 0:  # Format 4 has no compression, and no arrays within arrays.
        yield from _load(content)
        return
    header = content[:_HEADER_BYTES]
    is_little_endian = header.endswith(b"IM")
    stored = list(_stored(memoryview(content), struct.Struct("<II" if is_little_endian else ">II")))
    size = sum(variable.size for variable in stored)
    check_bytes(size, "Unpacked, the file")
    _cap_memory(MAX_BYTES + _MEMORY_PER_BYTE * size)
    for variable in stored:
        name, shape = _declared(header + variable.opening[: variable.size])
        if math.prod(shape) > MAX_CELLS:
            yield name, Oversize(shape)
            continue
        try:
            yield from _load(header + variable.unpacked(), "utf-16-le" if is_little_endian else "utf-16-be")
        except TypeError as error:
            # MATLAB counts an emoji as two characters, and SciPy then finds the text too short.
            if "buffer is too small" not in str(error):
                raise
            yield name, Unusable(name, "holds text that is damaged or has emoji. Save it without that text")


def _stored(content: memoryview, tag: struct.Struct) -> Iterator[_Stored]:
    start = _HEADER_BYTES
    while start < len(content):
        kind, size = tag.unpack_from(content, start)
        if not size:
            raise ValueError("a variable has no length")
        data = content[start : start + _TAG_BYTES + size]
        start += _TAG_BYTES + size
        opening = bytes(data[:_OPENING_BYTES])
        if kind == _COMPRESSED:
            opening = zlib.decompressobj().decompress(data[_TAG_BYTES:], _OPENING_BYTES)
        yield _Stored(data, kind == _COMPRESSED, opening, _TAG_BYTES + tag.unpack_from(opening)[1])


def _declared(opening: bytes) -> tuple[str, tuple[int, ...]]:
    try:
        name, shape, _ = whosmat(BytesIO(opening), chars_as_strings=False)[0]
    except TypeError:  # An object such as a table declares no shape.
        return "", ()
    return name, shape


def _load(content: bytes, codec: str | None = None) -> Iterator[tuple[str, Any]]:
    settings = {"uint16_codec": codec} if codec else {}
    with warnings.catch_warnings(action="ignore"):
        # Only `mat_dtype` tells logicals from numbers, but it would drop imaginary parts.
        warnings.simplefilter("error", ComplexWarning)
        try:
            found = loadmat(BytesIO(content), mat_dtype=True, **settings)
        except ComplexWarning:
            found = loadmat(BytesIO(content), **settings)
    # The others are the header, and the insides of objects.
    return ((name, value) for name, value in found.items() if not name.startswith("__"))


def _cap_memory(size: int) -> None:
    """`whosmat` does not see the shapes within a cell or a struct, and `loadmat` believes them."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (size if most == resource.RLIM_INFINITY else min(size, most), most))
