"""The user's choices that turn a table into a data set."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

from descentlab.common.errors import OptionError
from descentlab.common.options import Options, option
from descentlab.data.roles import Role

ROLES = {
    "input": "Input",
    "target": "Target",
    "time": "Time",
    "split": "Split",
    "group": "Group",
    "weight": "Weight",
    "ignored": "Ignored",
}
MAX_LAGS = 1000
CODINGS = {"auto": "Automatic", "plain": "As it is", "root": "Fourth root", "log": "Logarithm", "logit": "Logit"}


@dataclass(frozen=True, kw_only=True)
class Recipe(Options):
    roles: tuple[Role, ...] = ()
    excluded: tuple[int, ...] = ()  # Rows of the table, counted from 0 and rising.

    classes: bool = option(
        False,
        "Target holds classes",
        "Predict which class each row belongs to, and how likely each class is.",
        rare=True,
    )
    series: bool = option(False, "Time series", "Predict the target from its own past, and hold out the latest rows.")
    lags: int | None = option(
        None, "Lags", "How many earlier values of the target are inputs.", low=1, high=MAX_LAGS, blank="automatic"
    )
    seasons: tuple[int, ...] = option(
        (),
        "Seasons",
        "The lengths of the cycles in steps, such as 12 for months, or 24, 168 for hours. 1 means none. Left empty, "
        "they come from the calendar and the data.",
        low=1,
        high=1_000_000,
        blank="automatic",
    )
    baseline: str = option(
        "auto",
        "Baseline",
        "The simple forecast that the network corrects. It follows the changes, or returns to a steady level. With "
        "none, the network alone predicts the values as they are.",
        choices={"auto": "Automatic", "changes": "Changes", "level": "Steady level", "none": "None"},
    )
    drift: bool = option(True, "Allow a drift", "Let a steady rise or fall go on in the forecast.", rare=True)
    input_lags: int | None = option(
        None,
        "Input lags",
        "How many earlier values of each input column are used. Left empty, its value at the target's own "
        "time is used, and with automatic lags a few before it.",
        low=1,
        high=MAX_LAGS,
        blank="same time",
    )
    horizon: int = option(
        1, "Horizon", "How many steps the target lies after the latest lag.", low=1, high=MAX_LAGS, rare=True
    )
    validation: float = option(
        0.15, "Validation share", "The share of rows that decides when to stop.", low=0, high=0.9, rare=True
    )
    test: float = option(
        0.15, "Test share", "The share of rows that is only used to judge the fit.", low=0, high=0.9, rare=True
    )
    shuffle: bool = option(True, "Split at random", "Otherwise the last rows are held out, as in a series.", rare=True)
    split_seed: int = option(
        0, "Split seed", "Decides which rows are held out. It does not affect the weights.", low=0, rare=True
    )
    missing_inputs: str = option(
        "fill",
        "Missing inputs",
        "Fill them with the median or commonest value of the training rows, or leave those rows out.",
        choices={"fill": "Fill in", "drop": "Leave rows out"},
        rare=True,
    )
    scaling: bool = option(
        True,
        "Scale inputs and targets",
        "Bring each to mean 0 and deviation 1 on the training rows. Results stay in the data's own units.",
        rare=True,
    )

    coding: str = option(
        "auto",
        "Target scale",
        "What the network learns. The logarithm suits a target that spans decades, and the logit a share that "
        "presses against 0 and against 1 or 100. Results stay in the target's own units.",
        choices=CODINGS,
        rare=True,
    )
    drop_wild: bool = option(
        True,
        "Leave out wild values",
        "Leave out a value that is far from what all the other rows suggest, as when a decimal point was lost.",
        rare=True,
    )
    find_repeats: bool = option(
        True,
        "Keep repeats together",
        "Hold out copies, and rows that are nearly the same, only together. Rows of one group always stay together.",
        rare=True,
    )
    find_zeros: bool = option(
        True,
        "Find zeros for missing",
        "Take 0 in an input for a missing value if it stands far below all that input's other values.",
        rare=True,
    )
    find_leaks: bool = option(
        True,
        "Question giveaways",
        "Ask about an input that alone tells the class, or is the target in other units. It may not be known in time.",
        rare=True,
    )
    bounded: bool = option(
        True,
        "Keep to natural bounds",
        "A target that is never negative is never predicted to be, and a share is never predicted above the whole.",
        rare=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if wrong_rows := [row for row in self.excluded if not _is_row(row)]:
            raise OptionError(f"Rows to exclude are whole numbers, counted from 0, not {wrong_rows[0]!r}.")
        self.__dict__["excluded"] = tuple(sorted(set(map(int, self.excluded))))
        if wrong := [role for role in self.roles if role not in ROLES]:
            raise OptionError(f"A column's role must be one of {', '.join(ROLES)}, not {wrong[0]!r}.")

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"roles": list(self.roles), "excluded": list(self.excluded)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        settings = dict(values)
        roles = tuple(settings.pop("roles"))
        excluded = tuple(settings.pop("excluded", ()))
        return replace(super().from_dict(settings), roles=roles, excluded=excluded)

    def unused(self) -> set[str]:
        unused = {"lags", "seasons", "baseline", "drift", "input_lags", "horizon"}
        if self.series:
            unused = {"shuffle", "split_seed", "find_repeats", "find_zeros", "find_leaks"}
            unused |= {"none": {"seasons", "drift", "coding"}, "level": {"drift"}}.get(self.baseline, set())
        if self.classes:
            unused |= {"series", "coding", "bounded"}
        if "input" not in self.roles:
            unused |= {"input_lags", "missing_inputs"}
        if "split" in self.roles:
            unused |= {"validation", "test", "shuffle", "split_seed"}
        return unused


def _is_row(row: object) -> bool:
    """A mask of booleans would pass for the rows 0 and 1."""
    if type(row) is int:  # Asking for Integral is slow, and there may be a million.
        return row >= 0
    return isinstance(row, Integral) and not isinstance(row, bool) and int(row) >= 0
