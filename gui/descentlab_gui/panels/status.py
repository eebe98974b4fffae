"""The status bar: one sentence on what is happening, and the progress of a reading or an animation."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from descentlab.common.wording import number
from descentlab_gui.files.animations import Animator
from descentlab_gui.files.loading import Loader
from descentlab_gui.state.long_tasks import LongTasks
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import ElidedLabel
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.looks import named, styled


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, long_tasks: LongTasks, loader: Loader, animator: Animator) -> None:
        super().__init__()
        self._workspace = workspace
        self._long_tasks = long_tasks
        self._loader = loader
        self._animator = animator
        self.sentence = ElidedLabel()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setMaximumWidth(180)
        self.cancel = styled(named(QToolButton(), "Cancel reading"), "link")
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(lambda: loader.job.cancel() if loader.job.busy else animator.cancel())
        animator.progressed.connect(self.refresh)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.sentence, 1)
        self.addPermanentWidget(self._progress)
        self.addPermanentWidget(self.cancel)
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self.refresh)
        loader.began.connect(self._timer.start)
        loader.job.idle.connect(self.refresh)
        workspace.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        reading = self._loader.job.busy and self._timer.isActive()
        animator = self._animator
        self._progress.setVisible(reading or animator.job.busy)
        self.cancel.setVisible(reading or animator.job.busy)
        self.cancel.setAccessibleName("Cancel reading" if reading else "Cancel the animation")
        self._progress.setValue(round(100 * (self._loader.share if reading else animator.share)))
        if reading:
            self.sentence.say(f"Reading {self._loader.name}…")
        else:
            making = f"Making {animator.path.name}…" if animator.job.busy else ""
            self.sentence.say(self._workspace.message or making or self._state())
        if not self._loader.job.busy:
            self._timer.stop()

    def retheme(self) -> None:
        self.reformat()  # Qt measures the height that the parts need only here.

    def _state(self) -> str:
        workspace = self._workspace
        entry = self._workspace.selected
        if workspace.runner.runs:
            paused = f"Paused at epoch {workspace.runner.runs[0].epochs:,}. Take one epoch, continue or stop."
            return "Training…" if workspace.runner.running else paused
        if self._long_tasks.busy:
            return "Racing…" if self._long_tasks.racing.busy else "Auto-fit is searching. Stop keeps the best so far."
        if entry:
            gauge = workspace.gauge_of(entry.run)
            return f"{entry.run.stop_reason} {gauge.measure.name} {number(gauge.training(entry.run))}."
        if workspace.preparing and not workspace.nearly_ready:
            return "Preparing the data…"
        if workspace.kind.ready and not (workspace.problems or self._long_tasks.example_is_next):
            return in_local_keys(workspace.kind.ready)
        if not (workspace.problems or workspace.setup.source.table.textbook):
            return in_local_keys(
                "Ready. Press Auto-fit (F9) for the best model, or Train (F5) for the network in Setup."
            )
        ready = "run the example" if self._long_tasks.example_is_next else "train"
        hint = in_local_keys(f"Ready. Press F5 to {ready}, or drop a table on this window.")
        return next(iter(workspace.problems.values()), hint)
