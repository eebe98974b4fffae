"""All that the Accuracy page and the report say of a classifier, for any class and any threshold."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from descentlab.model.class_verdict import confusion_of, least_found
from descentlab.model.diagnostics import NETWORK, Assessment
from descentlab.model.model import Model
from descentlab.model.verdict import Verdict, headline, verdict_on_error, with_each_class
from descentlab_gui.plots.marks import Picture
from descentlab_gui.views.model import class_tables
from descentlab_gui.views.model.class_pictures import ClassCurves
from descentlab_gui.views.pictures.confusion import confusion_picture
from descentlab_gui.widgets.tables import Cell

CONFUSION = "Confusion matrix"
_MOST_MISTAKES = 30


class ClassFindings(NamedTuple):
    headline: str
    verdict: Verdict
    scores: list[list[Cell]]
    other_scores: list[list[Cell]]
    class_columns: dict[str, str]
    each_class: list[list[Cell]]
    mistakes: dict[int, list[Cell]]
    pictures: dict[str, Picture]
    areas: dict[str, str]


class ClassStudy:
    """It keeps what is slow to find, none of which depends on the threshold. It is for one worker thread."""

    def __init__(self, assessment: Assessment) -> None:
        self.assessment = assessment
        self._curves: dict[int, ClassCurves] = {}

    @cached_property
    def _uncertainty(self) -> float:
        return self.assessment.uncertainty(self.assessment.judges[0], 0)

    @cached_property
    def _on_error(self) -> Verdict:
        return verdict_on_error(self.assessment, 0)

    def curves(self, position: int) -> ClassCurves:
        if position not in self._curves:
            self._curves[position] = ClassCurves.of(self.assessment, position)
        return self._curves[position]

    def findings(self, model: Model, position: int) -> ClassFindings:
        """`model` is the assessed one with some threshold, and `position` that of the class whose curves are wanted."""
        assessment = self.assessment._replace(model=model)
        with np.errstate(all="ignore"):
            confusion = confusion_of(assessment, NETWORK, assessment.judges[0])
            curves = self.curves(position)
            return ClassFindings(
                headline(assessment, 0, self._uncertainty),
                with_each_class(self._on_error, assessment),
                class_tables.score_rows(assessment, assessment.judges[0]),
                class_tables.other_score_rows(assessment),
                class_tables.class_columns(assessment),
                class_tables.class_rows(assessment, confusion),
                class_tables.worst_mistakes(assessment, _MOST_MISTAKES),
                {CONFUSION: confusion_picture(confusion.counts, assessment.dataset.classes)} | curves.marked(confusion),
                curves.areas,
            )


def first_class_shown(model: Model, assessment: Assessment | None) -> int:
    """Of two classes, the one with the threshold. Of more, the one found least often, if it has rows enough to tell."""
    if model.cut:
        return model.cut.position
    return least_found(confusion_of(assessment, NETWORK, assessment.judges[0])) if assessment else 0
