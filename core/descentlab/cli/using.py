"""The commands predict and export, which use a model file."""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import descentlab as dl
from descentlab.cli.flags import declare_reading, read_options
from descentlab.cli.terminal import mover, progress_bar, say, say_threshold
from descentlab.common.errors import OptionError
from descentlab.common.files import check_replacing

if TYPE_CHECKING:
    from descentlab.model.model import Model


def declare_predict(predict: argparse.ArgumentParser) -> None:
    predict.add_argument("model", type=Path)
    what = predict.add_mutually_exclusive_group(required=True)
    what.add_argument("data", type=Path, nargs="?", help="a table; its columns are matched to the inputs by name")
    what.add_argument("--steps", type=int, help="forecast this far past the end of the model's series")
    predict.add_argument(
        "--future",
        action="append",
        default=[],
        metavar="NAME=V[,V...]",
        help="with --steps, another input's future: one value for all steps, or one for each of the first; "
        "repeat the flag for each input",
    )
    predict.add_argument("-o", "--output", type=Path, help="a .csv or .xlsx file; by default CSV is printed")
    predict.add_argument("--level", type=float, default=0.95, help="of the intervals; 0.95 by default")
    declare_reading(predict)
    predict.set_defaults(command=_predict)


def declare_export(export: argparse.ArgumentParser) -> None:
    export.add_argument("model", type=Path)
    export.add_argument(
        "outputs", type=Path, nargs="+", metavar="output", help="ending in .xlsx .py .c .m .f90 .onnx or .tex"
    )
    export.add_argument("--name", help="in C and Fortran, goes before every global name: pump gives pump_predict")
    export.add_argument("--single", action="store_true", help="write C in single precision, for a microcontroller")
    export.set_defaults(command=_export)


def _loaded(asked: argparse.Namespace) -> "Model":
    model = dl.load_model(asked.model)
    model = model if asked.threshold is None else model.with_threshold(*asked.threshold)
    say_threshold(model)
    return model


def _predict(asked: argparse.Namespace) -> None:
    from descentlab.model.predictions import Predictions, forecast_table, predict_table
    from descentlab.model.rows.reading import open_rows
    from descentlab.model.table_files import check_table_name, print_table, save_table

    if asked.future and asked.data:
        raise OptionError("--future goes with --steps. A table gives its inputs in its own columns.")
    if asked.output:
        check_table_name(asked.output)
        check_replacing(asked.output, filter(None, [asked.model, asked.data]), asked.force)
    model = _loaded(asked)
    if asked.data:
        with progress_bar("Reading") as bar:
            rows = open_rows(model, asked.data, read_options(asked), mover(bar))
        result = predict_table(model, rows, asked.level)
    else:
        future = _future(asked.future, [variable.column for variable in model.inputs])
        forecast = model.forecast(asked.steps, asked.level, inputs=future)
        result = Predictions(forecast_table(model, forecast, asked.level), added=0)
    say(*result.table.notes, *result.scores)
    if asked.output:
        save_table(result.table, asked.output, result.dialect)
    else:
        print_table(result.table, result.dialect)


def _future(flags: Sequence[str], columns: Sequence[str]) -> dict[str, str | list[str]]:
    """The values of each --future by their column. They are read as a line of CSV, so quotes protect a comma."""
    future: dict[str, str | list[str]] = {}
    for flag in flags:
        # A name and a category may each have an equals sign of their own.
        matches = [column for column in columns if flag.startswith(f"{column}=")]
        name = max(matches, key=len, default=flag.partition("=")[0])
        text = flag[len(name) + 1 :]
        if not text.strip():
            raise OptionError(f"--future needs a name and values, such as Price=4 or Price=4,4.5,5, not “{flag}”.")
        if name in future:
            raise OptionError(f"--future gives “{name}” twice. Give its values together, with commas between them.")
        values = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
        future[name] = values[0] if len(values) == 1 else values
    return future


def _export(asked: argparse.Namespace) -> None:
    from descentlab.export import export_single

    if asked.single and (others := [path.name for path in asked.outputs if path.suffix.lower() != ".c"]):
        raise OptionError(f"--single is only for C, so export {others[0]} by another command.")
    for path in asked.outputs:
        check_replacing(path, [asked.model], asked.force)
    model = _loaded(asked)
    for path in asked.outputs:
        if asked.single:
            made = export_single(model, path, name=asked.name)
            say(made.error_words, *made.origin_words)
        else:
            model.export(path, name=asked.name, force=asked.force)
