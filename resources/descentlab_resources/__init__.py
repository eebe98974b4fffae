"""Files that ship with Descent Lab: data sets, examples, help pages and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
