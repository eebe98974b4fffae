"""Descent Lab: small neural networks trained with the classical optimisers."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from descentlab.data.reading import read_table as read_table
    from descentlab.errors import DataError as DataError

# Names load on first use, so that importing the package costs next to nothing.
_HOMES = {
    "DataError": "errors",
    "read_table": "data.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'descentlab' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"descentlab.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
