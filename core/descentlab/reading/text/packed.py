"""Lines whose numbers are packed in labels or brackets, as in `T=21.3 H=40` or `10 (-3dB,45°)`.

They are written out again with a tab between the numbers. Every line keeps its number.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from descentlab.common.errors import DataError
from descentlab.reading.notes import Notes
from descentlab.reading.text.labelled import (
    FEWEST_RECORDS,
    LONGEST_LINE,
    NUMBER,
    STAMP,
    STAMPS_NAME,
    as_remark,
    as_rows,
    usual_labels,
)
from descentlab.reading.text.lines import Lines, TextGrid

_PART = re.compile(rf"({NUMBER})(dB|°|[ij])?")
_COMPLEX = re.compile(rf"{NUMBER}(?=[-+]){NUMBER}[ij]")
# Numbers in round brackets, or two with a comma between them. The second must have a point, unlike that of 1.234,5.
_GROUP = re.compile(
    rf"\([-+.,()\deEdBij° ]+\)(?=\s|$)|{_COMPLEX.pattern}|{NUMBER},[-+]?\d+\.\d+(?:[eE][-+]?\d+)?(?=\t|$)|{NUMBER}"
)
_BETWEEN_VALUES = re.compile(r"[,;\s]+")
# JCAMP-DX (McDonald and Wilks, 1988) announces so that a line has one x and a run of ys.
_SEVERAL_POINTS_A_LINE = "(X++(Y..Y))"
_LINES_LOOKED_AT = 60
_PAIR = 2


class _Record(NamedTuple):
    """The values on one line, and their form: the units in each group of them."""

    values: list[str]
    form: tuple[tuple[str, ...], ...]
    stamp: str = ""


_Parser = Callable[[str], _Record | None]


def unpacked(lines: Lines, first: int, last: int, notes: Notes) -> TextGrid | None:
    """The grid of a text most of whose lines are packed in one way, and None for any other."""
    rows = TextGrid(lines, "none").sample(first, last)
    if _SEVERAL_POINTS_A_LINE in lines.text(*next(lines.stretches(first, last))):
        raise DataError(
            f"Each line holds several points of one curve, as “{_SEVERAL_POINTS_A_LINE}” above them says. "
            "Export the curve with one x and one y on each line."
        )
    texts = [text for row in rows if re.search(r"\d", text := "".join(row.cells))]
    start = max(len(texts) - _LINES_LOOKED_AT, 0) // 2
    texts = texts[start : start + _LINES_LOOKED_AT]
    whole = (text for stretch in lines.stretches(1, lines.count) for text in lines.text(*stretch).split("\n"))
    if labels := usual_labels(texts):
        return _grid(*as_rows(whole, labels), lines, notes)
    for parse in (_grouped, _stamped):
        records = [record for text in texts if (record := _parsed(text, parse))]
        forms = Counter(record.form for record in records)
        if records and max(forms.values()) >= max(len(texts) / 2, FEWEST_RECORDS):
            usual = max(records, key=lambda record: forms[record.form])
            return _grid(*_as_rows(whole, parse, usual), lines, notes)
    return None


def _grid(names: list[str], written: list[str], lines: Lines, notes: Notes) -> TextGrid:
    text = "Gave each number a column of its own, without the labels or brackets around it."
    notes.add(text, "Keep as written", separator="tab")
    grid = TextGrid(Lines("\n".join(written), lines.tick), "tab")
    grid.names = names
    return grid


def _parsed(text: str, parse: _Parser) -> _Record | None:
    if len(text) > LONGEST_LINE:
        return None
    stamp = STAMP.match(text)
    if stamp is None:
        return None if parse is _stamped else parse(text.strip())
    record = parse(text[stamp.end() :].strip())
    return record._replace(stamp=stamp[1]) if record else None


def _grouped(text: str) -> _Record | None:
    if ("i" in text or "j" in text) and _COMPLEX.search(text):
        text = re.sub(r"[,()]", " ", text)
    elif "(" not in text and not ("\t" in text and "," in text):
        return None
    groups = _GROUP.findall(text)
    if "".join("".join(groups).split()) != "".join(text.split()):
        return None
    parts = [_PART.findall(group) for group in groups]
    # Accounts write one negative amount as (1,234) or (1 234,5).
    is_packed = any(
        len(own) > 1 and (group.count(".") > 1 or re.search(r"dB|[ij]|\d \d+ |\d -", group))
        for group, own in zip(groups, parts, strict=True)
    )
    if not is_packed:
        return None
    # Circuit simulators write a complex number as its two parts with a comma between them.
    form = tuple(
        ("", "i") if "," in group and "(" not in group else tuple(unit for _, unit in own)
        for group, own in zip(groups, parts, strict=True)
    )
    return _Record([value for value, _ in chain(*parts)], form)


def _stamped(text: str) -> _Record | None:
    values = _BETWEEN_VALUES.split(text.strip(",;"))
    return _Record(values, (("",),) * len(values)) if all(re.fullmatch(NUMBER, value) for value in values) else None


def _as_rows(texts: Iterable[str], parse: _Parser, usual: _Record) -> tuple[list[str], list[str]]:
    """The names of the columns, if a line above the data has them, and the lines without that one."""
    written = []
    start = None
    for at, text in enumerate(texts):
        record = _parsed(text, parse)
        if record and record.form == usual.form and bool(record.stamp) == bool(usual.stamp):
            written.append("\t".join([record.stamp, *record.values] if record.stamp else record.values))
            start = at if start is None else start
        else:
            written.append(as_remark(text))
    for at in reversed(range(start or 0)):
        if names := _names_on(written[at], usual):
            written[at] = ""
            return [STAMPS_NAME, *names] if usual.stamp else names, written
    return [], written


def _names_on(text: str, usual: _Record) -> list[str]:
    """A name for each value, if this line has one for each value or for each group of them."""
    text = text.lstrip("#%! ").strip()
    if not text or "=" in text or ": " in text:
        return []
    for titles in (re.split(r"\s{2,}", text), re.split(r"\s*[,;]\s*", text), text.split()):
        if len(titles) == len(usual.form):
            return [name for title, units in zip(titles, usual.form, strict=True) for name in _parts(title, units)]
    words = re.findall(r"[^\s()]+", text)
    return words if len(words) == len(usual.values) else []


def _parts(title: str, units: tuple[str, ...]) -> list[str]:
    """The names of the numbers in one group."""
    if len(units) == 1:
        return [title]
    if len(words := title.strip("()").split()) == len(units) and title.startswith("("):
        return words
    if len(units) == _PAIR and units[1] == "°":
        return [f"{title} gain (dB)" if units[0] else f"{title} magnitude", f"{title} phase (°)"]
    if len(units) == _PAIR and units[1] in ("i", "j"):
        return [f"{title} real", f"{title} imaginary"]
    return [f"{title} {place}" for place in range(1, len(units) + 1)]
