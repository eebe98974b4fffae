"""Says what to write, where a call mixes up the arguments of `prepare` with those of `train`."""

import os
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from descentlab.common.errors import DataWarning

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_PACKAGE = f"{Path(__file__).parent.parent}{os.sep}"
_ROLES = ("target", "inputs", "time", "series", "lags")


def takes_no_column_names(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def checked(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        if roles := [role for role in _ROLES if role in named]:
            name = function.__name__
            keywords = ", ".join(f"{role}={named[role]!r}" for role in roles)
            raise TypeError(f"{name} takes no {roles[0]}, but prepare does. Write {name}(prepare(table, {keywords})).")
        return function(*given, **named)

    return checked


def takes_one_table(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def checked(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        if len(given) > 1 or "y" in named:
            raise TypeError(
                "prepare takes one table, and its target by name, as in prepare(table, target='y'). "
                "Give X and y straight to train, compare or autofit."
            )
        return function(*given, **named)

    return checked


def warn_caller(text: str) -> None:
    """A DataWarning that names the line which called into this package, however far above that lies."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
        level += 1
    warnings.warn(text, DataWarning, stacklevel=level)
