"""What Windows, macOS and the newest Python need, tried as far as this system can."""

import ctypes
import os
import plistlib
import runpy
import site
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from samples import write_plant

from descentlab.cli import main
from descentlab.common import threads
from descentlab.reading import grid

PACKAGING = Path(__file__).parents[3] / "packaging"
HINT = "If it is open in Excel or another program, close it and try again."
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses a file that is held open")


@on_windows
def test_replacing_a_file_that_is_held_open_says_to_close_it(tmp_path, capsys):
    fit = ["fit", str(write_plant(tmp_path / "plant.csv")), "--max-epochs", "1", "-o", str(tmp_path / "m.dlmodel")]
    assert main(fit) == 0
    with (tmp_path / "m.dlmodel").open("rb"):
        assert main(fit) == 1
    assert capsys.readouterr().err.rstrip().endswith(HINT)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.dlmodel", "plant.csv"]


@on_windows
def test_reading_a_file_that_is_held_unshared_says_to_close_it(tmp_path, capsys):
    import _winapi

    table = str(write_plant(tmp_path / "plant.csv"))
    handle = _winapi.CreateFile(table, _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    code = main(["fit", table])
    _winapi.CloseHandle(handle)
    assert code == 1
    assert capsys.readouterr().err.rstrip().endswith(HINT)


def test_the_command_line_ends_quietly_when_its_reader_has_had_enough(tmp_path):
    table = str(write_plant(tmp_path / "plant.csv"))
    model = str(tmp_path / "plant.dlmodel")
    assert main(["fit", table, "--max-epochs", "1", "-o", model]) == 0
    write_plant(tmp_path / "plant.csv", 3000)  # More than a pipe holds.
    command = [
        sys.executable,
        "-c",
        "from descentlab.cli import main; raise SystemExit(main())",
        "predict",
        model,
        table,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"Predicted Yield" in process.stdout.readline()
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 0, errors


def test_an_install_under_an_accented_folder_is_found_in_any_code_page(tmp_path, monkeypatch):
    folders = [str(tmp_path / "José 山田" / name) for name in ("core", "gui")]
    for folder in folders:
        Path(folder).mkdir(parents=True)
    paths = tmp_path / "descentlab.pth"
    paths.write_text("\n".join(folders), encoding="utf-8")
    runpy.run_path(str(PACKAGING / "start.py"))["spell_in_ascii"](paths)
    monkeypatch.setattr(sys, "path", list(sys.path))
    site.addsitedir(os.fspath(tmp_path))
    assert paths.read_bytes().isascii()
    assert sys.path[-2:] == folders


def test_the_mac_application_owns_our_files_and_only_offers_to_open_tables():
    about = plistlib.loads(plistlib.dumps(runpy.run_path(str(PACKAGING / "mac_app.py"))["info_plist"]()))
    *own, tables = about["CFBundleDocumentTypes"]
    suffixes = {
        declared["UTTypeIdentifier"]: declared["UTTypeTagSpecification"]["public.filename-extension"]
        for declared in about["UTExportedTypeDeclarations"]
    }
    assert [suffixes[kind["LSItemContentTypes"][0]] for kind in own] == [["dlproject"], ["dlmodel"]]
    assert {"csv", "xlsx"} <= set(tables["CFBundleTypeExtensions"])
    assert tables["LSHandlerRank"] == "Alternate"


class Accelerate(threading.local):
    """Stands for Apple's library, in which 0 is many threads and 1 is one."""

    setting = 0

    def BLASGetThreading(self):
        return self.setting

    def BLASSetThreading(self, setting):
        self.setting = setting


def test_each_thread_holds_and_restores_apples_library(monkeypatch):
    library = Accelerate()
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(ctypes, "CDLL", lambda _: library)
        hold = threads._OneThread()
    seen = []

    def train():
        with hold:
            seen.append(library.setting)
        seen.append(library.setting)

    with hold:
        train()
        other = threading.Thread(target=train)
        other.start()
        other.join()
    assert (seen, library.setting) == ([1, 1, 1, 0], 0)


@pytest.mark.parametrize("version", [sys.version_info, (3, 15)])
def test_numbers_are_read_alike_on_every_python(monkeypatch, version):
    numbers = {"1": 1, " -2.5 ": -2.5, "+.5e3": 500, "5.": 5, "0.1": 0.1, "1e999": np.inf, "-inf": -np.inf}
    words = ["", " ", "1_2", "0x10", "1,5", "1 2", "e5", "nan", "iron", "1d3"]
    with monkeypatch.context() as python:
        python.setattr(sys, "version_info", version)
        read = grid.plain_numbers([*numbers, *words])
    np.testing.assert_array_equal(read, [*numbers.values(), *[np.nan] * len(words)])
