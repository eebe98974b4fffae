"""Turns text cells into columns of numbers, times, categories or text.

A `Grid` and its `Layout` go in, and typed `Column`s come out. `columns.gather` takes these steps:

1. It guesses each column's kind from a sample, by the look that `cells` gives each cell.
2. It feeds every batch of rows to a gatherer for each column, from `numbers`, `dates` or `words`.
3. It reads a column again as words if too many of its cells turned out not to be numbers or dates.
4. It drops a last row of sums, has `codes` turn numbers such as -999 into NaN, and has `digits` make dates and
   times of numbers such as 20240131 and 1330.

`known_kinds` applies the same rules to cells whose kind a model knows already.

A new way to write a number or a missing value goes in the patterns of `cells`, and a new way to write a date in
`date_forms._FORMS`. A new numeric code goes in `codes._STRONG` or `codes._WEAK`.
"""
