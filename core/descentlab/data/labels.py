"""The classes that a programmer gives as y: words, booleans or, if that is asked for, numbers."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from descentlab.common.errors import DataError
from descentlab.common.frames import names_in
from descentlab.data.variables import Variable
from descentlab.reading.table import Column

FROM_ARRAYS = "Arrays from Python"  # The name of a table that was made of them.


class Labels(NamedTuple):
    column: Column  # Of numbers, or of words.
    are_booleans: bool

    def typed(self, target: Variable) -> Variable:
        """A column has no booleans, so the target that was described from it takes them for words."""
        return target._replace(label_type="boolean") if self.are_booleans else target


def labels_in(y: ArrayLike, classes: bool | None) -> Labels | None:
    """None if y is to be predicted as numbers."""
    if classes is False or (not classes and isinstance(y, np.ndarray) and y.dtype.kind in "fiu"):
        return None
    try:
        values = np.asarray(y)
    except ValueError:
        return None  # Reading it as numbers says what is wrong with its shape.
    if values.dtype.kind in "US":
        values = np.asarray(y, dtype=object)  # numpy would have turned a NaN among words into "nan".
    types = set(map(type, values.ravel().tolist())) if values.dtype == object else {values.dtype.type}
    has_booleans = bool(types & {bool, np.bool_})
    has_words = any(issubclass(each, str | bytes) for each in types)
    is_one_column = values.ndim == 1 or values.shape[1:] == (1,)
    if not (classes or has_words or (has_booleans and is_one_column)):
        return None
    if not is_one_column:
        raise DataError(f"y must be one column of classes, not of shape {values.shape}.")
    (name,) = names_in(y) or ["y"]
    if has_words or has_booleans:
        return Labels(Column(name, "category", _words(values.ravel())), has_booleans and not has_words)
    return Labels(Column(name, "number", _numbers(values.ravel())), are_booleans=False)


def _words(values: NDArray[Any]) -> NDArray[np.object_]:
    cells = values.tolist()
    words = {cell: _word(cell) for cell in set(cells)}
    labels = np.array([words[cell] for cell in cells], dtype=object)
    _check_all_there(labels == "")
    return labels


def _word(cell: object) -> str:
    """It is "" for None, NaN and whatever else a data frame has in place of a value."""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(cell) if isinstance(cell, str | np.bool_) or (isinstance(cell, Real) and cell == cell) else ""


def _numbers(values: NDArray[Any]) -> NDArray[np.float64]:
    if values.dtype == object:
        values = np.array([cell if isinstance(cell, Real) else np.nan for cell in values], float)
    if values.dtype.kind not in "fiu":
        raise DataError(f"Classes are words, booleans or numbers, not values of type {values.dtype}.")
    _check_all_there(~np.isfinite(values))
    return values.astype(float)


def _check_all_there(missing: NDArray[np.bool_]) -> None:
    if missing.any():
        raise DataError(f"y has no class in row {missing.argmax()}, counting from 0. Leave such rows out.")
