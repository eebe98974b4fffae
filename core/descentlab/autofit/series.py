"""Auto-fit of a series. A network is chosen only if it forecasts better than the baseline does alone.

Each is judged on the latest rows, by forecasts many steps ahead from models that had not learnt those rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from descentlab.autofit.ensemble import Found
from descentlab.autofit.folds import Folds
from descentlab.common.arrays import Floats, Indices
from descentlab.common.cancelling import Checkpoint
from descentlab.data.baseline.baseline import Baseline, Continued
from descentlab.data.baseline.choosing import learnt_rows, refitted, with_baseline, with_bounds
from descentlab.data.dataset import Dataset
from descentlab.data.scaling import Scaling
from descentlab.data.splits import rows_to_learn_first
from descentlab.model.backtest import Rehearsal, Stage, rehearse, season_to_repeat
from descentlab.model.cross_validation import CrossValidation
from descentlab.model.forecaster import as_forecaster
from descentlab.model.intervals import measure_spreads
from descentlab.model.linear import linear_member
from descentlab.model.model import Member, Model

_JUDGED_FOLDS = 2  # The latest.
_MOST_ROWS_OF_A_FOLD = 10_000
_FEWEST_ROWS = 50  # For a network.
# The baseline alone is fitted again so often within the judged rows, or less often if that is slow.
_MOST_REFITS = 8
_REFITTED_VALUES = 6000
# A network must lower the error by this share, and by the second over the root of the judged rows.
_LEAST_GAIN = 0.01
_GAIN_OF_LUCK = 0.8
# On a short series with a trend or seasons, a network that seemed better has nearly always forecast worse.
_ROWS_TO_OUTDO_A_TREND = 55
# Where a network gains this much, the baseline knows next to nothing, and correcting it only bends the problem.
_GAIN_OF_DYNAMICS = 0.5
_PLAIN_ALLOWANCE = 1.5
_TEMPERED_SHARE = 0.7


class Rehearsed(NamedTuple):
    found: Found
    errors: Floats  # Mean absolute errors as (steps, targets).

    def gain_over(self, other: "Rehearsed") -> float:
        """The share by which its errors are lower. Each doubling of the distance counts alike."""
        with np.errstate(all="ignore"):
            logs = np.log((self.errors + 1e-300) / (other.errors + 1e-300))
        weights = np.isfinite(logs) / np.arange(1, len(logs) + 1)[:, None]
        return float(-np.expm1((weights * np.nan_to_num(logs, posinf=0, neginf=0)).sum() / (weights.sum() or 1)))


class SeriesJudge:
    def __init__(self, whole: Dataset, checkpoint: Checkpoint) -> None:
        """`codings` are the data sets to try a network on. The first has the baseline, if there is one."""
        asked = whole.recipe.baseline
        self.codings = [] if asked == "none" else [with_baseline(whole)]
        is_left_open = asked == "auto" and not whole.recipe.seasons and whole.recipe.coding in ("auto", "plain")
        baseline = self.codings[0].baseline if self.codings else None
        # Without the baseline, no network can see a season that is longer than its lags.
        if baseline is None or (is_left_open and max(baseline.periods, default=0) <= baseline.lags[-1]):
            self.codings.append(with_bounds(whole))
        self._season = season_to_repeat(self.codings[0])
        self._checkpoint = checkpoint
        self._refits: dict[int, Baseline] = {}

    def least_gain(self, held: Sequence[Indices]) -> float:
        """What a network must gain over the baseline. Near 1 or above, there are too few rows to try one."""
        dataset = self.codings[0]
        rows = len(dataset.split.training)
        parts = dataset.baseline.targets if dataset.baseline else ()
        moves = any(part.follows_level or part.seasons for part in parts)
        return np.inf if rows < _FEWEST_ROWS else _luck(held) + moves * _ROWS_TO_OUTDO_A_TREND / rows

    def baseline_alone(self, held: Sequence[Indices]) -> Rehearsed:
        """`held` has the data set's rows in each judged fold."""
        dataset = self.codings[0]
        assert dataset.baseline is not None
        coding = Continued(dataset.baseline, Scaling.none(len(dataset.targets)))
        model = Model.of(dataset, coding, ())
        refits = int(np.clip(_REFITTED_VALUES // dataset.y.size, len(held), _MOST_REFITS)) // len(held)
        parts = [part for rows in held for part in np.array_split(rows, refits) if len(part)]
        stages = [Stage(self._as_of(model, rows), rows) for rows in parts]
        return self._rehearsed(dataset, model, stages)

    def with_networks(self, found: Found, held: Sequence[Indices]) -> Rehearsed:
        """The networks are tempered with the baseline, or else with a linear model, unless that clearly harms."""
        dataset = found.dataset
        training = dataset.split.training

        def tempered(members: Sequence[Member], share: float, learnt: Indices) -> tuple[Member, ...]:
            if dataset.baseline or share == 1:
                return _scaled(members, share)
            count = len(members) + 1
            linear = linear_member(dataset, learnt, self._checkpoint)
            return *_scaled(members, share * count / len(members)), *_scaled([linear], (1 - share) * count)

        def rehearsed(share: float) -> Rehearsed:
            stages = []
            for members, rows in zip(found.by_fold[-len(held) :], held, strict=True):
                own = replace(found.model, members=tempered(members, share, training[training < rows[0]]))
                stages.append(Stage(self._as_of(own, rows), rows))
            model = replace(found.model, members=tempered(found.model.members, share, training))
            return self._rehearsed(dataset, model, stages)

        whole = rehearsed(1.0)
        if len(found.model.members) == 1 and not dataset.baseline:
            return whole  # One small network was asked for, or it is linear already.
        partly = rehearsed(_TEMPERED_SHARE)
        return whole if whole.gain_over(partly) > _luck(held) / 2 else partly

    def _as_of(self, model: Model, rows: Indices) -> Model:
        """With its baseline fitted only to what came before these rows."""
        if not isinstance(model.coding, Continued):
            return model
        dataset = self.codings[0]
        assert dataset.series is not None
        first = int(dataset.series.rows[rows[0]])
        if first not in self._refits:
            self._checkpoint()
            learnt = learnt_rows(dataset)
            learnt[first:] = False
            self._refits[first] = refitted(dataset, model.coding.baseline, learnt)
        return replace(model, coding=replace(model.coding, baseline=self._refits[first]))

    def _rehearsed(self, dataset: Dataset, model: Model, stages: Sequence[Stage]) -> Rehearsed:
        rehearsal: Rehearsal = rehearse(dataset, stages, self._season, self._checkpoint)
        predicted = np.vstack([stage.model.outputs(dataset.raw[stage.rows]) for stage in stages])
        validation = CrossValidation.of(len(dataset.y), [stage.rows for stage in stages], predicted)
        spreads = measure_spreads(dataset, model.coding, validation.rows, validation.predicted[validation.rows])
        model = as_forecaster(replace(model, spreads=spreads), dataset, rehearsal)
        errors = rehearsal.mean(np.abs(rehearsal.informed - rehearsal.actual))
        return Rehearsed(Found(dataset, model, validation), errors)


def judged_rows(folds: Folds) -> list[Indices]:
    """The data set's rows in each judged fold. A long series' folds are thinned out, but a forecast needs every row."""
    training = folds.dataset.split.training
    first = rows_to_learn_first(~np.isnan(folds.y))
    judged = [training[max(rows[0], first) : rows[-1] + 1] for rows in folds.held[-_JUDGED_FOLDS:]]
    return [rows[-_MOST_ROWS_OF_A_FOLD:] for rows in judged if len(rows)]


def prefers_plain(gain_of_correcting: float, gain_of_plain: float) -> bool:
    """Whether networks should predict the values as they are, and not correct the baseline."""
    allowance = _PLAIN_ALLOWANCE if gain_of_plain > _GAIN_OF_DYNAMICS else 1.0
    return 1 - gain_of_plain < allowance * (1 - gain_of_correcting)


def _luck(held: Sequence[Indices]) -> float:
    return float(_LEAST_GAIN + _GAIN_OF_LUCK / sum(map(len, held)) ** 0.5)


def _scaled(members: Sequence[Member], share: float) -> tuple[Member, ...]:
    scaled = tuple(Member(network, weights.copy()) for network, weights in members)
    for network, weights in scaled:
        network.layers(weights)[-1][:] *= share
    return scaled
