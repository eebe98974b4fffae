"""The Levenberg-Marquardt step in its dual form, which is the cheaper when weights outnumber residuals."""

from collections.abc import Callable

import numpy as np

from descentlab.arrays import Floats
from descentlab.network.gauss_newton import sensitivities
from descentlab.network.sweep import Sweep


def dual_solver(sweep: Sweep, decay: float) -> Callable[[float], Floats]:
    """damping -> step, from a system with one equation for each residual.

    J J' is a sum of products of two small Gram matrices a layer, so J itself is never formed.
    """
    sweep.find_slopes()
    network, w = sweep.network, sweep.w.copy()
    outputs, rows = sweep.residuals.shape
    feeds, residuals = [feed.copy() for feed in sweep.feeds], sweep.residuals.flatten()
    # For each layer, the derivative of every residual by its sums: (units, outputs x rows).
    deltas = [np.hstack(parts) for parts in zip(*(sensitivities(sweep, k) for k in range(outputs)), strict=True)]
    deltas.append(np.eye(outputs).repeat(rows, axis=1))
    kernel = np.zeros((outputs, rows, outputs, rows))
    for delta, feed in zip(deltas, feeds, strict=True):
        kernel += delta.T.dot(delta).reshape(kernel.shape) * feed.T.dot(feed)[:, None]
    matrix = kernel.reshape(len(residuals), -1)
    diagonal = matrix.diagonal().copy()
    jw = np.zeros((outputs, rows))
    if decay:
        for delta, layer, feed in zip(deltas, sweep.layers, feeds, strict=True):
            jw += (delta.reshape(-1, outputs, rows) * layer.dot(feed)[:, None]).sum(axis=0)

    def solve(damping: float) -> Floats:
        share = decay / (decay + damping)
        matrix.flat[:: len(matrix) + 1] = diagonal + (decay + damping)
        try:
            alpha = np.linalg.solve(matrix, share * jw.ravel() - residuals)
        except np.linalg.LinAlgError:
            return w * np.nan
        step = -share * w
        for layer, delta, feed in zip(network.layers(step), deltas, feeds, strict=True):
            layer += (delta * alpha).reshape(-1, outputs, rows).sum(axis=1).dot(feed.T)
        return step

    return solve
