"""Shortcuts, and their names in hints. A Mac has other keys for some commands, and writes all of them its own way."""

import re
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

TRAIN = "F5 Ctrl+T"
STOP = "Shift+F5 Ctrl+."
AUTOFIT = "F9 Ctrl+Shift+T"
_BY_FIRST_KEY = {keys.split()[0]: keys for keys in (TRAIN, STOP, AUTOFIT)}
_KEY = re.compile(r"\b(?:(?:Shift\+)?F\d{1,2}|Ctrl\+(?:Shift\+)?\w)\b")


def shortcuts(keys: str) -> list[QKeySequence]:
    """A menu shows the first. On a Mac that is one without a function key, which there needs fn held too."""
    sequences = [QKeySequence(key) for key in keys.split()]
    return sorted(sequences, key=_has_function_key) if sys.platform == "darwin" else sequences


def in_local_keys(hint: str) -> str:
    """A sentence of ours, with each key in it as this system's menus show that command. It is not for users' text."""

    def as_in_menu(key: re.Match[str]) -> str:
        return shortcuts(_BY_FIRST_KEY.get(key[0], key[0]))[0].toString(QKeySequence.SequenceFormat.NativeText)

    return _KEY.sub(as_in_menu, hint)


def _has_function_key(sequence: QKeySequence) -> bool:
    return Qt.Key.Key_F1 <= sequence[0].key() <= Qt.Key.Key_F12  # type: ignore[index, no-any-return]
