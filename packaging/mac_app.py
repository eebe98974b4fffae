"""What the macOS application tells the Finder about itself."""

from descentlab import __version__
from descentlab.reading.reader import SUFFIXES

NAME = "Descent Lab.app"
IDENTIFIER = "org.descentlab.descentlab"
# For each of our own suffixes, what the Finder calls it.
_OWN_FILES = {"dlproject": "Descent Lab project", "dlmodel": "Descent Lab model"}


def info_plist() -> dict[str, object]:
    own = [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [f"{IDENTIFIER}.{suffix}"],
        }
        for suffix, name in _OWN_FILES.items()
    ]
    # Offered under Open With. A double click still opens a table in the user's spreadsheet.
    tables = {
        "CFBundleTypeName": "Table",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in SUFFIXES],
    }
    declared = [
        {
            "UTTypeIdentifier": f"{IDENTIFIER}.{suffix}",
            "UTTypeDescription": name,
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": [suffix]},
        }
        for suffix, name in _OWN_FILES.items()
    ]
    return {
        "CFBundleShortVersionString": __version__,
        "CFBundleDocumentTypes": [*own, tables],
        "UTExportedTypeDeclarations": declared,
        # PyInstaller could take these three from descentlab-cli, which shares the bundle, and hide the window.
        "CFBundleExecutable": "descentlab",
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
    }
