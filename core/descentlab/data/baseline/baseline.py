"""A fitted baseline, and the coding that shows a network only what it misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.baseline.clock import Clock
from descentlab.data.baseline.rules import Rule
from descentlab.data.baseline.seasons import Season, total
from descentlab.data.coding import Coding, Linked
from descentlab.data.links import PLAIN, Link
from descentlab.data.scaling import Scaling
from descentlab.data.variables import Variable, expand


class TargetBaseline(NamedTuple):
    """On the link's scale, the next value is `next_seasons`, plus the rule applied to the lags without `seasons`."""

    column: str
    link: Link
    seasons: tuple[Season, ...]
    next_seasons: tuple[Season, ...]  # These differ by the seasons that the other inputs bring with them.
    rule: Rule

    @property
    def follows_level(self) -> bool:
        """If so, the network sees each lag as its difference from the rule's forecast, which no trend takes far."""
        return self.rule.follows_level


@dataclass(frozen=True, eq=False)
class Baseline:
    inputs: tuple[Variable, ...]
    targets: tuple[TargetBaseline, ...]
    clock: Clock | None  # If there are seasons. The last input is then the time.

    @cached_property
    def lag_places(self) -> list[list[int]]:
        """For each target, the positions of its lags among the inputs."""
        places: dict[str, list[int]] = {target.column: [] for target in self.targets}
        for place, variable in enumerate(self.inputs):
            places.get(variable.column, []).append(place)
        return list(places.values())

    @property
    def lags(self) -> range:
        """Those of each target."""
        places = self.lag_places[0]
        return range(self.inputs[places[0]].lag, self.inputs[places[-1]].lag + 1)

    @cached_property
    def other_places(self) -> list[int]:
        return other_places(self.inputs, [target.column for target in self.targets])

    @property
    def periods(self) -> list[float]:
        return sorted({season.period for target in self.targets for season in target.seasons})

    def applied(self, raw: Floats) -> tuple[Floats, Floats]:
        """The rows with their lags as a network sees them, and the (rows, targets) forecast on the links' scales."""
        positions = self.clock.position(raw[:, -1]) if self.clock else np.zeros(len(raw))
        others = expand([self.inputs[place] for place in self.other_places], raw[:, self.other_places])
        seen = raw.copy()
        forecast = np.empty((len(raw), len(self.targets)))
        for i, (target, places) in enumerate(zip(self.targets, self.lag_places, strict=True)):
            lagged = target.link.apply(expand([self.inputs[place] for place in places], raw[:, places]))
            if target.seasons:
                lagged = lagged - _seasons_at_lags(target.seasons, positions, [self.inputs[p].lag for p in places])
            level = lagged @ target.rule.weights + others @ target.rule.slopes + target.rule.intercept
            seen[:, places] = lagged - level[:, None] if target.follows_level else lagged
            forecast[:, i] = level + total(target.next_seasons, positions)
        return seen, forecast


def other_places(inputs: Sequence[Variable], targets: Sequence[str]) -> list[int]:
    """The positions of the inputs that are neither a target's lags nor the time."""
    return [place for place, variable in enumerate(inputs) if variable.column not in targets and variable.features]


def _seasons_at_lags(seasons: Sequence[Season], positions: Floats, lags: Sequence[int]) -> Floats:
    earlier = positions[:, None] - np.array(lags)
    first = earlier.min(initial=np.inf)
    span = earlier.max(initial=-np.inf) - first
    if not 0 <= span < earlier.size:
        return total(seasons, earlier)
    # Rows in turn share nearly all their lags.
    shared: Floats = total(seasons, first + np.arange(span + 1))[(earlier - first).astype(np.intp)]
    return shared


@dataclass(frozen=True, eq=False)
class Continued(Coding):
    """Each target on its link's scale, less the baseline's forecast, and then standardised."""

    baseline: Baseline
    scaling: Scaling

    @property
    def width(self) -> int:
        return len(self.baseline.targets)

    def encode(self, targets: Floats) -> Floats:
        raise TypeError("This coding depends on each row's inputs: ask `for_rows` first.")

    def decode(self, outputs: Floats) -> Floats:
        raise TypeError("This coding depends on each row's inputs: ask `for_rows` first.")

    def for_rows(self, raw: Floats) -> tuple[Floats, Coding]:
        seen, forecast = self.baseline.applied(raw)
        links = tuple(target.link for target in self.baseline.targets)
        return seen, Linked(links, Scaling(forecast + self.scaling.centre, self.scaling.scale))

    def link_of(self, target: int) -> Link:
        return self.baseline.targets[target].link

    @property
    def units_per_output(self) -> Floats | None:
        return self.scaling.scale if all(target.link == PLAIN for target in self.baseline.targets) else None
