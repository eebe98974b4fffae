"""The Report tab: a student's name, and the figures that were chosen, with their captions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from descentlab.common.errors import InputError
from descentlab.project.worksheet import KeptFigure
from descentlab_gui.plots import export
from descentlab_gui.state.workspace import Workspace
from descentlab_gui.widgets.controls import IconButton, button
from descentlab_gui.widgets.growing_text import TextBox
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.keys import in_local_keys
from descentlab_gui.widgets.layout import column, row, side_page
from descentlab_gui.widgets.looks import label, named

_HOW = "To add a figure, open any plot's ⋯ menu and choose Add to report. It stays as it was then."
_DENSITY = 2
_BODY_HEIGHT = 340  # Two such figures and their captions leave room for text on a page.
_THUMBNAIL_SHAPE = 0.6  # Its height over its width.


@guarded
class _Thumbnail(QWidget):
    """A picture is unpacked only once it is scrolled into sight."""

    def __init__(self) -> None:
        super().__init__()
        self._png = b""
        self._image: QImage | None = None

    def show_png(self, png: bytes) -> None:
        if png is not self._png:
            self._png = png
            self._image = None
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._image = None
        self.setFixedHeight(round(_THUMBNAIL_SHAPE * self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image is None:
            self._image = QImage.fromData(self._png).scaled(
                self.size() * self.devicePixelRatio(),
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
        place = QRect(self.rect().topLeft(), self._image.size() / self.devicePixelRatio())
        with QPainter(self) as painter:
            painter.drawImage(place, self._image)


class _FigureView(QWidget):
    def __init__(self, number: int, move_up: Callable[[], object], remove: Callable[[], object]) -> None:
        super().__init__()
        self.picture = _Thumbnail()
        self.caption = TextBox(f"Caption {number}", "It stands under the figure in the report.", "Caption", 1)
        up = IconButton("up", f"Move figure {number} up", move_up)
        heading = row(
            label(f"Figure {number}", "title"), None, up, IconButton("close", f"Remove figure {number}", remove)
        )
        self.setLayout(column(heading, self.picture, self.caption, gap=4))
        up.setVisible(number > 1)


class ReportPage(QWidget):
    def __init__(self, workspace: Workspace, save_report: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.figures: list[_FigureView] = []
        self.name = named(QLineEdit(), "Your name", "It heads the report.")
        self.name.textEdited.connect(lambda text: self._edit("name", name=text))
        self.with_results = named(
            QCheckBox("Describe the results too"),
            "Describe the results too",
            "After your answers and figures, give the runs, the race and the model, with their settings and plots.",
        )
        self.with_results.clicked.connect(lambda ticked: self._edit("", with_results=ticked))
        self._column = column(gap=12)
        top = row(label("Your name"), self.name), label(_HOW, "muted", wrap=True)
        self._area = side_page(*top, self._column)
        save = button("Save report…", in_local_keys("Save it as a web page or a PDF document (Ctrl+P)."), save_report)
        self.setLayout(column((self._area, 1), column(self.with_results, row(save, None), margin=8), gap=0))

    def add(self, figure: export.Figure) -> None:
        if not figure.picture.marks and figure.picture.message:
            self._workspace.tell("That plot is still empty.")
            return
        png = export.as_bytes(figure._replace(body_height=min(figure.body_height, _BODY_HEIGHT)), ".png", _DENSITY)
        figures = (*self._kept, KeptFigure(figure.title, png))
        try:
            self._edit(
                "", f"Added figure {len(figures)} to the report. Its caption is in the Report tab.", figures=figures
            )
        except InputError as error:
            self._workspace.tell(str(error))

    def refresh(self) -> None:
        sheet = self._workspace.project.worksheet
        if sheet.name != self.name.text():
            self.name.setText(sheet.name)
        self.with_results.setChecked(sheet.with_results)
        self.with_results.setVisible(sheet.has_work)
        while len(self.figures) < len(sheet.figures):
            self._add_view()
        for index, view in enumerate(self.figures):
            view.setVisible(index < len(sheet.figures))
        for view, figure in zip(self.figures, sheet.figures, strict=False):
            view.picture.show_png(figure.png)
            view.picture.setAccessibleName(figure.title)
            view.caption.say(figure.caption)

    @property
    def _kept(self) -> list[KeptFigure]:
        return list(self._workspace.project.worksheet.figures)

    def _add_view(self) -> None:
        index = len(self.figures)
        view = _FigureView(index + 1, partial(self._move_up, index), partial(self._remove, index))
        view.caption.edited.connect(partial(self._caption, index))
        self._column.addWidget(view)
        self.figures.append(view)

    def _caption(self, index: int, text: str) -> None:
        figures = self._kept
        figures[index] = replace(figures[index], caption=text)
        self._edit(f"caption {index}", figures=tuple(figures))

    def _move_up(self, index: int) -> None:
        figures = self._kept
        figures.insert(index - 1, figures.pop(index))
        self._edit("", figures=tuple(figures))

    def _remove(self, index: int) -> None:
        figures = self._kept
        del figures[index]
        self._area.setFocus()  # A caption would take Ctrl+Z for itself.
        self._edit("", in_local_keys("Removed the figure. Ctrl+Z brings it back."), figures=tuple(figures))

    def _edit(self, merge: str, message: str = "", **changes: Any) -> None:
        self._workspace.edit(merge, message, worksheet=replace(self._workspace.project.worksheet, **changes))
