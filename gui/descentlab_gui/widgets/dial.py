"""A slider through a list of round values, with its name beside it, and its value, which can be typed over."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QToolTip, QWidget

from descentlab.common.arrays import Floats
from descentlab.common.wording import number
from descentlab_gui.widgets.guard import guarded
from descentlab_gui.widgets.layout import row
from descentlab_gui.widgets.looks import label, named, styled
from descentlab_gui.widgets.theme import scaled
from descentlab_gui.widgets.wording import tip

_STEPS_IN_A_DECADE = 48
_ARROWS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1}
_NOTCH = 120  # Of a wheel, in Qt's units. A touchpad sends parts of one.
_FIELD_MARGINS = 12


def round_values(low: float, high: float) -> Floats:
    """Values of two digits, at about equal ratios."""
    count = round(_STEPS_IN_A_DECADE * np.log10(high / low)) + 1
    return np.unique([float(f"{value:.2g}") for value in np.geomspace(low, high, count)])


def fine_values(low: float, high: float) -> Floats:
    """Every value of two digits."""
    powers = range(int(np.floor(np.log10(low))) - 1, int(np.ceil(np.log10(high))))
    values = np.array([float(f"{digits}e{power}") for power in powers for digits in range(10, 100)])
    return values[(low <= values) & (values <= high)]


@guarded
class _Slider(QSlider):
    nudged = Signal(int)
    _rolled = 0

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self.nudged.emit(_ARROWS[event.key()])
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._rolled += event.angleDelta().y()
        if notches := int(self._rolled / _NOTCH):
            self._rolled -= notches * _NOTCH
            self.nudged.emit(notches)


class Dial(QWidget):
    """A drag is `grabbed`, any number of `turned`, and `released`. A key gives `turned` alone."""

    grabbed = Signal()
    turned = Signal(float)
    released = Signal()

    def __init__(self, name: str, explanation: str, values: Iterable[float], widest: str, unit: str = "") -> None:
        """There is room for a value as long as `widest`."""
        super().__init__()
        self._values = np.array(list(values), float)
        self._fine = self._values  # What the keys and the wheel step through.
        self._value = float(self._values[0])
        self._unit = unit
        self._widest = widest
        self.caption = named(label(name), "", explanation)
        self.slider = named(_Slider(Qt.Orientation.Horizontal), name, explanation)
        self.slider.setRange(0, len(self._values) - 1)
        self.slider.setMinimumWidth(40)
        self.reading = named(styled(QLineEdit(), "cell"), f"{name}, typed", self._request())
        self.reading.editingFinished.connect(self._take_typed)
        self.slider.nudged.connect(self._nudge)
        self.setLayout(row(self.caption, (self.slider, 1), self.reading, gap=6))
        self.slider.sliderPressed.connect(self.grabbed)
        self.slider.sliderReleased.connect(self.released)
        self.slider.valueChanged.connect(self._turn)
        self.retheme()

    def step_finely(self) -> None:
        """For `round_values`, of which a pixel passes several."""
        self._fine = fine_values(self._values[0], self._values[-1])

    def retheme(self) -> None:
        self.reading.setFixedWidth(self.fontMetrics().horizontalAdvance(self._widest) + scaled(_FIELD_MARGINS))

    def show_value(self, value: float) -> None:
        """While it is held, it shows where the hand is. What is being typed stays too."""
        if not (self.slider.isSliderDown() or self.reading.isModified()):
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(np.abs(self._values - value).argmin()))
            self._write(value)

    def _turn(self, position: int) -> None:
        value = float(self._values[position])
        self._write(value)
        self.turned.emit(value)

    def _nudge(self, steps: int) -> None:
        beyond = self._fine[self._fine > self._value] if steps > 0 else self._fine[self._fine < self._value][::-1]
        if len(beyond):
            self._set(float(beyond[: abs(steps)][-1]))

    def _take_typed(self) -> None:
        if not self.reading.isModified():
            return
        try:
            value = float(self.reading.text().strip().removesuffix(self._unit))
        except ValueError:
            value = np.nan
        if self._values[0] <= value <= self._values[-1]:
            self._set(value)
        else:
            self._write(self._value)
            QToolTip.showText(self.reading.mapToGlobal(self.reading.rect().bottomLeft()), tip(self._request()))

    def _request(self) -> str:
        return f"Type a number from {number(self._values[0])} to {number(self._values[-1])}, and press Enter."

    def _set(self, value: float) -> None:
        self.reading.setModified(False)
        self.show_value(value)
        self.turned.emit(value)

    def _write(self, value: float) -> None:
        self._value = value
        self.reading.setText(number(value, 4 if value >= 1 else 3) + self._unit)
