"""Appendix C's direct method: diagonalise the kernel matrix and fit lines to what comes out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..theory.arguments import Floats
from .threads import threads_for

FIRST_MODE = 20


@dataclass(frozen=True)
class DirectFit:
    """`eigenvalues` are those of K/M, from the largest. `tail_power[i]` is the sum of v² from mode i on."""

    alpha: float
    beta: float
    eigenvalues: Floats
    tail_power: Floats


def direct_exponents(kernel: ArrayLike, targets: ArrayLike) -> DirectFit:
    """Fit λᵢ ∝ i^-α and Σ_{j≥i} vⱼ² ∝ i^-(β-1) between mode 20 and mode M/2, evenly in log i.

    It is biased, since a sample of M points shows the true spectrum only for i ≪ M.
    """
    matrix = np.asarray(kernel, dtype=np.float64)
    with threads_for(len(matrix)):
        values, vectors = np.linalg.eigh(matrix)
    points = len(values)
    eigenvalues = values[::-1] / points
    power = np.sum((vectors.T @ np.reshape(targets, (points, -1))) ** 2, axis=1) / points
    tail_power = np.cumsum(power)[::-1]

    above_rounding = int(np.count_nonzero(eigenvalues > points * np.finfo(float).eps * eigenvalues[0]))
    last = min(points // 2, above_rounding)
    if last < 4:
        return DirectFit(np.nan, np.nan, eigenvalues, tail_power)
    modes = np.unique(np.geomspace(min(FIRST_MODE, last // 4), last, 50).astype(int))
    slopes = np.polyfit(np.log(modes), np.log([eigenvalues[modes - 1], tail_power[modes - 1]]).T, 1)[0]
    return DirectFit(float(-slopes[0]), float(1 - slopes[1]), eigenvalues, tail_power)
