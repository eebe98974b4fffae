"""Finds the table among the titles, comments, totals and footers of a grid.

A `Grid` goes in. A `Layout` comes out, with the header and the first and last line, and then the rows of data in
batches. Cells are judged only by their look, such as "number" or "words". The steps are these:

1. `profile` learns the typical row from a sample: its width, and which columns hold values (numbers or dates). The
   other steps ask it whether a row is data beyond doubt (`is_typical`) or could be faulty data (`may_be_data`).
2. `layout` finds the first row of data, has `header_search` find the names and units above it, and finds the last row.
   `settings` and `number_labels` say whether a row names the columns at all.
3. `body` walks the lines between. It skips remarks and subtotals, mends rows of the wrong length, and has `dittos`
   fill in ditto marks.

`listed_names` finds names in the text above the table, `several_tables` asks which table is meant, `headings` makes
columns of the settings that head each run, and `transposing` turns a grid before any of this.

Add a rule by where its row stands: names and units in `header_search`, other rows above or below the table in `layout`,
and rows within it in `Body._is_data`. Add a file that shows it to `SAME_TABLE` in tests/core/reading/test_layout.py.
"""
