"""The parts of a report on a model of classes that differ from those on a model of numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab.model.effects import typical
from descentlab.model.thresholds import about_threshold
from descentlab_gui.files.report_inputs import MOST_EFFECTS_DRAWN, inputs_left_out, ranked_inputs
from descentlab_gui.files.report_page import heading, paragraph, plot, plots, strong, table
from descentlab_gui.views.model import class_tables as tables
from descentlab_gui.views.model.class_inputs import probability_picture
from descentlab_gui.views.model.class_study import CONFUSION, ClassFindings, ClassStudy, first_class_shown
from descentlab_gui.views.model.page import ShownModel

_MISTAKES_LISTED = 10
_ABOUT_SCORES = (
    "Log loss judges the probabilities, and lower is better. Balanced accuracy is the mean of the classes' recalls, "
    "in which a rare class counts as much as a common one."
)
_ABOUT_CLASSES = (
    "Precision is the share of a class's predictions that are right, and recall the share of its rows that are found."
)
_ABOUT_BRACKETS = " Those of logistic regression are in brackets."
_ABOUT_CALIBRATION = "Probabilities that can be taken at their word lie on the diagonal of the calibration plot."
_ABOUT_EFFECTS = (
    "An input's importance is how much the log loss rises when its values are shuffled. Each curve moves one input "
    "over its range, with the others at their typical values. Where a curve is dashed, no training row has such "
    "inputs. These are associations in the data, which need not be causes."
)


class ClassReport(NamedTuple):
    shown: ShownModel
    name: str  # Of the class whose curves are drawn.
    findings: ClassFindings

    @classmethod
    def of(cls, shown: ShownModel) -> "ClassReport":
        """This is for a worker thread."""
        assert shown.assessment is not None
        position = first_class_shown(shown.model, shown.assessment)
        findings = ClassStudy(shown.assessment).findings(shown.model, position)
        return cls(shown, shown.model.targets[0].categories[position], findings)

    def summary(self) -> Iterator[str]:
        yield strong(f"{self.findings.headline}.")
        yield paragraph(f"{self.findings.verdict.words} {about_threshold(self.shown.model)}".strip())

    def scores(self) -> str:
        findings = self.findings
        scores = paragraph(_ABOUT_SCORES) + table(tables.SCORE_COLUMNS, findings.scores)
        if not findings.other_scores:
            return scores
        return scores + paragraph("On the other rows:") + table(tables.OTHER_SCORE_COLUMNS, findings.other_scores)

    def details(self) -> Iterator[str]:
        findings = self.findings
        brackets = "" if findings.class_columns == tables.CLASS_COLUMNS else _ABOUT_BRACKETS
        each_class = table(findings.class_columns, findings.each_class)
        yield heading("Each class", 3) + paragraph(_ABOUT_CLASSES + brackets) + each_class
        pictures = dict(findings.pictures)
        yield plot(CONFUSION, pictures.pop(CONFUSION))
        if findings.areas:
            areas = " ".join(f"{title}: {words[0].lower()}{words[1:]}." for title, words in findings.areas.items())
            which = "" if len(findings.each_class) == 2 else ", the class that is found least often"
            opening = heading(f"Finding “{self.name}”{which}", 3) + paragraph(f"{areas} {_ABOUT_CALIBRATION}")
            first, *others = plots(pictures)
            yield from (opening + first, *others)
        if mistakes := list(findings.mistakes.values())[:_MISTAKES_LISTED]:
            yield heading("The most confident mistakes", 3) + table(tables.MISTAKE_COLUMNS, mistakes)

    def effects(self, importance: Floats) -> Iterator[str]:
        shown = self.shown
        assert shown.assessment is not None
        model = shown.model
        held = typical(model)
        ranked = ranked_inputs(model, importance)
        rows = [[model.inputs[i].label, number(importance[i], 3)] for i in ranked]
        listing = table(("Input", "Importance"), rows) + inputs_left_out(model)
        yield heading("Effects of the inputs") + paragraph(_ABOUT_EFFECTS) + listing
        own_table = shown.assessment.dataset.table
        yield from plots(
            {model.inputs[i].name: probability_picture(shown, held, i, own_table) for i in ranked[:MOST_EFFECTS_DRAWN]}
        )
