"""The damped linear solve that the Gauss-Newton family shares."""

import numpy as np

from descentlab.arrays import Floats


def damped(matrix: Floats, damping: float) -> Floats:
    """matrix + damping I, in float64."""
    result = matrix.astype(float, order="C")
    diagonal = result.ravel()[:: len(result) + 1]
    diagonal += damping
    return result


def damped_step(matrix: Floats, gradient: Floats, damping: float) -> Floats:
    """-(matrix + damping I)⁻¹ gradient; NaN if that is singular, which every caller treats as a failed step."""
    try:
        # The matrix is symmetric, and LAPACK's copy of the transpose runs along memory.
        return np.linalg.solve(damped(matrix, damping).T, -gradient)
    except np.linalg.LinAlgError:
        return gradient * np.nan
