"""The list of what was assumed about the table, each with the button that takes it back."""

from collections.abc import Callable, Iterator
from functools import partial

from descentlab.data.added_columns import added_columns, is_note_on, original
from descentlab.data.dataset import Dataset
from descentlab.project.setup import Source, built_in_settings
from descentlab.reading.options import ReadOptions
from descentlab.reading.source import NOT_UNICODE
from descentlab.reading.table import Column
from descentlab_gui.files.loading import Loader
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import notes_on
from descentlab_gui.widgets.note_list import Note, NoteList, Offer

_READ_AGAIN = "Read the file again without this."
_ONLY_FOR_TRAIN = "This holds for Train. Auto-fit tries the scales again, and may choose another."


class AssumptionList(NoteList):
    """The notes of each step from the file to the data set, in turn."""

    def __init__(self, workspace: Workspace, loader: Loader, choose_encoding: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self._loader = loader
        self._choose_encoding = choose_encoding
        self._source: Source | None = None
        self._dataset: Dataset | None = None

    def refresh(self) -> None:
        source = self._workspace.setup.source
        dataset = self._workspace.dataset
        is_waiting = self._workspace.nearly_ready and self._source is source
        if is_waiting or (source, dataset) == (self._source, self._dataset):
            return
        self._source = source
        self._dataset = dataset
        notes = [*self._on_reading(source), *self._on_added_columns(source)]
        notes += self._on_data(dataset) if dataset else ()
        self.show_notes(notes or [Note("Nothing was skipped or assumed.")])

    def _on_reading(self, source: Source) -> Iterator[Note]:
        if source.built_in:
            yield Note(built_in_settings(source.built_in)["about"])
        texts = original(source.table).notes
        offers: dict[str, Offer] = {}
        for assumption in source.reading.assumptions if source.reading else ():
            if assumption.undo:
                undo = partial(self._loader.read_again, assumption.undo, source.reshaping)
                offers[assumption.text] = Offer(assumption.undo_label, _READ_AGAIN, undo)
            elif assumption.text.startswith(NOT_UNICODE):
                about = "Open the list of encodings, which shows your own words in each."
                offers[assumption.text] = Offer("Choose the encoding", about, self._choose_encoding)
        if source.reading and source.reshaping:
            as_read = partial(self._loader.read_again, source.asked or ReadOptions(), reshape=False)
            # The first note after those of the reading says how the table was reshaped.
            for text in texts[len(source.reading.assumptions) :][:1]:
                offers[text] = Offer("Keep the rows" if source.spread else "Keep the columns", _READ_AGAIN, as_read)
        for text in texts:
            yield Note(text, (offers[text],) if text in offers else ())

    def _on_data(self, dataset: Dataset) -> Iterator[Note]:
        """Auto-fit looks at a table's scale again, unless one was asked for."""
        may_change = dataset.recipe.coding == "auto" and not dataset.series
        on_scales = {each.text for each in dataset.decisions if may_change and "coding" in each.undo}
        for note in notes_on(dataset, self._workspace):
            yield Note(f"{note.text} {_ONLY_FOR_TRAIN}", note.offers) if note.text in on_scales else note

    def _on_added_columns(self, source: Source) -> Iterator[Note]:
        for added in added_columns(source.table):
            text = next((note for note in source.table.notes if is_note_on(added, note)), f"Added “{added.name}”.")
            yield Note(text, (Offer("Remove column", f"Remove “{added.name}”.", partial(self._remove, added)),))

    def _remove(self, added: Column) -> None:
        self._workspace.edit(setup=self._workspace.setup.without_column(added))
