"""Finds results that a window loses."""

from descentlab.project.files.project_file import load_project


def results_of(project):
    """Each run, race and search that has something to show, by what it is called in a saved file too."""
    own = [entry for entry in project.entries if not (entry.from_example or entry.is_dragged_example)]
    found = {("run", entry.number, entry.label) for entry in own}
    found |= {("race", entry.number) for entry in project.races if not entry.from_example}
    return found | {("search", entry.number) for entry in project.searches}


class Ledger:
    """Follows one window, and notes every result that goes from it without the person's having removed it."""

    def __init__(self, lab):
        self.lab = lab
        lab.gave_up = False
        self.losses = []
        self.removing = False  # While the monkey presses Remove or Undo.
        self._held = results_of(lab.workspace.project)
        self.ever_held = set()  # Since the project was opened.
        self._path = None
        self._closed = None
        lab.workspace.changed.connect(self._compare)
        lab.window.documents.opened.connect(self._opened)
        opening = lab.workspace.open
        lab.workspace.open = lambda *arguments: (self._closing(), opening(*arguments))

    def _compare(self):
        if self.lab.workspace.project is self._closed:
            return  # Stopping its paused run makes the panels redraw once more before it goes.
        held = results_of(self.lab.workspace.project)
        # A run that follows a slider keeps its number, and gets a new label.
        numbers = {result[:2] for result in held}
        if (gone := {result for result in self._held if result[:2] not in numbers}) and not self.removing:
            self.losses.append(("gone", gone))
        self._held = held
        self.ever_held |= held
        self._path = self.lab.window.documents.path

    def _closing(self):
        """What a project held when it was closed must be in its file, unless it was given up."""
        if self._held and not self.lab.gave_up:
            stored = results_of(load_project(self._path)) if self._path else set()
            if self._held - stored:
                self.losses.append(("closed unsaved", self._held - stored))
        self._closed = self.lab.workspace.project
        self._held = set()
        self.ever_held = set()

    def _opened(self):
        """A project that has just been opened has all that its file has."""
        self.lab.gave_up = False
        if self._path and (absent := results_of(load_project(self._path)) - self._held):
            self.losses.append(("opened stale", absent))
