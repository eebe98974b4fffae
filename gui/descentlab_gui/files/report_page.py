"""The pieces of a report's page, in HTML, and the page as a file. All text is escaped here."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from html import escape
from pathlib import Path

from descentlab.common.files import write_atomically
from descentlab_gui.files.report_pdf import as_pdf
from descentlab_gui.plots import export
from descentlab_gui.plots.easel import paint_picture
from descentlab_gui.plots.marks import Picture
from descentlab_gui.widgets.tables import Cell

FORMATS = {".html": "Web page", ".pdf": "PDF document"}
PAGE_WIDTH = 650
_LONE_WIDTH = 540
_LONE_BODY_HEIGHT = 330  # Three such plots fill a page.
_SMALL = 460, 270  # The size at which a plot is drawn that shares its row, so that its text stays legible.
_STYLE = """
body { font-family: sans-serif; font-size: 10pt; color: #1c2430; }
h2 { color: #1668b3; margin-top: 22px; }
table { border-collapse: collapse; margin-bottom: 10px; }
th, td { padding: 3px 6px; border-bottom: 1px solid #dfe3ea; font-size: 8.5pt; text-align: left; }
td.box { border: 1px solid #a0a8b5; }
p.answer { background-color: #eef4fb; margin-left: 16px; white-space: pre-wrap; }
pre { white-space: pre-wrap; }
"""
_WEB_STYLE = "body { max-width: 700px; margin: auto; } p.answer { padding: 6px; } .piece { break-inside: avoid; }"


def save_page(path: Path, title: str, pieces: Iterable[str]) -> None:
    write_page(path, title, [heading(title, 1), *pieces])


def write_page(path: Path, title: str, pieces: Iterable[str]) -> None:
    """The title is only the file's. A short piece is never broken across pages."""
    all_pieces = [piece for piece in pieces if piece]
    if path.suffix.lower() == ".pdf":
        content = as_pdf(all_pieces, title, _STYLE)
    else:
        body = "\n".join(f'<div class="piece">{piece}</div>' for piece in all_pieces)
        head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}{_WEB_STYLE}</style>'
        content = f"<!DOCTYPE html>\n<html><head>{head}</head>\n<body>{body}</body></html>\n".encode(errors="replace")
    with write_atomically(path) as file:
        file.write(content)


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text).replace(chr(10), '<br>')}</p>"


def strong(text: str) -> str:
    return f"<p><b>{escape(text)}</b></p>"


def bullets(sentences: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(sentence)}</li>' for sentence in sentences)}</ul>" if sentences else ""


def table(headings: Iterable[str], rows: Iterable[Sequence[Cell]]) -> str:
    def line(tag: str, cells: Iterable[Cell]) -> str:
        texts = [cell if isinstance(cell, str) else cell[0].strip() for cell in cells]
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"

    return "\n".join(["<table>", line("th", headings), *(line("td", row) for row in rows), "</table>"])


def plot(title: str, picture: Picture) -> str:
    """The whole picture, however its plot has been dragged on the screen."""
    return image(export.Figure(title, picture, partial(paint_picture, picture, None)))


def plots(pictures: Mapping[str, Picture]) -> Iterator[str]:
    """By title, two abreast. If they are odd in number, the first has a row to itself."""
    titles = list(pictures)
    if len(titles) % 2:
        first = titles.pop(0)
        yield plot(first, pictures[first])
    for pair in zip(titles[::2], titles[1::2], strict=True):
        figures = [export.Figure(t, pictures[t], partial(paint_picture, pictures[t], None), *_SMALL) for t in pair]
        yield f"<p>{' '.join(_image(figure, PAGE_WIDTH // 2 - 4) for figure in figures)}</p>"


def image(figure: export.Figure) -> str:
    lower = figure._replace(body_height=min(figure.body_height, _LONE_BODY_HEIGHT))
    return f"<p>{_image(lower, _LONE_WIDTH)}</p>"


def png_image(png: bytes, title: str) -> str:
    return f"<p>{_tag(png, title, _LONE_WIDTH)}</p>"


def _image(figure: export.Figure, width: int) -> str:
    return _tag(export.as_bytes(figure, ".png", 2), figure.title, width)


def _tag(png: bytes, title: str, width: int) -> str:
    return f'<img alt="{escape(title)}" width="{width}" src="data:image/png;base64,{b64encode(png).decode()}">'
