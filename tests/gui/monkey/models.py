"""Actions in the Model view."""

from driving import LEFT, pause, until
from PySide6.QtTest import QTest

from descentlab_gui.views.model.profiler.cells import Traces
from descentlab_gui.views.model.view import PAGES
from monkey.controls import TEXTS, Controls


class Models(Controls):
    def autofit_twice(self):
        for _ in range(2):
            self.lab.window.commands.autofit.trigger()
            pause(self.random.choice([0, 30, 150]))
            self.lab.window.commands.stop.trigger()
            until(lambda: not self.lab.window.long_tasks.searching.busy)

    def formula(self):
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        if view.isVisible() and view.tabs.isTabVisible(PAGES.index("Formula")):
            view.tabs.setCurrentIndex(PAGES.index("Formula"))
            view.page("Formula").copy.click()

    def profile(self):
        """Drags in a trace, and then works the card beside it."""
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        view.tabs.setCurrentIndex(PAGES.index("Inputs"))
        pause(30)
        if traces := self.any_of(Traces):
            start, end = (traces.rect().center() * self.random.uniform(0, 2.2) for _ in range(2))
            QTest.mousePress(traces, LEFT, pos=start)
            QTest.mouseMove(traces, end)
            QTest.mouseRelease(traces, LEFT, pos=end)
            page = view.page("Inputs")
            page.sides.setCurrentIndex(self.random.choice([i for i in range(3) if page.sides.isTabVisible(i)]))
            for _ in range(3):
                self.random.choice([self.pick, self.type, self.click])()
                self.ledger.removing = False
            if page.best.isVisible():
                page.best.find_button.click()

    def type_future(self):
        self.lab.window.show_view("Model")
        view = self.lab.window.view("Model")
        if view.tabs.isTabVisible(PAGES.index("Forecast")):
            view.tabs.setCurrentIndex(PAGES.index("Forecast"))
            pause(30)
            if (grid := view.page("Forecast").future).isVisible():
                grid.cells.setData(grid.cells.index(0, 0), self.random.choice(TEXTS))
                if self.random.random() < 0.3:
                    view.page("Forecast").enlarge.click()
