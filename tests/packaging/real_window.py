"""Drives an installed or built program in a real window, and reads what it did from the work that it keeps."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import descentlab as dl

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "dist" / "descentlab"


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the program never got there"
        time.sleep(0.05)
    return found


@contextmanager
def running(*command, **how):
    with subprocess.Popen(command, **how) as process:
        try:
            yield process
        finally:
            process.terminate()


def inside(root, home):
    """What goes before a command to run it in another system's root. The mounts end with the command."""
    enter = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec /usr/sbin/chroot "$0" "$@"'
    home = f"/{home.relative_to(root)}"
    return ["unshare", "--mount", "sh", "-c", enter, root, "env", f"--chdir={home}", f"HOME={home}"]


class User:
    """Has a home folder and a screen, and the commands that start the window and the command line."""

    def __init__(self, display, home, window, command_line=()):
        self.home, self.window, self.command_line = home, window, command_line
        self.environment = {"DISPLAY": display, "HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *arguments], env=self.environment, capture_output=True, text=True
        ).stdout.split()

    def runs(self, *arguments):
        command = [*self.command_line, *arguments]
        return subprocess.check_output(command, cwd=self.home, env=self.environment, text=True)

    @contextmanager
    def opened(self, *arguments, seconds=90):
        errors = self.home / "errors.txt"
        with (
            errors.open("w") as log,
            running(*self.window, *arguments, cwd=self.home, env=self.environment, stderr=log) as process,
        ):

            def shown():
                assert process.poll() is None, errors.read_text()
                return self.xdotool("search", "--onlyvisible", "--name", "Descent Lab")

            (window,) = until(shown, seconds)
            until(lambda: self.xdotool("windowactivate", window, "getwindowfocus") == [window])
            yield
            self.xdotool("key", "ctrl+q")
            assert process.wait(30) == 0
            assert "Traceback" not in errors.read_text()

    @contextmanager
    def opened_on(self, table):
        with self.opened(table):
            until(lambda: any(source["name"] == table for source in self.kept()["sources"]))
            yield

    def kept(self):
        try:
            with ZipFile(self._kept_file()) as archive:
                return json.loads(archive.read("project.json"))
        except (StopIteration, OSError, BadZipFile):
            return {"runs": [], "races": [], "searches": [], "sources": []}

    def kept_project(self):
        return dl.load_project(self._kept_file())

    def _kept_file(self):
        return next((self.home / ".local").rglob("*.dlproject"))

    def trains(self, seconds=90):
        with self.opened(seconds=seconds):
            self.xdotool("key", "F5")
            until(lambda: [run for run in self.kept()["runs"] if run["record"]["ending"][0] == "goal"])

    def autofits(self, table):
        """The best model, after the Model view has shown it."""
        with self.opened_on(table):
            self.xdotool("key", "F9")
            until(lambda: any(search["finished"] for search in self.kept()["searches"]))
            self.xdotool("key", "ctrl+4", "sleep", "1")
        return self.kept_project().searches[-1].search.best.model
