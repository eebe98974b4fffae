"""How far a model's forecasts miss at each distance, which gives their bands and says how far ahead they are of use.

A baseline's rule says how its errors should grow. The errors of a backtest correct that, as far as there are enough.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted
from descentlab.data.baseline.baseline import TargetBaseline
from descentlab.model.backtest import Rehearsal
from descentlab.model.intervals import absolute_t

if TYPE_CHECKING:
    from descentlab.model.model import Model

_DISTANCES = np.unique(np.geomspace(1, 100_000, 80).round())
_FOLLOWED_STEPS = 600  # Beyond these, errors are taken to grow as they did last.
# These were tuned with the baseline's own numbers, so that 95% bands hold about that share of the competitions' values.
_ERRORS_THAT_COUNT_HALF = 4.0  # So many independent errors count as much as the rule's own account.
_ALLOWANCE = 24.0  # A short record hides this many values' worth of variance.
_FREEDOM = 5.0  # Of Student's t. Forecasts' errors have heavy tails, however long the record is.
_T_PER_DEVIATION = (1 - 2 / _FREEDOM) ** 0.5
_LEAST_GAIN = 0.01
_LARGEST_GAIN_SHOWN = 0.99
# A single distance is noisy, so wins are judged over stretches, which are longer further ahead.
_SHORTEST_STRETCH = 3
_STEPS_PER_STEP_OF_A_STRETCH = 3
_FEWEST_ORIGINS = 3  # An error at a distance is shown only if it is the mean of so many.


class Backtest(NamedTuple):
    """Mean absolute errors as (steps, targets), of forecasts that knew nothing after their origins."""

    errors: Floats
    repeating: Floats  # The errors of repeating the last season.
    season: int  # In steps. If it is 1, the last value was repeated.
    origins: int

    @classmethod
    def of(cls, rehearsal: Rehearsal) -> "Backtest":
        counts = (~np.isnan(rehearsal.actual)).sum(axis=0).max(axis=1)
        shown = int(np.cumprod(counts >= _FEWEST_ORIGINS).sum())
        own, rival = (rehearsal.mean(np.abs(each - rehearsal.actual)) for each in (rehearsal.blind, rehearsal.repeated))
        return cls(np.nan_to_num(own[:shown]), np.nan_to_num(rival[:shown]), rehearsal.season, len(rehearsal.actual))

    @property
    def rival(self) -> str:
        return "repeating the last value" if self.season == 1 else f"repeating the last {self.season:,} values"

    def verdict(self, target: int) -> str:
        """How far ahead the forecast has beaten its rival, and how it has done beyond."""
        own, rival = self.errors[:, target], self.repeating[:, target]
        if not len(own):
            return "There were too few values to test forecasts on."
        tested = f"In {counted(self.origins, 'forecast')} of values that it had not seen"
        reach = _reach(own, rival)
        gain = _gain(own[:reach], rival[:reach])
        if gain < _LEAST_GAIN:
            if _gain(own, rival) < _LEAST_GAIN:
                return f"{tested}, the model did not beat {self.rival}."
            return f"{tested}, the model did not beat {self.rival} at first. {_beyond(own, rival, 0)}"
        won = f"{tested}, the model beat {self.rival} by {gain:.0%} up to {counted(reach, 'step')} ahead"
        if reach == len(own):
            return f"{won}, which is as far as was tried."
        return f"{won}. {_beyond(own, rival, reach)}"


def _gain(own: Floats, rival: Floats) -> float:
    """The share by which these errors are below the rival's."""
    if not rival.any():
        return -np.inf if own.any() else 0.0
    return float(min(1 - own.sum() / rival.sum(), _LARGEST_GAIN_SHOWN))


def _reach(own: Floats, rival: Floats) -> int:
    """The steps over which the model's lead grows, until the first stretch of distances that it does not win."""
    leads = np.r_[0, np.cumsum(rival - own)]
    starts = np.arange(len(own))
    ends = np.minimum(starts + np.maximum(_SHORTEST_STRETCH, starts // _STEPS_PER_STEP_OF_A_STRETCH), len(own))
    lost = ends[leads[ends] <= leads[starts]]
    return int(leads[: lost.min(initial=len(own)) + 1].argmax())


def _beyond(own: Floats, rival: Floats, reach: int) -> str:
    where = f"At {len(own):,} steps" if reach + 1 == len(own) else f"From {reach + 1:,} to {len(own):,} steps"
    gain = _gain(own[reach:], rival[reach:])
    if gain >= _LEAST_GAIN:
        return f"{where} it was {gain:.0%} better on the whole, but not at every distance."
    if gain > -_LEAST_GAIN:
        return f"{where} it was no better."
    return f"{where} it was {-gain:.0%} worse." if gain > -1 else f"{where} its errors were at least twice as large."


class Outlook(NamedTuple):
    """Deviations are (distances, targets), on the scales on which the targets are learnt."""

    distances: Floats
    deviations: Floats  # If the other inputs are known.
    of_inputs: Floats  # What is added by not knowing them.
    length: int  # Of the series.
    backtest: Backtest
    notes: tuple[str, ...] = ()  # They go with every forecast.

    def half_widths(self, steps: int, informed: int, level: float) -> Floats:
        """As (steps, targets), where the other inputs are given for the first `informed` steps."""
        ahead = np.arange(1.0, steps + 1)
        own, added = (
            np.column_stack([np.interp(at, np.r_[0, self.distances], np.r_[0, each]) for each in deviations.T])
            for at, deviations in ((ahead, self.deviations), (ahead - informed, self.of_inputs))
        )
        half_widths: Floats = _T_PER_DEVIATION * absolute_t(np.array(level), _FREEDOM) * np.hypot(own, added)
        return half_widths


def outlook_of(model: "Model", rehearsal: Rehearsal, length: int) -> Outlook:
    deviations = []
    of_inputs = []
    counts = (~np.isnan(rehearsal.actual)).sum(axis=0)
    links = [model.coding.link_of(i) for i in range(len(model.targets))]
    actual, informed, blind = (
        np.stack([link.apply(values[..., i]) for i, link in enumerate(links)], axis=-1) for values in rehearsal[:3]
    )
    squares = rehearsal.mean(np.square(informed - actual))
    for i, target in enumerate(model.targets):
        if model.baseline:
            expected = _expected(model.baseline.targets[i], model.baseline.lags)
            follows = model.baseline.targets[i].follows_level
        else:
            expected = np.full(len(_DISTANCES), (target.high - target.low) / 4)
            follows = False
        expected = np.maximum(expected, 1e-9 * np.abs(links[i].apply(np.array([target.high]))) + 1e-300)
        corrected = _corrected(expected, squares[:, i], counts[:, i] * rehearsal.stride, follows)
        deviations.append(corrected * (1 + _ALLOWANCE / length) ** 0.5)
        # On the root's scale a closure is a huge fall, and a band that allowed for it would reach as far upward.
        is_closed = (links[i].kind == "root") & (informed[..., i] == 0) & (actual[..., i] == 0)
        added = np.sqrt(np.where(is_closed, 0, np.square(blind - informed)[..., i]).mean(axis=0))
        added = np.maximum.accumulate(np.nan_to_num(added))
        of_inputs.append(np.interp(_DISTANCES, np.arange(1, len(added) + 1), added) * _growth_beyond(added))
    return Outlook(_DISTANCES, np.transpose(deviations), np.transpose(of_inputs), length, Backtest.of(rehearsal))


def _expected(part: TargetBaseline, lags: range) -> Floats:
    """From the rule's noise, as each miss echoes on in its forecasts, and from the doubt about its drift."""
    echoes = np.zeros(lags[-1] + _FOLLOWED_STEPS)
    echoes[lags[-1]] = 1
    back = np.array(lags)
    for step in range(lags[-1] + 1, len(echoes)):
        echoes[step] = part.rule.weights @ echoes[step - back]
    variances = np.cumsum(np.square(echoes[lags[-1] :]))
    beyond = np.maximum(_DISTANCES - _FOLLOWED_STEPS, 0) * echoes[-1] ** 2
    noise = part.rule.noise * np.sqrt(np.interp(_DISTANCES, np.arange(1, _FOLLOWED_STEPS + 1), variances) + beyond)
    expected: Floats = np.hypot(noise, part.follows_level * part.rule.drift_error * _DISTANCES)
    return expected


def _corrected(expected: Floats, squares: Floats, rows: Floats, follows: bool) -> Floats:
    """`squares` are mean squared errors from 1 step on, each over origins that span so many `rows`."""
    steps = np.flatnonzero(np.isfinite(squares)) + 1.0
    if not len(steps):
        return expected
    ratios = squares[np.isfinite(squares)] / np.interp(steps, _DISTANCES, expected) ** 2
    # Forecasts of a moving level that overlap err alike, and so count as one.
    independent = rows[np.isfinite(squares)] / (steps if follows else steps**0.5)
    at = np.minimum(_DISTANCES, steps[-1])[:, None]
    nearness = np.exp(-np.square(np.log(at / steps)) * independent.clip(1, 12) / 4) * independent / steps + 1e-300
    ratio = nearness @ ratios / nearness.sum(axis=1)
    evidence = nearness @ independent / nearness.sum(axis=1)
    trust = evidence / (evidence + _ERRORS_THAT_COUNT_HALF) * (1.0 if follows else at[:, 0] / _DISTANCES)
    # Larger errors than expected are believed sooner than smaller ones.
    factor = np.where(ratio > 1, 1 + (ratio - 1) * np.maximum(trust, 0.5), np.maximum(ratio, 1e-24) ** trust)
    corrected: Floats = np.maximum.accumulate(expected * np.sqrt(factor))
    return corrected


def _growth_beyond(deviations: Floats) -> Floats:
    """What was still growing over the second half of its steps goes on so, at most as a random walk does."""
    half = deviations[(len(deviations) - 1) // 2]
    power = np.clip(np.log2(deviations[-1] / half), 0, 0.5) if half else 0.0
    growth: Floats = np.maximum(_DISTANCES / len(deviations), 1) ** power
    return growth
