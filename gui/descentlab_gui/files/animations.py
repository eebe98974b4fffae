"""Saves a plot as an animation. The window draws one frame at a time, and another thread packs them into the file."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, Queue

import numpy as np
from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import InputError, OptionError
from descentlab.training.run import Run
from descentlab_gui.plots import export
from descentlab_gui.plots.card import Card
from descentlab_gui.plots.easel import Easel, paint_picture
from descentlab_gui.plots.marks import Line
from descentlab_gui.plots.unfolding import unfolded
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.window import dialogs

MOST_FRAMES = 100
_DENSITY = 2  # With the size below, a frame is about 1100 by 750 pixels, and its text can be read on a slide.
_WIDTH = 560
_BODY_HEIGHT = 300
_ROOM_FOR_LEGEND = QSize(0, 22)  # All frames have the size of the first, whose legend may have a row less.
_FRAME_MS = 80
_SLOWEST_FRAME_MS = 400
_SHORTEST_FILM_MS = 4000  # A few frames are shown more slowly, so that they last about this long.
_LAST_FRAME_MS = 2000  # The result stays for a moment before the film starts again.
_BREATH_MS = 10  # Between two frames the window gets this long for everything else.
_WAIT_SECONDS = 0.05

# A figure for each frame, and None whenever the next is not ready yet.
Reel = Generator[export.Figure | None, None, None]


class Animator(QObject):
    progressed = Signal()
    problem = Signal(str)

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace = workspace
        self.job = Job(self)
        self.path = Path()
        self.share = 0.0
        self._reel: Reel | None = None
        self._count = 0
        self._frames: Queue[QImage] = Queue()
        self._size: QSize | None = None
        self._easel = Easel()
        self._timer = QTimer(self, singleShot=True, interval=_BREATH_MS)
        self._timer.timeout.connect(self._draw_frame)
        self.job.idle.connect(self._end)

    def offer_in(self, view: QWidget, is_race: bool) -> None:
        """Give each of its figures the command."""
        for card in view.findChildren(Card):
            card.add_format("Save as animated GIF…", partial(self._save_race if is_race else self._save_run, card))

    def cancel(self) -> None:
        if self.job.busy:
            self.job.cancel()
            self._end()

    def _save_run(self, card: Card) -> None:
        workspace = self._workspace
        if not (workspace.selected and workspace.player.can_play):
            workspace.tell("An animation shows a run that has ended or is paused. Train one, or select one.")
            return
        run = workspace.selected.run
        epochs = _epochs_to_show(run)
        self._start(card, self._run_reel(card, run, epochs), len(epochs))

    def _save_race(self, card: Card) -> None:
        picture = card.picture
        places = [mark.places() for mark in picture.marks if isinstance(mark, Line) and len(mark.y)]
        if not places:
            self._workspace.tell("An animation shows a race's curves. Run a race first.")
            return
        x = np.concatenate(places)
        is_log = picture.x.log and x.max() > 0
        ends = np.geomspace(x[x > 0].min(), x.max(), MOST_FRAMES) if is_log else np.linspace(0, x.max(), MOST_FRAMES)
        self._start(card, _race_reel(card.figure, ends.tolist()), MOST_FRAMES)

    def _run_reel(self, card: Card, run: Run, epochs: Sequence[int]) -> Reel:
        """The plots on the screen go through the epochs, so that the film is what they would show."""
        workspace = self._workspace
        player = workspace.player
        before = workspace.epoch
        player.pause()

        def is_undisturbed() -> bool:
            return workspace.focus is run and player.can_play and not player.playing

        def is_drawn() -> bool:
            return player.is_drawn() and not any(job.busy for job in card.findChildren(Job))

        try:
            player.filmed = card
            for epoch in epochs:
                workspace.inspect(epoch)
                yield None
                while is_undisturbed() and not is_drawn():
                    yield None
                if not (is_undisturbed() and workspace.epoch == epoch and isValid(card) and card.isVisible()):
                    raise OptionError("the plot was changed while it was being recorded")
                yield card.figure._replace(title=f"{card.title.text()}, epoch {epoch:,}")
        finally:
            player.filmed = None
            if is_undisturbed():
                workspace.inspect(before)

    def _start(self, card: Card, reel: Reel, count: int) -> None:
        from descentlab_gui.plots.gif import write_gif

        if self.job.busy:
            self._workspace.tell(f"{self.path.name} is still being made. Wait for it, or cancel it.")
            return
        path = dialogs.save_path(card, "Save animation", card.title.text(), {".gif": "Animated GIF"})
        if path is None:
            return
        self.path = path
        self.share = 0.0
        self._reel = reel
        self._count = count
        self._size = None
        frames: Queue[QImage] = Queue()
        self._frames = frames
        each = min(max(_SHORTEST_FILM_MS // count, _FRAME_MS), _SLOWEST_FRAME_MS)
        times = [*[each] * (count - 1), _LAST_FRAME_MS]
        self.job.start(
            work=lambda checkpoint: write_gif(path, _arrivals(frames, count, checkpoint), times),
            deliver=lambda _: self._workspace.tell(f"Saved {path.name}."),
            fail=lambda error: self.problem.emit(dialogs.not_saved(path, error)),
        )
        self._timer.start()
        self._workspace.tell("")

    def _draw_frame(self) -> None:
        if self._reel is None:
            return
        try:
            # Drawing and packing take turns. Together they would slow the window, and frames could pile up.
            if not self._frames.unfinished_tasks and (figure := next(self._reel)):
                figure = figure._replace(width=_WIDTH, body_height=_BODY_HEIGHT)
                self._size = self._size or export.size_of(figure) + _ROOM_FOR_LEGEND
                with self._easel:
                    self._frames.put(export.as_image(figure, _DENSITY, self._size))
                self.share += 1 / self._count
                self.progressed.emit()
        except StopIteration:
            return
        except InputError as error:
            self.cancel()
            self.problem.emit(dialogs.not_saved(self.path, error))
            return
        except Exception:
            self.cancel()  # Or the file would wait for ever for its next frame.
            raise
        self._timer.start()

    def _end(self) -> None:
        self._timer.stop()
        self._easel.clear()
        reel = self._reel
        self._reel = None
        if reel:
            reel.close()
        self.progressed.emit()


def _epochs_to_show(run: Run) -> list[int]:
    """Evenly spread among those whose weights were kept, with the first and the last."""
    wanted = np.linspace(0, run.epochs, MOST_FRAMES).round().astype(int).tolist()
    return sorted({run.record.trail.near(epoch).epoch for epoch in wanted})


def _race_reel(figure: export.Figure, ends: Sequence[float]) -> Reel:
    for end in ends:
        picture = figure.picture._replace(marks=unfolded(figure.picture.marks, end))
        yield figure._replace(picture=picture, paint=partial(paint_picture, picture, None))


def _arrivals(frames: Queue[QImage], count: int, checkpoint: Checkpoint) -> Iterator[QImage]:
    while count:
        checkpoint()
        with suppress(Empty):
            yield frames.get(timeout=_WAIT_SECONDS)
            frames.task_done()
            count -= 1
    checkpoint()
