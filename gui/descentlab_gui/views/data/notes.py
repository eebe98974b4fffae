"""The list of what was assumed about the table, each with the button that takes it back."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from descentlab.data.added_columns import added_columns, is_note_on, original
from descentlab.data.dataset import Dataset
from descentlab.project.setup import Source, built_in_settings
from descentlab.reading.options import ReadOptions
from descentlab.reading.table import Column
from descentlab_gui.files.loading import Loader
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import button
from descentlab_gui.widgets.layout import boxed, clear, column, row
from descentlab_gui.widgets.looks import label

_READ_AGAIN = "Read the file again without this."


class Offer(NamedTuple):
    """A button under a note."""

    label: str
    explanation: str
    action: Callable[[], object]


class Note(NamedTuple):
    text: str
    offers: tuple[Offer, ...] = ()


class NoteList(QFrame):
    """Each step from the file to the data set has a method that yields its notes."""

    def __init__(self, workspace: Workspace, loader: Loader) -> None:
        super().__init__()
        self._workspace = workspace
        self._loader = loader
        self._source: Source | None = None
        self._dataset: Dataset | None = None
        self._list = column(gap=6)
        self.setLayout(self._list)

    def refresh(self) -> None:
        source = self._workspace.setup.source
        dataset = self._workspace.dataset
        is_waiting = self._workspace.nearly_ready and self._source is source
        if is_waiting or (source, dataset) == (self._source, self._dataset):
            return
        self._source = source
        self._dataset = dataset
        notes = [*self._on_reading(source), *self._on_added_columns(source)]
        notes += self._on_dataset(dataset) if dataset else ()
        self._list_notes(notes or [Note("Nothing was skipped or assumed.")])

    def _list_notes(self, notes: list[Note]) -> None:
        clear(self._list)
        for note in notes:
            lines = column(label(note.text, wrap=True), margin=7, gap=5)
            if note.offers:
                lines.addLayout(row(*(button(*offer) for offer in note.offers), None, gap=6))
            self._list.addWidget(boxed(lines, "notice"))

    def _on_reading(self, source: Source) -> Iterator[Note]:
        if source.built_in:
            yield Note(built_in_settings(source.built_in)["about"])
        texts = original(source.table).notes
        offers: dict[str, Offer] = {}
        for assumption in source.reading.assumptions if source.reading else ():
            if assumption.undo:
                undo = partial(self._loader.read_again, assumption.undo, source.stacked)
                offers[assumption.text] = Offer(assumption.undo_label, _READ_AGAIN, undo)
        if source.stacked:
            unstack = partial(self._loader.read_again, source.asked or ReadOptions(), stack=False)
            offers[texts[-1]] = Offer("Keep the columns", _READ_AGAIN, unstack)
        for text in texts:
            yield Note(text, (offers[text],) if text in offers else ())

    def _on_added_columns(self, source: Source) -> Iterator[Note]:
        for added in added_columns(source.table):
            text = next((note for note in source.table.notes if is_note_on(added, note)), f"Added “{added.name}”.")
            yield Note(text, (Offer("Remove column", f"Remove “{added.name}”.", partial(self._remove, added)),))

    def _on_dataset(self, dataset: Dataset) -> Iterator[Note]:
        for text in dataset.notes:
            yield Note(text)

    def _remove(self, added: Column) -> None:
        self._workspace.edit(setup=self._workspace.setup.without_column(added))
