"""Offers a series for each store, or the like, when a table whose times repeat is treated as one series."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from descentlab.data.added_columns import original
from descentlab.data.long_layout import find_layout
from descentlab.data.roles import Role
from descentlab.data.spread_table import LongLayout
from descentlab.data.spreading import in_words
from descentlab.project.setup import Setup, Source
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace


class SpreadOffer(QObject):
    """It works whichever view is open, since Time series is ticked in Setup."""

    said = Signal(str, object)  # A sentence and its remedies. An empty one withdraws the offer.

    def __init__(self, workspace: Workspace, spread: Callable[[LongLayout], object], parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._spread = spread
        self._job = Job(self)
        self._seen: tuple[Source, tuple[Role, ...], bool] | None = None
        self._is_on_offer = False
        workspace.changed.connect(self._look)

    def _look(self) -> None:
        setup = self._workspace.setup
        state = (setup.source, setup.recipe.roles, setup.recipe.series)
        if state == self._seen:
            return
        self._seen = state
        self._job.cancel()
        if self._is_on_offer:
            self._is_on_offer = False
            self.said.emit("", [])
        if setup.recipe.series and not (setup.source.reshaping or setup.source.table.textbook):
            # Times that cannot be used are reported when the data is prepared.
            self._job.start(lambda _: _layout_of(setup), self._offer, lambda _: None)

    def _offer(self, layout: LongLayout | None) -> None:
        if layout:
            self._is_on_offer = True
            sentence = (
                f"The times in {in_words(layout.time)} repeat, with a row for each {in_words(layout.by)}, "
                "so these rows are several series."
            )
            self.said.emit(sentence, [("Forecast each series", partial(self._spread, layout))])


def _layout_of(setup: Setup) -> LongLayout | None:
    """The roles say what is meant, but a time or a group may have been guessed for a regression."""
    given = list(zip(setup.source.table.columns, setup.recipe.roles, strict=True))

    def having(role: Role) -> list[str]:
        return [column.name for column, held in given if held == role and not column.formula]

    table = original(setup.source.table)
    named = find_layout(table, having("target"), having("time"), having("group"))
    return named or (find_layout(table, having("target")) if having("time") or having("group") else None)
