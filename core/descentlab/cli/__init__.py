"""descentlab-cli: its entry, and the list of its commands.

Each command imports what it needs when it runs, so that none waits for the imports of another.
"""

import argparse
import errno
import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import descentlab as dl
from descentlab.cli.asking import declare_questions
from descentlab.cli.equation import declare_equation, fit_equation
from descentlab.cli.fit import declare_fit, rows_on_lines
from descentlab.cli.flags import declare_reading, read_options, with_answers
from descentlab.cli.minimise import declare_minimise
from descentlab.cli.terminal import say
from descentlab.cli.using import declare_export, declare_predict
from descentlab.common.errors import InputError
from descentlab.common.files import WouldReplace

if TYPE_CHECKING:
    pass

_EXIT_CODES = "Exit codes: 0 done; 1 a file or setting cannot be used; 2 the command is wrong; 130 interrupted."
_DONE = 0
_UNUSABLE = 1
_INTERRUPTED = 130  # As a shell reports Ctrl+C: 128 plus the number of SIGINT.


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A column's name may not exist in the terminal's encoding.
    asked = _parser().parse_args(arguments)
    try:
        asked.command(asked)
    except WouldReplace as error:
        return _fail(f"{error} Choose another name, or add --force to replace it.")
    except InputError as error:
        return _fail(*with_answers(error))
    except OSError as error:
        if _is_closed_pipe(error):
            return _DONE  # A reader such as `head` has had all that it wants.
        return _fail(f"{error.filename or 'The output'}: {error.strerror}.")
    except KeyboardInterrupt:
        return _INTERRUPTED
    return _DONE


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument."""
    return error.errno == errno.EPIPE or (
        sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    )


def _fail(message: str, *details: str) -> int:
    say(f"descentlab-cli: {message}", *details)
    return _UNUSABLE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="descentlab-cli", description="Fit small neural networks to tables.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"Descent Lab {dl.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fit = commands.add_parser(
        "fit",
        help="fit a model to a table",
        description="Auto-fit a table or, given any setting of one network, train that. "
        "What is left out is guessed as the window guesses it.",
    )
    declare_fit(fit)
    declare_predict(commands.add_parser("predict", help="predict every row of a table, or forecast a series"))
    declare_export(commands.add_parser("export", help="write a model as code, a workbook or equations"))
    for name in ("fit", "predict", "export"):
        commands.choices[name].add_argument(
            "--threshold",
            type=_class_and_probability,
            metavar="[CLASS=]P",
            help="of two classes, predict this one from this probability up, as in faulty=0.2; "
            "a bare number is for the rarer class",
        )
    declare_questions(commands, say)
    equation = commands.add_parser("equation", help="fit an equation to a table, with standard errors")
    declare_equation(equation)
    declare_reading(equation)
    equation.set_defaults(command=_equation)
    for command in commands.choices.values():
        command.add_argument(
            "--force",
            action="store_true",
            help="replace an existing table or other file; an input or a read-only file is never replaced",
        )
    declare_minimise(commands.add_parser("minimise", help="find a minimum of a typed function"))
    return parser


def _class_and_probability(text: str) -> tuple[float, str | None]:
    """The arguments of `Model.with_threshold`."""
    label, _, probability = text.rpartition("=")
    try:
        return float(probability), label or None
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a probability, as in 0.2 or faulty=0.2, not {text!r}") from None


def _equation(asked: argparse.Namespace) -> None:
    from descentlab.reading.reader import read

    table = read(asked.data, read_options(asked)).table
    fit_equation(asked, table, rows_on_lines(table, asked.exclude or []), say)
