"""Compresses inputs with a long tail of large values, which would otherwise crowd the rest into a corner."""

from dataclasses import replace

import numpy as np

from descentlab.common.arrays import Floats
from descentlab.data.dataset import Dataset
from descentlab.data.variables import Variable

# An input with more skewness than the first is compressed, no more than it takes to bring that below the second.
_SKEWED = 1.0
_BALANCED = 0.3
_KNEES = 1.0, 0.5, 0.25, 0.12, 0.06, 0.03  # In standard deviations, the gentlest first.
_MOST_LEVELS = 5  # An input with no more distinct values is a set of levels, and has no tail.
_SAMPLE = 50_000


def with_long_tails_compressed(dataset: Dataset) -> Dataset | None:
    """The data set with a knee for each input that is skewed in its training rows; None if none is."""
    if dataset.baseline:
        return None  # Its links have done that.
    rows = dataset.split.training
    sample = rows[:: -(-len(rows) // _SAMPLE)]
    inputs = tuple(_with_knee(variable, dataset.raw[sample, i]) for i, variable in enumerate(dataset.inputs))
    return replace(dataset, inputs=inputs, given_scaling=None) if inputs != dataset.inputs else None


def _with_knee(variable: Variable, values: Floats) -> Variable:
    width = variable.high - variable.low
    places = (values[~np.isnan(values)] - variable.low) / (width or 1.0)
    if variable.kind != "number" or len(np.unique(places)) <= _MOST_LEVELS or not _skew(places) > _SKEWED:
        return variable
    knees = places.std() * np.array(_KNEES)
    knee = next((knee for knee in knees if _skew(np.arcsinh(places / knee)) < _BALANCED), knees[-1])
    return variable._replace(knee=float(knee * width))


def _skew(values: Floats) -> float:
    return float((((values - values.mean()) / values.std()) ** 3).mean())
