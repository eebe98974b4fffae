"""Has a MATLAB file read in a worker process, because one wrong byte can make SciPy's reader crash."""

from collections.abc import Callable
from concurrent.futures import wait

from descentlab.common.errors import DataError
from descentlab.common.workers import ProcessWorkers
from descentlab.reading.arrays.array import Variable

_SECONDS_BETWEEN_TICKS = 0.05
_DAMAGED = "The MATLAB file is damaged or incomplete"


def read_mat(content: bytes, tick: Callable[[], None]) -> list[Variable]:
    """If `tick` raises, the worker is ended."""
    with ProcessWorkers(1) as worker:
        reading = worker.submit(_in_worker, content)
        while not wait([reading], _SECONDS_BETWEEN_TICKS).done:
            tick()
        try:
            variables: list[Variable] = reading.result()
        except RuntimeError as error:
            raise DataError(f"{_DAMAGED}.") from error
    return variables


def _in_worker(content: bytes) -> list[Variable]:
    from descentlab.reading.arrays.mat_loading import loaded
    from descentlab.reading.arrays.mat_variables import variables_of

    try:
        return variables_of(loaded(content))
    except DataError:
        raise
    except MemoryError:
        raise DataError("The MATLAB file is damaged, or needs more memory than there is.") from None
    except (
        Exception
    ) as error:  # SciPy reports damage by errors of a dozen classes. After a ; comes advice for programmers.
        raise DataError(f"{_DAMAGED} ({str(error).partition(';')[0]}).") from None
