"""A fitted equation: its parameters, and its curve with a band over the data."""

from dataclasses import replace

import numpy as np

from descentlab.common.cancelling import Checkpoint
from descentlab.model.diagnostics import CROSS_VALIDATED
from descentlab.model.effects import typical
from descentlab.model.fitted_equation import columns_in
from descentlab.reading.table import Table
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Band, Mark, Picture
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import as_open
from descentlab_gui.views.estimates import Estimates
from descentlab_gui.views.model import error_pictures as errors
from descentlab_gui.views.model.effect_pictures import curve_over_data, effect_picture, has_one_curve
from descentlab_gui.views.model.page import USUAL_LEVEL, ModelPage, ShownModel
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.layout import column, row

_ABOUT_BANDS = (
    "The wide band should hold 95% of new rows. The narrow one is how well the curve itself is known. With several "
    "inputs, the others are at typical values, and each point is a row's own miss, added to the curve."
)


def banded_curve(shown: ShownModel, moved: int, table: Table | None) -> Picture:
    model = shown.model
    assert model.equation is not None
    held = typical(model)
    if table and shown.assessment and has_one_curve(shown.assessment):
        picture = curve_over_data(shown, table)
    else:
        picture = effect_picture(shown, held, moved, table)
    marks: list[Mark] = []
    for mark in picture.marks:
        marks.append(replace(mark, name=f"{USUAL_LEVEL:.0%} of new rows") if isinstance(mark, Band) else mark)
        if isinstance(mark, Band):
            raw = np.tile(held, (len(mark.x), 1))
            raw[:, moved] = mark.x
            ends = model.equation.curve_band(columns_in(model.equation.equation, model.inputs, raw), USUAL_LEVEL)
            low, high = (model.coding.decode(end[:, None])[:, 0] for end in ends)
            marks.append(Band(f"{USUAL_LEVEL:.0%} for the curve", "muted", mark.x, low, high))
    return picture._replace(marks=marks)


class EquationPage(ModelPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.estimates = Estimates(workspace, is_large=True)
        self.curve = Plot("The fit", _ABOUT_BANDS)
        self.residuals = Plot("Residuals", "Actual minus predicted. A pattern is something that the equation lacks.")
        self.along = Choice("Along", "The input along the horizontal axis.", {}, lambda _: self._draw_plots(), 8)
        self.curve.add_control(self.along)
        for plot in (self.curve, self.residuals):
            plot.link_rows(workspace.picked)
        self.setLayout(row((self.estimates, 6), (column((self.curve, 3), (self.residuals, 2)), 6)))

    def draw(self, shown: ShownModel) -> None:
        if shown.model.equation:
            self.estimates.show_model(shown.model)
            self.along.offer({i: variable.label for i, variable in enumerate(shown.model.inputs)})
            self.along.setVisible(len(shown.model.inputs) > 1)
            self._draw_plots()

    def _draw_plots(self) -> None:
        if (shown := self.shown) is None:
            return
        moved = self.along.value
        assessment = shown.assessment
        table = assessment and as_open(self.workspace, assessment.dataset.table)
        self._show([Picture(), Picture()])

        def work(checkpoint: Checkpoint) -> list[Picture]:
            with np.errstate(all="ignore"):
                if assessment is None or table is None:
                    return [banded_curve(shown, moved, None), Picture(message=shown.why_no_data)]
                # These are the fit's own misses, and not those of cross-validation.
                parts = {name: rows for name, rows in assessment.parts.items() if name != CROSS_VALIDATED}
                own = assessment._replace(parts=parts, unseen=None)
                curve = banded_curve(shown._replace(assessment=own), moved, table)
                return [curve, errors.residual_picture(own, 0, table)]

        self.job.start(work, self._show)

    def _show(self, pictures: list[Picture]) -> None:
        for plot, picture in zip((self.curve, self.residuals), pictures, strict=True):
            plot.show_picture(picture)
