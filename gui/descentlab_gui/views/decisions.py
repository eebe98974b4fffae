"""What was decided about a data set, with the buttons that show its rows and overrule it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from descentlab.data.dataset import Dataset
from descentlab.data.decision import Decision
from descentlab.data.roles import Role
from descentlab.reading.table import Table
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.note_list import Note, Offer

_ROLE_CHANGES = "This gives the role {} in the list of columns. It applies to the next fit."
_CHANGED = "Changed for the next fit. Undo (Ctrl+Z) takes it back."


def as_open(workspace: Workspace, table: Table) -> Table:
    """The open table if it has the very rows of this one, as it has after a column was added. Otherwise this one."""
    opened = workspace.setup.source.table
    return opened if table.has_the_rows_of(opened) else table


def notes_on(dataset: Dataset, workspace: Workspace) -> Iterator[Note]:
    """Those about giveaways, and rows left out, come first. Only those about the open table have buttons."""
    is_open = as_open(workspace, dataset.table) is workspace.setup.source.table
    decisions = {decision.text: decision for decision in dataset.decisions}
    urgent = {text for text, decision in decisions.items() if decision.rows or decision.is_doubt or decision.to_use}
    for text in sorted(dataset.notes, key=lambda text: text not in urgent):
        yield Note(text, tuple(_offers(decisions[text], workspace)) if is_open and text in decisions else ())


def answers_to_doubts(dataset: Dataset, workspace: Workspace) -> list[Offer]:
    """The buttons for the question that a verdict asks about an input."""
    doubts = {decision.text for decision in dataset.decisions if decision.is_doubt}
    return [offer for note in notes_on(dataset, workspace) if note.text in doubts for offer in note.offers]


def automatic_choices(dataset: Dataset | None) -> dict[str, str]:
    """What the settings of a series that were left empty have come to."""
    outcomes = dict.fromkeys(("lags", "seasons", "input_lags"), "")
    if dataset is None or dataset.series is None:
        return outcomes
    recipe = dataset.recipe
    lags = Counter(variable.column for variable in dataset.inputs if variable.lag)
    if recipe.lags is None:
        outcomes["lags"] = str(lags[dataset.targets[0].column])
    if not recipe.seasons:
        periods = dataset.baseline.periods if dataset.baseline else []
        outcomes["seasons"] = ", ".join(str(round(period)) for period in periods) or "none"
    targets = {target.column for target in dataset.targets}
    earlier = max((count for name, count in lags.items() if name not in targets), default=0)
    if earlier and recipe.input_lags is None:
        outcomes["input_lags"] = f"0 to {earlier}"
    return outcomes


def _offers(decision: Decision, workspace: Workspace) -> Iterator[Offer]:
    if decision.rows:
        yield Offer("Show", "Select these rows, and show them in the table.", partial(_show, decision, workspace))
    if decision.to_ignore:
        label = "Ignore it" if len(decision.to_ignore) == 1 else "Ignore them"
        yield Offer(
            label, _ROLE_CHANGES.format("Ignored"), partial(_give_role, decision.to_ignore, "ignored", workspace)
        )
    if decision.to_use:
        yield Offer("Use it", _ROLE_CHANGES.format("Input"), partial(_give_role, decision.to_use, "input", workspace))
    explanation = "This changes a setting in Setup, perhaps under More. It applies to the next fit."
    if decision.undo_label:
        yield Offer(decision.undo_label, explanation, partial(_overrule, decision, workspace))


def _show(decision: Decision, workspace: Workspace) -> None:
    workspace.picked.pick(decision.rows)
    workspace.view_wanted.emit("Data")
    workspace.picked.wanted_in_table.emit()


def _overrule(decision: Decision, workspace: Workspace) -> None:
    workspace.configure(recipe=replace(workspace.setup.recipe, **decision.undo))
    workspace.tell(in_local_keys(_CHANGED))


def _give_role(names: Sequence[str], role: Role, workspace: Workspace) -> None:
    """By name, since columns may have been added since. One that has become the target stays that."""
    setup = workspace.setup
    given = zip(setup.source.table.columns, setup.recipe.roles, strict=True)
    roles = tuple(role if column.name in names and old != "target" else old for column, old in given)
    workspace.configure(recipe=replace(setup.recipe, roles=roles))
    workspace.tell(in_local_keys(_CHANGED))
