"""What a report says. It describes the runs, the race and the model that it shows, each from its own settings.

Setup plays no part, since it may have changed since. Of the table it names only the columns that were used, and it
quotes no skipped line and no cell of another column, which may be private.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from descentlab import __version__
from descentlab.common.options import Family, Option, Options, declared
from descentlab.common.wording import counted, number
from descentlab.data.dataset import Dataset
from descentlab.data.recipe import ROLES
from descentlab.model.diagnostics import Assessment
from descentlab.problems.equation.fit import EquationFit
from descentlab.problems.function import Function
from descentlab.problems.network_fit import fit_of, network_of
from descentlab.project.project import Entry, SearchEntry
from descentlab.training.experiment import Experiment
from descentlab.training.measuring import Gauge
from descentlab_gui.files import equation_report, forecast_report, model_report
from descentlab_gui.files.model_report import ModelFindings
from descentlab_gui.files.report_page import bullets, heading, image, paragraph, plot, save_page, strong, table
from descentlab_gui.panels import runs
from descentlab_gui.state.kinds import EQUATION, FUNCTION
from descentlab_gui.state.target_kinds import ONLY_FOR_NUMBERS
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.compare.view import CompareView
from descentlab_gui.views.decisions import automatic_choices
from descentlab_gui.views.model.row_wording import use_of_rows
from descentlab_gui.views.pictures.fit import RunAtEpoch
from descentlab_gui.views.pictures.fit_forms import FormedPictures, forms_of, shows_one
from descentlab_gui.views.pictures.history import STEP_SIZES, HistoryPictures, watched_column
from descentlab_gui.views.training.curve import CurvePlot
from descentlab_gui.views.training.surface import SurfacePlot

Setting = tuple[str, str]


@dataclass(frozen=True)
class Contents:
    workspace: Workspace
    entries: list[Entry]  # The runs to describe, the selected one last.
    surface: SurfacePlot | CurvePlot
    compare: CompareView | None  # If it shows a race on the open data.
    model: ModelFindings | None


def write_report(path: Path, contents: Contents, own_pieces: Iterable[str]) -> None:
    """`own_pieces` are the person's answers and figures, which come first."""
    report = _Report(contents)
    names = report.table_names or [contents.workspace.setup.source.table.name]
    save_page(path, f"Descent Lab report: {', '.join(names)}", report.pieces(own_pieces))


class _Report:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._workspace = contents.workspace
        self._entries = sorted(contents.entries, key=lambda entry: entry.number)
        self._race = contents.compare.entry.race if contents.compare and contents.compare.entry else None
        experiments = [entry.run.experiment for entry in self._entries] + ([self._race.base] if self._race else [])
        self._datasets = [fit_of(each).dataset for each in experiments if each.problem.has_errors]
        self._function = next((each.problem for each in experiments if isinstance(each.problem, Function)), None)
        self._modelled = [contents.model.assessment.fitted_to] if contents.model else []
        self._datasets = list(dict.fromkeys([*self._modelled, *self._datasets]))
        self.table_names = list(dict.fromkeys(dataset.table.name for dataset in self._datasets))
        self.table_names += [self._function.landscape.name] if self._function else []

    def pieces(self, own_pieces: Iterable[str]) -> Iterator[str]:
        if name := self._workspace.project.worksheet.name.strip():
            yield strong(name)
        yield paragraph(f"{date.today():%d %B %Y}, version {__version__}".lstrip("0"))
        if notes := self._workspace.project.notes:
            yield heading("Notes") + paragraph(notes)
        yield from own_pieces
        if self._contents.model:
            yield from self._model(self._contents.model)
        for dataset in self._datasets[len(self._modelled) :]:
            yield from self._data(dataset)
            yield bullets(dataset.shared_notes)
        if self._function:
            landscape = self._function.landscape
            yield heading("Function") + paragraph(landscape.formula) + paragraph(landscape.about)
        if self._entries:
            yield from self._training()
        if self._contents.compare:
            yield from self._compared(self._contents.compare)

    def _name_of(self, dataset: Dataset) -> str:
        return f"Data {self._datasets.index(dataset) + 1}" if len(self._datasets) > 1 else "Data"

    def _data(self, dataset: Dataset) -> Iterator[str]:
        roles = zip(dataset.table.columns, dataset.recipe.roles, strict=True)
        used = [(column, role) for column, role in roles if role != "ignored"]
        known_units = {variable.column: variable.known_unit for variable in (*dataset.inputs, *dataset.targets)}
        units = [known_units.get(column.name, column.unit) for column, _ in used]
        cells = {
            "Column": [column.name for column, _ in used],
            "Role": [ROLES[role] for _, role in used],
            "Unit": [unit or "–" for unit in units],
            "Missing values": [f"{column.missing.sum():,}" for column, _ in used],
        }
        if not any(units):
            del cells["Unit"]
        columns = table(cells, zip(*cells.values(), strict=True))
        yield heading(self._name_of(dataset)) + paragraph(use_of_rows(dataset)) + columns

    def _preparation(self, dataset: Dataset, is_searched: bool = False) -> Setting:
        ignored = {"validation", "scaling", "test"} if is_searched else set()
        return self._name_of(dataset), _worded(dataset.recipe, ignored, automatic_choices(dataset))

    def _training(self) -> Iterator[str]:
        workspace = self._workspace
        headings = list(runs.columns([workspace.gauge_of(entry.run) for entry in self._entries], self._entries))
        rows = [runs.cells(workspace, entry) for entry in self._entries]
        if self._function:
            del headings[runs.HELD_OUT_COLUMN]
            for cells in rows:
                del cells[runs.HELD_OUT_COLUMN]
        yield heading("Training") + table(headings, rows)
        for entry in self._entries:
            yield heading(workspace.name_of(entry), 3) + self._run_settings(entry)
        on_top = self._contents.entries
        results = [
            RunAtEpoch(e.run, e.run.kept_epoch, e.run.flat_weights, workspace.name_of(e), e.colour, 2.0) for e in on_top
        ]
        leader = on_top[-1].run
        for output in range(0 if self._function else len(fit_of(leader).dataset.targets)):
            dataset = fit_of(leader).dataset
            forms = forms_of(dataset)
            for form, name in forms.items():
                title = f"Fit of {results[-1].name}" if shows_one(dataset, form) else "Fit"
                picture = FormedPictures().picture(dataset, results, output, form, live=False)
                yield plot(f"{title} ({name.lower()})" if len(forms) > 1 else title, picture)
        histories = HistoryPictures(workspace, still=True)
        histories.begin()
        yield plot(workspace.kind.progress[0], histories.error())
        yield plot("Gradient norm", histories.column("gradient_norm", "Length of g"))
        step_size = watched_column(leader)
        yield plot(STEP_SIZES[step_size], histories.column(step_size, STEP_SIZES[step_size]))
        surface = self._contents.surface
        if caption := surface.caption_for(leader):
            yield image(surface.figure) + paragraph(caption)

    def _run_settings(self, entry: Entry) -> str:
        experiment = entry.run.experiment
        unused = _without_effect(experiment)
        method = [] if self._workspace.project.hide_labels else [("Optimiser", _worded(experiment.optimiser, unused))]
        if self._function:
            settings = [("Start", self._function.in_words(entry.run.start, entry.run.start)), *method]
        elif isinstance(experiment.problem, EquationFit):
            settings = [*equation_report.settings(experiment.problem, experiment), *method]
        else:
            settings = [self._preparation(fit_of(experiment).dataset), *_network(experiment), *method]
        settings += [self._limits(experiment), ("Result", entry.run.stop_reason or "Not yet ended.")]
        return table(("Group", "Settings"), settings)

    def _limits(self, experiment: Experiment) -> Setting:
        gauge = Gauge.of(experiment.problem, self._workspace.project.error_measure)
        goal = gauge.goal(experiment)
        reached = "" if goal is None else f"Error goal: {gauge.measure.name_in_text} {number(goal, 6)}; "
        return "Stop at", reached + _worded(experiment.stopping, {"goal", *_without_effect(experiment)})

    def _compared(self, compare: CompareView) -> Iterator[str]:
        race = self._race
        assert race is not None and compare.entry is not None
        yield heading(f"Race over {counted(len(race.seeds), 'seed')}")
        if len(race.results) < len(race.heats):
            yield paragraph(f"Only {len(race.results):,} of its {len(race.heats):,} runs were made.")
        given = _random_starts(self._function) if self._function else self._preparation(fit_of(race.base).dataset)
        settings = [given, ("Seeds", f"{race.seeds[0]} to {race.seeds[-1]}")]
        if isinstance(race.base.problem, EquationFit):
            settings[:1] = equation_report.settings(race.base.problem, race.base)
        elif not self._function and any(entrant.variant is None for entrant in race.entrants):
            settings.append(("Network", _worded(network_of(race.base).architecture, _without_effect(race.base))))
        settings.append(self._limits(race.base))
        for entrant, name in zip(race.entrants, compare.entry.names, strict=True):
            own = [entrant.optimiser, *([entrant.variant] if entrant.variant else [])]
            settings.append((name, "; ".join(_worded(each, _without_effect(race.base)) for each in own)))
        yield table(("Group", "Settings"), settings)
        yield plot("Race", compare.plot.picture)
        shown = [i for i in range(compare.table.columnCount()) if not compare.table.isColumnHidden(i)]
        headings = [compare.table.headerItem().text(i) for i in shown]
        yield paragraph(compare.caption.text())
        yield table(headings, [[row.text(i) for i in shown] for row in compare.table.rows])

    def _model(self, findings: ModelFindings) -> Iterator[str]:
        assessment = findings.assessment
        owner = findings.offered.owner
        yield from model_report.summary(findings)
        yield from equation_report.pieces(findings.shown)
        if findings.forecast:
            yield from forecast_report.pieces(findings.forecast, findings.shown)
        if findings.shown.is_own_data:
            yield from self._data(assessment.fitted_to)
        for section in (model_report.decisions, model_report.error, model_report.effects, model_report.valid_range):
            yield from section(findings)
        yield from model_report.formula(findings)
        if isinstance(owner, SearchEntry):
            settings = [self._preparation(assessment.dataset, is_searched=True), *_search(owner, assessment)]
            yield heading("How it was fitted") + table(("Group", "Settings"), settings)
        elif isinstance(owner, Entry) and owner not in self._entries:
            yield heading("How it was fitted") + self._run_settings(owner)


def _without_effect(experiment: Experiment) -> Iterable[str]:
    if isinstance(experiment.problem, Function):
        return FUNCTION.unused_settings
    if isinstance(experiment.problem, EquationFit):
        return EQUATION.unused_settings
    return ONLY_FOR_NUMBERS if fit_of(experiment).dataset.classes else ()


def _random_starts(function: Function) -> Setting:
    ranges = zip(function.variables, function.region.tolist(), strict=True)
    return "Starts", "at random, with " + ", ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in ranges)


def _network(experiment: Experiment) -> list[Setting]:
    architecture = network_of(experiment).architecture
    unused = _without_effect(experiment)
    if experiment.start is None:
        return [("Network", f"{_worded(architecture, unused)}; Seed: {experiment.seed}")]
    settings = [("Network", _worded(architecture, {"initial", "spread", *unused}) + "; started from given weights")]
    if names := [experiment.problem.parameter_name(index) for index in experiment.free]:
        settings.append(("Trained", f"only the weights {', '.join(names)}"))
    return settings


def _search(entry: SearchEntry, assessment: Assessment) -> list[Setting]:
    search = entry.search
    model = assessment.model
    ending = "finished" if search.finished else "was stopped"
    shapes = [f"{network} {network.activation}" for network, _ in model.members if len(network.sizes) > 2]
    linear = len(model.members) - len(shapes)
    members = [f"{shapes.count(shape)} × {shape}" for shape in dict.fromkeys(shapes)]
    searched = "Auto-fit", f"Seed: {search.seed}; it {ending} after {counted(len(search.trials), 'trial')}"
    if not model.members:
        return [searched, ("Networks", f"none: the model is the {model.summary} alone")]
    return [
        searched,
        ("Networks", ", ".join([*members, *([f"{linear} × linear"] if linear else [])])),
        ("Weights", number(sum(member.network.n_weights for member in model.members))),
    ]


def _worded(options: Options, left_out: Iterable[str] = (), automatic: Mapping[str, str] | None = None) -> str:
    unused = {*options.unused(), *left_out}
    used = [setting for setting in declared(type(options)) if setting.name not in unused]
    values = {setting.name: _value(setting, getattr(options, setting.name)) for setting in used}
    values |= {name: f"automatic ({outcome})" for name, outcome in (automatic or {}).items() if outcome}
    parts = [f"{setting.label}: {values[setting.name]}" for setting in used]
    return "; ".join([options.title, *parts] if isinstance(options, Family) else parts)


def _value(setting: Option, value: Any) -> str:
    if isinstance(value, Options):
        return _worded(value)
    if value is None or value == ():
        return setting.blank
    if setting.kind is bool:
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if setting.kind is tuple else (setting.choices or {}).get(value, str(value))
