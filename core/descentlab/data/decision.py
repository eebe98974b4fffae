"""A choice that was made for the user in preparing their rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Decision(NamedTuple):
    """It is shown with a button that overrules it. It names rows, but quotes no value, as models carry its text."""

    text: str
    undo_label: str  # "" if there is nothing to overrule.
    undo: Mapping[str, Any]  # The changes to the recipe that overrule it.
    rows: tuple[int, ...] = ()  # The rows of the table that it is about.
    # Columns whose role a second button changes: inputs are to be ignored, and ignored ones are to be inputs.
    to_ignore: tuple[str, ...] = ()
    to_use: tuple[str, ...] = ()
    shared_text: str = ""  # What models and reports say instead, if `text` names a column that they must not.

    @property
    def is_doubt(self) -> bool:
        """Whether it questions an input, and with that the model's scores."""
        return bool(self.to_ignore)


def is_it_known_in_time(sign: str, names: tuple[str, ...]) -> Decision:
    """The question on inputs that may give the target away. `sign` says what points to them."""
    subject, columns = ("Is it", "that column") if len(names) == 1 else ("Are they", "those columns")
    text = f"{sign} {subject} known at the time of predicting? If not, the scores mean nothing: ignore {columns}."
    return Decision(text, "Known in time", {"find_leaks": False}, to_ignore=names)
