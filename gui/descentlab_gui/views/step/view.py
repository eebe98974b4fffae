"""The Step view: scrub through the selected run, and look inside one step."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox

from descentlab.common.arrays import Floats
from descentlab.common.cancelling import Checkpoint
from descentlab.common.error_measures import VALUE, ErrorMeasure
from descentlab.common.wording import number
from descentlab.optimise.catalogue import choose, describe
from descentlab.problems.network_fit import network_of
from descentlab.project.project import Entry
from descentlab.training.experiment import Experiment
from descentlab.training.replay import Profile, Replayed
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.marks import Picture
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.kinds import quantity_of
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.diagram import DiagramCard
from descentlab_gui.views.pictures.history import HistoryPictures
from descentlab_gui.views.scrubber import Scrubber
from descentlab_gui.views.step.pictures import rule_page, search_picture, spectrum_picture
from descentlab_gui.views.step.sight import SightPlot, can_be_drawn
from descentlab_gui.views.step.unit_maps import UnitMaps
from descentlab_gui.views.step.units import has_unit_maps, unit_maps, units_picture
from descentlab_gui.views.view import View
from descentlab_gui.widgets.controls import Caption, button
from descentlab_gui.widgets.forms.method_chooser import MethodChooser
from descentlab_gui.widgets.layout import boxed, card, column, row
from descentlab_gui.widgets.looks import label, named
from descentlab_gui.widgets.typeset import MarkdownPage

# A click can land at any x, but a slider's value must fit in 32 bits.
_LARGEST_SLIDER_VALUE = 2e9
# The first plot's title and explanation, for one step and for an epoch of batches.
_SEARCH_LINE = "Search line", "The cost along this step's direction. Numbers give the order of the trials."
_SMALL_STEPS = "Within the epoch", "The cost over all the rows, as a small step is taken for each batch."


class _Inspected(NamedTuple):
    entry: Entry
    epoch: int
    hide_labels: bool
    measure: ErrorMeasure


# A replay delivers these three parts in turn, the quickest first.
class _WeightsPart(NamedTuple):
    weights: Floats
    units: Picture
    maps: list[Picture]  # Of each hidden layer. If there are any, they take the place of `units`.


class _StepPart(NamedTuple):
    step: tuple[Replayed, Profile] | None  # None at the starting weights.


class _SpectrumPart(NamedTuple):
    eigenvalues: Floats | None


_Part = _WeightsPart | _StepPart | _SpectrumPart


class StepView(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job = Job(self)
        self._branching = Job(self)
        self._histories = HistoryPictures(workspace)
        self._showing: _Inspected | None = None
        self.step: tuple[Replayed, Profile] | None = None
        self.scrubber = Scrubber(workspace)
        self.successor = MethodChooser("Optimiser for the branch", lambda _: None)
        self._usual_successor = ""
        self.successor.setMinimumContentsLength(15)
        self.branch = button(
            "Branch from here", "Start a new run from this epoch's weights, with the optimiser beside.", self._branch
        )
        self.search = Plot(*_SEARCH_LINE)
        self.close_up = named(QCheckBox("Close up"), "Close up", "Show only the stretch around the accepted point.")
        self.close_up.toggled.connect(self._show_step)
        self.search.add_control(self.close_up)
        self.rule = MarkdownPage("Update rule")
        self.rule.document().setDocumentMargin(0)
        self.error = Plot("Error", "Click to go to an epoch.")
        self.error.canvas.clicked.connect(self._go_to)
        self.spectrum = Plot(
            "Hessian", "The curvatures of the cost. The further apart they lie, the more gradient descent zigzags."
        )
        self.condition = Caption()
        self.spectrum.rows.addWidget(self.condition)
        self.network = DiagramCard("Weights", "Thicker links are larger weights. Hover for values.")
        self.units = Plot("Hidden units", "What each unit of the last hidden layer adds to the output, about its mean.")
        self.unit_maps = UnitMaps()
        self.unit_maps.hide()
        top = row((self.scrubber, 1), self.branch, label("with", "muted"), self.successor)
        self.sight = SightPlot()
        self._upper = row((self.search, 4), (card("Update rule", (self.rule, 1)), 3), (self.error, 3))
        self._inside = boxed(row((self.units, 4), (self.unit_maps, 4), (self.network, 3)))
        self._lower = row((self._inside, 7), (self.spectrum, 3))
        self.setLayout(column(top, (row((self.sight, 5), (column((self._upper, 1), (self._lower, 1)), 6)), 1)))
        workspace.frame.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        workspace = self.workspace
        entry = self.workspace.selected
        self._arrange()
        self._histories.begin()
        self.error.show_picture(self._histories.error())
        ready = entry is not None and entry.run.history.length > 0 and not workspace.runner.running
        self.branch.setEnabled(ready)
        if entry is None or not ready:
            self._blank("Pause or stop to look inside." if entry else "Press Train, or select a run.")
            return
        epoch = entry.run.kept_epoch if workspace.epoch is None else workspace.epoch
        wanted = _Inspected(entry, epoch, workspace.project.hide_labels, workspace.measure)
        if wanted == self._showing:
            return
        if self._showing is None or self._showing.entry.run is not entry.run:
            self._blank("Replaying…")
        self._showing = wanted
        self._replay(entry, epoch)

    def _arrange(self) -> None:
        """A run on a surface is shown on it. Any other of a network shows what is inside that."""
        workspace = self.workspace
        has_sight = workspace.focus is not None and can_be_drawn(workspace.focus)
        shows_inside = "network" in workspace.kind.plots and not has_sight
        self.sight.setVisible(has_sight)
        self._inside.setVisible(shows_inside)
        title, _ = workspace.kind.progress
        self.error.title.say(title)
        old, new = (self._lower, self._upper) if shows_inside else (self._upper, self._lower)
        if old.indexOf(self.error) >= 0:
            old.removeWidget(self.error)
            new.insertWidget(new.count() if shows_inside else 0, self.error, 3)
            self._upper.setStretchFactor(self.search, 4 if shows_inside else 3)
        if workspace.kind.successor != self._usual_successor:
            self._usual_successor = workspace.kind.successor
            self.successor.show_key(self._usual_successor)

    def _go_to(self, epoch: float) -> None:
        self.scrubber.slider.setValue(round(min(epoch, _LARGEST_SLIDER_VALUE)))

    def _replay(self, entry: Entry, epoch: int) -> None:
        replay = self.workspace.replay_of(entry.run)
        self.rule.setEnabled(False)
        shows_inside = not self._inside.isHidden()

        def work(checkpoint: Checkpoint) -> Iterator[_Part]:
            weights = replay.weights(epoch, checkpoint)
            if shows_inside:
                fit = network_of(entry.run)
                maps = unit_maps(fit, weights) if has_unit_maps(fit) else []
                yield _WeightsPart(weights, Picture() if maps else units_picture(fit, weights, entry.colour), maps)
            replayed = replay.step(epoch, checkpoint) if epoch else None
            step = (replayed, replay.profile(replayed, checkpoint)) if replayed else None
            yield _StepPart(step)
            yield _SpectrumPart(replay.eigenvalues(weights, checkpoint))

        self._job.start(work, self._arrived, self._failed)

    def _arrived(self, part: _Part) -> None:
        assert self._showing is not None
        entry = self._showing.entry
        if isinstance(part, _WeightsPart):
            self.network.diagram.colour_units = not part.maps
            self.network.show_weights(entry.run, part.weights)
            self.unit_maps.show_layers(part.maps)
            self.units.setVisible(not part.maps)
            self.unit_maps.setVisible(bool(part.maps))
            self.units.show_picture(part.units._replace(zoom_key=entry.run))
        elif isinstance(part, _StepPart):
            self.step = part.step
            self._show_step()
            if can_be_drawn(entry.run):
                self.sight.show_step(entry, part.step)
            self.spectrum.title.say("Hessian after the step" if part.step else "Hessian at the start")
            self.condition.say("Working out the Hessian…")
        else:
            picture, words = spectrum_picture(
                part.eigenvalues, len(entry.run.trained_part(entry.run.start)), entry.colour
            )
            self.spectrum.show_picture(picture._replace(zoom_key=entry.run))
            self.condition.say(words)

    def _show_step(self) -> None:
        self.rule.setEnabled(True)
        if self.step and self._showing:
            entry = self._showing.entry
            replayed, profile = self.step
            in_batches = bool(replayed.step.waypoints)
            self.search.entitle(*(_SMALL_STEPS if in_batches else _SEARCH_LINE))
            self.close_up.setVisible(not in_batches)
            close_up = self.close_up.isChecked()
            picture = search_picture(replayed, profile, entry.colour, close_up, quantity_of(entry.run.problem))
            self.search.show_picture(picture._replace(zoom_key=(self._showing, close_up)))
            self.rule.show_page(f"{rule_page(entry.run, replayed, profile)}\n\n{self._error_change(self._showing)}")
        elif self._showing:
            self.search.show_picture(Picture(message="This is the start: no step has been taken."))
            self.rule.show_page("")

    def _error_change(self, shown: _Inspected) -> str:
        if shown.measure is VALUE:
            return ""  # It is the cost, which the rule has given.
        gauge = self.workspace.gauge_of(shown.entry.run)
        before, after = (number(gauge.training(shown.entry.run, shown.epoch - back), 6) for back in (1, 0))
        return f"{shown.measure.name} {before} → {after}."

    def _failed(self, error: Exception) -> None:
        showing = self._showing
        self._blank(str(error))
        self._showing = showing  # So that the next refresh does not try the same replay again.

    def _blank(self, message: str) -> None:
        if self._showing or self.search.picture.message != message:
            self._job.cancel()
            self._showing = None
            self.step = None
            self.search.show_picture(Picture(message=message))
            self.sight.clear(message)
            self.spectrum.show_picture(Picture())
            self.units.show_picture(Picture())
            self.unit_maps.show_layers([])
            self.network.show_weights(None, np.empty(0))
            self.rule.show_page("")
            self.condition.say("")

    def _branch(self) -> None:
        if self.successor.problem:
            self.workspace.tell(self.successor.problem)
            return
        if not self._showing:
            return
        entry = self._showing.entry
        epoch = self._showing.epoch
        workspace = self.workspace
        own = workspace.setup.optimiser
        key = self.successor.key
        optimiser = own if own.key == key else choose(key)
        replay = workspace.replay_of(entry.run)
        name = f"{describe(optimiser)}, from run {entry.number} at epoch {epoch:,}"

        def launch(experiment: Experiment) -> None:
            if workspace.setup.source is entry.source:
                workspace.launch({name: experiment})
                workspace.view_wanted.emit("Training")

        self._branching.start(lambda checkpoint: replay.branch(epoch, optimiser, checkpoint), launch, self._failed)
