"""Runs against their epochs: error, gradient norm and learning rate."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.error_measures import VALUE
from descentlab.project.project import Entry
from descentlab.training.measuring import Gauge
from descentlab.training.run import Run
from descentlab_gui.plots.marks import Axis, FrameCache, Guide, Line, Mark, Picture, Points
from descentlab_gui.plots.unfolding import unfolded
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.keys import in_local_keys

EPOCHS = Axis("Epoch", whole=True)
STEP_SIZES = {"step": "Learning rate", "damping": "Damping", "effective_weights": "Effective weights"}
_NO_RUNS = "Press Train (F5)."
# Step sizes and gradient norms are ragged. Beyond this many epochs a wide line of them would merge into a block.
_MOST_WIDE_EPOCHS = 120
_MOST_RISE = 3  # A run that rises to this many times the height of all the falls is not kept in sight.
_ROOM = 0.05  # Around the curves, as a share of their height.
_MOST_DECADES_ABOVE = 2  # Newton's method may fall by thirty.
_MOST_POWER = 300.0  # Of ten, which floating point can hold.


def line_width(workspace: Workspace, entry: Entry) -> float:
    return 2.0 if entry.run is workspace.focus else 1.0


def watched_column(run: Run) -> str:
    """The method's own measure of step size, unless it turns out not to have one on this problem."""
    name = run.experiment.optimiser.watch
    return "step" if run.epochs and np.isnan(run.latest(name)) else name


class HistoryPictures:
    """Pictures of the shown runs' histories. Only the marks of runs that have moved are made again.

    For a report they are `still`: they show the runs' results, whatever is being inspected or set up.
    """

    def __init__(self, workspace: Workspace, still: bool = False) -> None:
        self._still = still
        self._workspace = workspace
        self._marks: FrameCache[Sequence[Mark]] = FrameCache()

    def begin(self) -> None:
        """Call this before asking for the pictures of each frame."""
        self._entries = [entry for entry in self._workspace.shown if entry.run.history.length]
        self._marks.next_picture()

    def error(self) -> Picture:
        measure = self._workspace.measure
        if not self._entries:
            return self._picture([], Axis(measure.name, log=True))
        # The selected run comes last. The goal that is drawn is a run's own, never one that is only in Setup.
        selected = self._entries[-1]
        focus = selected.run
        gauge = self._workspace.gauge_of(focus)
        marks = self._lines(gauge.column, is_error=True)
        if part := held_out_name(self._workspace.gauge_of(entry.run) for entry in self._entries):
            style_keys = self._marks.get(part, lambda: _style_keys(part))
            marks = [*style_keys, *self._lines("held_out_sse", is_error=True), *marks]
        if level := gauge.goal(focus.experiment):
            marks += self._marks.get(("goal", level), lambda: [Guide("goal", "faint", level)])
        if focus.kept_epoch < focus.epochs:
            epoch = np.array([focus.kept_epoch])
            marks.append(Points("kept", selected.colour, epoch, np.array([gauge.held_out(focus)]), size=8, hollow=True))
        # A function's value may be negative, and a logarithmic axis would not show that.
        is_negative = measure is VALUE and any(entry.run.history["cost"].min() < 0 for entry in self._entries)
        limits = (
            _without_blow_ups([entry.run for entry in self._entries], not is_negative) if measure is VALUE else None
        )
        return self._picture(marks, Axis(measure.name, log=not is_negative, limits=limits))

    def column(self, name: str, label: str) -> Picture:
        return self._picture(self._lines(name), Axis(label, log=name != "effective_weights"))

    def _picture(self, marks: list[Mark], y: Axis) -> Picture:
        workspace = self._workspace
        if workspace.epoch is not None and marks and not self._still:
            marks = unfolded(marks, workspace.epoch)
            marks.append(Guide("", "ink", workspace.epoch, upright=True, key="epoch"))
        x = EPOCHS if marks else EPOCHS._replace(limits=(0, 100))
        runs = frozenset(entry.run for entry in self._entries)
        live = workspace.runner.running and not self._still
        return Picture(marks, x, y, message="" if marks else in_local_keys(_NO_RUNS), live=live, zoom_key=runs)

    def _lines(self, column: str, is_error: bool = False) -> list[Mark]:
        marks: list[Mark] = []
        for entry in self._entries:
            name = self._workspace.name_of(entry)
            width = line_width(self._workspace, entry)
            gauge = self._workspace.gauge_of(entry.run) if is_error else None
            stamp = entry, name, column, width, entry.run.history.length, gauge and gauge.measure
            marks += self._marks.get(stamp, partial(_lines_of, entry, name, column, width, gauge))
        return marks


def _without_blow_ups(runs: Sequence[Run], log: bool) -> tuple[float, float] | None:
    """The range of the values, if some runs go so far that the others would look flat. Those leave the plot."""
    heights = {run: _heights(run, log) for run in runs}
    heights = {run: each for run, each in heights.items() if len(each)}
    steady = [each for run, each in heights.items() if not _has_diverged(run)]
    if not steady:
        return None
    low = min(each.min() for each in steady)
    fall = max(each[0] for each in heights.values()) - low
    tame = [peak for each in steady if (peak := each.max()) <= low + _MOST_RISE * fall]
    if not (fall > 0 and 0 < len(tame) < len(heights)):
        return None
    high = max(*tame, low + fall)
    bottom = low - _ROOM * (high - low)
    top = high + min(4 * _ROOM * (high - low), _MOST_DECADES_ABOVE if log else np.inf)
    return (10 ** max(bottom, -_MOST_POWER), 10 ** min(top, _MOST_POWER)) if log else (bottom, top)


def _heights(run: Run, log: bool) -> Floats:
    values = run.history["cost"]
    return np.log10(values[values > 0]) if log else values


def _has_diverged(run: Run) -> bool:
    return run.record.ending is not None and run.record.ending.cause == "diverged"


def held_out_name(gauges: Iterable[Gauge]) -> str:
    """What to call the rows that some runs follow besides their training rows; "" if they follow none."""
    names = {gauge.held_out_name for gauge in gauges} - {""}
    return " or ".join(sorted(names, reverse=True))


def _lines_of(entry: Entry, name: str, column: str, width: float, gauge: Gauge | None) -> list[Mark]:
    values = entry.run.history[column]
    is_ragged = column in STEP_SIZES or column == "gradient_norm"
    if is_ragged and len(values) > _MOST_WIDE_EPOCHS:
        width = 1.0
    convert = gauge.converter(column) if gauge else None
    line = Line(name, entry.colour, None, values, width, key=(entry.run, column), legend="print", convert=convert)
    if gauge and column == "held_out_sse":
        line = replace(line, name=f"{name}, {gauge.held_out_name} rows", width=1.0, dashes="dash", legend="never")
    return [line]


def _style_keys(part: str) -> list[Mark]:
    """Empty lines, which put the meaning of solid and dashed in the legend."""
    nothing = np.empty(0)
    return [Line("training", "muted", nothing, nothing), Line(part, "muted", nothing, nothing, 1.0, "dash")]
