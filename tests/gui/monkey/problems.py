"""Actions that change what is minimised, or where it starts."""

import numpy as np
from driving import LEFT, pause
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QSlider

from descentlab.data.column_formula import quoted
from descentlab.data.patterns import SHAPES
from descentlab.problems.landscapes import LANDSCAPES
from descentlab.project.equation_setup import usable_columns
from descentlab.project.examples import EXAMPLES
from monkey.controls import Controls

FORMULAS = (
    "x^2 - y^2",
    "log(x)",
    "1/x + sqrt(y)",
    "a^2 + b^4 + a*c + c^2",
    "x +",
    "exp(x*y)",
    "0*x",
    "sqrt(-1 - x^2 - y^2)",
)
EQUATIONS = "a*{0}^b", "a + b*{0} + c*sin(d*{1})", "a*b*{0}", "{0}", "k*{1}", "a*log(-abs({0}))", "a*{0}q", "a +"


class Problems(Controls):
    def equation(self):
        window = self.lab.window
        window.commands.equation.trigger()
        form = window.setup.equation
        if self.lab.workspace.setup.equation and (columns := usable_columns(self.lab.workspace.setup)):
            form.text.setText(self.random.choice(EQUATIONS).format(quoted(columns[0]), quoted(columns[-1])))
            form.text.editingFinished.emit()
            if form.problem:
                form.text.setText(self.lab.workspace.setup.equation.text)
                form.text.editingFinished.emit()
            window.commands.train.trigger()

    def function(self):
        setup = self.lab.window.setup
        setup.source.choose("function")
        setup.source.activated.emit(setup.source.currentIndex())
        setup.function.choice.choose(self.random.choice([*LANDSCAPES, "typed", "typed", "quadratic"]))
        setup.function.choice.activated.emit(setup.function.choice.currentIndex())
        if setup.function.choice.value == "typed":
            setup.function.formula.setText(self.random.choice(FORMULAS))
            setup.function.formula.editingFinished.emit()
        pause(40)
        self.plot()

    def drag_start(self):
        """Something else may happen before the hand lets go."""
        self.lab.window.show_view("Training")
        plot = self.lab.window.training.ground
        if starts := next((mark for mark in plot.picture.marks if mark.name == "start"), None):
            viewport = plot.canvas.widget.viewport()
            place = [
                self.random.choice(np.nan_to_num(along).clip(-1e3, 1e3).tolist()) for along in (starts.x, starts.y)
            ]
            if plot.canvas.is_in_plot(spot := self.lab.spot(plot, *place)):
                QTest.mousePress(viewport, LEFT, pos=spot)
                self._while_held(
                    lambda: QTest.mouseMove(viewport, viewport.rect().center() * self.random.uniform(0, 2))
                )
                QTest.mouseRelease(viewport, LEFT, pos=spot)

    def drag_slider(self):
        if slider := self.any_of(QSlider):
            slider.setSliderDown(True)
            self._while_held(lambda: slider.setValue(self.random.randint(0, slider.maximum())))
            slider.setSliderDown(False)

    def _while_held(self, move):
        for _ in range(3):
            self.random.choices([move, self.command], [9, 1])[0]()
            pause(self.random.choice([0, 20]))

    def generate(self):
        self.lab.window.loader.use_built_in(self.random.choice(list(SHAPES)))

    def edit_points(self):
        self.lab.window.show_view("Training")
        fit = self.lab.window.training.fit
        if tools := [tool for tool in fit.tools.findChildren(QAbstractButton) if tool.isVisible()]:
            self.random.choice(tools).click()
            for _ in range(self.random.randint(1, 3)):
                spot = QPoint(self.random.randrange(fit.canvas.width()), self.random.randrange(fit.canvas.height()))
                self.random.choice([QTest.mouseClick, QTest.mouseDClick])(fit.canvas.widget.viewport(), LEFT, pos=spot)

    def example(self):
        self.lab.window.commands.examples[self.random.choice(EXAMPLES)].trigger()
        pause(self.random.choice([0, 100]))
        self.lab.window.long_tasks.stop()  # A whole race would take seconds.
