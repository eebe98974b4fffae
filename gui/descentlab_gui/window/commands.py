"""The menus and the toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QWidget

from descentlab.project.examples import EXAMPLES, example, guide_of
from descentlab_gui.files.documents import saved_at
from descentlab_gui.state.equations import can_fit_equation, use_equation
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.controls import Choice
from descentlab_gui.widgets.keys import AUTOFIT, STOP, TRAIN, shortcuts
from descentlab_gui.widgets.looks import label, styled
from descentlab_gui.widgets.wording import tip, unmarked
from descentlab_gui.window.presenting import Presenting

if TYPE_CHECKING:
    from descentlab_gui.window.main_window import MainWindow

VIEWS = ("Training", "Compare", "Step", "Model", "Data")


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._workspace = window.workspace
        self._long_tasks = window.long_tasks
        self._icons: dict[QAction, str] = {}
        self._views: dict[str, QAction] = {}
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._train_menu(bar.addMenu("&Train"))
        self._view_menu(bar.addMenu("&View"))
        help_menu = bar.addMenu("&Help")
        self._add(help_menu, "This &method", "F1", partial(window.show_help, ""))
        self._add(help_menu, "How to &choose", "", partial(window.show_help, "choosing"))
        self._add(help_menu, "Classes and the cross-&entropy", "", partial(window.show_help, "cross-entropy"))
        self._add(help_menu, "&About Descent Lab", "", partial(window.show_help, "about"))
        window.addToolBar(self._toolbar())
        self._workspace.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        workspace = self._workspace
        runner = self._workspace.runner
        self.train.setIconText("Run example" if self._long_tasks.example_is_next else "Train")
        self.pause.setEnabled(runner.running)
        self.step.setEnabled(not runner.running)
        self.stop.setEnabled(bool(runner.runs) or self._long_tasks.busy)
        self.continue_training.setEnabled(workspace.can_continue)
        self.autofit.setVisible("Model" in workspace.kind.views)
        for name, action in self._views.items():
            action.setVisible(name in workspace.kind.views)
        self.autofit.setEnabled(not self._long_tasks.searching.busy)
        self.equation.setVisible(can_fit_equation(workspace))
        self.reload.setEnabled(self._window.loader.can_reload)
        self.play.setEnabled(workspace.player.can_play)
        self.edit_guide.setText("Edit the &guide" if guide_of(workspace.project) else "Write a &guide")
        self.undo.setEnabled(workspace.can_undo)
        self.redo.setEnabled(workspace.can_redo)
        self.hide_labels.setChecked(workspace.project.hide_labels)

    def retheme(self) -> None:
        self._bar.setIconSize(QSize(16, 16) * theme.current().scale)
        self.presenting.refresh()
        for action, name in self._icons.items():
            action.setIcon(theme.icon(name, "#ffffff" if action is self.train else theme.current().accent_ink))

    def _add(
        self, menu: QMenu, text: str, keys: str, run: Callable[[], object], icon: str = "", explanation: str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(shortcuts(keys))
        action.triggered.connect(lambda: run())
        if icon:
            self._icons[action] = icon
            action.setIconVisibleInMenu(False)
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tip(f"{explanation} ({key})"))
        return action

    def _settled(self, run: Callable[[], object]) -> Callable[[], object]:
        return partial(self._window.when_settled, run)

    def _file_menu(self, menu: QMenu) -> None:
        window = self._window
        documents = self._window.documents
        self.new = self._add(menu, "&New project", "Ctrl+N", documents.new)
        self.open = self._add(menu, "&Open…", "Ctrl+O", documents.browse)
        self.reload = self._add(menu, "Re&load the data file", "Ctrl+Shift+R", window.loader.reload)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list(recent, documents.recent, lambda path: path.name, documents.open))
        kept = menu.addMenu("Restore &unsaved work")
        kept.aboutToShow.connect(
            lambda: self._list(kept, documents.autosave.left_behind(), saved_at, documents.restore)
        )
        examples = menu.addMenu("&Examples")
        self.gallery = self._add(
            examples, "&Gallery…", "Ctrl+L", self._show_gallery, "examples", "Choose an example from its picture."
        )
        self.gallery.setIconText("Examples")
        examples.addSeparator()
        self.examples = {
            name: self._add(examples, example(name).title, "", partial(documents.open_example, name))
            for name in EXAMPLES
        }
        menu.addSeparator()
        self.save = self._add(menu, "&Save project", "Ctrl+S", partial(self._save, choose=False))
        self._add(menu, "Save project &as…", "Ctrl+Shift+S", partial(self._save, choose=True))
        self.report = self._add(menu, "Save re&port…", "Ctrl+P", self._settled(window.handouts.save_report))
        self.handout = self._add(menu, "Save &hand-out…", "", self._settled(window.handouts.save_handout))
        menu.addSeparator()
        self._add(menu, "&Quit", "Ctrl+Q", window.close)

    def _show_gallery(self) -> None:
        from descentlab_gui.window.gallery import Gallery

        gallery = Gallery(self._window)
        gallery.chosen.connect(self._window.documents.open_example)
        gallery.open()

    def _list(self, menu: QMenu, paths: list[Path], name: Callable[[Path], str], use: Callable[[Path], object]) -> None:
        menu.clear()
        for path in paths:
            self._add(menu, unmarked(name(path)), "", partial(use, path))
        if not paths:
            menu.addAction("Nothing yet").setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        self.undo = self._add(menu, "&Undo", "Ctrl+Z", self._workspace.undo)
        self.redo = self._add(menu, "&Redo", "Ctrl+Shift+Z Ctrl+Y", self._workspace.redo)
        menu.addSeparator()
        menu.addActions([*self._workspace.picked.commands, self._workspace.picked.boxing])
        menu.addSeparator()
        self.paste = self._add(menu, "&Paste a table", "Ctrl+V", self._window.loader.paste)
        self.copy_python = self._add(
            menu, "&Copy as Python", "Ctrl+Shift+C", self._settled(self._window.handouts.copy_python)
        )
        menu.addSeparator()
        self.edit_guide = self._add(menu, "Write a &guide", "Ctrl+G", self._window.edit_guide)
        self._window.help_panel.guide.offer([self.edit_guide, self.handout])

    def _train_menu(self, menu: QMenu) -> None:
        workspace = self._workspace
        long_tasks = self._long_tasks
        settled = self._settled
        self.train = self._add(
            menu, "&Train", TRAIN, settled(self._train), "train", "Start a new run with the settings in Setup."
        )
        self.pause = self._add(menu, "&Pause", "F6", workspace.runner.pause, "pause", "Hold the run where it is.")
        self.step = self._add(menu, "One &epoch", "F7", settled(self._step), "step", "Take one epoch, and pause.")
        self.continue_training = self._add(
            menu,
            "&Continue",
            "F8",
            settled(workspace.continue_training),
            "continue",
            "Resume, or give the selected run more epochs.",
        )
        self.stop = self._add(
            menu,
            "&Stop",
            STOP,
            self._stop,
            "stop",
            "End the run, race or search, and keep what it has found.",
        )
        self.play = self._add(menu, "Play &back, or pause", "F4", self._play)
        menu.addSeparator()
        self.race = self._add(menu, "Run &race", "Ctrl+R", long_tasks.race)
        self.autofit = self._add(
            menu,
            "&Auto-fit",
            AUTOFIT,
            long_tasks.autofit,
            "autofit",
            "Search for the best model of this data.",
        )
        self.equation = self._add(menu, "Fit an e&quation", "", partial(use_equation, self._workspace))

    def _view_menu(self, menu: QMenu) -> None:
        window = self._window
        for number, name in enumerate(VIEWS, start=1):
            self._views[name] = self._add(menu, f"&{name}", f"Ctrl+{number}", partial(window.show_view, name))
        menu.addSeparator()
        self.presenting = Presenting(window, menu, self._add, self.stop)
        menu.addSeparator()
        self._add(menu, "&Notes", "", lambda: window.help_panel.open_tab("Notes"))
        self._add(menu, "&Report", "", lambda: window.help_panel.open_tab("Report"))
        self.hide_labels = self._add(
            menu, "&Hide run labels", "", lambda: self._workspace.edit(hide_labels=self.hide_labels.isChecked())
        )
        self.hide_labels.setCheckable(True)
        themes = menu.addMenu("Th&eme")
        group = QActionGroup(self)
        self.themes = {}
        for name, text in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark")):
            action = self._add(themes, text, "", partial(self._use_theme, name))
            group.addAction(action)
            self.themes[name] = action
            action.setCheckable(True)
            action.setChecked(QSettings().value("theme", "system") == name)

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Training controls", movable=False)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._bar = bar
        bar.toggleViewAction().setVisible(False)
        bar.addActions([self.train, self.pause, self.step, self.continue_training, self.stop])
        bar.addSeparator()
        explanation = "Watch spreads a short run over a few seconds. Reported times never include the waiting."
        self.pace = Choice("Pace", explanation, {True: "Watch", False: "Full speed"}, self._set_pace)
        self._workspace.runner.watching = bool(QSettings().value("watch", True, bool))
        self.pace.choose(self._workspace.runner.watching)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for widget in (label("Pace", "muted"), self.pace, gap):
            bar.addWidget(widget)
        bar.addActions([self.gallery, self.autofit])
        for action in self._icons:
            control = bar.widgetForAction(action)
            control.setAccessibleName(action.iconText())
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        styled(bar.widgetForAction(self.train), "primary")
        self.retheme()
        return bar

    def _save(self, choose: bool) -> None:
        """A slip in one field is no reason to leave the rest unsaved."""
        self._window.commit_fields()
        self._window.documents.save(choose)

    def _train(self) -> None:
        if self._long_tasks.example_is_next:
            self._long_tasks.run_example()
            return
        self._workspace.train()
        self._window.show_view("Training", unless=("Step", "Model"))

    def _step(self) -> None:
        entry = self._workspace.selected
        ending = entry.run.record.ending if entry else None
        if self._workspace.runner.paused or (ending and ending.cause == "stopped"):
            self._workspace.continue_training(single_step=True)
        else:
            self._workspace.train(single_step=True)

    def _play(self) -> None:
        self._window.show_view("Training", unless=("Step",))
        self._workspace.player.toggle()

    def _stop(self) -> None:
        self._workspace.runner.stop()
        self._long_tasks.stop()

    def _set_pace(self, watching: bool) -> None:
        self._workspace.runner.watching = watching
        QSettings().setValue("watch", watching)

    def _use_theme(self, name: str) -> None:
        QSettings().setValue("theme", name)
        theme.apply(name)
