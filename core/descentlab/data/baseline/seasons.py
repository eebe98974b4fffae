"""A pattern that repeats. It is weighted to the latest cycles, and each harmonic is shrunk by its noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats

FEWEST_CYCLES = 2
_MOST_PHASES = 2016  # A week in steps of five minutes. A longer cycle is averaged into so many.
_MOST_HARMONICS = 182  # All those of a year in days, and of a week in half hours.
# A year of days is smooth, unless its higher harmonics have so many times the power of their noise, as with Christmas.
_MOST_WEEKS = 60
_SMOOTH_HARMONICS = 12
_SHARP = 1.8
# Each cycle counts this share of the next. With many cycles, the share that would have predicted best is taken.
_USUAL_MEMORY = 0.78
_MEMORIES = 0.5, _USUAL_MEMORY, 0.93, 0.99
_CYCLES_THAT_SHOW_MEMORY = 15
_LATEST_CYCLES = 200
_CLIPPED_AT = 2.7  # In mean distances from a phase's median, so that one odd value does not come back every cycle.
# A season is real if its harmonics have this many times the power of their noise, or one alone has the second.
_REAL_IN_ALL = 1.3
_REAL_IN_ONE = 12.0
_FEW_HARMONICS = 6  # So few are too noisy to be shrunk each by itself alone.
_END_SLOPE = 0.5  # At the ends, the trend goes on with this share of its slope.

# A period that the calendar does not suggest must repeat this often, and explain this share of the steps' variance
# beyond what chance would.
_FEWEST_FOUND_CYCLES = 4
_LEAST_EXPLAINED = 0.4
_EXACT = 0.9999
_FEWEST_VALUES_TO_SEARCH = 24
_LONGEST_FOUND_PERIOD = 400
_SEARCHED_VALUES = 5000


@dataclass(frozen=True, eq=False)
class Season:
    """At position p, it is the sum over k of cosines[k - 1] cos(2π k p / period), and likewise for the sines."""

    period: float
    cosines: Floats
    sines: Floats

    def at(self, positions: Floats) -> Floats:
        if not float(self.period).is_integer() or self.period > _MOST_PHASES:
            return self._summed(positions)
        phases = np.nan_to_num(positions % self.period).astype(np.intp)
        return np.where(np.isfinite(positions), self._table[phases], np.nan)

    def times(self, factor: float) -> "Season":
        return Season(self.period, factor * self.cosines, factor * self.sines)

    @cached_property
    def _amplitudes(self) -> NDArray[np.complex128]:
        return np.asarray(self.cosines - 1j * self.sines)

    @cached_property
    def _table(self) -> Floats:
        return self._summed(np.arange(self.period))

    def _summed(self, positions: Floats) -> Floats:
        turn = np.exp(2j * np.pi * (positions % self.period) / self.period)
        values: Floats = (turn * np.polynomial.polynomial.polyval(turn, self._amplitudes)).real
        return values


def total(seasons: Sequence[Season], positions: Floats) -> Floats:
    return sum((season.at(positions) for season in seasons), np.zeros(positions.shape))


def merged(seasons: Sequence[Season]) -> tuple[Season, ...]:
    """One for each period."""
    by_period: dict[float, list[Season]] = {}
    for season in seasons:
        by_period.setdefault(season.period, []).append(season)
    return tuple(
        Season(period, _added([each.cosines for each in own]), _added([each.sines for each in own]))
        for period, own in by_period.items()
    )


def _added(parts: Sequence[Floats]) -> Floats:
    added = np.zeros(max(map(len, parts)))
    for part in parts:
        added[: len(part)] += part
    return added


def fit_seasons(
    values: Floats, positions: Floats, periods: Sequence[float], insist: bool = False
) -> tuple[Season, ...]:
    """Each from what the shorter ones leave. `values` has NaN in its gaps. A season that is noise is left out."""
    seasons = []
    for period in sorted(periods):
        if len(values) >= FEWEST_CYCLES * np.floor(period) and (season := _fit(values, positions, period, insist)):
            seasons.append(season)
            values = values - season.at(positions)
    return tuple(seasons)


def found_period(values: Floats) -> list[float]:
    """The period, if any, at which the changes from step to step repeat. A cycle that wanders has none."""
    changes = np.diff(interpolated(values)[-_SEARCHED_VALUES:])
    changes -= changes.mean()
    if len(changes) < _FEWEST_VALUES_TO_SEARCH or not changes.any():
        return []
    steps = np.arange(len(changes))
    explained = {}
    for period in range(2, min(len(changes) // _FEWEST_FOUND_CYCLES, _LONGEST_FOUND_PERIOD) + 1):
        sums = np.bincount(steps % period, changes)
        share = (sums**2 / np.bincount(steps % period)).sum() / changes.dot(changes)
        by_chance = (period + 4 * period**0.5) / len(changes)
        explained[period] = (share - by_chance) / (1 - min(by_chance, 0.9))
    # Every multiple of the period explains as much.
    enough = max(_LEAST_EXPLAINED, 0.9 * max(explained.values()), _explained_by_swinging(changes))
    return [float(period) for period, share in explained.items() if share >= enough][:1]


def _explained_by_swinging(changes: Floats) -> float:
    """The share that two lags explain. They follow a smooth swing of any period, which need not be whole steps."""
    lagged = np.column_stack([changes[1:-1], changes[:-2]])
    misses = changes[2:] - lagged @ np.linalg.lstsq(lagged, changes[2:])[0]
    # An exact cycle is explained in full both ways, and is then better taken as a season.
    return min(float(1 - misses.dot(misses) / changes.dot(changes)), _EXACT)


def interpolated(values: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(values))
    return values if len(known) == len(values) else np.interp(np.arange(len(values)), known, values[known])


def _fit(values: Floats, positions: Floats, period: float, insist: bool) -> Season | None:
    kept = slice(-round(_LATEST_CYCLES * period), None)
    cycles = _cycles(values[kept] - _trend(interpolated(values[kept]), round(period)), positions[kept], period)
    known = ~np.isnan(cycles)
    medians = np.zeros(cycles.shape[1])
    seen = known.any(axis=0)
    medians[seen] = np.nanmedian(cycles[:, seen], axis=0)
    distances = np.nan_to_num(cycles - medians)
    limit = _CLIPPED_AT * np.abs(distances).sum() / max(known.sum() - 0.7 * len(medians), 1)
    cycles = medians + distances.clip(-limit, limit)
    weights = _memory(cycles) ** np.arange(len(cycles))[:, None] * known
    totals = np.where(seen, weights.sum(axis=0), np.inf)
    pattern = (weights * cycles).sum(axis=0) / totals
    # The lag at a time that never has a value, such as a Sunday, is the value before it. So is its season.
    pattern = pattern[np.flatnonzero(seen)[np.cumsum(seen) - 1]]
    effective_cycles = np.mean(totals[seen] ** 2 / np.square(weights[:, seen]).sum(axis=0))

    def harmonics(rows: Floats) -> NDArray[Any]:
        return np.fft.rfft(rows)[..., 1 : min(int(period) // 2, _MOST_HARMONICS) + 1]

    amplitudes = harmonics(pattern)
    powers = np.abs(amplitudes) ** 2
    scatter = np.abs(harmonics(np.where(known, cycles - pattern, 0))) ** 2
    noises = np.average(scatter, axis=0, weights=weights.mean(axis=1)) / max(effective_cycles - 1, 0.3)
    if _is_smooth(period, powers, noises):
        amplitudes, powers, noises = (each[:_SMOOTH_HARMONICS] for each in (amplitudes, powers, noises))
    noises = (noises + noises.mean()) / 2
    is_real = powers.sum() > _REAL_IN_ALL * noises.sum() or (powers > _REAL_IN_ONE * noises).any()
    if not (powers.any() and (is_real or insist)):
        return None
    shares = (1 - noises / np.where(powers > 0, powers, 1)).clip(0)
    if len(powers) <= _FEW_HARMONICS:
        shares = (shares + max(1 - noises.sum() / powers.sum(), 0)) / 2
    # The highest harmonic of an even number of phases has no partner to share its power with.
    factors = np.where(2 * np.arange(1, len(powers) + 1) == len(pattern), 1, 2) / len(pattern)
    amplitudes = amplitudes * shares * factors
    return Season(period, amplitudes.real, -amplitudes.imag)


def _is_smooth(period: float, powers: Floats, noises: Floats) -> bool:
    if float(period).is_integer() or period < _MOST_WEEKS:
        return False
    return bool(powers[_SMOOTH_HARMONICS:].sum() < _SHARP * noises[_SMOOTH_HARMONICS:].sum())


def _trend(values: Floats, width: int) -> Floats:
    """The centred moving average over one cycle, carried on to both ends."""
    sums = np.r_[0, np.cumsum(values - values[0])]
    means = values[0] + (sums[width:] - sums[:-width]) / width
    if width % 2 == 0:
        means = (means[1:] + means[:-1]) / 2
    span = min(width, len(means) - 1)
    beyond = _END_SLOPE * np.arange(1, width // 2 + 1) / span
    before = means[0] - (means[span] - means[0]) * beyond[::-1]
    return np.concatenate([before, means, means[-1] + (means[-1] - means[-1 - span]) * beyond])


def _cycles(values: Floats, positions: Floats, period: float) -> Floats:
    """As (cycles, phases), the latest cycle first, with NaN where there is no value."""
    phases = min(int(period), _MOST_PHASES)
    known = ~np.isnan(values)
    cycle = ((positions[-1] - positions) // period).astype(np.intp)
    cells = (cycle * phases + np.round(positions % period / period * phases).astype(np.intp) % phases)[known]
    size = (cycle[0] + 1) * phases
    counts = np.bincount(cells, minlength=size)
    means: Floats = np.bincount(cells, values[known], size) / np.where(counts, counts, np.nan)
    return means.reshape(-1, phases)


def _memory(cycles: Floats) -> float:
    if len(cycles) < _CYCLES_THAT_SHOW_MEMORY:
        return _USUAL_MEMORY
    # Each cycle is predicted from those before it, which come after it here.
    ages = np.arange(len(cycles)) - np.arange(len(cycles) - 3)[:, None]

    def error(memory: float) -> float:
        weights = np.where(ages > 0, memory ** np.abs(ages), 0)
        return float(np.abs(weights @ cycles / weights.sum(axis=1, keepdims=True) - cycles[:-3]).sum())

    return min(_MEMORIES, key=error)
