"""What runs, races, replays and surfaces know of the thing that is minimised."""

from abc import ABC, abstractmethod
from math import nan
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.errors import OptionError
from descentlab.common.options import Options
from descentlab.data.metric import Metric
from descentlab.optimise.driver import Measure
from descentlab.optimise.objective import Objective
from descentlab.optimise.optimiser import Optimiser
from descentlab.problems.plane import Plane

if TYPE_CHECKING:
    from descentlab.model.model import Model

_NEARLY_ZERO = 1e-5  # A value that is less than this share of its start is written as 0.


class Judging(NamedTuple):
    """How a problem that is fitted to data measures its errors."""

    metric: Metric
    training_count: float  # How many errors make up the training total.
    held_out_count: float  # And the held-out total; NaN if no rows are held out.
    held_out_name: str  # "validation" or "test", whichever rows are followed during training; "" if none.
    has_tests: bool
    test_count: float  # NaN without test rows.


class Problem(ABC):
    """A value that never changes. Whatever it needs to be evaluated quickly lives in the objectives that it makes."""

    @abstractmethod
    def __str__(self) -> str:
        """A few characters for a table, such as 1-10-1."""

    @property
    def summary(self) -> str:
        """The same, with whatever else sets its cost apart from that of others which look alike."""
        return str(self)

    @property
    @abstractmethod
    def size(self) -> int:
        """How many parameters there are."""

    @property
    @abstractmethod
    def offers(self) -> type[Objective]:
        """The class of its objective, by which an optimiser can decline before any work is done."""

    @abstractmethod
    def parameter_name(self, index: int) -> str: ...

    def named(self, parameters: Floats) -> dict[str, float]:
        return {self.parameter_name(index): value for index, value in enumerate(parameters.tolist())}

    @property
    def units(self) -> Floats | None:
        """For each parameter, a change that matters about as much as those of the others. None if that is 1 for all."""
        return None

    def is_at_minimum(self, parameters: Floats) -> bool:
        """True only if the problem has a test of its own for that, and they pass it."""
        return False

    def undetermined(self, parameters: Floats) -> list[str]:
        """At a minimum, the names of those that other values would suit as well, if the problem can tell."""
        return []

    def method_for(self, optimiser: Optimiser) -> Optimiser:
        """What takes the steps when this optimiser is chosen. A problem may have an Automatic of its own."""
        return optimiser

    @abstractmethod
    def start(self, seed: int) -> Floats: ...

    def check_start(self, start: Floats) -> None:  # noqa: B027
        """Raises OptionError if it is known, before any work, that no method could start there."""

    def in_words(self, parameters: Floats, start: Floats) -> str:
        """Such as "x = 1, y = 0.5", for a problem with few parameters."""
        rounded = np.where(np.abs(parameters) <= _NEARLY_ZERO * np.abs(start), 0.0, parameters)
        return ", ".join(f"{self.parameter_name(index)} = {value:.4g}" for index, value in enumerate(rounded))

    @abstractmethod
    def objective(self, checkpoint: Checkpoint = never_cancel) -> Objective:
        """A new one, for one thread at a time. It calls `checkpoint` during long evaluations."""

    def measured_objective(self, checkpoint: Checkpoint) -> tuple[Objective, Measure | None]:
        """The same, with the measure of errors that a run's history records."""
        return self.objective(checkpoint), None

    # Costs over a plane.

    @property
    def rows(self) -> int:
        """How many terms the cost is a sum of. A first picture of many may be estimated from some."""
        return 1

    @abstractmethod
    def nanoseconds_per_value(self, plane: Plane) -> float:
        """A rough price of one row at one point of the plane. It only decides how fine a picture is."""

    def costs_on(self, plane: Plane, a: Floats, b: Floats, rows: int, checkpoint: Checkpoint) -> Floats:
        """The cost as (len(a), len(b)), estimated from so many of its `rows`."""
        objective = self.objective(checkpoint)
        return np.array([objective.cost(point) for point in plane.weights_at(plane.grid(a, b))]).reshape(len(a), -1)

    # What only a fit to data has.

    has_errors: ClassVar[bool] = False  # If so, it has a `judging`, and a run of it can have a goal.

    @property
    def judging(self) -> Judging | None:
        return None

    def test_error(self, parameters: Floats) -> float:
        """The metric's mean over the test rows; NaN if there are none."""
        return nan

    def model(self, parameters: Floats) -> "Model":
        raise OptionError("A plain function is fitted to no data, so it has no model.")

    def presented(self, parameters: Floats) -> list[Floats]:
        """The parameters in the form that users see."""
        return [parameters.copy()]

    # For races.

    def varied(self, variant: Options) -> "Problem":
        """The same problem under other settings, for an entrant that brings its own."""
        raise OptionError("This problem has no settings that an entrant could change.")

    def portable(self) -> "Problem":
        """Without whatever training does not need, to be sent to another process."""
        return self

    @property
    def threads(self) -> int:
        """How many threads one evaluation keeps busy."""
        return 1
