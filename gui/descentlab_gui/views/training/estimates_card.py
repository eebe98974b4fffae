"""The parameters of the selected run of an equation, once it stands still."""

from descentlab.problems.equation.fit import EquationFit
from descentlab_gui.state.jobs import Job
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.estimates import Estimates
from descentlab_gui.widgets.keys import in_local_keys


class EstimatesCard(Estimates):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, is_large=False)
        self._job = Job(self)
        self._shown: object = ()

    def refresh(self) -> None:
        workspace = self._workspace
        entry = workspace.selected
        is_ready = entry and isinstance(entry.run.problem, EquationFit) and entry.run.history.length
        wanted = (entry, entry.run.kept_epoch) if entry and is_ready and not workspace.runner.running else None
        if (wanted, workspace.runner.running) == self._shown:
            return
        self._shown = wanted, workspace.runner.running
        self._job.cancel()
        self.show_nothing(
            "Fitting…" if wanted or workspace.runner.running else in_local_keys("Press Train (F5) to fit them.")
        )
        if entry and wanted:
            self._job.start(lambda _: entry.run.model, lambda model: self.show_model(model, f"run {entry.number}"))
