"""Makes a table from the variables of a MATLAB or NumPy file.

1. `matlab` or `npy` gives each variable as an `Array`: numbers, text, or the reason that it cannot be used.
   `matlab` runs `mat_loading` and `mat_variables`, which use SciPy, in a worker process.
2. `choosing` finds the variables that have the same samples, and asks if there are several such sets.
3. `joining` sets those side by side, with the inputs first, and names their columns.

`typed.table_of` then reads the columns as it does those of a data frame. Nothing here unpickles, and no size that a
file states is believed before it has been checked against the limits.
"""
