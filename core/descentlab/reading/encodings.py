"""From bytes to text.

Unicode can be told from a file's bytes, but one code page cannot be told from another in a table of numbers. So the
commonest is assumed, a note says so, and a person picks another by seeing their own words in each.
"""

import codecs
import re
from contextlib import suppress

from descentlab.common.errors import OptionError

# By Python's own name for each. Any other that Python knows may be given too.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "euc_jp": "Japanese (EUC-JP)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp866": "Cyrillic (DOS 866)",
    "cp850": "Western European (DOS 850)",
    "mac-roman": "Western European (Mac Roman)",
}
ASSUMED = "cp1252"
# Python counts these as encodings of text, but no table is saved in them.
_ESCAPES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A sample runs from the start of a word to a byte that is never the second half of a character.
_BYTES_BEFORE = 20
_TELLING = re.compile(rb"[^\x00-\x2f;]{0,%d}[\x80-\xff][^\r\n]{0,30}[^\x00-\x2f;]{0,200}" % _BYTES_BEFORE)
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_LONGEST_PREVIEW = 32


def checked_encoding(name: str) -> str:
    """Python's own name for an encoding."""
    with suppress(LookupError, ValueError):
        "a".encode(name)
        if (known := codecs.lookup(name).name) not in _ESCAPES:
            return known
    raise OptionError(f"There is no encoding {name!r}. Give a name such as utf-8, cp1250, cp1251, gbk or shift_jis.")


def title_of(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding)


def sample_of(content: bytes) -> bytes:
    """The first words whose letters depend on the encoding. There are none in ASCII, or after a byte-order mark."""
    if content.startswith(_BYTE_ORDER_MARKS) or content.isascii():
        return b""
    first = _BEYOND_ASCII.search(content)
    words = first and _TELLING.search(content, max(first.start() - _BYTES_BEFORE, 0))
    return words[0] if words else b""


def preview(sample: bytes, encoding: str) -> str | None:
    """None if the sample is no text in this encoding."""
    try:
        # The sample may end within a character.
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeError:
        return None
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_PREVIEW else text[:_LONGEST_PREVIEW] + "…"


def previews(sample: bytes) -> dict[str, str]:
    """For each encoding that can read the sample, its title and what it reads."""
    readings = {encoding: preview(sample, encoding) for encoding in ENCODINGS}
    return {encoding: f"{ENCODINGS[encoding]}: {text}" for encoding, text in readings.items() if text}
