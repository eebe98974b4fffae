"""The standalone program in a real window, on this system and in a Debian root that has nothing else.

These need Linux with Xvfb, xdotool, openbox and Weston, and `packaging/start.py --build` to have run.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from PIL import Image
from real_window import PROGRAM, ROOT, User, inside, running, until
from scipy.io import savemat
from scipy.sparse import csc_array


@pytest.fixture(scope="module")
def bare_root():
    if "DESCENTLAB_BARE_ROOT" not in os.environ:
        pytest.skip("needs root, and a debootstrap root to copy into")
    root = Path(os.environ["DESCENTLAB_BARE_ROOT"])
    assert not [*root.glob("usr/bin/python*"), *root.glob("usr/lib/*/libxcb*")]
    shutil.copytree(PROGRAM, root / "opt/descentlab")
    yield root
    shutil.rmtree(root / "opt/descentlab")


@pytest.fixture(params=["here", "bare"])
def user(request, display, tmp_path):
    if request.param == "here":
        yield User(display, tmp_path, [PROGRAM / "descentlab"], [PROGRAM / "descentlab-cli"])
        return
    root = request.getfixturevalue("bare_root")
    with tempfile.TemporaryDirectory(dir=root / "tmp") as folder:
        home = Path(folder)
        entering = inside(root, home)
        yield User(
            display, home, [*entering, "/opt/descentlab/descentlab"], [*entering, "/opt/descentlab/descentlab-cli"]
        )


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def column(output, start):
    """Of printed predictions, the first column whose heading starts so."""
    header, *rows = csv.reader(output.splitlines())
    index = next(index for index, name in enumerate(header) if name.startswith(start))
    return [row[index] for row in rows]


def test_the_program_trains_on_f5_and_quits_on_ctrl_q(user):
    user.trains()


def test_the_program_races(user):
    with user.opened("--example", "sincos-methods"):
        user.xdotool("key", "F5")
        until(lambda: any(len(race["results"]) == 160 for race in user.kept()["races"]))


def test_the_program_saves_an_animation(user):
    with user.opened():
        user.xdotool("key", "F7")
        until(lambda: user.kept()["runs"])
        # The menu of the Fit plot, whose command for an animation is the fifth from the end.
        user.xdotool("getactivewindow", "mousemove", "--window", "%1", "500", "300", "click", "3", "sleep", "1")
        user.xdotool("key", *["Up"] * 5, "Return")
        until(lambda: user.xdotool("search", "--onlyvisible", "--name", "Save animation"))
        user.xdotool("sleep", "1", "type", "film.gif")
        user.xdotool("key", "Return")
        until((user.home / "film.gif").exists)
    with Image.open(user.home / "film.gif") as film:
        assert film.n_frames == 2


def test_the_program_autofits_a_workbook_and_exports(user):
    with xlsxwriter.Workbook(user.home / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("x", "y"), *((i * 7 % 60 / 10, (i * 7 % 60) ** 0.5) for i in range(60))]):
            sheet.write_row(row, 0, cells)
    assert user.autofits("table.xlsx").predict([2.5]) == pytest.approx([5], abs=0.1)
    user.runs("fit", "table.xlsx", "--small")
    user.runs("export", "table.dlmodel", *(f"model.{kind}" for kind in ("py", "c", "m", "f90", "xlsx", "onnx", "tex")))
    assert subprocess.check_output([sys.executable, user.home / "model.py"]) == b"checks passed\n"


def test_the_program_classifies(user):
    sizes = np.random.default_rng(0).uniform(0, 10, (80, 2)).round(2)
    write_table(
        user.home / "parts.csv", ["Width", "Depth", "Result"], [(w, d, "fail" if w > d else "pass") for w, d in sizes]
    )
    write_table(user.home / "new.csv", ["Width", "Depth"], [(8, 2), (2, 8)])
    assert list(user.autofits("parts.csv").predict([[8, 2], [2, 8]])) == ["fail", "pass"]
    user.runs("fit", "parts.csv", "--hidden", "2")
    assert column(user.runs("predict", "parts.dlmodel", "new.csv"), "Predicted") == ["fail", "pass"]


def test_the_program_forecasts(user):
    months = np.datetime64("2015-01") + np.arange(84)
    sales = 100 + np.arange(84) + 20 * np.sin(np.arange(84) * np.pi / 6)
    measured = sales[:72] + np.random.default_rng(0).normal(0, 0.5, 72)
    write_table(user.home / "shop.csv", ["Month", "Sales"], zip(months[:72], measured.round(1), strict=True))
    user.autofits("shop.csv").save(user.home / "shop.dlmodel")
    forecast = column(user.runs("predict", "shop.dlmodel", "--steps", "12"), "Sales")
    assert list(map(float, forecast)) == pytest.approx(sales[72:], abs=5)


def test_the_program_fits_an_equation(user):
    doses = np.random.default_rng(0).uniform(0, 8, 30).round(2)
    write_table(user.home / "decay.csv", ["Dose", "Signal"], zip(doses, 3 * np.exp(-0.5 * doses), strict=True))
    with user.opened_on("decay.csv"):
        user.xdotool("key", "alt+t", "sleep", "0.5", "key", "q", "sleep", "2", "key", "ctrl+a", "type", "a*exp(-b*x)")
        user.xdotool("key", "Return", "F5")
        until(lambda: [run for run in user.kept()["runs"] if run["record"]["ending"][0] != "stopped"])
        user.xdotool("key", "ctrl+4", "sleep", "1")
    assert user.kept_project().entries[-1].run.model.predict([2]) == pytest.approx([3 / np.e])
    user.runs("equation", "decay.csv", "a*exp(-b*x)", "-o", "decay.dlmodel")
    predicted = column(user.runs("predict", "decay.dlmodel", "decay.csv"), "Predicted")
    assert list(map(float, predicted)) == pytest.approx(3 * np.exp(-0.5 * doses), rel=1e-4)


def test_the_program_opens_a_table_on_wayland_with_no_x_server(tmp_path):
    write_table(tmp_path / "squares.csv", ["x", "y"], [(x, x * x) for x in range(20)])
    user = User("", tmp_path, [PROGRAM / "descentlab"])
    user.environment |= {"XDG_RUNTIME_DIR": str(tmp_path), "WAYLAND_DISPLAY": "screen", "QT_QPA_PLATFORM": "wayland"}
    how = {"cwd": tmp_path, "env": user.environment, "stderr": subprocess.PIPE}
    with running("weston", "--backend=headless-backend.so", "--socket=screen", **how):
        until((tmp_path / "screen").exists)
        with running(*user.window, "squares.csv", **how) as window:
            until(lambda: window.poll() is not None or user.kept()["sources"])
            window.terminate()
            assert (window.wait(30), window.stderr.read()) == (0, b"")


def test_the_program_opens_a_matlab_file(user):
    x = np.random.default_rng(0).uniform(0, 8, (1, 40))
    savemat(user.home / "line.mat", {"x": x, "t": csc_array(2 * x + 1)}, do_compression=True)
    user.runs("fit", "line.mat", "--hidden", "2")
    predicted = column(user.runs("predict", "line.dlmodel", "line.mat"), "Predicted")
    assert list(map(float, predicted)) == pytest.approx(2 * x[0] + 1, abs=0.5)
    with user.opened_on("line.mat"):
        assert user.kept_project().setup.source.table.n_rows == 40


def test_the_program_is_small_and_complete():
    assert sum(path.lstat().st_size for path in PROGRAM.rglob("*")) <= 240e6
    assert list(PROGRAM.rglob("libxcb-cursor.so.0"))
    assert list(PROGRAM.parent.glob("descentlab-*.tar.gz"))
    assert all((PROGRAM / name).exists() for name in ("descentlab.desktop", "descentlab.svg"))
    version = subprocess.check_output([PROGRAM / "descentlab", "--version"], text=True)
    assert version == f"Descent Lab {(PROGRAM / 'VERSION').read_text()}"


def test_the_notices_hold_each_licence_in_full():
    notices = (PROGRAM / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    assert all(
        name in notices for name in ("numpy", "scipy", "pyqtgraph", "pillow", "PySide6", "PYTHON SOFTWARE FOUNDATION")
    )
    for name in ("LGPL-3", "GPL-3", "ICU", "Qt-third-party-code", "STIX-Two-Math", "DejaVu-Sans"):
        assert (ROOT / "packaging" / "licences" / f"{name}.txt").read_text(encoding="utf-8").strip() in notices
