"""Splits a text into rows of cells.

Decoded text goes in, and a `TextGrid` comes out. The steps are these:

1. `lines.Lines` cuts the text into blocks of whole lines, and avoids cutting within a quoted cell.
2. `packed` and `labelled` rewrite lines whose numbers stand in brackets or after labels. For any other text,
   `separators` splits a sample at each possible separator, and takes the one that scores best.
3. `lines.TextGrid` splits lines when they are asked for. It hands those with quotes to `quotes`, which tells quoted
   cells from ditto marks and inch marks.
4. If rows that are split at spaces differ in length, the reader starts again with the positions that `aligned` finds.

A new separator goes in `lines.DELIMITERS` and among the choices of `ReadOptions.separator`. A rule for choosing
between separators goes in `separators._score`, and one about stray quotes in `quotes.QuotedLines`.
"""
