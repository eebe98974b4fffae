"""The baseline of a series as operations. They give what `Baseline.applied` gives.

The harmonics are worked out once, at the row's own position. A season at a lag is the same harmonics turned back by
a fixed angle, so one layer gives a target's seasons at all its lags.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.baseline.baseline import Baseline, TargetBaseline
from descentlab.data.baseline.clock import DAYS_FROM_MONDAY, Clock
from descentlab.data.baseline.seasons import Season
from descentlab.export import elementwise
from descentlab.export.formulas import Formula, Vector, call, over, plus, times
from descentlab.export.operations import Equation, Formulas, Layer

POSITION = Vector("position", 1)
_DAY = Vector("day", 1)


class Waves(Formulas):
    """Working that only `Seasons` needs."""


@dataclass(frozen=True, eq=False)
class Seasons(Layer):
    """A target's seasons at each of its lags, and last those of the value to be predicted.

    In code it is a layer like any other. The equations for a reader are written from its own fields.
    """

    target: TargetBaseline
    lags: tuple[int, ...]


class BaselineSteps(NamedTuple):
    operations: list[Equation]
    seen: list[Formula]  # The features as a network sees them, before they are scaled.
    forecasts: list[Formula]  # For each target, on its link's scale.


def on_their_scales(baseline: Baseline, by_input: Sequence[Sequence[Formula]]) -> Formulas:
    """The features of each input in turn, with the targets' lags taken through their links."""
    links = {target.column: target.link for target in baseline.targets}
    formulas = tuple(
        elementwise.linked(feature, links[variable.column]) if variable.column in links else feature
        for variable, own in zip(baseline.inputs, by_input, strict=True)
        for feature in own
    )
    return Formulas(Vector("taken", len(formulas)), "Inputs on the scales of the baseline", formulas)


def baseline_steps(baseline: Baseline, x: Vector, taken: Vector) -> BaselineSteps:
    """`taken` is the result of `on_their_scales`."""
    starts = [0, *accumulate(len(variable.features) for variable in baseline.inputs)]
    others = [taken[i] for place in baseline.other_places for i in range(starts[place], starts[place + 1])]
    harmonics = _harmonic_counts(baseline)
    operations: list[Equation] = []
    if baseline.clock and harmonics:
        operations += [*_position(baseline.clock, x[x.size - 1]), *_waves(harmonics)]
    seen: list[Formula] = list(taken.elements)
    forecasts: list[Formula] = []
    for number, (target, places) in enumerate(zip(baseline.targets, baseline.lag_places, strict=True), start=1):
        mark, whose = (str(number), f" of output {number}") if len(baseline.targets) > 1 else ("", "")
        lagged: list[Formula] = [taken[starts[place]] for place in places]
        level = Vector(f"level{mark}", 1)
        forecast: Formula = level[0]
        if target.seasons:
            lags = tuple(baseline.inputs[place].lag for place in places)
            season = Vector(f"season{mark}", len(lags) + 1)
            weights = _season_weights(target, lags, harmonics)
            waves = _wave_vector(harmonics)
            operations.append(Seasons(season, waves, weights, None, f"w_season{mark}", f"Seasons{whose}", target, lags))
            lagged = [call("subtract", value, season[i]) for i, value in enumerate(lagged)]
            forecast = call("add", forecast, season[len(lags)])
        adjusted = Vector(f"adjusted{mark}", len(lagged) + len(others))
        rule = np.r_[target.rule.intercept, target.rule.weights, target.rule.slopes][None]
        operations.append(Formulas(adjusted, f"Inputs to the rule{whose}", (*lagged, *others)))
        operations.append(Layer(level, adjusted, rule, None, f"w_rule{mark}", f"The rule{whose}"))
        for i, place in enumerate(places):
            value = call("subtract", adjusted[i], level[0]) if target.follows_level else adjusted[i]
            seen[starts[place]] = elementwise.drawn_in(value, baseline.inputs[place])
        forecasts.append(forecast)
    return BaselineSteps(operations, seen, forecasts)


def _position(clock: Clock, time: Formula) -> list[Formulas]:
    """As `Clock.position`."""
    steps = []
    if clock.skips_weekends:
        steps.append(Formulas(_DAY, "Days from a Monday", (plus(call("floor", time), DAYS_FROM_MONDAY),)))
        time = call("subtract", _DAY[0], times(call("floor", over(_DAY[0], 7)), 2))
    position = call("floor", plus(over(plus(time, -clock.origin), clock.step), 0.5))
    unit = "working days" if clock.skips_weekends else "steps"
    return [*steps, Formulas(POSITION, f"The position in the series, in {unit}", (position,))]


def _harmonic_counts(baseline: Baseline) -> dict[float, int]:
    """For each period, up to the last harmonic that some target uses."""
    counts: dict[float, int] = {}
    for target in baseline.targets:
        for season in (*target.seasons, *target.next_seasons):
            last = np.flatnonzero(np.hypot(season.cosines, season.sines)).max(initial=0)
            counts[season.period] = max(int(last) + 1, counts.get(season.period, 0))
    return counts


def _wave_vector(harmonics: Mapping[float, int]) -> Vector:
    return Vector("wave", 2 * sum(harmonics.values()))


def _waves(harmonics: Mapping[float, int]) -> list[Waves]:
    """For each period: its cosines, and then its sines."""
    angle = Vector("angle", len(harmonics))
    # Whole cycles are taken off first, so that a far time loses no digits.
    cycles = {period: times(call("floor", over(POSITION[0], period)), period) for period in harmonics}
    angles = [times(call("subtract", POSITION[0], whole), math.tau / period) for period, whole in cycles.items()]
    waves = [
        call(function, times(angle[i], k))
        for i, count in enumerate(harmonics.values())
        for function in ("cos", "sin")
        for k in range(1, count + 1)
    ]
    return [
        Waves(angle, "The angle in each cycle", tuple(angles)),
        Waves(_wave_vector(harmonics), "The harmonics of each cycle", tuple(waves)),
    ]


def _season_weights(target: TargetBaseline, lags: Sequence[int], harmonics: Mapping[float, int]) -> Floats:
    rows = [_turned_back(target.seasons, lag, harmonics) for lag in lags]
    return np.array([*rows, _turned_back(target.next_seasons, 0, harmonics)])


def _turned_back(seasons: Sequence[Season], lag: int, harmonics: Mapping[float, int]) -> Floats:
    """The bias and the weights that give the seasons `lag` steps ago from the waves of now."""
    parts = [np.zeros(1)]
    for period, count in harmonics.items():
        amplitudes = np.zeros(count, complex)
        for season in seasons:
            if season.period == period:
                amplitudes[: len(season.cosines)] += (season.cosines + 1j * season.sines)[:count]
        turned = amplitudes * np.exp(1j * math.tau * (np.arange(1, count + 1) * lag % period) / period)
        parts += [turned.real, turned.imag]
    return np.concatenate(parts)
