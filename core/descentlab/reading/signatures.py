"""Tells a file's format from its start, without loading the code that reads it."""

import re

from descentlab.common.errors import DataError

NPY = b"\x93NUMPY"
_ARFF = re.compile(r"(?:[\s\ufeff]++|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
# A MAT-file's header ends with its version, and with two letters that show the order of the bytes.
_MAT = re.compile(rb"(?s).{124}(\x00\x01IM|\x01\x00MI)")
# Format 4 has no header. It starts with a matrix's type, rows, columns, imaginary flag, length of name, and name.
_MAT_4 = re.compile(
    rb"(?s)([\0-\x35]\0\0\0.{8}[\0\1]\0\0\0[\2-\x40]\0\0\0|\0\0[\3\4].{9}\0\0\0[\0\1]\0\0\0[\2-\x40])[A-Za-z]\w*\0"
)
_SAVE_AGAIN = "Load it and save it again with save('data.mat', '-v7')"
_OTHER_FORMATS = {
    rb"(?s)BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "an archive of another kind than zip or gzip. Unpack it first"
    ),
    rb"Octave-1-[LB]": f"in Octave's own format. {_SAVE_AGAIN}",
    rb"%PDF-": "a PDF document. Copy the table out of it and paste it",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture, not a table",
    rb"(?s).{124}(\x00\x02IM|\x02\x00MI)": f"in MATLAB's format 7.3, which cannot be read here. {_SAVE_AGAIN}",
    rb"MATLAB \d\.\d MAT": "a MATLAB file that is damaged or incomplete",
    rb"\x89HDF|CDF[\x01\x02]|PAR1\x15|SQLite format": (
        "in a binary data format that cannot be read here. Export it as CSV"
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)": (
        "a web page or XML, whatever its name says. Open it in a spreadsheet and save it as CSV or xlsx"
    ),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "JSON, not a table. Export it as CSV",
}
# Octave's text is a plain table as long as it holds only one matrix.
_SEVERAL_IN_OCTAVE_TEXT = re.compile(rb"(?s)# Created by Octave(?>.*?\n# name: ).*?\n# name: ")
_SIGNATURE_BYTES = 300


def is_arff(text: str) -> bool:
    return _ARFF.match(text) is not None


def is_mat(content: bytes) -> bool:
    return bool(_MAT.match(content) or _MAT_4.match(content))


def check_may_be_text(content: bytes) -> None:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, content[:_SIGNATURE_BYTES]):
            raise DataError(f"The file is {what}.")
    if _SEVERAL_IN_OCTAVE_TEXT.match(content):
        raise DataError(f"The file holds several variables in Octave's own format. {_SAVE_AGAIN}.")
