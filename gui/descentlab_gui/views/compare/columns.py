"""The headings and the cells of a race's table."""

import numpy as np

from descentlab.common.error_measures import VALUE, ErrorMeasure
from descentlab.common.wording import number
from descentlab.training.run import Run
from descentlab.training.standings import Standing, standing
from descentlab_gui.widgets.tables import Cell
from descentlab_gui.widgets.wording import EVALUATIONS, duration

_SLOW = " The median over seeds; a run that failed or missed the goal counts as infinitely slow."
_AT_LOWEST = {"At lowest": "The starts from which it reached the lowest value that any run of the race found."}
# Positions among the headings.
ENTRANT = 0
AT_GOAL = 1
PRINTED = 4
TEST_ERROR = 6
COST = 7
NOTE = 10
TEXT_COLUMNS = (ENTRANT, PRINTED, NOTE)


def headings(measure: ErrorMeasure) -> dict[str, str]:
    return {
        "Entrant": "Open an entrant to see its runs, and click one to open it in the Training view. Double-click "
        "an entrant to rename it.",
        **(_AT_LOWEST if measure is VALUE else {"At goal": "The share of runs that reached the error goal."}),
        "Failed": "Runs that diverged or could not start.",
        "Epochs": "Steps taken." + _SLOW,
        "Printed in 1998": "The report's own result: one run's epochs and final SSE.",
        measure.name: f"The median final {measure.meaning}{'' if measure is VALUE else ' on the training rows'}.",
        f"Test {measure.name_in_text}": f"The median final {measure.meaning} on the test rows.",
        "Cost": "The median of what was minimised: the loss on the scaled data, with any weight decay.",
        "Evaluations": EVALUATIONS + _SLOW,
        "Time": "Computing time." + _SLOW,
        "Note": "Why a run ended or failed.",
    }


def entrant_cells(result: Standing, printed: str, measure: ErrorMeasure) -> list[Cell]:
    error = result.cost if measure is VALUE else result.training_rmse
    share = (result.reached or 0) / (result.runs or 1)
    return [
        result.label,
        (f"{share:.0%}" if result.runs else "–", -share),  # Negated, so that the best sorts first.
        (str(result.failed), result.failed),
        _effort(result.epochs, number(result.epochs)),
        printed,
        *((number(value, 3), value) for value in (error, result.test_rmse, result.cost)),
        _effort(result.evaluations, number(result.evaluations)),
        _effort(result.seconds, duration(result.seconds)),
        result.problem,
    ]


def run_cells(seed: int, result: Run | str, measure: ErrorMeasure) -> list[Cell]:
    """`result` is a run, or the reason why it could not start."""
    cells = entrant_cells(standing(f"Seed {seed}", [result], has_goal=False, measure=measure), "", measure)
    cells[NOTE] = result if isinstance(result, str) else result.stop_reason
    if measure is VALUE:
        cells[AT_GOAL] = ""
    elif isinstance(result, Run) and result.record.ending:
        reached = result.record.ending.cause == "goal"
        cells[AT_GOAL] = ("yes", -1) if reached else ("no", 0)
    return cells


def _effort(value: float, text: str) -> Cell:
    return "missed" if value == np.inf else text, value
