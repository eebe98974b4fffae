#!/usr/bin/env python3
"""Sets Descent Lab up in its own environment, then opens the window, runs the tests or builds the program.

It needs only Python 3.11 to 3.15. Arguments that it does not know are passed on.
"""

import argparse
import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# The libraries that Qt loads, with the Debian and Ubuntu packages that hold them.
WITHOUT_A_SCREEN = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libfontconfig.so.1": "libfontconfig1",
}
WITH_A_SCREEN = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    **{
        f"libxcb-{name}.so.{version}": f"libxcb-{name}{version}"
        for name, version in {
            **dict.fromkeys(("cursor", "image", "randr", "render", "render-util", "shape", "shm", "xfixes"), 0),
            **dict.fromkeys(("keysyms", "sync", "util", "xkb"), 1),
            "icccm": 4,
        }.items()
    },
}


def main() -> int:
    if not 0x030B0000 <= sys.hexversion < 0x03100000:  # Our versions of PySide6 support none later.
        sys.exit(f"Descent Lab needs Python 3.11 to 3.15; this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--test", action="store_true", help="run the tests; no screen is needed")
    task.add_argument("--build", action="store_true", help="make the standalone program in dist/")
    task.add_argument("--benchmark", action="store_true", help="run the benchmarks, or those that are named")
    task.add_argument("--install", metavar="EXTRAS", help="only set up, with these extras, such as test,lint")
    asked, rest = parser.parse_known_args()
    if asked.test:
        extras = "test"
        processes = min((os.cpu_count() or 1) + 1, 4)  # The window's tests often wait, so one more fills the gaps.
        on_every_core = [f"--numprocesses={processes}", "--dist=worksteal"]
        command = ["-m", "pytest", *(rest or on_every_core)]
    elif asked.build:
        extras = "build"
        command = [str(ROOT / "packaging" / "build.py"), *rest]
    elif asked.benchmark:
        extras = "benchmark"
        command = [str(ROOT / "tests" / "benchmarks" / "run.py"), *rest]
    else:
        extras = asked.install or "onnx"
        command = ["-m", "descentlab_gui", *rest]
    if sys.platform == "linux":
        opens_window = not (asked.test or asked.build or asked.benchmark or asked.install)
        if opens_window and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
            sys.exit("There is no screen to open a window on. With --test the tests run without one.")
        install_system_packages(missing_packages(screen=not asked.test, building=asked.build))
    install(set(extras.split(",")))
    if asked.install:
        return 0
    if asked.test:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), *command])
    return subprocess.call([str(PYTHON), *command])


def missing_packages(screen: bool, building: bool) -> list[str]:
    missing = []
    for library, package in (WITHOUT_A_SCREEN | (WITH_A_SCREEN if screen else {})).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append("fonts-dejavu-core")
    if (
        not PYTHON.exists()
        and subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode
    ):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if building and not shutil.which("objdump"):
        missing.append("binutils")
    if (
        building
        and sys.base_prefix == "/usr"
        and not any(Path("/usr").glob(f"lib*/**/libpython3.{sys.version_info.minor}.so*"))
    ):
        missing.append(f"libpython3.{sys.version_info.minor}")
    return missing


def install_system_packages(packages: list[str]) -> None:
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        sys.exit(
            f"Some system libraries are missing. Install what your system has for these Debian packages:\n  {names}"
        )
    if os.geteuid():
        sys.exit(
            "Some system libraries are missing. Run this, then try again:\n  sudo apt-get update && sudo apt-get "
            f"install -y {names}"
        )
    print(f"Installing {names}", flush=True)
    subprocess.call(["apt-get", "update", "-qq"])  # One unreachable source need not stop the rest.
    run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)


def install(extras: set[str]) -> None:
    """Does nothing if these extras are there already, for this folder and this list of dependencies."""
    stamp = ENVIRONMENT / "descentlab-installed"
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    installed = stamp.read_text().split() if stamp.exists() and PYTHON.exists() else []
    if installed[:1] != [project]:
        installed = [project]
    if extras <= set(installed):
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute, once.", flush=True)
    if not (stamp.exists() and PYTHON.exists()):
        run(sys.executable, "-m", "venv", "--clear", str(ENVIRONMENT))
    run(str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{','.join(sorted(extras))}]")
    for paths in ENVIRONMENT.glob("**/site-packages/*descentlab*.pth"):
        spell_in_ascii(paths)
    run(str(PYTHON), "-m", "compileall", "-q", *(str(ROOT / folder) for folder in ("core", "gui", "resources")))
    stamp.write_text(" ".join([*installed, *extras]))


def spell_in_ascii(paths: Path) -> None:
    """A .pth file is written in UTF-8, but Python 3.11 reads it in Windows' code page, and so misreads José."""
    folders = paths.read_text(encoding="utf-8")
    if not folders.isascii():
        paths.write_text(f"import sys; sys.path += {folders.splitlines()!a}\n", encoding="ascii")


def run(*command: str) -> None:
    if subprocess.call(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}):
        sys.exit(f"This command failed: {' '.join(command)}")


if __name__ == "__main__":
    sys.exit(main())
