"""Flags that several commands share, made from declared settings."""

import argparse
from collections.abc import Sequence
from shlex import quote
from typing import TYPE_CHECKING, Any

from descentlab.common.options import Family, Options, declared

if TYPE_CHECKING:
    from descentlab.reading.options import ReadOptions


def declare_reading(command: argparse.ArgumentParser) -> None:
    from descentlab.reading.options import ReadOptions

    names = declare_settings(command.add_argument_group("reading the file"), ReadOptions)
    command.set_defaults(reading_names=names)


def declare_settings(group: Any, options: type[Options]) -> list[str]:
    """Add a flag for each declared setting, and give their names. argparse has no public type for a group."""
    for setting in declared(options):
        how: dict[str, Any] = {"type": setting.kind, "choices": setting.choices}
        if setting.kind is bool:
            how = {"action": argparse.BooleanOptionalAction}
        elif issubclass(setting.kind, Family):
            how = {"choices": list(setting.kind.members())}
        elif setting.kind is tuple:
            how = {"type": int, "nargs": "*"}
        help_text = setting.help.replace("%", "%%")  # argparse takes a lone % for a placeholder.
        group.add_argument(_flag(setting.name), help=help_text, **how)
    return [setting.name for setting in declared(options)]


def given_flags(asked: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Those of the named flags that the user gave, with their values."""
    return {name: getattr(asked, name) for name in names if getattr(asked, name) is not None}


def with_answers(error: Exception) -> list[str]:
    """The message and, if it is a question about the reading, the flags that give each answer."""
    from descentlab.reading.options import AmbiguousData

    lines = [str(error)]
    for label, keywords in error.answers().items() if isinstance(error, AmbiguousData) else ():
        flags = (_flag(name) + ("" if value is True else f" {quote(str(value))}") for name, value in keywords.items())
        lines.append(f"  {label}: {' '.join(flags)}")
    return lines


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def read_options(asked: argparse.Namespace) -> "ReadOptions":
    from descentlab.reading.options import ReadOptions

    return ReadOptions(**given_flags(asked, asked.reading_names))
