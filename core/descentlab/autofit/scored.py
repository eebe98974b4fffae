"""Puts a found model's score at the head of its notes."""

from dataclasses import replace

import numpy as np

from descentlab.autofit.ensemble import Found
from descentlab.common.cancelling import Checkpoint
from descentlab.common.wording import counted
from descentlab.data.baseline.choosing import learnt_rows
from descentlab.data.dataset import Dataset
from descentlab.model.diagnostics import assess
from descentlab.model.score_notes import score_notes


def with_its_score(found: Found, checkpoint: Checkpoint) -> Found:
    """The model's notes travel with it, so they begin with how good it is."""
    assessment = assess(found.dataset, found.model, checkpoint, validation=found.validation)
    scores = score_notes(assessment)
    if outlook := found.model.outlook:
        scores = [f"{score} {outlook.backtest.verdict(output)}" for output, score in enumerate(scores)]
    doubts = outlook.notes if outlook else ()
    learnt = f"It learnt from {_count_learnt(found.dataset):,} of {counted(found.dataset.table.n_rows, 'row')}."
    return found._replace(model=replace(found.model, notes=(*scores, learnt, *found.model.notes, *doubts)))


def _count_learnt(dataset: Dataset) -> int:
    """In a series, the rows that only serve as lags count too, if they have a target."""
    if not dataset.series:
        return len(dataset.split.training)
    is_missing = np.isnan([dataset.series.columns[target.column] for target in dataset.targets]).all(axis=0)
    return int((learnt_rows(dataset) & ~is_missing).sum())
