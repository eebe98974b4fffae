"""A short Python script that repeats an experiment exactly."""

from typing import Any

from descentlab.common.options import Family, Options, declared
from descentlab.data.added_columns import added_columns
from descentlab.data.patterns import Pattern
from descentlab.data.recipe import Recipe
from descentlab.network.architecture import Architecture
from descentlab.network.losses import Loss
from descentlab.optimise.line_search.line import LineSearch
from descentlab.optimise.optimiser import Optimiser
from descentlab.optimise.stopping import Stopping
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.equation.plan import USUAL_STOPPING
from descentlab.problems.function import Function
from descentlab.problems.network_fit import fit_of, network_of, usual_decay
from descentlab.project.setup import Source
from descentlab.training.run import Run

_MAKERS: dict[type[Family], str] = {Optimiser: "optimiser", LineSearch: "line_search", Loss: "loss"}
TABLE_UNKNOWN = "table = ...  # The table that was given in Python."
_LONGEST_ARGUMENTS = 70  # Characters on one line.


def script(run: Run, source: Source) -> str:
    """Users' text appears only as Python literals."""
    first_limits, *continuations = _stretches(run)
    if source.function:
        opening = _minimising(run, source.function, first_limits)
        result = "run.parameters, run.cost"
    elif isinstance(run.problem, EquationFit):
        opening = _fitting_equation(run, run.problem, source, first_limits)
        result = "run.model.parameters, run.model.standard_errors"
    else:
        opening = _fitting(run, source, first_limits)
        result = f"'{fit_of(run).judging.metric.total_name}:', run.sse"
    lines = ["import descentlab as dl", "", *opening]
    for limits in continuations:
        lines.append("# The run was interrupted here, and its optimiser began afresh.")
        lines.append(f"run = run.continued({limits.max_epochs}, patience={limits.patience})")
    return "\n".join([*lines, f"print(run.stop_reason, {result})"]) + "\n"


def _minimising(run: Run, function: Function, limits: Stopping) -> list[str]:
    start = dict(zip(function.variables, run.start.tolist(), strict=True))
    settings = {"start": start, "optimiser": run.experiment.optimiser} | _changed(limits)
    settings.pop("patience", None)  # There are no validation rows.
    return [f"run = {_call('minimise', [repr(function.landscape.formula)], settings)}"]


def _fitting(run: Run, source: Source, limits: Stopping) -> list[str]:
    return [
        *_table_lines(source),
        f"data = {_call('prepare', ['table'], _preparation(fit_of(run).dataset.recipe, source))}",
        f"run = {_call('train', ['data'], _training(run, source) | _changed(limits))}",
    ]


def _fitting_equation(run: Run, fit: EquationFit, source: Source, limits: Stopping) -> list[str]:
    own = [fit.plan.parameter(name) for name in fit.equation.parameters if name in fit.plan.declared]
    experiment = run.experiment
    settings = {
        "start": {each.name: each.start for each in own if not each.held},
        "fixed": {each.name: each.start for each in own if each.held},
        "bounds": {each.name: (each.low, each.high) for each in own if (each.low, each.high) != (None, None)},
        "loss": None if fit.plan.loss.is_quadratic else fit.plan.loss,
        "optimiser": experiment.optimiser,
        "seed": experiment.seed,
        "weights": None if experiment.start is None else [experiment.start.tolist()],
        "only": experiment.free,
    }
    settings = {name: value for name, value in settings.items() if value} | _changed(limits, USUAL_STOPPING)
    recipe = fit.dataset.recipe
    return [
        *_table_lines(source),
        f"data = {_call('prepare', ['table'], _preparation(recipe, source))}",
        f"run = {_call('train_equation', [repr(fit.equation.written), 'data'], settings)}",
    ]


def _preparation(recipe: Recipe, source: Source) -> dict[str, Any]:
    """Every role is named, even if no column has it, so that nothing is left to be guessed."""

    def having(role: str) -> list[str]:
        return [column.name for column, given in zip(source.table.columns, recipe.roles, strict=True) if given == role]

    settings: dict[str, Any] = {"target": having("target"), "inputs": having("input")}
    settings |= {"time": having("time"), "split": having("split"), "group": having("group"), "series": recipe.series}
    settings["classes"] = recipe.classes
    if having("weight"):
        settings["weight"] = having("weight")
    if recipe.excluded:
        settings["exclude"] = list(recipe.excluded)
    return settings | _changed(recipe)


def _training(run: Run, source: Source) -> dict[str, Any]:
    experiment = run.experiment
    usual = Architecture(decay=usual_decay(source.table, fit_of(run).dataset.recipe))
    settings = _changed(network_of(run).architecture, usual) | {"optimiser": experiment.optimiser}
    if experiment.start is None or experiment.seed:  # Even with a given start, the seed shuffles the batches.
        settings["seed"] = experiment.seed
    if experiment.start is not None:
        settings["weights"] = [layer.tolist() for layer in run.problem.presented(experiment.start)]
    if experiment.free:
        settings["only"] = experiment.free
    return settings


def _stretches(run: Run) -> list[Stopping]:
    """Limits that repeat the run: its own if they would, or else a count of epochs for each unbroken stretch."""
    own = run.experiment.stopping
    breaks = [epoch for epoch in run.record.fresh_starts if 0 < epoch < run.epochs]
    was_stopped = run.record.ending and run.record.ending.cause == "stopped"
    passed_goal = own.goal is not None and (run.history["sse"][:-1] <= own.goal).any()
    if not (breaks or was_stopped or passed_goal or (own.max_seconds is not None and run.history.length)):
        return [own]
    # A patience that never runs out keeps the weights that were best on the validation rows.
    patience = run.epochs + 1 if run.kept_epoch < run.epochs else None
    stretches = [Stopping(max_epochs=epoch, patience=None, min_gradient=None) for epoch in breaks]
    return [*stretches, Stopping(max_epochs=run.epochs, patience=patience, min_gradient=None)]


def _table_lines(source: Source) -> list[str]:
    if not (table := _table(source)):
        return [TABLE_UNKNOWN]
    added = [["table", repr(column.name), repr(column.formula)] for column in added_columns(source.table)]
    lines = [f"table = {table}"]
    if source.spread:
        layout = {role: list(names) for role, names in source.spread._asdict().items()}
        lines.append(f"table = {_call('spread_series', ['table'], layout)}")
    return [*lines, *(f"table = {_call('add_column', arguments, {})}" for arguments in added)]


def _table(source: Source) -> str:
    if (pattern := source.pattern) and pattern != Pattern(shape=pattern.shape):
        edits = {name: list(rows) for name, rows in (("added", pattern.added), ("removed", pattern.removed)) if rows}
        return _call("Pattern", [], {"shape": pattern.shape} | _changed(pattern) | edits) + ".table()"
    if source.built_in:
        return f"dl.built_in_table({source.built_in!r})"
    if source.formula:
        return _call("Formula", [], _changed(source.formula)) + ".table()"
    if source.asked is None:
        return ""
    reading = _call("read_table", [repr(source.pasted or source.path)], source.asked.corrections())
    return f"dl.stack_months({reading})" if source.stacked else reading


def _changed(options: Options, usual: Options | None = None) -> dict[str, Any]:
    usual = usual or type(options)()
    names = [setting.name for setting in declared(type(options))]
    return {name: getattr(options, name) for name in names if getattr(options, name) != getattr(usual, name)}


def _call(function: str, positional: list[str], settings: dict[str, Any], one_line: bool = False) -> str:
    arguments = positional + [f"{name}={_value(value)}" for name, value in settings.items()]
    if one_line or len(", ".join(arguments)) < _LONGEST_ARGUMENTS:
        return f"dl.{function}({', '.join(arguments)})"
    return "\n".join([f"dl.{function}(", *(f"    {argument}," for argument in arguments), ")"])


def _value(value: object) -> str:
    for family, function in _MAKERS.items():
        if isinstance(value, family):
            return _call(function, [repr(value.key)], _changed(value), one_line=True)
    return repr(value)
