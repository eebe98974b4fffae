"""The licence notices of everything that the standalone program contains."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice|ofl", re.IGNORECASE)
# The texts that the wheels of Qt and of the fonts leave out.
_LICENCES = Path(__file__).with_name("licences")
_INTRODUCTION = """Descent Lab contains the following software by others.

Qt and PySide6 are Copyright (C) The Qt Company Ltd. and other contributors, and are used under the GNU Lesser General
Public License, version 3. They are separate libraries in the program's PySide6 folder, and you may replace them.
Their source is at https://download.qt.io/official_releases/. On Linux, Qt brings the ICU library with it.
The formula font, STIX Two Math, is under the SIL Open Font License 1.1, and DejaVu Sans is under the
Bitstream Vera licence. The yearly sunspot numbers are from
NOAA's National Geophysical Data Center, and are in the public domain.
"""


def write_notices(program: Path, work: Path) -> None:
    """`work` is PyInstaller's working folder, whose tables list what was bundled."""
    modules = {entry[0].partition(".")[0] for entry in ast.literal_eval((work / "PYZ-00.toc").read_text("utf-8"))[1]}
    owners = metadata.packages_distributions()
    names = {name for module in [*modules, "PyInstaller"] for name in owners.get(module, [])} - {"descentlab"}
    python = [*Path(sysconfig.get_path("stdlib")).glob("LICENSE*"), *Path(sys.base_prefix).glob("LICENSE*")]
    sections = {f"Python {sys.version.split()[0]}": "".join(map(_text, python))}
    for distribution in map(metadata.distribution, sorted(names, key=str.lower)):
        about = distribution.metadata
        files = [
            file for file in distribution.files or [] if _LICENCE_FILE.search(str(file)) and ".dist-info" in str(file)
        ]
        texts = [
            *(about.get_all("License-Expression") or about.get_all("License") or []),
            *(_text(Path(file.locate())) for file in files),
        ]
        sections[f"{distribution.name} {distribution.version}"] = "\n\n".join(texts)
    for package in _system_packages(program):
        sections[f"{package} (Debian or Ubuntu package)"] = _text(Path("/usr/share/doc") / package / "copyright")
    for path in sorted(_LICENCES.glob("*.txt")):
        sections[path.stem] = _text(path)
    body = "".join(f"\n{'=' * 78}\n{title}\n{'=' * 78}\n{text.strip()}\n" for title, text in sections.items())
    (program / "THIRD-PARTY-NOTICES.txt").write_text(_INTRODUCTION + body, encoding="utf-8")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def _system_packages(program: Path) -> list[str]:
    if not shutil.which("dpkg"):
        return []
    patterns = [f"*/{path.name}" for path in (program / "_internal").glob("lib*.so*") if not path.is_symlink()]
    found = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    return sorted({line.partition(":")[0] for line in found.splitlines() if not line.startswith("diversion")})
