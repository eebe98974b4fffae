"""A trained model as users hold it: any rows in, predictions in the target's units out."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from descentlab.common.arrays import Floats, Mask
from descentlab.common.errors import DataWarning, OptionError
from descentlab.common.files import check_replacing_from_python
from descentlab.common.public import ForUsers
from descentlab.data.classes import Classes
from descentlab.data.coding import Coding
from descentlab.data.dataset import Dataset
from descentlab.data.log_loss import Threshold
from descentlab.model.dropped import places_of
from descentlab.model.flags import Flags, warn_of_guesses
from descentlab.model.predictor import Member, Predictor
from descentlab.model.rules import rules_of
from descentlab.model.series_end import SeriesEnd
from descentlab.model.thresholds import asked_threshold, note_at, notes_with

if TYPE_CHECKING:
    from descentlab.model.best.optimum import Optimum
    from descentlab.model.forecast import Forecast
    from descentlab.reading.table import Table

__all__ = ["Member", "Model"]


@dataclass(frozen=True, eq=False, repr=False)
class Model(Predictor, ForUsers):
    """One network, the mean of several, or an equation, with all that leads from your inputs to your target's units.

    `inputs` and `targets` describe its columns: each has a `name`, a `unit`, the training range `low` to `high` and,
    for a category, its `categories`. A model holds no training rows. Its `notes` are sentences on what was decided
    in fitting it, and on the rows that were left out.

    >>> model = dl.train([0, 1, 2, 3], [0, 2, 4, 6], hidden=()).model
    >>> model.predict([1.5]).round(3)
    array([3.])
    """

    for_users = (
        "classes",
        "export",
        "flags",
        "forecast",
        "formula",
        "inputs",
        "notes",
        "optimum",
        "outside_range",
        "parameters",
        "predict",
        "predict_interval",
        "predict_proba",
        "profile",
        "save",
        "standard_errors",
        "summary",
        "targets",
        "threshold",
        "threshold_class",
        "with_threshold",
    )

    @classmethod
    def of(cls, dataset: Dataset, coding: Coding, members: tuple[Member, ...]) -> "Model":
        series_end = SeriesEnd.of(dataset.series, dataset.inputs, dataset.targets) if dataset.series else None
        return cls(
            inputs=dataset.inputs,
            targets=dataset.targets,
            x_scaling=dataset.x_scaling,
            coding=coding,
            members=members,
            flat=dataset.flat,
            series_end=series_end,
            named=dataset.named,
            notes=dataset.shared_notes,
            rules=rules_of(dataset),
            table_width=dataset.table.nameless_width if dataset.origin else 0,
        )

    @property
    def cut(self) -> Threshold | None:
        """The threshold with its class's position. Only a model of two classes has one."""
        return self.coding.threshold if isinstance(self.coding, Classes) and self.coding.count == 2 else None

    @property
    def threshold(self) -> float | None:
        """Of two classes, `threshold_class` is predicted from this probability up. None for any other model."""
        return self.cut.probability if self.cut else None

    @property
    def threshold_class(self) -> Any:
        """The one of two `classes` that `threshold` belongs to. At first it is the rarer. None for any other model."""
        return self.classes[self.cut.position] if self.cut else None

    @property
    def places(self) -> list[int]:
        """Where each of its inputs stands among all that it was given, which include the `dropped`."""
        return places_of(len(self.inputs), self.dropped)

    @property
    def parameters(self) -> dict[str, float]:
        """Those of an equation, by name. A network has none."""
        return {each.name: each.value for each in self.equation.estimates()} if self.equation else {}

    @property
    def standard_errors(self) -> dict[str, float]:
        """Of the `parameters`: 0 for one that is held, NaN at a bound, and inf if the rows do not determine it."""
        return {each.name: each.error for each in self.equation.estimates()} if self.equation else {}

    @property
    def is_linear(self) -> bool:
        if self.equation:
            return self.equation.is_straight
        return all(len(member.network.sizes) == 2 for member in self.members)

    @property
    def summary(self) -> str:
        """A few words on what it is, such as "8-10-1 network"."""
        if self.equation:
            return self.equation.equation.written
        if not self.members:
            return "seasonal baseline" if self.baseline and self.baseline.periods else "baseline"
        if self.is_linear and self.classes:
            return "logistic regression"
        if self.is_linear and not self.baseline:
            kinds = {self.coding.link_of(i).kind for i in range(len(self.targets))} - {"plain"}
            return "-".join([*sorted(kinds), "linear model"])
        count = len(self.members)
        networks = f"mean of {count} networks" if count > 1 else f"{self.members[0].network} network"
        return f"baseline and {networks}" if self.baseline else networks

    @property
    def formula(self) -> str | None:
        """A small model as lines of arithmetic in your own names and units, and then how near they are to `predict`.

        An equation is given as it is, and then its parameters.
        None for a mean of networks, a network of more than 200 weights, or a series with a baseline.

        >>> print(dl.train([0, 1, 2, 3], [1, 3, 5, 7], hidden=()).model.formula.splitlines()[0])
        y = 1 + 2*x
        """
        from descentlab.export.notations import formula_text

        if self.equation:
            return "\n".join([self.summary, *(f"{name} = {value!r}" for name, value in self.parameters.items())])
        return formula_text(self)

    def __repr__(self) -> str:
        return f"<Model of {', '.join(target.name for target in self.targets)}: {self.summary}>"

    def predict(self, X: Any) -> NDArray[Any]:
        """Predictions as (rows,) or, if the targets were given as a matrix or are several, as (rows, targets).

        A model of classes gives each row's class, or None where no input is known.
        X is a (rows, inputs) array; or a table, data frame, dict or Path whose columns are matched by name.
        If a small model dropped some inputs, the array may have all the columns of training, or only `inputs`.
        A DataWarning tells of rows with no prediction, filled values and unknown categories. `flags` gives the rows.
        """
        raw = self.raw(X)
        outputs = self.outputs(raw)
        warn_of_guesses(self.inputs, raw, outputs)
        return self._labels(outputs) if self.classes else self._shaped(outputs)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, as (rows, classes) in the order of `classes`. X is as in `predict`.

        >>> model = dl.train([1, 2, 3, 4], ["low", "low", "high", "high"], hidden=(), decay=0.1).model
        >>> model.classes, model.predict_proba([4]).round(1)
        (('high', 'low'), array([[1., 0.]]))
        """
        if not self.classes:
            raise OptionError("This model predicts numbers, so it has no probabilities. Fit it with classes=True.")
        raw = self.raw(X)
        outputs = self.outputs(raw)
        warn_of_guesses(self.inputs, raw, outputs)
        return outputs

    def with_threshold(self, threshold: float, of: object = None) -> "Model":
        """The same model of two classes, but predicting the class `of` from this probability up.

        Left out, that is the rarer class or, of two that are about as common, the second. `threshold_class` names it.
        A lower threshold finds more of that class, and raises more false alarms. Files and exports keep it.
        """
        return self.with_cut(asked_threshold(self.targets[0], threshold, of))

    def with_cut(self, cut: Threshold) -> "Model":
        """Its notes lose the scores that held only at the old threshold."""
        assert self.cut is not None
        if cut == self.cut:
            return self
        (target,) = self.targets
        notes = notes_with(note_at(target, cut), self.notes, target, self.cut)
        return replace(self, coding=Classes(2, cut), notes=notes)

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[Floats, Floats]:
        """Low and high bounds, each shaped as `predict` gives. They hold about `level` of rows like the training rows.

        They widen where the inputs are unfamiliar or missing, and keep to the target's natural bounds.
        A model has intervals if it came from `autofit` or `fit_equation`, or was trained with validation rows.
        """
        raw = self.raw(X)
        outputs = self.outputs(raw)
        low, high = self.interval(raw, outputs, level)
        warn_of_guesses(self.inputs, raw, outputs)
        return self._shaped(low), self._shaped(high)

    def flags(self, X: Any) -> Flags:
        """As (rows,), the sum of each row's `Flag`s.

        1 is outside the training range, 2 missing, 4 an unknown category, and 16 an unfamiliar combination of inputs.
        """
        return self.row_flags(self.raw(X))

    def outside_range(self, X: Any) -> Mask:
        """As (rows,), whether a row has an input that is missing, or inputs unlike any in training."""
        return self.flags(X) > 0

    def forecast(self, steps: int, level: float = 0.95, *, inputs: Mapping[str, Any] | None = None) -> "Forecast":
        """Continue the series that the model was fitted to. The result has `times`, `values`, `low` and `high`.

        Each has one row a step, and the band between `low` and `high` should hold about `level` of futures.
        `inputs` gives the future of other input columns by name: one value for all steps, or a list of the first.
        """
        from descentlab.model.forecast import forecast

        return forecast(self, steps, level, inputs=inputs)

    def optimum(
        self,
        goal: str | float = "max",
        *,
        target: Any = None,
        bounds: Mapping[str, Any] | None = None,
        fixed: Mapping[str, Any] | None = None,
        limits: Mapping[Any, Any] | None = None,
        familiar: bool = True,
        whole: bool | None = None,
        level: float = 0.95,
    ) -> "Optimum":
        """The best `inputs`, and the `value` that is predicted there. A DataWarning says if the goal is not `reached`.

        Args:
            goal: "max", "min", or a value to reach.
            target: Which of several targets, or the class whose probability is meant. Of two classes, the second.
            bounds: By input, (low, high) with None for an open end, or a list of the categories that it may have.
            fixed: By input, the value at which it is held.
            limits: By target or class, the (low, high) within which its prediction must stay.
            familiar: False also searches among inputs that are unlike any in training.
            whole: False allows fractions in inputs that had only whole numbers in training.
            level: Of the intervals.

        >>> model = dl.train([0, 1, 2, 3], [0, 2, 4, 6], hidden=()).model
        >>> model.optimum("max", bounds={"x": (0, 2)}).inputs, round(model.optimum(3).inputs["x"], 3)
        ({'x': 2}, 1.5)
        """
        from descentlab.model.best.optimum import optimum
        from descentlab.model.best.question import Question

        best = optimum(self, Question(goal, target, bounds or {}, fixed or {}, limits or {}, familiar, whole, level))
        if not best.reached:
            warnings.warn(best.notes[0], DataWarning, stacklevel=2)
        return best

    def profile(self, at: Mapping[str, Any] | None = None, *, points: int = 21, level: float = 0.95) -> "Table":
        """A table of the predictions as each input moves over its range, with the others typical or as `at` has them.

        Its columns are Input, Value, each prediction with its interval, and Familiar, which is 1 or 0.
        """
        from descentlab.model.profile_table import profile_table

        return profile_table(self, at, points, level)

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write a .dlmodel file. It replaces an earlier model or export, but any other file only with `force`."""
        from descentlab.project.files.model_file import save_model

        check_replacing_from_python(Path(path), force)
        save_model(self, path)

    def export(
        self, path: str | Path, *, name: str | None = None, single: bool = False, force: bool = False
    ) -> str | None:
        """Write the model in the form that the suffix names: .py .c .m .f90 .xlsx .onnx or .tex.

        In C and Fortran, name="pump" gives `pump_predict`, so that several models can be in one program.
        It replaces an earlier export, but any other file only with `force`.
        `single` writes C in floats, for a microcontroller, and returns a sentence with its error. A DataWarning then
        says if a value, such as a timestamp, must be counted from an origin.
        """
        from descentlab.export import export, export_single

        check_replacing_from_python(Path(path), force)
        if not single:
            export(self, Path(path), name=name)
            return None
        made = export_single(self, Path(path), name=name)
        if made.origin_words:
            warnings.warn(" ".join(made.origin_words), DataWarning, stacklevel=2)
        return made.error_words

    def raw(self, X: Any) -> Floats:
        from descentlab.model.rows.reading import raw_rows  # It loads the reader, which training does not need.

        return raw_rows(self, X)

    def _labels(self, probabilities: Floats) -> NDArray[Any]:
        chosen = self.chosen(probabilities)
        labels = np.array([*self.classes, None] if (chosen < 0).any() else self.classes)
        return labels[chosen]

    def _shaped(self, outputs: Floats) -> Floats:
        return outputs[:, 0] if self.flat else outputs
