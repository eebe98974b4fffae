"""What a model file holds for a series: its end, its baseline and its outlook."""

from dataclasses import asdict
from typing import Any

import numpy as np

from descentlab.data.baseline.baseline import Baseline, TargetBaseline, other_places
from descentlab.data.baseline.clock import Clock
from descentlab.data.baseline.rules import Rule
from descentlab.data.baseline.seasons import Season
from descentlab.data.time_axis import TimeStep
from descentlab.data.variables import Variable
from descentlab.model.habits import Habit
from descentlab.model.outlook import Backtest, Outlook
from descentlab.model.series_end import SeriesEnd
from descentlab.project.files.documents import Document
from descentlab.project.files.numbers import array, as_lists, link_from, number, vector
from descentlab.reading.values.digits import digits_from

Variables = tuple[Variable, ...]


def time_step_from(stored: Any) -> TimeStep:
    step = TimeStep(stored["unit"], number(stored["size"]), int(stored["day"]))
    if step.unit not in ("number", "second", "business day", "month") or step.size <= 0 or not 1 <= step.day <= 31:
        raise ValueError("its series has no valid time step")
    return step


def series_end_document(series_end: SeriesEnd) -> Document:
    return {
        "time_columns": series_end.time_columns,
        "time_digits": series_end.time_digits,
        "time_name": series_end.time_name,
        "step": asdict(series_end.step),
        "last_time": float(series_end.last_time) if series_end.step.unit == "number" else str(series_end.last_time),
        "columns": {
            name: [v if v == v else None for v in values.tolist()] for name, values in series_end.columns.items()
        },
        "known": series_end.known,
        "habits": {name: as_lists(habit) for name, habit in series_end.habits.items()},
        "closed": series_end.closed,
    }


def series_end_from(stored: Any, inputs: Variables, targets: Variables) -> SeriesEnd:
    step = time_step_from(stored["step"])
    last: Any = number(stored["last_time"]) if step.unit == "number" else np.datetime64(str(stored["last_time"]))
    lagged = [variable for variable in inputs if not variable.gives_season]
    columns = {v.column: np.array(stored["columns"][v.column], dtype=float) for v in lagged}
    known = int(stored["known"])
    if np.isnan(last) or not all(v.lag < known <= len(columns[v.column]) for v in lagged):
        raise ValueError("the end of its series is incomplete")
    if not all(target.column in columns for target in targets):
        raise ValueError("its series lacks the target's own past")
    habits = {name: _habit(own) for name, own in stored["habits"].items()}
    time_columns = tuple(map(str, stored["time_columns"]))
    closed = tuple(map(bool, vector(stored["closed"])))
    digits = tuple(map(digits_from, stored.get("time_digits", ())))
    return SeriesEnd(time_columns, str(stored["time_name"]), step, last, columns, known, habits, closed, digits)


def _habit(stored: Any) -> Habit:
    lasting, closing = (tuple(map(number, stored.get(name, ()))) for name in ("lasting", "closing"))
    return Habit(vector(stored["cycle"]), number(stored["persistence"]), lasting, closing)


def baseline_document(baseline: Baseline) -> Document:
    def seasons(own: tuple[Season, ...]) -> list[Document]:
        return [{"period": s.period, "cosines": s.cosines.tolist(), "sines": s.sines.tolist()} for s in own]

    return {
        "clock": baseline.clock and baseline.clock._asdict(),
        "targets": [
            {
                "link": part.link._asdict(),
                "seasons": seasons(part.seasons),
                "next_seasons": seasons(part.next_seasons),
                "rule": as_lists(part.rule),
            }
            for part in baseline.targets
        ],
    }


def baseline_from(stored: Any, inputs: Variables, targets: Variables) -> Baseline:
    features = sum(len(inputs[place].features) for place in other_places(inputs, [t.column for t in targets]))
    parts = []
    for own, target in zip(stored["targets"], targets, strict=True):
        rule = own["rule"]
        weights = vector(rule["weights"], sum(variable.column == target.column for variable in inputs) or None)
        figures = (number(rule[name]) for name in Rule._fields[2:])
        parts.append(
            TargetBaseline(
                target.column,
                link_from(own["link"]),
                tuple(map(_season, own["seasons"])),
                tuple(map(_season, own["next_seasons"])),
                Rule(weights, vector(rule["slopes"], features), *figures),
            )
        )
    clock = stored["clock"] and _clock(stored["clock"])
    has_seasons = any(part.seasons or part.next_seasons for part in parts)
    if bool(clock) != inputs[-1].gives_season or (has_seasons and not clock):
        raise ValueError("its seasons do not match its time")
    return Baseline(inputs, tuple(parts), clock or None)


def _clock(stored: Any) -> Clock:
    clock = Clock(number(stored["origin"]), number(stored["step"]), bool(stored["skips_weekends"]))
    if clock.step <= 0:
        raise ValueError("its series has no valid time step")
    return clock


def _season(stored: Any) -> Season:
    season = Season(
        number(stored["period"]), vector(stored["cosines"]), vector(stored["sines"], len(stored["cosines"]))
    )
    if season.period < 2:
        raise ValueError("a season is too short")
    return season


def outlook_document(outlook: Outlook) -> Document:
    arrays = {name: getattr(outlook, name).tolist() for name in ("distances", "deviations", "of_inputs")}
    return arrays | {"length": outlook.length, "backtest": as_lists(outlook.backtest), "notes": outlook.notes}


def outlook_from(stored: Any, targets: int) -> Outlook:
    distances = vector(stored["distances"])
    deviations, of_inputs = (array(stored[name], (len(distances), targets)) for name in ("deviations", "of_inputs"))
    own = stored["backtest"]
    errors, repeating = (array(own[name], (len(own["errors"]), targets)) for name in ("errors", "repeating"))
    backtest = Backtest(errors, repeating, int(own["season"]), int(own["origins"]))
    notes = tuple(map(str, stored["notes"]))
    return Outlook(distances, deviations, of_inputs, max(int(stored["length"]), 1), backtest, notes)
