"""The baseline of a series: a simple forecast of each next value, which a network then only has to correct.

Each target is taken through a link, such as its logarithm, and its `seasons` are taken out. A `clock` says where in
them a time lies. What remains is predicted from its own lags and the other inputs by a linear rule, which `rules`
blends from exponential smoothing and autoregression. `fitting` makes these choices from the data, and gives a
`Baseline` (`baseline`). Its coding shows the network only what the baseline misses.
"""
