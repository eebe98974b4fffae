"""How well one class is told from all others, as pictures for the Accuracy page and for the report."""

from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.log_loss import Confusion
from descentlab.model.class_curves import Calibration, Ranking, calibration, ranking
from descentlab.model.diagnostics import LINEAR, NETWORK, Assessment
from descentlab.model.verdict import is_its_own_rival
from descentlab_gui.plots.marks import Axis, Line, Mark, Picture, Points
from descentlab_gui.views.pictures.class_looks import class_look

ROC = "ROC curve"
PRECISION_RECALL = "Precision and recall"
CALIBRATION = "Calibration"
# The keys of the model's own curve and of its place on that, and the detail of the curve that moves the place.
OWN_CURVE = "own curve"
OPERATING_POINT = "operating point"
THRESHOLD = "Threshold"
_SHARES = -0.08, 1.08  # With room for the labels of 0 and 1.
_RIVAL = "logistic"
_ENDS = np.array([0.0, 1.0])


class ClassCurves(NamedTuple):
    """All that does not depend on the threshold."""

    position: int
    pictures: dict[str, Picture]  # By title.
    areas: dict[str, str]  # By title, such as "Area 0.91; logistic regression 0.88; chance 0.5".

    @classmethod
    def of(cls, assessment: Assessment, position: int) -> "ClassCurves":
        part = assessment.judges[0]
        rows = assessment.known(part, 0)
        name = assessment.dataset.classes[position]
        has_class = assessment.dataset.y[rows, 0] == position
        weights = assessment.dataset.weights_of(rows)
        own, logistic = (assessment.judged(predictor, part, 0)[:, position] for predictor in (NETWORK, LINEAR))
        first, second = (ranking(each, has_class, weights) for each in (own, logistic))
        if first is None or second is None:
            nothing = Picture(message=_why_no_curve(name, float(has_class.mean())))
            return cls(position, dict.fromkeys((ROC, PRECISION_RECALL, CALIBRATION), nothing), {})
        bins = calibration(own, has_class, weights), calibration(logistic, has_class, weights)
        pictures = {
            ROC: _roc_picture(first.corners(), second.corners(), position),
            PRECISION_RECALL: _precision_recall_picture(first.finds(), second.finds(), position),
            CALIBRATION: _calibration_picture(*bins, position),
        }
        has_rival = not is_its_own_rival(assessment)
        if not has_rival:
            pictures = {title: _without_logistic(picture) for title, picture in pictures.items()}
        areas = {
            ROC: _areas(first.roc_area, second.roc_area, 0.5, has_rival),
            PRECISION_RECALL: _areas(first.average_precision, second.average_precision, first.share, has_rival),
        }
        key = assessment.dataset, position
        return cls(position, {title: picture._replace(zoom_key=key) for title, picture in pictures.items()}, areas)

    def marked(self, confusion: Confusion) -> dict[str, Picture]:
        """The pictures, with a point on each curve where a model of two classes has its threshold."""
        if len(confusion.counts) > 2 or not self.areas:
            return self.pictures
        recall = confusion.recalls[self.position]
        # If the class is never predicted it has no precision, and the point waits at the start of the curve.
        precision = np.nan_to_num(confusion.precisions[self.position], nan=self._first_precision)
        places = {ROC: (1 - confusion.recalls[1 - self.position], recall), PRECISION_RECALL: (recall, precision)}
        pictures = dict(self.pictures)
        for title, (x, y) in places.items():
            point = Points("threshold", "ink", np.array([x]), np.array([y]), 11, key=OPERATING_POINT, legend="print")
            pictures[title] = pictures[title]._replace(marks=[*pictures[title].marks, point])
        return pictures

    @property
    def _first_precision(self) -> float:
        own = self.pictures[PRECISION_RECALL].marks[-1]
        assert isinstance(own, Line)
        return float(own.y[0])


def _why_no_curve(name: str, share: float) -> str:
    if 0 < share < 1:
        return "The model gives no probabilities."
    return f"{'All' if share else 'None'} of the judged rows are of “{name}”."


def _areas(own: float, logistic: float, chance: float, has_rival: bool) -> str:
    rival = f"; logistic regression {logistic:.3f}" if has_rival else ""
    return f"Area {own:.3f}{rival}; chance {chance:.2g}"


def _without_logistic(picture: Picture) -> Picture:
    return picture._replace(marks=[mark for mark in picture.marks if mark.name != _RIVAL])


def _beside_rivals(own: Line, logistic: tuple[Floats, Floats], chance: Floats, name: str = "chance") -> list[Mark]:
    return [
        Line(name, "faint", _ENDS, chance, width=1.0, dashes="dot", legend="print"),
        Line(_RIVAL, "muted", *logistic, width=1.0),
        own,
    ]


def _own_line(position: int, x: Floats, y: Floats, thresholds: Floats) -> Line:
    return Line("model", class_look(position).colour, x, y, details={THRESHOLD: thresholds}, key=OWN_CURVE)


def _roc_picture(own: Ranking, logistic: Ranking, position: int) -> Picture:
    def curve(ranked: Ranking) -> tuple[Floats, Floats]:
        return np.r_[0.0, ranked.false_alarm_rates], np.r_[0.0, ranked.recalls]

    marks = _beside_rivals(_own_line(position, *curve(own), np.r_[1.0, own.thresholds]), curve(logistic), _ENDS)
    return Picture(marks, Axis("False alarm rate", limits=_SHARES), Axis("Recall", limits=_SHARES))


def _precision_recall_picture(own: Ranking, logistic: Ranking, position: int) -> Picture:
    def steps(ranked: Ranking) -> tuple[Floats, Floats]:
        """Each precision holds from the recall before it to its own, as it does in the area."""
        return np.r_[0.0, ranked.recalls.repeat(2)[:-1]], ranked.precisions.repeat(2)

    line = _own_line(position, *steps(own), own.thresholds.repeat(2))
    marks = _beside_rivals(line, steps(logistic), np.full(2, own.share))
    return Picture(marks, Axis("Recall", limits=_SHARES), Axis("Precision", limits=_SHARES))


def _calibration_picture(own: Calibration, logistic: Calibration, position: int) -> Picture:
    colour = class_look(position).colour
    line = Line("model", colour, own.predicted, own.observed, dots=True, details={"Rows": own.rows})
    marks = _beside_rivals(line, (logistic.predicted, logistic.observed), _ENDS, "perfect")
    ends = np.column_stack([*own.bounds, np.full(len(own.rows), np.nan)])
    whiskers = Line("", colour, own.predicted.repeat(3), ends.ravel(), width=1.0)
    x = Axis("Predicted probability", limits=_SHARES)
    return Picture([*marks, whiskers], x, Axis("Actual share", limits=_SHARES))
