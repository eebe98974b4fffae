"""How many earlier values of a series become inputs, where the user has not said."""

from descentlab.data.baseline.clock import calendar_periods
from descentlab.data.recipe import Recipe
from descentlab.data.series import Timeline

USUAL_LAGS = 12
_SEASONS_OF_LAGS = 3
_MOST_LAGS = 49  # A day of half hours, and one more.
_LAGS_IN_A_LONG_SEASON = 24
_VALUES_PER_LAG = 3  # Each lag costs a row.
_MOST_LAGS_OF_ALL_TARGETS = 2400
_MOST_LAGGED_VALUES = 25_000_000
# An input's last value goes with its present one, so that a change in it can explain a change in the target. With a
# few inputs and many rows, earlier ones are added too, since a process may answer late.
_INPUT_LAGS = range(2)
_LONG_INPUT_LAGS = range(7)
_FEW_INPUTS = 3
_MANY_ROWS = 150


def target_lags(recipe: Recipe, line: Timeline, targets: int) -> range:
    count = recipe.lags
    if count is None:
        season = round(min(calendar_periods(line.step), default=1))
        wanted = _LAGS_IN_A_LONG_SEASON if season >= _MOST_LAGS else max(USUAL_LAGS, _SEASONS_OF_LAGS * season)
        rows = len(line.slots)
        room = min(
            rows // _VALUES_PER_LAG, _MOST_LAGS_OF_ALL_TARGETS // targets, _MOST_LAGGED_VALUES // (rows * targets)
        )
        count = max(min(wanted, _MOST_LAGS, room), 1)
    return range(recipe.horizon, recipe.horizon + count)


def input_lags(recipe: Recipe, line: Timeline, inputs: int) -> range:
    if recipe.input_lags:
        return range(recipe.horizon, recipe.horizon + recipe.input_lags)
    if recipe.lags is not None:
        return range(1)
    return _LONG_INPUT_LAGS if inputs <= _FEW_INPUTS and len(line.slots) >= _MANY_ROWS else _INPUT_LAGS
