"""`train`, `compare` and `autofit`: the window's engine, for Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from descentlab.common.calling import takes_no_column_names
from descentlab.common.errors import DataError, OptionError
from descentlab.common.frames import check_same_rows, collected, is_frame
from descentlab.common.options import Family, Options, checked_seed, declared
from descentlab.data.dataset import Dataset
from descentlab.data.from_arrays import from_arrays
from descentlab.network.architecture import Architecture
from descentlab.optimise.catalogue import choose, describe
from descentlab.optimise.direction import DirectionMethod
from descentlab.optimise.optimiser import Optimiser
from descentlab.optimise.stopping import Stopping
from descentlab.problems.network_fit import NetworkFit, network_of, usual_decay
from descentlab.training.experiment import Experiment
from descentlab.training.run import Run, finished

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import ArrayLike

    from descentlab.model.model import Model
    from descentlab.network.losses import Loss
    from descentlab.optimise.line_search.line import LineSearch
    from descentlab.training.race import Race

Member = TypeVar("Member", bound=Family)

# What a prepared table has settled already.
_PREPARATION = ("classes", "sample_weight", "scaling", "validation", "test", "split_seed")


@takes_no_column_names
def train(
    X: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    classes: bool | None = None,
    hidden: int | Sequence[int] = (10,),
    activation: str = "tanh",
    decay: float | None = None,
    loss: str | Loss = "squared",
    sample_weight: ArrayLike | None = None,
    optimiser: str | Optimiser = "auto",
    line_search: str | LineSearch | None = None,
    goal: float | None = None,
    max_epochs: int = 500,
    patience: int | None = 30,
    min_gradient: float | None = 1e-10,
    max_seconds: float | None = None,
    validation: float | None = None,
    test: float | None = None,
    split_seed: int | None = None,
    scaling: bool | None = None,
    seed: int = 0,
    initial: str = "uniform",
    spread: float = 0.5,
    weights: Sequence[ArrayLike] | None = None,
    only: Sequence[int] = (),
) -> Run:
    """Train one network. The result has its `history`, its `stop_reason` and its `model`.

    The data
        X              Inputs as (rows, inputs), or (rows,) for one input; or what `prepare` made, with no y.
                       A pandas or polars frame may have categories, booleans, dates and missing values.
        y              Targets as (rows,) or (rows, targets); or each row's class, as (rows,).
        classes        Whether y holds classes. None means that words and booleans do, and numbers do not.
        sample_weight  (rows,). A row of weight 2 counts as that row twice, and one of weight 0 is left out.
                       Weights that average less than 1 are multiplied up until they average 1.
        validation     The share of rows that is held out to stop training in time. None holds out no rows.
        test           The share of rows that is held out only to judge the result, as `test_rmse`.
        split_seed     Decides which rows those are. None is 0.
        scaling        Unless False, inputs and targets are standardised. Results are in the target's units.
        A prepared table has all six already, so give them to `prepare`.

    The network
        hidden         The units in each hidden layer: 10, (10, 5), or () for a linear model.
        activation     "tanh", "logistic", "softplus" or "relu".
        decay          Adds decay × |w|² / 2 to the cost. None is 0 for X and y. For a table of your own it is 0.01,
                       or 0.3 for classes.
        loss           "squared"; "huber", which a few wild targets do not bend; or what `dl.loss` made.
                       Classes are always trained with the cross-entropy.

    The method
        optimiser      A key such as "lm" or "bfgs", a MATLAB name, or what `dl.optimiser` made.
        line_search    A key such as "wolfe", or what `dl.line_search` made. None is the method's own.

    When to stop
        goal           At this sum of squared errors on the training rows or, for classes, this summed cross-entropy.
        max_epochs     After this many steps.
        patience       After this many steps with no gain on the validation rows. The best weights are then kept.
        min_gradient   When the gradient is shorter than this.
        max_seconds    After this much computing time.

    The start
        seed           The same seed gives the same run.
        initial        How weights are drawn: "uniform" within ± `spread`, "fan-in" or "nguyen-widrow".
        weights        Or the weights themselves: for each layer, (inputs + 1, units) with the biases in row 0.
        only           Train only the weights at these positions, counted unit by unit with each bias first.

    >>> x = np.linspace(-3, 3, 50)
    >>> run = dl.train(x, np.sin(x), hidden=5, optimiser="bfgs", goal=0.001)
    >>> run.model.predict([1.0]).round(1)
    array([0.8])
    """
    return finished(_experiment(X, y, locals()))


@takes_no_column_names
def compare(
    X: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    optimisers: Sequence[str | Optimiser] | Mapping[str, str | Optimiser] = ("momentum", "cg-pr", "bfgs", "lm"),
    *,
    seeds: int | Sequence[int] = 10,
    sizes: Sequence[int | Sequence[int]] = (),
    line_search: str | LineSearch | None = None,
    executor: Executor | None = None,
    classes: bool | None = None,
    hidden: int | Sequence[int] = (10,),
    activation: str = "tanh",
    decay: float | None = None,
    loss: str | Loss = "squared",
    sample_weight: ArrayLike | None = None,
    goal: float | None = None,
    max_epochs: int = 500,
    patience: int | None = 30,
    min_gradient: float | None = 1e-10,
    max_seconds: float | None = None,
    validation: float | None = None,
    test: float | None = None,
    split_seed: int | None = None,
    scaling: bool | None = None,
    seed: int = 0,
    initial: str = "uniform",
    spread: float = 0.5,
    weights: Sequence[ArrayLike] | None = None,
    only: Sequence[int] = (),
) -> Race:
    """Race optimisers, each from the same starting weights for each seed. Print the result for its table.

        optimisers   Keys or what `dl.optimiser` made; or a dict from your own labels to those.
        seeds        How many seeds, counted from `seed`; or the seeds themselves.
        sizes        If given, each optimiser runs with each of these values of `hidden`.
        line_search  For every method that takes one.
        executor     Any `concurrent.futures` executor. Only the times depend on it.

    X, y and all the other settings are as in `train`.

    >>> x = np.linspace(-3, 3, 50)
    >>> race = dl.compare(x, np.sin(x), ["lm", "momentum"], seeds=3, goal=0.01)
    >>> race.runs["lm"][0].epochs < race.runs["momentum"][0].epochs
    True
    """
    if isinstance(X, Dataset) and y is not None:
        raise OptionError(
            "A prepared table has its own targets, so it takes no y. Give the methods as optimisers=[...]."
        )
    settings: dict[str, Any] = locals() | {"line_search": None}  # Each entrant gets it below, if it takes one.
    base = _experiment(X, y, settings)
    from descentlab.training.race import Entrant, Race

    if len(sizes) and (weights is not None or len(only)):
        raise OptionError("weights and only belong to one size of network, so they cannot go with sizes.")
    shapes = [Architecture.from_dict(network_of(base).architecture.to_dict() | {"hidden": size}) for size in sizes]
    entrants = []
    for label, method in _labelled(optimisers):
        if isinstance(method, DirectionMethod):
            method = choose(method, line_search)
        entrants += [Entrant(f"{label}, {shape.units}", method, shape) for shape in shapes] or [Entrant(label, method)]
    race = Race(base, entrants, _seeds(seeds, first=seed))
    race.run(executor)
    return race


@takes_no_column_names
def autofit(
    X: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    classes: bool | None = None,
    sample_weight: ArrayLike | None = None,
    group: ArrayLike | None = None,
    coding: str | None = None,
    drop_wild: bool | None = None,
    find_repeats: bool | None = None,
    bounded: bool | None = None,
    seed: int = 0,
    small: bool = False,
) -> Model:
    """Search sizes, activations and decays by cross-validation, and give the best model, with its intervals.

        X              Inputs as (rows, inputs), or (rows,) for one input; or what `prepare` made, with no y.
                       A pandas or polars frame may have categories, booleans, dates and missing values.
        y              Targets as (rows,) or (rows, targets); or each row's class, as (rows,).
        classes        Whether y holds classes. None means that words and booleans do, and numbers do not.
        sample_weight  (rows,). How much each row counts, in training and in judging.
        group          (rows,). Rows with the same label, such as a specimen's id, are held out together.
        seed           The same data and seed give the same model.
        small          Give one small network, for a short formula. Otherwise the model is a mean of several.

    It learns from all rows, but for test rows that a split column names. The model's `notes` give its score, and say
    what was decided about repeats, wild values, the target's scale and its bounds. `coding`, `drop_wild`,
    `find_repeats` and `bounded` overrule those, as in `prepare`.

    >>> x = np.linspace(-3, 3, 50)
    >>> model = dl.autofit(x, np.sin(x), small=True)
    >>> model.predict([1.0]).round(1)
    array([0.8])
    """
    from descentlab.autofit.search import Search
    from descentlab.data.arrays_as_table import through_a_table

    choices: dict[str, Any] = {
        "coding": coding,
        "drop_wild": drop_wild,
        "find_repeats": find_repeats,
        "bounded": bounded,
    }
    choices["classes"] = classes
    choices = {name: value for name, value in choices.items() if value is not None}
    if isinstance(X, Dataset) and classes == bool(X.classes):
        del choices["classes"]
    if isinstance(X, Dataset) and (choices or group is not None):
        raise OptionError(f"A prepared table has its own {next(iter(choices), 'group')}: give that to prepare.")
    if isinstance(X, Dataset) or y is None:
        dataset = _dataset(X, y, {"sample_weight": sample_weight})
    else:
        X, y = _paired(X, y, sample_weight=sample_weight, group=group)
        dataset = through_a_table(X, y, sample_weight, group, **choices)
    return Search(dataset, seed).run(best=not small, small=small).model


def register(member: type[Member]) -> type[Member]:
    """Make an optimiser, a line search or a loss of your own known by its key. It can be used as a decorator.

    It can then be named in `train` and `compare`, and stored in a project. The window lists it too, if the script
    then opens the window by calling `descentlab_gui.app.main()`.

    >>> from dataclasses import dataclass
    >>> from descentlab.optimise.methods.conjugate import ConjugateGradient
    >>> @dl.register
    ... @dataclass(frozen=True, kw_only=True)
    ... class DaiYuan(ConjugateGradient):
    ...     key = "cg-dy"
    ...     title = "Dai-Yuan"
    ...     def beta(self, g, old_g, d):
    ...         return float(g @ g / (d @ (g - old_g)))
    >>> dl.train([0, 1, 2, 3], [0, 1, 4, 9], optimiser="cg-dy", goal=0.01).sse <= 0.01
    True
    """
    if not (isinstance(member, type) and issubclass(member, Family)):
        raise OptionError(f"Only the class of an optimiser, a line search or a loss can be registered, not {member!r}.")
    member.register()
    return member


def experiment(X: ArrayLike | Dataset, y: ArrayLike | None = None, **settings: Any) -> Experiment:
    """The experiment that `train` runs with these arguments. Any that it has no use for are ignored."""
    return _experiment(X, y, settings)


def _experiment(X: ArrayLike | Dataset, y: ArrayLike | None, settings: Mapping[str, Any]) -> Experiment:
    dataset = _dataset(X, y, settings)
    network = _belonging_to(Architecture, settings)
    if network.get("decay") is None:
        network["decay"] = usual_decay(*dataset.origin) if dataset is X and dataset.origin else 0.0
    architecture = Architecture(**network)
    if dataset.classes and not architecture.loss.is_quadratic:
        raise OptionError(f"Classes are trained with the cross-entropy, so the loss cannot be {architecture.loss.key}.")
    problem = NetworkFit.of(dataset, architecture)
    weights = settings.get("weights")
    return Experiment(
        problem=problem,
        optimiser=choose(settings.get("optimiser", "auto"), settings.get("line_search")),
        stopping=Stopping(**_belonging_to(Stopping, settings)),
        seed=settings.get("seed", 0),
        start=None if weights is None else problem.network.pack(weights),
        free=tuple(settings.get("only", ())),
    )


def _belonging_to(group: type[Options], settings: Mapping[str, Any]) -> dict[str, Any]:
    return {setting.name: settings[setting.name] for setting in declared(group) if setting.name in settings}


def _dataset(X: ArrayLike | Dataset, y: ArrayLike | None, settings: Mapping[str, Any]) -> Dataset:
    preparation = {name: settings[name] for name in _PREPARATION if settings.get(name) is not None}
    if isinstance(X, Dataset):
        if preparation.get("classes") == bool(X.classes):
            del preparation["classes"]
        if y is not None or preparation:
            raise OptionError(
                "A prepared table has its own targets, classes, weights, split and scaling: give those to prepare."
            )
        return X
    if y is None:
        raise DataError("Give both X and y, or a table that has been through prepare.")
    X, y = _paired(X, y, sample_weight=preparation.get("sample_weight"))
    if is_frame(X) or is_frame(y):
        from descentlab.data.arrays_as_table import through_a_table
        from descentlab.reading.frames import is_plain

        if not (is_plain(X) and is_plain(y)):
            holds_out = bool(preparation.get("validation") or preparation.get("test"))
            return through_a_table(X, y, find_zeros=False, find_repeats=holds_out, **preparation)
    return from_arrays(X, y, **preparation)


def _paired(X: Any, y: Any, **others: Any) -> tuple[Any, Any]:
    if isinstance(y, str) and is_frame(X):
        raise DataError(f"y must hold the targets themselves. To name their column, give prepare(X, target={y!r}).")
    check_same_rows({"X": X, "y": y} | others)
    X, y = collected(X), collected(y)
    if is_frame(X):
        from descentlab.data.own_target import without_target  # It loads the reader, which arrays do not need.

        X = without_target(X, y)
    return X, y


def _labelled(optimisers: Sequence[str | Optimiser] | Mapping[str, str | Optimiser]) -> list[tuple[str, Optimiser]]:
    if isinstance(optimisers, Mapping):
        return [(label, choose(method)) for label, method in optimisers.items()]
    methods = [optimisers] if isinstance(optimisers, str | Optimiser) else optimisers
    return [(each if isinstance(each, str) else describe(each, each.key), choose(each)) for each in methods]


def _seeds(seeds: Any, first: int) -> Sequence[int]:
    return range(checked_seed(first), first + int(seeds)) if isinstance(seeds, Integral) else list(seeds)
