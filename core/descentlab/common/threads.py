"""The cores that we may use, and a hold of the linear algebra library to one thread while training runs.

Its own threads slow small products, fight with ours on large ones, and make results depend on their number.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from threading import Lock, local
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_ACCELERATE = "/System/Library/Frameworks/Accelerate.framework/Accelerate"
_BLAS_THREADING_SINGLE_THREADED = 1


class _AccelerateHold(local):
    """numpy uses Apple's library on a Mac, and threadpoolctl does not know it. Each thread has its own setting."""

    def __init__(self, library: Any) -> None:
        self._library = library
        self._settings_before: list[int] = []

    def take(self) -> None:
        self._settings_before.append(self._library.BLASGetThreading())
        self._library.BLASSetThreading(_BLAS_THREADING_SINGLE_THREADED)

    def release(self) -> None:
        self._library.BLASSetThreading(self._settings_before.pop())


def _accelerate_hold() -> _AccelerateHold | None:
    library = ctypes.CDLL(_ACCELERATE) if sys.platform == "darwin" else None
    return _AccelerateHold(library) if hasattr(library, "BLASSetThreading") else None  # It came with macOS 15.


class _OneThread:
    """The setting belongs to the whole process, so it is restored when the last user leaves."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._libraries: list[Any] | None = None
        self._threads_before: dict[Any, int] = {}
        self._accelerate = _accelerate_hold()

    def __enter__(self) -> None:
        with self._lock:
            if self._libraries is None:
                from threadpoolctl import ThreadpoolController

                self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
            # Every user looks, since some libraries keep the setting for each thread.
            for library in self._libraries:
                if (threads := library.get_num_threads()) != 1:
                    self._threads_before.setdefault(library, threads)
                    _set_threads(library, 1)
            self._users += 1
        if self._accelerate:
            self._accelerate.take()

    def __exit__(self, *details: object) -> None:
        if self._accelerate:
            self._accelerate.release()
        with self._lock:
            self._users -= 1
            while self._threads_before and not self._users:
                _set_threads(*self._threads_before.popitem())


def _set_threads(library: Any, threads: int) -> None:
    """threadpoolctl lets only the first thread that asks change OpenBLAS. Our users are any threads, in turn."""
    from threadpoolctl import OpenBLASController

    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(threads)
    OpenBLASController.clear_controlling_thread()


one_blas_thread = _OneThread()


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item], is_worth_it: bool = True) -> list[Result]:
    """The results in the order of the items, so that they are the same on any number of cores."""
    if CORES == 1 or len(items) < 2 or not is_worth_it:
        return list(map(function, items))
    from concurrent.futures import ThreadPoolExecutor

    errors = np.geterr()

    def work(item: Item) -> Result:
        with np.errstate(**errors), one_blas_thread:
            return function(item)

    with ThreadPoolExecutor(min(CORES, len(items))) as pool:
        return list(pool.map(work, items))
