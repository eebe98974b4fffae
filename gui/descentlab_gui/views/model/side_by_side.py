"""The project's models of one target, scored on the same rows of the open table."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import DataError
from descentlab.common.wording import counted, number
from descentlab.data.log_loss import LogLoss
from descentlab.data.metric import SQUARED_ERROR, Metric
from descentlab.model.comparison import OnTable, Standing, labels_in, on_table, standings, unshared_rows
from descentlab.model.thresholds import about_threshold
from descentlab.model.verdict import plus_or_minus
from descentlab.reading.notes import listed
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Axis, Bars, Picture
from descentlab_gui.state.jobs import Job
from descentlab_gui.views.model.class_tables import share_cell
from descentlab_gui.views.model.error_pictures import score_cells
from descentlab_gui.views.model.offered import OfferedModel, OpenData
from descentlab_gui.views.model.row_wording import rows_of_kind
from descentlab_gui.widgets.controls import Notice
from descentlab_gui.widgets.layout import boxed, card, column
from descentlab_gui.widgets.looks import label
from descentlab_gui.widgets.tables import Cell, ResultTable, Row
from descentlab_gui.widgets.wording import unmarked

_REAL_DIFFERENCE = 2  # In standard errors.


def columns(metric: Metric) -> dict[str, str]:
    """The headings, with their explanations."""
    return {
        "Model": "Click a model to make it the current one.",
        "Learnt from": "How many rows it was trained on.",
        metric.name: "With its standard error.",
        **dict.fromkeys(metric.score_names[1:], ""),
        "Above the lowest": f"How far its {metric.name_in_text} is above the lowest one. "
        "The standard error here is that of the difference, row by row. A difference of less than "
        "twice its standard error may be chance.",
        "Judged by": "Where its predictions of these rows come from.",
    }


class Comparison(NamedTuple):
    verdict: str
    sentence: str  # On the rows and the models that are compared.
    entrants: list[tuple[OfferedModel, Standing]]  # The lowest error first.
    metric: Metric


def compare(
    models: Sequence[OfferedModel], target: str, of_classes: bool, opened: OpenData, checkpoint: Checkpoint
) -> Comparison:
    """Those that take the target for classes, or those that take it for a number. Raises DataError if there is none."""
    left_out = opened.left_out([target])
    related = [offered for offered in models if offered.may_be_scored_on(opened.table)]
    of_target = [offered for offered in related if target in offered.target_names]
    alike = [offered for offered in of_target if offered.has_classes == of_classes]
    found: list[tuple[OfferedModel, OnTable]] = []
    for offered in alike:
        try:
            found.append((offered, _on_open_table(offered, target, opened, checkpoint)))
        except DataError:
            continue
        if offered.dataset and offered.dataset.table.has_the_rows_of(opened.table):
            left_out[offered.dataset.wild_rows([target])] = True
    if not alike:
        raise DataError(f"No model of “{target}” belongs to {opened.table.name}.")
    if not found:
        lacking = "columns or their classes" if of_classes else "columns"
        raise DataError(f"No model of “{target}” can be scored on {opened.table.name}, which lacks their {lacking}.")
    scored = [entrant for _, entrant in found]
    metric = scored[0].metric
    count, places = standings(scored, left_out, opened.keys())
    entrants = sorted(zip((offered for offered, _ in found), places, strict=True), key=_rank)
    sentences = [f"All are scored on the same {counted(count, 'row')} of {opened.table.name}, for “{target}”."]
    excluded = opened.recipe.excluded
    wild = sorted(set(np.flatnonzero(left_out).tolist()) - set(excluded))
    if kinds := [*rows_of_kind(opened.table, excluded, "excluded"), *rows_of_kind(opened.table, wild, "wild")]:
        sentences.append(f"That leaves out {listed(kinds)}.")
    if wild and len(found) > 1:
        sentences += _with_wild_rows(found, opened, count)
    if unshared := labels_in(found[0][0].model(), opened.table, unshared_rows(scored) & ~left_out):
        sentences.append(_about_unshared(unshared))
    sentences += _fitted_without([offered for offered, _ in entrants])
    sentences += _about_thresholds([offered for offered, _ in entrants])
    of_other_kind = len(of_target) - len(alike)
    sentences += _not_listed(
        len(models) - len(related), len(related) - len(found) - of_other_kind, of_other_kind, of_classes
    )
    return Comparison(verdict(entrants, metric), " ".join(sentences), entrants, metric)


def _with_wild_rows(found: Sequence[tuple[OfferedModel, OnTable]], opened: OpenData, count_without: int) -> list[str]:
    """One model's choice of rows must not be all that its rivals are judged on."""
    count, places = standings([entrant for _, entrant in found], opened.left_out([]), opened.keys())
    if count == count_without:
        return []
    pairs = zip(found, places, strict=True)
    errors = [f"{number(place.scores[0])} for {_names([offered])}" for (offered, _), place in pairs]
    return [f"With the wild rows too, the {found[0][1].metric.name_in_text} is {listed(errors, len(errors))}."]


def _on_open_table(offered: OfferedModel, target: str, opened: OpenData, checkpoint: Checkpoint) -> OnTable:
    output = offered.target_names.index(target)
    return on_table(offered.as_chosen(), offered.assess(checkpoint), opened.table, output, checkpoint)


def _about_unshared(labels: Mapping[str, int]) -> str:
    names = listed([f"“{label}”" for label in labels])
    return (
        f"Not every model knows {names}, so {counted(sum(labels.values()), 'row')} of that kind cannot be scored, "
        "and each model chooses among the other classes."
    )


def _about_thresholds(models: Sequence[OfferedModel]) -> list[str]:
    moved = [offered for offered in models if about_threshold(offered.as_chosen())]
    return [f"The accuracies of {_names(moved)} are at a chosen threshold."] if moved else []


def _not_listed(of_other_data: int, of_other_columns: int, of_other_kind: int, of_classes: bool) -> list[str]:
    counts = {"data": of_other_data, "columns": of_other_columns}
    others = [f"{counted(count, 'model')} of other {what}" for what, count in counts.items() if count]
    if of_other_kind:
        others.append(f"{counted(of_other_kind, 'model')} of this column as {'a number' if of_classes else 'classes'}")
    return [f"Not listed: {listed(others)}."] if others else []


def verdict(entrants: Sequence[tuple[OfferedModel, Standing]], metric: Metric) -> str:
    """Whether the first model's lead is real. It is "" if no other is ranked."""
    (leader, _), *others = [entrant for entrant in entrants if entrant[1].is_ranked]
    if not others:
        return ""
    clear: list[OfferedModel] = []
    close: list[OfferedModel] = []
    for offered, standing in others:
        is_real = standing.behind > _REAL_DIFFERENCE * standing.behind_uncertainty
        (clear if is_real else close).append(offered)
    sentences = [f"{_names([leader])} has the lowest {metric.name_in_text}."]
    if close:
        sentences.append(f"Its lead over {_names(close)} may be chance, so these rows show no real difference there.")
    if clear:
        sentences.append(f"It is clearly better than {_names(clear)}.")
    if unranked := [offered for offered, standing in entrants if not standing.is_ranked]:
        sentences.append(f"This leaves aside {_names(unranked)}, which may have learnt these rows.")
    return " ".join(sentences)


def _fitted_without(models: Sequence[OfferedModel]) -> list[str]:
    """A sentence for each set of rows that was excluded from some of the fits."""
    by_rows: dict[str, list[OfferedModel]] = {}
    for offered in models:
        if dataset := offered.dataset:
            for rows in rows_of_kind(dataset.table, dataset.recipe.excluded, "excluded"):
                by_rows.setdefault(rows, []).append(offered)
    return [
        f"{_names(own)} {'was' if len(own) == 1 else 'were'} fitted without {rows}." for rows, own in by_rows.items()
    ]


def _names(models: Sequence[OfferedModel]) -> str:
    return listed([f"“{offered.brief_name}”" for offered in models])


def cells(offered: OfferedModel, standing: Standing) -> list[Cell]:
    error, *others = standing.scores
    learnt = len(offered.dataset.split.training) if offered.dataset else np.nan
    behind = plus_or_minus(standing.behind, standing.behind_uncertainty) if standing.behind else "lowest"
    return [
        offered.short_name,
        (f"{learnt:,}" if offered.dataset else "–", learnt),
        (plus_or_minus(error, standing.uncertainty), error),
        *(map(share_cell, others) if offered.has_classes else score_cells(SQUARED_ERROR, standing.scores)[1:]),
        (behind if standing.is_ranked else "–", standing.behind),
        standing.how,
    ]


def _rank(entrant: tuple[OfferedModel, Standing]) -> tuple[bool, float]:
    _, standing = entrant
    return not standing.is_ranked, standing.behind


class ModelsPage(QWidget):
    def __init__(self, choose: Callable[[object], object], go_back: Callable[[], object]) -> None:
        """`go_back` opens the current model's own table."""
        super().__init__()
        self._go_back = go_back
        self._own_table = ""  # The name of that table, if the project holds it and another is open.
        self.job = Job(self)
        self._compared: object = None
        self._current: object = None
        self.verdict = label(look="title", wrap=True)
        self.about = Notice("notice")
        self.table = ResultTable("Models", {})
        self._name_columns(SQUARED_ERROR)
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(lambda item: choose(item.stands_for))
        self.plot = Plot("Errors", "Whiskers show one standard error.")
        self._results = boxed(column((card("Side by side", (self.table, 1)), 1), (self.plot, 1)))
        layout = column(self.verdict, self.about, (self._results, 1))
        layout.addStretch(0)  # It takes the room only while the results are hidden.
        self.setLayout(layout)

    def show_models(self, models: Sequence[OfferedModel], current: OfferedModel, target: str, opened: OpenData) -> None:
        self._current = current.run_or_model
        self._mark_current()
        source = current.source
        self._own_table = source.table.name if source and source.table is not opened.table else ""
        versions = [(each.version, each.name, each.threshold) for each in models]
        compared = versions, target, current.has_classes, opened, self._own_table
        if compared != self._compared:
            self._compared = compared
            self._name_columns(LogLoss() if current.has_classes else SQUARED_ERROR)
            self._show_nothing("Scoring the models…")
            self.job.start(
                lambda checkpoint: compare(models, target, current.has_classes, opened, checkpoint),
                self._arrived,
                self._refused,
            )

    def _name_columns(self, metric: Metric) -> None:
        headings = columns(metric)
        self.table.name_columns(headings, (0, len(headings) - 1))

    def _show_nothing(self, reason: str) -> None:
        self.verdict.hide()
        self.about.say(reason)
        self.table.clear()
        self.plot.show_picture(Picture())

    def _refused(self, error: Exception) -> None:
        self._results.hide()
        way_back = [(unmarked(f"Go back to {self._own_table}"), self._go_back)] if self._own_table else []
        self.about.say(str(error), way_back)

    def _arrived(self, comparison: Comparison) -> None:
        self._results.show()
        self.verdict.setText(comparison.verdict)
        self.verdict.setVisible(bool(comparison.verdict))
        self.about.say(comparison.sentence)
        entrants = comparison.entrants
        self.table.addTopLevelItems([Row(each.run_or_model).fill(cells(each, standing)) for each, standing in entrants])
        self.table.fit_columns(480)
        self._mark_current()
        errors = np.array([standing.scores[0] for _, standing in reversed(entrants)])
        whiskers = np.nan_to_num([standing.uncertainty for _, standing in reversed(entrants)])
        places = np.arange(float(len(entrants)))
        bars = Bars(
            comparison.metric.name, 0, errors, places, width=0.6, sideways=True, errors=whiskers, legend="never"
        )
        names = tuple(offered.brief_name for offered, _ in reversed(entrants))
        self.plot.show_picture(Picture([bars], Axis(comparison.metric.name), Axis(names=names)))

    def _mark_current(self) -> None:
        for item in self.table.rows:
            if item.stands_for is self._current:
                self.table.setCurrentItem(item)
