"""The pictures and the words that explain one step."""

import re

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.wording import counted, number
from descentlab.training.replay import MAX_HESSIAN_WEIGHTS, Profile, Replayed
from descentlab.training.run import Run
from descentlab_gui.plots.marks import Axis, Guide, Line, Mark, Picture, Points
from descentlab_gui.state.kinds import quantity_of
from descentlab_gui.widgets.theme import Colour
from descentlab_gui.widgets.typeset import latex_number
from descentlab_resources import help_page

_STEEPEST = [r"d = -g", r"w \leftarrow w + @rate@\; d"]
# A line of an update rule in a help page, and the place in it for one of a step's numbers.
_RULE = re.compile(r"<!-- step: (.*) -->")
_PLACEHOLDER = re.compile(r"@(\w+)@")
_CONDITION = re.compile(r"@\?(\w+)@")  # It prints nothing. The line is for steps that have this fact.
# Costs that differ by more than this factor get a logarithmic axis, or the dip would be too flat to see.
_LOG_AXIS_RATIO = 30
# About this many trials' numbers fit side by side across the plot.
_LABELS_ACROSS = 13
_ANGLE_DECIMALS = 2  # Rounding alone gives a straight step an angle of a millionth of a degree.
_LEAST_SPREAD = 2  # Eigenvalues that are closer than this factor are not drawn far apart.
# An eigenvalue that is this small a share of the largest is lost in rounding.
_SINGULAR_SHARE = 1e-15


def search_picture(replayed: Replayed, profile: Profile, colour: Colour, close_up: bool, quantity: str) -> Picture:
    step = replayed.step
    if step.waypoints:
        return _batches_picture(replayed, profile, colour)
    if not replayed.on_line and step.rate:
        # The trials have no learning rate, so all distances are given in accepted steps.
        profile = profile._replace(rates=profile.rates / step.rate)
        trials = [trial._replace(rate=trial.rate / step.rate) for trial in replayed.trials]
        step = step._replace(rate=1.0)
        replayed = replayed._replace(step=step, trials=trials)
    x, y = _search_axes(replayed, profile, close_up, quantity)
    marks: list[Mark] = [
        Line(quantity.lower(), "muted", profile.rates, profile.costs, legend="never"),
        Guide(f"{quantity.lower()} before", "faint", replayed.before.cost, legend="print"),
    ]
    if replayed.trials:
        marks.append(_trial_points(replayed, x))
    marks.append(Points("accepted", colour, np.array([step.rate]), np.array([step.cost]), size=11))
    return Picture(marks, x, y)


def _batches_picture(replayed: Replayed, profile: Profile, colour: Colour) -> Picture:
    taken = np.array(list(replayed.step.waypoints), dtype=float)
    marks = [
        Line("cost", "muted", taken, profile.costs, dots=True, legend="never"),
        Guide("cost before", "faint", replayed.before.cost, legend="print"),
        Points("end of the epoch", colour, taken[-1:], profile.costs[-1:], size=11),
    ]
    return Picture(marks, Axis("Batches taken", whole=True), Axis("Cost over all rows", log=_needs_log_axis(profile)))


def _search_axes(replayed: Replayed, profile: Profile, close_up: bool, quantity: str) -> tuple[Axis, Axis]:
    x_label = "Learning rate α" if replayed.on_line else "Distance, in accepted steps"
    start = replayed.before.cost
    step = replayed.step
    if close_up and step.rate:
        fall = abs(start - step.cost) or 1e-9 * abs(start) or 1.0  # The axis needs a height even if nothing fell.
        bottom = min(step.cost, start) - 0.45 * fall
        top = max(step.cost, start) + 0.7 * fall
        return Axis(x_label, limits=(-0.05 * step.rate, 2.5 * step.rate)), Axis(quantity, limits=(bottom, top))
    return Axis(x_label), Axis(quantity, log=_needs_log_axis(profile))


def _needs_log_axis(profile: Profile) -> bool:
    finite = profile.costs[np.isfinite(profile.costs)]
    return bool(finite.size > 0 and finite.min() > 0 and finite.max() > _LOG_AXIS_RATIO * finite.min())


def _trial_points(replayed: Replayed, x: Axis) -> Points:
    rates, costs = np.array(replayed.trials).T
    _, right = x.limits or (0.0, rates.max())
    labels = spaced_labels(rates[:, None], least_gap=right / _LABELS_ACROSS)
    name = "trials" if replayed.on_line else "trials, off this line"
    details = {"Trial": np.arange(1.0, len(rates) + 1)}
    return Points(name, "ink", rates, costs, size=6, hollow=True, labels=labels, details=details)


def spaced_labels(places: Floats, least_gap: float) -> list[str]:
    """Later trials crowd around the accepted point, so a number is written only where there is room."""
    labelled: list[Floats] = []
    labels = []
    for order, place in enumerate(places, start=1):
        has_room = all(np.abs(place - other).max() > least_gap for other in labelled)
        labels.append(str(order) if has_room else "")
        if has_room:
            labelled.append(place)
    return labels


def rule_page(run: Run, replayed: Replayed, profile: Profile) -> str:
    """Markdown: the method's update rule with this step's numbers in it."""
    step = replayed.step
    facts = {"rate": step.rate, **step.facts}
    rules = _STEEPEST if "steepest" in facts else _RULE.findall(help_page(run.experiment.optimiser.key))
    lines = [f"**{facts['event']}.**"] if "event" in facts else []
    if step.waypoints:
        rows = counted(int(facts["batch_size"]), "row")
        lines.append(f"**{int(facts['batches']):,} small steps.** In each, *g* is from a batch of at most {rows}.")
    for rule in rules:
        # A line whose numbers this step lacks does not apply to it, as when Automatic runs L-BFGS.
        if all(name in facts for name in _PLACEHOLDER.findall(rule) + _CONDITION.findall(rule)):
            formula = _PLACEHOLDER.sub(lambda found: latex_number(float(facts[found[1]])), _CONDITION.sub("", rule))
            lines.append(f"$${formula}$$")
    angle = "Angle of their sum" if step.waypoints else "Angle"
    trials = "" if step.waypoints else f", {counted(len(replayed.trials), 'trial')}"
    lines.append(f"{angle} to straight downhill: **{number(round(profile.angle, _ANGLE_DECIMALS))}°**")
    lines.append(f"{quantity_of(run.problem)} {_change(replayed.before.cost, step.cost)}{trials}.")
    return "\n\n".join(lines)


def _change(before: float, after: float) -> str:
    old, new = (number(value, 6) for value in (before, after))
    if old == new and before != after:
        return f"{old}, {'down' if after < before else 'up'} by {number(abs(after - before), 3)}"
    return f"{old} → {new}"


def spectrum_picture(eigenvalues: Floats | None, size: int, colour: Colour) -> tuple[Picture, str]:
    """The picture, and the condition number in words."""
    x = Axis("Rank", whole=True)
    y = Axis("|Eigenvalue|", log=True)
    if eigenvalues is None:
        is_large = size > MAX_HESSIAN_WEIGHTS
        why_none = f"Not computed above {MAX_HESSIAN_WEIGHTS:,} weights." if is_large else "It is not finite here."
        return Picture((), x, y, why_none), ""
    eigenvalues = eigenvalues[np.argsort(-np.abs(eigenvalues))]
    sizes = np.abs(eigenvalues)
    ranks = np.arange(1.0, len(eigenvalues) + 1)
    positive = eigenvalues > 0
    negative = eigenvalues < 0
    marks = []
    if positive.any():
        marks.append(Points("positive", colour, ranks[positive], sizes[positive], size=6, legend="print"))
    if negative.any():
        marks.append(Points("negative", "alarm", ranks[negative], sizes[negative], size=6, hollow=True))
    if sizes[0] < _LEAST_SPREAD * sizes[-1]:
        y = y._replace(limits=(sizes[-1] / _LEAST_SPREAD, sizes[0] * _LEAST_SPREAD))
    condition = _condition(largest=sizes[0], smallest=sizes[-1])
    return Picture(marks, x, y), f"{condition}; {negative.sum()} of {len(sizes)} negative."


def _condition(largest: float, smallest: float) -> str:
    if smallest > _SINGULAR_SHARE * largest:
        return f"Condition number {largest / smallest:.3g}".replace("e+0", "e").replace("e+", "e")
    return "Singular"
