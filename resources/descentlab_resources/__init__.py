"""Files that ship with Descent Lab: data sets, examples, help pages and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent


def help_page(key: str) -> str:
    """The Markdown page of an optimiser or line search; empty for one that has none."""
    path = FOLDER / "help" / f"{key}.md"
    return path.read_text(encoding="utf-8") if path.exists() else ""
