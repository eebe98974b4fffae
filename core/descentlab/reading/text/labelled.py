"""Values that each carry their label, as in `T=21.3 H=40`. A record may take one line or several."""

import re
from collections import Counter
from collections.abc import Iterable

NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|nan\b|NaN\b|inf\b)"
# A serial monitor or a program's log puts the time before each line, and perhaps a level.
STAMP = re.compile(
    r"\s*\[?((?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?)Z?"
    r"(?:\]| ->|(?=[\s,;:|-]+[^\W\d][\w ]{0,40}[:=]))[\s,;:|]*(?:(?:- )?(?:INFO|DEBUG)\b[ :-]*)?"
)
STAMPS_NAME = "Timestamp"
# Longer lines are not written for a person to watch, and the patterns need not run over them.
LONGEST_LINE = 2000
FEWEST_RECORDS = 3
# A word after a value is its unit only if something sets it apart from the next label.
_PAIR = re.compile(
    rf"(?:(?P<name>[^\W\d][\w ./()\[\]%°-]{{0,40}}?) *[:=]\s*)?(?P<value>{NUMBER})"
    r"(?: ?(?P<unit>[^\s\d,;|:=.+-][^\s,;|:=]{0,7})(?=\s*(?:[,;|]|$)|\s+[^\s:=]))?(?:[\s,;|]+|$)"
)
_COUNTED = re.compile(r"(epoch|step|iter(?:ation)?) (\d+)(?:/\d+)?[\s:,|-]+(?=[^\W\d].*[:=])", re.IGNORECASE)


def usual_labels(texts: list[str]) -> set[str]:
    """The labels that recur, if most of these lines have them."""
    lines = [_values_on(text)[1] for text in texts]
    counts = Counter(label for values in lines for label in values)
    labels = {label for label, count in counts.items() if count >= FEWEST_RECORDS}
    return labels if sum(bool(labels & values.keys()) for values in lines) > len(texts) / 2 else set()


def as_rows(texts: Iterable[str], labels: set[str]) -> tuple[list[str], list[str]]:
    """The names of the columns, and the lines. A record stands on its first line, and ends when a label recurs."""
    written: list[str] = []
    records: dict[int, dict[str, str]] = {}
    record: dict[str, str] = {}
    for text in texts:
        stamp, values = _values_on(text)
        if not labels & values.keys():
            written.append(as_remark(text))
            continue
        if not record or record.keys() & values.keys():
            record = records[len(written)] = {STAMPS_NAME: stamp} if stamp else {}
        record |= values
        written.append("")
    names = list(dict.fromkeys(label for record in records.values() for label in record))
    for at, record in records.items():
        written[at] = "\t".join(record.get(name, "") for name in names)
    return names, written


def as_remark(text: str) -> str:
    """In one cell and without its time, a stray line cannot pass for a row."""
    stamp = STAMP.match(text)
    return text[stamp.end() if stamp else 0 :].replace("\t", "  ")


def _values_on(text: str) -> tuple[str, dict[str, str]]:
    """The line's time, and its values by label and unit. It has none unless it holds nothing else."""
    stamp = STAMP.match(text)
    text = text[stamp.end() if stamp else 0 :].strip()
    counted = _COUNTED.match(text)
    values = {counted[1]: counted[2]} if counted else {}
    at = counted.end() if counted else 0
    name = ""
    while len(text) <= LONGEST_LINE and (pair := _PAIR.match(text, at)):
        # A value without a label is the last one again, in another unit.
        if not (pair["name"] or (name and pair["unit"])):
            break
        name = pair["name"] or name
        values[f"{name} ({pair['unit']})" if pair["unit"] else name] = pair["value"]
        at = pair.end()
    return stamp[1] if stamp else "", values if at == len(text) else {}
