"""Small plots of the target against each input, as many at a time as there is room for."""

from functools import partial
from math import ceil

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from descentlab.reading.table import Column
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.cloud import thinned_ahead
from descentlab_gui.plots.legend import Legend
from descentlab_gui.plots.marks import Picture
from descentlab_gui.plots.picking import BoxToggle
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.data.scatters import Against, Scatters
from descentlab_gui.views.pictures.wild import wild_points
from descentlab_gui.widgets.cell_text import heading
from descentlab_gui.widgets.controls import Choice, ElidedLabel, IconButton
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import boxed, column, row
from descentlab_gui.widgets.looks import label, styled
from descentlab_gui.widgets.turns import Turns

_SMALLEST_PLOT = QSize(170, 125)  # In less room than this, ticks and points cannot be read.
_KEY_WIDTH = 80
_MOST_ACROSS = 5
_MOST_DOWN = 3


@guarded
class Gallery(QFrame):
    """Only the plots of one page exist, so a thousand columns cost no more than ten."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "card").setAccessibleName("The target against each input")
        self._workspace = workspace
        self._made: list[Plot] = []
        self.plots: list[Plot] = []  # Those that are in use.
        self._scatters: Scatters | None = None
        self._stamp: object = None
        self._first = 0  # The position, among all the pictures, of the first on the page.
        self._shape = 0, 0
        self._on_page: list[Against] = []
        self._job = Job(self)
        self._drawing = Turns(self)
        self.title = ElidedLabel("title")
        self.target = Choice("Plotted target", "The target that is plotted.", {}, lambda _: self.refresh(), 10)
        self._page = label(look="muted")
        self._earlier = IconButton("left", "Earlier inputs", lambda: self._turn(-1))
        self._later = IconButton("right", "Later inputs", lambda: self._turn(1))
        self._pager = boxed(row(self._earlier, self._page, self._later, gap=2))
        self._nothing = label("Choose a target and its inputs to see them plotted.", "muted")
        self._area = QWidget()
        self._area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._area.setMinimumSize(_SMALLEST_PLOT)
        self._grid = QGridLayout(self._area)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._key = Legend()  # The small plots have no room for their own.
        self._key.setFixedWidth(_KEY_WIDTH)
        header = row((self.title, 1), self._key, self.target, self._pager, BoxToggle(workspace.picked))
        header.setContentsMargins(4, 0, 0, 0)
        self.setLayout(column(header, self._nothing, (self._area, 1), margin=6, gap=2))

    def refresh(self) -> None:
        table = self._workspace.setup.source.table
        recipe = self._workspace.setup.recipe
        targets = [each for each, role in zip(table.columns, recipe.roles, strict=True) if role == "target"]
        self.target.offer({each.name: each.name for each in targets})
        self.target.setVisible(len(targets) > 1)
        dataset = self._workspace.dataset
        wild = dataset.wild_rows([self.target.value]) if dataset else np.empty(0, np.intp)
        stamp = table, recipe.roles, recipe.series, recipe.classes, recipe.excluded, self.target.value, wild.tolist()
        if stamp == self._stamp:
            return
        self._stamp = stamp
        before = self._scatters
        self._scatters = None
        self.title.say("Plots")
        if targets:
            target = table[self.target.value]
            self._scatters = Scatters(table, recipe, target, self._workspace.excluded, wild)
            self.title.say(f"{heading(target)} against {_others_in_words(self._scatters.against)}")
        self._key.show_picture(Picture([wild_points(np.empty(0), np.empty(0), wild)] if len(wild) else []))
        self._key.setVisible(len(wild) > 0)
        if not (before and self._scatters and before.against[:1] == self._scatters.against[:1]):
            self._first = 0
        self._show_page()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._shape != self._fitting_shape():
            self._show_page()

    def _against(self) -> list[Against]:
        return self._scatters.against if self._scatters else []

    def _fitting_shape(self) -> tuple[int, int]:
        """Plots across and down. A few plots share all the room, in rows of about equal length."""
        across = min(max(self._area.width() // _SMALLEST_PLOT.width(), 1), _MOST_ACROSS)
        down = min(max(self._area.height() // _SMALLEST_PLOT.height(), 1), _MOST_DOWN)
        count = max(len(self._against()), 1)
        down = min(down, ceil(count / across))
        return min(across, ceil(count / down)), down

    def _turn(self, pages: int) -> None:
        across, down = self._shape
        self._first += pages * across * down
        self._show_page()

    def _show_page(self) -> None:
        against = self._against()
        self._shape = across, down = self._fitting_shape()
        per_page = across * down
        self._first = max(min(self._first, len(against) - 1), 0) // per_page * per_page
        on_page = against[self._first : self._first + per_page]
        end = self._first + len(on_page)
        self._nothing.setVisible(not against)
        self._pager.setVisible(len(against) > per_page)
        self._page.setText(f"{self._first + 1:,}–{end:,} of {len(against):,}")
        self._earlier.setEnabled(self._first > 0)
        self._later.setEnabled(end < len(against))
        self._on_page = on_page
        self._arrange(len(on_page))
        self._work_out(0)

    def _arrange(self, count: int) -> None:
        across, down = self._shape
        self.plots = self._made[:count]
        for plot in self._made[count:]:
            plot.hide()
            plot.show_picture(Picture())
        for position in range(len(self.plots)):
            self._place(position)
        for i in range(_MOST_ACROSS):
            self._grid.setColumnStretch(i, int(i < across))
        for i in range(_MOST_DOWN):
            self._grid.setRowStretch(i, int(i < down))

    def _place(self, position: int) -> None:
        across, _ = self._shape
        self._grid.addWidget(self.plots[position], *divmod(position, across))
        self.plots[position].show()

    def _new_plot(self) -> Plot:
        plot = Plot("The target against an input", "")
        plot.link_rows(self._workspace.picked)
        plot.leave_bare()
        plot.canvas.readout.setParent(self)  # It is often wider than so small a plot.
        return plot

    def _work_out(self, position: int) -> None:
        """The plots are made and drawn one at a time, so that the window gets its turn between them."""
        self._job.cancel()
        self._drawing.cancel()
        if (scatters := self._scatters) and position < len(self._on_page):
            against = self._on_page[position]
            self._job.start(lambda _: thinned_ahead(scatters.picture(against)), partial(self._arrived, position))

    def _arrived(self, position: int, picture: Picture) -> None:
        self._drawing.start([partial(self._provide_plot, position), partial(self._draw, position, picture)])

    def _provide_plot(self, position: int) -> None:
        if position == len(self._made):
            self._made.append(self._new_plot())
            self.plots.append(self._made[-1])
            self._place(position)

    def _draw(self, position: int, picture: Picture) -> None:
        plot = self.plots[position]
        plot.title.say(f"{picture.y.label} against {picture.x.label}" if picture.marks else "Plot")
        plot.canvas.setAccessibleName(plot.title.text())
        plot.show_picture(picture)
        self._work_out(position + 1)


def _others_in_words(against: list[Against]) -> str:
    if None not in against:
        return heading(against[0]) if len(against) == 1 and isinstance(against[0], Column) else "each input"
    return "time" if len(against) == 1 else "time and each input"
