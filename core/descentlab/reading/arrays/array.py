"""One variable of a MATLAB or NumPy file."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Array:
    """`values` has two dimensions. The field of a struct is a variable of its own, named as in "trial.speed"."""

    name: str
    own_name: str  # Without those of the structs that hold it.
    values: NDArray[Any]
    headings: tuple[str, ...] = ()  # Of its columns. With these, its rows are known to be the samples.

    @property
    def struct(self) -> str:
        """The outermost struct that holds it, or ""."""
        return self.name.partition(".")[0] if self.name != self.own_name else ""

    @property
    def is_vector(self) -> bool:
        return min(self.values.shape) == 1 and not self.headings

    @property
    def sample_counts(self) -> tuple[int, ...]:
        """How many samples it may hold, the likelier count first."""
        if self.headings:
            return (len(self.values),)
        return (self.values.size,) if self.is_vector else tuple(sorted(self.values.shape, reverse=True))


@dataclass(frozen=True)
class Unusable:
    """A variable that holds no columns. `reason` goes on from its name, and says what to do."""

    name: str
    reason: str


Variable = Array | Unusable


def as_variable(name: str, values: NDArray[Any], own_name: str) -> Variable:
    if values.dtype.kind == "c":
        return Unusable(name, "holds complex numbers. Save their sizes and angles, or their two parts")
    if values.ndim > 2:
        values = values.squeeze()
    if values.ndim > 2:
        return Unusable(name, f"has {values.ndim} dimensions. Reshape it into a matrix")
    return Array(name, own_name, values.reshape(-1, 1) if values.ndim < 2 else values)
