"""Puts a question to a model, and gives the answer in the data's own names and units."""

from dataclasses import dataclass
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint, never_cancel
from descentlab.common.public import ForUsers
from descentlab.common.threads import one_blas_thread
from descentlab.common.wording import number
from descentlab.data.variables import Variable
from descentlab.model.asking import Plain, output_names, plain
from descentlab.model.best.calibration import calibrated, only_input
from descentlab.model.best.landscape import CLOSE_ENOUGH, Landscape
from descentlab.model.best.question import Question
from descentlab.model.best.remarks import answer_in_words, failures, remarks
from descentlab.model.best.search import best_row
from descentlab.model.best.task import Task, task_of
from descentlab.model.model import Model


class Solution(NamedTuple):
    """A value of the one free input that gives the wanted prediction. `low` and `high` are None without intervals."""

    input: str
    value: Plain
    low: Plain
    high: Plain


@dataclass(frozen=True, eq=False, repr=False)
class Optimum(ForUsers):
    """The best `inputs` by column, the `value` that is predicted there, and its `interval`, if the model has any.

    `predictions` has every target's value there, or every class's probability. `reached` is False if the wanted value,
    a limit or familiar inputs could not be had, and the `inputs` are then the nearest. `notes` are sentences on that,
    and on how far to trust the answer. With one free input and a wanted value, `solutions` lists all that give it.
    """

    for_users = ("inputs", "interval", "notes", "predictions", "reached", "solutions", "value")

    inputs: dict[str, Any]
    value: float
    interval: tuple[float, float] | None
    predictions: dict[Any, float]
    reached: bool
    solutions: tuple[Solution, ...]
    notes: tuple[str, ...]
    raw: Floats  # The inputs, as (1, inputs).
    aim: Variable
    level: float
    solved: str = ""  # In inverse calibration with one solution, that in words.

    @property
    def headline(self) -> str:
        words = f"{self.aim.label} = {number(self.value, 5)}"
        if self.solved:
            return f"{self.solved} gives {words}"
        if self.interval is None:
            return words
        low, high = map(number, self.interval)
        return f"{words} ({100 * self.level:g}% interval {low} to {high})"

    def __repr__(self) -> str:
        return f"<Optimum{'' if self.reached else ', not reached'}: {self.headline}>"

    def __str__(self) -> str:
        shown = [number(value, 6) if isinstance(value, float) else value for value in self.inputs.values()]
        settings = [f"  {name} = {value}" for name, value in zip(self.inputs, shown, strict=True)]
        return "\n".join([self.headline, *settings, *self.notes])


def optimum(model: Model, question: Question, checkpoint: Checkpoint = never_cancel) -> Optimum:
    task = task_of(model, question)
    landscape = Landscape(task, checkpoint)
    moved = only_input(task)
    # Far from the training rows a model may overflow. Such places lose, and need no warning.
    with one_blas_thread, np.errstate(all="ignore"):
        calibration = None if moved is None else calibrated(landscape, moved)
        raw = calibration.row if calibration else best_row(landscape)
        outputs = model.outputs(raw)
        is_missed = task.wanted is not None and abs(landscape.misses(outputs[:, task.output])[0]) > CLOSE_ENOUGH
        crossings = calibration.crossings if calibration else []
        faults = failures(task, raw, outputs, is_missed and not crossings)
        notes = (*faults, *remarks(task, raw, outputs, calibration, not faults))
        interval = _interval(task, raw, outputs)
    is_one_answer = len(crossings) == 1 and raw[0, moved or 0] == crossings[0].value
    solved = model.inputs[moved or 0]
    return Optimum(
        inputs={variable.name: _given_back(task, i, raw[0, i]) for i, variable in enumerate(model.inputs)},
        value=float(outputs[0, task.output]),
        interval=interval,
        predictions=dict(zip(model.classes or output_names(model), outputs[0].tolist(), strict=True)),
        reached=not faults,
        solutions=tuple(
            Solution(solved.name, plain(solved, each.value), plain(solved, each.low), plain(solved, each.high))
            for each in crossings
        ),
        notes=notes,
        raw=raw,
        aim=task.aim,
        level=task.level,
        solved=answer_in_words(task, calibration) if calibration and is_one_answer else "",
    )


def _given_back(task: Task, position: int, raw: float) -> Plain:
    value = plain(task.model.inputs[position], raw)
    is_count = isinstance(value, float) and position in task.model.rules.whole and value.is_integer()
    return int(raw) if is_count else value


def _interval(task: Task, raw: Floats, outputs: Floats) -> tuple[float, float] | None:
    if not task.model.spreads or isnan(outputs[0, task.output]):
        return None
    low, high = task.model.interval(raw, outputs, task.level)
    return float(low[0, task.output]), float(high[0, task.output])
