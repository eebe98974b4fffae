"""Parses MAT-files of level 5, which `save` writes for -v6 and -v7, after MathWorks' "MAT-File Format".

SciPy's reader is not used, because one wrong byte can make it crash the process, and because the limits must be
checked before a variable is unpacked.
"""

import math
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.reading.limits import MAX_CELLS, check_bytes, exceeds_cells

_HEADER_BYTES = 128
_TAG_BYTES = 8
# The types of a data element.
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_CHARACTERS = {1: "u1", 2: "u1", 4: "u2", 17: "u2", 18: "u4"}
_MATRIX = 14
_COMPRESSED = 15
_UTF8 = 16
# The classes of an array, and its flags.
_CELL = 1
_STRUCT = 2
_OBJECT = 3
_CHAR = 4
_SPARSE = 5
_NUMERIC = range(6, 16)
_OPAQUE = 17
_CLASS_BITS = 0xFF
_LOGICAL = 0x200
_COMPLEX = 0x800
# A variable's flags, dimensions and name lie within this many bytes of its start.
_OPENING_BYTES = 1024
_BYTES_AT_ONCE = 1 << 20
_DEEPEST = 30
_CHARACTER_BYTES = 4  # As NumPy holds them.


@dataclass(frozen=True, eq=False)
class Struct:
    """For each field, its value in each element of the struct."""

    fields: dict[str, list["Value"]]


@dataclass(frozen=True)
class Other:
    """What is not read: an object, or a function. `kind` is its class."""

    kind: str


@dataclass(frozen=True)
class Oversize:
    shape: tuple[int, ...]


# A cell array has objects, and a char array has a string for each row.
Value = NDArray[Any] | Struct | Other | Oversize


class _Element(NamedTuple):
    type: int
    data: memoryview


class _Opening(NamedTuple):
    flags: int
    shape: tuple[int, ...]
    name: str

    @property
    def is_oversize(self) -> bool:
        return exceeds_cells(math.prod(self.shape), 1)


class MatFile:
    """Damage raises ValueError, IndexError, struct.error or zlib.error."""

    def __init__(self, content: bytes, tick: Callable[[], None]) -> None:
        self._order = "<" if content[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
        self._body = memoryview(content)[_HEADER_BYTES:]
        self._tick = tick
        self._sparse_cells = 0

    def variables(self) -> Iterator[tuple[str, Value]]:
        check_bytes(sum(map(self._unpacked_size, self._elements(self._body))), "Unpacked, the file")
        for element in self._elements(self._body):
            if element.type != _COMPRESSED:
                yield self._matrix(element, 0)
                continue
            start = _inflated(element.data, _OPENING_BYTES, self._tick)[_TAG_BYTES:]
            opening = self._opening(self._elements(start)) if start else None
            if opening and opening.is_oversize:
                yield opening.name, Oversize(opening.shape)
            else:
                whole = _inflated(element.data, self._unpacked_size(element), self._tick, is_all=True)
                yield self._matrix(_next(self._elements(whole)), 0)

    def _unpacked_size(self, element: _Element) -> int:
        if element.type != _COMPRESSED:
            return len(element.data)
        _, size = struct.unpack(self._order + "II", _inflated(element.data, _TAG_BYTES, self._tick))
        return _TAG_BYTES + int(size)

    def _elements(self, data: memoryview) -> Iterator[_Element]:
        at = 0
        while at < len(data):
            kind, size = struct.unpack_from(self._order + "II", data, at)
            # An element of up to four bytes has its size and its type in one word, and its data in the other.
            if small_size := kind >> 16:
                yield _Element(kind & 0xFFFF, data[at + 4 : at + _TAG_BYTES][:small_size])
                at += _TAG_BYTES
                continue
            at += _TAG_BYTES
            if not kind:
                raise ValueError("a part of it has no type")
            yield _Element(kind, data[at : at + size])
            at += size if kind == _COMPRESSED else size + -size % _TAG_BYTES

    def _opening(self, parts: Iterator[_Element]) -> _Opening:
        flags = int(self._numbers(_next(parts))[0])
        # An object of the newer kind, such as a table, has no dimensions here.
        shape = () if flags & _CLASS_BITS == _OPAQUE else tuple(map(int, self._numbers(_next(parts))[:_DEEPEST]))
        if min(shape, default=0) < 0:
            raise ValueError("an array has a negative size")
        return _Opening(flags, shape, _name(_next(parts).data))

    def _matrix(self, element: _Element, depth: int) -> tuple[str, Value]:
        self._tick()
        if element.type != _MATRIX or depth > _DEEPEST:
            raise ValueError("an array is not where one should be")
        if not element.data:
            return "", np.empty((0, 0))
        parts = self._elements(element.data)
        opening = self._opening(parts)
        return opening.name, self._value(opening, parts, depth)

    def _value(self, opening: _Opening, parts: Iterator[_Element], depth: int) -> Value:
        kind = opening.flags & _CLASS_BITS
        count = math.prod(opening.shape)
        if opening.is_oversize:
            return Oversize(opening.shape)
        if not count:
            return np.empty((0, 0))
        if opening.flags & _COMPLEX:
            return np.zeros((1, 1), complex)  # Only its type is of any use.
        if kind in _NUMERIC:
            numbers = self._numbers(_next(parts)).reshape(opening.shape, order="F")
            return numbers.astype(bool) if opening.flags & _LOGICAL else numbers
        if kind == _CHAR:
            return self._strings(_next(parts), opening.shape)
        if kind == _SPARSE:
            return self._filled_in(opening, parts)
        if kind == _CELL:
            cells = [self._matrix(_next(parts), depth + 1)[1] for _ in range(count)]
            return np.fromiter(cells, object, count).reshape(opening.shape, order="F")
        if kind == _STRUCT:
            return self._struct(count, parts, depth)
        if kind == _OPAQUE:
            _next(parts)  # It names the system of classes.
        return Other(_name(_next(parts).data) if kind in (_OBJECT, _OPAQUE) else "function")

    def _numbers(self, element: _Element) -> NDArray[Any]:
        if element.type not in _NUMBERS:
            raise ValueError("numbers are not where they should be")
        return np.frombuffer(element.data, self._order + _NUMBERS[element.type])

    def _strings(self, element: _Element, shape: tuple[int, ...]) -> NDArray[Any]:
        if element.type == _UTF8:
            text = str(element.data, "utf-8", "replace")
            if shape[0] == 1:
                return np.array([[text]])
            codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        elif element.type in _CHARACTERS:
            codes = np.frombuffer(element.data, self._order + _CHARACTERS[element.type])
        else:
            raise ValueError("text is not where it should be")
        if not len(codes):
            return np.empty((0, 0))
        rows = codes.reshape((shape[0], -1), order="F")
        # Characters beyond the first 65,536 come as pairs of codes, as they do in UTF-16.
        width = "utf-32-le" if codes.itemsize == _CHARACTER_BYTES else "utf-16-le"
        rows = rows.astype("<u4" if codes.itemsize == _CHARACTER_BYTES else "<u2", order="C")
        return np.array([[row.tobytes().decode(width, "replace").rstrip()] for row in rows])

    def _filled_in(self, opening: _Opening, parts: Iterator[_Element]) -> Value:
        """A sparse matrix, such as the targets that ind2vec makes."""
        _, width = opening.shape
        self._sparse_cells += math.prod(opening.shape)
        if self._sparse_cells > MAX_CELLS:
            return Oversize(opening.shape)
        rows = self._numbers(_next(parts)).astype(int)
        starts = self._numbers(_next(parts)).astype(int)[: width + 1]
        count = starts[-1]
        if starts[0] or count > len(rows) or (np.diff(starts) < 0).any():
            raise ValueError("a sparse matrix does not add up")
        is_logical = opening.flags & _LOGICAL
        matrix = np.zeros(opening.shape, bool if is_logical else float)
        columns = np.repeat(np.arange(width), np.diff(starts))
        matrix[rows[:count], columns] = True if is_logical else self._numbers(_next(parts))[:count]
        return matrix

    def _struct(self, count: int, parts: Iterator[_Element], depth: int) -> Struct:
        length = max(int(self._numbers(_next(parts))[0]), 1)
        packed = _next(parts).data
        names = [_name(packed[at : at + length]) for at in range(0, min(len(packed), _BYTES_AT_ONCE), length)]
        values = [self._matrix(_next(parts), depth + 1)[1] for _ in range(count * len(names))]
        return Struct({name: values[place :: len(names)] for place, name in enumerate(names)})


def _next(parts: Iterator[_Element]) -> _Element:
    if (part := next(parts, None)) is None:
        raise ValueError("an array ends too soon")
    return part


def _name(data: memoryview) -> str:
    return bytes(data[:_OPENING_BYTES]).partition(b"\0")[0].decode(errors="replace")


def _inflated(packed: memoryview, size: int, tick: Callable[[], None], *, is_all: bool = False) -> memoryview:
    """The first `size` bytes. If those are said to be all, the stream must end there, and its checksum must hold."""
    stream = zlib.decompressobj()
    found = bytearray()
    wanted = size + is_all
    step = min(_BYTES_AT_ONCE, wanted + _OPENING_BYTES)
    for at in range(0, len(packed), step):
        rest: bytes | memoryview = packed[at : at + step]
        while len(found) < wanted and (piece := stream.decompress(rest, min(wanted - len(found), _BYTES_AT_ONCE))):
            found += piece
            rest = stream.unconsumed_tail
            tick()
        if len(found) >= wanted or stream.eof:
            break
    if is_all and (len(found) > size or not stream.eof):
        raise ValueError("a compressed variable is not as long as it says")
    return memoryview(found)
