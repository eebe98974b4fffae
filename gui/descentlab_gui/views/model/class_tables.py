"""A classifier's results as tables, for the Accuracy page and for the report. Each has its headings, explained."""

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.wording import number
from descentlab.data.log_loss import Confusion
from descentlab.model.class_verdict import confusion_of, per_cent
from descentlab.model.diagnostics import LINEAR, NETWORK, Assessment
from descentlab.model.verdict import is_its_own_rival, shown_predictors
from descentlab_gui.widgets.tables import Cell

_LEAST_SHOWN = 0.001
SCORE_COLUMNS = {
    "Predictor": "",
    "Log loss": "The mean of minus the logarithm of the probability that a row's own class got. Lower is better.",
    "Accuracy": "The share of rows that are classed correctly. A rare class hardly counts in it.",
    "Balanced accuracy": "The mean of the classes' recalls, in which a rare class counts as much as a common one.",
}
OTHER_SCORE_COLUMNS = {"Rows": "The scores on the training rows flatter any model."} | SCORE_COLUMNS
_ABOUT_CLASS = {"Class": "Click a class to see its curves.", "Rows": "How many of the judged rows have this class."}
_CLASS_SCORES = {
    "Precision": "Of the rows that the model gives this class, the share that have it.",
    "Recall": "Of the rows that have this class, the share that the model finds.",
}
CLASS_COLUMNS = _ABOUT_CLASS | _CLASS_SCORES
_CLASS_COLUMNS_WITH_RIVAL = _ABOUT_CLASS | {
    f"{name} (logistic)": f"{about} That of logistic regression is in brackets."
    for name, about in _CLASS_SCORES.items()
}
MISTAKE_COLUMNS = {
    "Row": "Click a row to select it. A confident mistake is often a wrong label.",
    "Actual": "",
    "Predicted": "",
    "Probability": "The probability that the model gave to the class that it predicted.",
}


def share_cell(share: float) -> Cell:
    return per_cent(share), share


def probability_in_words(probability: float) -> str:
    """Never rounded to a certainty."""
    if probability < _LEAST_SHOWN:
        return f"< {_LEAST_SHOWN}"
    if probability > 1 - _LEAST_SHOWN:
        return f"> {1 - _LEAST_SHOWN}"
    return "–" if np.isnan(probability) else f"{probability:.3f}"


def probability_cell(probability: float) -> Cell:
    return probability_in_words(probability), probability


def score_rows(assessment: Assessment, part: str) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for predictor in shown_predictors(assessment):
        log_loss, *shares = assessment.score(predictor, part, 0)
        rows.append([assessment.title(predictor), (number(log_loss), log_loss), *map(share_cell, shares)])
    return rows


def other_score_rows(assessment: Assessment) -> list[list[Cell]]:
    """For the parts of the rows that do not give the headline."""
    rows: list[list[Cell]] = []
    for part, own in assessment.parts.items():
        if part != assessment.judges[0]:
            first, *others = score_rows(assessment, part)
            rows += [[f"{part} ({len(own):,})", *first], *(["", *cells] for cells in others)]
    return rows


def class_columns(assessment: Assessment) -> dict[str, str]:
    return CLASS_COLUMNS if is_its_own_rival(assessment) else _CLASS_COLUMNS_WITH_RIVAL


def class_rows(assessment: Assessment, confusion: Confusion) -> list[list[Cell]]:
    sizes: list[Cell] = [(f"{size:,.0f}", size) for size in confusion.counts.sum(axis=1).tolist()]
    if is_its_own_rival(assessment):
        precisions = list(map(share_cell, confusion.precisions.tolist()))
        recalls = list(map(share_cell, confusion.recalls.tolist()))
    else:
        logistic = confusion_of(assessment, LINEAR, assessment.judges[0])
        precisions = _beside(confusion.precisions, logistic.precisions)
        recalls = _beside(confusion.recalls, logistic.recalls)
    return [list(cells) for cells in zip(assessment.dataset.classes, sizes, precisions, recalls, strict=True)]


def _beside(own: Floats, logistic: Floats) -> list[Cell]:
    pairs = zip(own.tolist(), logistic.tolist(), strict=True)
    return [(f"{per_cent(first)} ({per_cent(second)})", first) for first, second in pairs]


def worst_mistakes(assessment: Assessment, most: int) -> dict[int, list[Cell]]:
    """By row of the table, the most confident first."""
    dataset = assessment.dataset
    probabilities = assessment.judged(NETWORK, assessment.judges[0], 0)
    table_rows, actual, chosen = outcomes(assessment)
    wrong = np.flatnonzero((chosen != actual) & (chosen >= 0))
    confidence = probabilities[wrong, chosen[wrong]]
    mistakes: dict[int, list[Cell]] = {}
    for place in np.argsort(-confidence, kind="stable")[:most].tolist():
        row = wrong[place]
        table_row = int(table_rows[row])
        names = dataset.classes[actual[row]], dataset.classes[chosen[row]]
        mistakes[table_row] = [dataset.table.row_name(table_row), *names, probability_cell(float(confidence[place]))]
    return mistakes


def outcomes(assessment: Assessment) -> tuple[Indices, Indices, Indices]:
    """For each judged row: its row in the table, its class, and the class that is predicted."""
    part = assessment.judges[0]
    rows = assessment.known(part, 0)
    chosen = assessment.model.chosen(assessment.judged(NETWORK, part, 0))
    return assessment.dataset.table_rows[rows], assessment.dataset.y[rows, 0].astype(np.intp), chosen
