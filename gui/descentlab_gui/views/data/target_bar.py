"""The bar at the top of the Data view: what is predicted from what, and the button that starts Auto-fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from descentlab.common.wording import counted
from descentlab.data.dataset import Dataset
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_classes, with_target
from descentlab_gui.state.equations import FIT_AN_EQUATION, can_fit_equation, use_equation
from descentlab_gui.state.target_kinds import may_be_either
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import Choice, ElidedLabel, Notice, button, link
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import column, row
from descentlab_gui.widgets.looks import label, styled

_WIDEST_TARGET = 400
_NOT_ONE_COLUMN = ""  # Stands in the list for no target, or for several. No column has this name.


class TargetBar(QFrame):
    def __init__(self, workspace: Workspace, autofit: QAction) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace = workspace
        self._autofit = autofit
        explanation = "The column to predict. To predict several, give each the role Target in the list of columns."
        self.target = Choice("Target", explanation, {}, self._choose, width=6)
        self.kind = label(look="title")
        self.inputs = ElidedLabel("title")
        self.to_classes = link(
            "Predict classes instead", "Take each value for a class, and give its probability.", self._switch
        )
        self.to_number = link(
            "Predict a number instead", "Take the values for amounts, and predict those between them too.", self._switch
        )
        self.fit = button(
            "Auto-fit", in_local_keys("Search for the best model of this data. (F9)"), autofit.trigger, "primary"
        )
        self.fit.setAccessibleName("Auto-fit this table")
        self.equation = link("Fit an equation", FIT_AN_EQUATION, lambda: use_equation(workspace))
        self.problem = Notice()
        words = row(self.kind, self.inputs, gap=4)
        sentence = row(label("Predict", "title"), self.target, words, self.to_classes, self.to_number, None, self.fit)
        sentence.insertWidget(sentence.count() - 1, self.equation)
        sentence.setContentsMargins(4, 0, 0, 0)
        self.setLayout(column(sentence, self.problem, margin=6, gap=6))
        autofit.enabledChanged.connect(self._enable)

    def refresh(self) -> None:
        workspace = self._workspace
        recipe = workspace.setup.recipe
        given = list(zip(workspace.setup.source.table.columns, recipe.roles, strict=True))
        targets = [each.name for each, role in given if role == "target"]
        offered = {each.name: each.name for each, role in given if each.kind != "time" or role == "target"}
        if len(targets) != 1:
            offered = {_NOT_ONE_COLUMN: counted(len(targets), "target") if targets else "Choose a column"} | offered
        self.target.offer(offered)
        self.target.choose(targets[0] if len(targets) == 1 else _NOT_ONE_COLUMN)
        text_width = self.fontMetrics().size(Qt.TextFlag.TextSingleLine, self.target.currentText()).width()
        self.target.setMinimumWidth(min(text_width + 40, _WIDEST_TARGET))
        self.inputs.say(f"from {_inputs_in_words(recipe)}")
        may_switch = may_be_either(workspace.setup.source.table, recipe)
        self.to_classes.setVisible(may_switch and not recipe.classes)
        self.to_number.setVisible(may_switch and recipe.classes)
        self.equation.setVisible(can_fit_equation(workspace))
        self.kind.setText(_kind_in_words(recipe, workspace.dataset))
        if not workspace.nearly_ready:
            self.problem.say(workspace.problems.get("data", ""))
            self._enable()

    def _enable(self) -> None:
        self.fit.setEnabled(self._autofit.isEnabled() and "data" not in self._workspace.problems)

    def _switch(self) -> None:
        setup = self._workspace.setup
        self._workspace.configure(recipe=with_classes(setup.source.table, setup.recipe, not setup.recipe.classes))

    def _choose(self, name: str) -> None:
        setup = self._workspace.setup
        # Another table may have arrived since the list was filled.
        if any(each.name == name for each in setup.source.table.columns):
            self._workspace.configure(recipe=with_target(setup.source.table, setup.recipe, setup.source.table[name]))


def _kind_in_words(recipe: Recipe, dataset: Dataset | None) -> str:
    if recipe.classes:
        return f"as {len(dataset.classes)} classes" if dataset else "as classes"
    return {0: "", 1: "as a number"}.get(recipe.roles.count("target"), "as numbers")


def _inputs_in_words(recipe: Recipe) -> str:
    count = recipe.roles.count("input")
    if not recipe.series:
        return counted(count, "input")
    whose = "their" if recipe.roles.count("target") > 1 else "its"
    past = f"{whose} own past"
    if recipe.lags:
        past = f"{whose} last value" if recipe.lags == 1 else f"{whose} last {recipe.lags:,} values"
    return f"{past} and {counted(count, 'input')}" if count else past
