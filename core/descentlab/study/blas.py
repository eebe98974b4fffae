"""Holds the linear algebra library to one thread while training runs.

Its own threads slow small products, fight with ours on large ones, and make results depend on their number.
"""

from threading import Lock
from typing import Any


class _OneThread:
    """The setting belongs to the whole process, so the first in changes it and the last out restores it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._libraries: list[Any] | None = None
        self._before: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._libraries is None:
                from threadpoolctl import ThreadpoolController

                self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
            if not self._users:
                self._before = [(library, library.get_num_threads()) for library in self._libraries]
                for library, threads in self._before:
                    if threads != 1:
                        library.set_num_threads(1)
            self._users += 1

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._users -= 1
            for library, threads in () if self._users else self._before:
                if threads != 1:
                    library.set_num_threads(threads)


one_blas_thread = _OneThread()
