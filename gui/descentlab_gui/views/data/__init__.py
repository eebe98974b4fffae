"""The Data view, which shows the table as it was read and lets a person correct the reading.

- `view` puts the parts together, with the forms that change how the file is read.
- `target_bar` says what is predicted from what, and starts Auto-fit.
- `gallery` shows the pictures of `scatters`, which set the target against each input.
- `row_grid` shows the rows, and shares its selection with the plots.
- `notes` lists what was assumed, and `new_column` adds a column from a formula.
- `column_list` gives each column its role and its kind.
- `summaries` works out each column's range and histogram, and paints the histogram.

Nothing here parses a file. A new role is an edit of the workspace; any other correction asks the `Loader` for the
table again.
"""
