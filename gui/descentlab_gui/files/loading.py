"""Brings data into the workspace: from a file, the clipboard, a formula or the built-in sets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from descentlab.common.cancelling import Checkpoint
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.data.added_columns import original
from descentlab.data.formula import Formula
from descentlab.data.spread_table import LongLayout
from descentlab.data.spreading import spread
from descentlab.project.examples import without_example
from descentlab.project.setup import FileStamp, Reshaping, Setup, Source, built_in, read_source, suggested
from descentlab.reading.options import AmbiguousData, ReadOptions
from descentlab_gui.files.carrying_over import Carried, carried_over, is_same_file, is_same_table
from descentlab_gui.files.finding_again import Changed, found_again
from descentlab_gui.files.spread_offer import SpreadOffer
from descentlab_gui.files.watching import FileWatch
from descentlab_gui.state.jobs import Job, Work
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.cell_text import OWN_CELLS
from descentlab_gui.widgets.controls import fitted
from descentlab_gui.window import dialogs

_BEYOND_ANY_FILE = 10**9  # As a last line.


class _Request(NamedTuple):
    origin: Path | bytes
    options: ReadOptions
    purpose: Literal["open", "correct", "reload"]
    reshape: Reshaping = True
    keeps_last_line: bool = False  # Whether the person has been asked about it since the file changed.

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else "the pasted table"


class Loader(QObject):
    """Until new data has been read whole, the open data stays as it is."""

    began = Signal()
    loaded = Signal(str)  # The file's path, if it came from one.
    left_example = Signal()
    refused = Signal(str, object)  # The reason, and remedies.
    asked = Signal(str, object)  # A question about a file, and its answers.

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._window = window
        self.job = Job(self)
        self.watch = FileWatch(workspace, self)
        SpreadOffer(workspace, self.spread, self).said.connect(self.refused)
        self.name = ""
        self.share = 0.0
        self._waiting: Callable[[], object] | None = None
        self._succeeded = False
        self.job.idle.connect(self._do_what_waits)

    def when_read(self, action: Callable[[], object]) -> None:
        """Do this now or, if data is being read, once it is in: a quick F5 is meant for the new data."""
        if self.job.busy:
            self._waiting = action
        else:
            action()

    @property
    def can_reload(self) -> bool:
        source = self._workspace.setup.source
        return bool(source.path) and source.reading is not None

    def use_built_in(self, key: str) -> None:
        self.job.cancel()
        self._adopt(built_in(key))

    def browse(self) -> None:
        if path := dialogs.open_path(self._window, "Open data", dialogs.DATA_FILES):
            self.open(path)

    def open(self, path: Path) -> None:
        self._read(_Request(path.absolute(), ReadOptions(), "open"))

    def paste(self, text: str | None = None) -> None:
        clipboard = QGuiApplication.clipboard()
        if text is None and (content := clipboard.mimeData()) and content.hasFormat(OWN_CELLS):
            # Whoever copies cells in a grid and then pastes seldom means to replace the table by them.
            remedy = "Use them as a new table", partial(self.paste, clipboard.text())
            self.refused.emit("These cells were copied here, where a table cannot be edited.", [remedy])
        elif (text := clipboard.text() if text is None else text).strip():
            self._read(_Request(text.encode(errors="replace"), ReadOptions(), "open"))
        else:
            self.refused.emit("There is nothing to paste. Copy some cells of a spreadsheet first.", [])

    def read_again(self, options: ReadOptions, reshape: Reshaping = True) -> None:
        """With corrections. Settings are kept, and so is the role of each column that comes out the same."""
        source = self._workspace.setup.source
        self._read(_Request(source.pasted or Path(source.path), options, "correct", reshape))

    def reload(self) -> None:
        """Read the file as it is now, with the same corrections and settings."""
        if self.can_reload:
            source = self._workspace.setup.source
            self._read(_Request(Path(source.path), source.asked or ReadOptions(), "reload", source.reshaping))

    def spread(self, layout: LongLayout) -> None:
        """Give each series of the open long table a column of its own. The file is not needed for that."""
        before = self._workspace.setup

        def work(_: Checkpoint) -> Carried:
            source = replace(before.source, table=spread(original(before.source.table), layout))
            return carried_over(source, before, reloading=False)

        def deliver(carried: Carried) -> None:
            if self._workspace.setup.source is before.source:
                self._adopt(*carried)
                self._workspace.view_wanted.emit("Data")

        self._start(before.source.table.name, work, deliver, self._failed)

    def use_formula(self, formula: Formula | None = None) -> None:
        before = self._workspace.setup
        chosen = formula or Formula()

        def work(_: Checkpoint) -> Carried:
            source = Source(chosen.table(), formula=chosen)
            return carried_over(source, before, reloading=False) if formula else Carried(suggested(source))

        def deliver(carried: Carried) -> None:
            self._adopt(*carried)
            if before.source.function:  # There was no Data view until now.
                self._workspace.view_wanted.emit("Data")

        self._workspace.view_wanted.emit("Data")
        self._start("the formula", work, deliver, self._failed)

    def _read(self, request: _Request) -> None:
        before = self._workspace.setup
        if request.purpose != "open" and request.origin != (before.source.pasted or Path(before.source.path)):
            return  # It answers a question about data that is no longer open.

        def work(checkpoint: Checkpoint) -> Carried:
            def progress(share: float) -> None:
                self.share = share
                checkpoint()

            moved = _where_it_moved(request, before.source, progress)
            source = read_source(request.origin, moved or request.options, progress, request.reshape)
            if request.purpose == "open":
                return Carried(suggested(source))
            if not (moved or request.keeps_last_line or is_same_file(before.source, source)):
                _check_nothing_is_cut_off(request, before.source, source, progress)
            return carried_over(source, before, reloading=request.purpose == "reload")

        def failed(error: Exception) -> None:
            choices = error.choices if isinstance(error, AmbiguousData) else ()
            asked = request._replace(keeps_last_line=request.keeps_last_line or isinstance(error, Changed))
            remedies = {label: partial(self._read, asked._replace(options=options)) for label, options in choices}
            if remedies:
                opening = "" if isinstance(error, Changed) else f"A question about {request.name}. "
                self.asked.emit(f"{opening}{error}", fitted(remedies))
            else:
                self.refused.emit(f"Could not read {request.name}. {error}", [])

        self._start(request.name, work, partial(self._arrived, request, before), failed)

    def _start(
        self, name: str, work: Work, deliver: Callable[[Carried], None], failed: Callable[[Exception], None]
    ) -> None:
        self.name = name
        self.share = 0.0
        self._succeeded = False
        self.job.start(work, deliver, failed)
        self.began.emit()

    def _failed(self, error: Exception) -> None:
        self.refused.emit(str(error), [])

    def _arrived(self, request: _Request, before: Setup, carried: Carried) -> None:
        setup, changes = carried
        if request.purpose == "open":
            self._adopt(setup, is_own_table=True)
            self._workspace.view_wanted.emit("Data")
        elif self._workspace.setup != before:
            self._read(request)  # What was changed during the reading must be carried over too.
        elif request.purpose == "correct":
            self._adopt(setup, changes)
        elif request.options == before.source.asked and is_same_table(before.source.table, setup.source.table):
            # The old table stays, so that its runs stay in sight.
            self.watch.accept()
            self._adopt(before, [f"The table in {request.name} has not changed."])
        else:
            size = f"{counted(setup.source.table.n_rows, 'row')}, where there were {before.source.table.n_rows:,}"
            self._adopt(setup, [f"Reloaded {request.name}: {size}.", *changes])

    def _adopt(self, setup: Setup, sentences: Sequence[str] = (), is_own_table: bool = False) -> None:
        project = self._workspace.project
        leaves_example = is_own_table and bool(project.example)
        self._workspace.change_to(replace(without_example(project) if leaves_example else project, setup=setup))
        if leaves_example:
            self.left_example.emit()
        self._succeeded = True
        self.loaded.emit(setup.source.path)
        if sentences:
            self._workspace.tell(" ".join(sentences))

    def _do_what_waits(self) -> None:
        action = self._waiting
        self._waiting = None
        if action and self._succeeded:
            action()


def _where_it_moved(request: _Request, old: Source, progress: Callable[[float], None]) -> ReadOptions | None:
    """None unless the lines that are asked for were chosen for the file as it was before a change."""
    path, options = request.origin, request.options
    if (
        request.purpose == "open"
        or request.keeps_last_line
        or not (isinstance(path, Path) and old.reading and old.asked)
    ):
        return None
    settings = ("member", "sheet", "transpose", "header_line", "first_line", "last_line")
    if FileStamp.of(path) == old.stamp or any(getattr(options, name) != getattr(old.asked, name) for name in settings):
        return None
    return found_again(path, old.reading, options, progress)


def _check_nothing_is_cut_off(request: _Request, old: Source, new: Source, progress: Callable[[float], None]) -> None:
    """A last line that was chosen for the file as it was may now fall among its rows."""
    last_line = request.options.last_line
    if last_line is None or old.asked is None or last_line != old.asked.last_line:
        return
    try:
        whole = read_source(
            request.origin, replace(request.options, last_line=_BEYOND_ANY_FILE), progress, request.reshape
        )
        if whole.table.n_rows <= new.table.n_rows:
            return
    except DataError:
        pass  # There is something below, although it does not read as more of the same rows.
    raise Changed(
        f"{request.name} has changed, and it goes on below line {last_line:,}, which was set as its last line of data.",
        (
            ("Read to the end", replace(request.options, last_line=None)),
            (f"Stop at line {last_line:,}", request.options),
        ),
    )
