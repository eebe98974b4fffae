"""Finds the table in a file, a data frame or pasted text.

A path or some bytes go in, with `ReadOptions` that correct any guess. A `Reading` comes out: the `Table`, the options
with the guesses filled in, and what was assumed. `reader` takes these steps:

1. `source` loads the bytes, has `unpacking` take them out of any archive, decodes text, and refuses what is no table.
2. `text` or `workbook` makes a `Grid`, which is numbered rows of text cells. Later steps serve both alike.
3. `structure` finds the names and the rows of data in the grid.
4. `values` turns the cells of those rows into columns of numbers, times or words.

`arff`, `arrays` and `frames` give columns that have names and types already. `typed` takes those straight to step 4.

Guesses are made from a sample of a few hundred rows. The rows are then read in batches, so that a large file is quick
and can be cancelled. `verbatim` stops short of step 4, for a file of rows to predict.

A rule that skips or changes something says so through `Notes.add`, with the options that undo it. Where only the user
can tell, it raises `Notes.question`. Add a rule to the package of its step, and describe it in docs/reading-files.md.
A new correction is a field of `ReadOptions` and a keyword of `read_table`.

This file imports nothing, so that code which needs only a `Table` does not wait for the whole reader to load.
"""
