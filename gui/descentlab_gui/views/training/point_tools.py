"""The tools above the map of a generated set, with which a click adds a point or removes one."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QToolButton, QWidget

from descentlab.data.dataset import Dataset
from descentlab.data.patterns import CLASS_NAMES, INPUT_NAMES, TARGET_NAME, Pattern
from descentlab_gui.plots.card import Plot
from descentlab_gui.plots.legend import symbol_path
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.views.pictures.class_looks import class_look
from descentlab_gui.widgets import theme
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import row
from descentlab_gui.widgets.looks import label, named, styled

_ICON_SIDE = 48
_Style = Qt.ToolButtonStyle
_WITH_TEXT = _Style.ToolButtonTextBesideIcon


@guarded
class PointTools(QWidget):
    """One tool is always down. Whichever it is, a drag still pans, and Shift+drag still selects rows."""

    def __init__(self, workspace: Workspace, plot: Plot) -> None:
        super().__init__()
        self._workspace = workspace
        self._plot = plot
        self._classes: tuple[str, ...] = ()
        self._group = QButtonGroup(self)
        self.select = self._tool("Select", "Select points", "A click selects a point's row.")
        self.remove = self._tool(
            "Remove", "Remove points", in_local_keys("A click on a point removes it. Ctrl+Z brings it back.")
        )
        self.new = self._tool("New class", "Add a new class", "A click adds the first point of one more class.")
        self._adders = {
            name: self._tool(name, f"Add points of {name}", f"A click in the plot adds a point of class {name}.")
            for name in CLASS_NAMES
        }
        adding = label("Add:", "muted")
        adding.setContentsMargins(10, 0, 3, 0)
        self.setLayout(row(self.select, self.remove, adding, *self._adders.values(), self.new, None, gap=1))
        # Its width must not follow its buttons, since they follow its width.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.select.setChecked(True)
        self._group.buttonToggled.connect(self._hand_over)
        self.retheme()
        self.hide()

    def offer_for(self, mapped: Dataset | None) -> None:
        """The tools show only above a map of a pattern's own columns."""
        names = tuple(each.name for each in (*mapped.inputs, *mapped.targets)) if mapped else ()
        is_pattern = self._workspace.setup.source.pattern is not None and names == (*INPUT_NAMES, TARGET_NAME)
        classes = mapped.classes if mapped and is_pattern else ()
        if classes != self._classes:
            self._classes = classes
            self._arrange()

    def retheme(self) -> None:
        self.select.setIcon(theme.icon("pointer"))
        self.remove.setIcon(theme.icon("erase"))
        for position, name in enumerate(self._classes):
            if name in self._adders:
                self._adders[name].setIcon(_class_icon(position))

    def _tool(self, text: str, name: str, explanation: str) -> QToolButton:
        tool = styled(named(QToolButton(self), name, explanation), "tool")
        tool.setText(text)
        tool.setCheckable(True)
        tool.setToolButtonStyle(_WITH_TEXT)
        self._group.addButton(tool)
        return tool

    def _arrange(self) -> None:
        offered = [name for name in self._adders if name in self._classes]
        for name, adder in self._adders.items():
            adder.setVisible(name in offered)
        self.new.setVisible(len(offered) < len(self._adders))
        if not self._classes or any(tool.isChecked() and tool.isHidden() for tool in self._group.buttons()):
            self.select.setChecked(True)
        self.retheme()
        self._fit_words()
        self.setVisible(bool(self._classes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_words()

    def _fit_words(self) -> None:
        """Where room is short, buttons show only their icons. The legend explains the classes' shapes."""
        adders = list(self._adders.values())
        tools = [self.select, self.remove]
        for wordless in ([], adders, adders + tools):
            for tool in adders + tools:
                tool.setToolButtonStyle(_Style.ToolButtonIconOnly if tool in wordless else _WITH_TEXT)
            if self.sizeHint().width() <= self.width():
                return

    def _hand_over(self) -> None:
        tools = {adder: partial(self._add, name) for name, adder in self._adders.items()}
        clicks = tools | {self.remove: self._remove, self.new: self._add_new_class}
        self._plot.use_tool(next((click for tool, click in clicks.items() if tool.isChecked()), None))

    def _add(self, class_name: str, position: QPoint) -> None:
        x, y = self._plot.canvas.value_at(position)
        self._change(self._pattern.with_point(x, y, class_name), f"Added a point of class {class_name}")

    def _add_new_class(self, position: QPoint) -> None:
        name = next(name for name in self._adders if name not in self._classes)
        self._adders[name].setChecked(True)  # The next click adds to this class, and does not begin another.
        self._add(name, position)

    def _remove(self, position: QPoint) -> None:
        hit = self._plot.canvas.row_at(position)
        if hit is None:
            return
        labels = self._workspace.setup.source.table[TARGET_NAME].values
        left = Counter(labels[~self._workspace.excluded]) - Counter([labels[hit]])
        if len(left) < 2:
            self._workspace.tell("That is the last point of its class, and it takes two classes to draw a boundary.")
        else:
            self._change(self._pattern.without_row(hit), "Removed a point", hit)

    @property
    def _pattern(self) -> Pattern:
        pattern = self._workspace.setup.source.pattern
        assert pattern is not None
        return pattern

    def _change(self, pattern: Pattern, done: str, removed_row: int | None = None) -> None:
        canvas = self._plot.canvas
        if not canvas.moved_by_user:
            canvas.zoom_to(canvas.ranges)  # Otherwise the axes would follow the points, and shift under the mouse.
        hint = in_local_keys("Press F5 to train again, or Ctrl+Z to undo.")
        self._workspace.use_pattern(pattern, removed_row, f"{done}. {hint}")


def _class_icon(position: int) -> QIcon:
    look = class_look(position)
    pixmap = QPixmap(_ICON_SIDE, _ICON_SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = QPointF(_ICON_SIDE / 2, _ICON_SIDE / 2)
        painter.fillPath(symbol_path(look.symbol, middle, 0.65 * _ICON_SIDE), theme.current().colour(look.colour))
    return QIcon(pixmap)
