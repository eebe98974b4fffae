"""What the Accuracy pages for numbers and for classes share: the headline, the verdict and what was decided."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from descentlab.reading.table import Table
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import answers_to_doubts, as_open, notes_on
from descentlab_gui.views.model.page import ModelPage, ShownModel
from descentlab_gui.widgets.controls import ElidedLabel, Notice
from descentlab_gui.widgets.looks import label, named, styled
from descentlab_gui.widgets.note_list import Note, NoteList

DECIDED = "What was decided"
DECIDED_ELSEWHERE = "Notes on the data that it was trained on, not on the open table"
_ABOUT_HEADLINE = (
    "In cross-validation, each row is predicted by a model that was fitted without it and without its repeats. "
    "The figure after ± is one standard error: how much the score would differ with other rows like these."
)


class JudgingPage(ModelPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.headline = named(label(look="heading", wrap=True), "Headline score", _ABOUT_HEADLINE)
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.verdict = Notice("notice")
        self.notes = NoteList(is_wide=True)
        self.notes_title = ElidedLabel("title")  # A label that wrapped would make its row squeeze the one below.
        self.table: Table | None = None  # The one whose rows are judged.

    def begin_judging(self, shown: ShownModel) -> int:
        """Show what is known at once. Returns the number of notes."""
        assessment = shown.assessment
        self.table = assessment and as_open(self.workspace, assessment.dataset.table)
        self.show_verdict("", "" if assessment else shown.why_no_data, is_good=True)
        self.notes_title.say(DECIDED if shown.is_own_data else DECIDED_ELSEWHERE)
        notes = list(map(Note, shown.model.notes))
        if assessment and shown.is_own_data:
            notes = list(notes_on(assessment.dataset, self.workspace))
        self.notes.show_notes(notes or [Note("No row was left out, and nothing was assumed.")])
        return len(notes)

    def show_verdict(self, headline: str, words: str, is_good: bool) -> None:
        self.headline.setText(headline)
        assessment = self.shown.assessment if self.shown and words else None
        offers = answers_to_doubts(assessment.dataset, self.workspace) if assessment else []
        answers = [(offer.label, offer.action) for offer in offers]
        if self.shown and assessment:
            words = f"{self.shown.why_linear} {words}".strip()
        styled(self.verdict, "notice" if is_good else "problem").say(words, answers)

    def pick_rows(self, table_rows: Sequence[int]) -> None:
        if self.table is self.workspace.picked.table:
            self.workspace.picked.pick(table_rows)
