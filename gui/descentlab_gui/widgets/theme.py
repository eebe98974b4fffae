"""Colours, icons and the style sheet, in light and dark, and the size of text and lines."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from descentlab_gui.widgets.restyling import restyle
from descentlab_resources import FOLDER

# A run's position in the palette, the name of one of a theme's own colours, or a share of its `heat`.
Colour = int | str | float
SCALES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0)


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    field: str
    border: str
    edge: str
    grid: str
    ink: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    accent_ink: str
    selection: str
    alarm: str
    alarm_ground: str
    picked: str  # Selected rows. No run has a colour like it.
    negative: str  # Weights below zero. The usual runs have no colour like it.
    # Okabe and Ito's palette for colour-blind readers, without its yellow, and four of Paul Tol's.
    runs: tuple[str, ...]
    ramp: tuple[str, ...]  # Low cost to high.
    # For any other quantity, low to high. After viridis, by Smith and van der Walt, without its darkest end.
    heat: tuple[str, ...] = ("#46337e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")
    scale: float = 1.0  # Of text and lines. What is saved or printed always has the usual size.

    def colour(self, colour: Colour, alpha: float = 1.0) -> QColor:
        if isinstance(colour, float):
            found = self.warmth(colour)
        else:
            found = QColor(self.runs[colour % len(self.runs)] if isinstance(colour, int) else getattr(self, colour))
        found.setAlphaF(alpha)
        return found

    def font(self) -> QFont:
        font = QFont(_usual_font())
        font.setPointSizeF(font.pointSizeF() * self.scale)
        return font

    def shade(self, share: float) -> QColor:
        """The ramp's colour from 0 to 1."""
        return _between(self.ramp, share)

    def warmth(self, share: float) -> QColor:
        """The colour of `heat` from 0 to 1."""
        return _between(self.heat, share)


def _between(stops: tuple[str, ...], share: float) -> QColor:
    place = min(max(share, 0.0), 0.9999) * (len(stops) - 1)
    low = QColor(stops[int(place)])
    high = QColor(stops[int(place) + 1])
    mix = place % 1
    pairs = (low.redF(), high.redF()), (low.greenF(), high.greenF()), (low.blueF(), high.blueF())
    return QColor.fromRgbF(*(a + (b - a) * mix for a, b in pairs))


LIGHT = Theme(
    window="#f1f3f6",
    card="#ffffff",
    field="#ffffff",
    border="#dfe3ea",
    edge="#c9cfd9",
    grid="#eceff3",
    ink="#1c2430",
    muted="#5c6675",
    faint="#a0a8b5",
    accent="#1668b3",
    accent_hover="#125a9c",
    accent_ink="#1668b3",
    selection="#e2eefa",
    alarm="#b3261e",
    alarm_ground="#fcebe9",
    picked="#f0088c",
    negative="#8a3ffc",
    runs=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#444444"),
    ramp=("#fffbe3", "#e3f1d3", "#b4dcd2", "#8fbccd", "#7e97ba"),
)
DARK = Theme(
    window="#15181d",
    card="#1f232a",
    field="#171a1f",
    border="#30363f",
    edge="#434b57",
    grid="#2a2f37",
    ink="#e4e8ee",
    muted="#a0a9b7",
    faint="#69727f",
    accent="#2b7bc6",
    accent_hover="#3a8ad5",
    accent_ink="#72b4f0",
    selection="#263a50",
    alarm="#ff9a90",
    alarm_ground="#432624",
    picked="#ff3dcb",
    negative="#b07cff",
    runs=("#56b4e9", "#f5823a", "#2cc79b", "#e396c1", "#f0c541", "#8fe0e8", "#a597f2", "#e0647f", "#b9bd5a", "#cccccc"),
    ramp=("#5a6f96", "#46577f", "#384267", "#2e3251", "#27263d"),
)
_current = LIGHT


def current() -> Theme:
    return _current


def scaled(pixels: float) -> int:
    """A length that suits text of the usual size, for text of the present size."""
    return round(pixels * _current.scale)


def apply(name: str) -> None:
    """Switch to "light", "dark" or "system"."""
    system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name == "system" and system_dark) else LIGHT
    _use(replace(theme, scale=_current.scale))


def set_scale(scale: float) -> None:
    _use(replace(_current, scale=scale))


@cache
def _usual_font() -> QFont:
    """The system's, which is first asked for before any scale is used."""
    return QApplication.font()


def _use(theme: Theme) -> None:
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if theme == _current and application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    font = theme.font()
    if theme.scale != _current.scale:
        application.setFont(font)
    _current = theme
    application.setPalette(_palette(theme))
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    sizes = {"tick_box": scaled(13)}
    restyle(application, sheet.substitute(asdict(theme) | sizes, icons=(FOLDER / "icons").as_posix()))


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), theme.ink),
        ((role.Base, role.ToolTipBase), theme.card),
        ((role.AlternateBase,), theme.window),
        ((role.Highlight,), theme.selection),
        ((role.Link, role.Accent), theme.accent_ink),
        ((role.PlaceholderText,), theme.faint),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette


def icon(name: str, colour: str = "") -> QIcon:
    return _icon(name, colour or _current.muted)


@cache
def _icon(name: str, colour: str) -> QIcon:
    source = (FOLDER / "icons" / f"{name}.svg").read_text(encoding="utf-8").replace("currentColor", colour)
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(source.encode()).render(painter)
    return QIcon(pixmap)


def chip(colour: Colour) -> QIcon:
    """A dot of a run's colour, for tables."""
    return _chip(_current.colour(colour).name())


@cache
def _chip(name: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(name))
        painter.drawEllipse(5, 5, 22, 22)
    found = QIcon(pixmap)
    found.addPixmap(pixmap, QIcon.Mode.Selected)
    return found
