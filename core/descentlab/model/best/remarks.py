"""What a person should know of an answer, in sentences: why it fails, what stops it, and how far to trust it."""

from collections.abc import Iterator
from math import inf, isnan

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab.data.variables import Variable
from descentlab.model.asking import in_quotes
from descentlab.model.best.calibration import Calibration, Crossing
from descentlab.model.best.landscape import CLOSE_ENOUGH, excess
from descentlab.model.best.question import MOST
from descentlab.model.best.task import Limit, Task
from descentlab.model.example_rows import to_digits
from descentlab.model.profile import doubts_in_words
from descentlab.model.rows.worked_out import with_followers

CUT_INTERVAL = "An interval stops at an end of the range that was searched, and may go on beyond it."
_AT_THE_EDGE = 0.98  # Of the familiar inputs.
_NUDGE = 0.02  # Of an input's range. An answer is at the edge too if so short a step leaves them.
_AT_A_BOUND = 1e-3  # As a share of the range.
_SOLUTIONS_LISTED = 6
_DIGITS_OF_THE_RANGE = 4


def failures(task: Task, raw: Floats, outputs: Floats, is_missed: bool) -> list[str]:
    """Why the answer is not what was asked for. There are none if it is."""
    model = task.model
    if np.isnan(outputs).any():
        return ["The model has no prediction for these inputs."]
    found = [
        f"These bounds and held values do not allow {each.in_words(model.inputs)}, as it is in training."
        for each in model.rules.sums
        if set(each.positions).intersection(task.free) and each.breach(model.inputs, raw)[0]
    ]
    if found:
        return found
    among = "familiar inputs" if task.familiar else "inputs"
    for limits, table in ((task.output_limits, outputs), (task.formula_limits, raw)):
        found += [
            f"No {among} were found that keep “{limit.variable.name}” {_in_words(limit)}. "
            f"The nearest is {number(table[0, limit.position])}."
            for limit in limits
            if not excess(limit, table)[0] <= 0
        ]
    if task.familiar and not found and model.row_flags(raw)[0]:
        found.append("No familiar inputs were found with these bounds, limits and held values. These are the nearest.")
    if is_missed and not found:
        assert task.wanted is not None
        # Whole numbers explain a miss only if no other input could make up for them.
        are_all_whole = bool(task.whole) and len(task.whole) + len(task.choices) == len(task.free) > 1
        how = " in ".join(["familiar inputs"] * task.familiar + ["whole numbers"] * are_all_whole)
        found.append(
            f"{number(task.wanted, 6)} cannot be reached{f' with {how}' if how else ''} within these bounds. "
            f"The nearest is {number(outputs[0, task.output], 5)}."
        )
    return found


def _in_words(limit: Limit) -> str:
    if limit.low == limit.high:
        return f"at {number(limit.low, 6)}"
    if limit.low == -inf:
        return "defined" if limit.high == inf else f"at or below {number(limit.high, 6)}"
    low = number(limit.low, 6)
    return f"at or above {low}" if limit.high == inf else f"from {low} to {number(limit.high, 6)}"


def remarks(task: Task, raw: Floats, outputs: Floats, calibration: Calibration | None, reached: bool) -> Iterator[str]:
    model = task.model
    if doubts := doubts_in_words(model, raw) or model.rules.fences.in_words(model.inputs, raw):
        yield doubts
    if calibration:
        yield from _on_calibration(task, calibration)
    elif reached and task.wanted is not None:
        yield "Other inputs may give this value too. These are the nearest that were found to the typical ones."
    value = outputs[0, task.output]
    aim = task.aim
    if not model.classes and (value < aim.low or value > aim.high):
        side, record = ("above", aim.high) if value > aim.high else ("below", aim.low)
        yield f"The prediction is {side} every value in training ({number(record)}), so confirm it by a trial."
    if reached and task.wanted is None:
        yield from _what_stops_it(task, raw, outputs)
    for each in model.rules.sums:
        if set(each.positions).intersection(task.free) and not each.breach(model.inputs, raw)[0]:
            yield f"{each.in_words(model.inputs)}, as in training."
    if task.narrowed:
        yield f"The bounds of {_named(task, task.narrowed)} were cut to the training range."


def _named(task: Task, positions: list[int]) -> str:
    return in_quotes([task.model.inputs[i].short_name for i in positions])


def _what_stops_it(task: Task, raw: Floats, outputs: Floats) -> Iterator[str]:
    model = task.model
    is_at_a_fence = model.rules.fences.around(task.free).worst(raw)[0] > _AT_THE_EDGE - 1
    if task.familiar and (is_at_a_fence or model.remoteness(raw)[0] > _AT_THE_EDGE or _is_near_the_edge(task, raw)):
        further = "more" if task.goal == MOST else "less"
        yield f"It lies at the edge of the familiar inputs. The model may promise {further} where no row bears it out."
    room = np.minimum(raw[0] - task.low, task.high - raw[0])
    widths = task.high - task.low
    if at_ends := [i for i in task.free if i not in task.choices and room[i] <= _AT_A_BOUND * widths[i]]:
        yield f"At an end of the range that was searched: {_named(task, at_ends)}."
    for limits, table in ((task.output_limits, outputs), (task.formula_limits, raw)):
        for limit in limits:
            if limit.low < limit.high and excess(limit, table)[0] > -CLOSE_ENOUGH:
                yield f"“{limit.variable.name}” is at its limit."


def _is_near_the_edge(task: Task, raw: Floats) -> bool:
    model = task.model
    moved = [i for i in task.free if i not in task.choices]
    steps = _NUDGE * np.diag(task.high - task.low)[moved]
    near = np.tile(raw, (2 * len(moved), 1))
    near[:, moved] = (near + np.vstack([steps, -steps]))[:, moved].clip(task.low[moved], task.high[moved])
    return bool(moved) and bool(model.row_flags(with_followers(model.inputs, near)).any())


def answer_in_words(task: Task, calibration: Calibration) -> str:
    variable = task.model.inputs[calibration.moved]
    return f"{variable.label} = {_crossing_in_words(variable, calibration.answer, f'{100 * task.level:g}%')}"


def _on_calibration(task: Task, calibration: Calibration) -> Iterator[str]:
    variable = task.model.inputs[calibration.moved]
    crossings = calibration.crossings
    level = f"{100 * task.level:g}%"
    assert task.wanted is not None
    wanted = number(task.wanted, 6)
    listed = "; ".join(_crossing_in_words(variable, each, level) for each in crossings[:_SOLUTIONS_LISTED])
    if len(crossings) > 1:
        more = "; and more" if len(crossings) > _SOLUTIONS_LISTED else ""
        yield f"There are {len(crossings)} solutions for “{variable.name}”: {listed}{more}. A bound chooses among them."
    elif crossings:
        yield f"“{variable.name}” gives {wanted} at {listed}."
    elif not isnan((near := calibration.answer).low):
        ends = f"{_briefly(variable, near.low)} to {_briefly(variable, near.high)}"
        yield f"A measurement could still give {wanted} with “{variable.name}” from {ends} ({level} interval)."
    if any(each.is_cut for each in crossings or [calibration.answer]):
        yield CUT_INTERVAL
    if crossings and calibration.moved in task.whole and calibration.answer.value % 1:
        yield f"“{variable.name}” has only whole numbers in training, so the answer is rounded."


def _crossing_in_words(variable: Variable, crossing: Crossing, level: str) -> str:
    value = _briefly(variable, crossing.value)
    if isnan(crossing.low):
        return value
    return f"{value} ({level} interval {_briefly(variable, crossing.low)} to {_briefly(variable, crossing.high)})"


def _briefly(variable: Variable, value: float) -> str:
    return variable.show(to_digits(variable, value, _DIGITS_OF_THE_RANGE))
