"""The earlier and later states of a project."""

from descentlab.project.project import Project

_UNDO_STEPS = 100


class UndoHistory:
    def __init__(self) -> None:
        self.past: list[Project] = []
        self.future: list[Project] = []
        self.last_edit = ""

    def note_edit(self, before: Project, merge: str) -> None:
        if not merge or merge != self.last_edit:
            self.past = [*self.past[-_UNDO_STEPS:], before]
        self.future = []
        self.last_edit = merge

    def undo(self, present: Project) -> Project | None:
        return self._move(present, self.past, self.future)

    def redo(self, present: Project) -> Project | None:
        return self._move(present, self.future, self.past)

    def take_back(self, present: Project) -> Project | None:
        """Undo, with nothing left to redo."""
        return self._move(present, self.past, [])

    def _move(self, present: Project, source: list[Project], destination: list[Project]) -> Project | None:
        if not source:
            return None
        destination.append(present)
        self.last_edit = ""
        return source.pop()
