"""Reads NumPy's .npy and .npz files. NumPy loads an array only once its header has been found to be truthful."""

import io
import math
from collections.abc import Callable
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from descentlab.common.errors import DataError
from descentlab.reading.arrays.array import Unusable, Variable, as_variable
from descentlab.reading.limits import MAX_CELLS, check_bytes, exceeds_cells
from descentlab.reading.unpacking import explained, member_bytes, open_zip

_LONE_NAME = "array"
# NumPy's own bound is too small for a structured array of some hundred fields.
_LONGEST_HEADER = 200_000


def read_npz(content: bytes, tick: Callable[[], None]) -> list[Variable]:
    archive = open_zip(content)
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
    variables = []
    for member in archive.infolist():
        with explained("NumPy file"):
            variables += read_npy(member_bytes(archive, member, tick), member.filename.removesuffix(".npy"))
    return variables


def read_npy(content: bytes, name: str = _LONE_NAME) -> list[Variable]:
    """A structured array gives a variable for each field."""
    try:
        stream = io.BytesIO(content)
        is_first_version = npy_format.read_magic(stream) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if is_first_version else npy_format.read_array_header_2_0
        shape, _, dtype = read_header(stream, max_header_size=_LONGEST_HEADER)
        count = math.prod(shape)
        if dtype.hasobject:
            reason = "holds Python objects, which are never unpickled. Save it as numbers or as a structured array"
            return [Unusable(name, reason)]
        if exceeds_cells(max((count, *shape)), len(dtype.names or "1")):
            size = " × ".join(f"{length:,}" for length in shape)
            return [Unusable(name, f"has the shape {size}, and the limit is {MAX_CELLS:,} cells")]
        if count * dtype.itemsize > len(content) - stream.tell() or not dtype.itemsize:
            raise ValueError("it is shorter than its header says")
        values = np.load(io.BytesIO(content), allow_pickle=False, max_header_size=_LONGEST_HEADER)
    except (ValueError, TypeError, EOFError, SyntaxError, TokenError, RecursionError, OverflowError) as error:
        raise DataError(f"The NumPy file is damaged or incomplete ({str(error)[:100]}).") from error
    return _fields(name, values, name)


def _fields(name: str, values: NDArray[Any], own_name: str) -> list[Variable]:
    if values.dtype.names is None:
        return [as_variable(name, values, own_name)]
    records = values.ravel()
    return [each for field in values.dtype.names for each in _fields(f"{name}.{field}", records[field], field)]
