"""Names that the text above a table lists, where no row of names stands over the columns."""

import re
from collections import defaultdict

from descentlab.reading.grid import Grid, Row

_QUOTED = re.compile(r'"([^"]+)"')
# `VARIABLES = "X", "Y"` or `(labels "X" "Y")`, which may go on in lines that hold only further names.
_ONLY_QUOTED = re.compile(r'\s*(?:"[^"]+"[\s,]*)+')
_STARTS_A_LIST = re.compile(r'\W*(\w+\s*[=:]?\s*)?(?:"[^"]+"[\s,]*)+\)?\s*')
_BARE_LIST = re.compile(
    r"\W*(?:(?i:variables|columns|fields|(?:value|column) ?(?:labels|names)) *[=:]\s*|FIELDS )(?P<names>[^\"]+)"
)
# `Sig2 Temperature`, `# Column 2: Temperature` or `@ s1 legend "Temperature"`.
_NUMBERED = re.compile(
    r"\W*(?P<key>sig(?:nal)?|col(?:umn)?|ch(?:annel)?|field|name|var(?:iable)?|s(?=\d+ legend))[ _]?(?P<place>\d{1,3})"
    r"(?: legend)?[\s:=,;-]+(?P<name>.*[^\W\d].*)",
    re.IGNORECASE,
)
# `# 2. Temperature`. Without a key, two such lines may well be remarks.
_ONLY_NUMBERED = re.compile(r"[#%!](?P<key>)\s*\(?(?P<place>\d{1,3})[.:)]?\s+(?P<name>.*[^\W\d].*)")
_FEWEST_WITHOUT_KEY = 3
# `@ xaxis label "Time"` or `##XUNITS=1/CM`.
_AXIS = re.compile(
    r"\W*(?P<axis>[xy])[ _-]?(?:axis)?[ _]*(?:label|units?|title|name)[\s:=,;]+(?P<name>.*[^\W\d].*)", re.IGNORECASE
)
# `DEPT.M : depth`, as well logs define their curves.
_DEFINITION = re.compile(r"\s*(?P<name>[^\W\d][\w-]*)\s*\.(?P<unit>[^\s:]*)[^:]*:.*")
_HEADS_DEFINITIONS = re.compile(r"\W+(curve|column|channel)", re.IGNORECASE)
# `# GHz S RI R 50`, the option line of the Touchstone standard for network parameters.
_NETWORK = re.compile(r"\s*#\s*(?P<unit>[kmg]?hz)\s+(?P<kind>[syzgh])\s+(?P<form>ri|ma|db)\b.*", re.IGNORECASE)
_PARTS = {"ri": ("real", "imaginary"), "ma": ("magnitude", "phase (°)"), "db": ("gain (dB)", "phase (°)")}
# The order of the parameters on a line, by the line's width. Networks of more ports take several lines.
_PORTS = {3: ("11",), 9: ("11", "21", "12", "22")}
# A longer line is prose.
_LONGEST_LINE = 1000

_Listed = tuple[int, list[str]]  # The line on which the list starts, and the names.


def listed_names(above: list[Row], grid: Grid, width: int) -> Row | None:
    """A row of exactly `width` names, from the list that stands nearest to the table."""
    if width == 1:
        return None
    texts = {row.line: text for row in above if len(text := grid.text(row.line)) <= _LONGEST_LINE}
    axes = {found["axis"].lower(): (line, found["name"]) for line, found in _matches(_AXIS, texts)}
    lists = [*_in_quotes(texts), *_bare(texts), *_numbered(texts), *_defined(texts), *_of_a_network(texts, width)]
    if "x" in axes:
        line, across = axes["x"]
        lists += [(line, [across, *names]) for _, names in _numbered(texts)]
        if "y" in axes:
            lists.insert(0, (line, [across, axes["y"][1]]))
    fitting = [(line, names) for line, names in lists if len(names) == width]
    if not fitting:
        return None
    line, names = fitting[-1]
    return Row(line, line, [name.strip(' \t",;') for name in names])


def _matches(pattern: re.Pattern[str], texts: dict[int, str]) -> list[tuple[int, re.Match[str]]]:
    return [(line, found) for line, text in texts.items() if (found := pattern.fullmatch(text))]


def _in_quotes(texts: dict[int, str]) -> list[_Listed]:
    lists: list[_Listed] = []
    is_open = False
    for line, text in texts.items():
        if is_open and _ONLY_QUOTED.fullmatch(text):
            lists[-1][1].extend(_QUOTED.findall(text))
        elif is_open := bool(_STARTS_A_LIST.fullmatch(text)) and not _ONLY_QUOTED.fullmatch(text):
            lists.append((line, _QUOTED.findall(text)))
    return lists


def _bare(texts: dict[int, str]) -> list[_Listed]:
    lists = [(line, found["names"]) for line, found in _matches(_BARE_LIST, texts)]
    return [(line, names.split("," if "," in names else None)) for line, names in lists]


def _numbered(texts: dict[int, str]) -> list[_Listed]:
    by_key: defaultdict[str, dict[int, tuple[int, str]]] = defaultdict(dict)
    for line, found in (*_matches(_NUMBERED, texts), *_matches(_ONLY_NUMBERED, texts)):
        by_key[found["key"].lower()][int(found["place"])] = (line, found["name"])
    if len(by_key[""]) < _FEWEST_WITHOUT_KEY:
        del by_key[""]
    unbroken = [own for own in by_key.values() if min(own) <= 1 and len(own) == max(own) - min(own) + 1]
    return [(own[min(own)][0], [own[place][1] for place in sorted(own)]) for own in unbroken]


def _of_a_network(texts: dict[int, str], width: int) -> list[_Listed]:
    lists = []
    for line, found in _matches(_NETWORK, texts):
        parts = _PARTS[found["form"].lower()]
        names = [f"{found['kind'].upper()}{ports} {part}" for ports in _PORTS.get(width, ()) for part in parts]
        unit = found["unit"][:-2].upper().replace("K", "k")
        lists.append((line, [f"Frequency ({unit}Hz)", *names]))
    return lists


def _defined(texts: dict[int, str]) -> list[_Listed]:
    lists: list[_Listed] = []
    is_open = False
    for line, text in texts.items():
        if is_open and (found := _DEFINITION.fullmatch(text)):
            lists[-1][1].append(f"{found['name']} ({found['unit']})" if found["unit"] else found["name"])
        elif not text.startswith("#") and (is_open := bool(_HEADS_DEFINITIONS.match(text))):
            lists.append((line, []))
    return lists
