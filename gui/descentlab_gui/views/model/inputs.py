"""What the inputs do: the profiler and, beside it, their importance, a map of two, and the search for the best."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QTabBar

from descentlab.common.arrays import Floats
from descentlab.model.asking import brief_names
from descentlab.model.effects import importance
from descentlab.model.profile import movable
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Picture, Points
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import as_open
from descentlab_gui.views.model.class_inputs import probability_picture
from descentlab_gui.views.model.effect_pictures import effect_picture, importance_picture
from descentlab_gui.views.model.page import ModelPage, ShownModel
from descentlab_gui.views.model.profiler.best import BestInputs
from descentlab_gui.views.model.profiler.board import Profiler
from descentlab_gui.views.model.profiler.settings import Settings
from descentlab_gui.views.model.profiler.two_inputs import TwoInputs
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.layout import boxed, column, split

SIDES = "Importance", "Two inputs", "Best inputs"
_FOLLOWING_MS = 200  # The plots beside the profiler are slower to draw, so they follow a drag at this pace.
_LINES_PER_BAR = 1.1  # Of text, with the bar's share of the plot's margins.
_FEWEST_BARS = 3
_ABOUT_IMPORTANCE = (
    "How much the error rises when one input is shuffled, on held-out rows. Whiskers show one deviation over the "
    "shuffles."
)
_ABOUT_EFFECT = (
    "One of the profiler's traces, over the rows. Each point is a row's own miss, added to the curve. The curve is "
    "dashed where no training row has such inputs."
)
_ABOUT_CLASS_EFFECT = (
    "One of the profiler's traces. Of two classes, the rows that have the one shown are at the top, and the others at "
    "the bottom. A curve is dashed where no training row has such inputs."
)


class InputsPage(ModelPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.profiler = Profiler()
        self.importance = Plot("Importance", _ABOUT_IMPORTANCE)
        self._importances: tuple[Floats, Floats] | None = None
        self._refitting = QTimer(self, interval=0, singleShot=True)
        self._refitting.timeout.connect(self._draw_bars)
        self.importance.canvas.view.sigResized.connect(lambda: self._refitting.start())
        self.effect = Plot("Effect of", _ABOUT_EFFECT)
        self.effect.link_rows(workspace.picked)
        self.moved = Choice("Input", "The input whose effect is drawn.", {}, lambda _: self._draw_side(), width=10)
        self.effect.place_legend(on_own_line=True)
        self.effect.header.insertWidget(1, self.moved, 3)
        self.map = TwoInputs(self.profiler.set_values)
        self.best = BestInputs()
        self.sides = QTabBar(expanding=False, usesScrollButtons=False)
        self.sides.setAccessibleName("Beside the profiler")
        self._side = QStackedWidget()
        plots = boxed(column((self.importance, 1), (self.effect, 1)))
        for name, side in zip(SIDES, (plots, self.map, self.best), strict=True):
            self.sides.addTab(name)
            self._side.addWidget(side)
        self.sides.currentChanged.connect(self._side.setCurrentIndex)
        self.sides.currentChanged.connect(lambda: self._draw_side())
        self._following = QTimer(self, interval=_FOLLOWING_MS, singleShot=True)
        self._following.timeout.connect(self._draw_side)
        self.profiler.moved.connect(self._follow_profiler)
        beside = boxed(column(self.sides, (self._side, 1), gap=4))
        self.setLayout(column(split((self.profiler, 6200), (beside, 3800), vertical=False)))

    def draw(self, shown: ShownModel) -> None:
        model = shown.model
        settings = Settings(self.workspace, shown)
        self.profiler.show_model(shown, settings)
        self.map.show_model(settings, shown.output)
        self.best.show_model(settings)
        self.moved.offer(brief_names(model, settings.movable))
        self.effect.entitle("Effect of", _ABOUT_CLASS_EFFECT if model.classes else _ABOUT_EFFECT)
        self._importances = None
        self.importance.show_picture(Picture(message="Shuffling…" if shown.assessment else shown.why_no_data))
        self.sides.setTabVisible(SIDES.index("Two inputs"), len(settings.movable) > 1)
        self.sides.setTabVisible(SIDES.index("Best inputs"), bool(settings.choosable))
        self.sides.updateGeometry()  # Qt does not widen the bar for a tab that it shows again.
        self._draw_side()
        if shown.assessment:
            self.job.start(partial(importance, shown.assessment.dataset, model), self._draw_importance)

    def follow_threshold(self, shown: ShownModel) -> None:
        self.profiler.follow_threshold(shown)
        self._draw_side()

    def follow_project(self) -> None:
        self.profiler.follow_project()
        self.best.follow_project()

    def _follow_profiler(self) -> None:
        if not self._following.isActive():
            self._following.start()

    def _draw_side(self) -> None:
        if self._side.currentWidget() is self.map:
            self.map.show_values(self.profiler.values)
        elif self._side.currentWidget() is not self.best:
            with np.errstate(all="ignore"):
                self.effect.show_picture(self._picture_of_effect())

    def _picture_of_effect(self) -> Picture:
        shown = self.shown
        assert shown is not None
        held = self.profiler.values
        table = shown.assessment and as_open(self.workspace, shown.assessment.dataset.table)
        if shown.model.classes:
            return probability_picture(shown, held, self.moved.value, table)
        picture = effect_picture(shown, held, self.moved.value, table)
        predicted = shown.model.outputs(held[None])[:, shown.output]
        here = Points("profiler", "ink", held[[self.moved.value]], predicted, size=9, legend="print")
        return picture._replace(marks=[*picture.marks, here])

    def _draw_bars(self) -> None:
        if self.shown and self._importances:
            room = int(self.importance.canvas.view.height() / (_LINES_PER_BAR * self.fontMetrics().height()))
            self.importance.show_picture(importance_picture(self.shown, self._importances, max(room, _FEWEST_BARS)))

    def _draw_importance(self, found: tuple[Floats, Floats]) -> None:
        assert self.shown is not None
        self._importances = found
        self._draw_bars()
        means, _ = found
        rises = np.nan_to_num(means[:, self.shown.output])
        self.moved.choose(max(movable(self.shown.model), key=lambda i: rises[i]))
        self.map.rank(rises)
        self._draw_side()
        self.drawing.start([partial(self.profiler.rank, rises)])
