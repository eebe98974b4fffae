"""From a table to the rows that a network learns from.

A `Recipe` holds the user's choices: each column's role (`roles` guesses them), lags, shares and scaling. `prepare`
then takes three steps. `selection` finds which rows can be used and splits them by their `keys`, with `repeats`
together. `describe` makes each column a `Variable`, and gathers the rows into a `Dataset`. `care` sets `wild` values
aside and gives each target its link and its `bounds`, after a `first_look`.

`from_arrays` makes a data set from bare numbers, and `formula` makes a table from a typed formula.
A data set keeps its rows *raw*, in the user's units. Inputs reach a network through `variables.expand` and a
`Scaling`. Targets reach it through a `Coding`, which also brings outputs back, and whose `Metric` measures errors.

Whatever is learnt on the way, such as a range, a fill or a scale, comes from the training rows alone.
"""
