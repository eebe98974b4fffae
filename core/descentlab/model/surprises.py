"""What a series' end may hide: latest values that are far from those expected, and a season not yet seen twice."""

from typing import TYPE_CHECKING

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted
from descentlab.data.baseline.clock import calendar_periods, period_name
from descentlab.data.baseline.seasons import FEWEST_CYCLES
from descentlab.data.series import Series
from descentlab.model.backtest import forecasts_from
from descentlab.model.outlook import Outlook

if TYPE_CHECKING:
    from descentlab.model.model import Model

_LATEST = 5  # Values. A shift that is older has been followed.
_SURPRISING = 3.0  # In deviations.
_LEAST_SHARE = 0.3  # Of the backtest's deviations. A rule can fit a very short series by chance.
# The band must hold a future in which the surprise lasts and one in which it does not, wherever the forecast lies.
_DEVIATION_PER_SURPRISE = 0.7


def with_surprises(outlook: Outlook, model: "Model", series: Series, last: int) -> Outlook:
    """`last` is the slot of the last known value."""
    count = min(_LATEST, outlook.length // 4)
    if not count:
        return outlook
    origins = last - np.arange(count)
    expected = forecasts_from(model, series, origins, count)[0]
    deviations = outlook.deviations.copy()
    notes = []
    for i, target in enumerate(model.targets):
        link = model.coding.link_of(i)
        actual = link.apply(series.at(target.column, last + np.arange(1 - count, 1)))
        runs = [actual[-length:] - link.apply(expected[length - 1, :length, i]) for length in range(1, count + 1)]
        usual = _usual_deviations(model, outlook, i, count)
        if surprising := [run for run in runs if _is_surprising(run, usual)]:
            longest = surprising[-1]
            deviations[:, i] = np.hypot(deviations[:, i], _DEVIATION_PER_SURPRISE * longest.mean())
            notes.append(_about_a_surprise(target.name, len(longest), longest[0] > 0))
    return outlook._replace(
        deviations=deviations, notes=(*notes, *_about_unseen_seasons(model, series, outlook.length))
    )


def _usual_deviations(model: "Model", outlook: Outlook, target: int, count: int) -> Floats:
    """The backtest's have been swollen by the surprise itself, so a baseline's own noise is taken if that is less."""
    deviations = outlook.deviations[:count, target]
    noise = model.baseline.targets[target].rule.noise if model.baseline else np.inf
    return deviations * float(np.clip(noise / deviations[0], _LEAST_SHARE, 1.0))


def _is_surprising(misses: Floats, usual: Floats) -> bool:
    """Each value must be, and on the same side."""
    return bool((misses * np.sign(misses[0]) > _SURPRISING * usual[: len(misses)]).all())


def _about_a_surprise(name: str, count: int, is_above: bool) -> str:
    values = f"value of “{name}” is" if count == 1 else f"{counted(count, 'value')} of “{name}” are"
    return (
        f"The last {values} far {'above' if is_above else 'below'} what was expected. The band allows for that to "
        "last, and for it to pass. If it is a slip or an unfinished period, exclude it and fit again."
    )


def _about_unseen_seasons(model: "Model", series: Series, length: int) -> list[str]:
    step = series.timeline.step
    found = model.baseline.periods if model.baseline else []
    return [
        f"A season of a {period_name(period, step)} could be learnt only from {FEWEST_CYCLES * int(period):,} values, "
        f"and there are {length:,}. If the series has one, this forecast lacks it."
        for period in calendar_periods(step)
        if period not in found and period <= length < FEWEST_CYCLES * int(period)
    ]
