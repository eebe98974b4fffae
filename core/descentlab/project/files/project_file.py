"""The project file: a zip of one JSON document and plain numpy arrays, described in docs/files-and-limits.md."""

import json
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from descentlab.common.files import remove_abandoned, write_atomically
from descentlab.project.files.archive import Arrays
from descentlab.project.files.documents import bring_up_to_date, explained
from descentlab.project.files.project_format_1 import project_1_to_2
from descentlab.project.files.project_reader import ProjectReader
from descentlab.project.files.project_writer import ProjectWriter
from descentlab.project.project import Project

SUFFIX = ".dlproject"
FORMAT = "descentlab-project"
MIGRATIONS = (project_1_to_2,)
VERSION = len(MIGRATIONS) + 1
# We store without compression, so a project of any size opens. Only one that was packed again could grow past this.
MAX_GROWTH_BYTES = 4 * 1024**3


def save_project(project: Project, path: str | Path) -> None:
    """Runs may still be training: each is stored as it stood at one epoch."""
    with write_atomically(path) as file, ZipFile(file, "w") as archive:
        document = {"format": FORMAT, "version": VERSION} | ProjectWriter(Arrays(archive), project).document()
        archive.writestr("project.json", json.dumps(document, indent=1, allow_nan=False))


def load_project(path: str | Path) -> Project:
    """A project that the window saved, with its `runs`, `models` and `notes`.

    Raises DataError if the file is damaged or from a newer version.

    >>> dl.save_project("work.dlproject", [dl.train([0, 1, 2, 3], [0, 2, 4, 6], hidden=())])
    >>> dl.load_project("work.dlproject").runs[0].model.predict([1.5]).round(3)
    array([3.])
    """
    path = Path(path)
    remove_abandoned(path.parent)
    with explained(path, "project"), ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > path.stat().st_size + MAX_GROWTH_BYTES:
            raise ValueError(f"unpacking would make it over {MAX_GROWTH_BYTES // 1024**3} GB larger")
        arrays = Arrays(archive)
        document = json.loads(archive.read("project.json"))
        bring_up_to_date(document, FORMAT, [partial(migration, arrays) for migration in MIGRATIONS])
        return ProjectReader(arrays, document).project()
