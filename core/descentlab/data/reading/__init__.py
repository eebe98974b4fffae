"""Finds the table in a file, a workbook or pasted text."""

from descentlab.data.reading.choices import AmbiguousData, Assumption, Reading, ReadOptions
from descentlab.data.reading.reader import SUFFIXES, read, read_table

__all__ = ["SUFFIXES", "AmbiguousData", "Assumption", "ReadOptions", "Reading", "read", "read_table"]
