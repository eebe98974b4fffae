"""The Setup panel. The kind of problem says which of its sections are shown."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QFrame, QLayout, QToolButton, QWidget

from descentlab.common.options import Options, option
from descentlab.common.wording import counted
from descentlab.data.dataset import Dataset
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_classes, with_series
from descentlab.optimise.catalogue import choose
from descentlab.problems.landscapes import Rosenbrock
from descentlab.problems.network_fit import fit_of
from descentlab.project.setup import BUILT_IN, built_in_settings
from descentlab_gui.files.loading import Loader
from descentlab_gui.panels.equation_form import EquationForm
from descentlab_gui.panels.function_form import FunctionForm, use_function
from descentlab_gui.panels.pattern_form import PatternForm
from descentlab_gui.panels.stopping_form import StoppingForm
from descentlab_gui.state.equations import FIT_AN_EQUATION, can_fit_equation, use_equation, use_network
from descentlab_gui.state.kinds import Section
from descentlab_gui.state.target_kinds import ONLY_FOR_NUMBERS, may_be_either
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.decisions import automatic_choices
from descentlab_gui.widgets.controls import Caption, Choice, ElidedLabel, IconButton, Notice, button, link
from descentlab_gui.widgets.forms.method_chooser import MethodChooser
from descentlab_gui.widgets.forms.options_form import OptionsForm
from descentlab_gui.widgets.layout import boxed, column, row, side_page
from descentlab_gui.widgets.looks import label, named, styled
from descentlab_gui.widgets.wording import tip

_OTHER_SOURCES = {"open": "Open a file…", "paste": "Paste a table", "formula": "Type a formula…"}
_FUNCTION = {"function": "Minimise a function"}
_LONGEST_NAME = 29  # A target's name with more letters is cut, so that the summary stays short.


@dataclass(frozen=True, kw_only=True)
class _Seeding(Options):
    seed: int = option(
        0, "Seed", "Decides the starting weights and any batches. The same seed gives the same run.", low=0, high=2**32
    )


class SetupPanel(QFrame):
    def __init__(self, workspace: Workspace, loader: Loader) -> None:
        super().__init__()
        self.setAccessibleName("Setup")
        self._workspace = workspace
        self._loader = loader
        self.source = Choice(
            "Data",
            "A built-in data set with settings that suit it, your own table, or a function with no data.",
            {},
            self._choose_source,
            width=8,
        )
        self.open = button("Open…", "Open a table of your own, such as a spreadsheet or a CSV file.", loader.browse)
        self.summary = Caption(least_lines=2)
        self.columns = styled(named(QToolButton(), "Columns", "See the table, and choose inputs and targets."), "link")
        self.columns.clicked.connect(lambda: workspace.view_wanted.emit("Data"))
        self.recipe = OptionsForm("data", self._use_recipe)
        self.pattern = PatternForm(workspace)
        self.function = FunctionForm(workspace)
        self.equation = EquationForm(workspace)
        self.to_equation = link("Fit an equation instead", FIT_AN_EQUATION, lambda: use_equation(workspace))
        to_network = link("Use a network", "Go back to the network's settings.", lambda: use_network(workspace))
        self.architecture = OptionsForm("network", lambda value: workspace.configure(architecture=value))
        self.seeding = OptionsForm("seed", lambda value: workspace.configure(seed=value.seed))
        self.shape = ElidedLabel("muted")
        self.method = MethodChooser("Optimiser", lambda key: workspace.configure(optimiser=choose(key)))
        self.help = IconButton("help", "Explain this method (F1)", lambda: workspace.help_wanted.emit(""))
        self.optimiser = OptionsForm("optimiser", lambda value: workspace.configure(optimiser=value))
        self.stopping = StoppingForm(workspace)
        self.forms = self.recipe, self.architecture, self.seeding, self.optimiser, self.stopping
        self.notices = {section: Notice() for section in ("data", "function", "network", "equation", "optimiser")}
        self._heading = label("Data", "heading")
        source = column(row(self._heading, None, self.columns), row((self.source, 1), self.open, gap=4), gap=5)
        method = row((self.method, 1), self.help, gap=4)
        network = self.seeding, self.architecture, self.notices["network"]
        self._sections: dict[Section, QWidget] = {
            "data": boxed(column(self.pattern, self.summary, self.notices["data"], self.recipe, gap=5)),
            "function": boxed(column(self.function, self.notices["function"], gap=5)),
            "network": _section("Network", self.shape, *network, row(self.to_equation, None)),
            "equation": _section("Equation", to_network, self.equation, self.notices["equation"]),
            "optimiser": _section("Optimiser", None, method, self.notices["optimiser"], self.optimiser),
            "stopping": _section("Stop at", None, self.stopping),
        }
        data, function, *others = self._sections.values()
        problem = column(source, data, function, gap=5)
        self.setLayout(column(side_page(problem, *others, gap=9)))
        self.method.problem_changed.connect(self._show_problems)
        workspace.changed.connect(self.refresh)
        self.refresh()

    @property
    def problem(self) -> str:
        """Why a field's text has not been taken, if one has not."""
        forms = self.pattern, self.function, self.equation, *self.forms
        problems = [*(form.problem for form in forms if form.isVisibleTo(self)), self.method.problem]
        return next(filter(None, problems), "")

    def refresh(self) -> None:
        workspace = self._workspace
        setup = self._workspace.setup
        built_ins = {key: built_in_settings(key)["title"] for key in BUILT_IN}
        chosen = "function" if setup.source.function else setup.source.built_in or "own"
        own = {"own": setup.source.table.name} if chosen == "own" else {}
        self.source.offer(built_ins | own | _OTHER_SOURCES | _FUNCTION)
        self.source.choose(chosen)
        values = setup.recipe, setup.architecture, _Seeding(seed=setup.seed), setup.optimiser, setup.stopping
        for form, value in zip(self.forms, values, strict=True):
            form.show_value(value)
        self.pattern.refresh()
        self.function.refresh()
        self.equation.refresh()
        self._suit_kind()
        self.architecture.hide_settings(ONLY_FOR_NUMBERS if setup.recipe.classes else set())
        self.recipe.hide_settings(set() if may_be_either(setup.source.table, setup.recipe) else {"classes"})
        if self.method.key != setup.optimiser.key:
            self.method.show_key(setup.optimiser.key)
        if not workspace.nearly_ready:
            self._show_problems()
            self._summarise()

    def _suit_kind(self) -> None:
        kind = self._workspace.kind
        self._heading.setText(kind.heading)
        self.columns.setVisible("Data" in kind.views)
        for name, section in self._sections.items():
            section.setVisible(name in kind.sections)
        self.to_equation.setVisible(can_fit_equation(self._workspace) and not self._workspace.setup.source.built_in)
        self.recipe.setVisible("network" in kind.sections)
        for form in (self.optimiser, self.stopping):
            form.hide_settings(kind.unused_settings)

    def _summarise(self) -> None:
        workspace = self._workspace
        setup = workspace.setup
        dataset = workspace.dataset
        preview = workspace.preview
        if setup.equation:
            dataset = fit_of(preview).dataset if preview else None
        if dataset:
            self.summary.say(_summary(dataset))
        else:
            self.summary.say("Preparing…" if workspace.preparing else "")
        self.recipe.show_automatic(automatic_choices(dataset))
        self.summary.setToolTip(tip(built_in_settings(key)["about"]) if (key := setup.source.built_in) else "")
        notes = len(setup.source.table.notes) + len(dataset.notes if dataset else ())
        self.columns.setText(f"Columns, {counted(notes, 'note')}" if notes else "Columns")
        self.shape.say(f"{preview.problem}, {counted(preview.problem.size, 'weight')}" if preview else "")

    def _show_problems(self) -> None:
        problems = self._workspace.problems | ({"optimiser": self.method.problem} if self.method.problem else {})
        if self._workspace.setup.equation:  # It has rows of its own, and its form points at any slip in its text.
            problems |= {"data": ""} | ({"equation": ""} if self.equation.problem else {})
        for section, notice in self.notices.items():
            notice.say(problems.get(section, ""))

    def _use_recipe(self, recipe: Recipe) -> None:
        setup = self._workspace.setup
        if recipe.classes != setup.recipe.classes:
            recipe = with_classes(setup.source.table, recipe, recipe.classes)
        elif recipe.series != setup.recipe.series:
            recipe = with_series(setup.source.table, recipe)
        self._workspace.configure(recipe=recipe)

    def _choose_source(self, key: Any) -> None:
        if key in BUILT_IN:
            self._loader.use_built_in(key)
        elif key == "open":
            self._loader.browse()
        elif key == "paste":
            self._loader.paste()
        elif key == "formula":
            self._loader.use_formula()
        elif key == "function" and not self._workspace.setup.source.function:
            self._loader.job.cancel()
            earlier = [source.function for source in self._workspace.project.sources() if source.function]
            use_function(self._workspace, earlier[-1].landscape if earlier else Rosenbrock())
        self.refresh()


def _section(title: str, aside: QWidget | None, *parts: QWidget | QLayout) -> QWidget:
    header = row(label(title, "heading"), None)
    if aside:
        header.addWidget(aside)
    return boxed(column(header, *parts, gap=5))


def _summary(dataset: Dataset) -> str:
    split = dataset.split
    uses = [f"{counted(len(split.training), 'row')} train"]
    for rows, use in ((split.validation, "validate"), (split.test, "test")):
        if len(rows):
            uses.append(f"{len(rows):,} {use}")
    weighted = "" if dataset.weights is None else " Rows are weighted."
    return f"{_targets_in_brief(dataset)} from {_inputs_in_brief(dataset)}. For Train, {', '.join(uses)}.{weighted}"


def _inputs_in_brief(dataset: Dataset) -> str:
    """An input is a column, as in the Data view. Its own lags and its categories each give a network a number."""
    targets = {target.column for target in dataset.targets}
    columns = [variable.column for variable in dataset.inputs if not variable.gives_season]
    counts = {"lag": sum(column in targets for column in columns), "input": len(set(columns) - targets)}
    words = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    numbers = sum(len(variable.features) for variable in dataset.inputs)
    return words if numbers == sum(counts.values()) else f"{words}, which a network takes as {numbers:,} numbers"


def _targets_in_brief(dataset: Dataset) -> str:
    if len(dataset.targets) > 1:
        return counted(len(dataset.targets), "target")
    name = dataset.targets[0].name
    brief = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
    return f"{brief} ({len(dataset.classes)} classes)" if dataset.classes else brief
