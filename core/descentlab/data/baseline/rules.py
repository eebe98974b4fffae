"""Linear rules that predict a series from its lags, blended by how well each has forecast several steps ahead.

The simplest are exponential smoothing (Brown, 1959), with a local trend (Holt, 1957) or a drift (Assimakopoulos and
Nikolopoulos, 2000). They are joined by two ridge regressions, on the changes and on the levels, which can also use
other inputs. A blend is steadier than the best of them would be alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from descentlab.common.arrays import Floats
from descentlab.data.baseline.seasons import interpolated

# The numbers below were tuned on half of the M1, M3 and tourism competitions, and checked on the other half.

# How much of each miss moves the level. Above 1, a rise is expected to go on.
_LEVEL_RATES = np.array([0.05, 0.1, 0.2, 0.35, 0.55, 0.75, 1.0, 1.25])
_TREND_RATES = 0.15, 0.45
_TREND_SHARE = 0.6  # Of a local trend that carries on into the next step.
_TREND_ODDS = -1.0  # The logarithm of the prior odds of a local trend.
# A past drift carries on with this share, and in full if it is far more than so many standard errors from 0.
_DRIFT_SHARE = 0.8
_SURE_DRIFT = 10.0

# The prior shares of smoothing, of the regression on changes and of that on levels.
_PRIORS = np.array([0.68, 0.3, 0.02])
# The decay of the weight of the nth lag is n times this, in rows.
_CHANGE_DECAY = 10.0
_LEVEL_DECAY = 1.0
_VALUES_THAT_SHOW_A_LEVEL = 200
_LEVEL_CAUTION = 4
_ODDS_OF_A_STEADY_LEVEL = 100
_STRETCHES = 8
_MOST_ROOTS = 200  # More take too long to find. The envelope of a forecast still holds it.
_INPUT_DECAY = 2.0
_INPUT_FORGETTING = 3.0
_MOST_INPUTS = 24  # More would fit chance. Those are kept that go most with the changes.

# A rule's weight is its error to a negative power, which grows with the number of values.
_SHARPNESS = 0.83
_SHARPNESS_GROWTH = 0.7
_SHARPNESS_AMONG_KINDS = 0.35
_FORGETTING = 4.4  # The first error counts e to the minus this as much as the last.
_MOST_ORIGINS = 300
# A rule whose weights add up to more than this goes wherever the series goes, and never returns to a mean.
_FOLLOWING = 0.95
_STEADY = 0.9
_MOST_STEPS = 24
_VALUES_PER_STEP = 40
_STEPS_PER_SEASON = 0.45


class Rule(NamedTuple):
    """The next value is `weights` times the lags, plus `slopes` times the other inputs, plus the intercept."""

    weights: Floats
    slopes: Floats
    intercept: float
    noise: float = 0.0  # The root mean square of its misses.
    drift: float = 0.0  # In each step, in the long run.
    drift_error: float = 0.0  # How far the future's drift may be from that.

    @property
    def follows_level(self) -> bool:
        return bool(self.weights.sum() > _FOLLOWING)


class Wishes(NamedTuple):
    lags: range
    season: int  # The shortest period, or 1.
    start_from: str = "auto"  # Or "changes", or "level".
    with_drift: bool = True


def fit_rule(values: Floats, others: Floats, wishes: Wishes) -> Rule:
    """`values` has no seasons left, and NaN in its gaps. `others` is (values, inputs), and has no gaps."""
    past = _Past(values, others, wishes)
    changing = wishes.start_from != "level"
    rules = [past.smoothing(), past.on_changes()] if changing else []
    rules += [past.on_levels()] if wishes.start_from != "changes" else []
    priors = _PRIORS[: len(rules)].copy()
    if wishes.start_from == "auto":
        # On a short record, a trend is easily taken for a swing that will turn back, or for one that grows.
        priors[-1] *= min(past.count / _VALUES_THAT_SHOW_A_LEVEL, 1) ** _LEVEL_CAUTION
        priors[-1] *= _ODDS_OF_A_STEADY_LEVEL if past.returns_to_its_mean() else 1
    # A regression has seen the values that it is judged on, and gains about this much from each weight.
    errors = past.log_errors([rule for rule, _ in rules]) + np.array([used for _, used in rules]) / past.count
    shares = _shares(np.log(priors), _SHARPNESS_AMONG_KINDS * errors, past.count)
    return past.measured(_blend([rule for rule, _ in rules], shares))


def _shares(log_priors: Floats, log_errors: Floats, count: int) -> Floats:
    log_shares = log_priors - _SHARPNESS * count**_SHARPNESS_GROWTH * log_errors
    shares: Floats = np.exp(log_shares - log_shares.max())
    return _summing_to_one(shares)


def _blend(rules: list[Rule], shares: Floats) -> Rule:
    weights = shares @ [rule.weights for rule in rules]
    slopes = shares @ np.array([rule.slopes for rule in rules])
    return Rule(weights, slopes, float(shares @ [rule.intercept for rule in rules]))


class _Past:
    """The series, with its gaps bridged and a made-up beginning, so that even its first values have lags."""

    def __init__(self, values: Floats, others: Floats, wishes: Wishes) -> None:
        self._wishes = wishes
        self._lags = np.array(wishes.lags)
        self._others = others
        self._known = ~np.isnan(values)
        self._values = interpolated(values)
        self.count = int(self._known.sum())
        self._drift, self._drift_error = self._measured_drift()
        reach = wishes.lags[-1]
        beginning = self._values[:3].mean() + self._drift * np.arange(-reach - 1, -1)
        # Row t has the `reach` values before value t, the earliest first.
        self._before = sliding_window_view(np.r_[beginning, self._values], reach)[:-1]
        self._first = min(2, len(values) - 1)  # The values before it would be judged by themselves.

    def smoothing(self) -> tuple[Rule, float]:
        """With the number of weights that it has in effect fitted, as the others give too."""
        ages = np.arange(len(self._lags))
        rules = []
        log_priors = []
        for rate in _LEVEL_RATES:
            level = _summing_to_one(rate * (1 - rate) ** ages)
            variants = [(level, 0.0)]
            for trend_rate in _TREND_RATES if len(ages) > 2 else ():
                trend = _TREND_SHARE * _summing_to_one((1 - trend_rate) ** ages[:-1])
                trend *= np.clip(level @ (ages + 1), 0.5, 1.5)  # A slow level lags behind, and has more to make up.
                variants.append((level + np.r_[trend, 0] - np.r_[0, trend], _TREND_ODDS))
            for weights, log_prior in variants:
                for drift in (0.0, self._drift):
                    rules.append(Rule(weights, np.zeros(self._others.shape[1]), drift * float(weights @ self._lags)))
                    log_priors.append(log_prior)
        return _blend(rules, _shares(np.array(log_priors), self.log_errors(rules), self.count)), 2.0

    def on_changes(self) -> tuple[Rule, float]:
        lagged = self._lagged()
        count = min(len(self._lags) - 1, max(self._wishes.season + 1, 3, self.count // _VALUES_PER_STEP))
        changes = lagged[:, :count] - lagged[:, 1 : count + 1] - self._drift
        wanted = self._values - lagged[:, 0] - self._drift * self._lags[0]
        found, slopes, offset, used = self._ridge(changes, wanted, _CHANGE_DECAY, centred=False)
        weights = np.zeros(len(self._lags))
        weights[: count + 1] = np.r_[found, 0] - np.r_[-1, found]
        return Rule(weights, slopes, self._drift * float(weights @ self._lags) + offset), used

    def on_levels(self) -> tuple[Rule, float]:
        weights, slopes, offset, used = self._ridge(self._lagged(), self._values, _LEVEL_DECAY, centred=True)
        polynomial = np.r_[1, np.zeros(self._lags[0] - 1), -weights]
        growth = np.abs(np.roots(polynomial)).max() if len(polynomial) < _MOST_ROOTS else 0.0
        tamed = weights / max(growth, 1.0) ** self._lags  # One that would explode then only just does not.
        offset += float((weights - tamed) @ self._lagged()[self._known].mean(axis=0))
        if self._wishes.start_from == "level" and tamed.sum() > _STEADY:
            tamed = tamed * _STEADY / tamed.sum()
            offset = float((1 - _STEADY) * self._values.mean() - self._others.mean(axis=0) @ slopes)
        return Rule(tamed, slopes, offset), used + 1

    def returns_to_its_mean(self) -> bool:
        """Whether each later stretch is nearer to the mean of all before it than to the values just before it."""
        if self.count < _VALUES_THAT_SHOW_A_LEVEL:
            return False
        starts = np.linspace(len(self._values) // 4, len(self._values) - 1, 100).astype(int)
        sums = np.r_[0, np.cumsum(self._values)]
        ends = np.minimum(starts + len(self._values) // _STRETCHES, len(self._values))
        coming = (sums[ends] - sums[starts]) / (ends - starts)
        latest = self._lagged()[starts].mean(axis=1)
        return bool(np.abs(coming - sums[starts] / starts).mean() < np.abs(coming - latest).mean())

    def log_errors(self, rules: list[Rule]) -> Floats:
        """The mean logarithm of each rule's mean miss, over some steps ahead. The other inputs count as known."""
        length = len(self._values)
        wanted = max(2, round(_STEPS_PER_SEASON * self._wishes.season), length // _VALUES_PER_STEP)
        steps = max(min(wanted, _MOST_STEPS, length // 4), 1)
        origins = np.arange(length - 1, self._first - 1, -(length // _MOST_ORIGINS + 1))
        reach = self._before.shape[1]
        weights = np.zeros((len(rules), reach, 1))
        weights[:, reach - self._lags, 0] = [rule.weights for rule in rules]
        constants = np.array([self._others @ rule.slopes + rule.intercept for rule in rules])
        paths = np.empty((len(rules), len(origins), reach + steps))
        paths[:, :, :reach] = self._before[origins]
        least = 1e-12 * (np.abs(self._values).max() or 1.0)
        logs = []
        for step in range(steps):
            ahead = np.minimum(origins + step, length - 1)
            paths[:, :, reach + step] = (paths[:, :, step : reach + step] @ weights)[:, :, 0] + constants[:, ahead]
            counts = (origins + step < length) * self._known[ahead] * np.exp(_FORGETTING * (ahead / length - 1))
            if counts.any():
                logs.append(np.log(np.abs(paths[:, :, reach + step] - self._values[ahead]) @ counts + least))
        mean: Floats = np.mean(logs, axis=0) if logs else np.zeros(len(rules))
        return mean

    def measured(self, rule: Rule) -> Rule:
        misses = self._values - self._lagged() @ rule.weights - self._others @ rule.slopes - rule.intercept
        misses = misses[self._first :][self._known[self._first :]]
        # Only a rule that follows the level has a drift, which is its intercept spread over the age of that level.
        steady = rule.intercept + self._others.mean(axis=0) @ rule.slopes + (rule.weights.sum() - 1) * self._values[-1]
        if rule.follows_level and not self._wishes.with_drift:
            rule = rule._replace(intercept=float(rule.intercept - steady))
            steady = 0.0
        drift = steady / max(float(rule.weights @ self._lags), 1e-3)
        noise = float(np.sqrt(np.square(misses).mean())) if len(misses) else 0.0
        return rule._replace(noise=noise, drift=float(drift), drift_error=self._drift_error)

    def _lagged(self) -> Floats:
        return self._before[:, -self._lags]

    def _measured_drift(self) -> tuple[float, float]:
        """The mean change or, as far as changes undo each other, the slope of a line. With its standard error."""
        changes = np.diff(self._values)
        spread = changes - changes.mean()
        echo = float(np.clip(spread[1:].dot(spread[:-1]) / (spread.dot(spread) or 1.0), -0.5, 0.3))
        times = np.arange(len(self._values)) - len(changes) / 2
        undone = max(-2 * echo, 0.0)
        drift = undone * times.dot(self._values) / times.dot(times) + (1 - undone) * changes.mean()
        variance = changes.var() * max(1 + 2 * echo, 0.05) / len(self._values)
        sure = drift**2 / (drift**2 + _SURE_DRIFT**2 * variance or 1.0)
        return self._wishes.with_drift * drift * (_DRIFT_SHARE + (1 - _DRIFT_SHARE) * sure), self._at_most(
            variance**0.5
        )

    def _at_most(self, drift_error: float) -> float:
        """Noise about a steady course makes the changes large, and yet leaves long stretches in line."""
        length = len(self._values) // _STRETCHES
        if length < _STRETCHES:
            return drift_error
        means = self._values[-length * _STRETCHES :].reshape(_STRETCHES, length).mean(axis=1)
        return min(drift_error, float(np.diff(means).std()) / length)

    def _ridge(
        self, lagged: Floats, wanted: Floats, decay: float, centred: bool
    ) -> tuple[Floats, Floats, float, float]:
        """The weights of the lags, the slopes of the other inputs, the offset, and the effective number of weights."""
        rows = self._known & (np.arange(len(wanted)) >= min(len(self._lags), len(wanted) // 4) * centred + 1)
        chosen = self._telling_inputs()
        scales = self._others[:, chosen].std(axis=0)
        terms = np.hstack([lagged, self._others[:, chosen] / scales])[rows]
        centres = terms.mean(axis=0) * np.r_[np.full(lagged.shape[1], centred), np.ones(len(chosen))]
        middle = wanted[rows].mean() * centred
        terms -= centres
        # How other inputs act on a series drifts with time, so there the latest rows count most.
        recency = np.exp(_INPUT_FORGETTING * bool(chosen) * np.linspace(-1, 0, len(terms)))
        weighted = terms.T * recency / recency.mean()
        gram = weighted @ terms
        # Each weight's decay is the noise over the square of the size to expect, so a clean series has next to none.
        usual = np.square(np.diff(self._values)).mean() or 1.0
        noise = min(np.square(wanted[rows] - middle).mean(), usual) or 1.0
        for _ in range(3):
            decays = (
                noise * np.r_[decay * np.arange(1, lagged.shape[1] + 1), np.full(len(chosen), _INPUT_DECAY / usual)]
            )
            inverse = np.linalg.pinv(gram + np.diag(decays), hermitian=True)
            found = inverse @ (weighted @ (wanted[rows] - middle))
            used = float(np.vdot(inverse, gram))
            noise = np.square(terms @ found + middle - wanted[rows]).sum() / max(len(terms) - used, 1.0)
        slopes = np.zeros(self._others.shape[1])
        slopes[chosen] = found[lagged.shape[1] :] / scales
        return found[: lagged.shape[1]], slopes, float(middle - centres @ found), used

    def _telling_inputs(self) -> list[int]:
        changes = np.diff(self._others, axis=0)
        sizes = np.sqrt(np.square(changes).sum(axis=0))
        varying = np.flatnonzero(sizes > 1e-9 * np.abs(self._others).max(axis=0, initial=0))
        strengths = np.abs(np.diff(self._values) @ changes[:, varying]) / sizes[varying]
        chosen: list[int] = varying[np.argsort(-strengths)[: min(_MOST_INPUTS, self.count // 3)]].tolist()
        return chosen


def _summing_to_one(weights: Floats) -> Floats:
    return weights / float(weights.sum())
