"""The part of a report that is about a model: its honest error, what its inputs do, and where it may be used."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import DataError
from descentlab.common.wording import counted, number
from descentlab.data.variables import Variable
from descentlab.export.notations import as_html
from descentlab.export.written import written
from descentlab.model.diagnostics import CROSS_VALIDATED, Assessment
from descentlab.model.effects import importance, typical
from descentlab.model.fitted_equation import NO_INTERVALS
from descentlab.model.model import Model
from descentlab.model.profile import effect
from descentlab.model.rolling import other_inputs
from descentlab.model.verdict import headline
from descentlab.project.forecast_request import ForecastRequest
from descentlab.reading.notes import listed
from descentlab_gui.files.class_report import ClassReport
from descentlab_gui.files.forecast_report import ForecastFindings
from descentlab_gui.files.report_inputs import MOST_EFFECTS_DRAWN, inputs_left_out, ranked_inputs
from descentlab_gui.files.report_page import bullets, heading, paragraph, plots, strong, table
from descentlab_gui.views.model import error_pictures as errors
from descentlab_gui.views.model import side_by_side
from descentlab_gui.views.model.accuracy import pictures
from descentlab_gui.views.model.effect_pictures import effect_picture, has_one_curve
from descentlab_gui.views.model.forecasting import plan_of
from descentlab_gui.views.model.judging import DECIDED_ELSEWHERE
from descentlab_gui.views.model.offered import OfferedModel, OpenData
from descentlab_gui.views.model.page import USUAL_LEVEL, ShownModel

_INPUTS_NAMED = 10
_CATEGORIES_NAMED = 12
_EFFECT_POINTS = 200
_CROSS_VALIDATION = (
    "In cross-validation, each row is predicted by a model that was fitted without it and without its repeats, so "
    "that score is the one to expect on new rows like these."
)
_STANDARD_ERROR = "The figure after ± is one standard error. The score on the training rows flatters any model."
_ABOUT_EFFECTS = (
    "An input's importance is how much the error rises when its values are shuffled. "
    "Each curve moves one input over its range, with the others at their typical values. Each point is a row's own "
    "miss, added to the curve. Where the curve is dashed, no training row has such inputs. These are associations in "
    "the data, which need not be causes."
)


class ModelFindings(NamedTuple):
    offered: OfferedModel
    shown: ShownModel
    importance: tuple[Floats, Floats] | None  # A series has none, but a forecast.
    comparisons: dict[int, side_by_side.Comparison]  # By target, where there are other models of it.
    forecast: ForecastFindings | None = None
    classes: ClassReport | None = None

    @classmethod
    def of(
        cls,
        offered: OfferedModel,
        models: Sequence[OfferedModel],
        opened: OpenData,
        request: ForecastRequest,
        checkpoint: Checkpoint,
    ) -> "ModelFindings | None":
        """This is for a worker thread. None for a model from a file that cannot be scored on the open table."""
        shown = offered.shown(opened, checkpoint)
        if shown.assessment is None:
            return None
        comparisons = {}
        for output, target in enumerate(offered.target_names):
            with suppress(DataError):
                comparison = side_by_side.compare(models, target, offered.has_classes, opened, checkpoint)
                if len(comparison.entrants) > 1:
                    comparisons[output] = comparison
        if shown.model.series_end:
            return cls(
                offered, shown, None, comparisons, ForecastFindings.of(shown, plan_of(request, shown.model), checkpoint)
            )
        rises = importance(shown.assessment.dataset, shown.model, checkpoint)
        return cls(offered, shown, rises, comparisons, classes=ClassReport.of(shown) if offered.has_classes else None)

    @property
    def assessment(self) -> Assessment:
        assert self.shown.assessment is not None
        return self.shown.assessment


def summary(findings: ModelFindings) -> Iterator[str]:
    model = findings.shown.model
    assessment = findings.assessment
    targets = listed([target.label for target in model.targets], _INPUTS_NAMED)
    origin = "It was fitted to" if findings.shown.is_own_data else "It came from a file, and is scored here on"
    yield heading("Summary") + paragraph(
        f"This model predicts {targets} from {_sources(model)}. "
        f"{origin} {assessment.dataset.table.name}. In the project it is “{findings.offered.name}”."
    )
    if findings.classes:
        yield from findings.classes.summary()
        return
    for output, target in enumerate(model.targets):
        whose = f"{target.label}: " if len(model.targets) > 1 else ""
        if findings.forecast:
            yield strong(whose + findings.forecast.record.sentence(findings.shown._replace(output=output)))
            yield paragraph(f"{headline(assessment, output)}. {errors.summary(assessment, output)}")
            continue
        yield strong(f"{whose}{headline(assessment, output)}.")
        yield paragraph(" ".join([errors.summary(assessment, output), *_typical_interval(findings.shown, output)]))


def decisions(findings: ModelFindings) -> Iterator[str]:
    notes = findings.assessment.dataset.shared_notes if findings.shown.is_own_data else findings.shown.model.notes
    yield heading("Decisions" if findings.shown.is_own_data else DECIDED_ELSEWHERE) + (
        bullets(notes) if notes else paragraph("No row was left out, and nothing was assumed.")
    )


def error(findings: ModelFindings) -> Iterator[str]:
    assessment = findings.assessment
    explanation = [_CROSS_VALIDATION, _STANDARD_ERROR] if CROSS_VALIDATED in assessment.parts else [_STANDARD_ERROR]
    if findings.forecast:
        ahead = counted(assessment.dataset.recipe.horizon, "step")
        explanation = [
            f"These are the errors of predicting {ahead} ahead, from actual earlier values.",
            _STANDARD_ERROR,
        ]
    opening = heading("Error") + paragraph(" ".join(explanation))
    if findings.classes:
        yield opening + findings.classes.scores()
        yield from findings.classes.details()
        yield from _beside_others(findings, 0)
        return
    for shown in _each_target(findings):
        yield opening + _target_heading(shown) + table(*errors.score_table(assessment, shown.output))
        opening = ""
        yield from plots(pictures(shown, assessment.dataset.table))
        misses = errors.largest_misses(assessment, shown.output).values()
        yield heading("The largest misses", 3) + table(errors.MISS_HEADINGS, misses)
        yield from _beside_others(findings, shown.output)


def _beside_others(findings: ModelFindings, output: int) -> Iterator[str]:
    if comparison := findings.comparisons.get(output):
        rows = [side_by_side.cells(*entrant) for entrant in comparison.entrants]
        yield (
            heading("Beside the other models", 3)
            + paragraph(f"{comparison.verdict} {comparison.sentence}".strip())
            + table(side_by_side.columns(comparison.metric), rows)
        )


def effects(findings: ModelFindings) -> Iterator[str]:
    model = findings.shown.model
    if findings.classes and findings.importance:
        means, _ = findings.importance
        yield from findings.classes.effects(means[:, 0])
        return
    if findings.importance is None or has_one_curve(findings.assessment):
        return
    held = typical(model)
    opening = heading("Effects of the inputs") + paragraph(_ABOUT_EFFECTS)
    for shown in _each_target(findings):
        means = findings.importance[0][:, shown.output]
        ranked = ranked_inputs(model, means)
        headings = "Input", "Importance", "Familiar range", "Lowest prediction", "Highest prediction"
        rows = [[model.inputs[i].label, number(means[i], 3), *_span(shown, held, i)] for i in ranked]
        yield opening + _target_heading(shown) + table(headings, rows) + inputs_left_out(model)
        opening = ""
        own_table = findings.assessment.dataset.table
        yield from plots(
            {model.inputs[i].name: effect_picture(shown, held, i, own_table) for i in ranked[:MOST_EFFECTS_DRAWN]}
        )


def formula(findings: ModelFindings) -> Iterator[str]:
    if found := written(findings.shown.model):
        yield heading("Formula") + as_html(found, "10pt")


def valid_range(findings: ModelFindings) -> Iterator[str]:
    model = findings.shown.model
    if model.series_end:
        yield from _range_of_other_inputs(model)
        return
    words = "The model has seen only these values. Beyond them it is guessing, and says so."
    if model.familiar and len(model.inputs) > 1:
        words += (
            " Nor has it seen every combination of them: Descent Lab, the workbook and the exported code flag a "
            "combination that is unlike any training row"
        )
        words += "." if model.classes else ", and the interval widens there."
    rows = [
        [variable.label, _seen(variable), variable.show(value)]
        for variable, value in zip(model.inputs, typical(model).tolist(), strict=True)
    ]
    rows += [[f"{target.label} (target)", _seen(target), ""] for target in model.targets]
    yield heading("Valid range") + paragraph(words) + table(("Column", "In training", "Typical"), rows)


def _range_of_other_inputs(model: Model) -> Iterator[str]:
    if rows := [[variable.label, _seen(variable)] for variable in other_inputs(model)]:
        words = "The model has seen only these values of its other inputs. Beyond them it is guessing, and says so."
        yield heading("Valid range") + paragraph(words) + table(("Column", "In training"), rows)


def _sources(model: Model) -> str:
    variables = other_inputs(model) if model.series_end else model.inputs
    names = list(dict.fromkeys(variable.column for variable in variables))
    named = names if len(names) < 4 else [counted(len(names), "input")]
    if not model.series_end:
        return listed(named)
    past = "its own past" if len(model.targets) == 1 else "their own past"
    return listed([past, *(["the season"] if model.inputs[-1].gives_season else []), *named])


def _each_target(findings: ModelFindings) -> list[ShownModel]:
    return [findings.shown._replace(output=output) for output in range(len(findings.shown.model.targets))]


def _target_heading(shown: ShownModel) -> str:
    targets = shown.model.targets
    return heading(targets[shown.output].label, 3) if len(targets) > 1 else ""


def _typical_interval(shown: ShownModel, output: int) -> list[str]:
    model = shown.model
    if not model.spreads:
        return [
            NO_INTERVALS if model.equation else "It has no intervals, since no rows were held out to measure them on."
        ]
    raw = typical(model)[None]
    outputs = model.outputs(raw)
    low, high = (number(bound[0, output]) for bound in model.interval(raw, outputs, USUAL_LEVEL))
    predicted = number(outputs[0, output])
    return [f"For typical inputs it predicts {predicted}, with a {USUAL_LEVEL:.0%} interval of {low} to {high}."]


def _span(shown: ShownModel, held: Floats, moved: int) -> list[str]:
    """The ends of an input's familiar stretch, and the lowest and the highest prediction anywhere on it.

    For a category, the ends are the categories that give those two.
    """
    variable = shown.model.inputs[moved]
    found = effect(shown.model, held, moved, USUAL_LEVEL, _EFFECT_POINTS)
    places = np.flatnonzero(found.is_familiar | ~found.is_familiar.any())
    predicted = found.outputs[:, shown.output]
    if variable.categories:
        places = places[predicted[places].argsort()]
    ends = places[[0, -1]]
    inputs = [number(value) if variable.kind == "number" else variable.show(value) for value in found.along[ends]]
    return [" to ".join(inputs), number(predicted[places].min()), number(predicted[places].max())]


def _seen(variable: Variable) -> str:
    if variable.categories:
        return listed(variable.categories, _CATEGORIES_NAMED)
    return f"{variable.show(variable.low)} to {variable.show(variable.high)}"
