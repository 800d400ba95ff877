"""Ridge regression on a lower-bidiagonal matrix B, for many trials and ridges at once.

With its first columns only, this is the iterate of conjugate gradients on the normal equations. The signs
of the weights and of the residual alternate, so their sizes follow from recurrences that never subtract:
a train error is accurate however small it is.
"""

from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats

EPSILON = float(np.finfo(np.float64).eps)


class Bidiagonal(NamedTuple):
    """What the steps j = 0, 1, … have revealed, with the trials on the first axis."""

    alpha: Floats  # B[j, j]
    beta: Floats  # B[j, j − 1]; at j = 0, the norm of the labels.
    predictors: Floats  # Row j is the function that weight j − 1 stands for; row 0 is the target.


class Fit(NamedTuple):
    """Each has the shape (trials, ridges). The last two estimate errors in the square root of `test`."""

    test: Floats
    train: Floats
    truncation: Floats
    rounding: Floats


def fit(matrix: Bidiagonal, ridges: Floats, samples: float, floor: float, interpolates: bool) -> Fit:
    """`floor` bounds the whole matrix's nonzero squared singular values from below.

    `interpolates` says that the whole matrix has a rank of `samples`.
    """
    alpha, beta = matrix.alpha.T[:, :, None], matrix.beta.T[:, :, None]
    columns, coupling = len(alpha) - 1, alpha * beta
    pivots = _pivots(alpha**2, beta**2, ridges)
    ratios = coupling[1:] / pivots
    gradients = coupling[0] * np.cumprod(np.r_[np.ones_like(ratios[:1]), ratios], axis=0)

    # The weights, and the latest direction of search, scaled to move the objective by one unit.
    sources = np.zeros((columns, 2, *pivots.shape[1:]))
    sources[:, 0], sources[-1, 1] = gradients[:-1] / pivots, pivots[-1] ** -0.5
    weights, direction = _back_substitute(sources, ratios).swapaxes(0, 1)
    signed = matrix.predictors[:, 1:].swapaxes(1, 2) * (-1) ** np.arange(columns)
    test = np.sum((signed @ weights.swapaxes(0, 1) - matrix.predictors[:, 0, :, None]) ** 2, axis=1)
    gain = np.sum((signed @ direction.swapaxes(0, 1)) ** 2, axis=1)

    # Bᵀr = δw gives the residual from its last entry. Where the columns to come will fit that entry,
    # only the share that the ridge leaves is kept.
    last = beta[-1] * weights[-1]
    if interpolates:
        last *= np.where(ridges > 0, ridges / (ridges + alpha[-1] ** 2), 0)
    residual = _back_substitute(np.r_[ridges * weights / alpha[:-1], last[None]], beta[1:] / alpha[:-1])

    # Meurant and Tichý's (2019) form of the Gauss–Radau bound on the objective's distance from its minimum.
    excess = 1 / ((ridges + floor) * np.sum(gradients**-2.0, axis=0))
    return Fit(
        test=test,
        train=np.sum(residual**2, axis=0) / samples,
        truncation=np.sqrt(excess * np.maximum(gain, 1 / samples)),
        rounding=EPSILON * (1 + np.linalg.norm(weights, axis=0)),
    )


def _pivots(alpha2: Floats, beta2: Floats, ridges: Floats) -> Floats:
    """D in BᵀB + δ = L D Lᵀ, by the differential qd recurrence."""
    pivots = np.empty((len(alpha2) - 1, alpha2.shape[1], ridges.size))
    part = alpha2[0] + ridges
    for pivot, next_alpha2, next_beta2 in zip(pivots, alpha2[1:], beta2[1:], strict=True):
        np.add(part, next_beta2, out=pivot)
        part = ridges + next_alpha2 * (part / pivot)
    return pivots


def _back_substitute(sources: Floats, ratios: Floats) -> Floats:
    """Overwrite `sources` with x, where x[i] = sources[i] + ratios[i]·x[i + 1]."""
    for current, following, ratio in zip(
        sources[-2::-1], sources[:0:-1], ratios[len(sources) - 2 :: -1], strict=False
    ):
        current += ratio * following
    return sources
