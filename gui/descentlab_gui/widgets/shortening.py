"""Fits a column's name into a given width."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

# Square brackets stay, since they hold the lag that tells a series' inputs apart.
_LAST_BRACKETS = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")


def shortened(name: str, metrics: QFontMetrics, width: int) -> str:
    """Brackets at its end go first. Then the middle does, as long names often differ only at the end."""
    while metrics.horizontalAdvance(name) > width and (brackets := _LAST_BRACKETS.search(name)):
        name = name[: brackets.start()]
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width)
