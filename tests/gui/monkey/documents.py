"""Opening, saving and quitting, in two windows that may share a project."""

from driving import until
from ledger import Ledger, results_of

from descentlab.project.files.project_file import load_project
from descentlab_gui.window.dialogs import Button
from monkey.controls import Controls


class Documents(Controls):
    def open(self):
        self.lab.window.documents.open(
            self.random.choice([*self._files, *sorted(self._folder.glob("*.dlproject"))[-2:]])
        )

    def save(self):
        """A save never takes from a file a result that this window has not had."""
        path = self.lab.window.documents.path
        self.finish_with_files()
        before = results_of(load_project(path)) if path else set()
        self.lab.window.commands.save.trigger()
        self.finish_with_files()
        assert not path or before - self.ledger.ever_held <= results_of(load_project(path))

    def open_own_project(self):
        if not self.lab.window.documents.path:
            self.save()
        self.lab.window.commands.train.trigger()
        self.answer(Button.Save)
        self.lab.window.documents.open(self.lab.window.documents.path)
        self.finish_with_files()

    def other_window(self, share=0.7):
        """Goes over to the other window, and often opens the same project there."""
        self.finish_with_files()
        path = self.lab.window.documents.path
        self.ledger = self.ledgers[self.ledger is self.ledgers[0]]
        self.lab.window.activateWindow()
        if path and self.random.random() < share:
            self.lab.window.documents.open(path)

    def save_in_both(self):
        """Both windows train in one project, and save it in turn."""
        self.answer(Button.Save)
        self.save()
        self.other_window()
        for runs in (2, 1):
            self.finish_with_files()
            for _ in range(runs):
                self.lab.window.commands.train.trigger()
            self.lab.will_choose(self._folder / f"out{next(self._names):05}")
            self.save()
            self.lab.window.commands.stop.trigger()
            self.other_window(share=0)

    def finish_with_files(self):
        documents = self.lab.window.documents
        until(lambda: not (documents.opening.busy or documents.saving.busy))

    def reopen(self):
        """Quits and starts again. What was not saved must be offered back."""
        self.finish_with_files()
        self.answer(Button.Discard)
        documents, held = self.lab.window.documents, results_of(self.lab.workspace.project)
        assert self.lab.window.close()
        path = documents.path
        self.lab.dispose()
        place = self.ledgers.index(self.ledger)
        self.ledger = self.ledgers[place] = Ledger(self._open_window())
        if kept := self.lab.window.documents.autosave.left_behind():
            self.lab.window.documents.restore(*kept)
        elif path:
            self.lab.window.documents.open(path)
        self.answer(Button.Discard)
        self.finish_with_files()
        assert held <= results_of(self.lab.workspace.project)
