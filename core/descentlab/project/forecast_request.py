"""What a person has typed and chosen for a forecast. All models of a series share it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# By a series' last time and a column, and then by step, counted from 0. A text stays even if it cannot be read.
Typed = Mapping[tuple[str, str], Mapping[int, str]]

LEVELS = 0.5, 0.8, 0.9, 0.95, 0.99  # The shares of values that an interval can be chosen to hold.


@dataclass(frozen=True)
class ForecastRequest:
    steps: int | None = None  # None leaves it to the model.
    level: float = 0.95
    typed: Typed = field(default_factory=dict)
