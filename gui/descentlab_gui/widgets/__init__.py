"""The small parts from which panels and views are built. None of them knows of the workspace.

- `layout` arranges widgets, `looks` styles and names them, and `theme` has the colours and icons.
- `controls` has buttons, drop-down lists and notices, and `forms` makes forms from declared options.
- `tables` shows a few rows of results, and `table_grid` shows a table of data of any length. The grid
  gets its cells from `table_model`, its sorting from `row_order`, and what it copies from `cell_text`.
- `wording` makes numbers and text fit to show, and `typeset` shows Markdown with formulas.
- `guard` keeps exceptions from crossing into Qt. Every class that overrides a method of Qt's needs it.

A widget that holds on to colours or icons has a method `retheme`, which is called when the theme changes.
"""
