"""A trained model, in the data's own units, and what can be asked of it.

A `Model` (`model`) is the mean of some networks, with the variables, scaling and coding that lead to and from them.
It holds no training rows, so it can be handed on. Its fields and its arithmetic are in its base class, in `predictor`.

Rows to predict come in through the package `rows`, which turns anything into a *raw* matrix. `Model.outputs` takes
that matrix, and `flags` says what is doubtful in it. `intervals` adds bounds, `predictions` sets all this beside the
user's own columns, and `table_files` writes the result.

`familiar` knows which combinations of inputs training saw, and `rules` what they obeyed, with its `fences`.

`profile` moves one input at a time, `profile_table` lists the result, and the package `best` finds the best inputs.
`asking` reads the names and values in such a question.

`diagnostics` judges a model on the data that it was fitted to, beside the `linear` one, and `verdict` puts that in
words. `comparison` judges any models on another table, and `effects` measures how much each input matters.
For classes, `class_verdict` adds what becomes of each, `class_curves` has ROC, precision-recall and calibration, and
`thresholds` gives a threshold to a class, and `score_notes` keeps a model's notes true at it.
`forecast` continues a series from its `series_end` by `rolling`, with `future_inputs` that are given or follow their
`habits`. Its band comes from the `outlook`, which a `backtest` measures.
"""
