"""What the window knows, and the work that it has under way. Nothing here knows of a panel, a view or a plot.

- `workspace` holds the open `Project`, the undo history and the selection. It emits `changed` after an edit, and
  `frame` when runs have moved on or another epoch is inspected.
- `undo`, `preparation` and `replaying` are parts of the workspace, and are reached only through it.
- `picked_rows` holds the rows that are selected in plots and in the grid.
- `jobs` has `Job`, through which work leaves the GUI thread. Results come back on the GUI thread, and those of
  cancelled work never arrive.
- `runner` trains runs in a job. A timer asks for frames, so the cost of drawing does not grow with the epochs.
- `long_tasks` starts races, Auto-fit and examples, and cancels a race or a search that has left the project.
"""
