"""Makes the standalone program in dist/descentlab, and an archive of it to hand out."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import mac_app
from notices import write_notices

from descentlab import __version__
from descentlab_resources import FOLDER

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build"
DIST = HERE.parent / "dist"
PROGRAM = DIST / "descentlab"
ICON = FOLDER / "icons" / "descentlab.svg"


def main() -> None:
    WORK.mkdir(exist_ok=True)
    if sys.platform != "linux":
        _convert_icon(WORK / ("descentlab.ico" if os.name == "nt" else "descentlab.icns"))
    places = ["--distpath", str(DIST), "--workpath", str(WORK)]
    subprocess.run(
        [
            sys.executable,
            "-m",
            "PyInstaller",
            "--noconfirm",
            "--log-level=WARN",
            *places,
            str(HERE / "descentlab.spec"),
        ],
        check=True,
    )
    if sys.platform == "darwin":
        # The application holds a copy of everything. The notices go beside it, since a change would break its seal.
        shutil.rmtree(PROGRAM)
        PROGRAM.mkdir()
        (DIST / mac_app.NAME).rename(PROGRAM / mac_app.NAME)
    write_notices(PROGRAM, WORK / "descentlab")
    (PROGRAM / "VERSION").write_text(f"{__version__}\n")
    if sys.platform == "linux":
        for extra in (ICON, HERE / "descentlab.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(extra, PROGRAM)
        # Only these carry debugging symbols; stripping numpy's would break them.
        own = [*PROGRAM.glob("_internal/libpython*"), *PROGRAM.glob("_internal/**/lib-dynload/*.so")]
        own += PROGRAM.glob("_internal/fastnumbers/*.so")
        subprocess.run(["strip", "--strip-unneeded", *map(str, own)], check=True)
    name = f"descentlab-{__version__}-{platform.system()}-{platform.machine()}".lower()
    archive = shutil.make_archive(str(DIST / name), "zip" if os.name == "nt" else "gztar", DIST, PROGRAM.name)
    size = sum(path.lstat().st_size for path in PROGRAM.rglob("*"))
    print(f"Built {PROGRAM} ({size / 1e6:.0f} MB) and {archive}")


def _convert_icon(path: Path) -> None:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    if not image.save(str(path)):
        sys.exit(f"Could not write {path}.")


if __name__ == "__main__":
    main()
