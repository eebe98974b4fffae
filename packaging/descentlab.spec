# PyInstaller's recipe. build.py runs it.
import re
import sys
from pathlib import Path

import scipy
from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

HERE = Path(SPECPATH)
ROOT = HERE.parent

# Bundled whenever they are installed, though the program never uses them.
UNUSED_MODULES = """
    jax jaxlib cupy sklearn pandas polars dask distributed torch numba llvmlite matplotlib h5py OpenGL pyqtgraph.opengl tkinter
    IPython pytest hypothesis mypy setuptools pkg_resources yaml psutil rich pygments jinja2 onnxruntime onnx.reference
    onnx.backend descentlab.estimator ssl _ssl _hashlib readline sqlite3 PySide6.QtNetwork PySide6.QtDBus
    PIL._avif PIL._webp PIL._imagingft PIL._imagingcms PIL._imagingtk PIL.ImageQt
""".split()
# Of SciPy, only the reader of MATLAB's files is used. It needs sparse matrices, but no linear algebra.
UNUSED_MODULES += [f"scipy.{name}" for name in scipy.submodules if name not in ("io", "sparse")]
UNUSED_MODULES += ["scipy.sparse.linalg", "scipy.sparse.csgraph", "scipy.io._fast_matrix_market._fmm_core"]
UNUSED_FILES = re.compile(
    r"translations|Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)|egldeviceintegrations|plugins.(generic|tls)"
    r"|libq(eglfs|linuxfb|minimal|vkkhr|vnc|gtk3)|imageformats.(?!(lib)?q(svg|ico))|pyqtgraph.(examples|colors)|opengl32sw"
    r"|scipy\.libs.libscipy_openblas"
    # Nothing is drawn with OpenGL, so no driver need be loaded beside our older libraries.
    r"|xcbglintegrations|wayland-graphics"
    # Pillow's own libjpeg, which has a hyphen after its name, must stay: Pillow does not load without it.
    r"|^lib(gtk|gdk|cairo|pango|atk|epoxy|harfbuzz|graphite|thai|datrie|fribidi|pixman|jpeg(?!-)|gio|gbm|krb5|k5|gssapi|stdc\+\+|gcc_s)"
)
# PyInstaller leaves these to the system, but Qt cannot load without them and a bare system lacks them.
ALSO_NEEDED = "libEGL.so.1 libGL.so.1 libGLX.so.0 libGLdispatch.so.0 libxcb.so.1".split() if sys.platform == "linux" else []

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
system = [(name, resolve_library_path(name), "BINARY") for name in ALSO_NEEDED]
kept = [
    (name, source, kind)
    for name, source, kind in analysis.binaries + analysis.datas + system
    # On Linux each library finds its neighbours without the links that PyInstaller adds.
    if not (UNUSED_FILES.search(name) or (kind == "SYMLINK" and sys.platform == "linux"))
]
folder = COLLECT(*programs, kept, name="descentlab")
if sys.platform == "darwin":
    sys.path.insert(0, str(HERE))
    import mac_app

    BUNDLE(folder, name=mac_app.NAME, icon=icon, bundle_identifier=mac_app.IDENTIFIER, info_plist=mac_app.info_plist())
