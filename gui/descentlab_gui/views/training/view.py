"""The Training view: the plots that follow the runs. The kind of problem says which there are."""

from PySide6.QtWidgets import QBoxLayout

from descentlab.data.dataset import Dataset
from descentlab.problems.network_fit import fit_of
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.enlarging import enlarger_of
from descentlab_gui.state.kinds import Kind
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.history import STEP_SIZES, HistoryPictures, watched_column
from descentlab_gui.views.pictures.maps import is_mappable
from descentlab_gui.views.scrubber import Scrubber
from descentlab_gui.views.training.curve import CurvePlot
from descentlab_gui.views.training.estimates_card import EstimatesCard
from descentlab_gui.views.training.fit_plot import FitPlot
from descentlab_gui.views.training.surface import SurfacePlot
from descentlab_gui.views.view import View
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.layout import boxed, column, row
from descentlab_gui.widgets.theme import scaled

_MOST_CLASSES_IN_A_ROW = 8  # The counts of a larger confusion matrix do not fit in the upper row of plots.
_WIDEST_AXIS = 84  # Pixels for a y axis's caption and its labels, however long.


class TrainingView(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._histories = HistoryPictures(workspace)
        self._stage: object = None
        self._progress: object = None
        self.fit = FitPlot(workspace)
        self.surface = SurfacePlot(workspace)
        self.curve = CurvePlot(workspace)
        self.estimates = EstimatesCard(workspace)
        self._arranged_for: Kind | None = None
        self.error = Plot(*workspace.kind.progress)
        self.gradient = Plot("Gradient norm", "The steepness of the cost. It falls to zero at a minimum.")
        self.rate = Plot("Learning rate", "How each method's step size changes.")
        self.watched = Choice(
            "Step size", "Levenberg-Marquardt sets its step by a damping.", STEP_SIZES, lambda _: self.refresh()
        )
        self.rate.header.insertWidget(0, self.watched)
        self.rate.title.hide()
        self._epoch_plots = self.error, self.gradient, self.rate
        for plot in self._epoch_plots:
            plot.canvas.clicked.connect(self._go_to)
            plot.canvas.hovered.connect(self._share_cursor)
            plot.canvas.reframed.connect(lambda plot=plot: self._share_epochs(plot))
        self._by_epoch = row((self.error, 4), (self.gradient, 3), (self.rate, 3), (self.estimates, 7))
        self._lower = boxed(self._by_epoch)
        for plot in (self.gradient, self.rate):
            plot.companions = [self.error]
            plot.enlarged.connect(self._put_under_error)
        self._upper = row((self.fit, 3), (self.surface, 3), (self.curve, 3), self.surface.network)
        self.scrubber = Scrubber(workspace)
        self._halves = column((self._upper, 4), (self._lower, 3))
        self._plots = row((self._halves, 7))
        self.setLayout(column(self.scrubber, (self._plots, 1)))
        self.surface.network.hide()
        self.surface.filled.connect(self._fill)
        workspace.frame.connect(self._follow)
        self.retheme()

    def retheme(self) -> None:
        self.surface.network.setFixedWidth(scaled(250))
        super().retheme()

    def refresh(self) -> None:
        # The three headers are equally tall, so that the plots below them line up.
        for heading in (self.error.title, self.gradient.title, self.watched):
            heading.setMinimumHeight(self.watched.sizeHint().height())
        kind = self.workspace.kind
        if kind != self._arranged_for:
            self._arrange(kind)
        if self.workspace.nearly_ready:
            return
        focus = self.workspace.focus
        has_begun = bool(focus and focus.epochs)
        if (focus, has_begun) != self._stage:
            self._stage = focus, has_begun
            if focus:
                self.watched.choose(watched_column(focus))
            if focus and "fit" in kind.plots:
                self._place_fit(fit_of(focus).dataset)
        self.scrubber.setVisible(bool(self.workspace.project.entries))
        self.surface.refresh()
        self.curve.refresh()
        if not self.surface.fill.isChecked():
            self._draw_others()

    @property
    def ground(self) -> SurfacePlot | CurvePlot:
        """The plot that has the paths."""
        return self.curve if "curve" in self.workspace.kind.plots else self.surface

    def _arrange(self, kind: Kind) -> None:
        """With no fit to show, the paths get the whole height, and the plots by epoch stand beside them."""
        is_first = self._arranged_for is None
        self._arranged_for = kind
        if not is_first:
            enlarger_of(self).go_back()
        has_fit = "fit" in kind.plots
        self.fit.setVisible(has_fit)
        self.surface.setVisible("surface" in kind.plots)
        self.curve.setVisible("curve" in kind.plots)
        self.estimates.setVisible("estimates" in kind.plots)
        self.rate.setVisible("step size" in kind.plots)
        self.error.entitle(*kind.progress)
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        self._halves.setDirection(down if has_fit else across)
        self._by_epoch.setDirection(across if has_fit else down)
        self._share_width()
        self._halves.setStretchFactor(self._upper, 4 if has_fit else 6)

    def _place_fit(self, dataset: Dataset) -> None:
        """A map, or a large confusion matrix, is as high as it is wide. It gets the whole height of the view."""
        is_square = is_mappable(dataset) or len(dataset.classes) > _MOST_CLASSES_IN_A_ROW
        is_square &= "estimates" not in self.workspace.kind.plots  # They need the width below it.
        old, new, stretch = (self._upper, self._plots, 5) if is_square else (self._plots, self._upper, 3)
        if old.indexOf(self.fit) >= 0:
            enlarger_of(self).go_back()
            old.removeWidget(self.fit)
            new.insertWidget(0, self.fit, stretch)
            self._share_width()

    def _share_width(self) -> None:
        """Beside a map there is little room, and the plots by epoch share it equally."""
        is_narrow = not self.fit.isHidden() and self._plots.indexOf(self.fit) >= 0
        self._by_epoch.setStretchFactor(self.error, 3 if is_narrow else 4)

    def _follow(self) -> None:
        """On many rows an epoch outlasts several frames, and those have nothing new to show."""
        if self.workspace.follower.is_moving and self.isVisible():
            self.ground.refresh()
            return
        runner = self.workspace.runner
        lengths = [(run, run.history.length) for run in runner.runs]
        progress = lengths, runner.running
        if progress != self._progress or not runner.running:
            self._progress = progress
            self.refresh_if_seen()

    def _draw_others(self) -> None:
        plots = self.workspace.kind.plots
        if "fit" in plots:
            self.fit.refresh()
        if "estimates" in plots:
            self.estimates.refresh()
        self._histories.begin()
        self.error.show_picture(self._histories.error())
        self.gradient.show_picture(self._histories.column("gradient_norm", "Length of g"))
        if "step size" in plots:
            self.rate.title.say(STEP_SIZES[self.watched.value])
            self.rate.show_picture(self._histories.column(self.watched.value, STEP_SIZES[self.watched.value]))

    def _go_to(self, epoch: float) -> None:
        if (entry := self.workspace.selected) and not self.workspace.runner.running:
            self.workspace.inspect(round(min(max(epoch, 0), entry.run.epochs)))

    def _share_cursor(self, epoch: float | None) -> None:
        for plot in self._epoch_plots:
            plot.canvas.show_cursor(epoch if plot.picture.marks else None)

    def _share_epochs(self, moved: Plot) -> None:
        """Give the other plots the range of epochs to which one has been dragged or zoomed."""
        for plot in self._epoch_plots:
            canvas = plot.canvas
            if moved.canvas.moved_by_user:
                epochs, _ = moved.canvas.ranges
                own_epochs, own_heights = canvas.ranges
                if own_epochs != epochs:
                    canvas.zoom_to((epochs, own_heights))
            elif canvas.moved_by_user:
                canvas.reset_view()

    def _put_under_error(self, is_enlarged: bool) -> None:
        """Enlarged, the gradient norm or the step size lies under the error, on the same epochs."""
        directions = QBoxLayout.Direction
        is_stacked = is_enlarged or "fit" not in self.workspace.kind.plots
        self._by_epoch.setDirection(directions.TopToBottom if is_stacked else directions.LeftToRight)
        for plot in self._epoch_plots:
            plot.canvas.share_left_edge(scaled(_WIDEST_AXIS) if is_enlarged else 0)

    def _fill(self, filling: bool) -> None:
        self.surface.network.setVisible(filling and "network" in self.workspace.kind.plots)
        self.refresh()
