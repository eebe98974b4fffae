"""Does what a person can do in the window, at random. Each module has the actions of one kind."""

import itertools
import random

from driving import pause
from ledger import Ledger
from packed_files import write_every_kind
from samples import write_plant, write_ward
from series_files import write_demand

from descentlab_gui.window.dialogs import Button
from monkey.documents import Documents
from monkey.models import Models
from monkey.problems import Problems
from monkey.tables import Tables
from monkey.teaching import Teaching


class Monkey(Problems, Tables, Models, Teaching, Documents):
    def __init__(self, open_window, folder, seed):
        self.random, self._open_window, self._folder = random.Random(seed), open_window, folder
        self.ledgers = [Ledger(open_window()), Ledger(open_window())]
        self.ledger = self.ledgers[0]
        self._names = itertools.count()
        self._files = [write_plant(folder / "plant.csv"), folder / "absent.csv", write_demand(folder / "demand.csv")]
        self._files.append(write_ward(folder / "ward.csv"))
        self._other_kinds = list(write_every_kind(folder).values())
        weights = {
            self.command: 26, self.type: 14, self.pick: 14, self.click: 12, self.view: 8, self.select: 4, self.plot: 5,
            self.slide: 3, self.wait: 6, self.open: 2.5, self.save: 1.5, self.example: 1, self.reopen: 0.4,
            self.open_own_project: 1.5, self.other_window: 1.5, self.autofit_twice: 0.7, self.save_in_both: 0.7,
            self.select_rows: 5, self.exclude: 4, self.sort: 2, self.add_column: 2, self.reload: 2,
            self.generate: 2, self.edit_points: 4, self.switch_kind: 1.5,
            self.function: 3, self.drag_start: 3, self.drag_slider: 3,
            self.profile: 5, self.type_future: 1.5,
            self.formula: 2, self.equation: 4,
            self.present: 2, self.rename: 2, self.animate: 1, self.enlarge: 2,
            self.teach: 3,
            self.instrument: 1.5,
            self.open_other_kind: 2, self.predict_other_kind: 1,
        }  # fmt: skip
        self._actions, self._weights = list(weights), list(weights.values())

    def act(self):
        self.lab.will_choose(self._folder / f"out{next(self._names):05}")
        self.answer(self.random.choice([Button.Discard, Button.Discard, Button.Cancel, Button.Save]))
        self.random.choices(self._actions, self._weights)[0]()
        self.ledger.removing = False
        pause(self.random.choice([0, 0, 1, 5]))
        assert [ledger.losses for ledger in self.ledgers] == [[], []]
