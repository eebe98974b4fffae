"""`fit_equation`: the parameters of a typed equation, with their standard errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from descentlab.common.cancelling import never_cancel
from descentlab.common.errors import DataError, OptionError
from descentlab.common.frames import check_same_rows, collected, is_frame, is_series
from descentlab.data.dataset import Dataset
from descentlab.data.equation import EXAMPLE, Equation, SuspectName
from descentlab.data.equation_names import listed
from descentlab.data.expressions import FormulaError
from descentlab.data.from_arrays import as_numbers, column_names, row_weights
from descentlab.data.recipe import Recipe
from descentlab.data.roles import Role, guess_roles
from descentlab.model.rows.given import named_columns
from descentlab.optimise.catalogue import choose
from descentlab.optimise.stopping import Stopping
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.equation.plan import USUAL_STOPPING, EquationPlan, Parameter
from descentlab.problems.equation.presets import written_out
from descentlab.problems.equation.rows import names_of, rows_for
from descentlab.reading.frames import as_table, columns_in, table_from, with_kind
from descentlab.reading.table import Column, Table
from descentlab.training.experiment import Experiment
from descentlab.training.run import Run, finished

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from descentlab.model.model import Model
    from descentlab.network.losses import Loss
    from descentlab.optimise.line_search.line import LineSearch
    from descentlab.optimise.optimiser import Optimiser

Bounds = Mapping[str, tuple[float | None, float | None]]


def fit_equation(
    equation: str,
    X: Any,
    y: ArrayLike | None = None,
    start: Mapping[str, float | None] | None = None,
    *,
    bounds: Bounds | None = None,
    fixed: Mapping[str, float] | None = None,
    loss: str | Loss = "squared",
    sample_weight: ArrayLike | None = None,
    optimiser: str | Optimiser = "auto",
    line_search: str | LineSearch | None = None,
    max_epochs: int = 500,
) -> Model:
    """Fit an equation to all the rows. The model has `parameters` and `standard_errors`, and `notes` on any doubts.

        equation       Such as "a*exp(-b*x) + c" or "log(Life) = a + b/Temperature", in the names of the columns. Or
                       "line", "quadratic", "polynomial 5", "exponential", "decay", "power", "logistic", "hill",
                       "michaelis-menten" or "gaussian".
        X              An array, whose columns are x, or x1, x2 and so on; a dict or a data frame of columns; or what
                       `read_table` or `prepare` made, with no y.
        y              The target, as (rows,). Leave it out if the equation's left side names a column of X.
        start          Starting values by name. Those that are left out are found. A word that looks like a slip for
                       a column is refused unless it is named here, perhaps with None.
        bounds         By name, (low, high), with None for an open end.
        fixed          By name, the value at which a parameter is held.
        loss           "squared"; or "huber", which a few wild targets do not bend.
        sample_weight  (rows,). The precision of each row, such as 1 / variance.

    The other settings are as in `train`. A slip in the equation raises DataError, which says where it is.

    >>> x = np.linspace(0, 4, 20)
    >>> model = dl.fit_equation("a*exp(-b*x) + c", x, 3 * np.exp(-0.5 * x) + 1)
    >>> {name: round(value, 6) for name, value in model.parameters.items()}
    {'a': 3.0, 'b': 0.5, 'c': 1.0}
    """
    fit = _problem(_plan(equation, start, bounds, fixed, loss), X, y, sample_weight)
    if not fit.size:
        return fit.model(np.empty(0))
    run = finished(Experiment(fit, choose(optimiser, line_search), replace(USUAL_STOPPING, max_epochs=max_epochs)))
    if run.record.ending and run.record.ending.cause == "diverged":
        raise OptionError(f"{run.experiment.optimiser.title} diverged on this equation. Use the optimiser “auto”.")
    return run.model


def train_equation(
    equation: str,
    X: Any,
    y: ArrayLike | None = None,
    start: Mapping[str, float | None] | None = None,
    *,
    bounds: Bounds | None = None,
    fixed: Mapping[str, float] | None = None,
    loss: str | Loss = "squared",
    sample_weight: ArrayLike | None = None,
    optimiser: str | Optimiser = "auto",
    line_search: str | LineSearch | None = None,
    max_epochs: int = 500,
    goal: float | None = None,
    patience: int | None = 30,
    min_gradient: float | None = None,
    max_seconds: float | None = None,
    seed: int = 0,
    weights: Sequence[ArrayLike] | None = None,
    only: Sequence[int] = (),
) -> Run:
    """As `fit_equation`, but it gives the run, with its `history`, its `stop_reason` and its `model`.

    A `seed` other than 0 scatters the start. `weights` is a start as `Run.weights` has it, and `only` the positions
    in that which are trained. The limits are as in `train`.

    >>> run = dl.train_equation("a*x^b", [1, 2, 3, 4], [2, 8, 18, 32], start={"a": 1, "b": 1}, optimiser="bfgs")
    >>> round(run.parameters["b"], 6)
    2.0
    """
    stopping = Stopping(
        goal=goal, max_epochs=max_epochs, patience=patience, min_gradient=min_gradient, max_seconds=max_seconds
    )
    method = choose(optimiser, line_search)
    plan = _plan(equation, start, bounds, fixed, loss)
    point = None if not weights else as_numbers(weights[0], "weights")
    return finished(Experiment(_problem(plan, X, y, sample_weight), method, stopping, seed, point, tuple(only)))


def _plan(equation: str, start: Any, bounds: Any, fixed: Any, loss: str | Loss) -> EquationPlan:
    if not isinstance(equation, str):
        raise OptionError(f'Give the equation as text, such as "{EXAMPLE}", not as {type(equation).__name__}.')
    return EquationPlan(equation, _parameters(start, bounds, fixed)).with_loss(loss)


def _parameters(*given: Any) -> tuple[Parameter, ...]:
    if not all(each is None or isinstance(each, Mapping) for each in given):
        raise OptionError('Give start, bounds and fixed by name, as in start={"a": 1}, bounds={"a": (0, None)}.')
    start, bounds, fixed = (each or {} for each in given)
    parameters = []
    for name in {**start, **bounds, **fixed}:
        ends = bounds.get(name, (None, None))
        if np.shape(ends) != (2,):
            raise OptionError(f"Give the bounds of {name} as (low, high), with None for an open end, not {ends!r}.")
        low, high = (None if end == open_end else end for end, open_end in zip(ends, (-inf, inf), strict=True))
        parameters.append(Parameter(name, fixed.get(name, start.get(name)), low, high, name in fixed))
    return tuple(parameters)


class Roled(NamedTuple):
    """A table with its columns' roles. Unlike a prepared one, it need not be fit for a network."""

    table: Table
    recipe: Recipe


def with_roles(table: Table, target: str | None, weight: str | None, excluded: Sequence[int]) -> Roled:
    """The other roles are guessed."""
    names = [column.name for column in table.columns]
    if unknown := [name for name in (target, weight) if name is not None and name not in names]:
        raise DataError(f"There is no column “{unknown[0]}”. The columns are {listed(names)}.")
    others = replace(table, columns=tuple(each for each in table.columns if each.name != weight) or table.columns)
    roles = dict(zip((column.name for column in others.columns), _guessed_roles(others), strict=True))
    if target is not None:
        roles = {name: "input" if role == "target" else role for name, role in roles.items()}
        roles[target] = "target"
    return Roled(table, Recipe(roles=tuple(roles.get(name, "weight") for name in names), excluded=tuple(excluded)))


def _guessed_roles(table: Table) -> list[Role]:
    """An equation gives a number. Where a network would predict classes, the last input of numbers is the target."""
    roles = list(guess_roles(table).roles)
    numbers = [i for i, column in enumerate(table.columns) if column.kind == "number"]
    roles = ["ignored" if role == "target" and i not in numbers else role for i, role in enumerate(roles)]
    if "target" not in roles and (inputs := [i for i in numbers if roles[i] == "input"]):
        roles[inputs[-1]] = "target"
    return roles


def _problem(plan: EquationPlan, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None) -> EquationFit:
    if isinstance(X, Dataset) and (y is not None or sample_weight is not None):
        raise OptionError("A prepared table has its own target and weights: give those to prepare.")
    check_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
    X = collected(X)
    is_named = isinstance(X, Dataset | Roled) or named_columns(X) is not None
    table, recipe = (X.table, X.recipe) if isinstance(X, Dataset | Roled) else _table_of(X, y, sample_weight)
    names = names_of(table, recipe)
    plan = replace(plan, text=written_out(plan.text, table, names))
    try:
        equation = Equation.of(plan.text, names, plan.declared)
    except SuspectName as error:
        advice = "If it is a parameter, name it in the start: its value may be left open."
        raise FormulaError(f"{error} {advice}", error.place).located_in(plan.text) from None
    except FormulaError as error:
        raise error.located_in(plan.text) from None
    if y is not None and equation.target not in names.targets:
        raise OptionError(f"The left side names “{equation.target}”, a column of X, so y would not be used.")
    if strangers := [name for name in plan.declared if name not in equation.parameters]:
        known = ", ".join(equation.parameters) or "none"
        raise OptionError(f"{strangers[0]!r} is no parameter of the equation. Its parameters are {known}.")
    # The columns of a bare array have only their order, so new rows will have them all.
    dataset = rows_for(equation, table, recipe, also=() if is_named else names.inputs)
    return EquationFit.of(replace(dataset, named=is_named), plan, equation, recipe, never_cancel)


def _table_of(X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None) -> tuple[Table, Recipe]:
    if is_frame(X) and not is_series(X):
        X = as_table(X, "fit_equation") if y is None else table_from(columns_in(X))
    if (columns := named_columns(X)) is None:
        if y is None:
            raise DataError("Give both X and y, or a table whose columns the equation names.")
        matrix = as_numbers(X, "X")
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        names = column_names(matrix.shape[1], "x", None)
        columns = [Column(name, "number", values.copy()) for name, values in zip(names, matrix.T, strict=True)]
    if not (columns and (rows := len(columns[0].values))):
        raise DataError("There are no rows to fit.")
    if any(column.values.shape != (rows,) for column in columns):
        raise DataError("The columns of X must have different names, and the same number of rows.")
    table = X if isinstance(X, Table) else Table(tuple(map(_with_its_kind, columns)), "Arrays from Python")
    roles: list[Role] = ["input"] * len(table.columns) if y is not None else _guessed_roles(table)
    if y is not None:
        target = as_numbers(with_kind(columns_in(y)[0]).values if is_series(y) else y, "y")
        if target.shape not in ((rows,), (rows, 1)):
            raise DataError(f"y must have one number for each of the {rows:,} rows, not shape {target.shape}.")
        table = _with_column(table, str(getattr(y, "name", None) or "y"), target.flatten())
        roles.append("target")
    if sample_weight is not None:
        table = _with_column(table, "sample_weight", row_weights(sample_weight, rows))
        roles.append("weight")
    return table, Recipe(roles=tuple(roles))


def _with_its_kind(column: Column) -> Column:
    if column.values.dtype.kind == "M":
        return Column(column.name, "time", column.values.astype("datetime64[s]"))
    try:
        return Column(column.name, "number", as_numbers(column.values, column.name).copy())
    except DataError:
        return Column(column.name, "text", column.values.astype(str).astype(object))


def _with_column(table: Table, name: str, values: Any) -> Table:
    while any(column.name == name for column in table.columns):
        name = f"{name} (2)"
    return replace(table, columns=(*table.columns, Column(name, "number", values)))
