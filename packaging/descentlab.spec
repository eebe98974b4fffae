# PyInstaller's recipe. build.py runs it.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

HERE = Path(SPECPATH)
ROOT = HERE.parent

# Bundled whenever they are installed, though the program never uses them.
UNUSED_MODULES = """
    scipy sklearn pandas dask distributed torch numba llvmlite matplotlib PIL h5py OpenGL pyqtgraph.opengl tkinter
    IPython pytest hypothesis mypy setuptools pkg_resources yaml psutil rich pygments jinja2 onnxruntime onnx.reference
    onnx.backend descentlab.estimator ssl _ssl _hashlib readline sqlite3 PySide6.QtNetwork PySide6.QtDBus
""".split()
UNUSED_FILES = re.compile(
    r"translations|Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)|egldeviceintegrations|plugins.(generic|tls)"
    r"|libq(eglfs|linuxfb|minimal|vkkhr|vnc|gtk3)|imageformats.(?!(lib)?q(svg|ico))|pyqtgraph.(examples|colors)|opengl32sw"
    # The desktop's own copies match its fonts and drivers.
    r"|^lib(fontconfig|freetype|gtk|gdk|cairo|pango|atk|atspi|epoxy|stdc\+\+|gcc_s|X11\.|X11-xcb)"
)

analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT / folder) for folder in ("core", "gui", "resources")],
    hiddenimports=collect_submodules("descentlab", lambda name: name != "descentlab.estimator"),
    datas=[*collect_data_files("descentlab_resources"), *(f for name in ("ziamath", "ziafont", "latex2mathml") for f in collect_data_files(name))],
    excludes=UNUSED_MODULES,
)
archive = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else str(ROOT / "build" / ("descentlab.ico" if sys.platform == "win32" else "descentlab.icns"))
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("descentlab", False), ("descentlab-cli", True))
]
kept = [entry for entry in analysis.binaries + analysis.datas if not UNUSED_FILES.search(entry[0])]
COLLECT(*programs, kept, name="descentlab")
