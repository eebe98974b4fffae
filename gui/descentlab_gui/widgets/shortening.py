"""Fits a column's name into a given width."""

import re
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

# Square brackets stay, since they hold the lag that tells a series' inputs apart.
_LAST_BRACKETS = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")


def shortened(name: str, metrics: QFontMetrics, width: int) -> str:
    """Brackets at its end go first. Then the middle does, as long names often differ only at the end."""
    forms = _forms(name)
    name = next((form for form in forms if metrics.horizontalAdvance(form) <= width), forms[-1])
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width)


def shortened_alike(name: str, names: Sequence[str], metrics: QFontMetrics, width: int) -> str:
    """Of `names`, those with as many brackets lose as many, unless it is the brackets that tell them apart."""
    forms = _forms(name)
    if len(forms) == 1:
        return shortened(name, metrics, width)
    peers = [own for own in map(_forms, names) if len(own) == len(forms)]
    for lost, form in enumerate(forms):
        alike = [own[lost] for own in peers]
        if alike.count(form) > 1:
            break
        name = form
        if all(metrics.horizontalAdvance(each) <= width for each in alike):
            break
    return shortened(name, metrics, width)


@lru_cache(maxsize=1000)  # The profiler asks in every frame of a drag.
def _forms(name: str) -> Sequence[str]:
    """The name, and then without each more of the brackets at its end."""
    forms = [name]
    while brackets := _LAST_BRACKETS.search(forms[-1]):
        forms.append(forms[-1][: brackets.start()])
    return forms
