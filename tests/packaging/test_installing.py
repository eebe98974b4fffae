"""The wheel, an install from a git URL and the README's commands, each outside the checkout in a real window."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from real_window import ROOT, User, inside

SETTING_UP_SECONDS = 900


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_trains_on_f5_and_quits_on_ctrl_q(display, tmp_path, source):
    pip, wanted = [sys.executable, "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        wanted = next(tmp_path.glob("descentlab-*.whl"))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/python", *pip[1:], "install", wanted], check=True)
    User(display, tmp_path, [tmp_path / "venv/bin/descentlab"]).trains()


@pytest.mark.skipif("DESCENTLAB_CLEAN_ROOT" not in os.environ, reason="needs root, and a debootstrap root with Python")
def test_the_readmes_two_commands_work_in_a_clean_debian_root(display, tmp_path):
    root = tmp_path / "root"
    subprocess.run(["cp", "--archive", os.environ["DESCENTLAB_CLEAN_ROOT"], root], check=True)
    assert not [*root.glob("usr/lib/*/libxcb*"), *root.glob("usr/bin/gcc"), *root.glob("usr/lib/python3*/ensurepip")]
    clone = root / "home" / "José Ortega"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    readme = Path(clone, "README.md").read_text(encoding="utf-8")
    opening, testing = (line.split() for line in re.findall(r"^(python3 packaging/start\.py.*?) +#", readme, re.M))
    entering = [*inside(root, clone), "PATH=/usr/sbin:/usr/bin"]
    user = User(display, clone, [*entering, *opening], [*entering, "env", "--unset=DISPLAY"])
    user.trains(SETTING_UP_SECONDS)
    # Every test is collected, but the whole suite takes minutes, so only some of the core's and the window's run.
    some = os.environ.get("DESCENTLAB_CLEAN_TESTS", "test_cli or test_desktops")
    assert " passed" in user.runs(f"PYTEST_ADDOPTS=-k '{some}'", *testing)
