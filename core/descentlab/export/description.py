"""What an export says about itself: its inputs, its outputs, its notes and its flags."""

import re
import textwrap

from descentlab import __version__
from descentlab.data.links import Link
from descentlab.data.variables import Variable
from descentlab.export.spelling import shortest
from descentlab.model.flags import PROBLEMS, UNFAMILIAR_WORDS, Flag
from descentlab.model.model import Model
from descentlab.reading.notes import listed

SIGNATURE = "exported by Descent Lab"  # An export is known by these words, near its start.
RAW_FLAGS = (Flag.OUTSIDE, Flag.MISSING, Flag.UNKNOWN)  # Only text can be unreadable.
NEAREST_COMMENT = "The familiar inputs are ellipsoids. Each is kept as a map that takes it to the ball of radius 1."
IN_DAYS = "as days since 1970-01-01, so that noon on 2024-03-31 is 19813.5"
_WIDTH = 110  # With its mark, a line of a comment then fits in Fortran's 132 characters, and in most editors.
_LESS_TRUSTED = "The prediction is less to be trusted."
_CONSEQUENCES = {
    Flag.OUTSIDE: _LESS_TRUSTED,
    Flag.MISSING: "It is filled in if the list of inputs says with what.",
    Flag.UNKNOWN: "The prediction is a neutral one.",
    Flag.UNREADABLE: "There is no prediction.",
}


def headline(model: Model) -> str:
    return f"A model {SIGNATURE} {__version__}: {model.summary}."


def title(model: Model) -> str:
    """The headline, with what the model predicts."""
    targets = listed([f"“{target.label}”" for target in model.targets])
    return f"A model of {targets}, {SIGNATURE} {__version__}: {model.summary}."


def _meaning(variable: Variable) -> str:
    """How to give an input, and what the model has seen of it."""
    if variable.categories:
        return ", ".join(f"{position} = {name}" for position, name in enumerate(variable.categories))
    seen = f"trained from {variable.show(variable.low)} to {variable.show(variable.high)}"
    if variable.is_clock:
        return f"{seen}, given in days, so that 12:00 is 0.5"
    return f"{seen}, given as days since 1970-01-01" if variable.kind == "time" else seen


def about_time(variable: Variable, dates: str) -> str:
    """Of the input that gives the season. `dates` says how a date is given."""
    ends = f"{variable.show(variable.low)} to {variable.show(variable.high)}"
    how = dates if variable.kind == "time" else f"as a number, counted as in training, where it ran from {ends}"
    return (
        f"the time of the value to be predicted, which only gives the season and is never out of range; give it {how}"
    )


def about_series(model: Model) -> list[str]:
    """Sentences on how a model with a baseline works."""
    if model.baseline is None:
        return []
    others = " and the other inputs" if model.baseline.other_places else ""
    sentences = [
        "Each prediction is for one time of a series, and [t-3] marks the value 3 steps before that time.",
        f"The baseline is a linear rule of each output's earlier values{others}.",
    ]
    if model.baseline.clock:
        sentences.append("The seasons are taken out before the rule, and put back after it.")
    if model.members:
        networks = "The networks predict" if len(model.members) > 1 else "The network predicts"
        sentences.append(f"{networks} what the baseline misses.")
    return sentences


def about_equation(model: Model) -> list[str]:
    """A line for each of an equation's parameters."""
    return [
        f"{name} = {shortest(value)}, " + (f"with a standard error of {error:.3g}" if state == "fitted" else state)
        for name, value, error, _, _, state in (model.equation.estimates() if model.equation else ())
    ]


def about_input(variable: Variable, dates: str = IN_DAYS) -> str:
    if variable.gives_season:
        return f"{variable.label}: {about_time(variable, dates)}"
    parts = [_meaning(variable)]
    if variable.margin_below or variable.margin_above:
        low, high = variable.usual_range
        parts.append(f"usual from {variable.show(low)} to {variable.show(high)}")
    if variable.formula:
        parts.append(f"to be worked out as {variable.formula}")
    return f"{variable.label}: {'; '.join(parts)}"


def _about_target(target: Variable, link: Link) -> str:
    scale = "fourth-root" if link.kind == "root" else link.kind
    parts = [] if link.kind == "plain" else [f"learnt on a {scale} scale"]
    if target.floor is not None:
        parts.append(f"never below {shortest(target.floor)}")
    if target.ceiling is not None:
        parts.append(f"never above {shortest(target.ceiling)}")
    return f"{target.label}: {', '.join(parts)}" if parts else target.label


def about_outputs(model: Model) -> list[str]:
    if model.classes:
        (target,) = model.targets
        return [f"the probability that {target.label} is “{label}”" for label in target.categories]
    return [_about_target(target, model.coding.link_of(i)) for i, target in enumerate(model.targets)]


def unit_after(target: Variable) -> str:
    """What follows a number in a sentence: a space and the unit, without any remark after a comma; or nothing."""
    return f" {target.known_unit.partition(',')[0]}".rstrip()


def about_choice(model: Model, threshold: str = "") -> str:
    """Which class is predicted. `threshold` is words to stand in place of its value."""
    if (cut := model.cut) is None:
        return "The predicted class is the likeliest one, or the first of those that are equally likely."
    names = model.targets[0].categories
    least = threshold or shortest(cut.probability)
    return (
        f"The predicted class is “{names[cut.position]}” if its probability is at least {least}, "
        f"and otherwise “{names[1 - cut.position]}”."
    )


def flag_meaning(flag: Flag) -> str:
    return f"An input {PROBLEMS[flag]}. {_CONSEQUENCES[flag]}"


def description(
    model: Model,
    x: str,
    y: str,
    first: int,
    flags_from: str,
    class_from: str,
    flags: tuple[Flag, ...] = RAW_FLAGS,
    dates: str = IN_DAYS,
) -> list[str]:
    """Lines for a comment, safe in every language.

    `x` and `y` format an element's name from its index, which starts at `first`. `flags_from` is what gives the flags.
    `class_from` is sentences on what gives the predicted class, if the model has classes.
    """
    lines = [headline(model), *about_series(model), *about_equation(model), "", "Inputs:"]
    meanings = [about_input(variable, dates) + _if_missing(variable) for variable in model.inputs]
    for each in sorted(model.dropped):
        meanings.insert(each.place, f"{each.name}: not used, so any value will do")
    lines += [f"  {x.format(i)}  {meaning}" for i, meaning in enumerate(meanings, first)]
    lines += ["Outputs:", *(f"  {y.format(i)}  {text}" for i, text in enumerate(about_outputs(model), first))]
    if model.classes:
        lines += ["", about_choice(model), class_from]
    if model.notes:
        lines += ["", "Notes:", *(f"  {note}" for note in model.notes)]
    lines += ["", f"{flags_from} is 0 if all is well, and otherwise the sum of the flags that apply:"]
    lines += [f"  {flag.value:2}  {flag_meaning(flag)}" for flag in flags]
    if model.familiar is not None:
        lines.append(f"  {Flag.UNFAMILIAR.value}  Each input is usual, but {UNFAMILIAR_WORDS}. {_LESS_TRUSTED}")
    lines.append("NaN means missing. The outputs are NaN if an input cannot be filled in, or if all are missing.")
    return [part for line in lines for part in wrapped(line)]


def wrapped(line: str) -> list[str]:
    """Each part is made harmless, since a break can leave a backslash at the end of a line."""
    parts = textwrap.wrap(line, _WIDTH, subsequent_indent=" " * 6, break_on_hyphens=False)
    return [harmless(part) for part in parts or [""]]


def _if_missing(variable: Variable) -> str:
    marks = " or ".join(["NaN", *map(shortest, variable.codes)])
    if variable.fill is not None:
        return f"; {marks} is taken as {variable.show(variable.fill)}"
    return f"; {marks} gives no prediction" if variable.codes else ""


def harmless(text: str) -> str:
    """Text that stays on its one line of a comment: nothing in it breaks the line, or joins the next to it."""
    text = "".join(character if character.isprintable() else " " for character in text).rstrip()
    # The C preprocessor is also run over Fortran, where it would take /* for the start of a comment.
    return re.sub(r"(\\|\?\?/)$", r"\1 .", text.replace("/*", "/ *"))


def commented(mark: str, lines: list[str]) -> list[str]:
    return [f"{mark} {line}".rstrip() for line in lines]
