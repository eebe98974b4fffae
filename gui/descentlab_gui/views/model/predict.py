"""Predictions for typed values, or for every row of a new file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import InputError
from descentlab.common.wording import counted, number
from descentlab.data.variables import Variable
from descentlab.model.asking import value_or_missing
from descentlab.model.fitted_equation import ABOUT_INTERVALS, NO_INTERVALS
from descentlab.model.model import Model
from descentlab.model.predictions import Predictions, predict_table
from descentlab.model.profile import doubts_in_words
from descentlab.model.rows.reading import open_rows
from descentlab.model.rows.worked_out import with_followers
from descentlab.project import forecast_request
from descentlab.reading.encodings import previews
from descentlab.reading.options import AmbiguousData, ReadOptions
from descentlab.reading.values.cells import written_bound
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model.page import USUAL_LEVEL, ModelPage, ShownModel
from descentlab_gui.views.model.prediction_grid import PredictionGrid
from descentlab_gui.views.model.profiler.cells import about_range, value_in_words
from descentlab_gui.views.model.profiler.settings import Settings
from descentlab_gui.widgets.controls import Choice, ElidedLabel, Notice, Remedy, Several, button, fitted
from descentlab_gui.widgets.layout import boxed, card, column, row, scrolling
from descentlab_gui.widgets.looks import label, named
from descentlab_gui.widgets.wording import ANSWER_DIGITS
from descentlab_gui.window import dialogs

LEVELS = {level: f"{level:.0%} interval" for level in forecast_request.LEVELS}
_MOST_FIELDS = 300  # More would stall the window. The other inputs stay as the profiler has them.
_FIELDS_AT_ONCE = 40  # About a screen of them. The others follow in turns.
_MEASURED = "It was measured on rows that were held out, and widens for unfamiliar inputs."
_ABOUT_THE_TIME = "The time that is predicted. It says where in the seasons the value lies."


class PredictPage(ModelPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields: dict[int, QLineEdit | Choice] = {}  # By the input's position.
        self._settings: Settings
        self._values: Floats = np.empty(0)
        self._faults: dict[int, str] = {}  # Of the fields whose text cannot be read.
        self._form = QFormLayout()
        self._file: tuple[Path, ReadOptions] | None = None
        self.level = Choice(
            "Interval", "The share of actual values that the interval should hold.", LEVELS, self._apply_level
        )
        self.level.choose(USUAL_LEVEL)
        self.result = label(look="heading", wrap=True)
        self._footnote = label(look="muted", wrap=True)
        self.caution = Notice()
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._around_form = column(self._form, None)
        fields = scrolling(boxed(self._around_form))
        self.below_result = column(self.caution, gap=6)
        typed = card("Type values", self.result, self.below_result, (fields, 1), row(self.level, None), self._footnote)
        self.open = button("Open a file…", "Predict every row of a table. Columns are matched by name.", self._browse)
        self.save = button("Save predictions…", "As CSV or as an Excel workbook.", self._save)
        self.grid = PredictionGrid()
        self.problem = Notice()
        self._about = ElidedLabel("muted")
        self._predictions: Predictions | None = None
        self._notes = Notice("notice")
        self.score = Notice("notice")
        many = card(
            "Predict a file",
            row(self.open, self.save, (self._about, 1)),
            self.score,
            self.problem,
            self._notes,
            (self.grid, 1),
        )
        self.setLayout(row((typed, 1), (many, 2)))

    def draw(self, shown: ShownModel) -> None:
        self._settings = Settings(self.workspace, shown)
        self._values = self._settings.values
        self._faults = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        inputs = shown.model.inputs
        # In a series, the time would be lost below the lags.
        times = [i for i, variable in enumerate(inputs) if variable.gives_season]
        wanted = [*times, *self._settings.movable][:_MOST_FIELDS]
        self.fields = {}
        self._add_fields(wanted[:_FIELDS_AT_ONCE])
        later = range(_FIELDS_AT_ONCE, len(wanted), _FIELDS_AT_ONCE)
        self.drawing.start(partial(self._add_fields, wanted[first : first + _FIELDS_AT_ONCE]) for first in later)
        self.level.setEnabled(bool(shown.model.spreads))
        self._apply_level()

    def follow_threshold(self, shown: ShownModel) -> None:
        self._apply_level()

    def predict_file(self, path: Path, options: ReadOptions | None = None) -> None:
        assert self.shown is not None
        model = self.shown.model
        level = self.level.value
        asked = options or ReadOptions()
        self._file = path, asked
        self._show_table(None, f"Reading {path.name}…")

        def work(checkpoint: Checkpoint) -> Predictions:
            return predict_table(model, open_rows(model, path, asked, lambda _: checkpoint()), level, checkpoint)

        self.job.start(work, self._predicted, partial(self._refused, path))

    def follow_project(self) -> None:
        values = self._settings.values
        if not np.array_equal(values, self._values, equal_nan=True):
            self._values = values
            self._faults = {}
            for position in self.fields:
                self._show_value(position)
            self._predict_typed()

    def _add_fields(self, positions: list[int]) -> None:
        self._around_form.setEnabled(False)  # Or each widget that is shown lays out the whole form again.
        for position in positions:
            self._add_field(position, self._settings.model.inputs[position])
        self._around_form.setEnabled(True)
        self._around_form.invalidate()

    def _add_field(self, position: int, variable: Variable) -> None:
        name = ElidedLabel()
        name.say(variable.label)
        name.setMaximumWidth(170)
        typed = partial(self._typed, position)
        field: QLineEdit | Choice
        if variable.categories:
            about = f"The category of {variable.label}."
            field = Choice(variable.label, about, {c: c for c in variable.categories}, typed, width=6)
        else:
            field = named(
                QLineEdit(), variable.label, _ABOUT_THE_TIME if variable.gives_season else about_range(variable)
            )
            field.textEdited.connect(typed)
        self._form.addRow(name, field)
        name.show()
        field.show()
        self.fields[position] = field
        self._show_value(position)

    def _show_value(self, position: int) -> None:
        field = self.fields[position]
        text = value_in_words(self._settings.model.inputs[position], self._values[position])
        if isinstance(field, Choice):
            field.choose(text)
        else:
            field.setText(text)

    def _typed(self, position: int, text: str) -> None:
        """Unlike the profiler, this page leaves the other parts of a mixture as they were typed."""
        inputs = self._settings.model.inputs
        raw = self._values.copy()
        self._faults.pop(position, None)
        try:
            raw[position] = value_or_missing(inputs[position], text)
        except InputError as error:
            self._faults[position] = str(error)
        else:
            (self._values,) = with_followers(inputs, raw[None])
            self._settings.set_values(self._values, merge=f"predict {position}")
        self._predict_typed()

    def _apply_level(self, *details: object) -> None:
        assert self.shown is not None
        self._footnote.setText(self.footnote(self.shown))
        self._predict_typed()
        if self._file:
            self.predict_file(*self._file)
        else:
            self._show_table(None, "Its columns are matched to the inputs by name.")

    def footnote(self, shown: ShownModel) -> str:
        is_equation = shown.model.equation is not None
        if not shown.model.spreads:
            return NO_INTERVALS if is_equation else "Intervals need validation rows. Train with some, or use Auto-fit."
        coverage = shown.assessment.coverage(self.level.value, shown.output) if shown.assessment else None
        if coverage is None:
            return ABOUT_INTERVALS if is_equation else _MEASURED
        which = "test" if shown.is_own_data else "open table's"
        return f"It holds {coverage:.1%} of the {which} values of {shown.model.targets[shown.output].name}."

    def _predict_typed(self) -> None:
        assert self.shown is not None
        model = self.shown.model
        if self._faults:
            self.show_result(model, None)
            self.caution.say(" ".join(self._faults.values()))
            return
        with np.errstate(all="ignore"):
            self.show_result(model, self._values[None])
            doubts = doubts_in_words(model, self._values[None])
        self.caution.say(" ".join([*self._bounds_in_words(), doubts]).strip())

    def _bounds_in_words(self) -> list[str]:
        inputs = self._settings.model.inputs
        return [
            f"“{field.text().strip()}” is read as {value_in_words(inputs[position], self._values[position])}."
            for position, field in self.fields.items()
            if isinstance(field, QLineEdit) and written_bound(field.text())
        ]

    def show_result(self, model: Model, raw: Floats | None) -> None:
        """`raw` is None if what was typed cannot be read."""
        if raw is None:
            self.result.setText("")
            return
        outputs = model.outputs(raw)
        lines = [
            f"{target.label} = {number(value, ANSWER_DIGITS)}"
            for target, value in zip(model.targets, outputs[0], strict=True)
        ]
        if model.spreads:
            lows, highs = model.interval(raw, outputs, self.level.value)
            for i, (low, high) in enumerate(zip(lows[0], highs[0], strict=True)):
                lines[i] += f"\n{self.level.currentText()}: {number(low)} to {number(high)}"
        self.result.setText("No prediction" if np.isnan(outputs).any() else "\n".join(lines))

    def _browse(self) -> None:
        if path := dialogs.open_path(self, "Predict a file", dialogs.DATA_FILES):
            self.predict_file(path)

    def _predicted(self, predictions: Predictions) -> None:
        table = predictions.table
        self._show_table(predictions, f"{table.name}: {counted(table.n_rows, 'row')}")
        has_warnings = not table.columns[-1].missing.all()
        notice = self.problem if has_warnings else self._notes
        encodings = self._other_encodings(predictions.sample)
        notice.say(" ".join(table.notes) or ("Read the file in the chosen encoding." if encodings else ""), encodings)

    def _refused(self, path: Path, error: Exception) -> None:
        choices = error.choices if isinstance(error, AmbiguousData) else ()
        self._file = None
        self._show_table(None, "")
        remedies = {name: partial(self.predict_file, path, options) for name, options in choices}
        tell = self.problem.ask if remedies else self.problem.say
        tell(f"{path.name}: {error}", fitted(remedies))

    def _other_encodings(self, sample: bytes) -> list[Remedy]:
        if not (sample and self._file):
            return []
        path, options = self._file
        choices = {text: replace(options, encoding=encoding) for encoding, text in previews(sample).items()}
        readings = {text: partial(self.predict_file, path, each) for text, each in choices.items()}
        return [("Encoding…", Several(readings))]

    def _show_table(self, predictions: Predictions | None, about: str) -> None:
        assert self.shown is not None
        self._predictions = predictions
        self._about.say(about)
        self.problem.say("")
        self._notes.say("")
        self.score.say(" ".join(predictions.scores if predictions else ()))
        self.save.setEnabled(predictions is not None)
        self.grid.show_predictions(predictions, self.shown.model)

    def _save(self) -> None:
        if self._predictions and self._file:
            source, _ = self._file
            name = f"{source.stem}-predictions"
            self.save_table(self._predictions.table, name, self.problem, self._predictions.dialect, [source])
