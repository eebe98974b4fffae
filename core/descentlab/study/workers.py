"""An executor whose workers are fresh Python processes.

`ProcessPoolExecutor` would either fork, which is unsafe beside Qt and threads, or run the caller's main
script again in each worker. Only our own objects are pickled, and only down our own pipes.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

WORKER_FLAG = "--race-worker"


class ProcessWorkers(ThreadPoolExecutor):
    """Each thread hands its task to an idle process and waits. Shutting down ends the tasks under way."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        script = ["-P", "-c", f"from {__name__} import serve; serve()"]
        command = [sys.executable, *([WORKER_FLAG] if getattr(sys, "frozen", False) else script)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._processes = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            for _ in range(count)
        ]
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for process in self._processes:
            self._idle.put(process)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (fn, args, kwargs))

    def _call(self, task: object) -> Any:
        process = self._idle.get()
        try:
            pickle.dump(task, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError) as error:
            raise RuntimeError("A worker process ended in the middle of a run.") from error
        finally:
            self._idle.put(process)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        super().shutdown()
        for process in self._processes:
            with suppress(OSError), process:  # Closes its pipes, and waits.
                pass


def serve() -> None:
    """A worker's life: answer tasks until the parent goes away."""
    with os.fdopen(0, "rb") as tasks, os.fdopen(1, "wb") as results, suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            function, args, kwargs = pickle.load(tasks)
            pickle.dump(function(*args, **kwargs), results)
            results.flush()
