"""A user's Markdown as HTML, for the window and for a report alike.

Tags, links and pictures stay the text that was typed, so the HTML names no file and no address.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from descentlab_gui.widgets import mathematics
from descentlab_gui.widgets.mathematics import Drawing
from descentlab_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_IN_LINE = "math_inline"
_FORMULAS = _IN_LINE, "math_inline_double", "math_block"
_BRACKETED = re.compile(r"\\\((.{1,600}?)\\\)|\\\[(.{1,600}?)\\\]", re.DOTALL)
_LETTERS = 1.15  # The formulas' font looks as large as the text's when it is this much larger.
_MIDDLE = 0.17  # A picture in a line is centred this share of the letters' size above the baseline.
_NO_BREAK = "&#8288;"  # It keeps a bracket on the line of its formula.
# Qt may break a line after any picture, so these are drawn into the picture of the formula that they follow.
_PUNCTUATION = re.compile(r"[.,;:?!)]{0,3}")
_TALLEST = 400  # Pixels.
_MOST_QUOTED = 80  # Characters of a formula with a slip.


class Look(NamedTuple):
    theme: Theme
    letters: float  # The size of the text, in pixels.
    width: int  # A wider formula is shrunk.
    density: float


def formulas_in(markdown: str) -> list[str]:
    return [token.content.strip() for token in _all(_tokens(markdown)) if token.type in _FORMULAS]


def as_html(markdown: str, look: Look) -> str:
    """A formula that `mathematics` has not worked out yet is shown as it was typed."""
    parser = _parser()
    return str(parser.renderer.render(_tokens(markdown), parser.options, {"look": look}))


@lru_cache(maxsize=200)
def _tokens(markdown: str) -> list["Token"]:
    tokens = _parser().parse(markdown)
    for formula, text in pairwise(_all(tokens)):
        if formula.type == _IN_LINE and text.type == "text" and (found := _PUNCTUATION.match(text.content)):
            formula.meta["ending"] = found[0]
            text.content = text.content[found.end() :]
    return tokens


def _all(tokens: Sequence["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from token.children or ()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "image", "autolink", "reference"])
    # With these, "$5 or $6" is no formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("escape", "bracketed_formula", _bracketed_formula)
    for kind in _FORMULAS:
        parser.add_render_rule(kind, _formula)
    return parser


def _bracketed_formula(state: "StateInline", silent: bool) -> bool:
    """LaTeX's own marks for a formula, which Markdown would take for escaped brackets."""
    if not (found := _BRACKETED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push(_IN_LINE if found[1] else "math_inline_double", "math", 0).content = found[1] or found[2]
    state.pos = found.end()
    return True


def _formula(renderer: object, tokens: Sequence["Token"], index: int, options: object, context: Any) -> str:
    token = tokens[index]
    look: Look = context["look"]
    latex = token.content.strip()
    found = mathematics.known(latex)
    typed = escape(latex[:_MOST_QUOTED] + ("…" if len(latex) > _MOST_QUOTED else ""))
    ending = token.meta.get("ending", "")
    if found is None:
        html = f'<span style="color: {look.theme.faint}">{typed}</span>{ending}'
    elif isinstance(found, str):
        colours = f"color: {look.theme.alarm}; background-color: {look.theme.alarm_ground}"
        html = f'<span style="{colours}">{typed} ({escape(found)})</span>{ending}'
    else:
        html = _picture(found, escape(latex), look, token.type == _IN_LINE, ending)
    if token.block:
        return f'<p align="center">{html}</p>'
    return f"{_NO_BREAK}{html}{_NO_BREAK}" if token.type == _IN_LINE else f"<br>{html}<br>"


@lru_cache(maxsize=2000)
def _picture(drawing: Drawing, description: str, look: Look, is_in_line: bool, ending: str) -> str:
    usual = _LETTERS * look.letters / mathematics.SIZE
    scale = min(usual, look.width / drawing.width, _TALLEST / (drawing.above + drawing.below))
    above = scale * drawing.above
    below = scale * drawing.below
    middle = _MIDDLE * look.letters if is_in_line else (above - below) / 2
    font = look.theme.font()
    font.setPixelSize(round(look.letters))
    width = ceil(scale * drawing.width + QFontMetricsF(font).horizontalAdvance(ending))
    height = ceil(max(2 * (above - middle), 2 * (below + middle), look.letters if ending else 0))
    image = QImage(ceil(width * look.density), ceil(height * look.density), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(look.density)
    image.fill(Qt.GlobalColor.transparent)
    coloured = drawing.svg.replace(mathematics.INK.encode(), look.theme.ink.encode())
    with QPainter(image) as painter:
        place = QRectF(0, height / 2 + middle - above, scale * drawing.width, above + below)
        QSvgRenderer(coloured).render(painter, place)
        painter.setFont(font)
        painter.setPen(look.theme.colour("ink"))
        painter.drawText(QPointF(place.right(), height / 2 + middle), ending)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{b64encode(buffer.data().data()).decode()}"
    size = f'width="{width}" height="{height}"'
    return f'<img alt="{description}{ending}" {size} style="vertical-align: middle" src="{source}">'
