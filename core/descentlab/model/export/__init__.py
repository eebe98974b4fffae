"""A model in other languages. Each export takes raw inputs, gives raw outputs, and needs nothing of ours."""

from importlib import import_module
from pathlib import Path

from descentlab.errors import OptionError
from descentlab.files import write_atomically
from descentlab.model.model import Model

# By suffix: the name that users see, and the module whose `render` writes it.
TARGETS = {
    ".xlsx": ("Excel workbook", "excel"),
    ".py": ("Python", "python"),
    ".c": ("C", "c"),
    ".m": ("MATLAB or Octave", "matlab"),
    ".f90": ("Fortran", "fortran"),
    ".onnx": ("ONNX", "onnx"),
    ".tex": ("LaTeX equations", "latex"),
}


def export(model: Model, path: Path) -> None:
    if (suffix := path.suffix.lower()) not in TARGETS:
        raise OptionError(f"Cannot export to “{path.name}”. The name must end in one of {', '.join(TARGETS)}.")
    content = import_module(f"{__name__}.{TARGETS[suffix][1]}").render(model, path.stem)
    with write_atomically(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
