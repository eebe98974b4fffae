"""A plot with its title, legend and menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from descentlab_gui.plots import export
from descentlab_gui.plots.canvas import Canvas
from descentlab_gui.plots.easel import paint_canvas
from descentlab_gui.plots.enlarging import enlarger_of
from descentlab_gui.plots.legend import Legend
from descentlab_gui.plots.marks import Picture
from descentlab_gui.plots.picking import BoxToggle, RowPicker
from descentlab_gui.widgets.controls import ElidedLabel, IconButton, Notice
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import boxed, column, row, widgets_in
from descentlab_gui.widgets.looks import named, styled
from descentlab_gui.window import dialogs

if TYPE_CHECKING:
    from descentlab_gui.state.picked_rows import PickedRows

_ENLARGE = "Enlarge (double-click)"
_FRAME_WIDTH = 20  # The border and the margins, on both sides of the heading.
_SHRINK = "Show the other plots (Esc)"


@runtime_checkable
class _MainWindow(Protocol):
    def add_to_report(self, figure: export.Figure) -> None: ...


@guarded
class Card(QFrame):
    """The frame around any figure. Subclasses paint it for print."""

    enlarged = Signal(bool)

    def __init__(self, title: str, explanation: str, body: QWidget) -> None:
        super().__init__()
        styled(self, "card")
        self.picture = Picture()
        self.title = ElidedLabel("title")
        self.legend = Legend()
        self.problem = Notice()
        self.companions: list[QWidget] = []  # They stay in sight when it is enlarged.
        self._legend_stays_below = False
        self._is_bare = False
        self._gap = QWidget(self)  # It takes the legend's place beside the title.
        self._gap.hide()
        self.entitle(title, explanation)
        self.setAccessibleName(title)
        body.setAccessibleName(title)
        self.menu = QMenu(self)
        for suffix, name in export.FORMATS.items():
            self.menu.addAction(f"Save as {name}…", partial(self._save, suffix))
        self._copying = self.menu.addAction("Copy picture", self._copy)
        self.menu.addAction("Add to report", self._add_to_report)
        self._more = IconButton("more", f"Save or copy “{title}”")
        self._more.setMenu(self.menu)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.enlarge = IconButton("expand", _ENLARGE)
        self.enlarge.setCheckable(True)
        self.enlarge.toggled.connect(self._set_enlarged)
        self.menu.addAction("Enlarge, or go back", self.enlarge.toggle)
        self.header = row(self.title, (self.legend, 1), self.enlarge, self._more, gap=4)
        self.body = row((body, 1), gap=0)
        self.header.setContentsMargins(4, 0, 0, 0)
        self._heading = boxed(self.header)
        self.rows = column(self._heading, self.problem, (self.body, 1), margin=6, gap=2)
        self.setLayout(self.rows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._pop_up)

    @property
    def figure(self) -> export.Figure:
        return export.Figure(self.title.text(), self.picture, self.paint_print)

    def entitle(self, title: str, explanation: str) -> None:
        self.title.say(title)
        named(self.title, title, explanation)

    def leave_bare(self) -> None:
        """For one of several small figures that share a frame and a title. Its menu stays on the right button."""
        styled(self, "")
        self._is_bare = True
        self._heading.hide()
        self.rows.setContentsMargins(0, 0, 0, 0)

    def place_legend(self, on_own_line: bool) -> None:
        """Keep it under the figure, where otherwise it goes only if its names would be cut beside the title."""
        self._legend_stays_below = on_own_line
        self._arrange_legend()

    def add_format(self, text: str, save: Callable[[], object]) -> None:
        action = QAction(text, self.menu)
        action.triggered.connect(lambda: save())
        self.menu.insertAction(self._copying, action)

    def add_control(self, control: QWidget) -> None:
        self.header.insertWidget(self.header.indexOf(self.enlarge), control)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        if self.legend.show_picture(picture, with_runs=self.enlarge.isChecked()):
            self._arrange_legend()

    def retheme(self) -> None:
        self._arrange_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_legend()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.enlarge.toggle()

    def _arrange_legend(self) -> None:
        beside = [
            each for each in widgets_in(self.header) if each not in (self.legend, self._gap) and not each.isHidden()
        ]
        taken = sum(widget.sizeHint().width() + self.header.spacing() for widget in beside)
        room = self.width() - _FRAME_WIDTH - taken
        is_below = self._legend_stays_below or self.legend.whole_width > max(room, 0)
        is_below &= not self._heading.isHidden()
        if is_below != self.legend.may_wrap:
            self.legend.may_wrap = is_below
            self.header.removeWidget(self.legend)
            self.rows.removeWidget(self.legend)
            if is_below:
                self.header.insertWidget(self.header.indexOf(self.title) + 1, self._gap, 1)
                self.rows.insertWidget(self.rows.indexOf(self.body) + 1, self.legend)
            else:
                self.header.removeWidget(self._gap)
                self.header.insertWidget(self.header.indexOf(self.title) + 1, self.legend, 1)
            self._gap.setVisible(is_below)
        self.legend.make_room()

    def _set_enlarged(self, is_enlarged: bool) -> None:
        self.enlarge.show_icon("shrink" if is_enlarged else "expand")
        name = _SHRINK if is_enlarged else _ENLARGE
        named(self.enlarge, name, explanation=name)
        if self._is_bare:
            self._heading.setVisible(is_enlarged)
        if is_enlarged:
            enlarger_of(self).fill_with(self, self.companions, go_back=lambda: self.enlarge.setChecked(False))
        else:
            enlarger_of(self).restore()
        self.legend.show_picture(self.picture, with_runs=is_enlarged)
        self._arrange_legend()
        self.enlarged.emit(is_enlarged)

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        raise NotImplementedError

    def _pop_up(self, position: QPoint) -> None:
        self.menu.popup(self.mapToGlobal(position))

    def _save(self, suffix: str) -> None:
        if path := dialogs.save_path(self, "Save plot", self.title.text(), {suffix: export.FORMATS[suffix]}):
            try:
                export.save(self.figure, path)
                self.problem.say("")
            except OSError as error:
                self.problem.say(dialogs.not_saved(path, error), [("Close", self.problem.hide)])

    def _copy(self) -> None:
        QGuiApplication.clipboard().setImage(export.as_image(self.figure))

    def _add_to_report(self) -> None:
        window = self.window()
        assert isinstance(window, _MainWindow)
        window.add_to_report(self.figure)


class Plot(Card):
    def __init__(self, title: str, explanation: str) -> None:
        self.canvas = Canvas()
        super().__init__(title, explanation, self.canvas)
        self.menu.addSeparator()
        self.menu.addAction("See all (Home)", self.reset_view)
        self.canvas.double_clicked.connect(self.enlarge.toggle)
        self._picker: RowPicker | None = None
        self._box_toggle: BoxToggle | None = None

    def link_rows(self, picked: "PickedRows") -> None:
        """Let rows be selected here, and show those that are, whenever the picture's table is the open one."""
        self._picker = RowPicker(self.canvas, picked)
        self._box_toggle = BoxToggle(picked)
        self.add_control(self._box_toggle)
        first = self.menu.actions()[0]
        self.menu.insertActions(first, [*picked.commands, picked.boxing])
        self.menu.insertSeparator(first)
        picked.changed.connect(self._offer_picking)
        self._offer_picking()

    def use_tool(self, tool: Callable[[QPoint], object] | None) -> None:
        """Give it the clicks that would select a row."""
        assert self._picker is not None
        self._picker.tool = tool
        self._offer_picking()

    def _offer_picking(self) -> None:
        if self._picker and self._box_toggle:
            self._box_toggle.setVisible(self._picker.can_pick)
            self._picker.show_cursor()

    def reset_view(self) -> None:
        self.canvas.reset_view()

    def show_picture(self, picture: Picture) -> None:
        super().show_picture(picture)
        self.canvas.show_picture(picture)
        self._offer_picking()

    def paint_print(self, painter: QPainter, rect: QRectF) -> None:
        paint_canvas(self.canvas, painter, rect)
