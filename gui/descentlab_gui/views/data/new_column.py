"""The form that adds a column from a formula."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from descentlab.common.errors import DataError
from descentlab.data.column_formula import quoted
from descentlab.data.expressions import FUNCTIONS
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import Choice, Notice, button
from descentlab_gui.widgets.layout import column, row
from descentlab_gui.widgets.looks import label, named

_FORMULA_HELP = (
    "Arithmetic on columns, such as Water / Cement or log([Age (day)]). A name of more than one word stands in "
    f"square brackets. It may use + - * / ^ < >, pi, e and these functions: {', '.join(FUNCTIONS)}."
)
_PROMPT = ""  # The first entry in the list of columns. No column has this name.


class NewColumnForm(QFrame):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.formula = named(QLineEdit(), "Column formula", _FORMULA_HELP)
        self.formula.setPlaceholderText("Formula, such as Water / Cement")
        self.name = named(QLineEdit(), "Column name", "Left empty, the column is named after its formula.")
        self.name.setPlaceholderText("Name (optional)")
        self.names = Choice(
            "Insert a column",
            "Puts its name in the formula, as does a click in the list of columns.",
            {},
            self.insert,
            8,
        )
        self.problem = Notice()
        add = button("Add", "Add the column to the table.", self._add, "primary")
        cancel = button("Cancel", "Close this form.", self._close)
        title = label("Add a column", "title")
        self.setLayout(column(title, self.formula, self.names, self.name, self.problem, row(add, cancel, None), gap=6))
        for field in (self.formula, self.name):
            field.returnPressed.connect(self._add)
            field.textEdited.connect(self.problem.hide)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.refresh()
        self.formula.setFocus()

    def refresh(self) -> None:
        if not self.isHidden():
            columns = self._workspace.setup.source.table.columns
            numbers = {each.name: each.name for each in columns if each.kind == "number"}
            self.names.offer({_PROMPT: "Insert a column…"} | numbers)

    def insert(self, name: str) -> None:
        if name != _PROMPT and self.isVisible():
            self.names.choose(_PROMPT)
            self.formula.insert(quoted(name))
            self.formula.setFocus()

    def _add(self) -> None:
        formula = self.formula.text()
        name = self.name.text().strip() or formula.lstrip("= ").replace("[", "").replace("]", "")
        try:
            setup = self._workspace.setup.with_column(name, formula)
        except DataError as error:
            self.problem.say(str(error))
            return
        self._workspace.edit(setup=setup)
        is_input = setup.recipe.roles[-1] == "input"
        role = "It is an input." if is_input else "It is ignored, since it is made from the target."
        self._workspace.tell(f"{setup.source.table.notes[-1]} {role}")
        self._close()

    def _close(self) -> None:
        self.formula.clear()
        self.name.clear()
        self.problem.say("")
        self.hide()
        self.closed.emit()
