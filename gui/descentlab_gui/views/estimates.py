"""A fitted equation's parameters with their standard errors, and what is doubtful in them."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame

from descentlab.common.wording import counted
from descentlab.model.parameter_table import HEADINGS, about_the_fit, parameter_rows
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import ElidedLabel, Notice, link
from descentlab_gui.widgets.equation_label import EquationLabel
from descentlab_gui.widgets.layout import boxed, column, row, scrolling, scrolling_beside_gutter
from descentlab_gui.widgets.looks import label, styled
from descentlab_gui.widgets.tables import ResultTable

if TYPE_CHECKING:
    from descentlab.model.model import Model

_EXPLANATIONS = (
    "",
    "In the data's own units.",
    "How much the value would differ with other rows like these, if the equation is right.",
    "It holds the true value in 95% of such fits.",
)


class Estimates(QFrame):
    def __init__(self, workspace: Workspace, is_large: bool) -> None:
        """A large one has the equation too, and the notes on the rows."""
        super().__init__()
        styled(self, "card")
        self._workspace = workspace
        self._is_large = is_large
        self._model: Model | None = None
        self.title = ElidedLabel("title")
        self.copy = link("Copy", "Copy the parameters with all their digits, for a spreadsheet.", self._copy)
        self.copy.setAccessibleName("Copy the parameters")
        self.typeset = EquationLabel(1.5)
        self.doubts = Notice()
        self.table = ResultTable("Parameters", dict(zip(HEADINGS, _EXPLANATIONS, strict=True)))
        self.about = label(look="muted", wrap=True)
        # A small card has room for little but the table, so its doubts follow it, and its title tells of them.
        parts = (self.doubts, self.table) if is_large else (self.table, self.doubts)
        body = column(self.typeset, *parts, self.about, None, gap=6)
        area = scrolling_beside_gutter(boxed(body)) if is_large else scrolling(boxed(body))
        self.setLayout(column(row((self.title, 1), self.copy), (area, 1), margin=10, gap=6))
        self.show_nothing("")

    def show_nothing(self, reason: str) -> None:
        self._model = None
        self.title.say("Parameters")
        self.about.setText(reason)
        for part in (self.copy, self.typeset, self.doubts, self.table):
            part.hide()

    def show_model(self, model: "Model", whose: str = "") -> None:
        fitted = model.equation
        assert fitted is not None
        self._model = model
        below = f": {counted(len(fitted.doubts), 'warning')} below" if fitted.doubts and not self._is_large else ""
        self.title.say((f"Parameters of {whose}" if whose else "Parameters") + below)
        self.typeset.show_equation(fitted.equation if self._is_large else None)
        self.doubts.say("\n".join(fitted.doubts))
        rows = parameter_rows(fitted)
        figures = zip(rows, fitted.values.tolist(), strict=True)
        self.table.show_rows([[name, *((text, value) for text in texts)] for (name, *texts), value in figures])
        self.table.setFixedHeight(self.table.height_for(len(rows)))
        self.table.give_room_to(0)  # A shortened name can still be read, and a shortened number cannot.
        for part in (self.copy, self.table):
            part.setVisible(bool(rows))
        on_rows = [note for note in model.notes if note not in fitted.doubts]
        self.about.setText(" ".join([about_the_fit(fitted), *on_rows]))

    def _copy(self) -> None:
        if self._model and (fitted := self._model.equation):
            lines = ["Parameter\tValue\tStandard error"]
            lines += [f"{each.name}\t{each.value!r}\t{each.error!r}" for each in fitted.estimates()]
            QGuiApplication.clipboard().setText("\n".join(lines) + "\n")
            self._workspace.tell("Copied the parameters.")
