"""Runs each form of export in the program that it is for.

Every `run_` function exports a model into a folder, runs it on some rows, and returns a `Result`. Those in
`BY_SUFFIX` take a raw matrix. Those that end in `_cells` take rows of text, numbers, booleans, dates, times and None.
"""

import datetime
import importlib.util
import json
import math
import os
import re
import runpy
import shutil
import subprocess
from typing import NamedTuple

import numpy as np
import pytest
from latex_reader import Document

from descentlab.model.flags import PROBLEMS, Flag

STRICT_C = "cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"
STRICT_FORTRAN = "gfortran", "-std=f2008", "-Wall", "-Werror", "-fcheck=bounds"
OCTAVE = "octave-cli", "--norc", "--no-history", "--quiet", "--eval"
FIRST_ROW = 5


class Result(NamedTuple):
    predictions: np.ndarray  # (rows, outputs), NaN where there is none.
    flags: np.ndarray  # (rows,)
    labels: list | None = None  # Of a model of classes, each row's class or None.


class Percentage(NamedTuple):
    """What a spreadsheet makes of a typed 12%: the number 0.12 in a cell that shows percentages."""

    fraction: float


class ErrorValue(NamedTuple):
    """A spreadsheet's error value, such as #DIV/0!."""

    text: str


def require(*programs, modules=()):
    """Skips a test whose consumer is not installed. In CI, where all must be, the test fails instead."""
    absent = [name for name in programs if not shutil.which(name)]
    absent += [name for name in modules if not importlib.util.find_spec(name)]
    if absent:
        in_ci = os.environ.get("CI", "").lower() in ("true", "1")
        (pytest.fail if in_ci else pytest.skip)(f"not installed: {', '.join(absent)}")


def run(folder, *command, given=""):
    require(command[0])
    done = subprocess.run(command, cwd=folder, input=given, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def expected(model, raw, suffix=None):
    """What the model itself gives, and so what an export with this suffix should."""
    with np.errstate(all="ignore"):
        flags = model.row_flags(raw).astype(int)
        if suffix == ".tex":
            flags[flags == Flag.UNFAMILIAR] = 0
        outputs = model.outputs(raw)
    return Result(outputs, flags, _classes_at(model, model.chosen(outputs)) if model.classes else None)


def _classes_at(model, positions):
    return [None if position == -1 else model.classes[position] for position in positions]


def _as_classes(model, labels, numbers_are_text=False):
    """From the labels that an export gave, which are text unless they are numbers. Anything else fails."""
    (target,) = model.targets
    as_numbers = target.label_type in ("integer", "float") and not numbers_are_text
    classes = dict(zip(model.classes if as_numbers else target.categories, model.classes, strict=True))
    return [None if label in (None, "", "#N/A") or label != label else classes[label] for label in labels]


def _width(model):
    return len(model.classes or model.targets)


def assert_close(found, wanted):
    """To 1e-9 of each output's usual size, or of its own where that is more, with NaN in the same places."""
    sizes = np.abs(np.nan_to_num(wanted, posinf=0, neginf=0)).T
    size = np.array([np.median(own[own > 0]) if own.any() else 1.0 for own in sizes])
    np.testing.assert_allclose(found / size, wanted / size, rtol=1e-9, atol=1e-9)


def assert_agrees(found, wanted):
    assert_close(found.predictions, wanted.predictions)
    assert found.flags.tolist() == wanted.flags.tolist()
    assert found.labels == wanted.labels


def _as_text(raw):
    return "\n".join(" ".join(map(repr, row)) for row in raw.tolist()) + "\n"


def _parsed(text, model):
    """From each row's outputs, followed by its flags."""
    table = np.array(text.split(), dtype=float).reshape(-1, _width(model) + 1)
    return Result(table[:, :-1], table[:, -1].astype(int))


def _parsed_with_classes(text, model, first):
    """Each row also has <index label>, where the index counts from `first` and the label is in hexadecimal."""
    result = _parsed(re.sub("<.*?>", " ", text), model)
    if not model.classes:
        return result
    indices, labels = zip(*re.findall(r"<(-?\d+) (\w*)>", text), strict=True)
    classes = _as_classes(model, [bytes.fromhex(label).decode() for label in labels], numbers_are_text=True)
    assert classes == _classes_at(model, [int(index) - first for index in indices])
    return result._replace(labels=classes)


def _run_python(model, folder, rows, **options):
    model.export(folder / "net.py")
    names = runpy.run_path(str(folder / "net.py"))

    def answers(function):
        return [names[function](row, **options) for row in rows]

    flags = np.array(answers("predict_flags"))
    if not model.classes:
        return Result(np.array(answers("predict")), flags)
    labels = answers("predict")
    assert {type(label) for label in labels} <= {type(model.classes[0]), type(None)}
    return Result(np.array(answers("predict_proba")), flags, labels)


def run_python(model, folder, raw):
    return _run_python(model, folder, raw.tolist())


def run_python_cells(model, folder, rows):
    """As in a file, a number that is given for a category is matched by its value, and is not a position."""
    return _run_python(model, folder, rows, positions=False)


def run_c(model, folder, raw):
    inputs = raw.shape[1]
    outputs = _width(model)
    print_class = """printf("<%d ", predict_class(x));
        for (const char *c = predict_label(x); c && *c; c++) printf("%02x", (unsigned char)*c);
        printf(">");"""
    model.export(folder / "net.c")
    (folder / "use.c").write_text(f"""#include <stdio.h>
        void predict(const double *x, double *y);
        int predict_flags(const double *x);
        int predict_class(const double *x);
        const char *predict_label(const double *x);
        int main(void) {{
            double x[{inputs}], y[{outputs}];
            for (int i = 0; scanf("%lf", x + i) == 1; i = (i + 1) % {inputs})
                if (i == {inputs - 1}) {{
                    predict(x, y);
                    for (int k = 0; k < {outputs}; k++) printf("%.17g ", y[k]);
                    printf("%d ", predict_flags(x));
                    {print_class if model.classes else ""}
                }}
        }}""")
    run(folder, *STRICT_C, "net.c", "use.c", "-lm", "-o", "use_c")
    return _parsed_with_classes(run(folder, folder / "use_c", given=_as_text(raw)), model, first=0)


def run_fortran(model, folder, raw):
    model.export(folder / "net.f90")
    print_class = """write (*, '("<", i0, " ")', advance="no") predict_class(x)
        write (*, '(*(z2.2))', advance="no") ichar(transfer(predict_label(x), ["a"]))
        print '(">")'"""
    (folder / "use.f90").write_text(f"""program user
        use descentlab_model
        double precision :: x({raw.shape[1]}), y({_width(model)})
        if (.not. self_check()) error stop
        do i = 1, {len(raw)}
            read *, x
            call predict(x, y)
            print *, y, predict_flags(x)
            {print_class if model.classes else ""}
        end do
        end program""")
    run(folder, *STRICT_FORTRAN, "net.f90", "use.f90", "-o", "use_fortran")
    return _parsed_with_classes(run(folder, folder / "use_fortran", given=_as_text(raw)), model, first=1)


def run_matlab(model, folder, raw):
    model.export(folder / "net.m")
    outputs = "y, flags, labels" if model.classes else "y, flags"
    script = f"net(); [{outputs}] = net([{_as_text(raw)}]); printf('%.17g ', [y, flags].');"
    if model.classes:
        script += "assert(iscolumn(labels)); printf('\\n%s', jsonencode(labels));"
    (folder / "use_net.m").write_text(script)
    checked, numbers, *labels = run(folder, *OCTAVE, "use_net").split("\n")
    assert checked == "checks passed"
    return _parsed(numbers, model)._replace(labels=_as_classes(model, json.loads(*labels)) if labels else None)


def run_onnx(model, folder, raw):
    require(modules=("onnx", "onnxruntime"))
    import onnx
    import onnxruntime

    model.export(path := folder / "net.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    assert names == (["y", "flags", "label", "position"] if model.classes else ["y", "flags"])
    y, flags, *of_classes = session.run(None, {"x": raw})
    if not model.classes:
        return Result(y, flags)
    labels, positions = of_classes
    assert _as_classes(model, labels) == _classes_at(model, positions)
    return Result(y, flags, _classes_at(model, positions))


def run_latex(model, folder, raw):
    """Does what a reader would: follows the words about unusual inputs, and then works out the equations."""
    model.export(folder / "net.tex")
    document = Document((folder / "net.tex").read_text(encoding="utf-8"))
    with np.errstate(all="ignore"):
        predictions, flags = zip(*map(document.predict, raw.tolist()), strict=True)
    labels = _classes_at(model, map(document.choose, predictions)) if model.classes else None
    return Result(np.array(predictions), np.array(flags), labels)


def as_cells(model, raw):
    """Raw rows as a person would type them."""

    def cell(variable, value):
        if math.isnan(value):
            return None
        if variable.categories:
            return variable.show(value) if value in range(len(variable.categories)) else "never seen"
        if variable.kind != "time":
            return value
        span = datetime.timedelta(days=value)
        return span if variable.is_clock else datetime.datetime(1970, 1, 1) + span

    return [list(map(cell, model.inputs, row)) for row in raw.tolist()]


def run_workbook(model, folder, raw):
    return run_workbook_cells(model, folder, as_cells(model, raw))


def run_workbook_cells(model, folder, rows):
    return run_workbooks([(model, rows)], folder)[0]


def run_workbooks(cases, folder):
    """A `Result` for each pair of a model and rows of cells, from one start of LibreOffice.

    The flags are read from the words of the warning. A row of nothing but None shows nothing, and counts as missing.
    """
    return workbook_results(cases, calculated_sheets(cases, folder))


def workbook_results(cases, sheets):
    results = []
    for (model, rows), sheet in zip(cases, sheets, strict=True):
        shown = _answers(model, rows, sheet)
        outputs = [row[-_width(model) :] for row, _ in shown]
        predictions = [[math.nan if value in (None, "#N/A") else float(value) for value in row] for row in outputs]
        labels = _as_classes(model, [row[0] for row, _ in shown]) if model.classes else None
        flags = [
            _flags_in(warning) if any(cell is not None for cell in typed) else Flag.MISSING
            for typed, (_, warning) in zip(rows, shown, strict=True)
        ]
        results.append(Result(np.array(predictions), np.array(flags, dtype=int), labels))
    return results


def _flags_in(warning):
    if warning == "No training row has inputs like these.":
        return Flag.UNFAMILIAR
    return sum(flag for flag, words in PROBLEMS.items() if f" {words}." in warning)


def workbook_answers(cases, folder):
    """For each case and row: the cells of the predictions, and the text of the warning."""
    sheets = calculated_sheets(cases, folder)
    return [_answers(model, rows, sheet) for (model, rows), sheet in zip(cases, sheets, strict=True)]


def _answers(model, rows, sheet):
    first = len(model.inputs) + 1
    last = first + len(model.targets) + len(model.classes) - 1
    predictions = sheet.iter_rows(FIRST_ROW, FIRST_ROW + len(rows) - 1, first, last, True)
    return [(list(row), text or "") for row, text in zip(predictions, under(sheet, "Warning", len(rows)), strict=True)]


def under(sheet, heading, count):
    """The first values in the column that has this heading."""
    column = next(cell.column for cell in sheet[FIRST_ROW - 1] if cell.value == heading)
    return [sheet.cell(FIRST_ROW + i, column).value for i in range(count)]


def calculated_sheets(cases, folder, edits=None):
    """The sheet Predict of each case, from LibreOffice. `edits` has a function for each, to change it first."""
    require("soffice", modules=("openpyxl",))
    import openpyxl

    names = [f"book{number}.xlsx" for number in range(len(cases))]
    for number, (name, (model, rows)) in enumerate(zip(names, cases, strict=True)):
        model.export(folder / name)
        # Saving through openpyxl drops every stored value, so each formula must really be calculated.
        book = openpyxl.load_workbook(folder / name)
        _fill(book["Predict"], rows)
        if edits:
            edits[number](book["Predict"])
        book.save(folder / name)
    # The tests of one process share a profile, which LibreOffice is slow to make.
    profile = f"-env:UserInstallation={(folder.parent / 'office-profile').as_uri()}"
    run(folder, "soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "calculated", *names)
    return [openpyxl.load_workbook(folder / "calculated" / name, data_only=True)["Predict"] for name in names]


def _fill(sheet, rows):
    """Types in the rows. When those that are ready run out, the last is copied down."""
    from openpyxl.formula.translate import Translator

    ready = sheet.max_row
    last = [(cell, Translator(cell.value, cell.coordinate)) for cell in sheet[ready] if cell.data_type == "f"]
    for number, row in enumerate(rows, start=FIRST_ROW):
        for original, translator in last if number > ready else ():
            copied = sheet.cell(number, original.column)
            copied.value = translator.translate_formula(copied.coordinate)
            copied.number_format = original.number_format
        for column, value in enumerate(row, start=1):
            _type(sheet.cell(number, column), value)


def _type(cell, value):
    """Gives the cell the value's own type and format, as pasting does."""
    cell.number_format = "General"
    if isinstance(value, Percentage):
        cell.value = value.fraction
        cell.number_format = "0%"
    elif isinstance(value, ErrorValue):
        cell.value = value.text
    elif isinstance(value, bool):
        cell.value = value
        cell.number_format = '"TRUE";"TRUE";"FALSE"'  # In LibreOffice, only its format makes a cell a boolean.
    elif isinstance(value, str):
        cell.value = value
        cell.data_type = "s"
    elif isinstance(value, float) and math.isnan(value):
        cell.value = "#N/A"
    else:
        cell.value = value


BY_SUFFIX = {
    ".xlsx": run_workbook,
    ".py": run_python,
    ".c": run_c,
    ".m": run_matlab,
    ".f90": run_fortran,
    ".onnx": run_onnx,
    ".tex": run_latex,
}
