"""How well a model tells classes apart, and the threshold at which it does so."""

from collections.abc import Callable, Sequence
from itertools import count

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QAbstractItemView, QTabWidget

from descentlab.data.log_loss import Threshold
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.dragging import PointDragger
from descentlab_gui.plots.marks import Line, Picture
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.model import class_pictures as curves
from descentlab_gui.views.model import class_tables as tables
from descentlab_gui.views.model.class_study import CONFUSION, ClassFindings, ClassStudy, first_class_shown
from descentlab_gui.views.model.judging import DECIDED, JudgingPage
from descentlab_gui.views.model.page import ShownModel
from descentlab_gui.views.model.threshold_bar import ThresholdBar, just_below
from descentlab_gui.widgets.controls import Choice, ElidedLabel
from descentlab_gui.widgets.layout import boxed, column, row, scrolling
from descentlab_gui.widgets.looks import label
from descentlab_gui.widgets.tables import Cell, ResultTable, Row

_PLOTS = {
    CONFUSION: "Rows off the diagonal are mistakes. Click a cell to select its rows.",
    curves.ROC: "What each threshold would find of the class, against the share of the other rows that it would take "
    "for it. The area is the chance that a row of the class gets a higher probability than another row.",
    curves.PRECISION_RECALL: "What each threshold would find of the class, and how often it would be right. For a rare "
    "class this says more than the ROC curve does. The area is the average precision.",
    curves.CALIBRATION: "Of the rows that get a probability of 0.3, three in ten should have the class, which puts "
    "them on the diagonal. Whiskers are 95% intervals.",
}
_CURVES = curves.ROC, curves.PRECISION_RECALL, curves.CALIBRATION
_OTHER_ROWS_TAB = 2
_NOTES_TAB = 3
# In letters. Beside a threshold there is less room for the name of the class.
_CHOICE_WIDTH = 40
_CHOICE_WIDTH_BESIDE_THRESHOLD = 12
_gestures = count()


class ClassAccuracyPage(JudgingPage):
    def __init__(self, workspace: Workspace, choose_threshold: Callable[[Threshold, int], object]) -> None:
        """`choose_threshold` gets the model's new threshold, and a number that one drag's thresholds share."""
        super().__init__(workspace)
        self._choose_threshold = choose_threshold
        self._gesture = next(_gestures)
        self._study: ClassStudy | None = None
        self._is_behind = False  # Whether the class or the threshold has changed since the job began.
        self.job.idle.connect(self._catch_up)
        self.scores = ResultTable("Scores", tables.SCORE_COLUMNS)
        self.other_scores = ResultTable("Other rows", tables.OTHER_SCORE_COLUMNS, (0, 1))
        self.each_class = ResultTable("Each class", tables.CLASS_COLUMNS)
        self.each_class.itemSelectionChanged.connect(self._follow_class_table)
        self.mistakes = ResultTable("Worst mistakes", tables.MISTAKE_COLUMNS, (0, 1, 2))
        self.mistakes.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.mistakes.itemSelectionChanged.connect(self._pick_mistakes)
        self.shown_class = Choice("Class", "The class that the curves are about.", {}, self._show_class)
        self.scores.give_room_to(0)
        self.each_class.give_room_to(0)
        self.other_scores.give_room_to(1)
        self.mistakes.give_room_to(1, 2)
        self.threshold = ThresholdBar()
        self.threshold.began.connect(self._begin_gesture)
        self.threshold.chosen.connect(self._choose_for_class)
        self._against_others = label("against all the other classes", "muted")
        self.plots = {name: Plot(name, explanation) for name, explanation in _PLOTS.items()}
        self.plots[CONFUSION].canvas.clicked.connect(self._pick_cell)
        self.areas = {name: self._add_dragging_and_area(self.plots[name]) for name in _CURVES[:2]}
        self.tabs = self._tabs()
        self._verb = label()
        self._bar = boxed(row(self._verb, self.shown_class, (self.threshold, 1), (self._against_others, 1)))
        upper = row((boxed(column(self.tabs, margin=6), "card"), 6), (self.plots[CONFUSION], 5))
        lower = row(*((self.plots[name], 1) for name in _CURVES))
        self.setLayout(column(self.headline, self.verdict, (upper, 6), self._bar, (lower, 5), gap=6))

    def _tabs(self) -> QTabWidget:
        tabs = QTabWidget()
        tabs.tabBar().setAccessibleName("Tables of the model")
        tabs.addTab(boxed(column(self.scores, (self.each_class, 1), margin=4, gap=4)), "Scores")
        tabs.addTab(boxed(column(self.mistakes, margin=4)), "Worst mistakes")
        tabs.addTab(boxed(column(self.other_scores, margin=4)), "Other rows")
        tabs.addTab(scrolling(boxed(column(self.notes_title, self.notes, None, margin=4))), DECIDED)
        return tabs

    def _add_dragging_and_area(self, plot: Plot) -> ElidedLabel:
        dragger = PointDragger(plot.canvas, curves.OPERATING_POINT, curves.OWN_CURVE)
        dragger.grabbed.connect(self._begin_gesture)
        dragger.dragged.connect(self._drag_along)
        area = ElidedLabel("muted")
        line = row(area)
        line.setContentsMargins(plot.header.contentsMargins())
        plot.rows.insertLayout(1, line)
        return area

    def draw(self, shown: ShownModel) -> None:
        self._clear()
        notes = self.begin_judging(shown)
        self.notes_title.setVisible(not shown.is_own_data)
        self.tabs.setTabText(_NOTES_TAB, f"{DECIDED} ({notes})" if notes else DECIDED)
        self._study = shown.assessment and ClassStudy(shown.assessment)
        has_threshold = shown.model.threshold is not None
        self._bar.setVisible(has_threshold or shown.assessment is not None)
        self._verb.setText("Predict" if has_threshold else "Curves of")
        self.threshold.setVisible(has_threshold)
        self._against_others.setVisible(not has_threshold)
        width = _CHOICE_WIDTH_BESIDE_THRESHOLD if has_threshold else _CHOICE_WIDTH
        self.shown_class.setMaximumWidth(width * self.fontMetrics().horizontalAdvance("M"))
        self.shown_class.offer(dict(enumerate(shown.model.targets[0].categories)))
        self._begin_gesture()
        self._show_class(first_class_shown(shown.model, shown.assessment))

    def follow_threshold(self, shown: ShownModel) -> None:
        # A verdict that grew and shrank would shake the plot in which the threshold is being dragged.
        self.verdict.setMinimumHeight(self.verdict.height() if self.verdict.isVisible() else 0)
        self._show_class(self.shown_class.value)

    def _clear(self) -> None:
        for table in (self.scores, self.other_scores, self.each_class, self.mistakes):
            with QSignalBlocker(table):
                table.clear()
        self.mistakes.when_empty = ""
        self.verdict.setMinimumHeight(0)
        for plot in self.plots.values():
            plot.show_picture(Picture())
        for area in self.areas.values():
            area.say("")

    def _show_class(self, position: int) -> None:
        assert self.shown is not None
        self.shown_class.choose(position)
        if cut := self.shown.model.cut:
            self.threshold.show_threshold(cut.seen_from(position))
        self._is_behind = True
        self._catch_up()

    def _catch_up(self) -> None:
        """Work in hand is let finish. If each move of the slider cancelled it, a large table would show nothing."""
        study = self._study
        if self._is_behind and study and self.shown and not self.job.busy:
            self._is_behind = False
            model = self.shown.model
            position = self.shown_class.value
            self.job.start(lambda _: study.findings(model, position), self._arrived)

    def _arrived(self, findings: ClassFindings) -> None:
        self.show_verdict(findings.headline, findings.verdict.words, findings.verdict.wins)
        _refill(self.scores, findings.scores)
        self.each_class.name_columns(findings.class_columns)
        _refill(self.each_class, findings.each_class)
        _refill(self.other_scores, findings.other_scores)
        self.scores.setFixedHeight(self.scores.height_for(len(findings.scores)))
        self.tabs.setTabVisible(_OTHER_ROWS_TAB, bool(findings.other_scores))
        with QSignalBlocker(self.each_class):
            self.each_class.setCurrentItem(self.each_class.rows[self.shown_class.value])
        self._list_mistakes(findings.mistakes)
        for name, picture in findings.pictures.items():
            self.plots[name].show_picture(picture)
        for name, area in self.areas.items():
            area.say(findings.areas.get(name, ""))

    def _list_mistakes(self, mistakes: dict[int, list[Cell]]) -> None:
        self.mistakes.when_empty = "It classes every judged row correctly."
        if list(mistakes) != [item.stands_for for item in self.mistakes.rows]:
            with QSignalBlocker(self.mistakes):
                self.mistakes.clear()
            self.mistakes.addTopLevelItems([Row(row).fill(cells) for row, cells in mistakes.items()])

    def _begin_gesture(self) -> None:
        self._gesture = next(_gestures)

    def _choose_for_class(self, probability: float) -> None:
        self._choose_threshold(Threshold(self.shown_class.value, probability), self._gesture)

    def _drag_along(self, curve: Line, position: int) -> None:
        self._choose_for_class(just_below(float(curve.details[curves.THRESHOLD][position])))

    def _follow_class_table(self) -> None:
        for item in self.each_class.selected_rows:
            self._show_class(item.stands_for)

    def _pick_mistakes(self) -> None:
        self.pick_rows([item.stands_for for item in self.mistakes.selected_rows])

    def _pick_cell(self, x: float, y: float) -> None:
        if self.shown and self.shown.assessment:
            table_rows, actual, chosen = tables.outcomes(self.shown.assessment)
            from_top = len(self.shown.model.classes) - 1 - round(y)
            self.pick_rows(table_rows[(actual == from_top) & (chosen == round(x))].tolist())


def _refill(table: ResultTable, rows: Sequence[Sequence[Cell]]) -> None:
    """In place, so that a table does not jump while the threshold moves. Each row stands for its position."""
    if table.rows:
        for item, cells in zip(table.rows, rows, strict=True):
            item.fill(cells)
    else:
        table.addTopLevelItems([Row(position).fill(cells) for position, cells in enumerate(rows)])
